"""Draws the true and false pairs that the probabilities are fitted to."""

import numpy as np

from ..core.adjacency import Adjacency
from ..core.graph import Graph
from ..keyedvectors.calibration import Calibration, features, fit
from .arguments import Settings

SAMPLE = 4000  # true pairs: ample for five coefficients, and a few milliseconds
_RANDOM_WEIGHT = 10.0  # each true pair stands beside ten random pairs and one near relative, a usual mix of questions


def draw_pairs(graph: Graph, seed: int, count: int = SAMPLE) -> tuple[np.ndarray, np.ndarray]:
    """Nodes, and for each a row of three: a true ancestor, a random node and a near relative."""
    random, rows = np.random.default_rng(seed), graph.ancestors
    entries = random.integers(len(rows.targets), size=count)
    nodes = np.searchsorted(rows.starts, entries, side="right") - 1
    ancestors = rows.targets[entries]
    if graph.is_hierarchy:
        linked = np.flatnonzero(graph.parent >= 0)
        children = Adjacency.from_pairs(len(graph), graph.parent[linked], linked)
        # Siblings, uncles and great-uncles; every fourth is a cousin, and every fourth a child.
        relatives = _any_of(children, ancestors, random)
        relatives[1::4] = _any_of(children, relatives[1::4], random)
        some = nodes[3::4]
        relatives[3::4] = np.where(children.lengths[some], _any_of(children, some, random), relatives[3::4])
    else:
        relatives = _any_of(rows, ancestors, random)
    return nodes, np.column_stack([ancestors, random.integers(len(graph), size=count), relatives])


def _any_of(rows: Adjacency, nodes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A random entry of each node's row, or the node itself if the row is empty."""
    lengths, picked = rows.lengths[nodes], nodes.copy()
    picked[lengths > 0] = rows.targets[(rows.starts[nodes] + random.integers(np.maximum(1, lengths)))[lengths > 0]]
    return picked


def calibrate(graph: Graph, vectors: np.ndarray, rows: np.ndarray, settings: Settings) -> Calibration:
    """`rows` says where in `vectors` each node is."""
    nodes, others = draw_pairs(graph, settings.seed)
    weights = np.tile([1, _RANDOM_WEIGHT, 1], len(nodes))
    nodes, others = np.repeat(nodes, 3), others.ravel()
    entries = graph.ancestors.find(nodes, others)
    is_true = entries >= 0
    # A draw that was meant to be false and is not would skew the odds.
    kept = (nodes != others) & (is_true == (np.arange(len(nodes)) % 3 == 0))
    columns = features(vectors[rows[nodes[kept]]], vectors[rows[others[kept]]], settings.space, graph.directed)
    ancestor = fit(columns, is_true[kept], weights[kept])
    parent = fit(columns, (is_true & graph.direct[entries])[kept], weights[kept]) if graph.is_hierarchy else ancestor
    return Calibration(ancestor, parent, graph.directed)
