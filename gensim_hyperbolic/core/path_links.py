"""The links that paths run along, both ways, and their lengths."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from .adjacency import Adjacency, starts_of
from .checks import brief
from .graph import Graph
from .relations import Relations

_LONGEST = 1e290  # so that no sum of lengths overflows, and no scale


@dataclass(frozen=True)
class Links:
    """Each link is in the rows of both its ends, once. A row is in order of length."""

    rows: Adjacency
    lengths: np.ndarray  # for each entry of `rows`

    @classmethod
    def between(cls, count: int, first: np.ndarray, second: np.ndarray, lengths: np.ndarray) -> "Links":
        """Of repeats, the shortest counts."""
        order = np.argsort(lengths, kind="stable")
        codes = (np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second))[order]
        kept = order[np.sort(np.unique(codes, return_index=True)[1])]
        ends = np.column_stack([first[kept], second[kept]]).astype(np.int32)
        entries = np.argsort(ends.ravel(), kind="stable")
        rows = Adjacency(starts_of(np.bincount(ends.ravel(), minlength=count)), ends[:, ::-1].ravel()[entries])
        return cls(rows, lengths[kept][entries // 2])

    def matrix(self) -> csr_array:
        """For scipy's csgraph, which takes a stored zero for a link, and before 1.15 only 32-bit indices."""
        parts = self.lengths, self.rows.targets, self.rows.starts.astype(np.int32)
        return csr_array(parts, shape=(len(self.rows),) * 2, copy=True)

    def paths_from(self, sources: np.ndarray) -> np.ndarray:
        """The length of the shortest path to each node from the nearest source; infinite if there is none."""
        return dijkstra(self.matrix(), indices=sources, min_only=True)


def links_of(relations: Relations, graph: Graph) -> Links:
    """The direct links, and every pair that was given a length. If the graph is not closed, all pairs."""
    children, parents = relations.pairs.T
    lengths, is_link = _given_lengths(relations), children != parents
    is_unknown = np.isnan(lengths)
    if graph.ancestors is not graph.given and not graph.direct.all():
        is_direct = graph.direct[graph.ancestors.find(children, parents)]
        if graph.on_cycle.any():
            is_direct |= graph.on_cycle[graph.given.find(children, parents)]
        is_link &= is_direct | ~is_unknown
    if is_unknown.any() and not is_unknown.all():
        ends = np.sort(relations.pairs, axis=1)  # a repeat without a length adds nothing
        is_link &= ~is_unknown | (Adjacency.from_pairs(len(graph), *ends[~is_unknown].T).find(*ends.T) < 0)
        if len(rows := np.flatnonzero(is_link & is_unknown)):
            warnings.warn(f"{_naming(relations, rows)} has no length, though others do; it counts as 1", stacklevel=2)
    links = Links.between(len(graph), children[is_link], parents[is_link], np.where(is_unknown, 1, lengths)[is_link])
    if links.lengths.max(initial=0) < 1 / _LONGEST:
        fault = "every link has the length 0" if is_link.any() else "there are no relations between two nodes"
        raise ValueError(f"{fault}, so there are no path lengths")
    return links


def _given_lengths(relations: Relations) -> np.ndarray:
    if relations.lengths is None:
        if relations.weights is not None and len(relations) and np.ptp(relations.weights) > 0:
            message = "weights are not lengths, so every link counts as 1; if they are, read them with length="
            warnings.warn(f"{message} (--length), or set relations.lengths = relations.weights", stacklevel=3)
        return np.full(len(relations), np.nan)
    lengths = np.asarray(relations.lengths, np.float64)
    if lengths.shape != (len(relations),):
        raise ValueError(f"the relations have {len(relations):,} pairs, but lengths of the shape {lengths.shape}")
    if len(rows := np.flatnonzero((lengths < 0) | (lengths > _LONGEST))):
        raise ValueError(
            f"{_naming(relations, rows)} has the length {lengths[rows[0]]:g}; a length must be finite, and 0 or more. "
            "To make negative ones 0, set relations.lengths = relations.lengths.clip(0)"
        )
    return lengths


def _naming(relations: Relations, rows: np.ndarray) -> str:
    child, parent = relations[rows[0]]
    return f"the link from {brief(child)} to {brief(parent)}" + f" (the first of {len(rows):,})" * (len(rows) > 1)
