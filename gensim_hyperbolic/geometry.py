"""Formulas of the Poincaré ball. The last axis holds the coordinates, and the other axes broadcast."""

import numpy as np
from numpy.typing import ArrayLike

from .core.ball import centroid, distance, exp0, log0, mobius_add, radius, to_hyperboloid, to_klein
from .core.spaces import space_named

__all__ = ["centroid", "distance", "exp0", "log0", "mobius_add", "radius", "to_hyperboloid", "to_klein"]
__all__ += ["circle_length", "disc_area", "distance_ratio"]


def _radii(r: ArrayLike) -> np.ndarray:
    radii = np.asarray(r, np.float64)
    if not (radii >= 0).all():
        raise ValueError("a radius must be a number of 0 or more")
    return radii


def distance_ratio(u: ArrayLike, v: ArrayLike, *, geometry: str = "poincare") -> np.ndarray:
    """d(u, v) / (d(u, O) + d(v, O)): the direct way against the way through the origin O. It is 1 across a tree's root.

    As two points move outward it stays constant in flat space, and rises to 1 in the ball.
    """
    if space_named(geometry).is_flat:
        u, v = np.asarray(u, np.float64), np.asarray(v, np.float64)
        direct, detour = np.linalg.norm(u - v, axis=-1), np.linalg.norm(u, axis=-1) + np.linalg.norm(v, axis=-1)
    else:
        direct, detour = distance(u, v), radius(u) + radius(v)
    if not ((detour > 0) & np.isfinite(detour)).all():
        raise ValueError("a distance ratio needs finite points that are not both at the origin")
    return direct / detour


def circle_length(r: ArrayLike, *, geometry: str = "poincare") -> np.ndarray:
    """The length of a circle whose points are at distance r from its centre: 2π sinh r, or 2π r in flat space."""
    return 2 * np.pi * (_radii(r) if space_named(geometry).is_flat else np.sinh(_radii(r)))


def disc_area(r: ArrayLike, *, geometry: str = "poincare") -> np.ndarray:
    """The area inside that circle: 2π (cosh r - 1) = 4π sinh^2 (r / 2), or π r^2 in flat space."""
    return np.pi * (_radii(r) if space_named(geometry).is_flat else 2 * np.sinh(_radii(r) / 2)) ** 2
