"""The tables of a review: a file of names, the suggestions for them, and the links that a person accepts."""

import contextlib
import graphlib
import numbers
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..core.checks import brief
from ..core.keys import Key, key_text
from ..core.relations import Relations, from_pairs
from ..keyedvectors.names import Resolver
from ..models.poincare import PoincareModel
from ..readers.origin import Origin
from . import wording
from .cleaning import checked_name
from .placer import Suggestions
from .sheets import ReadOptions, Record, read_sheet

_NAME_HEADINGS = ("name", "names", "label", "labels", "term", "terms", "title", "child")
_DETAIL_COLUMNS = {
    "definition": ("definition", "definitions", "description"),
    "key": ("key", "id", "code"),
}
_REVIEW_COLUMNS = {
    "name": ("name", "child"),
    "parent": ("parent",),
    "parent_label": ("parent_label",),
    "accept": ("accept", "accepted", "approve", "approved", "ok", "keep"),
    "probability": ("probability",),
    **_DETAIL_COLUMNS,
}
_YES = ("x", "y", "yes", "1", "1.0", "true", "ok", "✓", "✔")
_NO = ("", "n", "no", "0", "0.0", "false", "-")
_INTEGER = re.compile(r"0|-?[1-9][0-9]*")
_INTEGER_AS_FLOAT = re.compile(r"\d+(\.0|([.,]\d+)?[eE]\+\d+)")  # as pandas or a spreadsheet writes one back


class Entry(NamedTuple):
    """A new name. If `key` is empty, the name serves as its key."""

    name: str
    definition: str = ""
    key: str = ""


def checked_entry(name: str, definition: str = "", key: str = "") -> Entry:
    """Return an entry with single spaces in its texts, or raise ValueError if a placer would refuse the name."""
    if not name:
        raise ValueError("the name is empty")
    checked_name(name)
    return Entry(" ".join(name.split()), " ".join(definition.split()), " ".join(key.split()))


def read_names(path: str, column: str | None, options: ReadOptions) -> list[Entry]:
    """Read the distinct entries of a list or table. `column` is the heading of the names, if it is unusual."""
    columns = {"name": _NAME_HEADINGS, **_DETAIL_COLUMNS}
    if column is not None:
        if options.header is False:
            raise ValueError("columns have no names with --no-header, so --column does not apply")
        columns["name"] = (column,)
        options = options._replace(header=True)
    origin, records = read_sheet(path, columns, options)
    if not records:
        raise origin.error("there are no names in the file")
    entries = []
    for record in records:
        with _naming_row(origin, record):
            entries.append(_entry_of(record))
    return list(dict.fromkeys(entries))


def suggestion_rows(
    entries: list[Entry], answers: list[Suggestions], labels: dict[Key, str], threshold: float | None
) -> Iterator[list[str]]:
    """Yield a header, then a row for each suggestion. A name's first is marked if it reaches `threshold`."""
    # With the marks in front, no row starts with a name that could be taken for a comment.
    header = ["accept", "name", "parent"]
    if labels:
        header.append("parent_label")
    header.append("probability")
    if any(entry.key for entry in entries):
        header.append("key")
    if any(entry.definition for entry in entries):
        header.append("definition")
    yield header

    for entry, suggestions in zip(entries, answers, strict=True):
        for rank, (parent, probability) in enumerate(suggestions):
            is_marked = rank == 0 and threshold is not None and probability >= threshold
            cells = {
                "accept": "x" if is_marked else "",
                "name": entry.name,
                "parent": key_text(parent),
                "parent_label": str(labels.get(parent, "")),
                "probability": f"{probability:.4f}",
                "key": entry.key,
                "definition": entry.definition,
            }
            yield [cells[column] for column in header]


