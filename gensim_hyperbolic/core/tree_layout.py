"""A layout of the spanning tree in the ball, which is a good embedding before any training.

Each node gets a cone of directions inside its parent's cone, in proportion to its subtree. The axis
of the cone is the node's direction, and the narrower the cone, the nearer the node is to the rim.

A *margin* m narrows a cone by a further factor of exp(-m), which leaves a gap around it. The rim
limits how narrow a cone can get, so the margins on the way to a leaf share a limited room.

`size` is always the number of dimensions, and `sizes` are those of subtrees.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from . import kernels
from .adjacency import ascending_order, starts_of
from .aliases import FloatArray, IntArray
from .ball import aperture_of, centroid, exp0, mobius_add, norm_of, radius, random_perpendiculars, unit
from .graph import Graph, TreeMeasures
from .threads import ThreadPool, in_blocks, split

# A node's margin is this over one more than its height. Leaves need the widest gaps, as they have
# no depth to part them.
LEAF_MARGIN = 1.6
INWARD = 0.7  # this part of a margin draws a child toward its parent; the rest parts it from its siblings
DISK_INWARD = 0.6  # on a circle, more puts siblings in one another's cones
TOP_HALF_ANGLE = 2.0  # shared by the roots; short of pi, where directions at one angle from the axis all meet
HEAVY_SHARE = 0.8  # of the parent's subtree; the cone of a child with less is narrow enough to nest
LONG_PATH = 8  # links; training sorts out shorter heavy paths
PATH_MARGIN = 0.2  # at least, on a long path; with less, no parent can be nearer than the other ancestors
TRIED_COORDINATES = 60  # of random directions for each child; in few dimensions, the first often overlaps a sibling
_ROOT_NORM = 0.005  # as good as the centre, but with a direction
_SMALLEST_SHARE = 1000  # nodes; fewer are not worth a thread


class HeavyPaths(NamedTuple):
    """The long heavy path that each node is on. A node on none is its own top, with the length 0."""

    tops: IntArray  # the highest node of the path
    lengths: IntArray  # the number of its links


class _Cones(NamedTuple):
    """The cone of each node."""

    directions: FloatArray
    half_angles: FloatArray


class _Shares(NamedTuple):
    """How siblings divide their parent's cone. Both are shares of its half angle."""

    widths: FloatArray  # the half angle of the child's cone, before its margin
    offsets: FloatArray  # how far the child is turned from the axis; in the disk, the sign is the side


class _Margins(NamedTuple):
    """The margin of each node, and the cone that it is placed in."""

    axes: IntArray  # the node whose axis it is turned away from: its parent, or the top of its heavy path
    own: FloatArray
    down_to_leaf: FloatArray  # the sum of the margins from the node to its deepest leaf


def lay_out(graph: Graph, size: int, max_norm: float, seed: int, workers: int = 1) -> FloatArray:
    """Return a point in the ball for each node of the graph."""
    directions, half_angles = _nest_cones(graph, size, max_norm, seed, workers)
    apertures = half_angles / np.hypot(2, half_angles)  # half the angle if that is small, and always below 1
    norms = np.minimum(max_norm, norm_of(apertures))
    norms[graph.tree.sizes == len(graph)] = _ROOT_NORM
    points = np.empty(directions.shape)

    def scale(nodes: slice) -> None:
        lengths = np.sqrt(np.einsum("ij,ij->i", directions[nodes], directions[nodes]))
        np.multiply(directions[nodes], (norms[nodes] / lengths)[:, None], out=points[nodes])

    in_blocks(scale, len(points), size, workers)
    return points


