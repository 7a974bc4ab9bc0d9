"""The point of one new leaf, solved beside its ancestors and the points nearest to it. Nothing else moves."""

import numpy as np

from ...core import kernels, search
from ..arguments import Settings
from ..graph_method import MIN_DERIVATIVE
from ..ordering import IS_DIRECT
from ..start import points_below
from .descent import ADAM, adam_step
from .recipe import Recipe

EPOCHS = 3  # each looks for the nearest points anew, which is most of the cost
_PASSES = 12  # in an epoch; the last parent of several is reached in about twenty
_NEGATIVES = 32
_RATE = 0.5  # that of training at its usual alpha


def solve_row(
    vectors: np.ndarray,
    ancestors: np.ndarray,
    is_direct: np.ndarray,
    start: np.ndarray,
    settings: Settings,
    epochs: int,
    own_row: int = -1,
) -> np.ndarray:
    """`ancestors` are rows of `vectors`; in a network, the neighbours. `own_row` holds the leaf's former point."""
    space, recipe, point = settings.space, Recipe(), start
    moments = None
    for rates in _RATE * np.linspace(1, 0, epochs * _PASSES, endpoint=False).reshape(epochs, _PASSES):
        near = search.nearest(space, point, vectors, min(len(vectors), len(ancestors) + _NEGATIVES), own_row)[0]
        members = [*ancestors.tolist(), *sorted(set(near.tolist()).difference(ancestors.tolist(), [-1]))]
        points, node, count = (
            kernels.padded_rows(np.vstack([vectors[members], point]), space.is_flat),
            len(members),
            len(ancestors),
        )
        starts, rows = np.zeros(node + 2, np.int64), np.arange(node + 1, dtype=np.int32)
        starts[-1] = count
        batch = kernels.active.Batch(
            points, starts, rows, is_direct * IS_DIRECT, np.empty(0, np.float32), node, MIN_DERIVATIVE
        )
        batch.inverse_temperature, batch.parent_weight = recipe.inverse_temperatures[-1], recipe.parent_weight
        gradients, negatives = np.zeros((1, *points.shape)), np.tile(rows[count:], (node + 1, 1))
        moments = (
            np.zeros((node + 1, points.shape[1] + 3), np.float32) if moments is None else moments[[-1] * (node + 1)]
        )
        no_children = starts, rows[:0]
        loss = batch, rows[node:], np.ones(1), gradients[0], *no_children, *no_children, negatives, rows[:0], node, node
        # The loss is blind to a leaf's own radius, so only its direction is solved.
        parent, paces = np.full(node + 1, np.argmax(is_direct), np.int32), np.ones(node + 1, np.float32)
        subtree = parent, 0, recipe.offset_weight, np.zeros(node + 1), paces
        for rate in rates.tolist():
            kernels.active.add_gradients(*loss, np.empty((0, 2), np.uint8), 0)
            adam_step(space.is_flat, (points, gradients, moments, node, node + 1, rate, ADAM, 0), subtree)
        point = points[node, : len(start)]
    return point.astype(settings.dtype)


def start_row(parents: np.ndarray, family: int, is_hierarchy: bool, settings: Settings) -> np.ndarray:
    """Below the first of these points, which has `family` nodes in its subtree; in a network, amid them all."""
    random, parents = np.random.default_rng(settings.seed), parents.astype(np.float64)
    if not is_hierarchy:
        parents = settings.space.centroid(parents)[None]
    return points_below(parents[:1], np.array([1 / (1 + family)]), np.zeros(1), settings, random)[0]
