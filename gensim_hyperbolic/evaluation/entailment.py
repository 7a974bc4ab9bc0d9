"""Graded lexical entailment: to what degree is X a type of Y? Scored on HyperLex (Vulić et al. 2017)."""

import contextlib
import csv
import logging
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import smart_open
from scipy.stats import spearmanr

from .. import wordnet
from ..core.checks import brief, one_of
from ..core.files import naming_damage, openable
from ..core.keys import Key
from ..keyedvectors import PoincareKeyedVectors, as_vectors

logger = logging.getLogger(__name__)
_SYNSET_NAME = re.compile(r"(.+)\.([nvasr])\.\d+")
_COLUMNS = ("WORD1", "WORD2", "AVG_SCORE")
Rating = tuple[str, str, str | None, float]  # two words, their part of speech, and the score


class LexicalEntailmentEvaluation:
    """Correlates ratings of word pairs with scores from the vectors.

    A word stands for the key that it is, or else for those of its WordNet senses that are keys.

    Args:
        filepath: HyperLex as published, or any table with the columns WORD1, WORD2, AVG_SCORE and perhaps POS.
            In memory, (word, word, score) triples.
        pos: keep only the pairs of nouns ("n") or of verbs ("v").
    """

    def __init__(self, filepath: Any, *, pos: str | None = None) -> None:
        is_path = isinstance(filepath, str | os.PathLike)
        self._ratings = list(_read_ratings(filepath) if is_path else _from_triples(filepath))
        if pos is not None:
            wanted = one_of("pos", pos, ("n", "v"))
            self._ratings = [
                (*rating[:2], wanted, rating[3]) for rating in self._ratings if rating[2] in (wanted, None)
            ]
        if not self._ratings:
            raise ValueError("there are no word pairs to evaluate")
        self.scores = {(first, second): score for first, second, _, score in self._ratings}
        self.alpha = 1000

    def evaluate(self, embedding: Any) -> dict[str, float]:
        """Spearman's correlation for two scores, and the coverage.

        Returns:
            spearman: of the best radius(u) - radius(v) - d(u, v) over the senses u and v of the two words.
            spearman_published: of -(1 + alpha (|v| - |u|)) d(u, v) for the nearest senses (Nickel and Kiela 2017).
            pairs, covered, coverage: the pairs in all, those with both words in the vectors, and their share.
        """
        kv = as_vectors(embedding)
        rows = []
        for first, second, pos, rating in self._ratings:
            lower, upper = _senses(kv, first, pos), _senses(kv, second, pos)
            if lower and upper:
                rows.append((rating, *self._scores(kv, lower, upper)))
        logger.info("the vectors cover %d of %d word pairs", len(rows), len(self._ratings))
        if len(rows) < 2:
            raise ValueError(f"the vectors hold both words of {len(rows)} of {len(self._ratings):,} pairs: too few")
        ratings, ours, published = np.transpose(rows)
        if np.ptp(ratings) == 0 or np.ptp(ours) == 0:
            raise ValueError("the ratings, or the scores from the vectors, are all equal, so nothing correlates")
        return {
            "spearman": float(spearmanr(ratings, ours).statistic),
            "spearman_published": float(spearmanr(ratings, published).statistic),
            "pairs": len(self._ratings),
            "covered": len(rows),
            "coverage": len(rows) / len(self._ratings),
        }

    def evaluate_spearman(self, embedding: Any) -> float:
        """`spearman_published` of `evaluate`, which is the score that gensim uses."""
        return self.evaluate(embedding)["spearman_published"]

    def _scores(self, kv: PoincareKeyedVectors, lower: list[Key], upper: list[Key]) -> tuple[float, float]:
        u, v = np.repeat(kv[lower], len(upper), axis=0), np.tile(kv[upper], (len(lower), 1))
        space = kv.space
        distances, u_radii, v_radii = space.distances(u, v), space.radii(u), space.radii(v)
        nearest = np.argmin(distances)
        rise = kv.difference_in_hierarchy(u[nearest], v[nearest])
        return np.max(u_radii - v_radii - distances), -(1 + self.alpha * rise) * distances[nearest]

    @staticmethod
    def create_vocab_trie(embedding: Any) -> dict[str, list[str]]:
        """For `find_matching_terms`: the synset names among the keys, by their first word."""
        terms = defaultdict(list)
        for key in embedding.key_to_index:
            if isinstance(key, str) and (match := _SYNSET_NAME.fullmatch(key)):
                terms[match[1]].append(key)
        return dict(terms)

    @staticmethod
    def find_matching_terms(trie: Mapping[str, list[str]], word: str) -> list[str]:
        """The synset names that start with this word. Raises KeyError if there are none."""
        return trie[word]

    def score_function(self, embedding: Any, trie: Mapping[str, list[str]], term_1: str, term_2: str) -> float:
        """The published score of two words, with their senses from `find_matching_terms`."""
        with contextlib.suppress(KeyError):
            lower, upper = (list[Key](self.find_matching_terms(trie, term)) for term in (term_1, term_2))
            return float(self._scores(as_vectors(embedding), lower, upper)[1])
        raise ValueError(f"no key matches {brief(term_1)}, or none matches {brief(term_2)}")


def _senses(kv: PoincareKeyedVectors, word: str, pos: str | None) -> list[Key]:
    for spelling in (word, word.lower()):
        if spelling in kv:
            return [spelling]
    return [
        name for part in ([pos] if pos in ("n", "v") else "nv") for name in wordnet.synsets(word, part) if name in kv
    ]


def _rating(first: Any, second: Any, pos: str | None, score: Any) -> Rating:
    if not math.isfinite(float(score)) or not first or not second:
        raise ValueError
    return str(first), str(second), pos, float(score)


def _from_triples(triples: Iterable[Any]) -> Iterator[Rating]:
    for number, triple in enumerate(triples, 1):
        try:
            first, second, score = triple
            yield _rating(first, second, None, score)
        except (TypeError, ValueError):
            raise ValueError(f"row {number} is not (word, word, score): {brief(triple)}") from None


def _read_ratings(path: str | os.PathLike) -> Iterator[Rating]:
    name = os.fspath(path)
    try:
        with naming_damage(name), smart_open.open(openable(name), encoding="utf-8-sig") as file:
            lines = [(number, line.strip("\r\n ")) for number, line in enumerate(file, 1) if line.strip(",;\t\r\n ")]
    except UnicodeDecodeError:
        raise ValueError(f"{name} is not UTF-8 text") from None
    start = next((i for i, (_, line) in enumerate(lines) if all(name in line.upper() for name in _COLUMNS)), None)
    if start is None:
        raise ValueError(f"{name} has no header with the columns {', '.join(_COLUMNS)}")
    delimiter = next((mark for mark in "\t;," if mark in lines[start][1]), " ")

    def cells(line: str) -> list[str]:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]

    header = [cell.upper() for cell in cells(lines[start][1])]
    for number, line in lines[start + 1 :]:
        try:
            row = dict(zip(header, cells(line), strict=False))
            yield _rating(row["WORD1"], row["WORD2"], row.get("POS", "").lower() or None, row["AVG_SCORE"])
        except (KeyError, ValueError, csv.Error):
            raise ValueError(f"{name}, line {number}: expected two words and a score, not {brief(line)}") from None
