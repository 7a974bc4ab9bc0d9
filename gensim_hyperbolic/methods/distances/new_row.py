"""The point of one new leaf. Its paths run through the whole graph, so it is fitted to a sample of all nodes."""

import numpy as np

from ...core import kernels
from ...core.aliases import FloatArray, IntArray
from ...core.ball import unit
from ...core.skeleton import Skeleton
from ...core.threads import ThreadPool
from ...training.arguments import Settings
from ...training.state import State
from .scale import current_scale
from .stress import LAST_SOFTNESS, stress_for
from .subtrees import Subtrees

_EPOCHS = 3
_STEPS = 20  # in an epoch
_RATE = 0.3  # a run can then travel nine links, as a leaf between far parents must
_ANCHORS = 200  # of the nearest, and as many drawn from all; more change the distortion by under a hundredth


def solve_leaf(
    state: State, skeleton: Skeleton, parents: IntArray, settings: Settings, epochs: int | None
) -> FloatArray:
    """Return the point of a leaf below these nodes, on links of the median length."""
    random = np.random.default_rng(settings.seed)
    scale = current_scale(state.kv, skeleton, settings)
    paths_from_parents = skeleton.paths(skeleton.positions[parents]).min(axis=0)
    paths = skeleton.median + paths_from_parents[skeleton.positions]
    count = min(_ANCHORS, len(paths))
    nearest = np.argpartition(paths, count - 1)[:count]
    anchors = np.concatenate([parents, nearest, random.choice(len(paths), count)])
    anchor_points = settings.space.query_points(state.kv.vectors[state.rows()[anchors]], settings.size)

    # The leaf has the last row, and hangs from the first.
    tangent = unit(random.normal(size=(1, settings.size))) * scale * skeleton.median
    start = settings.space.expmap(anchor_points[:1], tangent, settings.max_norm)
    leaf = np.array([len(anchors)], np.int32)
    tree = Subtrees(
        points=np.vstack([anchor_points, start]),
        free=leaf,
        parent=np.zeros(len(anchors) + 1, np.int32),
        branches=np.array([skeleton.median]),
        settings=settings,
    )

    leaf_rows = leaf.repeat(len(anchors))
    anchor_rows = np.arange(len(anchors), dtype=np.int32)
    anchor_paths = paths[anchors].astype(np.float32)
    stress = stress_for(skeleton, scale, LAST_SOFTNESS, settings)
    steps = _STEPS * (_EPOCHS if epochs is None else epochs)
    with ThreadPool(1) as pool:
        for rate in np.linspace(_RATE, 0, steps, endpoint=False).tolist():
            kernels.active.pull_near(tree.points, tree.forces, leaf_rows, anchor_rows, anchor_paths, 1, stress)
            tree.step(pool, rate, scale)
    return tree.free_points()[0]
