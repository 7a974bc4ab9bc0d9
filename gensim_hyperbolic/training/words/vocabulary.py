"""Counts a corpus's words, and turns the corpus into arrays of their numbers."""

import contextlib
import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ...core.aliases import FloatArray, IntArray
from ...core.checks import brief
from ...core.keys import Key, is_missing
from .corpus import Corpus

logger = logging.getLogger(__name__)

SENTENCE_BREAK = -1
NO_PAIRS_MESSAGE = "no sentence holds two different known words; give longer sentences or, for little text, sample=0"
_MIN_NOISE_TABLE_LENGTH = 1 << 12  # so that a tiny vocabulary still gets its shares right


class EncodedBatch(NamedTuple):
    """A batch of the corpus, without its unknown words and the tokens that subsampling dropped."""

    words: IntArray  # word numbers, with SENTENCE_BREAK before and after each sentence
    tokens_read: int  # the length of the batch before any were dropped


@dataclass(frozen=True)
class Vocabulary:
    """Words, numbered by their position, with counts of at least 1."""

    words: list[Key]
    counts: IntArray | FloatArray

    def __len__(self) -> int:
        return len(self.words)

    def keep_probabilities(self, sample: float) -> FloatArray:
        """Return the probability that a token of each word survives word2vec's subsampling."""
        if sample == 0:
            return np.ones(len(self))
        threshold = sample * self.counts.sum() if sample < 1 else sample
        ratios = threshold / self.counts
        return np.minimum(1, np.sqrt(ratios) + ratios)

    def noise_table(self, power: float, random: np.random.Generator) -> IntArray:
        """Return a table to draw negatives from, with each word in proportion to count ** power.

        The shares are rounded at random, so a word too rare for one entry is in some tables.
        """
        length = max(_MIN_NOISE_TABLE_LENGTH, 4 * len(self))
        cumulative_weights = np.cumsum(self.counts**power)
        spacing = cumulative_weights[-1] / length
        positions = (np.arange(length) + random.random()) * spacing
        return np.searchsorted(cumulative_weights[:-1], positions).astype(np.int32)

    def encode(self, corpus: Corpus, sample: float, random: np.random.Generator) -> Iterator[EncodedBatch]:
        """Make one pass over the corpus, and subsample its frequent words."""
        number_of = {word: number for number, word in enumerate(self.words)}
        unknown = len(self)
        # The two further entries drop every unknown word, and keep every break, whose number is -1.
        keep_probabilities = np.append(self.keep_probabilities(sample), [0, 1])
        for tokens, sentence_ends in corpus.batches():
            with _explaining_unhashable_tokens():
                lookups = map(number_of.get, tokens, repeat(unknown))
                numbers = np.fromiter(lookups, np.int32, count=len(tokens))
            numbers = np.insert(numbers, [0, *sentence_ends], SENTENCE_BREAK)
            is_kept = random.random(len(numbers)) < keep_probabilities[numbers]
            yield EncodedBatch(numbers[is_kept], tokens_read=len(tokens))


def count_words(corpus: Corpus, min_count: int) -> tuple[Vocabulary, int]:
    """Return the words that occur often enough, most frequent first, and the number of all tokens."""
    counter: Counter[Key] = Counter()
    for batch in corpus.batches():
        with _explaining_unhashable_tokens():
            counter.update(batch.tokens)

    ranked = counter.most_common()  # ties keep the corpus's order
    for word, _ in ranked:
        if is_missing(word):
            raise ValueError(f"{corpus.name} has {brief(word)} for a token; leave missing values out")
    kept = {word: count for word, count in ranked if count >= min_count}
    if len(kept) < 2:
        advice = "lower min_count or give more text" if len(ranked) > 1 else "give more text"
        raise ValueError(f"fewer than two words occur min_count={min_count} times in {corpus.name}; {advice}")

    token_count = counter.total()
    logger.info("kept %d of %d words, from %d tokens", len(kept), len(ranked), token_count)
    counts = np.array(list(kept.values()), np.int64)
    return Vocabulary(list(kept), counts), token_count


@contextlib.contextmanager
def _explaining_unhashable_tokens() -> Iterator[None]:
    try:
        yield
    except TypeError as error:
        raise ValueError(f"each token must be a string or other key, and one is not: {error}") from None
