"""Objects that hold their children or name them: records with a field for that, or plain mappings and lists."""

import functools
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Set
from typing import Any

from ...core.checks import brief
from ...core.keys import Key, is_missing
from ...core.relations import Relations
from ..collect import collect_nodes
from ..containers.path_lines import JOINER
from ..containers.table import Cell, Row, Table, own_cell
from ..headers import CHILDREN_WORDS, LABEL_WORDS, Choice, find, named, node_columns, plain_name
from ..origin import Origin, both_names
from ..spelling import is_marker, split_cell, tidy
from .columns import chosen_details, label_columns, with_usual_texts
from .paths import Entry, Path, checked_depth, from_entries, path_name

Record = Mapping[Any, Any]  # an object of a document, whose values may be anything

_USUAL_FIELDS = {
    "child": ("id", "code", "key", "uri", "iri"),
    "label": (*LABEL_WORDS[:-1], "text"),
    "definition": ("definition", "description"),
    "weight": ("edgeweight", "linkweight"),
    "length": ("branchlength", "edgelength", "linklength"),
    "children": CHILDREN_WORDS,
    "parent": ("parentid", "parentids", "parent", "parents"),
}
_DETAILS = ("label", "definition", "weight", "length")
_OWN_NAME = object()  # the field for the name under which a mapping holds a record


def is_scalar(value: object) -> bool:
    return not isinstance(value, Mapping | list | tuple | Set)


def is_blank(value: object) -> bool:
    return is_scalar(value) and (is_missing(value) or not str(value).strip())


def items(value: Any) -> list[Any]:
    """Return a collection's members, or a lone value as one."""
    if is_blank(value):
        return []
    if is_scalar(value) or isinstance(value, Mapping):
        return [value]
    return sorted(value, key=repr) if isinstance(value, Set) else list(value)


def field_of(record: Record, role: str, choice: Choice = None) -> Any:
    """Return the field of a record that has a role, such as "children", or None."""
    return _field_among(tuple(record), role, choice)


@functools.lru_cache(maxsize=1000)
def _field_among(fields: tuple[Key, ...], role: str, choice: Choice) -> Key:
    names = list(map(str, fields))
    found = find(list(map(plain_name, names)), _USUAL_FIELDS[role], [""])
    if choice is not None:
        found = named(str(choice), names)
    return fields[found[0]] if found else None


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
    """Ids are the keys, and without ids paths are. A child that is no record is the key of one, or else a name."""
    chosen = {"children": children, "child": child, "label": label, "weight": weight, "length": length}
    tree = _RecordTree(origin, chosen, separator)
    tree.walk_from_top(document)
    for option, choice in chosen.items():
        if choice not in (None, "") and option not in tree.roles_seen:
            raise origin.error(f"{both_names(option)} is {brief(choice)}, but no record has such a field")
    details = [name for name in _DETAILS if name == "label" or name in tree.roles_seen]
    rows: list[Row] = [(0, [key, parent, *map(tree.details[key].get, details)]) for key, parent in tree.pairs]
    return collect_nodes(origin, rows, details, Counter())


