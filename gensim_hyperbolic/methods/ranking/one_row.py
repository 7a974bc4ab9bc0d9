"""Solves the point of one leaf, beside its ancestors and the points nearest to it. Nothing else moves.

It calls the kernels of training on those few rows. Setting up a trainer would take longer than the whole solution.
"""

from functools import partial

import numpy as np

from ...core import kernels, search
from ...core.adjacency import Adjacency
from ...core.aliases import BoolArray, FloatArray, IntArray
from ...core.graph import Graph
from ...training.arguments import Settings
from ...training.graph_method import Leaf
from ...training.state import State
from .batch_trainer import ADAM, MIN_DERIVATIVE, moments_for
from .placement import leaf_start
from .several_parents import shifted_between_parents
from .snug_leaves import has_room_for_snug_leaves, snug_points

_EPOCHS = 3  # each looks for the nearest points anew, which is most of the cost
_PASSES = 12  # in an epoch; the last parent of several is reached in about twenty
_NEGATIVES = 32
_TRIES = 3  # of directions for a snug point; each takes a search
# The rest are as at the end of the default method's training, whose recipe gives the reasons.
_RATE = 0.5
_INVERSE_TEMPERATURE = 8
_PARENT_WEIGHT = 0.5
_OFFSET_WEIGHT = 2.0


def solve_leaf(state: State, graph: Graph, leaf: Leaf, settings: Settings, epochs: int | None) -> FloatArray:
    kv = state.kv
    ancestors, is_direct = _ancestors_of_leaf(graph, leaf.parents)
    ancestor_rows = kv.rows_of([state.nodes[node] for node in ancestors.tolist()])
    has_cones = has_room_for_snug_leaves(graph, settings)
    has_one_parent = np.count_nonzero(is_direct) == 1
    if has_cones and has_one_parent:
        snug_point = _snug_point(state, graph, leaf, ancestors[0], ancestor_rows, settings)
        if snug_point is not None:
            return snug_point
    point = leaf_start(graph, ancestors[0], kv.vectors[ancestor_rows[0]].astype(np.float64), settings)

    epochs = _EPOCHS if epochs is None else epochs
    rates = _RATE * np.linspace(1, 0, epochs * _PASSES, endpoint=False)
    moments = moments_for(1, settings.size)[0]
    nearest_count = min(len(kv), len(ancestors) + _NEGATIVES)
    for rates_of_epoch in rates.reshape(epochs, _PASSES):
        with kv.naming_keys():
            nearest = search.nearest(settings.space, point, kv.vectors, nearest_count, skip=leaf.row)
        negative_rows = sorted(set(nearest.rows.tolist()) - {*ancestor_rows.tolist(), search.NO_ROW})
        rows = np.vstack([kv.vectors[ancestor_rows], kv.vectors[negative_rows], point])
        point = _descend(rows, is_direct, moments, rates_of_epoch, settings)

    if has_cones and epochs and not has_one_parent and kv.calibration is not None:
        ancestor_points = kv.vectors[ancestor_rows].astype(np.float64)
        rivals = kv.vectors[negative_rows]
        point = shifted_between_parents(point, ancestor_points, is_direct, rivals, kv.calibration, settings)
    return point.astype(settings.dtype)


def _snug_point(
    state: State, graph: Graph, leaf: Leaf, parent: int, ancestor_rows: IntArray, settings: Settings
) -> FloatArray | None:
    """Return a point close below the leaf's only parent that has the ancestors nearest, if a few tries find one."""
    kv = state.kv
    is_in_graph = leaf.row != search.NO_ROW
    relative_count = max(0, int(graph.tree.sizes[parent]) - 1 - is_in_graph)
    seed = [int(graph.depth[parent]), relative_count]  # siblings and children must not all take one direction
    tries = snug_points(state, graph, np.full(_TRIES, parent), np.full(_TRIES, relative_count), settings, seed)
    for point in tries.astype(settings.dtype):
        with kv.naming_keys():
            nearest = search.nearest(settings.space, point, kv.vectors, len(ancestor_rows), skip=leaf.row).rows
        if nearest[0] == ancestor_rows[0] and np.isin(nearest, ancestor_rows).all():
            return point
    return None


def _ancestors_of_leaf(graph: Graph, parents: IntArray) -> tuple[IntArray, BoolArray]:
    """Return the ancestors that a child of these nodes has, deepest first, and which of them are direct."""
    implied: set[int] = set()
    if graph.is_closed:
        implied.update(graph.ancestors.take(parents, graph.ancestors.targets).tolist())
    ancestors = sorted(implied.union(parents.tolist()), key=lambda node: (-graph.depth[node], node))
    is_direct = np.array([node not in implied for node in ancestors])
    is_direct[0] = True  # even on a cycle, where every node is implied
    return np.array(ancestors), is_direct


def _descend(
    rows: FloatArray, is_direct: BoolArray, moments: FloatArray, rates: FloatArray, settings: Settings
) -> FloatArray:
    """Take a step at each rate, and return the leaf's point. `rows` are its ancestors, its negatives and itself.

    `moments` are the leaf's in Adam, and are brought up to date.
    """
    count = len(rows)
    leaf = count - 1
    nodes = np.arange(count, dtype=np.int32)
    points = kernels.padded_rows(rows, settings.space.is_flat)
    gradients = np.zeros(points.shape)
    all_moments = np.tile(moments, (count, 1))

    # Only the leaf has ancestors. All its negatives are given as hard ones, so none is drawn.
    ancestor_starts = np.zeros(count + 1, np.int64)
    ancestor_starts[-1] = len(is_direct)
    no_weights = np.empty(0, np.float32)
    batch = kernels.active.Batch(points, ancestor_starts, nodes, is_direct, no_weights, leaf, MIN_DERIVATIVE)
    batch.inverse_temperature = _INVERSE_TEMPERATURE
    batch.parent_weight = _PARENT_WEIGHT
    hard_negatives = np.tile(nodes[len(is_direct) :], (count, 1))
    no_children = Adjacency.empty(count)
    negatives = kernels.active.TreeNegatives(hard_negatives, 0, no_children, no_children, candidates=leaf)
    sums = kernels.active.GradientSums(points, gradients, first_moved=leaf, capacity=count)
    add_gradient = partial(kernels.active.add_gradients, batch, negatives, sums, 0, nodes[leaf:], np.empty(1))

    if settings.space.is_flat:
        step = partial(kernels.active.descend_flat, adam=ADAM)
    else:
        step = partial(
            kernels.active.descend,
            adam=ADAM,
            parents=np.zeros(count, np.int32),  # its deepest
            radial_rate=0,  # the loss is blind to a leaf's own radius
            offset_weight=_OFFSET_WEIGHT,
            min_apertures=np.zeros(count),
            step_scales=np.ones(count, np.float32),
        )
    for rate in rates.tolist():
        add_gradient()
        step(points, gradients, all_moments, leaf, count, rate)
    moments[:] = all_moments[leaf]
    return points[leaf, : settings.size]
