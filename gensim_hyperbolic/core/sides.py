"""Finds the two sides of a network such as users and items, in which every edge joins one side to the other."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from .adjacency import Adjacency
from .aliases import BoolArray, IntArray

_FEWEST_CYCLES = 10  # each is even by chance half of the time, so ten are all even in one network of a thousand


def find_sides(edges: Adjacency, firsts: IntArray, seconds: IntArray) -> BoolArray | None:
    """Flag the nodes of the second side, or return None if the network is not two-sided.

    Args:
        edges: Each node's neighbours.
        firsts: The first node of each pair as it was given.
        seconds: The second node.
    """
    is_second = np.zeros(len(edges), bool)
    is_second[seconds] = True
    if len(firsts) and not is_second[firsts].any():
        return is_second
    return _sides_of_mixed_pairs(edges, firsts)


def nodes_by_side(sides: BoolArray) -> Adjacency:
    """Return two rows, which hold the nodes of the first side and those of the second."""
    return Adjacency.from_pairs(2, sides.astype(np.int32), np.arange(len(sides)))


def _sides_of_mixed_pairs(edges: Adjacency, firsts: IntArray) -> BoolArray | None:
    """The pairs come either way round, so only the lack of odd cycles shows that there are sides."""
    # Give each node a twin, and let each edge lead from a node to its neighbour's twin.
    # Only an odd cycle can then join a node to its own twin.
    count = len(edges)
    to_twins = Adjacency(np.pad(edges.starts, (0, count), mode="edge"), edges.targets + count)
    part_count, parts = connected_components(to_twins.matrix(), directed=False)
    own_part = parts[:count]
    twins_part = parts[count:]
    cycle_count = len(edges.targets) // 2 - count + part_count // 2
    if np.any(own_part == twins_part) or cycle_count < _FEWEST_CYCLES:
        return None

    # In each connected part, the second side is the one that comes first in fewer pairs.
    times_first = np.bincount(own_part[firsts], minlength=part_count)
    lead = times_first[own_part] - times_first[twins_part]
    return (lead < 0) | ((lead == 0) & (own_part > twins_part))