def read_accepted(path: str, model: PoincareModel, options: ReadOptions) -> tuple[Relations, list[str]]:
    """Return the new links in an edited table, and the names that have no accepted row."""
    origin, records = read_sheet(path, _REVIEW_COLUMNS, options._replace(header=True))
    _check_review_columns(origin, records)
    nodes = _Nodes(model)

    # A parent may be a new name of a later row, so all names are read before any parent.
    accepted = []
    for record in records:
        with _naming_row(origin, record):
            if _is_accepted(record):
                entry = _entry_of(record)
                nodes.add(entry)
                accepted.append((record, entry))
    if not accepted:
        raise origin.error("no row is accepted; put an x in the column 'accept'")

    links = []
    for record, entry in accepted:
        with _naming_row(origin, record):
            parent = nodes.find_parent(record.cells.get("parent", ""), record.cells.get("parent_label", ""))
            nodes.check_key(entry)
            if nodes.is_new_link(entry, parent):
                links.append((nodes.key_for(entry), parent))
    _refuse_cycle(origin, links)

    relations = _with_texts(links, nodes.new_entries, has_labels=bool(model.kv.labels))
    accepted_names = {record.cells["name"] for record, _ in accepted}
    all_names = dict.fromkeys(record.cells["name"] for record in records)
    return relations, [name for name in all_names if name and name not in accepted_names]


@contextlib.contextmanager
def _naming_row(origin: Origin, record: Record) -> Iterator[None]:
    """Add the file and the row's number to any error about the row."""
    try:
        yield
    except (ValueError, KeyError) as error:
        raise origin.error(str(error), record.number) from None


def _entry_of(record: Record) -> Entry:
    cells = record.cells
    return checked_entry(cells["name"], cells.get("definition", ""), cells.get("key", ""))


def _check_review_columns(origin: Origin, records: list[Record]) -> None:
    if not records:
        raise origin.error("there are no rows in the table")
    columns = records[0].cells.keys()
    if "parent" not in columns and "parent_label" not in columns:
        raise origin.error("no column is headed 'parent'")
    if "probability" in columns and "accept" not in columns:
        raise origin.error("these are suggestions, but no column is headed 'accept'; mark the right rows in one with x")


def _is_accepted(record: Record) -> bool:
    mark = record.cells.get("accept", "x")  # in a table without the column, every row counts
    if mark.casefold() not in _YES + _NO:
        raise ValueError(f"the column 'accept' takes x or yes, and no or nothing; not {brief(mark)}")
    return mark.casefold() in _YES


def _refuse_cycle(origin: Origin, links: list[tuple[Key, Key]]) -> None:
    sorter: graphlib.TopologicalSorter[Key] = graphlib.TopologicalSorter()
    for child, parent in links:
        sorter.add(child, parent)
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        raise origin.error(f"{brief(cycle[0])} would lie below itself") from None


def _with_texts(links: list[tuple[Key, Key]], entries: dict[Key, Entry], has_labels: bool) -> Relations:
    """Return the links with their children's labels and definitions."""
    relations = from_pairs(dict.fromkeys(links))
    added = {child: entries[child] for child, _ in links}
    relations.labels = {key: entry.name for key, entry in added.items() if entry.key or has_labels}
    relations.definitions = {key: entry.definition for key, entry in added.items() if entry.definition}
    return relations


