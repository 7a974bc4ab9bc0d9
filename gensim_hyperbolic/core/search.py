"""Exact distances, neighbours and ranks. Checks what the search kernels are given."""

from functools import cached_property
from typing import Any

import numpy as np

from . import kernels
from .adjacency import Rows, inverse
from .threads import Crew, split

_SCANS_PER_INDEX = 48  # sorting the points costs about as much as this many plain scans
_CHUNK_WORK = 5e7  # numbers read by a chunk of queries at worst, which bounds the wait for Ctrl-C


class OutsideError(ValueError):
    """A row of the vectors is not a point of their space."""

    def __init__(self, row: int, flat: bool) -> None:
        self.problem = "is not finite" if flat else "is not inside the Poincaré ball: its norm is NaN, or 1 or more"
        self.row = row
        super().__init__(f"the vector in row {row} {self.problem}")


def as_rows(vectors: Any) -> np.ndarray:
    """The vectors as the kernels take them; no copy if they are that already."""
    vectors = np.asarray(vectors)
    if vectors.ndim != 2 or not vectors.shape[1] or vectors.dtype.kind not in "fiu":
        raise ValueError(f"expected rows of numbers, not an array of {vectors.dtype} with shape {vectors.shape}")
    return np.require(vectors, np.float32 if vectors.dtype == np.float32 else np.float64, ["C", "A"])


def rooms(vectors: np.ndarray, flat: bool) -> np.ndarray:
    """1 - |x|^2 for each row. Raises `OutsideError` for a row that is not a point of the space."""
    found = np.empty(len(vectors))
    kernels.active.rooms(as_rows(vectors), found)
    is_inside = found > (-np.inf if flat else 0)
    if not is_inside.all():
        raise OutsideError(int(np.argmin(is_inside)), flat)
    return found


def _queries(points: Any, vectors: np.ndarray, flat: bool) -> np.ndarray:
    points = as_rows(points).astype(np.float64, copy=False)
    if points.shape[1] != vectors.shape[1]:
        raise ValueError(f"expected a vector of {vectors.shape[1]} numbers, not of {points.shape[1]}")
    try:
        rooms(points, flat)
    except OutsideError as error:
        raise ValueError(f"the query vector {error.problem}") from None
    return points


def distances(points: Any, vectors: Any, flat: bool) -> np.ndarray:
    """The distance to each row of `vectors` from the same row of `points`, or from its only row."""
    vectors = as_rows(vectors)
    points = _queries(points, vectors, flat)
    if len(points) not in (1, len(vectors)):
        raise ValueError(f"cannot pair {len(points)} points with {len(vectors)}")
    found = np.empty(len(vectors))
    outside = kernels.active.distances(points, vectors, found, flat)
    if outside >= 0:
        raise OutsideError(outside, flat)
    return found


def nearest(
    point: np.ndarray, vectors: np.ndarray, count: int, flat: bool, skip: int = -1, side: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The rows nearest to a point and their distances, then -1 for places left over. See the kernel for `side`."""
    vectors = as_rows(vectors)
    rows, found = np.empty(max(1, count), np.int64), np.empty(max(1, count))
    outside = kernels.active.nearest(_queries(point[None], vectors, flat)[0], vectors, skip, side, rows, found, flat)
    if outside >= 0:
        raise OutsideError(outside, flat)
    return rows[:count], found[:count]


class Index:
    """A snapshot of some vectors, for many exact queries. cython_src/sorted_points.pxi says how it prunes."""

    def __init__(self, vectors: np.ndarray, flat: bool) -> None:
        self.vectors, self.flat = as_rows(vectors), flat
        self._rooms = rooms(self.vectors, flat)

    def __reduce__(self) -> tuple:
        return Index, (self.vectors, self.flat)

    @cached_property
    def _sorted(self) -> Any:
        factors = np.ones(len(self.vectors)) if self.flat else 1 / self._rooms
        bands = (np.log2(factors) / 2).astype(np.int8)
        rows = np.argsort(self.vectors[:, 0])
        rows = rows[np.argsort(bands[rows], kind="stable")]
        starts = np.flatnonzero(np.diff(bands[rows], prepend=-1, append=127))
        columns = np.empty(self.vectors.shape[::-1])
        for start in range(0, len(rows), 4096):  # in blocks that stay in the cache
            columns[:, start : start + 4096] = self.vectors.take(rows[start : start + 4096], axis=0).T
        factors = factors[rows]
        least_factors = np.minimum.reduceat(factors, starts[:-1])
        return kernels.active.SortedPoints(columns, factors, rows, inverse(rows), starts, least_factors)

    def _shares(self, queries: int, workers: int) -> list[list[slice]]:
        return split(np.full(queries, self.vectors.size), workers, 1e6, max(_CHUNK_WORK, 4 * self.vectors.size))

    def nearest(self, points: np.ndarray, skips: np.ndarray, count: int, workers: int) -> tuple[np.ndarray, np.ndarray]:
        """As the function `nearest`, for many points, each with a row to skip or -1."""
        points = _queries(points, self.vectors, self.flat)
        rows, found = np.empty((len(points), count), np.int64), np.empty((len(points), count))
        index = self._sorted if count and len(points) > _SCANS_PER_INDEX else None

        def search(_: int, chunk: slice) -> None:
            if index is not None:
                index.nearest(points[chunk], skips[chunk], rows[chunk], found[chunk], self.flat)
                return
            for i in range(chunk.start, chunk.stop):
                rows[i], found[i] = nearest(points[i], self.vectors, count, self.flat, skips[i])

        with Crew(workers) as crew:
            crew.run(search, self._shares(len(points), workers))
        return rows, found

    def count_nearer(self, nodes: np.ndarray, targets: Rows, known: Rows, workers: int) -> np.ndarray:
        """For each node's targets, nearest first, how many other points are at most as far. Rows follow `nodes`."""
        index, nodes = self._sorted, nodes.astype(np.int32)
        counts = np.empty(len(targets.targets), np.int32)

        def count(_: int, chunk: slice) -> None:
            index.count_nearer(nodes[chunk], targets.starts, targets.targets, known.starts, known.targets, counts)

        with Crew(workers) as crew:
            crew.run(count, self._shares(len(nodes), workers))
        return targets.take(nodes, counts)
