"""Adjacency lists in compressed sparse row (CSR) form."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from . import kernels
from .aliases import BoolArray, IntArray

Scalar = TypeVar("Scalar", bound=np.generic)


@dataclass(frozen=True)
class Adjacency:
    """A list of nodes, its row, for each node.

    The row of node u is `targets[starts[u]:starts[u + 1]]`. An *entry* is an index into `targets`,
    and stands for one pair (source, target). Values of the pairs, such as weights, are kept in
    other arrays that are indexed by entry.
    """

    starts: IntArray  # int64
    targets: IntArray  # int32

    @classmethod
    def from_pairs(cls, count: int, sources: IntArray, targets: IntArray) -> "Adjacency":
        """Return the rows of `count` nodes, each in ascending order and without repeats."""
        return cls.grouped(int(targets.max(initial=0)) + 1, targets, sources).transposed(count)

    @classmethod
    def grouped(cls, count: int, sources: IntArray, targets: IntArray) -> "Adjacency":
        """Return the rows of `count` nodes, each in the order of the pairs and with any repeats."""
        sources = sources.astype(np.int32, copy=False)
        _check_below(count, sources)
        return cls(*kernels.active.group_values(sources, targets.astype(np.int32, copy=False), count))

    @classmethod
    def children_in_tree(cls, parent: IntArray) -> "Adjacency":
        """Return the children of each node of a forest, in which each node has this parent, or -1."""
        non_roots = np.flatnonzero(parent >= 0)
        return cls.grouped(len(parent), parent[non_roots], non_roots)

    @classmethod
    def empty(cls, count: int) -> "Adjacency":
        """Return `count` empty rows."""
        return cls(np.zeros(count + 1, np.int64), np.empty(0, np.int32))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, node: int) -> IntArray:
        return self.targets[self.starts[node] : self.starts[node + 1]]

    @property
    def lengths(self) -> IntArray:
        """The number of entries in each row."""
        return np.diff(self.starts)

    @property
    def sources(self) -> IntArray:
        """The node whose row holds each entry. The array is made anew each time."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def sources_of(self, entries: IntArray) -> IntArray:
        """Return `sources[entries]`, without making all of `sources`."""
        return np.searchsorted(self.starts, entries, side="right") - 1

    def find(self, sources: IntArray, targets: IntArray) -> IntArray:
        """Return the entry that holds each pair, or -1 if none does."""
        entries = np.empty(len(sources), np.int64)
        by_source = np.argsort(sources)
        sources = sources.astype(np.int32)
        targets = targets.astype(np.int32)
        kernels.active.find_entries(self.starts, self.targets, sources, targets, by_source, entries)
        return entries

    def contains(self, sources: IntArray, targets: IntArray) -> BoolArray:
        """Return whether the rows hold each pair."""
        return self.find(sources, targets) >= 0

    def any_of(self, nodes: IntArray, random: np.random.Generator) -> IntArray:
        """Return a random target from each node's row, or the node itself if the row is empty."""
        lengths = self._lengths_of(nodes)
        entries = self.starts[nodes] + random.integers(np.maximum(1, lengths))
        has_targets = lengths > 0
        picked = nodes.copy()
        picked[has_targets] = self.targets[entries[has_targets]]
        return picked

    def matrix(self) -> csr_array:
        """Return the square adjacency matrix, with a 1 for each pair."""
        ones = np.ones(len(self.targets))
        return csr_array((ones, self.targets, self.starts), shape=(len(self), len(self)))

    def leading_to(self, node: int) -> IntArray:
        """Return the node, and all nodes that have a path to it."""
        return breadth_first_order(self.transposed().matrix(), node, return_predecessors=False)

    def transposed(self, count: int | None = None, order: IntArray | None = None) -> "Adjacency":
        """Return the same pairs, reversed and without repeats.

        Args:
            count: The number of new rows, if it is not that of the present ones.
            order: The present rows, in the order in which each new row lists them. By default it ascends.
        """
        if count is None:
            count = len(self)
        if order is None:
            order = np.arange(len(self), dtype=np.int32)
        _check_below(count, self.targets)
        return Adjacency(*kernels.active.transpose_rows(self.starts, self.targets, order, count))

    def renumbered(self, order: IntArray) -> "Adjacency":
        """Return the same pairs, with each node numbered by its place in `order`."""
        return Adjacency(starts_of(self.lengths[order]), self.take(order, inverse(order)[self.targets]))

    def where(self, kept: BoolArray) -> "Adjacency":
        """Return the rows with only the entries that are flagged in `kept`."""
        entries = np.flatnonzero(kept)
        return Adjacency(np.searchsorted(entries, self.starts), self.targets[entries])

    def take(self, nodes: IntArray, values: NDArray[Scalar]) -> NDArray[Scalar]:
        """Return the values of these nodes' entries, row after row. `values` is indexed by entry."""
        return gather(self.starts[nodes], self._lengths_of(nodes), values)

    def _lengths_of(self, nodes: IntArray) -> IntArray:
        return self.starts[nodes + 1] - self.starts[nodes]


def _check_below(count: int, nodes: IntArray) -> None:
    if len(nodes) and nodes.view(np.uint32).max() >= count:  # a negative number reads as a huge one
        raise ValueError("the pairs point outside their nodes")


def ascending_order(values: IntArray) -> IntArray:
    """Return a stable `argsort` of small whole numbers, none of them negative, in linear time."""
    items = np.arange(len(values), dtype=np.int32)
    return Adjacency.grouped(int(values.max(initial=0)) + 1, values, items).targets


def pair_codes(sources: IntArray, targets: IntArray) -> IntArray:
    """Pack each pair into one int64, with the source in the upper half, so that pairs sort quickly."""
    codes = sources.astype(np.int64)
    codes <<= 32  # in place, as the arrays are large
    codes |= targets
    return codes


def starts_of(lengths: IntArray) -> IntArray:
    """Return where each run starts if runs of these lengths are joined, and then where the last ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def gather(firsts: IntArray, lengths: IntArray, values: NDArray[Scalar]) -> NDArray[Scalar]:
    """Return the runs `values[first:first + length]`, joined into one array."""
    starts = starts_of(lengths)
    joined = np.empty(starts[-1], values.dtype)
    # The kernel copies bytes, so it serves every dtype.
    kernels.active.gather_rows(firsts, starts, values.view(np.uint8), joined.view(np.uint8), values.itemsize)
    return joined


def inverse(order: IntArray) -> IntArray:
    """Return the inverse of a permutation: the position of each item in `order`."""
    positions = np.empty_like(order)
    positions[order] = np.arange(len(order), dtype=order.dtype)
    return positions
