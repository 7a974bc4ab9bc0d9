"""Opens a path or URI so that it can be read many times, and gives its text in checked lines."""

import codecs
import contextlib
import functools
import io
import itertools
import math
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, AnyStr

import smart_open

from ..core.aliases import FilePath
from ..core.checks import brief
from ..core.files import descriptor_of, is_compressed, local_path, naming_damage, shown_name
from .origin import Origin

LINE_LIMIT = 1_000_000
SIZE_LIMIT = 500_000_000  # bytes, of a file that a library takes whole; its objects need several times as much
COMMENT_MARKS = ("#", "%")
_BLOCK = 1 << 16
_SAMPLE_LINES = 1000  # enough to tell a layout, however long the file
_SAMPLE_CHARACTERS = 4 * LINE_LIMIT

_SAVE_AS_CSV = "save the table as CSV (UTF-8) and read that"
_COMPRESSED = "compressed; give it the extension of its compression (.gz, .bz2, .xz or .zst), or unpack it"
_NOT_TEXT = {
    b"\xd0\xcf\x11\xe0": f"an .xls spreadsheet workbook, or one with a password; save it as .xlsx, or {_SAVE_AS_CSV}",
    b"%PDF-": f"a PDF; {_SAVE_AS_CSV}",
    b"\x1f\x8b": _COMPRESSED,
    b"BZh91AY": _COMPRESSED,
    b"\xfd7zXZ": _COMPRESSED,
    b"\x28\xb5\x2f\xfd": _COMPRESSED,
}


class NoSuchFile(FileNotFoundError, ValueError):
    """A missing file, which may as well be a string that was never meant as a path."""


