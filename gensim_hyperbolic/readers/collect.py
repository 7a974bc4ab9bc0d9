"""Turns the rows of links that any shape gives into `Relations`, with clean keys."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse.csgraph import connected_components

from ..core.adjacency import Adjacency, gather
from ..core.aliases import BoolArray, FloatArray, IntArray
from ..core.checks import brief
from ..core.keys import Key
from ..core.relations import Relations, from_pairs, renumbered
from . import spelling
from .containers.table import Cell, Row, Several
from .details import Details
from .origin import Origin
from .result import not_a_measure
from .spelling import Replacements, Unreadable, tidy

ROOT_ROWS = "rows with an empty parent (roots)"


@dataclass
class LinkRows:
    """What a shape gives.

    Attributes:
        read: Gives the rows anew. Each has a child, its parent or "", and then the details.
        details: Which of "label", "definition", "weight" and "length" follow, in their order.
        separator: The text between several parents, if the user gave one.
        missing: The text that marks a root, if the user gave one.
        lists_nodes: Whether each node is meant to have a row of its own, as under the headings `id,parent`.
    """

    origin: Origin
    read: Callable[[], Iterable[Row]]
    details: Sequence[str] = ()
    dropped: Counter[str] = field(default_factory=Counter)
    separator: str | None = None
    missing: str | None = None
    lists_nodes: bool = False

    def row(self, position: int) -> Row:
        """Read the rows again up to one of them, for a message."""
        return next(itertools.islice(self.read(), position, None))


def collect(rows: LinkRows) -> Relations:
    """Number the cells as they stream by, and then clean each distinct one."""
    details = Details(rows.origin, rows.details)
    links = _Links(from_pairs(details.pairs_of(rows.read())))
    try:
        _clean(links, rows)
    except Unreadable as fault:
        places = (number for number, cells in rows.read() if any(_holds(cell, fault.cell) for cell in cells[:2]))
        raise rows.origin.error(str(fault), next(places, None)) from None

    blank = links.keys.index("") if "" in links.keys else -1
    has_child, has_parent = (links.pairs != blank).T
    lacks_child = has_parent & ~has_child
    if lacks_child.any():
        number, cells = rows.row(links.positions[lacks_child.argmax()])
        raise rows.origin.unclear(f"the child of {brief(cells[1])} is empty", place=number)

    pairs = links.pairs[has_parent]
    is_used = links.flags(pairs)
    relations = Relations(links.keys, pairs) if is_used.all() and has_parent.all() else renumbered(links.keys, pairs)
    relations.labels, relations.definitions = details.texts(links.respelt, links.flagged(~is_used))
    relations.weights = _measures("weight", details, rows, links.positions[has_parent])
    relations.lengths = _measures("length", details, rows, links.positions[has_parent])

    roots = links.pairs[has_child & ~has_parent, 0]
    dropped = rows.dropped.copy()
    dropped[ROOT_ROWS] = len(roots)
    dropped["roots with nothing below them"] = int(np.sum(links.flags(roots) & ~is_used))
    dropped["rows with neither child nor parent"] = int(np.sum(~has_child))
    relations.dropped = dict(+dropped)
    return relations


def _measures(name: str, details: Details, rows: LinkRows, positions: IntArray) -> FloatArray | None:
    """Return the weights or the lengths in the rows at these positions."""
    if name not in details.numbers:
        return None
    numbers = np.frombuffer(details.numbers[name], np.float64)[positions]
    is_bad = (numbers < 0) | (numbers == math.inf)
    if name == "weight":  # a length may be unknown
        is_bad |= np.isnan(numbers)
    if not is_bad.any():
        return numbers
    number, cells = rows.row(positions[is_bad.argmax()])
    cell = tidy(cells[2 + rows.details.index(name)])
    advice = f"to read no {name}s, set {name}='' (--{name} '')"
    if "," in str(cell):
        advice = "write decimals with a point, and no thousands separator"
    raise rows.origin.error(f"{not_a_measure(name, cell)}; {advice}", number)


def _holds(cell: Cell, key: Key) -> bool:
    return str(tidy(cell)) == str(key) or (isinstance(cell, Several) and key in cell)


def collect_nodes(origin: Origin, rows: Sequence[Row], details: Sequence[str], dropped: Counter[str]) -> Relations:
    """Collect rows that a shape has made. Each node has one, and a root's is none that the user wrote."""
    relations = collect(LinkRows(origin, lambda: rows, details, dropped))
    relations.dropped.pop(ROOT_ROWS, None)
    return relations


