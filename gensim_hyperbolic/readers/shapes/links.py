"""Rows that hold a child and its parent. Every other shape is turned into such rows."""

import math
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ...core.checks import brief
from ...core.keys import Key
from ...core.kinds import Claim
from ...core.relations import Relations, from_pairs
from .. import doubts
from ..containers.table import Row, Table
from ..headers import Choice, plain_name, tells_direction, user_and_item
from ..origin import Origin
from .columns import Columns, link_columns

ROOT_ROWS = "rows with an empty parent (roots)"
_ENOUGH_ROWS = 100  # alike, to rule out chance even if none of their parents has come as a child yet
NO_DETAILS = ("", 1, "", "")  # the label, weight, length and definition of a link that has no row of its own


def read_links(
    table: Table,
    child: Choice = None,
    parent: Choice = None,
    label: Choice = None,
    weight: Choice = None,
    length: Choice = None,
    separator: str | None = None,
    missing: str | None = None,
) -> Relations:
    links = Links(table, link_columns(table, child, parent, label, weight, length), separator, missing)
    relations = links.relations()
    names = [plain_name(name) for name in table.header or ()]
    ends = links.columns[:2]
    if child is not None or parent is not None or (names and tells_direction(names[ends[0]], names[ends[1]])):
        relations.claim = Claim.CHILD_FIRST
    elif user_and_item(names) == ends:
        _refuse_shared_ids(table, relations)
    doubts.about_header(table, relations, links.first_row, ends)
    doubts.about_roots(table, relations, missing, links.roots)
    return relations


def _refuse_shared_ids(table: Table, relations: Relations) -> None:
    """User 1 and item 1 must not become one node."""
    users, items = relations.pairs.T
    is_user = np.zeros(len(relations.nodes), bool)
    is_user[users] = True
    shared = items[is_user[items]]
    if len(shared):
        raise table.error(
            f"{brief(relations.nodes[shared[0]])} is both a user and an item, which would become one node; give each "
            "side a prefix, as in [(f'u{user}', f'i{item}') for user, item in rows], or if the two are one node, "
            "choose the columns with child= (--child) and parent= (--parent)"
        )


def collect(origin: Origin, rows: Iterable[Row], dropped: Counter[str], details: Sequence[object] = ()) -> Relations:
    """From rows of a child, its parent or "", a label, a weight, a length and a definition.

    `details` says where the last four came from: weights and lengths are kept if theirs is not None.
    """
    weight, length = (at if details and details[at - 2] is not None else None for at in (3, 4))
    table = Table(origin, None, 6, [], lambda _: rows, dropped)
    relations = Links(table, Columns(0, 1, 2, weight, length, 5)).relations()
    relations.dropped.pop(ROOT_ROWS, None)
    return relations


def split_cell(cell: object, separator: str | None) -> list[Key]:
    """The keys in a cell that may hold several."""
    if isinstance(cell, str) and separator:
        cell = [part.strip() for part in cell.split(separator)]
    return [key for key in cell if key != ""] if isinstance(cell, list) else [cell] * (cell != "")


