"""Renumbers the nodes for training: frozen ones, then the trunk, then twigs, each in depth-first order.

A twig is a node low in the tree that has one parent, as have all below it. Its place follows from its parent's, so a
big graph trains its trunk often and its twigs seldom.
"""

from dataclasses import dataclass

import numpy as np

from ..core.adjacency import Rows, inverse, starts_of
from ..core.graph import Graph

# The bits of an entry's role in its row: a direct parent; to be nearer than the next entry; see `network`.
IS_DIRECT, BEATS_NEXT, IS_RUNNER_UP = np.uint8(1), np.uint8(2), np.uint8(4)
_SMALL_GRAPH = 20_000  # up to here it is cheap to treat every node as trunk


@dataclass(frozen=True)
class Plan:
    """All arrays but `order` are indexed by place, and hold places."""

    order: np.ndarray  # the node at each place
    first_free: int
    first_twig: int
    ancestors: Rows
    roles: np.ndarray  # for each entry of `ancestors`
    weights: np.ndarray  # with mean 1; empty if there are none
    parent: np.ndarray
    sizes: np.ndarray  # of the subtrees in the spanning tree
    queries: np.ndarray  # the nodes whose terms of the loss are trained

    def __len__(self) -> int:
        return len(self.order)

    def children(self, below: int) -> Rows:
        """Each node's children in the spanning tree, of those placed before `below`."""
        nodes = np.flatnonzero(self.parent[:below] >= 0)
        return Rows.from_pairs(len(self), self.parent[nodes], nodes)

    def anchors(self) -> np.ndarray:
        """For each twig, its nearest ancestor that is no twig."""
        anchors = self.parent[self.first_twig :].copy()
        while (is_twig := anchors >= self.first_twig).any():
            anchors[is_twig] = self.parent[anchors[is_twig]]
        return anchors


def make_plan(graph: Graph, frozen: int, twig_height: int) -> Plan:
    """The nodes numbered below `frozen` do not move. A `twig_height` of -1 makes no twigs."""
    sizes, heights, tree_places = graph.measure_tree()
    is_free = np.arange(len(graph)) >= frozen
    is_twig = np.zeros(len(graph), bool)
    if len(graph) - frozen > _SMALL_GRAPH:
        is_twig = _twigs(graph, is_free & (heights <= twig_height), twig_height)
    order = inverse(tree_places)
    order = order[np.argsort((is_free.view(np.int8) + is_twig)[order], kind="stable")]
    places, rows = inverse(order), graph.ancestors
    weights = np.empty(0) if graph.weights is None else rows.take(order, _with_mean_one(graph.weights))
    precedes_parent = graph.parent[rows.targets] == np.roll(rows.targets, -1)
    return Plan(
        order=order,
        first_free=frozen,
        first_twig=len(graph) - int(is_twig.sum()),
        ancestors=Rows(starts_of(rows.lengths[order]), places[rows.take(order, rows.targets)]),
        roles=rows.take(order, graph.direct * IS_DIRECT | precedes_parent * BEATS_NEXT),
        weights=weights.astype(np.float32),
        parent=np.append(places, np.int32(-1))[graph.parent[order]],
        sizes=sizes[order],
        queries=np.flatnonzero(_matters(graph, frozen)[order]).astype(np.int32),
    )


def _with_mean_one(weights: np.ndarray) -> np.ndarray:
    scaled = weights / weights.max()  # first, so that the sum cannot overflow
    return scaled / scaled.mean()


def _twigs(graph: Graph, is_low: np.ndarray, height: int) -> np.ndarray:
    lengths, parents = graph.ancestors.lengths, graph.direct_links()
    is_twig = is_low & (graph.parent >= 0) & (parents.lengths == 1) & (lengths == lengths[graph.parent] + 1)
    is_twig[parents.targets[parents.targets != graph.parent[parents.owners]]] = False
    for _ in range(height):
        is_twig[graph.parent[~is_twig & (graph.parent >= 0)]] = False
    return is_twig


def _matters(graph: Graph, frozen: int) -> np.ndarray:
    """Nodes with ancestors, of which the node itself, an ancestor or a child can move."""
    rows = graph.ancestors
    matters = np.arange(len(graph)) >= frozen
    if frozen:
        matters[np.searchsorted(rows.starts, np.flatnonzero(rows.targets >= frozen), side="right") - 1] = True
        parents = graph.parent[frozen:]
        matters[parents[parents >= 0]] = True
    return matters & (rows.lengths > 0)
