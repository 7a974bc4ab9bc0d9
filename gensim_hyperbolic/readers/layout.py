"""Works out from a table's first lines where its data starts, how wide it is and what its columns mean."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .cells import SPACES, Row, Splitter, checked_delimiter, guess_delimiter, split_line
from .columns import Choices, ColumnError, Columns, choose_columns, is_header
from .text import COMMENT_MARKS, TextFile, is_comment

TITLE_LIMIT = 30
COLUMN_LIMIT = 20_000


class Layout(NamedTuple):
    delimiter: str
    header: list[str] | None
    start: int  # the first line below the titles and the header
    width: int
    columns: Columns
    skipped: dict[str, int]  # what lies above `start`


def find_layout(text: TextFile, choices: Choices, header: bool | None, delimiter: str | None) -> Layout | None:
    """None if the file has no rows."""
    delimiter = _delimiter(text, choices) if delimiter is None else checked_delimiter(delimiter)
    rows = _first_rows(text, delimiter, None) or _first_rows(text, delimiter, 2)  # every key may start with #
    if not rows:
        return None
    for number, cells in rows:
        if len(cells) > COLUMN_LIMIT:
            raise text.error(f"a table may have at most {COLUMN_LIMIT:,} columns", number)
    if header is False and choices.names():
        raise text.error("columns have no names with header=False (--no-header); choose them by position, from 0")
    titles = _titles_above_gap(rows)
    heading = None if header is False else _find_header(text, rows, choices, delimiter, bool(header))
    if heading is None and (header or choices.names()):
        widest = _usual_width(rows)
        heading = next((row for row in rows[titles:TITLE_LIMIT] if len(row[1]) >= widest), rows[titles])
    start = heading[0] + 1 if heading else rows[titles - 1][0] + 1 if titles else 1
    body = [row for row in rows if row[0] >= start]
    width = len(heading[1]) if heading else _usual_width(body)
    if width < 2:
        raise text.error(
            "this is not a table of two columns or more; set delimiter= (--delimiter) or format= (--format)",
            (heading or body[0])[0],
        )
    names = heading[1] if heading else None
    try:
        columns = choose_columns(names, [(cells + [""] * width)[:width] for _, cells in body], choices)
    except ColumnError as error:
        raise text.error(str(error), (heading or body[0])[0]) from None
    above = [line for line in text.sample[: start - 1] if line.strip()]
    comments = sum(line.lstrip(" ")[0] in COMMENT_MARKS for line in above)
    has_header_row = heading in rows
    titles = len(rows) - len(body) - has_header_row
    skipped = {"comment lines": comments, "title rows": titles, "header rows": int(has_header_row)}
    return Layout(delimiter, names, start, width, columns, skipped)


def _delimiter(text: TextFile, choices: Choices) -> str:
    """A known header shows the delimiter, however many titles or stray marks there are."""
    guess = guess_delimiter(text.sample)
    for line in [line for line in text.sample if line.strip() and not is_comment(line)][:TITLE_LIMIT]:
        if guess != SPACES and guess in line:
            break
        for delimiter in "\t;,":
            if delimiter in line and is_header(_stripped(split_line(line, delimiter)), choices):
                return delimiter
    return guess


def _stripped(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells]


def _first_rows(text: TextFile, delimiter: str, width: int | None) -> list[Row]:
    rows: list[Row] = []
    sample = text.sample  # read here, so that a fault of the file itself is not suppressed
    # The sample may end inside a quoted cell. If the quote is a real fault, reading the whole file reports it.
    with contextlib.suppress(ValueError):
        for number, cells in Splitter(text, delimiter, width).rows(sample):
            if any(map(str.strip, cells)):
                rows.append((number, _stripped(cells)))
    if not rows and width:
        list(Splitter(text, delimiter, width).rows(sample))
    return rows


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths, key=widths.__getitem__, default=1)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _titles_above_gap(rows: list[Row]) -> int:
    """How many rows of one cell come first and have a blank line below them."""
    lone = next((count for count, (_, cells) in enumerate(rows[:TITLE_LIMIT]) if _filled(cells) > 1), 0)
    return max((count for count in range(1, lone + 1) if rows[count][0] > rows[count - 1][0] + 1), default=0)


def _find_header(text: TextFile, rows: list[Row], choices: Choices, delimiter: str, expected: bool) -> Row | None:
    for position, (number, cells) in enumerate(rows[:TITLE_LIMIT]):
        if len(cells) < 2 or not is_header(cells, choices):
            continue
        full_rows = [row for row in rows[:position] if _filled(row[1]) >= _filled(cells)]
        below = {cell for _, row in rows[position + 1 :] if row != cells for cell in row if cell}
        if any(below.intersection(row) for _, row in full_rows):
            break  # data lies above, so this is a pair of words that happen to be usual names
        if not expected and not choices.names() and _numbered_forms(cells) & _numbered_forms(below):
            break  # node1, node2 above node3, node2
        if full_rows and full_rows[-1][0] == number - 1:
            text.warn(
                "this was taken as the header and the rows above as titles; if all are pairs, "
                "set header=False (--no-header)",
                number,
            )
        return number, cells
    return _commented_header(text, rows[0], choices, delimiter, expected)


def _numbered_forms(cells: Iterable[str]) -> set[str]:
    return {form for cell in cells if "0" in (form := re.sub(r"\d+", "0", cell)) and form != "0"}


def _commented_header(text: TextFile, first: Row, choices: Choices, delimiter: str, expected: bool) -> Row | None:
    for number in range(first[0] - 1, max(first[0] - TITLE_LIMIT, 0), -1):
        line = text.sample[number - 1]
        for mark in (delimiter, SPACES, ","):
            cells = _stripped(split_line(line.lstrip(COMMENT_MARKS + " "), mark))
            is_announced = expected and mark == delimiter and not is_comment(line) and any(cells)
            if len(cells) == len(first[1]) and (is_announced or is_header(cells, choices)):
                return number, cells
    return None
