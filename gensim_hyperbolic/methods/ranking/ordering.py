"""Renumbers the nodes for training: frozen nodes, then upper nodes, then low nodes, each in depth-first order.

A low node is near the leaves and has one parent, as have all nodes below it. Its place follows from its parent's, so
a big graph trains its low nodes seldom, and the other, upper nodes often.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.adjacency import Adjacency, ascending_order, inverse
from ...core.aliases import BoolArray, FloatArray, IntArray
from ...core.graph import Graph

SMALL_GRAPH = 5_000  # up to here it is cheap to train every node often
_MANY_CHILDREN = 5  # more draw a node inward, until it crowds its siblings. Heeding fewer costs more time
_ROOT_CHILDREN = 32  # enough to hold a root apart from the others, and few beside a flat list of thousands


@dataclass(frozen=True)
class Ordering:
    """After the first two, all arrays are indexed by position, and hold positions."""

    order: IntArray  # the node at each position
    positions: IntArray  # the position of each node
    first_free: int
    first_low: int
    ancestors: Adjacency
    direct: BoolArray  # for each entry of `ancestors`
    weights: FloatArray  # for each entry of `ancestors`, with the mean 1; empty if there are none
    parent: IntArray  # in the spanning tree, or -1
    sizes: IntArray  # of the subtrees in the spanning tree
    queries: IntArray  # the nodes whose terms of the loss are trained

    def __len__(self) -> int:
        return len(self.order)

    @cached_property
    def upper_ancestors(self) -> IntArray:
        """For each low node, its nearest ancestor that is not low."""
        ancestors = self.parent[self.first_low :].copy()
        is_low = ancestors >= self.first_low
        while is_low.any():
            ancestors[is_low] = self.parent[ancestors[is_low]]
            is_low = ancestors >= self.first_low
        return ancestors


def order_nodes(graph: Graph, frozen: BoolArray, low_height: int = -1) -> Ordering:
    """Order the nodes. At most those up to `low_height` links above their deepest leaf are low, so with -1 none is."""
    tree = graph.tree
    is_free = ~frozen
    is_low = _low_nodes(graph, is_free, low_height)
    groups = is_free.view(np.int8) + is_low  # 0 if frozen, 1 if upper and 2 if low
    depth_first = inverse(tree.positions)
    order = depth_first[ascending_order(groups[depth_first])]
    positions = inverse(order)
    positions_or_none = np.append(positions, np.int32(-1))

    ancestors = graph.ancestors
    return Ordering(
        order=order,
        positions=positions,
        first_free=int(frozen.sum()),
        first_low=len(graph) - int(is_low.sum()),
        ancestors=ancestors.renumbered(order),
        direct=ancestors.take(order, graph.direct),
        weights=_ordered_weights(graph, order),
        parent=positions_or_none[graph.parent[order]],
        sizes=tree.sizes[order],
        queries=np.flatnonzero(_has_changing_loss(graph, is_free)[order]).astype(np.int32),
    )


def _ordered_weights(graph: Graph, order: IntArray) -> FloatArray:
    if graph.weights is None:
        return np.empty(0, np.float32)
    weights = graph.weights / graph.weights.max()  # first, so that the sum cannot overflow
    return graph.ancestors.take(order, weights / weights.mean()).astype(np.float32)


def _low_nodes(graph: Graph, is_free: BoolArray, low_height: int) -> BoolArray:
    if is_free.sum() <= SMALL_GRAPH:
        return np.zeros(len(graph), bool)
    tree = graph.tree
    while low_height > 0 and np.count_nonzero(is_free & (tree.heights >= low_height)) <= SMALL_GRAPH:
        low_height -= 1  # the nodes of that height can afford to be upper nodes
    is_low = is_free & (tree.heights <= low_height) & (graph.parent >= 0)

    # A root has no loss of its own to stand in for its low nodes', so its first children stay upper nodes.
    is_early_child = tree.positions - tree.positions[graph.parent] <= _ROOT_CHILDREN
    is_low &= ~((graph.depth == 1) & is_early_child)

    # A low node has one parent, and is no node's second parent.
    parents = graph.direct_links
    ancestor_counts = graph.ancestors.lengths
    is_low &= (parents.lengths == 1) & (ancestor_counts == ancestor_counts[graph.parent] + 1)
    is_second_parent = parents.targets != graph.parent[parents.sources]
    is_low[parents.targets[is_second_parent]] = False

    # All its children are low too.
    for _ in range(low_height):
        is_low[graph.parent[~is_low & (graph.parent >= 0)]] = False
    return is_low


def _has_changing_loss(graph: Graph, is_free: BoolArray) -> BoolArray:
    """Flag the nodes with ancestors of which the node itself, an ancestor, a child or a big sibling can move."""
    ancestors = graph.ancestors
    is_affected = is_free.copy()
    if not is_free.all():
        below_free = ancestors.sources_of(np.flatnonzero(is_free[ancestors.targets]))
        is_affected[below_free] = True
        is_affected[graph.parent[is_free & (graph.parent >= 0)]] = True
        child_counts = np.bincount(graph.parent + 1, minlength=len(graph) + 1)[1:]
        is_big_and_free = is_free & (child_counts > _MANY_CHILDREN)
        if is_big_and_free.any():
            is_affected |= np.isin(graph.parent, graph.parent[is_big_and_free])
    return is_affected & (ancestors.lengths > 0)
