"""The number of steps, the first scale, and points at the ends of the spanning tree's branches.

Lengths are in the skeleton's units.
"""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ...core.ball import unit
from ...core.skeleton import MeasuredGraph, Skeleton
from .. import start
from ..arguments import Settings
from . import half_space

_WORK = 850_000  # nodes and cycles stepped in an epoch, up to size 10: a whole run takes a few seconds,
_STEPS = 7, 100  # but with fewer steps than the first no graph settles, and more than the second gain little
_FILLED = 0.8  # of the largest radius; further out, rounding blurs short links
_SPARE_LINKS = 2  # and there is room for so many more levels, which a later release may add
_PROBES = 16  # sources, which tell the mean detour to about a tenth
# The distance that it should take at the start. With the fewest steps the scale has no time to rise far, so it starts
# high. Given more, cycles close better in flatter space, and the scale has time to rise.
_DETOUR = 0.8, 0.15
_OUTWARD = 0.2  # the lean of a leaf, which keeps it clear of the branch that it came by


def steps_in_an_epoch(skeleton: Skeleton, size: int) -> int:
    # A link on a cycle is searched from both ends, and costs about a quarter of a node.
    # In more dimensions a step costs more, and the points have more room to settle.
    cost = len(skeleton) * max(1, size / 10) ** 0.5 + len(skeleton.core.lengths) / 8
    return int(np.clip(_WORK / cost, *_STEPS))


def largest_scale(skeleton: Skeleton, settings: Settings) -> float:
    """The longer its branches, the less a tree is distorted, so this is the best for one."""
    farthest = float(skeleton.paths(np.zeros(1)).max())
    return half_space.largest_radius(settings) / max(farthest / _FILLED, farthest + _SPARE_LINKS)


def has_room(graph: MeasuredGraph, scale: float, settings: Settings) -> bool:
    """Whether the farthest node fits at this scale, which is for the graph's own units."""
    farthest = graph.skeleton.paths(np.zeros(1)).max() * graph.skeleton.unit
    return settings.space.is_flat or farthest * scale <= half_space.largest_radius(settings)


def first_scale(skeleton: Skeleton, settings: Settings) -> float:
    """Cycles must fit within the distance over which the space is nearly flat. Their size shows in the detours."""
    sources = np.linspace(1, len(skeleton) - 1, _PROBES)[:, None]
    detour = float(np.mean([np.mean(skeleton.tree_paths(one) - skeleton.paths(one)) for one in sources]))
    wanted = max(_DETOUR[0] * _STEPS[0] / steps_in_an_epoch(skeleton, settings.size), _DETOUR[1])
    return min(largest_scale(skeleton, settings), wanted / max(detour, 1e-100))


def first_points(graph: MeasuredGraph, settings: Settings) -> np.ndarray:
    if settings.init == "random":
        return start.first_points(graph, settings)
    nothing = np.zeros((len(graph), settings.size)), np.zeros(len(graph), bool)
    return added_points(graph, *nothing, settings)


def added_points(graph: MeasuredGraph, points: np.ndarray, is_placed: np.ndarray, settings: Settings) -> np.ndarray:
    """Points for the nodes not yet placed, level by level, each a branch away from its parent."""
    skeleton, random = graph.skeleton, np.random.default_rng([settings.seed, is_placed.sum()])
    rows = np.zeros((len(skeleton), settings.size))
    rows[skeleton.positions[is_placed]] = points[is_placed]
    parent, branches = _hung_from_placed(skeleton, skeleton.positions[is_placed])
    scale = _scale_of_branches(skeleton, rows, skeleton.positions[is_placed], settings)
    waiting = skeleton.downward[1:][~is_placed[skeleton.nodes[skeleton.downward[1:] - 1]]]
    sizes, goals = skeleton.ends - np.arange(len(skeleton)), skeleton.first_below(skeleton.positions[is_placed])
    for nodes in np.split(waiting, np.flatnonzero(np.diff(skeleton.levels()[waiting])) + 1):
        above = rows[parent[nodes]]
        outward, aside = unit(above), random.normal(size=above.shape)
        aside = unit(aside - outward * np.sum(aside * outward, axis=1, keepdims=True))
        # The more of its parent's subtree a node holds, the more paths run straight through to it.
        shares = (sizes[nodes] / (sizes[skeleton.parent[nodes]] - 1))[:, None]
        ways = unit(outward * (_OUTWARD + shares) + aside * np.sqrt(1.001 - shares))
        if (is_led := goals[nodes] > 0).any():  # as a node that cuts a branch in two
            ways[is_led] = settings.space.directions(above[is_led], rows[goals[nodes[is_led]]])
        rows[nodes] = settings.space.expmap(above, ways * scale * branches[nodes, None], settings.max_norm)
    return rows[skeleton.positions[~is_placed]]


def _scale_of_branches(skeleton: Skeleton, rows: np.ndarray, placed: np.ndarray, settings: Settings) -> float:
    """That of the branches with both ends placed or, if there are none, the first."""
    lower = placed[np.isin(skeleton.parent[placed], placed) & (skeleton.branches[placed] > 0)]
    if not len(lower):
        return first_scale(skeleton, settings)
    return float(
        settings.space.distances(rows[lower], rows[skeleton.parent[lower]]).sum() / skeleton.branches[lower].sum()
    )


def _hung_from_placed(skeleton: Skeleton, placed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The parents and branches, but for a new top, which hangs from the nearest placed node if its part has one."""
    parent, branches = skeleton.parent.copy(), skeleton.branches.copy()
    if len(placed) and len(tops := np.setdiff1d(np.flatnonzero(parent == 0)[1:], placed)):
        paths, _, nearest = dijkstra(skeleton.links.matrix(), indices=placed, min_only=True, return_predecessors=True)
        tops = tops[nearest[tops] >= 0]
        parent[tops], branches[tops] = nearest[tops], paths[tops]
    return parent, branches
