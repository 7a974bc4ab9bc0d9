"""Counts a corpus's words, and turns it into runs of their numbers."""

import contextlib
import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from ...core.checks import brief
from ...core.keys import Key, is_missing
from .corpus import Corpus

logger = logging.getLogger(__name__)
BREAK = -1  # before and after each sentence of a run
NO_PAIRS = "no sentence holds two different known words; give longer sentences or, for little text, sample=0"
_SHORTEST_NOISE = 1 << 12  # so that a tiny vocabulary still gets its shares right


@contextlib.contextmanager
def _hashing_tokens() -> Iterator[None]:
    try:
        yield
    except TypeError as error:
        raise ValueError(f"each token must be a string or other key, and one is not: {error}") from None


def count_words(corpus: Corpus, min_count: int) -> tuple["Vocabulary", int]:
    """The words that occur often enough, most frequent first, and the number of all tokens."""
    counter: Counter[Key] = Counter()
    for tokens, _ in corpus.batches():
        with _hashing_tokens():
            counter.update(tokens)
    ranked = counter.most_common()  # ties keep the corpus's order
    for word, _ in ranked:
        if is_missing(word):
            raise ValueError(f"{corpus.name} has {brief(word)} for a token; leave missing values out")
    kept = {word: count for word, count in ranked if count >= min_count}
    if len(kept) < 2:
        advice = "lower min_count or give more text" if len(ranked) > 1 else "give more text"
        raise ValueError(f"fewer than two words occur min_count={min_count} times in {corpus.name}; {advice}")
    logger.info("kept %d of %d words, from %d tokens", len(kept), len(ranked), counter.total())
    return Vocabulary(list(kept), np.array(list(kept.values()), np.int64)), counter.total()


@dataclass(frozen=True)
class Vocabulary:
    """Words, numbered by their place, with counts of at least 1."""

    words: list[Key]
    counts: np.ndarray

    def __len__(self) -> int:
        return len(self.words)

    def survival(self, sample: float) -> np.ndarray:
        """The chance that a token of each word is kept, by word2vec's rule. A `sample` of 0 keeps all."""
        if not sample:
            return np.ones(len(self))
        ratios = (sample * self.counts.sum() if sample < 1 else sample) / self.counts
        return np.minimum(1, np.sqrt(ratios) + ratios)

    def noise(self, power: float, random: np.random.Generator) -> np.ndarray:
        """A table to draw from, with each word in proportion to count ** power. Shares are rounded at random."""
        totals, length = np.cumsum(self.counts**power), max(_SHORTEST_NOISE, 4 * len(self))
        marks = (np.arange(length) + random.random()) * (totals[-1] / length)
        return np.searchsorted(totals[:-1], marks).astype(np.int32)

    def runs(self, corpus: Corpus, sample: float, random: np.random.Generator) -> Iterator[tuple[np.ndarray, int]]:
        """One pass, as the numbers of the tokens that are kept, each run with the count of tokens read for it."""
        number_of = dict(zip(self.words, range(len(self)), strict=True))
        unknown = len(self)
        chances = np.append(self.survival(sample), [0, 1])  # and those of `unknown` and BREAK
        for tokens, ends in corpus.batches():
            with _hashing_tokens():
                numbers = np.fromiter(map(number_of.get, tokens, repeat(unknown)), np.int32, len(tokens))
            run = np.insert(numbers, [0, *ends], BREAK)
            yield run[random.random(len(run)) < chances[run]], len(tokens)
