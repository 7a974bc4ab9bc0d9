"""Reads the table of `plot --color`: finds its columns of keys and of values, and tells numbers from classes."""

import argparse
import itertools
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..core.checks import brief
from ..core.keys import Key
from ..keyedvectors import PoincareKeyedVectors
from ..plot.key_finder import KeyFinder
from ..readers.containers.delimited import delimited_table
from ..readers.containers.documents import load_json, load_yaml
from ..readers.containers.frames import parquet_table
from ..readers.containers.grid import grid_table
from ..readers.containers.path_lines import JOINER
from ..readers.containers.table import Row, Table, file_cell
from ..readers.containers.workbook import read_sheets
from ..readers.formats import DOCUMENTS, file_format
from ..readers.objects import table_of
from ..readers.text import TextFile, open_text
from . import inputs
from .parsing import flag_of

_COMBINERS: dict[str, Callable[[list[float]], float]] = {
    "mean": statistics.fmean,
    "median": statistics.median,
    "sum": math.fsum,
    "min": min,
    "max": max,
}
_FLAGS = ("color_key", "color_value", "color_classes", "color_combine", "color_sheet")
_NO_NUMBER = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", ".", "?"}  # among classes, only "" is missing
_NUMBER = re.compile(r"[-+]?(([1-9]\d*|0)(\.\d*)?|\.\d+)(e[-+]?\d+)?|[-+]?inf(inity)?", re.IGNORECASE)
_DRESSED_NUMBER = re.compile(r"[-+−<>$€£ ]*[\d., ]*\d[ %€]*")  # such as 1,5 or 12%
_PADDED_CODE = re.compile(r"0\d+(\.\d+)*")

_DETAILS = """
A table has a row for each node, with its key or label and its value. Numbers get a colour bar, and anything else a
legend. A COLUMN is a name, or a position from 0. If no FILE is given, --delimiter, --encoding and --header apply to
this table.
"""


@dataclass(frozen=True)
class Column:
    """Values by name. The pictures take it as they take a Series."""

    name: str
    values: Mapping[Key, float | str]
    key_heading: str

    def items(self) -> list[tuple[Key, float | str]]:
        return list(self.values.items())


class _Entry(NamedTuple):
    line: int
    name: Key
    cell: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("colouring by your own values", _DETAILS)
    group.add_argument(
        "--color",
        type=inputs.input_path,
        metavar="TABLE",
        help="the table: delimited text, a workbook, Parquet, JSON or YAML",
    )
    group.add_argument(
        "--color-key",
        metavar="COLUMN",
        action="append",
        help="the column of keys; repeat it for the levels of a path (default: the one that names the most nodes)",
    )
    group.add_argument("--color-value", metavar="COLUMN", help="the column of values, if there are several")
    group.add_argument("--color-classes", action="store_true", help="take numbers as the names of classes")
    group.add_argument("--color-combine", choices=list(_COMBINERS), help="how to combine the numbers of a key's rows")
    group.add_argument("--color-sheet", metavar="SHEET", help="the sheet, by its name or its position from 0")


def read_colours(arguments: argparse.Namespace, kv: PoincareKeyedVectors) -> Column | None:
    """Return the values of --color, or None if it is not given."""
    if arguments.color is None:
        for name in _FLAGS:
            if getattr(arguments, name):
                raise ValueError(f"{flag_of(name)} needs a table, given with --color")
        return None

    options = {} if arguments.source else inputs.given(arguments, "delimiter", "encoding", "header")
    finder = KeyFinder(kv)
    with open_text(arguments.color, options.pop("encoding", "utf-8")) as text:
        has_header = options.pop("header", None)
        table = _open_table(text, arguments.color_sheet, options)
        if not table.header:
            table = _with_header(table, finder, has_header)
        if table.width < 2:
            raise table.origin.error("expected a column of keys and a column of values, but found only one")
        key_columns, value_column = _choose_columns(table, finder, arguments.color_key, arguments.color_value)
        entries = _entries(table, key_columns, value_column)

    title = _heading(table, value_column)
    numbers = None if arguments.color_classes else _as_numbers(table, entries)
    if arguments.color_combine:
        if numbers is None:
            raise table.origin.error("--color-combine combines numbers, but the values are classes")
        title = f"{arguments.color_combine} of {title or 'the values'}"
        values: Mapping[Key, float | str] = _combined(numbers, finder, _COMBINERS[arguments.color_combine])
    elif numbers is None:
        classes = [(entry, entry.cell) for entry in entries if entry.cell]
        values = _one_each(table, classes, "a node can have only one class")
    else:
        values = _one_each(table, numbers, f"combine them with --color-combine {'|'.join(_COMBINERS)}")
    key_heading = ", ".join(_heading(table, column) or f"column {column}" for column in key_columns)
    return Column(title, values, key_heading)


