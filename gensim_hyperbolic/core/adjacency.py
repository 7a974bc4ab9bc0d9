"""Lists of nodes, one for each node, in compressed sparse row form."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from . import kernels


@dataclass(frozen=True)
class Adjacency:
    """The row of node u is targets[starts[u]:starts[u + 1]]."""

    starts: np.ndarray  # int64
    targets: np.ndarray  # int32

    @classmethod
    def from_pairs(cls, count: int, sources: np.ndarray, targets: np.ndarray) -> "Adjacency":
        """Rows in ascending order, without repeats."""
        codes = np.sort(sources.astype(np.int64) << 32 | targets)
        codes = codes[np.diff(codes, prepend=-1) != 0]
        return cls(starts_of(np.bincount(codes >> 32, minlength=count)), codes.astype(np.int32))

    @classmethod
    def empty(cls, count: int) -> "Adjacency":
        return cls(np.zeros(count + 1, np.int64), np.empty(0, np.int32))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, node: int) -> np.ndarray:
        return self.targets[self.starts[node] : self.starts[node + 1]]

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def sources(self) -> np.ndarray:
        """The node whose row holds each entry of `targets`."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def sources_of(self, entries: np.ndarray) -> np.ndarray:
        """`sources[entries]`, without making all of `sources`."""
        return np.searchsorted(self.starts, entries, side="right") - 1

    def find(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The entry that holds each pair, or -1."""
        entries = np.empty(len(sources), np.int64)
        order = np.argsort(sources)
        kernels.active.find_entries(
            self.starts, self.targets, sources.astype(np.int32), targets.astype(np.int32), order, entries
        )
        return entries

    def any_of(self, nodes: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """A random entry of each node's row, or the node itself if the row is empty."""
        lengths, picked = self.starts[nodes + 1] - self.starts[nodes], nodes.copy()
        entries = self.starts[nodes] + random.integers(np.maximum(1, lengths))
        picked[lengths > 0] = self.targets[entries[lengths > 0]]
        return picked

    def matrix(self) -> csr_array:
        return csr_array((np.ones(len(self.targets)), self.targets, self.starts), shape=(len(self),) * 2)

    def leading_to(self, node: int) -> np.ndarray:
        """The node, and all those with a path to it."""
        return breadth_first_order(self.transposed().matrix(), node, return_predecessors=False)

    def transposed(self) -> "Adjacency":
        return Adjacency.from_pairs(len(self), self.targets, self.sources)

    def where(self, kept: np.ndarray) -> "Adjacency":
        """Only the entries flagged in `kept`."""
        return Adjacency(np.searchsorted(np.flatnonzero(kept), self.starts), self.targets[kept])

    def take(self, nodes: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Of `values`, one for each entry, those in the rows of `nodes`, row after row."""
        return gather(self.starts[nodes], self.starts[nodes + 1] - self.starts[nodes], values)


def starts_of(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def gather(firsts: np.ndarray, lengths: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Join the runs values[first:first + length]."""
    starts = starts_of(lengths)
    joined = np.empty(starts[-1], values.dtype)
    kernels.active.gather_rows(firsts, starts, values.view(np.uint8), joined.view(np.uint8), values.itemsize)
    return joined


def inverse(order: np.ndarray) -> np.ndarray:
    """The place of each item in a permutation."""
    places = np.empty_like(order)
    places[order] = np.arange(len(order), dtype=order.dtype)
    return places
