"""Opens local paths and URIs, and writes local files so that a failure leaves the earlier one whole."""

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

STDIN, STDOUT = "/dev/stdin", "/dev/stdout"
_CODECS = ("zlib", "gzip", "_lzma", "_zstd", "zstd", "zstandard", "compression", "backports")
_TRANSPORTS = ("http", "urllib3", "botocore", "google", "azure", "paramiko")
_MOST_LINKS = 40  # as many as Linux follows


class DamagedFileError(ValueError, OSError):
    """Each library has its own type for this, and most are neither of these."""


def local_path(path: str | os.PathLike) -> str | None:
    """The file that a path or a file:// URI names, or None for any other URI."""
    name = os.fspath(path)
    if not name.startswith("file://"):
        return None if "://" in name else os.path.expanduser(name)
    literal = os.path.expanduser(re.sub(r"^file://(localhost(?=/))?", "", name))
    return literal if os.path.lexists(literal) else url2pathname(literal)


def openable(path: str | os.PathLike) -> str:
    """The name to give smart_open: a local file's own, or else the URI."""
    return local_path(path) or os.fspath(path)


def shown_name(path: str | os.PathLike) -> str:
    """For messages, which must not show passwords or tokens."""
    name = os.fsdecode(path)
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", name) if local_path(name) is None else name


def is_compressed(path: str | os.PathLike) -> bool:
    return os.path.splitext(path)[1].lower() in smart_open.compression.get_supported_extensions()


def _library_of(error: Exception) -> str:
    return type(error).__module__.partition(".")[0]


def is_from_stream(error: Exception) -> bool:
    return _library_of(error) in _CODECS + _TRANSPORTS


@contextlib.contextmanager
def naming_damage(path: str | os.PathLike) -> Iterator[None]:
    """Around the reading of a file, turn whatever a codec or a transport raises into one error that names the file."""
    try:
        yield
    except DamagedFileError:
        raise
    except Exception as error:
        library, name = _library_of(error), shown_name(path)
        is_bare = isinstance(error, OSError) and error.errno is None  # as from bz2 and requests
        if isinstance(error, EOFError) or library in _CODECS or (is_bare and local_path(path) and is_compressed(path)):
            cause = "cut short, or not compressed as its extension says"
            raise DamagedFileError(f"{name} is truncated or damaged: {cause}") from error
        if library in _TRANSPORTS or is_bare:
            raise DamagedFileError(f"{name} could not be read, or was cut short: {shown_name(str(error))}") from error
        raise


def descriptor_of(path: str | os.PathLike) -> int | None:
    """The number of the open stream that a name such as /dev/stdout stands for."""
    name = local_path(path) or ""
    for _ in range(_MOST_LINKS):
        if found := re.fullmatch(rf"/dev/std(in|out|err)|/(?:dev|proc/self|proc/{os.getpid()})/fd/(\d+)", name):
            return int(found[2] or ("in", "out", "err").index(found[1]))
        if not os.path.islink(name):
            break
        name = os.path.abspath(os.path.join(os.path.dirname(name), os.readlink(name)))
    return None


def is_replaceable(path: str | os.PathLike) -> bool:
    """Whether this is a local file, or the name for one: not remote, a stream or a device."""
    local = local_path(path)
    return local is not None and descriptor_of(path) is None and (os.path.isfile(local) or not os.path.exists(local))


@contextlib.contextmanager
def replacing(path: str | os.PathLike, mode: str, **options: Any) -> Iterator[IO]:
    """Open `path` for writing. A local file takes its place only once it is complete."""
    local = openable(path)
    if (descriptor := descriptor_of(path)) is not None:  # opening it by name would empty a file that it appends to
        if sys.stdout:
            sys.stdout.flush()
        with open(descriptor, mode, closefd=False, **options) as stream:
            yield stream
    elif not is_replaceable(path):
        with smart_open.open(local, mode, **options) as file:
            yield file
    else:
        with _draft(local) as (draft, target):
            with smart_open.open(draft, mode, **options) as file:
                yield file
            with open(draft, "rb+") as written:
                os.fsync(written.fileno())
            if os.path.exists(target):
                shutil.copymode(target, draft)
            os.replace(draft, target)


def check_writable(path: str | os.PathLike) -> None:
    """Raise what `replacing` would, as far as can be known without touching the file."""
    local = local_path(path)
    if local is None:
        smart_open.parse_uri(os.fspath(path))  # fails for an unknown kind, or one whose library is missing
        if os.fspath(path).startswith(("http:", "https:")):
            raise ValueError(f"{shown_name(path)} is a web address, which can only be read")
    elif os.path.isdir(local) or not os.path.basename(local):
        raise IsADirectoryError(errno.EISDIR, "the output is a folder", local)
    elif (descriptor := descriptor_of(path)) is not None:
        os.fstat(descriptor)
    elif is_replaceable(path):
        with _draft(local) as (draft, target), smart_open.open(draft, "wb"), contextlib.suppress(FileNotFoundError):
            os.stat(target)  # fails for a loop of links


@contextlib.contextmanager
def _draft(local: str) -> Iterator[tuple[str, str]]:
    """A path to write to, with the same name for the same compression, and the file that it is to replace."""
    target = os.path.realpath(local)
    if not os.path.isdir(os.path.dirname(target)):
        raise FileNotFoundError(errno.ENOENT, "the output's folder does not exist", target)
    try:
        with tempfile.TemporaryDirectory(prefix=".saving-", dir=os.path.dirname(target)) as folder:
            yield os.path.join(folder, os.path.basename(local)), target
    except OSError as error:
        if ".saving-" not in str(error.filename):
            raise
        raise type(error)(error.errno, error.strerror, local) from None
