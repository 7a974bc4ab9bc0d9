"""Delimited text as a `Table`, read a row at a time."""

import itertools
from collections import Counter
from collections.abc import Iterator

from ..headers import is_header, names_links
from ..origin import Options
from ..text import COMMENT_MARKS, TextFile, is_comment, is_content
from .cells import SPACES, checked_delimiter, delimiter_name, split_line, split_rows
from .grid import TITLE_LIMIT, Layout, TextRow, as_text, find_layout, laid_out
from .table import SAMPLE_ROWS, Table

_DELIMITERS = "\t;,|"  # a tie goes to the earlier, since names and decimals have commas
_COMPARED_LINES = 200


def delimited_table(text: TextFile, options: Options) -> Table:
    delimiter = _delimiter(text, options)
    layout = find_layout(text, _first_rows(text, delimiter, options), options)
    table = laid_out(text, layout, lambda: data_rows(text, delimiter, layout, options.get("comments")), options)
    table.delimiter_name = delimiter_name(delimiter)
    return table


def _delimiter(text: TextFile, options: Options) -> str:
    """Return the user's choice, or the mark that shows a header, or the one that splits most lines alike."""
    if "delimiter" in options:
        return checked_delimiter(options["delimiter"])
    lines = [line for line in text.sample if is_content(line)][:_COMPARED_LINES]
    lines = [line for line in lines if not line.startswith(COMMENT_MARKS)] or lines
    for mark in _DELIMITERS:
        if _shows_header(lines, mark, options):
            return mark

    marks = _DELIMITERS
    separator = options.get("separator", "").strip()
    if not any(f'{separator}"' in line for line in lines):  # then it stands within cells, and not between them
        marks = marks.replace(separator, "")
    if "\t" in marks and _agreement(lines, "\t"):
        return "\t"
    best = max(marks, key=lambda mark: _agreement(lines, mark))
    if _agreement(lines, best):
        return best
    if "levels" in options:  # many rows may be of one cell
        return max(marks, key="".join(lines).count)
    if "path" in options and not {"child", "label"} & options.keys():  # one column, of names with spaces in them
        return "\t"
    return SPACES


def _shows_header(lines: list[str], delimiter: str, options: Options) -> bool:
    """Return whether a delimiter splits a line into a header, however many titles stand above it."""
    positions = [position for position, line in enumerate(lines) if delimiter in line]
    for position in positions[:TITLE_LIMIT]:
        cells = [cell.strip() for cell in split_line(lines[position], delimiter)]
        if names_links(cells, options) and len(cells) > 1:
            return True
        if position == positions[0] and is_header(cells, options) and _agreement(lines[position:], delimiter):
            return True
    return False


def _agreement(lines: list[str], delimiter: str) -> tuple[int, ...]:
    """Return a delimiter's rank, or nothing if it splits fewer than half of the lines. In prose a space follows it."""
    widths = Counter(len(split_line(line, delimiter)) for line in lines if delimiter in line)
    del widths[1]
    if not widths or 2 * widths.total() < len(lines):
        return ()
    is_prose = all(line.count(delimiter) == line.count(delimiter + " ") for line in lines)
    return not is_prose, widths.total(), max(widths.values())


def _first_rows(text: TextFile, delimiter: str, options: Options) -> list[TextRow]:
    """Return the rows that show the layout. A line with a comment's mark is among them only as their header."""
    lines = [line for line in text.sample if is_content(line)]
    are_all_marked = all(line.lstrip(" ").startswith(COMMENT_MARKS) for line in lines)  # as hashtags or colours are

    def skips(_: int, line: str) -> bool:
        return options.get("comments", is_comment(line) or not are_all_marked)

    found = itertools.islice(split_rows(text, text.lines(), delimiter, skips), min(SAMPLE_ROWS, len(text.sample)))
    rows = [(number, cells) for number, cells in as_text(list(found)) if any(cells)]
    if not rows or options.get("header") is False:
        return rows

    first_number, first_cells = rows[0]
    for number, line in reversed(list(enumerate(text.sample[: first_number - 1], 1))[-TITLE_LIMIT:]):
        for mark in (delimiter, SPACES, ","):
            cells = [cell.strip() for cell in split_line(line.lstrip("#% "), mark)]
            is_announced = options.get("header") and mark == delimiter and is_content(line)
            if any(cells) and len(cells) == len(first_cells) and (is_announced or is_header(cells, options)):
                return [(number, cells), *rows]
    return rows


def data_rows(text: TextFile, delimiter: str, layout: Layout, comments: bool | None) -> Iterator[TextRow]:
    """Return the rows from the layout's start on. By default, a marked line is a comment unless it fits the table."""
    skipped = {number for number, line in enumerate(text.sample[: layout.start - 1], 1) if is_comment(line)}
    first_row = next((number for number, line in enumerate(text.sample, 1) if is_content(line)), 0)
    is_padded = any(delimiter + " " in line for line in text.sample if is_content(line))

    def skips(number: int, line: str) -> bool:
        fits = delimiter != SPACES and len(split_line(line, delimiter)) == layout.width
        if comments is False or (comments is None and fits and not is_comment(line)):
            return False
        is_prose = delimiter not in line or (delimiter + " " in line and not is_padded)
        if comments is None and fits and number > first_row and not is_prose:
            raise text.error(
                "this starts like a comment, but has the cells of a row; set comments=True (--comments) to skip such "
                "lines, or comments=False (--no-comments) to read them",
                number,
            )
        skipped.add(number)
        layout.dropped["comment lines"] = len(skipped)
        return True

    layout.dropped["comment lines"] = len(skipped)
    lines = itertools.islice(text.lines(), layout.start - 1, None)
    return split_rows(text, lines, delimiter, skips, layout.start)
