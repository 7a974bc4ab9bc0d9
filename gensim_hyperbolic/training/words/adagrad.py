"""GloVe's epochs: count the corpus once, then fit the counts."""

import math
from typing import Any

import numpy as np

from ...core import kernels
from ...core.checks import one_of
from ...core.threads import ThreadPool
from ..state import State
from .cooccurrence import checked_max_pairs, count_cooccurrences
from .corpus import Corpus
from .word_method import MAX_NORM, WORD_CHUNK, WordMethod, WordSettings, new_seed

H_FUNCTIONS = ("square", "cosh_square")

_FULL_WEIGHT = 10.0  # a rarer pair is noisy, so weighs (count / this) ** 0.75, as in GloVe
# In a small corpus most pairs are never seen, and fitting only the others leaves all rare words in a heap. So drawn
# pairs are kept below a small count.
_CEILING = -4.0  # its logarithm: well below that of any pair that was seen
_CEILING_WEIGHT = 0.1  # small, as a drawn pair may be one that does occur
_NOISE_POWER = 0.5  # flatter than word2vec's, since it is the rare words that heap up
_LONGEST_CHUNK = 1 << 16  # pairs; chunks are shuffled, so there must be many


class GloveSettings(WordSettings):
    def __init__(self, model: Any) -> None:
        super().__init__(model, fewest_negatives=0)
        self.by_cosh = one_of("h", model.h, H_FUNCTIONS) == "cosh_square"
        self.max_pairs = checked_max_pairs(model.max_pairs, self.window)


class Glove(WordMethod):
    settings_of, FIRST_NORM = GloveSettings, 0.1  # d^2 has no slope where all points coincide
    WORD_STATE = ("bias", "point_gradient_squares", "bias_gradient_squares")

    def __init__(self, state: State, corpus: Corpus, settings: GloveSettings, tokens: int | None) -> None:
        super().__init__(state, corpus, settings, tokens)
        random = np.random.default_rng(settings.seed)
        runs = self.vocabulary.runs(corpus, settings.sample, random)
        self._pairs, counts = count_cooccurrences(runs, settings.window, settings.max_pairs, new_seed(random))
        self._targets, self._weights = np.log(counts), np.minimum(1, counts / _FULL_WEIGHT) ** 0.75

    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        settings, random = self.settings, self.epoch_random()
        noise = self.vocabulary.noise(_NOISE_POWER, random)
        cost = 4 * (1 + 2 * settings.negative) * self.points.shape[1]
        length = min(_LONGEST_CHUNK, math.ceil(WORD_CHUNK / cost))
        firsts = random.permutation(np.arange(0, len(self._pairs), length)).tolist()
        workers, seed = min(settings.workers, len(firsts)), new_seed(random)
        shared = self.points, self.word_state, noise, settings.negative, settings.by_cosh, alpha, MAX_NORM
        steppers = [kernels.active.Glove(*shared) for _ in range(workers)]

        def fit(worker: int, first: int) -> float:
            samples = (array[first : first + length] for array in (self._pairs, self._targets, self._weights))
            return steppers[worker].train(*samples, _CEILING, _CEILING_WEIGHT, seed + first)

        return sum(pool.run(fit, [firsts[worker::workers] for worker in range(workers)])) / len(self._pairs)
