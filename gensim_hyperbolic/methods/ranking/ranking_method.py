"""The base of the methods that put a node's ancestors, or its neighbours in a network, nearest to it."""

import numpy as np

from ...core.aliases import BoolArray, FloatArray, IntArray
from ...core.graph import Graph, build_graph
from ...core.relations import Relations
from ...keyedvectors.calibration import Calibration
from ...training.graph_method import Comparison, GraphMethod, Leaf, NodeScores
from ...training.state import State
from ...updating.comparison import compare_ancestors
from ..calibrate import calibrate
from . import placement
from .flat_leaf import moved_outward
from .node_scores import score_nodes
from .one_row import solve_leaf
from .snug_leaves import has_room_for_snug_leaves, place_snug_subtrees


class RankingMethod(GraphMethod[Graph]):
    """A subclass gives its `defaults`, its `default_epochs` and its `trainer`."""

    scored_nodes = 1000  # they tell the MAP to about 0.005

    def build_graph(self, links: Relations) -> Graph:
        settings = self.settings
        return build_graph(links, settings.closure, settings.closure_limit, settings.directed)

    def first_points(self, graph: Graph) -> FloatArray:
        return placement.first_points(graph, self.settings)

    def added_points(self, graph: Graph, points: FloatArray, is_placed: BoolArray) -> FloatArray:
        return placement.added_points(graph, points, is_placed, self.settings)

    def calibrate(self, state: State, graph: Graph) -> Calibration:
        return calibrate(state, graph, self.settings)

    def score_nodes(self, state: State, graph: Graph, nodes: IntArray) -> NodeScores:
        return score_nodes(state, graph, nodes)

    def is_trained(self, state: State) -> bool:
        return state.burnt_in or bool(state.losses)

    def compare(self, before: Graph, after: Graph, old_of: IntArray) -> Comparison:
        return compare_ancestors(before, after, old_of)

    def place_changed(self, state: State, graph: Graph, comparison: Comparison) -> BoolArray:
        points = state.kv.vectors
        is_placed = comparison.is_placed | state.frozen
        is_held = comparison.is_kept | state.frozen
        if is_placed.all():
            return is_held
        points[~is_placed] = self.added_points(graph, points, is_placed)
        state.kv.scale = None  # if another method left path lengths, these points do not keep them

        roots = np.flatnonzero(graph.parent < 0)
        has_new_sole_root = graph.is_hierarchy and len(roots) == 1 and not is_placed[roots[0]]
        if has_new_sole_root and is_held.any():
            # The old root has the centre, and each new level above it must lie further in.
            chain = [roots[0]]
            children = np.flatnonzero(graph.parent == roots[0])
            while len(children) == 1 and not is_placed[children[0]]:
                chain.append(children[0])
                children = np.flatnonzero(graph.parent == children[0])
            below = children
            for node in reversed(chain):
                points[node] = placement.innermost_point(points[below], self.settings)
                below = np.array([node])
            is_held[chain] = True
            if len(children) > 1 and np.count_nonzero(is_held[children]) == 1:
                is_held[children] = state.frozen[children]  # the old root makes way for its new siblings
        if has_room_for_snug_leaves(graph, self.settings):
            is_held[place_snug_subtrees(state, graph, is_held, self.settings)] = True
        return is_held

    def has_local_leaves(self, state: State) -> bool:
        settings = self.settings
        is_closed_hierarchy = settings.closure and settings.directed
        # In flat space and in the disk, `is_a` and `closest_parent` do worse on a leaf that is solved alone.
        has_room = not settings.space.is_flat and settings.size > 2
        return is_closed_hierarchy and has_room and state.kv.scale is None

    def infer_row(self, state: State, graph: Graph, leaf: Leaf, epochs: int | None = None) -> FloatArray:
        settings = self.settings
        if graph.directed:
            point = solve_leaf(state, graph, leaf, settings, epochs)
            if settings.space.is_flat and graph.is_hierarchy:
                return moved_outward(point, state, graph, leaf, settings.seed)
            return point
        neighbours = state.kv[[state.nodes[node] for node in np.unique(leaf.parents).tolist()]]
        return placement.point_among(neighbours.astype(np.float64), settings.space).astype(settings.dtype)
