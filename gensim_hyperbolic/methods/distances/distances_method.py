"""The method whose distances are in proportion to the shortest paths."""

import numpy as np

from ...core.aliases import BoolArray, FloatArray, IntArray
from ...core.relations import Relations
from ...core.skeleton import MeasuredGraph, build_measured_graph
from ...core.spaces import Space
from ...evaluation.distortion import ScoredPairs
from ...keyedvectors.calibration import Calibration
from ...training.arguments import Defaults
from ...training.graph_method import Comparison, FitMeasure, GraphMethod, Leaf, NodeScores
from ...training.loop import Trainer
from ...training.state import State
from ..calibrate import calibrate, draw_pairs
from ..start import random_points
from . import first_layout
from .new_row import solve_leaf
from .path_changes import compare_paths
from .scale import current_scale, has_room
from .stress import StressTrainer

_EPOCHS = 20
_CHECKED_PAIRS = 1000  # true pairs, which tell the share that is believed to about 0.02
_DISTORTION = FitMeasure("distortion", "the distortion", best=0, tolerance=0.01, local_tolerance=0.05)
# Short paths are few among all, and a full training fits them far less closely.
_NEAR_DISTORTION = FitMeasure(
    "near_distortion", "the distortion of the links", best=0, tolerance=0.1, local_tolerance=0.3
)
_WORST_NEAR_ERROR = 3  # or a link that is all but 0 long would outweigh the rest


class DistancesMethod(GraphMethod[MeasuredGraph]):
    """Here `negative` is the number of sources in a step."""

    scored_nodes = 100  # they tell the distortion to about a twentieth of itself

    @staticmethod
    def defaults(size: int, space: Space, directed: bool) -> Defaults:
        return Defaults(negative=8, epsilon=1e-14, burn_in=0, init="layout")

    def build_graph(self, links: Relations) -> MeasuredGraph:
        settings = self.settings
        return build_measured_graph(links, settings.closure, settings.closure_limit, settings.directed)

    def first_points(self, graph: MeasuredGraph) -> FloatArray:
        if self.settings.init == "random":
            return random_points(len(graph), self.settings, np.random.default_rng(self.settings.seed))
        no_points = np.zeros((len(graph), self.settings.size))
        return self.added_points(graph, no_points, is_placed=np.zeros(len(graph), bool))

    def added_points(self, graph: MeasuredGraph, points: FloatArray, is_placed: BoolArray) -> FloatArray:
        return first_layout.added_points(graph.skeleton, points, is_placed, self.settings)

    def default_epochs(self, graph: MeasuredGraph) -> int:
        return _EPOCHS

    def trainer(self, state: State, graph: MeasuredGraph) -> Trainer:
        return StressTrainer(state, graph.skeleton, self.settings)

    def mark_rows(self, state: State, graph: MeasuredGraph) -> None:
        super().mark_rows(state, graph)
        state.mark_components(graph.skeleton.parts[graph.skeleton.positions])

    def calibrate(self, state: State, graph: MeasuredGraph) -> Calibration | None:
        """A path has no direction, so the radii tell ancestors from the rest only where the roots lie innermost."""
        if graph.is_too_deep:
            return None
        calibration = calibrate(state, graph, self.settings)
        nodes, others = draw_pairs(graph, self.settings.seed + 1, _CHECKED_PAIRS)
        rows = state.rows()
        children = state.kv.vectors[rows[nodes]]
        ancestors = state.kv.vectors[rows[others[:, 0]]]
        is_believed = calibration.probabilities(children, ancestors, self.settings.space) > 0.5
        return calibration if is_believed.mean() > 0.5 else None

    def score_nodes(self, state: State, graph: MeasuredGraph, nodes: IntArray) -> NodeScores:
        """A node's distortion is the mean relative error of its paths: of all, and of those as short as its links."""
        points = state.kv.vectors[state.rows()]
        pairs = ScoredPairs(graph.skeleton, graph.skeleton.positions, points, self.settings.space)
        scale = current_scale(state.kv, graph.skeleton, self.settings) / graph.skeleton.unit
        distortions = np.full(len(nodes), np.nan)
        near_distortions = distortions.copy()
        for place, (node, paths, distances) in enumerate(pairs.of_sources(nodes)):
            is_apart = paths > 0
            if not is_apart.any():
                continue
            paths = paths[is_apart]
            errors = np.abs(distances[is_apart] / scale / paths - 1)
            distortions[place] = errors.mean()
            longest_link = graph.links.rows.take(np.array([node]), graph.links.lengths).max()
            is_near = paths <= max(longest_link, paths.min()) * (1 + 1e-9)  # a sum of lengths is rounded
            near_distortions[place] = np.minimum(errors[is_near], _WORST_NEAR_ERROR).mean()
        return {_DISTORTION: distortions, _NEAR_DISTORTION: near_distortions}

    def update_fault(self, state: State, graph: MeasuredGraph) -> str | None:
        if state.kv.scale is None or has_room(graph.skeleton, state.kv.scale, self.settings):
            return None
        return "the longest paths would not fit in the ball at the model's scale, and would come out short"

    def is_trained(self, state: State) -> bool:
        return state.kv.scale is not None

    def compare(self, before: MeasuredGraph, after: MeasuredGraph, old_of: IntArray) -> Comparison:
        return compare_paths(before, after, old_of)

    def place_changed(self, state: State, graph: MeasuredGraph, comparison: Comparison) -> BoolArray:
        is_held = comparison.is_kept | state.frozen
        is_placed = comparison.is_placed | state.frozen
        if np.count_nonzero(is_held) < 2:
            # A scale needs two points to hold it. With fewer, as when the lengths have a new unit, all starts afresh.
            is_placed = is_held
            state.kv.scale = None
        if not is_placed.all():
            state.kv.vectors[~is_placed] = self.added_points(graph, state.kv.vectors, is_placed)
        return is_held

    def infer_row(self, state: State, graph: MeasuredGraph, leaf: Leaf, epochs: int | None = None) -> FloatArray:
        return solve_leaf(state, graph.skeleton, leaf.parents, self.settings, epochs)
