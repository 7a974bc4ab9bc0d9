"""Chooses the rows of a table, and finds tables whose links are of several types and so need that."""

import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from ...core.checks import brief
from ..containers.table import Row, Table
from ..headers import Choice, plain_name
from ..spelling import tidy
from .columns import lists_nodes

_IS_A = re.compile(r"isa|hypernym|kindof|116680003|.*(subclassof|broader)")  # the number is SNOMED CT's
_TYPE_OF_LINK = re.compile(r"(relation|relationship|rel|predicate)(type|id|name)?|(link|edge)type")
_TYPE_OF_ANYTHING = re.compile("type|typeid|kind|property")
_ACTIVE = re.compile("(is)?active")
_TRUE = ("1", "true", "t", "yes", "y")
_MOST_TYPES = 50  # in the first rows of a column whose heading does not say that it has types


def rows_where(table: Table, where: Mapping[Choice, Sequence[object]]) -> Table:
    """Return the table of those rows that have one of the given values in each of the given columns."""
    wanted: dict[int, set[str]] = {}
    for choice, values in where.items():
        wanted.setdefault(table.column("where", choice), set()).update(map(_as_text, values))

    def rows(columns: Collection[int]) -> Iterator[Row]:
        left_out = 0
        for number, cells in table.rows([*columns, *wanted]):
            if all(at < len(cells) and _as_text(cells[at]) in values for at, values in wanted.items()):
                yield number, cells
            else:
                left_out += 1
        table.dropped["rows that where= does not choose"] = left_out

    chosen = dataclasses.replace(table, rows=rows, filters=list(wanted))
    if not chosen.sample:
        present = [f"{brief(table.choice(at))} has {brief(sorted(set(table.sampled(at))))}" for at in wanted]
        raise table.origin.error(f"no row has the values of where= (--where); the column {', and '.join(present)}")
    return chosen


def _as_text(value: object) -> str:
    """Values are compared as a file would write them, so that 1, 1.0, "1" and True are one."""
    text = str(value).strip().removesuffix(".0")
    return {"true": "1", "false": "0"}.get(text.lower(), str(tidy(text)))


def mixed_link_types(table: Table, ends: tuple[int, int], is_network: Callable[[], bool]) -> dict[str | int, object]:
    """Return the `where` that picks the hierarchy out of a table of typed links, or nothing if all rows belong."""
    others = [column for column in range(table.width) if column not in ends]
    typed = [column for column in others if _may_hold_types(table, column)]
    flags = [column for column in others if _ACTIVE.fullmatch(table.names[column])]
    is_of_links = not lists_nodes(table, ends)

    where: dict[str | int, object] = {}
    for column in typed + flags:
        counts, varies = _values(table, ends, column)
        values = [value for value, _ in counts.most_common()]
        if column in flags:
            matters = (is_of_links or varies) and (typed or not is_network())
            wanted = [value for value in values if matters and value.lower() in _TRUE]
        else:
            wanted = [value for value in values if _IS_A.fullmatch(plain_name(value))]
            is_of_link = varies or _TYPE_OF_LINK.fullmatch(table.names[column])
            if not wanted and is_of_link and len(values) > 1 and not is_network():
                wanted = values[:1]
        if wanted and wanted != values and column not in table.filters:
            where[table.choice(column)] = wanted[0] if len(wanted) == 1 else wanted
    return where


def _may_hold_types(table: Table, column: int) -> bool:
    if _TYPE_OF_LINK.fullmatch(table.names[column]) or _TYPE_OF_ANYTHING.fullmatch(table.names[column]):
        return True
    counts = Counter(table.sampled(column))
    return len(counts) <= _MOST_TYPES and any(_IS_A.fullmatch(plain_name(one)) for one in counts if counts[one] > 1)


def _values(table: Table, ends: tuple[int, int], column: int) -> tuple[Counter[str], bool]:
    """Return the count of each value, and whether a child has two. Then they describe links, and not nodes."""
    counts: Counter[str] = Counter()
    value_of: dict[object, str] = {}
    varies = False
    for _, (child, parent, cell) in table.select([*ends, column]):
        value = str(cell).strip()
        if value and parent != "":
            counts[value] += 1
            varies |= value_of.setdefault(child, value) != value
    return counts, varies
