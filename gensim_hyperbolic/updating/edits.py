"""Turns a small edit into a release: the same relations with one node moved, or without some nodes or links."""

import copy
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ..core.aliases import BoolArray, FloatArray
from ..core.checks import brief
from ..core.graph import Graph
from ..core.relations import NAME_TABLES, Relations


class Link(NamedTuple):
    child: int
    parent: int


def moved(relations: Relations, graph: Graph, node: int, parents: Collection[int]) -> Relations:
    """Return the relations in which a node has these parents in place of its own."""
    if node in parents and not graph.directed:
        raise ValueError(f"{brief(relations.nodes[node])} cannot be its own neighbour")
    is_below_itself = graph.is_hierarchy and any(node in graph.ancestors[parent] for parent in parents)
    if node in parents or is_below_itself:
        raise ValueError(f"{brief(relations.nodes[node])} cannot lie below itself, or below one of its descendants")
    old_parents = set(_stated_parents(graph, node, _is_closure(graph)))
    cut = [Link(node, parent) for parent in sorted(old_parents - set(parents))]
    added = [Link(node, parent) for parent in sorted(set(parents) - old_parents)]
    return _Edit(relations, graph, gone=[], cut=cut, added=added).result()


def without(relations: Relations, graph: Graph, nodes: list[int], links: list[Link]) -> Relations:
    """Return the relations without some nodes and links. In a hierarchy, a node's children pass to its parents."""
    return _Edit(relations, graph, gone=nodes, cut=links, added=[]).result()


def _direct_parents(graph: Graph, node: int) -> list[int]:
    entries = slice(graph.ancestors.starts[node], graph.ancestors.starts[node + 1])
    return graph.ancestors[node][graph.direct[entries]].tolist()


def _is_closure(graph: Graph) -> bool:
    """Return whether the given pairs are all that the links imply, and more than the links."""
    implies_nothing_more = len(graph.given.targets) == len(graph.ancestors.targets)
    return graph.is_hierarchy and implies_nothing_more and not graph.direct.all()


def _stated_parents(graph: Graph, node: int, is_closure: bool) -> list[int]:
    """Return the parents that the pairs give a node. Of a closure's, only the direct ones count."""
    return _direct_parents(graph, node) if is_closure else graph.given[node].tolist()


