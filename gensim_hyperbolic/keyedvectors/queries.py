"""Distances, neighbours and means, in the vectors' own geometry."""

import contextlib
import functools
import logging
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from ..core import search
from ..core.checks import brief, one_of, whole_number
from ..core.executors import map_shared, task_slices
from ..core.keys import Key, warn_of_twins
from ..core.spaces import BALL, COORDINATES, FLAT
from ..core.threads import worker_count
from .store import VectorStore

logger = logging.getLogger(__name__)
Neighbours = list[tuple[Key, float]]


def vector_distance_batch(vector_1: ArrayLike, vectors_all: ArrayLike, *, flat: bool) -> np.ndarray:
    """The distance from a point to each row of `vectors_all`."""
    return (FLAT if flat else BALL).distances(np.asarray([vector_1]), vectors_all)


def vector_distance(vector_1: ArrayLike, vector_2: Any, *, flat: bool) -> float:
    """The distance between two points."""
    return vector_distance_batch(vector_1, [vector_2], flat=flat)[0]


class _StaticOrBound:
    """A method that gensim has as static. Called on the class it is hyperbolic; on vectors, it uses their geometry."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __get__(self, vectors: VectorStore | None, _: type | None = None) -> Callable[..., Any]:
        bound = functools.partial(self._function, flat=(BALL if vectors is None else vectors.space).is_flat)
        return functools.update_wrapper(bound, self._function)


def _refusal(name: str, instead: str) -> Callable[..., NoReturn]:
    message = f"{name} relies on cosines or on sums of vectors, which mean nothing for these points; {instead}"

    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(message)

    refuse.__name__, refuse.__doc__ = name, f"Refused: {message}."
    return refuse


class _Candidates:
    """The rows that a search may answer with. Excluded ones are searched too, which spares a copy of the vectors."""

    def __init__(self, kv: VectorStore, topn: int | None, first: int | None, among: Any, exclude: Any) -> None:
        self._keys, self.vectors, self.rows = kv.index_to_key, _first(kv, first), None
        self._excluded = set() if exclude is None else set(map(kv.get_index, kv.as_keys(exclude)))
        if among is not None:
            rows = np.unique(kv.rows_of(kv.as_keys(among)))
            self.rows = rows[rows < len(self.vectors)]
            self.vectors = self.vectors[self.rows]
            self._place_of = dict(zip(self.rows.tolist(), range(len(rows)), strict=False))
        self._count = result_count(topn, len(self.vectors))
        self.asked = min(len(self.vectors), self._count + len(self._excluded))

    def place(self, row: int) -> int:
        """That of a key's row among the `vectors`, or -1."""
        return row if self.rows is None else self._place_of.get(row, -1)

    def answers(self, places: np.ndarray, found: np.ndarray) -> Neighbours:
        rows = places if self.rows is None else np.where(places < 0, -1, self.rows[places])
        pairs = zip(rows.tolist(), found.tolist(), strict=True)
        return [(self._keys[row], value) for row, value in pairs if row >= 0 and row not in self._excluded][
            : self._count
        ]


def _first(kv: VectorStore, restrict_vocab: int | None) -> np.ndarray:
    return kv.vectors[: whole_number("restrict_vocab", restrict_vocab, 0)] if restrict_vocab else kv.vectors


