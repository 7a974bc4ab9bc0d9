"""Turns a hierarchy that has a few cycles into an acyclic one, so that it can be closed."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from .adjacency import Adjacency, gather, inverse, starts_of
from .aliases import BoolArray


class Cycles:
    """The strongly connected components of a graph. A node on no cycle is a component of its own.

    The members of a component are each other's ancestors. To find the closure, `unrolled` lays each
    component out as a chain, with its first member on top. The closure of that acyclic graph lacks
    only the pairs that point down a chain, and `with_downward_pairs` adds them.
    """

    def __init__(self, given: Adjacency) -> None:
        count, self._component_of = connected_components(given.matrix(), connection="strong")
        self._chains = Adjacency.from_pairs(count, self._component_of, np.arange(len(given)))
        chain_ends = self._chains.starts[self._component_of + 1]
        self._count_below = chain_ends - inverse(self._chains.targets) - 1  # in each node's own chain

    def on_cycle(self, rows: Adjacency) -> BoolArray:
        """Return for each entry whether its two nodes are in one component."""
        return self._component_of[rows.sources] == self._component_of[rows.targets]

    def unrolled(self, between_components: Adjacency) -> Adjacency:
        """Return the chains, joined by the links that are on no cycle.

        Each of those links then leads from the top of one chain to the bottom of another.
        """
        members = self._chains.targets
        tops = members[self._chains.starts[:-1]]
        bottoms = members[self._chains.starts[1:] - 1]
        outer_children = tops[self._component_of[between_components.sources]]
        outer_parents = bottoms[self._component_of[between_components.targets]]

        # Within a chain, each member is the parent of the next.
        has_next = self._count_below[members[:-1]] > 0
        children = np.concatenate([outer_children, members[1:][has_next]])
        parents = np.concatenate([outer_parents, members[:-1][has_next]])
        return Adjacency.from_pairs(len(members), children, parents)

    def count_downward_pairs(self) -> int:
        """Return how many pairs `with_downward_pairs` adds."""
        return int(self._count_below.sum())

    def with_downward_pairs(self, closed: Adjacency) -> Adjacency:
        """Return the closure of the graph, given that of the unrolled graph."""
        downward = self._downward_pairs()
        sources = np.concatenate([closed.sources, downward.sources])
        targets = np.concatenate([closed.targets, downward.targets])
        return Adjacency.from_pairs(len(closed), sources, targets)

    def _downward_pairs(self) -> Adjacency:
        """Return for each node the members below it in its chain."""
        first_below = self._chains.starts[self._component_of + 1] - self._count_below
        below = gather(first_below, self._count_below, self._chains.targets)
        return Adjacency(starts_of(self._count_below), below)
