"""A node's relatives: in a hierarchy, the nodes other than its ancestors that share the most ancestors with it.

The ranking loss only pushes them away. A weak pull keeps them as near as that allows, which `most_related` rests on.
"""

import numpy as np

from ...core import kernels
from ...core.adjacency import Adjacency
from ...core.aliases import IntArray
from ...core.threads import ThreadPool, split
from ..ranking.ordering import Ordering

RELATIVES = 8  # with two ancestors, they make the ten answers of `most_related`; each pass meets one
_CANDIDATES = 48  # half as many lose .01 of precision on ontologies
_TREE_CANDIDATES = 12  # under one chain of parents, the first that a search meets are the best
_MOST_LINKS = 16  # followed from one node, so that a hub does not use up the candidates
_SMALLEST_SHARE = 1e5  # ancestors read; fewer are not worth a thread
_LARGEST_CHUNK = 2e7  # ancestors read between two chances for Ctrl-C


def find_relatives(ordering: Ordering, parents: Adjacency, count: int, workers: int) -> IntArray:
    """Return a column of `count` relatives for each position, best first. The node itself fills any gaps."""
    relatives = np.tile(np.arange(len(ordering), dtype=np.int32), (count, 1))
    if not count:
        return relatives
    ancestors = ordering.ancestors
    links = _both_ways(parents)
    nodes = ordering.queries
    has_one_chain = ancestors.lengths[nodes] == ancestors.lengths[ordering.parent[nodes]] + 1  # from its parent on
    candidate_counts = np.where(has_one_chain, _TREE_CANDIDATES, _CANDIDATES).astype(np.int32)
    if ordering.first_low < len(ordering):
        # An upper node with one chain would gain nothing. The low nodes of a big family would be pulled into a clump.
        has_small_family = links.lengths[ordering.parent[nodes]] <= _MOST_LINKS
        is_wanted = np.where(nodes < ordering.first_low, ~has_one_chain, has_small_family)
        nodes = nodes[is_wanted]
        candidate_counts = candidate_counts[is_wanted]

    def search(_: int, chunk: slice) -> None:
        marks = np.full(len(ordering), -1, np.int32)
        kernels.active.find_relatives(
            ancestors.starts,
            ancestors.targets,
            links.starts,
            links.targets,
            nodes[chunk],
            candidate_counts[chunk],
            _MOST_LINKS,
            marks,
            relatives,
        )

    costs = candidate_counts * ancestors.lengths[nodes]
    with ThreadPool(workers) as pool:
        pool.run(search, split(costs, workers, _SMALLEST_SHARE, _LARGEST_CHUNK))
    return relatives


def _both_ways(parents: Adjacency) -> Adjacency:
    children = parents.sources
    sources = np.concatenate([children, parents.targets])
    targets = np.concatenate([parents.targets, children])
    return Adjacency.from_pairs(len(parents), sources, targets)
