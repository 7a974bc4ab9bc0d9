"""The base of the trainers whose kernels take a node at a time, with its positives and its negatives."""

import logging
from typing import Any

import numpy as np

from ...core import kernels
from ...core.aliases import FloatArray, IntArray
from ...core.threads import ThreadPool, in_blocks
from ...training.arguments import Settings
from ...training.loop import Trainer
from ...training.state import State
from .ordering import Ordering

logger = logging.getLogger(__name__)
# Beta 1, beta 2 and epsilon. The moments decay quickly, as a run has few steps. Epsilon is large, so that the tiny
# gradient of a well-placed node is not scaled up to a full step.
ADAM = np.array([0.8, 0.9, 0.1])
MIN_DERIVATIVE = 1e-3  # most negatives are far and weigh less than this, and skipping them saves their writes
SMALLEST_SHARE = 4e5  # numbers read; less is not worth waking a thread


def moments_for(count: int, size: int) -> FloatArray:
    """Return Adam's moments for nodes that have taken no step. cython_src/descent.pxi says what a row holds."""
    return np.zeros((count, kernels.padded_width(size) + 3), np.float32)


class BatchTrainer(Trainer):
    """Holds the working copy of the points, in the order of training, and divides the nodes among the workers."""

    def __init__(self, state: State, settings: Settings, ordering: Ordering, member_counts: IntArray) -> None:
        """`member_counts` has the most positives and negatives that each node meets in one step."""
        self.state = state
        self.settings = settings
        self.ordering = ordering
        self.member_counts = member_counts
        self._first_pass = state.passes
        reads = int(member_counts[ordering.queries].sum()) * kernels.padded_width(settings.size)
        self.workers = max(1, min(settings.workers, int(reads / SMALLEST_SHARE)))
        self.points = self._copy_points()
        self.pair_count = max(1, int(ordering.ancestors.lengths[ordering.queries].sum()))

    def _copy_points(self) -> FloatArray:
        vectors = self.state.kv.vectors
        rows = self.state.rows()[self.ordering.order]
        points = kernels.aligned_zeros(len(rows), kernels.padded_width(self.settings.size))

        def copy(block: slice) -> None:
            kernels.fill_padded_rows(points[block], vectors.take(rows[block], axis=0), self.settings.space.is_flat)

        in_blocks(copy, len(points), points.shape[1], self.workers)
        return points

    def ranking_batches(self) -> list[Any]:
        """Return a `Batch` of cython_src/loss.pxi for each worker."""
        ordering = self.ordering
        return [
            kernels.active.Batch(
                self.points,
                ordering.ancestors.starts,
                ordering.ancestors.targets,
                ordering.direct,
                ordering.weights,
                int(self.member_counts.max()),
                MIN_DERIVATIVE,
            )
            for _ in range(self.workers)
        ]

    def begin_pass(self) -> int:
        """Count a pass over the nodes, and return its seed."""
        self.state.passes += 1
        return self.settings.seed_for(self.state.passes)

    def burn_in(self, pool: ThreadPool) -> None:
        if self.state.burnt_in:
            return
        for epoch in range(1, self.settings.burn_in + 1):
            loss = self.burn_in_epoch(pool)
            logger.debug("burn-in epoch %d of %d: loss %.4g", epoch, self.settings.burn_in, loss)
        self.state.burnt_in = True

    def burn_in_epoch(self, pool: ThreadPool) -> float:
        return self.epoch(pool, self.settings.burn_in_alpha, start=0, stop=0)

    def write_back(self) -> None:
        kv = self.state.kv
        free = slice(self.ordering.first_free, None)
        rows = self.state.rows()[self.ordering.order[free]]
        vectors = kv.writable_vectors()
        points = self.points[free, : self.settings.size]

        def copy(block: slice) -> None:
            vectors[rows[block]] = points[block]

        in_blocks(copy, len(points), points.shape[1], self.workers)
        if self.state.passes > self._first_pass:
            kv.scale = None  # if another method left path lengths, they are gone
