"""The scale: the distance that stands for a path of length 1. It sets how curved the space is for the graph."""

import numpy as np

from ...core.skeleton import Skeleton
from ...keyedvectors import PoincareKeyedVectors
from ...training.arguments import Settings
from .half_space import largest_radius

_EPOCH_WORK = 850_000  # nodes and cycles stepped in an epoch, up to size 10; a whole run then takes a few seconds
_FEWEST_STEPS = 7  # in an epoch; with fewer, no graph settles
_MOST_STEPS = 100  # more gain little
_FILLED = 0.8  # of the largest radius; further out, rounding blurs short links
_SPARE_LINKS = 2  # and there is room for so many more levels, which a later release may add
_PROBES = 16  # sources, which tell the mean detour to about a tenth
# The distance that the mean detour takes at the start. With the fewest steps the scale has no time to rise far, so it
# starts high. Given more, cycles close better in flatter space, and the scale has time to rise.
_LONGEST_DETOUR = 0.8
_SHORTEST_DETOUR = 0.15


def steps_in_an_epoch(skeleton: Skeleton, size: int) -> int:
    # In more dimensions a step costs more, and the points have more room to settle.
    node_cost = len(skeleton) * max(1, size / 10) ** 0.5
    # A link on a cycle is searched from both ends, and costs about a quarter of a node.
    cycle_cost = len(skeleton.core.lengths) / 8
    return int(np.clip(_EPOCH_WORK / (node_cost + cycle_cost), _FEWEST_STEPS, _MOST_STEPS))


def largest_scale(skeleton: Skeleton, settings: Settings) -> float:
    """Return the scale that fills the ball. It is the best for a tree, which long branches distort least."""
    depth = _depth(skeleton)
    return largest_radius(settings) / max(depth / _FILLED, depth + _SPARE_LINKS)


def first_scale(skeleton: Skeleton, settings: Settings) -> float:
    """Return a scale at which cycles fit within the distance over which the space is nearly flat.

    The size of the cycles shows in the detours that the spanning tree makes.
    """
    sources = np.linspace(1, len(skeleton) - 1, _PROBES).astype(np.int32)
    detours = [np.mean(skeleton.tree_paths(source) - skeleton.paths(source)) for source in sources[:, None]]
    mean_detour = max(float(np.mean(detours)), 1e-100)
    wanted = max(_LONGEST_DETOUR * _FEWEST_STEPS / steps_in_an_epoch(skeleton, settings.size), _SHORTEST_DETOUR)
    return min(largest_scale(skeleton, settings), wanted / mean_detour)


def current_scale(kv: PoincareKeyedVectors, skeleton: Skeleton, settings: Settings) -> float:
    """Return the scale of the vectors or, if they have none yet, that of a first layout."""
    if kv.scale is None:
        return first_scale(skeleton, settings)
    return float(np.clip(kv.scale * skeleton.unit, 1e-30, 1e30))


def has_room(skeleton: Skeleton, kv_scale: float, settings: Settings) -> bool:
    """Return whether the deepest node fits at the scale of some vectors, which is for the graph's own units."""
    return settings.space.is_flat or _depth(skeleton) * skeleton.unit * kv_scale <= largest_radius(settings)


def _depth(skeleton: Skeleton) -> float:
    hidden_root = np.zeros(1, np.int32)
    return float(skeleton.paths(hidden_root).max())
