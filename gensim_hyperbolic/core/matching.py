"""Sets of points, and how far the best member of each set covers other points.

One point covers another by the share of the other's path from the origin that they have in common.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from . import kernels
from .adjacency import starts_of
from .aliases import FloatArray
from .spaces import Space

_ROOT_DEPTH = 0.1  # added to depths and radii, so that anything covers a root, whose radius is 0


def covers(shared_depths: FloatArray, radii: FloatArray) -> FloatArray:
    """Return how far points of these radii are covered by others that share these depths with them. At most 1."""
    return np.minimum(1, (shared_depths + _ROOT_DEPTH) / (radii + _ROOT_DEPTH))


def weight_matrix(sets: Sequence[Mapping[int, float]], width: int) -> csr_array:
    """Return a sparse matrix with a row for each set, which maps columns to weights. Each row is scaled to sum to 1."""
    sizes = np.array([len(members) for members in sets], np.int64)
    totals = [sum(members.values()) for members in sets]
    columns = np.array([column for members in sets for column in members], np.int64)
    weights = np.array([weight for members in sets for weight in members.values()], float)
    weights /= np.repeat(totals, sizes)
    return csr_array((weights, columns, starts_of(sizes)), shape=(len(sets), width))


class PointSets:
    """Weighted sets of points. It copies only the points that are a member of some set.

    Args:
        sets: A `weight_matrix`, whose columns are the rows of `vectors`.
        vectors: The points.
        space: Their space.
    """

    def __init__(self, sets: csr_array, vectors: FloatArray, space: Space) -> None:
        sets.check_format()  # the kernels trust its indices, which may come from a file
        used_rows, self._members = np.unique(sets.indices.astype(np.int64), return_inverse=True)
        self._starts = sets.indptr.astype(np.int64)
        self._set_count = sets.shape[0]
        self._weights = csr_array((sets.data, self._members, self._starts), shape=(self._set_count, len(used_rows)))
        self._space = space
        self._points = vectors[used_rows].astype(np.float64)
        self._factors = space.conformal_factors(self._points)
        self._radii = space.radii(self._points)

    def covers_of(self, points: FloatArray) -> FloatArray:
        """Return how far the best member of each set covers each point, with a row for each set."""
        radii = self._space.radii(points)
        set_covers = np.empty((self._set_count, len(points)))
        member_depths = np.zeros(len(self._points))
        for block, depths in self._best_depths(points, member_depths):
            set_covers[:, block] = covers(depths, radii[block])
        return set_covers

    def mean_covers(self, points: FloatArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Match each set with a query of points, whose weights sum to 1.

        Returns:
            For each set, the mean cover of the query by the set; and, for each set, its mean cover
            by the query.
        """
        # The weighted mean of (depth + _ROOT_DEPTH) / (radius + _ROOT_DEPTH), as a constant and a sum over the depths.
        coefficients = weights / (self._space.radii(points) + _ROOT_DEPTH)
        query_covers = np.full(self._set_count, _ROOT_DEPTH * coefficients.sum())
        member_depths = np.zeros(len(self._points))
        for block, depths in self._best_depths(points, member_depths):
            query_covers += np.einsum("sq,q->s", depths, coefficients[block].astype(np.float32))
        set_covers = self._weights @ covers(member_depths, self._radii)
        return query_covers, set_covers

    def _best_depths(self, points: FloatArray, member_depths: FloatArray) -> Iterator[tuple[slice, FloatArray]]:
        """Yield each block of the points, with the greatest depth that each set shares with each point of the block.

        The next block overwrites those depths. Along the way, `member_depths` is raised to the
        greatest depth that each member shares with any of the points.
        """
        points = self._space.query_points(points, self._points.shape[1])
        block_size = int(kernels.active.MATCH_BLOCK)
        squares = np.empty((len(self._points), block_size), np.float32)
        set_depths = np.empty((self._set_count, block_size), np.float32)
        for start in range(0, len(points), block_size):
            block = slice(start, start + block_size)
            count = len(points[block])
            padded = points[block][np.arange(block_size) % count]  # the kernels take full blocks, so points repeat
            factors = self._space.conformal_factors(padded)
            half_radii = (self._space.radii(padded) / 2).astype(np.float32)
            kernels.active.scaled_squares(padded.T.copy(), factors, self._points, self._factors, squares)
            half_distances = _half_distances(self._space, squares)
            kernels.active.best_matches(
                half_distances, half_radii, self._radii, self._starts, self._members, set_depths, member_depths
            )
            yield block, set_depths[:, :count]


def _half_distances(space: Space, squares: FloatArray) -> FloatArray:
    """Return d(u, v) / 2, from |u - v|^2 times the conformal factors of u and v. It may overwrite `squares`."""
    if space.is_flat:
        return np.sqrt(squares) / 2
    # This is arsinh(sqrt(squares)), in place. NumPy's arcsinh is several times slower.
    sums = np.sqrt(squares + 1)
    sums += np.sqrt(squares, out=squares)
    return np.log(sums, out=sums)
