"""The call that would probably read a file. Guesses live here, since they are only ever shown."""

import itertools
import re
import shlex
from collections import Counter
from collections.abc import Collection
from typing import Any

from .containers.layout import TITLE_LIMIT
from .containers.table import Table
from .headers import Options, is_heading, is_number, plain_name
from .text import TextFile, is_comment

_SEPARATORS = (">", ";", "|", "::", "/", "\\", "→", "»")
_MARKS_OF_TEXT = (",", ".", ":")  # separators only in a column that is named for paths
_COLUMNS = 40  # looked at; pairs of them are compared


def probable_call(options: Options) -> str:
    """The end of a message."""
    if not options:
        return ""
    call = ", ".join(f"{name}={value!r}" for name, value in options.items())
    flags = [
        word for name, value in options.items() for word in (f"--{name}", *(value if name == "levels" else [value]))
    ]
    return f"; this would probably read it: read_relations(..., {call}), or {shlex.join(map(str, flags))}"


def path_separator(cells: Collection[str], separators: Collection[str] = _SEPARATORS) -> str | None:
    """The mark that makes most of these texts paths, which start alike."""
    for mark in separators:
        paths = {tuple(filter(None, map(str.strip, cell.split(mark)))) for cell in cells if "://" not in cell} - {()}
        starts = Counter(path[0] for path in paths)
        long = [path for path in paths if len(path) > 1 and starts[path[0]] > 1]
        if 2 * len(long) >= len(set(cells)) and any(re.search(r"[^\W\d]", path[-1]) for path in long):
            return mark
    return None


def probable_options(table: Table) -> dict[str, Any]:
    return (_text_options(table.origin) if isinstance(table.origin, TextFile) else {}) or _table_options(table)


def is_other_shape(options: Options, table: Table) -> bool:
    """Whether these options read more from the table than two columns of links do."""
    is_two_levels = len(options.get("levels", "...")) == 2 and table.header is not None
    return bool(options) and not options.keys() & {"parent", "weight"} and not is_two_levels


def _text_options(text: TextFile) -> dict[str, Any]:
    """For text that is no table."""
    lines = [line for line in text.sample if line.strip() and not is_comment(line)]
    if any("\t" in line.strip() for line in lines):
        return {}
    has_cells = any(2 * sum(mark in line for line in lines) > len(lines) for mark in ",;")
    bullets = sum(bool(re.match(r"[\s│|]*([-*+•`]+\s+\S|[├└])", line)) for line in lines)
    indented = sum(line[0].isspace() and not "".join(line.split()).isdigit() for line in lines)
    if 2 * bullets > len(lines) or (len(lines) <= 3 * indented < 3 * len(lines) and not has_cells):
        return {"format": "outline"}
    mark = None if has_cells else path_separator(lines)
    return {"path": 0, "separator": mark} if mark else {}


def _table_options(table: Table) -> dict[str, Any]:
    rows, header = table.sample, table.header
    for position, row in enumerate(rows[:TITLE_LIMIT] if header is None else ()):
        headings = sum(any(is_heading(cell, kind) for kind in ("levels", "path", "code", "label")) for cell in row)
        if headings >= min(2, table.width) and not any(map(str.isdigit, row)):
            rows, header = rows[position + 1 :], row
            break
    width = min(table.width, _COLUMNS)
    columns = [[row[at] for row in rows if row[at]] for at in range(width)]
    names: list[str | int] = [
        at if not header or header.count(header[at]) > 1 else header[at] or at for at in range(width)
    ]
    unique = [at for at, cells in enumerate(columns) if len(set(cells)) == len(rows)]
    unique = [at for at in unique if is_heading(str(names[at]), "code") or not _counts_rows(columns[at])]
    if len(rows) < 2:
        return {}
    if header is None and len(set(columns[0])) == len(rows) and _are_lists(rows):
        return {"format": "adjacency"}
    later = Counter(cell for row in rows for cell in row[1:] if cell)
    is_ragged = len({sum(map(bool, row)) for row in rows}) > 1 and 2 * len(later) > later.total()
    is_adjacency = is_ragged and 0 in unique and 2 * len(later.keys() & columns[0]) >= len(rows)
    found = _linked(columns, unique, names) or ({"format": "adjacency"} if is_adjacency else {})
    found = found or _pathed(columns, unique, names) or _weighted(columns, unique, names)
    return found or _coded(columns, names) or _levelled(columns, names)


