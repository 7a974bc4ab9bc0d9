"""Finds the hierarchy in the objects of a JSON or YAML file, or in a dict, and tells its shape."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from ..core.checks import brief
from .advice import probable_call
from .headers import Options, is_header, is_heading
from .origin import Origin
from .shapes.nested import Fields, field_finder, is_blank, is_scalar, items

_WRAPPERS = 4  # as in {"data": {"taxonomy": {"categories": [...]}}}, and one more
_LOOKED_AT = 1000


def find_shape(origin: Origin, document: object, options: Options) -> tuple[str, Any]:
    """The shape ("records", "table", "outline" or "parents"), and the part of the document that has that shape."""
    if isinstance(document, Mapping):
        if "@context" in document or "@graph" in document:
            raise origin.error("this looks like JSON-LD; save it as Turtle or RDF/XML")
        if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:  # pandas' orient="split"
            return "table", [items(document["columns"]), *items(document["data"])]
        if is_columns(document, options):
            return "table", document
    found = list(_parts(document, options, ""))
    found = [part for part in found if part[1] != "rows"] or (found if len(found) == 1 else [])
    if len({place for place, _, _ in found}) > 1:
        raise origin.error(
            f"it has several lists of records, under {brief([place for place, _, _ in found])}; load it and pass the "
            "one to read"
        )
    if len(found) > 1:
        return found[0][1], [item for _, _, part in found for item in items(part)]
    if found and found[0][1] != "rows":
        return found[0][1:]
    if not options.keys() - {"child", "label"} and (call := _nesting(document)):
        raise origin.error(f"cannot tell which field holds the children{probable_call(call)}")
    if found:
        return "table", found[0][2]
    if not isinstance(document, Mapping) or any(map(holds_mapping, document.values())):
        return "outline", document
    return _direction(origin, document), document


def holds_mapping(value: object) -> bool:
    return isinstance(value, Mapping) or (
        isinstance(value, list | tuple) and any(isinstance(one, Mapping) for one in value)
    )


def is_columns(document: Fields, options: Options) -> bool:
    columns = list(document.values())
    if len(columns) < 2 or any(is_scalar(one) or not one or len(one) != len(columns[0]) for one in columns):
        return False
    if all(isinstance(one, Mapping) and list(one) == list(columns[0]) for one in columns):  # as pandas writes them
        return all(map(is_scalar, columns[0].values())) and all(str(row).isdigit() for row in columns[0])
    cells = {cell for one in columns for cell in items(one)[:_LOOKED_AT] if is_scalar(cell)}
    names = list(map(str, document))
    return bool(cells) and cells.isdisjoint(document) and (is_header(names, options) or _are_headings(names))


def _are_headings(names: list[str]) -> bool:
    return all(any(is_heading(name, option) for option in ("levels", "path", "code", "label")) for name in names)


def _parts(value: Any, options: Options, place: str) -> Iterator[tuple[str, str, Any]]:
    """The place, shape and content of each set of records, within whatever wraps it. "rows" are no plain table."""
    if is_scalar(value) or not value or place.count("/") > _WRAPPERS:
        return
    if isinstance(value, Mapping):
        if shape := "records" if _is_node(value, options, may_be_nameless=not place) else _keyed_shape(value, options):
            yield place, shape, value if shape == "records" else [{"id": key, **one} for key, one in value.items()]
        else:
            for name, one in value.items():
                yield from _parts(one, options, f"{place}/{name}")
        return
    first = items(value)[:_LOOKED_AT]
    records = [one for one in first if isinstance(one, Mapping)]
    shared = Counter(str(name) for one in records for name in one if is_scalar(one[name]) and not is_blank(one[name]))
    is_table = all(isinstance(one, Mapping) for one in value) and shared.total() > 1
    is_table = is_table and max(shared.values()) > len(records) // 2
    if any(_is_node(one, options) for one in records):
        yield place, "records", value
    elif is_table and is_header(list(dict.fromkeys(str(name) for one in records for name in one)), options):
        yield place, "table", value
    elif deeper := [part for one in records for part in _parts(one, options, f"{place}/") if part[1] != "rows"]:
        yield from deeper
    elif is_table or all(isinstance(one, list) and len(one) > 1 and not holds_mapping(one) for one in value):
        yield place, "rows", value


def _keyed_shape(value: Fields, options: Options) -> str | None:
    """That of a mapping from ids or names to records. Categories may be called `children` and `parents` too."""
    records = list(value.values())
    if not all(isinstance(one, Mapping) for one in records) or (len(records) == 1 and _is_node(records[0], options)):
        return None
    records, field_of = records[:_LOOKED_AT], field_finder(children=options.get("children"))
    links = [(one, field_of(one, role)) for one in records for role in ("children", "parent")]
    refers = any(is_scalar(key) and key in value for one, field in links for key in items(one.get(field)))
    fields = {field for _, field in links}
    is_bare = all(name in fields or is_scalar(cell) for one in records for name, cell in one.items())
    if refers or any(_is_node(one, options) for one in records) or (is_bare and "children" in fields):
        return "records" if _have_children(records, options) else "table"
    return None


def _have_children(records: list[Fields], options: Options) -> bool:
    field_of = field_finder(children=options.get("children"))
    is_asked = not options.keys() & {"parent", "levels", "path", "code"}
    return is_asked and any(items(record.get(field_of(record, "children"))) for record in records)


def _is_node(value: Fields, options: Options, may_be_nameless: bool = False) -> bool:
    field_of = field_finder(child=options.get("child"), label=options.get("label"))
    names = [value.get(field_of(value, role)) for role in ("child", "label")]
    is_named = any(is_scalar(name) and not is_blank(name) for name in names) or "children" in options
    is_holder = may_be_nameless and [name for name in value if not is_scalar(value[name])] == ["children"]
    return (is_named or is_holder) and _have_children([value], options)


def _nesting(document: object) -> dict[str, str]:
    """The options for records whose children lie in a field of an unusual name."""
    pending = items(document)[:_LOOKED_AT]
    for record in pending:
        if isinstance(record, Mapping):
            texts = [name for name, value in record.items() if isinstance(value, str) and value]
            for name, value in record.items():
                inner = [one for one in items(value)[:10] if isinstance(one, Mapping)]
                own = [text for text in texts if inner and all(text in one for one in inner)]
                if own and isinstance(value, list):
                    is_usual = any(field_finder()(record, role) for role in ("child", "label"))
                    return {"children": name} | ({} if is_usual else {"child": own[0]})
                pending += inner[: _LOOKED_AT - len(pending)]
    return {}


def _direction(origin: Origin, document: Fields) -> str:
    """Names with names beside them: each a child with its parents, as in a dict, or a parent with its children."""
    if all(map(is_scalar, document.values())):
        return "parents"
    listed = {one for key, value in document.items() for one in items(value) if is_scalar(one) and one != key}
    is_top_down = len(listed - document.keys()) > len(document.keys() - listed)
    if is_top_down and listed.isdisjoint(document):
        return "outline"
    raise origin.error(
        "cannot tell whether its lists hold children or parents; for children, set format='adjacency' (--format) if "
        "a name is one node wherever it stands, or else 'outline'; for parents, load it and pass the dict"
    )