class VectorQueries(VectorStore):
    vector_distance = _StaticOrBound(vector_distance)
    vector_distance_batch = _StaticOrBound(vector_distance_batch)

    def _locate(self, item: Any) -> tuple[np.ndarray, int]:
        """The point that a key or a vector stands for, and the key's row or else -1."""
        if isinstance(item, list) and len(item) == 1 and self.vector_size > 1:
            (item,) = item
        if self.is_one_key(item):
            row = self.get_index(item)
            return self.vectors[row], row
        with contextlib.suppress(TypeError, ValueError):
            point = np.asarray(item)
            if point.dtype.kind in "fiu" and point.size == self.vector_size:
                return point.reshape(-1), -1
        if isinstance(item, tuple):
            self.get_index(item)
        raise ValueError(
            f"expected a key or a vector of {self.vector_size} numbers, not {brief(item)}; "
            "get_mean_vector makes one vector of several keys"
        )

    def _neighbours(self, rows: np.ndarray, found: np.ndarray) -> Neighbours:
        pairs = zip(rows.tolist(), found.tolist(), strict=True)
        return [(self.index_to_key[row], distance) for row, distance in pairs if row >= 0]

    def distance(self, w1: Any, w2: Any) -> float:
        """The distance between two keys or vectors."""
        return self.vector_distance(self._locate(w1)[0], self._locate(w2)[0])

    def path_length(self, a: Any, b: Any) -> float:
        """About how long the shortest path between two keys or vectors is: in links, or in the links' own lengths."""
        if self.scale is None:
            raise ValueError(
                "the distances of these vectors are not path lengths; train with method='distances' "
                "(--method distances), and keep the vectors with save or save_safetensors"
            )
        return float(self.distance(a, b) / self.scale)

    def similarity(self, w1: Any, w2: Any) -> float:
        """1 / (1 + distance)."""
        return 1 / (1 + self.distance(w1, w2))

    def distances(self, node_or_vector: Any, other_nodes: Iterable[Key] = ()) -> np.ndarray:
        """The distance to each of `other_nodes` or, if there are none, to every key."""
        rows = self.rows_of(() if other_nodes is None else other_nodes)
        with self.naming_keys(rows if len(rows) else None):
            others = self.vectors[rows] if len(rows) else self.vectors
            return self.vector_distance_batch(self._locate(node_or_vector)[0], others)

    def closer_than(self, key1: Any, key2: Any) -> list[Key]:
        """The other keys that are nearer to `key1` than `key2` is. Either may be a vector, here and in `rank`."""
        (point, row), (other, other_row) = self._locate(key1), self._locate(key2)
        found = self.distances(point)
        limit = found[other_row] if other_row >= 0 else self.vector_distance_batch(point, other[None])[0]
        return [self.index_to_key[nearer] for nearer in np.flatnonzero(found < limit) if nearer != row]

    def most_similar(
        self,
        node_or_vector: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
        *,
        among: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
        **others: Any,
    ) -> Neighbours:
        """The nearest keys with their distances, nearest first, and never the key itself.

        `topn=None` gives all. `restrict_vocab` searches only that many of the first keys. Only keys in `among`,
        if it is given, and none in `exclude` are answers.
        """
        if others.keys() & {"positive", "negative"}:
            raise NotImplementedError(
                "most_similar takes one key or vector and returns distances; use similar_by_key for similarities, "
                "get_mean_vector for several keys, and PoincareSimilarityIndex for soft cosine"
            )
        if others or node_or_vector is None:
            raise TypeError("most_similar takes a key or a vector, topn, restrict_vocab, among and exclude")
        return self._best(node_or_vector, topn, "distance", restrict_vocab, among, exclude)

    def most_similar_batch(
        self,
        nodes_or_vectors: Iterable[Any],
        topn: int | None = 10,
        restrict_vocab: int | None = None,
        *,
        among: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
        workers: int | None = None,
        executor: Executor | None = None,
    ) -> list[Neighbours]:
        """`most_similar` for each of many keys or vectors, on `workers` threads (all by default) or an executor."""
        return self._best_of_each(nodes_or_vectors, topn, "distance", restrict_vocab, among, exclude, workers, executor)

    def _best(self, item: Any, topn: int | None, measure: str, *choice: Any) -> Neighbours:
        (point, row), pool = self._locate(item), _Candidates(self, topn, *choice)
        with self.naming_keys(pool.rows):
            return pool.answers(
                *search.nearest(self.space, point, pool.vectors, pool.asked, pool.place(row), 0, measure)
            )

    def _best_of_each(
        self, items: Iterable[Any], topn: int | None, measure: str, first: int | None, among: Any, exclude: Any,
        workers: int | None, executor: Executor | None,
    ) -> list[Neighbours]:  # fmt: skip
        if self.is_one_key(items):
            raise ValueError(f"expected a list of keys or vectors, not {brief(items)}")
        (points, rows), pool = self._locate_all(items), _Candidates(self, topn, first, among, exclude)
        with self.naming_keys(pool.rows):
            index, skips = (
                search.Index(pool.vectors, self.space),
                np.array(list(map(pool.place, rows.tolist())), np.int64),
            )
        nearest = functools.partial(search.Index.nearest, measure=measure)
        if executor is None:
            parts = [nearest(index, points, skips, pool.asked, worker_count(workers))]
        else:
            tasks = [(points[part], skips[part], pool.asked, 1) for part in task_slices(len(points))]
            parts = map_shared(executor, nearest, index, tasks)
        return [pool.answers(*one) for places, found in parts for one in zip(places, found, strict=True)]

    def _locate_all(self, items: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
        items = list(items)
        with contextlib.suppress(TypeError, KeyError):  # most often all are keys
            rows = self.rows_of(items)
            return self.vectors[rows], rows
        points, found = zip(*map(self._locate, items), strict=True)
        return np.array(points, np.float64), np.array(found, np.int64)

    def similar_by_key(self, key: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """As `most_similar`, with similarities. `topn=None` gives an array of the similarity to every key."""
        if topn is None:
            return 1 / (1 + self.distances(key)[: len(_first(self, restrict_vocab))])
        return [(other, 1 / (1 + distance)) for other, distance in self.most_similar(key, topn, restrict_vocab)]

    def similar_by_vector(self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """As `similar_by_key`, for a vector."""
        return self.similar_by_key(vector, topn, restrict_vocab)

    def get_mean_vector(
        self,
        keys: Iterable[Any],
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> np.ndarray:
        """The centroid of keys or vectors. `pre_normalize` has no effect."""
        if post_normalize:
            raise NotImplementedError("a vector of norm 1 is no point of the ball; use post_normalize=False")
        items = self.as_keys(keys)
        shares = np.ones(len(items)) if weights is None else np.asarray(weights, np.float64)
        if shares.shape != (len(items),):
            raise ValueError("keys and weights must have the same length")
        kept = [i for i, item in enumerate(items) if not ignore_missing or not self.is_one_key(item) or item in self]
        if len(kept) < len(items):
            unknown = (item for item in items if self.is_one_key(item) and item not in self)
            warn_of_twins(unknown, self.key_to_index, "the first is left out", 2)
        if not kept:
            raise ValueError("cannot take the mean of no known keys")
        points, _ = self._locate_all([items[i] for i in kept])
        return self.space.centroid(points, shares[kept])

    def n_similarity(self, ws1: Sequence[Any], ws2: Sequence[Any]) -> float:
        """The similarity of the centroids of two lists of keys."""
        return self.similarity(self.get_mean_vector(ws1), self.get_mean_vector(ws2))

    def rank_by_centrality(self, words: Sequence[Key], use_norm: bool = True) -> list[tuple[float, Key]]:
        """(similarity to the centroid, key), most central first. `use_norm` has no effect."""
        known = [word for word in words if word in self]
        if len(known) < len(words):
            logger.warning("ignoring unknown keys: %s", brief([word for word in words if word not in self]))
        similarities = 1 / (1 + self.distances(self.get_mean_vector(known), known))
        return sorted(zip(similarities.tolist(), known, strict=True), key=lambda pair: -pair[0])

    def coordinates(self, system: str, keys: Iterable[Key] | None = None) -> np.ndarray:
        """The points of all keys, or of some, in "tangent", "hyperboloid" or "klein" coordinates."""
        one_of("system", system, COORDINATES)
        return self.space.coordinates(system, self.vectors if keys is None else self[keys])

    def init_sims(self, replace: bool = False) -> None:
        """Does nothing, and refuses to `replace` the vectors with unit ones."""
        if replace:
            self.unit_normalize_all()

    get_normed_vectors = _refusal("get_normed_vectors", "use vectors, or coordinates('tangent')")
    unit_normalize_all = _refusal("unit_normalize_all", "use vectors as they are, or coordinates('tangent')")
    cosine_similarities = staticmethod(_refusal("cosine_similarities", "use vector_distance_batch"))
    relative_cosine_similarity = _refusal("relative_cosine_similarity", "use similarity, or rank")
    most_similar_cosmul = _refusal("most_similar_cosmul", "use most_similar on the result of get_mean_vector")
    evaluate_word_analogies = _refusal("evaluate_word_analogies", "use evaluate_word_pairs")
    wmdistance = _refusal("wmdistance", "use n_similarity, or soft cosine with PoincareSimilarityIndex")
    similarity_unseen_docs = _refusal("similarity_unseen_docs", "use n_similarity")
    intersect_word2vec_format = _refusal(
        "intersect_word2vec_format", "use load_word2vec_format, then add_vectors with replace=True"
    )


def result_count(topn: int | None, available: int) -> int:
    return available if topn is None else max(0, min(available, whole_number("topn", topn, -(2**63))))
