"""The short way for a release that changes only a few leaves: each is solved alone, and no graph is built."""

import numpy as np

from ..core.graph import Graph, build_graph
from ..core.relations import Relations
from ..training.arguments import Settings
from ..training.ranking.one_row import EPOCHS, solve_row, start_row
from .releases import Comparison

_PAIRS_A_LEAF = 10_000  # a leaf costs a few passes over all pairs; past one in this many, the graph is quicker
_MOST = 8


def settle_leaves(
    old: Relations, new: Relations, old_of: np.ndarray, points: np.ndarray, frozen: np.ndarray, settings: Settings
) -> Comparison | None:
    """Write their points, if the two releases differ only in the links of a few leaves."""
    most, count = min(_MOST, len(new) // _PAIRS_A_LEAF), len(new.nodes)
    if not most or np.count_nonzero(old_of < 0) > most:
        return None
    number_of = np.arange(count, count + len(old.nodes))  # nodes that are gone come last
    number_of[old_of[old_of >= 0]] = np.flatnonzero(old_of >= 0)
    # With whole words in each column, NumPy indexes by them without a copy.
    before, after = (np.asfortranarray(pairs, np.intp) for pairs in (old.pairs, new.pairs))
    total = count + len(old.nodes)
    if not np.array_equal(old_of, np.arange(len(old.nodes))):
        before = number_of[before.T].T
    marks = np.random.default_rng(0).integers(1, 1 << 32, total).astype(float)  # whole, so that sums are exact
    sums = [np.bincount(pairs[:, 0], marks[pairs[:, 1]], total) for pairs in (before, after)]
    touched, is_parent = (
        np.union1d(np.flatnonzero(sums[0] != sums[1]), np.flatnonzero(old_of < 0)),
        np.zeros(total, bool),
    )
    is_parent[before[:, 1]] = is_parent[after[:, 1]] = True
    if len(touched) > most or is_parent[touched].any():
        return None
    lineages = {node: [_lineage(pairs, node, total) for pairs in (before, after)] for node in touched[touched < count]}
    if any(len(nodes) == 1 or graph.on_cycle.any() for _, (nodes, graph) in lineages.values()):
        return None
    is_moved, is_kept = np.zeros(count, bool), old_of >= 0
    for node, both in lineages.items():
        (was_above, were_parents), (above, parents) = (_relatives(*lineage, node) for lineage in both)
        is_moved[node] = old_of[node] >= 0 and set(parents) != set(were_parents)
        is_kept[node] &= set(above) == set(was_above)
        if not is_kept[node] and not frozen[node]:
            family = int(_reached(after[:, ::-1], parents[0], count).sum())
            start = start_row(points[parents], family, True, settings)
            points[node] = solve_row(points, above, np.isin(above, parents), start, settings, EPOCHS, node)
    return Comparison(is_moved, is_kept, is_kept)


def _reached(pairs: np.ndarray, node: int, count: int) -> np.ndarray:
    is_reached, found = np.arange(count) == node, 0
    while found < (found := int(is_reached.sum())):
        is_reached[pairs[:, 1][is_reached[pairs[:, 0]]]] = True
    return is_reached


def _lineage(pairs: np.ndarray, node: int, count: int) -> tuple[np.ndarray, Graph]:
    """A node and its ancestors, and their graph."""
    nodes = np.flatnonzero(is_above := _reached(pairs, node, count))
    return nodes, build_graph(Relations([None] * len(nodes), np.searchsorted(nodes, pairs[is_above[pairs[:, 0]]])))


def _relatives(nodes: np.ndarray, graph: Graph, node: int) -> tuple[np.ndarray, np.ndarray]:
    """The ancestors, and the direct parents with the deepest first."""
    parents = graph.direct_links()[place := int(np.searchsorted(nodes, node))]
    return nodes[graph.ancestors[place]], nodes[parents[np.argsort(-graph.depth[parents], kind="stable")]]
