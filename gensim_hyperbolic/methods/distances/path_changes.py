"""Compares two releases by their paths. Here arrays are indexed by node, and lengths are in the graph's units."""

import numpy as np

from ...core.aliases import BoolArray, IntArray
from ...core.path_links import Links
from ...core.skeleton import MeasuredGraph
from ...training.graph_method import Comparison
from ...training.state import new_numbers
from ...updating.comparison import compare_ancestors

_ROUNDING = 1e-6  # relative; a file that cuts a branch in two prints the parts to about so many digits


def compare_paths(before: MeasuredGraph, after: MeasuredGraph, old_of: IntArray) -> Comparison:
    """In a hierarchy a node keeps its vector if its way to the top is as it was; in a network, if its links are."""
    by_links = compare_ancestors(before, after, old_of)
    has_new_link, has_new_length = _changed_links(before, after, old_of)
    is_moved = by_links.is_moved | has_new_link | has_new_length
    if not after.is_hierarchy:
        return Comparison(is_moved, is_kept=by_links.is_kept & ~is_moved, is_placed=by_links.is_placed)

    is_old = old_of >= 0
    is_surviving = new_numbers(old_of, len(before)) >= 0
    is_kept = by_links.is_placed & ~has_new_length
    is_kept &= ~_is_below_a_fork(after, is_old)
    is_kept &= ~_is_below_a_fork(before, is_surviving)[old_of]

    downward = _downward_links(after)
    changed = np.flatnonzero(is_old & ~is_kept)
    if len(changed):
        is_below_changed = np.isfinite(downward.paths_from(changed))
        is_kept &= ~is_below_changed

    # A level that comes or goes shifts all below it, unless the lengths add up as before.
    roots = np.flatnonzero(is_kept & ((after.parent < 0) | (before.parent[old_of] < 0)))
    if len(roots):
        old_depths = _downward_links(before).paths_from(old_of[roots])[old_of]
        is_kept &= np.isclose(old_depths, downward.paths_from(roots), rtol=_ROUNDING, atol=0)
    return Comparison(is_moved, is_kept, is_placed=is_kept)


def _changed_links(before: MeasuredGraph, after: MeasuredGraph, old_of: IntArray) -> tuple[BoolArray, BoolArray]:
    """Flag the old nodes with a new link to an old parent, and those with a new length on an old link."""
    links = after.links.rows
    is_old = old_of >= 0
    entries = np.flatnonzero(is_old[links.sources] & is_old[links.targets])
    is_upward = after.given.contains(links.sources[entries], links.targets[entries])
    entries = entries[is_upward]
    children = links.sources[entries]
    old_entries = before.links.rows.find(old_of[children], old_of[links.targets[entries]])
    is_new = old_entries < 0

    has_new_link = np.zeros(len(after), bool)
    has_new_link[children[is_new]] = True
    has_new_length = np.zeros(len(after), bool)
    has_new_length[children[~is_new & (before.links.lengths[old_entries] != after.links.lengths[entries])]] = True
    return has_new_link, has_new_length


def _downward_links(graph: MeasuredGraph) -> Links:
    """Return the links from the parents' side, so that no way to the top leads through a child's other parent."""
    links = graph.links.rows
    is_downward = graph.given.contains(links.targets, links.sources)
    return Links(links.where(is_downward), graph.links.lengths[is_downward])


def _is_below_a_fork(graph: MeasuredGraph, is_shared: BoolArray) -> BoolArray:
    """Flag the subtrees of forks: inner nodes that only this release has, at which paths between shared nodes turn."""
    tree = graph.tree
    # A subtree is a run of positions in depth-first order, so running sums count what lies in it.
    starts = tree.positions
    stops = starts + tree.sizes
    length = len(graph) + 1
    shared_before = np.cumsum(np.bincount(starts[is_shared] + 1, minlength=length))
    holds_shared = shared_before[stops] > shared_before[starts]
    shared_branches = np.bincount(graph.parent[holds_shared] + 1, minlength=length)[1:]
    is_fork = ~is_shared & (shared_branches > 1) & (graph.parent >= 0)

    forks_opened = np.bincount(starts[is_fork], minlength=length)
    forks_closed = np.bincount(stops[is_fork], minlength=length)
    return np.cumsum(forks_opened - forks_closed)[starts] > 0
