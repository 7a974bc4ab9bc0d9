"""Finds a table's header, and the columns of its items and of their terms."""

import itertools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..containers.grid import TITLE_LIMIT
from ..containers.table import Cell, Table
from ..headers import has_usual_headings, is_position, named, numbered_forms, plain_name
from ..origin import Options
from .standards import is_gaf_row, is_gmt_row
from .term_lists import are_ids

_JUDGED_ROWS = 200  # enough to tell a layout

# These match plain names. The first kind of word says "term" plainly, and the second only if no column has the first.
_TERM_WORDS = r"\w*term|hpo?|go|annotation|phenotype|concept|icd\d*(cm)?"
_VAGUE_TERM_WORDS = r"code|tag|categor(y|ie)|class(e)?|diagnos[ie]s|symptom|feature|keyword|member|topic"
_TERM_ENDING = r"s?(ids?|codes?|accessions?|list)?\d{0,2}"
_ITEM_WORDS = "item|set|entity|gene|protein|entry|disease|disorder|patient|case|sample|subject|query|document|product"
_ITEM_ID = re.compile(rf"\w*({_ITEM_WORDS})(id|key|accession|number)?|(database|dbobject)?id|key|accession")
_ITEM_LABEL = re.compile(rf"(\w*({_ITEM_WORDS})|dbobject)?(name|label|symbol|title)")


class Columns(NamedTuple):
    item: int
    terms: Sequence[int] | None  # None stands for all cells after the first, however many a row has
    label: int | None = None


def with_header(make_table: Callable[[Options], Table], options: Options) -> Table:
    """Return a container's table. The containers know only the headings of links, so they are told those of terms."""
    any_width = {"format": "adjacency"}
    given = {name: value for name, value in options.items() if name == "delimiter"}
    bare = make_table(given | any_width | {"header": False})
    if bare.header or options.get("header") is False:  # records have their own
        return bare
    header = _find_header(_first_rows(bare), options)
    if header is None:
        return bare
    headings = [cell for cell in header if cell and not is_position(cell)]
    return make_table(given | {"header": True, "levels": headings[:TITLE_LIMIT]})


def _first_rows(table: Table) -> list[list[str]]:
    """Return some rows as text, in which a list has commas. `Table.sample` would write it as a path."""
    rows = itertools.islice(table.rows(range(table.width)), _JUDGED_ROWS)
    return [list(map(_as_text, cells)) for _, cells in rows if cells != table.header]


def _as_text(cell: Cell) -> str:
    if isinstance(cell, tuple):
        return ",".join(map(str, cell))
    return str(cell).strip()


def _find_header(rows: list[list[str]], options: Options) -> list[str] | None:
    choices = [options.get("item"), *options.get("terms", ())]
    chosen = [choice for choice in choices if isinstance(choice, str) and not is_position(choice)]
    for position, cells in enumerate(rows[:TITLE_LIMIT]):
        if len(cells) - cells.count("") < 2 and not any(map(is_term_heading, cells)):
            continue  # a title
        if is_gaf_row(cells) or is_gmt_row(cells):
            return None
        below = [other for other in rows[position + 1 :] if other != cells]
        if chosen and all(named(name, cells) for name in chosen):
            return cells
        if options.get("header") or _is_header(cells, below):
            return cells
        if any(map(are_ids, cells)):  # the data have begun
            return None
        if not chosen and not any(are_ids(cell) for other in below for cell in other):
            return None
    return None


def _is_header(cells: list[str], below: list[list[str]]) -> bool:
    """Return whether a row has usual headings, or words above a column of ids, and is unlike the rows below it."""
    filled = [cell for cell in cells if cell]
    if any(map(are_ids, filled)):
        return False
    cells_below = {cell for other in below for cell in other}
    if not cells_below.isdisjoint(filled) or not numbered_forms(filled).isdisjoint(numbered_forms(cells_below)):
        return False
    if any(map(is_term_heading, cells)) or has_usual_headings(cells):
        return True
    if not below or len(cells) < len(below[0]):
        return False
    return any(cell and _holds_ids(column, below) for column, cell in enumerate(cells) if column > 0)


def _holds_ids(column: int, rows: Sequence[Sequence[str]]) -> bool:
    cells = [row[column] for row in rows if column < len(row) and row[column]]
    return bool(cells) and all(map(are_ids, cells))