# The table


def _open_table(text: TextFile, sheet: str | None, options: inputs.Options) -> Table:
    """Return the table. In a grid the header is still among the rows, as the usual headings are those of links."""
    options = options | {"header": False, "format": "table"}
    format = file_format(text, {"child": 0})  # with a column chosen, no lines are taken for paths
    if sheet is not None and format not in ("xlsx", "ods"):
        raise text.error("--color-sheet applies only to a workbook")
    if format == "parquet":
        return parquet_table(text)
    if format in DOCUMENTS:
        document = load_yaml(text) if format == "yaml" else load_json(text, is_lines=format == "jsonl")
        if isinstance(document, Mapping) and not any(isinstance(value, list | Mapping) for value in document.values()):
            document = [{"key": key, "": value} for key, value in document.items()]
        if not isinstance(document, list) or not document:
            raise text.error("expected a mapping from keys to values, or a list of rows or records")
        return table_of(text, document, options, file_cell)
    if format in ("xlsx", "ods"):
        sheets = read_sheets(text, sheet)
        if len(sheets) != 1:
            raise text.error(f"choose one of the sheets {brief([one.name for one in sheets])} with --color-sheet")
        return grid_table(sheets[0].origin, sheets[0].rows, options)
    if format != "table":
        raise text.error(f"--color takes a table of keys and values, and this file's format is {format!r}")
    if not text.head.strip():
        raise text.error("the table is empty")
    return delimited_table(text, options)


def _with_header(table: Table, finder: KeyFinder, has_header: bool | None) -> Table:
    """Take off any titles, and the header if there is one."""
    rows = table.sample
    start = 0
    while start + 1 < len(rows) and not any(rows[start][1:]) and not _names_node(finder, rows[start][0]):
        start += 1
    header = rows[start]
    if has_header is None:
        has_header = _is_header(header, rows[start + 1 :], finder)
    if has_header and len(header) != table.width:
        raise table.origin.error(f"the header has {len(header)} cells, but the rows have {table.width}")

    def body(columns: Collection[int]) -> Iterable[Row]:
        return itertools.islice(table.rows(columns), start + has_header, None)

    return replace(table, header=header if has_header else [], rows=body)


def _is_header(first: list[str], below: list[list[str]], finder: KeyFinder) -> bool:
    """Return whether the first row is unlike those below it."""
    if not first[0]:  # as pandas and R write above an index
        return True
    columns = [[row[column] for row in below if column < len(row)] for column in range(len(first))]
    pairs = list(zip(first, columns, strict=True))
    # A heading such as "Severity" may name a node too, but then the cells below it do not.
    if any(_names_node(finder, cell) and _are_mostly_names(finder, [cell, *column]) for cell, column in pairs):
        return False
    if any(_is_word(cell) and _are_mostly_numeric(column) for cell, column in pairs):
        return True
    return all(_is_word(cell) and cell not in column for cell, column in pairs)


def _heading(table: Table, column: int) -> str:
    return table.header[column] if table.header else ""


# Its columns


def _choose_columns(
    table: Table, finder: KeyFinder, key_choices: list[str] | None, value_choice: str | None
) -> tuple[list[int], int]:
    """Return the columns of the key, and the column of the value."""
    value_column = None if value_choice is None else _column(table, "--color-value", value_choice)
    free = [column for column in range(table.width) if column != value_column and table.sampled(column)]
    if key_choices:
        key_columns = [_column(table, "--color-key", choice) for choice in key_choices]
    else:
        key_columns = [_key_column(table, finder, free)]
    if value_column is not None:
        return key_columns, value_column

    others = [column for column in free if column not in key_columns]
    if len(others) > 1:  # some may hold labels, the levels above the key, or a DataFrame's index
        others = [
            column for column in others if not _holds_names(table, finder, column) and not _is_index(table, column)
        ]
    if len(others) != 1:
        raise table.origin.error(f"cannot tell which of {table.listed()} has the values; name it with --color-value")
    return key_columns, others[0]


