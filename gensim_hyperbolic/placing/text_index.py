"""Holds a vector for each known text, and compares new texts with them all."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_matrix

from ..core.aliases import FloatArray, IntArray
from ..core.extras import import_extra

Tokenizer = Callable[[str], Iterable[str]]  # it may return a dict, of each term's weight
Vectors: TypeAlias = FloatArray | csr_matrix  # a row for each text
_HASH_SIZE = 1 << 20  # WordNet's nouns have a quarter as many terms of the commonest kind


def unit_rows(rows: Vectors, norm: str = "l2") -> Vectors:
    return import_extra("sklearn.preprocessing", "sklearn").normalize(rows, norm)


def hashed_terms(tokenize: Tokenizer, texts: list[str]) -> csr_matrix:
    """Return a row of term weights for each text. Hashing lets a term that no node has count too."""
    extraction = import_extra("sklearn.feature_extraction", "sklearn")
    hasher = extraction.FeatureHasher(_HASH_SIZE, dtype=np.float32, alternate_sign=False)
    return hasher.transform(_with_weights(tokenize(text)) for text in texts)


def _with_weights(terms: Iterable[str]) -> Mapping[str, float]:
    return terms if isinstance(terms, dict) else dict.fromkeys(terms, 1)


class TextIndex:
    """The vectors of the nodes' texts, dense or sparse.

    Args:
        vectors: A row for each node's own text, followed by the rows of the synonyms.
        synonym_groups: The nodes that have a first synonym, those that have a second, and so on.
    """

    def __init__(self, vectors: Vectors, synonym_groups: Sequence[IntArray]) -> None:
        self._vectors = vectors
        self._synonym_groups = synonym_groups
        self._node_count = vectors.shape[0] - sum(len(nodes) for nodes in synonym_groups)
        self._transposed = vectors.T if isinstance(vectors, np.ndarray) else vectors.T.tocsr()

    @cached_property
    def node_vectors(self) -> Vectors:
        """The rows of the nodes' own texts, without the synonyms."""
        return self._vectors[: self._node_count]

    def compare(self, queries: Vectors) -> FloatArray:
        """Return each query's dot product with each node, by the best of the node's texts."""
        products = self._products(queries)
        if not self._synonym_groups:
            return products
        by_text = products.T
        best = by_text[: self._node_count].copy()
        start = self._node_count
        for nodes in self._synonym_groups:
            best[nodes] = np.maximum(best[nodes], by_text[start : start + len(nodes)])
            start += len(nodes)
        return np.ascontiguousarray(best.T)

    def compare_with(self, queries: Vectors, nodes: IntArray) -> FloatArray:
        """Return each query's dot products with its own row of `nodes`, leaving out synonyms."""
        if not isinstance(queries, np.ndarray):
            return np.take_along_axis(self._products(queries), nodes, axis=1)
        return np.array([self.node_vectors[row] @ query for row, query in zip(nodes, queries, strict=True)])

    def _products(self, queries: Vectors) -> FloatArray:
        extmath = import_extra("sklearn.utils.extmath", "sklearn")
        return extmath.safe_sparse_dot(queries, self._transposed, dense_output=True)


class TermIndex(TextIndex):
    """TF-IDF vectors.

    With the norm "l1", comparing `hashed_terms` gives the share of each node's terms that a text holds.
    """

    def __init__(
        self, tokenize: Tokenizer, texts: list[str], synonym_groups: Sequence[IntArray] = (), norm: str = "l2"
    ) -> None:
        self._tokenize = tokenize
        self._norm = norm
        rows = hashed_terms(tokenize, texts)
        # A leaf that is left out in training still counts for its own terms, and a new name does not.
        # With a floor of 2, the rare terms of both weigh the same.
        frequencies = np.maximum(np.bincount(rows.indices, minlength=_HASH_SIZE), 2).astype(np.float32)
        self._idf = np.log(np.float32(len(texts) + 1) / frequencies) + 1
        super().__init__(self._weighted(rows), synonym_groups)

    def vectorize(self, texts: list[str], tokenize: Tokenizer | None = None) -> csr_matrix:
        return self._weighted(hashed_terms(tokenize or self._tokenize, texts))

    def _weighted(self, rows: csr_matrix) -> csr_matrix:
        rows.data *= self._idf[rows.indices]
        return unit_rows(rows, self._norm)


class EncodedIndex(TextIndex):
    """An encoder's vectors, centred to take away what all the names of one field share."""

    def __init__(self, encoded: FloatArray, synonym_groups: Sequence[IntArray] = ()) -> None:
        self._mean = unit_rows(encoded).mean(axis=0)
        super().__init__(self.centre(encoded), synonym_groups)

    def centre(self, encoded: FloatArray) -> FloatArray:
        """Return unit vectors about the mean. A text that the encoder cannot read keeps its zeros."""
        is_read = encoded.any(axis=1, keepdims=True)
        return unit_rows((unit_rows(encoded) - self._mean) * is_read)
