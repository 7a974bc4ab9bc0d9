"""Kin: in a hierarchy, the nodes other than its ancestors that share the most ancestors with a node.

The ranking loss only pushes them away. A weak pull keeps them as near as that allows, which `most_related` rests on.
"""

import numpy as np

from ...core import kernels
from ...core.adjacency import Adjacency
from ...core.threads import ThreadPool, split
from ..ordering import Ordering

KIN = 8  # with two ancestors, the ten answers of `most_related`; each pass meets one
_CANDIDATES = 48  # half as many lose .01 of precision on ontologies
_TREE_CANDIDATES = 12  # under one chain of parents, the first that a search meets are the best
_WIDEST = 16  # links followed from one node, so that a hub does not use up the candidates
_SMALLEST_SHARE, _LARGEST_CHUNK = 1e5, 2e7  # ancestors read


def find_relatives(ordering: Ordering, parents: Adjacency, count: int, workers: int) -> np.ndarray:
    """A column for each position, filled up with the node itself."""
    kin = np.tile(np.arange(len(ordering), dtype=np.int32), (count, 1))
    if not count:
        return kin
    rows, nodes = ordering.ancestors, ordering.queries
    ends = parents.sources, parents.targets
    links = Adjacency.from_pairs(len(rows), np.concatenate(ends), np.concatenate(ends[::-1]))
    has_one_chain = rows.lengths[nodes] == rows.lengths[ordering.parent[nodes]] + 1  # from its parent on
    budgets = np.where(has_one_chain, _TREE_CANDIDATES, _CANDIDATES).astype(np.int32)
    if ordering.first_twig < len(ordering):
        # A trunk node with one chain would gain nothing. Twigs of a big family would be pulled into a clump.
        is_wanted = np.where(
            nodes < ordering.first_twig, ~has_one_chain, links.lengths[ordering.parent[nodes]] <= _WIDEST
        )
        nodes, budgets = nodes[is_wanted], budgets[is_wanted]

    def find(_: int, chunk: slice) -> None:
        graph, marks = (rows.starts, rows.targets, links.starts, links.targets), np.full(len(rows), -1, np.int32)
        kernels.active.find_relatives(*graph, nodes[chunk], budgets[chunk], _WIDEST, marks, kin)

    with ThreadPool(workers) as pool:
        pool.run(find, split(budgets * rows.lengths[nodes], workers, _SMALLEST_SHARE, _LARGEST_CHUNK))
    return kin
