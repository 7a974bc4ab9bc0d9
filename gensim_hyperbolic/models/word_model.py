"""What the models of text share: the vocabulary, and their way into training."""

import logging
import os
import warnings
from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

from ..core.checks import whole_number
from ..core.spaces import BALL
from ..keyedvectors import PoincareKeyedVectors, from_arrays
from ..keyedvectors.access import check_points, space_of
from ..training.arguments import MOST_DIMENSIONS
from ..training.state import State
from ..training.words.corpus import Corpus
from ..training.words.vocabulary import count_words
from ..training.words.word_method import WordMethod
from ..training.words.word_settings import WordSettings
from .base import Model

logger = logging.getLogger(__name__)
Text = TypeVar("Text", bound="WordModel")


class WordModel(Model):
    _METHOD: ClassVar[Any]
    epochs: int

    def __init__(self, sentences: Any, corpus_file: Any, vector_size: int, seed: int | None, callbacks: Any) -> None:
        """The other arguments are attributes by now."""
        super().__init__(seed, callbacks)
        self._state = State(PoincareKeyedVectors(whole_number("vector_size", vector_size, 2, MOST_DIMENSIONS)))
        self.corpus_count = self.corpus_total_words = 0
        self._settings()
        if sentences is not None or corpus_file is not None:
            corpus = Corpus(sentences, corpus_file)
            self._build_vocab(corpus)
            self._train(corpus, self.corpus_total_words, self.epochs, None)

    def _settings(self) -> WordSettings:
        return WordSettings.of(self, self._METHOD.FEWEST_NEGATIVES)

    def _method(self, corpus: Corpus, settings: WordSettings, tokens: int | None) -> WordMethod:
        return self._METHOD(self._state, corpus, settings, tokens)

    def build_vocab(self, corpus_iterable: Any = None, corpus_file: str | os.PathLike | None = None) -> None:
        """Count the words, and give each a point near the origin. Any earlier vectors are dropped."""
        corpus = Corpus(corpus_iterable, corpus_file)
        if self.losses:
            warnings.warn("build_vocab resets all trained vectors; to go on with more text, call train", stacklevel=2)
        self._build_vocab(corpus)

    def _build_vocab(self, corpus: Corpus) -> None:
        settings = self._settings()
        vocabulary, self.corpus_total_words = count_words(corpus, settings.min_count)
        points = self._METHOD.first_points(len(vocabulary), settings)
        self._state = State(from_arrays(vocabulary.words, points))
        self.kv.expandos["count"], self.corpus_count = vocabulary.counts, corpus.sentence_count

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
        tokens = None if total_words is None else whole_number("total_words", total_words, 1)
        epochs = whole_number("epochs", self.epochs if epochs is None else epochs, 0)
        self._train(Corpus(corpus_iterable, corpus_file), tokens, epochs, callbacks)
        return self

    def _train(self, corpus: Corpus, tokens: int | None, epochs: int, callbacks: Sequence[Any] | None) -> None:
        settings = self._settings()
        if (self.kv.vectors.shape, space_of(self.kv)) != ((len(self.kv), settings.size), BALL):
            raise ValueError(f"the model's vectors must stay a point of the {settings.size}-ball for each word")
        check_points(self.kv)
        logger.info("training %d words in %d dimensions for %d epochs", len(self.kv), settings.size, epochs)
        self._run(lambda: self._method(corpus, settings, tokens), epochs, callbacks)
