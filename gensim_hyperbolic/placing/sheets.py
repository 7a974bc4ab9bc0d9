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

Columns = Mapping[str, Sequence[str]]  # the headings that each may have, the best first; the first column is needed
_MARKS = "\t;,|"
_FORMULA = re.compile(r"'*\s*[-=+@]")  # a name's own apostrophes get one more, so that reading can take one off
_NOT_TEXT = (".xlsx", ".xls", ".ods", ".parquet", ".json")


class Reading(NamedTuple):
    """What the user has said about a file."""

    encoding: str = "utf-8"
    delimiter: str | None = None
    sheet: str | None = None
    header: bool | None = None


def as_text(cell: str) -> str:
    """With an apostrophe in front, if a spreadsheet would take it for a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def delimiter_for(path: str) -> str:
    extension = os.path.splitext(os.path.splitext(path)[0] if is_compressed(path) else path)[1].lower()
    if extension in _NOT_TEXT:
        raise ValueError(f"the table is written as text, not as {extension}; name it .csv or .tsv")
    return "," if extension == ".csv" else "\t"


def write_sheet(path: str, rows: Iterable[Sequence[str]]) -> None:
    delimiter = delimiter_for(path)
    # Excel takes a .csv for UTF-8 only if it has a byte-order mark.
    with replacing(path, "w", encoding="utf-8-sig" if delimiter == "," else "utf-8", newline="") as file:
        # And where lists are parted by semicolons it would cut an unquoted cell there, and might find a formula.
        table = csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL if delimiter == "," else csv.QUOTE_MINIMAL)
        table.writerows(map(as_text, row) for row in rows)


def print_sheet(rows: Iterable[Iterable[str]]) -> None:
    csv.writer(sys.stdout, delimiter="\t", lineterminator="\n").writerows(map(as_text, row) for row in rows)


def read_sheet(path: str, columns: Columns, reading: Reading) -> tuple[Origin, list[tuple[int, dict[str, str]]]]:
    """Each row's number, and its cells in those of the columns that are there. A plain list is the first column."""
    with open_text(path, reading.encoding) as text:
        if (format := guess_format(text, None, has_columns=True)) == "xlsx":
            grid = sheet_table(text, {}, False, reading.sheet)
            origin, mark, rows = grid.origin, "cell", list(grid.rows(()))
            heading = _heading(origin, rows[:TITLE_LIMIT], columns, reading.header)
        elif format != "table":
            raise text.error(f"this looks like {format}, but must be a list, a table of text, or a workbook")
        elif reading.sheet is not None:
            raise text.error("this is no workbook, so --sheet does not apply")
        else:
            origin, (mark, heading, rows) = text, _split(text, columns, reading)
    if heading is None:
        return origin, _listed(origin, rows, columns, reading.header)
    places, body = _places(origin, heading, columns), [row for row in rows if row[0] > heading[0]]
    table = Table(
        origin, list(heading[1]), len(heading[1]), [], lambda _: body, clean=str.strip, mark=mark, is_grid=True
    )
    found = table.select(list(places.values()))
    return origin, [(number, dict(zip(places, map(_as_typed, cells), strict=True))) for number, cells in found]


