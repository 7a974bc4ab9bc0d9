"""Features for scikit-learn. This module needs the `sklearn` extra, and so is not imported with the package."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping, Set
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from .core.aliases import FloatArray, IntArray
from .core.checks import brief, one_of, whole_number
from .core.extras import import_extra
from .core.keys import Key, key_text, refuse_lookalikes
from .core.matching import PointSets, weight_matrix
from .keyedvectors import PoincareKeyedVectors

import_extra("sklearn", "sklearn")  # if it is missing, say which extra to install

from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402

if TYPE_CHECKING:
    from sklearn.utils import Tags

__all__ = ["PoincareVectorizer"]

Bag = list[int]  # the rows of a sample's known keys


class PoincareVectorizer(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer that turns each sample, a key or a bag of keys, into a row of numbers.

    Ball coordinates make poor features, as most points lie near the rim, where their coordinates
    hardly differ. These features depend on the vectors alone, so `transform` works without `fit`. A
    clone shares the vectors, so cross-validation does not copy them.

    If the vectors have labels or old ids, any name that `kv.resolve` knows stands for its key, and a
    term that was split stands for each of its replacements.

    Args:
        vectors: `PoincareKeyedVectors`, or a model that has them.
        unknown: "ignore" leaves unknown keys out of a bag, and gives zeros for a sample with no
            known key. A known key in another type, such as 328 for "328", raises `ValueError`.
            "error" raises `KeyError` for an unknown key, and `ValueError` for an empty bag.
        pooling: "centroid" gives the tangent coordinates of a bag's centroid, so a row's length is
            the centroid's radius; Euclidean vectors give their plain mean. A key that comes twice
            counts twice. The centroid of a bag from several branches falls toward the origin, and
            for such bags "best_match" keeps the members apart. It gives a feature for each
            landmark: how far the best member covers it, as in `BestMatchSimilarity`.
        landmarks: For "best_match", how many of the nodes nearest the origin are landmarks.

    Example:
        >>> from gensim_hyperbolic import PoincareModel, wordnet
        >>> from gensim_hyperbolic.sklearn import PoincareVectorizer
        >>> model = PoincareModel(wordnet.relations("mammal.n.01"), size=10).train()
        >>> samples = ["pug.n.01", ["lion.n.01", "zebra.n.01"]]
        >>> PoincareVectorizer(model).transform(samples).shape
        (2, 10)
        >>> PoincareVectorizer(model, pooling="best_match", landmarks=50).transform(samples).shape
        (2, 50)
    """

    # A transformer that release 0.1.0 pickled lacks these two attributes.
    pooling = "centroid"
    landmarks = 512

    def __init__(
        self, vectors: object, *, unknown: str = "ignore", pooling: str = "centroid", landmarks: int = 512
    ) -> None:
        self.vectors = vectors
        self.unknown = unknown
        self.pooling = pooling
        self.landmarks = landmarks

    def fit(self, X: object, y: object = None) -> PoincareVectorizer:
        """Check the arguments, and return the transformer. It learns nothing.

        Args:
            X: The samples, as for `transform`.
            y: Is ignored.
        """
        self._checked_vectors()
        _refuse_sparse(X)
        return self

    def transform(self, X: object) -> FloatArray:
        """Return the features of some samples.

        Args:
            X: A list whose samples are keys, or lists or sets of keys. In a DataFrame or a 2-D
                array, each row is a bag. A string is always one key, so split text first.

        Returns:
            An array with a row for each sample, and a column for each dimension or for each
            landmark.
        """
        kv = self._checked_vectors()
        samples = [_keys_of(kv, sample, number) for number, sample in enumerate(_samples(X), start=1)]
        unknown_keys = dict.fromkeys(key for keys in samples for key in keys if key not in kv.key_to_index)
        rows_of_name = self._rows_of_other_names(kv, list(unknown_keys))
        bags = [_bag(kv, keys, rows_of_name) for keys in samples]
        if self.unknown == "error" and [] in bags:
            raise ValueError(f"sample {bags.index([]) + 1} is an empty bag; unknown='ignore' gives it zeros")
        if self.pooling == "best_match":
            return _best_match_features(kv, bags, self._landmark_rows(kv))
        return _centroid_features(kv, bags)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Return the name of each feature: "poincarevectorizer0" and so on, or the key of each landmark as text.

        Args:
            input_features: Is ignored.
        """
        kv = self._checked_vectors()
        if self.pooling == "best_match":
            names = [key_text(kv.index_to_key[row]) for row in self._landmark_rows(kv)]
        else:
            prefix = type(self).__name__.lower()
            names = [f"{prefix}{axis}" for axis in range(kv.vector_size)]
        return np.array(names, object)

    def _checked_vectors(self) -> PoincareKeyedVectors:
        """Check all the options, which scikit-learn forbids in `__init__`, and return the vectors."""
        one_of("unknown", self.unknown, ("ignore", "error"))
        one_of("pooling", self.pooling, ("centroid", "best_match"))
        whole_number("landmarks", self.landmarks, 1)
        kv = getattr(self.vectors, "kv", self.vectors)
        if not isinstance(kv, PoincareKeyedVectors):
            raise ValueError(f"vectors must be PoincareKeyedVectors or their model, not a {type(kv).__name__}")
        return kv

    def _landmark_rows(self, kv: PoincareKeyedVectors) -> IntArray:
        return np.argsort(kv.norms, kind="stable")[: self.landmarks]

    def _rows_of_other_names(self, kv: PoincareKeyedVectors, names: list[Key]) -> dict[Key, list[int]]:
        """Return the rows that each name stands for, of some that are no keys."""
        rows_of_name: dict[Key, list[int]] = {name: [] for name in names}
        if self.unknown == "ignore":
            refuse_lookalikes(names, kv.key_to_index)
        has_other_names = kv.labels or kv.alt_ids or kv.replacements  # word vectors have none, and heed letter case
        if names and has_other_names:
            resolver = kv.resolver()
            rows_of_name = {name: kv.rows_of(resolver.find_all(name)).tolist() for name in names}
        if self.unknown == "error":
            kv.rows_of(name for name in names if not rows_of_name[name])  # raises, with the near matches
        return rows_of_name

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        """Tell scikit-learn that samples are keys of any type, in bags of any length, and that nothing is learnt."""
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.no_validation = True
        tags.input_tags.string = True
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_clone__(self) -> PoincareVectorizer:
        """Copy all but the vectors, which the transformer never changes."""
        return copy.deepcopy(self, memo={id(self.vectors): self.vectors})


def _refuse_sparse(X: object) -> None:
    if issparse(X):
        raise ValueError("X must hold keys, which a sparse matrix does not")


def _samples(X: object) -> Iterable[object]:
    """Return `X` in a form that iterates over its samples."""
    _refuse_sparse(X)
    if hasattr(X, "__array__") and not isinstance(X, np.ndarray):  # a DataFrame iterates over its columns' names
        return np.asarray(X, object)
    if isinstance(X, str | bytes | Set | Mapping) or not isinstance(X, Iterable):
        raise ValueError(f"X must be a list of keys, or of lists of keys, not {brief(X)}")
    return X


def _keys_of(kv: PoincareKeyedVectors, sample: object, number: int) -> list[Key]:
    try:
        keys = kv.as_keys(sample)
        hash(tuple(keys))
    except TypeError:  # something in it cannot be a key
        raise ValueError(f"sample {number} is neither a key nor a list of keys: {brief(sample)}") from None
    return keys


def _bag(kv: PoincareKeyedVectors, keys: list[Key], rows_of_name: dict[Key, list[int]]) -> Bag:
    bag = []
    for key in keys:
        if key in kv.key_to_index:
            bag.append(kv.key_to_index[key])
        else:
            bag += rows_of_name[key]
    return sorted(bag)  # the order of a set varies between runs, and would change the last digits


def _centroid_features(kv: PoincareKeyedVectors, bags: list[Bag]) -> FloatArray:
    centroids = np.zeros((len(bags), kv.vector_size))
    for i, bag in enumerate(bags):
        if len(bag) == 1:
            centroids[i] = kv.vectors[bag[0]]
        elif len(bag) > 1:
            centroids[i] = kv.space.centroid(kv.vectors[bag])
    return kv.space.coordinates("tangent", centroids)


def _best_match_features(kv: PoincareKeyedVectors, bags: list[Bag], landmark_rows: IntArray) -> FloatArray:
    equal_weights = [dict.fromkeys(bag, 1) for bag in bags]
    sets = PointSets(weight_matrix(equal_weights, len(kv)), kv.vectors, kv.space)
    features = sets.covers_of(kv.vectors[landmark_rows])
    is_empty = [len(bag) == 0 for bag in bags]
    features[is_empty] = 0
    return features
