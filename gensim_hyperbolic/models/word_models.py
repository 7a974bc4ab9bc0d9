"""The models of text: skip-gram and GloVe in the Poincaré ball."""

import logging
import warnings
from abc import ABC, abstractmethod
from dataclasses import asdict
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from ..core.aliases import FilePath
from ..core.checks import brief, number_between, one_of, whole_number
from ..core.spaces import BALL
from ..core.threads import worker_count
from ..keyedvectors import PoincareKeyedVectors, from_arrays
from ..keyedvectors.whitening import Whitening
from ..training.arguments import MOST_DIMENSIONS
from ..training.loop import run_epochs
from ..training.progress import Callbacks
from ..training.state import State
from ..training.words.cooccurrence import DEFAULT_MAX_PAIRS, checked_max_pairs, checked_window
from ..training.words.corpus import Corpus, Sentences
from ..training.words.glove import H_FUNCTIONS, Glove, GloveSettings
from ..training.words.skip_gram import SkipGram
from ..training.words.vocabulary import count_words
from ..training.words.word_trainer import WordSettings, WordTrainer
from .base import Model, explaining_memory

if TYPE_CHECKING:
    from typing_extensions import Self

logger = logging.getLogger(__name__)
SettingsType = TypeVar("SettingsType", bound=WordSettings)

_MAX_NEGATIVE = 100  # bounds one word's step, and so the wait for Ctrl-C
_MAX_SAMPLE = 1e18  # more than any count


class WordModel(Model, ABC, Generic[SettingsType]):
    """The vocabulary and the training calls that the two word models share."""

    _TRAINER: ClassVar[type[WordTrainer]]

    # A subclass sets these before it calls `__init__`. Users may change them between calls.
    alpha: float
    window: int
    min_count: int
    sample: float
    negative: int
    workers: int | None
    epochs: int

    def __init__(
        self,
        sentences: Sentences | None,
        corpus_file: FilePath | None,
        vector_size: int,
        seed: int | None,
        callbacks: Callbacks,
    ) -> None:
        super().__init__(seed, callbacks)
        size = whole_number("vector_size", vector_size, 2, MOST_DIMENSIONS)
        self._state = State(PoincareKeyedVectors(size))
        self.corpus_count = 0
        self.corpus_total_words = 0
        self._checked_settings()  # so that a bad argument is refused now, even without a corpus
        if sentences is not None or corpus_file is not None:
            corpus = Corpus(sentences, corpus_file)
            self._build_vocab(corpus)
            self._train(corpus, self.corpus_total_words, self.epochs, callbacks=None)

    def build_vocab(self, corpus_iterable: Sentences | None = None, corpus_file: FilePath | None = None) -> None:
        """Count the words of a corpus, and give each a random point near the origin.

        Any earlier vectors are dropped, with a warning if they were trained.

        Args:
            corpus_iterable: The sentences, as for the constructor's `sentences`.
            corpus_file: A text file to read in their place.

        Raises:
            ValueError: If the corpus is one that the constructor refuses.
        """
        corpus = Corpus(corpus_iterable, corpus_file)
        if self.losses:
            warnings.warn("build_vocab resets all trained vectors; to go on with more text, call train", stacklevel=2)
        with self._lock:
            self._build_vocab(corpus)

    def train(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: FilePath | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        *,
        callbacks: Callbacks | None = None,
    ) -> "Self":
        """Train on a corpus, skipping the words that are not in the vocabulary.

        A second call continues from the first, at a lower learning rate. Ctrl-C stops training,
        and leaves the model usable.

        Args:
            corpus_iterable: The sentences, as for the constructor's `sentences`.
            corpus_file: A text file to read in their place.
            total_examples: Accepted as in gensim. It has no effect.
            total_words: The number of tokens in the corpus. It saves skip-gram one pass.
            epochs: The number of epochs for this call. The default is the model's.
            callbacks: The callbacks for this call. The default is the model's.

        Returns:
            The model itself.

        Raises:
            ValueError: If the model has no vocabulary, an argument is out of range, or no sentence
                holds two different known words.

        Example:
            >>> from gensim_hyperbolic import HyperbolicWord2Vec
            >>> sentences = [["hot", "tea"], ["cold", "milk"]] * 100
            >>> model = HyperbolicWord2Vec(vector_size=5, sample=0)
            >>> model.build_vocab(sentences)
            >>> len(model.train(sentences, epochs=3).losses)
            3
        """
        if len(self.kv) < 2:
            raise ValueError("the model has no vocabulary; call build_vocab first")
        if total_words is not None:
            total_words = whole_number("total_words", total_words, 1)
        if epochs is None:
            epochs = self.epochs
        epochs = whole_number("epochs", epochs, 0)
        with self._lock:
            self._train(Corpus(corpus_iterable, corpus_file), total_words, epochs, callbacks)
        return self

    @abstractmethod
    def _checked_settings(self) -> SettingsType:
        """Read the model's arguments as they are now, and refuse any that is out of range."""

    @abstractmethod
    def _make_trainer(self, settings: SettingsType, corpus: Corpus, token_count: int | None) -> WordTrainer:
        """Prepare one call of `train`. `token_count` is the length of the corpus, if it is known."""

    def _common_settings(self, min_negative: int) -> WordSettings:
        whole_number("epochs", self.epochs, 0)
        return WordSettings(
            size=self.vector_size,
            sample=_checked_sample(self.sample),
            workers=worker_count(self.workers),
            alpha=number_between("alpha", self.alpha, 0, 100),
            seed=whole_number("seed", self.seed, 0),
            window=checked_window(self.window),
            min_count=whole_number("min_count", self.min_count, 0),
            negative=whole_number("negative", self.negative, min_negative, _MAX_NEGATIVE),
        )

    def _build_vocab(self, corpus: Corpus) -> None:
        settings = self._checked_settings()
        vocabulary, token_count = count_words(corpus, settings.min_count)
        with explaining_memory(len(vocabulary), settings.size):
            points = self._TRAINER.initial_points(len(vocabulary), settings)
        self._state = State(from_arrays(vocabulary.words, points))
        self.kv.expandos["count"] = vocabulary.counts
        self.kv.whitening = Whitening.fit(points, vocabulary.counts)
        self.corpus_count = corpus.sentence_count
        self.corpus_total_words = token_count

    def _train(
        self,
        corpus: Corpus,
        token_count: int | None,
        epochs: int,
        callbacks: Callbacks | None,
    ) -> None:
        settings = self._checked_settings()
        word_count = len(self.kv)
        if self.kv.space != BALL or self.kv.vectors.shape != (word_count, settings.size):
            raise ValueError(f"the model's vectors must stay a point of the {settings.size}-ball for each word")
        self.kv.check_points()
        logger.info("training %d words in %d dimensions for %d epochs", word_count, settings.size, epochs)
        read_alpha = self._alpha_reader(self._checked_settings)
        with explaining_memory(word_count, settings.size), self._reporting(callbacks) as progress:
            run_epochs(partial(self._make_trainer, settings, corpus, token_count), epochs, read_alpha, progress)


