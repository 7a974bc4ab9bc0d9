"""Adam's step, in which each node takes its subtree along. See cython_src/descent.pxi.

Near the rim a node cannot move sideways without leaving its descendants behind, so they turn with it.
"""

import numpy as np

from ...core import kernels
from ...core.aliases import BoolArray, FloatArray
from ...core.ball import aperture_of
from ...core.threads import ThreadPool, split
from ...core.tree_layout import LONG_PATH, heavy_paths
from ...training.arguments import Settings
from ..ranking.batch_trainer import ADAM, moments_for
from ..ranking.ordering import Ordering

_DESCENDANT_VOLUME = 30.0  # kept between a node and the rim for each descendant; binds only in a small ball
_ROOT_APERTURE = 0.999  # as good as the centre, but with a direction
_SMALLEST_STEP_SHARE = 2e4  # numbers in the rows that step; fewer are not worth a thread
_LARGEST_STEP_CHUNK = 5e4  # a step reads its rows three times, and so many stay in the cache
_SMALLEST_FOLLOWING_SHARE = 1e5  # likewise for the rows that only follow, which is less work


class SubtreeAdam:
    """Moves the working copy of the points, whose rows are in the order of `ordering`."""

    def __init__(self, points: FloatArray, ordering: Ordering, settings: Settings, offset_weight: float) -> None:
        self._points = points
        self._ordering = ordering
        self._settings = settings
        self._offset_weight = offset_weight
        self.moments = moments_for(len(points), settings.size)

        # Nothing follows a sole root, as turning that would only spin the whole ball.
        is_root = ordering.parent < 0
        is_sole_root = is_root & (np.count_nonzero(is_root) == 1)
        self._followed_parent = np.where(is_sole_root[ordering.parent], -1, ordering.parent).astype(np.int32)
        upper_ancestors = ordering.upper_ancestors
        is_following = (upper_ancestors >= ordering.first_free) & ~is_sole_root[upper_ancestors]
        self._low_nodes = np.arange(ordering.first_low, len(ordering), dtype=np.int32)[is_following]
        self._upper_ancestors = upper_ancestors[is_following]

        self._rim_aperture = aperture_of(settings.max_norm)
        self._min_apertures = self._find_min_apertures(is_sole_root)
        # The steps of a long path's nodes add up along it, as those of a random walk do.
        _, path_lengths = heavy_paths(ordering.parent, ordering.sizes, settings.size)
        self._step_scales = (np.maximum(1, 2 * path_lengths / LONG_PATH) ** -0.5).astype(np.float32)

    def _find_min_apertures(self, is_sole_root: BoolArray) -> FloatArray:
        """Return how narrow each node's cone may get, and so how near the rim it may lie."""
        volumes = 1 + _DESCENDANT_VOLUME * (self._ordering.sizes - 1.0)
        apertures = self._rim_aperture * volumes ** (1 / (self._settings.size - 1))
        if apertures.max() > 0.5:  # all cannot fit anyway
            apertures[:] = self._rim_aperture
        apertures[is_sole_root] = _ROOT_APERTURE  # `is_a` and the plots take a radius for the distance from it
        return apertures

    def shares(self, nodes: range, workers: int) -> list[list[slice]]:
        """Divide these nodes among the workers, in whole subtrees."""
        tops = nodes.start + np.flatnonzero(self._followed_parent[nodes.start : nodes.stop] < nodes.start)
        cuts = np.append(tops, nodes.stop)
        costs = np.diff(cuts) * self._points.shape[1]
        shares = split(costs, workers, _SMALLEST_STEP_SHARE, _LARGEST_STEP_CHUNK)
        return [[slice(cuts[chunk.start], cuts[chunk.stop]) for chunk in share] for share in shares]

    def step(self, nodes: slice, gradients: FloatArray, angular_rate: float, radial_rate: float) -> None:
        """Move some nodes against their gradients, and clear those."""
        if self._settings.space.is_flat:
            kernels.active.descend_flat(
                self._points, gradients, self.moments, nodes.start, nodes.stop, angular_rate, ADAM
            )
            return
        kernels.active.descend(
            self._points,
            gradients,
            self.moments,
            nodes.start,
            nodes.stop,
            angular_rate,
            ADAM,
            self._followed_parent,
            radial_rate,
            self._offset_weight,
            self._min_apertures,
            self._step_scales,
        )

    def follow_upper_nodes(self, upper_before: FloatArray, workers: int) -> None:
        """Move the low nodes as their upper ancestors have moved since those were at `upper_before`."""

        def follow(_: int, chunk: slice) -> None:
            kernels.active.follow_ancestors(
                self._points,
                upper_before,
                self._ordering.first_free,
                self._low_nodes[chunk],
                self._upper_ancestors[chunk],
                self._rim_aperture,
            )

        costs = np.full(len(self._low_nodes), self._points.shape[1])
        with ThreadPool(workers) as pool:  # a new one, as that of the run does no more work after Ctrl-C
            pool.run(follow, split(costs, workers, _SMALLEST_FOLLOWING_SHARE, np.inf))
