"""Features for scikit-learn. Needs the `sklearn` extra, and so is not imported with the package."""

import copy
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from scipy.sparse import issparse

from .core.checks import brief, one_of, whole_number
from .core.extras import import_extra
from .core.keys import key_text, warn_of_twins
from .core.matching import PointSets, as_matrix, covers
from .keyedvectors import PoincareKeyedVectors

import_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402

__all__ = ["PoincareVectorizer"]


def _refuse_sparse(X: Any) -> None:
    if issparse(X):
        raise ValueError("X must hold keys, which a sparse matrix does not")


class PoincareVectorizer(TransformerMixin, BaseEstimator):
    """Turns each sample, a key or a bag of keys, into numbers. It learns nothing: they depend on the vectors alone.

    Args:
        vectors: `PoincareKeyedVectors`, or a model that has them.
        unknown: "ignore" leaves unknown keys out of a bag, and gives zeros, the origin, for a sample with no known
            key. "error" raises KeyError for an unknown key, and ValueError for an empty bag.
        pooling: "centroid" gives the tangent coordinates of a bag's centroid, or the mean of Euclidean vectors.
            "best_match" keeps its members apart: for each landmark, how far the best of them covers it.
        landmarks: for "best_match", how many of the nodes nearest the origin are landmarks.
    """

    pooling, landmarks = "centroid", 512  # for transformers that 0.1.0 pickled

    def __init__(
        self, vectors: Any, *, unknown: str = "ignore", pooling: str = "centroid", landmarks: int = 512
    ) -> None:
        self.vectors, self.unknown, self.pooling, self.landmarks = vectors, unknown, pooling, landmarks

    def _checked_vectors(self) -> PoincareKeyedVectors:
        one_of("unknown", self.unknown, ("ignore", "error"))
        one_of("pooling", self.pooling, ("centroid", "best_match"))
        whole_number("landmarks", self.landmarks, 1)
        kv = getattr(self.vectors, "kv", self.vectors)
        if not isinstance(kv, PoincareKeyedVectors):
            raise ValueError(f"vectors must be PoincareKeyedVectors or their model, not a {type(kv).__name__}")
        return kv

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The class's name in lower case, with the number of each feature; or the keys of the landmarks, as text."""
        kv = self._checked_vectors()
        if self.pooling == "best_match":
            return np.array([key_text(kv.index_to_key[row]) for row in self._landmark_rows(kv)], object)
        numbers = range(kv.vector_size)
        return np.array([f"{type(self).__name__.lower()}{number}" for number in numbers], object)

    def fit(self, X: Any, y: Any = None) -> "PoincareVectorizer":
        """Check the arguments, and return the transformer."""
        self._checked_vectors()
        _refuse_sparse(X)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """A row of features for each sample. In a table, each row is a bag."""
        kv = self._checked_vectors()
        _refuse_sparse(X)
        if hasattr(X, "__array__") and not isinstance(X, np.ndarray):  # a DataFrame iterates over its names
            X = np.asarray(X, object)
        if isinstance(X, str | bytes | Set | Mapping) or not isinstance(X, Iterable):
            raise ValueError(f"X must be a list of keys, or of lists of keys, not {brief(X)}")
        ignored: set[Any] = set()
        bags = [self._rows(kv, sample, number, ignored) for number, sample in enumerate(X, 1)]
        warn_of_twins(ignored, kv.key_to_index, "the first is ignored as unknown", 3)
        if self.pooling == "best_match":
            return self._best_matches(kv, bags)
        centres = np.zeros((len(bags), kv.vector_size))
        for centre, rows in zip(centres, bags, strict=True):
            if rows:
                centre[:] = kv.vectors[rows[0]] if len(rows) == 1 else kv.space.centroid(kv.vectors[rows])
        return kv.space.coordinates("tangent", centres)

    def _best_matches(self, kv: PoincareKeyedVectors, bags: list[list[int]]) -> np.ndarray:
        sets = PointSets(as_matrix([dict.fromkeys(rows, 1) for rows in bags], len(kv)), kv.vectors, kv.space)
        points = kv.vectors[self._landmark_rows(kv)]
        radii, features = kv.space.radii(points), np.empty((len(bags), len(points)))
        for block, depths in sets.match(points):
            features[:, block] = covers(depths, radii[block])
        features[[not rows for rows in bags]] = 0
        return features

    def _landmark_rows(self, kv: PoincareKeyedVectors) -> np.ndarray:
        return np.argsort(kv.norms, kind="stable")[: self.landmarks]

    def _rows(self, kv: PoincareKeyedVectors, sample: Any, number: int, ignored: set[Any]) -> list[int]:
        """Sorted, so that the order of a bag, which for a set varies between runs, cannot change the last digit."""
        try:
            keys = kv.as_keys(sample)
            rows = [kv.get_index(key) for key in keys if self.unknown == "error" or key in kv.key_to_index]
            if len(rows) < len(keys):
                ignored.update(key for key in keys if key not in kv.key_to_index)
        except TypeError:
            raise ValueError(f"sample {number} is neither a key nor a list of keys: {brief(sample)}") from None
        if not rows and self.unknown == "error":
            raise ValueError(f"sample {number} is an empty bag; unknown='ignore' gives it zeros")
        return sorted(rows)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        """Samples are keys of any type in bags of any length, so nothing about X is learnt or checked."""
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.no_validation = False, True
        tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags

    def __sklearn_clone__(self) -> "PoincareVectorizer":
        """Share the vectors, which are never changed, in place of copying them for each fold."""
        return copy.deepcopy(self, {id(self.vectors): self.vectors})
