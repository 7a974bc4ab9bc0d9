"""Pure functions on the Poincaré ball. The last axis holds the coordinates, and the other axes broadcast."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

_LARGEST_NORM = 1 - 1e-15  # a few roundings short of 1


def _squared_norm(x: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", x, x)[..., None]


def _points(x: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The points in float64, and 1 - |x|^2 for each."""
    points = np.asarray(x, np.float64)
    denominators = 1 - _squared_norm(points)
    if not (denominators > 0).all():
        raise ValueError("points of the Poincaré ball must be finite, with norms below 1")
    return points, denominators


def distance(u: ArrayLike, v: ArrayLike) -> np.ndarray:
    """d(u, v) = arcosh(1 + 2 |u - v|^2 / ((1 - |u|^2) (1 - |v|^2)))."""
    (u, u_denominator), (v, v_denominator) = _points(u), _points(v)
    return 2 * np.arcsinh(np.sqrt(_squared_norm(u - v) / (u_denominator * v_denominator)))[..., 0]


def radius(x: ArrayLike) -> np.ndarray:
    """The distance from the origin, 2 artanh |x|."""
    x, denominator = _points(x)
    return 2 * np.arcsinh(np.sqrt(_squared_norm(x) / denominator))[..., 0]


def log0(x: ArrayLike) -> np.ndarray:
    """The tangent vector at the origin that points to x. Its length is the radius of x."""
    x, _ = _points(x)
    norm = np.sqrt(_squared_norm(x))
    return x * (radius(x)[..., None] / np.where(norm > 0, norm, 1))


def exp0(tangent: ArrayLike) -> np.ndarray:
    """The inverse of `log0`: tanh(|t| / 2) t / |t|, kept inside the ball."""
    tangent = np.asarray(tangent, np.float64)
    length = np.sqrt(_squared_norm(tangent))
    return tangent * (np.minimum(np.tanh(length / 2), _LARGEST_NORM) / np.where(length > 0, length, 1))


def mobius_add(u: ArrayLike, v: ArrayLike) -> np.ndarray:
    """Move v by the translation that takes the origin to u. `mobius_add(-c, x)` centres the ball on c.

    With w = u + v it is ((1 - |u|^2) w + |w|^2 u) / ((1 - |u|^2) (1 - |v|^2) + |w|^2), a form that keeps its
    digits near the rim.
    """
    (u, u_denominator), (v, v_denominator) = _points(u), _points(v)
    square = _squared_norm(u + v)
    moved = (u_denominator * (u + v) + square * u) / (u_denominator * v_denominator + square)
    return moved / np.maximum(1, np.sqrt(_squared_norm(moved)) / _LARGEST_NORM)


def to_hyperboloid(x: ArrayLike) -> np.ndarray:
    """(1 + |x|^2, 2 x) / (1 - |x|^2): one more coordinate, with time first."""
    x, denominator = _points(x)
    return np.concatenate([2 - denominator, 2 * x], axis=-1) / denominator


def to_klein(x: ArrayLike) -> np.ndarray:
    """2 x / (1 + |x|^2). Past radius 18 the result rounds to norm 1."""
    x, denominator = _points(x)
    return 2 * x / (2 - denominator)


def to_half_space(x: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Positions 2 x[1:] / |x - e|^2 and heights (1 - |x|^2) / |x - e|^2. The first axis, e, leads to infinity."""
    x, denominator = _points(x)
    square = _squared_norm(x[..., 1:]) + (1 - x[..., :1]) ** 2
    return 2 * x[..., 1:] / square, (denominator / square)[..., 0]


def from_half_space(positions: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """The inverse of `to_half_space`."""
    square, heights = _squared_norm(positions), heights[..., None]
    return np.concatenate([square + heights**2 - 1, 2 * positions], axis=-1) / (square + (1 + heights) ** 2)


def clipped(x: np.ndarray, max_norm: float) -> np.ndarray:
    return x / np.maximum(1, np.sqrt(_squared_norm(x)) / max_norm)


def centroid(points: ArrayLike, weights: ArrayLike | None = None) -> np.ndarray:
    """The Einstein midpoint of the rows: the point that minimises the weighted sum of cosh d."""
    points, denominators = _points(points)
    weights = np.ones(len(points)) if weights is None else np.asarray(weights, np.float64)
    if (
        points.ndim != 2
        or weights.shape != (len(points),)
        or not (weights >= 0).all()
        or not 0 < weights.sum() < np.inf
    ):
        raise ValueError("a centroid needs rows of points, and for each a weight of 0 or more, not all 0")
    # Summing on the hyperboloid would cancel away the digits near the rim, so work from the spread about a mean.
    masses = weights / weights.sum() / denominators[:, 0]
    mass = masses.sum()
    mean = masses / mass @ points
    spread = masses @ _squared_norm(points - mean)[:, 0]
    return mean * (2 * mass / (2 * mass - 1 + np.sqrt(1 + 4 * mass * spread)))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def aperture_of(norm: Any) -> Any:
    """exp(-radius / 2) for a point of this norm: the width of its cone, as cython_src/rows.pxi says."""
    return np.sqrt((1 - norm) / (1 + norm))


def norm_of(aperture: np.ndarray) -> np.ndarray:
    return (1 - aperture**2) / (1 + aperture**2)
