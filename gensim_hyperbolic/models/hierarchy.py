"""Exact answers from the pairs that a model was given."""

from functools import cached_property, reduce

import numpy as np

from ..core.adjacency import Adjacency
from ..core.graph import Graph
from ..core.keys import Key
from ..keyedvectors.names import UnknownKeyError


class Hierarchy:
    """What the given pairs say, with no vectors involved. In a network, each method gives a node's neighbours."""

    def __init__(self, nodes: list[Key], graph: Graph) -> None:
        self._nodes, self._graph = nodes, graph
        self._node_of = {key: node for node, key in enumerate(nodes)}

    @cached_property
    def _parents(self) -> Adjacency:
        return self._graph.direct_links()

    @cached_property
    def _children(self) -> Adjacency:
        return self._parents.transposed()

    @cached_property
    def _descendants(self) -> Adjacency:
        return self._graph.ancestors.transposed()

    @cached_property
    def _sizes(self) -> np.ndarray:
        return self._graph.measure_tree()[0]

    def _above_a_child_of(self, keys: list[Key]) -> tuple[list[Key], np.ndarray, int]:
        """Its ancestors, deepest first; which of them are direct; and the size of the first one's subtree."""
        parents, graph = set(map(self._node, keys)), self._graph
        is_closed = graph.is_hierarchy and graph.ancestors is not graph.given
        above = {one for parent in parents if is_closed for one in graph.ancestors[parent].tolist()}
        nodes = sorted(parents | above, key=lambda node: (-graph.depth[node], node))
        is_direct = np.array([node not in above or node == nodes[0] for node in nodes])
        return [self._nodes[node] for node in nodes], is_direct, int(self._sizes[nodes[0]])

    def _node(self, key: Key) -> int:
        if key not in self._node_of:
            raise UnknownKeyError(key, self._nodes)
        return self._node_of[key]

    def _row(self, rows: Adjacency, key: Key, sign: int) -> list[Key]:
        return self._sorted(rows[self._node(key)], sign)

    def _sorted(self, nodes: np.ndarray, sign: int) -> list[Key]:
        return [self._nodes[node] for node in nodes[np.lexsort((nodes, sign * self._graph.depth[nodes]))].tolist()]

    def parents(self, key: Key) -> list[Key]:
        """The direct parents: the ancestors with no other between."""
        return self._row(self._parents, key, -1)

    def children(self, key: Key) -> list[Key]:
        """The nodes that have this one as a direct parent."""
        return self._row(self._children, key, 1)

    def ancestors(self, key: Key) -> list[Key]:
        """All ancestors, deepest first."""
        return self._row(self._graph.ancestors, key, -1)

    def subtree(self, key: Key) -> list[Key]:
        """The node and all its descendants, highest first."""
        return [key, *self._row(self._descendants, key, 1)]

    def siblings(self, key: Key) -> list[Key]:
        """The other nodes that share a direct parent with this one."""
        node = self._node(key)
        others = self._children.take(self._parents[node], self._children.targets)
        return self._sorted(np.setdiff1d(others, [node]), 1)

    def leaves(self, key: Key | None = None) -> list[Key]:
        """The nodes without children: all of them, or those in a node's subtree."""
        nodes = (
            np.arange(len(self._nodes))
            if key is None
            else np.append(self._descendants[self._node(key)], self._node(key))
        )
        return self._sorted(nodes[self._children.lengths[nodes] == 0], 1)

    def roots(self) -> list[Key]:
        """The nodes without parents."""
        return self._sorted(np.flatnonzero(self._parents.lengths == 0), 1)

    def lowest_common_ancestors(self, key: Key, *others: Key) -> list[Key]:
        """The ancestors that all these nodes share and that lie above no other such, deepest first.

        Each node counts as its own ancestor.
        """
        ancestors, nodes = self._graph.ancestors, [self._node(one) for one in (key, *others)]
        shared = reduce(np.intersect1d, (np.append(ancestors[node], node) for node in nodes))
        above = ancestors.take(shared, ancestors.targets)
        below = np.repeat(shared, ancestors.lengths[shared])
        return self._sorted(np.setdiff1d(shared, above[ancestors.find(above, below) < 0]), -1)  # a cycle has no lowest
