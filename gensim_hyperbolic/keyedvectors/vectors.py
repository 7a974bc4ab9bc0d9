"""`PoincareKeyedVectors`, the class of all vectors.

Its methods come in these groups: keys and points, names, adding points, distances, neighbours,
means, the hierarchy, probabilities, relatedness, vector stores, files, gensim's methods that do not
apply, and those for inner use. A method checks its arguments and turns keys into rows. Functions on
arrays, in the modules beside this one, do the rest.
"""

from __future__ import annotations

import contextlib
import copy
import functools
import logging
import math
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from types import MethodType
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, NoReturn, TypeVar

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ..core import search
from ..core.aliases import BoolArray, FilePath, FloatArray, IntArray
from ..core.checks import brief, float_type, one_of, whole_number
from ..core.keys import Key, refuse_lookalikes
from ..core.relations import NAME_TABLES
from ..core.search import INWARD, NO_ROW, OUTWARD
from ..core.spaces import BALL, COORDINATES, FLAT, SPACES, OutsideError, Space, as_rows, space_named
from ..storage import Saveable, converted, pack, unpack
from . import exchange, names, neighbours, serving, tensors
from .calibration import Calibration
from .evidence import NO_NODE, Nodes
from .known_links import KnownLinks
from .names import Resolver, UnknownKeyError
from .neighbours import Candidates, Neighbours
from .related import RELATED_MEASURES, related_scores
from .whitening import KeptDirections, Whitening, cosines, current_directions, with_cosines
from .word2vec_reader import read_word2vec

if TYPE_CHECKING:
    from typing_extensions import Self

logger = logging.getLogger(__name__)

KeyOrVector = Key | ArrayLike
Result = TypeVar("Result")

# As attributes of the keys, these follow them when they are sorted, picked or added to.
_SIDE = "network_side"
_COMPONENT = "connected_component"
_EVIDENCE_NODE = "evidence_node"
_ITERABLE_KEY_TYPES = (str, bytes, frozenset)
# These attributes are saved as named fields, or are made again after loading.
_NOT_SAVED_AS_ATTRIBUTES = (
    "key_to_index",
    "links",
    "_geometry",
    "_calibration",
    "_pending_fit",
    "_scale",
    "_resolver",
    "whitening",
    "_kept_directions",
)


class _AlsoStatic(Generic[Result]):
    """Lets a method be called on the class too, where it acts as on empty vectors of the Poincaré ball."""

    def __init__(self, method: Callable[..., Result]) -> None:
        self._method = method

    def __get__(self, kv: PoincareKeyedVectors | None, owner: object = None) -> Callable[..., Result]:
        if kv is None:
            kv = _empty_vectors()
        return MethodType(self._method, kv)


class _Operand(NamedTuple):
    """One side of `is_a`: its points, the row or `NO_ROW` of each, and whether it was given as a single point."""

    points: FloatArray
    rows: IntArray
    is_single: bool


