"""What is to be drawn, whatever the picture."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import breadth_first_order, dijkstra

from ..core.aliases import BoolArray, IntArray
from ..core.checks import brief
from ..core.graph import Graph, build_graph
from ..core.keys import Key, key_text
from ..core.relations import Relations
from ..core.spaces import BALL
from ..keyedvectors import PoincareKeyedVectors, as_vectors, from_arrays
from ..keyedvectors.parts import decide_with_vectors
from ..readers import read_either_way


class Links(NamedTuple):
    """The two ends of each link. In a network, it does not matter which is which."""

    children: IntArray
    parents: IntArray


@dataclass(frozen=True)
class Scene:
    """The nodes of a picture. A node is a row of `kv`, and the same position in `graph`."""

    kv: PoincareKeyedVectors
    graph: Graph
    norms_tell_depth: bool = True  # those of noisy pairs do not

    @classmethod
    def from_vectors(cls, kv: object, relations: object, directed: bool | None) -> "Scene":
        """Take the nodes of the relations or, if those are None, all the vectors."""
        all_vectors = as_vectors(kv)
        if relations is None:
            keys = [key for key in all_vectors.index_to_key if key is not None]  # None marks an unused row
            relations = Relations(keys, np.empty((0, 2), np.int32))
        decision = decide_with_vectors(read_either_way(relations), directed, all_vectors)
        links = decision.relations
        if not links.nodes:
            raise ValueError("there are no nodes to draw")

        size = all_vectors.vector_size
        points = np.zeros((len(links.nodes), max(2, size)))  # a line is drawn in the plane
        points[:, :size] = all_vectors.vectors[all_vectors.rows_of(links.nodes)]
        drawn_vectors = from_arrays(links.nodes, points, all_vectors.geometry)
        drawn_vectors.labels = all_vectors.labels | links.labels
        drawn_vectors.check_points()

        unweighted = Relations(links.nodes, links.pairs)
        graph = build_graph(unweighted, closure=False, directed=decision.directed)
        return cls(drawn_vectors, graph, norms_tell_depth=not all_vectors.has_evidence())

    def seen_from(self, centre: int) -> "Scene":
        """Return the scene with a spanning tree in which the centre's subtree holds all its descendants."""
        if not self.is_hierarchy:
            return self
        in_family = np.zeros(len(self), bool)
        in_family[self.family(centre)] = True
        depth = self.graph.depth
        parent = self.graph.parent.copy()
        children, parents = self.links
        hangs_outside = in_family & ~in_family[parent]
        is_way_in = hangs_outside[children] & in_family[parents] & (depth[parents] < depth[children])
        # The deepest parent comes last, and so stays.
        for link in sorted(np.flatnonzero(is_way_in), key=lambda link: depth[parents[link]]):
            parent[children[link]] = parents[link]
        return replace(self, graph=replace(self.graph, parent=parent))

    def __len__(self) -> int:
        return len(self.kv)

    @property
    def is_hierarchy(self) -> bool:
        """False for a network, and for points with no links."""
        return self.graph.is_hierarchy and len(self.graph.given.targets) > 0

    def require_ball(self, picture: str) -> None:
        if self.kv.space is not BALL:
            raise ValueError(f"{picture} shows hyperbolic space, and these vectors are Euclidean; draw them with t-SNE")

    def node(self, key: Key) -> int:
        if not self.kv.is_one_key(key):
            raise ValueError(f"expected one key, not {brief(key)}")
        return self.kv.get_index(key)

    def nodes(self, keys: Key | Iterable[Key]) -> list[int]:
        """Return the nodes of one key or of several, without repeats."""
        nodes = [self.node(key) for key in self.kv.as_keys(keys)]
        return list(dict.fromkeys(nodes))

    def name(self, node: int) -> str:
        """Return the node's label if it has one, and otherwise its key."""
        key = self.kv.index_to_key[node]
        return key_text(self.kv.labels.get(key) or key)

    @cached_property
    def links(self) -> Links:
        """The direct links of a hierarchy, or each edge of a network once."""
        pairs = self.graph.ancestors
        children = pairs.sources
        parents = pairs.targets
        if self.is_hierarchy:
            is_in_tree = self.graph.parent[children] == parents
            is_drawn = self.graph.direct | is_in_tree
        else:
            has_reverse = pairs.contains(parents, children)
            is_drawn = (children > parents) | ~has_reverse
        return Links(children[is_drawn], parents[is_drawn])

    @property
    def subtree_sizes(self) -> IntArray:
        """The size of each node's subtree in the spanning tree."""
        return self.graph.tree.sizes

    @cached_property
    def largest_child_sizes(self) -> IntArray:
        """The size of the biggest subtree directly below each node."""
        largest = np.zeros(len(self) + 1, self.subtree_sizes.dtype)  # a root's parent, -1, is the spare entry
        np.maximum.at(largest, self.graph.parent, self.subtree_sizes)
        return largest[:-1]

    @cached_property
    def weights(self) -> IntArray:
        """How many nodes each stands for: its subtree or, in a network, itself and its neighbours."""
        if self.is_hierarchy:
            return self.subtree_sizes
        degrees = np.bincount(np.concatenate(self.links), minlength=len(self))
        return 1 + degrees

    def in_subtree(self, node: int) -> BoolArray:
        """Flag the node's subtree in the spanning tree."""
        sizes, _, positions = self.graph.tree
        return (positions >= positions[node]) & (positions < positions[node] + sizes[node])

    def subtree_numbers(self, heads: IntArray) -> IntArray:
        """Return, for each node, which of these disjoint subtrees holds it, or -1."""
        sizes, _, positions = self.graph.tree
        # A subtree is a range in depth-first order. Its number is added at the start of the range
        # and taken away after the end, so a running sum fills the range.
        numbers = np.arange(1, len(heads) + 1)
        changes = np.zeros(len(self) + 1, int)
        changes[positions[heads]] += numbers
        changes[positions[heads] + sizes[heads]] -= numbers
        return np.cumsum(changes)[positions] - 1

    def real_sizes(self, heads: IntArray) -> IntArray:
        """Return the size of the family of each of these disjoint subtrees' heads."""
        children, parents = self.links
        subtree_of = self.subtree_numbers(heads)
        enters_subtree = (subtree_of[parents] >= 0) & (subtree_of[parents] != subtree_of[children])
        sizes = self.subtree_sizes[heads]
        for number in np.unique(subtree_of[parents[enters_subtree]]):  # the others have no more than their subtree
            sizes[number] = len(self.family(int(heads[number])))
        return sizes

    def count_below(self, heads: IntArray) -> int:
        """Return how many nodes are among the heads, or descend from one through any parent."""
        steps = dijkstra(self._children, indices=heads, unweighted=True, min_only=True)
        return int(np.isfinite(steps).sum())

    @cached_property
    def _children(self) -> csr_matrix:
        return csr_matrix(self.graph.given.transposed().matrix(), dtype=float)

    def family(self, node: int) -> IntArray:
        """Return the node with its descendants through any parent, or with its neighbours in a network."""
        if self.is_hierarchy:
            return breadth_first_order(self._children, node, return_predecessors=False)
        children, parents = self.links
        return np.concatenate([[node], children[parents == node], parents[children == node]])
