"""The layout of a saved file.

A file is a pickle of this one call, so gensim's `SaveLoad.load` and `pickle.load` can open it::

    restore(version, state, checksum, array, checksum, array, checksum, ...)

`state` is a pickle of the object without its numeric arrays. It names our classes by their public
names and holds their fields as plain data, so code can move between modules. The arrays follow as
raw bytes. The outer pickle is written opcode by opcode, which lets each array start on a boundary
of 64 bytes, where it can be mapped into memory.

`state` and each array are one frame: a padding of bytes that pickle reads and drops, then the
length of the content, then the content, then its checksum. That is XXH3 as 16 hexadecimal digits;
zlib's CRC-32 would make the loading of large arrays a third slower. Formats 1 and 2 have no
checksums. A changed version cannot switch them off, as a file that has them does not parse as one
that has none.
"""

import io
import os
import pickle
import struct
import sys
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from ..core.files import DamagedFileError

Bytes = NDArray[np.uint8]
ArrayId = tuple[int, str, tuple[int, ...]]  # an array's number in the file, its dtype and its shape

FORMAT_VERSION = 3
_FIRST_WITH_CHECKSUMS = 3
RESTORING_MODULE = "gensim_hyperbolic._persistence"  # this module's name in every file

OPENING = pickle.PROTO + b"\x04" + pickle.GLOBAL + f"{RESTORING_MODULE}\nrestore\n".encode() + pickle.MARK
_CLOSING = pickle.TUPLE + pickle.REDUCE + pickle.STOP
_VERSION = struct.Struct("<ci")  # the opcode BININT, and the version
_PADDING_HEAD = struct.Struct("<cB")  # the opcode SHORT_BINBYTES, and the length of the padding
_CONTENT_HEAD = struct.Struct("<ccQ")  # the opcodes POP and BINBYTES8, and the length of the content
_CHECKSUM = struct.Struct("<cB16s")  # the opcode SHORT_BINUNICODE, the number of digits, and the digits

_ALIGNMENT = 64
_BLOCK = 1 << 20  # bytes copied at a time, few enough to be summed while they are in the processor's cache


class NewerFormatError(ValueError):
    """A file is of a later release."""


def _checksum_error(name: str) -> DamagedFileError:
    return DamagedFileError(f"{name} is damaged: its contents do not match their checksum")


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
    head = _frame_head(padding, len(content))
    file.write(head)
    checksum = xxh3_64()
    for start in range(0, len(content), _BLOCK):
        block = content[start : start + _BLOCK].tobytes()  # a copy, which no other thread can change meanwhile
        checksum.update(block)
        file.write(block)
    file.write(_frame_tail(checksum.hexdigest()))
    return len(head) + len(content) + _CHECKSUM.size


def _frame_head(padding: int, length: int) -> bytes:
    return (
        _PADDING_HEAD.pack(pickle.SHORT_BINBYTES, padding)
        + bytes(padding)
        + _CONTENT_HEAD.pack(pickle.POP, pickle.BINBYTES8, length)
    )


def _frame_tail(checksum: str) -> bytes:
    return _CHECKSUM.pack(pickle.SHORT_BINUNICODE, len(checksum), checksum.encode())


def is_damaged_opening(opening: bytes) -> bool:
    """Return whether a file's first bytes, which are not `OPENING`, are a part of it or nearly the same."""
    differences = sum(found != expected for found, expected in zip(opening, OPENING, strict=False))
    return differences <= len(opening) // 4  # a plain pickle of our classes shares under half of them


def read_object(file: IO[bytes], name: str, mapped: Bytes | None) -> object:
    """Read all that comes after `OPENING`. `name` is what to call the file.

    Given the whole file as `mapped`, the arrays are parts of that, and are neither read nor checked.
    """
    opcode, version = _VERSION.unpack(_read_exactly(file, _VERSION.size))
    if opcode != pickle.BININT:
        raise pickle.UnpicklingError("the file has no version")
    check_version(version, name)
    contents: list[Bytes] = []
    while True:
        start = _read_exactly(file, _PADDING_HEAD.size)
        if _CLOSING.startswith(start):
            break
        length = _read_length(file, start)
        checksum = None
        if mapped is not None and contents:  # the first frame is the state, which is always read
            content = mapped[file.tell() :][:length]
            file.seek(len(content), os.SEEK_CUR)
        else:
            content, checksum = _read_content(file, length)
        if version >= _FIRST_WITH_CHECKSUMS:
            tail = _read_exactly(file, _CHECKSUM.size)
            if checksum is not None and tail != _frame_tail(checksum):
                raise _checksum_error(name)
        contents.append(content)

    # Reading past the closing makes a codec check its checksum, and shows any bytes that follow.
    ending = start + file.read(len(_CLOSING))
    if ending != _CLOSING or not contents:
        raise pickle.UnpicklingError("the file does not end as a saved file does")
    return _Unpickler(contents[0].tobytes(), arrays=contents[1:]).load()


def _read_length(file: IO[bytes], start: bytes) -> int:
    """Read the rest of a frame's head, given its start, and return the length of the content."""
    _, padding = _PADDING_HEAD.unpack(start)
    head = start + _read_exactly(file, padding + _CONTENT_HEAD.size)
    _, _, length = _CONTENT_HEAD.unpack(head[-_CONTENT_HEAD.size :])
    if head != _frame_head(padding, length):
        raise pickle.UnpicklingError("a frame does not start as frames do")
    return length


def _read_content(file: IO[bytes], length: int) -> tuple[Bytes, str]:
    """Return so many bytes, and their checksum. They are read in blocks, as a damaged length may exceed memory."""
    content = bytearray()
    checksum = xxh3_64()
    while len(content) < length:
        block = _read_exactly(file, min(_BLOCK, length - len(content)))
        checksum.update(block)
        content += block
    return np.frombuffer(content, np.uint8), checksum.hexdigest()


def _read_exactly(file: IO[bytes], length: int) -> bytes:
    content = b""
    while len(content) < length:
        block = file.read(length - len(content))
        if not block:
            raise EOFError
        content += block
    return content


def restore(version: int, *frames: bytes | str) -> object:
    """Rebuild the object when the file is read as a plain pickle."""
    check_version(version, "this file")
    contents = [frame for frame in frames if isinstance(frame, bytes)]
    checksums = [frame for frame in frames if isinstance(frame, str)]
    is_checked = version >= _FIRST_WITH_CHECKSUMS or checksums
    if is_checked and checksums != [xxh3_64(content).hexdigest() for content in contents]:
        raise _checksum_error("this file")
    state, *arrays = contents
    writable_arrays = [np.frombuffer(array, np.uint8).copy() for array in arrays]
    return _Unpickler(state, writable_arrays).load()


def check_version(version: int, name: str) -> None:
    """Refuse a format that is newer than this release. `name` is what to call the file."""
    if version > FORMAT_VERSION:
        raise NewerFormatError(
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
