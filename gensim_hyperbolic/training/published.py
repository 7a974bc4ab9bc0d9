"""The method of Nickel and Kiela (2017): Riemannian SGD on a plain softmax over uniform negatives."""

from typing import Any

import numpy as np

from ..core import kernels
from ..core.graph import Graph
from ..core.spaces import Space
from ..core.threads import ThreadPool
from .arguments import Settings
from .graph_method import GraphMethod
from .ordering import order_nodes
from .state import State


class Published(GraphMethod):
    @staticmethod
    def defaults(size: int, space: Space, directed: bool) -> dict[str, Any]:
        """From a random start, a long burn-in and many negatives keep the subtrees from tangling."""
        return {"negative": 50, "epsilon": 1e-5, "burn_in": 30, "init": "random"}

    @staticmethod
    def default_epochs(graph: Graph, settings: Settings) -> int:
        return 300  # five times as many add only 0.01 to the nouns' MAP

    def __init__(self, state: State, graph: Graph, settings: Settings) -> None:
        super().__init__(state, graph, settings, order_nodes(graph, state.frozen), settings.negative)
        self._shares = self.shares(self.ordering.queries, self.workers)
        for batch in self.batches:
            batch.squared_euclidean = settings.space.is_flat

    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        seed, rate = self.next_seed(), alpha * min(1, 2 * (1 - (start + stop) / 2))  # falling, so that points settle
        nodes = np.random.default_rng(seed).permutation(self.ordering.queries)

        def step(worker: int, chunk: slice) -> float:
            return kernels.active.sgd_steps(
                self.batches[worker], self.points, nodes[chunk], self.ordering.first_free,
                self.settings.negative, rate, self.settings.max_norm, seed,
            )  # fmt: skip

        return sum(pool.run(step, self._shares)) / self.pairs
