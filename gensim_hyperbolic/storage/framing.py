"""The layout of a saved file.

A file is a pickle of this one call, so gensim's `SaveLoad.load` and `pickle.load` can open it::

    restore(version, state, array, array, ...)

`state` is a pickle of the object without its numeric arrays. It names our classes by their public
names and holds their fields as plain data, so code can move between modules. The arrays follow as
raw bytes. The outer pickle is written opcode by opcode, which lets each array start on a boundary
of 64 bytes, where it can be mapped into memory.

`state` and each array are one frame: a padding of bytes that pickle reads and drops, then the
length of the content, then the content.
"""

import io
import os
import pickle
import struct
import sys
from typing import IO, Any, Literal

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
MapMode = Literal["r", "c", "r+"]
ArrayId = tuple[int, str, tuple[int, ...]]  # an array's number in the file, its dtype and its shape

FORMAT_VERSION = 2
RESTORING_MODULE = "gensim_hyperbolic._persistence"  # this module's name in every file

OPENING = pickle.PROTO + b"\x04" + pickle.GLOBAL + f"{RESTORING_MODULE}\nrestore\n".encode() + pickle.MARK
_CLOSING = pickle.TUPLE + pickle.REDUCE + pickle.STOP
_VERSION = struct.Struct("<ci")  # the opcode BININT, and the version
_PADDING_HEAD = struct.Struct("<cB")  # the opcode SHORT_BINBYTES, and the length of the padding
_CONTENT_HEAD = struct.Struct("<ccQ")  # the opcodes POP and BINBYTES8, and the length of the content

_ALIGNMENT = 64
_BLOCK = 1 << 24  # bytes copied at a time, so that no array is held twice


def write(obj: object, file: IO[bytes]) -> None:
    """Write an object to a file, which need not be able to seek."""
    state = io.BytesIO()
    pickler = _Pickler(state)
    pickler.dump(obj)

    head = OPENING + _VERSION.pack(pickle.BININT, FORMAT_VERSION)
    file.write(head)
    position = len(head)
    position += _write_frame(file, np.frombuffer(state.getbuffer(), np.uint8), position)
    for array in pickler.arrays:
        content = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        position += _write_frame(file, content, position)
    file.write(_CLOSING)


def _write_frame(file: IO[bytes], content: Bytes, position: int) -> int:
    """Write a frame at the file's end, which is at `position`, and return the frame's length."""
    padding = -(position + _PADDING_HEAD.size + _CONTENT_HEAD.size) % _ALIGNMENT
    head = (
        _PADDING_HEAD.pack(pickle.SHORT_BINBYTES, padding)
        + bytes(padding)
        + _CONTENT_HEAD.pack(pickle.POP, pickle.BINBYTES8, len(content))
    )
    file.write(head)
    for start in range(0, len(content), _BLOCK):
        file.write(content[start : start + _BLOCK].tobytes())
    return len(head) + len(content)


def read_version(file: IO[bytes]) -> int:
    """Read the format's version, which comes straight after `OPENING`."""
    _, version = _VERSION.unpack(_read_exactly(file, _VERSION.size))
    return version


def read_object(file: IO[bytes], mmap: MapMode | None) -> object:
    """Read the object, which comes straight after the version. With `mmap`, its arrays are mapped."""
    whole_file = None
    if mmap is not None:
        position = file.tell()
        whole_file = np.memmap(file, np.uint8, mmap)  # this moves the file's position
        file.seek(position)

    contents: list[Bytes] = []
    while True:
        head = _read_exactly(file, _PADDING_HEAD.size)
        opcode, padding = _PADDING_HEAD.unpack(head)
        if opcode != pickle.SHORT_BINBYTES:
            break
        _read_exactly(file, padding)
        _, _, length = _CONTENT_HEAD.unpack(_read_exactly(file, _CONTENT_HEAD.size))
        if whole_file is None:
            content = np.frombuffer(_read_exactly(file, length), np.uint8)
        else:
            content = whole_file[file.tell() :][:length]
            file.seek(len(content), os.SEEK_CUR)
        contents.append(content)

    # Reading past the closing makes a codec check its checksum, and shows any bytes that follow.
    ending = head + file.read(len(_CLOSING))
    if ending != _CLOSING or not contents:
        raise pickle.UnpicklingError("the file does not end as a saved file does")
    return _Unpickler(contents[0].tobytes(), arrays=contents[1:]).load()


def _read_exactly(file: IO[bytes], length: int) -> bytearray:
    """Read so many bytes. They are read in blocks, as a damaged length may be more than memory holds."""
    content = bytearray()
    while len(content) < length:
        block = file.read(min(_BLOCK, length - len(content)))
        if not block:
            raise EOFError
        content += block
    return content


def restore(version: int, state: bytes, *arrays: bytes) -> object:
    """Rebuild the object when the file is read as a plain pickle."""
    check_version(version, "this file")
    writable_arrays = [np.frombuffer(array, np.uint8).copy() for array in arrays]
    return _Unpickler(state, writable_arrays).load()


def check_version(version: int, name: str) -> None:
    """Refuse a format that is newer than this release. `name` is what to call the file."""
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{name} has the newer format {version}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade gensim_hyperbolic"
        )


def public_class(name: str) -> type:
    """Return the class that the package exports under a name."""
    value = _public_names().get(name)
    if not isinstance(value, type):
        raise AttributeError(f"gensim_hyperbolic has no class {name}")
    return value


def _public_names() -> dict[str, object]:
    # The package imports this module, so it is looked up when it is needed.
    return vars(sys.modules["gensim_hyperbolic"])


class _Pickler(pickle.Pickler):
    """Pickles our classes by their public names, and sets numeric arrays aside in `arrays`."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, protocol=4)
        self.arrays: list[NDArray[np.generic]] = []

    def persistent_id(self, obj: Any) -> str | ArrayId | None:
        if isinstance(obj, type) and _public_names().get(obj.__name__) == obj:
            return obj.__name__
        # Other subclasses of ndarray, such as masked arrays, hold more than their bytes.
        if type(obj) in (np.ndarray, np.memmap) and obj.dtype.kind in "biuf" and obj.size > 0:
            self.arrays.append(obj)
            return len(self.arrays) - 1, obj.dtype.str, obj.shape
        return None


class _Unpickler(pickle.Unpickler):
    """Reads what `_Pickler` wrote, given the bytes of the arrays that it set aside."""

    def __init__(self, state: bytes, arrays: list[Bytes]) -> None:
        super().__init__(io.BytesIO(state))
        self._arrays = arrays

    def find_class(self, module: str, name: str) -> object:
        # NumPy 2 renamed a module that its pickles name, and its files may be opened under NumPy 1.
        if np.__version__.startswith("1."):
            module = module.replace("numpy._core", "numpy.core")
        return super().find_class(module, name)

    def persistent_load(self, pid: str | ArrayId) -> object:
        if isinstance(pid, str):
            return public_class(pid)
        number, dtype, shape = pid
        return self._arrays[number].view(dtype).reshape(shape)
