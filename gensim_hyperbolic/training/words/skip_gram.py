"""Skip-gram's epochs: threads take turns to read the corpus, and train side by side."""

import threading
from collections.abc import Iterator

import numpy as np

from ...core import kernels
from ...core.threads import ThreadPool
from ..state import State
from .corpus import Corpus
from .vocabulary import NO_PAIRS
from .word_method import MAX_NORM, WORD_CHUNK, WordMethod, WordSettings, new_seed

_NOISE_POWER = 0.75  # word2vec's
_LEAST_RATE = 0.002  # times alpha, so that the end of the corpus still counts
_STEPS_PER_RUN = 8  # of the rate, which would otherwise hardly fall in a short corpus
_TURNS = 256  # chunks that each thread takes before all meet again

Chunk = tuple[np.ndarray, int, int, float, int]  # the kernel's arguments


class SkipGram(WordMethod):
    FIRST_NORM, WORD_STATE = 0.01, ("bias",)  # near the origin, where words pass each other freely

    def __init__(self, state: State, corpus: Corpus, settings: WordSettings, tokens: int | None) -> None:
        super().__init__(state, corpus, settings, tokens)
        self._tokens = tokens or sum(len(run) for run, _ in corpus.batches())  # by which the rate falls

    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        settings, random = self.settings, self.epoch_random()
        noise = self.vocabulary.noise(_NOISE_POWER, random)
        shared = self.points, self.word_state[:, 0], noise, settings.window, settings.negative, MAX_NORM
        steppers = [kernels.active.SkipGram(*shared) for _ in range(settings.workers)]
        chunks, reading = self._chunks(random, alpha, start, stop), threading.Lock()

        def take_turn(worker: int, _: int) -> tuple[float, int] | None:
            with reading:
                chunk = next(chunks, None)
            return chunk and steppers[worker].train(*chunk)

        totals, results = np.zeros(2), list[tuple[float, int] | None]()
        while None not in results:
            results = pool.run(take_turn, [range(_TURNS)] * settings.workers)
            totals += np.sum([result for result in results if result], axis=0)
        loss, contexts = totals
        if not contexts:
            raise ValueError(NO_PAIRS)
        return float(loss / contexts)

    def _chunks(self, random: np.random.Generator, alpha: float, start: float, stop: float) -> Iterator[Chunk]:
        settings, done = self.settings, 0
        cost = 2 * settings.window * (1 + settings.negative) * self.points.shape[1]
        for run, read in self.vocabulary.runs(self.corpus, settings.sample, random):
            length = 1 + min(int(WORD_CHUNK / cost), len(run) // _STEPS_PER_RUN)
            seed = new_seed(random)
            for first in range(0, len(run), length):
                time = start + (stop - start) * min(1, (done + read * first / len(run)) / self._tokens)
                yield run, first, min(len(run), first + length), alpha * max(_LEAST_RATE, 1 - time), seed
            done += read
