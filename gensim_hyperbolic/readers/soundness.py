"""The check of what was read. Pairs that do not form a sound graph are refused, with guesses at other options."""

import re
from enum import Enum

import numpy as np
from scipy.sparse.csgraph import connected_components

from ..core.adjacency import Adjacency
from ..core.aliases import IntArray
from ..core.checks import brief
from ..core.detection import detect
from ..core.keys import key_text
from ..core.kinds import Claim, Kind
from ..core.relations import Relations
from .containers.table import SAMPLE_ROWS, Table
from .headers import CHILDREN_WORDS, is_heading, is_number, numbered_forms, user_and_item
from .origin import Origin
from .shapes.codes import are_codes
from .shapes.columns import look
from .shapes.link_types import mixed_link_types
from .shapes.paths import path_separator

_BY_CHANCE = 0.1  # of the pairs: some ids and names meet by chance, while most pairs of a hierarchy have a third level
_MOSTLY = 0.75
_FEWEST_LISTED = 3  # fewer pairs that share nothing may be an example, or an addition
_MANY_PAIRS = 100  # so many hardly ever start with a pair of usual headings by chance
_FEW_FORMS = 5  # ids such as W-17 have no more, whereas names such as dog.n.01 have one each
_BULLETS = frozenset("-*+•")
_RARELY_LONE = 0.05  # of the pairs


class Purpose(Enum):
    """What the pairs are read for, which decides how much of a hierarchy they must be."""

    HIERARCHY = "a whole hierarchy with the child first, or a network"
    EITHER_WAY = "the same, for a caller that turns a hierarchy with the parent first"
    ADDITION = "some pairs that belong to a larger graph"


def check_links(table: Table, relations: Relations, ends: tuple[int, int], is_chosen: bool, purpose: Purpose) -> None:
    """Check the pairs from two columns, which the user may have chosen."""
    if not relations:
        return
    if not is_chosen:
        _check_headings(table, ends)
    is_bare = relations.claim is Claim.NOTHING and user_and_item(table.names) != ends
    if is_bare and purpose is not Purpose.ADDITION:
        check_not_a_list(table.origin, relations, [table.header[end] for end in ends if table.header])
    check_first_row(table, relations, refuses_any_doubt=purpose is not Purpose.ADDITION)
    if is_bare and purpose is Purpose.HIERARCHY and is_upside_down(relations):
        message = f"read with the child first, as in {brief(relations[0])}, this is upside down"
        raise table.origin.unclear(message, [{"parent": table.choice(ends[0])}])


def check_link_types(table: Table, relations: Relations, ends: tuple[int, int]) -> None:
    where = mixed_link_types(table, ends, lambda: detect(relations) is Kind.NETWORK)
    if where:
        raise table.origin.unclear(
            f"its rows differ in {' and '.join(map(brief, where))}, so not all of them may give a parent; choose rows "
            "with where= (--where), which may name several values",
            [{"where": where}],
        )


def _check_headings(table: Table, ends: tuple[int, int]) -> None:
    child, parent = ends
    has_lists = any(re.search("[|;,]", cell) for cell in table.sampled(child))
    if table.names[parent] in CHILDREN_WORDS or (table.names[child] in CHILDREN_WORDS and has_lists):
        raise table.origin.unclear(f"one of {table.listed()} seems to list children; name it in children= (--children)")
    levels = [column for column, heading in enumerate(table.header) if is_heading(heading, "level")]
    if len(levels) > 2 and set(ends) <= set(levels) and not set(table.sampled(child)) & set(table.sampled(parent)):
        raise table.origin.unclear(f"{table.listed()} seem to be levels, and not a child and its parent")


def check_not_a_list(origin: Origin, relations: Relations, headings: list[str] | None) -> None:
    """Refuse ids that were paired with their descriptions, paths or values. Items under categories are flat too.

    `headings` is None for pairs that a program made as such, which get the benefit of the doubt.
    """
    if not _is_flat(relations):
        return
    pairs = relations[:SAMPLE_ROWS]
    firsts = [key_text(first) for first, _ in pairs]
    seconds = [key_text(second) for _, second in pairs]
    distinct_firsts, distinct_seconds = (np.count_nonzero(np.bincount(nodes)) for nodes in relations.pairs.T)
    are_firsts_ids = distinct_firsts > _MOSTLY * len(relations)
    are_seconds_ids = distinct_seconds > _MOSTLY * len(relations)
    look_unlike = len(pairs) >= _FEWEST_LISTED and look(firsts) != look(seconds)
    shares_nothing = len(relations.nodes) == 2 * len(relations)

    is_list = are_firsts_ids and are_seconds_ids and look_unlike
    if headings is None:
        is_list &= all(isinstance(second, str) for _, second in pairs)
    else:
        is_list |= shares_nothing and len(pairs) > _FEWEST_LISTED
    if headings:
        is_list |= are_firsts_ids and is_heading(headings[1], "label", "number")
        is_list |= all(is_heading(heading, "level") for heading in headings) and not are_firsts_ids
    has_paths = all(map(is_number, seconds)) if path_separator(firsts) else path_separator(seconds)
    may_be_titles = look_unlike and 2 * distinct_seconds > len(relations)
    has_codes = may_be_titles and (are_codes(firsts) or are_codes(seconds))
    if is_list or has_paths or has_codes or set(firsts) <= _BULLETS:
        raise origin.unclear(
            f"read as (child, parent) pairs such as {brief(pairs[-1])}, this is a flat list and no hierarchy; if "
            "those are links, say so with child= (--child) and parent= (--parent)"
        )