def _nest_cones(graph: Graph, size: int, max_norm: float, seed: int, workers: int) -> _Cones:
    """Give each node a cone inside its parent's."""
    tree = graph.tree
    count = len(graph)
    virtual_root = count  # one more node, from which the real roots hang
    parent = np.where(graph.parent < 0, virtual_root, graph.parent).astype(np.int32)

    # Parents come before their children, and siblings come together, smallest first.
    nodes = ascending_order(tree.sizes)
    nodes = nodes[ascending_order(parent[nodes])]
    nodes = nodes[ascending_order(graph.depth[nodes])]
    if size == 2:
        nodes = _largest_outermost(nodes, parent)
    shares = _divide_cones(nodes, parent, tree.sizes, size)
    margins = _margins(graph, tree, parent, size)

    directions = np.zeros((count + 1, kernels.padded_width(size)))
    directions[virtual_root, 0] = 1
    half_angles = np.full(count + 1, _top_half_angle(size))
    room_left = np.full(count + 1, room_for_margins(count, size, max_norm))

    def spread(_worker: int, chunk: slice) -> None:
        children = nodes[chunk]
        kernels.active.spread_children(
            directions,
            half_angles,
            room_left,
            size,
            children,
            parent[children],
            margins.axes[children],
            shares.offsets[chunk],
            shares.widths[chunk],
            margins.own[children],
            margins.down_to_leaf[children],
            DISK_INWARD if size == 2 else INWARD,
            math.ceil(TRIED_COORDINATES / size),
            seed,
        )

    with ThreadPool(workers) as pool:
        for level_shares in _share_levels(graph.depth, parent[nodes], workers):
            pool.run(spread, level_shares)
    return _Cones(directions[:count, :size], half_angles[:count])


def _share_levels(depth: IntArray, parents: IntArray, workers: int) -> Iterator[list[list[slice]]]:
    """Yield the workers' shares of a list of all nodes, level by level. Narrow levels go to one worker, together."""
    level_starts = starts_of(np.bincount(depth))
    family_starts = np.append(_first_siblings(parents), len(parents))
    done = 0
    for level in np.flatnonzero(np.diff(level_starts) >= 2 * _SMALLEST_SHARE):
        start, stop = level_starts[level : level + 2]
        yield [[slice(done, start)]]
        cuts = family_starts[start:]  # siblings keep clear of each other, so a family stays whole
        shares = split(np.ones(stop - start), workers, _SMALLEST_SHARE, largest=np.inf)
        yield [[slice(cuts[chunk.start], cuts[chunk.stop]) for chunk in share] for share in shares]
        done = stop
    yield [[slice(done, len(parents))]]


def _top_half_angle(size: int) -> float:
    return np.pi if size == 2 else TOP_HALF_ANGLE


def _angle_share(volume_share: FloatArray, size: int) -> FloatArray:
    """Return the share of a cone's half angle that holds this share of its directions."""
    return volume_share ** (1 / (size - 1))


def _first_siblings(parents: IntArray) -> IntArray:
    """Return, for each position in a list that keeps siblings together, that of the first sibling."""
    is_first = np.diff(parents, prepend=-1) != 0
    return np.maximum.accumulate(np.where(is_first, np.arange(len(parents)), 0))


def _largest_outermost(nodes: IntArray, parent: IntArray) -> IntArray:
    """Deal siblings, which are listed smallest first, to the left and to the right in turn."""
    first_siblings = _first_siblings(parent[nodes])
    ranks = np.arange(len(nodes)) - first_siblings
    left_to_right = np.where(ranks % 2 == 1, ranks, -ranks)
    return nodes[np.lexsort((left_to_right, first_siblings))]


def _divide_cones(nodes: IntArray, parent: IntArray, sizes: IntArray, size: int) -> _Shares:
    """Return the share that each of `nodes`, in their order, gets of its parent's cone."""
    count = len(nodes)
    parents = parent[nodes]
    own_sizes = sizes[nodes]
    parent_sizes = np.append(sizes, np.int64(count))[parents]
    widths = _angle_share(own_sizes / parent_sizes, size)

    # Lay the subtrees of siblings end to end.
    ends = np.cumsum(own_sizes, dtype=np.int64)
    ends -= (ends - own_sizes)[_first_siblings(parents)]
    if size > 2:
        return _Shares(widths, offsets=_angle_share(ends / parent_sizes, size))

    # In the disk, siblings lie side by side, each in the middle of its own stretch from -1 to 1.
    has_real_parent = parents < count  # which counts in its own subtree, but takes no room there
    all_siblings = parent_sizes - has_real_parent
    return _Shares(widths, offsets=(2 * ends - own_sizes - all_siblings) / parent_sizes)


