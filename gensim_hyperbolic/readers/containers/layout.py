"""Works out from the first rows of a grid where its data starts and how wide it is."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from ..headers import Options, chosen_names, is_header, is_number
from ..origin import Origin
from .table import SAMPLE_ROWS, Row, Table

TITLE_LIMIT = 30
COLUMN_LIMIT = 20_000


def lay_out(
    origin: Origin,
    first: list[Row],
    rows: Callable[[int, int], Iterable[Row]],
    options: Options,
    header: bool | None,
    other_header: Callable[[], Row | None] = lambda: None,
    **traits: Any,
) -> Table:
    """`first` are the first rows that are not blank, stripped. `rows(start, width)` gives all from a number on."""
    if not first:
        raise origin.error("no relations in the file")
    for number, cells in first:
        if len(cells) > COLUMN_LIMIT:
            raise origin.error(f"a table may have at most {COLUMN_LIMIT:,} columns", number)
    if header is False and chosen_names(options):
        raise origin.error("columns have no names with header=False (--no-header); choose them by position, from 0")
    is_ragged = "levels" in options or options.get("format") == "adjacency"
    titles = _titles_above_gap(first)
    if is_ragged and (not first[titles][1][0] or first[titles][1][0] == first[titles - 1][1][0]):
        titles = 0  # the row above the gap is a root
    heading = None if header is False else _find_header(origin, first, options, bool(header)) or other_header()
    if heading is None and (header or chosen_names(options)):
        usual = _usual_width(first)
        heading = next((row for row in first[titles:TITLE_LIMIT] if len(row[1]) >= usual), first[titles])
    start = heading[0] + 1 if heading else first[titles - 1][0] + 1 if titles else 1
    body = [row for row in first if row[0] >= start]
    width = len(heading[1]) if heading else max(len(cells) for _, cells in body) if is_ragged else _usual_width(body)
    has_header_row = heading in first
    dropped = Counter({"title rows": len(first) - len(body) - has_header_row, "header rows": int(has_header_row)})
    sample = [[*cells, *[""] * (width - len(cells))] for _, cells in body]
    names = list(heading[1]) if heading else None
    traits |= {"top": (heading or body[0])[0], "is_grid": True}
    return Table(origin, names, width, sample, lambda _: rows(start, width), dropped, **traits)


def from_grid(origin: Origin, grid: list[list[Any]], options: Options, header: bool | None) -> Table:
    """The table in rows of clean cells, numbered from 1."""
    rows = [(number, cells) for number, cells in enumerate(grid, 1) if any(cells)]
    first: list[Row] = [(number, list(map(str, cells))) for number, cells in rows[:SAMPLE_ROWS]]
    return lay_out(origin, first, lambda start, _: (row for row in rows if row[0] >= start), options, header)


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths, key=widths.__getitem__, default=1)


def _filled(cells: Iterable[str]) -> int:
    return sum(map(bool, cells))


def _titles_above_gap(rows: list[Row]) -> int:
    """How many rows of one cell come first and have a blank line below them."""
    lone = next((count for count, (_, cells) in enumerate(rows[:TITLE_LIMIT]) if _filled(cells) > 1), 0)
    return max((count for count in range(1, lone + 1) if rows[count][0] > rows[count - 1][0] + 1), default=0)


def _find_header(origin: Origin, rows: list[Row], options: Options, expected: bool) -> Row | None:
    least, is_guess = min(2, max(_filled(cells) for _, cells in rows)), not expected and not chosen_names(options)
    for position, (number, cells) in enumerate(rows[:TITLE_LIMIT]):
        if _filled(cells) < least or not is_header(cells, options):
            continue
        full_rows = [row for row in rows[:position] if _filled(row[1]) >= _filled(cells)]
        below = {cell for _, row in rows[position + 1 :] if row != cells for cell in row if cell}
        if any(below.intersection(row) for _, row in full_rows):
            break  # data lies above, so this is a pair of words that happen to be usual names
        if is_guess and (
            _numbered_forms(cells) & _numbered_forms(below) or ("levels" in options and cells[0] in below)
        ):
            break  # node1, node2 above node3, node2
        if full_rows and full_rows[-1][0] == number - 1:
            origin.warn(
                "this was taken as the header and the rows above as titles; if all are pairs, "
                "set header=False (--no-header)",
                number,
            )
        return number, cells
    return _words_above_numbers(rows)


def _words_above_numbers(rows: list[Row]) -> Row | None:
    """The first row that is no title, if it has words and all rows below have only numbers."""
    position = next((at for at, (_, cells) in enumerate(rows[:TITLE_LIMIT]) if _filled(cells) > 1), len(rows))
    below = rows[position + 1 :]
    if len(below) < 2 or not all(is_number(cell) for _, cells in below for cell in cells if cell):
        return None
    names = filter(None, rows[position][1])
    if all(re.search(r"[^\W\d]", name) and not is_number(name) for name in names):
        return rows[position]
    return None


def _numbered_forms(cells: Iterable[str]) -> set[str]:
    return {form for cell in cells if "0" in (form := re.sub(r"\d+", "0", cell)) and form != "0"}
