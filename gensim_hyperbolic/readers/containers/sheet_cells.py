"""What .xlsx and .ods share: the text of a number, and a sheet's rows within the limits on their size."""

import bisect
import re
from typing import NamedTuple

from ..origin import Origin
from ..text import SIZE_LIMIT
from .table import EXACT_FLOATS

# A few bytes of a workbook can place a cell far away, or repeat it, so the size of the file bounds nothing.
CELL_LIMIT = 50_000_000
ROW_LIMIT = 5_000_000
UNCOMPUTED = "#UNCOMPUTED!"  # stands for a formula whose result the file does not hold

_CODE = re.compile(r"[A-Za-z:_-]*\d+(?:[-./ ]\d+)*")
_AMOUNT = re.compile(r"(?:0|[1-9]\d*)\.0+|[1-9]\d{0,2}(?:[. ]\d{3})+")  # 12.00 or 12 000

Row = tuple[int, list[str]]  # its number from 1, and its cells from column A on


class Merged(NamedTuple):
    """Cells that are merged down a column. Rows are counted from 1, and columns from 0."""

    column: int
    top: int
    bottom: int


def number_text(number: float, shown: str) -> str:
    """Return a number as the sheet shows it if that is a code, such as 011 or 1.10, and otherwise in full."""
    if not 0 <= number < EXACT_FLOATS or not _CODE.fullmatch(shown):
        return _in_full(number)
    is_rounded = _significant_digits(shown) != _significant_digits(_in_full(number))
    is_amount = number.is_integer() and _AMOUNT.fullmatch(shown)
    if is_rounded or is_amount:
        return _in_full(number)
    return shown


def _in_full(number: float) -> str:
    if number.is_integer() and abs(number) < EXACT_FLOATS:
        return str(int(number))
    return repr(number)


def _significant_digits(text: str) -> str:
    return re.sub(r"\D", "", text).strip("0")


class Budget:
    """Counts what the sheets of one workbook hold, before it is put in memory."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.rows = 0
        self.cells = 0
        self.characters = 0

    def spend(self, rows: int, cells: int, characters: int) -> None:
        self.rows += rows
        self.cells += cells
        self.characters += characters
        if self.rows > ROW_LIMIT:
            raise self.origin.error(f"a workbook may have at most {ROW_LIMIT:,} rows that are not blank")
        if self.cells > CELL_LIMIT:
            raise self.origin.error(f"the rows of a workbook may span at most {CELL_LIMIT:,} cells")
        if self.characters > SIZE_LIMIT:
            raise self.origin.error(f"the cells of a workbook may hold at most {SIZE_LIMIT:,} characters")


def put(cells: list[str], column: int, text: str) -> None:
    """Set a cell of a row, which may be too short for it."""
    cells.extend([""] * (column + 1 - len(cells)))
    cells[column] = text


def fill_merged(rows: list[Row], merged: list[Merged], budget: Budget) -> None:
    """Repeat the value of each merged cell in the rows that it covers."""
    numbers = [number for number, _ in rows]
    for column, top, bottom in merged:
        first = bisect.bisect_left(numbers, top)
        if first == len(rows) or numbers[first] != top or column >= len(rows[first][1]):
            continue  # the cell is empty
        text = rows[first][1][column]
        for _, cells in rows[first + 1 : bisect.bisect_right(numbers, bottom)]:
            budget.spend(rows=0, cells=max(1, column + 1 - len(cells)), characters=len(text))
            put(cells, column, text)
