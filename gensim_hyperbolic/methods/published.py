"""The method of Nickel and Kiela (2017): Riemannian SGD on a plain softmax over uniform negatives."""

import numpy as np

from ..core import kernels
from ..core.graph import Graph
from ..core.spaces import Space
from ..core.threads import ThreadPool
from ..training.arguments import Defaults, Settings
from ..training.loop import Trainer
from ..training.state import State
from .ranking import RankingMethod
from .ranking.batch_trainer import BatchTrainer
from .ranking.ordering import order_nodes


class PublishedMethod(RankingMethod):
    @staticmethod
    def defaults(size: int, space: Space, directed: bool) -> Defaults:
        # From a random start, a long burn-in and many negatives keep the subtrees from tangling.
        return Defaults(negative=50, epsilon=1e-5, burn_in=30, init="random")

    def default_epochs(self, graph: Graph) -> int:
        return 300  # five times as many add only 0.01 to the nouns' MAP

    def trainer(self, state: State, graph: Graph) -> Trainer:
        return SgdTrainer(state, graph, self.settings)


class SgdTrainer(BatchTrainer):
    """Takes one step for each node in an epoch, in a random order."""

    def __init__(self, state: State, graph: Graph, settings: Settings) -> None:
        ordering = order_nodes(graph, state.frozen)
        super().__init__(state, settings, ordering, ordering.ancestors.lengths + settings.negative)
        self.batches = self.ranking_batches()
        self._shares = self.shares(self.ordering.queries, self.workers)
        for batch in self.batches:
            batch.squared_euclidean = settings.space.is_flat

    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        seed = self.begin_pass()
        nodes = np.random.default_rng(seed).permutation(self.ordering.queries)
        progress = (start + stop) / 2
        rate = alpha * min(1, 2 * (1 - progress))  # it falls over the second half, so that the points settle

        def take_steps(worker: int, chunk: slice) -> float:
            return kernels.active.sgd_steps(
                self.batches[worker],
                self.points,
                nodes[chunk],
                self.ordering.first_free,
                self.settings.negative,
                rate,
                self.settings.max_norm,
                seed,
            )

        return sum(pool.run(take_steps, self._shares)) / self.pair_count
