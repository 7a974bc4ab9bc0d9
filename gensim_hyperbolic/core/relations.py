"""Pairs of keys, held as arrays."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike

from . import kernels
from .adjacency import inverse
from .aliases import FilePath, FloatArray, IntArray
from .checks import brief
from .files import replacing
from .keys import Key, is_missing
from .kinds import Claim

Pair = tuple[Key, Key]

# The attributes that pass from relations to their vectors.
NAME_TABLES = ("labels", "synonyms", "alt_ids", "replacements", "to_consider", "former_labels")
_BLOCK = 1 << 16  # pairs that are converted to or from Python objects at once
_UNWRITABLE = re.compile("[\r\n\0\ud800-\udfff]")
_NEEDS_QUOTES = re.compile('^[#%\ufeff]|["\t]')  # or it would be read as a comment or a byte-order mark, or be split


class Relations(Sequence[Pair]):
    """A read-only sequence of (child, parent) pairs, held as arrays.

    `read_relations` returns one. Repeats and self-pairs stay in it. A slice of it is a list of pairs.

    Attributes:
        nodes: Every key, once.
        pairs: An array with a row for each pair: the positions of its child and its parent in `nodes`.
        weights: An array with the weight of each pair, or None.
        lengths: An array with the length of each pair's link, or None. A link without one has NaN.
        labels: The readable name of each key that has one.
        definitions: The definition of each key that has one.
        synonyms: A tuple of other names for each key that has any.
        alt_ids: A tuple of other ids for each key that has any.
        replacements: For each withdrawn id, a tuple of the keys that replace it.
        to_consider: For each withdrawn id, a tuple of the keys that may stand in for it, as OBO's
            `consider` gives them.
        former_labels: A tuple of the labels that a key once had, or that a withdrawn id had.
        dropped: How many things the reader left out, by reason.

    Example:
        >>> from gensim_hyperbolic import read_relations
        >>> relations = read_relations([("pug", "dog"), ("dog", "animal")])
        >>> relations[0]
        ('pug', 'dog')
        >>> relations.nodes
        ['pug', 'dog', 'animal']
        >>> relations.pairs.tolist()
        [[0, 1], [1, 2]]
    """

    def __init__(
        self,
        nodes: list[Key],
        pairs: ArrayLike,
        weights: FloatArray | None = None,
        labels: Mapping[Key, str] | None = None,
        dropped: Mapping[str, int] | None = None,
    ) -> None:
        self.nodes = nodes
        self.pairs: IntArray = np.ascontiguousarray(pairs, dtype=np.int32).reshape(-1, 2)
        self.weights = weights
        self.labels = dict(labels or {})
        self.dropped = dict(dropped or {})
        self.lengths: FloatArray | None = None
        self.definitions: dict[Key, str] = {}
        self.synonyms: dict[Key, tuple[str, ...]] = {}
        self.alt_ids: dict[Key, tuple[str, ...]] = {}
        self.replacements: dict[Key, tuple[Key, ...]] = {}
        self.to_consider: dict[Key, tuple[Key, ...]] = {}
        self.former_labels: dict[Key, tuple[str, ...]] = {}
        self.claim = Claim.NOTHING  # what the source says that the pairs are

    def __setstate__(self, saved: dict[str, object]) -> None:
        defaults = vars(Relations([], []))  # relations pickled by earlier releases have fewer attributes
        self.__dict__.update(defaults | saved)

    def __len__(self) -> int:
        return len(self.pairs)

    @overload
    def __getitem__(self, position: SupportsIndex) -> Pair: ...

    @overload
    def __getitem__(self, position: slice) -> list[Pair]: ...

    def __getitem__(self, position: SupportsIndex | slice) -> Pair | list[Pair]:
        if isinstance(position, slice):
            children, parents = self.pairs[position].T.tolist()
            key_of = self.nodes.__getitem__
            return list(zip(map(key_of, children), map(key_of, parents), strict=True))
        child, parent = self.pairs[position]
        return self.nodes[child], self.nodes[parent]

    def __iter__(self) -> Iterator[Pair]:
        for start in range(0, len(self), _BLOCK):
            yield from self[start : start + _BLOCK]

    def __repr__(self) -> str:
        return f"<Relations: {len(self):,} pairs of {len(self.nodes):,} nodes>"

    def save(self, path: FilePath) -> None:
        """Write the pairs as a gensim relation file, without labels, weights or lengths.

        The file is UTF-8, and each line holds a child, a tab and a parent. Integer keys are written
        as digits. `PoincareRelations` reads it back exactly, whereas `read_relations` also looks for a
        header and for marks such as NULL.

        Args:
            path: A local path, or any URI that smart_open takes. A name that ends in `.gz` is compressed.

        Raises:
            ValueError: A key is neither an integer nor a string; or it is empty, or has a line break,
                a NUL or a space at either end; or two keys, such as `1` and `"1"`, are written alike.
        """
        cells = [_as_cell(key) for key in self.nodes]
        if len(set(cells)) < len(cells):
            repeated, _ = Counter(cells).most_common(1)[0]
            raise ValueError(f"two keys would both be written as {brief(repeated)}")
        with replacing(path, "w", encoding="utf-8", newline="") as file:
            for start in range(0, len(self), _BLOCK):
                block = self.pairs[start : start + _BLOCK].tolist()
                file.write("".join(f"{cells[child]}\t{cells[parent]}\n" for child, parent in block))


def _as_cell(key: Key) -> str:
    """Return the text of a key in a relation file."""
    if isinstance(key, int) and not isinstance(key, bool):
        return str(key)
    if not isinstance(key, str) or not key or key != key.strip() or _UNWRITABLE.search(key):
        raise ValueError(
            f"the key {brief(key)} cannot be written to a relation file, whose keys are text that is not empty "
            "and has no line break, NUL or space at either end"
        )
    if _NEEDS_QUOTES.search(key):
        return '"' + key.replace('"', '""') + '"'
    return key


def from_pairs(rows: Iterable[object]) -> Relations:
    """Read any iterable of pairs, once. Keys are numbered in the order in which they first appear."""
    if isinstance(rows, Set):
        rows = sorted(rows, key=repr)  # a set's own order changes with PYTHONHASHSEED
    try:
        iterator = iter(rows)
    except TypeError:
        raise ValueError(f"relations must be an iterable of (child, parent) pairs, not {brief(rows)}") from None
    relations = _number_keys(iterator)
    has_plain_keys = set(map(type, relations.nodes)) <= {str, bytes, int}
    if not has_plain_keys:
        relations.nodes = [key.item() if isinstance(key, np.generic) else key for key in relations.nodes]
        _refuse_missing_keys(relations)
    return relations


def _number_keys(rows: Iterator[object]) -> Relations:
    """Read the rows in blocks, as their number is not known."""
    node_of: dict[Key, int] = {}
    nodes: list[Key] = []
    blocks: list[IntArray] = []
    while True:
        block = np.empty((_BLOCK, 2), np.int32)
        as_pair = functools.partial(_checked_pair, rows_before=len(blocks) * _BLOCK)
        rows_read = kernels.active.index_pairs(rows, node_of, nodes, block, as_pair)
        blocks.append(block[:rows_read])
        if rows_read < _BLOCK:
            return Relations(nodes, np.concatenate(blocks))


def _checked_pair(row: object, position_in_block: int, rows_before: int) -> Pair:
    """Return a row as a pair of keys. The kernel calls this for the rows that it cannot read itself."""
    number = rows_before + position_in_block + 1
    cells: tuple[Key, ...] = ()
    if isinstance(row, Iterable) and not isinstance(row, str | bytes | Set | Mapping):
        cells = tuple(row)
    if len(cells) != 2:
        raise ValueError(f"row {number} is not a (child, parent) pair: {brief(row)}")
    try:
        hash(cells)
    except TypeError:
        raise ValueError(f"row {number} holds something unhashable, which cannot be a key: {brief(row)}") from None
    return cells


def _refuse_missing_keys(relations: Relations) -> None:
    """Raise if a key is None, NaN or the like."""
    for node, key in enumerate(relations.nodes):
        if is_missing(key):
            row = int(np.argmax((relations.pairs == node).any(axis=1)))
            raise ValueError(f"row {row + 1} has {key} for a key: {brief(relations[row])}; a root needs no row")


def renumbered(nodes: list[Key], pairs: IntArray) -> Relations:
    """Return the relations that `from_pairs` would read from these pairs, without the nodes that are in none."""
    first_places = np.full(len(nodes), pairs.size)
    np.minimum.at(first_places, pairs.ravel(), np.arange(pairs.size))
    order = np.argsort(first_places, kind="stable")
    new_numbers = inverse(order).astype(np.int32)
    used = order[: np.count_nonzero(first_places < pairs.size)]
    return Relations(list(map(nodes.__getitem__, used.tolist())), new_numbers[pairs])


def joined(first: Relations, second: Relations | None = None) -> Relations:
    """Return a copy of some relations, followed by others.

    The nodes of the first keep their numbers, and its claim stands. Where both name one key, the name in the
    second counts.
    """
    if second is None:
        second = Relations([], [])
    node_of = _find_nodes(first, set(second.nodes))
    added = [key for key in second.nodes if key not in node_of]
    for node, key in enumerate(added, start=len(first.nodes)):
        node_of[key] = node
    new_numbers = np.array([node_of[key] for key in second.nodes], np.int32)
    both = Relations(first.nodes + added, np.concatenate([first.pairs, new_numbers[second.pairs]]))
    both.claim = first.claim

    if first.weights is not None or second.weights is not None:
        both.weights = np.concatenate([_weights_or_ones(first), _weights_or_ones(second)])
    if first.lengths is not None or second.lengths is not None:
        both.lengths = np.concatenate([_lengths_or_nan(first), _lengths_or_nan(second)])
    for name in (*NAME_TABLES, "definitions"):
        setattr(both, name, getattr(first, name) | getattr(second, name))
    return both


def _find_nodes(relations: Relations, keys: set[Key]) -> dict[Key, int]:
    """Return the node of each of these keys that the relations have."""
    if not keys:
        return {}  # spares a pass over all nodes
    return {key: node for node, key in enumerate(relations.nodes) if key in keys}


def _weights_or_ones(relations: Relations) -> FloatArray:
    if relations.weights is None:
        return np.ones(len(relations))
    return relations.weights


def _lengths_or_nan(relations: Relations) -> FloatArray:
    if relations.lengths is None:
        return np.full(len(relations), np.nan)
    return relations.lengths
