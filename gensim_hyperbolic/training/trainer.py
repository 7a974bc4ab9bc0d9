"""What the two methods share: the working copy of the points, and a batch for each worker."""

from abc import ABC, abstractmethod

import numpy as np

from ..core import kernels
from ..core.padding import padded
from ..core.threads import Crew, split
from .ordering import Plan
from .settings import Progress, Settings

# In numbers read. Less than the first is not worth a thread, and the second takes about 50 ms.
_SMALLEST_SHARE = 1.5e5
_LARGEST_CHUNK = 5e7


class Trainer(ABC):
    def __init__(self, plan: Plan, vectors: np.ndarray, settings: Settings, progress: Progress, negatives: int) -> None:
        """`vectors` has a row for each place in the plan, and `negatives` bounds those of one node."""
        self.plan, self.settings, self.progress = plan, settings, progress
        self.points = padded(vectors, settings.flat)
        self._negatives = negatives
        self.workers = len(self.shares(plan.queries, settings.workers))
        rows = plan.ancestors
        capacity = int(rows.lengths.max()) + negatives
        self.batches = [
            kernels.active.Batch(self.points, rows.starts, rows.targets, plan.roles, plan.weights, capacity)
            for _ in range(self.workers)
        ]
        self.pairs = max(1, int(rows.lengths[plan.queries].sum()))

    def shares(self, nodes: np.ndarray, workers: int) -> list[list[slice]]:
        costs = (self.plan.ancestors.lengths[nodes] + self._negatives) * self.points.shape[1]
        return split(costs, workers, _SMALLEST_SHARE, _LARGEST_CHUNK)

    def next_seed(self) -> int:
        self.progress.passes += 1
        return self.settings.seed_for(self.progress.passes)

    @abstractmethod
    def epoch(self, crew: Crew, alpha: float, start: float, stop: float) -> float:
        """Train from `start` to `stop` on a schedule that runs from 0 to 1, and return the loss for each pair."""

    def burn_in(self, crew: Crew) -> float:
        """An epoch at the burn-in's rate."""
        return self.epoch(crew, self.settings.burn_in_alpha, 0, 0)

    @abstractmethod
    def keep_state(self) -> None:
        """Put in `progress` whatever the next call needs."""
