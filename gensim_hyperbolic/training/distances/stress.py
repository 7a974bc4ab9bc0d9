"""Descends on the relative error of the distances, between each node and both sampled sources and its nearest."""

from functools import partial
from typing import Any

import numpy as np

from ...core import kernels
from ...core.graph import Graph
from ...core.skeleton import MeasuredGraph, Skeleton
from ...core.spaces import Space
from ...core.threads import LARGEST_CHUNK, ThreadPool, split
from ..arguments import Settings
from ..calibrate import calibrate, draw_pairs
from ..graph_method import GraphMethod
from ..state import State
from . import first_layout
from .subtrees import BETA1, BETA2, Subtrees

_EPOCHS = 20
_STEPS_AMONG_FROZEN = 20  # those hold the shape
_NEAREST = 8  # each step meets one
_NEAR_WEIGHT = 0.01  # sources are seldom near; more keeps short paths better, at the cost of the mean
_APART_WEIGHT = 0.1  # of pairs with no path, which need only stay apart
SOFTNESS = 0.03, 0.01  # from start to end, the error below which the loss is quadratic, so that points settle
_SHORTEST = 1e-3  # of the median link; errors on shorter paths are relative to this
_SCALE_RATE = 0.6  # times the rate; at 2 the scale of a large graph collapses before its points settle
_CHECKED = 1000  # true pairs, which tell the share that is believed to about 0.02
_FLATTEST = 1e-3  # of the largest scale; the space is as good as flat by then


class Stress(GraphMethod):
    """`negative` is the number of sources in a step. The scale is learnt too, unless frozen points fix it."""

    graph: MeasuredGraph
    first_points = staticmethod(first_layout.first_points)  # type: ignore[assignment]
    added_points = staticmethod(first_layout.added_points)  # type: ignore[assignment]

    @staticmethod
    def defaults(size: int, space: Space, directed: bool) -> dict[str, Any]:
        return {"negative": 8, "epsilon": 1e-14, "burn_in": 0, "init": "layout"}

    @staticmethod
    def default_epochs(graph: Graph, settings: Settings) -> int:
        return _EPOCHS

    def __init__(self, state: State, graph: MeasuredGraph, settings: Settings) -> None:
        self.state, self.graph, self.settings, skeleton = state, graph, settings, graph.skeleton
        free = np.flatnonzero(~state.frozen[skeleton.nodes]).astype(np.int32) + 1
        points = np.zeros((len(skeleton), settings.size))
        points[skeleton.positions] = state.kv.vectors[state.rows()]
        branches, parent = skeleton.branches[free], skeleton.parent.copy()
        steps = first_layout.steps_in_an_epoch(skeleton, settings.size)
        self._scale = scale_of(state, graph, settings)
        if np.count_nonzero(state.frozen) > 1:
            self._scales, steps = (self._scale, self._scale), min(steps, _STEPS_AMONG_FROZEN)
            branches[skeleton.parent[free] == 0] = 1  # a sole top must find its place too
            # A step turns a long branch too far for a node that frozen ones below it hold. It hangs from its own start.
            held = free[(skeleton.first_below(skeleton.positions[state.frozen])[free] > 0) & (branches > 0)]
            parent[held], points = len(points) + np.arange(len(held)), np.vstack([points, points[held]])
        else:
            largest = first_layout.largest_scale(skeleton, settings)
            self._scales = _FLATTEST * largest, largest
        self._subtrees, self._steps = Subtrees(points, free, parent, branches, settings), steps
        self._bodies = _bodies(parent, free)
        self._nearest, self._near_paths = (np.ascontiguousarray(rows.T) for rows in skeleton.nearest(free, _NEAREST))
        self._paths = np.empty((min(settings.negative, kernels.active.SOURCES_AT_ONCE), len(skeleton)))
        self._scale_moments, self._has_moved = np.zeros(2), False
        search = np.full(len(self._paths), len(skeleton) + 10 * len(skeleton.core.lengths))
        self._searches = split(search, settings.workers, 1e5, LARGEST_CHUNK)
        self.workers = max(len(self._subtrees.shares), len(self._searches))

    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        """The loss is the mean relative error of the sampled pairs."""
        random, sums = np.random.default_rng(self.next_seed()), np.zeros(3)
        for progress in np.linspace(start, stop, 2 * self._steps + 1)[1::2].tolist():
            softness = SOFTNESS[0] ** (1 - progress) * SOFTNESS[1] ** progress
            stress = loss_terms(self.graph.skeleton, self._scale, softness, self.settings)
            sums += (far := self._pull_far(pool, random, stress))
            by_scale = far[2] + 2 * self._pull_near(pool, random, stress)[2]
            rate = alpha * (1 - progress)
            scale, self._has_moved = self._next_scale(by_scale, rate), True
            self._subtrees.step(pool, rate, self._scale, scale / self._scale)
            self._scale = scale
        return float(sums[0] / max(sums[1], 1e-100))

    def _pull_far(self, pool: ThreadPool, random: np.random.Generator, stress: dict[str, Any]) -> np.ndarray:
        skeleton, trees, count = self.graph.skeleton, self._subtrees, self.settings.negative
        # One from each stretch of the depth-first order, so that every step hears from all over the graph.
        drawn = 1 + (np.arange(count) + random.random(count)) * (len(skeleton) - 1) // count
        drawn, sums = np.minimum(drawn, len(skeleton) - 1).astype(np.int32), np.zeros(3)

        def search(sources: np.ndarray, _: int, chunk: slice) -> None:
            skeleton.paths(sources[chunk], self._paths[chunk])

        def pull(sources: np.ndarray, _: int, chunk: slice) -> tuple:
            return kernels.active.pull_far(
                trees.points, trees.forces, trees.free[chunk], skeleton.parent, skeleton.ends, self._bodies,
                skeleton.parts, sources, self._paths, 1 / count, _APART_WEIGHT / count, stress,
            )  # fmt: skip

        for first in range(0, count, len(self._paths)):
            sources = drawn[first : first + len(self._paths)]
            pool.run(partial(search, sources), self._searches)
            sums += np.sum(pool.run(partial(pull, sources), trees.shares), axis=0)
        return sums

    def _pull_near(self, pool: ThreadPool, random: np.random.Generator, stress: dict[str, Any]) -> np.ndarray:
        """Both ends of a near pair feel it, so each counts half."""
        trees, rank = self._subtrees, random.integers(_NEAREST)

        def pull(_: int, chunk: slice) -> tuple:
            pairs = trees.free[chunk], self._nearest[rank, chunk], self._near_paths[rank, chunk]
            return kernels.active.pull_near(trees.points, trees.forces, *pairs, _NEAR_WEIGHT / 2, stress)

        return np.sum(pool.run(pull, trees.shares), axis=0)

    def _next_scale(self, slope: float, rate: float) -> float:
        """Adam's step on its logarithm. The offsets are stretched with it, so the step can be long."""
        moments = self._scale_moments
        moments += (1 - np.array([BETA1, BETA2])) * (np.array([slope, slope**2]) - moments)
        step = -_SCALE_RATE * self._subtrees.unbiased(rate) * moments[0] / np.sqrt(moments[1] + 1e-200)
        return float(min(max(self._scale * np.exp(step), self._scales[0]), self._scales[1]))

    def write_back(self) -> None:
        state, skeleton = self.state, self.graph.skeleton
        if self._has_moved:  # or the way there and back would round them
            rows = state.rows()[skeleton.nodes[self._subtrees.free - 1]]
            state.kv.writable_vectors()[rows] = self._subtrees.free_points()
        state.kv.scale = self._scale / skeleton.unit
        state.kv.calibration = partial(calibrate_if_sound, state, self.graph, self.settings)


