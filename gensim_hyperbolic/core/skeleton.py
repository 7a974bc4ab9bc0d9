"""A spanning tree of shortest paths under a hidden root, and the path lengths that it makes quick to find."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, connected_components, dijkstra

from . import kernels
from .adjacency import Adjacency, inverse
from .checks import flag, whole_number
from .graph import Graph, build_graph
from .path_links import Links, links_of
from .relations import Relations

_CHEAP_CLOSURE = 50, 5_000_000  # pairs for each node, as in the deepest real taxonomies; or in all
_SWEEPS = 4  # searches for far ends; two find the centre of a tree, and more help in a mesh
_CHUNK = 1 << 17  # nodes searched between two chances for Ctrl-C


class Skeleton:
    """Arrays are indexed by position in depth-first order, and hold positions. The hidden root is at 0.

    Lengths are in units of `unit`, the mean of those that are not 0.
    """

    def __init__(self, graph: Graph, given: Links) -> None:
        count, rows = len(graph), given.rows
        self.is_uniform = bool(np.ptp(given.lengths) == 0)
        self.unit = float(given.lengths[0] if self.is_uniform else given.lengths[given.lengths > 0].mean())
        links = Links(rows, given.lengths / self.unit)
        self.median = float(np.median(links.lengths[links.lengths > 0]))
        _, parts = connected_components(links.matrix(), directed=False)
        tops = _tops(graph, links, parts)
        above = np.append(_predecessors(links, tops), np.int32(-1))
        above[tops] = count
        below = Adjacency.from_pairs(count + 1, above[:-1], np.arange(count))
        downward = breadth_first_order(below.matrix(), count, return_predecessors=False).astype(np.int32)
        sizes, _, positions = kernels.active.measure_tree(above, downward)
        order = inverse(positions)
        self.nodes = order[1:]  # the node at each position from 1
        self.positions = positions[:-1]  # and that of each node
        self.downward = positions[downward]  # breadth first
        self.parent = np.append(np.int32(0), positions[above[self.nodes]])
        self.ends = np.arange(count + 1, dtype=np.int32) + sizes[order]
        self.parts = np.append(-1, parts[self.nodes]).astype(np.int32)

        lower, upper = positions[rows.sources], positions[rows.targets]
        lower, upper, lengths = (column[lower > upper] for column in (lower, upper, links.lengths))
        is_branch = self.parent[lower] == upper
        self.branches = np.full(count + 1, float(len(tops) > 1))  # a sole top is where the hidden root is
        self.branches[lower[is_branch]] = lengths[is_branch]
        self.links = Links.between(count + 1, lower, upper, lengths)

        self._find_core(lower, upper, lengths, positions[tops])

    def _find_core(self, lower: np.ndarray, upper: np.ndarray, lengths: np.ndarray, tops: np.ndarray) -> None:
        """The nodes whose subtrees hold an end of a link that is no branch. Only these need a search."""
        crossing = np.array([lower, upper])[:, self.parent[lower] != upper]
        before = np.cumsum(np.bincount(crossing.ravel() + 1, minlength=len(self) + 1))
        is_core = before[self.ends] > before[:-1]
        is_core[0] = True
        self._core_of = np.where(is_core, np.cumsum(is_core) - 1, -1).astype(np.int32)
        ends, lengths = np.hstack([[lower, upper], [tops, 0 * tops]]), np.append(lengths, self.branches[tops])
        is_inside = is_core[ends[0]]
        first, second = self._core_of[ends[:, is_inside]]
        self.core = Links.between(int(is_core.sum()), first, second, lengths[is_inside])

    def __len__(self) -> int:
        return len(self.parent)

    def levels(self) -> np.ndarray:
        """The number of links up to the hidden root."""
        return np.arange(len(self)) - np.cumsum(np.bincount(self.ends))[:-1]

    def first_below(self, positions: np.ndarray) -> np.ndarray:
        """For each position, the first of these in its subtree, or 0."""
        ascending = np.append(np.sort(positions), len(self))
        following = ascending[np.searchsorted(ascending, np.arange(len(self)))]
        return np.where(following < self.ends, following, 0)

    def paths(self, sources: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """A row of path lengths for each source. Paths between two parts run through the hidden root."""
        return self._paths(self._core_of, self.core, sources, out)

    def tree_paths(self, sources: np.ndarray) -> np.ndarray:
        """The same along the spanning tree alone."""
        only_root = np.where(np.arange(len(self)), -1, 0).astype(np.int32)
        return self._paths(only_root, Links(Adjacency.empty(1), np.empty(0)), sources, None)

    def _paths(self, core_of: np.ndarray, core: Links, sources: np.ndarray, out: np.ndarray | None) -> np.ndarray:
        out = np.empty((len(sources), len(self))) if out is None else out
        kernels.active.measure_paths(
            self.parent, self.ends, self.branches, core_of, core.rows.starts, core.rows.targets, core.lengths,
            self.is_uniform, sources.astype(np.int32), out,
        )  # fmt: skip
        return out

    def nearest(self, positions: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """For each position a row of the nearest others, and one of the paths to them."""
        found, paths = np.empty((len(positions), count), np.int32), np.empty((len(positions), count), np.float32)
        rows = self.links.rows
        for start in range(0, len(positions), _CHUNK):
            parts = (whole[start : start + _CHUNK] for whole in (positions, found, paths))
            kernels.active.nearest_in_graph(rows.starts, rows.targets, self.links.lengths, self.is_uniform, *parts)
        return found, paths


@dataclass(frozen=True, kw_only=True)
class MeasuredGraph(Graph):
    links: Links
    skeleton: Skeleton
    is_too_deep: bool  # to close, so `ancestors` holds only the parents


def measured(relations: Relations, closure: bool, limit: int, directed: bool) -> MeasuredGraph:
    """As `build_graph`. Paths need a closure only to tell the direct links, so a costly one is avoided if it can be."""
    cheap = max(_CHEAP_CLOSURE[0] * len(relations.nodes), _CHEAP_CLOSURE[1], len(relations))
    cheap = min(cheap, whole_number("closure_limit", limit, 1))
    closure, is_too_deep = flag("closure", closure), False
    try:
        graph = build_graph(relations, closure, cheap, directed)
    except ValueError:
        graph = build_graph(relations, False, limit, directed)
        is_too_deep = bool((graph.depth[graph.given.sources] <= graph.depth[graph.given.targets] + 1).all())
        if not is_too_deep:  # a link that skips a level may be implied by others
            graph = build_graph(relations, closure, limit, directed)
    links = links_of(relations, graph)
    return MeasuredGraph(**vars(graph), links=links, skeleton=Skeleton(graph, links), is_too_deep=is_too_deep)


def _tops(graph: Graph, links: Links, parts: np.ndarray) -> np.ndarray:
    """For each connected part, the root that has most of it below; failing one, its centre."""

    def best(*scores: np.ndarray) -> np.ndarray:
        order = np.lexsort((*scores[::-1], parts))
        return order[np.diff(parts[order], append=-1) != 0]

    sizes = graph.measure_tree()[0]
    tops = best(sizes)
    is_root = graph.is_hierarchy & (2 * sizes[tops] > np.bincount(parts))
    if is_root.all():
        return tops
    degrees, farthest = links.rows.lengths, np.zeros(len(graph))
    nearest = links.paths_from(best(degrees))
    for _ in range(_SWEEPS):
        paths = links.paths_from(best(nearest))
        farthest, nearest = np.maximum(farthest, paths), np.minimum(nearest, paths)
    return np.where(is_root, tops, best(-farthest, degrees))


def _predecessors(links: Links, tops: np.ndarray) -> np.ndarray:
    """Of equally short ways, that through the busiest nodes, as most paths take it too."""
    hindrance = 1 + 1e-7 / links.rows.lengths[links.rows.sources]
    matrix = Links(links.rows, links.lengths * hindrance).matrix()
    return dijkstra(matrix, indices=tops, min_only=True, return_predecessors=True)[1].astype(np.int32)
