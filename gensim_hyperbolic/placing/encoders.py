"""Makes one checked function of whatever a user gives as an encoder."""

import os
from collections.abc import Callable
from functools import partial
from typing import Protocol, TypeAlias

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from numpy.typing import ArrayLike

from ..core.aliases import FilePath, FloatArray
from ..core.checks import brief
from . import wording
from .pretrained import PretrainedEncoder

_BLOCK_SIZE = 4096  # texts in one call, which bounds the memory of an encoder that takes them all at once


class SentenceModel(Protocol):
    """A model such as those of sentence-transformers."""

    def encode(self, texts: list[str], /) -> ArrayLike: ...


Encoder = Callable[[list[str]], ArrayLike]
EncoderLike: TypeAlias = Encoder | SentenceModel | KeyedVectors | Word2Vec | FilePath


def name_of(encoder: EncoderLike | None) -> str | None:
    """Return the name that loads this encoder again from any working folder, if it has one."""
    if not isinstance(encoder, str | os.PathLike):
        return None
    folder = os.path.expanduser(encoder)
    if os.path.isdir(folder):
        return os.path.abspath(folder)
    return os.fspath(encoder)


def as_function(encoder: EncoderLike) -> Encoder:
    """Return a function from a list of texts to their vectors."""
    name = name_of(encoder)
    if name is not None:
        return PretrainedEncoder(name)
    word_vectors = getattr(encoder, "wv", encoder)
    if isinstance(word_vectors, KeyedVectors):
        return partial(_sum_word_vectors, word_vectors)
    # A sentence-transformers model can be called too, but not with texts.
    function = getattr(encoder, "encode", encoder)
    if not callable(function):
        raise ValueError(
            "encoder must be a function from a list of strings to an array, gensim word vectors, or the name of a "
            f"model, not {brief(encoder)}"
        )
    return function


def encode(encoder: Encoder, texts: list[str], width: int | None = None) -> FloatArray:
    """Return a row of float32 for each text, of `width` numbers if given. Repeats are encoded once."""
    distinct = list(dict.fromkeys(texts))
    blocks = []
    for start in range(0, len(distinct), _BLOCK_SIZE):
        block = distinct[start : start + _BLOCK_SIZE]
        rows = _as_array(encoder(block))
        _check_rows(rows, block, width)
        blocks.append(rows)
        width = rows.shape[1]
    row_of = {text: row for row, text in enumerate(distinct)}
    return np.concatenate(blocks)[[row_of[text] for text in texts]]


def _as_array(result: object) -> FloatArray:
    try:
        dense = result.toarray() if hasattr(result, "toarray") else result
        with np.errstate(over="ignore"):  # an overflow is reported as infinity
            return np.array(dense, np.float32)
    except (TypeError, ValueError):
        raise ValueError(f"the encoder must return an array of numbers, not {brief(result)}") from None


def _check_rows(rows: FloatArray, texts: list[str], width: int | None) -> None:
    has_a_row_each = rows.ndim == 2 and len(rows) == len(texts) and rows.size > 0
    if not has_a_row_each or width not in (None, rows.shape[1]):
        expected = f"{len(texts)} rows"
        if width:
            expected += f" of {width} numbers, as before"
        raise ValueError(f"the encoder must return a row for each text: {expected}, not the shape {rows.shape}")
    is_finite = np.isfinite(rows).all(axis=1)
    if not is_finite.all():
        raise ValueError(f"the encoder gave NaN or infinity for {brief(texts[np.argmin(is_finite)])}")


def _sum_word_vectors(vectors: KeyedVectors, texts: list[str]) -> FloatArray:
    """Add up the unit vectors of each text's words. A text with no known word gets zeros."""
    rows = np.zeros((len(texts), vectors.vector_size), np.float32)
    for row, text in zip(rows, texts, strict=True):
        for word in _known_words(vectors, text):
            vector = vectors[word]
            row += vector / (np.linalg.norm(vector) or 1)
    return rows


def _known_words(vectors: KeyedVectors, text: str) -> list[str]:
    """Return the text's words as the vectors spell them. A name such as sea_lion may be one word."""
    joined = text.replace(" ", "_")
    for form in (joined, joined.lower()):
        if form in vectors.key_to_index:  # fastText has a vector for any string, so ask its vocabulary
            return [form]
    known = []
    for word in wording.words(text):
        for form in (word, word.title(), word.upper()):
            if form in vectors:
                known.append(form)
                break
    return known
