"""Sets of points, and how far the best of each set's members covers other points."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from . import kernels
from .adjacency import starts_of
from .spaces import Space

AT_ORIGIN = 0.1  # added to depths and radii, so that anything covers a root, whose radius is 0


def covers(shared_depths: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """The shares of some points' ways from the origin that others go with them: 1 for the point itself."""
    return np.minimum(1, (shared_depths + AT_ORIGIN) / (radii + AT_ORIGIN))


def as_matrix(sets: list[dict[int, float]], width: int) -> csr_array:
    """A row for each set, of its members' shares of its weight."""
    lengths = np.array(list(map(len, sets)), np.int64)
    weights = np.array([weight for one in sets for weight in one.values()], float)
    weights /= np.repeat([sum(one.values()) for one in sets], lengths)
    columns = np.array([row for one in sets for row in one], np.int64)
    return csr_array((weights, columns, starts_of(lengths)), shape=(len(sets), width))


class PointSets:
    """The sets in the rows of a matrix, whose columns are the rows of `vectors`. Only those in use are kept."""

    def __init__(self, sets: csr_array, vectors: np.ndarray, space: Space) -> None:
        sets.check_format()
        used, self._members = np.unique(sets.indices.astype(np.int64), return_inverse=True)
        self._starts, self._space, self._points = sets.indptr.astype(np.int64), space, vectors[used].astype(np.float64)
        self._factors, self._radii = space.conformal_factors(self._points), space.radii(self._points)
        self._shares = csr_array((sets.data, self._members, self._starts), shape=(sets.shape[0], len(used)))

    def match(self, points: np.ndarray, by_member: np.ndarray | None = None) -> Iterator[tuple[slice, np.ndarray]]:
        """For one block of the points after another, the greatest depth that each set shares with each of them."""
        points, block = self._space.query_points(points, self._points.shape[1]), int(kernels.active.MATCH_BLOCK)
        by_member = np.zeros(len(self._points)) if by_member is None else by_member
        squares, by_set = (np.empty((count, block), np.float32) for count in (len(by_member), len(self._starts) - 1))
        for start in range(0, len(points), block):
            some = points[start : start + block]
            padded = some[np.arange(block) % len(some)]
            factors, half_radii = (
                self._space.conformal_factors(padded),
                (self._space.radii(padded) / 2).astype(np.float32),
            )
            kernels.active.scaled_squares(padded.T.copy(), factors, self._points, self._factors, squares)
            halves = _half_distances(self._space, squares)
            kernels.active.best_matches(halves, half_radii, self._radii, self._starts, self._members, by_set, by_member)
            yield slice(start, start + block), by_set[:, : len(some)]

    def mean_covers(self, points: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each set: the mean cover of the points by its members, and that of its members by the points."""
        factors, by_member = shares / (self._space.radii(points) + AT_ORIGIN), np.zeros(len(self._points))
        of_points = np.full(self._shares.shape[0], AT_ORIGIN * factors.sum())
        for block, depths in self.match(points, by_member):
            of_points += np.einsum("sq,q->s", depths, factors[block].astype(np.float32))
        return of_points, self._shares @ covers(by_member, self._radii)


def _half_distances(space: Space, squares: np.ndarray) -> np.ndarray:
    """From |u - v|^2 a(u) a(v), which it may overwrite."""
    if space.is_flat:
        return np.sqrt(squares) / 2
    roots = np.sqrt(squares + 1)  # arsinh itself is several times slower
    roots += np.sqrt(squares, out=squares)
    return np.log(roots, out=roots)
