"""The models of text."""

import logging
import os
import warnings
from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

from ..core.checks import whole_number
from ..core.spaces import BALL
from ..keyedvectors import PoincareKeyedVectors, from_arrays
from ..training.arguments import MOST_DIMENSIONS
from ..training.state import State
from ..training.words.adagrad import Glove
from ..training.words.cooccurrence import MAX_PAIRS
from ..training.words.corpus import Corpus
from ..training.words.skip_gram import SkipGram
from ..training.words.vocabulary import count_words
from ..training.words.word_method import WordMethod
from .base import Model, explaining_memory

logger = logging.getLogger(__name__)
Text = TypeVar("Text", bound="WordModel")


class WordModel(Model):
    _METHOD: ClassVar[type[WordMethod]]
    epochs: int

    def __init__(self, sentences: Any, corpus_file: Any, vector_size: int, seed: int | None, callbacks: Any) -> None:
        """The other arguments are attributes by now."""
        super().__init__(seed, callbacks)
        self._state = State(PoincareKeyedVectors(whole_number("vector_size", vector_size, 2, MOST_DIMENSIONS)))
        self.corpus_count = self.corpus_total_words = 0
        self._METHOD.settings_of(self)
        if sentences is not None or corpus_file is not None:
            corpus = Corpus(sentences, corpus_file)
            self._build_vocab(corpus)
            self._train(corpus, self.corpus_total_words, self.epochs, None)

    def build_vocab(self, corpus_iterable: Any = None, corpus_file: str | os.PathLike | None = None) -> None:
        """Count the words, and give each a point near the origin. Any earlier vectors are dropped."""
        corpus = Corpus(corpus_iterable, corpus_file)
        if self.losses:
            warnings.warn("build_vocab resets all trained vectors; to go on with more text, call train", stacklevel=2)
        with self._turn:
            self._build_vocab(corpus)

    def _build_vocab(self, corpus: Corpus) -> None:
        settings = self._METHOD.settings_of(self)
        vocabulary, self.corpus_total_words = count_words(corpus, settings.min_count)
        with explaining_memory(len(vocabulary), settings.size, 0):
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
        with self._turn:
            self._train(Corpus(corpus_iterable, corpus_file), tokens, epochs, callbacks)
        return self

    def _train(self, corpus: Corpus, tokens: int | None, epochs: int, callbacks: Sequence[Any] | None) -> None:
        settings = self._METHOD.settings_of(self)
        if (self.kv.vectors.shape, self.kv.space) != ((len(self.kv), settings.size), BALL):
            raise ValueError(f"the model's vectors must stay a point of the {settings.size}-ball for each word")
        self.kv.check_points()
        logger.info("training %d words in %d dimensions for %d epochs", len(self.kv), settings.size, epochs)
        with explaining_memory(len(self.kv), settings.size, 0):
            self._run(lambda: self._METHOD(self._state, corpus, settings, tokens), epochs, callbacks)


class HyperbolicWord2Vec(WordModel):
    """Skip-gram with negative sampling in hyperbolic space, after Leimeister and Wilson (2018).

    Given a corpus it builds its vocabulary and trains at once, as gensim's `Word2Vec` does.

    Args:
        sentences: lists of tokens, in anything that can be read several times.
        corpus_file: in their place, a UTF-8 file with a sentence on each line and white space between tokens.
        vector_size: the number of dimensions, from 2.
        alpha: the first learning rate, which falls in a straight line.
        window: each word is paired with this many on either side.
        min_count: rarer words are left out.
        sample: thins out words with more than this share of the tokens; from 1 up, with more than this count.
        negative: words drawn as noise for each pair.
        workers: threads. With one, a seed always gives the same vectors.
        epochs: passes over the corpus.
        callbacks: gensim `CallbackAny2Vec` objects. They are not saved.

    Attributes:
        wv: the `PoincareKeyedVectors`. `kv` is an alias.
        corpus_count, corpus_total_words: the sentences and tokens from which the vocabulary was built.
    """

    _METHOD = SkipGram

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: str | os.PathLike | None = None,
        vector_size: int = 20,
        alpha: float = 0.03,
        window: int = 5,
        min_count: int = 5,
        *,
        sample: float = 1e-4,
        negative: int = 5,
        workers: int = 1,
        epochs: int = 5,
        seed: int | None = 0,
        callbacks: Sequence[Any] = (),
    ) -> None:
        self.alpha, self.window, self.min_count, self.sample = alpha, window, min_count, sample
        self.negative, self.workers, self.epochs = negative, workers, epochs
        super().__init__(sentences, corpus_file, vector_size, seed, callbacks)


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
