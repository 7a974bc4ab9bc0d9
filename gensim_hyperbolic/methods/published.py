"""The method of Nickel and Kiela (2017): Riemannian SGD on a plain softmax, from a random start."""

import numpy as np

from ..core import kernels
from ..core.aliases import IntArray
from ..core.graph import Graph
from ..core.spaces import Space
from ..core.threads import LARGEST_CHUNK, ThreadPool, split
from ..training.arguments import Defaults, Settings
from ..training.loop import Trainer
from ..training.state import State
from .ranking import RankingMethod
from .ranking.batch_trainer import SMALLEST_SHARE, BatchTrainer
from .ranking.ordering import order_nodes


class PublishedMethod(RankingMethod):
    @staticmethod
    def defaults(size: int, space: Space, directed: bool) -> Defaults:
        # From a random start, a long burn-in and many negatives keep the subtrees from tangling.
        return Defaults(negative=50, epsilon=1e-5, burn_in=30, init="random")

    def default_epochs(self, graph: Graph) -> int:
        return 300  # the nouns' MAP is 0.81 after 60 and 0.87 after these, and five times as many add nothing

    def trainer(self, state: State, graph: Graph) -> Trainer:
        return SgdTrainer(state, graph, self.settings)


class SgdTrainer(BatchTrainer):
    """Takes one step for each node in an epoch, in a random order."""

    def __init__(self, state: State, graph: Graph, settings: Settings) -> None:
        ordering = order_nodes(graph, state.frozen)
        super().__init__(state, settings, ordering, ordering.ancestors.lengths + settings.negative)
        self.batches = self.ranking_batches()
        costs = self.member_counts[ordering.queries] * self.points.shape[1]
        self._shares = split(costs, self.workers, SMALLEST_SHARE, LARGEST_CHUNK)
        self.all_nodes = np.arange(len(ordering), dtype=np.int32)
        for batch in self.batches:
            batch.squared_euclidean = settings.space.is_flat

    def burn_in_epoch(self, pool: ThreadPool) -> float:
        """Draw each node as a negative as often as it is an ancestor, as the authors' code does.

        So the big subtrees part while all points are near the centre. Uniform negatives are mostly leaves, and let
        subtrees tangle for good: the nouns then stop at a MAP of 0.68.
        """
        return self._take_steps(pool, self.settings.burn_in_alpha, candidates=self.ordering.ancestors.targets)

    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        progress = (start + stop) / 2
        rate = alpha * min(1, 2 * (1 - progress))  # it falls over the second half, so that the points settle
        return self._take_steps(pool, rate, candidates=self.all_nodes)

    def _take_steps(self, pool: ThreadPool, rate: float, candidates: IntArray) -> float:
        """Take a step for each node, with negatives drawn from `candidates`, and return the mean loss of a pair."""
        seed = self.begin_pass()
        nodes = np.random.default_rng(seed).permutation(self.ordering.queries)

        def take_chunk(worker: int, chunk: slice) -> float:
            return kernels.active.sgd_steps(
                self.batches[worker],
                self.points,
                nodes[chunk],
                self.ordering.first_free,
                candidates,
                self.settings.negative,
                rate,
                self.settings.max_norm,
                seed,
            )

        return sum(pool.run(take_chunk, self._shares)) / self.pair_count
