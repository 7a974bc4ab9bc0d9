"""Finds the hierarchy in the objects of a JSON or YAML file, or in a dict, and tells its shape."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple

from ..core.checks import brief
from .containers.grid import grid_table
from .containers.table import Cell, Table, from_columns
from .headers import is_header, names_links
from .origin import Options, Origin
from .shapes.nested import Record, field_of, is_blank, is_scalar, is_text, items

_WRAPPERS = 4  # as in {"data": {"taxonomy": {"categories": [...]}}}, and one more
_LOOKED_AT = 1000  # members of a list
_LONGEST_NAME = 4  # words; more beside a name are a note on it


class Shape(Enum):
    RECORDS = "records that hold or list their children"
    TABLE = "records or rows with usual names"
    ROWS = "records or rows with no usual names"
    OUTLINE = "names within names"
    MAPPING = "names beside names"


class Part(NamedTuple):
    shape: Shape
    content: Any
    place: str = ""


def find_part(origin: Origin, document: object, options: Options) -> Part:
    """Return the part of a document that holds the hierarchy."""
    if isinstance(document, Mapping):
        if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:  # pandas' orient="split"
            return Part(Shape.TABLE, _as_records(items(document["columns"]), items(document["data"])))
        if document.keys() == {"schema", "data"} and isinstance(document["data"], list):  # and its orient="table"
            return Part(Shape.TABLE, document["data"])
        if is_columns(document, options):
            return Part(Shape.TABLE, _records_of_columns(document))
        is_nested = any(map(holds_mapping, document.values())) or _holds_rows(document)
        if not is_nested and not _is_node(document, options):
            return Part(Shape.MAPPING, document)

    parts = list(_parts(document, options, ""))
    named = [part for part in parts if part.shape is not Shape.ROWS]
    places = list(dict.fromkeys(part.place for part in named))
    if len(places) > 1:
        raise origin.error(f"it has several lists of records, under {brief(places)}; load it and pass the one to read")
    if named:
        return Part(named[0].shape, [item for part in named for item in items(part.content)])

    guess = _nesting_guess(document)
    if guess and options.keys() <= {"child", "label"}:
        raise origin.unclear("cannot tell which field holds the children", [guess])
    if len(parts) == 1:
        return parts[0]
    _refuse_notes(origin, document)
    return Part(Shape.OUTLINE, document)


def table_of(origin: Origin, rows: list[Any], options: Options, as_cell: Callable[[object], Cell]) -> Table:
    """Return the table in a list of records, or of rows."""
    if not rows or not all(isinstance(row, Mapping) for row in rows):
        lists = (row if isinstance(row, list | tuple) else [row] for row in rows)
        grid = [(number, list(map(as_cell, row))) for number, row in enumerate(lists, 1)]
        return grid_table(origin, [(number, cells) for number, cells in grid if cells.count("") < len(cells)], options)
    fields = list(dict.fromkeys(field for record in rows for field in record))

    def cells(column: int, block: slice) -> list[Cell]:
        return [as_cell(record.get(fields[column])) for record in rows[block]]

    return from_columns(Origin(origin.name, "record"), list(map(str, fields)), len(rows), cells)


def holds_mapping(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(isinstance(member, Mapping) for member in value)
    return isinstance(value, Mapping)


def is_columns(document: Record, options: Options) -> bool:
    """Return whether a mapping is a table: each heading, and its cells in a list or by the rows' numbers."""
    columns = list(document.values())
    if len(columns) < 2 or any(is_scalar(column) or not column for column in columns):
        return False
    if any(len(column) != len(columns[0]) for column in columns):
        return False
    has_headings = is_header(list(map(str, document)), options)
    if all(isinstance(column, Mapping) and list(column) == list(columns[0]) for column in columns):
        is_table = all(str(row).isdigit() for row in columns[0]) or names_links(list(map(str, document)), options)
        return is_table and all(map(is_scalar, columns[0].values()))
    cells = {cell for column in columns for cell in items(column)[:_LOOKED_AT] if is_scalar(cell)}
    return has_headings and bool(cells) and cells.isdisjoint(document)


def _as_records(names: list[Any], rows: list[Any]) -> list[Record]:
    fields = list(map(str, names))
    return [dict(zip(fields, items(row), strict=False)) for row in rows]


def _records_of_columns(document: Record) -> list[Record]:
    first = next(iter(document.values()))
    if not isinstance(first, Mapping):
        return _as_records(list(document), list(zip(*document.values(), strict=True)))
    return _with_own_keys({row: {name: column[row] for name, column in document.items()} for row in first})


def _with_own_keys(records: Mapping[Any, Record]) -> list[Record]:
    """Give each record the key that it stands under as its id, unless that only numbers the rows."""
    has_links = any(field_of(one, "parent") or not all(map(is_scalar, one.values())) for one in records.values())
    if not has_links and all(str(key).isdigit() for key in records):
        return list(records.values())
    return [{"id": key, **record} for key, record in records.items()]


def _holds_rows(document: Record) -> bool:
    return any(isinstance(member, list) for value in document.values() for member in items(value)[:1])


