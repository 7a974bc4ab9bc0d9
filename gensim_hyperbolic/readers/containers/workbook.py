"""The sheets of an .xlsx or .ods workbook, as rows of text."""

import contextlib
import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from ...core.checks import brief
from ..headers import plain_name
from ..origin import Origin
from ..text import SIZE_LIMIT, TextFile
from .ods import OdsBook
from .sheet_cells import Budget, Row
from .xlsx import XlsxBook, find_workbook_part

# RuntimeError is what zipfile raises for a password, or for an unknown compression.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ElementTree.ParseError, LookupError, ValueError)


class Sheet(NamedTuple):
    """A sheet's rows, without the blank ones.

    A cell is stripped text. An error gives its text, such as `#N/A`, and a formula with no stored result gives
    `#UNCOMPUTED!`. A whole number gives its digits, with any zeros that its format pads it with, but one of 2**53 or
    more is written as a float, since it has lost digits.
    """

    name: str
    origin: Origin
    rows: list[Row]


def read_sheets(file: TextFile, choice: str | int | None) -> list[Sheet]:
    """Return the chosen sheet, or else every visible sheet that is not empty."""
    content = io.BytesIO(file.read_bytes())
    with _naming_damage(file), zipfile.ZipFile(content) as archive:
        book = _open_book(file, archive)
        if choice is not None:
            return [_sheet(file, book, _position(file, book.names, choice))]
        visible = [_sheet(file, book, position) for position, name in enumerate(book.names) if name not in book.hidden]
    return [sheet for sheet in visible if sheet.rows]


@contextlib.contextmanager
def _naming_damage(file: TextFile) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if str(error).startswith(file.name):  # one of our own, such as a limit
            raise
        message = "this workbook is damaged, or has a password; save it again, or save the table as CSV"
        raise file.error(message) from None


def _open_book(file: TextFile, archive: zipfile.ZipFile) -> XlsxBook | OdsBook:
    if sum(part.file_size for part in archive.infolist()) > SIZE_LIMIT:
        raise file.error(f"a workbook may unpack to at most {SIZE_LIMIT:,} bytes")
    if "content.xml" in archive.namelist():
        return OdsBook(archive, Budget(file))
    workbook_part = find_workbook_part(archive)
    if workbook_part is not None:
        return XlsxBook(archive, workbook_part, Budget(file))
    raise file.error("this is an archive, not an .xlsx or .ods workbook; unpack it, or save the table as CSV")


def _sheet(file: TextFile, book: XlsxBook | OdsBook, position: int) -> Sheet:
    name = book.names[position]
    origin = Origin(file.name)
    if len(book.names) > 1:
        origin = Origin(f"{file.name}, sheet {brief(name)}")
    return Sheet(name, origin, book.rows(position))


def _position(file: TextFile, names: list[str], choice: str | int) -> int:
    """Find a sheet by its name, by its name in any case and spacing, or by its position."""
    if choice in names:
        return names.index(str(choice))
    if isinstance(choice, str):
        for position, name in enumerate(names):
            if plain_name(name) == plain_name(choice) != "":
                return position
    if str(choice) in map(str, range(len(names))):
        return int(choice)
    raise file.error(f"sheet= (--sheet) is {brief(choice)}, but the sheets are {', '.join(map(brief, names[:20]))}")
