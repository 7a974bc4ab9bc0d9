"""Formulas of the Poincaré ball, whose curvature is -1.

The functions take one point, or arrays with the coordinates on the last axis. The other axes
broadcast. They work in float64, and raise `ValueError` for a point that is not finite or whose norm
is 1 or more.
"""

import numpy as np
from numpy.typing import ArrayLike

from .core.aliases import FloatArray
from .core.ball import centroid, distance, exp0, log0, mobius_add, radius, to_hyperboloid, to_klein
from .core.spaces import space_named

__all__ = [
    "centroid",
    "circle_length",
    "disc_area",
    "distance",
    "distance_ratio",
    "exp0",
    "log0",
    "mobius_add",
    "radius",
    "to_hyperboloid",
    "to_klein",
]


def distance_ratio(u: ArrayLike, v: ArrayLike, *, geometry: str = "poincare") -> FloatArray:
    """Return d(u, v) / (d(u, O) + d(v, O)), which compares the direct path with the path through the origin O.

    In a tree it is 1 for two nodes on either side of the root. As two points move outward it rises
    to 1 in the ball, and stays constant in flat space.

    Args:
        u: A point, or an array of points.
        v: Another.
        geometry: "poincare" or "euclidean".

    Raises:
        ValueError: Both points are at the origin, or one is not a point of the space.
    """
    if space_named(geometry).is_flat:
        u = np.asarray(u, np.float64)
        v = np.asarray(v, np.float64)
        direct = np.linalg.norm(u - v, axis=-1)
        detour = np.linalg.norm(u, axis=-1) + np.linalg.norm(v, axis=-1)
    else:
        direct = distance(u, v)
        detour = radius(u) + radius(v)
    if not ((detour > 0) & np.isfinite(detour)).all():
        raise ValueError("a distance ratio needs finite points that are not both at the origin")
    return direct / detour


def circle_length(r: ArrayLike, *, geometry: str = "poincare") -> FloatArray:
    """Return the length of a circle: 2π sinh r, or 2π r in flat space.

    Args:
        r: The distance from its centre to its points, 0 or more, or an array of such.
        geometry: "poincare" or "euclidean".
    """
    radii = _checked_radii(r)
    if space_named(geometry).is_flat:
        return 2 * np.pi * radii
    return 2 * np.pi * np.sinh(radii)


def disc_area(r: ArrayLike, *, geometry: str = "poincare") -> FloatArray:
    """Return the area inside a circle: 2π (cosh r - 1), or π r² in flat space.

    Args:
        r: The distance from its centre to its rim, 0 or more, or an array of such.
        geometry: "poincare" or "euclidean".
    """
    radii = _checked_radii(r)
    if space_named(geometry).is_flat:
        return np.pi * radii**2
    return np.pi * (2 * np.sinh(radii / 2)) ** 2  # this form keeps its digits for small radii


def _checked_radii(r: ArrayLike) -> FloatArray:
    radii = np.asarray(r, np.float64)
    if not (radii >= 0).all():
        raise ValueError("a radius must be a number of 0 or more")
    return radii
