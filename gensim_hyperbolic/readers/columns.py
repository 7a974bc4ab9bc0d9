"""Decides which column is which, from the user's choices, the header's names and the first rows."""

import re
from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

from ..core.checks import brief
from .links import plain_name

Choice = str | int | None

# Names are compared by their letters and digits, in lower case. Each list has the most telling name first.
_SUFFIXES = ("id", "code", "key", "uri", "iri", "", "name", "label")
_CHILD_WORDS = ("child", "hyponym", "narrower", "subclass", "descendant", "subcategory", "subtype")
_PARENT_WORDS = ["parent", "hypernym", "broader", "superclass", "ancestor", "supercategory", "supertype", "isa"]
_PARENT_WORDS += ["subclassof", "manager", "reportsto", "supervisor"]
_NODE_WORDS = ("", "node", "term", "concept", "category", "class", "item", "entity", "taxon", "employee")
_EDGE_ENDS = [("id1", "id2"), ("source", "target"), ("from", "to"), ("src", "dst"), ("node1", "node2"), ("u", "v")]
_EDGE_ENDS += [("fromnode", "tonode"), ("word1", "word2")]
_LABEL_WORDS = ("label", "preflabel", "preferredlabel", "name", "title", "description")


class Choices(NamedTuple):
    """The columns that the user asked for. An empty `label` or `weight` asks for none."""

    child: Choice = None
    parent: Choice = None
    label: Choice = None
    weight: Choice = None

    def names(self) -> list[str]:
        """The choices that can only be names."""
        return [choice for choice in self if isinstance(choice, str) and choice and not _is_position(choice)]


class Columns(NamedTuple):
    child: int
    parent: int
    label: int | None
    weight: int | None


class ColumnError(ValueError):
    """Its message does not name the source yet."""


def is_header(cells: Sequence[str], choices: Choices) -> bool:
    """Whether a row has the names that the user chose, or else usual names for a child and a parent."""
    if choices.names():
        return all(_named(name, cells) for name in choices.names())
    names = [plain_name(cell) for cell in cells]
    parents = _parent_columns(names)
    # One usual name beside an unknown one may be a pair of words, as in father, parent.
    filled = sum(map(bool, names))
    is_telling = parents and (filled > 2 or (filled == 2 and names[parents[0]] not in _PARENT_WORDS))
    if is_telling and not any(map(str.isdigit, names)):
        return True
    return bool((parents and _node_columns(names)) or _edge_ends(names))


def choose_columns(header: Sequence[str] | None, rows: Sequence[Sequence[Any]], choices: Choices) -> Columns:
    """`rows` are the first rows, all as wide as the table. Without a header there must be one at least."""
    shown = rows[0] if header is None else header
    child, parent, label, weight = (
        _resolve(option, choice, header, shown) for option, choice in zip(Choices._fields, choices, strict=True)
    )
    names = [plain_name(name) for name in header or ()]
    values = [{row[column] for row in rows} - {""} for column in range(len(shown))]
    if choices.weight is None and "weight" in names and names.index("weight") not in (child, parent, label):
        weight = _only("weight", names, shown)
    if child is None or parent is None:
        taken = (child, parent, label, weight)
        free_names = ["" if column in (label, weight) else name for column, name in enumerate(names)]
        free = [at for at in range(len(shown)) if at not in taken and (values[at] or (names and names[at]))]
        if header is None and len(free) == 3 and _numbers_the_rows(rows, values):
            free = free[1:]
        named = _by_names(free_names, values, None, None)
        if None in named or (child not in named and parent not in named):
            named = _by_names(free_names, values, child, parent)
        child, parent = _fill_in(child, parent, named, free)
    if child is None or parent is None:
        raise ColumnError(
            f"cannot tell the child and the parent among the columns {_listed(shown)}; choose them by name or "
            "position with child= (--child) and parent= (--parent), and if need be label= (--label), "
            "weight= (--weight) or delimiter= (--delimiter)"
        )
    if child == parent:
        raise ColumnError(f"child= (--child) and parent= (--parent) are the same column of {_listed(shown)}")
    for column in (child, parent):
        if names and names[column] and (choices.child is None or choices.parent is None):
            _only(names[column], names, shown)
    if choices.label is None and names:
        label = _label_column(names, child, (child, parent, weight))
    return Columns(child, parent, label, weight)


def _is_position(choice: str) -> bool:
    return choice.isascii() and choice.isdigit() and len(choice) < 10


def _listed(cells: Sequence[Any]) -> str:
    listed = ", ".join(f"{column} {brief(str(cell)[:40])}" for column, cell in enumerate(cells[:20]))
    return f"{listed} and {len(cells) - 20:,} more" if len(cells) > 20 else listed


def _named(name: str, header: Sequence[str]) -> list[int]:
    exact = [column for column, cell in enumerate(header) if cell == name.strip()]
    return exact or [column for column, cell in enumerate(header) if plain_name(cell) == plain_name(name) != ""]


