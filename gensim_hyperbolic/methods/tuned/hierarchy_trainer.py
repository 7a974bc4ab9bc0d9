"""The default method's epochs on a hierarchy."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core import kernels
from ...core.adjacency import Adjacency
from ...core.aliases import FloatArray, IntArray
from ...core.graph import Graph
from ...core.threads import ThreadPool
from ...training.arguments import Settings
from ...training.state import State
from ..ranking.ordering import Ordering, order_nodes
from .adam_trainer import AdamTrainer, Pass
from .recipe import Recipe, parent_scales
from .relatives import RELATIVES, find_relatives

_LOW_WORK = 1.5  # times that of the upper passes, at most; more passes would only shake big families


@dataclass(frozen=True)
class Stage:
    """The passes that move the upper nodes, or those that move the low nodes."""

    plan: Pass
    negatives: Any  # the `TreeNegatives` of cython_src/negatives.pxi
    node_weights: FloatArray  # empty if all are 1


class HierarchyTrainer(AdamTrainer):
    """An epoch makes many passes over the upper nodes, and then few over all nodes, in which only the low ones move."""

    def __init__(self, state: State, graph: Graph, settings: Settings, recipe: Recipe) -> None:
        ordering = order_nodes(graph, state.frozen, recipe.low_height)
        self._draws = settings.negative * recipe.draw_factor
        member_counts = ordering.ancestors.lengths + (self._draws + recipe.hard_negatives + 1)  # and one relative
        super().__init__(state, settings, ordering, member_counts, recipe.hard_negatives, recipe.offset_weight)
        self.recipe = recipe
        self.batches = self.ranking_batches()
        scales = parent_scales(graph)[ordering.order]
        for batch in self.batches:
            batch.parent_scales = scales
            batch.tree_parents = ordering.parent
            batch.rank_weight = recipe.rank_weight
            batch.direct_weight = recipe.direct_weight
            batch.parent_weight = recipe.parent_weight
            batch.chain_weight = recipe.chain_weight
            batch.relative_weight = recipe.relative_weight

        self._sources = np.array([kernels.active.Source[name] for name in recipe.negative_sources], np.uint8)

        parents = graph.direct_links.renumbered(ordering.order)
        children = parents.transposed()
        branches = children.where(children.lengths[children.targets] > 0)
        upper_nodes = range(ordering.first_free, ordering.first_low)
        low_nodes = range(ordering.first_low, len(ordering))
        self.upper_stage = self._plan_stage(upper_nodes, children, branches, _upper_weights(ordering, recipe))
        self._low_stage = self._plan_stage(low_nodes, children, branches, np.empty(0)) if low_nodes else None
        affordable_passes = _LOW_WORK * recipe.upper_passes * len(upper_nodes) / len(ordering)
        self._low_passes = min(recipe.low_passes, max(1, affordable_passes))

        self._relatives: IntArray = np.empty((0, 0), np.int32)
        if recipe.relative_weight:
            low_nodes_meet_all = recipe.epochs * self._low_passes >= RELATIVES
            stop = len(ordering) if low_nodes_meet_all else ordering.first_low
            self._relatives = find_relatives(ordering, parents, children, stop, self.workers)

    def _plan_stage(self, moved: range, children: Adjacency, branches: Adjacency, node_weights: FloatArray) -> Stage:
        negatives = kernels.active.TreeNegatives(
            self.hard_negatives,
            shared_rows=self.ordering.first_low,
            children=_targets_before(children, moved.stop),
            branches=_targets_before(branches, moved.stop),
            candidates=moved.stop,
        )
        return Stage(self.plan_pass(moved), negatives, node_weights)

    def burn_in(self, pool: ThreadPool) -> None:
        """Run short epochs on a soft loss, as a burn-in only spreads the points out."""
        recipe = self.recipe
        self.recipe = replace(recipe, inverse_temperatures=(2,), upper_passes=8, slows_long_runs=False)
        super().burn_in(pool)
        self.recipe = recipe

    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        """Return the mean loss of a pair. That of the upper nodes stands in for that of the low ones."""
        slowing = self._slowing(start, stop)
        alpha *= slowing
        upper_passes = self.recipe.upper_passes
        if self._low_stage is None:
            return self._train(pool, self.upper_stage, upper_passes, alpha, start, stop)

        upper_before = self.points[self.ordering.first_free : self.ordering.first_low].copy()
        try:
            loss = self._train(pool, self.upper_stage, upper_passes, alpha, start, stop)
        finally:  # after Ctrl-C too, or the low nodes would be left behind
            self.adam.follow_upper_nodes(upper_before, self.workers)

        # Fractions of a pass add up over the epochs, and a run ends with a whole one.
        epochs = self.state.epochs
        low_passes = int((epochs + 1) * self._low_passes) - int(epochs * self._low_passes)
        if stop == 1:
            low_passes = max(1, low_passes)
        low_alpha = alpha * slowing  # low nodes seldom meet, and would drift into one another
        self._train(pool, self._low_stage, low_passes, low_alpha, start, stop)
        return loss

    def _train(self, pool: ThreadPool, stage: Stage, passes: int, alpha: float, start: float, stop: float) -> float:
        """Make some passes at a falling rate, and return the mean loss of a pair if the stage sums it."""
        loss = 0.0
        times = np.linspace(start, stop, passes, endpoint=False).tolist()
        for count, time in enumerate(times, start=1):
            # Summing the loss takes logarithms, so only the last upper pass of an epoch does.
            loss = self.sum_stage(pool, stage, time, sums_loss=stage is self.upper_stage and count == passes)
            rate = alpha * (1 - time)
            self.step(pool, stage.plan, rate * self.recipe.angular_rate, rate * self.recipe.radial_rate)
        return loss / self.pair_count

    def _slowing(self, start: float, stop: float) -> float:
        """Return the factor on an epoch's steps that lets a long run go only as far as the usual one.

        The loss always gains by points that lie farther out and farther apart. That drift would crowd the rim, and
        part children from their parents.
        """
        if not self.recipe.slows_long_runs:
            return 1
        return min(1, self.recipe.epochs * (stop - start))

    def sum_stage(self, pool: ThreadPool, stage: Stage, time: float, sums_loss: bool) -> float:
        """Sum the gradient of the loss for this time on the schedule, and return the loss if it is summed."""
        schedule = self.recipe.inverse_temperatures
        inverse_temperature = schedule[int(time * len(schedule))]
        for batch in self.batches:
            batch.inverse_temperature = inverse_temperature
            batch.node_weights = stage.node_weights
            batch.sums_loss = sums_loss

        # The sources take turns, and so do the relatives.
        draws = self.state.passes * self._draws + np.arange(self._draws)
        stage.negatives.sources = self._sources[draws % len(self._sources)]
        if len(self._relatives):
            stage.negatives.relatives = self._relatives[self.state.passes % len(self._relatives)]
        loss = self.sum_gradients(pool, stage.plan, stage.negatives, kernels.active.add_gradients)
        return loss / inverse_temperature  # in units of distance, so that a sharper loss is no higher


def _upper_weights(ordering: Ordering, recipe: Recipe) -> FloatArray:
    low_counts = np.bincount(ordering.upper_ancestors, minlength=ordering.first_low)
    ancestor_counts = np.maximum(1, ordering.ancestors.lengths[: ordering.first_low])
    return (1 + low_counts) ** float(recipe.low_power) / ancestor_counts**recipe.degree_power


def _targets_before(rows: Adjacency, stop: int) -> Adjacency:
    if stop == len(rows):
        return rows
    return rows.where(rows.targets < stop)
