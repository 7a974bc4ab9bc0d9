"""Saving and loading: one file, written whole or not at all, with a format version.

The file is a pickle framed by hand, so that gensim's `SaveLoad.load` opens it, and ours can map its arrays:

    restore(version, pickle of the object, raw array, raw array, ...)

Saved files name `restore`, and the classes they hold, by module. Those names must keep working.
"""

import copy
import io
import os
import pickle
import struct
import zlib
from collections.abc import Iterable
from typing import IO, Any, TypeVar

import numpy as np
import smart_open
from gensim.utils import SaveLoad

from ..core.checks import one_of
from ..core.files import is_compressed, local_path, replacing

FORMAT_VERSION = 1

_OPENING = pickle.PROTO + b"\x04" + pickle.GLOBAL + b"gensim_hyperbolic._persistence\nrestore\n" + pickle.MARK
_VERSION = struct.Struct("<ci")
_LENGTH = struct.Struct("<Q")
_CLOSING = pickle.TUPLE + pickle.REDUCE + pickle.STOP
_ALIGNMENT = 64
_BLOCK = 1 << 24
_DAMAGE = (EOFError, pickle.UnpicklingError, struct.error, zlib.error)

Loaded = TypeVar("Loaded", bound="Saveable")


class Saveable(SaveLoad):
    """gensim's `save` and `load`, on the format above."""

    def save(
        self,
        fname_or_handle: str | os.PathLike | IO[bytes],
        separately: Any = None,
        sep_limit: Any = None,
        ignore: Iterable[str] = (),
        pickle_protocol: Any = None,
    ) -> None:
        """Save to a path, a smart_open URI or an open file. A failure leaves an earlier local file whole.

        Attributes named in `ignore` are saved as None. gensim's other arguments have no effect.
        """
        kept = copy.copy(self)
        kept.__dict__.update({name: None for name in ignore if name in vars(kept)})
        if isinstance(fname_or_handle, str | os.PathLike):
            with replacing(fname_or_handle, "wb") as file:
                _write(kept, file)
        else:
            _write(kept, fname_or_handle)

    @classmethod
    def load(cls: type[Loaded], fname: str | os.PathLike, mmap: str | None = None) -> Loaded:
        """Open a file saved by this class, or by its twin in gensim. Files are pickles: load only those you trust.

        `mmap="r"` maps the arrays of an uncompressed local file in place of reading them.
        """
        found = load_any(fname, mmap)
        converted = found if isinstance(found, cls) else cls._from_gensim(found)
        if converted is None:
            hint = "; load the model and take its .kv" if isinstance(getattr(found, "kv", None), cls) else ""
            raise ValueError(f"{os.fspath(fname)} holds a {type(found).__name__}, not a {cls.__name__}{hint}")
        return converted

    @classmethod
    def _from_gensim(cls: type[Loaded], found: Any) -> Loaded | None:
        """Convert an object that gensim saved, or return None if it is not this class's twin."""
        return None


def load_any(fname: str | os.PathLike, mmap: str | None = None) -> Any:
    """Whatever object a file of ours, or of gensim's, holds."""
    name = local_path(fname) or os.fspath(fname)
    if mmap is not None:
        one_of("mmap", mmap, ("r", "c", "r+"))
        if local_path(fname) is None or is_compressed(fname):
            raise ValueError(f"{name} cannot be mapped: mmap needs an uncompressed local file")
    try:
        with smart_open.open(name, "rb") as file:
            opening = file.read(len(_OPENING))
            if opening == _OPENING:
                return _read(file, name, mmap)
        if _OPENING.startswith(opening):
            raise EOFError
        if not opening.startswith(pickle.PROTO):
            raise ValueError(f"{name} is not a saved model or saved vectors")
        return _read_gensim(name, mmap)
    except _DAMAGE as error:
        raise ValueError(f"{name} is truncated or damaged") from error


def restore(version: int, state: bytes, *arrays: bytes) -> Any:
    """Rebuild the object when the file is read as a plain pickle."""
    _check_version(version, "this file")
    return _Unpickler(state, [np.frombuffer(array, np.uint8).copy() for array in arrays]).load()


class _Pickler(pickle.Pickler):
    """Keeps arrays of numbers out of the pickle."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, protocol=4)
        self.arrays: list[np.ndarray] = []

    def persistent_id(self, obj: Any) -> Any:
        if type(obj) not in (np.ndarray, np.memmap) or obj.dtype.kind not in "biuf" or not obj.size:
            return None
        self.arrays.append(obj)
        return len(self.arrays) - 1, obj.dtype.str, obj.shape


class _Unpickler(pickle.Unpickler):
    def __init__(self, state: bytes, arrays: list[np.ndarray]) -> None:
        super().__init__(io.BytesIO(state))
        self._arrays = arrays

    def persistent_load(self, pid: Any) -> np.ndarray:
        number, dtype, shape = pid
        return self._arrays[number].view(dtype).reshape(shape)


def _write(obj: Any, file: IO[bytes]) -> None:
    state = io.BytesIO()
    pickler = _Pickler(state)
    pickler.dump(obj)
    file.write(_OPENING + _VERSION.pack(pickle.BININT, FORMAT_VERSION))
    position = len(_OPENING) + _VERSION.size
    for array in [np.frombuffer(state.getbuffer(), np.uint8), *pickler.arrays]:
        raw = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        padding = -(position + 4 + _LENGTH.size) % _ALIGNMENT
        head = pickle.SHORT_BINBYTES + bytes([padding]) + bytes(padding) + pickle.POP + pickle.BINBYTES8
        file.write(head + _LENGTH.pack(len(raw)))
        for start in range(0, len(raw), _BLOCK):
            file.write(raw[start : start + _BLOCK].tobytes())
        position += len(head) + _LENGTH.size + len(raw)
    file.write(_CLOSING)


def _read(file: IO[bytes], name: str, mmap: Any) -> Any:
    _check_version(_VERSION.unpack(file.read(_VERSION.size))[1], name)
    pieces: list[np.ndarray] = []
    while (head := file.read(2)).startswith(pickle.SHORT_BINBYTES):
        file.read(head[-1] + 2)
        (length,) = _LENGTH.unpack(file.read(_LENGTH.size))
        if mmap is None:
            raw = bytearray()
            while len(raw) < length and (block := file.read(min(_BLOCK, length - len(raw)))):
                raw += block
            pieces.append(np.frombuffer(raw, np.uint8))
        elif file.tell() + length <= os.path.getsize(name):
            pieces.append(np.memmap(name, np.uint8, mmap, file.tell(), length))
            file.seek(length, os.SEEK_CUR)
        else:
            raise EOFError
    if head + file.read(2) != _CLOSING or not pieces:
        raise EOFError
    return _Unpickler(pieces[0].tobytes(), pieces[1:]).load()


def _read_gensim(name: str, mmap: str | None) -> Any:
    try:
        return SaveLoad.load(name, mmap)
    except AttributeError as error:  # a pickle of something that gensim did not save
        raise ValueError(f"{name} is not a saved model or saved vectors") from error


def _check_version(version: int, name: str) -> None:
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{name} has the newer format {version}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade gensim_hyperbolic"
        )
