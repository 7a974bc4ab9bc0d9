"""Sets the vectors against the given pairs, to find links that seem to be missing or wrong."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..core import search
from ..core.adjacency import Adjacency, pair_codes
from ..core.aliases import BoolArray, FloatArray, IntArray
from ..core.graph import Graph
from ..training.state import State

_NEIGHBOURS = 48  # near nodes tried for each node, beside its ancestors; further ones have next to no vote
WIDEST_SCAN = 2048  # points to either side; in a star all are about as near, and an exact search would be quadratic
_BLOCK = 1 << 13  # nodes searched at once, which bounds the memory
_FEWEST_VOTERS = 20  # with fewer, a vote would suggest the same few parents for every node
_FEW_CHILDREN = 3  # on corrupted parts of WordNet, this makes about twice as many suggestions right
_FLAT_STEEPNESS = 8  # in flat space votes must fall steeply, or the many far nodes would outvote the near ones


class ScoredLinks(NamedTuple):
    """Pairs of nodes, each with a score from 0 to 1."""

    children: IntArray
    parents: IntArray
    scores: FloatArray

    def select(self, kept: IntArray | BoolArray) -> "ScoredLinks":
        """Return the pairs at these positions, or those with these flags."""
        return ScoredLinks(self.children[kept], self.parents[kept], self.scores[kept])

    def each_edge_once(self) -> "ScoredLinks":
        """Return the first of the pairs that join the same two nodes, either way round."""
        codes = pair_codes(np.minimum(self.children, self.parents), np.maximum(self.children, self.parents))
        _, first_of_each = np.unique(codes, return_index=True)
        return self.select(first_of_each)

    @staticmethod
    def joined(parts: list["ScoredLinks"]) -> "ScoredLinks":
        """Return the pairs of all these parts."""
        return ScoredLinks(
            children=np.concatenate([part.children for part in parts]),
            parents=np.concatenate([part.parents for part in parts]),
            scores=np.concatenate([part.scores for part in parts]),
        )


class LinkJudge:
    """Scores the links that a graph has, and those that it lacks, from a point for each node.

    A link's score is its calibrated probability. For a missing link that says little, as training
    pushes a node away from every parent that it lacks. So if enough nodes have several parents,
    missing links are put to a vote: each such node near the child votes for its own parents. Noisy
    pairs need no vote, as their score is made for pairs that were never seen.
    """

    def __init__(self, graph: Graph, seen: Adjacency, state: State) -> None:
        """`graph` has the links that the model believes, and `seen` the pairs that it was given."""
        self._graph = graph
        self._seen = seen
        self._points = state.kv.vectors[state.rows()]
        self._calibration = state.kv.required_calibration()
        self._score = state.link_scorer()
        self._space = state.kv.space
        self._direct_links = graph.direct_links

    def doubtful(self, node: int | None, count: int) -> ScoredLinks:
        """Return the `count` least probable direct links, of one child or of all."""
        children = self._direct_links.sources
        parents = self._direct_links.targets
        if node is not None:
            parents = parents[children == node]
            children = children[children == node]
        return self._top(self._score_by_probability(children, parents), count, highest=False)

    def missing(self, node: int | None, count: int, workers: int) -> ScoredLinks:
        """Return the `count` best pairs that the graph lacks, of one child or of all."""
        if node is None:
            return self._missing_of_all(count, workers)
        return self._missing_of_one(node, count)

    def _missing_of_one(self, node: int, count: int) -> ScoredLinks:
        """Consult every other node."""
        others = np.delete(np.arange(len(self._points)), node)
        distances = self._space.distances(self._points[[node]], self._points)[others]
        return self._suggest(np.array([node]), others[None], distances[None], count)

    def _missing_of_all(self, count: int, workers: int) -> ScoredLinks:
        """Consult only the nearest points of each node, so that the time grows in step with the nodes."""
        node_count = len(self._points)
        usual_ancestors = int(np.median(self._graph.ancestors.lengths))
        neighbour_count = min(node_count - 1, _NEIGHBOURS + usual_ancestors)
        index = search.Index(self._points, self._space)
        blocks = []
        for start in range(0, node_count, _BLOCK):
            nodes = np.arange(start, min(node_count, start + _BLOCK))
            neighbours, distances = index.nearest(self._points[nodes], nodes, neighbour_count, workers, WIDEST_SCAN)
            blocks.append(self._suggest(nodes, neighbours, distances, count))
        if self._calibration.evidence is None:
            return self._top(ScoredLinks.joined(blocks), count, highest=True)

        # A pair that was seen may score well though its points are far apart.
        blocks.append(self._best_missing(self._score_by_evidence(self._seen.sources, self._seen.targets), count))
        links = ScoredLinks.joined(blocks)
        _, first_of_each = np.unique(pair_codes(links.children, links.parents), return_index=True)
        return self._top(links.select(first_of_each), count, highest=True)

    def _suggest(self, nodes: IntArray, neighbours: IntArray, distances: FloatArray, count: int) -> ScoredLinks:
        """Return the best missing links of some nodes. Each has a row of `neighbours`, at these `distances`."""
        children = np.repeat(nodes, neighbours.shape[1])
        if self._calibration.evidence is not None:
            links = self._score_by_evidence(children, neighbours.ravel())
        elif self._ballots is None:
            links = self._score_by_probability(children, neighbours.ravel())
        else:
            links = self._score_by_vote(nodes, neighbours, distances)
        return self._best_missing(links, count)

    def _best_missing(self, links: ScoredLinks, count: int) -> ScoredLinks:
        """Return the best of these pairs that the graph does not imply, either way round."""
        ancestors = self._graph.ancestors
        is_missing = links.children != links.parents
        is_missing &= ~ancestors.contains(links.children, links.parents)
        is_missing &= ~ancestors.contains(links.parents, links.children)
        return self._top(links.select(is_missing), count, highest=True)

    def _score_by_probability(self, children: IntArray, parents: IntArray) -> ScoredLinks:
        return ScoredLinks(children, parents, self._score(children, parents))

    def _score_by_evidence(self, children: IntArray, parents: IntArray) -> ScoredLinks:
        """Lower the scores of parents that have few children, as one wrong pair is enough to make such a parent."""
        counts = 1 + self._child_counts[parents]
        return ScoredLinks(children, parents, self._score(children, parents) * counts / (counts + _FEW_CHILDREN))

    def _score_by_vote(self, nodes: IntArray, neighbours: IntArray, distances: FloatArray) -> ScoredLinks:
        """Score each parent by the weighted share of a node's neighbours that have it beside another parent."""
        weights = self._vote_weights(nodes, neighbours, distances)
        row_starts = neighbours.shape[1] * np.arange(len(nodes) + 1)
        voters = csr_array((weights.ravel(), neighbours.ravel(), row_starts), shape=(len(nodes), len(self._points)))
        shares = voters @ self._ballots
        children = np.repeat(nodes, np.diff(shares.indptr))
        return ScoredLinks(children, parents=shares.indices, scores=shares.data)

    def _vote_weights(self, nodes: IntArray, neighbours: IntArray, distances: FloatArray) -> FloatArray:
        """Return the share that each neighbour has in its node's vote."""
        log_weights = self._log_relatedness(neighbours, distances)
        # Descendants do not vote, or each parent of a node that has two would be suggested for the other.
        node_of_neighbour = np.repeat(nodes, neighbours.shape[1])
        is_descendant = self._graph.ancestors.contains(neighbours.ravel(), node_of_neighbour)
        is_descendant = is_descendant.reshape(neighbours.shape)
        log_weights[is_descendant] = log_weights.min()  # so that none sets the scale of its row
        weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
        weights[is_descendant] = 0
        # The node itself votes for no new parent, with the weight of its closest relative, which is 1.
        weights /= 1 + weights.sum(axis=1, keepdims=True)
        return weights

    def _log_relatedness(self, neighbours: IntArray, distances: FloatArray) -> FloatArray:
        """Return how closely each neighbour is related to its node, up to a constant for each row."""
        if self._space.is_flat:
            return -_FLAT_STEEPNESS * np.log1p(distances)
        # This grows with the depth at which the paths from the origin to the two points part.
        return 2 * (self._radii[neighbours] - distances)

    @cached_property
    def _child_counts(self) -> IntArray:
        return np.bincount(self._direct_links.targets, minlength=len(self._graph))

    @cached_property
    def _radii(self) -> FloatArray:
        return self._space.radii(self._points)

    @cached_property
    def _ballots(self) -> csr_array | None:
        """A matrix of the direct parents of each node that has several, or None if there is no vote."""
        links = self._direct_links
        is_voter = links.lengths > 1
        if not self._graph.is_hierarchy or is_voter.sum() < _FEWEST_VOTERS:
            return None
        return links.where(is_voter[links.sources]).matrix()

    def _top(self, links: ScoredLinks, count: int, *, highest: bool) -> ScoredLinks:
        """Return the `count` links with the highest scores, or with the lowest, in that order."""
        if not self._calibration.directed:
            links = links.each_edge_once()
        sort_keys = -links.scores if highest else links.scores
        return links.select(np.argsort(sort_keys, kind="stable")[:count])
