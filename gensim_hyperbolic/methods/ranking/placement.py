"""Where nodes start: all of them in a new model, or the new ones in a model that changes."""

import numpy as np

from ...core import tree_layout
from ...core.adjacency import Adjacency
from ...core.aliases import BoolArray, FloatArray, IntArray
from ...core.ball import unit
from ...core.graph import Graph
from ...core.spaces import Space
from ...training.arguments import Settings
from ..start import random_points

_JITTER = 0.1  # the length of a random step, so that no two nodes coincide
_MEDIAN_STEPS = 10  # of Weiszfeld's algorithm, which has then all but settled
_ROOT_NORM = 1e-3  # as good as the centre, but with a direction


def first_points(graph: Graph, settings: Settings) -> FloatArray:
    """Lay out the spanning tree, or else start at random. Flat space has no room for a tree."""
    if settings.init == "layout" and graph.is_hierarchy and not settings.space.is_flat:
        return tree_layout.lay_out(graph, settings.size, settings.max_norm, settings.seed_for(0), settings.workers)
    return random_points(len(graph), settings, np.random.default_rng(settings.seed))


def added_points(graph: Graph, points: FloatArray, is_placed: BoolArray, settings: Settings) -> FloatArray:
    """Return points for the nodes that are not yet placed. They spread in rounds from those that are.

    A node goes above its placed children, or else below its placed parent, or else beside any placed neighbour.
    """
    random = np.random.default_rng([settings.seed, is_placed.sum()])
    is_added = ~is_placed
    is_placed = is_placed.copy()
    points = points.astype(np.float64)
    points[is_added] = random_points(int(is_added.sum()), settings, random)
    tree = graph.tree
    children = None  # costly, and not needed for new leaves

    while not is_placed.all():
        waiting = np.flatnonzero(~is_placed)
        above_placed = waiting[_has_placed_child(graph, is_placed)[waiting]]
        below_placed = waiting[(graph.parent[waiting] >= 0) & is_placed[graph.parent[waiting]]]
        if len(below_placed) and not len(above_placed):
            parents = graph.parent[below_placed]
            shares = tree.sizes[below_placed] / tree.sizes[parents]
            heights = tree.heights[below_placed]
            points[below_placed] = _points_below(points[parents], shares, heights, settings, random)
            is_placed[below_placed] = True
            continue

        if children is None:
            children = graph.given.transposed()
        if len(above_placed):
            anchors_of = _placed_children(graph, children, above_placed, is_placed)
        else:
            anchors_of = _placed_neighbours(graph, children, waiting, is_placed)
        if not anchors_of:
            break
        for node, anchors in anchors_of.items():
            points[node] = _point_above(points[anchors], settings, random)
            is_placed[node] = True

    if not is_placed.all() and settings.init == "layout":  # parts with no link to the old nodes
        points[~is_placed] = first_points(graph, settings)[~is_placed]
    return points[is_added]


def leaf_start(graph: Graph, parent: int, parent_point: FloatArray, settings: Settings) -> FloatArray:
    """Return a point for a new leaf, below one of its parents."""
    share = 1 / (1 + graph.tree.sizes[[parent]])
    random = np.random.default_rng(settings.seed)
    return _points_below(parent_point[None], share, np.zeros(1, int), settings, random)[0]


def point_among(neighbours: FloatArray, space: Space) -> FloatArray:
    """Return a point for a new node of a network: the median of its neighbours, which a few far ones do not move."""
    median = space.centroid(neighbours)
    for _ in range(_MEDIAN_STEPS):
        distances = space.distances(median[None], neighbours)
        median = space.centroid(neighbours, 1 / np.cosh(space.log_volume(distances)))
    if space.is_flat:
        return median
    # The median lies further in than they do, where it would pass for a hub.
    return unit(median) * np.tanh(space.radii(neighbours).mean() / 2)


def innermost_point(children: FloatArray, settings: Settings) -> FloatArray:
    """Return a point for a new sole root, nearer the origin than its children."""
    if settings.space.is_flat:
        return 0.99 * children.mean(axis=0)
    nearest = children[np.argmin(np.linalg.norm(children, axis=1))]
    return unit(nearest) * min(_ROOT_NORM, np.linalg.norm(nearest) / 2)


def _has_placed_child(graph: Graph, is_placed: BoolArray) -> BoolArray:
    has_placed_child = np.zeros(len(graph), bool)
    has_placed_child[graph.parent[is_placed & (graph.parent >= 0)]] = True
    return has_placed_child


def _placed_children(graph: Graph, children: Adjacency, nodes: IntArray, is_placed: BoolArray) -> dict[int, IntArray]:
    """Return the placed children in the spanning tree, for those of the nodes that have any."""
    children_of = {}
    for node in nodes.tolist():
        is_anchor = is_placed[children[node]] & (graph.parent[children[node]] == node)
        if is_anchor.any():
            children_of[node] = children[node][is_anchor]
    return children_of


def _placed_neighbours(graph: Graph, children: Adjacency, nodes: IntArray, is_placed: BoolArray) -> dict[int, IntArray]:
    """Return the placed nodes at the other end of any link, for those of the nodes that have any."""
    neighbours_of = {}
    for node in nodes.tolist():
        neighbours = np.append(children[node], graph.given[node])
        if is_placed[neighbours].any():
            neighbours_of[node] = neighbours[is_placed[neighbours]]
    return neighbours_of


def _points_below(
    parents: FloatArray, shares: FloatArray, heights: IntArray, settings: Settings, random: np.random.Generator
) -> FloatArray:
    if settings.space.is_flat:
        return parents + unit(random.normal(size=parents.shape))
    return tree_layout.lay_below(parents, shares, heights, settings.max_norm, random)


def _point_above(children: FloatArray, settings: Settings, random: np.random.Generator) -> FloatArray:
    jitter = _JITTER * unit(random.normal(size=settings.size))
    if settings.space.is_flat:
        return children.mean(axis=0) + jitter
    return tree_layout.lay_above(children, jitter)
