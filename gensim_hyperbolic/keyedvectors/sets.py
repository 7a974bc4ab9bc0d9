"""Compares sets of nodes by their members' best matches, as their centroids all fall toward the origin."""

import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from numbers import Real
from typing import Any

import numpy as np
from gensim.interfaces import SimilarityABC
from scipy.sparse import csr_array

from ..core.checks import brief, whole_number
from ..core.keys import Key
from ..core.matching import PointSets, as_matrix, covers
from ..storage import Saveable, pack, unpack
from .names import Resolver
from .vectors import PoincareKeyedVectors, as_vectors


class BestMatchSimilarity(Saveable, SimilarityABC):
    """A gensim similarity index over sets of nodes. `index[query]` scores each set from 0 to 1, or gives the best.

    Each member of the query is covered by its best match in the set: their shared depth, over its own radius. So is
    each member of the set by the query. The score is the first mean to the power 2/3, times the second to the 1/3.

    Args:
        corpus: the sets. Each, like a query, is a list of keys or of (key, weight), or a mapping of keys to weights.
            Any name that `kv.resolve` knows stands for its key. Unknown ones are left out, with a warning.
        kv: the vectors. The index keeps a copy, so later training does not change it.
        num_best: give only this many (position, score), best first, in place of an array of all scores.

    Attributes:
        unknown_keys: those of the corpus that were left out.
    """

    def __init__(self, corpus: Iterable[Any], kv: PoincareKeyedVectors, num_best: int | None = None) -> None:
        kv = as_vectors(kv)
        self.kv, self.num_best = kv.vectors_for_all(kv.key_to_index), num_best
        if num_best is not None:
            whole_number("num_best", num_best, 0)
        if kv.is_one_key(corpus) or isinstance(corpus, Mapping | Set):
            raise ValueError(f"corpus must be a list of lists of keys, not {brief(corpus)}")
        unknown: dict[Key, None] = {}
        self._names = Resolver(self.kv)
        self._take_up(as_matrix([self._weighted_rows(one, unknown) for one in corpus], len(self.kv)))
        self.unknown_keys = list(unknown)
        _report(unknown, "corpus")

    def _take_up(self, sets: csr_array) -> None:
        self._sets, self._points = sets, PointSets(sets, self.kv.vectors, self.kv.space)

    def _weighted_rows(self, members: Any, unknown: dict[Key, None]) -> dict[int, float]:
        """A key that comes twice counts twice."""
        if self.kv.is_one_key(members):
            raise ValueError(f"a set must be a list of keys, not {brief(members)}")
        members = sorted(members, key=repr) if isinstance(members, Set) else members
        weight_of: dict[int, float] = {}
        for member in members.items() if isinstance(members, Mapping) else members:
            key, weight = member if isinstance(members, Mapping) or self._is_weighted(member) else (member, 1)
            if not isinstance(key, Hashable) or not isinstance(weight, Real) or not 0 <= float(weight) < 1e100:
                raise ValueError(f"a member is a key, or a key and a finite weight of 0 or more, not {brief(member)}")
            if (row := self.kv.key_to_index.get(key if key in self.kv.key_to_index else self._names.find(key))) is None:
                unknown[key] = None
            elif weight:
                weight_of[row] = weight_of.get(row, 0) + float(weight)
        return weight_of

    def _is_weighted(self, member: Any) -> bool:
        is_pair = isinstance(member, tuple) and len(member) == 2 and isinstance(member[1], Real)
        return is_pair and not self.kv.is_one_key(member)

    def _query(self, query: Any) -> tuple[list[int], np.ndarray]:
        unknown: dict[Key, None] = {}
        weight_of = self._weighted_rows(query, unknown)
        if unknown and not weight_of:
            self.kv.rows_of(unknown)  # raises, with near matches
        _report(unknown, "query")
        return list(weight_of), np.array(list(weight_of.values()), float) / (sum(weight_of.values()) or 1)

    def get_similarities(self, doc: Any) -> np.ndarray:
        """The score of each set for one query, whatever `num_best` is. An empty set or query scores 0."""
        rows, weights = self._query(doc)
        of_query, of_set = self._points.mean_covers(self.kv.vectors[rows], weights)
        # A query most often names only part of a set, and equal powers would let tiny sets win.
        return np.minimum(1, np.cbrt(of_query * of_query * of_set))

    def __getitem__(self, query: Any) -> Any:
        """For a list of queries, a row or a list for each."""
        members = query if self.kv.is_one_key(query) or isinstance(query, Mapping | Set) else list(query)
        if isinstance(members, list) and members and all(isinstance(one, list | set | dict) for one in members):
            answers = [self._answer(one) for one in members]
            return np.array(answers) if self.num_best is None else answers
        return self._answer(members)

    def _answer(self, query: Any) -> Any:
        scores = self.get_similarities(query)
        if self.num_best is None:
            return scores
        count = min(len(scores), whole_number("num_best", self.num_best, 0))
        best = np.flatnonzero(scores >= np.partition(scores, -count)[-count]) if count else np.zeros(0, int)
        best = best[np.argsort(-scores[best], kind="stable")[:count]]
        return list(zip(best.tolist(), scores[best].tolist(), strict=True))

    def explain(self, query: Any, position: int) -> list[tuple[Key, Key, float]]:
        """For each member of the query, (that member, its best match in one set, how far that covers it)."""
        rows, members = self._query(query)[0], [*self._set_at(whole_number("position", position, 0, len(self) - 1))]
        if not members:
            return []
        keys, space = [self.kv.index_to_key[row] for row in rows], self.kv.space
        depths = self.kv.relatedness_matrix(keys, members, measure="shared_depth")
        matches = [members[at] for at in depths.argmax(axis=1)]
        return list(
            zip(keys, matches, covers(depths.max(axis=1), space.radii(self.kv.vectors[rows])).tolist(), strict=True)
        )

    def _set_at(self, position: int) -> dict[Key, float]:
        entries = slice(*self._sets.indptr[position : position + 2])
        rows = self._sets.indices[entries].tolist()
        return dict(zip((self.kv.index_to_key[row] for row in rows), self._sets.data[entries].tolist(), strict=True))

    def __len__(self) -> int:
        return self._sets.shape[0]

    def __iter__(self) -> Iterator[Any]:
        """Yields the answer to each set as a query, as gensim's indexes do."""
        return (self._answer(self._set_at(position)) for position in range(len(self)))

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        sets = self._sets
        return pack(attributes, weights=sets.data, columns=sets.indices, starts=sets.indptr)

    def __setstate__(self, saved: dict[str, Any]) -> None:
        attributes, fields = unpack(saved)
        self.__dict__.update(attributes, _names=Resolver(attributes["kv"]))
        parts = fields["weights"], fields["columns"], fields["starts"]
        self._take_up(csr_array(parts, shape=(len(fields["starts"]) - 1, len(self.kv))))


def _report(unknown: dict[Key, None], where: str) -> None:
    if unknown:
        message = f"{len(unknown):,} unknown keys of the {where} were left out: {brief(list(unknown))}"
        warnings.warn(message, stacklevel=3)
