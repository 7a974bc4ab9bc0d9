"""What the pairs say: each node's ancestors and direct parents, a spanning tree, and any cycles."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from . import kernels
from .adjacency import Adjacency, gather, inverse, starts_of
from .aliases import IntArray
from .checks import flag, whole_number
from .relations import Relations

CLOSURE_LIMIT = 100_000_000  # pairs; about ten gigabytes in training


class TreeMeasures(NamedTuple):
    """The shape of a tree, with one entry for each node."""

    sizes: IntArray  # the number of nodes in its subtree, itself included
    heights: IntArray  # the number of links down to its deepest leaf
    positions: IntArray  # its place in depth-first order


@dataclass(frozen=True)
class Graph:
    """Attributes are indexed by a node's position in `Relations.nodes`."""

    given: Adjacency  # the distinct pairs, without self-pairs
    ancestors: Adjacency  # what is trained and scored: the closure, or else `given`
    direct: np.ndarray  # for each entry of `ancestors`: no other ancestor lies between
    parent: np.ndarray  # each node's deepest parent, or -1; all -1 if this is no hierarchy
    depth: np.ndarray
    on_cycle: np.ndarray  # for each entry of `given`
    is_hierarchy: bool  # at most half of the pairs lie on cycles
    directed: bool = True
    weights: np.ndarray | None = None  # for each entry of `ancestors`

    def __len__(self) -> int:
        return len(self.parent)

    @property
    def is_closed(self) -> bool:
        """Whether `ancestors` is the transitive closure, and not the given pairs."""
        return self.ancestors is not self.given

    def direct_links(self) -> Adjacency:
        """Each node's direct parents; in a network, its neighbours."""
        return self.ancestors.where(self.direct)

    def measure_tree(self) -> TreeMeasures:
        """Each node's subtree size, height and place in depth-first order, in the spanning tree."""
        sizes, heights, positions = kernels.active.measure_tree(self.parent, _parents_first(self.depth))
        return TreeMeasures(sizes, heights, positions)


def build_graph(relations: Relations, closure: bool = True, limit: int = CLOSURE_LIMIT, directed: bool = True) -> Graph:
    """An undirected graph holds each edge both ways, and is never closed."""
    count, pairs = len(relations.nodes), relations.pairs
    if len(pairs) and not 0 <= pairs.min() <= pairs.max() < count:
        raise ValueError("the relations' pairs point outside their nodes")
    is_link = pairs[:, 0] != pairs[:, 1]
    children, parents = pairs[:, 0][is_link], pairs[:, 1][is_link]
    if not flag("directed", directed):
        children, parents = np.concatenate([children, parents]), np.concatenate([parents, children])
    closure, limit = flag("closure", closure), whole_number("closure_limit", limit, 1)
    graph = replace(_analyse(Adjacency.from_pairs(count, children, parents), closure, limit), directed=bool(directed))
    if relations.weights is None:
        return graph
    weights = np.zeros(len(graph.given.targets))  # of repeats, the heaviest counts
    np.maximum.at(weights, graph.given.find(children, parents), np.resize(relations.weights[is_link], len(children)))
    return replace(graph, weights=weights if graph.ancestors is graph.given else _closed_weights(graph, weights))


def _closed_weights(graph: Graph, weights: np.ndarray) -> np.ndarray:
    """A given pair keeps its weight; an added one takes the least weight along its strongest path."""
    given, closed, order = graph.given, graph.ancestors, _parents_first(graph.depth)
    widths = np.zeros(len(closed.targets))
    while kernels.active.widen_paths(
        given.starts, given.targets, weights, closed.starts, closed.targets, order, widths
    ):
        if not graph.on_cycle.any():
            break
    widths[closed.find(given.sources, given.targets)] = weights
    return widths


