"""Scores single nodes by what users ask of them: their nearest points, `is_a` and `closest_parent`."""

import numpy as np

from ...core import search
from ...core.adjacency import Adjacency, starts_of
from ...core.aliases import FloatArray, IntArray
from ...core.graph import Graph
from ...evaluation.ranks import average_precisions
from ...keyedvectors import PoincareKeyedVectors
from ...training.graph_method import FitMeasure, NodeScores
from ...training.state import State

# Real releases of ontologies pass these tolerances, which keep MAP within 0.01 of a new model's and `is_a` within 0.05.
_MAP = FitMeasure("map", "MAP", best=1, tolerance=0.007, local_tolerance=0.15)
_SOME_BELIEVED = FitMeasure(
    "some_believed", "the share with a link that is_a believes", best=1, tolerance=0.03, local_tolerance=0.04
)
# A full training too doubts many links to a second parent, so one alone shows nothing.
_ALL_BELIEVED = FitMeasure(
    "all_believed",
    "the share with no link that is_a doubts",
    best=1,
    tolerance=0.03,
    local_tolerance=0.04,
    spare_nodes=1,
)
# Where a level is put above a node that keeps its vector, the old parent may stay the closest. It is still an ancestor.
_PARENT = FitMeasure(
    "parent",
    "the share whose closest_parent is right",
    best=1,
    tolerance=0.03,
    local_tolerance=0.1,
    is_local_to_kept=False,
)
# A network is not learnt by heart, so its MAP varies more between two trainings, and most for a few nodes.
_NETWORK_MAP = FitMeasure("map", "MAP", best=1, tolerance=0.02, local_tolerance=0.3)
_FEW_NODES = 8  # for more, it pays to sort the points


def score_nodes(state: State, graph: Graph, nodes: IntArray) -> NodeScores:
    """Return the scores of these nodes. One without parents or neighbours has NaN."""
    has_ancestors = graph.ancestors.lengths[nodes] > 0
    scores = {}
    if has_ancestors.any():
        for measure, values in _score_children(state, graph, nodes[has_ancestors]).items():
            scores[measure] = np.full(len(nodes), np.nan)
            scores[measure][has_ancestors] = values
    return scores


def _score_children(state: State, graph: Graph, nodes: IntArray) -> NodeScores:
    kv = state.kv
    rows = state.rows()
    counts = graph.ancestors.lengths[nodes]
    ancestors = Adjacency(starts_of(counts), rows[graph.ancestors.take(nodes, graph.ancestors.targets)])
    nearer = _count_nearer(kv, rows[nodes], ancestors)
    precisions = average_precisions(nearer, counts)
    if not graph.is_hierarchy:
        return {_NETWORK_MAP: precisions}

    parents = ancestors.where(graph.ancestors.take(nodes, graph.direct))
    scores = {_MAP: precisions, _PARENT: _has_closest_parent(kv, rows[nodes], ancestors, parents, nearer)}
    if kv.calibration is not None:
        children = kv.vectors[rows[nodes][parents.sources]]
        is_doubted = kv.calibration.probabilities(children, kv.vectors[parents.targets], kv.space) <= 0.5
        doubted_counts = np.bincount(parents.sources[is_doubted], minlength=len(nodes))
        scores[_SOME_BELIEVED] = 1.0 * (doubted_counts < parents.lengths)
        scores[_ALL_BELIEVED] = 1.0 * (doubted_counts == 0)
    return scores


def _count_nearer(kv: PoincareKeyedVectors, rows: IntArray, ancestors: Adjacency) -> IntArray:
    """Count for each ancestor, nearest first, the other points that are at least as near.

    `ancestors` has a row for each of `rows`, and holds rows of the vectors.
    """
    if len(rows) > _FEW_NODES:
        targets = Adjacency.from_pairs(len(kv), rows[ancestors.sources], ancestors.targets)
        return kv.search_index().count_nearer(rows, targets, Adjacency.empty(len(kv)), workers=1)
    counts = []
    for place, row in enumerate(rows.tolist()):
        distances = kv.space.distances(kv.vectors[[row]], kv.vectors)
        to_ancestors = np.sort(distances[ancestors[place]])
        distances[[row, *ancestors[place]]] = np.inf
        to_rivals = np.sort(distances[distances <= to_ancestors[-1]])
        counts.append(np.searchsorted(to_rivals, to_ancestors, side="right"))
    return np.concatenate(counts)


def _has_closest_parent(
    kv: PoincareKeyedVectors, rows: IntArray, ancestors: Adjacency, parents: Adjacency, nearer: IntArray
) -> FloatArray:
    """Return 1 for each row whose `closest_parent` is one of its parents, and 0 for the others."""
    children = kv.vectors[rows[ancestors.sources]]
    distances = kv.space.distances(children, kv.vectors[ancestors.targets])
    firsts = ancestors.starts[:-1]
    closest = ancestors.targets[np.lexsort((distances, ancestors.sources))[firsts]]

    # Most often the nearest ancestor is the nearest of all points and lies further in, which spares a search.
    is_inward = kv.space.radii(kv.vectors[closest]) < kv.space.radii(kv.vectors[rows])
    for place in np.flatnonzero((nearer[firsts] > 0) | ~is_inward).tolist():
        row = rows[place]
        closest[place] = search.nearest(kv.space, kv.vectors[row], kv.vectors, 1, row, search.INWARD).rows[0]
    is_right = parents.targets == closest[parents.sources]
    return 1.0 * (np.bincount(parents.sources[is_right], minlength=len(rows)) > 0)
