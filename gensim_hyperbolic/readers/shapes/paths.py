"""Rows that spell out the way down to a node: in level columns, or in one column with a separator."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ...core.checks import brief
from ...core.keys import Key
from ...core.relations import Relations
from .. import spelling
from ..collect import collect_nodes
from ..containers.path_lines import JOINER, separator_pattern
from ..containers.table import Cell, Row, Several, Table
from ..headers import LABEL_WORDS, Choice, find, is_heading, plain_name, subject_of
from ..origin import Origin
from .columns import chosen_details, with_usual_texts

DEPTH_LIMIT = 200
_RANKED = re.compile(r"([A-Za-z]{1,2}|D_\d+)?__")  # as names start in Greengenes, GTDB and SILVA; alone, it is no name
_SEPARATORS = (">", ";", "|", "::", "/", "\\", "→", "»")
_PUNCTUATION = (".", ",", ":")  # separators only in deep paths, as they also stand in names
_MOSTLY_LISTED = 0.9  # of the ancestors, in a table of categories; among real lineages, a half have an id

Path = tuple[str, ...]


class Entry(NamedTuple):
    """A row that names a node by its path."""

    number: int
    id: Key  # or ""
    path: Path
    details: Sequence[Cell] = ()


def read_path_column(
    table: Table,
    path: Choice,
    separator: str | None = None,
    child: Choice = None,
    label: Choice = None,
    weight: Choice = None,
    length: Choice = None,
    missing: str | None = None,
) -> Relations:
    column = table.column("path", path)
    ids, details = _ids_and_details(table, [column], child, label, weight, length)
    between = separator_pattern(table.sampled(column), separator)
    entries = []
    for number, (cell, own_id, *others) in table.select([column, column if ids is None else ids, *details.values()]):
        names = cell if isinstance(cell, Several) else between.split(str(cell), DEPTH_LIMIT + 1)
        entries.append(Entry(number, "" if ids is None else own_id, tuple(map(path_name, names)), others))

    entries = _without_empty_levels(table, entries, _markers(entries, missing))
    if all(len(entry.path) == 1 for entry in entries):
        guess = path_separator(table.sampled(column))
        message = f"no path has the separator {separator or '>'!r}; name theirs with separator= (--separator)"
        raise table.origin.unclear(message, [{"separator": guess}] if guess else [])
    return from_entries(table.origin, entries, list(details), table.dropped)


def read_levels(
    table: Table,
    levels: Sequence[Choice],
    child: Choice = None,
    label: Choice = None,
    weight: Choice = None,
    length: Choice = None,
    missing: str | None = None,
) -> Relations:
    columns = [table.column("levels", level) for level in levels]
    if len(set(columns)) < len(columns):
        raise table.origin.error("levels= (--levels) names one column twice")
    if table.sample and not table.sampled(columns[0]):
        raise table.origin.error(f"the first of levels= (--levels), {brief(levels[0])}, is an empty column")
    ids, details = _ids_and_details(table, columns, child, label, weight, length)
    titles = title_columns(table, columns) if label is None else {}

    entries = []
    depth = len(columns)
    for number, cells in table.select([*columns, ids or 0, *details.values()]):
        own_id = "" if ids is None else cells[depth]
        entries.append(Entry(number, own_id, tuple(map(path_name, cells[:depth])), cells[depth + 1 :]))
    markers = _markers(entries, missing)
    entries = _filled_from_above(_with_whole_numbers(entries, depth), markers)

    title_of: dict[Path, str] = {}
    for level, column in enumerate(columns):
        titled = zip(entries, table.select([column, titles[column]]), strict=True) if column in titles else ()
        for entry, (_, (_, title)) in titled:
            path = tuple(name for name in entry.path[: level + 1] if name not in markers)
            if entry.path[level] not in markers and path_name(title):
                title_of.setdefault(path, path_name(title))
    entries = _without_empty_levels(table, entries, markers)
    return from_entries(table.origin, entries, list(details), table.dropped, title_of)


def title_columns(table: Table, levels: Collection[int]) -> dict[int, int]:
    """Return the column that names each level, as "Class Title" does "Class", and either does "Class Code"."""
    subjects = [plain_name(subject_of(heading)) for heading in table.header]
    titles = {}
    for column, heading in enumerate(table.header):
        if column not in levels and subjects[column] and not is_heading(heading, "id"):
            titles.update({level: column for level in levels if subjects[level] == subjects[column]})
    return titles


def _ids_and_details(
    table: Table, taken: list[int], child: Choice, label: Choice, weight: Choice, length: Choice
) -> tuple[int | None, dict[str, int]]:
    details = chosen_details(table, label, weight, length)
    if child is None:
        return None, with_usual_texts(table, details, taken, label, ())
    ids = table.column("child", child)
    return ids, with_usual_texts(table, details, [ids, *taken], label, find(table.names, [""], LABEL_WORDS[:-1]))


def _with_whole_numbers(entries: list[Entry], depth: int) -> list[Entry]:
    digits = [spelling.whole_column({entry.path[level] for entry in entries}) for level in range(depth)]
    if not any(digits):
        return entries
    return [entry._replace(path=tuple(map(dict.get, digits, entry.path, entry.path))) for entry in entries]


def _markers(entries: list[Entry], missing: str | None) -> set[str]:
    """Return the names that stand for an empty cell."""
    if missing is not None:
        return {"", missing}
    return {"", *spelling.empty_levels({entry.path for entry in entries})}


def _filled_from_above(entries: list[Entry], markers: set[str]) -> list[Entry]:
    """The empty cells that lead a row stand for those above them."""
    filled = []
    above: Path = ()
    for entry in entries:
        if not markers.issuperset(entry.path):
            repeated = above[: next(level for level, name in enumerate(entry.path) if name not in markers)]
            above = repeated + entry.path[len(repeated) :]
            entry = entry._replace(path=above)
        filled.append(entry)
    return filled


def _without_empty_levels(table: Table, entries: list[Entry], markers: set[str]) -> list[Entry]:
    """Return the entries that have a path, each once."""
    names = set().union(*(entry.path for entry in entries))
    empty = markers.union(filter(_RANKED.fullmatch, names))
    errors = spelling.SPREADSHEET_ERRORS.intersection(names - empty)

    kept: dict[tuple[Key, Path], Entry] = {}
    for number, cell, path, details in entries:
        own_id = spelling.tidy(cell)
        path = tuple(itertools.filterfalse(empty.__contains__, path))
        for error in errors.intersection(path):
            raise table.origin.error(spelling.error_message(error), number)
        if not path:
            table.dropped["rows without a path"] += 1
        elif (own_id, path) in kept:
            table.dropped["repeated rows"] += 1
        else:
            kept[own_id, path] = Entry(number, own_id, checked_depth(table.origin, path, number), details)
    return list(kept.values())


def from_entries(
    origin: Origin,
    entries: list[Entry],
    details: Sequence[str],
    dropped: Counter[str],
    label_of: dict[Path, str] | None = None,
) -> Relations:
    """Link each path to the one above it. A path's key is its id or else its names, and its label its last name."""
    are_leaves = _are_ids_leaves(entries)
    ids_of: dict[Path, list[Key]] = {}
    for entry in entries:
        if entry.id != "" and not are_leaves:
            ids_of.setdefault(entry.path, []).append(entry.id)
    other_details = [name for name in details if name != "label"]
    no_details = [1 if name == "weight" else "" for name in other_details]
    listed = {entry.path for entry in entries if entry.id == "" or not are_leaves}
    meaning_of: dict[Key, str | None] = {}

    def checked(key: Key, name: str | None, number: int) -> Key:
        if meaning_of.setdefault(key, name) != name:
            raise origin.error(f"the key {brief(key)} already stands for {brief(meaning_of[key] or 'a leaf')}", number)
        return key

    def key_of(path: Path, number: int) -> Key:
        if not path:
            return ""
        keys = ids_of.get(path, [JOINER.join(path)])
        if len(keys) > 1:
            raise origin.error(f"its parent's path has two ids, {brief(keys[0])} and {brief(keys[1])}", number)
        return checked(keys[0], path[-1], number)

    def label(path: Path) -> str:
        return (label_of or {}).get(path, path[-1])

    def rows() -> Iterator[Row]:
        for number, own_id, path, cells in entries:
            given = dict(zip(details, cells, strict=True))
            own_label = given.pop("label", "")
            if own_id != "" and are_leaves:
                child = checked(own_id, None, number)
            else:
                child = key_of(path, number) if own_id == "" else checked(own_id, path[-1], number)
                own_label = own_label or label(path)
                path = path[:-1]
            yield number, [child, key_of(path, number), own_label, *given.values()]
            while path and path not in listed:  # an ancestor without a row of its own
                listed.add(path)
                yield number, [key_of(path, number), key_of(path[:-1], number), label(path), *no_details]
                path = path[:-1]

    return collect_nodes(origin, list(rows()), ["label", *other_details], dropped)


