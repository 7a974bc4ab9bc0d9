"""The default method: a start that has the graph's shape, and then Adam on a sharp ranking loss."""

import numpy as np

from ...core.aliases import BoolArray, FloatArray
from ...core.graph import Graph
from ...core.spaces import Space
from ...training.arguments import Defaults
from ...training.graph_method import Comparison
from ...training.loop import Trainer
from ...training.state import State
from ..ranking import RankingMethod
from ..ranking.fit_check import describe_poor_fit
from . import networks
from .hierarchy_trainer import HierarchyTrainer
from .recipe import recipe_for

_USUAL_UPDATE = 2000  # nodes; an update of this many takes the usual epochs
_UPDATE_EPOCHS = 12  # at least, as changed nodes do not start from a layout


class TunedMethod(RankingMethod):
    depends_on_timing = False

    @staticmethod
    def defaults(size: int, space: Space, directed: bool) -> Defaults:
        # A tree's layout leaves few negatives too near. Any other start leaves many.
        negative = 10 if directed and not space.is_flat else 30
        epsilon = 1e-14 if size == 2 else 1e-12  # the disk has only depth to make room with
        return Defaults(negative=negative, epsilon=epsilon, burn_in=0, init="layout")

    def first_points(self, graph: Graph) -> FloatArray:
        if not graph.is_hierarchy and self.settings.init == "layout":
            return networks.averaged_points(graph, self.settings, networks.recipe_for(graph, self.settings))
        return super().first_points(graph)

    def default_epochs(self, graph: Graph) -> int:
        if graph.is_hierarchy:
            return recipe_for(graph, self.settings).epochs
        return networks.recipe_for(graph, self.settings).epochs

    def trainer(self, state: State, graph: Graph) -> Trainer:
        if graph.is_hierarchy:
            return HierarchyTrainer(state, graph, self.settings, recipe_for(graph, self.settings, state.frozen))
        return networks.NetworkTrainer(state, graph, self.settings, networks.recipe_for(graph, self.settings))

    def training_warning(self, state: State, graph: Graph) -> str | None:
        if self.settings.space.is_flat:  # the poor fit of a baseline is no news
            return None
        return describe_poor_fit(state, graph, self.settings)

    def place_changed(self, state: State, graph: Graph, comparison: Comparison) -> BoolArray:
        is_held = super().place_changed(state, graph, comparison)
        if "moments" in state.optimiser:  # a node that starts again forgets its momentum
            state.optimiser["moments"] = state.optimiser["moments"] * is_held[:, None]
        return is_held

    def update_epochs(self, graph: Graph, free_count: int) -> int:
        # Few nodes can afford more epochs, and many gain little by them.
        usual_epochs = max(_UPDATE_EPOCHS, self.default_epochs(graph))
        return round(usual_epochs * float(np.clip(_USUAL_UPDATE / free_count, 0.6, 2)))
