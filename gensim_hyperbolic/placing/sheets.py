"""Tables that people open in a spreadsheet: written so that text stays text, and read by their columns' names."""

import csv
import itertools
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..core.checks import brief
from ..core.files import is_compressed, replacing
from ..core.spreadsheets import escape_formula, unescape_formula
from ..readers.containers.cells import checked_delimiter, delimiter_name, split_line
from ..readers.containers.delimited import data_rows
from ..readers.containers.grid import TITLE_LIMIT, Layout, TextRow
from ..readers.containers.table import Table
from ..readers.containers.workbook import read_sheets
from ..readers.formats import file_format
from ..readers.headers import plain_name
from ..readers.origin import Origin
from ..readers.text import TextFile, is_comment, open_text

Columns = Mapping[str, Sequence[str]]  # the headings that each column may have, best first; "name" must be there
_DELIMITERS = "\t;,|"
_NOT_TEXT_EXTENSIONS = (".xlsx", ".xls", ".ods", ".parquet", ".json")


class ReadOptions(NamedTuple):
    """What the user has said about a file."""

    encoding: str = "utf-8"
    delimiter: str | None = None
    sheet: str | None = None
    header: bool | None = None


class Record(NamedTuple):
    """A row that was read."""

    number: int  # in messages
    cells: dict[str, str]  # of those columns that the file has


class _Grid(NamedTuple):
    """A file that is cut into cells."""

    origin: Origin
    header: TextRow | None
    rows: list[TextRow]
    delimiter_name: str  # in messages


def delimiter_for(path: str) -> str:
    """Return the delimiter to write with, or raise ValueError if the name promises another kind of file."""
    if is_compressed(path):
        path = os.path.splitext(path)[0]
    extension = os.path.splitext(path)[1].lower()
    if extension in _NOT_TEXT_EXTENSIONS:
        raise ValueError(f"the table is written as text, not as {extension}; name it .csv or .tsv")
    return "," if extension == ".csv" else "\t"


def write_sheet(path: str, rows: Iterable[Sequence[str]]) -> None:
    delimiter = delimiter_for(path)
    is_csv = delimiter == ","
    # Excel takes a .csv for UTF-8 only if it has a byte-order mark.
    encoding = "utf-8-sig" if is_csv else "utf-8"
    with replacing(path, "w", encoding=encoding, newline="") as file:
        # Where Excel parts cells by semicolons, it would cut an unquoted cell at one and might find a formula.
        writer = csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL if is_csv else csv.QUOTE_MINIMAL)
        writer.writerows(map(escape_formula, row) for row in rows)


def print_sheet(rows: Iterable[Iterable[str]]) -> None:
    writer = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    writer.writerows(map(escape_formula, row) for row in rows)


def read_sheet(path: str, columns: Columns, options: ReadOptions) -> tuple[Origin, list[Record]]:
    """Return the file, for errors to name, and its rows. A file with no header is a list of names."""
    grid = _read_grid(path, columns, options)
    if grid.header is None:
        return grid.origin, _list_records(grid, columns, options.header)
    return grid.origin, _table_records(grid, grid.header, columns)


def _read_grid(path: str, columns: Columns, options: ReadOptions) -> _Grid:
    with open_text(path, options.encoding) as text:
        found = file_format(text, {"child": 0})  # a chosen column makes a table of any lines
        if found == "xlsx":
            return _workbook_grid(text, columns, options)
        if found != "table":
            raise text.error(f"this looks like {found}, but must be a list, a table of text, or a workbook")
        if options.sheet is not None:
            raise text.error("this is no workbook, so --sheet does not apply")
        return _text_grid(text, columns, options)


def _workbook_grid(text: TextFile, columns: Columns, options: ReadOptions) -> _Grid:
    sheets = read_sheets(text, options.sheet)
    if not sheets:
        return _Grid(text, None, [], delimiter_name="cell")
    headed = [sheet for sheet in sheets if _possible_headers(sheet.rows[:TITLE_LIMIT], columns)] or sheets
    if len(headed) > 1:
        raise text.error(f"choose one of the sheets {brief([sheet.name for sheet in headed])} with --sheet")
    _, origin, rows = headed[0]
    header = _find_header(origin, rows[:TITLE_LIMIT], columns, options.header)
    return _Grid(origin, header, rows, delimiter_name="cell")


def _text_grid(text: TextFile, columns: Columns, options: ReadOptions) -> _Grid:
    """Cut the lines at the delimiter that shows the widest header."""
    delimiters = _DELIMITERS if options.delimiter is None else checked_delimiter(options.delimiter)
    top_rows = {delimiter: _top_rows(text, delimiter, delimiters) for delimiter in delimiters}
    delimiter = max(delimiters, key=lambda delimiter: _widest_header(top_rows[delimiter], columns))
    header = _find_header(text, top_rows[delimiter], columns, options.header)
    if header is None:
        delimiter = delimiters[0]  # the tab, unless the user chose another, since names have commas
        layout = Layout([], start=1, width=1, dropped=Counter())
    else:
        layout = Layout(header[1], start=header[0] + 1, width=len(header[1]), dropped=Counter())
    rows = data_rows(text, delimiter, layout, comments=None)
    return _Grid(text, header, list(rows), delimiter_name(delimiter))


