"""Adam on each free node's offset from its parent, so that subtrees move whole. See cython_src/distances.pxi."""

import numpy as np

from ...core import kernels
from ...core.aliases import FloatArray, IntArray
from ...core.threads import LARGEST_CHUNK, ThreadPool, split
from ...training.arguments import Settings
from . import half_space

BETA1 = 0.9  # the decays of Adam's moments; a run has only hundreds of steps
BETA2 = 0.99
_HEIGHT_RATE = 0.5  # the rate of the one height, beside that of all the other coordinates together
_LONGEST_STEP = 1.0  # times the rate; on a longer branch a step is a turn, whatever the length
_SMALLEST_SHARE = 2e4  # numbers in the rows; fewer are not worth a thread
_READS = 50  # of each number in a step


class Subtrees:
    """The working copy of the points, and the forces on them, with a row for each position.

    Args:
        points: The start.
        free: The positions that move. A free parent comes before its children.
        parent: The position from which each hangs.
        branches: A length for each of `free`. It sets that of the steps, so 0 holds an offset as it is.
        settings: The model's.
    """

    def __init__(
        self, points: FloatArray, free: IntArray, parent: IntArray, branches: FloatArray, settings: Settings
    ) -> None:
        self.free = free
        self.points = half_space.to_rows(points, settings.space)
        self.forces = kernels.aligned_zeros(*self.points.shape)
        self._parent = parent
        self._branches = branches
        self._settings = settings
        self._lowest_height = np.exp(-half_space.largest_radius(settings))

        width = self.points.shape[1]
        self.shares = split(np.full(len(free), width), settings.workers, _SMALLEST_SHARE, LARGEST_CHUNK / _READS)
        self._chunks = [chunk for share in self.shares for chunk in share]

        self._offsets = self._measure_offsets()
        self._mean_gradients = kernels.aligned_zeros(len(free), width)
        self._mean_squares = np.zeros((len(free), 2))  # of the gradient by position, and of that by height
        self._steps = 0

    def _measure_offsets(self) -> FloatArray:
        """An offset is in units of the parent's height, and ends in the logarithm of the ratio of the heights."""
        offsets = kernels.aligned_zeros(len(self.free), self.points.shape[1])
        for chunk in self._chunks:
            children = self.points[self.free[chunk]]
            parents = self.points[self._parent[self.free[chunk]]]
            offsets[chunk] = (children - parents) / parents[:, -1:]
            offsets[chunk, -1] = np.log(children[:, -1] / parents[:, -1])
        shares_parents_point = (self._branches == 0) & (self._parent[self.free] > 0)
        offsets[shares_parents_point] = 0
        return offsets

    def corrected_rate(self, rate: float) -> float:
        """Return the rate for the next step, with Adam's correction for the bias of its young moments."""
        step = self._steps + 1
        return rate * (1 - BETA2**step) ** 0.5 / (1 - BETA1**step)

    def step(self, pool: ThreadPool, rate: float, scale: float, stretch: float = 1.0) -> None:
        """Follow the forces and clear them. Then make every offset `stretch` times as long."""
        rate = self.corrected_rate(rate)

        def step_offsets(_: int, chunk: slice) -> None:
            kernels.active.step_offsets(
                self.points,
                self.forces,
                self._offsets[chunk],
                self._mean_gradients[chunk],
                self._mean_squares[chunk],
                self.free[chunk],
                self._parent,
                self._branches[chunk],
                scale,
                _LONGEST_STEP,
                rate,
                rate * _HEIGHT_RATE,
                BETA1,
                BETA2,
                stretch,
                self._settings.space.is_flat,
            )

        for chunk in reversed(self._chunks):
            kernels.active.gather_forces(self.points, self.forces, self.free[chunk], self._parent)
        pool.run(step_offsets, self.shares)
        for chunk in self._chunks:
            kernels.active.place_nodes(
                self.points, self._offsets[chunk], self.free[chunk], self._parent, self._lowest_height
            )
        self._steps += 1

    def free_points(self) -> FloatArray:
        """Return the points of the free nodes, in the space's own coordinates."""
        points = np.empty((len(self.free), self._settings.size), self._settings.dtype)
        for chunk in self._chunks:
            points[chunk] = half_space.to_points(self.points[self.free[chunk]], self._settings)
        return points
