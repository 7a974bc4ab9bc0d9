"""Rows for a vector store, which knows only L2 distances in float32 and so can find only candidates."""

import numpy as np
from numpy.typing import NDArray

from ..core.aliases import FloatArray, IntArray
from ..core.ball import unit
from ..core.spaces import Space
from .related import RELATED_MEASURES

STORE_MEASURES = (*RELATED_MEASURES, "distance")
_BAND_WIDTH = 2  # in radius; WordNet's nouns make nine bands, and 33 candidates from each hold their nearest
_DEEPEST = 26  # a cone at this radius is 2e-6 wide: a few dozen steps of float32


def store_rows(space: Space, points: FloatArray, measure: str) -> NDArray[np.float32]:
    """Return rows whose neighbours by L2 distance are good candidates for the measure."""
    if not space.is_flat:
        return unit(points.astype(np.float64)).astype(np.float32)
    if measure == "distance":
        return points.astype(np.float32)
    return unit(points).astype(np.float32)


def shards(space: Space, radii: FloatArray, measure: str) -> IntArray:
    """Return the shard of each point, from its radius.

    In the ball, the points nearest in direction are the nearest only among points of like radius.
    So for distances each band of radii is a shard.
    """
    if space.is_flat or measure != "distance":
        return np.zeros(len(radii), np.int64)
    return (radii // _BAND_WIDTH).astype(np.int64)


def is_too_deep(space: Space, radii: FloatArray) -> bool:
    """Return whether some points lie so far out that float32 cannot tell their directions apart."""
    return bool(space.log_volume(radii).max(initial=0) > _DEEPEST)
