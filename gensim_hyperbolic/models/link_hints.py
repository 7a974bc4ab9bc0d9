"""Sets the vectors against the given pairs: which links seem to be missing, and which seem wrong."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ..core import search
from ..core.graph import Graph
from ..core.spaces import Space
from ..keyedvectors.calibration import Calibration

_CANDIDATES = 48  # near nodes tried for each node, beside its ancestors; further ones have next to no vote
_WIDEST_SCAN = 2048  # points to either side; in a star all are about as near, and an exact search would be quadratic
_BLOCK = 1 << 13  # nodes searched at once, which bounds the memory
_FEWEST_VOTERS = 20  # with fewer, a vote would suggest the same few parents for every node
Links = tuple[np.ndarray, np.ndarray, np.ndarray]


class LinkJudge:
    """Methods return the children, parents and scores of some pairs."""

    def __init__(self, graph: Graph, points: np.ndarray, calibration: Calibration, space: Space) -> None:
        self._graph, self._points, self._calibration, self._space = graph, points, calibration, space
        self._links = graph.direct_links()

    @cached_property
    def _ballots(self) -> csr_array | None:
        """The parents of each node that has several, or None if too few have for a vote."""
        is_voter = (self._links.lengths > 1) & self._graph.is_hierarchy
        return self._links.where(is_voter[self._links.sources]).matrix() if is_voter.sum() >= _FEWEST_VOTERS else None

    @cached_property
    def _radii(self) -> np.ndarray:
        return self._space.radii(self._points)

    def doubtful(self, node: int | None, count: int) -> Links:
        """The least probable direct links, of one node or of all."""
        kept = slice(None) if node is None else self._links.sources == node
        return self._ranked(self._judged(self._links.sources[kept], self._links.targets[kept]), count, 1)

    def missing(self, node: int | None, count: int, workers: int) -> Links:
        """The best absent pairs. For one node all others are tried; for all, the nearest of each."""
        total = len(self._points)
        if node is not None:
            others = np.delete(np.arange(total), node)
            distances = self._space.distances(self._points[[node]], self._points)[others]
            return self._suggested(np.array([node]), others[None], distances[None], count)
        index, found = search.Index(self._points, self._space), []
        width = min(total - 1, _CANDIDATES + int(np.median(self._graph.ancestors.lengths)))
        for start in range(0, total, _BLOCK):
            nodes = np.arange(start, min(total, start + _BLOCK))
            found.append(
                self._suggested(nodes, *index.nearest(self._points[nodes], nodes, width, workers, _WIDEST_SCAN), count)
            )
        children, parents, scores = map(np.concatenate, zip(*found, strict=True))
        return self._ranked((children, parents, scores), count, -1)

    def _suggested(self, nodes: np.ndarray, near: np.ndarray, distances: np.ndarray, count: int) -> Links:
        """Each node has a row of other nodes in `near`, and of their `distances`."""
        if self._ballots is None:
            children, parents, scores = self._judged(np.repeat(nodes, near.shape[1]), near.ravel())
        else:
            children, parents, scores = self._voted(nodes, near, distances)
        rows = self._graph.ancestors
        absent = (children != parents) & (rows.find(children, parents) < 0) & (rows.find(parents, children) < 0)
        return self._ranked((children[absent], parents[absent], scores[absent]), count, -1)

    def _judged(self, children: np.ndarray, parents: np.ndarray) -> Links:
        scores = self._calibration.probabilities(self._points[children], self._points[parents], self._space)
        return children, parents, scores

    def _voted(self, nodes: np.ndarray, near: np.ndarray, distances: np.ndarray) -> Links:
        """The share of a node's kin that have each parent beside another one.

        Training pushes a node away from a parent that it lacks, so the pair's own distance says little.
        """
        kinship = _log_closeness(self._space, self._radii[near], distances)
        # Else each parent of a node with two would be suggested for the other.
        is_below = self._graph.ancestors.find(near.ravel(), np.repeat(nodes, near.shape[1])).reshape(near.shape) >= 0
        kinship[is_below] = kinship.min()
        weights = ~is_below * np.exp(kinship - kinship.max(axis=1, keepdims=True))
        weights /= 1 + weights.sum(axis=1, keepdims=True)  # the node votes no, as strongly as its closest kin
        starts = near.shape[1] * np.arange(len(nodes) + 1)
        shares = csr_array((weights.ravel(), near.ravel(), starts), (len(nodes), len(self._points))) @ self._ballots
        return np.repeat(nodes, np.diff(shares.indptr)), shares.indices, shares.data

    def _ranked(self, links: Links, count: int, sign: int) -> Links:
        children, parents, scores = links
        best = np.arange(len(scores))
        if not self._calibration.directed:  # list each edge once
            _, best = np.unique(np.sort([children, parents], axis=0), axis=1, return_index=True)
        best = best[np.argsort(sign * scores[best], kind="stable")[:count]]
        return children[best], parents[best], scores[best]


def _log_closeness(space: Space, radii: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """How closely points at these radii and distances are related to a node."""
    if space.is_flat:
        return -8 * np.log1p(distances)  # steep, or the many far nodes would outvote the few near ones
    return 2 * (radii - distances)  # grows with the depth at which two paths from the origin part
