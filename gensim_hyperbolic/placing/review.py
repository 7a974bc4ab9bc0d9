"""The round of a review: a file of names, the table of suggestions for them, and the links that a person accepts."""

import graphlib
import numbers
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..core.checks import brief
from ..core.keys import Key, key_text
from ..core.relations import Relations, from_pairs
from ..keyedvectors.names import Resolver
from ..models.poincare import PoincareModel
from . import wording
from .catalogue import checked_name
from .sheets import Reading, read_sheet

_NAME_HEADINGS = ("name", "names", "label", "labels", "term", "terms", "title", "child")
_DETAILS = {"definition": ("definition", "definitions", "description"), "key": ("key", "id", "code")}
_REVIEW = {
    "name": ("name", "child"),
    "parent": ("parent",),
    "label": ("parent_label",),
    "accept": ("accept", "accepted", "approve", "approved", "ok", "keep"),
    "probability": ("probability",),
}
_REFORMATTED = re.compile(r"\d+(\.0|([.,]\d+)?[eE]\+\d+)")  # a whole number as pandas or a spreadsheet writes it back
_YES, _NO = ("x", "y", "yes", "1", "1.0", "true", "ok", "✓", "✔"), ("", "n", "no", "0", "0.0", "false", "-")


class Entry(NamedTuple):
    """A new name. Its key is its name, unless it has one."""

    name: str
    definition: str = ""
    key: str = ""


def read_names(path: str, column: str | None, reading: Reading) -> list[Entry]:
    if column is not None and reading.header is False:
        raise ValueError("columns have no names with --no-header, so --column does not apply")
    reading = reading if column is None else reading._replace(header=True)
    origin, rows = read_sheet(path, {"name": _NAME_HEADINGS if column is None else (column,), **_DETAILS}, reading)
    if not rows:
        raise origin.error("there are no names in the file")
    entries = []
    for number, cells in rows:
        try:
            entries.append(entry_of(cells))
        except ValueError as error:
            raise origin.error(str(error), number) from None
    return list(dict.fromkeys(entries))


def entry_of(cells: dict[str, str]) -> Entry:
    if not cells["name"]:
        raise ValueError("the name is empty")
    checked_name(cells["name"])
    return Entry(*(" ".join(cells.get(field, "").split()) for field in Entry._fields))


def suggestion_rows(
    entries: list[Entry], answers: list[list[tuple[Key, float]]], labels: dict[Key, str], sure: float | None
) -> Iterator[list[str]]:
    """A header, then a row for each suggestion. A name's first is marked if its probability is at least `sure`."""
    details = [field for field in ("key", "definition") if any(getattr(entry, field) for entry in entries)]
    # With the marks in front, no row starts with a name that could be taken for a comment.
    yield ["accept", "name", "parent", *["parent_label"] * bool(labels), "probability", *details]
    for entry, suggestions in zip(entries, answers, strict=True):
        for rank, (parent, chance) in enumerate(suggestions):
            mark = "x" * (rank == 0 and sure is not None and chance >= sure)
            named = [key_text(parent), *[str(labels.get(parent, ""))] * bool(labels)]
            yield [mark, entry.name, *named, f"{chance:.4f}", *(getattr(entry, field) for field in details)]


def read_accepted(path: str, model: PoincareModel, reading: Reading) -> tuple[Relations, list[str]]:
    """The new links in an edited table, and the names that have no accepted row."""
    origin, rows = read_sheet(path, _REVIEW | _DETAILS, reading._replace(header=True))
    if not rows or not {"parent", "label"} & rows[0][1].keys():
        raise origin.error("no column is headed 'parent'" if rows else "there are no rows in the table")
    if "probability" in rows[0][1] and "accept" not in rows[0][1]:
        raise origin.error("these are suggestions, but no column is headed 'accept'; mark the right rows in one with x")
    accepted, links, entries = [], list[tuple[Key, Key]](), dict[Key, Entry]()
    is_numbered = all(isinstance(key, numbers.Integral) for key in model.kv.index_to_key)
    try:
        for number, cells in rows:
            if _is_accepted(cells.get("accept", "x")):
                entry = entry_of(cells)
                accepted.append((number, cells, entry))
                if entries.setdefault(_new_key(entry, is_numbered), entry).name != entry.name:
                    raise ValueError(f"the key {brief(entry.key)} belongs to another name too")
        finder = _Finder(model, entries)
        for number, cells, entry in accepted:  # noqa: B007 (the error below names it)
            parent = finder.parent(cells.get("parent", ""), cells.get("label", ""))
            finder.check_key(entry)
            if finder.is_new(entry, parent):
                links.append((_new_key(entry, is_numbered), parent))
    except (ValueError, KeyError) as error:
        raise origin.error(str(error), number) from None
    if not accepted:
        raise origin.error("no row is accepted; put an x in the column 'accept'")
    if cycle := _cycle(links):
        raise origin.error(f"{brief(cycle[0])} would lie below itself")
    relations, added = from_pairs(dict.fromkeys(links)), {key: entries[key] for key, _ in links}
    relations.labels = {key: entry.name for key, entry in added.items() if entry.key or model.kv.labels}
    relations.definitions = {key: entry.definition for key, entry in added.items() if entry.definition}
    placed = {cells["name"] for _, cells, _ in accepted} | {""}
    return relations, list(dict.fromkeys(cells["name"] for _, cells in rows if cells["name"] not in placed))


