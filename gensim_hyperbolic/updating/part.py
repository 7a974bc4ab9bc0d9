"""Finds the part of a graph that a release touches, from its pairs alone.

Building the two graphs takes most of an update's time. If only a few leaves differ, it is enough to build those of
their families and ancestors, and the result is the same.
"""

from dataclasses import dataclass
from typing import Generic

import numpy as np

from ..core.aliases import BoolArray, FloatArray, IntArray
from ..core.relations import Relations
from ..training.graph_method import GraphMethod, MethodsGraph
from ..training.state import State, new_numbers
from .settling import FEW_LEAVES

_PAIRS_FOR_A_LEAF = 10_000  # with fewer pairs than this for each, the whole graph is quicker


@dataclass(frozen=True)
class Part(Generic[MethodsGraph]):
    """Some nodes of the new release, which include all their ancestors, with their graphs in both releases."""

    nodes: IntArray  # their numbers in the whole new release
    state: State  # of these nodes alone, with the vectors of the whole
    before: MethodsGraph
    after: MethodsGraph
    old_of: IntArray  # for each node of `after`, its number in `before`, or -1


def part_around_leaves(
    old: Relations, new: State, old_of: IntArray, method: GraphMethod[MethodsGraph]
) -> Part[MethodsGraph] | None:
    """Return the part around the leaves whose links differ, or None if more than a few leaves do."""
    links = new.required_links()
    most_leaves = min(FEW_LEAVES, len(links) // _PAIRS_FOR_A_LEAF)
    is_added = old_of < 0
    if not most_leaves or np.count_nonzero(is_added) > most_leaves:
        return None

    # Give both releases the new numbers. The nodes that are gone come last.
    new_count = len(links.nodes)
    number_of = new_numbers(old_of, len(old.nodes))
    gone = np.flatnonzero(number_of < 0)
    number_of[gone] = new_count + np.arange(len(gone))
    total_count = new_count + len(gone)
    old_pairs = _Columns.of(old, number_of)
    new_pairs = _Columns.of(links)

    new_fingerprints = new_pairs.fingerprints(total_count)
    is_touched = old_pairs.fingerprints(total_count) != new_fingerprints
    is_touched[:new_count] |= is_added
    is_touched[new_count:] = True
    touches_parent = is_touched[old_pairs.parents].any() or is_touched[new_pairs.parents].any()
    leaves_an_orphan = (is_touched & (new_fingerprints == 0))[:new_count].any()
    if np.count_nonzero(is_touched) > most_leaves or touches_parent or leaves_an_orphan:
        return None

    is_member = _families_and_ancestors(is_touched, old_pairs, new_pairs)
    is_member[new_count:] = False
    nodes = np.flatnonzero(is_member)
    keys = [links.nodes[node] for node in nodes.tolist()]
    part_links = Relations(keys, new_pairs.pairs_among(is_member))
    after = method.build_graph(part_links)
    if after.on_cycle.any():  # a part could pass for a network
        return None
    return Part(
        nodes=nodes,
        state=State(new.kv, part_links, new.frozen[nodes]),
        before=method.build_graph(Relations(keys, old_pairs.pairs_among(is_member))),
        after=after,
        old_of=np.where(is_added[nodes], -1, np.arange(len(nodes))),
    )


@dataclass(frozen=True)
class _Columns:
    """A release's pairs as two arrays of whole words, by which NumPy indexes without a copy."""

    children: IntArray
    parents: IntArray

    @classmethod
    def of(cls, relations: Relations, number_of: IntArray | None = None) -> "_Columns":
        children, parents = np.ascontiguousarray(relations.pairs.T, np.intp)
        if number_of is None or np.array_equal(number_of, np.arange(len(number_of))):
            return cls(children, parents)
        return cls(number_of[children], number_of[parents])

    def fingerprints(self, count: int) -> FloatArray:
        """Return a number for each node that changes with its parents, whatever their order. It is 0 for a root."""
        marks = np.random.default_rng(0).integers(1, 1 << 32, count).astype(float)  # whole, so that sums are exact
        return np.asarray(np.bincount(self.children, marks[self.parents], count), float)

    def lowest_parents(self, node: int, count: int) -> IntArray:
        """Return a node's parents, less their own. In a closure, its parents would be all its ancestors."""
        is_parent = np.zeros(count, bool)
        is_parent[self.parents[self.children == node]] = True
        is_parent[self.parents[is_parent[self.children]]] = False
        return np.flatnonzero(is_parent)

    def pairs_among(self, is_member: BoolArray) -> IntArray:
        """Return the pairs of the members, who hold all their ancestors, with the members numbered from 0."""
        rows = np.flatnonzero(is_member[self.children])
        member_numbers = np.cumsum(is_member) - 1
        return member_numbers[np.column_stack([self.children[rows], self.parents[rows]])]


def _families_and_ancestors(is_leaf: BoolArray, before: _Columns, after: _Columns) -> BoolArray:
    """Flag the leaves, the subtrees of their new parents, their old parents, and all that lies above those."""
    is_member = is_leaf.copy()
    for leaf in np.flatnonzero(is_leaf).tolist():
        is_member[after.lowest_parents(leaf, len(is_leaf))] = True
    spread(is_member, after.parents, after.children)
    is_member[before.parents[is_leaf[before.children]]] = True
    spread(is_member, after.children, after.parents)
    return is_member


def spread(is_reached: BoolArray, sources: IntArray, targets: IntArray) -> None:
    """Flag all nodes that the flagged ones lead to."""
    while True:
        reached = targets[is_reached[sources]]
        if is_reached[reached].all():
            return
        is_reached[reached] = True
