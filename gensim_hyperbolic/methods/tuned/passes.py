"""Divides a pass over the nodes among the workers. cython_src/gradient_sums.pxi says why any division gives the same.

A pass is cut into rounds, which do not depend on the number of workers. In a round each worker takes a share of the
nodes, and then a share of the rows that their pairs add to.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.adjacency import starts_of
from ...core.aliases import FloatArray, IntArray
from ...core.threads import split
from ..ranking.batch_trainer import SMALLEST_SHARE

_LARGEST_ROUND = 1e7  # numbers read, in about 10 ms; the round's pairs then stay in the cache


class NodeChunk(NamedTuple):
    """Nodes whose losses a worker differentiates in one call."""

    nodes: IntArray
    losses: FloatArray  # takes the loss of each
    first_pair: int  # from where the worker may note their pairs


class Round(NamedTuple):
    """Both lists have the chunks of each worker that is used."""

    node_shares: list[list[NodeChunk]]
    row_shares: list[list[range]]
    pair_count: int  # at most


def plan_rounds(
    nodes: IntArray, losses: FloatArray, member_counts: IntArray, moved: range, width: int, workers: int, is_tree: bool
) -> list[Round]:
    """Plan a pass over some nodes, which are in ascending order.

    Args:
        nodes: The nodes whose losses are summed.
        losses: A place for each of `nodes`.
        member_counts: The most members that each of `nodes` meets.
        moved: The rows that get a gradient.
        width: The numbers in a row.
        workers: The most workers to use.
        is_tree: Whether the nodes are in depth-first order, so that most members lie near their node.
    """
    costs = member_counts * width
    pair_starts = starts_of(member_counts)
    (parts,) = split(costs, workers=1, smallest=_LARGEST_ROUND, largest=_LARGEST_ROUND)

    def chunk_of(part: slice, chunk: slice) -> NodeChunk:
        first_pair = pair_starts[part][chunk.start] - pair_starts[part.start]
        return NodeChunk(nodes[part][chunk], losses[part][chunk], int(first_pair))

    rounds = []
    for part in parts:
        shares = split(costs[part], workers, SMALLEST_SHARE, largest=np.inf)
        node_shares = [[chunk_of(part, chunk) for chunk in share] for share in shares]
        if is_tree:
            firsts = [share[0].nodes[0] for share in node_shares[1:] if share]
            cuts = np.clip(firsts, moved.start, moved.stop).astype(int).tolist()
        else:
            cuts = np.linspace(moved.start, moved.stop, len(shares) + 1, dtype=int)[1:-1].tolist()
        row_shares = [[range(start, stop)] for start, stop in pairwise([moved.start, *cuts, moved.stop])]
        pair_count = int(pair_starts[part.stop] - pair_starts[part.start])
        rounds.append(Round(node_shares, row_shares, pair_count))
    return rounds
