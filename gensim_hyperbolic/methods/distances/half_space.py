"""Points as cython_src/distances.pxi takes them: in the ball's half-space model, with the height last."""

import numpy as np

from ...core import ball, kernels
from ...core.aliases import FloatArray
from ...core.spaces import Space
from ...training.arguments import Settings

_FLAT_RADIUS = 30.0  # flat space has no rim, so any would do; this is about the ball's


def largest_radius(settings: Settings) -> float:
    """Return how far from the origin a point may lie."""
    if settings.space.is_flat:
        return _FLAT_RADIUS
    return float(2 * np.arctanh(settings.max_norm))


def to_rows(points: FloatArray, space: Space) -> FloatArray:
    """Return padded rows. Flat points keep their coordinates, and all have the height 1."""
    if space.is_flat:
        return kernels.padded_rows(points, is_flat=True)
    positions, heights = ball.to_half_space(points)
    rows = kernels.padded_rows(positions, is_flat=True)
    rows[:, -1] = heights
    return rows


def to_points(rows: FloatArray, settings: Settings) -> FloatArray:
    """Undo `to_rows`."""
    if settings.space.is_flat:
        return rows[:, : settings.size]
    points = ball.from_half_space(rows[:, : settings.size - 1], rows[:, -1])
    return ball.clipped(points, settings.max_norm)
