"""Adds links to a model without training it, as gensim's `build_vocab(update=True)` does."""

import numpy as np

from ..core.relations import Relations
from ..training.graph_method import GraphMethod, MethodsGraph
from ..training.state import State


def grown(state: State, links: Relations, graph: MethodsGraph, method: GraphMethod[MethodsGraph]) -> State:
    """Return the state for links whose first nodes are the old ones. Its `kv` gains a start for each new node."""
    old_count = len(state.nodes)
    points = np.zeros((len(graph), method.settings.size), method.settings.dtype)
    points[:old_count] = state.kv.vectors.take(state.rows(), axis=0)
    is_old = np.arange(len(graph)) < old_count
    state.kv.add_vectors(links.nodes[old_count:], method.added_points(graph, points, is_old))

    grown_state = state.reindexed(links)
    grown_state.mark_sides(graph.sides)
    if grown_state.frozen.any():
        grown_state.epochs = 0  # the new nodes will train alone, from the full learning rate
    return grown_state
