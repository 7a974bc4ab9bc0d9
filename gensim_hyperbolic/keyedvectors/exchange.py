"""Vectors to and from other tools: word2vec's formats, a tab-separated table, and gensim's own class."""

import contextlib
import csv
import os
import warnings
from typing import IO, Any, TypeVar

import numpy as np
import smart_open
from gensim.models import KeyedVectors
from numpy.typing import DTypeLike

from ..core.checks import brief, float_type
from ..core.files import naming_damage, openable, replacing
from ..core.keys import key_text
from ..core.spaces import BALL, OutsideError
from .serving import VectorServing
from .tensors import read_tensors, write_tensors

Vectors = TypeVar("Vectors", bound="VectorExchange")
_LARGEST_SHIFT = 0.05  # the distance that rounding to float32 may move a point
_CLIPPED_NORM = 0.996 + 1e-6  # geoopt's bound for float32, and rounding
_TRAIN_SMALLER = "train with epsilon=4e-3 and dtype=numpy.float32 (--epsilon 4e-3 --dtype float32)"


def _survives_float32(kv: KeyedVectors) -> bool:
    """Whether rounding moves no point by a distance that matters."""
    try:
        return kv.space.distances(kv.vectors, kv.vectors.astype(np.float32)).max(initial=0) <= _LARGEST_SHIFT
    except OutsideError:
        return False


def precision_note(kv: KeyedVectors) -> str:
    """What a user should know before taking these points to a tool that works in float32; "" if nothing."""
    if kv.space.contains(kv.vectors, _CLIPPED_NORM):
        return ""
    rounding = (
        "survive rounding to float32, but" if _survives_float32(kv) else "will not survive rounding to float32, and"
    )
    return (
        f"these points {rounding} {np.mean(kv.norms > _CLIPPED_NORM):.0%} of them lie beyond the norm of 0.996 "
        f"to which geoopt clips float32, which loses their distances; to survive both, {_TRAIN_SMALLER}"
    )


def _output(path: str | os.PathLike, append: bool) -> contextlib.AbstractContextManager[IO]:
    return smart_open.open(openable(path), "ab") if append else replacing(path, "wb")


class VectorExchange(VectorServing):
    def save_word2vec_format(
        self,
        fname: str | os.PathLike,
        fvocab: str | os.PathLike | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write word2vec's format, in the vectors' own order. As text it reads back exactly.

        Refuses keys with spaces, and a binary file whose float32 would lose the distances.
        """
        names = [prefix + key_text(key) for key in self.index_to_key]
        for name in names:
            if name.split() != [name]:
                raise ValueError(f"word2vec's format cannot hold the key {brief(name)}; use save_tsv (--format tsv)")
        if len(set(names)) < len(names):
            raise ValueError("different keys have the same text, so word2vec's format would merge them; use save")
        if binary:
            self._check_float32(f"use the text format, or {_TRAIN_SMALLER}")
            if note := precision_note(self):
                warnings.warn(note, stacklevel=2)
        counts = self.expandos.get(sort_attr)
        if counts is None and fvocab is not None:
            raise ValueError(f"fvocab needs the attribute {sort_attr!r}, which these vectors lack")
        # The rows keep their order, so that the file reads back as the same vectors.
        with _output(fname, append) as file:
            if write_header:
                file.write(f"{len(self) if total_vec is None else total_vec} {self.vector_size}\n".encode())
            for name, row in zip(names, self.vectors, strict=True):
                numbers = row.astype("<f4").tobytes() if binary else " ".join(map(repr, row.tolist())).encode() + b"\n"
                file.write(name.encode() + b" " + numbers)
        if counts is not None and fvocab is not None:
            with _output(fvocab, append) as file:
                file.write("".join(f"{name} {count}\n" for name, count in zip(names, counts, strict=True)).encode())

    @classmethod
    def load_word2vec_format(
        cls: type[Vectors],
        fname: str | os.PathLike,
        fvocab: str | os.PathLike | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = np.float64,
        no_header: bool = False,
        *,
        geometry: str = "poincare",
    ) -> Vectors:
        """Read word2vec's format. The file does not record its geometry: for Euclidean vectors, say so."""
        options = fvocab and os.fspath(fvocab), binary, encoding, unicode_errors, limit, np.float64, no_header
        with naming_damage(fname):
            kv = cls._adopt(KeyedVectors.load_word2vec_format(openable(fname), *options), geometry)
        if float_type(datatype) == np.float32:
            kv._check_float32("use datatype=numpy.float64")  # noqa: SLF001
            kv.vectors = kv.vectors.astype(np.float32)
        return kv

    def save_tsv(self, fname: str | os.PathLike, coordinates: str | None = None) -> None:
        """Write a tab-separated table with a header: key, label if any has one, and the point. Takes any key.

        `coordinates` names another system, as for the method of that name.
        """
        points = self.vectors if coordinates is None else self.coordinates(coordinates)
        with replacing(fname, "w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, dialect="excel-tab")
            table.writerow(["key", *["label"] * bool(self.labels), *(f"x{k}" for k in range(points.shape[1]))])
            for key, row in zip(self.index_to_key, points, strict=True):
                table.writerow([key_text(key), *[self.labels.get(key, "")] * bool(self.labels), *row.tolist()])

    def save_safetensors(self, path: str | os.PathLike) -> None:
        """Write the points, keys, names, geometry, scale and probabilities in a file that runs no code on loading."""
        write_tensors(self, path)

    @classmethod
    def load_safetensors(cls: type[Vectors], path: str | os.PathLike) -> Vectors:
        """Read what `save_safetensors` wrote."""
        return read_tensors(cls, path)

    def _check_float32(self, fix: str) -> None:
        if not _survives_float32(self):
            raise ValueError(f"float32 is too coarse for points this far out, and would lose their distances; {fix}")

    @classmethod
    def _from_gensim(cls: type[Vectors], found: Any) -> Vectors | None:
        from gensim.models import poincare

        return cls._adopt(found) if isinstance(found, poincare.PoincareKeyedVectors) else None

    @classmethod
    def _adopt(cls: type[Vectors], plain: KeyedVectors, geometry: str = "poincare") -> Vectors:
        used = [row for row, key in enumerate(plain.index_to_key) if key is not None]  # gensim skips a repeated key
        rows = used if len(used) < len(plain) else slice(None)
        kv = cls(plain.vector_size, geometry=geometry)
        kv.set_arrays((key for key in plain.index_to_key if key is not None), plain.vectors[rows])
        kv.expandos = {name: values[rows] for name, values in plain.expandos.items()}
        kv.check_points("; if the vectors are Euclidean, pass geometry='euclidean'" * (kv.space is BALL))
        return kv
