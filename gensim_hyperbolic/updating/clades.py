"""Matches the nodes that a Newick file keys by their position, as one more species shifts all later positions."""

import re
from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from ..core.graph import build_graph
from ..core.keys import Key
from ..core.relations import Relations

_POSITIONAL_KEY = re.compile(r"(?P<name>.+)@\d+@*", re.DOTALL)  # node@12 has no name, and ula@12 a repeated one
_NO_NAME = "node"


def positional_names(relations: Relations) -> dict[Key, str]:
    """Return the name in each key that was made from a position."""
    names: dict[Key, str] = {}
    if "@" not in "".join(map(str, relations.nodes)):  # much quicker than a look at each key
        return names
    for key in relations.nodes:
        parts = isinstance(key, str) and _POSITIONAL_KEY.fullmatch(key)
        if parts and parts["name"] in (_NO_NAME, relations.labels.get(key)):
            names[key] = parts["name"]
    return names


def match_clades(
    old: Relations, new: Relations, old_names: dict[Key, str], new_key_of: dict[Key, Key]
) -> dict[Key, Key]:
    """Return the new key of each old positional key that has one.

    Two nodes match if they have the same name, and the same leaves of those that both trees have. A node with no such
    leaf goes by its name and its parent.

    Args:
        old: The old tree.
        new: The new tree.
        old_names: The name of each old positional key that is to be matched.
        new_key_of: The new key of each other node that both trees have.
    """
    taken = set(new_key_of.values())
    names = old_names | positional_names(new)  # bare pairs have no labels to show a repeated name
    new_names = {key: names[key] for key in new.nodes if key in names and key not in taken}
    old_tree = _Tree(old, old_names)
    new_tree = _Tree(new, new_names)

    # A set of leaves is told by the sum of their random marks.
    leaves = [key for key in old_tree.leaves() if key in new_key_of]
    marks = np.random.default_rng(0).integers(1, 1 << 62, len(leaves)).tolist()
    old_sums = old_tree.sums(dict(zip(leaves, marks, strict=True)))
    new_sums = new_tree.sums({new_key_of[leaf]: mark for leaf, mark in zip(leaves, marks, strict=True)})

    # Nodes with the same leaves form a chain. Its lowest is where they part, so chains are matched from below.
    waiting: dict[Hashable, list[Key]] = defaultdict(list)
    for key in new_tree.positional_keys:
        if new_sums[key]:
            waiting[new_names[key], new_sums[key]].append(key)
    matches = {}
    for key in reversed(old_tree.positional_keys):
        candidates = waiting[old_names[key], old_sums[key]]
        if candidates:
            matches[key] = candidates.pop()

    waiting = defaultdict(list)
    for key in reversed(new_tree.positional_keys):
        if not new_sums[key]:
            waiting[new_names[key], new_tree.parent_of[key]].append(key)
    for key in old_tree.positional_keys:
        parent = old_tree.parent_of[key]
        new_parent = matches.get(parent, new_key_of.get(parent))
        candidates = waiting[old_names[key], new_parent]
        if candidates and not old_sums[key]:
            matches[key] = candidates.pop()
    return matches


class _Tree:
    """The spanning tree of some relations, by key. A root's parent is None."""

    def __init__(self, relations: Relations, names: dict[Key, str]) -> None:
        graph = build_graph(relations, closure=False)
        keys = [*relations.nodes, None]
        parents_first = np.argsort(graph.depth, kind="stable").tolist()
        self.parent_of = {keys[node]: keys[graph.parent[node]] for node in parents_first}
        self.positional_keys = [key for key in self.parent_of if key in names]

    def leaves(self) -> list[Key]:
        parents = set(self.parent_of.values())
        return [key for key in self.parent_of if key not in parents]

    def sums(self, marks: dict[Key, int]) -> dict[Key, int]:
        """Return the sum of the marks in each node's subtree."""
        sums = defaultdict(int, marks)
        for key, parent in reversed(self.parent_of.items()):
            sums[parent] += sums[key]
        return sums