def heavy_paths(parent: IntArray, sizes: IntArray, size: int) -> HeavyPaths:
    """Find the long paths on which each child holds most of its parent's subtree."""
    nodes = np.arange(len(parent), dtype=np.int32)
    is_heavy = (parent >= 0) & (sizes >= HEAVY_SHARE * sizes[parent])
    tops = np.where(is_heavy, parent, nodes)
    while is_heavy[tops].any():
        tops = tops[tops]  # each round doubles the way that is climbed
    lengths = np.bincount(tops)[tops] - 1
    is_long = (lengths >= LONG_PATH) & (size > 2)  # a circle has no room to scatter a path
    return HeavyPaths(tops=np.where(is_long, tops, nodes), lengths=np.where(is_long, lengths, 0))


def _margins(graph: Graph, tree: TreeMeasures, parent: IntArray, size: int) -> _Margins:
    """Return the margins, which depend on a node's height and on the heavy paths.

    Cones nested along a heavy path would put a node's descendants as near as its ancestors. So the
    path is scattered in the cone of its top, at evenly rising radii, and whatever hangs from the
    path lies beyond its end.
    """
    paths = heavy_paths(graph.parent, tree.sizes, size)
    links_below_top = graph.depth - graph.depth[paths.tops]
    is_on_path = links_below_top > 0
    axes = np.where(is_on_path, paths.tops, parent)

    margin_at_height = LEAF_MARGIN / np.arange(1, tree.heights.max() + 2)
    plain_margins = margin_at_height[tree.heights]

    # The nodes of a path share the sum of their margins equally, and get more if that is too little.
    sum_at_top = np.bincount(paths.tops, np.where(is_on_path, plain_margins, 0))
    plain_steps = sum_at_top[paths.tops] / np.maximum(1, paths.lengths)
    path_steps = np.maximum(plain_steps, PATH_MARGIN)

    # A child that leaves a path also gets the steps from its parent to the end of the path.
    links_to_end = paths.lengths - links_below_top
    steps_to_end = np.append(path_steps * links_to_end, 0)
    extra = np.where(is_on_path, 0, steps_to_end[parent])
    if extra.any():
        # A second parent may be an ancestor of the rest of the path, and must then not lie beyond it.
        descendant_counts = np.bincount(graph.ancestors.targets, minlength=len(graph))
        extra[descendant_counts >= tree.sizes] = 0

    own = np.where(is_on_path, path_steps, plain_margins + extra)
    down_to_leaf = np.cumsum(margin_at_height)[tree.heights] + extra
    down_to_leaf += np.where(is_on_path, (path_steps - plain_steps) * (links_to_end + 1), 0)
    return _Margins(axes, own, down_to_leaf)


def room_for_margins(count: int, size: int, max_norm: float) -> float:
    """Return the log of how much narrower cones can get than they must be to hold `count` leaves."""
    narrowest_half_angle = 2 * aperture_of(max_norm)
    available = np.log(_top_half_angle(size) / narrowest_half_angle)
    needed = np.log(count) / (size - 1)
    return float(available - needed)


def lay_below(
    parents: FloatArray, shares: FloatArray, heights: IntArray, max_norm: float, random: np.random.Generator
) -> FloatArray:
    """Return a point for a new child of each parent, at a random place in the parent's cone.

    Args:
        parents: The point of each child's parent.
        shares: The share that each child's subtree has of its parent's.
        heights: The height of each child's subtree.
        max_norm: The largest norm that a point may have.
        random: The source of the directions.
    """
    count = len(parents)
    size = parents.shape[1]
    outward = unit(parents + 1e-100 * random.normal(size=parents.shape))  # the origin too needs a direction
    sideways = random_perpendiculars(outward, random)

    parent_apertures = aperture_of(np.minimum(max_norm, np.linalg.norm(parents, axis=1)))
    margins = LEAF_MARGIN / (heights + 1)
    angles = 2 * parent_apertures * np.exp(-margins / 2) * _angle_share(random.random(count), size)
    apertures = parent_apertures * _angle_share(shares, size) * np.exp(-margins)
    norms = np.minimum(max_norm, norm_of(apertures))
    return unit(outward + sideways * angles[:, None]) * norms[:, None]


def lay_above(children: FloatArray, jitter: FloatArray) -> FloatArray:
    """Return a point for a new parent: a step inward from the centroid of its children's points."""
    centre = centroid(children)
    step_length = min(1, float(radius(centre)) / 2)  # never past half way to the origin
    inward = jitter - unit(centre)
    return mobius_add(centre, exp0(step_length * inward))
