"""Exact answers from the pairs that a model was given."""

from functools import cached_property

import numpy as np

from ..core.adjacency import Adjacency
from ..core.aliases import IntArray
from ..core.graph import Graph
from ..core.keys import Key
from ..core.kinds import Claim
from ..core.relations import Relations, renumbered
from ..keyedvectors.names import UnknownKeyError


class Hierarchy:
    """Exact answers from the pairs that a model was given, with no vectors involved.

    Get it as `model.hierarchy`. A question returns a list of keys, and raises `KeyError`, with near
    matches, for a key that is in no pair. With `closure=False`, a node's ancestors are only those
    that it was paired with. An undirected network has no ancestors, so there every method raises
    `ValueError`. With `method="noisy"` the answers come from the links that training picked.

    Example:
        >>> from gensim_hyperbolic import PoincareModel
        >>> pairs = [("pug", "dog"), ("dog", "mammal"), ("cat", "mammal"), ("mammal", "animal")]
        >>> hierarchy = PoincareModel(pairs, size=5).hierarchy
        >>> hierarchy.ancestors("pug")
        ['dog', 'mammal', 'animal']
        >>> hierarchy.siblings("dog")
        ['cat']
        >>> hierarchy.lowest_common_ancestors("pug", "cat")
        ['mammal']
    """

    def __init__(self, given: Relations, graph: Graph) -> None:
        self._given = given
        self._nodes = given.nodes
        self._graph = graph
        self._node_of = {key: node for node, key in enumerate(given.nodes)}

    def parents(self, key: Key) -> list[Key]:
        """Return a node's direct parents, deepest first: the ancestors with no other ancestor between.

        Args:
            key: The node.
        """
        return self._deepest_first(self._parents[self._node(key)])

    def children(self, key: Key) -> list[Key]:
        """Return the nodes that have this one as a direct parent, highest first.

        Args:
            key: The node.
        """
        return self._highest_first(self._children[self._node(key)])

    def ancestors(self, key: Key) -> list[Key]:
        """Return all ancestors of a node, deepest first.

        Args:
            key: The node.
        """
        return self._deepest_first(self._graph.ancestors[self._node(key)])

    def subtree(self, key: Key) -> list[Key]:
        """Return a node and then all its descendants, highest first.

        Args:
            key: The node.
        """
        return [key, *self._highest_first(self._descendants[self._node(key)])]

    def siblings(self, key: Key) -> list[Key]:
        """Return the other nodes that share a direct parent with this one, highest first.

        Args:
            key: The node.
        """
        node = self._node(key)
        children_of_parents = self._children.take(self._parents[node], self._children.targets)
        return self._highest_first(np.setdiff1d(children_of_parents, [node]))

    def leaves(self, key: Key | None = None) -> list[Key]:
        """Return the nodes that have no children, highest first.

        Args:
            key: Keep only the leaves in this node's subtree. None keeps all.
        """
        self._refuse_network()
        if key is None:
            nodes = np.arange(len(self._nodes))
        else:
            top = self._node(key)
            nodes = np.append(self._descendants[top], np.int32(top))
        is_leaf = self._children.lengths[nodes] == 0
        return self._highest_first(nodes[is_leaf])

    def roots(self) -> list[Key]:
        """Return the nodes that have no parents."""
        self._refuse_network()
        return self._highest_first(np.flatnonzero(self._parents.lengths == 0))

    def lowest_common_ancestors(self, key: Key, *others: Key) -> list[Key]:
        """Return the ancestors that some nodes share and that lie above no other shared one, deepest first.

        Each node counts as its own ancestor. Where nodes have several parents there may be several
        answers, and nodes in different trees have none.

        Args:
            key: The first node.
            *others: The other nodes.
        """
        shared = self._self_and_ancestors(key)
        for other in others:
            shared = np.intersect1d(shared, self._self_and_ancestors(other))

        # List every pair of a shared node and an ancestor of it.
        ancestors = self._graph.ancestors
        lower = np.repeat(shared, ancestors.lengths[shared])
        upper = ancestors.take(shared, ancestors.targets)
        # The members of a cycle are above each other, so none of them rules out another.
        is_on_cycle = ancestors.contains(upper, lower)
        return self._deepest_first(np.setdiff1d(shared, upper[~is_on_cycle]))

    def relations(self) -> Relations:
        """Return the direct links, which you can save, draw, or train another model on.

        They keep the labels of their keys, and any weights, but no lengths. With `method="noisy"`, the weight of a link
        is its score from `is_a`. A node that has no link is left out.
        """
        self._refuse_network()
        relations = renumbered(self._nodes, np.column_stack([self._parents.sources, self._parents.targets]))
        relations.claim = Claim.HIERARCHY
        if self._graph.weights is not None:
            relations.weights = self._graph.weights[self._graph.direct]
        labels = self._given.labels
        relations.labels = {key: labels[key] for key in relations.nodes if key in labels}
        return relations

    @cached_property
    def _parents(self) -> Adjacency:
        return self._graph.direct_links

    @cached_property
    def _children(self) -> Adjacency:
        return self._parents.transposed()

    @cached_property
    def _descendants(self) -> Adjacency:
        return self._graph.ancestors.transposed()

    def _refuse_network(self) -> None:
        if not self._graph.directed:
            raise ValueError(
                "the model is of a network, in which no node lies above another; its edges are in model.train_data, "
                "and kv.most_similar (similar) lists the nearest nodes. If the pairs are a hierarchy with the child "
                "first, train with directed=True (--directed)"
            )

    def _node(self, key: Key) -> int:
        self._refuse_network()
        if key not in self._node_of:
            raise UnknownKeyError(key, self._nodes)
        return self._node_of[key]

    def _self_and_ancestors(self, key: Key) -> IntArray:
        node = self._node(key)
        return np.append(self._graph.ancestors[node], np.int32(node))

    def _highest_first(self, nodes: IntArray) -> list[Key]:
        return self._sorted_keys(nodes, by=self._graph.depth[nodes])

    def _deepest_first(self, nodes: IntArray) -> list[Key]:
        return self._sorted_keys(nodes, by=-self._graph.depth[nodes])

    def _sorted_keys(self, nodes: IntArray, by: IntArray) -> list[Key]:
        """Return the nodes' keys in ascending order of `by`. Ties keep the order of the relations' nodes."""
        order = np.lexsort((nodes, by))
        return [self._nodes[node] for node in nodes[order].tolist()]