class PoincareKeyedVectors(Saveable, KeyedVectors):
    """Points in the Poincaré ball, by key: gensim's `KeyedVectors` with hyperbolic distances.

    A model keeps its vectors in `model.kv`. General nodes lie near the origin, and specific ones
    near the rim. Every answer comes from the vectors alone; for what the given pairs say, ask
    `PoincareModel.hierarchy`.

    Most methods take a key or a vector. An integer is a key like any other, and never a row number.
    An unknown key raises a `KeyError` that suggests near matches. Where unknown keys are skipped,
    one that differs from a known key only in its type raises `ValueError`.

    Word vectors, which are those of `HyperbolicWord2Vec` and `PoincareGloVe`, have a `similarity`
    of their own, and `most_similar` lists that in place of distances.

    gensim's `rank`, `similar_by_word`, `most_similar_to_given`, `doesnt_match` and
    `evaluate_word_pairs` work, with this class's `similarity`. Its methods that rest on sums of
    vectors or on their plain cosines raise `NotImplementedError`, and say what to use.

    Args:
        vector_size: The number of coordinates of each point.
        vector_count: The number of rows to allocate now, for `add_vector` to fill.
        dtype: `numpy.float64` or `numpy.float32`.
        geometry: "poincare", or "euclidean" for the flat baseline.

    Attributes:
        vectors: The coordinates, with a row for each key.
        index_to_key: The key of each row.
        key_to_index: The row of each key.
        labels: The readable text of each key that has one.
        synonyms: The other names of each key that has any.
        alt_ids: The alternative ids of each key that has any.
        replacements: For each withdrawn id, the ids that replace it.
        to_consider: For each withdrawn id, the ids that may stand in for it.
        former_labels: The labels that a key once had, or that a withdrawn id had.

    Example:
        >>> from gensim_hyperbolic import PoincareModel, wordnet
        >>> kv = PoincareModel(wordnet.relations("mammal.n.01"), size=10).train().kv
        >>> kv["dog.n.01"].shape
        (10,)
        >>> kv.norm("mammal.n.01") < kv.norm("dog.n.01")
        True
        >>> kv.likely_parents("dog.n.01")[0][0]
        'canine.n.02'
    """

    index_to_key: list[Key]
    key_to_index: dict[Key, int]
    vectors: FloatArray
    expandos: dict[str, NDArray[Any]]  # gensim's attributes of keys, such as "count"; they may be of any type
    next_index: int
    links: KnownLinks | None = None  #: :meta private:
    whitening: Whitening | None = None  #: :meta private:
    _kept_directions: KeptDirections | None = None
    _calibration: Calibration | None = None
    _pending_fit: Callable[[], Calibration | None] | None = None
    _scale: float | None = None
    _resolver: Resolver | None = None

    def __init__(
        self, vector_size: int, vector_count: int = 0, dtype: DTypeLike = np.float64, *, geometry: str = "poincare"
    ) -> None:
        vector_size = whole_number("vector_size", vector_size, 1)
        vector_count = whole_number("vector_count", vector_count, 0)
        super().__init__(vector_size, vector_count, dtype=float_type(dtype))
        self._geometry = space_named(geometry).name
        self.labels: dict[Key, str] = {}
        self.synonyms: dict[Key, tuple[str, ...]] = {}
        self.alt_ids: dict[Key, tuple[str, ...]] = {}
        self.replacements: dict[Key, tuple[Key, ...]] = {}
        self.to_consider: dict[Key, tuple[Key, ...]] = {}
        self.former_labels: dict[Key, tuple[str, ...]] = {}
        self.max_distance = 0  # gensim's class has it, and never uses it

    # ---- Keys and points ----

    @property
    def geometry(self) -> str:
        """The space of the points: "poincare" or "euclidean"."""
        return self._geometry

    @property
    def scale(self) -> float | None:
        """The distance that stands for a path of length 1, or None unless the method was "distances".

        Divide any distance by it to get a path length.
        """
        return self._scale

    @scale.setter
    def scale(self, scale: float | None) -> None:
        self._scale = scale

    @property
    def norms(self) -> FloatArray:
        """The Euclidean norm of each point. It is computed on each use, so it is never stale."""
        return np.linalg.norm(self.vectors, axis=1)

    @norms.setter
    def norms(self, norms: object) -> None:
        """Ignore the value. gensim's methods assign to this attribute, which there is a cache."""

    def __getitem__(self, key_or_keys: object) -> FloatArray:
        """Return the point of a key, or a row for each key of a list."""
        if not self.is_one_key(key_or_keys) and isinstance(key_or_keys, Iterable):
            return self.vectors[self.rows_of(key_or_keys)]
        return self.get_vector(key_or_keys)

    def __iter__(self) -> Iterator[FloatArray]:
        """Yield the points, as gensim's class does."""
        return iter(self.vectors)

    def get_index(self, key: Key, default: int | None = None) -> int:
        """Return the row of a key in `vectors`.

        Args:
            key: The key.
            default: What to return if the key is unknown.

        Raises:
            KeyError: The key is unknown, and there is no default.
        """
        row = self.key_to_index.get(key, default)
        if row is None:
            raise UnknownKeyError(key, self.key_to_index, self.labels)
        return row

    def get_vector(self, key: Key, norm: bool = False) -> FloatArray:
        """Return the point of a key, as a read-only array.

        Args:
            key: The key.
            norm: Must be False, as a vector of norm 1 is no point of the ball.
        """
        if norm:
            raise NotImplementedError("a vector of norm 1 is no point of the ball; use the vector, or `coordinates`")
        return super().get_vector(key)

    def coordinates(self, system: str, keys: Iterable[Key] | None = None) -> FloatArray:
        """Return the points in another system of coordinates, for other tools.

        geoopt's tangent vectors are half as long as ours, so halve the rows for its `expmap0`.

        Args:
            system: "tangent" for the tangent space at the origin, where a row's length is the
                point's radius; "hyperboloid", which has one more coordinate, with time first; or
                "klein". Euclidean vectors have only "tangent", which is the vectors themselves.
            keys: The keys to convert. The default is all.

        Returns:
            An array with a row for each key.
        """
        one_of("system", system, COORDINATES)
        points = self.vectors if keys is None else self[keys]
        return self.space.coordinates(system, points)

    def vectors_for_all(self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False) -> Self:
        """Return a copy that holds only some keys, with their names.

        It keeps the probabilities, the scale and the similarity of word vectors.

        Args:
            keys: The keys to keep, in their new order. Unknown ones are left out.
            allow_inference: Has no effect.
            copy_vecattrs: Whether to copy the keys' attributes too, such as "count".
        """
        distinct_keys = dict.fromkeys(keys)
        known = [key for key in distinct_keys if key in self]
        if len(known) < len(distinct_keys):
            unknown = (key for key in distinct_keys if key not in self)
            refuse_lookalikes(unknown, self.key_to_index)
        rows = self.rows_of(known)

        subset = copy.copy(self)
        subset.set_arrays(known, np.array(self.vectors[rows]))
        subset.expandos = {
            name: np.array(values[rows])
            for name, values in self.expandos.items()
            if copy_vecattrs or name in (_SIDE, _COMPONENT, _EVIDENCE_NODE)  # answers depend on these
        }
        subset.labels = {key: label for key, label in self.labels.items() if key in subset.key_to_index}
        subset.synonyms = {key: texts for key, texts in self.synonyms.items() if key in subset.key_to_index}
        subset.alt_ids = {key: ids for key, ids in self.alt_ids.items() if key in subset.key_to_index}
        subset.replacements = dict(self.replacements)
        subset.to_consider = dict(self.to_consider)
        subset.former_labels = dict(self.former_labels)
        return subset

    # ---- Names ----

    def resolve(self, name: Key) -> Key:
        """Return the key that a name stands for.

        The name is tried as a key, a replaced id, an alternative id, a label, a synonym, a former
        label and the last name of a path such as "Pets > Dogs", in that order. An exact match wins.
        Failing one, letter case, spacing and Unicode form are ignored. An ontology's id may be
        written as `HP:0001250`, as `HP_0001250` or as its IRI.

        Args:
            name: Any name of a node.

        Raises:
            KeyError: No node has the name. For an obsolete term, the message lists the terms that
                its ontology says to consider.
            ValueError: Several nodes have it. The message lists them.

        Example:
            >>> from gensim_hyperbolic import PoincareKeyedVectors
            >>> kv = PoincareKeyedVectors(2)
            >>> kv["HP:0001250"] = [0.5, 0.0]
            >>> kv.labels["HP:0001250"] = "Seizure"
            >>> kv.resolve("seizure")
            'HP:0001250'
            >>> kv.resolve("http://purl.obolibrary.org/obo/HP_0001250")
            'HP:0001250'
        """
        if name in self.key_to_index:
            return self.index_to_key[self.key_to_index[name]]
        resolver = self.resolver()
        key = resolver.find(name)
        if key is None:
            raise resolver.error_for(name)
        return key

    def key_for_label(self, label: str) -> Key:
        """Return the key of the node that has a label.

        Args:
            label: The label. Its letter case counts only where that tells labels apart.

        Raises:
            KeyError: No node has the label.
            ValueError: Several nodes have it. The message lists them.
        """
        key = names.key_for_label(label, self.labels)
        if key is None:
            raise UnknownKeyError(label, self.key_to_index, self.labels)
        return key

    # ---- Adding points ----

    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        """Store one point, in the next preallocated row if there is one.

        Args:
            key: The key. If it is known, it keeps the point that it has.
            vector: The point.

        Returns:
            The row of the key.

        Raises:
            ValueError: The vector has the wrong size, or is not inside the ball.
        """
        row = self.next_index
        is_row_free = row < len(self) and self.index_to_key[row] is None
        if key in self or not is_row_free:
            self.add_vectors([key], [vector])
            return self.key_to_index[key]
        self.vectors[row] = self._checked_points([vector], count=1)[0]
        self.index_to_key[row] = key
        self.key_to_index[key] = row
        self.next_index += 1
        return row

    def add_vectors(
        self,
        keys: Key | Iterable[Key],
        weights: ArrayLike | Sequence[ArrayLike],
        extras: Mapping[str, ArrayLike] | None = None,
        replace: bool = False,
    ) -> None:
        """Store points under keys.

        Args:
            keys: A list of keys, or one key.
            weights: A point for each key.
            extras: Attributes for `get_vecattr`, by name, each with a value for each key.
            replace: Whether known keys take the new points and attributes. By default they keep
                theirs.

        Raises:
            ValueError: A vector has the wrong size, or is not inside the ball. Nothing is stored.
        """
        if self.is_one_key(keys):
            weights = np.asarray(weights).reshape(1, -1)
        key_list = self.as_keys(keys)
        points = self._checked_points(weights, count=len(key_list))
        attributes = {name: np.asarray(values) for name, values in (extras or {}).items()}
        if any(values.shape != (len(key_list),) for values in attributes.values()):
            raise ValueError("each of the extras needs one value for each key")

        is_written = np.array([replace or key not in self.key_to_index for key in key_list], bool)
        self._append_keys([key for key in dict.fromkeys(key_list) if key not in self.key_to_index])
        rows = self.rows_of(key_list)[is_written]
        self.writable_vectors()[rows] = points[is_written]
        for name, values in attributes.items():
            self._write_attribute(name, rows, values[is_written])

    def __setitem__(self, keys: Key | list[Key], weights: ArrayLike) -> None:
        """Store the point of a key, or a row for each key of a list, in place of any earlier one."""
        if isinstance(keys, list):
            self.add_vectors(keys, weights, replace=True)
        else:
            self.add_vectors([keys], np.reshape(weights, (1, -1)), replace=True)

    def resize_vectors(self, seed: int = 0) -> None:
        """Make the vectors and the attributes as long as `index_to_key`. New points are at the origin.

        Args:
            seed: Has no effect.
        """
        if len(self) != len(self.vectors):
            added_count = max(0, len(self) - len(self.vectors))
            added = np.zeros((added_count, self.vector_size), self.vectors.dtype)
            self.vectors = np.concatenate([self.vectors[: len(self)], added])
        self.allocate_vecattrs()

    def _checked_points(self, vectors: ArrayLike | Sequence[ArrayLike], count: int) -> FloatArray:
        """Return a user's vectors as they will be stored, or raise if they are not `count` points of the space."""
        points = as_rows(np.asarray(vectors)).astype(self.vectors.dtype)
        if points.shape != (count, self.vector_size):
            raise ValueError(f"expected {count} vectors of {self.vector_size} numbers, not the shape {points.shape}")
        self.space.check(points)
        return points

    def _append_keys(self, keys: Sequence[Key]) -> None:
        """Give each new key a row, at the origin."""
        new_rows = range(len(self), len(self) + len(keys))
        self.key_to_index.update(zip(keys, new_rows, strict=True))
        self.index_to_key += keys
        self.resize_vectors()

    def _write_attribute(self, name: str, rows: IntArray, values: NDArray[np.generic]) -> None:
        if name in self.expandos:
            self.expandos[name] = np.array(self.expandos[name])  # a copy, as it may be mapped from a file
        elif values.dtype.kind in "US":  # NumPy's strings have a fixed width, and would cut later ones
            self.expandos[name] = np.zeros(len(self), object)
        else:
            self.expandos[name] = np.zeros(len(self), values.dtype)
        self.expandos[name][rows] = values

    # ---- Distances ----

    def distance(self, w1: KeyOrVector, w2: KeyOrVector) -> float:
        """Return the distance between two nodes.

        Args:
            w1: A key or a vector.
            w2: Another.

        Example:
            >>> from gensim_hyperbolic import PoincareKeyedVectors
            >>> kv = PoincareKeyedVectors(2)
            >>> kv.add_vectors(["animal", "dog"], [[0.0, 0.0], [0.5, 0.0]])
            >>> print(f"{kv.distance('animal', 'dog'):.3f}")
            1.099
        """
        return self.vector_distance(self._point_of(w1), self._point_of(w2))

    def distances(self, node_or_vector: KeyOrVector, other_nodes: Iterable[Key] | None = ()) -> FloatArray:
        """Return an array of the distances from one node to many.

        Args:
            node_or_vector: A key or a vector.
            other_nodes: The keys to measure to. If there are none, it measures to every key.
        """
        rows = self.rows_of(() if other_nodes is None else other_nodes)
        point = self._point_of(node_or_vector)
        if len(rows) == 0:
            with self.naming_keys():
                return self.vector_distance_batch(point, self.vectors)
        with self.naming_keys(rows):
            return self.vector_distance_batch(point, self.vectors[rows])

    def similarity(self, w1: KeyOrVector, w2: KeyOrVector) -> float:
        """Return how alike two nodes are: 1 / (1 + distance) or, for word vectors, a cosine from -1 to 1.

        The cosine is that of the words' directions from the centre of their text, after whitening.
        Training fits the centre and the whitening, and `save` and `save_safetensors` keep them.
        Word vectors that release 0.1.0 or 0.2.0 saved have neither, and go by distance.

        Args:
            w1: A key or a vector.
            w2: Another.
        """
        if self.whitening is None:
            return 1 / (1 + self.distance(w1, w2))
        first = self._directions_of(self._point_of(w1)[None])
        second = self._directions_of(self._point_of(w2)[None])
        return float(cosines(FLAT.distances(first, second))[0])

    def _similarities(self, node_or_vector: KeyOrVector, keys: Sequence[Key] = ()) -> FloatArray:
        """Return an array of the `similarity` of one node to some keys, or by default to all."""
        if self.whitening is None:
            return 1 / (1 + self.distances(node_or_vector, keys))
        direction = self._directions_of(self._point_of(node_or_vector)[None])
        others = self._all_directions()
        if keys:
            others = others[self.rows_of(keys)]
        return cosines(FLAT.distances(direction, others))

    def path_length(self, a: KeyOrVector, b: KeyOrVector) -> float:
        """Estimate the length of the shortest path between two nodes, as their distance over `scale`.

        Args:
            a: A key or a vector.
            b: Another.

        Returns:
            The length in the graph's own unit: links, or their lengths if they have any. It is
            infinite for two keys that no path joins.

        Raises:
            ValueError: The vectors were not trained with `method="distances"`.
        """
        if self.scale is None:
            raise ValueError(
                "the distances of these vectors are not path lengths; train with method='distances' "
                "(--method distances), and keep the vectors with save or save_safetensors"
            )
        point, row = self._locate(a)
        other_point, other_row = self._locate(b)
        if self.components is not None and _are_unconnected(self.components, row, other_row):
            return math.inf
        return float(self.vector_distance(point, other_point) / self.scale)

    @_AlsoStatic
    def vector_distance(self, vector_1: ArrayLike, vector_2: ArrayLike) -> float:
        """Return the distance between two vectors.

        As in gensim, it can be called on the class, and is then hyperbolic. On an instance it uses
        that geometry.

        Args:
            vector_1: A point.
            vector_2: Another.
        """
        return self.space.distances(np.asarray([vector_1]), np.asarray([vector_2]))[0]

    @_AlsoStatic
    def vector_distance_batch(self, vector_1: ArrayLike, vectors_all: ArrayLike) -> FloatArray:
        """Return an array of the distances from one vector to many.

        Like `vector_distance`, it can be called on the class.

        Args:
            vector_1: A point.
            vectors_all: A row for each of the other points.
        """
        return self.space.distances(np.asarray([vector_1]), vectors_all)

    # ---- Neighbours ----

    def most_similar(
        self,
        node_or_vector: KeyOrVector = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
        *,
        among: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
        **others: object,
    ) -> Neighbours:
        """Return the nearest keys with their distances or, for word vectors, the keys of the highest `similarity`.

        In a hierarchy the nearest are mostly the node's ancestors. For siblings and cousins, use
        `most_related`.

        Args:
            node_or_vector: A key or a vector. A key is never among its own answers.
            topn: The number of answers, or None for all.
            restrict_vocab: Search only this many of the first keys.
            among: Search only these keys.
            exclude: Leave these keys out.
            **others: Are refused. That includes gensim's `positive` and `negative`, which add
                vectors up.

        Returns:
            A list of (key, distance), nearest first. For word vectors it is a list of
            (word, similarity), highest first. The search is exact.

        Example:
            >>> from gensim_hyperbolic import PoincareKeyedVectors
            >>> kv = PoincareKeyedVectors(2)
            >>> kv.add_vectors(["animal", "dog", "pug"], [[0.0, 0.0], [0.5, 0.0], [0.9, 0.0]])
            >>> [(key, round(distance, 2)) for key, distance in kv.most_similar("pug")]
            [('dog', 1.85), ('animal', 2.94)]
        """
        if others or node_or_vector is None:
            if "positive" in others or "negative" in others:
                raise NotImplementedError(
                    "most_similar takes one key or vector; use similar_by_key to be sure of similarities, "
                    "get_mean_vector for several keys, and PoincareSimilarityIndex for soft cosine"
                )
            raise TypeError("most_similar takes a key or a vector, topn, restrict_vocab, among and exclude")
        point, row = self._locate(node_or_vector)
        if self.whitening is not None:
            candidates = self._candidates(self._all_directions(), topn, among, exclude, restrict_vocab)
            direction = self._directions_of(point[None])[0]
            return with_cosines(neighbours.best(FLAT, direction, row, candidates, "distance"))
        candidates = self._candidates(self.vectors, topn, among, exclude, restrict_vocab)
        with self.naming_keys(candidates.rows):
            return neighbours.best(self.space, point, row, candidates, "distance")

    def most_similar_batch(
        self,
        nodes_or_vectors: Iterable[KeyOrVector],
        topn: int | None = 10,
        restrict_vocab: int | None = None,
        *,
        among: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
        workers: int | None = None,
        executor: Executor | None = None,
    ) -> list[Neighbours]:
        """Return `most_similar` for each of many nodes. It is exact too.

        Args:
            nodes_or_vectors: A list of keys or vectors.
            topn: The number of answers for each, or None for all.
            restrict_vocab: Search only this many of the first keys.
            among: Search only these keys.
            exclude: Leave these keys out.
            workers: The number of threads. The default is one for each core.
            executor: A `concurrent.futures` executor to run on, in place of the threads.

        Returns:
            For each query, the list that `most_similar` gives.
        """
        points, rows = self._locate_batch(nodes_or_vectors)
        if self.whitening is not None:
            candidates = self._candidates(self._all_directions(), topn, among, exclude, restrict_vocab)
            directions = self._directions_of(points)
            answers = neighbours.best_of_each(FLAT, directions, rows, candidates, "distance", workers, executor)
            return [with_cosines(nearest) for nearest in answers]
        candidates = self._candidates(self.vectors, topn, among, exclude, restrict_vocab)
        with self.naming_keys(candidates.rows):
            return neighbours.best_of_each(self.space, points, rows, candidates, "distance", workers, executor)

    def similar_by_key(
        self, key: KeyOrVector, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Neighbours | FloatArray:
        """Return the keys of the highest `similarity` to a node.

        Args:
            key: A key or a vector.
            topn: The number of answers, or None for an array.
            restrict_vocab: Search only this many of the first keys.

        Returns:
            A list of (key, similarity), highest first. With `topn=None`, an array of the similarity
            to every key.
        """
        if topn is None:
            return self._similarities(key)[: _vocab_limit(restrict_vocab)]
        nearest = self.most_similar(key, topn, restrict_vocab)
        if self.whitening is not None:
            return nearest
        return [(other, 1 / (1 + distance)) for other, distance in nearest]

    def similar_by_vector(
        self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Neighbours | FloatArray:
        """Return `similar_by_key` for a vector.

        Args:
            vector: A point.
            topn: The number of answers, or None for an array of the similarity to every key.
            restrict_vocab: Search only this many of the first keys.
        """
        return self.similar_by_key(vector, topn, restrict_vocab)

    def closer_than(self, key1: KeyOrVector, key2: KeyOrVector) -> list[Key]:
        """Return the other keys that are nearer to one node than a second node is. `rank` is their number, plus one.

        Of word vectors it returns those with a higher `similarity`.

        Args:
            key1: The key or vector to measure from.
            key2: The key or vector whose distance is the limit.
        """
        point, own_row = self._locate(key1)
        other_point, other_row = self._locate(key2)
        if self.whitening is None:
            distances = self.distances(point)
            limit = self.vector_distance(point, other_point)
        else:
            distances = -self._similarities(point)
            limit = -self.similarity(point, other_point)
        if other_row != NO_ROW:
            limit = distances[other_row]  # so that no rounding puts the key before itself
        return [self.index_to_key[row] for row in np.flatnonzero(distances < limit) if row != own_row]

    def _candidates(
        self,
        vectors: FloatArray,
        topn: int | None,
        among: Iterable[Key] | None,
        exclude: Iterable[Key] | None,
        restrict_vocab: int | None = None,
    ) -> Candidates:
        """Turn the options of a search into the rows that it may answer with. `vectors` has a row for each key."""
        if restrict_vocab:
            vectors = vectors[: _vocab_limit(restrict_vocab)]
        excluded_rows = set()
        if exclude is not None:
            excluded_rows = set(map(self.get_index, self.as_keys(exclude)))
        among_rows = None
        if among is not None:
            among_rows = self.rows_of(self.as_keys(among))
        return Candidates(self.index_to_key, vectors, topn, among_rows, excluded_rows)

    # ---- Means ----

    def get_mean_vector(
        self,
        keys: Iterable[KeyOrVector],
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> FloatArray:
        """Return the centroid of some nodes: their Einstein midpoint, or the plain mean of Euclidean vectors.

        Args:
            keys: A list of keys or vectors.
            weights: A weight of 0 or more for each. By default they weigh the same.
            pre_normalize: Has no effect.
            post_normalize: Must be False, as a vector of norm 1 is no point of the ball.
            ignore_missing: Whether unknown keys are left out. If not, they raise `KeyError`.

        Raises:
            ValueError: No key is known.
        """
        if post_normalize:
            raise NotImplementedError("a vector of norm 1 is no point of the ball; use post_normalize=False")
        items = self.as_keys(keys)
        item_weights = np.ones(len(items)) if weights is None else np.asarray(weights, np.float64)
        if item_weights.shape != (len(items),):
            raise ValueError("keys and weights must have the same length")
        if ignore_missing:
            kept = [i for i, item in enumerate(items) if not self._is_unknown_key(item)]
            if len(kept) < len(items):
                unknown = filter(self._is_unknown_key, items)
                refuse_lookalikes(unknown, self.key_to_index)
                items = [items[i] for i in kept]
                item_weights = item_weights[kept]
        if not items:
            raise ValueError("cannot take the mean of no known keys")
        points, _ = self._locate_all(items)
        return self.space.centroid(points, item_weights)

    def n_similarity(self, ws1: Sequence[KeyOrVector], ws2: Sequence[KeyOrVector]) -> float:
        """Return the `similarity` of the centroids of two lists of nodes.

        Centroids of nodes from several branches all fall toward the origin. `BestMatchSimilarity`
        tells such sets apart.

        Args:
            ws1: A list of keys or vectors. Unknown keys are left out.
            ws2: Another.
        """
        return self.similarity(self.get_mean_vector(ws1), self.get_mean_vector(ws2))

    def rank_by_centrality(self, words: Sequence[Key], use_norm: bool = True) -> list[tuple[float, Key]]:
        """Order some keys by their similarity to their centroid. `doesnt_match` gives the last of them.

        Args:
            words: The keys. Unknown ones are left out, and logged.
            use_norm: Has no effect.

        Returns:
            A list of (similarity, key), most central first.
        """
        known = [word for word in words if word in self]
        if len(known) < len(words):
            unknown = [word for word in words if word not in self]
            refuse_lookalikes(unknown, self.key_to_index)
            logger.warning("ignoring unknown keys: %s", brief(unknown))
        centroid = self.get_mean_vector(known)
        similarities = self._similarities(centroid, known)
        pairs = zip(similarities.tolist(), known, strict=True)
        return sorted(pairs, key=lambda pair: -pair[0])

    # ---- The hierarchy, from norms and distances ----

    def norm(self, node_or_vector: KeyOrVector) -> float:
        """Return the Euclidean norm of a node. A lower norm is higher in the hierarchy.

        Args:
            node_or_vector: A key or a vector.
        """
        point = self._point_of(node_or_vector)
        return float(np.linalg.norm(point.astype(np.float64)))

    def difference_in_hierarchy(self, node_or_vector_1: KeyOrVector, node_or_vector_2: KeyOrVector) -> float:
        """Return the second node's norm less the first's, which is positive if the first is higher in the hierarchy.

        Args:
            node_or_vector_1: A key or a vector.
            node_or_vector_2: Another.
        """
        return self.norm(node_or_vector_2) - self.norm(node_or_vector_1)

    def closest_parent(self, node: KeyOrVector) -> Key | None:
        """Return the nearest key that has a lower norm, or None if no key has one.

        Args:
            node: A key or a vector.

        Raises:
            ValueError: The key lies too deep for the answer to be its parent. That can happen only
                where a root and a leaf are more than 50 links apart, or more than 25 in float32 or
                in fewer than ten dimensions. Or the vectors are those of noisy pairs.
        """
        return self._closest(node, INWARD)

    def closest_child(self, node: KeyOrVector) -> Key | None:
        """Return the nearest key that has a higher norm, or None if no key has one.

        Args:
            node: A key or a vector.
        """
        return self._closest(node, OUTWARD)

    def ancestors(self, node: KeyOrVector) -> list[Key]:
        """Return the node's closest parent, the closest parent of that, and so on.

        This is one chain, as in gensim. `likely_ancestors` finds those of every branch.

        Args:
            node: A key or a vector.

        Raises:
            ValueError: A key of the chain lies too deep for `closest_parent`.
        """
        return self._chain(node, INWARD, max_length=len(self))

    def descendants(self, node: KeyOrVector, max_depth: int = 5) -> list[Key]:
        """Return the node's closest child, the closest child of that, and so on.

        Args:
            node: A key or a vector.
            max_depth: The greatest length of the chain.
        """
        return self._chain(node, OUTWARD, max_length=max_depth)

    def _closest(self, node: KeyOrVector, side: int) -> Key | None:
        self._refuse_noisy()
        point, own_row = self._locate(node)
        if side == INWARD:
            self._refuse_too_deep(own_row)
        with self.naming_keys():
            result = search.nearest(self.space, point, self.vectors, count=1, skip=own_row, side=side)
        row = int(result.rows[0])
        if row == NO_ROW:
            return None
        return self.index_to_key[row]

    def _refuse_noisy(self) -> None:
        if self.has_evidence():
            raise ValueError(
                "the vectors of noisy pairs do not tell a parent from other ancestors, and their norms do not tell "
                "which key is broader; ask model.hierarchy (hierarchy), or likely_ancestors"
            )

    def _refuse_too_deep(self, row: int) -> None:
        calibration = self.calibration
        if row != NO_ROW and calibration is not None and self.index_to_key[row] in calibration.too_deep:
            raise ValueError(
                f"{brief(self.index_to_key[row])} lies on so long a way from a root to a leaf that the vectors cannot "
                "tell its parent from its other ancestors; ask model.hierarchy (hierarchy), or is_a"
            )

    def _chain(self, node: KeyOrVector, side: int, max_length: int) -> list[Key]:
        chain: list[Key] = []
        while len(chain) < max_length:
            node = self._closest(node, side)
            if node is None:
                break
            chain.append(node)
        return chain

    # ---- Probabilities ----

    def is_a(
        self, child: KeyOrVector | Iterable[KeyOrVector], parent: KeyOrVector | Iterable[KeyOrVector]
    ) -> float | FloatArray:
        """Return the probability that one node is an ancestor of another or, in a network, that they are linked.

        Training fits the probabilities, and `save` and `save_safetensors` keep them. They are
        calibrated for a mix of questions: to each true pair, ten random pairs, one near relative
        and, in a hierarchy, the pair reversed. If yours are true less often, as when you try every
        pair, the figures are too high, but their order holds.

        After `method="noisy"` the number is a score, which also draws on how often the two keys were
        seen together and with others. No pair was known to be true, so it is not calibrated.

        Args:
            child: A key or a vector, or a list of those.
            parent: The same. Two lists are paired item by item, and must be equally long.

        Returns:
            A number, or an array if either side is a list. It is 0 for a key and itself, and for
            two keys on one side of a two-sided network.

        Raises:
            ValueError: The vectors hold no probabilities, as when they are untrained or come from
                word2vec's format.

        Example:
            >>> from gensim_hyperbolic import PoincareModel, wordnet
            >>> kv = PoincareModel(wordnet.relations("mammal.n.01"), size=10).train().kv
            >>> kv.is_a("dog.n.01", "carnivore.n.01") > 0.5
            True
            >>> (kv.is_a(["dog.n.01", "whale.n.02"], "carnivore.n.01") > 0.5).tolist()
            [True, False]
        """
        children = self._operand(child)
        parents = self._operand(parent)
        if not children.is_single and not parents.is_single and len(children.rows) != len(parents.rows):
            raise ValueError(f"cannot pair {len(children.rows)} children with {len(parents.rows)} parents")
        child_points, parent_points = np.broadcast_arrays(children.points, parents.points)
        nodes = self._nodes_in_evidence(children.rows, parents.rows)
        probabilities = self.required_calibration().probabilities(child_points, parent_points, self.space, nodes=nodes)
        is_same_key = (children.rows == parents.rows) & (children.rows != NO_ROW)
        probabilities[is_same_key] = 0
        if self.sides is not None:
            probabilities[_on_one_side(self.sides, children.rows, parents.rows)] = 0
        if children.is_single and parents.is_single:
            return float(probabilities[0])
        return probabilities

    def likely_ancestors(self, node_or_vector: KeyOrVector, topn: int | None = 10) -> Neighbours:
        """Return the keys that are most probably ancestors of a node.

        Args:
            node_or_vector: A key or a vector.
            topn: The number of answers, or None for all.

        Returns:
            A list of (key, probability of `is_a`), most probable first.

        Raises:
            ValueError: The vectors hold no probabilities, or are those of a network.
        """
        return self._most_probable(node_or_vector, topn, direct=False)

    def likely_parents(self, node_or_vector: KeyOrVector, topn: int | None = 10) -> Neighbours:
        """Return the keys that are most probably direct parents of a node.

        Args:
            node_or_vector: A key or a vector.
            topn: The number of answers, or None for all.

        Returns:
            A list of (key, probability), most probable first.

        Raises:
            ValueError: The vectors hold no probabilities, or are those of a network or of noisy
                pairs; or the key lies too deep for `closest_parent`.
        """
        return self._most_probable(node_or_vector, topn, direct=True)

    def _most_probable(self, node_or_vector: KeyOrVector, topn: int | None, direct: bool) -> Neighbours:
        point, own_row = self._locate(node_or_vector)
        if direct:
            self._refuse_noisy()
            self._refuse_too_deep(own_row)
        with self.naming_keys():
            calibration = self.required_calibration()
            if not calibration.directed:
                raise ValueError(
                    "these are the vectors of a network, in which no node lies above another; most_similar (similar) "
                    "lists the nearest nodes, and is_a (is-a) gives the probability of an edge. If the pairs are a "
                    "hierarchy with the child first, train with directed=True (--directed)"
                )
            nodes = self._nodes_in_evidence(np.array([own_row]), np.arange(len(self)))
            probabilities = calibration.probabilities(point[None], self.vectors, self.space, direct, nodes)
        return neighbours.highest_scores(self.index_to_key, probabilities, own_row, topn)

    def _nodes_in_evidence(self, child_rows: IntArray, parent_rows: IntArray) -> Nodes | None:
        if self.evidence_nodes is None:
            return None
        rows = np.array(np.broadcast_arrays(child_rows, parent_rows), np.int64)
        children, parents = np.where(rows == NO_ROW, NO_NODE, self.evidence_nodes[rows] - 1)
        return children, parents

    def _operand(self, one_or_many: KeyOrVector | Iterable[KeyOrVector]) -> _Operand:
        items: Sequence[KeyOrVector] = self.as_keys(one_or_many)
        is_single = self.is_one_key(one_or_many)
        if not is_single and self._is_one_vector(items):
            items = [items]
            is_single = True
        points, rows = self._locate_all(items)
        return _Operand(points, rows, is_single)

    def _is_one_vector(self, items: Sequence[KeyOrVector]) -> bool:
        """Tell a vector from a list of keys, which may be numbers too. A vector has a float that is no key."""
        if len(items) != self.vector_size:
            return False
        return any(isinstance(item, float | np.floating) and item not in self for item in items)

    # ---- Relatedness ----

    def relatedness(self, a: KeyOrVector, b: KeyOrVector, *, measure: str = "relatedness") -> float:
        """Return how much of their paths from the origin two nodes share.

        Use the scores to rank nodes, as their size means little: trained points lie far apart, so
        even a child and its parent seldom pass 0.6, and a sole root is related to nothing. In a
        network "relatedness" finds the members of a node's community, about as well as distance
        does. In flat space the origin means little, and so do the measures.

        Args:
            a: A key or a vector.
            b: Another.
            measure: With r the radius and d the distance, "relatedness" is
                1 - d(a, b) / (r(a) + r(b)). It runs from 0 to 1, and in a tree it is Wu and
                Palmer's measure. "shared_depth" is (r(a) + r(b) - d(a, b)) / 2, the Gromov product.
                In a tree that is the depth of the lowest common ancestor.
        """
        point = self._point_of(a)
        other_point = self._point_of(b)
        one_of("measure", measure, RELATED_MEASURES)
        scores = related_scores(self.space, point[None], other_point[None], measure)
        return float(scores[0, 0])

    def relatedness_matrix(
        self, keys: Iterable[KeyOrVector], others: Iterable[KeyOrVector] | None = None, *, measure: str = "relatedness"
    ) -> FloatArray:
        """Return an array of the `relatedness` of every pair from two lists of nodes.

        Args:
            keys: A key or a vector for each row.
            others: A key or a vector for each column. The default is `keys`.
            measure: "relatedness" or "shared_depth", as for `relatedness`.
        """
        row_points, rows = self._locate_all(self.as_keys(keys))
        column_points = row_points
        if others is not None:
            column_points, _ = self._locate_all(self.as_keys(others))
        one_of("measure", measure, RELATED_MEASURES)
        if NO_ROW in rows:  # a vector that the user gave has no key to name
            return related_scores(self.space, column_points, row_points, measure)
        with self.naming_keys(rows):
            return related_scores(self.space, column_points, row_points, measure)

    def most_related(
        self,
        a: KeyOrVector,
        topn: int | None = 10,
        *,
        measure: str = "relatedness",
        among: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
    ) -> Neighbours:
        """Return the keys with the highest `relatedness` to a node, such as its siblings, children and cousins.

        Args:
            a: A key or a vector. A key is never among its own answers.
            topn: The number of answers, or None for all.
            measure: "relatedness" or "shared_depth", as for `relatedness`.
            among: Search only these keys.
            exclude: Leave these keys out.

        Returns:
            A list of (key, score), best first. The search is exact.

        Example:
            >>> from gensim_hyperbolic import PoincareModel, wordnet
            >>> kv = PoincareModel(wordnet.relations("mammal.n.01"), size=10).train().kv
            >>> answers = kv.most_related("wolf.n.01", among=["whale.n.02", "fox.n.01"])
            >>> [key for key, score in answers]
            ['fox.n.01', 'whale.n.02']
        """
        one_of("measure", measure, RELATED_MEASURES)
        point, row = self._locate(a)
        candidates = self._candidates(self.vectors, topn, among, exclude)
        with self.naming_keys(candidates.rows):
            return neighbours.best(self.space, point, row, candidates, measure)

    def most_related_batch(
        self,
        keys: Iterable[KeyOrVector],
        topn: int | None = 10,
        *,
        measure: str = "relatedness",
        among: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
        workers: int | None = None,
        executor: Executor | None = None,
    ) -> list[Neighbours]:
        """Return `most_related` for each of many nodes. It is exact too.

        Args:
            keys: A list of keys or vectors.
            topn: The number of answers for each, or None for all.
            measure: "relatedness" or "shared_depth", as for `relatedness`.
            among: Search only these keys.
            exclude: Leave these keys out.
            workers: The number of threads. The default is one for each core.
            executor: A `concurrent.futures` executor to run on, in place of the threads.

        Returns:
            For each query, a list of (key, score), best first.
        """
        one_of("measure", measure, RELATED_MEASURES)
        points, rows = self._locate_batch(keys)
        candidates = self._candidates(self.vectors, topn, among, exclude)
        with self.naming_keys(candidates.rows):
            return neighbours.best_of_each(self.space, points, rows, candidates, measure, workers, executor)

    # ---- Vector stores ----

    def store_vectors(
        self, keys: Iterable[Key] | None = None, *, measure: str = "relatedness"
    ) -> tuple[NDArray[np.float32], IntArray]:
        """Return the rows to put in a vector store, such as faiss or pgvector, and the shard of each.

        A store knows neither hyperbolic distances nor relatedness, so it only finds candidates.
        Give each shard an index of its own, under the L2 distance; the cosines of close directions
        round to 1. Ask every shard for an equal share of a few hundred candidates, with
        `query_vector`. Then pass them all as `among` to `most_related` or `most_similar`, which
        rank them exactly.

        Args:
            keys: The keys to store. The default is all.
            measure: What the store is to serve. "relatedness" and "shared_depth" have one shard.
                "distance" serves `most_similar`, and has one for each band of radii. For word
                vectors it has one shard, and the product of two rows is their `similarity`.

        Returns:
            An array of float32 with a row for each key, and an array of the rows' shard numbers.
            The rows of hyperbolic vectors are their unit directions.

        Raises:
            ValueError: More points of a shard have the same row than a query of 300 candidates
                would fetch from it.
        """
        rows = None
        points = self.vectors
        if keys is not None:
            rows = self.rows_of(self.as_keys(keys))
            points = self.vectors[rows]
        one_of("measure", measure, serving.STORE_MEASURES)
        with self.naming_keys(rows):
            radii = self.space.radii(points)
        if self.whitening is not None and measure == "distance":
            return self._directions_of(points).astype(np.float32), np.zeros(len(points), np.int64)
        store_rows = serving.store_rows(self.space, points, measure)
        shards = serving.shards(self.space, radii, measure)
        serving.check_told_apart(points, store_rows, shards)
        return store_rows, shards

    def query_vector(self, a: KeyOrVector, *, measure: str = "relatedness") -> NDArray[np.float32]:
        """Return the vector with which to ask a store of `store_vectors` for a node's candidates.

        Args:
            a: A key or a vector.
            measure: The measure that the store was filled for.
        """
        points = self.space.query_points(self._point_of(a)[None], self.vector_size)
        one_of("measure", measure, serving.STORE_MEASURES)
        if self.whitening is not None and measure == "distance":
            return self._directions_of(points)[0].astype(np.float32)
        return serving.store_rows(self.space, points, measure)[0]

    # ---- Files; `save` and `load` come from `Saveable` ----

    def save_safetensors(self, path: FilePath) -> None:
        """Write the vectors to a file that runs no code on loading, and so can be passed to strangers.

        It needs the `safetensors` extra. The file is written whole or not at all, and holds these
        tensors:

        - `points` has a row for each key.
        - `description` is the bytes of a JSON object. It has `format`, `version`, `geometry` and
          `keys`; `labels`, `synonyms`, `alt_ids`, `replacements`, `to_consider` and `former_labels`,
          as lists of [key, value]; `directed`, `one_way` and `too_deep` if there are probabilities;
          and `scale` if there is one.
        - `calibration`, if there are probabilities, has their coefficients for ancestors and for
          direct parents.
        - `sides`, in a two-sided network, has the side of each key: 1 or 2, or 0 if it has none.
        - `links`, if the vectors were trained on a graph, has the number of parents of each key, or -1
          if they are not known, and then the rows of those parents, key after key.
        - `whitening`, for word vectors, has the centre of their text and then the rows of a matrix A.
          With t the tangent that leads from the centre to a word, `similarity` is the cosine of two
          words' t - t AᵀA.
        - `marks.connected_component`, for path lengths in a graph of several parts, has the part of
          each key.
        - `evidence.*`, for noisy pairs, have the counted pairs and the terms that add to `is_a`.
          `marks.evidence_node` has each key's number in those, counting from 1.

        The header's metadata has `version`, `geometry` and a `checksum` of the tensors, which
        `load_safetensors` verifies.

        Args:
            path: A local path, or a URI that smart_open takes.

        Raises:
            ValueError: A key is not of type `str` or `int`.
        """
        contents = tensors.Contents(
            keys=self.index_to_key,
            points=self.vectors,
            geometry=self.geometry,
            names={kind: getattr(self, kind) for kind in NAME_TABLES},
            calibration=self.calibration,
            scale=self.scale,
            sides=self.sides,
            links=self.links,
            whitening=self.whitening,
            marks={name: self.expandos[name] for name in (_COMPONENT, _EVIDENCE_NODE) if name in self.expandos},
        )
        tensors.write_tensors(contents, path)

    @classmethod
    def load_safetensors(cls, path: FilePath) -> Self:
        """Read the vectors that `save_safetensors` wrote.

        Args:
            path: A local path, or a URI that smart_open takes.

        Raises:
            ValueError: The file is damaged, was not written by `save_safetensors`, or is of a newer
                version.
        """
        contents = tensors.read_tensors(path)
        kv = cls(contents.points.shape[1], geometry=contents.geometry)
        kv.set_arrays(contents.keys, contents.points)
        for kind, table in contents.names.items():
            setattr(kv, kind, table)
        kv.calibration = contents.calibration
        kv.scale = contents.scale
        kv.sides = contents.sides
        kv.links = contents.links
        kv.whitening = contents.whitening
        kv.components = contents.marks.get(_COMPONENT)
        kv.evidence_nodes = contents.marks.get(_EVIDENCE_NODE)
        return kv

    def save_word2vec_format(
        self,
        fname: FilePath,
        fvocab: FilePath | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write the keys and points in word2vec's format, in their own order.

        The format holds no labels, probabilities, scale or geometry. As text, it reads back exactly
        with `load_word2vec_format`. gensim's own loader rounds to float32 unless it is given
        `datatype=numpy.float64`. Nor does it hold the `similarity` of word vectors, so they go by
        distance once they are read back.

        Args:
            fname: A local path, or a URI that smart_open takes.
            fvocab: A second file to write, with each key's count.
            binary: Whether to write float32 in place of text. It warns if points lie beyond the
                norm of 0.996, to which geoopt clips float32.
            total_vec: The number of vectors to state in the header, if more are to be appended.
            write_header: Whether to start with a line that has the number of vectors and their
                size.
            prefix: Text to put before each key.
            append: Whether to add to the end of the files.
            sort_attr: The attribute that `fvocab` gets as the counts. Nothing is sorted by it.

        Raises:
            ValueError: A key is empty or has white space, two keys have the same text, or the
                binary format would move a point by a distance of more than 0.05.
        """
        words = exchange.word2vec_words(self.index_to_key, prefix)
        if binary:
            exchange.check_float32(self, advice=f"use the text format, or {exchange.TRAIN_FOR_FLOAT32}")
            note = exchange.precision_note(self)
            if note:
                warnings.warn(note, stacklevel=2)
        if fvocab is not None and sort_attr not in self.expandos:
            raise ValueError(f"fvocab needs the attribute {sort_attr!r}, which these vectors lack")

        header = ""
        if write_header:
            count = len(self) if total_vec is None else total_vec
            header = f"{count} {self.vector_size}\n"
        exchange.write_word2vec(fname, words, self.vectors, header=header, binary=binary, append=append)
        if fvocab is not None:
            exchange.write_counts(fvocab, words, self.expandos[sort_attr], append=append)

    @classmethod
    def load_word2vec_format(
        cls,
        fname: FilePath,
        fvocab: FilePath | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = np.float64,
        no_header: bool = False,
        *,
        geometry: str = "poincare",
    ) -> Self:
        """Read vectors in word2vec's format.

        Args:
            fname: A local path, or a URI that smart_open takes.
            fvocab: A file with each key's count.
            binary: Whether the file is binary.
            encoding: The encoding of the keys.
            unicode_errors: What to do with bytes that are not in that encoding, as `errors` of
                `bytes.decode`.
            limit: Read only this many of the first vectors.
            datatype: `numpy.float64` or `numpy.float32`.
            no_header: Whether the file lacks the line with the number of vectors and their size.
            geometry: "poincare" or "euclidean". The file does not record it.

        Raises:
            ValueError: A file is cut short, as text is taken to be if it lacks its last line break;
                a point is not inside the ball; or `datatype` would move one by a distance of more
                than 0.05.
        """
        plain = read_word2vec(
            fname, fvocab, binary=binary, encoding=encoding, errors=unicode_errors, limit=limit, no_header=no_header
        )
        kv = cls._from_plain_vectors(plain, geometry)
        if float_type(datatype) == np.float32:
            exchange.check_float32(kv, advice="use datatype=numpy.float64")
            kv.vectors = kv.vectors.astype(np.float32)
        return kv

    def save_tsv(self, fname: FilePath, coordinates: str | None = None) -> None:
        """Write a tab-separated table with a header. Its columns are the key, the label if any has one, and the point.

        It takes any key. Keys and labels are quoted as in CSV where they hold a tab, a quote or a line
        break. Text that starts with `=`, `+`, `-` or `@`, after any apostrophes and spaces, gets one
        more apostrophe in front, so that a spreadsheet does not take it for a formula.

        Args:
            fname: A local path, or a URI that smart_open takes.
            coordinates: "tangent", "hyperboloid" or "klein", as for the method `coordinates`. The
                default is the vectors as they are.
        """
        points = self.vectors if coordinates is None else self.coordinates(coordinates)
        exchange.write_tsv(fname, self.index_to_key, self.labels, points)

    @classmethod
    def _from_gensim(cls, found: object) -> Self | None:
        """Convert gensim's `PoincareKeyedVectors`, for `load`. Return None for any other object."""
        from gensim.models import poincare  # late, as few programs need it

        if not isinstance(found, poincare.PoincareKeyedVectors):
            return None
        return cls._from_plain_vectors(found, "poincare")

    @classmethod
    def _from_plain_vectors(cls, plain: KeyedVectors, geometry: str) -> Self:
        """Take over the keys, points and attributes of gensim's vectors, and check the points."""
        keys = [key for key in plain.index_to_key if key is not None]
        rows: slice | list[int] = slice(None)  # a slice does not copy
        if len(keys) < len(plain):  # gensim leaves a row unused for each key that a file repeats
            rows = [row for row, key in enumerate(plain.index_to_key) if key is not None]

        kv = cls(plain.vector_size, geometry=geometry)
        kv.set_arrays(keys, plain.vectors[rows])
        kv.expandos = {name: values[rows] for name, values in plain.expandos.items()}
        hint = ""
        if kv.space is BALL:
            hint = "; if the vectors are Euclidean, pass geometry='euclidean'"
        kv.check_points(hint)
        return kv

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: value for name, value in vars(self).items() if name not in _NOT_SAVED_AS_ATTRIBUTES}
        calibration = None if self.calibration is None else self.calibration.to_fields()
        links = None if self.links is None else self.links.to_array(self.index_to_key)
        whitening = None if self.whitening is None else self.whitening.to_array()
        return pack(
            attributes,
            geometry=self.geometry,
            calibration=calibration,
            scale=self.scale,
            links=links,
            whitening=whitening,
        )

    def __setstate__(self, saved: dict[str, Any]) -> None:
        attributes, fields = unpack(saved)
        for kind in NAME_TABLES:  # files of earlier formats lack some
            setattr(self, kind, {})
        self.__dict__.update(attributes)
        self._geometry = fields["geometry"]
        self._calibration = None if fields["calibration"] is None else Calibration.from_fields(**fields["calibration"])
        self._scale = fields.get("scale")
        if fields.get("links") is not None:
            self.links = KnownLinks.from_array(self.index_to_key, fields["links"])
        if fields.get("whitening") is not None:
            self.whitening = Whitening.from_array(fields["whitening"], self.vector_size)
        self.key_to_index = {key: row for row, key in enumerate(self.index_to_key) if key is not None}

    def __copy__(self) -> Self:
        """Share every attribute. By default a copy goes through `__getstate__`, which fits the probabilities."""
        duplicate = object.__new__(type(self))
        duplicate.__dict__.update(self.__dict__)
        return duplicate

    # ---- gensim's methods that do not apply ----

    def fill_norms(self, force: bool = False) -> None:
        """Do nothing, as `norms` is always up to date.

        Args:
            force: Has no effect.
        """

    def init_sims(self, replace: bool = False) -> None:
        """Do nothing, as `norms` is always up to date.

        Args:
            replace: Must be False, as a vector of norm 1 is no point of the ball.
        """
        if replace:
            self.unit_normalize_all()

    def get_normed_vectors(self, *args: object, **kwargs: object) -> NoReturn:
        """Raise `NotImplementedError`. Use `vectors`, or `coordinates("tangent")`."""
        _refuse("get_normed_vectors", "use vectors, or coordinates('tangent')")

    def unit_normalize_all(self, *args: object, **kwargs: object) -> NoReturn:
        """Raise `NotImplementedError`. Use `vectors` as they are, or `coordinates("tangent")`."""
        _refuse("unit_normalize_all", "use vectors as they are, or coordinates('tangent')")

    @staticmethod
    def cosine_similarities(*args: object, **kwargs: object) -> NoReturn:
        """Raise `NotImplementedError`. Use `vector_distance_batch`."""
        _refuse("cosine_similarities", "use vector_distance_batch")

    def relative_cosine_similarity(self, *args: object, **kwargs: object) -> NoReturn:
        """Raise `NotImplementedError`. Use `similarity`, or `rank`."""
        _refuse("relative_cosine_similarity", "use similarity, or rank")

    def most_similar_cosmul(self, *args: object, **kwargs: object) -> NoReturn:
        """Raise `NotImplementedError`. Use `most_similar` on the result of `get_mean_vector`."""
        _refuse("most_similar_cosmul", "use most_similar on the result of get_mean_vector")

    def evaluate_word_analogies(self, *args: object, **kwargs: object) -> NoReturn:
        """Raise `NotImplementedError`. Use `evaluate_word_pairs`."""
        _refuse("evaluate_word_analogies", "use evaluate_word_pairs")

    def wmdistance(self, *args: object, **kwargs: object) -> NoReturn:
        """Raise `NotImplementedError`. Use `n_similarity`, or soft cosine with `PoincareSimilarityIndex`."""
        _refuse("wmdistance", "use n_similarity, or soft cosine with PoincareSimilarityIndex")

    def similarity_unseen_docs(self, *args: object, **kwargs: object) -> NoReturn:
        """Raise `NotImplementedError`. Use `n_similarity`."""
        _refuse("similarity_unseen_docs", "use n_similarity")

    def intersect_word2vec_format(self, *args: object, **kwargs: object) -> NoReturn:
        """Raise `NotImplementedError`. Use `load_word2vec_format`, then `add_vectors` with `replace=True`."""
        _refuse("intersect_word2vec_format", "use load_word2vec_format, then add_vectors with replace=True")

    # ---- For inner use: from keys to rows and points ----

    def is_one_key(self, item: object) -> bool:
        """Return whether an argument is meant as one key, known or not, rather than as a list or a vector.

        A tuple is a key only if these vectors have it.

        :meta private:
        """
        if isinstance(item, _ITERABLE_KEY_TYPES):
            return True
        if isinstance(item, tuple):
            return all(isinstance(part, Hashable) for part in item) and item in self.key_to_index
        return not isinstance(item, Iterable)

    def as_keys(self, one_or_many: object) -> list[Key]:
        """Return a list of the keys in an argument that is one key or many.

        :meta private:
        """
        if not self.is_one_key(one_or_many) and isinstance(one_or_many, Iterable):
            return list(one_or_many)
        return [one_or_many]

    def rows_of(self, keys: Iterable[Key]) -> IntArray:
        """Return the row of each key, or raise `KeyError` for the first unknown one.

        :meta private:
        """
        keys = list(keys)
        rows = list(map(self.key_to_index.get, keys))
        if None in rows:
            raise UnknownKeyError(keys[rows.index(None)], self.key_to_index, self.labels)
        return np.array(rows, np.int64)

    def resolver(self) -> Resolver:
        """Return a resolver for many names. It holds only until the keys or their names change.

        :meta private:
        """
        if self._resolver is None or not self._resolver.is_for(self):
            self._resolver = Resolver(self)
        return self._resolver

    def _is_unknown_key(self, item: KeyOrVector) -> bool:
        return self.is_one_key(item) and item not in self

    def _locate(self, item: object) -> tuple[FloatArray, int]:
        """Return the point that a key or a vector stands for, and the key's row or else `NO_ROW`."""
        if isinstance(item, list) and len(item) == 1 and self.vector_size > 1:
            item = item[0]  # gensim's users often put a single key in a list
        if self.is_one_key(item):
            row = self.get_index(item)
            return self.vectors[row], row
        with contextlib.suppress(TypeError, ValueError):
            point = np.asarray(item)
            if point.dtype.kind in "fiu" and point.size == self.vector_size:
                return point.reshape(-1), NO_ROW
        if isinstance(item, tuple):  # it is no vector, so it was meant as a key
            raise UnknownKeyError(item, self.key_to_index, self.labels)
        raise ValueError(
            f"expected a key or a vector of {self.vector_size} numbers, not {brief(item)}; "
            "get_mean_vector makes one vector of several keys"
        )

    def _point_of(self, item: KeyOrVector) -> FloatArray:
        point, _ = self._locate(item)
        return point

    def _locate_all(self, items: Iterable[object]) -> tuple[FloatArray, IntArray]:
        """Do `_locate` for many items, and return an array of the points and one of the rows."""
        items = list(items)
        with contextlib.suppress(TypeError, KeyError):  # most often all are keys
            rows = self.rows_of(items)
            return self.vectors[rows], rows
        located = [self._locate(item) for item in items]
        points = np.array([point for point, _ in located], np.float64)
        rows = np.array([row for _, row in located], np.int64)
        return points, rows

    def _locate_batch(self, items: Iterable[KeyOrVector]) -> tuple[FloatArray, IntArray]:
        """Do `_locate_all`, but refuse a single key, as a string would pass for a list of its letters."""
        if self.is_one_key(items):
            raise ValueError(f"expected a list of keys or vectors, not {brief(items)}")
        return self._locate_all(items)

    # ---- For inner use: the arrays and the calibration ----

    @property
    def space(self) -> Space:
        """The `Space` that `geometry` names.

        :meta private:
        """
        return SPACES[self._geometry]

    def set_arrays(self, keys: Iterable[Key], vectors: FloatArray) -> Self:
        """Take these distinct keys and this very array, without a check, and return the vectors.

        :meta private:
        """
        self.index_to_key = list(keys)
        self.key_to_index = dict(zip(self.index_to_key, range(len(vectors)), strict=True))
        self.vectors = vectors
        self.next_index = len(vectors)
        self._resolver = None
        self._kept_directions = None
        return self

    def writable_vectors(self) -> FloatArray:
        """Return `vectors`, after replacing it with a copy if it is read-only or is mapped from a file.

        :meta private:
        """
        if isinstance(self.vectors, np.memmap) or not self.vectors.flags.writeable:
            self.vectors = np.array(self.vectors)
        return self.vectors

    @contextlib.contextmanager
    def naming_keys(self, rows: IntArray | None = None, hint: str = "") -> Iterator[None]:
        """Turn an `OutsideError`, which names a row, into a `ValueError` that names the key.

        Args:
            rows: The rows of `vectors` that the block works on, if not all.
            hint: Text to add to the message.

        :meta private:
        """
        try:
            yield
        except OutsideError as error:
            row = error.row if rows is None else rows[error.row]
            raise ValueError(f"the vector of {brief(self.index_to_key[row])} {error.problem}{hint}") from None

    def check_points(self, hint: str = "") -> None:
        """Raise a `ValueError`, which ends with the hint, if a vector is not a point of the space.

        :meta private:
        """
        with self.naming_keys(hint=hint):
            self.space.check(self.vectors)

    def search_index(self) -> search.Index:
        """Return an index for many searches. It holds only until the vectors change.

        :meta private:
        """
        with self.naming_keys():
            return search.Index(self.vectors, self.space)

    def _directions_of(self, points: FloatArray) -> FloatArray:
        """Return the unit vectors whose products are the similarities of some points among word vectors."""
        assert self.whitening is not None
        return self.whitening.directions(self.space.query_points(points, self.vector_size))

    def _all_directions(self) -> FloatArray:
        """Return `_directions_of` every key."""
        assert self.whitening is not None
        with self.naming_keys():
            kept = current_directions(self._kept_directions, self.whitening, self.vectors)
        self._kept_directions = kept
        return kept.rows

    @property
    def calibration(self) -> Calibration | None:
        """The coefficients of the probabilities, or None. Assign a function to put their fit off until they are read.

        :meta private:
        """
        self.fit_calibration()
        return self._calibration

    @calibration.setter
    def calibration(self, calibration: Calibration | Callable[[], Calibration | None] | None) -> None:
        if callable(calibration):
            self._pending_fit = calibration
        else:
            self._pending_fit = None
            self._calibration = calibration

    @property
    def sides(self) -> IntArray | None:
        """In a two-sided network, the side of each row: 1 or 2, or 0 for a key that the user added.

        :meta private:
        """
        return self.expandos.get(_SIDE)

    @sides.setter
    def sides(self, sides: IntArray | None) -> None:
        self._set_attribute(_SIDE, sides)

    @property
    def components(self) -> IntArray | None:
        """For path lengths in a graph of several parts, each row's part: from 1, or 0 for a key that the user added.

        :meta private:
        """
        return self.expandos.get(_COMPONENT)

    @components.setter
    def components(self, components: IntArray | None) -> None:
        self._set_attribute(_COMPONENT, components)

    @property
    def evidence_nodes(self) -> IntArray | None:
        """For noisy pairs, each row's node in the calibration's evidence: from 1, or 0 for a key that was added since.

        :meta private:
        """
        return self.expandos.get(_EVIDENCE_NODE)

    @evidence_nodes.setter
    def evidence_nodes(self, nodes: IntArray | None) -> None:
        self._set_attribute(_EVIDENCE_NODE, nodes)

    def has_evidence(self) -> bool:
        """Return whether the vectors were trained on noisy pairs.

        :meta private:
        """
        return self.calibration is not None and self.calibration.evidence is not None

    def is_a_by_row(self, children: IntArray, parents: IntArray) -> FloatArray:
        """Return what `is_a` gives for pairs of different rows, whatever their sides.

        :meta private:
        """
        calibration = self.required_calibration()
        nodes = self._nodes_in_evidence(children, parents)
        return calibration.probabilities(self.vectors[children], self.vectors[parents], self.space, nodes=nodes)

    def _set_attribute(self, name: str, values: IntArray | None) -> None:
        if values is None:
            self.expandos.pop(name, None)
        else:
            self.expandos[name] = values

    def fit_calibration(self) -> None:
        """Fit the probabilities now, if that was put off.

        :meta private:
        """
        if self._pending_fit is not None:
            self.calibration = self._pending_fit()

    def required_calibration(self) -> Calibration:
        """Return `calibration`, or raise a `ValueError` that says why there is none.

        :meta private:
        """
        calibration = self.calibration
        if calibration is not None:
            return calibration
        if self.scale is not None:
            raise ValueError(
                "these vectors hold no probabilities: their distances are path lengths, which in this graph do not "
                "tell ancestors or neighbours from other nodes; ask model.hierarchy, or train with the default method"
            )
        raise ValueError("these vectors hold no probabilities: PoincareModel.train fits them, and save keeps them")


def from_arrays(keys: Iterable[Key], vectors: FloatArray, geometry: str = "poincare") -> PoincareKeyedVectors:
    """Return vectors that hold these distinct keys and this very array, without a check."""
    kv = PoincareKeyedVectors(vectors.shape[1], geometry=geometry)
    return kv.set_arrays(keys, vectors)


def as_vectors(embedding: object) -> PoincareKeyedVectors:
    """Return our vectors as they are, and convert gensim's `PoincareKeyedVectors`. Refuse anything else."""
    kv = converted(embedding, PoincareKeyedVectors)
    if kv is None:
        raise ValueError(f"expected PoincareKeyedVectors, such as model.kv, not a {type(embedding).__name__}")
    return kv


@functools.cache
def _empty_vectors() -> PoincareKeyedVectors:
    return PoincareKeyedVectors(vector_size=1)


def _vocab_limit(restrict_vocab: int | None) -> int | None:
    """Return how many of the first keys to use, or None for all. As in gensim, 0 means all."""
    if not restrict_vocab:
        return None
    return whole_number("restrict_vocab", restrict_vocab, 0)


def _refuse(method: str, advice: str) -> NoReturn:
    raise NotImplementedError(
        f"{method} relies on cosines or on sums of vectors, which mean nothing for these points; {advice}"
    )


def _on_one_side(sides: IntArray, first_rows: IntArray, second_rows: IntArray) -> BoolArray:
    """Flag the pairs of rows that are known to lie on the same side of a two-sided network."""
    are_keys = (first_rows != NO_ROW) & (second_rows != NO_ROW)
    return are_keys & (sides[first_rows] != 0) & (sides[first_rows] == sides[second_rows])


def _are_unconnected(components: IntArray, row: int, other_row: int) -> bool:
    """Return whether two rows are known to lie in different parts of their graph."""
    if NO_ROW in (row, other_row):
        return False
    parts = {components[row], components[other_row]}
    return len(parts) == 2 and 0 not in parts
