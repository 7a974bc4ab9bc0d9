"""Rows for a vector store, which knows only L2 distances in float32 and so can find only candidates."""

import numpy as np
from numpy.typing import NDArray

from ..core.aliases import FloatArray, IntArray
from ..core.ball import unit
from ..core.spaces import Space
from .related import RELATED_MEASURES

STORE_MEASURES = (*RELATED_MEASURES, "distance")
_BAND_WIDTH = 2  # in radius; WordNet's nouns make nine bands, and 33 candidates from each hold their nearest
_CANDIDATES = 300  # that a query fetches from all shards together, in the manual's recipes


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


def check_told_apart(points: FloatArray, rows: NDArray[np.float32], shard_of: IntArray) -> None:
    """Raise ValueError if more points of a shard share one row than a query fetches, as it would miss some."""
    shard_numbers = np.unique(shard_of)
    for shard in shard_numbers:
        members = np.flatnonzero(shard_of == shard)
        _, group_of, sizes = np.unique(_as_items(rows[members]), return_inverse=True, return_counts=True)
        fetched = _CANDIDATES // len(shard_numbers)
        for group in np.flatnonzero(sizes > fetched):
            # Equal points tie, so any of them is a right answer.
            crowd = len(np.unique(_as_items(points[members[group_of == group]])))
            if crowd > fetched:
                raise ValueError(
                    f"float32 cannot tell the directions of {crowd:,} points apart, so a store would miss some; "
                    "ask the vectors themselves, or train with a greater size"
                )


def _as_items(table: FloatArray) -> NDArray[np.void]:
    """Return each row as one item of bytes, which `numpy.unique` sorts far faster than rows."""
    row_type = np.dtype((np.void, table.shape[1] * table.itemsize))
    return np.ascontiguousarray(table).view(row_type).reshape(-1)