class _RecordTree:
    """Gathers the pairs in nested records, and the details of each node."""

    def __init__(self, origin: Origin, chosen: Mapping[str, Choice], separator: str | None) -> None:
        self.origin = origin
        self.chosen = chosen
        self.separator = separator
        self.pairs: dict[tuple[Key, Key], None] = {}
        self.details: dict[Key, dict[str, Cell]] = {}
        self.roles_seen: set[str] = set()
        self._named_parents: list[tuple[Key, Key]] = []  # some files give a part of the links from each end
        self._are_names_keys = False

    def walk_from_top(self, document: object) -> None:
        top = [node for node in self._members(document) if isinstance(node, Mapping)]
        listed = {key for record in top for key in self._members(self._get(record, "children")) if is_scalar(key)}
        ids = {self._id_and_name(record)[0] for record in top}
        names = {self._id_and_name(record)[1] for record in top}
        self._are_names_keys = self.chosen["child"] is None and len(listed & names) > len(listed & ids)
        self._walk(document, "", (), self._are_names_keys)
        if self._are_names_keys or ids != {""}:
            self.pairs |= dict.fromkeys(pair for pair in self._named_parents if pair[1] in self.details)

    def _walk(self, value: object, parent: Key, above: Path, are_keys: bool) -> None:
        """`are_keys` says whether members that are no records are keys, and not names below the parent's path."""
        for node in self._members(value):
            record: Record = {}
            own_id, name = (node, "") if are_keys else ("", node)
            if isinstance(node, Mapping):
                record = node
                own_id, name = self._id_and_name(record)
            if self._are_names_keys and name != "":
                own_id = name
            if own_id == name == "":
                if above:
                    raise self._nameless(record)
                self._walk(self._get(record, "children"), "", (), self._are_names_keys)  # it only holds the roots
                continue

            path = checked_depth(self.origin, (*above, path_name(own_id if name == "" else name)), None)
            key = JOINER.join(path) if own_id == "" else own_id
            self._describe(key, name, record)
            self.pairs[key, parent] = None
            self._named_parents += [(key, one) for one in items(self._get(record, "parent")) if is_scalar(one)]
            self._walk(self._get(record, "children"), key, path, own_id != "")

    def _describe(self, key: Key, name: Key, record: Record) -> None:
        details = self.details.setdefault(key, {"label": "", "definition": "", "weight": 1, "length": ""})
        if name != "" and details["label"] not in ("", name):
            raise self.origin.error(
                f"the id {brief(key)} stands for {brief(details['label'])} and for {brief(name)}; choose another id "
                "with child= (--child), or '' to make paths the keys"
            )
        given = {role: self._get(record, role) for role in _DETAILS} | {"label": name}
        details.update((role, value) for role, value in given.items() if value != "")

    def _get(self, record: Record, role: str) -> Any:
        value = record.get(field_of(record, role, self.chosen.get(role)))
        if is_blank(value) or not (is_scalar(value) or role in ("children", "parent")):
            return ""
        self.roles_seen.add(role)
        return _as_key(value) if is_scalar(value) else value

    def _id_and_name(self, record: Record) -> tuple[Key, Key]:
        own_id = self._get(record, "child")
        name = self._get(record, "label")
        if name == "":
            return own_id, record.get(_OWN_NAME, "")
        if own_id == "":
            return record.get(_OWN_NAME, ""), name
        return own_id, name

    def _members(self, value: object) -> Iterator[Any]:
        """Yield the records and keys in a field of children."""
        for item in split_cell(value, self.separator) if isinstance(value, str) else items(value):
            if is_blank(item) or item is False:
                continue
            if is_scalar(item):
                yield _as_key(item)
            elif not isinstance(item, Mapping):
                raise self.origin.error(f"the child {brief(item)} is a list, where a record or a key should be")
            elif self._id_and_name(item) != ("", "") or field_of(item, "children", self.chosen["children"]):
                yield item
            elif all(isinstance(inner, Mapping) or is_blank(inner) for inner in item.values()):
                yield from ({**(inner or {}), _OWN_NAME: name} for name, inner in item.items())
            else:
                raise self._nameless(item)

    def _nameless(self, record: Record) -> ValueError:
        fields = brief([field for field in record if field is not _OWN_NAME])
        advice = "choose them with child= (--child) and label= (--label)"
        return self.origin.error(f"a record of {fields} has no id or name; {advice}")


def _as_key(value: object) -> Key:
    return str(value) if isinstance(value, bool) else tidy(own_cell(value))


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
    below = table.column("children", children)
    usual = [column for column in [*node_columns(table.names), *range(table.width)] if column != below]
    own = table.column("child", usual[0] if child is None and usual else child)
    details = chosen_details(table, label, weight, length)
    details = with_usual_texts(table, details, [own, below], label, label_columns(table, own))
    rows = list(table.select([own, below, *details.values()]))
    ids = {tidy(cells[0]) for _, cells in rows}
    records: list[Record] = []
    for _, (own_id, cell, *others) in rows:
        keys = [key for key in split_cell(cell, separator) if key in ids or not is_marker(key)]
        for key in keys if separator is None else ():
            marks = [mark for mark in "|;, " if key not in ids and set(split_cell(key, mark)) & ids]
            if marks:
                message = f"{brief(key)} seems to be several children; name their separator= (--separator)"
                raise table.origin.unclear(message, [{"separator": marks[0]}])
        records.append({"id": own_id, "children": keys, **dict(zip(details, others, strict=True))})
    measures = {name: name for name in ("weight", "length") if name in details}
    return read_records(records, table.origin, **measures)


def read_branches(document: object, origin: Origin) -> Relations:
    """Mappings and lists of names, keyed by path. A number beside a name is its size, and no node."""
    entries = [Entry(0, "", path) for path in _paths(origin, document, (), 0)]
    return from_entries(origin, entries, (), Counter())


def _paths(origin: Origin, value: object, above: Path, nesting: int) -> Iterator[Path]:
    checked_depth(origin, ("",) * (nesting // 2), None)  # lists may hold one another, and add no name
    for item in items(value):
        if isinstance(item, Mapping):
            branches = list(item.items())
        elif is_scalar(item):
            branches = [(item, None)]
        else:
            branches = [("", item)]
        for name, below in branches:
            path = above
            if not is_blank(name):
                path = checked_depth(origin, (*above, path_name(name)), None)
                yield path
            if not is_scalar(below) or is_text(below):
                yield from _paths(origin, below, path, nesting + 1)


def is_text(value: object) -> bool:
    """Return whether a value is a name or a sentence, and not a number or a flag."""
    return is_scalar(value) and not is_blank(value) and not re.fullmatch(r"[-+\d.e]+|[Tt]rue|[Ff]alse", str(value))
