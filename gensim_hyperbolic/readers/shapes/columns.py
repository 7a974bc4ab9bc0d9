"""Decides which column is which, from the user's choices, the header's names and the first rows."""

import re
from collections.abc import Sequence
from numbers import Integral
from typing import NamedTuple

from ...core.checks import brief
from .. import headers
from ..containers.table import Table
from ..headers import Choice, find, plain_name
from ..origin import both_names


class Columns(NamedTuple):
    child: int
    parent: int
    label: int | None = None
    weight: int | None = None
    length: int | None = None
    definition: int | None = None


def resolve(table: Table, option: str, choice: Choice) -> int | None:
    """The column that the user chose. An empty `label`, `weight` or `length` asks for none."""
    if choice is None or (choice == "" and option in ("label", "weight", "length")):
        return None
    if isinstance(choice, str) and (found := headers.named(choice, table.header or ())):
        if len(found) > 1:
            message = f"{both_names(option)} names several of the columns {_listed(table)}; give a position"
            raise table.error(message)
        return found[0]
    position = int(choice) if isinstance(choice, str) and headers.is_position(choice) else choice
    if isinstance(position, Integral) and not isinstance(position, bool) and 0 <= int(position) < table.width:
        return int(position)
    raise table.error(f"{both_names(option)} is {brief(choice)}, but the columns are {_listed(table)}")


def detail_columns(
    table: Table, taken: Sequence[int | None], label: Choice, weight: Choice, length: Choice, usual: Sequence[int] = ()
) -> list[int | None]:
    """The columns of the label, weight, length and definition. `usual` are labels by their names, the best first."""
    names = [plain_name(name) for name in table.header or ()]
    found = [resolve(table, *choice) for choice in (("label", label), ("weight", weight), ("length", length))]
    if (
        weight is None
        and "weight" in names[: table.width - table.index_columns]
        and names.index("weight") not in (*taken, *found)
    ):
        found[1] = _only(table, names, "weight")
    if label is None:
        found[0] = next((at for at in usual if at not in (*taken, *found)), None)
    definitions = find(names, ("definition", "description"), [""])
    return [*found, next((at for at in definitions if at not in (*taken, *found)), None)]


def link_columns(table: Table, child: Choice, parent: Choice, label: Choice, weight: Choice, length: Choice) -> Columns:
    if table.width == 1 and table.is_grid:
        message = "this is not a table of two columns or more; set delimiter= (--delimiter) or format= (--format)"
        raise table.error(message)
    chosen = resolve(table, "child", child), resolve(table, "parent", parent)
    if all(choice is None for choice in (child, parent, label, weight, length)) and _is_weighted_edge_list(table):
        return Columns(0, 1, weight=2)
    taken = detail_columns(table, chosen, label, weight, length)[:3]
    names = [plain_name(name) for name in table.header or ()]
    values = [{row[column] for row in table.sample} - {""} for column in range(table.width)]
    # An index holds the children only if no column does.
    widths = (table.width - table.index_columns, table.width)
    tried = [_ends(table, names[:width], values[:width], chosen, taken) for width in dict.fromkeys(widths)]
    found = [(first, second) for first, second in tried if first is not None and second is not None]
    if not found:
        raise table.error(
            f"cannot tell the child and the parent among the columns {_listed(table)}; choose them by name or "
            "position with child= (--child) and parent= (--parent), and if need be label= (--label), "
            "weight= (--weight) or delimiter= (--delimiter)"
        )
    ends, by_index = found[0], found[-1]
    if by_index[0] >= widths[0] and _is_id(names[by_index[0]]) and not values[ends[0]] & values[ends[1]]:
        ends = by_index if values[by_index[0]] & values[by_index[1]] else ends
    if ends[0] == ends[1]:
        raise table.error(f"child= (--child) and parent= (--parent) are the same column of {_listed(table)}")
    for column in ends:
        if names and names[column] and None in chosen:
            _only(table, names, names[column])
    return Columns(*ends, *detail_columns(table, ends, label, weight, length, label_columns(names, ends[0])))


def _is_weighted_edge_list(table: Table) -> bool:
    """Whether the rows are like `a b 0.5`: two keys from one set, and a number that cannot be such a key."""
    if table.header is not None or table.width != 3:
        return False
    firsts, seconds, thirds = ({row[column] for row in table.sample} for column in range(3))
    if firsts.isdisjoint(seconds) or not all(map(headers.is_number, thirds)):
        return False
    if all(map(str.isdigit, firsts | seconds)):
        return not all(map(str.isdigit, thirds))
    return not any(map(headers.is_number, firsts | seconds))


def _is_id(name: str) -> bool:
    return name.endswith(("id", "code")) or bool(headers.node_columns([name]))


