"""The tuned method: Adam on the gradient summed over many nodes, where each node carries its subtree along."""

from dataclasses import dataclass, replace

import numpy as np

from ...core import kernels
from ...core.adjacency import Rows, inverse
from ...core.padding import aligned_zeros, reach_of
from ...core.threads import Crew, split
from ..ordering import IS_RUNNER_UP, Plan
from ..settings import Progress, Settings
from ..trainer import Trainer
from .recipe import Recipe

_WARM_UP_PASSES = 10
_ROOM_FOR_EACH = 3
_ROOT_REACH = 0.999
_TWIG_RATE = 3.0  # twigs take few steps, and so long ones


@dataclass(frozen=True)
class _Stage:
    """A kind of pass: whose loss is summed, and which nodes move."""

    queries: np.ndarray
    loads: np.ndarray
    shares: list[list[slice]]
    children: Rows  # where hard negatives are looked for; in a network, the neighbours
    visible: int
    moved: list[list[slice]]


class Descent(Trainer):
    def __init__(self, plan: Plan, vectors: np.ndarray, settings: Settings, progress: Progress, recipe: Recipe) -> None:
        super().__init__(plan, vectors, settings, progress, settings.negative + recipe.memory)
        self._recipe, self._rim_reach = recipe, reach_of(settings.rim)
        count, stride = self.points.shape
        self._gradients = aligned_zeros(self.workers, count, stride)
        self._moments = np.zeros((count, stride + 3), np.float32)
        self._memory = np.repeat(np.arange(count, dtype=np.int32)[:, None], recipe.memory, axis=1)
        self._places = inverse(plan.order)
        if progress.moments is not None and progress.memory is not None:
            self._moments[self._places[: len(progress.moments)]] = progress.moments
            kept = progress.memory[:, : recipe.memory]
            self._memory[self._places[: len(kept)], : kept.shape[1]] = self._places[kept]

        # Turning a sole root would only spin the whole ball.
        is_root = plan.parent < 0
        has_sole_root = is_root.sum() == 1
        self._carriers = np.where(is_root[plan.parent] & has_sole_root, -1, plan.parent).astype(np.int32)
        anchors = plan.anchors()
        is_carried = (anchors >= plan.first_free) & (plan.parent[anchors] >= 0 if has_sole_root else True)
        self._twigs = np.arange(plan.first_twig, count, dtype=np.int32)[is_carried]
        self._anchors = anchors[is_carried]
        self._carried = split(np.full(len(self._twigs), stride), self.workers, 1e5, np.inf)
        # A node stops short of the rim, or its descendants would be crushed against it; unless all cannot fit anyway.
        self._floors = self._rim_reach * (1 + _ROOM_FOR_EACH * (plan.sizes - 1.0)) ** (1 / (settings.size - 1))
        if self._floors.max() > 0.5:
            self._floors[:] = self._rim_reach
        if has_sole_root:  # at the centre, a radius is the distance from the root, which `is_a` and plots rely on
            self._floors[is_root] = _ROOT_REACH
        loads = (1 + np.bincount(anchors, minlength=count)) ** float(recipe.load_power)
        if recipe.degree_power:
            loads /= np.maximum(1, plan.ancestors.where(plan.roles < IS_RUNNER_UP).lengths) ** recipe.degree_power
        self._trunk = self._stage(plan.first_free, plan.first_twig, loads)
        self._all = self._stage(plan.first_twig, count, np.ones(count)) if len(anchors) else None

    def _stage(self, first: int, stop: int, loads: np.ndarray) -> _Stage:
        queries = self.plan.queries[self.plan.queries < stop]
        # A cut before a node that nothing in the stage carries leaves whole subtrees on both sides.
        cuts = np.append(first + np.flatnonzero(self._carriers[first:stop] < first), stop)
        shares = split(np.diff(cuts) * self.points.shape[1], self.workers, 2e4, 5e6)
        moved = [[slice(cuts[chunk.start], cuts[chunk.stop]) for chunk in share] for share in shares]
        return _Stage(
            queries,
            loads[queries],
            self.shares(queries, self.workers),
            self.plan.ancestors if self._recipe.runners_up else self.plan.children(stop),
            stop,
            moved,
        )

    def epoch(self, crew: Crew, alpha: float, start: float, stop: float) -> float:
        recipe = self._recipe
        trunk_before = self.points[self.plan.first_free : self.plan.first_twig].copy() if self._all else None
        try:
            for time in np.linspace(start, stop, recipe.trunk_passes, endpoint=False):
                self._set_loss(time)
                rate = alpha * min(1, (self.progress.passes + 1) / _WARM_UP_PASSES, 1.5 * (1 - time))
                loss = self._pass(crew, self._trunk, rate * recipe.turn_rate, rate * recipe.radial_rate)
        finally:
            if trunk_before is not None:
                self._carry_twigs(trunk_before)
        if self._all:
            for time in np.linspace(start, stop, max(recipe.twig_passes, 100_000 // len(self.plan)), endpoint=False):
                rate = alpha * (1 - time)
                loss = self._pass(crew, self._all, rate * recipe.turn_rate, rate * _TWIG_RATE)
            self._gradients[:, : self.plan.first_twig] = 0
        return loss / self.pairs

    def _carry_twigs(self, trunk_before: np.ndarray) -> None:
        def carry(_: int, chunk: slice) -> None:
            twigs, anchors = self._twigs[chunk], self._anchors[chunk]
            kernels.active.carry_twigs(self.points, trunk_before, self.plan.first_free, twigs, anchors, self._rim_reach)

        with Crew(self.workers) as crew:  # a new one, as that of the run does no more work after Ctrl-C
            crew.run(carry, self._carried)

    def burn_in(self, crew: Crew) -> float:
        """Shorter, and on a softer loss."""
        recipe, self._recipe = self._recipe, replace(self._recipe, squarings=(1,), trunk_passes=8)
        try:
            return super().burn_in(crew)
        finally:
            self._recipe = recipe

    def _set_loss(self, time: float) -> None:
        for batch in self.batches:
            batch.squarings = self._recipe.squarings[int(time * len(self._recipe.squarings))]
            batch.emphasis = np.interp(time, (0, 1), self._recipe.emphasis)
            batch.parent_weight, batch.chain_weight = self._recipe.parent_weight, self._recipe.chain_weight

    def _pass(self, crew: Crew, stage: _Stage, turn_rate: float, radial_rate: float) -> float:
        seed = self.next_seed()

        def add_gradients(worker: int, chunk: slice) -> float:
            return kernels.active.add_gradients(
                self.batches[worker], stage.queries[chunk], stage.loads[chunk], self._gradients[worker],
                stage.children.starts, stage.children.targets, self._memory,
                stage.visible, self.settings.negative, seed,
            )  # fmt: skip

        def descend(worker: int, chunk: slice) -> None:
            arrays = self.points, self._gradients, self._moments
            if self.settings.flat:
                kernels.active.descend_flat(*arrays, chunk.start, chunk.stop, turn_rate, worker)
            else:
                kernels.active.descend(
                    *arrays, self._carriers, chunk.start, chunk.stop,
                    turn_rate, radial_rate, self._recipe.stray, self._floors, worker,
                )  # fmt: skip

        loss = sum(crew.run(add_gradients, stage.shares))
        crew.run(descend, stage.moved)
        return loss

    def keep_state(self) -> None:
        self.progress.moments = self._moments.take(self._places, axis=0)
        self.progress.memory = self.plan.order[self._memory.take(self._places, axis=0)]
