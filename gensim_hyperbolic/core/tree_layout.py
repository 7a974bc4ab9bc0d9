"""A layout of the spanning tree, which is a good embedding before any training."""

import numpy as np

from . import kernels
from .ball import aperture_of, centroid, exp0, mobius_add, norm_of, radius, unit
from .graph import Graph

LEAF_MARGIN = 1.8  # over one more than a node's height: leaves need the widest gaps, as they have no depth to part them
INWARD = 0.75  # this part of a margin draws a child toward its parent; the rest parts it from its siblings
DISK_INWARD = 0.6  # on a circle, more puts siblings in one another's cones
TOP_HALF_ANGLE = 2.0  # shared by the roots; short of pi, where directions at one angle from the axis all meet
HEAVY_SHARE = 0.8  # of its family; the cone of a child with less is narrow enough to nest
LONG_PATH = 8  # links; training sorts out shorter ones
TRIES = 8  # random directions for each child, as the first often overlaps a sibling
_ROOT_NORM = 0.005  # as good as the centre, but with a direction


def lay_out(graph: Graph, size: int, max_norm: float, seed: int) -> np.ndarray:
    """Give each node a cone inside its parent's, in proportion to its subtree, and return the points."""
    count = len(graph)
    sizes, heights, _ = graph.measure_tree()
    parents = np.where(graph.parent < 0, count, graph.parent).astype(np.int32)  # roots hang from a virtual one
    nodes = np.lexsort((sizes, parents, graph.depth)).astype(np.int32)
    if size == 2:
        nodes = _largest_outermost(nodes, parents)
    parents, own_sizes = parents[nodes], sizes[nodes]

    family_sizes = np.append(sizes, count)[parents]
    ends = np.cumsum(own_sizes, dtype=np.int64)
    ends -= (ends - own_sizes)[_eldest(parents)]
    widths = (own_sizes / family_sizes) ** (1 / (size - 1))
    if size == 2:
        offsets = (2 * ends - own_sizes - family_sizes + (parents < count)) / family_sizes
    else:
        offsets = (ends / family_sizes) ** (1 / (size - 1))
    axes, margins, margins_below = _margins(graph, heights, *heavy_paths(graph.parent, sizes, size))

    directions = np.zeros((count + 1, kernels.padded_width(size)))
    directions[count, 0] = 1
    half_angles = np.full(count + 1, np.pi if size == 2 else TOP_HALF_ANGLE)
    slack = np.full(count + 1, room_for_margins(count, size, max_norm))
    kernels.active.spread_children(
        directions, half_angles, slack, size, nodes, parents, axes[nodes], offsets, widths,
        margins[nodes], margins_below[nodes], DISK_INWARD if size == 2 else INWARD, TRIES, seed,
    )  # fmt: skip

    apertures = half_angles[:count] / np.hypot(2, half_angles[:count])
    norms = np.minimum(max_norm, norm_of(apertures))
    norms[sizes == count] = _ROOT_NORM
    directions = directions[:count, :size]
    return directions * (norms / np.linalg.norm(directions, axis=1))[:, None]


def heavy_paths(parent: np.ndarray, sizes: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """For each node, the top and the number of links of its path of children that hold most of their families."""
    is_heavy = (parent >= 0) & (sizes >= HEAVY_SHARE * sizes[parent])
    tops = np.where(is_heavy, parent, np.arange(len(parent), dtype=np.int32))
    while is_heavy[tops].any():
        tops = tops[tops]
    lengths = np.bincount(tops)[tops] - 1
    is_long = (lengths >= LONG_PATH) & (size > 2)  # a circle has no room to scatter them
    return np.where(is_long, tops, np.arange(len(parent), dtype=np.int32)), lengths * is_long


def _margins(graph: Graph, heights: np.ndarray, tops: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each node: whose cone it lies in, its margin, and the sum of the margins from it down.

    Cones nested along a long path would put a node's descendants as near as its ancestors. So the path is scattered
    in the cone of its top, at evenly rising radii, and what hangs from it lies beyond its end.
    """
    by_height, below_top = LEAF_MARGIN / np.arange(1, heights.max() + 2), graph.depth - graph.depth[tops]
    margins, on_path = by_height[heights], below_top > 0
    steps = np.bincount(tops, margins * on_path)[tops] / np.maximum(1, lengths)
    rest = np.append(steps * (lengths - below_top), 0)[graph.parent] * ~on_path
    axes = np.where(on_path, tops, graph.parent % (len(graph) + 1)).astype(np.int32)
    return axes, np.where(on_path, steps, margins + rest), np.cumsum(by_height)[heights] + rest


def room_for_margins(count: int, size: int, max_norm: float) -> float:
    """The log of how much narrower the cones can get than they must be to hold this many leaves."""
    return float(
        np.log((np.pi if size == 2 else TOP_HALF_ANGLE) / (2 * aperture_of(max_norm))) - np.log(count) / (size - 1)
    )


def lay_below(
    parents: np.ndarray, shares: np.ndarray, heights: np.ndarray, max_norm: float, random: np.random.Generator
) -> np.ndarray:
    """Points for new children, whose subtrees have these heights and these shares of their parents' subtrees."""
    size = parents.shape[1]
    outward = unit(parents + 1e-100 * random.normal(size=parents.shape))  # the origin too needs a direction
    aside = random.normal(size=parents.shape)
    aside = unit(aside - outward * np.sum(aside * outward, axis=1, keepdims=True))
    apertures, margins = aperture_of(np.minimum(max_norm, np.linalg.norm(parents, axis=1))), LEAF_MARGIN / (heights + 1)
    angles = 2 * apertures * np.exp(-margins / 2) * random.random(len(parents)) ** (1 / (size - 1))
    norms = np.minimum(max_norm, norm_of(apertures * shares ** (1 / (size - 1)) * np.exp(-margins)))
    return unit(outward + aside * angles[:, None]) * norms[:, None]


def lay_above(children: np.ndarray, jitter: np.ndarray) -> np.ndarray:
    """A point one step inward from the middle of some children, and never past half way to the origin."""
    centre = centroid(children)
    return mobius_add(centre, exp0(min(1, float(radius(centre)) / 2) * (jitter - unit(centre))))


def _eldest(parents: np.ndarray) -> np.ndarray:
    """For each place in a list that keeps siblings together, the place of the first sibling."""
    return np.maximum.accumulate(np.where(np.diff(parents, prepend=-1) != 0, np.arange(len(parents)), 0))


def _largest_outermost(nodes: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """Deal siblings, listed smallest first, to the left and the right in turn."""
    eldest = _eldest(parents[nodes])
    ranks = np.arange(len(nodes)) - eldest
    return nodes[np.lexsort((np.where(ranks % 2, ranks, -ranks), eldest))]
