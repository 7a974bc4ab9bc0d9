"""Fits the probabilities of `is_a` to a sample of true and false pairs."""

from typing import NamedTuple

import numpy as np

from ..core.adjacency import Adjacency
from ..core.aliases import BoolArray, FloatArray, IntArray
from ..core.graph import Graph
from ..core.sides import nodes_by_side
from ..keyedvectors.calibration import Calibration, features, fit
from ..training.arguments import Settings
from ..training.state import State
from .depth_limit import too_deep_keys

SAMPLE = 4000  # true pairs: ample for five coefficients, and a few milliseconds
_LINK_SHARE = 0.1  # of them are direct links at least, or a deep hierarchy would show too few to be believed
_BLOCK = 1 << 22  # numbers gathered at once, which bounds the memory and the wait for Ctrl-C
_RANDOM_WEIGHT = 10.0  # each true pair stands beside ten random pairs and one near relative, a usual mix of questions
_REVERSED_WEIGHT = 4  # and its own reverse; those are easy, so one in four is drawn to stand for all


class _Questions(NamedTuple):
    """Pairs of nodes, each of which asks whether the upper is an ancestor of the lower."""

    lower: IntArray
    upper: IntArray
    weights: FloatArray
    is_meant_true: BoolArray


def calibrate(state: State, graph: Graph, settings: Settings) -> Calibration:
    questions = _draw_questions(graph, settings.seed)
    entries = graph.ancestors.find(questions.lower, questions.upper)
    is_ancestor = entries >= 0
    is_parent = is_ancestor & graph.direct[entries]
    # A draw that was meant to be false, and is true, would skew the odds.
    is_used = (questions.lower != questions.upper) & (is_ancestor == questions.is_meant_true)

    rows = state.rows()[np.array([questions.lower[is_used], questions.upper[is_used]])]
    blocks = np.array_split(rows, 1 + rows.size * settings.size // _BLOCK, axis=1)
    vectors = state.kv.vectors
    columns = np.hstack(
        [features(vectors[lower], vectors[upper], settings.space, graph.directed) for lower, upper in blocks]
    )
    weights = questions.weights[is_used]
    for_ancestors = fit(columns, is_ancestor[is_used], weights)
    if not graph.is_hierarchy:
        return Calibration(for_ancestors, for_ancestors, graph.directed)
    for_parents = fit(columns, is_parent[is_used], weights)
    one_way = not graph.on_cycle.any()
    return Calibration(for_ancestors, for_parents, graph.directed, one_way, too_deep_keys(state, graph, settings))


def draw_pairs(graph: Graph, seed: int, count: int = SAMPLE) -> tuple[IntArray, IntArray]:
    """Return some nodes, and for each a row of three: a true ancestor, a random node and a near relative."""
    random = np.random.default_rng(seed)
    pair_count = len(graph.ancestors.targets)
    entries = random.integers(pair_count, size=count)
    direct_entries = np.flatnonzero(graph.direct)
    lacking_links = int(count * (_LINK_SHARE - len(direct_entries) / pair_count))
    if lacking_links > 0:
        entries[-lacking_links:] = random.choice(direct_entries, lacking_links)

    nodes = graph.ancestors.sources_of(entries)
    ancestors = graph.ancestors.targets[entries]
    relatives = _draw_relatives(graph, nodes, ancestors, random)
    strangers = _draw_strangers(graph, nodes, random)
    return nodes, np.column_stack([ancestors, strangers, relatives])


def _draw_strangers(graph: Graph, nodes: IntArray, random: np.random.Generator) -> IntArray:
    """Draw any nodes or, in a two-sided network, nodes of the other side."""
    if graph.sides is None:
        return random.integers(len(graph), size=len(nodes))
    return nodes_by_side(graph.sides).any_of(1 - graph.sides[nodes], random)


def _draw_relatives(graph: Graph, nodes: IntArray, ancestors: IntArray, random: np.random.Generator) -> IntArray:
    """Draw siblings, uncles, cousins and children; in a network, the nearest nodes that could be neighbours."""
    if graph.sides is not None:
        peers = graph.ancestors.any_of(ancestors, random)
        return graph.ancestors.any_of(peers, random)
    if not graph.is_hierarchy:
        return graph.ancestors.any_of(ancestors, random)
    children = Adjacency.children_in_tree(graph.parent)
    relatives = children.any_of(ancestors, random)

    cousins = slice(1, None, 4)
    relatives[cousins] = children.any_of(relatives[cousins], random)

    offspring = slice(3, None, 4)
    has_children = children.lengths[nodes[offspring]] > 0
    relatives[offspring] = np.where(has_children, children.any_of(nodes[offspring], random), relatives[offspring])
    return relatives


def _draw_questions(graph: Graph, seed: int) -> _Questions:
    nodes, others = draw_pairs(graph, seed)
    questions = _Questions(
        lower=np.repeat(nodes, 3),
        upper=others.ravel(),
        weights=np.tile([1, _RANDOM_WEIGHT, 1], len(nodes)),
        is_meant_true=np.tile([True, False, False], len(nodes)),
    )
    if not graph.is_hierarchy:
        return questions
    # In a shallow hierarchy, only reversed pairs show that a pair has a direction.
    count = len(nodes) // _REVERSED_WEIGHT
    return _Questions(
        lower=np.append(questions.lower, others[:count, 0]),
        upper=np.append(questions.upper, nodes[:count]),
        weights=np.append(questions.weights, np.full(count, _REVERSED_WEIGHT)),
        is_meant_true=np.append(questions.is_meant_true, np.zeros(count, bool)),
    )
