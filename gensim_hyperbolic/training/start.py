"""Where nodes start: all of them in a new model, or the new ones in a model that grows."""

import numpy as np

from ..core import tree_layout
from ..core.adjacency import Adjacency
from ..core.ball import unit
from ..core.graph import Graph
from .arguments import Settings


def first_points(graph: Graph, settings: Settings) -> np.ndarray:
    points = None
    if settings.init == "layout" and graph.is_hierarchy and not settings.space.is_flat:
        points = tree_layout.lay_out(graph, settings.size, settings.max_norm, settings.seed_for(0))
    return _random_points(len(graph), settings, np.random.default_rng(settings.seed)) if points is None else points


def _random_points(count: int, settings: Settings, random: np.random.Generator) -> np.ndarray:
    points = random.uniform(*settings.init_range, (count, settings.size))
    if not settings.space.contains(points, settings.max_norm):
        raise ValueError(
            f"init_range={settings.init_range} puts points outside the ball in {settings.size} dimensions; "
            f"keep both ends within {0.99 / settings.size**0.5:.2g} of 0"
        )
    return points


def added_points(graph: Graph, points: np.ndarray, is_placed: np.ndarray, settings: Settings) -> np.ndarray:
    """Points for the nodes not yet placed: above placed children, or below a placed parent, or beside any neighbour."""
    random, is_added = np.random.default_rng([settings.seed, is_placed.sum()]), ~is_placed
    points, is_placed = points.astype(np.float64), is_placed.copy()
    points[is_added] = _random_points(int(is_added.sum()), settings, random)
    children: Adjacency | None = None
    sizes, heights, _ = graph.measure_tree()
    while len(waiting := np.flatnonzero(~is_placed)):
        levels = waiting[np.bincount(graph.parent[is_placed] + 1, minlength=len(graph) + 1)[waiting + 1] > 0]
        below = waiting[(graph.parent[waiting] >= 0) & is_placed[graph.parent[waiting]]]
        if len(below) and not len(levels):
            above = graph.parent[below]
            shares = sizes[below] / sizes[above]
            points[below] = points_below(points[above], shares, heights[below], settings, random)
            is_placed[below] = True
            continue
        children = children or graph.given.transposed()
        neighbours = {node: children[node][graph.parent[children[node]] == node] for node in levels.tolist()}
        neighbours = neighbours or {node: np.append(children[node], graph.given[node]) for node in waiting.tolist()}
        reached = {node: near[is_placed[near]] for node, near in neighbours.items() if is_placed[near].any()}
        if not reached:
            break
        for node, near in reached.items():
            jitter = 0.1 * unit(random.normal(size=settings.size))  # so that no two nodes coincide
            points[node] = _point_above(points[near], jitter, settings)
        is_placed[list(reached)] = True
    if not is_placed.all() and settings.init == "layout":  # parts with no link to the old nodes
        points[~is_placed] = first_points(graph, settings)[~is_placed]
    return points[is_added]


def points_below(
    parents: np.ndarray, shares: np.ndarray, heights: np.ndarray, settings: Settings, random: np.random.Generator
) -> np.ndarray:
    if settings.space.is_flat:
        return parents + unit(random.normal(size=parents.shape))
    return tree_layout.lay_below(parents, shares, heights, settings.max_norm, random)


def _point_above(children: np.ndarray, jitter: np.ndarray, settings: Settings) -> np.ndarray:
    if settings.space.is_flat:
        return children.mean(axis=0) + jitter
    return tree_layout.lay_above(children, jitter)


def innermost(children: np.ndarray, settings: Settings) -> np.ndarray:
    if settings.space.is_flat:
        return 0.99 * children.mean(axis=0)
    nearest = children[np.argmin(np.linalg.norm(children, axis=1))]
    return unit(nearest) * min(1e-3, np.linalg.norm(nearest) / 2)