def _as_typed(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _split(text: TextFile, columns: Columns, reading: Reading) -> tuple[str, Row | None, list[Row]]:
    """By the delimiter that shows a header. Without one it is the tab, since names have commas."""
    marks = _MARKS if reading.delimiter is None else checked_delimiter(reading.delimiter)
    lines = [(number, line) for number, line in enumerate(text.sample, 1) if line.strip(" " + marks)]
    lines = [(number, line) for number, line in lines if not is_comment(line)][:TITLE_LIMIT]
    grids: dict[str, list[Row]] = {
        mark: [(number, [cell.strip() for cell in split_line(line, mark)]) for number, line in lines] for mark in marks
    }
    mark = max(marks, key=lambda mark: max((len(row[1]) for row in _headings(grids[mark], columns)), default=0))
    heading = _heading(text, grids[mark], columns, reading.header)
    mark, start = (marks[0], 0) if heading is None else (mark, heading[0])
    splitter = Splitter(text, mark, len(heading[1]) if heading else 1, Counter())
    rows = splitter.rows(itertools.islice(text.lines(), start, None), start + 1, has_rows=True)
    return MARK_NAMES.get(mark, repr(mark)), heading, list(rows)


def _headings(rows: list[Row], columns: Columns) -> list[Row]:
    """A row such as "Name, address labels" is none if the rows below it are not cut as it is."""
    wanted = set(map(plain_name, next(iter(columns.values()))))
    known = {plain_name(heading) for headings in columns.values() for heading in headings} | {""}
    found = []
    for at, (_, cells) in enumerate(rows):
        names, below = set(map(plain_name, cells)), [len(row[1]) > 1 for row in rows[at + 1 :]]
        if names & wanted and (names <= known or 2 * sum(below) > len(below)):
            found.append(rows[at])
    return found


def _heading(origin: Origin, rows: list[Row], columns: Columns, header: bool | None) -> Row | None:
    if header is False or not (found := _headings(rows, columns)):
        return None
    first, filled = found[0], sum(map(bool, found[0][1]))
    above = [sum(map(bool, cells)) for number, cells in rows if number < first[0]]
    if above and max(above) >= filled and not header:
        raise origin.error(
            "if this is the header and the rows above are titles, give --header; if all are names, --no-header",
            first[0],
        )
    return first


def _places(origin: Origin, heading: Row, columns: Columns) -> dict[str, int]:
    names, places = list(map(plain_name, heading[1])), dict[str, int]()
    for column, headings in columns.items():
        free = (
            name for name in map(plain_name, headings) if name in names and names.index(name) not in places.values()
        )
        if (name := next(free, None)) is not None:
            if names.count(name) > 1:
                raise origin.error(f"two columns are headed {brief(name)}; rename one", heading[0])
            places[column] = names.index(name)
    return places


def _is_like_a_header(line: str, columns: Columns, is_first: bool) -> bool:
    """As "Product name" is at the top, and "Product, Description" anywhere."""
    (column, _), *others = columns.items()
    cells = [cell.strip('" ') for cell in re.split(f"[{_MARKS}]", line.casefold())]
    if is_first and any(re.search(rf"[ _]{column}s?$", cell) for cell in cells):
        return True
    return len(cells) > 1 and any(plain_name(cell) in headings for cell in cells for _, headings in others)


def _listed(origin: Origin, rows: list[Row], columns: Columns, header: bool | None) -> list[tuple[int, dict[str, str]]]:
    column, headings = next(iter(columns.items()))
    filled = [(number, kept) for number, cells in rows if (kept := list(filter(None, map(str.strip, cells))))]
    lacking = f"no column is headed {brief(headings[0])}"
    if header and filled:
        raise origin.error(lacking)
    for number, cells in filled:
        if len(cells) > 1:
            raise origin.error(f"this row has several cells, but {lacking}; add a header, or give --column", number)
    for at, (number, (line,)) in enumerate(filled[:TITLE_LIMIT] if header is None else ()):
        if _is_like_a_header(line, columns, at == 0):
            raise origin.error(
                f"this looks like a header, but {lacking}; give --column, or take each line as one name with "
                "--no-header",
                number,
            )
    for mark in _MARKS if header is None and len(filled) > 1 else ():
        if 4 * sum(mark in cells[0] for _, cells in filled) > 3 * len(filled):  # a title or a footer may lack it
            raise origin.error(
                f"most lines have {mark!r}, as in a table, but {lacking}; add a header or give --column, or take each "
                "line as one name with --no-header"
            )
    return [(number, {column: _as_typed(cells[0])}) for number, cells in filled]
