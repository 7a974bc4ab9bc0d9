"""Adam on the gradient summed over many nodes, where each node carries its subtree along."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core import kernels
from ...core.adjacency import Adjacency, inverse
from ...core.ball import aperture_of
from ...core.graph import Graph
from ...core.threads import ThreadPool, split
from ...core.tree_layout import LONG_PATH, heavy_paths
from ..arguments import Settings
from ..graph_method import GraphMethod
from ..ordering import IS_DIRECT, SMALL_GRAPH, order_nodes
from ..state import State
from .kin import KIN, find_relatives
from .recipe import Recipe, defaults, promises_fit, recipe_for
from .two_hop import with_two_hop_neighbours

# The decays of Adam's moments are quick, as a run has few steps. Its epsilon is large, so that the tiny gradient of a
# well-placed node is not scaled up to a full step.
ADAM = np.array([0.8, 0.9, 0.1])
TWIG_RADIAL_RATE = 4.0  # times alpha; twigs take few steps, and so long ones
DESCENDANT_VOLUME = 30.0  # kept between a node and the rim for each descendant; binds only in a small ball
_UPDATED_NODES = 2000  # an update of this many takes the usual epochs
_ROOT_APERTURE = 0.999  # as good as the centre, but with a direction
_SMALLEST_MOVE, _LARGEST_MOVE, _SMALLEST_CARRY = 2e4, 5e6, 1e5  # numbers in the shares and chunks that `split` makes


class _Pass(NamedTuple):
    """Whose loss is summed, and which nodes move."""

    queries: np.ndarray
    weights: np.ndarray
    shares: list[list[slice]]
    children: Adjacency  # where negatives are looked for; in a network, the neighbours
    inner: Adjacency  # those of them that are no leaves
    first_moved: int
    candidates: int  # negatives are numbered below this
    moved: list[list[slice]]


def _inner_children(parents: Adjacency) -> Adjacency:
    links = parents.where(np.bincount(parents.targets, minlength=len(parents))[parents.sources] > 0)
    return links.transposed()


class Ranking(GraphMethod):
    defaults, promises_fit = staticmethod(defaults), staticmethod(promises_fit)

    @staticmethod
    def default_epochs(graph: Graph, settings: Settings) -> int:
        return recipe_for(graph, settings).epochs

    @classmethod
    def update_epochs(cls, graph: Graph, settings: Settings, free: int) -> int:
        """Few nodes can afford more epochs, and many gain little by them."""
        epochs = max(Recipe.epochs, cls.default_epochs(graph, settings))
        return round(epochs * float(np.clip(_UPDATED_NODES / free, 0.6, 2)))

    def __init__(self, state: State, graph: Graph, settings: Settings) -> None:
        self.recipe = recipe = recipe_for(graph, settings, state.frozen)
        nodes = order_nodes(graph, state.frozen, recipe.twig_height)
        nodes = nodes if graph.is_hierarchy else with_two_hop_neighbours(nodes, recipe.edge_weight)
        if recipe.direct_weight != 1:
            weights = np.where(nodes.roles & IS_DIRECT, np.float32(recipe.direct_weight), np.float32(1))
            nodes = replace(nodes, weights=weights * nodes.weights if len(nodes.weights) else weights)
        super().__init__(state, graph, settings, nodes, settings.negative + recipe.hard_negatives + 1)
        parents = nodes.ancestors.where(nodes.roles & IS_DIRECT > 0) if graph.is_hierarchy else nodes.ancestors
        self.kin = find_relatives(nodes, parents, KIN if recipe.relative_weight else 0, self.workers)
        self._children = (nodes.children(), _inner_children(parents)) if graph.is_hierarchy else (parents, parents)
        (count, stride), self._positions = self.points.shape, inverse(nodes.order)
        self.gradients = kernels.aligned_zeros(self.workers, count, stride)
        self._moments = np.zeros((count, stride + 3), np.float32)
        self.hard_negatives = np.repeat(np.arange(count, dtype=np.int32)[:, None], recipe.hard_negatives, axis=1)
        if "moments" in state.optimiser:
            self._moments[self._positions] = state.optimiser["moments"]
            kept = state.optimiser["hard_negatives"][:, : recipe.hard_negatives]
            self.hard_negatives[self._positions, : kept.shape[1]] = self._positions[kept]

        # Turning a sole root would only spin the whole ball.
        is_sole_root = (nodes.parent < 0) & (np.count_nonzero(nodes.parent < 0) == 1)
        self._carriers = np.where(is_sole_root[nodes.parent], -1, nodes.parent).astype(np.int32)
        trunk_ancestors = nodes.trunk_ancestors()
        is_carried = (trunk_ancestors >= nodes.first_free) & ~is_sole_root[trunk_ancestors]
        self._twigs = np.arange(nodes.first_twig, count, dtype=np.int32)[is_carried], trunk_ancestors[is_carried]
        self._carried = split(np.full(is_carried.sum(), stride), self.workers, _SMALLEST_CARRY, np.inf)
        self._at_rim, volumes = aperture_of(settings.max_norm), 1 + DESCENDANT_VOLUME * (nodes.sizes - 1.0)
        self._min_apertures = self._at_rim * volumes ** (1 / (settings.size - 1))
        if self._min_apertures.max() > 0.5:  # all cannot fit anyway
            self._min_apertures[:] = self._at_rim
        self._min_apertures[is_sole_root] = _ROOT_APERTURE  # `is_a` and plots take a radius for the distance from it
        # The steps of a long path's nodes add up along it, as those of a random walk do.
        self._paces = np.float32(
            np.maximum(1, 2 * heavy_paths(nodes.parent, nodes.sizes, settings.size)[1] / LONG_PATH) ** -0.5
        )
        weights = (1 + np.bincount(trunk_ancestors, minlength=count)) ** float(recipe.twig_power)
        weights /= np.maximum(1, graph.ancestors.lengths[nodes.order]) ** recipe.degree_power
        self._trunk_pass = self._plan_pass(nodes.first_free, nodes.first_twig, weights)
        self.twig_pass = self._plan_pass(nodes.first_twig, count, np.ones(count)) if len(trunk_ancestors) else None

    def _plan_pass(self, first: int, stop: int, weights: np.ndarray) -> _Pass:
        queries = self.ordering.queries[self.ordering.queries < stop]
        # A cut before a node that nothing in the pass carries leaves whole subtrees on both sides.
        cuts = np.append(first + np.flatnonzero(self._carriers[first:stop] < first), stop)
        shares = split(np.diff(cuts) * self.points.shape[1], self.workers, _SMALLEST_MOVE, _LARGEST_MOVE)
        moved = [[slice(cuts[chunk.start], cuts[chunk.stop]) for chunk in share] for share in shares]
        children, inner = (rows if stop == len(rows) else rows.where(rows.targets < stop) for rows in self._children)
        return _Pass(queries, weights[queries], self.shares(queries, self.workers), children, inner, first, stop, moved)

    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        recipe, nodes = self.recipe, self.ordering
        trunk_before = self.points[nodes.first_free : nodes.first_twig].copy() if self.twig_pass else None
        try:
            for time in (times := np.linspace(start, stop, recipe.trunk_passes, endpoint=False)):
                self.set_loss(time, not self.twig_pass and time == times[-1])
                rate = alpha * (1 - time)
                loss = self._run(pool, self._trunk_pass, rate * recipe.angular_rate, rate * recipe.radial_rate)
        finally:
            if trunk_before is not None:
                self._carry_twigs(trunk_before)
        if self.twig_pass:
            each = max(recipe.twig_passes, recipe.trunk_passes * SMALL_GRAPH / len(nodes))
            passes = int((self.state.epochs + 1) * each) - int(self.state.epochs * each)
            self.set_loss(0, True)  # a soft loss also keeps off the negatives that a twig has no time to meet
            turn = recipe.angular_rate * min(1, recipe.epochs * (stop - start)) ** recipe.twig_easing
            for time in np.linspace(start, stop, passes, endpoint=False):
                rate = alpha * (1 - time)
                loss = self._run(pool, self.twig_pass, rate * turn, rate * TWIG_RADIAL_RATE)
        return loss / self.pairs

    def _carry_twigs(self, trunk_before: np.ndarray) -> None:
        def carry(_: int, chunk: slice) -> None:
            twigs = (array[chunk] for array in self._twigs)
            kernels.active.follow_ancestors(self.points, trunk_before, self.ordering.first_free, *twigs, self._at_rim)

        with ThreadPool(self.workers) as pool:  # a new one, as that of the run does no more work after Ctrl-C
            pool.run(carry, self._carried)

    def burn_in(self, pool: ThreadPool) -> None:
        """Short epochs on a soft loss, as a burn-in only spreads the points out."""
        recipe, self.recipe = self.recipe, replace(self.recipe, inverse_temperatures=(2,), trunk_passes=8)
        super().burn_in(pool)
        self.recipe = recipe

    def set_loss(self, time: float, sums_loss: bool = False) -> None:
        recipe = self.recipe
        for batch in self.batches:
            batch.inverse_temperature = recipe.inverse_temperatures[int(time * len(recipe.inverse_temperatures))]
            batch.rank_weight = np.interp(time, (0, 1), recipe.rank_weight)
            batch.parent_weight, batch.chain_weight = recipe.parent_weight, recipe.chain_weight
            batch.relative_weight, batch.sums_loss = recipe.relative_weight, sums_loss

    def draws(self) -> np.ndarray:
        """An (Origin, Step) for each new negative of this pass. The sources take turns."""
        count, names = self.settings.negative, map(str.split, self.recipe.negative_sources)
        sources = [(kernels.active.Origin[origin], kernels.active.Step[step]) for origin, step in names]
        return np.array(sources, np.uint8)[(self.state.passes * count + np.arange(count)) % len(sources)]

    def _run(self, pool: ThreadPool, plan: _Pass, angular_rate: float, radial_rate: float) -> float:
        seed = self.next_seed()
        kin = self.kin[self.state.passes % len(self.kin)] if len(self.kin) else np.empty(0, np.int32)
        # Threads seldom meet on a twig's row, so they share those, and a lost sum does no harm.
        draws, gradients = self.draws(), self.gradients[: 1 if plan is self.twig_pass else None]

        def add_gradients(worker: int, chunk: slice) -> float:
            return kernels.active.add_gradients(
                self.batches[worker], plan.queries[chunk], plan.weights[chunk], gradients[worker % len(gradients)],
                plan.children.starts, plan.children.targets, plan.inner.starts, plan.inner.targets,
                self.hard_negatives, kin, plan.first_moved, plan.candidates, draws, seed,
            )  # fmt: skip

        def descend(worker: int, chunk: slice) -> None:
            owner = worker % len(gradients)
            adam_step(
                self.settings.space.is_flat,
                (self.points, gradients, self._moments, chunk.start, chunk.stop, angular_rate, ADAM, owner),
                (self._carriers, radial_rate, self.recipe.offset_weight, self._min_apertures, self._paces),
            )

        loss = sum(pool.run(add_gradients, plan.shares))
        pool.run(descend, plan.moved)
        return loss

    def write_back(self) -> None:
        self.gradients = kernels.aligned_zeros(*self.gradients.shape)  # untouched, it leaves its memory to the copies
        super().write_back()
        negatives = self.ordering.order[self.hard_negatives[self._positions]]
        self.state.optimiser = {"moments": self._moments.take(self._positions, axis=0), "hard_negatives": negatives}


def adam_step(is_flat: bool, step: tuple, subtrees: tuple) -> None:
    if is_flat:
        kernels.active.descend_flat(*step)
    else:
        kernels.active.descend(*step, *subtrees)