class _Edit:
    """Nodes that go, links that are cut and links that are added. Relations that are a closure stay one."""

    def __init__(self, relations: Relations, graph: Graph, gone: list[int], cut: list[Link], added: list[Link]) -> None:
        self._relations = relations
        self._graph = graph
        self._cut = dict.fromkeys(cut)  # an ordered set
        self._added = added
        self._is_gone = np.zeros(len(graph), bool)
        self._is_gone[gone] = True
        self._children = relations.pairs[:, 0]
        self._parents = relations.pairs[:, 1]
        self._is_closure = _is_closure(graph)

    def result(self) -> Relations:
        old = self._relations
        is_kept = self._surviving_pairs()
        new_links = self._added
        if self._graph.is_hierarchy:
            is_kept, new_links = self._relink_below(is_kept)

        new_pairs = np.array(new_links, np.int32).reshape(-1, 2)
        if self._graph.sides is not None:  # each side keeps its column, which is what shows that there are sides
            is_reversed = self._graph.sides[new_pairs[:, 0]]
            new_pairs[is_reversed] = new_pairs[is_reversed, ::-1]

        new = copy.copy(old)
        new.pairs = np.concatenate([old.pairs[is_kept], new_pairs])
        if old.weights is not None:
            new.weights = np.append(old.weights[is_kept], np.ones(len(new_links)))
        if old.lengths is not None:
            old_lengths = np.asarray(old.lengths, float)
            length_of = self._moved_lengths(old_lengths) | self._bridging_lengths(old_lengths)
            new.lengths = np.append(old_lengths[is_kept], [length_of.get(link, np.nan) for link in new_links])
        if self._is_gone.any():
            self._drop_gone_nodes(new)
        return new

    def _surviving_pairs(self) -> BoolArray:
        """Flag the pairs that are not cut, and whose nodes stay."""
        is_kept = np.ones(len(self._relations), bool)
        for link in self._cut:
            is_link = self._rows_of(link.child, link.parent)
            if not self._graph.directed:
                is_link |= self._rows_of(link.parent, link.child)
            is_implied = self._is_closure and link.parent not in _direct_parents(self._graph, link.child)
            if not is_link.any() or is_implied:
                keys = self._relations.nodes
                raise ValueError(
                    f"there is no direct link from {brief(keys[link.child])} to {brief(keys[link.parent])}"
                )
            is_kept &= ~is_link
        if self._is_gone.any():
            is_kept &= ~self._is_gone[self._children] & ~self._is_gone[self._parents]
        return is_kept

    def _rows_of(self, child: int, parent: int) -> BoolArray:
        return (self._children == child) & (self._parents == parent)

    def _relink_below(self, is_kept: BoolArray) -> tuple[BoolArray, list[Link]]:
        """Work out the links of the edited nodes and of those below them. Return the old pairs and the new to keep."""
        pairs = self._relations.pairs
        is_affected = self._is_gone.copy()
        is_affected[[link.child for link in (*self._cut, *self._added)]] = True
        is_affected[self._children[is_affected[self._parents]]] = True
        links = []
        for node in np.flatnonzero(is_affected & ~self._is_gone).tolist():
            links += [Link(node, parent) for parent in self._new_parents(node)]

        rows = np.flatnonzero(is_affected[self._children])
        if self._is_closure:  # a pair that the new links no longer imply goes too
            implied = set(links)
            is_kept[rows] = [Link(*pair) in implied for pair in pairs[rows].tolist()]
        present = {Link(*pair) for pair in pairs[rows[is_kept[rows]]].tolist()}
        return is_kept, [link for link in links if link not in present]

    def _new_parents(self, node: int) -> list[int]:
        """Return a node's parents after the edit or, in a closure, all its ancestors."""
        reached = {node: None}  # an ordered set
        pending = [node]
        while pending:
            for parent in self._edited_parents(pending.pop()):
                if parent not in reached:
                    reached[parent] = None
                    if self._is_closure or self._is_gone[parent]:
                        pending.append(parent)
        return [parent for parent in reached if parent != node and not self._is_gone[parent]]

    def _edited_parents(self, child: int) -> list[int]:
        """Return the parents that a node has once links are cut and added, whether or not they are gone."""
        parents = _stated_parents(self._graph, child, self._is_closure)
        uncut = [parent for parent in parents if Link(child, parent) not in self._cut]
        return uncut + [link.parent for link in self._added if link.child == child]

    def _moved_lengths(self, lengths: FloatArray) -> dict[Link, float]:
        """A moved node takes the length of its shortest old link along."""
        length_of = {}
        for link in self._added:
            is_old_link = np.zeros(len(lengths), bool)
            for parent in self._graph.given[link.child].tolist():
                is_old_link |= self._rows_of(link.child, parent) | self._rows_of(parent, link.child)
            length_of[link] = np.fmin.reduce(lengths[is_old_link], initial=np.nan)
        return length_of

    def _bridging_lengths(self, lengths: FloatArray) -> dict[Link, float]:
        """A link past nodes that are gone is as long as the shortest way through them was."""
        steps_up = defaultdict(list)
        touches_gone = self._is_gone[self._children] | self._is_gone[self._parents]
        for row in np.flatnonzero(touches_gone & (lengths >= 0)).tolist():
            link = Link(*self._relations.pairs[row].tolist())
            if link not in self._cut:
                steps_up[link.child].append((link.parent, lengths[row]))

        length_of: dict[Link, float] = {}
        for child in [node for node in steps_up if not self._is_gone[node]]:
            pending = list(steps_up[child])
            while pending:
                ancestor, length = pending.pop()
                if length < length_of.get(Link(child, ancestor), np.inf):
                    length_of[Link(child, ancestor)] = length
                    if self._is_gone[ancestor]:
                        pending += [(parent, length + step) for parent, step in steps_up[ancestor]]
        return length_of

    def _drop_gone_nodes(self, relations: Relations) -> None:
        gone_keys = {relations.nodes[node] for node in np.flatnonzero(self._is_gone)}
        new_numbers = np.cumsum(~self._is_gone, dtype=np.int32) - 1
        relations.nodes = [key for key in relations.nodes if key not in gone_keys]
        relations.pairs = new_numbers[relations.pairs]
        for table in (*NAME_TABLES, "definitions"):
            entries = getattr(relations, table).items()
            setattr(relations, table, {key: value for key, value in entries if key not in gone_keys})
