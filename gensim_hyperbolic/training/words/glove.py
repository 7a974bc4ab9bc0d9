"""GloVe's epochs: count the corpus once, then fit the counts by Riemannian AdaGrad."""

import math
from dataclasses import dataclass

import numpy as np

from ...core import kernels
from ...core.threads import ThreadPool
from ..state import State
from .cooccurrence import count_cooccurrences
from .corpus import Corpus
from .word_trainer import CHUNK_COST, MAX_NORM, WordSettings, WordTrainer, new_seed

H_FUNCTIONS = ("square", "cosh_square")

_FULL_WEIGHT_COUNT = 10.0  # a rarer pair is noisy, so it weighs less, as in GloVe
_WEIGHT_POWER = 0.75  # GloVe's
_MAX_CHUNK_LENGTH = 1 << 16  # pairs; chunks are shuffled, so there must be many

# In a small corpus most pairs are never seen, and fitting only the others leaves all rare words in
# a heap. So the predicted count of randomly drawn pairs is kept below a ceiling.
_LOG_CEILING = -4.0  # well below the logarithm of any count that was seen
_CEILING_WEIGHT = 0.1  # small, as a drawn pair may be one that does occur
_NOISE_POWER = 0.5  # flatter than word2vec's, since it is the rare words that heap up


@dataclass(frozen=True)
class GloveSettings(WordSettings):
    """The further arguments of `PoincareGloVe`, checked."""

    h: str
    max_pairs: int


class Glove(WordTrainer):
    """Weighted least squares on the logarithms of co-occurrence counts."""

    INITIAL_NORM = 0.1  # d^2 has no slope where all points coincide
    ATTRIBUTES = ("bias", "point_gradient_squares", "bias_gradient_squares")

    settings: GloveSettings

    def __init__(self, state: State, settings: GloveSettings, corpus: Corpus) -> None:
        super().__init__(state, settings)
        random = np.random.default_rng(settings.seed)
        table_seed = new_seed(random)
        batches = self.vocabulary.encode(corpus, settings.sample, random)
        self._pairs, counts = count_cooccurrences(batches, settings.window, settings.max_pairs, table_seed)
        self._log_counts = np.log(counts)
        self._weights = np.minimum(1, counts / _FULL_WEIGHT_COUNT) ** _WEIGHT_POWER

    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        """Fit each pair once. AdaGrad lowers its own rate, so the schedule is not used."""
        settings = self.settings
        random = self.epoch_random()
        noise = self.vocabulary.noise_table(_NOISE_POWER, random)

        cost_per_pair = 4 * (1 + 2 * settings.negative) * self.points.shape[1]
        length = min(_MAX_CHUNK_LENGTH, math.ceil(CHUNK_COST / cost_per_pair))
        chunk_starts = random.permutation(np.arange(0, len(self._pairs), length)).tolist()
        workers = min(settings.workers, len(chunk_starts))
        shares = [chunk_starts[worker::workers] for worker in range(workers)]

        seed = new_seed(random)
        uses_cosh = settings.h == "cosh_square"
        trainers = [
            kernels.active.Glove(self.points, self.word_state, noise, settings.negative, uses_cosh, alpha, MAX_NORM)
            for _ in range(workers)
        ]

        def train_chunk(worker: int, chunk_start: int) -> float:
            chunk = slice(chunk_start, chunk_start + length)
            return trainers[worker].train(
                self._pairs[chunk],
                self._log_counts[chunk],
                self._weights[chunk],
                _LOG_CEILING,
                _CEILING_WEIGHT,
                seed + chunk_start,
            )

        return sum(pool.run(train_chunk, shares)) / len(self._pairs)
