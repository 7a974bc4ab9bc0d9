"""Draws the true and false pairs that the probabilities are fitted to."""

import numpy as np

from ..core.adjacency import Adjacency
from ..core.graph import Graph
from ..keyedvectors.calibration import Calibration, features, fit
from .arguments import Settings
from .state import State

SAMPLE = 4000  # true pairs: ample for five coefficients, and a few milliseconds
_LINK_SHARE = 0.1  # of them are direct links at least, or a deep hierarchy would show too few to be believed
_BLOCK = 1 << 22  # numbers gathered at once, which bounds the memory and the wait for Ctrl-C
_RANDOM_WEIGHT = 10.0  # each true pair stands beside ten random pairs and one near relative, a usual mix of questions
_REVERSED_WEIGHT = 4  # and its own reverse; those are easy, so one in four is drawn to stand for all


def draw_pairs(graph: Graph, seed: int, count: int = SAMPLE) -> tuple[np.ndarray, np.ndarray]:
    """Nodes, and for each a row of three: a true ancestor, a random node and a near relative."""
    random, rows = np.random.default_rng(seed), graph.ancestors
    entries = random.integers(len(rows.targets), size=count)
    links = np.flatnonzero(graph.direct)
    if (lacking := int(count * (_LINK_SHARE - len(links) / len(rows.targets)))) > 0:
        entries[-lacking:] = random.choice(links, lacking)
    nodes = rows.sources_of(entries)
    ancestors = rows.targets[entries]
    if graph.is_hierarchy:
        linked = np.flatnonzero(graph.parent >= 0)
        children = Adjacency.from_pairs(len(graph), graph.parent[linked], linked)
        # Siblings, uncles and great-uncles; every fourth is a cousin, and every fourth a child.
        relatives = children.any_of(ancestors, random)
        relatives[1::4] = children.any_of(relatives[1::4], random)
        some = nodes[3::4]
        relatives[3::4] = np.where(children.lengths[some], children.any_of(some, random), relatives[3::4])
    else:
        relatives = rows.any_of(ancestors, random)
    return nodes, np.column_stack([ancestors, random.integers(len(graph), size=count), relatives])


def calibrate(state: State, graph: Graph, settings: Settings) -> Calibration:
    nodes, others = draw_pairs(graph, settings.seed)
    lower, upper = np.repeat(nodes, 3), others.ravel()
    weights, is_meant = np.tile([1, _RANDOM_WEIGHT, 1], len(nodes)), np.arange(len(lower)) % 3 == 0
    if graph.is_hierarchy:  # in a shallow one, nothing else would show that a pair has a direction
        some = slice(len(nodes) // _REVERSED_WEIGHT)
        lower, upper = np.append(lower, others[some, 0]), np.append(upper, nodes[some])
        weights = np.pad(weights, (0, len(lower) - len(weights)), constant_values=_REVERSED_WEIGHT)
        is_meant = np.pad(is_meant, (0, len(lower) - len(is_meant)))
    entries = graph.ancestors.find(lower, upper)
    is_true = entries >= 0
    kept = (lower != upper) & (is_true == is_meant)  # a draw that was meant to be false and is not would skew the odds
    pairs, vectors = state.rows()[np.array([lower, upper])[:, kept]], state.kv.vectors
    blocks = np.array_split(pairs, 1 + pairs.size * settings.size // _BLOCK, axis=1)
    columns = np.hstack([features(vectors[u], vectors[v], settings.space, graph.directed) for u, v in blocks])
    ancestor = fit(columns, is_true[kept], weights[kept])
    parent = fit(columns, (is_true & graph.direct[entries])[kept], weights[kept]) if graph.is_hierarchy else ancestor
    return Calibration(ancestor, parent, graph.directed)
