"""Exact answers from the pairs that a model was given."""

from functools import cached_property

import numpy as np

from ..core.adjacency import Adjacency
from ..core.graph import Graph
from ..core.keys import Key
from ..keyedvectors.access import UnknownKeyError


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

    def _node(self, key: Key) -> int:
        if key not in self._node_of:
            raise UnknownKeyError(key, self._nodes)
        return self._node_of[key]

    def _row(self, rows: Adjacency, key: Key, sign: int) -> list[Key]:
        row = rows[self._node(key)]
        return [self._nodes[node] for node in row[np.lexsort((row, sign * self._graph.depth[row]))].tolist()]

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
