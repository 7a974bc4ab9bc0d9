"""Objects that hold their children or name them: records with a field for that, or plain mappings and lists."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ...core.checks import brief
from ...core.keys import Key, is_missing
from ...core.relations import Relations
from ..containers.table import Table
from ..headers import LABEL_WORDS, Choice, find, named, node_columns, plain_name
from ..origin import Origin, both_names
from .columns import detail_columns, label_columns, resolve
from .links import NO_DETAILS, collect, split_cell
from .paths import JOINER, Entry, Path, checked_depth, from_entries, path_name

_USUAL_FIELDS = {
    "child": ("id", "code", "key", "uri", "iri"),
    "label": (*LABEL_WORDS[:-1], "text"),
    "weight": ("weight",),
    "length": (),
    "definition": ("definition", "description"),
    "children": ("children", "childids", "childnodes", "subcategories"),
    "parent": ("parentid", "parentids", "parent", "parents"),
}
_KEY = object()  # the field for the name under which a mapping holds a record

Fields = Mapping[Key, Any]  # an object of a document, whose values may be anything


def is_scalar(value: object) -> bool:
    return not isinstance(value, Mapping | list | tuple | set | frozenset)


def is_blank(value: object) -> bool:
    return is_scalar(value) and (is_missing(value) or not str(value).strip())


def items(value: Any) -> list[Any]:
    """A collection's members, or a lone value as one."""
    if is_scalar(value) or isinstance(value, Mapping):
        return [] if is_blank(value) else [value]
    return sorted(value, key=repr) if isinstance(value, set | frozenset) else list(value)


def field_finder(**chosen: Choice) -> Callable[[Fields, str], Key]:
    """A function from a record and a role to the field that has it, or None."""

    @functools.lru_cache(maxsize=1000)
    def field(fields: tuple[Key, ...], role: str) -> Key:
        names = list(map(str, fields))
        usual = find(list(map(plain_name, names)), _USUAL_FIELDS[role], [""])
        found = usual if chosen.get(role) is None else named(str(chosen[role]), names)
        return fields[found[0]] if found else None

    return lambda record, role: field(tuple(record), role)


def read_records(
    document: object,
    origin: Origin,
    children: Choice = None,
    child: Choice = None,
    label: Choice = None,
    weight: Choice = None,
    length: Choice = None,
    separator: str | None = None,
) -> Relations:
    """Ids are keys, and without ids paths are. A child that is no record is the key of one, or else a name."""
    chosen = {"children": children, "child": child, "label": label, "weight": weight, "length": length}
    field_of, seen = field_finder(**chosen), set()
    details: dict[Key, list[object]] = {}
    pairs: dict[tuple[Key, Key], None] = {}
    named_parents: list[tuple[Key, Key]] = []  # some files say part of the links from each end

    def get(record: Fields, role: str) -> Any:
        value = record.get(field_of(record, role))
        if is_blank(value) or (role not in ("children", "parent") and not is_scalar(value)):
            return ""
        seen.add(role)
        return value.strip() if isinstance(value, str) else str(value) if isinstance(value, bool) else value

    def identify(record: Fields) -> tuple[Key, Key]:
        own_id, name = get(record, "child"), get(record, "label")
        if _KEY in record and own_id == "":
            return (record[_KEY], name) if name != "" else ("", record[_KEY])
        return own_id, record.get(_KEY, "") if name == "" else name

    def members(value: object) -> Iterator[Any]:
        for item in split_cell(value, separator) if isinstance(value, str) else items(value):
            if isinstance(item, Mapping) and identify(item) == ("", "") and field_of(item, "children") is None:
                if not all(isinstance(inner, Mapping) or is_blank(inner) for inner in item.values()):
                    raise nameless(item)
                yield from ({**(inner or {}), _KEY: key} for key, inner in item.items())
            elif is_scalar(item) or isinstance(item, Mapping):
                yield from [str(item) if isinstance(item, bool) else item] * (not is_blank(item))
            else:
                raise origin.error(f"the child {brief(item)} is a list, where a record or a key should be")

    def nameless(record: Fields) -> ValueError:
        fields = brief([field for field in record if field is not _KEY])
        return origin.error(
            f"a record of {fields} has no id or name; choose them with child= (--child), label= (--label)"
        )

    def walk(value: object, parent: Key, above: Path, are_keys: bool) -> None:
        for node in members(value):
            record = node if isinstance(node, Mapping) else {}
            own_id, name = identify(node) if node is record else (node, "") if are_keys else ("", node)
            own_id = name if by_name and name != "" else own_id
            if own_id == name == "":
                if above:
                    raise nameless(record)
                walk(get(record, "children"), "", (), by_name)  # a root that only holds the others
                continue
            path = checked_depth(origin, (*above, path_name(own_id if name == "" else name)), None)
            key = JOINER.join(path) if own_id == "" else own_id
            if name != "" and details.get(key, NO_DETAILS)[0] not in ("", name):
                message = f"{brief(key)} stands for {brief(details[key][0])} and for {brief(name)}"
                raise origin.error(f"{message}; choose another id with child= (--child), or '' to make paths the keys")
            if key not in details or len(record) > 2 or details[key][0] == "":
                weight = get(record, "weight")
                details[key] = [name, 1 if weight == "" else weight, get(record, "length"), get(record, "definition")]
            pairs[key, parent] = None
            named_parents.extend((key, one) for one in items(get(record, "parent")) if is_scalar(one))
            walk(get(record, "children"), key, path, own_id != "")

    top = [node for node in members(document) if isinstance(node, Mapping)]
    listed = {key for record in top for key in members(get(record, "children")) if is_scalar(key)}
    ids, names = ({identify(record)[side] for record in top} for side in (0, 1))
    by_name = child is None and len(listed & names) > len(listed & ids)
    walk(document, "", (), by_name)
    pairs |= dict.fromkeys(pair for pair in named_parents if pair[1] in details and (by_name or ids != {""}))
    for option, choice in chosen.items():
        if choice not in (None, "") and option not in seen:
            raise origin.error(f"{both_names(option)} is {brief(choice)}, but no record has such a field")
    rows = ((0, [key, parent, *details[key]]) for key, parent in pairs)
    return collect(origin, rows, Counter(), [role if role in seen else None for role in ("label", "weight", "length")])


