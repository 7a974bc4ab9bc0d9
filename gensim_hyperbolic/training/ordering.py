"""Renumbers the nodes for training: frozen ones, then the trunk, then twigs, each in depth-first order.

A twig is a node low in the tree that has one parent, as have all below it. Its place follows from its parent's, so a
big graph trains its trunk often and its twigs seldom.
"""

from dataclasses import dataclass

import numpy as np

from ..core import kernels
from ..core.adjacency import Adjacency, inverse, starts_of
from ..core.graph import Graph

IS_DIRECT, PRECEDES_NEXT, IS_TWO_HOP = map(np.uint8, kernels.active.Role)
_BRANCH = 5  # children; they draw a node inward, until it crowds its siblings. Heeding smaller ones costs more time
_STAND_INS = 32  # nodes; enough to hold a root apart from the others, and few beside a flat list of thousands
SMALL_GRAPH = 5_000  # up to here it is cheap to treat every node as trunk


@dataclass(frozen=True)
class Ordering:
    """All arrays but `order` are indexed by position, and hold positions."""

    order: np.ndarray  # the node at each position
    first_free: int
    first_twig: int
    ancestors: Adjacency
    roles: np.ndarray  # for each entry of `ancestors`
    weights: np.ndarray  # with mean 1; empty if there are none
    parent: np.ndarray
    sizes: np.ndarray  # of the subtrees in the spanning tree
    queries: np.ndarray  # the nodes whose terms of the loss are trained

    def __len__(self) -> int:
        return len(self.order)

    def children(self) -> Adjacency:
        """Each node's children in the spanning tree."""
        nodes = np.flatnonzero(self.parent >= 0)
        return Adjacency.from_pairs(len(self), self.parent[nodes], nodes)

    def trunk_ancestors(self) -> np.ndarray:
        """For each twig, its nearest ancestor that is no twig."""
        above = self.parent[self.first_twig :].copy()
        while (is_twig := above >= self.first_twig).any():
            above[is_twig] = self.parent[above[is_twig]]
        return above


def order_nodes(graph: Graph, frozen: np.ndarray, twig_height: int = -1) -> Ordering:
    """`frozen` flags the nodes that do not move. A `twig_height` of -1 makes no twigs."""
    (sizes, heights, tree_positions), is_free = graph.measure_tree(), ~frozen
    is_twig = np.zeros(len(graph), bool)
    if is_free.sum() > SMALL_GRAPH:
        # A root has no loss to stand in for its twigs', so its first children stay in the trunk.
        stands_in = (graph.depth == 1) & (tree_positions - tree_positions[graph.parent] <= _STAND_INS)
        is_twig = _twigs(graph, is_free & (heights <= twig_height) & ~stands_in, twig_height)
    order = inverse(tree_positions)
    order = order[np.argsort((is_free.view(np.int8) + is_twig)[order], kind="stable")]
    positions, rows = inverse(order), graph.ancestors
    weights = np.empty(0) if graph.weights is None else rows.take(order, _with_mean_one(graph.weights))
    precedes_parent = graph.parent[rows.targets] == np.roll(rows.targets, -1)
    return Ordering(
        order=order,
        first_free=int(frozen.sum()),
        first_twig=len(graph) - int(is_twig.sum()),
        ancestors=Adjacency(starts_of(rows.lengths[order]), positions[rows.take(order, rows.targets)]),
        roles=rows.take(order, graph.direct * IS_DIRECT | precedes_parent * PRECEDES_NEXT),
        weights=weights.astype(np.float32),
        parent=np.append(positions, np.int32(-1))[graph.parent[order]],
        sizes=sizes[order],
        queries=np.flatnonzero(_matters(graph, is_free)[order]).astype(np.int32),
    )


def _with_mean_one(weights: np.ndarray) -> np.ndarray:
    scaled = weights / weights.max()  # first, so that the sum cannot overflow
    return scaled / scaled.mean()


def _twigs(graph: Graph, is_low: np.ndarray, height: int) -> np.ndarray:
    lengths, parents = graph.ancestors.lengths, graph.direct_links()
    is_twig = is_low & (graph.parent >= 0) & (parents.lengths == 1) & (lengths == lengths[graph.parent] + 1)
    is_twig[parents.targets[parents.targets != graph.parent[parents.sources]]] = False
    for _ in range(height):
        is_twig[graph.parent[~is_twig & (graph.parent >= 0)]] = False
    return is_twig


def _matters(graph: Graph, is_free: np.ndarray) -> np.ndarray:
    """Nodes with ancestors, of which the node itself, an ancestor, a child or a big sibling can move."""
    rows, matters = graph.ancestors, is_free.copy()
    if not is_free.all():
        matters[rows.sources_of(np.flatnonzero(is_free[rows.targets]))] = True
        matters[graph.parent[is_free & (graph.parent >= 0)]] = True
        is_branch = np.bincount(graph.parent + 1, minlength=len(graph) + 1)[1:] > _BRANCH
        matters |= np.isin(graph.parent, graph.parent[is_free & is_branch])
    return matters & (rows.lengths > 0)
