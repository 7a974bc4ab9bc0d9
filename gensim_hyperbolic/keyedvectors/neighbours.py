"""The keys that answer a query best: by distance, by relatedness, or by any score."""

from collections.abc import Sequence, Set
from concurrent.futures import Executor
from functools import partial

import numpy as np

from ..core import search
from ..core.aliases import FloatArray, IntArray
from ..core.checks import whole_number
from ..core.executors import map_shared, task_slices
from ..core.keys import Key
from ..core.search import NO_ROW
from ..core.spaces import Space
from ..core.threads import worker_count

Neighbours = list[tuple[Key, float]]  # keys with their distances or scores, best first


def result_count(topn: int | None, available: int) -> int:
    """Return how many results `topn` asks for. None asks for all, and a negative number for none."""
    if topn is None:
        return available
    topn = whole_number("topn", topn, -(2**63))
    return max(0, min(available, topn))


class Candidates:
    """The rows that a search may answer with, and how many answers are wanted.

    A candidate's position is its place in `self.vectors`. Without `among` that is its row.

    Args:
        keys: The key of each row.
        vectors: The point of each row.
        topn: The number of answers, or None for all.
        among: The only rows to search, or None for all.
        excluded: Rows that are no answers.
    """

    def __init__(
        self, keys: Sequence[Key], vectors: FloatArray, topn: int | None, among: IntArray | None, excluded: Set[int]
    ) -> None:
        self._keys = keys
        self._dropped_rows = {NO_ROW, *excluded}
        self.vectors = vectors
        self.rows: IntArray | None = None
        if among is not None:
            self.rows = np.unique(among[among < len(vectors)])
            self.vectors = vectors[self.rows]
            self._positions = {row: position for position, row in enumerate(self.rows.tolist())}
        self._answer_count = result_count(topn, len(self.vectors))
        # Excluded rows are searched too and dropped afterwards, which spares a copy of the vectors.
        self.search_count = min(len(self.vectors), self._answer_count + len(excluded))

    def position_of(self, row: int) -> int:
        """Return the position of a row, or `NO_ROW` if it is not among the candidates."""
        if self.rows is None:
            return row
        return self._positions.get(row, NO_ROW)

    def answers(self, positions: IntArray, values: FloatArray) -> Neighbours:
        """Turn the result of one search into keys with their values."""
        rows = positions
        if self.rows is not None:
            rows = np.where(positions == NO_ROW, NO_ROW, self.rows[positions])
        pairs = zip(rows.tolist(), values.tolist(), strict=True)
        answers = [(self._keys[row], value) for row, value in pairs if row not in self._dropped_rows]
        return answers[: self._answer_count]


def best(space: Space, point: FloatArray, own_row: int, candidates: Candidates, measure: str) -> Neighbours:
    """Return the best candidates for a point, leaving out its own row."""
    skip = candidates.position_of(own_row)
    positions, values = search.nearest(space, point, candidates.vectors, candidates.search_count, skip, measure=measure)
    return candidates.answers(positions, values)


def best_of_each(
    space: Space,
    points: FloatArray,
    own_rows: IntArray,
    candidates: Candidates,
    measure: str,
    workers: int | None,
    executor: Executor | None,
) -> list[Neighbours]:
    """Return `best` for each of many points, computed on threads or on an executor."""
    index = search.Index(candidates.vectors, space)
    skips = np.array([candidates.position_of(row) for row in own_rows.tolist()], np.int64)
    count = candidates.search_count
    if executor is None:
        results = [index.nearest(points, skips, count, worker_count(workers), measure=measure)]
    else:
        search_part = partial(search.Index.nearest, count=count, workers=1, measure=measure)
        tasks = [(points[part], skips[part]) for part in task_slices(len(points))]
        results = map_shared(executor, search_part, index, tasks)
    return [
        candidates.answers(positions, values)
        for result in results
        for positions, values in zip(result.rows, result.values, strict=True)
    ]


def highest_scores(keys: Sequence[Key], scores: FloatArray, own_row: int, topn: int | None) -> Neighbours:
    """Return the keys with the highest scores, leaving out one row. Ties keep the order of the rows."""
    rows = np.argsort(-scores, kind="stable")
    rows = rows[rows != own_row][: result_count(topn, len(keys))]
    return [(keys[row], score) for row, score in zip(rows.tolist(), scores[rows].tolist(), strict=True)]
