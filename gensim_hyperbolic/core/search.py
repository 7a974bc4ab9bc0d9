"""Exact neighbours and ranks for many queries."""

from functools import cached_property
from typing import Any

import numpy as np

from . import kernels
from .adjacency import Adjacency, inverse
from .spaces import OutsideError, Space, as_rows
from .threads import LARGEST_CHUNK, ThreadPool, split

_SCANS_PER_INDEX = 48  # sorting the points costs about as much as this many plain scans
_THREAD_WORK = 1e6  # less than this is not worth a thread
Found = tuple[np.ndarray, np.ndarray]


def related_scores(space: Space, points: Any, vectors: Any, measure: str) -> np.ndarray:
    """The "relatedness" or "shared_depth" of each row of `vectors` to each of `points`."""
    space.check(vectors := as_rows(vectors))
    points = space.query_points(points, vectors.shape[1])
    scores = np.empty((len(vectors), len(points)))
    kernels.active.related_scores(points, vectors, scores, kernels.measure_code(measure), space.is_flat)
    return scores


def nearest(
    space: Space,
    point: np.ndarray,
    vectors: np.ndarray,
    count: int,
    skip: int = -1,
    side: int = 0,
    measure: str = "distance",
) -> tuple:
    """The best rows and their distances or scores, then -1 for places left over. See the kernel for `side`."""
    vectors, rows, found = as_rows(vectors), np.empty(max(1, count), np.int64), np.empty(max(1, count))
    point, skip = space.query_points(point[None], vectors.shape[1])[0], skip if skip < len(vectors) else -1
    if measure == "distance":
        outside = kernels.active.nearest(point, vectors, skip, side, rows, found, space.is_flat)
    else:
        outside = kernels.active.most_related(
            point, vectors, skip, kernels.measure_code(measure), rows, found, space.is_flat
        )
    if outside >= 0:
        raise OutsideError(outside, space.outside_problem)
    return rows[:count], found[:count]


class Index:
    """A snapshot of some vectors, for many exact queries. cython_src/sorted_points.pxi says how it prunes."""

    def __init__(self, vectors: np.ndarray, space: Space) -> None:
        self.vectors, self.space = as_rows(vectors), space
        self._factors = space.conformal_factors(self.vectors)

    def __reduce__(self) -> tuple:
        return Index, (self.vectors, self.space)

    @cached_property
    def _sorted(self) -> Any:
        bands = (np.log2(self._factors) / 2).astype(np.int8)
        rows = np.argsort(self.vectors[:, 0])
        rows = rows[np.argsort(bands[rows], kind="stable")]
        starts = np.flatnonzero(np.diff(bands[rows], prepend=-1, append=127))
        columns = np.empty(self.vectors.shape[::-1])
        for start in range(0, len(rows), 4096):  # in blocks that stay in the cache
            columns[:, start : start + 4096] = self.vectors.take(rows[start : start + 4096], axis=0).T
        factors = self._factors[rows]
        least_factors = np.minimum.reduceat(factors, starts[:-1])
        return kernels.active.SortedPoints(columns, factors, rows, inverse(rows), starts, least_factors)

    def _shares(self, queries: int, workers: int) -> list[list[slice]]:
        numbers = self.vectors.size
        return split(np.full(queries, numbers), workers, _THREAD_WORK, max(LARGEST_CHUNK, 4 * numbers))

    def nearest(
        self,
        points: np.ndarray,
        skips: np.ndarray,
        count: int,
        workers: int,
        widest: int = 2**62,
        measure: str = "distance",
    ) -> Found:
        """As `nearest`, for many points, each with a row to skip or -1. Exact unless `widest` cuts it short."""
        points = self.space.query_points(points, self.vectors.shape[1])
        rows, found = np.empty((len(points), count), np.int64), np.empty((len(points), count))
        index = self._sorted if count and len(points) > _SCANS_PER_INDEX else None

        def search(_: int, chunk: slice) -> None:
            parts = points[chunk], skips[chunk], rows[chunk], found[chunk], self.space.is_flat
            if index is None:
                for i in range(chunk.start, chunk.stop):
                    rows[i], found[i] = nearest(self.space, points[i], self.vectors, count, skips[i], 0, measure)
            elif measure == "distance":
                index.nearest(*parts, widest)
            else:
                index.most_related(*parts, kernels.measure_code(measure))

        with ThreadPool(workers) as pool:
            pool.run(search, self._shares(len(points), workers))
        return rows, found

    def count_nearer(self, nodes: np.ndarray, targets: Adjacency, known: Adjacency, workers: int) -> np.ndarray:
        """For each node's targets, nearest first, how many other points are at most as far. Rows follow `nodes`."""
        index, nodes = self._sorted, nodes.astype(np.int32)
        counts = np.empty(len(targets.targets), np.int32)

        def count(_: int, chunk: slice) -> None:
            index.count_nearer(nodes[chunk], targets.starts, targets.targets, known.starts, known.targets, counts)

        with ThreadPool(workers) as pool:
            pool.run(count, self._shares(len(nodes), workers))
        return targets.take(nodes, counts)
