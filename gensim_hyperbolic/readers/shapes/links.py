"""Rows that hold a child and its parent."""

import numpy as np

from ...core.checks import brief
from ...core.kinds import Claim
from ...core.relations import Relations
from ..collect import LinkRows, collect
from ..containers.table import Table
from ..headers import Choice, is_number, tells_direction, user_and_item
from .columns import (
    chosen_details,
    label_columns,
    link_ends,
    lists_nodes,
    look,
    measure_columns,
    usual_measures,
    with_usual_texts,
)


def read_links(
    table: Table,
    child: Choice = None,
    parent: Choice = None,
    label: Choice = None,
    weight: Choice = None,
    length: Choice = None,
    separator: str | None = None,
    missing: str | None = None,
) -> tuple[Relations, tuple[int, int]]:
    """Return the pairs, and the two columns that they came from."""
    details = chosen_details(table, label, weight, length)
    if not details and weight is None and child is None and parent in (None, 0, "0") and _is_weighted_edge_list(table):
        details = {"weight": 2}
    ends = link_ends(table, child, parent, [*details.values(), *measure_columns(table)])
    details = with_usual_texts(table, details, ends, label, label_columns(table, ends[0]))
    for name, column in usual_measures(table, ends).items():
        if {"weight": weight, "length": length}[name] is None and column not in details.values():
            details[name] = column

    columns = [*ends, *details.values()]
    needed = max(ends) + 1 if table.header else table.width
    rows = LinkRows(
        table.origin,
        read=lambda: table.select(columns, needed),
        details=list(details),
        dropped=table.dropped,
        separator=separator,
        missing=missing,
        lists_nodes=lists_nodes(table, ends),
    )
    relations = collect(rows)

    is_chosen = child is not None or parent is not None
    if is_chosen or tells_direction(table.names[ends[0]], table.names[ends[1]]):
        relations.claim = Claim.CHILD_FIRST
    elif user_and_item(table.names) == ends:
        _refuse_shared_ids(table, relations)
    return relations, ends


def _is_weighted_edge_list(table: Table) -> bool:
    """Return whether the rows are like `a b 0.5`: two keys from one set, and a number that cannot be such a key."""
    if table.header or table.width != 3 or table.filters:
        return False
    firsts, seconds, thirds = (table.sampled(column) for column in range(3))
    if set(firsts).isdisjoint(seconds) or len(thirds) < len(firsts) or not all(map(is_number, thirds)):
        return False
    return look(firsts + seconds).has_letters or not all(map(str.isdigit, thirds))


def _refuse_shared_ids(table: Table, relations: Relations) -> None:
    """User 1 and item 1 must not become one node."""
    users, items = relations.pairs.T
    is_user = np.zeros(len(relations.nodes), bool)
    is_user[users] = True
    shared = items[is_user[items]]
    if len(shared):
        raise table.origin.error(
            f"{brief(relations.nodes[shared[0]])} is both a user and an item, which would become one node; give each "
            "side a prefix, as in [(f'u{user}', f'i{item}') for user, item in rows], or if the two are one node, "
            "choose the columns with child= (--child) and parent= (--parent)"
        )
