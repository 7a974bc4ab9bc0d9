"""Compares two releases by each node's ancestors: which nodes have moved, and which can keep their vectors."""

import numpy as np

from ..core.adjacency import Adjacency
from ..core.aliases import BoolArray, FloatArray, IntArray
from ..core.graph import Graph
from ..training.graph_method import Comparison
from ..training.state import new_numbers

_FEW_DISPLACED = 0.05  # of the nodes below a new level; more need their neighbours to make way


def compare_ancestors(before: Graph, after: Graph, old_of: IntArray) -> Comparison:
    """A node keeps its vector if its ancestors are the same, or if levels only came or went above it."""
    is_old = old_of >= 0
    is_moved, _ = _differences(before.direct_links, after.direct_links, old_of)
    has_other_ancestors, is_displaced = _differences(before.ancestors, after.ancestors, old_of)
    if not after.is_hierarchy:
        is_changed = has_other_ancestors | _has_other_weights(before, after, old_of)
        return Comparison(is_moved, is_kept=is_old & ~is_changed, is_placed=is_old)
    is_placed = is_old & ~is_displaced
    is_regrouped = has_other_ancestors & _is_below_a_new_group(after, is_old, is_displaced)
    return Comparison(is_moved, is_kept=is_placed & ~is_regrouped, is_placed=is_placed)


def has_other_links_among(before: Graph, after: Graph, old_of: IntArray) -> BoolArray:
    """Flag the nodes that have gained or lost a link to another node of those that `old_of` matches."""
    _, differs_in_shared = _differences(before.given, after.given, old_of)
    return differs_in_shared


def _differences(before: Adjacency, after: Adjacency, old_of: IntArray) -> tuple[BoolArray, BoolArray]:
    """Flag the old nodes whose rows differ at all, and those whose rows differ in nodes that both releases have."""
    is_old = old_of >= 0
    new_of = new_numbers(old_of, len(before))
    sources = new_of[before.sources]
    targets = new_of[before.targets]
    has_both_ends = (sources >= 0) & (targets >= 0)
    sources = sources[has_both_ends]
    targets = targets[has_both_ends]

    # Two rows are equal if neither is longer than what they have in common.
    in_common = np.bincount(sources[after.contains(sources, targets)], minlength=len(after))
    differs = np.maximum(before.lengths[old_of], after.lengths) > in_common
    shared_before = np.bincount(sources, minlength=len(after))
    shared_after = np.bincount(after.sources[is_old[after.targets]], minlength=len(after))
    differs_in_shared = np.maximum(shared_before, shared_after) > in_common
    return is_old & differs, is_old & differs_in_shared


def _has_other_weights(before: Graph, after: Graph, old_of: IntArray) -> BoolArray:
    """Flag the nodes that have an edge in both releases, with another weight."""
    has_other_weights = np.zeros(len(after), bool)
    if before.weights is None and after.weights is None:
        return has_other_weights
    edges = after.ancestors
    entries = np.flatnonzero((old_of[edges.sources] >= 0) & (old_of[edges.targets] >= 0))
    old_entries = before.ancestors.find(old_of[edges.sources[entries]], old_of[edges.targets[entries]])
    differs = (old_entries >= 0) & (_weights_at(before, old_entries) != _weights_at(after, entries))
    has_other_weights[edges.sources[entries[differs]]] = True
    return has_other_weights


def _weights_at(graph: Graph, entries: IntArray) -> FloatArray:
    if graph.weights is None:
        return np.ones(len(entries))
    return graph.weights[entries]


def _is_below_a_new_group(graph: Graph, is_old: BoolArray, is_displaced: BoolArray) -> BoolArray:
    """Flag the nodes that a new level must gather.

    A new level has room between a parent and one of its children, or all of them. It has none if it groups only some
    of the children, if it has several parents, or if it takes in many displaced nodes.
    """
    links = graph.direct_links
    old_descendants = _count_descendants(graph, is_old)
    leads_to_old = is_old | (old_descendants > 0)
    old_branches = np.bincount(links.targets[leads_to_old[links.sources]], minlength=len(graph))

    # The branches of the roots' missing parent come last, where the index -1 finds them.
    old_roots = np.count_nonzero(leads_to_old & (graph.parent < 0))
    above_chain = graph.parent[_tops_of_new_chains(graph, is_old, old_branches)]
    branches_above = np.append(old_branches, old_roots)[above_chain]
    groups_some_children = (old_branches > 1) & (branches_above > 1)

    has_many_displaced = _count_descendants(graph, is_displaced) > _FEW_DISPLACED * old_descendants
    is_above_all = old_descendants == is_old.sum()
    has_several_parents = links.lengths > 1
    is_group = ~is_old & (groups_some_children | has_several_parents | (has_many_displaced & ~is_above_all))

    is_below = np.zeros(len(graph), bool)
    is_below[graph.ancestors.sources[is_group[graph.ancestors.targets]]] = True
    return is_below


def _count_descendants(graph: Graph, is_counted: BoolArray) -> IntArray:
    ancestors = graph.ancestors
    return np.bincount(ancestors.targets[is_counted[ancestors.sources]], minlength=len(graph))


def _tops_of_new_chains(graph: Graph, is_old: BoolArray, old_branches: IntArray) -> IntArray:
    """Climb from each node for as long as the parent is new, and has just one branch with old nodes."""
    tops = np.arange(len(graph))
    while True:
        parents = graph.parent[tops]
        climbs = (parents >= 0) & ~is_old[parents] & (old_branches[parents] == 1)
        if not climbs.any():
            return tops
        tops[climbs] = parents[climbs]
