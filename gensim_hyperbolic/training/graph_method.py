"""What the methods for graphs share: the working copy of the points, a batch for each worker, and the burn-in."""

import logging
from abc import abstractmethod
from functools import partial
from typing import Any

import numpy as np

from ..core import kernels
from ..core.graph import Graph
from ..core.spaces import Space
from ..core.threads import LARGEST_CHUNK, ThreadPool, split
from . import start
from .arguments import Settings
from .calibrate import calibrate
from .loop import Method
from .ordering import Ordering
from .state import State

logger = logging.getLogger(__name__)
MIN_DERIVATIVE = 1e-3  # most negatives are far and weigh less than this, and skipping them saves their writes
_SMALLEST_SHARE = 1.5e5  # numbers read; less is not worth a thread


class GraphMethod(Method):
    """A method gives its defaults, its start and one epoch."""

    settings: Settings
    first_points, added_points = staticmethod(start.first_points), staticmethod(start.added_points)

    @staticmethod
    @abstractmethod
    def defaults(size: int, space: Space, directed: bool) -> dict[str, Any]:
        """`negative`, `epsilon`, `burn_in` and `init`, for a user who gives none."""

    @staticmethod
    @abstractmethod
    def default_epochs(graph: Graph, settings: Settings) -> int: ...

    @classmethod
    def update_epochs(cls, graph: Graph, settings: Settings, free: int) -> int:
        """For the nodes that a new release has changed, among frozen ones."""
        return cls.default_epochs(graph, settings)

    @staticmethod
    def promises_fit(settings: Settings) -> bool:
        """Whether a poor reconstruction is worth a warning. That of a baseline is no news."""
        return False

    def __init__(self, state: State, graph: Graph, settings: Settings, ordering: Ordering, negatives: int) -> None:
        """A subclass takes the first three, and says in what order to train and how many negatives a node meets."""
        self.state, self.graph, self.settings = state, graph, settings
        self.ordering, self._negatives = ordering, negatives
        self.points = kernels.padded_rows(
            state.kv.vectors.take(state.rows()[ordering.order], axis=0), settings.space.is_flat
        )
        self.workers, rows = len(self.shares(ordering.queries, self.settings.workers)), ordering.ancestors
        shared = self.points, rows.starts, rows.targets, ordering.roles, ordering.weights
        capacity = int(rows.lengths.max()) + negatives
        self.batches = [kernels.active.Batch(*shared, capacity, MIN_DERIVATIVE) for _ in range(self.workers)]
        self.pairs = max(1, int(rows.lengths[ordering.queries].sum()))

    def shares(self, nodes: np.ndarray, workers: int) -> list[list[slice]]:
        costs = (self.ordering.ancestors.lengths[nodes] + self._negatives) * self.points.shape[1]
        return split(costs, workers, _SMALLEST_SHARE, LARGEST_CHUNK)

    def next_seed(self) -> int:
        self.state.passes += 1
        return self.settings.seed_for(self.state.passes)

    def burn_in(self, pool: ThreadPool) -> None:
        for epoch in range(0 if self.state.burnt_in else self.settings.burn_in):
            loss = self.epoch(pool, self.settings.burn_in_alpha, 0, 0)
            logger.debug("burn-in epoch %d of %d: loss %.4g", epoch + 1, self.settings.burn_in, loss)
        self.state.burnt_in = True

    def write_back(self) -> None:
        state, free = self.state, slice(self.ordering.first_free, None)
        state.kv.writable_vectors()[state.rows()[self.ordering.order[free]]] = self.points[free, : self.settings.size]
        state.kv.calibration = partial(calibrate, state, self.graph, self.settings)
