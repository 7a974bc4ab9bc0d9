"""Likely edges: the non-neighbours that most short paths join to a node.

Treated like any other negative they would be pushed far off, and the vectors would know the given edges and nothing
more. So they are ranked behind the neighbours, and ahead of the rest.
"""

from typing import NamedTuple

import numpy as np

from ....core import kernels
from ....core.adjacency import Adjacency, starts_of
from ....core.aliases import FloatArray, IntArray
from ....core.threads import ThreadPool, split
from .network_recipe import NetworkRecipe

_BUSIEST = 1000  # the vote of a node with more edges says little, and would make the search quadratic
_TIE_BREAK = 1e-3  # a power of the degree that only parts equal scores; in a sparse network most are equal
_SMALLEST_SHARE = 1e5  # votes; fewer are not worth a thread
_LARGEST_CHUNK = 1e7  # votes between two chances for Ctrl-C


class Votes(NamedTuple):
    """What the short paths from some nodes say."""

    likely_edges: Adjacency  # each row best first
    scores: FloatArray  # for each entry of `likely_edges`
    supports: FloatArray  # for each entry of the given edges, the score of the triangles that it lies in


def find_likely_edges(
    edges: Adjacency, nodes: IntArray, is_two_sided: bool, recipe: NetworkRecipe, workers: int
) -> Votes:
    """Score the paths from these nodes, each of which has an edge.

    Paths of two steps are scored much as by resource allocation. Paths of three are counted only through the few
    nodes that score best, which is collaborative filtering. See cython_src/likely_edges.pxi.
    """
    degrees = np.maximum(1.0, edges.lengths)
    may_vote = degrees <= _BUSIEST
    neighbour_votes = may_vote / degrees**recipe.vote_power
    peer_votes = may_vote * recipe.peer_weight / degrees
    factors = degrees**_TIE_BREAK

    lengths = np.zeros(len(edges), np.int64)
    lengths[nodes] = recipe.likely_edges
    starts = starts_of(lengths)
    found = np.empty(starts[-1], np.int64)
    scores = np.empty(starts[-1])
    supports = np.zeros(len(edges.targets))

    def rank(_worker: int, chunk: slice) -> None:
        kernels.active.rank_likely_edges(
            edges.starts,
            edges.targets,
            nodes[chunk],
            neighbour_votes,
            peer_votes,
            recipe.peers,
            factors,
            is_two_sided,
            starts,
            found,
            scores,
            supports,
        )

    costs = (edges.matrix() @ (may_vote * degrees) + recipe.peers * degrees.mean())[nodes]
    with ThreadPool(workers) as pool:
        pool.run(rank, split(costs, workers, _SMALLEST_SHARE, _LARGEST_CHUNK))
    is_found = found >= 0
    likely_edges = Adjacency(starts, found.astype(np.int32)).where(is_found)
    return Votes(likely_edges, scores[is_found], supports)
