"""Finds the nodes that lie too deep for distances to tell their parent from their other ancestors."""

import numpy as np

from ..core.aliases import BoolArray, FloatArray, IntArray
from ..core.graph import Graph
from ..core.keys import Key
from ..core.spaces import Space
from ..training.arguments import Settings
from ..training.state import State

# Training orders the ancestors on a way from a root to a leaf that has up to this many links.
_LONGEST_WAY = 50
_LONGEST_CRAMPED_WAY = 25  # in fewer dimensions, or in a smaller ball
_ROOMY_SIZE = 10
_ROOMY_EPSILON = 1e-10
_BLOCK = 1 << 22  # numbers gathered at once, which bounds the memory and the wait for Ctrl-C


def too_deep_keys(state: State, graph: Graph, settings: Settings) -> frozenset[Key]:
    """Return the keys on ways that are too long, whose nearest ancestor with a lower norm is no direct parent."""
    is_roomy = settings.size >= _ROOMY_SIZE and 1 - settings.max_norm <= _ROOMY_EPSILON
    longest_way = _LONGEST_WAY if is_roomy else _LONGEST_CRAMPED_WAY
    if graph.depth.max() <= longest_way:
        return frozenset()
    nodes = np.flatnonzero((graph.depth + graph.tree.heights > longest_way) & (graph.parent >= 0))
    points = state.points()
    radii = settings.space.radii(points)

    block_count = 1 + int(graph.ancestors.lengths[nodes].sum()) * settings.size // _BLOCK
    keys = []
    for block in np.array_split(nodes, min(block_count, len(nodes))):
        is_misled = _is_misled(graph, block, points, radii, settings.space)
        keys += [state.nodes[node] for node in block[is_misled].tolist()]
    return frozenset(keys)


def _is_misled(graph: Graph, nodes: IntArray, points: FloatArray, radii: FloatArray, space: Space) -> BoolArray:
    """Flag those of some nodes, none of them a root, whose nearest inward ancestor is no direct parent."""
    counts = graph.ancestors.lengths[nodes]
    children = np.repeat(nodes, counts)
    ancestors = graph.ancestors.take(nodes, graph.ancestors.targets)
    is_direct = graph.ancestors.take(nodes, graph.direct)

    distances = space.distances(points[children], points[ancestors])
    distances[radii[ancestors] >= radii[children]] = np.inf
    starts = np.cumsum(counts) - counts
    to_parent = np.minimum.reduceat(np.where(is_direct, distances, np.inf), starts)
    to_other = np.minimum.reduceat(np.where(is_direct, np.inf, distances), starts)
    return to_other <= to_parent
