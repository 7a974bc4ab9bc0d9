"""Skip-gram in the Poincaré ball."""

import os
from collections.abc import Sequence
from typing import Any

from ..training.words.skip_gram import SkipGram
from .word_model import WordModel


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
