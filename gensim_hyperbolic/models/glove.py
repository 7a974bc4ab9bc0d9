"""GloVe in the Poincaré ball."""

import os
from collections.abc import Sequence
from typing import Any

from ..core.checks import one_of
from ..training.words.adagrad import H_FUNCTIONS, Glove
from ..training.words.cooccurrence import MAX_PAIRS, checked_max_pairs
from ..training.words.corpus import Corpus
from ..training.words.word_settings import WordSettings
from .word_model import WordModel


class PoincareGloVe(WordModel):
    """Fits the logarithms of co-occurrence counts with two biases less h(distance), after Tifrea et al. (2019).

    It is used as `HyperbolicWord2Vec` is. Each call of `train` counts its corpus; the counts are not saved.

    Args:
        alpha: the rate of Riemannian AdaGrad.
        negative: for each word of a counted pair, words drawn to be kept apart from it. 0 fits the counts alone.
        h: "square" for d^2, or "cosh_square" for cosh^2 d.
        max_pairs: the most pairs of words counted at once, at up to 48 bytes each. Past it the rarest are forgotten.
    """

    _METHOD = Glove

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: str | os.PathLike | None = None,
        vector_size: int = 20,
        alpha: float = 1.0,
        window: int = 5,
        min_count: int = 5,
        *,
        sample: float = 1e-4,
        negative: int = 1,
        h: str = "square",
        max_pairs: int = MAX_PAIRS,
        workers: int = 1,
        epochs: int = 5,
        seed: int | None = 0,
        callbacks: Sequence[Any] = (),
    ) -> None:
        self.alpha, self.window, self.min_count, self.sample = alpha, window, min_count, sample
        self.negative, self.h, self.max_pairs, self.workers, self.epochs = negative, h, max_pairs, workers, epochs
        super().__init__(sentences, corpus_file, vector_size, seed, callbacks)

    def _settings(self) -> WordSettings:
        settings = super()._settings()
        one_of("h", self.h, H_FUNCTIONS)
        checked_max_pairs(self.max_pairs, settings.window)
        return settings

    def _method(self, corpus: Corpus, settings: WordSettings, tokens: int | None) -> Glove:
        return Glove(self._state, corpus, settings, self.h, int(self.max_pairs))
