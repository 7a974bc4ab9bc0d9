"""The graph that some relations form: its closure, its direct links and a spanning tree."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from . import kernels
from .adjacency import Adjacency, ascending_order, gather, starts_of
from .aliases import BoolArray, FloatArray, IntArray
from .checks import flag, whole_number
from .cycles import Cycles
from .relations import Relations
from .sides import find_sides

CLOSURE_LIMIT = 100_000_000  # pairs; about ten gigabytes in training
_LARGEST_LIMIT = 1 << 62  # the kernel counts pairs in 64 bits


class TreeMeasures(NamedTuple):
    """The shape of a tree, with one number for each node."""

    sizes: IntArray  # the number of nodes in its subtree, itself included
    heights: IntArray  # the number of links down to its deepest leaf
    positions: IntArray  # its position in depth-first order


def measure_tree(parent: IntArray, parents_first: IntArray) -> TreeMeasures:
    """Measure the forest in which each node has this parent, or -1. `parents_first` lists all nodes."""
    sizes, heights, positions = kernels.active.measure_tree(parent, parents_first)
    return TreeMeasures(sizes, heights, positions)


@dataclass(frozen=True)
class Graph:
    """A hierarchy or a network, in which a node is a position in `Relations.nodes`.

    Attributes:
        given: The distinct pairs, from child to parent, without self-pairs.
        ancestors: The pairs that are trained and scored: the closure, or else `given` itself.
        direct: For each entry of `ancestors`, whether no other ancestor lies between its nodes.
        parent: Each node's deepest parent, or -1. This is the spanning tree. A network has only -1.
        depth: The number of links on each node's longest path to a root. A network has only 0.
        on_cycle: For each entry of `given`, whether it lies on a cycle.
        is_hierarchy: Whether at most half of the pairs lie on cycles. Otherwise this is a network.
        directed: False if every pair was taken both ways.
        weights: The weight of each entry of `ancestors`, if the relations have weights or a network has repeats.
        sides: In a two-sided network, such as users and items, whether each node is on the second side. Otherwise None.
        is_noisy: Whether the pairs are only evidence of a hierarchy, and may be wrong.
    """

    given: Adjacency
    ancestors: Adjacency
    direct: BoolArray
    parent: IntArray
    depth: IntArray
    on_cycle: BoolArray
    is_hierarchy: bool
    directed: bool = True
    weights: FloatArray | None = None
    sides: BoolArray | None = None
    is_noisy: bool = False

    def __len__(self) -> int:
        return len(self.parent)

    @property
    def is_closed(self) -> bool:
        """Whether `ancestors` is the transitive closure, and not the given pairs."""
        return self.ancestors is not self.given

    @cached_property
    def direct_links(self) -> Adjacency:
        """Each node's direct parents or, in a network, its neighbours."""
        return self.ancestors.where(self.direct)

    @cached_property
    def tree(self) -> TreeMeasures:
        """The shape of the spanning tree."""
        return measure_tree(self.parent, ascending_order(self.depth))


def build_graph(relations: Relations, closure: bool = True, limit: int = CLOSURE_LIMIT, directed: bool = True) -> Graph:
    """Return the graph of some relations.

    Args:
        relations: The pairs. Self-pairs are dropped. Of a repeated pair the heaviest counts, but in an undirected
            network the weights add up.
        closure: Whether to pair each node with all its ancestors. A network is never closed.
        limit: The most pairs that the closure may have.
        directed: False takes each pair both ways, which makes a network.

    Raises:
        ValueError: The closure would pass the limit, or an argument is not valid.
    """
    count = len(relations.nodes)
    children, parents, row_weights = checked_links(relations)
    directed = flag("directed", directed)
    closure = flag("closure", closure)
    limit = whole_number("closure_limit", limit, 1)

    if not directed:
        return _undirected_network(count, children, parents, row_weights)

    given = Adjacency.from_pairs(count, children, parents)
    graph = _analyse(given, closure, limit)
    if row_weights is None:
        return graph
    weights: FloatArray = np.zeros(len(given.targets))
    np.maximum.at(weights, given.find(children, parents), row_weights)
    if graph.is_closed:
        weights = _weights_of_closure(graph, weights)
    return replace(graph, weights=weights)


def checked_links(relations: Relations) -> tuple[IntArray, IntArray, FloatArray | None]:
    """Return the child, the parent and any weight of each row that is no self-pair."""
    pairs = relations.pairs
    if len(pairs) and (pairs.min() < 0 or pairs.max() >= len(relations.nodes)):
        raise ValueError("the relations' pairs point outside their nodes")
    is_link = pairs[:, 0] != pairs[:, 1]
    if is_link.all():
        return pairs[:, 0], pairs[:, 1], relations.weights
    weights = None if relations.weights is None else relations.weights[is_link]
    return pairs[:, 0][is_link], pairs[:, 1][is_link], weights


def _undirected_network(count: int, firsts: IntArray, seconds: IntArray, row_weights: FloatArray | None) -> Graph:
    edges = Adjacency.from_pairs(count, np.concatenate([firsts, seconds]), np.concatenate([seconds, firsts]))
    return replace(
        _network(edges, on_cycle=np.ones(len(edges.targets), bool)),
        directed=False,
        weights=_edge_weights(edges, firsts, seconds, row_weights),
        sides=find_sides(edges, firsts, seconds),
    )