def _resolve(option: str, choice: Any, header: Sequence[str] | None, shown: Sequence[Any]) -> int | None:
    if choice is None or (choice == "" and option in ("label", "weight")):
        return None
    if isinstance(choice, str):
        found = _named(choice, header or ())
        if len(found) > 1:
            raise ColumnError(f"{option}= (--{option}) names several of the columns {_listed(shown)}; give a position")
        if found:
            return found[0]
    position = int(choice) if isinstance(choice, str) and _is_position(choice) else choice
    if isinstance(position, Integral) and not isinstance(position, bool) and 0 <= int(position) < len(shown):
        return int(position)
    raise ColumnError(f"{option}= (--{option}) is {brief(choice)}, but the columns are {_listed(shown)}")


def _only(name: str, names: list[str], shown: Sequence[Any]) -> int:
    if names.count(name) > 1:
        raise ColumnError(
            f"a name repeats among the columns {_listed(shown)}; choose by position with child= (--child), "
            "parent= (--parent) and weight= (--weight)"
        )
    return names.index(name)


def _find(names: list[str], words: Sequence[str], suffixes: Sequence[str] = _SUFFIXES) -> list[int]:
    wanted = dict.fromkeys(word + suffix for suffix in suffixes for word in words)
    return [names.index(name) for name in wanted if name and name in names]


def _stem(name: str) -> str | None:
    """What is left of a parent column's name without the word for parent: `parent_tax_id` gives `taxid`."""
    for word in _PARENT_WORDS:
        if name.startswith(word) and (word == "parent" or name.removeprefix(word) in _SUFFIXES):
            return name.removeprefix(word)
    return name.replace("parent", "") if name.endswith(tuple("parent" + suffix for suffix in _SUFFIXES)) else None


def _parent_columns(names: list[str]) -> list[int]:
    usual = _find(names, _PARENT_WORDS)
    # Keys such as parent_1 and parent_a are no column names.
    others = [at for at, name in enumerate(names) if re.fullmatch(r"\D{2,}", _stem(name) or "") and at not in usual]
    others = [column for column in others[:10] if _partners(names, column)]
    return sorted(usual + others, key=lambda column: not names[column].endswith(("id", "code")))


def _partners(names: list[str], parent: int) -> list[int]:
    """Columns whose names say that they hold the same kind of key as the parent column."""
    stem = _stem(names[parent])
    if stem is None:
        return []
    alike = _find(names, _CHILD_WORDS, [stem]) + _find(names, ["", "child"], [stem]) + _find(names, [stem], ["child"])
    ending = [at for at, name in enumerate(names) if stem and name.endswith(stem) and _stem(name) is None]
    return alike or (ending if len(ending) == 1 and stem in ("id", "code") else [])


def _node_columns(names: list[str]) -> list[int]:
    return _find(names, _CHILD_WORDS) + _find(names, _NODE_WORDS)


def _edge_ends(names: list[str]) -> tuple[int, int] | None:
    for column in _find(names, _CHILD_WORDS) if len(names) == 2 else ():
        if names[column] == "sub" + names[1 - column]:
            return column, 1 - column
    for suffix in _SUFFIXES:
        for first, second in _EDGE_ENDS:
            if first + suffix in names and second + suffix in names:
                return names.index(first + suffix), names.index(second + suffix)
    return None


def _by_names(
    names: list[str], values: list[set], child: int | None, parent: int | None
) -> tuple[int | None, int | None]:
    if not names:
        return None, None
    parents = [parent] if parent is not None else [at for at in _parent_columns(names) if at != child]
    if child is not None and parents:
        return child, max(parents, key=lambda at: (child in _partners(names, at), len(values[at] & values[child])))
    for column in parents:
        if partners := _partners(names, column):
            return partners[0], column
    if parents and (candidates := [at for at in _node_columns(names) if at != parents[0]]):
        return _referred_to(parents[0], candidates, values), parents[0]
    if ends := _edge_ends(names):
        return ends
    if parents:
        holders = [at for at, name in enumerate(names) if name and at != parents[0] and values[at] & values[parents[0]]]
        return holders[0] if len(holders) == 1 else None, parents[0]
    return next(iter(_find(names, _CHILD_WORDS)), None), None


def _referred_to(parent: int, candidates: list[int], values: list[set]) -> int | None:
    """Of columns such as `id` and `name`, the one whose values the parent column holds."""
    shared = [0 if column == parent else len(cells & values[parent]) for column, cells in enumerate(values)]
    best = max(candidates, key=shared.__getitem__)
    if any(shared):
        return best if shared[best] else None
    alike = [column for column in candidates if _look(values[column]) == _look(values[parent])]
    if len(alike) == 1:
        return alike[0]
    return best if len(candidates) == 1 or not values[parent] else None


def _look(cells: set) -> list[bool]:
    """Whether most cells have digits, letters and spaces: enough to tell codes from names."""
    return [2 * sum(bool(re.search(kind, cell)) for cell in cells) > len(cells) for kind in (r"\d", r"[^\W\d]", " ")]


def _numbers_the_rows(rows: Sequence[Sequence[Any]], values: list[set]) -> bool:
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


def _label_column(names: list[str], child: int, taken: tuple[int | None, ...]) -> int | None:
    subject = re.sub("(id|code|key)$", "", names[child])
    # In an edge list a bare `label` belongs to the edge.
    found = _find(names, [subject] if child in (_edge_ends(names) or ()) else [subject, ""], _LABEL_WORDS)
    # A column that is named for the children cannot label them once the user has swapped the two.
    return next((column for column in found if column not in taken), None) if _stem(names[child]) is None else None
