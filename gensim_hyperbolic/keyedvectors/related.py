"""Related nodes: those whose ways from the origin part late. cython_src/related.pxi has the formulas."""

from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any

import numpy as np

from ..core import search
from ..core.checks import one_of
from ..core.keys import Key
from .queries import Neighbours, VectorQueries

RELATED_MEASURES = ("relatedness", "shared_depth")


class RelatedQueries(VectorQueries):
    def relatedness(self, a: Any, b: Any, *, measure: str = "relatedness") -> float:
        """How much of their ways from the origin two keys or vectors share, from 0 to 1.

        With r the radius and d the distance it is 1 - d(a, b) / (r(a) + r(b)): in a tree, Wu and Palmer's measure.
        `measure="shared_depth"` gives (r(a) + r(b) - d(a, b)) / 2: in a tree, the depth at which the two part.
        """
        points = [self._locate(one)[0][None] for one in (a, b)]
        return float(search.related_scores(self.space, points[0], points[1], _checked(measure))[0, 0])

    def relatedness_matrix(
        self, keys: Iterable[Any], others: Iterable[Any] | None = None, *, measure: str = "relatedness"
    ) -> np.ndarray:
        """`relatedness`, with a row for each of `keys` and a column for each of `others`, by default the same."""
        points, rows = self._locate_all(self.as_keys(keys))
        columns = points if others is None else self._locate_all(self.as_keys(others))[0]
        with self.naming_keys(rows if (rows >= 0).all() else None):
            return search.related_scores(self.space, columns, points, _checked(measure))

    def most_related(
        self,
        a: Any,
        topn: int | None = 10,
        *,
        measure: str = "relatedness",
        among: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
    ) -> Neighbours:
        """The keys most related to a key or vector, with their `relatedness`: best first, and never the key itself.

        `topn=None` gives all. Only keys in `among`, if it is given, and none in `exclude` are answers.
        """
        return self._best(a, topn, _checked(measure), None, among, exclude)

    def most_related_batch(
        self,
        keys: Iterable[Any],
        topn: int | None = 10,
        *,
        measure: str = "relatedness",
        among: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
        workers: int | None = None,
        executor: Executor | None = None,
    ) -> list[Neighbours]:
        """`most_related` for each of many keys or vectors, on `workers` threads (all by default) or an executor."""
        return self._best_of_each(keys, topn, _checked(measure), None, among, exclude, workers, executor)


def _checked(measure: str) -> str:
    return one_of("measure", measure, RELATED_MEASURES)
