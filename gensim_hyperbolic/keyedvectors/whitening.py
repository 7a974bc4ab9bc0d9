"""The similarity of words: the cosine of their directions from the centre of the text, after whitening.

Distance is a poor measure for words, as their radii add noise to it. A plain cosine is better, but a few axes along
which all words vary outweigh the rest. Whitening shrinks those axes.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from xxhash import xxh3_64_intdigest

from ..core import ball
from ..core.aliases import FloatArray, IntArray
from ..core.spaces import BALL, as_rows
from .neighbours import Neighbours

# Each axis's variance is raised by this share of the largest. Axes that are far weaker hold only noise, as most do
# when there is little text, and full whitening would make them as loud as the others. On a large text less is a
# little better, but from 0.03 down the topics of a small one begin to mix.
_VARIANCE_FLOOR = 0.05
_FITTED_WORDS = 50_000  # the most frequent; the others weigh next to nothing
_BLOCK_ROWS = 4096  # bounds the memory of the steps between a point and its direction


@dataclass(frozen=True, eq=False)
class Whitening:
    """Turns points into directions.

    Attributes:
        centre: The point from which directions are taken.
        axes: Orthogonal rows. A tangent loses the share ‖axis‖² of its part along each.
    """

    centre: FloatArray
    axes: FloatArray

    @classmethod
    def fit(cls, points: FloatArray, counts: IntArray | FloatArray) -> "Whitening":
        """Whiten the tokens of a text, so that each word weighs as much as its count."""
        rows = np.argsort(-counts, kind="stable")[:_FITTED_WORDS]
        shares = counts[rows] / counts[rows].sum()
        centre = ball.centroid(points[rows], shares)
        tangents = _tangents_at(centre, points[rows])
        _, deviations, unit_axes = np.linalg.svd(tangents * np.sqrt(shares)[:, None], full_matrices=False)
        variances = deviations**2
        floor = max(_VARIANCE_FLOOR * variances[0], np.finfo(np.float64).tiny)
        kept_shares = np.sqrt(floor / (floor + variances))
        return cls(centre, unit_axes * np.sqrt(1 - kept_shares)[:, None])

    @classmethod
    def from_array(cls, table: ArrayLike, size: int) -> "Whitening":
        """Undo `to_array`, or raise `ValueError` if the table is none for points of this size."""
        rows = as_rows(table).astype(np.float64)
        if rows.shape[1] != size or len(rows) < 2 or not np.isfinite(rows).all():
            raise ValueError(f"a whitening needs a centre and axes, each of {size} finite numbers")
        BALL.check(rows[:1])
        return cls(rows[0], rows[1:])

    def to_array(self) -> FloatArray:
        """Return the centre and then the axes, as the rows of one array."""
        return np.vstack([self.centre, self.axes])

    def directions(self, points: FloatArray) -> FloatArray:
        """Return a unit vector for each point. The product of two is the similarity of their points."""
        directions = np.empty(points.shape)
        for start in range(0, len(points), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            tangents = _tangents_at(self.centre, points[block])
            whitened = tangents - (tangents @ self.axes.T) @ self.axes
            whitened[~whitened.any(axis=1), 0] = 1  # the centre has no direction, so any will do
            directions[block] = ball.unit(whitened)
        return directions


class _Source(NamedTuple):
    """Tells whether directions are still those of some vectors, which users may change in place."""

    whitening: Whitening
    shape: tuple[int, ...]
    checksum: int


class KeptDirections(NamedTuple):
    """The direction of each row of some vectors. To make them takes far longer than to search them."""

    source: _Source
    rows: FloatArray


def current_directions(kept: KeptDirections | None, whitening: Whitening, vectors: FloatArray) -> KeptDirections:
    """Return `kept` if it is up to date, or else make the directions anew. Raises `OutsideError`."""
    points = as_rows(vectors)
    source = _Source(whitening, points.shape, xxh3_64_intdigest(points.data))
    if kept is not None and kept.source == source:
        return kept
    BALL.check(points)
    return KeptDirections(source, whitening.directions(points))


def cosines(chords: FloatArray) -> FloatArray:
    """Return the cosines of pairs of unit vectors, from the Euclidean distances between them."""
    return np.maximum(-1, 1 - chords**2 / 2)


def with_cosines(nearest: Neighbours) -> Neighbours:
    """Turn the answers of a Euclidean search among unit vectors into keys with their cosines."""
    chords = np.array([chord for _, chord in nearest])
    keys = [key for key, _ in nearest]
    return list(zip(keys, cosines(chords).tolist(), strict=True))


def _tangents_at(centre: FloatArray, points: FloatArray) -> FloatArray:
    return ball.log0(ball.mobius_add(-centre, points))
