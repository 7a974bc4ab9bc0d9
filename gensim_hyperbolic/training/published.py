"""The method of Nickel and Kiela (2017): Riemannian SGD on a plain softmax over uniform negatives."""

import numpy as np

from ..core import kernels
from ..core.threads import Crew
from .ordering import Plan
from .settings import Progress, Settings
from .trainer import Trainer

EPOCHS = 300


class Sgd(Trainer):
    def __init__(self, plan: Plan, vectors: np.ndarray, settings: Settings, progress: Progress) -> None:
        super().__init__(plan, vectors, settings, progress, settings.negative)
        self._shares = self.shares(plan.queries, self.workers)
        for batch in self.batches:
            batch.squared = settings.flat

    def epoch(self, crew: Crew, alpha: float, start: float, stop: float) -> float:
        seed, rate = self.next_seed(), alpha * min(1, 2 * (1 - (start + stop) / 2))
        nodes = np.random.default_rng(seed).permutation(self.plan.queries)

        def step(worker: int, chunk: slice) -> float:
            return kernels.active.sgd_steps(
                self.batches[worker], self.points, nodes[chunk], self.plan.first_free,
                self.settings.negative, rate, self.settings.rim, seed,
            )  # fmt: skip

        return sum(crew.run(step, self._shares)) / self.pairs

    def keep_state(self) -> None:
        """There is none but the counts."""
