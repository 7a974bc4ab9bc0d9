"""What the default method's trainers share. A pass sums the gradient of many nodes' losses, and then takes one step."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...core import kernels
from ...core.aliases import FloatArray, IntArray
from ...core.threads import ThreadPool, in_blocks
from ...training.arguments import Settings
from ...training.state import State
from ..ranking.batch_trainer import BatchTrainer
from ..ranking.ordering import Ordering
from .passes import NodeChunk, Round, plan_rounds
from .subtree_adam import SubtreeAdam


@dataclass(frozen=True)
class Pass:
    """Whose losses are summed, which nodes move, and how the workers share that."""

    rounds: list[Round]
    step_shares: list[list[slice]]
    sums: Any  # the `GradientSums` of cython_src/gradient_sums.pxi
    losses: FloatArray


class AdamTrainer(BatchTrainer):
    """Holds the gradients. Adam's moments and each node's hard negatives last from one run to the next."""

    batches: list[Any]  # a subclass makes one of its loss for each worker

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
        self.gradients = kernels.aligned_zeros(*self.points.shape)
        self._plans: list[Pass] = []
        self.adam = SubtreeAdam(self.points, ordering, settings, offset_weight)
        themselves = np.arange(len(ordering), dtype=np.int32)
        self.hard_negatives = np.repeat(themselves[:, None], hard_negatives, axis=1)
        if "moments" in state.optimiser:
            self._resume()

    def _resume(self) -> None:
        """Take up the moments and the hard negatives that `write_back` left."""
        positions = self.ordering.positions
        self.adam.moments[positions] = self.state.optimiser["moments"]
        slots = self.hard_negatives.shape[1]
        negatives = np.asarray(self.state.optimiser["hard_negatives"][:, :slots], np.int32)
        self.hard_negatives[positions, : negatives.shape[1]] = positions[negatives]

    def plan_pass(self, moved: range) -> Pass:
        """Plan a pass that moves these nodes. No later node has its loss summed."""
        queries = self.ordering.queries[self.ordering.queries < moved.stop]
        losses = np.zeros(len(queries))
        width = self.points.shape[1]
        is_tree = bool(self.ordering.parent.max() >= 0)
        rounds = plan_rounds(queries, losses, self.member_counts[queries], moved, width, self.workers, is_tree)
        capacity = max((round_.pair_count for round_ in rounds), default=0)
        sums = kernels.active.GradientSums(self.points, self.gradients, moved.start, capacity)
        self._plans.append(Pass(rounds, self.adam.shares(moved, self.workers), sums, losses))
        return self._plans[-1]

    def sum_gradients(self, pool: ThreadPool, plan: Pass, negatives: Any, add_gradients: Callable[..., int]) -> float:
        """Sum the gradient of the plan's losses with a kernel of cython_src/gradients.pxi, and return their sum."""
        negatives.begin_pass(self.begin_pass())

        def add_to_nodes(worker: int, chunk: NodeChunk) -> tuple[int, int]:
            batch = self.batches[worker]
            stop = add_gradients(batch, negatives, plan.sums, chunk.first_pair, chunk.nodes, chunk.losses)
            return chunk.first_pair, stop

        def add_to_members(runs: IntArray, _worker: int, rows: range) -> None:
            plan.sums.add_to_members(runs, rows.start, rows.stop)

        for round_ in plan.rounds:
            runs = np.array(pool.run(add_to_nodes, round_.node_shares), np.int64)
            pool.run(partial(add_to_members, runs), round_.row_shares)
        return float(plan.losses.sum())

    def step(self, pool: ThreadPool, plan: Pass, angular_rate: float, radial_rate: float) -> None:
        def step_chunk(_worker: int, nodes: slice) -> None:
            self.adam.step(nodes, self.gradients, angular_rate, radial_rate)

        pool.run(step_chunk, plan.step_shares)

    def write_back(self) -> None:
        super().write_back()
        # The gradients are 0 between passes. A new array takes no memory until it is used, which makes room.
        self.gradients = kernels.aligned_zeros(*self.points.shape)
        for plan in self._plans:
            plan.sums.gradients = self.gradients

        order = self.ordering.order
        positions = self.ordering.positions
        moments = np.empty_like(self.adam.moments)
        hard_negatives = np.empty_like(self.hard_negatives)

        def copy(nodes: slice) -> None:
            moments[nodes] = self.adam.moments.take(positions[nodes], axis=0)
            hard_negatives[nodes] = order.take(self.hard_negatives.take(positions[nodes], axis=0))

        in_blocks(copy, len(order), moments.shape[1] + hard_negatives.shape[1], self.workers)
        self.state.optimiser = {"moments": moments, "hard_negatives": hard_negatives}