def _analyse(given: Adjacency, closure: bool, limit: int) -> Graph:
    count, acyclic = len(given), given
    on_cycle = np.zeros(len(given.targets), bool)
    depth = kernels.active.longest_paths(given.starts, given.targets)
    cycles = None
    if depth is None:
        cycles = _Cycles(given)
        on_cycle = cycles.group[given.sources] == cycles.group[given.targets]
        if on_cycle.mean() > 0.5:
            depth = np.zeros(count, np.int32)
            return Graph(given, given, np.ones_like(on_cycle), depth - 1, depth, on_cycle, is_hierarchy=False)
        acyclic = cycles.unrolled(given.where(~on_cycle))
        depth = kernels.active.longest_paths(acyclic.starts, acyclic.targets)

    acyclic = _deepest_first(acyclic, depth)
    parent = np.full(count, -1, np.int32)
    has_parent = acyclic.lengths > 0
    parent[has_parent] = acyclic.targets[acyclic.starts[:-1][has_parent]]

    ancestors = _close(acyclic, depth, limit, cycles) if closure else given
    candidates = _deepest_first(given, depth) if cycles else acyclic
    direct = np.empty(len(ancestors.targets), bool)
    kernels.active.mark_direct(
        candidates.starts, candidates.targets, ancestors.starts, ancestors.targets, direct.view(np.uint8)
    )
    return Graph(given, ancestors, direct, parent, depth, on_cycle, is_hierarchy=True)


class _Cycles:
    """Groups of nodes that all reach one another. A node on no cycle is a group of one."""

    def __init__(self, given: Adjacency) -> None:
        _, self.group = connected_components(given.matrix(), connection="strong")
        self.members = Adjacency.from_pairs(self.group.max() + 1, self.group, np.arange(len(given)))
        # How many members of its group come after each node.
        self.later = self.members.starts[self.group + 1] - inverse(self.members.targets) - 1

    def unrolled(self, between_groups: Adjacency) -> Adjacency:
        """An acyclic graph: each group is a chain, with its parents above it and its children below."""
        chained = self.members.targets
        tops, bottoms = chained[self.members.starts[:-1]], chained[self.members.starts[1:] - 1]
        is_link = self.later[chained[:-1]] > 0
        children = np.concatenate([tops[self.group[between_groups.sources]], chained[1:][is_link]])
        parents = np.concatenate([bottoms[self.group[between_groups.targets]], chained[:-1][is_link]])
        return Adjacency.from_pairs(len(self.group), children, parents)

    def rolled_up(self, closed: Adjacency) -> Adjacency:
        """Add to the closure of the unrolled graph the pairs that point down each chain."""
        below = gather(self.members.starts[self.group + 1] - self.later, self.later, self.members.targets)
        sources = np.concatenate([closed.sources, Adjacency(starts_of(self.later), below).sources])
        return Adjacency.from_pairs(len(closed), sources, np.concatenate([closed.targets, below]))


def _parents_first(depth: np.ndarray) -> np.ndarray:
    return np.argsort(depth, kind="stable").astype(np.int32)


def _deepest_first(rows: Adjacency, depth: np.ndarray) -> Adjacency:
    order = _parents_first(-depth)
    ranked = Adjacency.from_pairs(len(rows), rows.sources, inverse(order)[rows.targets])
    return Adjacency(ranked.starts, order[ranked.targets])


def _close(acyclic: Adjacency, depth: np.ndarray, limit: int, cycles: _Cycles | None) -> Adjacency:
    allowed = min(limit, 1 << 62) - (int(cycles.later.sum()) if cycles else 0)
    # A node has at least as many ancestors as its depth, which refuses a long chain before any work is done.
    closed = depth.sum(dtype=np.int64) <= allowed and kernels.active.close_rows(
        acyclic.starts, acyclic.targets, _parents_first(depth), allowed
    )
    if not closed:
        raise ValueError(
            f"the closure of these relations has more than {limit:,} pairs; use the pairs as given with "
            "closure=False (--no-closure), or raise closure_limit (--closure-limit)"
        )
    firsts, lengths, found = closed
    rows = Adjacency(starts_of(lengths), gather(firsts, lengths, found))
    return cycles.rolled_up(rows) if cycles else rows
