"""The default method's epochs on a network. cython_src/network_loss.pxi defines the loss."""

from dataclasses import replace

import numpy as np

from ....core import kernels
from ....core.adjacency import Adjacency
from ....core.aliases import FloatArray, IntArray
from ....core.graph import Graph
from ....core.sides import nodes_by_side
from ....core.threads import ThreadPool
from ....training.arguments import Settings
from ....training.state import State
from ...ranking.batch_trainer import MIN_DERIVATIVE
from ...ranking.ordering import Ordering, order_nodes
from ..adam_trainer import AdamTrainer
from .likely_edges import find_likely_edges
from .network_recipe import NetworkRecipe


class NetworkTrainer(AdamTrainer):
    """An epoch makes several passes over all nodes. In a pass a hub meets only some of its neighbours."""

    def __init__(self, state: State, graph: Graph, settings: Settings, recipe: NetworkRecipe) -> None:
        ordering = _with_positive_weights(order_nodes(graph, state.frozen))
        edges = ordering.ancestors
        votes = find_likely_edges(edges, ordering.queries, graph.sides is not None, recipe, settings.workers)
        neighbour_counts = np.clip(edges.lengths, 1, recipe.most_neighbours)
        member_counts = neighbour_counts + recipe.likely_edges + recipe.hard_negatives + settings.negative
        super().__init__(state, settings, ordering, member_counts, recipe.hard_negatives, offset_weight=0)
        self.recipe = recipe
        self._plan = self.plan_pass(range(ordering.first_free, len(ordering)))

        pools, pool_of = _pools_of_negatives(graph, ordering)
        if graph.sides is not None:  # an earlier run may not have known the sides
            nodes, slots = np.nonzero(pool_of[self.hard_negatives] == pool_of[:, None])
            self.hard_negatives[nodes, slots] = nodes
        near_draws = settings.negative // 2
        self._uniform_draws = settings.negative - near_draws
        self._negatives = kernels.active.NetworkNegatives(
            self.hard_negatives, pools, pool_of, near_draws, self._uniform_draws
        )

        node_weights = neighbour_counts.astype(float) ** (recipe.degree_power - 1)
        edge_weights = _relative_weights(edges, ordering.weights * (1 + recipe.triangle_weight * votes.supports))
        likely_weights = recipe.likely_weight * np.minimum(votes.scores, recipe.sure_score) ** 2
        self.batches = [
            kernels.active.NetworkBatch(
                self.points,
                edges,
                edge_weights,
                votes.likely_edges,
                likely_weights,
                node_weights,
                recipe.most_neighbours,
                int(member_counts.max()),
                MIN_DERIVATIVE,
            )
            for _ in range(self.workers)
        ]

    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        recipe = self.recipe
        angular_rate = recipe.flat_rate if self.settings.space.is_flat else recipe.angular_rate
        times = np.linspace(start, stop, recipe.passes, endpoint=False).tolist()
        for count, time in enumerate(times, start=1):
            # Summing the loss takes logarithms, so only the last pass of an epoch does.
            self._set_loss(time, sums_loss=count == len(times))
            loss = self.sum_gradients(pool, self._plan, self._negatives, kernels.active.add_network_gradients)
            time_left = 1 - time
            turn = alpha * angular_rate * time_left**recipe.turn_decay
            self.step(pool, self._plan, turn, radial_rate=alpha * recipe.radial_rate * time_left)
        return loss / self.pair_count

    def _set_loss(self, time: float, sums_loss: bool) -> None:
        """Give the batches the loss for this time on the schedule."""
        recipe = self.recipe
        first_weight, last_weight = recipe.rank_weight
        for batch in self.batches:
            batch.power = recipe.powers[int(time * len(recipe.powers))]
            batch.rank_weight = first_weight + time * (last_weight - first_weight)
            batch.soft_weight = recipe.soft_weight
            batch.sharp_weight = recipe.sharp_weight
            batch.soft_scale = recipe.soft_negatives / self._uniform_draws
            batch.sums_loss = sums_loss


def _with_positive_weights(ordering: Ordering) -> Ordering:
    """Give every edge a weight. One of weight 0 is no edge."""
    if not len(ordering.weights):
        return replace(ordering, weights=np.ones(len(ordering.ancestors.targets)))
    is_edge = ordering.weights > 0
    edges = ordering.ancestors.where(is_edge)
    return replace(
        ordering,
        ancestors=edges,
        direct=ordering.direct[is_edge],
        weights=ordering.weights[is_edge],
        queries=ordering.queries[edges.lengths[ordering.queries] > 0],
    )


def _relative_weights(edges: Adjacency, weights: FloatArray) -> FloatArray:
    """Weigh each edge against the others of its node, so that a node with only light edges is placed too."""
    nodes = edges.sources
    sums = np.bincount(nodes, weights, len(edges))
    return weights * edges.lengths[nodes] / sums[nodes]


def _pools_of_negatives(graph: Graph, ordering: Ordering) -> tuple[Adjacency, IntArray]:
    """Return a row of nodes for each side, and the row from which each node draws: that of the other side."""
    if graph.sides is None:
        only_side = np.zeros(len(graph), np.int32)
        return Adjacency.from_pairs(1, only_side, np.arange(len(graph))), only_side
    sides = graph.sides[ordering.order]
    return nodes_by_side(sides), (~sides).astype(np.int32)
