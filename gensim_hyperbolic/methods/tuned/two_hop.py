"""Two-hop neighbours: in a network, the non-neighbours that share the most neighbours with a node.

Treated like any other negative they would be pushed far off, and the vectors would know the given edges and nothing
more. So they are ranked behind the neighbours, and ahead of the rest.
"""

from dataclasses import replace

import numpy as np

from ...core import kernels
from ...core.adjacency import Adjacency, starts_of
from ...core.aliases import FloatArray
from ..ranking.ordering import IS_TWO_HOP, PRECEDES_NEXT, Ordering

SHARE = 0.2  # for each neighbour; weaker ones are seldom missing links, and crowd out the best
WEIGHT = 3.0  # times their score, which is mostly far below an edge's 1
_BUSIEST = 500  # a neighbour with more edges says little, and would make the search quadratic
_BLOCK = 1 << 10  # nodes between two chances for Ctrl-C


def with_two_hop_neighbours(ordering: Ordering, edge_weight: float) -> Ordering:
    """Append to each node's neighbours its best two-hop neighbour, and a share more for each neighbour."""
    edges = ordering.ancestors
    two_hop, scores = _best_two_hop_neighbours(ordering)
    row_ends = edges.starts[two_hop.sources + 1]
    edge_weights = ordering.weights
    if not len(edge_weights):
        edge_weights = np.ones(len(edges.targets), np.float32)
    return replace(
        ordering,
        ancestors=Adjacency(edges.starts + two_hop.starts, np.insert(edges.targets, row_ends, two_hop.targets)),
        roles=np.insert(ordering.roles, row_ends, IS_TWO_HOP | PRECEDES_NEXT),
        weights=np.insert(np.float32(edge_weight) * edge_weights, row_ends, WEIGHT * scores),
    )


def _best_two_hop_neighbours(ordering: Ordering) -> tuple[Adjacency, FloatArray]:
    """Return them for each node, best first, and their scores."""
    edges = ordering.ancestors
    starts = starts_of(1 + (SHARE * edges.lengths).astype(np.int64))
    neighbours = np.full(starts[-1], -1, np.int64)
    scores = np.empty(starts[-1])
    for first in range(0, len(ordering.queries), _BLOCK):
        nodes = ordering.queries[first : first + _BLOCK]
        kernels.active.rank_two_steps_away(edges.starts, edges.targets, nodes, _BUSIEST, starts, neighbours, scores)
    is_found = neighbours >= 0
    return Adjacency(starts, neighbours).where(is_found), scores[is_found]