class TextFile(Origin):
    """A file whose methods each read it from its start."""

    def __init__(self, name: str, open_bytes: Callable[[], IO[bytes]], encoding: str) -> None:
        super().__init__(name, "line")
        self.encoding = encoding
        self._open_bytes = open_bytes
        self._codec = _codec(encoding)
        self.extension = _extension(name)
        with open_bytes() as stream:
            self.first_bytes = stream.read(_BLOCK)
        for signature, what in _NOT_TEXT.items():
            if self.first_bytes.startswith(signature):
                raise self.error(f"this is not text but {what}")
        self.head = self.first_bytes.decode(self._codec, errors="replace")

    @functools.cached_property
    def sample(self) -> list[str]:
        """The first lines: enough of them, comments and blank ones aside, to tell how the file is laid out."""
        lines: list[str] = []
        counted = 0
        characters = 0
        for line in self.lines():
            lines.append(line)
            counted += is_content(line)
            characters += len(line) + 1
            if counted == _SAMPLE_LINES or characters > _SAMPLE_CHARACTERS:
                break
        if characters > _SAMPLE_CHARACTERS and sum(len(line) for line in lines if is_content(line)) < LINE_LIMIT:
            raise self.error(f"at most {_SAMPLE_CHARACTERS:,} characters of comments may stand above the data")
        return lines

    def lines(self) -> Iterator[str]:
        """Return every line, without its line end."""
        return itertools.chain.from_iterable(itertools.starmap(self._lines_of, self.blocks()))

    def read(self, limit: float = math.inf) -> str:
        """Return the whole text, for formats that may put everything on one line."""
        return "".join(self._within(limit, "characters", (block for _, block in self.blocks())))

    def read_bytes(self) -> bytes:
        with self._open_bytes() as stream:
            return b"".join(self._within(SIZE_LIMIT, "bytes", iter(lambda: stream.read(_BLOCK), b"")))

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Yield runs of lines, each with the number of its first."""
        first = 1
        # Bad bytes are let through as surrogates and found afterwards, since the decoder knows no line numbers.
        with io.TextIOWrapper(self._open_bytes(), self._codec, errors="surrogateescape") as file:
            for block in iter(lambda: file.read(_BLOCK) + file.readline(LINE_LIMIT + 1), ""):
                self._check_is_text(block, first)
                yield first, block
                first += block.count("\n")

    def not_text(self, place: int | None = None) -> ValueError:
        message = f"this is not {self.encoding} text; set encoding= (--encoding), for example to cp1252"
        return self.error(f"{message}, or save as UTF-8", place)

    def _check_is_text(self, block: str, first: int) -> None:
        if "\0" in block:
            raise self.error(
                "this has NUL bytes, so it is binary or in another encoding; export it as CSV (UTF-8), "
                "or set encoding= (--encoding), for example to utf-16",
                first + block.count("\n", 0, block.index("\0")),
            )
        try:
            block.encode()
        except UnicodeEncodeError as error:
            raise self.not_text(first + block.count("\n", 0, error.start)) from None

    def _lines_of(self, first: int, block: str) -> list[str]:
        block = block.removeprefix("\ufeff").replace("\n\ufeff", "\n")  # joined files keep their byte-order marks
        lines = block.removesuffix("\n").split("\n")
        if len(lines[-1]) > LINE_LIMIT:  # the others fit in one block
            raise self.error(f"a line may have at most {LINE_LIMIT:,} characters", first + len(lines) - 1)
        return lines

    def _within(self, limit: float, unit: str, blocks: Iterable[AnyStr]) -> Iterator[AnyStr]:
        size = 0
        for block in blocks:
            size += len(block)
            if size > limit:
                raise self.error(f"a file of this format may have at most {limit:,} {unit}")
            yield block


class _Replay(io.RawIOBase):
    """Reads a pipe or a download from its start. What any reader has taken from it is kept in `copy`."""

    def __init__(self, source: IO[bytes], copy: IO[bytes]) -> None:
        self._source = source
        self._copy = copy
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._copy.seek(self._position)
        data = self._copy.read(len(buffer))
        if not data:
            data = self._source.read(len(buffer))
            self._copy.write(data)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


@contextlib.contextmanager
def open_text(path: FilePath, encoding: str) -> Iterator[TextFile]:
    source = local_path(path)
    name = os.fsdecode(path)
    if source is None:
        source = name
        name = shown_name(name)
    elif not os.path.exists(source):
        shown = name if 0 < len(name) < 1000 and name.isprintable() else brief(name)
        raise NoSuchFile(f"{shown}: there is no such file")
    elif os.path.isdir(source):
        raise ValueError(f"{name}: this is a folder; name a file in it")

    with naming_damage(source), _opener(source, name) as open_bytes:
        text = TextFile(name, open_bytes, encoding)
        try:
            if text.extension == ".zip":
                text = _only_member(text)
            yield text
        except UnicodeError:
            raise text.not_text() from None
        except (zipfile.BadZipFile, zlib.error):
            raise text.error("this archive is damaged") from None


def _only_member(file: TextFile) -> TextFile:
    archive = zipfile.ZipFile(io.BytesIO(file.read_bytes()))
    members = [one for one in archive.infolist() if not one.is_dir() and not one.filename.startswith("__MACOSX/")]
    if len(members) != 1:
        raise file.error(f"this archive has {len(members):,} files; unpack it, and name one")
    try:
        return TextFile(f"{file.name}/{members[0].filename}", lambda: archive.open(members[0]), file.encoding)
    except RuntimeError:  # as zipfile reports both
        raise file.error("this archive has a password, or an unknown compression; unpack it") from None


@contextlib.contextmanager
def _opener(source: str, name: str) -> Iterator[Callable[[], IO[bytes]]]:
    """Yield a function that opens the source at its start."""
    if os.path.isfile(source) and descriptor_of(source) is None:
        yield lambda: smart_open.open(source, "rb")
        return
    try:
        stream = smart_open.open(source, "rb")
    except NotImplementedError:
        raise ValueError(f"{name}: smart_open does not know this kind of URI") from None
    with stream, tempfile.TemporaryFile() as copy:
        yield lambda: io.BufferedReader(_Replay(stream, copy), _BLOCK)


def is_comment(line: str) -> bool:
    """Return whether a line starts as a comment does in any format. `#word` does not: it may be a key."""
    line = line.lstrip(" ")
    return line.startswith(COMMENT_MARKS) and line[1:2] in ("", " ", line[0])


def is_content(line: str) -> bool:
    return bool(line.strip()) and not is_comment(line)


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise ValueError(f"encoding= (--encoding) must name a text encoding, not {brief(encoding)}") from None
    return "utf-8-sig" if is_utf8(encoding) else encoding


def _extension(name: str) -> str:
    if is_compressed(name):
        name = os.path.splitext(name)[0]
    return os.path.splitext(name)[1].lower()
