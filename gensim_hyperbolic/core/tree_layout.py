"""A layout of the spanning tree, which is a good embedding before any training."""

import numpy as np

from . import kernels
from .graph import Graph
from .padding import norm_of, padded_width, reach_of, unit

_LEAF_MARGIN = 1.8  # the margin around a node is this over one more than its height
_TOP_CAP = 2.0  # the angle that the roots share, in three dimensions or more


def lay_out(graph: Graph, size: int, rim: float, seed: int) -> np.ndarray:
    """Give each node a cap inside its parent's, in proportion to its subtree, and return the points."""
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
    margins = _LEAF_MARGIN / np.arange(1, heights.max() + 2)

    directions = np.zeros((count + 1, padded_width(size)))
    directions[count, 0] = 1
    caps = np.full(count + 1, np.pi if size == 2 else _TOP_CAP)
    spare = np.log(caps / (2 * reach_of(rim))) - np.log(count) / (size - 1)
    kernels.active.spread_children(
        directions, caps, spare, size, nodes, parents, offsets, widths,
        margins[heights[nodes]], np.cumsum(margins)[heights[nodes]], seed,
    )  # fmt: skip

    reaches = caps[:count] / np.hypot(2, caps[:count])
    norms = np.minimum(rim, norm_of(reaches))
    norms[sizes == count] = 0.005
    directions = directions[:count, :size]
    return directions * (norms / np.linalg.norm(directions, axis=1))[:, None]


def lay_below(
    parents: np.ndarray, shares: np.ndarray, heights: np.ndarray, rim: float, random: np.random.Generator
) -> np.ndarray:
    """Points for new children, whose subtrees have these heights and these shares of their parents' subtrees."""
    size = parents.shape[1]
    outward = unit(parents + 1e-100 * random.normal(size=parents.shape))  # the origin too needs a direction
    aside = random.normal(size=parents.shape)
    aside = unit(aside - outward * np.sum(aside * outward, axis=1, keepdims=True))
    reaches, margins = reach_of(np.minimum(rim, np.linalg.norm(parents, axis=1))), _LEAF_MARGIN / (heights + 1)
    angles = 2 * reaches * np.exp(-margins / 2) * random.random(len(parents)) ** (1 / (size - 1))
    norms = np.minimum(rim, norm_of(reaches * shares ** (1 / (size - 1)) * np.exp(-margins)))
    return unit(outward + aside * angles[:, None]) * norms[:, None]


def _eldest(parents: np.ndarray) -> np.ndarray:
    """For each place in a list that keeps siblings together, the place of the first sibling."""
    return np.maximum.accumulate(np.where(np.diff(parents, prepend=-1) != 0, np.arange(len(parents)), 0))


def _largest_outermost(nodes: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """Deal siblings, listed smallest first, to the left and the right in turn."""
    eldest = _eldest(parents[nodes])
    ranks = np.arange(len(nodes)) - eldest
    return nodes[np.lexsort((np.where(ranks % 2, ranks, -ranks), eldest))]
