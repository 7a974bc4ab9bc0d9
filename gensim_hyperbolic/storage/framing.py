"""A saved file is a pickle framed by hand, so that gensim's `SaveLoad.load` opens it, and ours can map its arrays:

    restore(version, pickle of the object, raw array, raw array, ...)

The inner pickle names our classes by their public names and holds their fields as plain data, so code can move.
"""

import contextlib
import io
import os
import pickle
import struct
import sys
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

FORMAT_VERSION = 2
RESTORING_MODULE = "gensim_hyperbolic._persistence"  # this module's name in every file
OPENING = pickle.PROTO + b"\x04" + pickle.GLOBAL + f"{RESTORING_MODULE}\nrestore\n".encode() + pickle.MARK
_VERSION = struct.Struct("<ci")
_LENGTH = struct.Struct("<Q")
_CLOSING = pickle.TUPLE + pickle.REDUCE + pickle.STOP
_ALIGNMENT = 64
_BLOCK = 1 << 24


def public_class(name: str) -> type:
    found = vars(sys.modules["gensim_hyperbolic"]).get(name)
    if not isinstance(found, type):
        raise AttributeError(f"gensim_hyperbolic has no class {name}")
    return found


def restore(version: int, state: bytes, *arrays: bytes) -> Any:
    """Rebuild the object when the file is read as a plain pickle."""
    check_version(version, "this file")
    return _Unpickler(state, [np.frombuffer(array, np.uint8).copy() for array in arrays]).load()


class _Pickler(pickle.Pickler):
    """Keeps arrays of numbers, and the modules of our classes, out of the pickle."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, protocol=4)
        self.arrays: list[np.ndarray] = []

    def persistent_id(self, obj: Any) -> Any:
        if isinstance(obj, type) and vars(sys.modules["gensim_hyperbolic"]).get(obj.__name__) == obj:
            return obj.__name__
        if type(obj) not in (np.ndarray, np.memmap) or obj.dtype.kind not in "biuf" or not obj.size:
            return None
        self.arrays.append(obj)
        return len(self.arrays) - 1, obj.dtype.str, obj.shape


class _Unpickler(pickle.Unpickler):
    def __init__(self, state: bytes, arrays: list[np.ndarray]) -> None:
        super().__init__(io.BytesIO(state))
        self._arrays = arrays

    def find_class(self, module: str, name: str) -> Any:
        """NumPy 2 renamed the module that its pickles name, and a file may be opened under NumPy 1."""
        is_numpy_1 = np.__version__.startswith("1.")
        return super().find_class(module.replace("numpy._core", "numpy.core") if is_numpy_1 else module, name)

    def persistent_load(self, pid: Any) -> Any:
        if isinstance(pid, str):
            return public_class(pid)
        number, dtype, shape = pid
        return self._arrays[number].view(dtype).reshape(shape)


def write(obj: Any, file: IO[bytes]) -> None:
    state = io.BytesIO()
    pickler = _Pickler(state)
    pickler.dump(obj)
    file.write(OPENING + _VERSION.pack(pickle.BININT, FORMAT_VERSION))
    position = len(OPENING) + _VERSION.size
    for array in [np.frombuffer(state.getbuffer(), np.uint8), *pickler.arrays]:
        raw = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        padding = -(position + 4 + _LENGTH.size) % _ALIGNMENT
        head = pickle.SHORT_BINBYTES + bytes([padding]) + bytes(padding) + pickle.POP + pickle.BINBYTES8
        file.write(head + _LENGTH.pack(len(raw)))
        for start in range(0, len(raw), _BLOCK):
            file.write(raw[start : start + _BLOCK].tobytes())
        position += len(head) + _LENGTH.size + len(raw)
    file.write(_CLOSING)


def read(file: IO[bytes], name: str, mmap: Any) -> Any:
    """The object in a file that has been read up to the end of OPENING."""
    with unpickling():
        version = _VERSION.unpack(file.read(_VERSION.size))[1]
    check_version(version, name)
    pieces: list[np.ndarray] = []
    mapped = None if mmap is None else np.memmap(file, np.uint8, mmap)
    if mapped is not None:
        file.seek(len(OPENING) + _VERSION.size)
    with unpickling():
        while (head := file.read(2)).startswith(pickle.SHORT_BINBYTES):
            file.read(head[-1] + 2)
            (length,) = _LENGTH.unpack(file.read(_LENGTH.size))
            if mapped is None:
                raw = bytearray()
                while len(raw) < length and (block := file.read(min(_BLOCK, length - len(raw)))):
                    raw += block
                pieces.append(np.frombuffer(raw, np.uint8))
            else:
                pieces.append(mapped[file.tell() :][:length])
                file.seek(len(pieces[-1]), os.SEEK_CUR)
        if head + file.read(2) != _CLOSING or not pieces:
            raise EOFError
        return _Unpickler(pieces[0].tobytes(), pieces[1:]).load()


@contextlib.contextmanager
def unpickling() -> Iterator[None]:
    """Damaged bytes raise many types of error. Those of a class that cannot be found are left as they are."""
    try:
        yield
    except (pickle.UnpicklingError, struct.error, ValueError, TypeError, LookupError, OverflowError) as error:
        raise EOFError from error


def check_version(version: int, name: str) -> None:
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{name} has the newer format {version}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade gensim_hyperbolic"
        )
