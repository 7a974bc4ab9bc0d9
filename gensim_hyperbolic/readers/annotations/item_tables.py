"""Reads annotations from a `Table`, whichever container gave it."""

import functools
import re
from collections.abc import Iterator, Sequence

from ...core.checks import brief
from ...core.keys import Key
from ..containers.table import Cell, Row, Table
from ..origin import Options
from ..spelling import SPREADSHEET_ERRORS, is_marker, tidy, whole_column
from . import standards
from .item_columns import Columns, find_columns
from .records import NEGATED, NO_DATA, ZERO_FREQUENCY, Record, Records
from .term_lists import find_separator, split_terms

# Columns with these plain names mean what they do in GAF and HPOA.
_QUALIFYING_COLUMNS = ("aspect", "qualifier", "negated", "excluded", "evidence", "evidencecode", "frequency")
_TRUE = ("true", "t", "yes", "y", "1", "x", "not")
_FALSE = ("false", "f", "no", "n", "0", "")


def read_table(table: Table, options: Options) -> Records:
    """Read a table by the standard that it follows, or else by its columns."""
    first_row = next(iter(table.first_rows(1)), [])
    all_rows = table.rows(range(table.width))
    format = options.get("format")
    has_choices = bool(options.keys() & {"item", "terms", "separator"})
    if format == "gaf" or (format is None and not has_choices and standards.is_gaf_row(first_row)):
        rows = standards.gaf_records(table.origin, all_rows)
    elif format == "gmt" or (format is None and not has_choices and _is_gmt(table)):
        rows = standards.gmt_records(table.origin, all_rows)
    elif not has_choices and standards.is_hpoa_header(table.header):
        rows = standards.hpoa_records(table)
    else:
        rows = _records(table, find_columns(table, options), options)
    return Records(table.origin, rows, table.dropped)


def _is_gmt(table: Table) -> bool:
    return not table.header and all(map(standards.is_gmt_row, table.sample))


def _records(table: Table, columns: Columns, options: Options) -> Iterator[Record]:
    used = [columns.item, *(columns.terms or ())]
    column_of = {name: table.names.index(name) for name in _QUALIFYING_COLUMNS if name in table.names}
    column_of = {name: column for name, column in column_of.items() if column not in used}
    if columns.label is not None:
        column_of["label"] = columns.label

    rows = list(_whole_rows(table, columns, [*used, *column_of.values()]))
    items = _spelt_alike([_item(table, place, cells[columns.item]) for place, cells in rows])
    term_cells = [_term_cells(cells, columns) for _, cells in rows]
    texts = list(dict.fromkeys(cell.strip() for cells in term_cells for cell in cells if isinstance(cell, str)))
    separator = options.get("separator")
    if separator is None:
        heading = table.names[used[-1]] if columns.terms else ""
        is_plural = re.search(r"([^si]s|list)$", heading) is not None
        separator = find_separator(table.origin, texts, len(set(items)) < len(items), is_plural)
    empty_texts = _marks_for_nothing(texts)
    split = functools.cache(functools.partial(split_terms, separator=separator))

    for (place, cells), item, own_cells in zip(rows, items, term_cells, strict=True):
        terms = [term for cell in own_cells for term in split(cell) if term not in empty_texts]
        _refuse_errors(table, place, terms)
        notes = {name: str(tidy(cells[column])) for name, column in column_of.items()}
        yield Record(place, item, terms, notes.get("label", ""), notes.get("aspect"), _denial(table, place, notes))


def _whole_rows(table: Table, columns: Columns, wanted: list[int]) -> Iterator[Row]:
    """Yield the rows, each with a cell for every column that is read."""
    width = table.width
    if not table.header and columns.terms == [1] and 2 * sum(len(row) == 2 for row in table.sample) > len(table.sample):
        width = 2
    needed = max(columns.item, min(columns.terms or [1])) + 1
    repeats = 0
    for place, cells in table.rows(wanted):
        is_too_long = columns.terms is not None and any(str(cell).strip() for cell in cells[width:])
        if cells == table.header:  # as where files were joined end to end
            repeats += 1
        elif len(cells) < needed:
            message = f"expected an item and its terms, but found {brief(cells)}; is a {table.delimiter_name} missing?"
            raise table.origin.error(message, place)
        elif is_too_long:
            advice = f"put quotes around a cell with a {table.delimiter_name} in it"
            if not table.header:
                advice += ", or set format='lists' (--format) if all cells after the first are terms"
            raise table.origin.error(f"expected {width} cells but found {len(cells)}; {advice}", place)
        else:
            yield place, [*cells, *[""] * (width - len(cells))]
    table.dropped["repeats of the header"] = repeats


def _term_cells(cells: Sequence[Cell], columns: Columns) -> Sequence[Cell]:
    if columns.terms is None:
        return cells[1:]
    return [cells[column] for column in columns.terms]


def _item(table: Table, place: int, cell: Cell) -> Key:
    item = tidy(cell)
    if item == "":
        raise table.origin.error("the item has no name", place)
    _refuse_errors(table, place, [item])
    if isinstance(item, str) and re.search(r"[,;|\t]\s*[A-Za-z]+:\d+$", item):
        message = f"the name {brief(item)} seems to end in a term; set delimiter= (--delimiter) to what follows a name"
        raise table.origin.error(message, place)
    return item


def _spelt_alike(items: list[Key]) -> list[Key]:
    """Write whole numbers without `.0`, and give names that differ only in their spaces the first spelling."""
    names = [item for item in dict.fromkeys(items) if isinstance(item, str)]
    digits_of = whole_column(names)
    first_spellings: dict[str, str] = {}
    spelling_of: dict[Key, Key] = {}
    for name in names:
        spelling_of[name] = first_spellings.setdefault(" ".join(name.split()), digits_of.get(name, name))
    return [spelling_of.get(item, item) for item in items]


def _refuse_errors(table: Table, place: int, keys: Sequence[Key]) -> None:
    for key in keys:
        if key in SPREADSHEET_ERRORS:
            raise table.origin.error(f"a cell has the spreadsheet's error {key}; mend it, or empty it", place)


def _marks_for_nothing(texts: Sequence[str]) -> set[str]:
    """Return the cells such as NULL and NA. Among names they may be terms, but among codes they are not."""
    markers = set(filter(is_marker, texts))
    others = [text for text in texts if text and text not in markers]
    are_codes = all(re.search(r"\d", text) for text in others)
    return markers if are_codes else markers & {"NULL", "N/A", "n/a", "NaN", "<NA>", "\\N", "-"}


def _denial(table: Table, place: int, notes: dict[str, str]) -> str | None:
    """Return the reason for which a row is no annotation, if its other columns give one."""
    for name in ("negated", "excluded"):
        answer = notes.get(name, "")
        if answer.lower() in _TRUE:
            return NEGATED
        if answer.lower() not in _FALSE and not is_marker(answer):
            raise table.origin.error(f"{name} is {brief(answer)}, but must be true or false", place)
    if standards.is_negation(notes.get("qualifier", "")):
        return NEGATED
    if "ND" in (notes.get("evidence"), notes.get("evidencecode")):
        return NO_DATA
    if standards.is_zero(notes.get("frequency", "")):
        return ZERO_FREQUENCY
    return None