def _is_flat(relations: Relations) -> bool:
    """Return whether hardly any node lies between two others, unless the two sides form a network."""
    children, parents = relations.pairs.T
    is_link = children != parents
    is_child = np.zeros(len(relations.nodes), bool)
    is_child[children[is_link]] = True
    link_count = np.count_nonzero(is_link)
    if link_count < 2 or np.count_nonzero(is_child[parents] & is_link) > _BY_CHANCE * link_count:
        return False
    return not (_has_several_partners(children, parents) and _has_several_partners(parents, children))


def _has_several_partners(nodes: IntArray, partners: IntArray) -> bool:
    one_partner = np.empty(nodes.max() + 1, partners.dtype)
    one_partner[nodes] = partners
    return bool(np.mean(one_partner[nodes] != partners) > _BY_CHANCE)


def check_first_row(table: Table, relations: Relations, refuses_any_doubt: bool) -> None:
    """Refuse a header that may be a pair, and a first row that may be a header."""
    if not table.has_guessed_header or not relations:
        return
    options = "set header=True (--header) to skip it, or header=False (--no-header) to keep it"
    if table.header:
        if table.width == 2 and len(relations) < _MANY_PAIRS and not set(table.header).isdisjoint(relations.nodes):
            message = f"row 1, {brief(tuple(table.header))}, may be a header, but rows below have its words; {options}"
            raise table.origin.unclear(message, [{"header": False}])
        return

    cells = table.sample[0]
    size = _size_of_lone_first_row(table, relations)
    if not size:
        return
    _, parts = connected_components(Adjacency.from_pairs(len(relations.nodes), *relations.pairs.T).matrix())
    part_sizes = np.bincount(parts)
    other_lone_rows = np.count_nonzero(part_sizes <= size) - 1
    is_likely = other_lone_rows <= _RARELY_LONE * len(relations) or any(map(is_heading, cells))
    if part_sizes.max() > size and (is_likely or refuses_any_doubt):
        message = f"row 1, {brief(tuple(cells))}, links to nothing else and may be a header; {options}"
        raise table.origin.unclear(message, [{"header": bool(is_likely)}])


def _size_of_lone_first_row(table: Table, relations: Relations) -> int:
    """Return the number of nodes in the first row if it could be a header and no other row has them, or else 0."""
    cells = set(table.sample[0])
    names = [{str(key), relations.labels.get(key, "")} - {""} for key in relations.nodes[: table.width + 1]]
    size = next((node for node, own in enumerate(names) if cells.isdisjoint(own)), 0)  # keys are numbered in order
    if size < 2 or relations.pairs[size - 1 :].min(initial=size) < size:
        return 0
    own_forms = numbered_forms([name for own in names[:size] for name in own & cells])
    other_forms = numbered_forms(list(map(str, relations.nodes[size:SAMPLE_ROWS])))
    is_numbered_alike = own_forms & other_forms or (own_forms and len(other_forms) > _FEW_FORMS)
    return 0 if is_numbered_alike else size


def count_roots_and_leaves(relations: Relations) -> tuple[int, int]:
    links = relations.pairs[relations.pairs[:, 0] != relations.pairs[:, 1]]
    is_child, is_parent = (np.bincount(nodes, minlength=len(relations.nodes)) > 0 for nodes in links.T)
    return int(np.sum(is_parent & ~is_child)), int(np.sum(is_child & ~is_parent))


def is_upside_down(relations: Relations) -> bool:
    roots, leaves = count_roots_and_leaves(relations)
    return roots > leaves and detect(relations) is Kind.PARENT_FIRST  # the counts spare most pairs the whole test


def check_lists_hold_parents(origin: Origin, relations: Relations, is_file: bool, purpose: Purpose) -> None:
    """Refuse a mapping whose lists seem to hold children. A file must show that they do not."""
    if purpose is Purpose.ADDITION and not is_file:
        return
    roots, leaves = count_roots_and_leaves(relations)
    repeats_names = len(relations) > len(np.unique(relations.pairs[:, 1]))
    is_two_levels = roots + leaves == len(relations.nodes)
    if is_upside_down(relations):
        if purpose is Purpose.EITHER_WAY and not (is_file and repeats_names):
            return
    elif not is_file or roots < leaves or not roots:
        return
    children = "outline" if repeats_names and is_two_levels else "adjacency"
    raise origin.unclear(
        "its lists may hold children, and not parents; for children, set format='adjacency' (--format) if a name is "
        "one node wherever it stands, or else 'outline'; for parents, set format='parents'",
        [{"format": children}] if roots > leaves else [],
    )
