"""Pure functions on the Poincaré ball. The last axis holds the coordinates, and the other axes broadcast.

The module `geometry` makes some of them public.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .aliases import FloatArray

Float = TypeVar("Float", bound=np.floating)
Numbers = TypeVar("Numbers", float, FloatArray)

_LARGEST_NORM = 1 - 1e-15  # a few roundings short of 1


def distance(u: ArrayLike, v: ArrayLike) -> FloatArray:
    """Return the hyperbolic distance, arcosh(1 + 2 ‖u - v‖² / ((1 - ‖u‖²) (1 - ‖v‖²))).

    Args:
        u: A point, or an array of points.
        v: Another.

    Example:
        >>> from gensim_hyperbolic import geometry
        >>> geometry.distance([0.0, 0.0], [[0.5, 0.0], [0.99, 0.0]]).round(2).tolist()
        [1.1, 5.29]
    """
    u, u_denominator = _checked_points(u)
    v, v_denominator = _checked_points(v)
    # This form keeps its digits for points that are close together, where arcosh would lose them.
    sinh_of_half = np.sqrt(_squared_norm(u - v) / (u_denominator * v_denominator))
    return 2 * np.arcsinh(sinh_of_half)[..., 0]


def radius(x: ArrayLike) -> FloatArray:
    """Return the distance from the origin, 2 artanh ‖x‖.

    Args:
        x: A point, or an array of points.
    """
    x, denominator = _checked_points(x)
    sinh_of_half = np.sqrt(_squared_norm(x) / denominator)
    return 2 * np.arcsinh(sinh_of_half)[..., 0]


def log0(x: ArrayLike) -> FloatArray:
    """Return the tangent vector at the origin that leads to a point. Its length is the point's radius.

    Args:
        x: A point, or an array of points.
    """
    x, _ = _checked_points(x)
    return _rescaled(x, old_norm=_norm(x), new_norm=radius(x)[..., None])


def exp0(tangent: ArrayLike) -> FloatArray:
    """Return the point that a tangent vector t at the origin leads to, tanh(‖t‖ / 2) t / ‖t‖. It undoes `log0`.

    Args:
        tangent: A vector, or an array of vectors. However long it is, the point stays inside the
            ball.
    """
    tangent = np.asarray(tangent, np.float64)
    length = _norm(tangent)
    norm = np.minimum(np.tanh(length / 2), _LARGEST_NORM)
    return _rescaled(tangent, old_norm=length, new_norm=norm)


def mobius_add(u: ArrayLike, v: ArrayLike) -> FloatArray:
    """Return the Möbius sum: v, moved by the translation that takes the origin to u.

    The translation keeps distances, so `mobius_add(-c, points)` centres the ball on c.

    Args:
        u: A point, or an array of points.
        v: Another.
    """
    u, u_denominator = _checked_points(u)
    v, v_denominator = _checked_points(v)
    # Unlike the textbook's form, this one keeps its digits near the rim.
    square = _squared_norm(u + v)
    moved = (u_denominator * (u + v) + square * u) / (u_denominator * v_denominator + square)
    return clipped(moved, _LARGEST_NORM)


def centroid(points: ArrayLike, weights: ArrayLike | None = None) -> FloatArray:
    """Return the Einstein midpoint of some points, which minimises the weighted sum of cosh d to them.

    Args:
        points: A row for each point.
        weights: A weight of 0 or more for each point, not all 0. By default they weigh the same.

    Example:
        >>> from gensim_hyperbolic import geometry
        >>> geometry.centroid([[0.0, 0.0], [0.8, 0.0]]).round(2).tolist()
        [0.5, 0.0]
    """
    points, denominators = _checked_points(points)
    weights = np.ones(len(points)) if weights is None else np.asarray(weights, np.float64)
    has_shapes = points.ndim == 2 and weights.shape == (len(points),)
    if not has_shapes or not (weights >= 0).all() or not 0 < weights.sum() < np.inf:
        raise ValueError("a centroid needs rows of points, and for each a weight of 0 or more, not all 0")
    # Summing on the hyperboloid would cancel away the digits near the rim, so work from the spread about a mean.
    masses = weights / weights.sum() / denominators[:, 0]
    mass = masses.sum()
    mean = (masses / mass) @ points
    spread = masses @ _squared_norm(points - mean)[:, 0]
    shrinkage = 2 * mass / (2 * mass - 1 + np.sqrt(1 + 4 * mass * spread))
    return mean * shrinkage


# ---- Other models of the same space ----


def to_hyperboloid(x: ArrayLike) -> FloatArray:
    """Return the point on the hyperboloid, (1 + ‖x‖², 2 x) / (1 - ‖x‖²). It has one more coordinate, with time first.

    Args:
        x: A point, or an array of points.
    """
    x, denominator = _checked_points(x)
    return np.concatenate([2 - denominator, 2 * x], axis=-1) / denominator


def to_klein(x: ArrayLike) -> FloatArray:
    """Return the point in the Klein model, 2 x / (1 + ‖x‖²). Past a radius of 18 the result rounds to norm 1.

    Args:
        x: A point, or an array of points.
    """
    x, denominator = _checked_points(x)
    return 2 * x / (2 - denominator)


def to_half_space(x: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """Return the positions and the heights of points in the half-space model.

    The end e of the first axis goes to infinity. A position is 2 x[1:] / ‖x - e‖², and a height
    (1 - ‖x‖²) / ‖x - e‖².
    """
    x, denominator = _checked_points(x)
    square = _squared_norm(x[..., 1:]) + (1 - x[..., :1]) ** 2
    positions = 2 * x[..., 1:] / square
    heights = (denominator / square)[..., 0]
    return positions, heights


def from_half_space(positions: FloatArray, heights: FloatArray) -> FloatArray:
    """Return the points of the ball that `to_half_space` takes to these positions and heights."""
    square = _squared_norm(positions)
    heights = heights[..., None]
    numerator = np.concatenate([square + heights**2 - 1, 2 * positions], axis=-1)
    return numerator / (square + (1 + heights) ** 2)


# ---- Norms ----


def clipped(x: FloatArray, max_norm: float) -> FloatArray:
    """Return the points, with those beyond `max_norm` drawn in to it."""
    return x / np.maximum(1, _norm(x) / max_norm)


def unit(vectors: NDArray[Float]) -> NDArray[Float]:
    """Return the vectors scaled to a Euclidean norm of 1. A vector of zeros stays as it is."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def random_perpendiculars(directions: FloatArray, random: np.random.Generator) -> FloatArray:
    """Return a random unit vector at right angles to each row, which is a unit vector too."""
    drawn = random.normal(size=directions.shape)
    return unit(drawn - directions * np.sum(drawn * directions, axis=1, keepdims=True))


