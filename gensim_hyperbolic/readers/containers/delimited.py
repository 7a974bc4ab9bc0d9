"""Delimited text as a `Table`, read a row at a time."""

import contextlib
import itertools
from collections.abc import Iterator

from ..headers import SHAPE_OPTIONS, Options, is_header
from ..text import COMMENT_MARKS, TextFile, is_comment
from .cells import MARK_NAMES, SPACES, Splitter, checked_delimiter, guess_delimiter, split_line
from .layout import TITLE_LIMIT, lay_out
from .table import Row, Table


def delimited_table(text: TextFile, options: Options, header: bool | None, delimiter: str | None) -> Table | None:
    """None if the file has no rows."""
    mark = _delimiter(text, options) if delimiter is None else checked_delimiter(delimiter)
    first = _first_rows(text, mark, None) or _first_rows(text, mark, 2)  # every key may start with #
    if not first:
        return None

    def rows(start: int, width: int) -> Iterator[Row]:
        above = (line.lstrip(" ") for line in text.sample[: start - 1])
        table.dropped["comment lines"] += sum(line.startswith(tuple(COMMENT_MARKS)) for line in above)
        splitter = Splitter(text, mark, width, table.dropped)
        return splitter.rows(itertools.islice(text.lines(), start - 1, None), start, table.header is not None)

    def commented_header() -> Row | None:
        for number in range(first[0][0] - 1, max(first[0][0] - TITLE_LIMIT, 0), -1):
            line = text.sample[number - 1]
            for tried in (mark, SPACES, ","):
                cells = _stripped(split_line(line.lstrip(COMMENT_MARKS + " "), tried))
                is_announced = header and tried == mark and not is_comment(line) and any(cells)
                if len(cells) == len(first[0][1]) and (is_announced or is_header(cells, options)):
                    return number, cells
        return None

    traits = {"clean": str.strip, "mark": MARK_NAMES.get(mark, repr(mark)), "is_lenient": True}
    table = lay_out(text, first, rows, options, header, commented_header, **traits)
    return table


def _delimiter(text: TextFile, options: Options) -> str:
    """A known header shows the delimiter, however many titles or stray marks there are."""
    within_cells = str(options.get("separator")).strip()
    is_quoted = any(f'{within_cells}"' in line for line in text.sample)
    guess = guess_delimiter(text.sample, "" if is_quoted else within_cells)
    lines = [line for line in text.sample if line.strip() and not is_comment(line)][:TITLE_LIMIT]
    if guess == SPACES and "path" in options and not {"child", "label"} & options.keys():
        guess = "\t"  # one column, of names with spaces in them
    for line in lines:
        if guess != SPACES and guess in line and not any(map(options.__contains__, SHAPE_OPTIONS)):
            break
        for delimiter in (guess, *"\t;,")[guess == SPACES :]:
            if delimiter in line and is_header(_stripped(split_line(line, delimiter)), options):
                return delimiter
    if guess == SPACES and "levels" in options:  # rows may be of one cell
        return max("\t;,", key=lambda mark: sum(mark in line for line in text.sample))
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
