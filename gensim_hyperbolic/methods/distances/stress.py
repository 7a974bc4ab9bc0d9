"""Descends on the relative error of the distances, from each node both to sampled sources and to its nearest nodes."""

from functools import partial
from typing import NamedTuple, TypedDict

import numpy as np

from ...core import kernels
from ...core.aliases import FloatArray, IntArray
from ...core.skeleton import Skeleton
from ...core.threads import LARGEST_CHUNK, ThreadPool, split
from ...training.arguments import Settings
from ...training.loop import Trainer
from ...training.state import State
from .scale import current_scale, largest_scale, steps_in_an_epoch
from .subtrees import BETA1, BETA2, Subtrees

FIRST_SOFTNESS = 0.03  # the error below which the loss is quadratic, so that the points settle
LAST_SOFTNESS = 0.01
_STEPS_AMONG_FROZEN = 20  # in an epoch; the frozen nodes hold the shape
_NEAREST = 8  # each step meets one
_NEAR_WEIGHT = 0.01  # sources are seldom near; more keeps short paths better, at the cost of the mean
_APART_WEIGHT = 0.1  # of pairs with no path, which need only stay apart
_SHORTEST = 1e-3  # of the median link; errors on shorter paths are relative to this
_SCALE_RATE = 0.6  # times the rate; at 2 the scale of a large graph collapses before its points settle
_FLATTEST = 1e-3  # of the largest scale; the space is as good as flat by then
_CORE_LINK_COST = 10  # in a search, beside a node of the tree
_SMALLEST_SEARCH = 1e5  # nodes; fewer are not worth a thread


class Stress(TypedDict):
    """The loss, as the kernels' struct of this name."""

    scale: float
    shortest: float
    softness: float
    is_flat: bool


class _Sums(NamedTuple):
    """What a kernel sums over the pairs that it pulls."""

    error: float
    weight: float
    slope_by_scale: float


def stress_for(skeleton: Skeleton, scale: float, softness: float, settings: Settings) -> Stress:
    shortest = max(_SHORTEST * skeleton.median, 1e-12)
    return Stress(scale=scale, shortest=shortest, softness=softness, is_flat=settings.space.is_flat)


