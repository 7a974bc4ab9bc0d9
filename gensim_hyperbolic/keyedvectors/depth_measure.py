"""Scores sets of nodes by the depths that their members' points share, for vectors that know of no hierarchy."""

import numpy as np
from scipy.sparse import csr_array

from ..core.adjacency import Adjacency, starts_of
from ..core.aliases import FloatArray, IntArray
from ..core.matching import PointSets, covers
from .related import related_scores
from .vectors import PoincareKeyedVectors

_BLOCK = 1 << 20  # coordinates gathered at once, which bounds the memory


class DepthMeasure:
    """Matches queries with the sets of a corpus, and those with one another. It has the methods of `AncestorMeasure`.

    Args:
        sets: A `weight_matrix`, whose columns are the rows of `kv`.
        kv: The vectors.
    """

    def __init__(self, sets: csr_array, kv: PoincareKeyedVectors) -> None:
        self._sets = Adjacency(sets.indptr.astype(np.int64), sets.indices.astype(np.int32))
        self._weights = np.array(sets.data)
        self._vectors = kv.vectors
        self._space = kv.space
        self._point_sets = PointSets(sets, kv.vectors, kv.space)

    def scores(self, rows: IntArray, weights: FloatArray) -> FloatArray:
        """Return the score of each set for a query, whose weights sum to 1."""
        query_cover, set_cover = self._point_sets.mean_covers(self._vectors[rows], weights)
        # Equal powers would let tiny sets win.
        return np.cbrt(query_cover * query_cover * set_cover)

    def mean_matches(self, firsts: IntArray, seconds: IntArray) -> FloatArray:
        """Return the mean cover of the members of each first set by the second."""
        sizes = self._sets.lengths
        comparisons = sizes[firsts] * sizes[seconds]
        pairs = np.flatnonzero(comparisons)
        block_of_pair = np.cumsum(comparisons[pairs]) * self._vectors.shape[1] // _BLOCK
        means = np.zeros(len(firsts))
        if len(pairs):
            for block in np.split(pairs, np.flatnonzero(np.diff(block_of_pair)) + 1):
                means[block] = self._mean_covers(firsts[block], seconds[block])
        return means

    def _mean_covers(self, firsts: IntArray, seconds: IntArray) -> FloatArray:
        """Do `mean_matches` for sets that are not empty."""
        sizes = self._sets.lengths
        pair_of_member = np.repeat(np.arange(len(firsts)), sizes[firsts])
        points = self._vectors[self._sets.take(firsts, self._sets.targets)]
        radii = self._space.radii(points)

        # Each member of a first set stands beside every member of the second.
        other_sets = seconds[pair_of_member]
        others = self._vectors[self._sets.take(other_sets, self._sets.targets)]
        distances = self._space.distances(np.repeat(points, sizes[other_sets], axis=0), others)
        best = np.maximum.reduceat(self._space.radii(others) - distances, starts_of(sizes[other_sets])[:-1])
        shared_depths = np.maximum(0, (radii + best) / 2)
        weighted_covers = self._sets.take(firsts, self._weights) * covers(shared_depths, radii)
        return np.add.reduceat(weighted_covers, starts_of(sizes[firsts])[:-1])

    def best_matches(self, rows: IntArray, member_rows: IntArray) -> tuple[IntArray, FloatArray]:
        """Return the member that shares most of each row's depth, and how far it covers the row."""
        points = self._vectors[rows]
        depths = related_scores(self._space, self._vectors[member_rows], points, "shared_depth")
        return member_rows[depths.argmax(axis=1)], covers(depths.max(axis=1), self._space.radii(points))