class HyperbolicWord2Vec(WordModel[WordSettings]):
    """Skip-gram with negative sampling in hyperbolic space, after Leimeister and Wilson (2018).

    Given a corpus, the model builds its vocabulary and trains at once, as gensim's `Word2Vec` does.
    Without one, call `build_vocab` and then `train`. The corpus is streamed and is not saved.

    Each word has one point, as centre and as context, and a bias b that takes up its frequency.
    So a word's radius does not tell how general it is. Two words at the distance d score
    sigmoid(b(u) + b(v) - 8 log(1 + (cosh d - 1) / 8)).

    The vectors' `similarity` is a cosine, which agrees with people's ratings better than distance
    does. Their `most_similar` lists it, highest first.

    Unlike gensim's model, this one always uses the whole window. It has no CBOW, no hierarchical
    softmax and no `build_vocab(update=True)`.

    Args:
        sentences: Lists of tokens, in a list or any other object that can be iterated several
            times. Tokens are taken as they are, so lower the case and strip the punctuation first.
            A sentence of more than 20,000 tokens is cut into several.
        corpus_file: A file to read in place of `sentences`. It is UTF-8, with a sentence on each
            line and white space between tokens. It may be compressed, or a smart_open URI.
        vector_size: The number of dimensions, from 2.
        alpha: The first learning rate, below 100. It falls in a straight line.
        window: How many words on either side each word is paired with, up to 1,000.
        min_count: Words that occur fewer times are left out.
        sample: Words with more than this share of the tokens are subsampled. From 1 up it is a
            count instead of a share. 0 keeps every token, which suits very little text.
        negative: How many words are drawn as noise for each pair, from 1 to 100.
        workers: The number of threads, or None for one on each processor. With one thread, a seed
            always gives the same vectors.
        epochs: The number of passes over the corpus.
        seed: The seed of the random numbers. None picks one.
        callbacks: gensim `CallbackAny2Vec` objects. They may change `alpha` and the vectors, and the next epoch goes
            on from those. They are not saved.

    Attributes:
        corpus_count: The number of sentences from which the vocabulary was built.
        corpus_total_words: The number of tokens in those sentences.

    Raises:
        ValueError: If an argument is out of range, or the corpus is empty, is a generator or other
            one-shot iterator, has a string in place of a list of tokens, is a file that is not
            UTF-8, or has fewer than two words left after `min_count`.

    Example:
        >>> from gensim_hyperbolic import HyperbolicWord2Vec
        >>> sentences = [["hot", "tea"], ["cold", "milk"]] * 100
        >>> model = HyperbolicWord2Vec(sentences, vector_size=5, sample=0)
        >>> [word for word, similarity in model.wv.most_similar("tea", topn=1)]
        ['hot']
        >>> int(model.wv.get_vecattr("tea", "count"))
        100
    """

    _TRAINER = SkipGram

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: FilePath | None = None,
        vector_size: int = 20,
        alpha: float = 0.03,
        window: int = 5,
        min_count: int = 5,
        *,
        sample: float = 1e-4,
        negative: int = 5,
        workers: int | None = 1,
        epochs: int = 5,
        seed: int | None = 0,
        callbacks: Callbacks = (),
    ) -> None:
        self.alpha = alpha
        self.window = window
        self.min_count = min_count
        self.sample = sample
        self.negative = negative
        self.workers = workers
        self.epochs = epochs
        super().__init__(sentences, corpus_file, vector_size, seed, callbacks)

    def _checked_settings(self) -> WordSettings:
        return self._common_settings(min_negative=1)

    def _make_trainer(self, settings: WordSettings, corpus: Corpus, token_count: int | None) -> SkipGram:
        return SkipGram(self._state, settings, corpus, token_count)


