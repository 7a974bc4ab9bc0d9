"""Exact searches among the rows of an array: the best rows for a point, and the ranks of given rows."""

from typing import NamedTuple, Protocol

import numpy as np

from . import kernels
from .adjacency import Adjacency, inverse
from .aliases import FloatArray, IntArray
from .spaces import OutsideError, Space, as_rows
from .threads import LARGEST_CHUNK, ThreadPool, in_blocks, split

NO_ROW = -1

# The values of `side`: which rows count, by their norm beside that of the query.
ANY_SIDE = 0
INWARD = -1
OUTWARD = 1

_SCANS_PER_SORT = 48  # sorting the points costs about as much as this many plain scans
_THREAD_WORK = 1e6  # reading fewer numbers than this is not worth a thread


class SearchResult(NamedTuple):
    """The best rows, best first, and their distances or scores. Places that are left over have `NO_ROW`."""

    rows: IntArray
    values: FloatArray


def nearest(
    space: Space,
    point: FloatArray,
    vectors: FloatArray,
    count: int,
    skip: int = NO_ROW,
    side: int = ANY_SIDE,
    measure: str = "distance",
) -> SearchResult:
    """Scan all the vectors for those that are best for one point.

    Args:
        space: The space of the points.
        point: The query.
        vectors: The rows to search.
        count: How many rows to return.
        skip: A row to leave out.
        side: `INWARD` or `OUTWARD` keeps to rows with a lower or a higher norm than the point. Only
            for distances.
        measure: "distance" finds the lowest values, and "relatedness" and "shared_depth" find the
            highest.

    Raises:
        OutsideError: One of the vectors is not a point of the space.
    """
    vectors = as_rows(vectors)
    point = space.query_points(point[None], vectors.shape[1])[0]
    if skip >= len(vectors):
        skip = NO_ROW
    places = max(1, count)  # the kernels need at least one
    rows = np.empty(places, np.int64)
    values = np.empty(places)
    if measure == "distance":
        outside_row = kernels.active.nearest(point, vectors, skip, side, rows, values, space.is_flat)
    else:
        code = kernels.measure_code(measure)
        outside_row = kernels.active.most_related(point, vectors, skip, code, rows, values, space.is_flat)
    if outside_row != NO_ROW:
        raise OutsideError(outside_row, space.outside_problem)
    return SearchResult(rows[:count], values[:count])


class _SortedPoints(Protocol):
    """The compiled class of cython_src/sorted_points.pxi."""

    def nearest(self, *arguments: object) -> None: ...

    def most_related(self, *arguments: object) -> None: ...

    def count_nearer(self, *arguments: object) -> None: ...


class Index:
    """Answers many exact queries on vectors that do not change. cython_src/sorted_points.pxi says how it prunes."""

    def __init__(self, vectors: FloatArray, space: Space) -> None:
        self.vectors = as_rows(vectors)
        self.space = space
        self._factors = space.conformal_factors(self.vectors)
        self._sorted: _SortedPoints | None = None

    def __reduce__(self) -> tuple[type["Index"], tuple[FloatArray, Space]]:
        """Pickle only the vectors. Another process sorts them again."""
        return Index, (self.vectors, self.space)

    def nearest(
        self,
        points: FloatArray,
        skips: IntArray,
        count: int,
        workers: int,
        widest: int = 2**62,
        measure: str = "distance",
    ) -> SearchResult:
        """Do the function `nearest` for many points. Both arrays of the result have a row for each point.

        Args:
            points: The queries.
            skips: For each query, a row to leave out, or `NO_ROW`.
            count: How many rows to return for each query.
            workers: The number of threads.
            widest: In each band of radii, read only this many sorted points to either side of the
                query. A low number makes a search by distance faster, and no longer exact.
            measure: As for the function `nearest`.
        """
        points = self.space.query_points(points, self.vectors.shape[1])
        is_flat = self.space.is_flat
        rows = np.empty((len(points), count), np.int64)
        values = np.empty((len(points), count))
        sorted_points = None
        if count > 0 and len(points) > _SCANS_PER_SORT:
            sorted_points = self._sorted_points(workers)

        def search_chunk(_worker: int, chunk: slice) -> None:
            if sorted_points is None:
                for i in range(chunk.start, chunk.stop):
                    rows[i], values[i] = nearest(self.space, points[i], self.vectors, count, skips[i], measure=measure)
            elif measure == "distance":
                sorted_points.nearest(points[chunk], skips[chunk], rows[chunk], values[chunk], is_flat, widest)
            else:
                code = kernels.measure_code(measure)
                sorted_points.most_related(points[chunk], skips[chunk], rows[chunk], values[chunk], is_flat, code)

        with ThreadPool(workers) as pool:
            pool.run(search_chunk, self._split_queries(len(points), workers))
        return SearchResult(rows, values)

    def count_nearer(self, nodes: IntArray, targets: Adjacency, known: Adjacency, workers: int) -> IntArray:
        """Count, for each target of each node, the points that are at most as far from the node as that target is.

        The node itself, its targets and its `known` nodes are not counted. The counts come node by
        node, and for each node the nearest target comes first.
        """
        sorted_points = self._sorted_points(workers)
        nodes = nodes.astype(np.int32)
        counts = np.empty(len(targets.targets), np.int32)

        def count_chunk(_worker: int, chunk: slice) -> None:
            sorted_points.count_nearer(
                nodes[chunk], targets.starts, targets.targets, known.starts, known.targets, counts
            )

        with ThreadPool(workers) as pool:
            pool.run(count_chunk, self._split_queries(len(nodes), workers))
        return targets.take(nodes, counts)

    def _sorted_points(self, workers: int) -> _SortedPoints:
        if self._sorted is None:
            self._sorted = self._sort_points(workers)
        return self._sorted

    def _sort_points(self, workers: int) -> _SortedPoints:
        """Return the points in bands of like radius, and within each band in the order of their first coordinate."""
        bands = (np.log2(self._factors) / 2).astype(np.int8)
        rows = np.argsort(self.vectors[:, 0])
        rows = rows[np.argsort(bands[rows], kind="stable")]
        # No band is numbered -1 or 127, so the first start is 0 and the last is the end of the rows.
        band_starts = np.flatnonzero(np.diff(bands[rows], prepend=-1, append=127))

        columns = np.empty(self.vectors.shape[::-1])

        def transpose(block: slice) -> None:
            columns[:, block] = self.vectors.take(rows[block], axis=0).T

        in_blocks(transpose, len(rows), len(columns), workers)
        factors = self._factors[rows]
        least_factors = np.minimum.reduceat(factors, band_starts[:-1])
        return kernels.active.SortedPoints(columns, factors, rows, inverse(rows), band_starts, least_factors)

    def _split_queries(self, query_count: int, workers: int) -> list[list[slice]]:
        """Return the chunks of queries for each worker."""
        scan_cost = self.vectors.size
        largest_chunk = max(LARGEST_CHUNK, 4 * scan_cost)
        return split(np.full(query_count, scan_cost), workers, _THREAD_WORK, largest_chunk)
