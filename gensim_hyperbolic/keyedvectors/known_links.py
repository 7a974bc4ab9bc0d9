"""The links that vectors were trained on, which they keep so that sets and features can use exact ancestors."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..core.adjacency import Adjacency
from ..core.aliases import BoolArray, IntArray
from ..core.keys import Key

_NO_LINKS_KNOWN = -1


@dataclass(frozen=True)
class KnownLinks:
    """The parents of some keys. It has keys of its own, so it holds when the vectors are sorted, picked or added to.

    Attributes:
        keys: The key of each node.
        children: The lower node of each link. A network has no links here.
        parents: The upper node of each link.
    """

    keys: list[Key]
    children: IntArray
    parents: IntArray

    def by_row(self, keys: list[Key]) -> tuple[Adjacency, BoolArray]:
        """Return the links between the positions of these keys, and whether each key is one of the nodes.

        If some nodes are not among the keys, each key is linked to all its ancestors that are.
        """
        children = self.children
        parents = self.parents
        if keys == self.keys:
            return Adjacency.from_pairs(len(keys), children, parents), np.ones(len(keys), bool)
        row_of_key = {key: row for row, key in enumerate(keys)}
        rows = np.array([row_of_key.get(key, -1) for key in self.keys], np.int64)
        kept_nodes = np.flatnonzero(rows >= 0)
        if len(kept_nodes) < len(rows):
            all_links = Adjacency.from_pairs(len(rows), children, parents)
            positions, parents = reachable(all_links, kept_nodes).nonzero()
            children = kept_nodes[positions]
        is_kept = (rows[parents] >= 0) & (children != parents)
        is_known = np.zeros(len(keys), bool)
        is_known[rows[kept_nodes]] = True
        return Adjacency.from_pairs(len(keys), rows[children[is_kept]], rows[parents[is_kept]]), is_known

    def to_array(self, keys: list[Key]) -> IntArray:
        """Return what a file holds: the number of parents of each of these keys, or -1, and then their rows."""
        parents, is_known = self.by_row(keys)
        counts = np.where(is_known, parents.lengths, _NO_LINKS_KNOWN)
        return np.concatenate([counts, parents.targets], dtype=np.int32)

    @classmethod
    def from_array(cls, keys: list[Key], array: IntArray) -> "KnownLinks":
        """Undo `to_array`. Raise `ValueError` if the array cannot have come from it."""
        is_known = array[: len(keys)] != _NO_LINKS_KNOWN
        counts = array[: len(keys)][is_known]
        parent_rows = array[len(keys) :]
        is_whole = len(is_known) == len(keys) and (counts >= 0).all() and counts.sum() == len(parent_rows)
        if not is_whole or ((parent_rows < 0) | (parent_rows >= len(keys))).any() or not is_known[parent_rows].all():
            raise ValueError("the links of these vectors are damaged")
        known_keys = list(keys)
        if not is_known.all():
            known_keys = [keys[row] for row in np.flatnonzero(is_known).tolist()]
        node_of_row = np.cumsum(is_known, dtype=np.int32) - 1
        children = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        return cls(known_keys, children, node_of_row[parent_rows])


def reachable(parents: Adjacency, nodes: IntArray) -> csr_array:
    """Return a boolean matrix with a row for each of these nodes, which flags the node and all that it leads to."""
    step = parents.matrix().astype(bool)
    flags = np.ones(len(nodes), bool)
    reached = csr_array((flags, nodes, np.arange(len(nodes) + 1)), shape=(len(nodes), len(parents)))
    newly_reached = reached
    while newly_reached.nnz:
        newly_reached = (newly_reached @ step) > reached
        reached = reached + newly_reached
    reached.sort_indices()
    return reached