def _new_key(entry: Entry, is_numbered: bool) -> Key:
    """An integer, if it is written as one and the model's keys are integers."""
    return int(entry.key) if is_numbered and re.fullmatch(r"0|-?[1-9][0-9]*", entry.key) else entry.key or entry.name


def _is_accepted(mark: str) -> bool:
    if mark.casefold() not in _YES + _NO:
        raise ValueError(f"the column 'accept' takes x or yes, and no or nothing; not {brief(mark)}")
    return mark.casefold() in _YES


def _cycle(links: list[tuple[Key, Key]]) -> list[Key]:
    order: graphlib.TopologicalSorter[Key] = graphlib.TopologicalSorter()
    for child, parent in links:
        order.add(child, parent)
    try:
        order.prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return []


class _Finder:
    """Finds the nodes that the cells of a row mean, among the model's and the table's own."""

    def __init__(self, model: PoincareModel, entries: dict[Key, Entry]) -> None:
        self._hierarchy, self._kv = model.hierarchy, model.kv
        self._resolver, self._added = Resolver(model.kv), dict[str, dict[Key, str]]()
        for key, entry in entries.items():
            for name in (entry.name, key_text(key)):
                self._added.setdefault(wording.spelling(name), {})[key] = entry.name
        self._keys = {key_text(key): key for key in model.kv.index_to_key}
        self._has_decimal_keys = any(map(_REFORMATTED.fullmatch, self._keys))
        self._named: dict[str, list[Key]] = {}
        for key in model.kv.index_to_key:
            self._named.setdefault(wording.spelling(str(model.kv.labels.get(key) or key_text(key))), []).append(key)

    def parent(self, cell: str, label: str) -> Key:
        """Either cell may have been edited, so the two must agree. That also shows a key that a spreadsheet changed."""
        if not (text := cell or label):
            raise ValueError("the parent is empty")
        key = self._keys[cell] if cell in self._keys else self._resolver.find(text)
        added = {} if cell in self._keys else self._added.get(wording.spelling(text), {})
        if len(found := {*added, key} - {None}) > 1:
            raise ValueError(f"the parent {brief(text)} could be any of {brief(sorted(found, key=str))}; give its key")
        key = found.pop() if found else self._kv.resolve(text)  # which raises, with the near matches
        own = added.get(key) or str(self._kv.labels.get(key, ""))
        if cell and label and wording.spelling(label) != wording.spelling(own):
            raise ValueError(
                f"the parent {brief(cell)} is labelled {brief(own)}, not {brief(label)}; empty the cell that is wrong"
            )
        return key

    def check_key(self, entry: Entry) -> None:
        """Refuses one that would quietly make another node than the row means."""
        if not entry.key and len(namesakes := self._added[wording.spelling(entry.name)]) > 1:
            raise ValueError(
                f"{brief(entry.name)} is in the table as each of {brief(list(namesakes))}; give all its rows one "
                "spelling and one key, or each node its own key"
            )
        if _REFORMATTED.fullmatch(entry.key) and not self._has_decimal_keys:
            raise ValueError(
                f"the key {brief(entry.key)} seems to have been saved as a number; save its column as text"
            )
        label = self._kv.labels.get(self._keys[entry.key]) if entry.key in self._keys else None
        if label and wording.spelling(str(label)) != wording.spelling(entry.name):
            raise ValueError(f"the key {brief(entry.key)} is that of {brief(label)} in the model; give an unused one")

    def is_new(self, entry: Entry, parent: Key) -> bool:
        """Not if the model has this link, as when a table is added again."""
        text = entry.key or entry.name
        known = (
            [self._keys[text]] if text in self._keys else [] if entry.key else self._named.get(wording.spelling(text))
        )
        if known and not any(parent in self._hierarchy.parents(key) for key in known):
            raise ValueError(
                f"the model already has {brief(text)}, as {brief(known[0])}, under another parent; if this is a new "
                "node, give it an unused key in a column headed 'key'"
            )
        return not known
