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
from ..readers.containers.cells import MARK_NAMES, Splitter, checked_delimiter, split_line
from ..readers.containers.layout import TITLE_LIMIT
from ..readers.containers.table import Row, Table
from ..readers.containers.workbook import sheet_table
from ..readers.formats import guess_format
from ..readers.headers import plain_name
from ..readers.origin import Origin
from ..readers.text import TextFile, is_comment, open_text

Columns = Mapping[str, Sequence[str]]  # the headings that each column may have, best first; "name" must be there
_DELIMITERS = "\t;,|"
_FORMULA = re.compile(r"'*\s*[-=+@]")  # a name's own apostrophes get one more, so that reading can take one off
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
    header: Row | None
    rows: list[Row]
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
        writer.writerows(map(_escape_formula, row) for row in rows)


def print_sheet(rows: Iterable[Iterable[str]]) -> None:
    writer = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    writer.writerows(map(_escape_formula, row) for row in rows)


def _escape_formula(cell: str) -> str:
    """Put an apostrophe in front of a cell that a spreadsheet would take for a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def _unescape_formula(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def read_sheet(path: str, columns: Columns, options: ReadOptions) -> tuple[Origin, list[Record]]:
    """Return the file, for errors to name, and its rows. A file with no header is a list of names."""
    grid = _read_grid(path, columns, options)
    if grid.header is None:
        return grid.origin, _list_records(grid, columns, options.header)
    return grid.origin, _table_records(grid, grid.header, columns)


def _read_grid(path: str, columns: Columns, options: ReadOptions) -> _Grid:
    with open_text(path, options.encoding) as text:
        file_format = guess_format(text, None, has_columns=True)
        if file_format == "xlsx":
            return _workbook_grid(text, columns, options)
        if file_format != "table":
            raise text.error(f"this looks like {file_format}, but must be a list, a table of text, or a workbook")
        if options.sheet is not None:
            raise text.error("this is no workbook, so --sheet does not apply")
        return _text_grid(text, columns, options)


def _workbook_grid(text: TextFile, columns: Columns, options: ReadOptions) -> _Grid:
    table = sheet_table(text, {}, header=False, sheet=options.sheet)
    rows = list(table.rows(()))
    header = _find_header(table.origin, rows[:TITLE_LIMIT], columns, options.header)
    return _Grid(table.origin, header, rows, delimiter_name="cell")


def _text_grid(text: TextFile, columns: Columns, options: ReadOptions) -> _Grid:
    """Cut the lines at the delimiter that shows the widest header."""
    delimiters = _DELIMITERS if options.delimiter is None else checked_delimiter(options.delimiter)
    top_rows = {delimiter: _top_rows(text, delimiter, delimiters) for delimiter in delimiters}
    delimiter = max(delimiters, key=lambda delimiter: _widest_header(top_rows[delimiter], columns))
    header = _find_header(text, top_rows[delimiter], columns, options.header)
    if header is None:
        delimiter = delimiters[0]  # the tab, unless the user chose another, since names have commas
        skipped = 0
        width = 1
    else:
        skipped, headings = header
        width = len(headings)
    lines = itertools.islice(text.lines(), skipped, None)
    rows = Splitter(text, delimiter, width, Counter()).rows(lines, skipped + 1, has_rows=True)
    return _Grid(text, header, list(rows), MARK_NAMES.get(delimiter, repr(delimiter)))


def _top_rows(text: TextFile, delimiter: str, all_delimiters: str) -> list[Row]:
    """Return the first rows that are neither empty nor comments, among which a header may be."""
    rows: list[Row] = []
    for number, line in enumerate(text.sample, 1):
        if line.strip(" " + all_delimiters) and not is_comment(line):
            rows.append((number, [cell.strip() for cell in split_line(line, delimiter)]))
        if len(rows) == TITLE_LIMIT:
            break
    return rows


def _widest_header(rows: list[Row], columns: Columns) -> int:
    return max((len(cells) for _, cells in _possible_headers(rows, columns)), default=0)


def _possible_headers(rows: list[Row], columns: Columns) -> list[Row]:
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


def _find_header(origin: Origin, rows: list[Row], columns: Columns, has_header: bool | None) -> Row | None:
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


def _table_records(grid: _Grid, header: Row, columns: Columns) -> list[Record]:
    header_number, headings = header
    positions = _column_positions(grid.origin, header, columns)
    body = [(number, cells) for number, cells in grid.rows if number > header_number]
    table = Table(
        origin=grid.origin,
        header=list(headings),
        width=len(headings),
        sample=[],
        rows=lambda _: body,
        clean=str.strip,
        mark=grid.delimiter_name,
        is_grid=True,
    )
    records = []
    for number, cells in table.select(list(positions.values())):
        texts = [_unescape_formula(cell) for cell in cells]
        records.append(Record(number, dict(zip(positions, texts, strict=True))))
    return records


def _column_positions(origin: Origin, header: Row, columns: Columns) -> dict[str, int]:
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
    return [Record(number, {"name": _unescape_formula(line)}) for number, line in lines.items()]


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
