"""After training, scores a small sample, so that a poor fit is never returned in silence."""

from typing import Any

import numpy as np

from ..core.adjacency import Adjacency
from ..core.graph import Graph
from ..core.search import Index
from ..evaluation.ranks import average_precisions
from ..training.arguments import Settings
from ..training.state import State

_NODES = 200  # MAP to about 0.02, for a hundredth of the training's time
_LINKS = 1000
_LEAST_MAP = 0.8  # real hierarchies and networks reach 0.87 or more in ten dimensions
_MOST_MISJUDGED = 0.25  # ontologies that fit well still doubt up to a fifth of their links, those to far parents
_FEW_LINKS = 100  # but so few are easy to fit, and a user expects each of them back
_DEEP = 50  # levels; from about here, few dimensions cannot tell them apart
_WIDE_WEIGHTS = 1000  # pairs that are lighter than the heaviest by more than this are hardly trained


def poor_fit(state: State, graph: Graph, settings: Settings) -> str | None:
    """What is wrong with the nodes that trained, and what would help; or None."""
    fault = _poor_ranks(state, graph, settings) or _poor_probabilities(state, graph, settings)
    return fault and f"{fault}; {', or '.join(_remedies(graph, settings))}"


def _sample(total: int, count: int, settings: Settings) -> np.ndarray:
    return np.random.default_rng(settings.seed).choice(total, min(total, count), replace=False)


def sampled_map(state: State, graph: Graph, settings: Settings, count: int, among: Any = True) -> float:
    """The MAP of some of the nodes that `among` flags."""
    lengths = graph.ancestors.lengths
    nodes = np.flatnonzero(among & (lengths > 0))
    if not len(nodes):
        return 1.0
    nodes = nodes[_sample(len(nodes), count, settings)]
    index = Index(state.kv.vectors.take(state.rows(), axis=0), settings.space)
    nearer = index.count_nearer(nodes, graph.ancestors, Adjacency.empty(len(graph)), 1)
    return float(average_precisions(nearer, lengths[nodes]).mean())


def _poor_ranks(state: State, graph: Graph, settings: Settings) -> str | None:
    precision = sampled_map(state, graph, settings, _NODES, ~state.frozen)
    return (
        None if precision >= _LEAST_MAP else f"the vectors fit poorly: MAP is {precision:.2f} on a sample of the nodes"
    )


def _poor_probabilities(state: State, graph: Graph, settings: Settings) -> str | None:
    given, is_checked = graph.given, ~graph.on_cycle
    if state.frozen.any():
        is_checked &= ~(state.frozen[given.sources] & state.frozen[given.targets])
    if not graph.is_hierarchy or not is_checked.any():
        return None
    entries = np.flatnonzero(is_checked)[_sample(int(is_checked.sum()), _LINKS, settings)]
    links = np.array([given.sources_of(entries), given.targets[entries]])
    (children, parents), is_a = state.kv.vectors[state.rows()[links]], state.kv.required_calibration().probabilities
    doubted = np.mean(is_a(children, parents, settings.space) <= 0.5)
    upturned = np.mean(is_a(parents, children, settings.space) >= 0.5)
    if max(doubted, upturned) <= (_MOST_MISJUDGED if len(given.targets) > _FEW_LINKS else 0):
        return None
    return f"is_a is unreliable: it doubts {doubted:.0%} of the given links, and believes {upturned:.0%} when reversed"


def _remedies(graph: Graph, settings: Settings) -> list[str]:
    """The causes that the arguments and the graph show come first."""
    weights = graph.weights if graph.weights is not None else np.ones(1)
    likely = {
        "even out the weights, as the lightest pairs are hardly trained": np.median(weights)
        < weights.max() / _WIDE_WEIGHTS,
        "use dtype=numpy.float64": settings.dtype == np.float32,
        "use a smaller epsilon": settings.dtype != np.float32 and settings.epsilon > 1e-6,
        "use init='layout'": settings.init == "random" and graph.is_hierarchy,
        "use an alpha nearer 0.1": not 0.02 <= settings.alpha <= 0.5,
        f"ask model.hierarchy, as distance cannot order {graph.depth.max():,} levels": graph.depth.max() > _DEEP,
        f"try more dimensions, such as size={max(50, 2 * settings.size)}": True,
        "more epochs": True,
    }
    return [remedy for remedy, applies in likely.items() if applies]
