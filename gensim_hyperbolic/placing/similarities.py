"""Ways to compare new texts with those of every node. Each gives a row for a new text, and a column for a node."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse

from ..core.extras import import_extra

Splitter = Callable[[str], Iterable[str]]
_HASHES = 1 << 20  # the nouns have a quarter as many terms of the commonest kind


def unit_rows(rows: Any, norm: str = "l2") -> Any:
    return import_extra("sklearn.preprocessing", "sklearn").normalize(rows, norm)


def hashed(split: Splitter, texts: list[str]) -> csr_matrix:
    """A row of terms for each text: 1, or the weight that `split` gives. A term that no node has counts too."""
    hasher = import_extra("sklearn.feature_extraction", "sklearn").FeatureHasher(
        _HASHES, dtype=np.float32, alternate_sign=False
    )
    return hasher.transform(
        found if isinstance(found, dict) else dict.fromkeys(found, 1) for found in map(split, texts)
    )


class Rows:
    """A vector for each known text, dense or sparse. The nodes' own come first, in order; synonyms follow."""

    def __init__(self, vectors: Any, synonyms: list[np.ndarray]) -> None:
        """`synonyms` lists the nodes that have a first synonym, those that have a second, and so on."""
        self._vectors, self._synonyms = vectors, synonyms
        self._count = vectors.shape[0] - sum(map(len, synonyms))
        self._columns = vectors.T.tocsr() if issparse(vectors) else vectors.T

    @cached_property
    def own(self) -> Any:
        return self._vectors[: self._count]

    def products(self, queries: Any) -> np.ndarray:
        """With every text."""
        product = import_extra("sklearn.utils.extmath", "sklearn").safe_sparse_dot
        return product(queries, self._columns, dense_output=True)

    def own_products(self, queries: Any, nodes: np.ndarray) -> np.ndarray:
        """With the own texts of a row of nodes for each query."""
        if issparse(queries):
            return np.take_along_axis(self.products(queries), nodes, axis=1)
        return np.array([self.own[some] @ query for some, query in zip(nodes, queries, strict=True)])

    def best(self, products: np.ndarray) -> np.ndarray:
        """Of `products`, the greatest for each node."""
        if not self._synonyms:
            return products
        best, start = products.T[: self._count].copy(), self._count
        for nodes in self._synonyms:
            best[nodes] = np.maximum(best[nodes], products.T[start : start + len(nodes)])
            start += len(nodes)
        return np.ascontiguousarray(best.T)

    def compare(self, queries: Any) -> np.ndarray:
        return self.best(self.products(queries))


class TermRows(Rows):
    """TF-IDF vectors. With the norm "l1", a product with `hashed` rows is the share of a node's terms in a text."""

    def __init__(self, split: Splitter, texts: list[str], synonyms: list[np.ndarray], norm: str = "l2") -> None:
        self._split, self._norm, rows = split, norm, hashed(split, texts)
        # A leaf that is left out still counts for its own terms. So they weigh as those of a new name will, which are
        # in one text or in none.
        counts = np.maximum(np.bincount(rows.indices, minlength=_HASHES), 2).astype(np.float32)
        self._weights = np.log(np.float32(len(texts) + 1) / counts) + 1
        super().__init__(self._weighted(rows), synonyms)

    def _weighted(self, rows: csr_matrix) -> csr_matrix:
        rows.data *= self._weights[rows.indices]
        return unit_rows(rows, self._norm)

    def vectors(self, texts: list[str], split: Splitter | None = None) -> csr_matrix:
        return self._weighted(hashed(split or self._split, texts))


class EncodedRows(Rows):
    """An encoder's vectors, less what all the names of one field share."""

    def __init__(self, encoded: np.ndarray, synonyms: list[np.ndarray]) -> None:
        self._mean = unit_rows(encoded).mean(axis=0)
        super().__init__(self.vectors(encoded), synonyms)

    def vectors(self, encoded: np.ndarray) -> np.ndarray:
        """A text that the encoder cannot read stays 0, and so like nothing."""
        return unit_rows((unit_rows(encoded) - self._mean) * encoded.any(axis=1, keepdims=True))