def loss_terms(skeleton: Skeleton, scale: float, softness: float, settings: Settings) -> dict[str, Any]:
    """The kernels' `Stress`."""
    shortest = max(_SHORTEST * skeleton.median, 1e-12)
    return {"scale": scale, "shortest": shortest, "softness": softness, "is_flat": settings.space.is_flat}


def scale_of(state: State, graph: MeasuredGraph, settings: Settings) -> float:
    """In the skeleton's units: that of the vectors or, if they have none, the one that a layout gets."""
    if state.kv.scale is None:
        return first_layout.first_scale(graph.skeleton, settings)
    return float(np.clip(state.kv.scale * graph.skeleton.unit, 1e-30, 1e30))


def calibrate_if_sound(state: State, graph: MeasuredGraph, settings: Settings) -> Any:
    """Path lengths have no direction. Only where the roots lie innermost do the radii tell ancestors from the rest."""
    if graph.is_too_deep:
        return None
    calibration, (nodes, others) = calibrate(state, graph, settings), draw_pairs(graph, settings.seed + 1, _CHECKED)
    children, parents = state.kv.vectors[state.rows()[np.array([nodes, others[:, 0]])]]
    believed = np.mean(calibration.probabilities(children, parents, settings.space) > 0.5)
    return calibration if believed > 0.5 else None


def _bodies(parent: np.ndarray, free: np.ndarray) -> np.ndarray:
    """For each free node, the highest that it is joined to through free nodes; 0 for the others."""
    bodies = np.zeros(len(parent), np.int32)
    bodies[free] = np.where(np.isin(parent[free], free), parent[free], free)
    while not np.array_equal(bodies, higher := bodies[bodies]):
        bodies = higher
    return bodies
