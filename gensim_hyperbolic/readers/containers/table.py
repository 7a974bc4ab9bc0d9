"""The rows that a container gives and a shape reads."""

import itertools
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...core.keys import is_missing
from ..origin import Origin

SAMPLE_ROWS = 1000  # enough to tell a layout, however long the table
CELL_LIMIT = 50_000_000  # of a workbook or a Parquet file; calamine holds 32 bytes for each, filled or not
Row = tuple[int, Sequence[Any]]  # its number in messages, and its cells


@dataclass
class Table:
    """A cell is text, a list, or "" if it is empty. Those of a DataFrame keep their types."""

    origin: Origin
    header: list[str] | None
    width: int
    sample: list[list[str]]  # the first rows as text, filled up to the width
    rows: Callable[[Collection[int | None]], Iterable[Row]]  # called once, with the columns that will be looked at
    dropped: Counter[str] = field(default_factory=Counter)
    clean: Callable[[Any], Any] = lambda cell: cell  # left to the shape, which needs few of the cells
    mark: str = "delimiter"
    top: int | None = None  # the number of its header, or of its first row
    is_grid: bool = False  # its header was found among its rows, and may come again
    is_header_told: bool = False  # the user said whether it has one
    is_lenient: bool = False  # a doubt about its shape is only a warning, as such tables have always been read
    index_columns: int = 0  # how many of the last columns are a DataFrame's index

    def error(self, message: str) -> ValueError:
        """About the table as a whole."""
        return self.origin.error(message, self.top)

    def doubt(self, message: str) -> None:
        if not self.is_lenient:
            raise self.origin.error(message)
        self.origin.warn(message)

    def fitted(self, cells: Sequence[Any], number: int, needed: int) -> Sequence[Any]:
        """Allow empty cells beyond the last column, and missing ones that are not needed."""
        if len(cells) < needed and any(map(self.clean, cells)):
            advice = f"is a {self.mark} missing? A root's row needs one too, and a comment starts with '# '"
        elif any(map(self.clean, cells[self.width :])):
            advice = f"put quotes around a name with a {self.mark} in it, or set delimiter= (--delimiter)"
        else:
            return [*cells, *[""] * self.width][: self.width]
        raise self.origin.error(f"expected {self.width} cells but found {len(cells)}; {advice}", number)

    def repeats_header(self, cells: Sequence[Any]) -> bool:
        """As in files that were joined end to end."""
        is_header = self.is_grid and list(map(self.clean, cells)) == self.header
        self.dropped["header rows"] += is_header
        return is_header

    def select(self, columns: Sequence[int | None]) -> Iterator[Row]:
        """These cells of each row that has any of them. None gives an empty one."""
        for number, cells in self.rows(columns):
            cells = cells if len(cells) == self.width else self.fitted(cells, number, 0)
            chosen = ["" if at is None else self.clean(cells[at]) for at in columns]
            if chosen.count("") < len(chosen) and not self.repeats_header(cells):
                yield number, chosen


def from_columns(
    origin: Origin, names: list[str], count: int, cells: Callable[[int, int], list[Any]], **traits: Any
) -> Table:
    """`cells(column, count)` gives the first cells of a column."""

    def rows(wanted: Collection[int | None]) -> Iterable[Row]:
        columns = [cells(at, count) if at in wanted else itertools.repeat("", count) for at in range(len(names))]
        return enumerate(zip(*columns, strict=True), 1)

    first = zip(*(cells(at, SAMPLE_ROWS) for at in range(len(names))), strict=True)
    return Table(origin, names, len(names), [list(map(as_text, row)) for row in first], rows, **traits)


def as_text(cell: object) -> str:
    return " > ".join(map(str, cell)) if isinstance(cell, list) else str(cell)


def own_cell(value: object) -> Any:
    """A value from memory, which keeps its type if it can be a key."""
    if isinstance(value, list | np.ndarray):
        return [as_text(item) if isinstance(item, list) else item for item in map(own_cell, value)]
    if isinstance(value, float) and value.is_integer():  # one missing parent turns a column of integers into floats
        return int(value)
    if not isinstance(value, Hashable):
        return own_cell(sorted(value, key=repr)) if isinstance(value, set) else file_cell(value)
    return "" if is_missing(value) else value.item() if isinstance(value, np.generic) else value


def file_cell(value: object) -> str | list[str]:
    """A typed value of a file as text, so that every container gives the same keys."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list):
        return [as_text(file_cell(item)) for item in value]
    if isinstance(value, dict):  # a reference, such as {"id": 7}
        return file_cell(value.get("id", value.get("name", str(value or ""))))
    if isinstance(value, float):  # whole numbers too are floats in a workbook, and beside a missing one in pandas
        return str(int(value)) if value.is_integer() else repr(value) if value == value else ""
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else "" if value is None else str(value)
