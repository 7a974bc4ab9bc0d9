"""Scores a small sample after training, so that a poor fit is never returned in silence."""

import numpy as np

from ...core.adjacency import Adjacency
from ...core.aliases import BoolArray, IntArray
from ...core.graph import Graph
from ...core.search import Index
from ...evaluation.ranks import average_precisions
from ...training.arguments import Settings
from ...training.state import State

_CHECKED_NODES = 200  # they tell the MAP to about 0.02, in a hundredth of the training's time
_CHECKED_LINKS = 1000
_LEAST_MAP = 0.8  # real hierarchies reach 0.87 or more in ten dimensions
# A network's MAP is no test, as a dense one predicts edges best when it does not learn the given ones by heart.
_MOST_NEARER = 0.25  # of the nodes, than an average neighbour; at random it is a half
_MOST_MISJUDGED = 0.25  # ontologies that fit well still doubt up to a fifth of their links, those to far parents
_FEW_LINKS = 100  # but so few are easy to fit, and a user expects each of them back
_DEEP = 50  # levels; from about here, few dimensions cannot tell them apart
_WIDE_WEIGHTS = 1000  # pairs that are lighter than the heaviest by more than this are hardly trained


def describe_poor_fit(state: State, graph: Graph, settings: Settings) -> str | None:
    """Return what is wrong with the nodes that trained and what would help, or None if they fit."""
    if graph.is_hierarchy:
        fault = _poor_ranks(state, graph, settings) or _poor_probabilities(state, graph, settings)
    else:
        fault = _far_neighbours(state, graph, settings)
    if fault is None:
        return None
    remedies = ", or ".join(_remedies(graph, settings))
    return f"{fault}; {remedies}"


def _count_nearer(state: State, graph: Graph, settings: Settings, nodes: IntArray) -> IntArray:
    """Count, for each ancestor of these nodes, the other nodes that are at least as near."""
    index = Index(state.points(), settings.space)
    return index.count_nearer(nodes, graph.ancestors, Adjacency.empty(len(graph)), settings.workers)


def _sample(is_eligible: BoolArray, count: int, settings: Settings) -> IntArray:
    eligible = np.flatnonzero(is_eligible)
    random = np.random.default_rng(settings.seed)
    return eligible[random.choice(len(eligible), min(len(eligible), count), replace=False)]


def _poor_ranks(state: State, graph: Graph, settings: Settings) -> str | None:
    ancestor_counts = graph.ancestors.lengths
    nodes = _sample(~state.frozen & (ancestor_counts > 0), _CHECKED_NODES, settings)
    if not len(nodes):
        return None
    precision = average_precisions(_count_nearer(state, graph, settings, nodes), ancestor_counts[nodes]).mean()
    if precision >= _LEAST_MAP:
        return None
    return f"the vectors fit poorly: MAP is {precision:.2f} on a sample of the nodes"


def _far_neighbours(state: State, graph: Graph, settings: Settings) -> str | None:
    nodes = _sample(~state.frozen & (graph.ancestors.lengths > 0), _CHECKED_NODES, settings)
    if not len(nodes):
        return None
    share = _count_nearer(state, graph, settings, nodes).mean() / len(graph)
    if share <= _MOST_NEARER:
        return None
    return f"the vectors fit poorly: {share:.0%} of the nodes are nearer to a node than its average neighbour"


def _poor_probabilities(state: State, graph: Graph, settings: Settings) -> str | None:
    links = graph.given
    is_checked = ~graph.on_cycle
    if state.frozen.any():
        is_checked &= ~(state.frozen[links.sources] & state.frozen[links.targets])
    if not is_checked.any():
        return None

    entries = _sample(is_checked, _CHECKED_LINKS, settings)
    rows = state.rows()
    children = state.kv.vectors[rows[links.sources_of(entries)]]
    parents = state.kv.vectors[rows[links.targets[entries]]]
    calibration = state.kv.required_calibration()
    doubted = np.mean(calibration.probabilities(children, parents, settings.space) <= 0.5)
    upturned = np.mean(calibration.probabilities(parents, children, settings.space) >= 0.5)

    allowed = _MOST_MISJUDGED if len(links.targets) > _FEW_LINKS else 0
    if max(doubted, upturned) <= allowed:
        return None
    return f"is_a is unreliable: it doubts {doubted:.0%} of the given links, and believes {upturned:.0%} when reversed"


def _remedies(graph: Graph, settings: Settings) -> list[str]:
    """List what would help. The causes that the arguments and the graph show come first."""
    remedies = []
    if (
        graph.is_hierarchy
        and graph.weights is not None
        and np.median(graph.weights) < graph.weights.max() / _WIDE_WEIGHTS
    ):
        remedies.append("even out the weights, as the lightest pairs are hardly trained")
    if settings.dtype == np.float32:
        remedies.append("use dtype=numpy.float64")
    elif settings.epsilon > 1e-6:
        remedies.append("use a smaller epsilon")
    if settings.init == "random" and graph.is_hierarchy:
        remedies.append("use init='layout'")
    if not 0.02 <= settings.alpha <= 0.5:
        remedies.append("use an alpha nearer 0.1")
    if graph.depth.max() > _DEEP:
        remedies.append(f"ask model.hierarchy, as distance cannot order {graph.depth.max():,} levels")
    remedies.append(f"try more dimensions, such as size={max(50, 2 * settings.size)}")
    remedies.append("more epochs")
    return remedies
