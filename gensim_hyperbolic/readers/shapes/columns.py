"""Decides which column is which: by the user's choice, by the headings, and by the keys that columns share."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from .. import headers
from ..containers.table import Table
from ..headers import Choice, find, is_heading, is_number
from ..spelling import is_marker, split_cell

_MOST_COMPARED = 40  # columns, when the whole table is read to find the children
_NEARLY_ALL = 0.9  # of the parents that the best column holds; the rest may be a root's marker, or mistakes
_MEASURES = {
    "weight": re.compile("(?P<link>edge|link)?weight"),
    "length": re.compile("(?P<link>edge|link|branch)?(length|distance)(km|m|mi|miles)?"),
}


def link_ends(table: Table, child: Choice, parent: Choice, taken: Collection[int]) -> tuple[int, int]:
    """Return the columns of the child and of the parent. `taken` are those that have other uses."""
    if table.width == 1:
        raise table.origin.unclear("this is not a table of two columns; set delimiter= (--delimiter) or format=")
    free = [column for column in range(table.width) if column not in taken and column not in table.filters]
    if child is None and parent is None:
        ends = _named_ends(table, free) or _only_two(table, free)
    elif parent is None:
        child_at = table.column("child", child)
        ends = _both(child_at, _other_end(table, free, child_at, is_child=True))
    elif child is None:
        parent_at = table.column("parent", parent)
        ends = _both(_other_end(table, free, parent_at, is_child=False), parent_at)
    else:
        ends = table.column("child", child), table.column("parent", parent)

    if ends is None:
        raise table.origin.unclear(
            f"cannot tell the child and the parent among {table.listed()}; choose them with child= (--child) and "
            "parent= (--parent), set weight= (--weight), or name another layout with levels=, path= or code="
        )
    if ends[0] == ends[1]:
        raise table.origin.error(f"child= (--child) and parent= (--parent) are the same one of {table.listed()}")
    parent_name = table.names[ends[1]]
    is_repeated = [name.rstrip("0123456789") for name in table.names].count(parent_name) > 1
    if parent is None and headers.parent_stem(parent_name) is not None and is_repeated:
        raise table.origin.error(f"a name repeats among {table.listed()}; choose one with parent= (--parent)")
    return ends


def _both(child: int | None, parent: int | None) -> tuple[int, int] | None:
    if child is None or parent is None:
        return None
    return child, parent


def _free_names(table: Table, free: Collection[int]) -> list[str]:
    return [name if column in free else "" for column, name in enumerate(table.names)]


def _named_ends(table: Table, free: list[int]) -> tuple[int, int] | None:
    names = _free_names(table, free)
    parents = headers.parent_columns(names)
    if parents:
        parent = next((column for column in parents if headers.partners(names, column)), parents[0])
        return _both(_child_column(table, [column for column in free if column not in parents], parent), parent)
    children = find(names, headers.CHILD_WORDS)
    ends = headers.edge_ends(names)
    if ends is None and children:
        return _both(children[0], _only_other(table, free, children[0]))
    return ends


def _other_end(table: Table, free: list[int], chosen: int, is_child: bool) -> int | None:
    """Return the column that goes with the one that the user chose."""
    names = _free_names(table, free)
    parents = [column for column in headers.parent_columns(names) if column != chosen]
    if is_child and parents:
        return next((column for column in parents if chosen in headers.partners(names, column)), parents[0])
    ends = _named_ends(table, free)
    if ends and chosen in ends:
        return ends[1 - ends.index(chosen)]
    others = [column for column in free if column != chosen]
    if not is_child and headers.node_columns(_free_names(table, others)):
        return _child_column(table, others, chosen)
    return _only_other(table, free, chosen)


def _only_other(table: Table, free: list[int], column: int) -> int | None:
    ends = _only_two(table, free)
    if ends and column in ends:
        return ends[1 - ends.index(column)]
    return None


def _only_two(table: Table, free: list[int]) -> tuple[int, int] | None:
    """Return the only two columns that hold anything but the numbers of the rows."""
    filled = [column for column in free if table.names[column] or table.sampled(column)]
    if table.header and len(filled) > 2:
        filled = [column for column in filled if table.header[column]]
    if len(filled) == 3 and counts_rows(table.sampled(filled[0])):
        firsts, seconds = (table.sampled(column) for column in filled[1:])
        if not set(firsts).isdisjoint(seconds) and look(firsts + seconds).has_letters:
            filled = filled[1:]
    if len(filled) == 2:
        return filled[0], filled[1]
    return None


def _child_column(table: Table, columns: list[int], parent: int) -> int | None:
    """Return the column whose keys the parents are. Names decide only among those that hold them equally."""
    names = _free_names(table, columns)
    names[parent] = table.names[parent]
    named = [at for at in dict.fromkeys(headers.partners(names, parent) + headers.node_columns(names)) if at != parent]
    if named and find([names[named[0]]], headers.CHILD_WORDS):
        return named[0]
    spare = [at for at in columns if at not in named and (not names[at] or counts_rows(table.sampled(at)))]
    ranked = named + [column for column in columns if column not in named and column not in spare]
    parents_look = look([cell for cell in table.sampled(parent) if not is_marker(cell)])
    alike = [column for column in ranked if look(table.sampled(column)).is_like(parents_look)]
    if alike and alike == named[:1]:
        return alike[0]

    # Row numbers hold small ids by chance, so they count only if no other column could have those.
    candidates = ranked + [at for at in spare if not alike or look(table.sampled(at)).has_letters]
    held = _parents_held(table, candidates[:_MOST_COMPARED], parent)
    most = max(held.values(), default=0)
    holders = [column for column, count in held.items() if count >= _NEARLY_ALL * most]
    if most and (holders[0] in named or len(holders) == 1):
        return holders[0]
    if not most and len(ranked) == 1:
        return ranked[0]
    named_alike = [column for column in alike if column in named]
    if not most and (len(named_alike) == 1 or not table.sampled(parent)):
        return next(iter(named_alike or named), None)
    return None


def _parents_held(table: Table, columns: list[int], parent: int) -> dict[int, int]:
    """Return how many of the parents each column has in other rows, in the whole table."""
    if not columns:
        return {}
    parents: set[str] = set()
    for cell in {cells[0] for _, cells in table.select([parent, parent])}:
        for key in split_cell(cell, None):
            parents.update(map(_comparable, [key, *re.split("[|;,]", str(key))]))
    held: dict[int, set[str]] = {column: set() for column in columns}
    for _, cells in table.select([parent, *columns]):
        for keys, cell in zip(held.values(), cells[1:], strict=True):
            if cell != cells[0] and _comparable(cell) in parents:
                keys.add(_comparable(cell))
    return {column: len(keys - {""}) for column, keys in held.items()}


def _comparable(cell: object) -> str:
    return str(cell).strip(" []'").removesuffix(".0")


class Look(NamedTuple):
    """What most of some cells have: enough to tell numbers, codes and names apart."""

    has_digits: bool
    has_letters: bool
    has_spaces: bool

    def is_like(self, other: "Look") -> bool:
        """Return whether the two may be keys of one kind. Names may have spaces or not."""
        return self.has_digits == other.has_digits and self.has_letters == other.has_letters


def look(cells: Collection[str]) -> Look:
    def most_have(pattern: str) -> bool:
        return 2 * len(list(filter(re.compile(pattern).search, cells))) > len(cells)

    return Look(most_have(r"\d"), most_have(r"[^\W\d]"), most_have(r"\S \S"))


def counts_rows(cells: list[str]) -> bool:
    """Return whether the cells are the numbers of their rows, from 0 or from 1."""
    return len(cells) > 1 and any(cells == list(map(str, range(first, first + len(cells)))) for first in (0, 1))


def chosen_details(table: Table, label: Choice, weight: Choice, length: Choice) -> dict[str, int]:
    """Return the column of each detail that the user chose. An empty name asks for none."""
    choices = {"label": label, "weight": weight, "length": length}
    return {name: table.column(name, choice) for name, choice in choices.items() if choice not in (None, "")}


def with_usual_texts(
    table: Table, details: dict[str, int], taken: Collection[int], label: Choice, usual_labels: Sequence[int]
) -> dict[str, int]:
    """Add the first of the usual labels, unless the user has said otherwise, and a column of definitions."""
    details = dict(details)
    usual = {"label": usual_labels, "definition": find(table.names, ("definition", "description"), [""])}
    if label is not None:
        del usual["label"]
    for name, columns in usual.items():
        for column in columns:
            if column not in taken and column not in details.values():
                details.setdefault(name, column)
    return details


def label_columns(table: Table, child: int) -> list[int]:
    """Return the columns whose names say that they label a column of keys, the best first."""
    names = table.names
    if headers.parent_stem(names[child]) is not None:
        return []  # the user has swapped the ends, and the labels are still those of the other
    subject = re.sub("(id|code|key)$", "", names[child])
    if child in (headers.edge_ends(names) or ()):  # in a list of edges, a bare `label` is the edge's
        return find(names, [subject], headers.LABEL_WORDS)
    return find(names, [subject, ""], headers.LABEL_WORDS) + find(names, headers.NODE_WORDS, headers.LABEL_WORDS)


def measure_columns(table: Table) -> list[int]:
    return [at for at, name in enumerate(table.names) if any(one.fullmatch(name) for one in _MEASURES.values())]


def usual_measures(table: Table, ends: tuple[int, int]) -> dict[str, int]:
    """Return the columns of the links' weights and lengths. In a table of things, those are the things' own."""
    names = table.names
    others = [column for column, name in enumerate(names) if name and column not in [*ends, *table.filters]]
    facts = set(others).difference(measure_columns(table))
    is_of_things = lists_nodes(table, ends) or any(is_heading(table.header[at], "number") for at in facts)
    is_of_links = not facts or not is_of_things or ends == headers.edge_ends(names)
    found: dict[str, int] = {}
    for measure, pattern in _MEASURES.items():
        for column in others:
            match = pattern.fullmatch(names[column])
            if match and (is_of_links or match["link"]):
                found.setdefault(measure, column)
    if "length" in found and not any(map(is_number, table.sampled(found["length"]))):
        del found["length"]
    return found


def lists_nodes(table: Table, ends: tuple[int, int]) -> bool:
    """Return whether the table has a row for each node, as under `id,parent`, and not one for each link."""
    names = table.names
    child, parent = ends
    if find([names[child]], headers.CHILD_WORDS) or child in (headers.edge_ends(names) or ()):
        return False
    if headers.parent_stem(names[parent]) is not None or child in headers.node_columns(names):
        return True
    others = [table.sampled(column) for column in range(table.width) if column not in ends]
    return any(len(set(cells)) > len(table.sample) / 2 and look(cells).has_letters for cells in others)  # names
