"""Where nodes start: all of them in a new model, or the new ones in a model that grows."""

import numpy as np

from ..core.adjacency import Adjacency
from ..core.ball import unit
from ..core.graph import Graph
from .arguments import Settings


def first_points(graph: Graph, settings: Settings) -> np.ndarray:
    points = None
    if settings.init == "layout" and graph.is_hierarchy:
        points = settings.space.lay_out(graph, settings.size, settings.max_norm, settings.seed_for(0))
    return _random_points(len(graph), settings, np.random.default_rng(settings.seed)) if points is None else points


def _random_points(count: int, settings: Settings, random: np.random.Generator) -> np.ndarray:
    points = random.uniform(*settings.init_range, (count, settings.size))
    if not settings.space.holds(points, settings.max_norm):
        raise ValueError(
            f"init_range={settings.init_range} puts points outside the ball in {settings.size} dimensions; "
            f"keep both ends within {0.99 / settings.size**0.5:.2g} of 0"
        )
    return points


def added_points(graph: Graph, old: np.ndarray, settings: Settings) -> np.ndarray:
    """Points for the nodes numbered from `len(old)` on: below a placed parent, or else above placed children."""
    random = np.random.default_rng([settings.seed, len(old)])
    points = np.concatenate([old, _random_points(len(graph) - len(old), settings, random)])
    is_placed = np.arange(len(graph)) < len(old)
    children: Adjacency | None = None
    sizes, heights, _ = graph.measure_tree()
    while len(waiting := np.flatnonzero(~is_placed)):
        below = waiting[(graph.parent[waiting] >= 0) & is_placed[graph.parent[waiting]]]
        if len(below):
            above = graph.parent[below]
            shares = sizes[below] / sizes[above]
            points[below] = settings.space.below(points[above], shares, heights[below], settings.max_norm, random)
            is_placed[below] = True
            continue
        children = children or graph.given.transposed()
        neighbours = {node: np.concatenate([children[node], graph.given[node]]) for node in waiting.tolist()}
        reached = {node: near[is_placed[near]] for node, near in neighbours.items() if is_placed[near].any()}
        if not reached:
            break
        for node, near in reached.items():
            jitter = 0.1 * unit(random.normal(size=settings.size))  # so that no two nodes coincide
            points[node] = settings.space.above(points[near], jitter)
        is_placed[list(reached)] = True
    if not is_placed.all() and settings.init == "layout":  # parts with no link to the old nodes
        points[~is_placed] = first_points(graph, settings)[~is_placed]
    return points[len(old) :]
