"""What the models of text share: the vocabulary, and the epochs."""

import logging
import os
import secrets
import warnings
from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

import numpy as np

from ..core import search
from ..core.checks import whole_number
from ..core.threads import Crew
from ..keyedvectors import PoincareKeyedVectors
from ..training.words.corpus import Corpus
from ..training.words.vocabulary import count_words
from ..training.words.word_method import TextTrainer
from ..training.words.word_settings import TextSettings, checked_size
from .base import Model

logger = logging.getLogger(__name__)
Text = TypeVar("Text", bound="TextModel")


class TextModel(Model):
    _FEWEST_NEGATIVES: ClassVar[int]
    _FIRST_NORM: ClassVar[float]  # about that of each point in the random start
    epochs: int

    def _begin(self, sentences: Any, corpus_file: Any, vector_size: int, seed: int | None, callbacks: Any) -> None:
        """Finish `__init__`, once the other arguments are attributes."""
        self.kv = PoincareKeyedVectors(checked_size(vector_size))
        self.seed = secrets.randbits(32) if seed is None else seed
        self.callbacks = self._checked_callbacks(callbacks)
        self.corpus_count = self.corpus_total_words = 0
        self._losses: list[float] = []
        self._settings()
        if sentences is not None or corpus_file is not None:
            corpus = Corpus(sentences, corpus_file)
            self._build_vocab(corpus)
            self._train(corpus, self.corpus_total_words, self.epochs, self.callbacks)

    @property
    def losses(self) -> list[float]:
        """The mean loss of a pair of words in each epoch so far."""
        return self._losses

    def _settings(self) -> TextSettings:
        return TextSettings.of(self, self._FEWEST_NEGATIVES)

    def _trainer(self, corpus: Corpus, settings: TextSettings, tokens: int | None) -> TextTrainer:
        raise NotImplementedError

    def build_vocab(self, corpus_iterable: Any = None, corpus_file: str | os.PathLike | None = None) -> None:
        """Count the words, and give each a point near the origin. Any earlier vectors are dropped."""
        corpus = Corpus(corpus_iterable, corpus_file)
        if self._losses:
            warnings.warn("build_vocab resets all trained vectors; to go on with more text, call train", stacklevel=2)
        self._build_vocab(corpus)

    def _build_vocab(self, corpus: Corpus) -> None:
        settings = self._settings()
        vocabulary, self.corpus_total_words = count_words(corpus, settings.min_count)
        points = np.random.default_rng(settings.seed).uniform(-1, 1, (len(vocabulary), settings.size))
        self.kv = PoincareKeyedVectors._of(vocabulary.words, points * self._FIRST_NORM * (3 / settings.size) ** 0.5)
        self.kv.expandos["count"] = vocabulary.counts
        self.corpus_count, self._losses = corpus.sentence_count, []

    def train(
        self: Text,
        corpus_iterable: Any = None,
        corpus_file: str | os.PathLike | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        *,
        callbacks: Sequence[Any] | None = None,
    ) -> Text:
        """Train on the known words of a corpus, going on from any earlier call, and return the model.

        Ctrl-C leaves it usable. `epochs` and `callbacks` replace the model's for this call. `total_words`, the
        length of the corpus, saves skip-gram a pass. gensim's `total_examples` has no effect.
        """
        if len(self.kv) < 2:
            raise ValueError("the model has no vocabulary; call build_vocab first")
        self._train(
            Corpus(corpus_iterable, corpus_file),
            None if total_words is None else whole_number("total_words", total_words, 1),
            whole_number("epochs", self.epochs if epochs is None else epochs, 0),
            self.callbacks if callbacks is None else self._checked_callbacks(callbacks),
        )
        return self

    def _train(self, corpus: Corpus, tokens: int | None, epochs: int, callbacks: Sequence[Any]) -> None:
        settings = self._settings()
        if self.kv.vectors.shape != (len(self.kv), settings.size) or self.kv._flat:
            raise ValueError(f"the model's vectors must stay a point of the {settings.size}-ball for each word")
        with self.kv._naming_keys():
            search.rooms(self.kv.vectors, False)
        trainer = self._trainer(corpus, settings, tokens)
        logger.info("training %d words in %d dimensions for %d epochs", len(self.kv), settings.size, epochs)
        self._notify(callbacks, "on_train_begin")
        # A later call takes up the tail of a schedule as long as all calls together, so it never starts afresh.
        first, total = len(self._losses), len(self._losses) + epochs
        try:
            with Crew(settings.workers) as crew:
                for epoch in range(first, total):
                    self._notify(callbacks, "on_epoch_begin")
                    random = np.random.default_rng([settings.seed, epoch + 1])
                    self._losses.append(trainer.epoch(crew, random, epoch / total, (epoch + 1) / total))
                    logger.info("epoch %d of %d: loss %.4g", epoch + 1 - first, epochs, self._losses[-1])
                    if callbacks:
                        trainer.write_back(self.kv)
                        self._notify(callbacks, "on_epoch_end")
        finally:
            trainer.write_back(self.kv)
        self._notify(callbacks, "on_train_end")
