"""The rows that a container gives and a shape reads."""

import functools
import itertools
import operator
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Integral

import numpy as np

from ...core.checks import brief
from ...core.keys import Key, is_missing, key_text
from ..headers import Choice, is_position, named, plain_name
from ..origin import Origin, both_names

SAMPLE_ROWS = 1000  # enough to tell a layout, however long the table
COLUMN_LIMIT = 20_000
EXACT_FLOATS = 2**53  # beyond this, a float cannot hold every whole number
_BLOCK = 10_000  # rows that are converted at once

Cell = Key  # text, perhaps with padding, or "" if it is empty. Values from memory keep their types
Row = tuple[int, Sequence[Cell]]  # its number in messages, and its cells


class Several(tuple[Cell, ...]):
    """A cell that held a list."""

    def __str__(self) -> str:
        return " > ".join(map(str, self))


@dataclass
class Table:
    """Rows that can be read many times.

    Attributes:
        header: The names of the columns, or an empty list.
        rows: Gives the rows below the header, of any lengths. Only the cells of the given columns need be filled in.
        dropped: How many things were left out, by reason. A whole pass over the rows sets each count anew.
        has_guessed_header: Whether it was left to the reader to say if the first row is a header.
        filters: The columns by which rows were chosen.
    """

    origin: Origin
    header: list[str]
    width: int
    rows: Callable[[Collection[int]], Iterable[Row]]
    dropped: Counter[str] = field(default_factory=Counter)
    delimiter_name: str = "delimiter"
    has_guessed_header: bool = False
    filters: Collection[int] = ()

    @functools.cached_property
    def names(self) -> list[str]:
        """The plain name of each column, which is empty if there is no header."""
        return [plain_name(heading) for heading in self.header] or [""] * self.width

    @functools.cached_property
    def sample(self) -> list[list[str]]:
        return self.first_rows(SAMPLE_ROWS)

    def first_rows(self, count: int) -> list[list[str]]:
        """Return rows as stripped text, each of its own length."""
        rows = itertools.islice(self.rows(range(self.width)), count)
        return [[str(cell).strip() for cell in cells] for _, cells in rows if cells != self.header]

    def sampled(self, column: int) -> list[str]:
        """Return the filled cells of a column, in the first rows."""
        return [row[column] for row in self.sample if column < len(row) and row[column]]

    def select(self, columns: Sequence[int], needed: int = 0) -> Iterator[Row]:
        """Yield two or more columns of each row. A row must have `needed` cells; others may be missing."""
        pick = operator.itemgetter(*columns)
        width = self.width
        header = self.header
        repeats = 0
        for number, cells in self.rows(columns):
            if cells == header:  # as where files were joined end to end
                repeats += 1
            elif len(cells) == width:
                yield number, pick(cells)
            else:
                yield number, pick(self._fitted(cells, number, needed))
        self.dropped["repeats of the header"] = repeats

    def _fitted(self, cells: Sequence[Cell], number: int, needed: int) -> Sequence[Cell]:
        if len(cells) < needed:
            advice = f"is a {self.delimiter_name} missing? A root's row needs one too, and a comment starts with '# '"
        elif any(str(cell).strip() for cell in cells[self.width :]):
            advice = f"put quotes around a name with a {self.delimiter_name} in it, or set delimiter= (--delimiter)"
        else:
            return [*cells, *[""] * (self.width - len(cells))]
        raise self.origin.unclear(f"expected {self.width} cells but found {len(cells)}; {advice}", place=number)

    def column(self, option: str, choice: Choice) -> int:
        """Return the column that the user chose with an option."""
        if isinstance(choice, str):
            found = named(choice, self.header)
            if len(found) > 1:
                raise self.origin.error(f"{both_names(option)} names several of {self.listed()}; give a position")
            if found:
                return found[0]
        position = int(choice) if isinstance(choice, str) and is_position(choice) else choice
        if isinstance(position, Integral) and not isinstance(position, bool) and 0 <= int(position) < self.width:
            return int(position)
        raise self.origin.error(f"{both_names(option)} is {brief(choice)}, which is none of {self.listed()}")

    def choice(self, column: int) -> str | int:
        """Return how a user would choose a column: by its name if that is simple, or else by its position."""
        heading = self.header[column] if column < len(self.header) else ""
        is_simple = heading.isprintable() and not set(heading) & set("()'\",=") and len(heading) < 50
        if heading and is_simple and not is_position(heading) and self.header.count(heading) == 1:
            return heading
        return column

    def listed(self) -> str:
        """Return the columns, for a message."""
        cells = self.header or next(iter(self.sample), [])
        listed = ", ".join(f"{column} {brief(cell[:40])}" for column, cell in enumerate(cells[:20]))
        if len(cells) > 20:
            listed += f" and {len(cells) - 20:,} more"
        return f"the columns {listed}"


def from_columns(origin: Origin, header: list[str], count: int, cells: Callable[[int, slice], list[Cell]]) -> Table:
    """Return the table of `count` rows in which `cells(column, rows)` gives a part of a column."""
    check_width(origin, len(header))

    def rows(wanted: Collection[int]) -> Iterator[Row]:
        for start in range(0, count, _BLOCK):
            block = slice(start, min(count, start + _BLOCK))
            blank: list[Cell] = [""] * (block.stop - start)
            columns = [cells(column, block) if column in wanted else blank for column in range(len(header))]
            yield from enumerate(zip(*columns, strict=True), start + 1)

    return Table(origin, header, len(header), rows)


def check_width(origin: Origin, width: int, place: int | None = None) -> None:
    if width > COLUMN_LIMIT:
        raise origin.error(f"a table may have at most {COLUMN_LIMIT:,} columns", place)


def own_cell(value: object) -> Cell:
    """Return a value from memory as a cell. It keeps its type if it can be a key."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Set):
        value = sorted(value, key=repr)
    if isinstance(value, list | np.ndarray):
        return Several(map(own_cell, value))
    if isinstance(value, Mapping):  # a reference, such as {"id": 7}
        return own_cell(value.get("id", value.get("name", str(value or ""))))
    if not isinstance(value, Hashable):
        return str(value)
    if is_missing(value):
        return ""
    if isinstance(value, np.generic):
        value = value.item()
    # One missing parent turns a column of integers into floats.
    if isinstance(value, float) and value.is_integer() and abs(value) < EXACT_FLOATS:
        return int(value)
    if isinstance(value, Decimal) and value.is_finite() and value == value.to_integral_value():
        return int(value)
    return value


def file_cell(value: object) -> Cell:
    """Return a typed value of a file as text, so that every container gives the same keys."""
    cell = own_cell(value)
    if isinstance(cell, Several):
        return Several(map(key_text, cell))
    return key_text(cell)
