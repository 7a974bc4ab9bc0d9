"""The point of one new leaf, fitted to its paths to some of the others. Nothing else moves."""

import numpy as np

from ...core import kernels
from ...core.ball import unit
from ...core.skeleton import Skeleton
from ...core.threads import ThreadPool
from ..arguments import Settings
from .stress import SOFTNESS, loss_terms
from .subtrees import Subtrees

EPOCHS = 3
_STEPS = 20  # in an epoch
_RATE = 0.3  # a run can then travel nine links, as a leaf between far parents must
_OTHERS = 200  # of the nearest, and as many drawn from all; more change the distortion by under a hundredth


def solve_leaf(
    vectors: np.ndarray, rows: np.ndarray, skeleton: Skeleton, parents: np.ndarray, scale: float, settings: Settings,
    epochs: int,
) -> np.ndarray:  # fmt: skip
    """`parents` are nodes, and each node has one of the `rows` of `vectors`. The new links have the median length."""
    random, scale = np.random.default_rng(settings.seed), scale * skeleton.unit
    paths = skeleton.median + skeleton.paths(skeleton.positions[parents]).min(axis=0)[skeleton.positions]
    count = min(_OTHERS, len(paths))
    others = np.concatenate([parents, np.argpartition(paths, count - 1)[:count], random.choice(len(paths), count)])
    known = settings.space.query_points(vectors[rows[others]], settings.size)
    way = unit(random.normal(size=(1, settings.size))) * scale * skeleton.median
    points = np.vstack([known, settings.space.expmap(known[:1], way, settings.max_norm)])

    # The leaf comes last, and hangs from the first point.
    leaf, above = np.array([len(others)], np.int32), np.zeros(len(points), np.int32)
    tree = Subtrees(points, leaf, above, np.array([skeleton.median]), settings)
    pairs = leaf.repeat(len(others)), np.arange(len(others), dtype=np.int32), paths[others].astype(np.float32)
    terms = loss_terms(skeleton, scale, SOFTNESS[1], settings)
    with ThreadPool(1) as pool:
        for rate in np.linspace(_RATE, 0, epochs * _STEPS, endpoint=False).tolist():
            kernels.active.pull_near(tree.points, tree.forces, *pairs, 1, terms)
            tree.step(pool, rate, scale)
    return tree.free_points()[0]