def aperture_of(norm: Numbers) -> Numbers:
    """Return exp(-radius / 2) for a point of this norm. That is the width of its cone, as cython_src/rows.pxi says."""
    return np.sqrt((1 - norm) / (1 + norm))


def norm_of(aperture: FloatArray) -> FloatArray:
    """Return the norm of a point whose cone has this width. It undoes `aperture_of`."""
    return (1 - aperture**2) / (1 + aperture**2)


def _squared_norm(x: FloatArray) -> FloatArray:
    """Return ‖x‖², with a last axis of length 1 so that it broadcasts against x."""
    return np.einsum("...i,...i->...", x, x)[..., None]


def _norm(x: FloatArray) -> FloatArray:
    return np.sqrt(_squared_norm(x))


def _rescaled(x: FloatArray, old_norm: FloatArray, new_norm: FloatArray) -> FloatArray:
    """Return x with a new norm. The origin stays where it is."""
    return x * (new_norm / np.where(old_norm > 0, old_norm, 1))


def _checked_points(x: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """Return the points in float64, and 1 - ‖x‖² for each. Raise ValueError if one is not inside the ball."""
    points = np.asarray(x, np.float64)
    denominators = 1 - _squared_norm(points)
    if not (denominators > 0).all():
        raise ValueError("points of the Poincaré ball must be finite, with norms below 1")
    return points, denominators
