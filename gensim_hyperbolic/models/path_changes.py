"""Compares two releases for a model whose distances are path lengths."""

import numpy as np

from ..core.path_links import Links
from ..core.skeleton import MeasuredGraph
from .releases import Comparison

_ROUNDING = 1e-6  # relative; a file that cuts a branch in two prints the parts to about so many digits


def compare_paths(before: MeasuredGraph, after: MeasuredGraph, old_of: np.ndarray, found: Comparison) -> Comparison:
    """Amend what the links alone show. In a hierarchy, a node keeps its vector if its way to the top is as it was."""
    is_old, rows = old_of >= 0, after.links.rows
    entries = np.flatnonzero(is_old[rows.sources] & is_old[rows.targets])
    entries = entries[after.given.find(rows.sources[entries], rows.targets[entries]) >= 0]  # from the child's side
    children = rows.sources[entries]
    former = before.links.rows.find(old_of[children], old_of[rows.targets[entries]])
    is_changed = np.zeros(len(after), bool)
    is_changed[children[(former >= 0) & (before.links.lengths[former] != after.links.lengths[entries])]] = True
    is_moved = found.is_moved | is_changed
    is_moved[children[former < 0]] = True
    if not after.is_hierarchy:
        return Comparison(is_moved, found.is_kept & ~is_moved, found.is_placed)

    survives = np.bincount(old_of[is_old], minlength=len(before)) > 0
    is_kept = found.is_placed & ~is_changed & ~_below_a_fork(after, is_old) & ~_below_a_fork(before, survives)[old_of]
    downward = _downward(after)
    if len(tops := np.flatnonzero(is_old & ~is_kept)):
        is_kept &= np.isinf(downward.paths_from(tops))
    # A level that comes or goes shifts all below it, unless the lengths add up as before.
    if len(roots := np.flatnonzero(is_kept & ((after.parent < 0) | (before.parent[old_of] < 0)))):
        depths = _downward(before).paths_from(old_of[roots])[old_of], downward.paths_from(roots)
        is_kept &= np.isclose(*depths, rtol=_ROUNDING, atol=0)
    return Comparison(is_moved, is_kept, is_kept)


def _downward(graph: MeasuredGraph) -> Links:
    """The links from the parents' side, so that no way to the top leads through a child's other parent."""
    rows = graph.links.rows
    is_downward = graph.given.find(rows.targets, rows.sources) >= 0
    return Links(rows.where(is_downward), graph.links.lengths[is_downward])


def _below_a_fork(graph: MeasuredGraph, is_shared: np.ndarray) -> np.ndarray:
    """Flags the subtrees of inner nodes that only this release has, and at which paths between shared nodes turn."""
    sizes, _, starts = graph.measure_tree()
    stops, count = starts + sizes, len(graph) + 1
    shared_before = np.cumsum(np.bincount(starts[is_shared] + 1, minlength=count))
    branches = np.bincount(graph.parent[shared_before[stops] > shared_before[starts]] + 1, minlength=count)[1:]
    is_fork = ~is_shared & (branches > 1) & (graph.parent >= 0)
    forks = np.cumsum(np.bincount(starts[is_fork], minlength=count) - np.bincount(stops[is_fork], minlength=count))
    return forks[starts] > 0
