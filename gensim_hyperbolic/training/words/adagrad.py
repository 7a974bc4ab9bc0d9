"""GloVe's epochs: count the corpus once, then fit the counts."""

import math

import numpy as np

from ...core import kernels
from ...core.threads import Crew
from ...keyedvectors import PoincareKeyedVectors
from .cooccurrence import count_cooccurrences
from .corpus import Corpus
from .word_method import LARGEST_CHUNK, TextTrainer, new_seed
from .word_settings import RIM, TextSettings

HEIGHTS = ("square", "cosh_square")

_FULL_WEIGHT = 10.0  # a pair counted less than this has the weight (count / this) ** 0.75
# In a small corpus most pairs are never seen, and fitting only the others leaves all rare words in a heap. So drawn
# pairs are kept below a small count.
_CEILING = -4.0  # its logarithm
_CEILING_WEIGHT = 0.1
_NOISE_POWER = 0.5
_LONGEST_CHUNK = 1 << 16  # pairs


class GloveTrainer(TextTrainer):
    TALLIES = ("bias", "point_gradient_squares", "bias_gradient_squares")

    def __init__(
        self, kv: PoincareKeyedVectors, corpus: Corpus, settings: TextSettings, h: str, max_pairs: int
    ) -> None:
        super().__init__(kv, corpus, settings)
        self._by_cosh = h == "cosh_square"
        random = np.random.default_rng(settings.seed)
        runs = self.vocabulary.runs(corpus, settings.sample, random)
        self._pairs, counts = count_cooccurrences(runs, settings.window, max_pairs, new_seed(random))
        self._targets, self._weights = np.log(counts), np.minimum(1, counts / _FULL_WEIGHT) ** 0.75

    def epoch(self, crew: Crew, random: np.random.Generator, start: float, stop: float) -> float:
        settings, noise = self.settings, self.vocabulary.noise(_NOISE_POWER, random)
        cost = 4 * (1 + 2 * settings.negative) * self.points.shape[1]
        length = min(_LONGEST_CHUNK, math.ceil(LARGEST_CHUNK / cost))
        firsts = random.permutation(np.arange(0, len(self._pairs), length)).tolist()
        workers, seed = min(settings.workers, len(firsts)), new_seed(random)
        shared = self.points, self.tallies, noise, settings.negative, self._by_cosh, settings.alpha, RIM
        steppers = [kernels.active.Glove(*shared) for _ in range(workers)]

        def fit(worker: int, first: int) -> float:
            samples = (array[first : first + length] for array in (self._pairs, self._targets, self._weights))
            return steppers[worker].train(*samples, _CEILING, _CEILING_WEIGHT, seed + first)

        return sum(crew.run(fit, [firsts[worker::workers] for worker in range(workers)])) / len(self._pairs)
