"""Graded lexical entailment: to what degree is one word a type of another?"""

import logging
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from scipy.stats import spearmanr

from .. import wordnet
from ..core.aliases import FilePath
from ..core.checks import brief, one_of
from ..keyedvectors import PoincareKeyedVectors, as_vectors
from .ratings import Rating, Triple, ratings_from_triples, read_ratings

logger = logging.getLogger(__name__)

_PARTS_OF_SPEECH = ("n", "v")
_SYNSET_NAME = re.compile(r"(?P<word>.+)\.[nvasr]\.\d+")


class _Scores(NamedTuple):
    """Two measures of how far one word is a type of another."""

    by_radius: float
    published: float


class LexicalEntailmentEvaluation:
    """Correlates people's ratings of word pairs, such as HyperLex, with scores from the vectors.

    HyperLex (Vulić et al. 2017) rates how far one word is a type of another. A word stands for the
    key that it is, as written or in lower case, or else for those of its WordNet senses that are keys.

    Args:
        filepath: The path of HyperLex as published, or of any UTF-8 table with the columns `WORD1`,
            `WORD2`, `AVG_SCORE` and perhaps `POS`. It may also be (word, word, score) triples.
        pos: Keep only the pairs of nouns ("n") or of verbs ("v"). Pairs without a part of speech
            are kept, and taken to have this one. None keeps all.

    Attributes:
        scores: The rating of each pair of words.
        alpha: The weight of the norms in the published score. It is 1000.

    Raises:
        ValueError: The table has no such header, a row is not two words and a score, or no pair is left.

    Example:
        >>> from gensim_hyperbolic import LexicalEntailmentEvaluation, PoincareModel, wordnet
        >>> kv = PoincareModel(wordnet.relations("carnivore.n.01"), size=10).train().kv
        >>> ratings = [("pug", "dog", 6.0), ("dog", "pug", 1.5), ("pug", "cat", 0.0), ("pug", "idea", 0.0)]
        >>> LexicalEntailmentEvaluation(ratings).evaluate(kv)["coverage"]
        0.75
    """

    def __init__(self, filepath: FilePath | Iterable[Triple], *, pos: str | None = None) -> None:
        if isinstance(filepath, str | os.PathLike):
            self._ratings = read_ratings(filepath)
        else:
            self._ratings = ratings_from_triples(filepath)
        if pos is not None:
            self._ratings = _with_pos(self._ratings, one_of("pos", pos, _PARTS_OF_SPEECH))
        if not self._ratings:
            raise ValueError("there are no word pairs to evaluate")
        self.scores = {(rating.first, rating.second): rating.score for rating in self._ratings}
        self.alpha = 1000

    def evaluate(self, embedding: KeyedVectors) -> dict[str, float]:
        """Return Spearman's correlation of the ratings with two scores, and the coverage.

        Args:
            embedding: The vectors, ours or those of gensim's Poincaré class.

        Returns:
            A dict of scores and counts. Here u is a sense of the first word, and v of the second.

            - `spearman`: The correlation with the best `radius(u) - radius(v) - d(u, v)` over all senses.
            - `spearman_published`: The correlation with `-(1 + alpha * (norm(v) - norm(u))) * d(u, v)`
              for the nearest two senses (Nickel and Kiela 2017).
            - `pairs`: The number of rated pairs.
            - `covered`: The number of those with both words in the vectors, which alone are scored.
            - `coverage`: The share that are covered.

        Raises:
            ValueError: Fewer than two pairs are covered, or their ratings or scores are all equal.
        """
        kv = as_vectors(embedding)
        rated = []
        by_radius = []
        published = []
        for first, second, pos, rating in self._ratings:
            first_senses = _senses(kv, first, pos)
            second_senses = _senses(kv, second, pos)
            if first_senses and second_senses:
                scores = self._score_senses(kv, first_senses, second_senses)
                rated.append(rating)
                by_radius.append(scores.by_radius)
                published.append(scores.published)

        pairs = len(self._ratings)
        covered = len(rated)
        logger.info("the vectors cover %d of %d word pairs", covered, pairs)
        if covered < 2:
            raise ValueError(f"the vectors hold both words of {covered} of {pairs:,} pairs: too few")
        if np.ptp(rated) == 0 or np.ptp(by_radius) == 0:
            raise ValueError("the ratings, or the scores from the vectors, are all equal, so nothing correlates")
        return {
            "spearman": float(spearmanr(rated, by_radius).statistic),
            "spearman_published": float(spearmanr(rated, published).statistic),
            "pairs": pairs,
            "covered": covered,
            "coverage": covered / pairs,
        }

    def evaluate_spearman(self, embedding: KeyedVectors) -> float:
        """Return `spearman_published` of `evaluate`, which is the score that gensim uses.

        Args:
            embedding: The vectors.
        """
        return self.evaluate(embedding)["spearman_published"]

    @staticmethod
    def create_vocab_trie(embedding: KeyedVectors) -> dict[str, list[str]]:
        """Index the keys that are synset names by their word, for `find_matching_terms`.

        Args:
            embedding: The vectors.

        Returns:
            A dict from each word to its synset names, where gensim returns a trie.
        """
        names_of_word: dict[str, list[str]] = {}
        for key in embedding.key_to_index:
            if not isinstance(key, str):
                continue
            match = _SYNSET_NAME.fullmatch(key)
            if match:
                names_of_word.setdefault(match["word"], []).append(key)
        return names_of_word

    @staticmethod
    def find_matching_terms(trie: Mapping[str, list[str]], word: str) -> list[str]:
        """Return the synset names that start with a word.

        Args:
            trie: The result of `create_vocab_trie`.
            word: The word, without a part of speech or a number.

        Raises:
            KeyError: No name starts with the word.
        """
        return trie[word]

    def score_function(self, embedding: KeyedVectors, trie: Mapping[str, list[str]], term_1: str, term_2: str) -> float:
        """Return the published score of how far one word is a type of another.

        As in gensim, and unlike in `evaluate`, a word's senses are those of `find_matching_terms`.

        Args:
            embedding: The vectors.
            trie: The result of `create_vocab_trie` for them.
            term_1: The more specific word.
            term_2: The more general word.

        Raises:
            ValueError: No key matches one of the words.
        """
        try:
            first_senses = self.find_matching_terms(trie, term_1)
            second_senses = self.find_matching_terms(trie, term_2)
            return self._score_senses(as_vectors(embedding), first_senses, second_senses).published
        except KeyError:
            raise ValueError(f"no key matches {brief(term_1)}, or none matches {brief(term_2)}") from None

    def _score_senses(
        self, kv: PoincareKeyedVectors, first_senses: Sequence[str], second_senses: Sequence[str]
    ) -> _Scores:
        # Row by row, u and v hold every pair of a first and a second sense.
        u = np.repeat(kv[list(first_senses)], len(second_senses), axis=0)
        v = np.tile(kv[list(second_senses)], (len(first_senses), 1))
        distances = kv.space.distances(u, v)
        by_radius = np.max(kv.space.radii(u) - kv.space.radii(v) - distances)

        nearest = np.argmin(distances)
        norm_difference = kv.difference_in_hierarchy(u[nearest], v[nearest])
        published = -(1 + self.alpha * norm_difference) * distances[nearest]
        return _Scores(float(by_radius), float(published))


def _with_pos(ratings: list[Rating], pos: str) -> list[Rating]:
    """Return the ratings that have this part of speech, or that have none and are now given it."""
    return [rating._replace(pos=pos) for rating in ratings if rating.pos in (pos, None)]


def _senses(kv: PoincareKeyedVectors, word: str, pos: str | None) -> list[str]:
    """Return the keys that a word stands for."""
    for spelling in (word, word.lower()):
        if spelling in kv:
            return [spelling]
    names = []
    for part_of_speech in _PARTS_OF_SPEECH:
        if pos == part_of_speech or pos not in _PARTS_OF_SPEECH:
            names += wordnet.synsets(word, part_of_speech)
    return [name for name in names if name in kv]
