"""The scikit-learn transformer."""

import copy
from numbers import Real

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from ..core.aliases import FloatArray, IntArray
from ..core.checks import brief, flag, one_of, whole_number
from ..core.keys import Key, key_text
from ..keyedvectors import PoincareKeyedVectors
from .bags import Bag, LookUp
from .pooling import best_match_features, central_landmarks, centroid_features, used_landmarks
from .samples import Block, each_column, whole_input

_LANDMARKS_WITHOUT_FIT = 512
_FEW_UNKNOWN = 4  # a fitted pipeline is often asked about a row or two, whose codes may well be new


class PoincareVectorizer(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer that turns each sample, a key or a bag of keys, into a row of numbers.

    Any name that `kv.resolve` knows stands for its key, and a term that was split stands for each of
    its replacements. Only words must be spelt exactly. None, NaN and "" are missing values, and are
    left out. A sample with no known name gives zeros.

    `transform` also works without `fit`. A clone shares the vectors, so cross-validation does not
    copy them.

    Args:
        vectors: `PoincareKeyedVectors`, or a model that has them.
        unknown: "ignore" leaves unknown names out. It still raises `ValueError` for a code that was
            read as a number, such as 328 for "328" or "38" for "038". "error" raises `KeyError` for
            any unknown name, and `ValueError` for an empty list.
        pooling: "centroid" gives the tangent coordinates of a bag's centroid, so a row's length is
            the centroid's radius; Euclidean vectors give their plain mean. A key that comes twice
            counts twice. "best_match" gives a feature for each landmark: how far the best member
            covers it, as in `BestMatchSimilarity`. `fit` takes the nodes that the samples use, and
            their ancestors, as landmarks.
        landmarks: The most landmarks that a block of features may have. `fit` keeps those that the
            most samples lie at or below. Without `fit`, the landmarks are the nodes nearest the
            origin, by default 512 of them.
        per_column: Give each column of a table a block of features, with landmarks of its own. By
            default the cells of a row form one bag.
        max_unknown: With `unknown="ignore"`, raise `ValueError` if a greater share than this of the
            names is unknown, counting repeats. With `per_column` it holds for each column. After
            `fit`, up to four unknown names always pass, so that single rows can be predicted.

    Attributes:
        landmarks_: After `fit`, a list with the landmarks' keys for each block, or None for centroids.

    Example:
        >>> from gensim_hyperbolic import PoincareModel
        >>> from gensim_hyperbolic.sklearn import PoincareVectorizer
        >>> pairs = [("pug", "dog"), ("dog", "pet"), ("cat", "pet"), ("fish", "pet")]
        >>> model = PoincareModel(pairs, size=10, directed=True).train()
        >>> samples = ["pug", ["dog", "cat"], None]
        >>> PoincareVectorizer(model).fit_transform(samples).shape
        (3, 10)
        >>> vectorizer = PoincareVectorizer(model, pooling="best_match").fit(samples)
        >>> sorted(vectorizer.get_feature_names_out())
        ['cat', 'dog', 'pet', 'pug']
    """

    # A transformer that an earlier release pickled lacks some attributes. These values keep its features.
    pooling = "centroid"
    landmarks: int | None = None
    per_column = False
    max_unknown = 1.0

    def __init__(
        self,
        vectors: object,
        *,
        unknown: str = "ignore",
        pooling: str = "centroid",
        landmarks: int | None = None,
        per_column: bool = False,
        max_unknown: float = 0.5,
    ) -> None:
        self.vectors = vectors
        self.unknown = unknown
        self.pooling = pooling
        self.landmarks = landmarks
        self.per_column = per_column
        self.max_unknown = max_unknown

    def fit(self, X: object, y: object = None) -> "PoincareVectorizer":
        """Check the samples, choose the landmarks from them, and return the transformer.

        Args:
            X: The samples, as for `transform`.
            y: Is ignored.
        """
        self._fit(self._checked_vectors(), X)
        return self

    def fit_transform(self, X: object, y: object = None) -> FloatArray:
        """Do `fit` and `transform`, but read the samples only once.

        Args:
            X: The samples, as for `transform`.
            y: Is ignored.
        """
        kv = self._checked_vectors()
        return self._features(kv, self._fit(kv, X))

    def transform(self, X: object) -> FloatArray:
        """Return the features of some samples.

        Args:
            X: A list whose samples are keys, or lists or sets of keys; or a DataFrame or a 2-D
                array, whose samples are its rows, and whose cells are keys or lists of keys. A
                string is always one key, so split text first.

        Returns:
            An array with a row for each sample. Each block has a column for each dimension, or for
            each landmark.
        """
        kv = self._checked_vectors()
        is_fitted = hasattr(self, "landmarks_")
        blocks = self._blocks(kv, X)
        if is_fitted and self.per_column:
            validate_data(self, X, reset=False, skip_check_array=True)
        tolerated = _FEW_UNKNOWN if is_fitted else 0
        return self._features(kv, [self._bags(kv, block, tolerated) for block in blocks])

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Return the name of each feature: "poincarevectorizer0" and so on, or the key of each landmark as text.

        With `per_column`, a name starts with that of its column, as in "diagnosis_038".

        Args:
            input_features: With `per_column`, the names of the columns. By default they are those
                that `fit` saw, or else "x0" and so on.
        """
        kv = self._checked_vectors()
        prefixes = [""]
        if self.per_column:
            columns = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
            prefixes = [f"{column}_" for column in columns]

        names = []
        for position, prefix in enumerate(prefixes):
            if self.pooling == "best_match":
                names += [prefix + key_text(kv.index_to_key[row]) for row in self._landmark_rows(kv, position)]
            else:
                names += [f"{prefix}{type(self).__name__.lower()}{axis}" for axis in range(kv.vector_size)]
        return np.array(names, object)

    def _checked_vectors(self) -> PoincareKeyedVectors:
        """Check all the options, which scikit-learn forbids in `__init__`, and return the vectors."""
        one_of("unknown", self.unknown, ("ignore", "error"))
        one_of("pooling", self.pooling, ("centroid", "best_match"))
        if self.landmarks is not None:
            whole_number("landmarks", self.landmarks, 1)
        flag("per_column", self.per_column)
        if not isinstance(self.max_unknown, Real) or not 0 <= self.max_unknown <= 1:
            raise ValueError(f"max_unknown must be a share from 0 to 1, not {brief(self.max_unknown)}")
        kv = getattr(self.vectors, "kv", self.vectors)
        if not isinstance(kv, PoincareKeyedVectors):
            raise ValueError(f"vectors must be PoincareKeyedVectors or their model, not a {type(kv).__name__}")
        return kv

    def _fit(self, kv: PoincareKeyedVectors, X: object) -> list[list[Bag]]:
        """Learn from the samples, and return the bags of each block."""
        bags_of_blocks = [self._bags(kv, block, tolerated=0) for block in self._blocks(kv, X)]
        landmarks = None
        if self.pooling == "best_match":
            landmarks = []
            for bags in bags_of_blocks:  # keys, as an update of the model may change its rows
                landmarks.append([kv.index_to_key[row] for row in used_landmarks(kv, bags, self.landmarks)])
            if not any(landmarks):
                raise ValueError("the samples hold no known name, so there are no landmarks")
        if self.per_column:
            validate_data(self, X, skip_check_array=True)
            self.n_features_in_ = len(bags_of_blocks)  # scikit-learn cannot count the columns of an iterator
        self.landmarks_: list[list[Key]] | None = landmarks
        return bags_of_blocks

    def _blocks(self, kv: PoincareKeyedVectors, X: object) -> list[Block]:
        if self.per_column:
            return each_column(kv, X)
        return [whole_input(kv, X)]

    def _bags(self, kv: PoincareKeyedVectors, block: Block, tolerated: int) -> list[Bag]:
        """Look up a block's names. Up to `tolerated` unknown ones pass, whatever their share."""
        look_up = LookUp(kv, block)
        if self.unknown == "error":
            look_up.refuse_any_unknown()
        look_up.refuse_damaged_codes()
        if look_up.unknown_count > tolerated:
            look_up.refuse_many_unknown(self.max_unknown)
        return look_up.bags()

    def _features(self, kv: PoincareKeyedVectors, bags_of_blocks: list[list[Bag]]) -> FloatArray:
        features = []
        for position, bags in enumerate(bags_of_blocks):
            if self.pooling == "best_match":
                features.append(best_match_features(kv, bags, self._landmark_rows(kv, position)))
            else:
                features.append(centroid_features(kv, bags))
        if len(features) == 1:
            return features[0]  # without a copy, as it may be large
        return np.hstack(features)

    def _landmark_rows(self, kv: PoincareKeyedVectors, position: int) -> IntArray:
        """Return the rows of the landmarks for the block at this position."""
        landmarks = getattr(self, "landmarks_", None)
        if landmarks is None:
            return central_landmarks(kv, self.landmarks or _LANDMARKS_WITHOUT_FIT)
        return kv.rows_of(landmarks[position])

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        """Tell scikit-learn that samples are keys of any type, in bags of any length, and that `fit` is optional."""
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.no_validation = True
        tags.input_tags.string = True
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_clone__(self) -> "PoincareVectorizer":
        """Return an unfitted copy that shares the vectors, which the transformer never changes."""
        without_vectors = copy.copy(self)
        without_vectors.vectors = None
        clone = BaseEstimator.__sklearn_clone__(without_vectors)
        clone.vectors = self.vectors
        return clone