def _top_rows(text: TextFile, delimiter: str, all_delimiters: str) -> list[TextRow]:
    """Return the first rows that are neither empty nor comments, among which a header may be."""
    rows: list[TextRow] = []
    for number, line in enumerate(text.sample, 1):
        if line.strip(" " + all_delimiters) and not is_comment(line):
            rows.append((number, [cell.strip() for cell in split_line(line, delimiter)]))
        if len(rows) == TITLE_LIMIT:
            break
    return rows


def _widest_header(rows: list[TextRow], columns: Columns) -> int:
    return max((len(cells) for _, cells in _possible_headers(rows, columns)), default=0)


def _possible_headers(rows: list[TextRow], columns: Columns) -> list[TextRow]:
    """Return the rows that have a heading for the names.

    One with unknown headings too, such as "Name, address labels", counts only if most rows below have several cells.
    """
    name_headings = {plain_name(heading) for heading in columns["name"]}
    known_headings = {plain_name(heading) for headings in columns.values() for heading in headings} | {""}
    is_split = [len(cells) > 1 for _, cells in rows]
    headers = []
    for position, (number, cells) in enumerate(rows):
        headings = {plain_name(cell) for cell in cells}
        below = is_split[position + 1 :]
        is_over_a_table = 2 * sum(below) > len(below)
        if headings & name_headings and (headings <= known_headings or is_over_a_table):
            headers.append((number, cells))
    return headers


def _find_header(origin: Origin, rows: list[TextRow], columns: Columns, has_header: bool | None) -> TextRow | None:
    """Return the first possible header. Rows above it are titles if they fill fewer cells, or the user says so."""
    if has_header is False:
        return None
    headers = _possible_headers(rows, columns)
    if not headers:
        return None
    header_number, headings = headers[0]
    filled_above = [_count_filled(cells) for number, cells in rows if number < header_number]
    if not has_header and filled_above and max(filled_above) >= _count_filled(headings):
        raise origin.error(
            "if this is the header and the rows above are titles, give --header; if all are names, --no-header",
            header_number,
        )
    return headers[0]


def _count_filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell)


def _table_records(grid: _Grid, header: TextRow, columns: Columns) -> list[Record]:
    header_number, headings = header
    positions = _column_positions(grid.origin, header, columns)
    body = [(number, cells) for number, cells in grid.rows if number > header_number]
    table = Table(grid.origin, headings, len(headings), lambda _: body, delimiter_name=grid.delimiter_name)
    records = []
    for number, cells in table.select([*positions.values(), 0]):
        texts = [unescape_formula(str(cell).strip()) for cell in cells[:-1]]
        if any(texts):
            records.append(Record(number, dict(zip(positions, texts, strict=True))))
    return records


def _column_positions(origin: Origin, header: TextRow, columns: Columns) -> dict[str, int]:
    """Give each column the best of its headings that the header has and no earlier column took."""
    header_number, cells = header
    present = [plain_name(cell) for cell in cells]
    positions: dict[str, int] = {}
    for column, headings in columns.items():
        for heading in map(plain_name, headings):
            if heading not in present or present.index(heading) in positions.values():
                continue
            if present.count(heading) > 1:
                raise origin.error(f"two columns are headed {brief(heading)}; rename one", header_number)
            positions[column] = present.index(heading)
            break
    return positions


def _list_records(grid: _Grid, columns: Columns, has_header: bool | None) -> list[Record]:
    """Take each row as one name, unless the file seems to be a table whose header was not understood."""
    lines = {}
    for number, cells in grid.rows:
        filled = [cell.strip() for cell in cells if cell.strip()]
        if filled and has_header:
            raise grid.origin.error(_no_name_column(columns))
        if len(filled) > 1:
            message = f"this row has several cells, but {_no_name_column(columns)}; add a header, or give --column"
            raise grid.origin.error(message, number)
        if filled:
            lines[number] = filled[0]
    if has_header is None:
        _refuse_unknown_header(grid.origin, lines, columns)
        _refuse_delimited_lines(grid.origin, list(lines.values()), columns)
    return [Record(number, {"name": unescape_formula(line)}) for number, line in lines.items()]


def _refuse_unknown_header(origin: Origin, lines: dict[int, str], columns: Columns) -> None:
    """Refuse a line such as "Product name" at the top, or "Product, Description" near it."""
    other_headings = {heading for column, headings in columns.items() if column != "name" for heading in headings}
    for position, number in enumerate(itertools.islice(lines, TITLE_LIMIT)):
        cells = [cell.strip('" ') for cell in re.split(f"[{_DELIMITERS}]", lines[number].casefold())]
        heads_names = position == 0 and any(re.search(r"[ _]names?$", cell) for cell in cells)
        heads_others = len(cells) > 1 and any(plain_name(cell) in other_headings for cell in cells)
        if heads_names or heads_others:
            raise origin.error(
                f"this looks like a header, but {_no_name_column(columns)}; give --column, or take each line as one "
                "name with --no-header",
                number,
            )


def _refuse_delimited_lines(origin: Origin, lines: list[str], columns: Columns) -> None:
    if len(lines) < 2:
        return
    for delimiter in _DELIMITERS:
        if sum(delimiter in line for line in lines) > 0.75 * len(lines):  # a title or a footer may lack it
            raise origin.error(
                f"most lines have {delimiter!r}, as in a table, but {_no_name_column(columns)}; add a header or give "
                "--column, or take each line as one name with --no-header"
            )


def _no_name_column(columns: Columns) -> str:
    return f"no column is headed {brief(columns['name'][0])}"
