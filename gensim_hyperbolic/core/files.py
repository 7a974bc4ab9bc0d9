"""Names local files and URIs, reports damaged ones, and writes files whole or not at all."""

import contextlib
import errno
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from typing import IO, Any
from urllib.request import url2pathname

import smart_open

from .aliases import FilePath
from .redaction import redacted_uri, redacting

STDIN = "/dev/stdin"
STDOUT = "/dev/stdout"
_STANDARD_STREAMS = {STDIN: 0, STDOUT: 1, "/dev/stderr": 2}
_MOST_LINKS = 40  # as many symbolic links as Linux follows
_DRAFT_PREFIX = ".saving-"

# These speak of a file's content, of the call or of the machine, and never of a broken stream.
_ORDINARY_ERRORS = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    ImportError,
    MemoryError,
    NotImplementedError,
    Warning,
)


def local_path(path: FilePath) -> str | None:
    """Return the file that a path or a file:// URI names, or None for any other URI."""
    name = os.fspath(path)
    if name.startswith("file://"):
        literal = os.path.expanduser(re.sub(r"^file://(localhost(?=/))?", "", name))
        if os.path.lexists(literal):
            return literal
        return url2pathname(literal)  # decodes escapes such as %20
    if "://" in name:
        return None
    return os.path.expanduser(name)


def openable(path: FilePath) -> str:
    """Return the name to give smart_open: a local file's own, or else the URI."""
    return local_path(path) or os.fspath(path)


def shown_name(path: FilePath) -> str:
    """Return the name to show in a message, which for a URI has no password or query."""
    name = os.fsdecode(path)
    if local_path(name) is None:
        return redacted_uri(name)
    return name


def is_compressed(path: FilePath) -> bool:
    """Return whether the extension is one that smart_open takes for compression."""
    extension = os.path.splitext(path)[1].lower()
    return extension in smart_open.compression.get_supported_extensions()


class DamagedFileError(ValueError, OSError):
    """A file is cut short or damaged, or its download failed."""


def truncated_error(path: FilePath) -> DamagedFileError:
    """Return the error for a file whose bytes stop early or make no sense."""
    cause = "cut short, or not compressed as its extension says"
    return DamagedFileError(f"{shown_name(path)} is truncated or damaged: {cause}")


@contextlib.contextmanager
def naming_damage(path: FilePath) -> Iterator[None]:
    """Around the reading of a file, turn a broken stream into one error that names the file.

    Every codec and transport has error types of its own. So when the file is compressed or
    remote, any error but the ordinary ones is taken to come from them. No error or log line of
    the reading shows the secrets of a URI.
    """
    with redacting(os.fsdecode(path)):
        try:
            yield
        except EOFError as error:
            raise truncated_error(path) from error
        except Exception as error:
            if _is_ordinary(error):
                raise
            if local_path(path) is None:
                raise DamagedFileError(f"{shown_name(path)} could not be read, or was cut short: {error}") from error
            if is_compressed(path):
                raise truncated_error(path) from error
            raise


def _is_ordinary(error: Exception) -> bool:
    if isinstance(error, DamagedFileError | FileNotFoundError):
        return True
    if isinstance(error, OSError):
        return error.errno is not None  # the system's errors have a number, and libraries' have none
    return isinstance(error, _ORDINARY_ERRORS)


def descriptor_of(path: FilePath) -> int | None:
    """Return the number of the open stream that a name such as /dev/stdout stands for, or None."""
    name = local_path(path)
    if name is None:
        return None
    # os.path.realpath would go one link too far, to the file that the stream was redirected to.
    for _ in range(_MOST_LINKS):
        if name in _STANDARD_STREAMS:
            return _STANDARD_STREAMS[name]
        numbered = re.fullmatch(rf"/(?:dev|proc/self|proc/{os.getpid()})/fd/(\d+)", name)
        if numbered:
            return int(numbered[1])
        if not os.path.islink(name):
            break
        name = os.path.abspath(os.path.join(os.path.dirname(name), os.readlink(name)))
    return None


def is_replaceable(path: FilePath) -> bool:
    """Return whether this is a local file, or the name for one: not remote, a stream or a device."""
    local = local_path(path)
    if local is None or descriptor_of(path) is not None:
        return False
    return os.path.isfile(local) or not os.path.exists(local)


@contextlib.contextmanager
def replacing(
    path: FilePath,
    mode: str,
    *,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
) -> Iterator[IO[Any]]:
    """Open a file for writing, as `open` does. A local file takes its place only once it is complete."""
    name = openable(path)
    descriptor = descriptor_of(path)
    if descriptor is not None:
        if sys.stdout:
            sys.stdout.flush()
        # Opening the stream by its name would empty a file that it appends to.
        with open(descriptor, mode, encoding=encoding, errors=errors, newline=newline, closefd=False) as file:
            yield file
    elif is_replaceable(path):
        with _draft_of(name) as draft:
            with smart_open.open(draft, mode, encoding=encoding, errors=errors, newline=newline) as file:
                yield file
            _move_into_place(draft, name)
    else:
        with redacting(name), smart_open.open(name, mode, encoding=encoding, errors=errors, newline=newline) as file:
            yield file


def check_writable(path: FilePath) -> None:
    """Raise what `replacing` would, as far as can be known without touching the file."""
    local = local_path(path)
    if local is None:
        uri = os.fspath(path)
        with redacting(uri):
            smart_open.parse_uri(uri)  # fails for an unknown scheme, or one whose library is missing
        if uri.startswith(("http:", "https:")):
            raise ValueError(f"{shown_name(path)} is a web address, which can only be read")
        return
    if os.path.isdir(local) or not os.path.basename(local):
        raise IsADirectoryError(errno.EISDIR, "the output is a folder", local)

    descriptor = descriptor_of(path)
    if descriptor is not None:
        os.fstat(descriptor)  # fails if the stream is closed
    elif is_replaceable(path):
        with _draft_of(local) as draft:
            smart_open.open(draft, "wb").close()  # fails for a bad name, or a missing codec
        with contextlib.suppress(FileNotFoundError):
            os.stat(local)  # fails for a loop of links


@contextlib.contextmanager
def _draft_of(local: str) -> Iterator[str]:
    """Give a temporary path near a file. It has the same name, and so the same compression."""
    target = os.path.realpath(local)
    folder = os.path.dirname(target)
    if not os.path.isdir(folder):
        raise FileNotFoundError(errno.ENOENT, "the output's folder does not exist", target)
    try:
        with tempfile.TemporaryDirectory(prefix=_DRAFT_PREFIX, dir=folder) as draft_folder:
            yield os.path.join(draft_folder, os.path.basename(local))
    except OSError as error:
        if _DRAFT_PREFIX not in str(error.filename):
            raise
        # The user knows the file by its own name, and not by the draft's.
        raise type(error)(error.errno, error.strerror, local) from None


def _move_into_place(draft: str, local: str) -> None:
    """Replace a file by its finished draft, keeping its permissions and any link that leads to it."""
    with open(draft, "rb+") as file:
        os.fsync(file.fileno())
    target = os.path.realpath(local)
    if os.path.exists(target):
        shutil.copymode(target, draft)
    os.replace(draft, target)
