"""Adam on each free node's offset from its parent, so that subtrees move whole. See cython_src/distances.pxi."""

import numpy as np

from ...core import kernels
from ...core.threads import LARGEST_CHUNK, ThreadPool, split
from ..arguments import Settings
from . import half_space

BETA1, BETA2 = 0.9, 0.99  # a run has only hundreds of steps
_RISING = 0.5  # the rate of the one height, beside that of all the other coordinates together
_LONGEST_STEP = 1.0  # times the rate; on a longer branch a step is a turn, whatever the length
_SMALLEST_SHARE = 2e4  # numbers in the rows; fewer are not worth a thread
_READS = 50  # of each number in a step


class Subtrees:
    """`points` and `forces` have a row for each position. A free parent comes before its children."""

    def __init__(
        self, points: np.ndarray, free: np.ndarray, parent: np.ndarray, branches: np.ndarray, settings: Settings
    ) -> None:
        """`branches` has a length for each of `free`. It sets that of the steps, so 0 holds an offset as it is."""
        self.free, self._parent, self._branches, self._settings = free, parent, branches, settings
        self.points = half_space.to_rows(points, settings.space)
        self.forces = kernels.aligned_zeros(*self.points.shape)
        self._offsets, self._means = (kernels.aligned_zeros(len(free), self.points.shape[1]) for _ in range(2))
        self._squares, self._steps = np.zeros((len(free), 2)), 0
        costs = np.full(len(free), self.points.shape[1])
        self.shares = split(costs, settings.workers, _SMALLEST_SHARE, LARGEST_CHUNK / _READS)
        self._chunks = [chunk for share in self.shares for chunk in share]
        for chunk in self._chunks:
            own, above = self.points[free[chunk]], self.points[parent[free[chunk]]]
            self._offsets[chunk] = (own - above) / above[:, -1:]
            self._offsets[chunk, -1] = np.log(own[:, -1] / above[:, -1])
        self._offsets[(branches == 0) & (parent[free] > 0)] = 0
        self._lowest = np.exp(-half_space.largest_radius(settings))

    def unbiased(self, rate: float) -> float:
        """The rate for the next step, with Adam's correction for its young moments."""
        return rate * (1 - BETA2 ** (self._steps + 1)) ** 0.5 / (1 - BETA1 ** (self._steps + 1))

    def step(self, pool: ThreadPool, rate: float, scale: float, stretch: float = 1.0) -> None:
        """Follow the forces and clear them. Then make every offset `stretch` times as long."""
        rate, active = self.unbiased(rate), kernels.active

        def step_chunk(_: int, chunk: slice) -> None:
            active.step_offsets(
                self.points, self.forces, self._offsets[chunk], self._means[chunk], self._squares[chunk],
                self.free[chunk], self._parent, self._branches[chunk], scale, _LONGEST_STEP, rate, rate * _RISING,
                BETA1, BETA2, stretch, self._settings.space.is_flat,
            )  # fmt: skip

        for chunk in reversed(self._chunks):
            active.gather_forces(self.points, self.forces, self.free[chunk], self._parent)
        pool.run(step_chunk, self.shares)
        for chunk in self._chunks:
            active.place_nodes(self.points, self._offsets[chunk], self.free[chunk], self._parent, self._lowest)
        self._steps += 1

    def free_points(self) -> np.ndarray:
        """In the space's own coordinates."""
        settings, points = self._settings, np.empty((len(self.free), self._settings.size), self._settings.dtype)
        for chunk in self._chunks:
            rows = self.points[self.free[chunk]]
            points[chunk] = half_space.to_points(rows, settings)
        return points