def _ends(
    table: Table,
    names: list[str],
    values: list[set[str]],
    chosen: tuple[int | None, int | None],
    taken: list[int | None],
) -> tuple[int | None, int | None]:
    child, parent = chosen
    if None not in chosen or any(at is not None and at >= len(values) for at in chosen):
        return chosen
    free_names = ["" if column in taken else name for column, name in enumerate(names)]
    free = [at for at, cells in enumerate(values) if at not in (*chosen, *taken) and (cells or (names and names[at]))]
    if not names and len(free) == 3 and _numbers_the_rows(table.sample, values):
        free = free[1:]
    named = _by_names(free_names, values, None, None)
    if None in named or (child not in named and parent not in named):
        named = _by_names(free_names, values, child, parent)
    return _fill_in(child, parent, named, free)


def _listed(table: Table) -> str:
    cells = (table.sample[0] if table.header is None else table.header)[: table.width]
    listed = ", ".join(f"{column} {brief(cell[:40])}" for column, cell in enumerate(cells[:20]))
    return f"{listed} and {len(cells) - 20:,} more" if len(cells) > 20 else listed


def _only(table: Table, names: list[str], name: str) -> int:
    if names.count(name) > 1:
        raise table.error(
            f"a name repeats among the columns {_listed(table)}; choose by position with child= (--child), "
            "parent= (--parent) and weight= (--weight)"
        )
    return names.index(name)


def _by_names(
    names: list[str], values: list[set[str]], child: int | None, parent: int | None
) -> tuple[int | None, int | None]:
    if not names:
        return None, None
    parents = [parent] if parent is not None else [at for at in headers.parent_columns(names) if at != child]
    if child is not None and parents:
        return child, max(
            parents, key=lambda at: (child in headers.partners(names, at), len(values[at] & values[child]))
        )
    for column in parents:
        if partners := headers.partners(names, column):
            return partners[0], column
    if parents and (candidates := [at for at in headers.node_columns(names) if at != parents[0]]):
        ids = [at for at, name in enumerate(names) if name.endswith(("id", "code")) and headers.stem(name) is None]
        found = _referred_to(parents[0], candidates, values)
        return _holder(parents[0], ids, values) if found is None else found, parents[0]
    if ends := headers.edge_ends(names):
        return ends
    if parents:
        return _holder(parents[0], [at for at, name in enumerate(names) if name], values), parents[0]
    return next(iter(find(names, headers.CHILD_WORDS)), None), None


def _holder(parent: int, columns: list[int], values: list[set[str]]) -> int | None:
    """The only one of these columns that has values of the parent column."""
    holders = [at for at in columns if at != parent and values[at] & values[parent]]
    return holders[0] if len(holders) == 1 else None


def _referred_to(parent: int, candidates: list[int], values: list[set[str]]) -> int | None:
    """Of columns such as `id` and `name`, the one whose values the parent column holds."""
    shared = [0 if column == parent else len(cells & values[parent]) for column, cells in enumerate(values)]
    best = max(candidates, key=shared.__getitem__)
    if any(shared):
        return best if shared[best] else None
    alike = [column for column in candidates if _look(values[column]) == _look(values[parent])]
    if len(alike) == 1:
        return alike[0]
    return best if len(candidates) == 1 or not values[parent] else None


def _look(cells: set[str]) -> list[bool]:
    """Whether most cells have digits, letters and spaces: enough to tell codes from names."""
    return [2 * sum(bool(re.search(kind, cell)) for cell in cells) > len(cells) for kind in (r"\d", r"[^\W\d]", " ")]


def _numbers_the_rows(rows: Sequence[Sequence[str]], values: list[set[str]]) -> bool:
    """Whether the first of three columns only counts the rows, while the others hold names from one set."""
    counts = any(all(row[0] == str(number) for number, row in enumerate(rows, first)) for first in (0, 1))
    return counts and bool(values[1] & values[2]) and not any(all(map(str.isdigit, cells)) for cells in values[1:3])


def _fill_in(
    child: int | None, parent: int | None, named: tuple[int | None, int | None], free: list[int]
) -> tuple[int | None, int | None]:
    """Complete the user's choice from the columns' names, or else from the only columns that are left."""
    ends = [column for column in named if column is not None]
    if child is None and parent is None:
        if len(ends) == 2:
            return named
        child, parent = named
        free = [column for column in free if column not in ends]
    elif len(ends) == 2 and (child in ends or parent in ends):
        free = [column for column in ends if column not in (child, parent)]
    if len(free) != (child, parent).count(None):
        return None, None
    return free[0] if child is None else child, free[-1] if parent is None else parent


def label_columns(names: list[str], child: int) -> list[int]:
    """Those whose names say that they label a column of keys, the best first."""
    if not names or headers.stem(names[child]) is not None:
        return []  # a column that is named for the children cannot label them once the user has swapped the two
    subject = re.sub("(id|code|key)$", "", names[child])
    if child in (headers.edge_ends(names) or ()):  # in an edge list a bare `label` belongs to the edge
        return find(names, [subject], headers.LABEL_WORDS)
    return find(names, [subject, ""], headers.LABEL_WORDS) + find(names, headers.NODE_WORDS, headers.LABEL_WORDS)
