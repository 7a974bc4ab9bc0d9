"""The public vectors class."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core import search
from ..core.keys import Key
from ..storage import converted
from .exchange import VectorExchange
from .queries import Neighbours, result_count


class PoincareKeyedVectors(VectorExchange):
    """Points in the Poincaré ball, by key: gensim's `KeyedVectors` with hyperbolic distances.

    General nodes lie near the origin, and specific ones near the rim. Every answer comes from the vectors alone;
    `PoincareModel.hierarchy` says what the given pairs say.

    Attributes:
        vectors: the ball coordinates, a row for each key in `index_to_key`.
        labels: the readable text of those keys that have one.
        synonyms, alt_ids, replacements: as on `Relations`, for `resolve`.
        geometry: "poincare", or "euclidean" for the flat baseline.
    """

    def norm(self, node_or_vector: Any) -> float:
        """The Euclidean norm: lower is higher in the hierarchy."""
        return float(np.linalg.norm(self._locate(node_or_vector)[0].astype(np.float64)))

    def difference_in_hierarchy(self, node_or_vector_1: Any, node_or_vector_2: Any) -> float:
        """The second norm less the first: positive if the first is higher in the hierarchy."""
        return self.norm(node_or_vector_2) - self.norm(node_or_vector_1)

    def _closest(self, node: Any, side: int) -> Key | None:
        point, row = self._locate(node)
        with self.naming_keys():
            found = self._neighbours(*search.nearest(self.space, point, self.vectors, 1, row, side))
        return found[0][0] if found else None

    def closest_parent(self, node: Any) -> Key | None:
        """The nearest key with a lower norm, or None."""
        return self._closest(node, -1)

    def closest_child(self, node: Any) -> Key | None:
        """The nearest key with a higher norm, or None."""
        return self._closest(node, 1)

    def ancestors(self, node: Any) -> list[Key]:
        """The chain of closest parents."""
        return self._chain(node, -1, len(self))

    def descendants(self, node: Any, max_depth: int = 5) -> list[Key]:
        """The chain of closest children, up to `max_depth` long."""
        return self._chain(node, 1, max_depth)

    def _chain(self, node: Any, side: int, longest: int) -> list[Key]:
        chain: list[Key] = []
        while len(chain) < longest and (node := self._closest(node, side)) is not None:
            chain.append(node)
        return chain

    def _is_one_point(self, item: Any) -> bool:
        if self.is_one_key(item):
            return True
        is_fractional = [isinstance(part, float | np.floating) and part not in self for part in item]
        return len(is_fractional) == self.vector_size and any(is_fractional)

    def is_a(self, child: Any, parent: Any) -> Any:
        """The probability that `parent` is an ancestor of `child` or, in a network, that the two are linked.

        Each may be a key, a vector, or a list of those; a list on either side gives an array.
        """
        sides = [side if self.is_one_key(side) else list(side) for side in (child, parent)]
        is_one = [self._is_one_point(side) for side in sides]
        (children, child_rows), (parents, parent_rows) = (
            self._locate_all([side] if one else side) for side, one in zip(sides, is_one, strict=True)
        )
        if not any(is_one) and len(children) != len(parents):
            raise ValueError(f"cannot pair {len(children)} children with {len(parents)} parents")
        children, parents = np.broadcast_arrays(children, parents)
        probabilities = self.required_calibration().probabilities(children, parents, self.space)
        probabilities[(child_rows == parent_rows) & (child_rows >= 0)] = 0
        return float(probabilities[0]) if all(is_one) else probabilities

    def likely_ancestors(self, node_or_vector: Any, topn: int | None = 10) -> Neighbours:
        """(key, `is_a` probability), most probable first."""
        return self._most_probable(node_or_vector, topn, direct=False)

    def likely_parents(self, node_or_vector: Any, topn: int | None = 10) -> Neighbours:
        """(key, probability of being a direct parent), most probable first."""
        return self._most_probable(node_or_vector, topn, direct=True)

    def _most_probable(self, node_or_vector: Any, topn: int | None, direct: bool) -> Neighbours:
        point, row = self._locate(node_or_vector)
        with self.naming_keys():
            probabilities = self.required_calibration().probabilities(point[None], self.vectors, self.space, direct)
        rows = np.argsort(-probabilities, kind="stable")
        rows = rows[rows != row][: result_count(topn, len(self))]
        return self._neighbours(rows, probabilities[rows])


def from_arrays(keys: Iterable[Key], vectors: np.ndarray, geometry: str = "poincare") -> PoincareKeyedVectors:
    return PoincareKeyedVectors(vectors.shape[1], geometry=geometry).set_arrays(keys, vectors)


def as_vectors(embedding: Any) -> PoincareKeyedVectors:
    """Our vectors, from ours or from gensim's Poincaré class."""
    if (kv := converted(embedding, PoincareKeyedVectors)) is None:
        raise ValueError(f"expected PoincareKeyedVectors, such as model.kv, not a {type(embedding).__name__}")
    return kv
