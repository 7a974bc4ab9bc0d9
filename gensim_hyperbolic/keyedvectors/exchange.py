"""Writes vectors for other tools: word2vec's formats, and a tab-separated table."""

import contextlib
import csv
import io
import os
from typing import Any

import numpy as np
import smart_open

from ..core.checks import brief
from ..core.files import replacing
from ..core.spaces import OutsideError
from .access import space_of
from .queries import VectorQueries

_LARGEST_SHIFT = 0.05  # the distance that rounding to float32 may move a point


def key_text(key: Any) -> str:
    return key.decode(errors="backslashreplace") if isinstance(key, bytes) else str(key)


def check_float32(kv: VectorQueries, way_out: str) -> None:
    """Refuse vectors that rounding to float32 would move by a distance that matters."""
    try:
        shift = space_of(kv).distances(kv.vectors, kv.vectors.astype(np.float32)).max(initial=0)
    except OutsideError:
        shift = np.inf
    if shift > _LARGEST_SHIFT:
        raise ValueError(f"float32 is too coarse for points this far out, and would lose their distances; {way_out}")


def write_word2vec(
    kv: VectorQueries,
    path: str | os.PathLike,
    counts_path: str | os.PathLike | None,
    binary: bool,
    header: str,
    prefix: str,
    append: bool,
    sort_attr: str,
) -> None:
    names = [prefix + key_text(key) for key in kv.index_to_key]
    for name in names:
        if name.split() != [name]:
            raise ValueError(f"word2vec's format cannot hold the key {brief(name)}; use save_tsv (--format tsv)")
    if len(set(names)) < len(names):
        raise ValueError("different keys have the same text, so word2vec's format would merge them; use save")
    if binary:
        check_float32(kv, "use the text format, or train with dtype=numpy.float32")
    counts = kv.expandos.get(sort_attr)
    if counts is None and counts_path is not None:
        raise ValueError(f"fvocab needs the attribute {sort_attr!r}, which these vectors lack")
    # The rows keep their order, so that the file reads back as the same vectors.
    with _output(path, append) as file:
        file.write(header.encode())
        for name, row in zip(names, kv.vectors, strict=True):
            numbers = row.astype("<f4").tobytes() if binary else " ".join(map(repr, row.tolist())).encode() + b"\n"
            file.write(name.encode() + b" " + numbers)
    if counts is not None and counts_path is not None:
        with _output(counts_path, append) as file:
            file.write("".join(f"{name} {count}\n" for name, count in zip(names, counts, strict=True)).encode())


def _output(path: str | os.PathLike, append: bool) -> contextlib.AbstractContextManager[io.BufferedWriter | Any]:
    return smart_open.open(os.fspath(path), "ab") if append else replacing(path, "wb")


def write_tsv(kv: VectorQueries, path: str | os.PathLike, system: str | None) -> None:
    points = kv.vectors if system is None else kv.coordinates(system)
    with replacing(path, "w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, dialect="excel-tab")
        table.writerow(["key", *["label"] * bool(kv.labels), *(f"x{k}" for k in range(points.shape[1]))])
        for key, row in zip(kv.index_to_key, points, strict=True):
            table.writerow([key_text(key), *[kv.labels.get(key, "")] * bool(kv.labels), *row.tolist()])
