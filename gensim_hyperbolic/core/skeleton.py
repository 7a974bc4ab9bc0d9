"""A spanning tree of shortest paths, which makes path lengths quick to find."""

from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, connected_components, dijkstra

from . import kernels
from .adjacency import Adjacency, inverse, starts_of
from .aliases import BoolArray, FloatArray, IntArray
from .checks import flag, whole_number
from .graph import Graph, build_graph, measure_tree
from .path_links import Links, links_of
from .relations import Relations

# A closure is cheap up to so many pairs for each node, as in the deepest real taxonomies, or so many in all.
_CHEAP_CLOSURE = (50, 5_000_000)
_SWEEPS = 4  # searches from far ends; two find the centre of a tree, and more help in a mesh
_CHUNK = 1 << 17  # nodes searched between two chances for Ctrl-C


class _LinkList(NamedTuple):
    """Links between positions, each listed once."""

    later: IntArray  # the end with the higher position; on a link of the tree, this is the child
    earlier: IntArray
    lengths: FloatArray


class Skeleton:
    """A tree of shortest paths through each connected part of a graph, all under one hidden root.

    Nodes are renumbered by their *position* in depth-first order, so a subtree is a range of
    positions. The hidden root is at 0. Arrays are indexed by position and hold positions, except
    where they say otherwise.

    The *core* is the hidden root, and every node whose subtree touches a link outside the tree. Only
    the core must be searched for shortest paths; the other nodes are reached along the tree.

    Attributes:
        unit: The mean of the given lengths that are not 0. All other lengths are in this unit.
        median: The median of the lengths that are not 0.
        is_uniform: Whether all links are equally long.
        nodes: The node at each position, from position 1 on.
        positions: The position of each node.
        downward: All positions in breadth-first order.
        parent: Each position's parent in the tree. The hidden root is its own parent.
        ends: The first position past each subtree.
        parts: The number of each position's connected part; -1 for the hidden root.
        branches: The length of the link from each position to its parent.
        links: All links of the graph.
        core: The links within the core, whose members are numbered among themselves.
    """

    def __init__(self, graph: Graph, given: Links) -> None:
        self.is_uniform = bool(np.ptp(given.lengths) == 0)
        if self.is_uniform:
            self.unit = float(given.lengths[0])  # a mean could be off by a rounding error
        else:
            self.unit = float(given.lengths[given.lengths > 0].mean())
        links = Links(given.rows, given.lengths / self.unit)
        self.median = float(np.median(links.lengths[links.lengths > 0]))

        _, part_of_node = connected_components(links.matrix(), directed=False)
        tops = _choose_tops(graph, links, part_of_node)
        parent_of_node = _shortest_path_tree(links, tops)
        breadth_first = _breadth_first(parent_of_node)
        tree = measure_tree(parent_of_node, breadth_first)

        depth_first = inverse(tree.positions)
        self.nodes = depth_first[1:]
        self.positions = tree.positions[:-1]
        self.downward = tree.positions[breadth_first]
        self.parent = np.append(np.int32(0), tree.positions[parent_of_node[self.nodes]])
        self.ends = np.arange(len(self), dtype=np.int32) + tree.sizes[depth_first]
        self.parts = np.append(np.int32(-1), part_of_node[self.nodes]).astype(np.int32)

        listed = _list_links(links, self.positions)
        self.links = Links.between(len(self), listed.later, listed.earlier, listed.lengths)
        is_branch = self.parent[listed.later] == listed.earlier
        # Several tops hang 1 below the hidden root, which keeps their parts apart. A sole top lies on it.
        self.branches = np.full(len(self), 1.0 if len(tops) > 1 else 0.0)
        self.branches[listed.later[is_branch]] = listed.lengths[is_branch]

        is_core = self._find_core(listed, is_branch)
        self._core_of = np.where(is_core, np.cumsum(is_core) - 1, -1).astype(np.int32)
        self.core = self._links_of_core(listed, self.positions[tops], is_core)

    def _find_core(self, listed: _LinkList, is_branch: BoolArray) -> BoolArray:
        """Flag the hidden root, and the positions whose subtrees hold an end of a link outside the tree."""
        touched = np.concatenate([listed.later[~is_branch], listed.earlier[~is_branch]])
        touched_before = starts_of(np.bincount(touched, minlength=len(self)))
        is_core = touched_before[self.ends] > touched_before[:-1]
        is_core[0] = True
        return is_core

    def _links_of_core(self, listed: _LinkList, tops: IntArray, is_core: BoolArray) -> Links:
        """Return the links within the core, with those from the tops to the hidden root."""
        later = np.concatenate([listed.later, tops])
        earlier = np.concatenate([listed.earlier, np.zeros_like(tops)])
        lengths = np.concatenate([listed.lengths, self.branches[tops]])
        is_inside = is_core[later]  # then the earlier end is in the core too
        return Links.between(
            count=int(is_core.sum()),
            first=self._core_of[later[is_inside]],
            second=self._core_of[earlier[is_inside]],
            lengths=lengths[is_inside],
        )

    def __len__(self) -> int:
        return len(self.parent)

    def levels(self) -> IntArray:
        """Return the number of links from each position up to the hidden root."""
        # A position's ancestors are the subtrees that began before it and have not ended.
        begun = np.arange(len(self))
        ended = np.cumsum(np.bincount(self.ends))[:-1]
        return begun - ended

    def first_below(self, positions: IntArray) -> IntArray:
        """Return for every subtree the first of these positions that it holds, or 0 if it holds none."""
        ascending = np.append(np.sort(positions), np.int64(len(self)))
        following = ascending[np.searchsorted(ascending, np.arange(len(self)))]
        return np.where(following < self.ends, following, 0)

    def paths(self, sources: IntArray, out: FloatArray | None = None) -> FloatArray:
        """Return a row for each source, with the length of its shortest path to every position.

        A path between two parts runs through the hidden root. The rows are written to `out`, if given.
        """
        if out is None:
            out = np.empty((len(sources), len(self)))
        self._measure_paths(sources, self._core_of, self.core, out)
        return out

    def tree_paths(self, sources: IntArray) -> FloatArray:
        """Return what `paths` would if the graph had only the links of the tree."""
        core_of = np.full(len(self), -1, np.int32)
        core_of[0] = 0  # the core of a tree is the hidden root alone
        no_links = Links(Adjacency.empty(1), np.empty(0))
        out = np.empty((len(sources), len(self)))
        self._measure_paths(sources, core_of, no_links, out)
        return out

    def _measure_paths(self, sources: IntArray, core_of: IntArray, core: Links, out: FloatArray) -> None:
        kernels.active.measure_paths(
            self.parent,
            self.ends,
            self.branches,
            core_of,
            core.rows.starts,
            core.rows.targets,
            core.lengths,
            self.is_uniform,
            sources.astype(np.int32),
            out,
        )

    def nearest(self, positions: IntArray, count: int) -> tuple[IntArray, FloatArray]:
        """Return for each position a row of the `count` nearest others, and a row of the paths to them.

        If a position reaches too few others, it fills its row with itself, at the length 0.
        """
        others = np.empty((len(positions), count), np.int32)
        paths = np.empty((len(positions), count), np.float32)
        for start in range(0, len(positions), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            kernels.active.nearest_in_graph(
                self.links.rows.starts,
                self.links.rows.targets,
                self.links.lengths,
                self.is_uniform,
                positions[chunk],
                others[chunk],
                paths[chunk],
            )
        return others, paths


def _choose_tops(graph: Graph, links: Links, parts: IntArray) -> IntArray:
    """Return a top for each connected part: a root that has most of the part below it, or else its centre."""
    sizes = graph.tree.sizes
    largest_roots = _best_of_each_part(parts, sizes)
    holds_most = graph.is_hierarchy & (2 * sizes[largest_roots] > np.bincount(parts))
    if holds_most.all():
        return largest_roots
    return np.where(holds_most, largest_roots, _find_centres(links, parts))


def _find_centres(links: Links, parts: IntArray) -> IntArray:
    """Return for each part the node that is least far from a few far ends of the part."""
    degrees = links.rows.lengths
    to_nearest_end = links.paths_from(_best_of_each_part(parts, degrees))
    to_farthest_end: FloatArray = np.zeros(len(parts))
    for _ in range(_SWEEPS):
        far_ends = _best_of_each_part(parts, to_nearest_end)
        paths = links.paths_from(far_ends)
        to_nearest_end = np.minimum(to_nearest_end, paths)
        to_farthest_end = np.maximum(to_farthest_end, paths)
    return _best_of_each_part(parts, -to_farthest_end, tie_breaker=degrees)


def _best_of_each_part(parts: IntArray, scores: IntArray | FloatArray, tie_breaker: IntArray | None = None) -> IntArray:
    """Return the node with the highest score in each part."""
    sort_keys = [scores, parts]  # lexsort sorts by the last key first
    if tie_breaker is not None:
        sort_keys.insert(0, tie_breaker)
    order = np.lexsort(sort_keys)
    is_last_of_part = np.diff(parts[order], append=-1) != 0
    return order[is_last_of_part]


def _shortest_path_tree(links: Links, tops: IntArray) -> IntArray:
    """Return each node's parent on a shortest path from its top. The hidden root is one more node."""
    # Of equally short paths, prefer that through the nodes of high degree, as most other paths take it too.
    tie_breaker = 1 + 1e-7 / links.rows.lengths[links.rows.sources]
    matrix = Links(links.rows, links.lengths * tie_breaker).matrix()
    _, predecessors, _ = dijkstra(matrix, indices=tops, min_only=True, return_predecessors=True)
    hidden_root = len(predecessors)
    parent = np.append(predecessors, np.int32(-1)).astype(np.int32)
    parent[tops] = hidden_root
    return parent


def _breadth_first(parent: IntArray) -> IntArray:
    """Return the nodes of a tree, whose root is the last node, in breadth-first order."""
    root = len(parent) - 1
    children = Adjacency.children_in_tree(parent)
    return breadth_first_order(children.matrix(), root, return_predecessors=False).astype(np.int32)


def _list_links(links: Links, positions: IntArray) -> _LinkList:
    """Return each link once, between the positions of its ends."""
    sources = positions[links.rows.sources]
    targets = positions[links.rows.targets]
    leads_back = sources > targets
    return _LinkList(sources[leads_back], targets[leads_back], links.lengths[leads_back])


@dataclass(frozen=True, kw_only=True)
class MeasuredGraph(Graph):
    """A graph with the lengths of its links and paths."""

    links: Links  # between nodes, in the given unit of length
    skeleton: Skeleton
    is_too_deep: bool  # a closure was wanted but costly, so `ancestors` holds only the parents


def build_measured_graph(relations: Relations, closure: bool, limit: int, directed: bool) -> MeasuredGraph:
    """Return the graph of some relations, with its paths. The arguments are those of `build_graph`.

    Paths need a closure only to tell which links are direct, so a costly one is avoided if it can be.
    """
    limit = whole_number("closure_limit", limit, 1)
    closure = flag("closure", closure)
    pairs_per_node, pairs_in_all = _CHEAP_CLOSURE
    cheap_limit = max(pairs_per_node * len(relations.nodes), pairs_in_all, len(relations))
    is_too_deep = False
    try:
        graph = build_graph(relations, closure, min(limit, cheap_limit), directed)
    except ValueError:  # the closure is costly; any other fault is raised again by the next call
        graph = build_graph(relations, closure=False, limit=limit, directed=directed)
        if _has_link_past_a_level(graph):
            graph = build_graph(relations, closure, limit, directed)
        else:
            is_too_deep = True
    links = links_of(relations, graph)
    inherited = {field.name: getattr(graph, field.name) for field in fields(graph)}
    return MeasuredGraph(**inherited, links=links, skeleton=Skeleton(graph, links), is_too_deep=is_too_deep)


def _has_link_past_a_level(graph: Graph) -> bool:
    """Return whether any link skips a level. Only such a link can be implied by others."""
    child_depths = graph.depth[graph.given.sources]
    parent_depths = graph.depth[graph.given.targets]
    return bool((child_depths > parent_depths + 1).any())