def is_item_heading(cell: str) -> bool:
    name = plain_name(cell)
    return bool(_ITEM_ID.fullmatch(name) or _ITEM_LABEL.fullmatch(name))


def is_term_heading(cell: str) -> bool:
    return bool(_term_columns([plain_name(cell)]))


def _term_columns(names: Sequence[str]) -> list[int]:
    for words in (_TERM_WORDS, _VAGUE_TERM_WORDS):
        columns = [column for column, name in enumerate(names) if re.fullmatch(f"({words}){_TERM_ENDING}", name)]
        if columns:
            return columns
    return []


def find_columns(table: Table, options: Options) -> Columns:
    """Return the columns that the user chose, or that the table leaves no doubt about."""
    item = table.column("item", options["item"]) if "item" in options else None
    if "terms" in options:
        terms = [table.column("terms", choice) for choice in options["terms"]]
    elif not table.header and item in (None, 0):
        return _columns_without_header(table, options)
    else:
        terms = _headed_terms(table, item)
    others = [column for column in range(table.width) if column not in terms]
    if item is None:
        item = _item_column(table, others)
    if item in terms:
        raise table.origin.error("item= (--item) and terms= (--terms) name the same column")
    labels = [column for column in others if column != item and _is_label_of(table.names[column], table.names[item])]
    return Columns(item, terms, next(iter(labels), None))


def _columns_without_header(table: Table, options: Options) -> Columns:
    if table.width < 2:
        raise table.origin.error(
            "a row must have an item and its terms, but has one cell; set delimiter= (--delimiter)"
        )
    if options.get("format") == "lists":
        return Columns(0, None)
    widths = [len(row) for row in _first_rows(table)]
    if 2 * widths.count(2) > len(widths):  # then a longer row is a fault, unless it has more ids
        return Columns(0, None if _has_one_kind_of_id(table) else [1])
    if _has_one_kind_of_id(table):
        return Columns(0, None)
    raise table.origin.error(
        f"cannot tell which of {table.listed()} hold terms; choose them with terms= (--terms), or set format= "
        "(--format) to 'lists' if all after the first do, or to 'gmt' if the second is a description"
    )


def _has_one_kind_of_id(table: Table) -> bool:
    cells = [cell for row in _first_rows(table) for cell in row[1:] if cell]
    prefixes = {cell.partition(":")[0] for cell in cells}
    return len(prefixes) == 1 and all(":" in cell and are_ids(cell) for cell in cells)


def _headed_terms(table: Table, item: int | None) -> list[int]:
    names = ["" if column == item else name for column, name in enumerate(table.names)]
    columns = _term_columns(names)
    if table.width == 2:
        if item is not None:
            return [1 - item]
        return [0] if _has_terms_first(table) else [1]
    if len({names[column].rstrip("0123456789") for column in columns}) == 1:  # one column, or term1, term2 and so on
        return columns
    with_ids = [column for column in columns if _holds_ids(column, _first_rows(table))]
    if len(with_ids) == 1:  # as of hpo_id and hpo_term
        return with_ids
    raise table.origin.error(f"cannot tell which of {table.listed()} hold terms; choose them with terms= (--terms)")


def _has_terms_first(table: Table) -> bool:
    """Return whether a table of two columns has them the other way round than usual."""
    first, second = table.header
    if not is_term_heading(first) or is_term_heading(second):
        return False
    rows = _first_rows(table)
    return is_item_heading(second) or (_holds_ids(0, rows) and not _holds_ids(1, rows))


def _item_column(table: Table, others: list[int]) -> int:
    if len(others) == 1:
        return others[0]
    ids = [column for column in others if _ITEM_ID.fullmatch(table.names[column])]
    candidates = ids or [column for column in others if _ITEM_LABEL.fullmatch(table.names[column])]
    leads = candidates[:1] == [0] and table.names[0] != "id"  # a bare id beside another one may number the rows
    if len(candidates) == 1 or leads:
        return candidates[0]
    if others and not table.header:
        return others[0]
    raise table.origin.error(f"cannot tell which of {table.listed()} names the items; choose it with item= (--item)")


def _is_label_of(name: str, item_name: str) -> bool:
    """Return whether a column holds the readable names of the items, as `disease_name` does beside `disease_id`."""
    if not _ITEM_LABEL.fullmatch(name):
        return False
    subject = re.sub("(name|label|symbol|title)$", "", name)
    return subject in item_name or item_name in ("id", "databaseid")
