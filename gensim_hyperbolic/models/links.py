"""Sets the vectors against the given pairs: which links seem to be missing, and which seem wrong."""

import numpy as np

from .. import _search
from ..graph import Graph
from ..keyedvectors.calibration import Calibration

_CANDIDATES = 24  # near nodes tried for each node, beside its ancestors
_BLOCK = 1 << 14
Links = tuple[np.ndarray, np.ndarray, np.ndarray]


class LinkJudge:
    """Methods return the children, parents and probabilities of some pairs."""

    def __init__(self, graph: Graph, points: np.ndarray, calibration: Calibration, flat: bool) -> None:
        self._graph, self._points, self._calibration, self._flat = graph, points, calibration, flat

    def _ranked(self, children: np.ndarray, parents: np.ndarray, count: int, sign: int) -> Links:
        if not self._calibration.directed:  # list each edge once
            _, firsts = np.unique(np.sort([children, parents], axis=0), axis=1, return_index=True)
            children, parents = children[firsts], parents[firsts]
        chances = self._calibration.probabilities(self._points[children], self._points[parents], self._flat)
        best = np.argsort(sign * chances, kind="stable")[:count]
        return children[best], parents[best], chances[best]

    def doubtful(self, node: int | None, count: int) -> Links:
        """The least probable direct links, of one node or of all."""
        links = self._graph.ancestors.where(self._graph.direct)
        kept = slice(None) if node is None else links.owners == node
        return self._ranked(links.owners[kept], links.targets[kept], count, 1)

    def missing(self, node: int | None, count: int, workers: int) -> Links:
        """The most probable absent pairs. For one node all others are tried; for all, the nearest of each."""
        total = len(self._points)
        if node is not None:
            return self._ranked(*self._absent(np.full(total, node), np.arange(total)), count, -1)
        index, found = _search.Index(self._points, self._flat), []
        width = min(total - 1, _CANDIDATES + int(np.median(self._graph.ancestors.lengths)))
        for start in range(0, total, _BLOCK):
            nodes = np.arange(start, min(total, start + _BLOCK))
            near, _ = index.nearest(self._points[nodes], nodes, width, workers)
            found.append(self._ranked(*self._absent(np.repeat(nodes, width), near.ravel()), count, -1)[:2])
        children, parents = np.concatenate(found, axis=1)
        return self._ranked(children, parents, count, -1)

    def _absent(self, children: np.ndarray, parents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those pairs that the graph has in neither direction."""
        rows = self._graph.ancestors
        kept = (children != parents) & (rows.find(children, parents) < 0) & (rows.find(parents, children) < 0)
        return children[kept], parents[kept]
