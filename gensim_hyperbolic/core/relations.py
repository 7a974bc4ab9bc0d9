"""Pairs of keys, held as arrays."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np

from . import kernels
from .checks import brief
from .files import replacing
from .keys import Key, is_missing

NAMES = ("labels", "synonyms", "alt_ids", "replacements")  # attributes that pass from relations to their vectors
_BLOCK = 1 << 16
_UNWRITABLE = re.compile("[\r\n\0\ud800-\udfff]")
_NEEDS_QUOTES = re.compile('^[#%\ufeff]|["\t]')  # or it would be read as a comment or a byte-order mark, or be split


class Relations(Sequence):
    """A read-only sequence of (child, parent) pairs, repeats and self-pairs included.

    Attributes:
        nodes: every key, once.
        pairs: an array with a row of two positions in `nodes` for each pair.
        weights: an array with a number for each pair, or None.
        lengths: an array with the length of each pair's link, NaN where it has none; or None.
        labels, definitions: the readable name, and the definition, of those keys that have one.
        synonyms, alt_ids: the other names, and the other ids, of those keys that have any.
        replacements: for each withdrawn id that has any, the keys that replace it.
        dropped: how many things the reader left out, by reason.
    """

    def __init__(
        self,
        nodes: list[Key],
        pairs: np.ndarray,
        weights: np.ndarray | None = None,
        labels: Mapping[Key, str] | None = None,
        dropped: Mapping[str, int] | None = None,
    ) -> None:
        self.nodes = nodes
        self.pairs = np.ascontiguousarray(pairs, dtype=np.int32).reshape(-1, 2)
        self.weights = weights
        self.labels = dict(labels or {})
        self.dropped = dict(dropped or {})
        self.lengths: np.ndarray | None = None
        self.definitions: dict[Key, str] = {}
        self.synonyms: dict[Key, tuple[str, ...]] = {}
        self.alt_ids: dict[Key, tuple[str, ...]] = {}
        self.replacements: dict[Key, tuple[Key, ...]] = {}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        self.__dict__.update(vars(Relations([], np.empty((0, 2)))) | saved)  # those of 0.1.0 have fewer attributes

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            children, parents = self.pairs[position].T.tolist()
            return list(zip(map(self.nodes.__getitem__, children), map(self.nodes.__getitem__, parents), strict=True))
        child, parent = self.pairs[position]
        return self.nodes[child], self.nodes[parent]

    def __iter__(self) -> Iterator[tuple[Key, Key]]:
        for start in range(0, len(self), _BLOCK):
            yield from self[start : start + _BLOCK]

    def __repr__(self) -> str:
        return f"<Relations: {len(self):,} pairs of {len(self.nodes):,} nodes>"

    def save(self, path: str | os.PathLike) -> None:
        """Write the pairs as a gensim relation file: UTF-8, child, tab, parent. Takes any smart_open path.

        Integer keys are written as digits. Any other key that would not be read back as it is raises ValueError.
        """
        cells = [_as_cell(key) for key in self.nodes]
        if len(set(cells)) < len(cells):
            raise ValueError(f"two keys would both be written as {brief(Counter(cells).most_common(1)[0][0])}")
        with replacing(path, "w", encoding="utf-8", newline="") as file:
            for start in range(0, len(self), _BLOCK):
                block = self.pairs[start : start + _BLOCK].tolist()
                file.write("".join(f"{cells[child]}\t{cells[parent]}\n" for child, parent in block))


def _as_cell(key: Key) -> str:
    if isinstance(key, int) and not isinstance(key, bool):
        return str(key)
    if not isinstance(key, str) or not key or key != key.strip() or _UNWRITABLE.search(key):
        raise ValueError(
            f"the key {brief(key)} cannot be written to a relation file, whose keys are text that is not empty "
            "and has no line break, NUL or space at either end"
        )
    return '"' + key.replace('"', '""') + '"' if _NEEDS_QUOTES.search(key) else key


def from_pairs(rows: Iterable[Any]) -> Relations:
    """Read any iterable of pairs, once. Keys are numbered in the order in which they first appear."""
    if isinstance(rows, Set):
        rows = sorted(rows, key=repr)  # a set's own order changes with PYTHONHASHSEED
    try:
        remaining = iter(rows)
    except TypeError:
        raise ValueError(f"relations must be an iterable of (child, parent) pairs, not {brief(rows)}") from None
    index: dict[Key, int] = {}
    nodes: list[Key] = []
    blocks: list[np.ndarray] = []

    def as_pair(row: Any, position: int) -> tuple[Key, Key]:
        return _checked_pair(row, len(blocks) * _BLOCK + position + 1)

    while not blocks or len(blocks[-1]) == _BLOCK:
        block = np.empty((_BLOCK, 2), np.int32)
        blocks.append(block[: kernels.active.index_pairs(remaining, index, nodes, block, as_pair)])
    relations = Relations(nodes, np.concatenate(blocks))
    if not set(map(type, nodes)) <= {str, bytes, int}:
        relations.nodes = [key.item() if isinstance(key, np.generic) else key for key in nodes]
        _refuse_missing_keys(relations)
    return relations


def _checked_pair(row: Any, number: int) -> tuple[Key, Key]:
    is_ordered = isinstance(row, Iterable) and not isinstance(row, str | bytes | Set | Mapping)
    pair = tuple(row) if is_ordered else ()
    if len(pair) != 2:
        weighted = "; for weights, pass pandas.DataFrame(rows, columns=['child', 'parent', 'weight'])"
        raise ValueError(f"row {number} is not a (child, parent) pair: {brief(row)}" + weighted * (len(pair) == 3))
    try:
        hash(pair)
    except TypeError:
        raise ValueError(f"row {number} holds something unhashable, which cannot be a key: {brief(row)}") from None
    return pair


def _refuse_missing_keys(relations: Relations) -> None:
    for node, key in enumerate(relations.nodes):
        if is_missing(key):
            row = int(np.argmax((relations.pairs == node).any(axis=1)))
            raise ValueError(f"row {row + 1} has {key} for a key: {brief(relations[row])}; a root needs no row")


def joined(first: Relations, second: Relations | None = None) -> Relations:
    """A copy of some relations, followed by others. The first's nodes keep their numbers."""
    second = Relations([], np.empty((0, 2))) if second is None else second
    wanted = set(second.nodes)
    node_of = {key: node for node, key in enumerate(first.nodes) if key in wanted} if wanted else {}
    added = [key for key in second.nodes if key not in node_of]
    node_of.update((key, node) for node, key in enumerate(added, len(first.nodes)))
    numbers = np.array([node_of[key] for key in second.nodes], np.int32)
    both = Relations(first.nodes + added, np.concatenate([first.pairs, numbers[second.pairs]]))
    for name, filling in (("weights", 1.0), ("lengths", np.nan)):
        if any(getattr(one, name) is not None for one in (first, second)):
            parts = (
                np.full(len(one), filling) if getattr(one, name) is None else getattr(one, name)
                for one in (first, second)
            )
            setattr(both, name, np.concatenate(list(parts)))
    for name in (*NAMES, "definitions"):
        setattr(both, name, getattr(first, name) | getattr(second, name))
    return both