class _Nodes:
    """Finds the nodes that the cells of a row mean, among the model's and the table's own."""

    def __init__(self, model: PoincareModel) -> None:
        self._hierarchy = model.hierarchy
        self._kv = model.kv
        self._resolver = Resolver(model.kv)
        keys = model.kv.index_to_key
        self._keys_by_text = {key_text(key): key for key in keys}
        self._has_integer_keys = all(isinstance(key, numbers.Integral) for key in keys)
        self._has_float_keys = any(_INTEGER_AS_FLOAT.fullmatch(text) for text in self._keys_by_text)
        self._keys_by_name: dict[str, list[Key]] = defaultdict(list)
        for key in keys:
            name = str(model.kv.labels.get(key) or key_text(key))
            self._keys_by_name[wording.spelling(name)].append(key)

        self.new_entries: dict[Key, Entry] = {}
        self._new_by_spelling: dict[str, dict[Key, str]] = defaultdict(dict)  # of a name or key: each key's name

    def key_for(self, entry: Entry) -> Key:
        if self._has_integer_keys and _INTEGER.fullmatch(entry.key):
            return int(entry.key)
        return entry.key or entry.name

    def add(self, entry: Entry) -> None:
        """Note a name of the table, so that other rows can have it as their parent."""
        key = self.key_for(entry)
        if self.new_entries.setdefault(key, entry).name != entry.name:
            raise ValueError(f"the key {brief(entry.key)} belongs to another name too")
        for text in (entry.name, key_text(key)):
            self._new_by_spelling[wording.spelling(text)][key] = entry.name

    def find_parent(self, cell: str, label_cell: str) -> Key:
        """Return the node that a row's parent and parent_label mean.

        Either cell may have been edited, so the two must agree. That also shows a key that a spreadsheet changed.
        """
        if not cell and not label_cell:
            raise ValueError("the parent is empty")
        if cell in self._keys_by_text:
            key = self._keys_by_text[cell]
            label = self._label_in_model(key)
        else:
            key, label = self._find_by_name(cell or label_cell)
        if cell and label_cell and wording.spelling(label_cell) != wording.spelling(label):
            raise ValueError(
                f"the parent {brief(cell)} is labelled {brief(label)}, not {brief(label_cell)}; "
                "empty the cell that is wrong"
            )
        return key

    def _find_by_name(self, text: str) -> tuple[Key, str]:
        """Return the key and label of the one node, old or new, that has this name."""
        matches = dict(self._new_by_spelling.get(wording.spelling(text), {}))
        old_key = self._resolver.find(text)
        if old_key is None and not matches:
            old_key = self._kv.resolve(text)  # this raises, with the near matches
        if old_key is not None:
            matches.setdefault(old_key, self._label_in_model(old_key))
        if len(matches) > 1:
            keys = sorted(matches, key=str)
            raise ValueError(f"the parent {brief(text)} could be any of {brief(keys)}; give its key")
        return matches.popitem()

    def _label_in_model(self, key: Key) -> str:
        return str(self._kv.labels.get(key, ""))

    def check_key(self, entry: Entry) -> None:
        """Refuse a key, or the lack of one, that would quietly make another node than the row means."""
        namesakes = list(self._new_by_spelling[wording.spelling(entry.name)])
        if not entry.key and len(namesakes) > 1:
            raise ValueError(
                f"{brief(entry.name)} is in the table as each of {brief(namesakes)}; give all its rows one "
                "spelling and one key, or each node its own key"
            )
        if _INTEGER_AS_FLOAT.fullmatch(entry.key) and not self._has_float_keys:
            raise ValueError(
                f"the key {brief(entry.key)} seems to have been saved as a number; save its column as text"
            )
        if entry.key in self._keys_by_text:
            label = self._kv.labels.get(self._keys_by_text[entry.key])
            if label and wording.spelling(str(label)) != wording.spelling(entry.name):
                raise ValueError(
                    f"the key {brief(entry.key)} is that of {brief(label)} in the model; give an unused one"
                )

    def is_new_link(self, entry: Entry, parent: Key) -> bool:
        """Return False if the model has this link, as when a table is added again. Refuse to move an old node."""
        old_keys = self._old_keys(entry)
        if not old_keys:
            return True
        if any(parent in self._hierarchy.parents(key) for key in old_keys):
            return False
        raise ValueError(
            f"the model already has {brief(entry.key or entry.name)}, as {brief(old_keys[0])}, under another parent; "
            "if this is a new node, give it an unused key in a column headed 'key'"
        )

    def _old_keys(self, entry: Entry) -> list[Key]:
        """Return the model's nodes that have the entry's key, or its name if it has no key."""
        text = entry.key or entry.name
        if text in self._keys_by_text:
            return [self._keys_by_text[text]]
        if entry.key:
            return []
        return self._keys_by_name.get(wording.spelling(text), [])
