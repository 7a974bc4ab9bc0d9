"""Opens a path or URI once, so that pipes work too, and gives its text in checked lines."""

import codecs
import contextlib
import functools
import io
import itertools
import math
import os
from collections.abc import Iterable, Iterator
from typing import Any, AnyStr

import smart_open

from ..core.aliases import FilePath
from ..core.checks import brief
from ..core.files import is_compressed, local_path, naming_damage, shown_name
from .origin import Origin

LINE_LIMIT = 1_000_000
SIZE_LIMIT = 500_000_000  # bytes, of a file that a library takes whole; its objects need several times as much
COMMENT_MARKS = "#%"
_BLOCK = 1 << 16
_SAMPLE_LINES = 1000  # enough to tell a layout, however long the file
_SAMPLE_CHARACTERS = 4 * LINE_LIMIT

_SAVE_AS_CSV = "save the table as CSV (UTF-8) and read that"
_SIGNATURES = {
    (
        b"\xd0\xcf\x11\xe0",
    ): f"an .xls spreadsheet workbook, or one with a password; save it as .xlsx, or {_SAVE_AS_CSV}",
    (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"): (
        "compressed; give it the extension of its compression (.gz, .bz2, .xz or .zst), or unpack it"
    ),
    (b"%PDF-",): f"a PDF; {_SAVE_AS_CSV}",
}


class NoSuchFile(FileNotFoundError, ValueError):
    """A missing file, which may as well be a string that was never meant as a path."""


class TextFile(Origin):
    """An open file. `head` may be looked at freely; the content can be read once."""

    def __init__(self, name: str, stream: io.BufferedReader, encoding: str) -> None:
        super().__init__(name, "line")
        self.stream = stream
        self.encoding = encoding
        self._codec = _codec(encoding)
        self.first_bytes = stream.peek(_BLOCK)
        stem = os.path.splitext(name)[0] if is_compressed(name) else name
        self.extension = os.path.splitext(stem)[1].lower()
        for signatures, advice in _SIGNATURES.items():
            if self.first_bytes.startswith(signatures):
                raise self.error(f"this is not text but {advice}")
        self.head = self.first_bytes.decode(self._codec, errors="replace")
        # Bad bytes are let through as surrogates and found afterwards, since the decoder knows no line numbers.
        self._file = io.TextIOWrapper(stream, self._codec, errors="surrogateescape")
        self._lines = itertools.chain.from_iterable(self._line_blocks())

    @functools.cached_property
    def sample(self) -> list[str]:
        """The first lines: enough of them, comments and blank ones aside, to tell how the file is laid out."""
        lines: list[str] = []
        counted = characters = 0
        for line in self._lines:
            lines.append(line)
            counted += bool(line.strip()) and not is_comment(line)
            characters += len(line) + 1
            if characters > _SAMPLE_CHARACTERS and not counted:
                raise self.error(f"its first {_SAMPLE_CHARACTERS:,} characters are only comments and blank lines")
            if counted == _SAMPLE_LINES or characters > _SAMPLE_CHARACTERS:
                break
        return lines

    def lines(self) -> Iterator[str]:
        """Every line, the sample's too, without its line end."""
        return itertools.chain(self.sample, self._lines)

    def read(self, limit: float = math.inf) -> str:
        """The whole text, for formats that may put everything on one line."""
        return "".join(self._within(limit, "characters", (block for _, block in self.blocks())))

    def read_bytes(self) -> bytes:
        return b"".join(self._within(SIZE_LIMIT, "bytes", iter(lambda: self.stream.read(_BLOCK), b"")))

    def _within(self, limit: float, unit: str, blocks: Iterable[AnyStr]) -> Iterator[AnyStr]:
        size = 0
        for block in blocks:
            if (size := size + len(block)) > limit:
                raise self.error(f"a file of this format may have at most {limit:,} {unit}")
            yield block

    def _line_blocks(self) -> Iterator[list[str]]:
        for first, block in self.blocks():
            # Files joined end to end keep their byte-order marks.
            lines = block.removeprefix("\ufeff").replace("\n\ufeff", "\n").removesuffix("\n").split("\n")
            if len(lines[-1]) > LINE_LIMIT:  # the others fit in one block
                raise self.error(f"a line may have at most {LINE_LIMIT:,} characters", first + len(lines) - 1)
            yield lines

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Runs of lines, each with the number of its first."""
        first = 1
        while block := self._file.read(_BLOCK) + self._file.readline(LINE_LIMIT + 1):
            bad = block.find("\0")
            try:
                block.encode()
            except UnicodeEncodeError as error:
                bad = error.start
            if bad >= 0:
                raise self.error(self.not_text(block), first + block.count("\n", 0, bad))
            yield first, block
            first += block.count("\n")

    def not_text(self, block: str = "") -> str:
        if "\0" in block:
            return (
                "this has NUL bytes, so it is binary or in another encoding; export it as CSV (UTF-8), "
                "or set encoding= (--encoding), for example to utf-16"
            )
        return f"this is not {self.encoding} text; set encoding= (--encoding), for example to cp1252, or save as UTF-8"


def is_comment(line: str) -> bool:
    """Whether a line is a comment whatever the format. `#word` is not: it may be a key."""
    line = line.lstrip(" ")
    return bool(line) and line[0] in COMMENT_MARKS and line[1:2] in ("", " ", line[0])


@contextlib.contextmanager
def open_text(path: FilePath, encoding: str) -> Iterator[TextFile]:
    name = os.fsdecode(path)
    source = local_path(name)
    if source is None:
        source, name = name, shown_name(name)
    elif not os.path.exists(source):
        shown = name if 0 < len(name) < 1000 and name.isprintable() else brief(name)
        raise NoSuchFile(f"{shown}: there is no such file; relations are a file's path or (child, parent) pairs")
    elif os.path.isdir(source):
        raise ValueError(f"{name}: this is a folder; name a file in it")
    with naming_damage(source):
        try:
            opened: Any = smart_open.open(source, "rb")
        except NotImplementedError:
            raise ValueError(f"{name}: smart_open does not know this kind of URI") from None
        with opened as raw, io.BufferedReader(raw, _BLOCK) as stream:
            text = TextFile(name, stream, encoding)
            try:
                yield text
            except UnicodeError:
                raise text.error(text.not_text()) from None


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise ValueError(f"encoding= (--encoding) must name a text encoding, not {brief(encoding)}") from None
    return "utf-8-sig" if is_utf8(encoding) else encoding


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
