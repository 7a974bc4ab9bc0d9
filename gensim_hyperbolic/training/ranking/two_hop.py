"""Two-hop neighbours: in a network, the non-neighbours that share the most neighbours with a node.

Treated like any other negative they would be pushed far off, and the vectors would know the given edges and nothing
more. So they are ranked behind the neighbours, and ahead of the rest.
"""

from dataclasses import replace

import numpy as np

from ...core import kernels
from ...core.adjacency import Adjacency, starts_of
from ..ordering import IS_TWO_HOP, PRECEDES_NEXT, Ordering

SHARE = 0.2  # for each neighbour; weaker ones are seldom missing links, and crowd out the best
WEIGHT = 3.0  # times their score, which is mostly far below an edge's 1
_BUSIEST = 500  # a neighbour with more edges says little, and would make the search quadratic
_BLOCK = 1 << 10  # nodes between two chances for Ctrl-C


def with_two_hop_neighbours(ordering: Ordering, edge_weight: float) -> Ordering:
    """Add to each node's row its best two-hop neighbour, and a share more for each neighbour, best first."""
    rows = ordering.ancestors
    starts = starts_of(1 + (SHARE * rows.lengths).astype(np.int64))
    found, scores = np.full(starts[-1], -1, np.int64), np.empty(starts[-1])
    for start in range(0, len(ordering.queries), _BLOCK):
        nodes = ordering.queries[start : start + _BLOCK]
        kernels.active.rank_two_steps_away(rows.starts, rows.targets, nodes, _BUSIEST, starts, found, scores)
    is_found = found >= 0
    sources = Adjacency(starts, found).sources[is_found]
    ends = rows.starts[sources + 1]
    weights = ordering.weights if len(ordering.weights) else np.ones(len(rows.targets), np.float32)
    weights = np.insert(np.float32(edge_weight) * weights, ends, WEIGHT * scores[is_found])
    starts = starts_of(rows.lengths + np.bincount(sources, minlength=len(ordering)))
    ancestors = Adjacency(starts, np.insert(rows.targets, ends, found[is_found]))
    roles = np.insert(ordering.roles, ends, IS_TWO_HOP | PRECEDES_NEXT)
    return replace(ordering, ancestors=ancestors, roles=roles, weights=weights)
