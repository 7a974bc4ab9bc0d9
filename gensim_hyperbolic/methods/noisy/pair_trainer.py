"""Fits the points, and two biases for each node, to pairs that are drawn by their counts."""

import numpy as np

from ...core import ball, kernels
from ...core.aliases import FloatArray
from ...core.threads import LARGEST_CHUNK, ThreadPool
from ...training.arguments import Settings
from ...training.loop import Trainer
from ...training.state import State
from .counts import CountedPairs, PairSampler

_BIASES = "biases"  # in `State.optimiser`
_FEWEST_DRAWS = 2000  # in an epoch, so that a few pairs are still fitted well
_LARGEST_DRAW = 20_000  # pairs at one learning rate; fewer are not worth a thread


def biases_of(state: State) -> FloatArray:
    """Return a copy of each node's biases, as a child and as a parent."""
    return np.array(state.optimiser.get(_BIASES, np.zeros((len(state.nodes), 2))), np.float64)


class PairTrainer(Trainer):
    """The workers share the points without locks, as in word2vec. cython_src/noisy.pxi has the loss."""

    def __init__(self, state: State, graph: CountedPairs, settings: Settings) -> None:
        self.state = state
        self._settings = settings
        self._sampler = PairSampler(graph)
        self._points = kernels.padded_rows(state.points(), settings.space.is_flat)
        self._biases = biases_of(state)

        draw_count = max(_FEWEST_DRAWS, len(graph.given.targets))
        numbers_for_a_draw = (1 + settings.negative) * self._points.shape[1]
        largest_draw = min(_LARGEST_DRAW, LARGEST_CHUNK / numbers_for_a_draw)
        self._chunk_count = int(np.ceil(draw_count / largest_draw))
        self._chunk_size = int(np.ceil(draw_count / self._chunk_count))
        self.workers = min(settings.workers, self._chunk_count)

    def burn_in(self, pool: ThreadPool) -> None:
        if self.state.burnt_in:
            return
        for _ in range(self._settings.burn_in):
            self.epoch(pool, self._settings.burn_in_alpha, start=0, stop=0)
        self.state.burnt_in = True

    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        settings = self._settings
        self.state.passes += 1
        seed = settings.seed_for(self.state.passes)
        is_frozen = self.state.frozen.astype(np.uint8)

        def fit_chunk(worker: int, chunk: int) -> float:
            draws = self._sampler.draw(self._chunk_size, settings.negative, np.random.default_rng([seed, chunk]))
            progress = start + (stop - start) * chunk / self._chunk_count
            rate = alpha * (1 - progress)
            return kernels.active.fit_noisy_pairs(
                self._points, self._biases, is_frozen, draws, rate, settings.max_norm, settings.space.is_flat
            )

        shares = [range(worker, self._chunk_count, self.workers) for worker in range(self.workers)]
        return sum(pool.run(fit_chunk, shares)) / (self._chunk_count * self._chunk_size)

    def write_back(self) -> None:
        state = self.state
        is_free = ~state.frozen
        points = self._points[is_free, : self._settings.size]
        if not self._settings.space.is_flat:  # two workers may have written parts of one point
            points = ball.clipped(points, self._settings.max_norm)
        state.kv.writable_vectors()[state.rows()[is_free]] = points
        state.kv.scale = None  # if another method left path lengths, they are gone
        state.optimiser = state.optimiser | {_BIASES: self._biases.copy()}
