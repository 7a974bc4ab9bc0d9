"""The geometry of the two spaces that points live in: the Poincaré ball, and flat space as a baseline."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from . import ball, kernels
from .aliases import FloatArray
from .checks import one_of

COORDINATES = {"tangent": ball.log0, "hyperboloid": ball.to_hyperboloid, "klein": ball.to_klein}


class OutsideError(ValueError):
    """A row of the vectors is not a point of their space."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(f"the vector in row {row} {problem}")
        self.row = row
        self.problem = problem


def as_rows(vectors: ArrayLike) -> FloatArray:
    """Return the vectors as the kernels take them, without a copy if they are that already."""
    rows = np.asarray(vectors)
    if rows.ndim != 2 or not rows.shape[1] or rows.dtype.kind not in "fiu":
        raise ValueError(f"expected rows of numbers, not an array of {rows.dtype} with shape {rows.shape}")
    dtype = np.float32 if rows.dtype == np.float32 else np.float64
    return np.require(rows, dtype, ["C", "A"])


class Space(ABC):
    """A manifold whose points are the rows of arrays."""

    name: str  # the public `geometry`
    is_flat: bool
    outside_problem: str  # what to say of a row that is no point of the space

    @abstractmethod
    def conformal_factors(self, vectors: FloatArray) -> FloatArray:
        """Return how much the metric stretches at each row, beside the origin. Raises `OutsideError`."""

    @abstractmethod
    def contains(self, points: FloatArray, max_norm: float) -> bool:
        """Return whether all points lie within the rim, if the space has one, when that is put at `max_norm`."""

    @abstractmethod
    def centroid(self, points: FloatArray, weights: FloatArray | None = None) -> FloatArray:
        """Return the weighted mean of the rows."""

    @abstractmethod
    def expmap(self, points: FloatArray, tangents: FloatArray, max_norm: float) -> FloatArray:
        """Move each point along the geodesic of its tangent, as far as the tangent is long."""

    @abstractmethod
    def directions(self, points: FloatArray, targets: FloatArray) -> FloatArray:
        """Return the unit tangent at each point that leads to its target."""

    @abstractmethod
    def coordinates(self, system: str, points: FloatArray) -> FloatArray:
        """Return the points in one of the `COORDINATES`."""

    @abstractmethod
    def log_volume(self, distances: FloatArray) -> FloatArray:
        """Return numbers that grow as the logarithm of the volume within each distance."""

    def check(self, vectors: FloatArray) -> None:
        """Raise `OutsideError` for the first row that is not a point of the space."""
        self.conformal_factors(vectors)

    def query_points(self, points: ArrayLike, size: int) -> FloatArray:
        """Return a user's points as rows of float64, or raise if they are not points of this size and space."""
        rows = as_rows(points).astype(np.float64, copy=False)
        if rows.shape[1] != size:
            raise ValueError(f"expected a vector of {size} numbers, not of {rows.shape[1]}")
        try:
            self.check(rows)
        except OutsideError as error:
            raise ValueError(f"the query vector {error.problem}") from None
        return rows

    def distances(self, points: ArrayLike, vectors: ArrayLike) -> FloatArray:
        """Return the distance to each row of `vectors` from the same row of `points`, or from its only row."""
        vectors = as_rows(vectors)
        points = self.query_points(points, vectors.shape[1])
        if len(points) not in (1, len(vectors)):
            raise ValueError(f"cannot pair {len(points)} points with {len(vectors)}")
        distances = np.empty(len(vectors))
        outside_row = kernels.active.distances(points, vectors, distances, self.is_flat)
        if outside_row >= 0:
            raise OutsideError(outside_row, self.outside_problem)
        return distances

    def radii(self, points: FloatArray) -> FloatArray:
        """Return the distance of each point from the origin."""
        origin = np.zeros((1, points.shape[1]))
        return self.distances(origin, points)

    def _denominators(self, vectors: FloatArray, lower_bound: float) -> FloatArray:
        """Return 1 - |x|^2 for each row, or raise `OutsideError` if one is not above the bound."""
        denominators = np.empty(len(vectors))
        kernels.active.denominators(as_rows(vectors), denominators)
        is_inside = denominators > lower_bound
        if not is_inside.all():
            raise OutsideError(int(np.argmin(is_inside)), self.outside_problem)
        return denominators


class Ball(Space):
    """The Poincaré ball of curvature -1. The formulas are in `ball`."""

    name = "poincare"
    is_flat = False
    outside_problem = "is not inside the Poincaré ball: its norm is NaN, or 1 or more"

    def conformal_factors(self, vectors: FloatArray) -> FloatArray:
        return 1 / self._denominators(vectors, lower_bound=0)

    def contains(self, points: FloatArray, max_norm: float) -> bool:
        return bool(np.linalg.norm(points, axis=1).max(initial=0) <= max_norm)

    def centroid(self, points: FloatArray, weights: FloatArray | None = None) -> FloatArray:
        return ball.centroid(points, weights)

    def expmap(self, points: FloatArray, tangents: FloatArray, max_norm: float) -> FloatArray:
        return ball.clipped(ball.mobius_add(points, ball.exp0(tangents)), max_norm)

    def directions(self, points: FloatArray, targets: FloatArray) -> FloatArray:
        return ball.unit(ball.mobius_add(-points, targets))

    def coordinates(self, system: str, points: FloatArray) -> FloatArray:
        return COORDINATES[system](points)

    def log_volume(self, distances: FloatArray) -> FloatArray:
        return distances  # volume grows exponentially


class Flat(Space):
    """Euclidean space."""

    name = "euclidean"
    is_flat = True
    outside_problem = "is not finite"

    def conformal_factors(self, vectors: FloatArray) -> FloatArray:
        return np.ones_like(self._denominators(vectors, lower_bound=-np.inf))

    def contains(self, points: FloatArray, max_norm: float) -> bool:
        return True

    def centroid(self, points: FloatArray, weights: FloatArray | None = None) -> FloatArray:
        return np.average(points, axis=0, weights=weights)

    def expmap(self, points: FloatArray, tangents: FloatArray, max_norm: float) -> FloatArray:
        return points + tangents

    def directions(self, points: FloatArray, targets: FloatArray) -> FloatArray:
        return ball.unit(targets - points)

    def coordinates(self, system: str, points: FloatArray) -> FloatArray:
        if system != "tangent":
            raise ValueError(f"Euclidean vectors have no {system} coordinates")
        return np.array(points, np.float64)

    def log_volume(self, distances: FloatArray) -> FloatArray:
        return np.log1p(distances)


BALL = Ball()
FLAT = Flat()
SPACES: dict[str, Space] = {BALL.name: BALL, FLAT.name: FLAT}


def space_named(geometry: object) -> Space:
    return SPACES[one_of("geometry", geometry, SPACES)]
