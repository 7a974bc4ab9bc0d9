"""Relatedness: how late the paths from the origin to two points part. cython_src/related.pxi has the formulas."""

import numpy as np

from ..core import kernels
from ..core.aliases import FloatArray
from ..core.spaces import Space, as_rows

RELATED_MEASURES = ("relatedness", "shared_depth")


def related_scores(space: Space, points: FloatArray, vectors: FloatArray, measure: str) -> FloatArray:
    """Return one of the `RELATED_MEASURES`, with a row for each of `vectors` and a column for each of `points`."""
    vectors = as_rows(vectors)
    space.check(vectors)
    points = space.query_points(points, vectors.shape[1])
    scores = np.empty((len(vectors), len(points)))
    kernels.active.related_scores(points, vectors, scores, kernels.measure_code(measure), space.is_flat)
    return scores
