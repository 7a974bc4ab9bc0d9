"""The public vectors class."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import DTypeLike

from ..core.checks import float_type
from ..core.relations import Key
from ..core.spaces import BALL
from ..storage.saving import converted
from . import exchange
from .access import check_points, is_one_key, naming_keys, space_of
from .calibration import calibration_of
from .queries import Neighbours, VectorQueries, result_count


class PoincareKeyedVectors(VectorQueries):
    """Points in the Poincaré ball, by key: gensim's `KeyedVectors` with hyperbolic distances.

    General nodes lie near the origin, and specific ones near the rim. Every answer comes from the vectors alone;
    `PoincareModel.hierarchy` says what the given pairs say.

    Attributes:
        vectors: the ball coordinates, a row for each key in `index_to_key`.
        labels: the readable text of those keys that have one.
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
        with naming_keys(self):
            found = self._neighbours(*space_of(self).nearest(point, self.vectors, 1, row, side))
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
        if is_one_key(self, item):
            return True
        is_fractional = [isinstance(part, float | np.floating) and part not in self for part in item]
        return len(is_fractional) == self.vector_size and any(is_fractional)

    def is_a(self, child: Any, parent: Any) -> Any:
        """The probability that `parent` is an ancestor of `child` or, in a network, that the two are linked.

        Each may be a key, a vector, or a list of those; a list on either side gives an array.
        """
        sides = [side if is_one_key(self, side) else list(side) for side in (child, parent)]
        is_one = [self._is_one_point(side) for side in sides]
        (children, child_rows), (parents, parent_rows) = (
            self._locate_all([side] if one else side) for side, one in zip(sides, is_one, strict=True)
        )
        if not any(is_one) and len(children) != len(parents):
            raise ValueError(f"cannot pair {len(children)} children with {len(parents)} parents")
        children, parents = np.broadcast_arrays(children, parents)
        probabilities = calibration_of(self).probabilities(children, parents, space_of(self))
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
        with naming_keys(self):
            probabilities = calibration_of(self).probabilities(point[None], self.vectors, space_of(self), direct)
        rows = np.argsort(-probabilities, kind="stable")
        rows = rows[rows != row][: result_count(topn, len(self))]
        return self._neighbours(rows, probabilities[rows])

    def save_word2vec_format(
        self,
        fname: str | os.PathLike,
        fvocab: str | os.PathLike | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write word2vec's format, in the vectors' own order. As text it reads back exactly.

        Refuses keys with spaces, and a binary file whose float32 would lose the distances.
        """
        header = f"{len(self) if total_vec is None else total_vec} {self.vector_size}\n" if write_header else ""
        exchange.write_word2vec(self, fname, fvocab, binary, header, prefix, append, sort_attr)

    @classmethod
    def load_word2vec_format(
        cls,
        fname: str | os.PathLike,
        fvocab: str | os.PathLike | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = np.float64,
        no_header: bool = False,
        *,
        geometry: str = "poincare",
    ) -> "PoincareKeyedVectors":
        """Read word2vec's format. The file does not record its geometry: for Euclidean vectors, say so."""
        options = fvocab and os.fspath(fvocab), binary, encoding, unicode_errors, limit, np.float64, no_header
        kv = cls._adopt(KeyedVectors.load_word2vec_format(os.fspath(fname), *options), geometry)
        if float_type(datatype) == np.float32:
            exchange.check_float32(kv, "use datatype=numpy.float64")
            kv.vectors = kv.vectors.astype(np.float32)
        return kv

    def save_tsv(self, fname: str | os.PathLike, coordinates: str | None = None) -> None:
        """Write a tab-separated table with a header: key, label if any has one, and the point. Takes any key.

        `coordinates` names another system, as for the method of that name.
        """
        exchange.write_tsv(self, fname, coordinates)

    @classmethod
    def _from_gensim(cls, found: Any) -> "PoincareKeyedVectors | None":
        from gensim.models import poincare

        return cls._adopt(found) if isinstance(found, poincare.PoincareKeyedVectors) else None

    @classmethod
    def _adopt(cls, plain: KeyedVectors, geometry: str = "poincare") -> "PoincareKeyedVectors":
        rows: list[int] | slice = slice(None)
        if None in plain.index_to_key:  # gensim leaves a row unused for each repeated key
            rows = [row for row, key in enumerate(plain.index_to_key) if key is not None]
        kv = from_arrays((key for key in plain.index_to_key if key is not None), plain.vectors[rows], geometry, cls)
        kv.expandos = {name: values[rows] for name, values in plain.expandos.items()}
        check_points(kv, "; if the vectors are Euclidean, pass geometry='euclidean'" * (space_of(kv) is BALL))
        return kv


def from_arrays(
    keys: Iterable[Key], vectors: np.ndarray, geometry: str = "poincare", kind: Any = PoincareKeyedVectors
) -> PoincareKeyedVectors:
    """Vectors for distinct keys, which keep the array given and do not check it."""
    kv = kind(vectors.shape[1], geometry=geometry)
    kv.index_to_key, kv.vectors, kv.next_index = list(keys), vectors, len(vectors)
    kv.key_to_index = dict(zip(kv.index_to_key, range(len(vectors)), strict=True))
    return kv


def as_vectors(embedding: Any) -> PoincareKeyedVectors:
    """Our vectors, from ours or from gensim's Poincaré class."""
    if (kv := converted(embedding, PoincareKeyedVectors)) is None:
        raise ValueError(f"expected PoincareKeyedVectors, such as model.kv, not a {type(embedding).__name__}")
    return kv