class PoincareGloVe(WordModel[GloveSettings]):
    """GloVe in hyperbolic space, after Tifrea et al. (2019).

    Use it as you would `HyperbolicWord2Vec`, which describes the attributes, the errors and the
    arguments that are not listed here. Each call of `train` counts the pairs of words in its
    corpus. The counts are not saved.

    Two neighbouring tokens add 1 to their pair's count X. Tokens further apart add less, down to
    1 / `window`. For two words with the biases b, at the distance d, the model fits
    b(u) + b(v) - h(d) to log X, with the weight min(1, X / 10) ** 0.75.

    Args:
        alpha: The learning rate of Riemannian AdaGrad, below 100.
        negative: How many words are drawn for each word of a counted pair, and kept apart from it,
            up to 100. 0 fits the counts alone, which leaves the rare words of a small corpus in
            a heap.
        h: The function of distance: "square" for d ** 2, or "cosh_square" for cosh(d) ** 2.
        max_pairs: The most pairs of words that are counted at once, from 4 * `window` to two
            billion. Each takes up to 48 bytes, so the default takes up to 960 MB. When the table
            is full, the rarer half of the pairs is forgotten, with a warning.
        epochs: The number of passes over the counts.

    Example:
        >>> from gensim_hyperbolic import PoincareGloVe
        >>> sentences = [["hot", "tea"], ["cold", "milk"]] * 100
        >>> model = PoincareGloVe(sentences, vector_size=5, sample=0, epochs=50)
        >>> [word for word, similarity in model.wv.most_similar("tea", topn=1)]
        ['hot']
    """

    _TRAINER = Glove

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: FilePath | None = None,
        vector_size: int = 20,
        alpha: float = 1.0,
        window: int = 5,
        min_count: int = 5,
        *,
        sample: float = 1e-4,
        negative: int = 1,
        h: str = "square",
        max_pairs: int = DEFAULT_MAX_PAIRS,
        workers: int | None = 1,
        epochs: int = 5,
        seed: int | None = 0,
        callbacks: Callbacks = (),
    ) -> None:
        self.alpha = alpha
        self.window = window
        self.min_count = min_count
        self.sample = sample
        self.negative = negative
        self.h = h
        self.max_pairs = max_pairs
        self.workers = workers
        self.epochs = epochs
        super().__init__(sentences, corpus_file, vector_size, seed, callbacks)

    def _checked_settings(self) -> GloveSettings:
        common = self._common_settings(min_negative=0)
        return GloveSettings(
            **asdict(common),
            h=one_of("h", self.h, H_FUNCTIONS),
            max_pairs=checked_max_pairs(self.max_pairs, common.window),
        )

    def _make_trainer(self, settings: GloveSettings, corpus: Corpus, token_count: int | None) -> Glove:
        return Glove(self._state, settings, corpus)


def _checked_sample(sample: object) -> float:
    if isinstance(sample, bool) or not isinstance(sample, Real) or not 0 <= float(sample) < _MAX_SAMPLE:
        raise ValueError(f"sample must be a number of at least 0, not {brief(sample)}")
    return float(sample)
