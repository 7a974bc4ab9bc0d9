"""The undirected links that paths run along, and their lengths."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from .adjacency import Adjacency, pair_codes, starts_of
from .aliases import BoolArray, FloatArray, IntArray
from .checks import brief
from .graph import Graph
from .relations import Relations

_LONGEST = 1e290  # so that no sum of lengths overflows, and no scale


@dataclass(frozen=True)
class Links:
    """Undirected links. Each is in the rows of both its ends, and each row is in order of length."""

    rows: Adjacency
    lengths: FloatArray  # for each entry of `rows`

    @classmethod
    def between(cls, count: int, first: IntArray, second: IntArray, lengths: FloatArray) -> "Links":
        """Return the links from `first` to `second`, among `count` nodes. Of repeats, the shortest counts."""
        kept = _distinct_by_length(first, second, lengths)
        # Link i gives two pairs: number 2 i leads one way, and number 2 i + 1 leads back.
        ends = np.column_stack([first[kept], second[kept]]).astype(np.int32)
        sources = ends.ravel()
        targets = ends[:, ::-1].ravel()
        by_source = np.argsort(sources, kind="stable")
        starts = starts_of(np.bincount(sources, minlength=count))
        return cls(Adjacency(starts, targets[by_source]), lengths[kept][by_source // 2])

    def matrix(self) -> csr_array:
        """Return the lengths as a matrix for scipy's csgraph, which takes a stored zero for a link."""
        count = len(self.rows)
        starts = self.rows.starts.astype(np.int32)  # before scipy 1.15, csgraph takes no 64-bit indices
        return csr_array((self.lengths, self.rows.targets, starts), shape=(count, count), copy=True)

    def paths_from(self, sources: IntArray) -> FloatArray:
        """Return the length of each node's shortest path to any source, or infinity if it has none."""
        return dijkstra(self.matrix(), indices=sources, min_only=True)


def _distinct_by_length(first: IntArray, second: IntArray, lengths: FloatArray) -> IntArray:
    """Return the positions of the links from the shortest to the longest, without any later repeat."""
    by_length = np.argsort(lengths, kind="stable")
    codes = pair_codes(np.minimum(first, second), np.maximum(first, second))[by_length]
    _, first_occurrences = np.unique(codes, return_index=True)
    return by_length[np.sort(first_occurrences)]


def links_of(relations: Relations, graph: Graph) -> Links:
    """Return the links that paths run along. If none has a length, each is 1 long.

    In a closed graph they are the direct links, and every pair that was given a length. In any other
    graph, every pair is a link.
    """
    children, parents = relations.pairs.T
    lengths = _given_lengths(relations)
    has_length = ~np.isnan(lengths)
    unmeasured = unmeasured_links(relations, graph, has_length)
    if has_length.any() and len(unmeasured):
        raise ValueError(
            f"{_describe_first(relations, unmeasured)} has no length, though others do, so the paths along it are "
            "unknown. Give it one in the source or, to make missing ones 0, set relations.lengths = "
            "numpy.nan_to_num(relations.lengths)"
        )

    is_link = has_length & (children != parents)
    is_link[unmeasured] = True
    if not is_link.any():
        raise ValueError("there are no relations between two nodes, so there are no path lengths")
    link_lengths = np.where(has_length, lengths, 1)[is_link]
    links = Links.between(len(graph), children[is_link], parents[is_link], link_lengths)
    if links.lengths.max() < 1 / _LONGEST:
        raise ValueError("every link has the length 0, so there are no path lengths")
    return links


def unmeasured_links(relations: Relations, graph: Graph, has_length: BoolArray) -> IntArray:
    """Return the positions of the pairs that paths run along, though they have no length."""
    children, parents = relations.pairs.T
    is_unmeasured = ~has_length & (children != parents)
    if graph.is_closed and not graph.direct.all():
        is_unmeasured &= _is_direct(graph, children, parents)
    if has_length.any() and is_unmeasured.any():
        is_unmeasured &= ~_is_repeat_of(relations, has_length)
    return np.flatnonzero(is_unmeasured)


def _given_lengths(relations: Relations) -> FloatArray:
    """Return the checked length of each pair, or NaN where it has none."""
    if relations.lengths is None:
        if relations.weights is not None and len(relations) and np.ptp(relations.weights) > 0:
            raise ValueError(
                "the links have weights, which are not lengths. If they are meant as lengths, read them with length= "
                "(--length), or set relations.lengths = relations.weights. To count links, set relations.weights = "
                "None, or leave their column out of the file"
            )
        return np.full(len(relations), np.nan)

    lengths = np.asarray(relations.lengths, np.float64)
    if lengths.shape != (len(relations),):
        raise ValueError(f"the relations have {len(relations):,} pairs, but lengths of the shape {lengths.shape}")
    bad_rows = np.flatnonzero((lengths < 0) | (lengths > _LONGEST))
    if len(bad_rows):
        raise ValueError(
            f"{_describe_first(relations, bad_rows)} has the length {lengths[bad_rows[0]]:g}; a length must be "
            "finite, and 0 or more. To make negative ones 0, set relations.lengths = relations.lengths.clip(0)"
        )
    return lengths


def _is_direct(graph: Graph, children: IntArray, parents: IntArray) -> BoolArray:
    """Flag the given pairs that are direct links. All links on a cycle count as direct."""
    is_direct = graph.direct[graph.ancestors.find(children, parents)]
    if graph.on_cycle.any():
        is_direct |= graph.on_cycle[graph.given.find(children, parents)]
    return is_direct


def _is_repeat_of(relations: Relations, is_chosen: BoolArray) -> BoolArray:
    """Flag the pairs that join the same two nodes as a chosen pair, in either direction."""
    smaller, larger = np.sort(relations.pairs, axis=1).T
    chosen = Adjacency.from_pairs(len(relations.nodes), smaller[is_chosen], larger[is_chosen])
    return chosen.contains(smaller, larger)


def _describe_first(relations: Relations, rows: IntArray) -> str:
    """Name the first of some pairs for a message, and say how many there are."""
    child, parent = relations[rows[0]]
    text = f"the link from {brief(child)} to {brief(parent)}"
    if len(rows) > 1:
        text += f" (the first of {len(rows):,})"
    return text
