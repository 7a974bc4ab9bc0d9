"""What the default method's trainers share. A pass sums the gradient of many nodes' losses, and then takes one step."""

import numpy as np

from ...core import kernels
from ...core.adjacency import inverse
from ...core.aliases import IntArray
from ...training.arguments import Settings
from ...training.state import State
from ..ranking.batch_trainer import BatchTrainer
from ..ranking.ordering import Ordering
from .subtree_adam import SubtreeAdam


class AdamTrainer(BatchTrainer):
    """Holds the workers' gradients. Adam's moments and each node's hard negatives last from one run to the next."""

    def __init__(
        self,
        state: State,
        settings: Settings,
        ordering: Ordering,
        member_counts: IntArray,
        hard_negatives: int,
        offset_weight: float,
    ) -> None:
        super().__init__(state, settings, ordering, member_counts)
        self._positions = inverse(ordering.order)
        self.gradients = kernels.aligned_zeros(self.workers, *self.points.shape)
        self.adam = SubtreeAdam(self.points, ordering, settings, offset_weight)
        themselves = np.arange(len(ordering), dtype=np.int32)
        self.hard_negatives = np.repeat(themselves[:, None], hard_negatives, axis=1)
        if "moments" in state.optimiser:
            self._resume()

    def _resume(self) -> None:
        """Take up the moments and the hard negatives that `write_back` left."""
        self.adam.moments[self._positions] = self.state.optimiser["moments"]
        slots = self.hard_negatives.shape[1]
        negatives = np.asarray(self.state.optimiser["hard_negatives"][:, :slots], np.int32)
        self.hard_negatives[self._positions, : negatives.shape[1]] = self._positions[negatives]

    def write_back(self) -> None:
        # Fresh zeros take no memory until they are written, which leaves room for the copies below.
        self.gradients = kernels.aligned_zeros(*self.gradients.shape)
        super().write_back()
        hard_negatives = self.ordering.order[self.hard_negatives[self._positions]]
        moments = self.adam.moments.take(self._positions, axis=0)
        self.state.optimiser = {"moments": moments, "hard_negatives": hard_negatives}
