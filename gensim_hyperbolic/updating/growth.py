"""gensim's way to add links: `build_vocab(update=True)` adds them, and `train` then fits the nodes that are free."""

import contextlib
import copy
from collections.abc import Iterator

import numpy as np

from ..core.relations import Relations
from ..training.graph_method import GraphMethod, MethodsGraph
from ..training.state import State
from .fit import ALL_NODES, FitCheck, is_flawless
from .refusals import refuse_stuck_nodes
from .settling import trained_afresh


def refuse_links_of_frozen(
    state: State, before: MethodsGraph, after: MethodsGraph, method: GraphMethod[MethodsGraph]
) -> None:
    """Refuse added links that no training could fit, as the nodes that would have to move are frozen."""
    old_of = np.append(np.arange(len(before)), np.full(len(after) - len(before), -1))
    frozen = np.append(state.frozen, np.zeros(len(after) - len(before), bool))
    comparison = method.compare(before, after, old_of)
    refuse_stuck_nodes(State(state.kv, state.links, frozen), before, after, old_of, comparison)


def grown(state: State, links: Relations, graph: MethodsGraph, method: GraphMethod[MethodsGraph]) -> State:
    """Return the state for links whose first nodes are the old ones. Its `kv` gains a start for each new node."""
    old_count = len(state.nodes)
    points = np.zeros((len(graph), method.settings.size), method.settings.dtype)
    points[:old_count] = state.kv.vectors.take(state.rows(), axis=0)
    is_old = np.arange(len(graph)) < old_count
    state.kv.add_vectors(links.nodes[old_count:], method.added_points(graph, points, is_old))

    grown_state = state.reindexed(links)
    method.mark_rows(grown_state, graph)
    grown_state.epochs = 0  # new links need the full learning rate, so the schedule starts again
    return grown_state


@contextlib.contextmanager
def keeping_the_fit(state: State, graph: MethodsGraph, method: GraphMethod[MethodsGraph]) -> Iterator[None]:
    """Surround a training among frozen nodes. Undo it and raise, if the other nodes fit worse than in a new model."""
    state_before = copy.copy(state)
    state_before.losses = list(state.losses)
    kv_before = copy.copy(state.kv)
    free_nodes = np.flatnonzero(~state.frozen)
    free_points = state.kv.vectors[state.rows()[free_nodes]]
    yield
    fault = _shortfall_of_free_nodes(state, graph, method)
    if fault is None:
        return
    state.kv.writable_vectors()[state.rows()[free_nodes]] = free_points
    state.kv.scale = kv_before.scale
    state.kv.links = kv_before.links
    state.kv.calibration = kv_before.calibration
    vars(state).update(vars(state_before))
    raise ValueError(
        f"the frozen vectors cannot fit the new links: {fault}. The training was undone. Call unfreeze first, or give "
        "all the links to update with retrain=True, on a model that is not frozen"
    )


def _shortfall_of_free_nodes(state: State, graph: MethodsGraph, method: GraphMethod[MethodsGraph]) -> str | None:
    """Compare the nodes that trained with the frozen ones or, if they are worse than those, with a new model."""
    check = FitCheck(method, graph, state.nodes, {"the nodes that trained": ~state.frozen})
    scores = check.score(state)
    if is_flawless(scores):
        return None
    standard = FitCheck(method, graph, state.nodes, {ALL_NODES: state.frozen})
    if check.keeps_up_with(scores, standard.summary(standard.score(state))):
        return None
    return check.shortfall(scores, check.score(trained_afresh(state, graph, method)))