def _are_ids_leaves(entries: list[Entry]) -> bool:
    """Return whether the ids are things that lie under their paths, and not the paths' own.

    They are if some share a path, unless the table lists categories: few share one, and the ancestors have ids too.
    """
    ids_by_path = Counter(entry.path for entry in entries if entry.id != "")
    if len(ids_by_path) == ids_by_path.total():
        return False
    ancestors = {path[:depth] for path in ids_by_path for depth in range(1, len(path))}
    is_sharing_rare = len(ids_by_path) > max(2, ids_by_path.total() / 2)
    if any(_RANKED.match(path[0]) for path in ids_by_path):
        return True
    return not (is_sharing_rare and len(ancestors & ids_by_path.keys()) > _MOSTLY_LISTED * len(ancestors))


@functools.lru_cache(maxsize=10_000, typed=True)  # the names of ancestors come again in each row
def path_name(value: Cell) -> str:
    return str(spelling.tidy(str(value).replace("\xa0", " ")))


def checked_depth(origin: Origin, path: Path, number: int | None) -> Path:
    if len(path) > DEPTH_LIMIT:
        raise origin.error(f"a path may have at most {DEPTH_LIMIT} names", number)
    return path


def path_separator(cells: Collection[str]) -> str | None:
    """Return the mark that makes most of these texts paths, which start alike."""
    texts = set(cells)
    for mark in _SEPARATORS + _PUNCTUATION:
        paths = {tuple(spelling.split_cell(text, mark)) for text in texts if "://" not in text} - {()}
        starts = Counter(path[0] for path in paths)
        long = [path for path in paths if len(path) > 1 and starts[path[0]] > 1]
        if not long or 2 * len(long) < len(texts) or not any(re.search(r"[^\W\d]", str(path[-1])) for path in long):
            continue
        if mark in ",;|" and _are_sets_of_tags(paths):
            continue
        if mark in _SEPARATORS or (max(map(len, long)) > 2 and 2 * len(starts) <= len(paths)):
            return mark
    return None


def _are_sets_of_tags(paths: Collection[Sequence[Key]]) -> bool:
    """Return whether a name stands at many places, whereas in a hierarchy it has one or two."""
    branches = {path[:depth] for path in paths for depth in range(1, min(len(path), DEPTH_LIMIT) + 1)}
    return len(branches) > 2 * len({branch[-1] for branch in branches})
