"""The default method's epochs on a hierarchy."""

from dataclasses import dataclass, replace

import numpy as np

from ...core import kernels
from ...core.adjacency import Adjacency
from ...core.aliases import FloatArray, IntArray
from ...core.graph import Graph
from ...core.threads import ThreadPool
from ...training.arguments import Settings
from ...training.state import State
from ..ranking.ordering import IS_DIRECT, SMALL_GRAPH, Ordering, order_nodes
from .adam_trainer import AdamTrainer
from .recipe import Recipe, parent_scales
from .relatives import RELATIVES, find_relatives

_LOW_RADIAL_RATE = 4.0  # times alpha; low nodes take few steps, and so long ones
_NO_RELATIVES = np.empty(0, np.int32)


@dataclass(frozen=True)
class Pass:
    """Whose loss is summed, and which nodes move."""

    queries: IntArray
    weights: FloatArray  # for each of `queries`
    query_shares: list[list[slice]]
    children: Adjacency  # where negatives are looked for
    inner_children: Adjacency  # those of them that are no leaves
    moved: range  # no node after these is a query or a negative
    moved_shares: list[list[slice]]
    gradient_arrays: int  # how many the workers sum in


class HierarchyTrainer(AdamTrainer):
    """An epoch makes many passes over the upper nodes, and then few over the low ones."""

    def __init__(self, state: State, graph: Graph, settings: Settings, recipe: Recipe) -> None:
        ordering = _weighted_ordering(graph, state, recipe)
        member_counts = ordering.ancestors.lengths + settings.negative + recipe.hard_negatives + 1
        super().__init__(state, settings, ordering, member_counts, recipe.hard_negatives, recipe.offset_weight)
        self.recipe = recipe
        self.batches = self.ranking_batches()
        scales = parent_scales(graph)[ordering.order]
        for batch in self.batches:
            batch.parent_scales = scales
        self._sources = _source_codes(recipe.negative_sources, settings.negative)

        parents = ordering.ancestors.where(ordering.roles & IS_DIRECT > 0)
        self._children = Adjacency.children_in_tree(ordering.parent)
        self._inner_children = _inner_children(parents)
        relative_count = RELATIVES if recipe.relative_weight else 0
        self.relatives = find_relatives(ordering, parents, relative_count, self.workers)

        upper_nodes = range(ordering.first_free, ordering.first_low)
        self._upper_pass = self._plan_pass(upper_nodes, self._upper_weights(graph), self.workers)
        self.low_pass = None
        low_nodes = range(ordering.first_low, len(ordering))
        if low_nodes:
            # Threads seldom meet on a low node's row, so they share one array, and a lost sum does no harm.
            self.low_pass = self._plan_pass(low_nodes, np.ones(len(ordering)), gradient_arrays=1)

    def _upper_weights(self, graph: Graph) -> FloatArray:
        low_counts = np.bincount(self.ordering.upper_ancestors, minlength=len(graph))
        ancestor_counts = np.maximum(1, graph.ancestors.lengths[self.ordering.order])
        return (1 + low_counts) ** float(self.recipe.low_power) / ancestor_counts**self.recipe.degree_power

    def _plan_pass(self, moved: range, weights: FloatArray, gradient_arrays: int) -> Pass:
        queries = self.ordering.queries[self.ordering.queries < moved.stop]
        return Pass(
            queries=queries,
            weights=weights[queries],
            query_shares=self.shares(queries, self.workers),
            children=_targets_before(self._children, moved.stop),
            inner_children=_targets_before(self._inner_children, moved.stop),
            moved=moved,
            moved_shares=self.adam.shares(moved.start, moved.stop, self.workers),
            gradient_arrays=gradient_arrays,
        )

    def burn_in(self, pool: ThreadPool) -> None:
        """Run short epochs on a soft loss, as a burn-in only spreads the points out."""
        recipe = self.recipe
        self.recipe = replace(recipe, inverse_temperatures=(2,), upper_passes=8, slows_long_runs=False)
        super().burn_in(pool)
        self.recipe = recipe

    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        if self.low_pass is None:
            return self._train_upper_nodes(pool, alpha, start, stop) / self.pair_count
        upper_before = self.points[self.ordering.first_free : self.ordering.first_low].copy()
        try:
            self._train_upper_nodes(pool, alpha, start, stop)
        finally:  # after Ctrl-C too, or the low nodes would be left behind
            self.adam.follow_upper_nodes(upper_before, self.workers)
        return self._train_low_nodes(pool, self.low_pass, alpha, start, stop) / self.pair_count

    def _train_upper_nodes(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        recipe = self.recipe
        slowing = self._slowing(start, stop)
        angular_rate = recipe.angular_rate * slowing**0.5  # turns gain by a longer run, as they untangle second parents
        radial_rate = recipe.radial_rate * slowing
        times = np.linspace(start, stop, recipe.upper_passes, endpoint=False).tolist()
        for time in times:
            # Summing the loss takes logarithms, so only the last pass of an epoch does.
            self.set_loss(time, sums_loss=self.low_pass is None and time == times[-1])
            rate = alpha * (1 - time)
            loss = self._run_pass(pool, self._upper_pass, rate * angular_rate, rate * radial_rate)
        return loss

    def _train_low_nodes(self, pool: ThreadPool, plan: Pass, alpha: float, start: float, stop: float) -> float:
        recipe = self.recipe
        # A graph that is hardly big affords more passes. Their fractions add up over the epochs.
        mean_passes = max(recipe.low_passes, recipe.upper_passes * SMALL_GRAPH / len(self.ordering))
        passes = int((self.state.epochs + 1) * mean_passes) - int(self.state.epochs * mean_passes)
        slowing = self._slowing(start, stop)
        angular_rate = recipe.angular_rate * slowing**1.5  # low nodes seldom meet, and would crowd a big family
        radial_rate = _LOW_RADIAL_RATE * slowing
        # The soft loss of the start also keeps off the negatives that a low node has no time to meet.
        self.set_loss(time=0, sums_loss=True)
        for time in np.linspace(start, stop, passes, endpoint=False).tolist():
            rate = alpha * (1 - time)
            loss = self._run_pass(pool, plan, rate * angular_rate, rate * radial_rate)
        return loss

    def _slowing(self, start: float, stop: float) -> float:
        """Return the factor on an epoch's steps that lets a long run go only as far as the usual one.

        The loss always gains by points that lie farther out and farther apart. That drift would crowd the rim, and
        part children from their parents.
        """
        if not self.recipe.slows_long_runs:
            return 1
        return min(1, self.recipe.epochs * (stop - start))

    def set_loss(self, time: float, sums_loss: bool) -> None:
        """Give the batches the loss for this time on the schedule."""
        recipe = self.recipe
        stage = int(time * len(recipe.inverse_temperatures))
        for batch in self.batches:
            batch.inverse_temperature = recipe.inverse_temperatures[stage]
            batch.rank_weight = np.interp(time, (0, 1), recipe.rank_weight)
            batch.parent_weight = recipe.parent_weight
            batch.chain_weight = recipe.chain_weight
            batch.relative_weight = recipe.relative_weight
            batch.sums_loss = sums_loss

    def draws(self) -> IntArray:
        """Return the source of each new negative in this pass. The sources take turns."""
        count = self.settings.negative
        first = self.state.passes * count % len(self.recipe.negative_sources)
        return self._sources[first : first + count]

    def _run_pass(self, pool: ThreadPool, plan: Pass, angular_rate: float, radial_rate: float) -> float:
        seed = self.begin_pass()
        draws = self.draws()
        gradients = self.gradients[: plan.gradient_arrays]
        relatives = _NO_RELATIVES
        if len(self.relatives):
            relatives = self.relatives[self.state.passes % len(self.relatives)]

        def add_gradients(worker: int, chunk: slice) -> float:
            return kernels.active.add_gradients(
                self.batches[worker],
                plan.queries[chunk],
                plan.weights[chunk],
                gradients[worker % len(gradients)],
                plan.children.starts,
                plan.children.targets,
                plan.inner_children.starts,
                plan.inner_children.targets,
                self.hard_negatives,
                relatives,
                plan.moved.start,
                plan.moved.stop,
                draws,
                seed,
            )

        def step(worker: int, nodes: slice) -> None:
            self.adam.step(nodes, gradients, worker % len(gradients), angular_rate, radial_rate)

        loss = sum(pool.run(add_gradients, plan.query_shares))
        pool.run(step, plan.moved_shares)
        return loss


def _weighted_ordering(graph: Graph, state: State, recipe: Recipe) -> Ordering:
    ordering = order_nodes(graph, state.frozen, recipe.low_height)
    if recipe.direct_weight == 1:
        return ordering
    weights = np.where(ordering.roles & IS_DIRECT, np.float32(recipe.direct_weight), np.float32(1))
    if len(ordering.weights):
        weights *= ordering.weights
    return replace(ordering, weights=weights)


def _source_codes(sources: tuple[str, ...], negatives: int) -> IntArray:
    """Return the kernels' codes for the sources, repeated so that a pass may start at any of them."""
    codes = []
    for source in sources:
        origin, step = source.split()
        codes.append((kernels.active.Origin[origin], kernels.active.Step[step]))
    return np.resize(np.array(codes, np.uint8), (len(sources) + negatives, 2))


def _inner_children(parents: Adjacency) -> Adjacency:
    is_inner = np.bincount(parents.targets, minlength=len(parents)) > 0
    return parents.where(is_inner[parents.sources]).transposed()


def _targets_before(rows: Adjacency, stop: int) -> Adjacency:
    if stop == len(rows):
        return rows
    return rows.where(rows.targets < stop)
