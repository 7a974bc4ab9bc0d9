"""Compares sets of nodes by the best matches of their members. Their centroids would all fall toward the origin."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np
from gensim.interfaces import SimilarityABC
from scipy.sparse import csr_array

from ..core.aliases import FloatArray, IntArray
from ..core.checks import brief, whole_number
from ..core.keys import Key
from ..storage import Saveable, pack, unpack
from .ancestor_measure import AncestorMeasure
from .depth_measure import DepthMeasure
from .names import Resolver, UnknownKeyError
from .set_members import look_up, weigh_corpus
from .vectors import PoincareKeyedVectors, as_vectors

NodeSet = Iterable[Key]  # keys or (key, weight), or a mapping of keys to weights
BestSets = list[tuple[Any, float]]  # the names of sets with their scores, best first


class BestMatchSimilarity(Saveable, SimilarityABC):
    """A gensim similarity index over sets of nodes, such as diseases, proteins or baskets.

    `index[query]` scores each set of the corpus from 0 to 1, and an equal set scores 1. Each member
    of the query gets a credit from its best match in the set, and each member of the set from its
    best match in the query. The score is a geometric mean of the two mean credits. It leans toward
    the query's, as a query most often names only part of a set.

    A node's *information content* is minus the logarithm of the share of the sets that hold it or a
    node below it, plus 0.1. One node *covers* another by the information content of their most
    informative common ancestor, over the other's own. So a node covers all its ancestors by 1. The
    credit is the cover to the power 1.5. Unless the match is the node itself or an ancestor of it,
    that is multiplied by 1.5 / cbrt(1 + n), or at most 0.9, as a set of n members has more near
    matches by chance the larger it is. The powers of the two means are 6/7 and 1/7.

    Vectors that keep no links of a hierarchy are matched by their geometry. Those are the vectors of
    networks and of words, those read from word2vec's format, and those that 0.2.0 saved without
    their model. Cover and credit are then the shared depth over the other's radius, and the powers
    are 2/3 and 1/3.

    A set, like a query, is a list of keys, which are weighted by their information content. To give
    weights of your own in their place, list (key, weight), or map keys to weights. A key that comes
    twice counts twice. Any name that `kv.resolve` knows stands for its key, and a term that was
    split stands for each of its replacements. Unknown names are left out with a warning, but a
    corpus or a query that has only unknown names raises `KeyError`.

    Args:
        corpus: A mapping from names to sets, such as `read_annotations` gives, or a list of sets.
            In a list, a set's name is its position.
        kv: The vectors. The index keeps a copy, so after more training make a new index.
        num_best: Give only this many (name, score), best first, in place of an array of all scores.

    Attributes:
        unknown_keys: The members of the corpus that were left out.

    Example:
        >>> from gensim_hyperbolic import BestMatchSimilarity, PoincareModel, wordnet
        >>> kv = PoincareModel(wordnet.relations("mammal.n.01"), size=10).train().kv
        >>> zoos = {"farm": ["pug.n.01", "rabbit.n.01"], "safari": ["lion.n.01", "zebra.n.01"]}
        >>> index = BestMatchSimilarity(zoos, kv, num_best=1)
        >>> query = ["tiger.n.02", "horse.n.01"]
        >>> [name for name, score in index[query]]
        ['safari']
        >>> [(member, match) for member, match, cover in index.explain(query, "safari")]
        [('tiger.n.02', 'lion.n.01'), ('horse.n.01', 'zebra.n.01')]
    """

    def __init__(
        self, corpus: Mapping[Any, NodeSet] | Iterable[NodeSet], kv: PoincareKeyedVectors, num_best: int | None = None
    ) -> None:
        kv = as_vectors(kv)
        if num_best is not None:
            whole_number("num_best", num_best, 0)
        if kv.is_one_key(corpus) or isinstance(corpus, Set):
            raise ValueError(
                f"corpus must be a list of sets, or a mapping such as read_annotations gives, not {brief(corpus)}"
            )
        self.kv = kv.vectors_for_all(kv.key_to_index)
        self.num_best = num_best
        self._resolver = Resolver(self.kv)

        names = None
        if isinstance(corpus, Mapping):
            names = list(corpus)
            corpus = corpus.values()
        sets = [look_up(node_set, self.kv, self._resolver) for node_set in corpus]
        self.unknown_keys = list(dict.fromkeys(key for members in sets for key in members.unknown_keys))
        is_any_known = any(members.weight_of_row for members in sets)
        self._report_unknown(self.unknown_keys, is_any_known, "corpus")
        weights, information = weigh_corpus(sets, self.kv)
        self._take_sets(names, weights, information)

    def _take_sets(self, names: list[Key] | None, weights: csr_array, information: FloatArray) -> None:
        self._names = names
        self._position_of = {name: position for position, name in enumerate(names or ())}
        self._weights = weights
        self._information = information
        self._measure: AncestorMeasure | DepthMeasure
        if self.kv.links is not None and len(self.kv.links.parents):
            self._measure = AncestorMeasure(weights, self.kv, information)
        else:
            self._measure = DepthMeasure(weights, self.kv)

    @property
    def names(self) -> Sequence[Key]:
        """The name of each set, in the order of the scores."""
        return range(len(self)) if self._names is None else self._names

    def __len__(self) -> int:
        return self._weights.shape[0]

    def __getitem__(self, query: NodeSet | Iterable[NodeSet]) -> FloatArray | BestSets | list[FloatArray | BestSets]:
        """Score the sets for a query, or for each of a list of queries.

        Args:
            query: A set, or a list of sets that are lists, sets or dicts.

        Returns:
            An array with the score of each set, in the corpus's order, or with `num_best` a list of
            (name, score). For a list of queries there is a row of the array, or one such list, for
            each.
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
            entries = self._entries_of(position)
            keys = self._keys_of(self._weights.indices[entries])
            yield self._answer(dict(zip(keys, self._weights.data[entries].tolist(), strict=True)))

    def get_similarities(self, doc: object) -> FloatArray:
        """Return an array with the score of each set for one query, whatever `num_best` is.

        Args:
            doc: The query. If it or a set is empty, the score is 0.
        """
        rows, weights = self._look_up_query(doc)
        if not len(rows) or not self._weights.nnz:
            return np.zeros(len(self))
        return np.minimum(1, self._measure.scores(rows, weights))

    def score_pairs(self, pairs: Iterable[tuple[Key, Key]]) -> FloatArray:
        """Score pairs of the corpus's own sets, such as proteins that may interact.

        A pair's score is the geometric mean of the mean credits that each set gets from the other,
        so their order makes no difference. The factor for a near match is 0.65, whatever the sets'
        sizes. Time and memory grow with the number of pairs.

        Args:
            pairs: A list of (name, name), or an array or a DataFrame of two columns.

        Returns:
            An array with a score from 0 to 1 for each pair. It is 0 if one of the sets is empty.

        Raises:
            KeyError: No set has one of the names.

        Example:
            >>> from gensim_hyperbolic import BestMatchSimilarity, PoincareModel
            >>> kv = PoincareModel([("pug", "dog"), ("collie", "dog"), ("dog", "pet"), ("cat", "pet")]).train().kv
            >>> index = BestMatchSimilarity({"Ann": ["pug"], "Bo": ["collie"], "Cy": ["cat"]}, kv)
            >>> index.score_pairs([("Ann", "Ann"), ("Ann", "Bo"), ("Ann", "Cy")]).round(2).tolist()
            [1.0, 0.18, 0.02]
        """
        if hasattr(pairs, "itertuples"):  # a DataFrame would yield its headings
            pairs = pairs.itertuples(index=False)
        firsts = []
        seconds = []
        for pair in pairs:
            first, second = _checked_pair(pair)
            firsts.append(self._position(first))
            seconds.append(self._position(second))
        if not self._weights.nnz:
            return np.zeros(len(firsts))
        first_positions = np.array(firsts, np.int64)
        second_positions = np.array(seconds, np.int64)
        forward = self._measure.mean_matches(first_positions, second_positions)
        backward = self._measure.mean_matches(second_positions, first_positions)
        return np.minimum(1, np.sqrt(forward * backward))

    def explain(self, query: NodeSet, position: Key) -> list[tuple[Key, Key, float]]:
        """Show how one set of the corpus matches a query.

        Args:
            query: A set.
            position: The name of the other set, which in a list of sets is its position.

        Returns:
            For each member of the query: that member, its best match in the set, and how far the
            match covers it. A cover near 0 means that the set has nothing like the member.
        """
        rows, _ = self._look_up_query(query)
        member_rows = self._weights.indices[self._entries_of(self._position(position))]
        if not len(rows) or not len(member_rows):
            return []
        matches, covers = self._measure.best_matches(rows, member_rows.astype(np.int64))
        return list(zip(self._keys_of(rows), self._keys_of(matches), covers.tolist(), strict=True))

    def _answer(self, query: object) -> FloatArray | BestSets:
        scores = self.get_similarities(query)
        if self.num_best is None:
            return scores
        positions = _best_positions(scores, whole_number("num_best", self.num_best, 0))
        names = self.names
        return [(names[position], float(scores[position])) for position in positions.tolist()]

    def _position(self, name: Key) -> int:
        if self._names is None:
            return whole_number("position", name, 0, len(self) - 1)
        position = self._position_of.get(name)
        if position is None:
            raise UnknownKeyError(name, self._names)
        return position

    def _entries_of(self, position: int) -> slice:
        return slice(self._weights.indptr[position], self._weights.indptr[position + 1])

    def _keys_of(self, rows: IntArray) -> list[Key]:
        return [self.kv.index_to_key[row] for row in rows.tolist()]

    def _look_up_query(self, query: object) -> tuple[IntArray, FloatArray]:
        """Return the rows of a query's members, and their weights, which sum to 1."""
        members = look_up(query, self.kv, self._resolver)
        self._report_unknown(list(dict.fromkeys(members.unknown_keys)), bool(members.weight_of_row), "query")
        rows = np.array(list(members.weight_of_row), np.int64)
        weights = np.array(list(members.weight_of_row.values()), float)
        if not members.has_given_weights:
            weights *= self._information[rows]
        return rows, weights / sum(weights.tolist())

    def _report_unknown(self, keys: list[Key], is_any_known: bool, source: str) -> None:
        if keys and not is_any_known:
            raise self._resolver.error_for(keys[0])
        if keys:
            warnings.warn(f"{len(keys):,} unknown keys of the {source} were left out: {brief(keys)}", stacklevel=3)

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return pack(
            attributes,
            names=self._names,
            weights=self._weights.data,
            columns=self._weights.indices,
            starts=self._weights.indptr,
            information=self._information,
        )

    def __setstate__(self, saved: dict[str, Any]) -> None:
        attributes, fields = unpack(saved)
        self.__dict__.update(attributes)
        self._resolver = Resolver(self.kv)
        shape = (len(fields["starts"]) - 1, len(self.kv))
        weights = csr_array((fields["weights"], fields["columns"], fields["starts"]), shape=shape)
        weights.check_format()  # the kernels trust its indices
        information = fields.get("information", np.ones(len(self.kv)))  # in format 2 all members weigh the same
        self._take_sets(fields.get("names"), weights, np.array(information).reshape(len(self.kv)))


def _checked_pair(pair: object) -> tuple[Key, ...]:
    names: tuple[Key, ...] = ()
    if isinstance(pair, tuple | list | np.ndarray):
        names = tuple(pair)
    if len(names) != 2:
        raise ValueError(f"pairs must be a list of (name, name), but one is {brief(pair)}")
    return names


def _best_positions(scores: FloatArray, count: int) -> IntArray:
    """Return the positions of the highest scores, best first. Of equal scores, the earlier comes first."""
    count = min(count, len(scores))
    if count == 0:
        return np.zeros(0, np.int64)
    lowest_kept = np.partition(scores, -count)[-count]
    positions = np.flatnonzero(scores >= lowest_kept)
    order = np.argsort(-scores[positions], kind="stable")
    return positions[order[:count]]
