"""Opens local paths and URIs, and writes local files so that a failure leaves the earlier one whole."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from typing import IO, Any

import smart_open


def local_path(path: str | os.PathLike) -> str | None:
    """The file that a path or a file:// URI names, or None for any other URI."""
    name = os.fspath(path)
    return os.path.expanduser(name.removeprefix("file://")) if name.startswith("file://") or "://" not in name else None


def is_compressed(path: str | os.PathLike) -> bool:
    return os.path.splitext(path)[1].lower() in smart_open.compression.get_supported_extensions()


@contextlib.contextmanager
def replacing(path: str | os.PathLike, mode: str, **options: Any) -> Iterator[IO]:
    """Open `path` for writing. A local file takes its place only once it is complete."""
    local = local_path(path)
    if local is None or (os.path.exists(local) and not os.path.isfile(local)):  # remote, or such as /dev/stdout
        with smart_open.open(os.fspath(path), mode, **options) as file:
            yield file
        return
    target = os.path.realpath(local)
    try:
        drafts = tempfile.TemporaryDirectory(prefix=".saving-", dir=os.path.dirname(target))
    except OSError as error:
        raise type(error)(error.errno, error.strerror, local) from None
    with drafts as folder:
        draft = os.path.join(folder, os.path.basename(local))  # the same name, for the same compression
        with smart_open.open(draft, mode, **options) as file:
            yield file
        with open(draft, "rb+") as written:
            os.fsync(written.fileno())
        if os.path.exists(target):
            shutil.copymode(target, draft)
        os.replace(draft, target)
