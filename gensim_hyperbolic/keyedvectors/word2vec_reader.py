"""Reads word2vec's formats, and refuses a file that is cut short.

gensim reads the binary format. Its reader of text takes the first digits of a number for the whole,
and a line with one number for a point that has it on every axis, so text is read here.
"""

import itertools
import logging
from collections.abc import Iterator
from typing import IO

import numpy as np
import smart_open
from gensim.models import KeyedVectors

from ..core.aliases import FilePath, FloatArray
from ..core.checks import brief
from ..core.files import DamagedFileError, naming_damage, openable, shown_name

logger = logging.getLogger(__name__)

_Line = tuple[int, list[str]]  # its number and its fields


def read_word2vec(
    path: FilePath,
    counts_path: FilePath | None,
    *,
    binary: bool,
    encoding: str,
    errors: str,
    limit: int | None,
    no_header: bool,
) -> KeyedVectors:
    """Return what gensim's `load_word2vec_format` gives for a whole file, in float64."""
    with naming_damage(path):
        if binary:
            vectors = KeyedVectors.load_word2vec_format(
                openable(path),
                binary=True,
                encoding=encoding,
                unicode_errors=errors,
                limit=limit,
                datatype=np.float64,
                no_header=no_header,
            )
        else:
            with smart_open.open(openable(path), "rb") as file:
                name = shown_name(path)
                vectors = _read_text(_lines(file, name, encoding, errors), name, limit, no_header)
    if counts_path is not None:
        _read_counts(vectors, counts_path, encoding, errors)
    return vectors


def _lines(file: IO[bytes], name: str, encoding: str, errors: str) -> Iterator[_Line]:
    for number, line in enumerate(file, start=1):
        if not line[-1:].isspace():
            raise DamagedFileError(
                f"{name} is truncated or damaged: line {number} does not end, so its last number may be cut short; "
                "if it is whole, add a line break"
            )
        yield number, line.rstrip().decode(encoding, errors).split(" ")


def _read_text(lines: Iterator[_Line], name: str, limit: int | None, no_header: bool) -> KeyedVectors:
    count = limit or None
    size = None
    if not no_header:
        count, size = _read_header(lines, name)
        count = min(count, limit or count)

    points: dict[str, FloatArray] = {}
    lines_read = 0
    for number, (word, *numbers) in itertools.islice(lines, count):
        size = size or len(numbers)
        try:
            point = np.array(numbers, np.float64).reshape(size)
        except ValueError:
            raise DamagedFileError(f"{name}, line {number}: expected a key and {size} numbers") from None
        if word in points:
            logger.warning("%s has the key %s again, and its first vector is kept", name, brief(word))
        points.setdefault(word, point)
        lines_read += 1
    if not size or not (no_header or lines_read == count):
        raise DamagedFileError(f"{name} is truncated or damaged: it ends after {lines_read:,} vectors")

    vectors = KeyedVectors(size, len(points), dtype=np.float64)
    for word, kept_point in points.items():
        row = vectors.add_vector(word, kept_point)
        vectors.set_vecattr(word, "count", lines_read - row)  # gensim's stand-in, which keeps the file's order
    return vectors


def _read_header(lines: Iterator[_Line], name: str) -> tuple[int, int]:
    """Return the number of vectors and their size."""
    _, fields = next(lines, (1, []))
    try:
        count, size = map(int, " ".join(fields).split())
    except ValueError:
        raise DamagedFileError(
            f"{name} does not start with the number of vectors and their size; if it has no header, pass no_header=True"
        ) from None
    return count, size


def _read_counts(vectors: KeyedVectors, path: FilePath, encoding: str, errors: str) -> None:
    """Give the vectors the counts of word2vec's vocabulary file."""
    name = shown_name(path)
    counts = {}
    with naming_damage(path), smart_open.open(openable(path), "rb") as file:
        for number, fields in _lines(file, name, encoding, errors):
            try:
                word, count = " ".join(fields).rsplit(maxsplit=1)
                counts[word.strip()] = int(count)
            except ValueError:
                raise DamagedFileError(f"{name}, line {number}: expected a key and its count") from None
    for word in vectors.key_to_index:
        if word not in counts:
            raise DamagedFileError(f"{name} is truncated, or is of other vectors: it has no count for {brief(word)}")
        vectors.set_vecattr(word, "count", counts[word])