def _edge_weights(
    edges: Adjacency, firsts: IntArray, seconds: IntArray, row_weights: FloatArray | None
) -> FloatArray | None:
    """Sum the weights of each edge's rows, or return None if all edges weigh 1.

    Many files list each edge both ways round, which is no repeat. So only the heavier way counts.
    """
    entry_count = len(edges.targets)
    if row_weights is None and 2 * len(firsts) == entry_count:
        return None
    forward = np.bincount(edges.find(firsts, seconds), row_weights, entry_count)
    backward = np.bincount(edges.find(seconds, firsts), row_weights, entry_count)
    weights = np.minimum(np.maximum(forward, backward), np.finfo(float).max)  # a sum may overflow
    if row_weights is None and np.all(weights == 1):
        return None
    return weights


def _analyse(given: Adjacency, closure: bool, limit: int) -> Graph:
    """Return the graph of these pairs, without weights."""
    depth = _depths(given)
    if depth is None:
        return _analyse_cyclic(given, closure, limit)
    parents = _deepest_first(given, depth)
    ancestors = _close(parents, depth, limit) if closure else given
    return Graph(
        given=given,
        ancestors=ancestors,
        direct=_mark_direct(parents, ancestors),
        parent=_first_of_each_row(parents),
        depth=depth,
        on_cycle=np.zeros(len(given.targets), bool),
        is_hierarchy=True,
    )


def _analyse_cyclic(given: Adjacency, closure: bool, limit: int) -> Graph:
    """Return a network if most pairs lie on cycles, or else a hierarchy with its cycles unrolled."""
    cycles = Cycles(given)
    on_cycle = cycles.on_cycle(given)
    if on_cycle.mean() > 0.5:
        return _network(given, on_cycle)

    unrolled = cycles.unrolled(given.where(~on_cycle))
    depth = _depths(unrolled)
    assert depth is not None
    unrolled = _deepest_first(unrolled, depth)
    ancestors = given
    if closure:
        ancestors = _close(unrolled, depth, limit, reserved=cycles.count_downward_pairs())
        ancestors = cycles.with_downward_pairs(ancestors)
    return Graph(
        given=given,
        ancestors=ancestors,
        direct=_mark_direct(_deepest_first(given, depth), ancestors),
        parent=_first_of_each_row(unrolled),
        depth=depth,
        on_cycle=on_cycle,
        is_hierarchy=True,
    )


def _network(given: Adjacency, on_cycle: BoolArray) -> Graph:
    return Graph(
        given=given,
        ancestors=given,
        direct=np.ones(len(given.targets), bool),
        parent=np.full(len(given), -1, np.int32),
        depth=np.zeros(len(given), np.int32),
        on_cycle=on_cycle,
        is_hierarchy=False,
    )


def _depths(parents: Adjacency) -> IntArray | None:
    """Return the length of each node's longest path to a root, or None if there is a cycle."""
    return kernels.active.longest_paths(parents.starts, parents.targets)


def _deepest_first(rows: Adjacency, depth: IntArray) -> Adjacency:
    """Return the same pairs, with each row in descending order of depth."""
    return rows.transposed().transposed(order=ascending_order(depth.max(initial=0) - depth))


def _first_of_each_row(rows: Adjacency) -> IntArray:
    """Return each row's first target, or -1 if it is empty."""
    firsts = np.full(len(rows), -1, np.int32)
    has_targets = rows.lengths > 0
    firsts[has_targets] = rows.targets[rows.starts[:-1][has_targets]]
    return firsts


def _close(parents: Adjacency, depth: IntArray, limit: int, reserved: int = 0) -> Adjacency:
    """Return the closure of an acyclic graph, if it stays `reserved` pairs short of the limit."""
    allowed = min(limit, _LARGEST_LIMIT) - reserved
    runs = None
    # A node has at least as many ancestors as its depth, so a long chain is refused without any work.
    if depth.sum(dtype=np.int64) <= allowed:
        runs = kernels.active.close_rows(parents.starts, parents.targets, ascending_order(depth), allowed)
    if runs is None:
        raise ValueError(
            f"the closure of these relations has more than {limit:,} pairs; use the pairs as given with "
            "closure=False (--no-closure), or raise closure_limit (--closure-limit). If some pairs may be "
            'wrong, as when they were found in text, use method="noisy" (--method noisy)'
        )
    firsts, lengths, ancestors = runs
    return Adjacency(starts_of(lengths), gather(firsts, lengths, ancestors))


def _mark_direct(parents: Adjacency, ancestors: Adjacency) -> BoolArray:
    """Flag the ancestors that are a parent, and above no other. Rows of `parents` come deepest first."""
    direct = np.empty(len(ancestors.targets), bool)
    kernels.active.mark_direct(
        parents.starts, parents.targets, ancestors.starts, ancestors.targets, direct.view(np.uint8)
    )
    return direct


def _weights_of_closure(graph: Graph, given_weights: FloatArray) -> FloatArray:
    """Return a weight for each entry of the closure.

    A given pair keeps its own. An added pair gets the width of its widest path, where a path is as
    wide as its lightest link.
    """
    given = graph.given
    closed = graph.ancestors
    parents_first = ascending_order(graph.depth)
    widths = np.zeros(len(closed.targets))
    while True:
        has_widened = kernels.active.widen_paths(
            given.starts, given.targets, given_weights, closed.starts, closed.targets, parents_first, widths
        )
        if not has_widened or not graph.on_cycle.any():  # without cycles, one pass finds every width
            break
    widths[closed.find(given.sources, given.targets)] = given_weights
    return widths