def _column(table: Table, flag: str, choice: str) -> int:
    try:
        return table.column(flag, choice)
    except ValueError:  # whose message is about an option of `read_relations`
        raise table.origin.error(f"{flag} is {brief(choice)}, which is not one of {table.listed()}") from None


def _key_column(table: Table, finder: KeyFinder, columns: list[int]) -> int:
    """Return the column that names the most nodes, or the first if none names any."""
    columns = [column for column in columns if not _is_index(table, column)] or columns
    if not columns:
        raise table.origin.error("the table has no rows")
    # Counts and classes may pass for keys that are numbers, so only a first column may be of those.
    candidates = [columns[0], *(column for column in columns[1:] if not _are_mostly_numeric(table.sampled(column)))]
    counts = {column: _count_named(finder, table.sampled(column)) for column in columns}
    best = max(candidates, key=counts.__getitem__)
    if len(columns) > 2 and max(counts.values()) > counts[best]:
        raise table.origin.error(f"cannot tell which of {table.listed()} has the keys; name it with --color-key")
    return best


def _is_index(table: Table, column: int) -> bool:
    """Return whether a column is the row numbers that pandas and R write beside two or more others."""
    cells = table.sampled(column)
    has_no_heading = bool(table.header) and not table.header[column]
    return column == 0 and table.width > 2 and has_no_heading and all(cell.isdigit() for cell in cells)


def _holds_names(table: Table, finder: KeyFinder, column: int) -> bool:
    cells = table.sampled(column)
    return not _are_mostly_numeric(cells) and _are_mostly_names(finder, cells)


def _are_mostly_names(finder: KeyFinder, cells: list[str]) -> bool:
    return 2 * _count_named(finder, cells) > len(set(cells))


def _count_named(finder: KeyFinder, cells: list[str]) -> int:
    return sum(_names_node(finder, cell) for cell in set(cells))


def _names_node(finder: KeyFinder, cell: str) -> bool:
    try:
        return bool(finder.keys_named(cell))
    except ValueError:  # it names several
        return True


def _entries(table: Table, key_columns: list[int], value_column: int) -> list[_Entry]:
    entries = []
    for line, cells in table.select([*key_columns, value_column]):
        *names, cell = (str(one).strip() for one in cells)
        name = JOINER.join(filter(None, names))
        if cell and not name:
            raise table.origin.error(f"the value {brief(cell)} has no key", line)
        entries.append(_Entry(line, name, cell))
    return entries


# Its values


def _is_numeric(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _DRESSED_NUMBER.fullmatch(cell))


def _is_word(cell: str) -> bool:
    return cell.lower() not in _NO_NUMBER and not _is_numeric(cell)


def _are_mostly_numeric(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.lower() not in _NO_NUMBER]
    return 2 * sum(map(_is_numeric, filled)) > len(filled)


def _as_numbers(table: Table, entries: list[_Entry]) -> list[tuple[_Entry, float]] | None:
    """Return the entries that have numbers, or None if the cells are classes."""
    filled = [entry for entry in entries if entry.cell.lower() not in _NO_NUMBER]
    cells = [entry.cell for entry in filled]
    if not _are_mostly_numeric(cells) or any(map(_PADDED_CODE.fullmatch, cells)):
        return None
    for entry in filled:
        if not _NUMBER.fullmatch(entry.cell):
            advice = "write it as in 1234.5, leave it empty, or take the values as classes with --color-classes"
            raise table.origin.error(f"{brief(entry.cell)} is no plain number; {advice}", entry.line)
    return [(entry, float(entry.cell)) for entry in filled]


def _one_each(table: Table, values: Sequence[tuple[_Entry, float | str]], advice: str) -> dict[Key, float | str]:
    by_name: dict[Key, float | str] = {}
    for entry, value in values:
        earlier = by_name.setdefault(entry.name, value)
        if earlier != value:
            message = f"{brief(entry.name)} has both {brief(earlier)} and {brief(value)}; {advice}"
            raise table.origin.error(message, entry.line)
    return by_name


def _combined(
    numbers: list[tuple[_Entry, float]], finder: KeyFinder, combine: Callable[[list[float]], float]
) -> dict[Key, float]:
    """Combine the rows of each node, whichever of its names they use."""
    by_key = defaultdict(list)
    for entry, number in numbers:
        for key in finder.keys_named(entry.name) or [entry.name]:
            by_key[key].append(number)
    return {key: combine(group) for key, group in by_key.items()}
