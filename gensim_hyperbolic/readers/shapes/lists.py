"""Rows of a node followed by others: its children, its neighbours or its parents."""

import re
from collections.abc import Iterator, Sequence

from ...core.keys import Key
from ...core.relations import Relations
from ..collect import LinkRows, collect, collect_nodes
from ..containers.table import Row, Table
from ..spelling import split_cell, tidy

_FEWEST_RETURNED = 6  # three edges, each both ways; a hierarchy may have a cycle or two


def read_adjacency(table: Table, separator: str | None = None) -> Relations:
    """Each row is a parent and its children."""
    rows: list[Row] = []
    for number, parent, children in _lists(table, separator):
        rows.append((number, (parent, "")))
        rows.extend((number, (child, parent)) for child in children)
    return collect_nodes(table.origin, rows, (), table.dropped)


def read_parent_lists(table: Table, separator: str | None = None, missing: str | None = None) -> Relations:
    """Each row is a child and its parents."""
    rows: list[Row] = []
    for number, child, parents in _lists(table, separator):
        rows.extend((number, (child, parent)) for parent in parents or [""])
    return collect(LinkRows(table.origin, lambda: rows, dropped=table.dropped, missing=missing))


def _lists(table: Table, separator: str | None) -> Iterator[tuple[int, Key, Sequence[Key]]]:
    has_colons = all(re.search(r":(\s|$)", row[0]) for row in table.sample)  # as in "a: b, c"
    for number, (first, *others) in table.rows(range(table.width)):
        if has_colons:
            first, _, second = str(first).partition(":")
            others.insert(0, second)
        keys = [key for cell in others for key in split_cell(cell, separator)]
        if keys and tidy(first) == "":
            raise table.origin.error("a row must start with one node", number)
        yield number, first, keys


def has_neighbour_lists(table: Table) -> bool:
    """Return whether each row is a node and its neighbours, who list it in turn. No other table is like that."""
    rows = [list(filter(None, row)) for row in table.sample if any(row)]
    neighbours = {row[0]: set(row[1:]) for row in rows}
    if table.header or len(neighbours) < len(rows) or len(set(map(len, rows))) < 2:
        return False
    are_returned = []
    for node, others in neighbours.items():
        are_returned += [node in neighbours[other] for other in others if other in neighbours and other != node]
    return len(are_returned) >= _FEWEST_RETURNED and all(are_returned)