def _parts(value: Any, options: Options, place: str) -> Iterator[Part]:
    """Yield each set of records or rows, within whatever wraps it."""
    if is_scalar(value) or not value or place.count("/") > _WRAPPERS:
        return
    if not isinstance(value, Mapping):
        yield from _parts_of_list(items(value), options, place)
    elif _is_node(value, options) or (not place and _only_holds_children(value, options)):
        yield Part(Shape.RECORDS, value, place)
    elif _is_keyed_records(value, options):
        records = _with_own_keys(value)
        yield Part(Shape.RECORDS if _have_children(records, options) else Shape.TABLE, records, place)
    else:
        for name, inner in value.items():
            yield from _parts(inner, options, f"{place}/{name}")


def _parts_of_list(members: list[Any], options: Options, place: str) -> Iterator[Part]:
    records = [member for member in members[:_LOOKED_AT] if isinstance(member, Mapping)]
    if any(_is_node(record, options) for record in records):
        yield Part(Shape.RECORDS, members, place)
        return
    # The records of a table share their fields, whereas in an outline each has a name of its own.
    uses = Counter(str(name) for one in records for name, cell in one.items() if is_scalar(cell) and not is_blank(cell))
    is_table = all(isinstance(member, Mapping) for member in members) and uses.total() > 1
    are_alike = len(records) > 1 and len(records[0]) > 1 and all(one.keys() == records[0].keys() for one in records)
    is_table = is_table and (are_alike or max(uses.values()) > len(records) // 2)
    if is_table and _has_wanted_fields(records, options):
        yield Part(Shape.TABLE, members, place)
        return
    deeper = [part for record in records for part in _parts(record, options, f"{place}/")]
    deeper = [part for part in deeper if part.shape is not Shape.ROWS]
    are_rows = all(isinstance(one, list) and not holds_mapping(one) for one in members)
    if deeper:
        yield from deeper
    elif is_table or (are_rows and max(map(len, members)) > 1):
        yield Part(Shape.ROWS, members, place)


def _has_wanted_fields(records: list[Record], options: Options) -> bool:
    if options.keys() & {"levels", "path", "code"}:
        return is_header(_fields(records), options)
    return names_links(_fields(records), options)


def _fields(records: list[Record]) -> list[str]:
    return list(dict.fromkeys(str(name) for record in records for name in record))


def _is_keyed_records(mapping: Record, options: Options) -> bool:
    """Return whether it maps ids, or the numbers of rows, to records. Categories may be called "Children" too."""
    records = list(mapping.values())[:_LOOKED_AT]
    if not all(isinstance(record, Mapping) for record in mapping.values()):
        return False
    if any(_is_node(record, options) for record in records):
        return len(records) > 1
    link_fields = {field_of(record, "children", options.get("children")) for record in records}
    link_fields |= {field_of(record, "parent") for record in records}
    linked = [key for record in records for field in link_fields for key in items(record.get(field))]
    if any(is_scalar(key) and key in mapping for key in linked):
        return True
    are_flat = all(is_scalar(cell) or name in link_fields for record in records for name, cell in record.items())
    share_fields = len(records) > 1 and all(record.keys() == records[0].keys() for record in records)
    is_table = share_fields and (all(str(key).isdigit() for key in mapping) or is_header(_fields(records), options))
    return are_flat and ("children" in link_fields or (is_table and len(records[0]) > 1))


def _have_children(records: Sequence[Record], options: Options) -> bool:
    if options.keys() & {"parent", "levels", "path", "code", "where"}:
        return False
    return any(items(record.get(field_of(record, "children", options.get("children")))) for record in records)


def _is_node(record: Record, options: Options) -> bool:
    names = [record.get(field_of(record, role, options.get(role))) for role in ("child", "label")]
    is_named = any(is_scalar(name) and not is_blank(name) for name in names)
    return (is_named or "children" in options) and _have_children([record], options)


def _only_holds_children(record: Record, options: Options) -> bool:
    holding = [name for name, value in record.items() if not is_scalar(value)]
    return holding == ["children"] and _have_children([record], options)


def _nesting_guess(document: object) -> Options:
    """Return the options for records whose children lie in a field of an unusual name."""
    records = [member for member in items(document)[:_LOOKED_AT] if isinstance(member, Mapping)]
    for record in records:  # which grows
        texts = [name for name, value in record.items() if isinstance(value, str) and value]
        for name, value in record.items():
            inner = [member for member in items(value)[:10] if isinstance(member, Mapping)]
            shared = [text for text in texts if inner and all(text in member for member in inner)]
            if shared and isinstance(value, list):
                is_named = field_of(record, "child") or field_of(record, "label")
                return {"children": name} if is_named else {"children": name, "child": shared[0]}
            records += inner[: _LOOKED_AT - len(records)]
    return {}


def _refuse_notes(origin: Origin, document: object) -> None:
    """Text beside a name is its only child, unless the name is a field of many records or the text is a sentence."""
    names: set[str] = set()
    values = [document]
    for value in values:  # which grows
        for member in items(value)[: max(0, _LOOKED_AT - len(values))]:
            if not isinstance(member, Mapping):
                continue
            for name, beside in member.items():
                if is_text(beside) and (str(name) in names or len(str(beside).split()) > _LONGEST_NAME):
                    raise origin.error(
                        f"the text beside {brief(name)} may be its child, or a note; if these are records, name the "
                        "field of their children with children= (--children), and if not, set format='outline'"
                    )
                if is_text(beside):
                    names.add(str(name))
                elif not is_scalar(beside):
                    values.append(beside)
