"""Finds the header among the first rows of a grid, and with it where the data start."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..headers import chosen_names, has_usual_headings, is_number, names_links, numbered_forms
from ..origin import Options, Origin
from .table import SAMPLE_ROWS, Row, Table, check_width

TITLE_LIMIT = 30

TextRow = tuple[int, list[str]]


class Layout(NamedTuple):
    header: list[str]
    start: int  # the number from which on the rows are data
    width: int
    dropped: Counter[str]


def grid_table(origin: Origin, grid: Sequence[Row], options: Options) -> Table:
    """Return the table in some rows, none of which is blank. They may lack the empty cells at their ends."""
    width = max((len(cells) for _, cells in grid), default=0)
    check_width(origin, width)
    layout = find_layout(origin, as_text(grid[:SAMPLE_ROWS]), options)
    if layout.header:
        layout.header.extend([""] * (width - len(layout.header)))

    def rows() -> Iterator[Row]:
        for number, cells in grid:
            if number >= layout.start:
                yield number, [*cells, *[""] * (width - len(cells))]

    return laid_out(origin, layout._replace(width=width), rows, options)


def as_text(rows: Sequence[Row]) -> list[TextRow]:
    return [(number, [str(cell).strip() for cell in cells]) for number, cells in rows]


def laid_out(origin: Origin, layout: Layout, body: Callable[[], Iterator[Row]], options: Options) -> Table:
    """Return the table whose rows from `layout.start` on are given by `body`."""
    is_guessed = "header" not in options and not chosen_names(options)
    return Table(origin, layout.header, layout.width, lambda _: body(), layout.dropped, has_guessed_header=is_guessed)


def find_layout(origin: Origin, rows: list[TextRow], options: Options) -> Layout:
    """Find the titles, the header and the width from the first rows that are not blank."""
    if not rows:
        raise origin.error("no relations in the file")
    for number, cells in rows:
        check_width(origin, len(cells), number)
    is_ragged = "levels" in options or options.get("format") in ("adjacency", "parents")

    position = _header_position(origin, rows, options)
    if position is None:
        titles = _title_count(rows, is_links=not options.keys() & {"format", "levels", "path", "code", "children"})
        if not is_ragged and _leading_lone_cells(rows) >= TITLE_LIMIT:
            raise origin.error(f"at most {TITLE_LIMIT} title and header rows may stand above the data")
        widths = [len(cells) for _, cells in rows[titles:]]
        width = max(widths) if is_ragged else _usual_width(rows[titles:])
        start = rows[titles - 1][0] + 1 if titles else 1
        return Layout([], start, width, Counter({"title rows": titles}))

    header = rows[position][1]
    header_rows = 2 if _continues_header(rows[position + 1 :]) else 1
    start = rows[position + header_rows - 1][0] + 1
    return Layout(header, start, len(header), Counter({"title rows": position, "header rows": header_rows}))


def _header_position(origin: Origin, rows: list[TextRow], options: Options) -> int | None:
    is_chosen = bool(chosen_names(options))
    if options.get("header") is False:
        if is_chosen:
            raise origin.error("columns have no names with header=False (--no-header); choose them by position, from 0")
        return None

    for position, (_, cells) in enumerate(rows[:TITLE_LIMIT]):
        if _is_title(cells, rows) or not names_links(cells, options):
            continue
        if is_chosen or not _is_amid_data(position, rows):
            return position

    # Without such names, only the first row below the titles can be a header.
    first = _first_full_row(rows)
    if first is None or is_chosen or options.get("header"):
        return first
    cells = rows[first][1]
    below = [other for _, other in rows[first + 1 :] if other != cells]
    if _recurs(cells, below) or _is_amid_data(first, rows):
        return None
    if has_usual_headings(cells) or _is_words_above_numbers(cells, below):
        return first
    return None


def _filled(cells: Sequence[str]) -> int:
    return len(cells) - cells.count("")


def _usual_width(rows: list[TextRow]) -> int:
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths, key=widths.__getitem__, default=1)


def _is_title(cells: list[str], rows: list[TextRow]) -> bool:
    return _filled(cells) == 1 and any(_filled(other) > 1 for _, other in rows)


def _leading_lone_cells(rows: list[TextRow]) -> int:
    """Return how many rows of one cell stand above the first wider one, if they cannot be roots or keys."""
    count = next((position for position, (_, cells) in enumerate(rows) if _filled(cells) > 1), 0)
    above = [cells for _, cells in rows[:count]]
    below = [cells for _, cells in rows[count:]]
    if any(_recurs(cells, below) for cells in above[:TITLE_LIMIT]):
        return 0
    return count


def _title_count(rows: list[TextRow], is_links: bool) -> int:
    """Return how many rows of one cell are titles. Above links, one that names no key needs no blank line below it."""
    below = [cells for _, cells in rows]
    for count in range(min(_leading_lone_cells(rows), TITLE_LIMIT), 0, -1):
        number, title = rows[count - 1]
        if _indent(rows[count][1]) > _indent(title):  # as a level below a root is
            continue
        words = re.split(r"[\s,;]+", " ".join(title))
        if rows[count][0] > number + 1 or (is_links and not _recurs(words, below[count:])):
            return count
    return 0


def _indent(cells: list[str]) -> int:
    return next((column for column, cell in enumerate(cells) if cell), 0)


def _first_full_row(rows: list[TextRow]) -> int | None:
    """Return the position of the first row that is no title, as a title fills at most half as many cells as most."""
    usual, _ = Counter(_filled(cells) for _, cells in rows).most_common(1)[0]
    for position, (_, cells) in enumerate(rows[:TITLE_LIMIT]):
        if 2 * _filled(cells) > usual and not _is_title(cells, rows):
            return position
    return None


def _recurs(cells: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    filled = set(cells) - {""}
    return any(not filled.isdisjoint(row) for row in rows)


def _is_amid_data(position: int, rows: list[TextRow]) -> bool:
    """Return whether a row that has usual names is data: the rows above it are, or keys below are numbered alike."""
    cells = rows[position][1]
    below = [other for _, other in rows[position + 1 :] if other != cells]
    for _, above in rows[:position]:
        if _filled(above) >= _filled(cells) and _recurs(above, below):
            return True
    words = [cell for cell in cells if not is_number(cell)]
    return not numbered_forms(words).isdisjoint(numbered_forms(itertools.chain.from_iterable(below)))


def _is_words_above_numbers(cells: list[str], below: Sequence[Sequence[str]]) -> bool:
    """Return whether a row has only words, and one of them stands above a column of numbers."""
    if _filled(cells) < 2 or any(is_number(cell) or not re.search(r"[^\W\d]", cell) for cell in cells if cell):
        return False
    return any(_is_numeric(column, below) for column, cell in enumerate(cells) if cell)


def _is_numeric(column: int, rows: Sequence[Sequence[str]]) -> bool:
    cells = [row[column] for row in rows if column < len(row) and row[column]]
    return len(cells) > 1 and all(map(is_number, cells))


def _continues_header(rows: list[TextRow]) -> bool:
    """Return whether the first of the rows below a header has units, types or other names of the columns."""
    if len(rows) < 2:
        return False
    cells = rows[0][1]
    below = [other for _, other in rows[1:]]
    if _filled(cells) < 2 or _recurs(cells, below):
        return False
    if all(re.fullmatch(r"\(.*\)|\[.*\]", cell) for cell in cells if cell):
        return not any(cell.startswith(("(", "[")) for cell in below[0])
    numeric = [column for column, cell in enumerate(cells) if cell and _is_numeric(column, below)]
    return len(numeric) > 1 and _is_words_above_numbers(cells, below)
