"""The method for noisy pairs, as the rest of the package sees it."""

from collections.abc import Callable
from typing import NoReturn

import numpy as np

from ...core.adjacency import Adjacency
from ...core.aliases import BoolArray, FloatArray, IntArray
from ...core.graph import Graph, build_graph
from ...core.relations import Relations
from ...core.spaces import Space
from ...keyedvectors.calibration import Calibration
from ...keyedvectors.known_links import KnownLinks
from ...training.arguments import Defaults
from ...training.graph_method import Comparison, FitMeasure, GraphMethod, Leaf, NodeScores
from ...training.loop import Trainer
from ...training.progress import Progress
from ...training.state import State
from ..start import random_points
from .counts import CountedPairs, count_pairs
from .link_choice import pick_links
from .pair_trainer import PairTrainer, biases_of
from .scoring import weigh_evidence

_EPOCHS = 30
# Wrong pairs are not meant to fit, so the tolerances are wide.
_NEARER = FitMeasure("nearer", "the share of pairs that are nearer than a random pair", 1, 0.05, 0.1)


class NoisyMethod(GraphMethod[CountedPairs]):
    """Takes each pair as evidence, closes nothing, and finds the hierarchy that the evidence supports."""

    scored_nodes = 2000
    detects_kind = False

    # Training

    @staticmethod
    def defaults(size: int, space: Space, directed: bool) -> Defaults:
        if not directed:
            raise ValueError(
                'method="noisy" takes (narrower, broader) pairs, not the edges of an undirected network; '
                "use the default method for those, or pass directed=True (--directed) if the narrower comes first"
            )
        # Hardly any point has a norm above .95, so the limit need not be near the rim.
        return Defaults(negative=5, epsilon=1e-5, burn_in=0, init="random")

    def build_graph(self, links: Relations) -> CountedPairs:
        return count_pairs(links)

    def first_points(self, graph: CountedPairs) -> FloatArray:
        if self.settings.init != "random":
            raise ValueError('method="noisy" has no tree to lay out before it has trained; leave init out')
        return random_points(len(graph), self.settings, np.random.default_rng(self.settings.seed))

    def added_points(self, graph: CountedPairs, points: FloatArray, is_placed: BoolArray) -> FloatArray:
        return self.first_points(graph)[~is_placed]

    def default_epochs(self, graph: CountedPairs) -> int:
        return _EPOCHS

    def trainer(self, state: State, graph: CountedPairs) -> Trainer:
        return PairTrainer(state, graph, self.settings)

    def train(
        self,
        state: State,
        graph: CountedPairs,
        epochs: int,
        progress: Progress | None = None,
        read_alpha: Callable[[], float] | None = None,
    ) -> None:
        super().train(state, graph, epochs, progress, read_alpha)
        links = pick_links(graph, state.link_scorer(), self.settings.seed)
        state.kv.links = KnownLinks(state.nodes, links.sources, links.targets)

    def mark_rows(self, state: State, graph: CountedPairs) -> None:
        state.mark_sides(None)  # the links are not known until the points are

    # Judging the vectors

    def calibrate(self, state: State, graph: CountedPairs) -> Calibration:
        return weigh_evidence(graph, state.kv.vectors[state.rows()], biases_of(state), self.settings)

    def calibrate_later(self, state: State, graph: CountedPairs) -> None:
        super().calibrate_later(state, graph)
        state.mark_evidence_nodes()
        state.kv.links = None  # they were picked by the old scores

    def believed_graph(self, state: State, graph: CountedPairs) -> Graph:
        if not self.is_trained(state):
            raise ValueError("a hierarchy of noisy pairs is learnt, and this model is not trained; call train first")
        links = self._picked_links(state, graph)
        scores = state.link_scorer()(links.sources, links.targets)
        pairs = np.column_stack([links.sources, links.targets])
        return build_graph(Relations(state.nodes, pairs, scores), limit=self.settings.closure_limit)

    def _picked_links(self, state: State, graph: CountedPairs) -> Adjacency:
        if state.kv.links is None:  # the last run has not come to its end
            return pick_links(graph, state.link_scorer(), self.settings.seed)
        links, _ = state.kv.links.by_row(state.nodes)
        return links

    def score_nodes(self, state: State, graph: CountedPairs, nodes: IntArray) -> NodeScores:
        space = self.settings.space
        points = state.kv.vectors[state.rows()]
        pair_counts = graph.given.lengths[nodes]
        positions = np.repeat(np.arange(len(nodes)), pair_counts)
        children = points[nodes[positions]]
        parents = graph.given.take(nodes, graph.given.targets)
        others = np.random.default_rng(self.settings.seed).integers(len(graph), size=len(parents))
        is_nearer = space.distances(children, points[parents]) <= space.distances(children, points[others])
        shares = np.bincount(positions, is_nearer, len(nodes)) / np.maximum(1, pair_counts)
        return {_NEARER: np.where(pair_counts > 0, shares, np.nan)}

    # Updating

    def check_updatable(self) -> None:
        _refuse_update()

    def is_trained(self, state: State) -> bool:
        return state.kv.has_evidence()

    def compare(self, before: CountedPairs, after: CountedPairs, old_of: IntArray) -> Comparison:
        # Only pairs that are added to frozen nodes lead here. A pair is mere evidence, so none obliges a node to move.
        is_old = old_of >= 0
        return Comparison(is_moved=np.zeros(len(after), bool), is_kept=is_old, is_placed=is_old)

    def place_changed(self, state: State, graph: CountedPairs, comparison: Comparison) -> BoolArray:
        _refuse_update()

    def infer_row(self, state: State, graph: CountedPairs, leaf: Leaf, epochs: int | None = None) -> FloatArray:
        _refuse_update()


def _refuse_update() -> NoReturn:
    raise ValueError(
        "a model of noisy pairs cannot change a node and keep the rest, as each pair bears on the scores of others. "
        "Add pairs with build_vocab(pairs, update=True), and train. To edit the "
        "hierarchy, train a model on model.hierarchy.relations() (--hierarchy)"
    )
