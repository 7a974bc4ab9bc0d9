"""Gives new points to the nodes that lost their vectors. All other nodes stay where they are."""

import copy

import numpy as np

from ..core.aliases import BoolArray
from ..core.graph import Graph
from ..training.graph_method import Comparison, GraphMethod, Leaf, MethodsGraph
from ..training.state import State

FEW_LEAVES = 8  # each costs some searches of all points, so more are quicker to train together


def settle(state: State, graph: MethodsGraph, comparison: Comparison, method: GraphMethod[MethodsGraph]) -> None:
    """Place and train those nodes. A few leaves do not affect one another, so each is inferred like a new vector."""
    is_free = ~comparison.is_kept & ~state.frozen
    if method.has_local_leaves(state) and _are_few_leaves(graph, is_free):
        nodes = np.flatnonzero(is_free).tolist()
        rows = state.kv.rows_of([state.nodes[node] for node in nodes])
        # Those that are still to come wait at the rim, where they are near to nothing.
        state.kv.vectors[rows] = 0
        state.kv.vectors[rows, 0] = method.settings.max_norm
        for node, row in zip(nodes, rows.tolist(), strict=True):
            leaf = Leaf(parents=graph.given[node], row=row)
            state.kv.vectors[leaf.row] = method.infer_row(state, graph, leaf)
        return

    is_held = method.place_changed(state, graph, comparison)
    if not is_held.all():
        _train_the_rest(state, graph, is_held, method)


def trained_afresh(state: State, graph: MethodsGraph, method: GraphMethod[MethodsGraph]) -> State:
    """Return the state of a new model of the same links, after its default training."""
    kv = copy.copy(state.kv)
    kv.expandos = dict(kv.expandos)
    kv.vectors = kv.vectors.copy()
    kv.vectors[state.rows()] = method.first_points(graph)
    kv.scale = None
    fresh = State(kv, state.links, frozen=np.zeros(len(graph), bool))
    method.train(fresh, graph, method.default_epochs(graph))
    return fresh


def _are_few_leaves(graph: Graph, is_free: BoolArray) -> bool:
    if np.count_nonzero(is_free) > FEW_LEAVES or not graph.is_closed:
        return False
    have_parents = graph.given.lengths[is_free].all()
    have_children = is_free[graph.given.targets].any()
    return bool(have_parents and not have_children)


def _train_the_rest(state: State, graph: MethodsGraph, is_held: BoolArray, method: GraphMethod[MethodsGraph]) -> None:
    if is_held.any():
        epochs = method.update_epochs(graph, free_count=int(np.count_nonzero(~is_held)))
    else:
        epochs = method.default_epochs(graph)

    # They get a schedule of their own, which starts at the full learning rate.
    frozen_by_user = state.frozen
    earlier_epochs = state.epochs
    state.frozen = is_held
    state.epochs = 0
    method.train(state, graph, epochs)
    state.frozen = frozen_by_user
    state.epochs = max(earlier_epochs, state.epochs)
