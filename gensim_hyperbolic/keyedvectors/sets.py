"""Compares sets of nodes by the best matches of their members. Their centroids would all fall toward the origin."""

import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from gensim.interfaces import SimilarityABC
from scipy.sparse import csr_array

from ..core.aliases import FloatArray
from ..core.checks import brief, whole_number
from ..core.keys import Key
from ..core.matching import PointSets, covers, weight_matrix
from ..storage import Saveable, pack, unpack
from .names import Resolver
from .vectors import PoincareKeyedVectors, as_vectors

NodeSet = Iterable[Key]  # keys or (key, weight), or a mapping of keys to weights
BestSets = list[tuple[int, float]]  # positions in the corpus with their scores, best first

_LARGEST_WEIGHT = 1e100  # far enough from the largest float that sums of weights stay finite


class _Members(NamedTuple):
    """A set, once its names are looked up."""

    weight_of_row: dict[int, float]
    unknown_keys: list[Key]


class BestMatchSimilarity(Saveable, SimilarityABC):
    """A gensim similarity index over sets of nodes, such as patients, products or documents.

    `index[query]` scores each set of the corpus from 0 to 1, and an equal set scores 1. One node
    *covers* another by their shared depth over the other's radius. Each member of the query is
    covered by its best match in the set, and each member of the set by its best match in the query.
    The score is the first mean to the power 2/3, times the second to the power 1/3, as a query most
    often names only part of a set.

    A set, like a query, is a list of keys or of (key, weight), or a mapping of keys to weights. A
    key that comes twice counts twice. Any name that `kv.resolve` knows stands for its key, and a
    term that was split stands for each of its replacements. Unknown names are left out with a
    warning, but a query that has only unknown names raises `KeyError`.

    Args:
        corpus: A list of sets.
        kv: The vectors. The index keeps a copy, so after more training make a new index.
        num_best: Give only this many (position, score), best first, in place of an array of all
            scores.

    Attributes:
        unknown_keys: The names in the corpus that were left out.

    Example:
        >>> from gensim_hyperbolic import BestMatchSimilarity, PoincareModel, wordnet
        >>> kv = PoincareModel(wordnet.relations("mammal.n.01"), size=10).train().kv
        >>> zoos = [["pug.n.01", "rabbit.n.01"], ["lion.n.01", "zebra.n.01"]]
        >>> index = BestMatchSimilarity(zoos, kv, num_best=1)
        >>> query = ["tiger.n.02", "horse.n.01"]
        >>> [position for position, score in index[query]]
        [1]
        >>> [(member, match) for member, match, cover in index.explain(query, 1)]
        [('tiger.n.02', 'lion.n.01'), ('horse.n.01', 'zebra.n.01')]
    """

    def __init__(self, corpus: Iterable[NodeSet], kv: PoincareKeyedVectors, num_best: int | None = None) -> None:
        kv = as_vectors(kv)
        if num_best is not None:
            whole_number("num_best", num_best, 0)
        if kv.is_one_key(corpus) or isinstance(corpus, Mapping | Set):
            raise ValueError(f"corpus must be a list of lists of keys, not {brief(corpus)}")
        self.kv = kv.vectors_for_all(kv.key_to_index)
        self.num_best = num_best
        self._resolver = Resolver(self.kv)

        weights_of_sets = []
        unknown_keys = []
        for node_set in corpus:
            members = self._look_up(node_set)
            weights_of_sets.append(members.weight_of_row)
            unknown_keys += members.unknown_keys
        self._weights = weight_matrix(weights_of_sets, len(self.kv))
        self._point_sets = PointSets(self._weights, self.kv.vectors, self.kv.space)
        self.unknown_keys = list(dict.fromkeys(unknown_keys))
        _warn_of_unknown(self.unknown_keys, "corpus")

    def __len__(self) -> int:
        return self._weights.shape[0]

    def __getitem__(self, query: NodeSet | Iterable[NodeSet]) -> FloatArray | BestSets | list[FloatArray | BestSets]:
        """Score the sets for a query, or for each of a list of queries.

        Args:
            query: A set, or a list of sets that are lists, sets or dicts.

        Returns:
            An array with the score of each set or, with `num_best`, a list of (position, score).
            For a list of queries there is a row of the array, or one such list, for each.
        """
        if self.kv.is_one_key(query) or isinstance(query, Mapping | Set):
            return self._answer(query)
        items = list(query)
        is_list_of_queries = len(items) > 0 and all(isinstance(item, list | set | dict) for item in items)
        if not is_list_of_queries:
            return self._answer(items)
        answers = [self._answer(item) for item in items]
        if self.num_best is None:
            return np.array(answers)
        return answers

    def __iter__(self) -> Iterator[FloatArray | BestSets]:
        """Yield the answer to each set of the corpus as a query, as gensim's indexes do."""
        for position in range(len(self)):
            yield self._answer(self._set_at(position))

    def get_similarities(self, doc: object) -> FloatArray:
        """Return an array with the score of each set for one query, whatever `num_best` is.

        Args:
            doc: The query. If it or a set is empty, the score is 0.
        """
        weight_of_row = self._look_up_query(doc)
        points = self.kv.vectors[list(weight_of_row)]
        weights = np.array(list(weight_of_row.values()), float)
        if weight_of_row:
            weights /= sum(weight_of_row.values())
        query_cover, set_cover = self._point_sets.mean_covers(points, weights)
        # Equal powers would let tiny sets win.
        return np.minimum(1, np.cbrt(query_cover * query_cover * set_cover))

    def explain(self, query: NodeSet, position: int) -> list[tuple[Key, Key, float]]:
        """Show how one set of the corpus matches a query.

        Args:
            query: A set.
            position: The place of the other set in the corpus.

        Returns:
            For each member of the query: that member, its best match in the set, and how far the
            match covers it.
        """
        query_rows = list(self._look_up_query(query))
        position = whole_number("position", position, 0, len(self) - 1)
        set_keys = list(self._set_at(position))
        if not set_keys:
            return []
        query_keys = [self.kv.index_to_key[row] for row in query_rows]
        depths = self.kv.relatedness_matrix(query_keys, set_keys, measure="shared_depth")
        matches = [set_keys[column] for column in depths.argmax(axis=1)]
        radii = self.kv.space.radii(self.kv.vectors[query_rows])
        match_covers = covers(depths.max(axis=1), radii)
        return list(zip(query_keys, matches, match_covers.tolist(), strict=True))

    def _answer(self, query: object) -> FloatArray | BestSets:
        scores = self.get_similarities(query)
        if self.num_best is None:
            return scores
        return _best_sets(scores, whole_number("num_best", self.num_best, 0))

    def _set_at(self, position: int) -> dict[Key, float]:
        """Return the weight of each key in one set of the corpus."""
        entries = slice(self._weights.indptr[position], self._weights.indptr[position + 1])
        rows = self._weights.indices[entries].tolist()
        weights = self._weights.data[entries].tolist()
        return {self.kv.index_to_key[row]: weight for row, weight in zip(rows, weights, strict=True)}

    def _look_up_query(self, query: object) -> dict[int, float]:
        """Return the weight of each row in a query."""
        members = self._look_up(query)
        if members.unknown_keys and not members.weight_of_row:
            raise self._resolver.error_for(members.unknown_keys[0])
        _warn_of_unknown(list(dict.fromkeys(members.unknown_keys)), "query")
        return members.weight_of_row

    def _look_up(self, node_set: object) -> _Members:
        weight_of_row: dict[int, float] = {}
        unknown_keys = []
        for name, weight in self._names_and_weights(node_set):
            keys = [name] if name in self.kv.key_to_index else self._resolver.find_all(name)
            if not keys:
                unknown_keys.append(name)
            elif weight > 0:
                for row in map(self.kv.get_index, keys):
                    weight_of_row[row] = weight_of_row.get(row, 0) + weight
        return _Members(weight_of_row, unknown_keys)

    def _names_and_weights(self, node_set: object) -> Iterator[tuple[Key, float]]:
        """Yield the checked members of a set, whichever form it has."""
        if not isinstance(node_set, Iterable) or self.kv.is_one_key(node_set):
            raise ValueError(f"a set must be a list of keys, not {brief(node_set)}")
        if isinstance(node_set, Mapping):
            for name, weight in node_set.items():
                yield _checked_member(name, weight)
            return
        if isinstance(node_set, Set):  # its order varies between runs, and would change the last digits
            node_set = sorted(node_set, key=repr)
        for member in node_set:
            if self._is_name_and_weight(member):
                name, weight = member
                yield _checked_member(name, weight)
            elif isinstance(member, Hashable):
                yield member, 1.0
            else:
                raise _member_error(member)

    def _is_name_and_weight(self, member: object) -> bool:
        """Tell (name, weight) from a key, which may be such a tuple too."""
        if not isinstance(member, tuple) or len(member) != 2:
            return False
        return isinstance(member[1], Real) and not self.kv.is_one_key(member)

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return pack(attributes, weights=self._weights.data, columns=self._weights.indices, starts=self._weights.indptr)

    def __setstate__(self, saved: dict[str, Any]) -> None:
        attributes, fields = unpack(saved)
        self.__dict__.update(attributes)
        self._resolver = Resolver(self.kv)
        shape = (len(fields["starts"]) - 1, len(self.kv))
        self._weights = csr_array((fields["weights"], fields["columns"], fields["starts"]), shape=shape)
        self._point_sets = PointSets(self._weights, self.kv.vectors, self.kv.space)


def _best_sets(scores: FloatArray, count: int) -> BestSets:
    """Return the highest scores with their positions. Of equal scores, the earlier comes first."""
    count = min(count, len(scores))
    if count == 0:
        return []
    lowest_kept = np.partition(scores, -count)[-count]
    positions = np.flatnonzero(scores >= lowest_kept)
    order = np.argsort(-scores[positions], kind="stable")
    positions = positions[order[:count]]
    return list(zip(positions.tolist(), scores[positions].tolist(), strict=True))


def _checked_member(name: object, weight: object) -> tuple[Key, float]:
    if isinstance(name, Hashable) and isinstance(weight, Real) and 0 <= float(weight) < _LARGEST_WEIGHT:
        return name, float(weight)
    raise _member_error((name, weight))


def _member_error(member: object) -> ValueError:
    return ValueError(f"a member is a key, or a key and a finite weight of 0 or more, not {brief(member)}")


def _warn_of_unknown(keys: list[Key], source: str) -> None:
    if keys:
        message = f"{len(keys):,} unknown keys of the {source} were left out: {brief(keys)}"
        warnings.warn(message, stacklevel=3)
