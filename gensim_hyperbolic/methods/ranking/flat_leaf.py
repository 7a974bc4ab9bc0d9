"""Moves a leaf that was solved alone in flat space out to where trained leaves lie.

Training pushes a leaf outward, as it is a negative of its ancestors and its relatives. A leaf that is solved alone
feels no such push, and ends amid its ancestors, where `is_a` takes it for one of them.
"""

import numpy as np

from ...core import search
from ...core.aliases import FloatArray
from ...core.ball import unit
from ...core.graph import Graph
from ...training.graph_method import Leaf
from ...training.state import State

_STEPS = np.linspace(0.05, 1.15, 12)  # times the greatest norm around the leaf; 0 would put it on its parent
_NEGATIVES = 32
_TINY = 1e-12


def moved_outward(point: FloatArray, state: State, graph: Graph, leaf: Leaf, seed: int) -> FloatArray:
    """Try steps outward and sideways, and return the point at which `is_a` answers best for the leaf."""
    kv = state.kv
    calibration = kv.calibration
    if calibration is None:
        return point
    parents = np.unique(leaf.parents)
    ancestors = parents
    if graph.is_closed:
        ancestors = np.union1d(parents, graph.ancestors.take(parents, graph.ancestors.targets))
    ancestor_rows = kv.rows_of([state.nodes[node] for node in ancestors.tolist()])
    is_parent = np.isin(ancestors, parents)

    # In few dimensions the crowd drives a solved leaf away, so steps start from amid the parents too.
    amid_parents = kv.vectors[ancestor_rows[is_parent]].mean(axis=0, dtype=np.float64)
    starts = [point, amid_parents]
    count = len(ancestors) + _NEGATIVES
    nearest_rows = [search.nearest(kv.space, start, kv.vectors, count, skip=leaf.row).rows for start in starts]
    negative_rows = np.setdiff1d(nearest_rows, [*ancestor_rows, search.NO_ROW])
    others = kv.vectors[np.concatenate([ancestor_rows, negative_rows])].astype(np.float64)
    is_ancestor = np.arange(len(others)) < len(ancestors)

    # The parents, all the ancestors and the negatives each weigh 1 in all.
    ancestor_weights = is_parent / len(parents) + 1 / len(ancestors)
    weights = np.append(ancestor_weights, np.ones(len(negative_rows)) / max(1, len(negative_rows)))

    # A step at right angles to the ancestors leaves their order of distance as it is.
    outward = unit(amid_parents)
    sideways = _direction_away_from(np.vstack([point, others[is_ancestor]]), seed)
    lengths = _STEPS * np.linalg.norm(others, axis=1).max()
    steps = np.array([out * outward + side * sideways for out in lengths for side in lengths])
    candidates = np.vstack([start + steps for start in starts])

    children = np.repeat(candidates, len(others), axis=0)
    probabilities = calibration.probabilities(children, np.tile(others, (len(candidates), 1)), kv.space)
    probabilities = probabilities.reshape(len(candidates), len(others))
    log_likelihoods = np.log(np.where(is_ancestor, probabilities, 1 - probabilities) + _TINY) @ weights
    return candidates[np.argmax(log_likelihoods)].astype(point.dtype)


def _direction_away_from(points: FloatArray, seed: int) -> FloatArray:
    """Return a unit vector at right angles to the points, or as nearly so as the dimensions allow."""
    _, _, axes = np.linalg.svd(points)
    free_axes = axes[min(len(points), len(axes) - 1) :]
    return unit(np.random.default_rng(seed).normal(size=len(free_axes)) @ free_axes)
