"""Files for other tools: word2vec's formats and a tab-separated table. And whether points survive their float32."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Protocol

import numpy as np
import smart_open

from ..core.aliases import FilePath, FloatArray
from ..core.checks import brief
from ..core.files import openable, replacing
from ..core.keys import Key, key_text
from ..core.redaction import redacting
from ..core.spaces import OutsideError, Space
from ..core.spreadsheets import escape_formula

TRAIN_FOR_FLOAT32 = "train with epsilon=4e-3 and dtype=numpy.float32 (--epsilon 4e-3 --dtype float32)"
_LARGEST_SHIFT = 0.05  # the distance that rounding to float32 may move a point
_CLIPPED_NORM = 0.996 + 1e-6  # geoopt's bound for float32, with room for rounding


class PointsInSpace(Protocol):
    """Points, and the space that they lie in."""

    vectors: FloatArray

    @property
    def space(self) -> Space: ...


def _survives_float32(kv: PointsInSpace) -> bool:
    """Return whether rounding to float32 moves no point by a distance that matters."""
    try:
        shifts = kv.space.distances(kv.vectors, kv.vectors.astype(np.float32))
    except OutsideError:
        return False
    return bool(shifts.max(initial=0) <= _LARGEST_SHIFT)


def check_float32(kv: PointsInSpace, advice: str) -> None:
    """Raise ValueError, ending with the advice, if rounding to float32 would lose the distances."""
    if not _survives_float32(kv):
        raise ValueError(f"float32 is too coarse for points this far out, and would lose their distances; {advice}")


def precision_note(kv: PointsInSpace) -> str:
    """Return what a user should know before taking the points to a tool that works in float32, or "" if nothing."""
    if kv.space.contains(kv.vectors, _CLIPPED_NORM):
        return ""
    if _survives_float32(kv):
        rounding = "survive rounding to float32, but"
    else:
        rounding = "will not survive rounding to float32, and"
    clipped_share = np.mean(np.linalg.norm(kv.vectors, axis=1) > _CLIPPED_NORM)
    return (
        f"these points {rounding} {clipped_share:.0%} of them lie beyond the norm of 0.996 "
        f"to which geoopt clips float32, which loses their distances; to survive both, {TRAIN_FOR_FLOAT32}"
    )


def word2vec_words(keys: Iterable[Key], prefix: str) -> list[str]:
    """Return the word for each key in word2vec's format, or raise ValueError if the keys would not read back."""
    words = [prefix + key_text(key) for key in keys]
    for word in words:
        if word.split() != [word]:
            raise ValueError(f"word2vec's format cannot hold the key {brief(word)}; use save_tsv (--format tsv)")
    if len(set(words)) < len(words):
        raise ValueError("different keys have the same text, so word2vec's format would merge them; use save")
    return words


def write_word2vec(
    path: FilePath, words: Sequence[str], vectors: FloatArray, *, header: str, binary: bool, append: bool
) -> None:
    """Write the header, and then each word with its vector."""
    with _open_output(path, append) as file:
        file.write(header.encode())
        for word, vector in zip(words, vectors, strict=True):
            if binary:
                numbers = vector.astype("<f4").tobytes()
            else:
                numbers = " ".join(map(repr, vector.tolist())).encode() + b"\n"
            file.write(word.encode() + b" " + numbers)


def write_counts(path: FilePath, words: Sequence[str], counts: Iterable[object], *, append: bool) -> None:
    """Write word2vec's vocabulary file: a line for each word, with its count."""
    lines = [f"{word} {count}\n" for word, count in zip(words, counts, strict=True)]
    with _open_output(path, append) as file:
        file.write("".join(lines).encode())


@contextmanager
def _open_output(path: FilePath, append: bool) -> Iterator[IO[bytes]]:
    if append:
        name = openable(path)
        with redacting(name), smart_open.open(name, "ab") as file:
            yield file
    else:
        with replacing(path, "wb") as file:
            yield file


def write_tsv(path: FilePath, keys: Sequence[Key], labels: Mapping[Key, str], points: FloatArray) -> None:
    """Write a table with a header and a row for each key. It has a column of labels only if there are any."""
    header = ["key"]
    if labels:
        header.append("label")
    header += [f"x{axis}" for axis in range(points.shape[1])]
    with replacing(path, "w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, dialect="excel-tab")
        table.writerow(header)
        for key, point in zip(keys, points, strict=True):
            cells = [escape_formula(key)]
            if labels:
                cells.append(escape_formula(labels.get(key, "")))
            table.writerow(cells + point.tolist())
