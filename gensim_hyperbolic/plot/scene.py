"""What is to be drawn, whatever the picture."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.checks import brief
from ..core.graph import Graph, build_graph
from ..core.keys import Key, key_text
from ..core.relations import Relations
from ..core.spaces import BALL
from ..keyedvectors import PoincareKeyedVectors, as_vectors, from_arrays
from ..readers import read_relations


@dataclass(frozen=True)
class Scene:
    """A node is a row of `kv`, and the same position in `graph`."""

    kv: PoincareKeyedVectors
    graph: Graph

    @classmethod
    def of(cls, kv: Any, relations: Any, directed: bool) -> "Scene":
        """The nodes of the relations or, without any, all the vectors."""
        vectors = as_vectors(kv)
        if relations is None:
            relations = Relations([key for key in vectors.index_to_key if key is not None], np.empty((0, 2)))
        relations = read_relations(relations)
        if not relations.nodes:
            raise ValueError("there are no nodes to draw")
        rows = vectors.rows_of(relations.nodes)
        points = np.zeros((len(rows), max(2, vectors.vector_size)))
        points[:, : vectors.vector_size] = vectors.vectors[rows]
        drawn = from_arrays(relations.nodes, points, vectors.geometry)
        drawn.labels = vectors.labels | relations.labels
        drawn.check_points()
        unweighted = Relations(relations.nodes, relations.pairs)
        return cls(drawn, build_graph(unweighted, closure=False, directed=directed))

    def __len__(self) -> int:
        return len(self.kv)

    @property
    def is_hierarchy(self) -> bool:
        return self.graph.is_hierarchy and len(self.graph.given.targets) > 0

    def require_ball(self, what: str) -> None:
        if self.kv.space is not BALL:
            raise ValueError(f"{what} shows hyperbolic space, and these vectors are Euclidean; draw them with t-SNE")

    def node(self, key: Key) -> int:
        if not self.kv.is_one_key(key):
            raise ValueError(f"expected one key, not {brief(key)}")
        return self.kv.get_index(key)

    def nodes(self, keys: Any) -> list[int]:
        """For one key or for several, without repeats."""
        return list(dict.fromkeys(map(self.node, self.kv.as_keys(keys))))

    def name(self, node: int) -> str:
        key = self.kv.index_to_key[node]
        return key_text(self.kv.labels.get(key) or key)

    @cached_property
    def links(self) -> tuple[np.ndarray, np.ndarray]:
        """The children and parents of the direct links. A network's edges come once each."""
        rows = self.graph.ancestors
        if self.is_hierarchy:
            kept = self.graph.direct | (self.graph.parent[rows.sources] == rows.targets)
            return rows.sources[kept], rows.targets[kept]
        kept = (rows.sources > rows.targets) | (rows.find(rows.targets, rows.sources) < 0)
        return rows.sources[kept], rows.targets[kept]

    @cached_property
    def _tree(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.graph.measure_tree()

    @property
    def sizes(self) -> np.ndarray:
        """The size of each node's subtree in the spanning tree."""
        return self._tree[0]

    def spanned_by(self, node: int) -> np.ndarray:
        """Flags the node's subtree in the spanning tree."""
        sizes, _, places = self._tree
        return (places >= places[node]) & (places < places[node] + sizes[node])

    def owners(self, heads: np.ndarray) -> np.ndarray:
        """For each node, which of these separate subtrees holds it, or -1."""
        sizes, _, places = self._tree
        steps, numbers = np.zeros(len(self) + 1, int), np.arange(1, len(heads) + 1)
        steps[places[heads]] += numbers
        steps[places[heads] + sizes[heads]] -= numbers
        return np.cumsum(steps)[places] - 1

    @cached_property
    def largest_branches(self) -> np.ndarray:
        """The size of the biggest subtree directly below each node."""
        largest = np.zeros(len(self) + 1, self.sizes.dtype)
        np.maximum.at(largest, self.graph.parent, self.sizes)
        return largest[:-1]

    @cached_property
    def weights(self) -> np.ndarray:
        """How many nodes each stands for: its subtree or, in a network, itself and its neighbours."""
        return self.sizes if self.is_hierarchy else 1 + np.bincount(np.concatenate(self.links), minlength=len(self))

    def family(self, node: int) -> np.ndarray:
        """The node with all its descendants, through any parent, or with its neighbours in a network."""
        children, parents = self.links
        if not self.is_hierarchy:
            return np.concatenate([[node], children[parents == node], parents[children == node]])
        return self.graph.given.leading_to(node)