class _Links:
    """Pairs of numbered keys, in which some keys can be replaced by others."""

    def __init__(self, raw: Relations) -> None:
        self.keys = raw.nodes
        self.pairs = raw.pairs
        self.positions: IntArray = np.arange(len(raw), dtype=np.int32)  # of the row that gave each pair
        self.respelt: dict[Key, Key] = {}

    def flags(self, numbers: IntArray) -> BoolArray:
        """Return whether each key is among those numbered."""
        flags = np.zeros(len(self.keys), bool)
        flags[numbers] = True
        return flags

    def flagged(self, flags: BoolArray) -> list[Key]:
        return list(map(self.keys.__getitem__, np.flatnonzero(flags).tolist()))

    def children_and_tops(self) -> tuple[list[Key], list[Key]]:
        """Return the keys that have a row of their own, and the parents that have none."""
        is_child = self.flags(self.pairs[:, 0])
        return self.flagged(is_child), self.flagged(self.flags(self.pairs[:, 1]) & ~is_child)

    def replace(self, replacements: Replacements) -> None:
        """Put keys in the place of others. Only a parent may stand for several, which repeats its pair."""
        if not replacements:
            return
        involved = dict.fromkeys(itertools.chain(replacements, *replacements.values()))
        number_of = dict(itertools.compress(zip(self.keys, itertools.count()), map(involved.__contains__, self.keys)))
        firsts = np.arange(len(self.keys))
        counts = np.ones(len(self.keys), np.int64)
        known_count = len(self.keys)
        numbers: list[int] = []
        for old, new_keys in replacements.items():
            firsts[number_of[old]] = known_count + len(numbers)
            counts[number_of[old]] = len(new_keys)
            self.respelt[old] = new_keys[0]
            for key in new_keys:
                if key not in number_of:
                    number_of[key] = len(self.keys)
                    self.keys.append(key)
                numbers.append(number_of[key])

        targets = np.concatenate([np.arange(known_count), numbers]).astype(np.int32)
        children, parents = self.pairs.T
        repeats = counts[parents]
        self.pairs = np.empty((repeats.sum(), 2), np.int32)
        self.pairs[:, 0] = np.repeat(targets[firsts[children]], repeats)
        self.pairs[:, 1] = gather(firsts[parents], repeats, targets)
        self.positions = np.repeat(self.positions, repeats)


def _clean(links: _Links, rows: LinkRows) -> None:
    links.replace(spelling.untidy(links.keys))

    children, tops = links.children_and_tops()
    if Several in set(map(type, children)):
        several = next(child for child in children if isinstance(child, Several))
        raise Unreadable(several, f"the child {brief(list(several))} is a list; choose it with children= (--children)")
    for error in sorted(spelling.SPREADSHEET_ERRORS.intersection(links.keys) - {rows.missing}):
        raise Unreadable(error, spelling.error_message(error))

    lists = spelling.lists_of_parents(children, tops, rows.separator)
    if lists:
        links.replace(lists if rows.separator else _without_names(lists, links))
        children, tops = links.children_and_tops()

    numbers = spelling.whole_numbers(children, tops, rows.lists_nodes)
    if numbers:
        links.replace(numbers)
        children, tops = links.children_and_tops()

    if rows.missing is None:
        links.replace(spelling.root_markers(children, tops, rows.lists_nodes))
    elif rows.missing:
        links.replace({key: [""] for key in links.keys if str(key) == rows.missing})


def _without_names(lists: Replacements, links: _Links) -> Replacements:
    """A root called "Food, Drink" is no list if Food lies below it, which would close a cycle."""
    doubtful = [top for top in lists if isinstance(top, str) and not re.search(r"[|;[{]", top)]
    if not doubtful:
        return lists
    number_of = {key: number for number, key in enumerate(links.keys)}
    to_parts = [(number_of[top], number_of[key]) for top in doubtful for key in lists[top] if key in number_of]
    pairs = np.concatenate([links.pairs, np.array(to_parts, np.int32).reshape(-1, 2)])
    _, cycles = connected_components(Adjacency.from_pairs(len(number_of), *pairs.T).matrix(), connection="strong")
    names = {links.keys[top] for top, part in to_parts if cycles[top] == cycles[part]}
    return {top: keys for top, keys in lists.items() if top not in names}