def read_children_column(
    table: Table,
    children: Choice,
    child: Choice = None,
    label: Choice = None,
    weight: Choice = None,
    length: Choice = None,
    separator: str | None = None,
) -> Relations:
    """Each row is a record."""
    names, below = [plain_name(name) for name in table.header or ()], resolve(table, "children", children)
    usual = [at for at in [*node_columns(names), *range(table.width)] if at != below]
    own = resolve(table, "child", usual[0] if child is None and usual else child) or 0
    columns = [own, below, *detail_columns(table, [own, below], label, weight, length, label_columns(names, own))]
    fields = ("id", "children", "label", "weight", "length", "definition")
    records = [dict(zip(fields, cells, strict=True)) for _, cells in table.select(columns)]
    return read_records(records, table.origin, length=None if columns[4] is None else "length", separator=separator)


def read_branches(document: object, origin: Origin) -> Relations:
    """Mappings and lists of names, keyed by path. A number beside a name is its size, and no node."""
    entries: list[Entry] = []
    texts: Counter[str] = Counter()

    def walk(value: object, above: Path, depth: int) -> None:
        checked_depth(origin, ("",) * (depth // 2), None)
        for item in items(value):
            if not is_scalar(item) and not isinstance(item, Mapping):
                walk(item, above, depth + 1)
                continue
            for name, below in item.items() if isinstance(item, Mapping) else [(item, None)]:
                path = above if is_blank(name) else checked_depth(origin, (*above, path_name(name)), None)
                entries.extend([Entry(0, "", path)] * (path != above))
                if not is_scalar(below):
                    walk(below, path, depth + 1)
                elif not is_blank(below) and not re.fullmatch(r"[-+\d.e]+|True|False|true|false", str(below)):
                    texts[str(name)] += 1 + (len(str(below).split()) > 4)
                    walk(below, path, depth + 1)

    walk(document, (), 0)
    if texts and max(texts.values()) > 1:
        origin.warn(
            f"the text beside {brief(texts.most_common(1)[0][0])} was read as its child; if it is one, put it in a "
            "list, and if these are records, name the field of their children with children= (--children)"
        )
    return from_entries(origin, entries, Counter())