class StressTrainer(Trainer):
    """Learns the points, and the scale too unless frozen points fix it."""

    def __init__(self, state: State, skeleton: Skeleton, settings: Settings) -> None:
        self.state = state
        self._skeleton = skeleton
        self._settings = settings
        self._has_moved = False
        self._steps = steps_in_an_epoch(skeleton, settings.size)
        self._scale = current_scale(state.kv, skeleton, settings)
        self._scale_mean_slope = 0.0
        self._scale_mean_square = 0.0

        points: FloatArray = np.zeros((len(skeleton), settings.size))
        points[skeleton.positions] = state.points()
        free = np.flatnonzero(~state.frozen[skeleton.nodes]).astype(np.int32) + 1
        branches = skeleton.branches[free]
        parent = skeleton.parent.copy()
        if np.count_nonzero(state.frozen) > 1:
            self._min_scale = self._max_scale = self._scale
            self._steps = min(self._steps, _STEPS_AMONG_FROZEN)
            branches[parent[free] == 0] = 1  # a sole top must find its place too
            # A step turns a long branch too far for a node that frozen ones below it hold. It hangs from its own start.
            frozen_descendant = skeleton.first_below(skeleton.positions[state.frozen])
            held = free[(frozen_descendant[free] > 0) & (branches > 0)]
            parent[held] = len(points) + np.arange(len(held))
            points = np.vstack([points, points[held]])
        else:
            self._max_scale = largest_scale(skeleton, settings)
            self._min_scale = _FLATTEST * self._max_scale
        self._subtrees = Subtrees(points, free, parent, branches, settings)
        self._free_tops = free_tops(parent, free)

        nearest, near_paths = skeleton.nearest(free, _NEAREST)
        self._nearest = np.ascontiguousarray(nearest.T)
        self._near_paths = np.ascontiguousarray(near_paths.T)

        sources_at_once = min(settings.negative, kernels.active.SOURCES_AT_ONCE)
        self._source_paths = np.empty((sources_at_once, len(skeleton)))
        search_costs = np.full(sources_at_once, len(skeleton) + _CORE_LINK_COST * len(skeleton.core.lengths))
        self._search_shares = split(search_costs, settings.workers, _SMALLEST_SEARCH, LARGEST_CHUNK)
        self.workers = max(len(self._subtrees.shares), len(self._search_shares))

    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        """The loss is the mean relative error of the pairs with the sources."""
        self.state.passes += 1
        random = np.random.default_rng(self._settings.seed_for(self.state.passes))
        error = 0.0
        weight = 0.0
        middles_of_steps = np.linspace(start, stop, 2 * self._steps + 1)[1::2]
        for progress in middles_of_steps.tolist():
            softness = FIRST_SOFTNESS ** (1 - progress) * LAST_SOFTNESS**progress
            stress = stress_for(self._skeleton, self._scale, softness, self._settings)
            far = self._pull_far(pool, random, stress)
            near = self._pull_near(pool, random, stress)
            error += far.error
            weight += far.weight

            rate = alpha * (1 - progress)
            next_scale = self._next_scale(far.slope_by_scale + 2 * near.slope_by_scale, rate)
            self._has_moved = True
            self._subtrees.step(pool, rate, self._scale, stretch=next_scale / self._scale)
            self._scale = next_scale
        return float(error / max(weight, 1e-100))

    def _pull_far(self, pool: ThreadPool, random: np.random.Generator, stress: Stress) -> _Sums:
        """Add the forces between each free node and some random sources."""
        skeleton = self._skeleton
        subtrees = self._subtrees
        count = self._settings.negative
        # One from each stretch of the depth-first order, so that every step hears from all over the graph.
        last = len(skeleton) - 1
        drawn = 1 + (np.arange(count) + random.random(count)) * last // count
        all_sources = np.minimum(drawn, last).astype(np.int32)

        def search(sources: IntArray, _: int, chunk: slice) -> None:
            skeleton.paths(sources[chunk], out=self._source_paths[chunk])

        def pull(sources: IntArray, _: int, chunk: slice) -> _Sums:
            return kernels.active.pull_far(
                subtrees.points,
                subtrees.forces,
                subtrees.free[chunk],
                skeleton.parent,
                skeleton.ends,
                self._free_tops,
                skeleton.parts,
                sources,
                self._source_paths,
                1 / count,
                _APART_WEIGHT / count,
                stress,
            )

        sums = np.zeros(3)
        for first in range(0, count, len(self._source_paths)):
            sources = all_sources[first : first + len(self._source_paths)]
            pool.run(partial(search, sources), self._search_shares)
            sums += np.sum(pool.run(partial(pull, sources), subtrees.shares), axis=0)
        return _Sums(*sums)

    def _pull_near(self, pool: ThreadPool, random: np.random.Generator, stress: Stress) -> _Sums:
        """Add the force between each free node and one of its nearest."""
        subtrees = self._subtrees
        rank = random.integers(_NEAREST)

        def pull(_: int, chunk: slice) -> _Sums:
            return kernels.active.pull_near(
                subtrees.points,
                subtrees.forces,
                subtrees.free[chunk],
                self._nearest[rank, chunk],
                self._near_paths[rank, chunk],
                _NEAR_WEIGHT / 2,  # both ends of a near pair feel it
                stress,
            )

        return _Sums(*np.sum(pool.run(pull, subtrees.shares), axis=0))

    def _next_scale(self, slope: float, rate: float) -> float:
        """Take Adam's step on the scale's logarithm. The offsets are stretched with it, so the step can be long."""
        self._scale_mean_slope += (1 - BETA1) * (slope - self._scale_mean_slope)
        self._scale_mean_square += (1 - BETA2) * (slope**2 - self._scale_mean_square)
        rate = _SCALE_RATE * self._subtrees.corrected_rate(rate)
        step = -rate * self._scale_mean_slope / np.sqrt(self._scale_mean_square + 1e-200)
        scale = max(self._scale * np.exp(step), self._min_scale)
        return float(min(scale, self._max_scale))

    def write_back(self) -> None:
        kv = self.state.kv
        if self._has_moved:  # or the way to the half-space and back would round the points
            nodes = self._skeleton.nodes[self._subtrees.free - 1]
            kv.writable_vectors()[self.state.rows()[nodes]] = self._subtrees.free_points()
        kv.scale = self._scale / self._skeleton.unit


def free_tops(parent: IntArray, free: IntArray) -> IntArray:
    """Return, for each free node, the highest node that it is joined to through free nodes; 0 for the others."""
    tops = np.zeros(len(parent), np.int32)
    tops[free] = np.where(np.isin(parent[free], free), parent[free], free)
    while True:
        higher = tops[tops]
        if np.array_equal(higher, tops):
            return tops
        tops = higher
