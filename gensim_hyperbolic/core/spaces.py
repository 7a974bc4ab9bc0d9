"""The spaces that points live in. All that differs between them is here; other code asks its `Space`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import ball, kernels, tree_layout
from .checks import one_of
from .graph import Graph

COORDINATES = {"tangent": ball.log0, "hyperboloid": ball.to_hyperboloid, "klein": ball.to_klein}
_BAND_WIDTH = 2  # in radius; the nouns make nine, and 33 candidates from each hold their nearest


class OutsideError(ValueError):
    """A row of the vectors is not a point of their space."""

    def __init__(self, row: int, problem: str) -> None:
        self.row, self.problem = row, problem
        super().__init__(f"the vector in row {row} {problem}")


def as_rows(vectors: Any) -> np.ndarray:
    """The vectors as the kernels take them; no copy if they are that already."""
    vectors = np.asarray(vectors)
    if vectors.ndim != 2 or not vectors.shape[1] or vectors.dtype.kind not in "fiu":
        raise ValueError(f"expected rows of numbers, not an array of {vectors.dtype} with shape {vectors.shape}")
    return np.require(vectors, np.float32 if vectors.dtype == np.float32 else np.float64, ["C", "A"])


class Space:
    """Distances come from the kernels, which get only what has been checked here. A subclass gives the rest."""

    name: str  # the public `geometry`
    adjective: str
    is_flat: bool  # for the kernels
    _outside: str
    centroid: Callable[..., np.ndarray]
    coordinates: Callable[[str, np.ndarray], np.ndarray]
    log_volume: Callable[[np.ndarray], np.ndarray]  # grows as the logarithm of the volume within a distance
    kinship: Callable[[np.ndarray, np.ndarray], np.ndarray]  # to a node, of points at these radii and distances; a log
    half_distances: Callable[[np.ndarray], np.ndarray]  # from |u - v|^2 a(u) a(v), which it may overwrite
    for_store: Callable[[np.ndarray, str], tuple]  # rows whose L2 neighbours are candidates, and their shards
    holds: Callable[[np.ndarray, float], bool]  # whether training may start from these points
    lay_out: Callable[[Graph, int, float, int], np.ndarray | None]  # a spanning tree, if there is room for one
    below: Callable[..., np.ndarray]  # points for new children
    above: Callable[[np.ndarray, np.ndarray], np.ndarray]  # a point for a new parent
    innermost: Callable[[np.ndarray], np.ndarray]  # a point for a new sole root, given its children
    descend: Callable[[tuple, tuple], None]  # Adam's step, given the arguments for any space and for subtrees
    largest_radius: Callable[[float], float]  # given the largest norm
    moved: Callable[[np.ndarray, np.ndarray, float], np.ndarray]  # points, along tangents as long as the way
    towards: Callable[[np.ndarray, np.ndarray], np.ndarray]  # unit tangents at points, in which others lie
    to_half_space: Callable[[np.ndarray], np.ndarray]  # rows as cython_src/distances.pxi takes them
    from_half_space: Callable[[np.ndarray, int, float], np.ndarray]  # and back, given the size and the largest norm

    def check(self, vectors: np.ndarray) -> np.ndarray:
        """Half the conformal factor of each row, or `OutsideError` for one that is not a point of the space."""
        denominators = np.empty(len(vectors))
        kernels.active.denominators(as_rows(vectors), denominators)
        is_inside = denominators > (-np.inf if self.is_flat else 0)
        if not is_inside.all():
            raise OutsideError(int(np.argmin(is_inside)), self._outside)
        return np.ones(len(vectors)) if self.is_flat else 1 / denominators

    def queries(self, points: Any, size: int) -> np.ndarray:
        points = as_rows(points).astype(np.float64, copy=False)
        if points.shape[1] != size:
            raise ValueError(f"expected a vector of {size} numbers, not of {points.shape[1]}")
        try:
            self.check(points)
        except OutsideError as error:
            raise ValueError(f"the query vector {error.problem}") from None
        return points

    def distances(self, points: Any, vectors: Any) -> np.ndarray:
        """The distance to each row of `vectors` from the same row of `points`, or from its only row."""
        vectors = as_rows(vectors)
        points, found = self.queries(points, vectors.shape[1]), np.empty(len(vectors))
        if len(points) not in (1, len(vectors)):
            raise ValueError(f"cannot pair {len(points)} points with {len(vectors)}")
        if (outside := kernels.active.distances(points, vectors, found, self.is_flat)) >= 0:
            raise OutsideError(outside, self._outside)
        return found

    def radii(self, points: np.ndarray) -> np.ndarray:
        return self.distances(np.zeros((1, points.shape[1])), points)

    def related_scores(self, points: Any, vectors: Any, measure: str) -> np.ndarray:
        """The "relatedness" or "shared_depth" of each row of `vectors` to each of `points`."""
        self.check(vectors := as_rows(vectors))
        points = self.queries(points, vectors.shape[1])
        scores = np.empty((len(vectors), len(points)))
        kernels.active.related_scores(points, vectors, scores, kernels.measure_code(measure), self.is_flat)
        return scores

    def nearest(
        self,
        point: np.ndarray,
        vectors: np.ndarray,
        count: int,
        skip: int = -1,
        side: int = 0,
        measure: str = "distance",
    ) -> tuple:
        """The best rows and their distances or scores, then -1 for places left over. See the kernel for `side`."""
        vectors, rows, found = as_rows(vectors), np.empty(max(1, count), np.int64), np.empty(max(1, count))
        point, skip = self.queries(point[None], vectors.shape[1])[0], skip if skip < len(vectors) else -1
        if measure == "distance":
            outside = kernels.active.nearest(point, vectors, skip, side, rows, found, self.is_flat)
        else:
            outside = kernels.active.most_related(
                point, vectors, skip, kernels.measure_code(measure), rows, found, self.is_flat
            )
        if outside >= 0:
            raise OutsideError(outside, self._outside)
        return rows[:count], found[:count]

    def padded(self, vectors: np.ndarray) -> np.ndarray:
        """A copy for the training kernels."""
        points = kernels.aligned_zeros(len(vectors), kernels.padded_width(vectors.shape[1]))
        points[:, : vectors.shape[1]] = vectors
        points[:, -1] = 1 if self.is_flat else 1 / np.maximum(1 - np.einsum("ij,ij->i", points, points), 1e-16)
        return points


class Ball(Space):
    name, adjective, is_flat = "poincare", "hyperbolic", False
    _outside = "is not inside the Poincaré ball: its norm is NaN, or 1 or more"
    centroid, lay_out = staticmethod(ball.centroid), staticmethod(tree_layout.lay_out)
    log_volume = staticmethod(np.asarray)  # volume grows exponentially
    below, above = staticmethod(tree_layout.lay_below), staticmethod(tree_layout.lay_above)

    def coordinates(self, system: str, points: np.ndarray) -> np.ndarray:
        return COORDINATES[system](points)

    def kinship(self, radii: np.ndarray, distances: np.ndarray) -> np.ndarray:
        return 2 * (radii - distances)  # grows with the depth at which two paths from the origin part

    def half_distances(self, squares: np.ndarray) -> np.ndarray:
        roots = np.sqrt(squares + 1)  # arsinh itself is several times slower
        roots += np.sqrt(squares, out=squares)
        return np.log(roots, out=roots)

    def for_store(self, points: np.ndarray, measure: str) -> tuple:
        """Among points of like radius, the nearest are those nearest in direction."""
        bands = self.radii(points) // _BAND_WIDTH * (measure == "distance")
        return ball.unit(points.astype(np.float64)), bands.astype(np.int64)

    def holds(self, points: np.ndarray, max_norm: float) -> bool:
        return np.linalg.norm(points, axis=1).max(initial=0) <= max_norm

    def innermost(self, children: np.ndarray) -> np.ndarray:
        nearest = children[np.argmin(np.linalg.norm(children, axis=1))]
        return ball.unit(nearest) * min(1e-3, np.linalg.norm(nearest) / 2)

    def descend(self, adam_step: tuple, subtrees: tuple) -> None:
        kernels.active.descend(*adam_step, *subtrees)

    def largest_radius(self, max_norm: float) -> float:
        return float(2 * np.arctanh(max_norm))

    def moved(self, points: np.ndarray, tangents: np.ndarray, max_norm: float) -> np.ndarray:
        return ball.clipped(ball.mobius_add(points, ball.exp0(tangents)), max_norm)

    def towards(self, points: np.ndarray, others: np.ndarray) -> np.ndarray:
        return ball.unit(ball.mobius_add(-points, others))

    def to_half_space(self, points: np.ndarray) -> np.ndarray:
        rows = self.padded(points[:, 1:])
        rows[:, : points.shape[1] - 1], rows[:, -1] = ball.to_half_space(points)
        return rows

    def from_half_space(self, rows: np.ndarray, size: int, max_norm: float) -> np.ndarray:
        return ball.clipped(ball.from_half_space(rows[:, : size - 1], rows[:, -1]), max_norm)


class Flat(Space):
    name, adjective, is_flat, _outside = "euclidean", "Euclidean", True, "is not finite"

    def centroid(self, points: np.ndarray, weights: Any = None) -> np.ndarray:
        return np.average(points, axis=0, weights=weights)

    def coordinates(self, system: str, points: np.ndarray) -> np.ndarray:
        if system != "tangent":
            raise ValueError(f"Euclidean vectors have no {system} coordinates")
        return np.array(points, np.float64)

    def log_volume(self, distances: np.ndarray) -> np.ndarray:
        return np.log1p(distances)

    def kinship(self, radii: np.ndarray, distances: np.ndarray) -> np.ndarray:
        return -8 * np.log1p(distances)  # steep, or the many far nodes would outvote the few near ones

    def half_distances(self, squares: np.ndarray) -> np.ndarray:
        return np.sqrt(squares) / 2

    def for_store(self, points: np.ndarray, measure: str) -> tuple:
        return points if measure == "distance" else ball.unit(points), np.zeros(len(points), np.int64)

    def holds(self, points: np.ndarray, max_norm: float) -> bool:
        return True

    def lay_out(self, graph: Graph, size: int, max_norm: float, seed: int) -> None:
        return None

    def below(self, parents: np.ndarray, shares: Any, heights: Any, max_norm: float, random: Any) -> np.ndarray:
        return parents + ball.unit(random.normal(size=parents.shape))

    def above(self, children: np.ndarray, jitter: np.ndarray) -> np.ndarray:
        return children.mean(axis=0) + jitter

    def innermost(self, children: np.ndarray) -> np.ndarray:
        return 0.99 * children.mean(axis=0)

    def descend(self, adam_step: tuple, subtrees: tuple) -> None:
        kernels.active.descend_flat(*adam_step)

    def largest_radius(self, max_norm: float) -> float:
        return 30.0  # any would do; this is about the ball's

    def moved(self, points: np.ndarray, tangents: np.ndarray, max_norm: float) -> np.ndarray:
        return points + tangents

    def towards(self, points: np.ndarray, others: np.ndarray) -> np.ndarray:
        return ball.unit(others - points)

    def to_half_space(self, points: np.ndarray) -> np.ndarray:
        return self.padded(points)

    def from_half_space(self, rows: np.ndarray, size: int, max_norm: float) -> np.ndarray:
        return rows[:, :size]


BALL, FLAT = Ball(), Flat()
SPACES: dict[str, Space] = {space.name: space for space in (BALL, FLAT)}


def space_named(geometry: Any) -> Space:
    return SPACES[one_of("geometry", geometry, SPACES)]


def vector_distance_batch(vector_1: ArrayLike, vectors_all: ArrayLike, *, flat: bool) -> np.ndarray:
    """The distance from a point to each row of `vectors_all`."""
    return (FLAT if flat else BALL).distances([vector_1], vectors_all)


def vector_distance(vector_1: ArrayLike, vector_2: Any, *, flat: bool) -> float:
    """The distance between two points."""
    return vector_distance_batch(vector_1, [vector_2], flat=flat)[0]
