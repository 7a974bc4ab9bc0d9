"""Puts a new leaf no further out than it must be, so that the ball keeps room for the levels that may come below it.

Training would draw the leaf ever nearer its parent and ever further out, as nothing holds it back among frozen nodes.
Each later level would have to outdo the one before, and a few of them would reach the rim.

A node's *lead* is how much nearer its parent is to it than the origin is. Its radius must exceed its parent's by more
than that, or the parent would have it nearer than the root. The excess is its *clearance*.
"""

import numpy as np

from ...core import ball
from ...core.aliases import BoolArray, FloatArray, IntArray
from ...core.graph import Graph
from ...training.arguments import Settings
from ...training.state import State
from .node_scores import score_nodes

_LEAST_LEAD = 0.8  # with less, deep nodes drift out of their ancestors' cones
_GREATEST_LEAD = 6.0  # trained nodes stay far below
_BISECTIONS = 7  # they tell the lead to 0.04
_PARENT_MARGIN = 0.05  # by which the parent is nearer than any other ancestor
LEAST_BELIEF = 0.7  # the probabilities are fitted again afterwards, and shift a little
_LEAN = 0.6  # away from those, beside a random direction; without it each level needs a greater lead
_LEAST_CLEARANCE = 0.3
_CROWDED_CONES = 0.1  # the share of cones that may take in another node of the parent's subtree
_GREATEST_HEIGHT = 3  # a taller subtree is better laid out as a whole


def has_room_for_snug_leaves(graph: Graph, settings: Settings) -> bool:
    """Return whether leaves lie in their ancestors' cones, and random directions there seldom meet."""
    return graph.is_closed and not settings.space.is_flat and settings.size > 2


def place_snug_subtrees(state: State, graph: Graph, is_held: BoolArray, settings: Settings) -> IntArray:
    """Write points for the small free trees that hang from held nodes. Return the nodes that need no training."""
    is_plain = ~is_held & (graph.direct_links.lengths == 1) & (graph.parent >= 0)
    is_plain &= graph.tree.heights <= _GREATEST_HEIGHT
    is_plain[graph.ancestors.targets[~is_plain[graph.ancestors.sources]]] = False  # all below it must be plain too

    levels: list[IntArray] = []
    is_placed = is_held.copy()
    while True:
        nodes = np.flatnonzero(is_plain & ~is_placed & is_placed[graph.parent])
        if not len(nodes):
            break
        parents = graph.parent[nodes]
        relative_counts = graph.tree.sizes[parents] - graph.tree.sizes[nodes] - 1
        seed = [len(graph), len(levels)]
        state.kv.vectors[nodes] = snug_points(state, graph, parents, relative_counts, settings, seed)
        is_placed[nodes] = True
        levels.append(nodes)

    placed = np.flatnonzero(is_placed & ~is_held)
    is_right = is_placed
    for scores in score_nodes(state, graph, placed).values():
        is_right[placed] &= scores == 1
    for level in levels:  # a node follows a parent that trains
        is_right[level] &= is_right[graph.parent[level]]
    return placed[is_right[placed]]


def snug_points(
    state: State, graph: Graph, parents: IntArray, relative_counts: IntArray, settings: Settings, seed: list[int]
) -> FloatArray:
    """Return a point below each parent, with the least lead at which `closest_parent` and `is_a` find that parent.

    Args:
        state: The model's, in which the parents have their final points.
        graph: The graph that holds the parents.
        parents: The only parent of each new node.
        relative_counts: The number of other nodes below each parent.
        settings: The model's.
        seed: For the directions.
    """
    kv = state.kv
    parent_points = _points_of(state, parents)
    parent_radii = ball.radius(parent_points)
    # The parents' own ancestors are their rivals. `owners` has the place in `parents` of each.
    owners = np.repeat(np.arange(len(parents)), graph.ancestors.lengths[parents])
    rival_points = _points_of(state, graph.ancestors.take(parents, graph.ancestors.targets))
    random = np.random.default_rng([settings.seed, *seed])
    outward, sideways = _directions(parent_points, rival_points, owners, random)
    # A cone's share of the directions falls by exp(-(size - 1) / 2) with each unit of radius.
    clearances = _LEAST_CLEARANCE + 2 * np.log1p(relative_counts / _CROWDED_CONES) / (settings.size - 1)

    def points_at(leads: FloatArray) -> FloatArray:
        norms = np.minimum(np.tanh((parent_radii + leads + clearances) / 2), settings.max_norm)
        angles = _angles(parent_radii, 2 * np.arctanh(norms), leads)[:, None]
        return (np.cos(angles) * outward + np.sin(angles) * sideways) * norms[:, None]

    too_small = np.full(len(parents), _LEAST_LEAD)
    enough = np.full(len(parents), _GREATEST_LEAD)
    for _ in range(_BISECTIONS):
        leads = (too_small + enough) / 2
        points = points_at(leads)
        to_parents = kv.space.distances(points, parent_points)
        is_too_near = kv.space.distances(points[owners], rival_points) < to_parents[owners] + _PARENT_MARGIN
        is_enough = np.bincount(owners[is_too_near], minlength=len(parents)) == 0
        if kv.calibration is not None:
            is_enough &= kv.calibration.probabilities(points, parent_points, kv.space) > LEAST_BELIEF
        enough[is_enough] = leads[is_enough]
        too_small[~is_enough] = leads[~is_enough]
    return points_at(enough)


def _points_of(state: State, nodes: IntArray) -> FloatArray:
    rows = state.kv.rows_of([state.nodes[node] for node in nodes.tolist()])
    return state.kv.vectors[rows].astype(np.float64)


def _directions(
    parents: FloatArray, rivals: FloatArray, owners: IntArray, random: np.random.Generator
) -> tuple[FloatArray, FloatArray]:
    """Return the direction of each parent, and one at right angles to it in which its child is turned."""
    outward = ball.unit(parents + 1e-100 * random.normal(size=parents.shape))  # the origin too needs a direction
    nearness = np.exp(-ball.distance(parents[owners], rivals))
    away = np.zeros_like(parents)
    np.add.at(away, owners, nearness[:, None] * ball.unit(outward[owners] - ball.unit(rivals)))
    away = ball.unit(away - outward * np.sum(away * outward, axis=1, keepdims=True))
    return outward, ball.unit(ball.random_perpendiculars(outward, random) + _LEAN * away)


def _angles(parent_radii: FloatArray, radii: FloatArray, leads: FloatArray) -> FloatArray:
    """Return the angle at the origin that gives each lead, by the law of cosines. Near the origin none gives much."""
    distances = radii - np.minimum(leads, parent_radii / 2)
    excess = np.cosh(distances) - np.cosh(radii - parent_radii)
    squared_sines = excess / np.maximum(2 * np.sinh(radii) * np.sinh(parent_radii), 1e-200)
    return 2 * np.arcsin(np.sqrt(np.clip(squared_sines, 0, 0.5)))
