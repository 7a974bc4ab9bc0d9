"""Picks the candidate parents of new names by a rough score, so that only a few need features."""

from collections import defaultdict

import numpy as np
from scipy.sparse import csr_matrix

from ..core.adjacency import Adjacency
from ..core.aliases import FloatArray, IntArray
from . import wording
from .similarities import Queries, Similarities
from .text_index import unit_rows

CANDIDATE_COUNT = 48  # in hierarchies of a few hundred nodes they hold a true parent of 94% to 99% of names
VOTE_SHARPNESS = 14  # a name that is 0.05 nearer has twice the vote; 7 and 25 do as well
_NEIGHBOUR_COUNT = 32  # known names whose parents may become candidates
_VOTER_COUNT = 8  # of those; the rest would weigh little
_NAMESAKE_SHARE = 0.01  # if this share of links join two nodes of one name, a name may go under its namesake

# The weights of the rough score. They only choose the candidates, which the ranker then scores.
_NAMED_IN_NAME = np.float32(0.15)
_NAMED_IN_DEFINITION = np.float32(0.3)
_LOG_CHILD_COUNT = 0.02
_WEAKER_MATCH = 0.3  # of a node's own similarity and its children's; the stronger counts in full
_CHILD_SHARPNESS = 20  # of the soft maximum over a node's children


class Links:
    """The direct links of a hierarchy, in the forms that scores and features need."""

    def __init__(self, parents: Adjacency) -> None:
        self.parents = parents
        self.children = parents.transposed()
        self.to_parents = csr_matrix(parents.matrix(), dtype=np.float32)  # a row for each child


class Neighbours:
    """The known names that are most like each new one."""

    def __init__(self, table: FloatArray, leaves: IntArray | None) -> None:
        self._shape = table.shape
        self._nodes = top_columns(table, _NEIGHBOUR_COUNT)
        self.similarities = np.take_along_axis(table, self._nodes, axis=1)
        self._is_neighbour = self.similarities > 0
        if leaves is not None:
            self._is_neighbour &= self._nodes != leaves[:, None]

    def as_matrix(self, values: FloatArray) -> csr_matrix:
        """Spread a value for each neighbour into a sparse matrix of names by nodes."""
        is_kept = self._is_neighbour & (values > 0)
        rows = np.nonzero(is_kept)[0]
        return csr_matrix((values[is_kept], (rows, self._nodes[is_kept])), shape=self._shape)

    def votes(self, table: FloatArray) -> csr_matrix:
        """Return weights that sum to 1 for each name, over the few neighbours that `table` puts nearest."""
        similarities = np.take_along_axis(table, self._nodes, axis=1)
        odds = np.exp(VOTE_SHARPNESS * (similarities - similarities.max(axis=1, keepdims=True)))
        voters_odds = np.sort(odds, axis=1)[:, -_VOTER_COUNT:]
        is_voter = odds >= voters_odds[:, :1]
        return unit_rows(self.as_matrix(odds * is_voter), "l1")


class RoughScorer:
    """Scores every node as a parent.

    A likely parent is like the name, has children that are, is named in it, or has many children.
    """

    def __init__(self, links: Links, names: list[str]) -> None:
        self._links = links
        self._barred_namesakes = _barred_namesakes(links.parents, names)

    def scores(self, queries: Queries, similarities: Similarities, neighbours: Neighbours) -> FloatArray:
        """Return a table of names by nodes, with -inf where the node cannot be the parent."""
        mentions = similarities.mentions
        scores = similarities.blend + _NAMED_IN_NAME * mentions["stems in name"] ** 2
        if "whole in definition" in mentions:
            scores += _NAMED_IN_DEFINITION * mentions["whole in definition"]
        scores += _LOG_CHILD_COUNT * np.log1p(self._links.children.lengths).astype(np.float32)
        self._credit_similar_children(scores, similarities.blend, neighbours)
        if queries.leaves is not None:
            self._leave_out(scores, queries.leaves)
        for row, name in enumerate(queries.names):
            scores[row, self._barred_namesakes.get(wording.spelling(name), [])] = -np.inf
        return scores

    def _credit_similar_children(self, scores: FloatArray, blend: FloatArray, neighbours: Neighbours) -> None:
        """For each parent of a neighbour, replace its own similarity by a mix with its children's."""
        odds = neighbours.as_matrix(np.exp(_CHILD_SHARPNESS * neighbours.similarities))
        pooled = (odds @ self._links.to_parents).tocoo()
        of_children = np.log(pooled.data) / _CHILD_SHARPNESS
        own = blend[pooled.row, pooled.col]
        mixed = np.maximum(own, of_children) + _WEAKER_MATCH * np.minimum(own, of_children)
        scores[pooled.row, pooled.col] += mixed - own

    def _leave_out(self, scores: FloatArray, leaves: IntArray) -> None:
        """Score each row as if its leaf were not in the hierarchy, so that its parents had one child less."""
        rows, parents = self._links.to_parents[leaves].nonzero()
        child_counts = self._links.children.lengths[parents]
        scores[rows, parents] -= _LOG_CHILD_COUNT * (np.log1p(child_counts) - np.log(child_counts))
        scores[np.arange(len(scores)), leaves] = -np.inf


def _barred_namesakes(parents: Adjacency, names: list[str]) -> dict[str, list[int]]:
    """Map each spelling to the nodes that have it, unless nodes here often repeat a parent's name."""
    spellings = np.array([wording.spelling(name) for name in names], object)
    nodes = defaultdict(list)
    if np.mean(spellings[parents.sources] == spellings[parents.targets]) < _NAMESAKE_SHARE:
        for node, spelling in enumerate(spellings):
            nodes[spelling].append(node)
    return nodes


def top_columns(table: FloatArray, count: int) -> IntArray:
    """Return the columns of each row's greatest values, in no order."""
    count = min(count, table.shape[1])
    # A view would keep a column for every node in memory.
    return np.argpartition(table, -count, axis=1)[:, -count:].copy()
