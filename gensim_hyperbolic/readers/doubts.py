"""Warnings about input that was read by the rules but may not say what its author meant."""

import itertools
import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..core.aliases import IntArray
from ..core.checks import brief
from ..core.keys import Key
from ..core.relations import Relations
from .advice import path_separator, probable_call
from .containers.table import Table
from .headers import Options
from .origin import Origin

if TYPE_CHECKING:
    from .shapes.paths import Entry

_WORDS_FOR_NOTHING = frozenset(["null", "none", "nan", "na", "n/a", "#n/a", "#ref!", "#value!", "\\n", "-"])
_CHECKED = 1000  # roots, or pairs
_SAMPLED = 20_000  # pairs, evenly spaced
_NEARLY = (
    0.1  # of the pairs: some ids and names meet by chance, while most pairs of a deep hierarchy have a third level
)
_SET_HEADER = "set header=True (--header) to skip it, or header=False (--no-header) to keep it"


def may_be_misread(relations: Relations) -> bool:
    """Whether the pairs are flat, as ids with their descriptions are. Users with their items are flat too."""
    if not _has_two_levels(relations):
        return False
    firsts, seconds = relations.pairs.T
    return not (_has_several_partners(firsts, seconds) and _has_several_partners(seconds, firsts))


def _has_several_partners(nodes: IntArray, partners: IntArray) -> bool:
    """Whether these nodes are often paired with more than one other. An id has only one description."""
    one_partner = np.empty(nodes.max() + 1, partners.dtype)
    one_partner[nodes] = partners
    return bool(np.mean(one_partner[nodes] != partners) > _NEARLY)


def _has_two_levels(relations: Relations) -> bool:
    """Whether hardly any node lies between two others."""
    children, parents = relations.pairs.T
    if (is_self := children == parents).any():
        children, parents = children[~is_self], parents[~is_self]
    is_child = np.zeros(len(relations.nodes), bool)
    is_child[children] = True
    return len(children) > 1 and bool(is_child[parents[:: len(parents) // _SAMPLED + 1]].mean() <= _NEARLY)


def misread_look(relations: Relations) -> str | None:
    """The net under all readers: what a flat result looks like, if not like a hierarchy."""
    pairs = relations[:: len(relations) // _CHECKED + 1]
    if all(str(child).startswith(str(parent)) for child, parent in pairs):
        return None  # two levels of paths or codes, rightly read
    children, parents = ({str(key) for key in side} for side in zip(*pairs, strict=True))
    if path_separator(parents) or path_separator(children):
        return "ids with paths"
    if _describes(children, parents) or (_describes(parents, children) and 2 * len(parents) >= len(children)):
        return "ids with descriptions"
    return None


def misread_message(relations: Relations, look: str | None, options: Options) -> str:
    looks = f", and looks like {look}" if look else ""
    cure = probable_call(options) or "; for a table of another shape, set code= (--code), path= (--path) or levels="
    return f"read as (child, parent) pairs such as {brief(relations[-1])}, this is flat{looks}{cure}"


def _describes(texts: set[str], ids: set[str]) -> bool:
    def most(pattern: str, keys: set[str]) -> bool:
        return 2 * sum(bool(re.search(pattern, key)) for key in keys) > len(keys)

    if min(len(ids), len(texts)) < 2 or most(r"\s", ids) or not most(r"[^\W\d]", texts):
        return False
    is_code = r"^\S*\d\S*$|^[A-Z]+$"
    return (most(is_code, ids) and not most(is_code, texts)) or (most(r"\S \S+ \S", texts) and len(ids) >= len(texts))


def about_header(table: Table, relations: Relations, first_row: int, ends: Sequence[int]) -> None:
    if not relations or not table.is_grid or table.is_header_told:
        return
    # Keys are numbered as they appear, so the first row's are the lowest.
    first_stands_alone = len(relations) > 1 and relations.pairs[1:].min() > relations.pairs[0].max()
    if table.header is None:
        if first_stands_alone:
            message = f"row 1, {brief(relations[0])}, links to nothing else and may be a header; {_SET_HEADER}"
            table.origin.warn(message, first_row)
    elif table.dropped["header rows"] and any(table.header[end] in relations.nodes for end in ends):
        table.origin.warn(
            f"{brief(tuple(table.header))} was taken as the header, but rows below have one of its names as a key; "
            + _SET_HEADER
        )
    elif first_stands_alone and len(relations) > 3 and _lone_pairs(relations) == 1:
        table.origin.warn(
            f"{brief(relations[0])} is the only pair that links to nothing else, and may be part of the header; "
            "remove it, or set header=True (--header) to keep it",
            first_row,
        )


def about_first_path(table: Table, paths: list[tuple[str, ...]], first: "Entry") -> None:
    if (first.id != "" or first.path[1:]) and all(path[0] != first.path[0] for path in paths[1:]):
        message = f"row 1, {brief(first.path)}, links to nothing else and may be a header; {_SET_HEADER}"
        table.origin.warn(message, first.number)


def _lone_pairs(relations: Relations) -> int:
    is_used_once = np.bincount(relations.pairs.ravel()) == 1
    return int(is_used_once[relations.pairs].all(axis=1).sum())


def about_roots(table: Table, relations: Relations, missing: str | None, with_rows: Collection[Key]) -> None:
    """`with_rows` are the roots that have a row of their own."""
    keys = relations.nodes
    is_root = np.ones(len(keys), bool)
    is_root[relations.pairs[:, 0]] = False
    # In a network or a closure a node has many rows, and 0 is the first of the nodes.
    markers = _WORDS_FOR_NOTHING | ({"0", "-1"} if np.sum(~is_root) > (1 - _NEARLY) * len(relations) else set())
    roots = [str(keys[node]) for node in np.flatnonzero(is_root)[:_CHECKED] if keys[node] not in with_rows]
    if missing is None and (marker := next((root for root in roots if root.lower() in markers), None)):
        table.origin.warn(f"the parent {brief(marker)} was read as a node; if it marks a root, {_set_missing(marker)}")

    decimals = [root for root in roots if re.fullmatch(r"\d+\.0", root)]
    lists = [(root, mark) for root in roots for mark in "|;," if mark in root]
    known = set(keys).union(with_rows) if decimals or lists else set()
    if key := next((root for root in decimals if root[:-2] in known), None):
        table.doubt(f"{brief(key)} and {brief(key[:-2])} are two nodes; write ids alike in both columns")
    for key, mark in lists:
        if {part.strip() for part in key.split(mark)} <= known | set(map(str, with_rows)):
            table.doubt(f"the parent {brief(key)} is one node; for several, set separator={mark!r} (--separator)")
            break


def about_names(origin: Origin, names: set[str]) -> None:
    if marker := min((name for name in names if name.lower() in _WORDS_FOR_NOTHING - {"none"}), default=None):
        origin.warn(f"{brief(marker)} was read as a name; if it marks an empty level, {_set_missing(marker)}")


def _set_missing(marker: str) -> str:
    return f"set missing={marker!r} (--missing), and if not, missing=''"


def about_accents(origin: Origin, relations: Relations) -> None:
    keys = relations.nodes
    accented = itertools.filterfalse(str.isascii, (key for key in keys if type(key) is str))
    joined = {unicodedata.normalize("NFC", key) for key in accented if not unicodedata.is_normalized("NFC", key)}
    if joined and (twins := joined.intersection(keys)):
        origin.warn(
            f"{brief(min(twins))} is spelled with both joined and separate accents (NFC and NFD), which makes two nodes"
        )
