"""Finds the nearest pairs of an undirected network that no edge joins. With two sides, a pair has a node of each."""

import numpy as np

from ..core import search
from ..core.aliases import FloatArray
from ..core.graph import Graph
from ..core.spaces import Space
from .link_hints import WIDEST_SCAN, ScoredLinks

_FIRST_REACH = 16  # the nearest points that are tried for every node; few nodes need more
_GROWTH = 4  # of the reach, for the nodes that do
_BLOCK = 1 << 19  # pairs searched at once, which bounds the memory


class EdgeFinder:
    """Ranks by distance, which recommends far better than the probability of `is_a`. A score is 1 / (1 + distance)."""

    def __init__(self, graph: Graph, points: FloatArray, space: Space) -> None:
        self._edges = graph.given
        self._sides = graph.sides
        self._points = points
        self._space = space

    def missing(self, node: int | None, count: int, workers: int) -> ScoredLinks:
        """Return the `count` nearest pairs that the network lacks, of one node or of all."""
        if node is None:
            return self._missing_of_all(count, workers)
        return self._missing_of_one(node, count)

    def _missing_of_one(self, node: int, count: int) -> ScoredLinks:
        others = np.arange(len(self._points))
        if self._sides is not None:
            others = np.flatnonzero(self._sides != self._sides[node])
        distances = self._space.distances(self._points[[node]], self._points[others])
        return self._best(ScoredLinks(np.full(len(others), node), others, _scores(distances)), count)

    def _missing_of_all(self, count: int, workers: int) -> ScoredLinks:
        """Try the nearest points of each node, and then more for the nodes whose next ones might still be listed."""
        pending = np.arange(len(self._points))
        others = pending
        if self._sides is not None:
            pending = np.flatnonzero(~self._sides)
            others = np.flatnonzero(self._sides)
        index = search.Index(self._points[others], self._space)

        best = ScoredLinks(pending[:0], pending[:0], np.zeros(0))
        reach = min(_FIRST_REACH, len(others))
        while count and len(pending):
            last_scores = []
            for nodes in np.array_split(pending, min(len(pending), 1 + len(pending) * reach // _BLOCK)):
                no_skips = np.full(len(nodes), search.NO_ROW)
                rows, distances = index.nearest(self._points[nodes], no_skips, reach, workers, max(WIDEST_SCAN, reach))
                found = ScoredLinks(np.repeat(nodes, reach), others[rows.ravel()], _scores(distances.ravel()))
                best = self._best(ScoredLinks.joined([best, found]), count)
                last_scores.append(_scores(distances[:, -1]))
            if reach == len(others):
                break
            if len(best.scores) == count:
                pending = pending[np.concatenate(last_scores) > best.scores[-1]]
            reach = min(_GROWTH * reach, len(others))
        return best

    def _best(self, pairs: ScoredLinks, count: int) -> ScoredLinks:
        """Return the `count` best of the pairs that are no edge, each once."""
        is_missing = (pairs.children != pairs.parents) & ~self._edges.contains(pairs.children, pairs.parents)
        pairs = pairs.select(is_missing).each_edge_once()
        return pairs.select(np.argsort(-pairs.scores, kind="stable")[:count])


def _scores(distances: FloatArray) -> FloatArray:
    return 1 / (1 + distances)
