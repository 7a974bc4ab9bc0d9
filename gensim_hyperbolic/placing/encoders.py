"""Makes one checked function of whatever a user gives as an encoder."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..core.checks import brief
from . import wording
from .pretrained import PretrainedEncoder

Encoder = Callable[[list[str]], Any]
_BLOCK = 4096  # texts in one call, which bounds the memory of an encoder that takes them all at once


def name_of(encoder: Any) -> str | None:
    """What loads this encoder again, from any working folder."""
    if not isinstance(encoder, str | os.PathLike):
        return None
    folder = os.path.expanduser(encoder)
    return os.path.abspath(folder) if os.path.isdir(folder) else os.fspath(encoder)


def as_function(encoder: Any) -> Encoder:
    if (name := name_of(encoder)) is not None:
        return PretrainedEncoder(name)
    if isinstance(vectors := getattr(encoder, "wv", encoder), KeyedVectors):
        return partial(_mean_word_vectors, vectors)
    # A sentence-transformers model can be called too, but not with texts.
    if isinstance(encoder, bytes) or not callable(function := getattr(encoder, "encode", encoder)):
        raise ValueError(
            "encoder must be a function from a list of strings to an array, gensim word vectors, or the name of a "
            f"model, not {brief(encoder)}"
        )
    return function


def encode(encoder: Encoder, texts: list[str], width: int | None = None) -> np.ndarray:
    """A row of float32 for each text. Each distinct text is encoded once."""
    row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    distinct, blocks = list(row_of), []
    for start in range(0, len(distinct), _BLOCK):
        blocks.append(_checked(encoder(distinct[start : start + _BLOCK]), distinct[start : start + _BLOCK], width))
        width = blocks[-1].shape[1]
    return np.concatenate(blocks)[[row_of[text] for text in texts]]


def _checked(result: Any, texts: list[str], width: int | None) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            rows = np.array(result.toarray() if hasattr(result, "toarray") else result, np.float32)
    except (TypeError, ValueError):
        raise ValueError(f"the encoder must return an array of numbers, not {brief(result)}") from None
    if rows.ndim != 2 or len(rows) != len(texts) or not rows.size or width not in (None, rows.shape[1]):
        expected = f"{len(texts)} rows" + f" of {width} numbers, as before" * bool(width)
        raise ValueError(f"the encoder must return a row for each text: {expected}, not the shape {rows.shape}")
    if not (is_finite := np.isfinite(rows).all(axis=1)).all():
        raise ValueError(f"the encoder gave NaN or infinity for {brief(texts[np.argmin(is_finite)])}")
    return rows


def _mean_word_vectors(vectors: KeyedVectors, texts: list[str]) -> np.ndarray:
    """A name that the vectors have whole, such as sea_lion, keeps its own. One with no known word gets zeros."""
    rows = np.zeros((len(texts), vectors.vector_size), np.float32)
    for row, text in zip(rows, texts, strict=True):
        joined = text.replace(" ", "_")
        whole = [form for form in (joined, joined.lower()) if form in vectors.key_to_index]
        forms = (
            [form for form in (word, word.title(), word.upper()) if form in vectors] for word in wording.words(text)
        )
        for word in whole[:1] or [known[0] for known in forms if known]:
            row += vectors[word] / (np.linalg.norm(vectors[word]) or 1)
    return rows