class Links:
    """`pairs` streams the rows, and fills the other attributes on the way if it is asked to."""

    def __init__(
        self, table: Table, columns: Columns, separator: str | None = None, missing: str | None = None
    ) -> None:
        self.table, self.columns, self.separator, self.missing = table, columns, separator, missing
        self.labels: dict[Key, str] = {}
        self.definitions: dict[Key, str] = {}
        self.roots: set[Key] = set()
        self.weights, self.lengths = array("d"), array("d")
        self.first_row = 0  # of the first pair
        self.has_float_parents = _has_float_parents(table, columns)

    def relations(self) -> Relations:
        relations = from_pairs(self.pairs())
        lone_roots = self.roots.difference(relations.nodes) if self.roots else ()
        for key in lone_roots:  # pruned in place, since a copy would cost as much as reading them
            self.labels.pop(key, None)
            self.definitions.pop(key, None)
        self.table.dropped["roots with nothing below them"] += len(lone_roots)
        relations.labels, relations.definitions = self.labels, self.definitions
        relations.dropped = dict(+self.table.dropped)
        if self.columns.weight is not None:
            relations.weights = np.frombuffer(self.weights, np.float64)
        if self.columns.length is not None:
            relations.lengths = np.frombuffer(self.lengths, np.float64)
        doubts.about_accents(self.table.origin, relations)
        return relations

    def pairs(self, keep_details: bool = True) -> Iterator[tuple[Any, Any]]:
        table, width, clean, labels = self.table, self.table.width, self.table.clean, self.labels
        columns = self.columns if keep_details else Columns(*self.columns[:2])
        child_at, parent_at, label_at, weight_at, length_at, definition_at = columns
        child_name = table.header[child_at] if table.header else None
        needed = max(child_at, parent_at, weight_at or 0) + 1 if table.header else width
        is_plain = self.separator is self.missing is length_at is None and not self.has_float_parents
        add_weight, first_row = self.weights.append, 0
        for number, cells in table.rows(columns):
            if len(cells) != width:
                cells = table.fitted(cells, number, needed)
            child, parent = clean(cells[child_at]), clean(cells[parent_at])
            if child == child_name and table.repeats_header(cells):
                continue
            if type(child) is list:
                raise table.origin.error(
                    f"the child {brief(child)} is a list; choose it with children= (--children)", number
                )
            if label_at is not None and child != "" and (label := str(cells[label_at]).strip()):
                labels.setdefault(child, label if label.isprintable() else " ".join(label.split()))
            if definition_at is not None and child != "" and (definition := str(cells[definition_at]).strip()):
                self.definitions.setdefault(child, definition)
            first_row = first_row or self._note_first(number, child, parent)
            if not is_plain or child == "" or parent == "" or type(parent) is list:
                yield from self._other_pairs(child, parent, cells, number, columns)
                continue
            if weight_at is not None:
                try:
                    weight = float(cells[weight_at])
                except (TypeError, ValueError, OverflowError):
                    weight = math.nan
                add_weight(weight if 0 <= weight < math.inf else self._number("weight", cells[weight_at], number))
            yield child, parent

    def _note_first(self, number: int, child: Key, parent: object) -> int:
        self.first_row = number if child != "" and parent != "" else 0
        return self.first_row

    def _other_pairs(
        self, child: Key, cell: object, cells: Sequence[Any], number: int, columns: Columns
    ) -> Iterator[tuple[Key, Key]]:
        """Those of a row that has no parent, several, or one that is not yet a key."""
        parents = split_cell(str(cell).removesuffix(".0") if self.has_float_parents else cell, self.separator)
        parents = [parent for parent in parents if str(parent) != self.missing]
        if child == "" and parents:
            raise self.table.origin.error(
                f"the child of {brief(cell)} is empty; if that is a root, swap the columns with "
                "child= (--child) and parent= (--parent)",
                number,
            )
        if child == "":
            self.table.dropped["rows with neither child nor parent"] += any(map(self.table.clean, cells))
        elif not parents:
            self.table.dropped[ROOT_ROWS] += 1
            self.roots.add(child)
        for parent in parents:
            if columns.weight is not None:
                self.weights.append(self._number("weight", cells[columns.weight], number))
            if columns.length is not None:
                length = self.table.clean(cells[columns.length])
                self.lengths.append(math.nan if length == "" else self._number("length", length, number))
            yield child, parent

    def _number(self, option: str, cell: object, number: int) -> float:
        advice = "; to read no weights, set weight='' (--weight '')" * (option == "weight")
        if "," in str(cell):
            advice = "; write decimals with a point, and no thousands separator"
        elif number == self.first_row and self.table.is_grid and not self.table.header:
            advice = "; if this row is a header, set header=True (--header)"
        return measure(self.table.origin, option, self.table.clean(cell), number, advice)


def _has_float_parents(table: Table, columns: Columns) -> bool:
    """pandas writes 1.0 for the parent 1 once a root has left an empty cell in that column."""
    children, parents = ({row[at] for row in table.sample} - {""} for at in columns[:2])
    is_whole = all(re.fullmatch(r"-?\d+", key) for key in children)
    is_linked = len(table.sample) > _ENOUGH_ROWS or any(f"{key}.0" in parents for key in children)
    return is_whole and is_linked and bool(parents) and all(re.fullmatch(r"-?\d+\.0", key) for key in parents)


def measure(origin: Origin, option: str, value: Any, place: int | None = None, advice: str = "") -> float:
    """A weight or a length."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not 0 <= number < math.inf:
        raise origin.error(f"a {option} must be a finite number of 0 or more, not {brief(value)}{advice}", place)
    return number
