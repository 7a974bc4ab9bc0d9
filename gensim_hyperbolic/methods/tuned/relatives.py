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


def find_relatives(ordering: Ordering, parents: Adjacency, children: Adjacency, stop: int, workers: int) -> IntArray:
    """Return a column of relatives for each position before `stop`, best first. The node itself fills any gaps."""
    relatives = np.tile(np.arange(stop, dtype=np.int32), (RELATIVES, 1))
    ancestors = ordering.ancestors
    ancestor_counts = ancestors.lengths
    nodes = ordering.queries[ordering.queries < stop]
    first_parents = ordering.parent[nodes]
    has_one_chain = ancestor_counts[nodes] == ancestor_counts[first_parents] + 1  # from its parent on
    candidate_counts = np.where(has_one_chain, _TREE_CANDIDATES, _CANDIDATES).astype(np.int32)
    if ordering.first_low < len(ordering):
        # An upper node with one chain would gain nothing. The low nodes of a big family would be pulled into a clump.
        has_small_family = children.lengths[first_parents] < _MOST_LINKS
        is_wanted = np.where(nodes < ordering.first_low, ~has_one_chain, has_small_family)
        nodes = nodes[is_wanted]
        candidate_counts = candidate_counts[is_wanted]

    def search(_: int, chunk: slice) -> None:
        kernels.active.find_relatives(
            ancestors.starts,
            ancestors.targets,
            parents.starts,
            parents.targets,
            children.starts,
            children.targets,
            nodes[chunk],
            candidate_counts[chunk],
            _MOST_LINKS,
            relatives,
        )

    costs = candidate_counts * ancestor_counts[nodes]
    with ThreadPool(workers) as pool:
        pool.run(search, split(costs, workers, _SMALLEST_SHARE, _LARGEST_CHUNK))
    return relatives
