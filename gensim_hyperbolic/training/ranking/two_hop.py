"""Runners-up: in a network, the non-neighbours that share the most neighbours with a node.

Treated like any other negative they would be pushed far off, and the vectors would know the given edges and nothing
more. So they are ranked behind the neighbours, and ahead of the rest.
"""

from dataclasses import replace

import numpy as np

from ...core import kernels
from ...core.adjacency import Rows, starts_of
from ..ordering import BEATS_NEXT, IS_RUNNER_UP, Plan

_BUSIEST = 500  # a neighbour with more edges says little, and would make the search quadratic
_WEIGHT = 3.0  # times the score
_BLOCK = 1 << 10


def with_runners_up(plan: Plan, share: float, edge_weight: float) -> Plan:
    """Add to each node's row its best runner-up, and `share` more for each neighbour, best first.

    Weaker ones are seldom missing links, and holding them near takes room from the best.
    """
    rows = plan.ancestors
    starts = starts_of(1 + (share * rows.lengths).astype(np.int64))
    found, scores = np.full(starts[-1], -1, np.int64), np.empty(starts[-1])
    for start in range(0, len(plan.queries), _BLOCK):
        nodes = plan.queries[start : start + _BLOCK]
        kernels.active.rank_two_steps_away(rows.starts, rows.targets, nodes, _BUSIEST, starts, found, scores)
    is_found = found >= 0
    owners = Rows(starts, found).owners[is_found]
    ends = rows.starts[owners + 1]
    weights = plan.weights if len(plan.weights) else np.ones(len(rows.targets), np.float32)
    return replace(
        plan,
        ancestors=Rows(
            starts_of(rows.lengths + np.bincount(owners, minlength=len(plan))),
            np.insert(rows.targets, ends, found[is_found]),
        ),
        roles=np.insert(plan.roles, ends, IS_RUNNER_UP | BEATS_NEXT),
        weights=np.insert(np.float32(edge_weight) * weights, ends, _WEIGHT * scores[is_found]),
    )