def _are_lists(rows: list[list[str]]) -> bool:
    """Whether the rows have many lengths, as a table's do not. Short rows come filled up with empty cells."""
    if all(cell.isdigit() for row in rows for cell in row if cell):
        rows = [list(filter(None, row)) for row in rows]
    return len(set(map(len, rows))) > 2


def _weighted(columns: list[list[str]], unique: list[int], names: list[str | int]) -> dict[str, Any]:
    """Two columns in which keys repeat, and one of numbers."""
    if len(columns) == 3 and not {0, 1} & set(unique) and columns[2] and all(map(is_number, columns[2])):
        return {"weight": names[2]}
    return {}


def _pathed(columns: list[list[str]], unique: list[int], names: list[str | int]) -> dict[str, Any]:
    for at, cells in enumerate(columns):
        marks = _SEPARATORS + _MARKS_OF_TEXT * is_heading(str(names[at]), "path")
        if 2 * len(cells) > max(map(len, columns)) and (mark := path_separator(cells, marks)):
            ids = [one for one in unique if one != at and not any(" " in cell for cell in columns[one])]
            ids = [one for one in ids if one < at or is_heading(str(names[one]), "code")]
            return ({"child": names[ids[0]]} if ids else {}) | {"path": names[at], "separator": mark}
    return {}


def _counts_rows(cells: list[str]) -> bool:
    return len(cells) > 1 and cells in ([str(number) for number in range(at, at + len(cells))] for at in (0, 1))


def _linked(columns: list[list[str]], unique: list[int], names: list[str | int]) -> dict[str, Any]:
    """A column of keys, and one that refers to them."""
    found = []
    keyed = [at for at, cells in enumerate(columns) if at in unique or _counts_rows(cells)]
    for child, parent, mark in itertools.product(keyed, range(len(columns)), ("", ",", "|", ";")):
        keys = {key.strip() for cell in columns[parent] for key in (cell.split(mark) if mark else [cell])}
        known = len(keys.intersection(columns[child]))
        is_named = bool(re.search("parent|broader|^sub.+of$|^super(?!sed)", plain_name(str(names[parent]))))
        # A column of a few small numbers, such as the depth, is also found among numeric ids.
        repeats = len(keys) < len(columns[parent]) < 50 * len(keys) and (child in unique or len(columns) == 3)
        if child != parent and known > len(keys) * (0.3 if is_named else 0.7) and (is_named or repeats):
            several = {"separator": mark} if any(mark and mark in cell for cell in columns[parent]) else {}
            found.append((is_named, known / len(keys), {"child": names[child], "parent": names[parent]} | several))
    return max(found, key=lambda one: one[:2])[2] if found else {}


def _coded(columns: list[list[str]], names: list[str | int]) -> dict[str, Any]:
    for at, cells in enumerate(columns):
        codes = set(cells)
        numbers = [int(code) for code in codes if code.isdecimal() and len(code) < 10]
        is_dense = len(numbers) == len(codes) > 0 and max(numbers) - min(numbers) < 2 * len(numbers)
        begun = sum(any(code[:cut] in codes for cut in range(1, min(len(code), 50))) for code in codes)
        spaced = sum(" " in code for code in codes)
        if 2 * begun >= len(codes) > 2 * spaced and 2 * len(codes) > len(cells) and not is_dense:
            return {"code": names[at]}
    return {}


def _levelled(columns: list[list[str]], names: list[str | int]) -> dict[str, Any]:
    """Columns with the names of levels, or a run of text columns that branches from left to right."""
    words = [
        at for at, cells in enumerate(columns) if cells and not all(re.fullmatch(r"[\d.,-]+", cell) for cell in cells)
    ]
    headed = [at for at, cells in enumerate(columns) if cells and is_heading(str(names[at]), "levels")]
    levels = [at for at in headed if at in words or not is_heading(str(names[at]), "code")]
    counts = [len(set(cells)) for cells in columns]
    if len(levels) > 1:
        is_upward = counts[levels[0]] > counts[levels[-1]] and len(columns[levels[0]]) <= len(columns[levels[-1]])
        return {"levels": [names[at] for at in (levels[::-1] if is_upward else levels)]}
    narrows = all(len(columns[a]) > len(columns[b]) or counts[a] <= counts[b] for a, b in itertools.pairwise(words))
    if len(words) > 2 and narrows and counts[words[0]] < max(map(len, columns)) and counts[words[0]] < max(counts):
        return {"levels": [names[at] for at in words]}
    return {}
