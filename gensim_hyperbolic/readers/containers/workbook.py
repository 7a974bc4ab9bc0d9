"""A sheet of an .xlsx or .ods workbook as a `Table`, through calamine."""

import io
import zipfile
from collections import defaultdict
from typing import TYPE_CHECKING
from xml.parsers import expat

from ...core.checks import brief
from ...core.extras import import_extra
from ..headers import Choice, Options, is_position, named
from ..origin import Origin
from ..text import SIZE_LIMIT, TextFile
from .layout import from_grid
from .table import CELL_LIMIT, Table, file_cell

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

CellRange = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first cell, and of its last


def sheet_table(file: TextFile, options: Options, header: bool | None, sheet: Choice) -> Table:
    calamine, content = import_extra("python_calamine", "workbook"), io.BytesIO(file.read_bytes())
    try:
        merged_in_ods = _inspect(file, content)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content.getvalue()))
        shown = [one.name for one in book.sheets_metadata if one.visible == calamine.SheetVisibleEnum.Visible]
        found = _chosen_sheet(file, book, shown, sheet)
        grid = [list(map(file_cell, row)) for row in found.to_python(skip_empty_area=False)]
    except (calamine.CalamineError, zipfile.BadZipFile, expat.ExpatError, LookupError, RuntimeError, OverflowError):
        raise file.error(
            "this workbook is damaged, or has a password; save it again, or save the table as CSV"
        ) from None
    merged = found.merged_cell_ranges if merged_in_ods is None else merged_in_ods[found.name]
    for (top, column), (bottom, _) in merged:
        for row in grid[top + 1 : bottom + 1]:
            row[column : column + 1] = grid[top][column : column + 1]
    name = file.name if len(book.sheet_names) == 1 else f"{file.name}, sheet {brief(found.name)}"
    return from_grid(Origin(name), grid, options, header)


def _chosen_sheet(file: TextFile, book: "CalamineWorkbook", shown: list[str], sheet: Choice) -> "CalamineSheet":
    names = book.sheet_names
    if sheet is None:
        filled = [name for name in shown if book.get_sheet_by_name(name).height] or names[:1]
        if len(filled) > 1:
            file.warn(f"the first of the sheets {brief(filled)} was read; choose one with sheet= (--sheet)")
        return book.get_sheet_by_name(filled[0])
    places = named(sheet, names) if isinstance(sheet, str) else []
    places += [int(sheet)] if is_position(str(sheet)) and int(sheet) < len(names) else []
    if not places:
        raise file.error(f"sheet= (--sheet) is {brief(sheet)}, but the sheets are {', '.join(map(brief, names[:20]))}")
    return book.get_sheet_by_index(places[0])


def _inspect(file: TextFile, content: io.BytesIO) -> dict[str, list[CellRange]] | None:
    """Refuse what would not fit in memory, where calamine would abort.

    Returns the merged cells of each sheet of an .ods workbook, which calamine cannot tell, or None for .xlsx.
    """
    with zipfile.ZipFile(content) as archive:
        parts = sorted(archive.infolist(), key=lambda part: "sharedstrings" not in part.filename.lower())
        if not {"xl/workbook.xml", "content.xml"} & set(archive.namelist()):
            raise file.error("this is an archive, not an .xlsx or .ods workbook; unpack it, or save the table as CSV")
        if sum(part.file_size for part in parts) > SIZE_LIMIT:
            raise file.error(f"a workbook may unpack to at most {SIZE_LIMIT:,} bytes")
        extent = _Extent(file)
        for part in parts:
            if part.filename == "content.xml" or (part.filename.startswith("xl/") and part.filename.endswith(".xml")):
                parser = expat.ParserCreate()
                parser.StartElementHandler, parser.CharacterDataHandler = extent.start, extent.count_text
                parser.ParseFile(archive.open(part))
        is_xlsx = "xl/workbook.xml" in archive.namelist()
    return None if is_xlsx else extent.merged


class _Extent:
    """Follows the cells of the sheets' XML. A few bytes there can place a cell far away, or repeat it."""

    def __init__(self, file: TextFile) -> None:
        self.file, self.sheet, self.is_shared = file, "", False
        self.row = self.column = self.rows = self.columns = self.earlier_cells = self.characters = 0
        self.row_repeats = self.repeats = 1
        self.shared_lengths = [0]  # of each shared string, and then of all other text
        self.merged: dict[str, list[CellRange]] = defaultdict(list)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, get = tag.rpartition(":")[2], attributes.get
        if tag in ("c", "table-cell", "covered-table-cell"):
            self.repeats, self.is_shared = self._number(get("table:number-columns-repeated", 1)), get("t") == "s"
            self.column += self.repeats
            if place := get("r"):
                letters = place.rstrip("0123456789").upper()
                self.column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[:8][::-1]))
                self.row = self._number(place[len(letters) :])
            if spanned := get("table:number-rows-spanned"):
                top = self.row - 1, self.column - 1
                self.merged[self.sheet].append((top, (top[0] + self._number(spanned) - 1, top[1])))
        elif tag in ("row", "table-row"):
            self.row_repeats = self._number(get("table:number-rows-repeated", 1))
            self.row, self.column = self._number(get("r", self.row + self.row_repeats)), 0
        elif tag in ("sheetData", "table"):
            self.earlier_cells += self.rows * self.columns
            self.sheet, self.row, self.rows, self.columns = get("table:name", ""), 0, 0, 0
        elif tag in ("si", "worksheet"):
            self.shared_lengths.append(0)
        if tag in ("v", "is", "p") or "office:value-type" in attributes:
            self.rows, self.columns = max(self.rows, self.row), max(self.columns, self.column)
            if self.earlier_cells + self.rows * self.columns > CELL_LIMIT:
                raise self.file.error(f"a workbook may span at most {CELL_LIMIT:,} cells, empty ones included")
        self._add_characters(self._number(get("text:c", 0)) + len(get("office:string-value", "")))

    def count_text(self, text: str) -> None:
        self.shared_lengths[-1] += len(text)
        self._add_characters(self.shared_lengths[int(text) + 1] if self.is_shared and text.isdecimal() else len(text))

    def _add_characters(self, count: int) -> None:
        self.characters += count * self.repeats * self.row_repeats
        if self.characters > SIZE_LIMIT:
            raise self.file.error(f"the cells of a workbook may hold at most {SIZE_LIMIT:,} characters")

    def _number(self, text: str | int) -> int:
        if not is_position(str(text)):
            raise self.file.error(f"this workbook is damaged: {brief(text)} is no count of rows or columns")
        return int(text)
