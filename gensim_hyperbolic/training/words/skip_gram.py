"""Skip-gram's epochs: threads take turns to read the corpus, and train side by side."""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core import kernels
from ...core.aliases import IntArray
from ...core.threads import ThreadPool
from ..state import State
from .corpus import Corpus
from .vocabulary import NO_PAIRS_MESSAGE
from .word_trainer import CHUNK_COST, MAX_NORM, WordSettings, WordTrainer, new_seed

_NOISE_POWER = 0.75  # word2vec's
_MIN_RATE = 0.002  # times alpha, so that the end of the corpus still counts
_CHUNKS_PER_BATCH = 8  # at least; the rate falls between chunks, and must fall in a short corpus too
_CHUNKS_PER_ROUND = 256  # each thread takes this many before all meet again


class _Chunk(NamedTuple):
    """The work for one call of the kernel: `words[start:stop]` are the centres of its windows."""

    words: IntArray
    start: int
    stop: int
    rate: float
    seed: int


class SkipGram(WordTrainer):
    """Skip-gram with negative sampling, by Riemannian SGD."""

    INITIAL_NORM = 0.01  # near the origin, where words pass each other freely
    ATTRIBUTES = ("bias",)

    def __init__(self, state: State, settings: WordSettings, corpus: Corpus, token_count: int | None) -> None:
        """The schedule needs the length of the corpus. Without `token_count`, one more pass counts it."""
        super().__init__(state, settings)
        if token_count is None:
            token_count = sum(len(batch.tokens) for batch in corpus.batches())
        self._corpus = corpus
        self._token_count = token_count

    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        settings = self.settings
        random = self.epoch_random()
        noise = self.vocabulary.noise_table(_NOISE_POWER, random)
        biases = self.word_state[:, 0]
        trainers = [
            kernels.active.SkipGram(self.points, biases, noise, settings.window, settings.negative, MAX_NORM)
            for _ in range(settings.workers)
        ]
        chunks = self._chunks(random, alpha, start, stop)
        reading = threading.Lock()

        def train_next_chunk(worker: int, _: int) -> tuple[float, int] | None:
            """Return the chunk's loss and its number of pairs, or None at the end of the corpus."""
            with reading:
                chunk = next(chunks, None)
            if chunk is None:
                return None
            return trainers[worker].train(chunk.words, chunk.start, chunk.stop, chunk.rate, chunk.seed)

        # The pool needs each thread's share in advance, and the number of chunks is not known.
        # So the threads work in rounds until one of them finds no chunk.
        shares = [range(_CHUNKS_PER_ROUND) for _ in trainers]
        totals = np.zeros(2)
        while True:
            results = pool.run(train_next_chunk, shares)
            totals += np.sum([result for result in results if result is not None], axis=0)
            if None in results:
                break

        loss, pair_count = totals
        if pair_count == 0:
            raise ValueError(NO_PAIRS_MESSAGE)
        return float(loss / pair_count)

    def _chunks(self, random: np.random.Generator, alpha: float, start: float, stop: float) -> Iterator[_Chunk]:
        """Make one pass, with a rate that follows the schedule from `start` to `stop`."""
        settings = self.settings
        cost_per_word = 2 * settings.window * (1 + settings.negative) * self.points.shape[1]
        tokens_done = 0
        for words, tokens_read in self.vocabulary.encode(self._corpus, settings.sample, random):
            length = 1 + min(int(CHUNK_COST / cost_per_word), len(words) // _CHUNKS_PER_BATCH)
            seed = new_seed(random)
            for first in range(0, len(words), length):
                tokens_before = tokens_done + tokens_read * first / len(words)
                share_of_epoch = min(1, tokens_before / self._token_count)
                progress = start + (stop - start) * share_of_epoch
                rate = alpha * max(_MIN_RATE, 1 - progress)
                yield _Chunk(words, first, min(len(words), first + length), rate, seed)
            tokens_done += tokens_read
