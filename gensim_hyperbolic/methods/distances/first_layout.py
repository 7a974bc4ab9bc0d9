"""Starts each node at the end of its branch of the spanning tree."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ...core.aliases import BoolArray, FloatArray, IntArray
from ...core.ball import random_perpendiculars, unit
from ...core.skeleton import Skeleton
from ...training.arguments import Settings
from .scale import first_scale

_OUTWARD = 0.2  # the lean of a leaf, which keeps it clear of the branch that it came by


def added_points(skeleton: Skeleton, points: FloatArray, is_placed: BoolArray, settings: Settings) -> FloatArray:
    """Return points for the nodes not yet placed, level by level. The arguments are indexed by node."""
    random = np.random.default_rng([settings.seed, is_placed.sum()])
    placed = skeleton.positions[is_placed]
    layout = np.zeros((len(skeleton), settings.size))
    layout[placed] = points[is_placed]
    parent, branches = _hung_from_placed(skeleton, placed)
    scale = _scale_of_branches(skeleton, layout, placed, settings)
    sizes = skeleton.ends - np.arange(len(skeleton))
    placed_descendant = skeleton.first_below(placed)

    for level in _waiting_levels(skeleton, is_placed):
        starts = layout[parent[level]]
        shares = sizes[level] / (sizes[skeleton.parent[level]] - 1)
        directions = _random_directions(starts, shares[:, None], random)
        # A node with placed ones below it, as one that cuts a branch in two, heads for those.
        goals = placed_descendant[level]
        has_goal = goals > 0
        if has_goal.any():
            directions[has_goal] = settings.space.directions(starts[has_goal], layout[goals[has_goal]])
        tangents = directions * scale * branches[level, None]
        layout[level] = settings.space.expmap(starts, tangents, settings.max_norm)
    return layout[skeleton.positions[~is_placed]]


def _waiting_levels(skeleton: Skeleton, is_placed: BoolArray) -> list[IntArray]:
    """Return the positions that are not placed, in one array for each level, from the top down."""
    downward = skeleton.downward[1:]
    waiting = downward[~is_placed[skeleton.nodes[downward - 1]]]
    level_starts = np.flatnonzero(np.diff(skeleton.levels()[waiting])) + 1
    return np.split(waiting, level_starts)


def _random_directions(starts: FloatArray, shares: FloatArray, random: np.random.Generator) -> FloatArray:
    """The greater a node's share of its parent's subtree, the more paths run through to it, so the straighter it is."""
    outward = unit(starts)
    sideways = random_perpendiculars(outward, random)
    return unit(outward * (_OUTWARD + shares) + sideways * np.sqrt(1.001 - shares))


def _scale_of_branches(skeleton: Skeleton, layout: FloatArray, placed: IntArray, settings: Settings) -> float:
    """Return the scale of the branches with both ends placed or, if there are none, the first scale."""
    children = placed[np.isin(skeleton.parent[placed], placed) & (skeleton.branches[placed] > 0)]
    if not len(children):
        return first_scale(skeleton, settings)
    distances = settings.space.distances(layout[children], layout[skeleton.parent[children]])
    return float(distances.sum() / skeleton.branches[children].sum())


def _hung_from_placed(skeleton: Skeleton, placed: IntArray) -> tuple[IntArray, FloatArray]:
    """Return the parents and the branches. A new top hangs from the nearest placed node, if its part has one."""
    parent = skeleton.parent.copy()
    branches = skeleton.branches.copy()
    tops = np.flatnonzero(parent == 0)[1:]
    new_tops = np.setdiff1d(tops, placed)
    if len(placed) and len(new_tops):
        paths, _, nearest = dijkstra(skeleton.links.matrix(), indices=placed, min_only=True, return_predecessors=True)
        joined = new_tops[nearest[new_tops] >= 0]
        parent[joined] = nearest[joined]
        branches[joined] = paths[joined]
    return parent, branches
