"""The public vectors class."""

import os
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import DTypeLike

from ..core import search
from ..core.checks import brief
from ..core.relations import Key
from . import exchange
from .calibration import Calibration
from .queries import Neighbours, VectorQueries, _count
from .store import float_type


class PoincareKeyedVectors(VectorQueries):
    """Points in the Poincaré ball, by key: gensim's `KeyedVectors` with hyperbolic distances.

    General nodes lie near the origin, and specific ones near the rim. Every answer comes from the vectors alone;
    `PoincareModel.hierarchy` says what the given pairs say.

    Attributes:
        vectors: the ball coordinates, a row for each key in `index_to_key`.
        labels: the readable text of those keys that have one.
        geometry: "poincare", or "euclidean" for the flat baseline.
    """

    _calibration: Calibration | None = None

    def norm(self, node_or_vector: Any) -> float:
        """The Euclidean norm: lower is higher in the hierarchy."""
        return float(np.linalg.norm(self._locate(node_or_vector)[0].astype(np.float64)))

    def difference_in_hierarchy(self, node_or_vector_1: Any, node_or_vector_2: Any) -> float:
        """The second norm less the first: positive if the first is higher in the hierarchy."""
        return self.norm(node_or_vector_2) - self.norm(node_or_vector_1)

    def _closest(self, node: Any, side: int) -> Key | None:
        point, row = self._locate(node)
        with self._naming_keys():
            found = self._neighbours(*search.nearest(point, self.vectors, 1, self._flat, row, side))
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

    def _calibrated(self) -> Calibration:
        if self._calibration is None:
            raise ValueError("these vectors hold no probabilities: PoincareModel.train fits them, and save keeps them")
        return self._calibration

    def _is_one_point(self, item: Any) -> bool:
        if self._is_one_key(item):
            return True
        is_fractional = [isinstance(part, float | np.floating) and part not in self for part in item]
        return len(is_fractional) == self.vector_size and any(is_fractional)

    def is_a(self, child: Any, parent: Any) -> Any:
        """The probability that `parent` is an ancestor of `child` or, in a network, that the two are linked.

        Each may be a key, a vector, or a list of those; a list on either side gives an array.
        """
        sides = [side if self._is_one_key(side) else list(side) for side in (child, parent)]
        is_one = [self._is_one_point(side) for side in sides]
        (children, child_rows), (parents, parent_rows) = (
            self._locate_all([side] if one else side) for side, one in zip(sides, is_one, strict=True)
        )
        if not any(is_one) and len(children) != len(parents):
            raise ValueError(f"cannot pair {len(children)} children with {len(parents)} parents")
        children, parents = np.broadcast_arrays(children, parents)
        probabilities = self._calibrated().probabilities(children, parents, self._flat)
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
        with self._naming_keys():
            probabilities = self._calibrated().probabilities(point[None], self.vectors, self._flat, direct)
        rows = np.argsort(-probabilities, kind="stable")
        rows = rows[rows != row][: _count(topn, len(self))]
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
        plain = KeyedVectors.load_word2vec_format(
            os.fspath(fname),
            fvocab and os.fspath(fvocab),
            binary,
            encoding,
            unicode_errors,
            limit,
            np.float64,
            no_header,
        )
        kv = cls._adopt(plain, geometry)
        if float_type(datatype) == np.float32:
            exchange.check_float32(kv.vectors, kv._flat, "use datatype=numpy.float64")
            kv.vectors = kv.vectors.astype(np.float32)
        return kv

    def save_tsv(self, fname: str | os.PathLike, coordinates: str | None = None) -> None:
        """Write a tab-separated table with a header: key, label if any has one, and the point. Takes any key.

        `coordinates` names another system, as for the method of that name.
        """
        exchange.write_tsv(self, fname, coordinates)

    @classmethod
    def _adopt(cls, plain: KeyedVectors, geometry: str = "poincare") -> "PoincareKeyedVectors":
        rows: list[int] | slice = slice(None)
        if None in plain.index_to_key:  # gensim leaves a row unused for each repeated key
            rows = [row for row, key in enumerate(plain.index_to_key) if key is not None]
        kv = cls._of((key for key in plain.index_to_key if key is not None), plain.vectors[rows], geometry)
        kv.expandos = {name: values[rows] for name, values in plain.expandos.items()}
        try:
            search.rooms(kv.vectors, kv._flat)
        except search.OutsideError as error:
            hint = "" if kv._flat else "; if the vectors are Euclidean, pass geometry='euclidean'"
            raise ValueError(f"the vector of {brief(kv.index_to_key[error.row])} {error.problem}{hint}") from None
        return kv

    @classmethod
    def _from_gensim(cls, found: Any) -> "PoincareKeyedVectors | None":
        from gensim.models import poincare

        return cls._adopt(found) if isinstance(found, poincare.PoincareKeyedVectors) else None
