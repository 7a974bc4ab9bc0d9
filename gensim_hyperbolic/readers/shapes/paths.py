"""Rows that spell out the way down to a node: in level columns, or in one column with a separator."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ...core.checks import brief
from ...core.keys import Key
from ...core.relations import Relations
from .. import doubts
from ..containers.table import Row, Table
from ..headers import LABEL_WORDS, Choice, find, plain_name
from ..origin import Origin
from .columns import detail_columns, resolve
from .links import NO_DETAILS, collect

DEPTH_LIMIT = 200
JOINER = " > "
_BARE_RANK = re.compile(r"([A-Za-z]{1,2}|D_\d+)?__")  # as Greengenes, GTDB and SILVA leave an unknown rank

Path = tuple[str, ...]


class Entry(NamedTuple):
    number: int
    id: Key  # or ""
    path: Path
    details: Sequence[object] = NO_DETAILS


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
    column = resolve(table, "path", path)
    between = separator_pattern([row[column or 0] for row in table.sample], separator)

    def names(number: int, cells: Sequence[object]) -> Sequence[object]:
        return cells[0] if isinstance(cells[0], list) else between.split(str(cells[0]))

    return _read_rows(table, [column], names, child, (label, weight, length), missing)


def read_levels(
    table: Table,
    levels: Sequence[Choice],
    child: Choice = None,
    label: Choice = None,
    weight: Choice = None,
    length: Choice = None,
    missing: str | None = None,
) -> Relations:
    columns = [resolve(table, "levels", level) for level in levels]
    if len(set(columns)) < len(columns):
        raise table.origin.error("levels= (--levels) names one column twice")
    if table.sample and not any(row[columns[0] or 0] for row in table.sample):
        raise table.error(f"the first of levels= (--levels), {brief(levels[0])}, is an empty column")
    above: list[object] = [""] * len(columns)
    gaps: dict[bool, int] = {}  # the first row that was filled in, by whether its first level was blank too

    def names(number: int, cells: Sequence[object]) -> Sequence[object]:
        row = list(cells)
        for level in range(max((level for level, name in enumerate(row) if name != ""), default=0)):
            if row[level] == "" != above[level] and row[:level] == above[:level]:
                row[level] = above[level]
                gaps.setdefault(cells[0] == "", number)
        above[:] = row if any(name != "" for name in row) else above
        return row

    relations = _read_rows(table, columns, names, child, (label, weight, length), missing)
    if list(gaps) == [False]:
        message = "a blank level was taken to repeat the row above; if the level is unknown, write __ there"
        table.origin.warn(message, gaps[False])
    return relations


def _read_rows(
    table: Table,
    columns: list[int | None],
    names: Callable[[int, Sequence[object]], Sequence[object]],
    child: Choice,
    details: tuple[Choice, Choice, Choice],
    missing: str | None,
) -> Relations:
    """`names(number, cells)` gives the names in a row's cells of `columns`."""
    taken = [resolve(table, "child", child), *columns]
    usual = find([plain_name(name) for name in table.header or ()], [""], LABEL_WORDS[:-1])
    found = detail_columns(table, taken, *details, usual if child is not None else ())
    entries: dict[tuple[Key, Path], Entry] = {}
    for number, cells in table.select([*taken, *found]):
        stripped = map(path_name, names(number, cells[1:-4]))
        path = tuple(name for name in stripped if name and name != missing and not _BARE_RANK.fullmatch(name))
        if isinstance(cells[0], list):
            raise table.origin.error(f"the id {brief(cells[0])} is a list", number)
        if not path or (cells[0], path) in entries:
            table.dropped["repeated rows" if path else "rows without a path"] += 1
        else:
            entries[cells[0], path] = Entry(number, cells[0], checked_depth(table.origin, path, number), cells[-4:])
    relations = from_entries(table.origin, list(entries.values()), table.dropped, found)
    if not table.is_header_told and table.header is None and len(paths := [path for _, path in entries]) > 2:
        doubts.about_first_path(table, paths, next(iter(entries.values())))
    if missing is None:
        doubts.about_names(table.origin, {name for _, path in entries for name in path[1:]})
    return relations


def from_entries(
    origin: Origin, entries: list[Entry], dropped: Counter[str], details: Sequence[object] = ()
) -> Relations:
    """Ids name their paths. If any share one, all are leaves under their paths."""
    ids = {(entry.path, entry.id) for entry in entries if entry.id != ""}
    key_of: dict[Path, Key] = dict(ids)
    are_leaves = len(key_of) < len(ids)
    key_of = {} if are_leaves else key_of
    listed = {entry.path for entry in entries if entry.id == "" or not are_leaves}
    name_of: dict[Key, str | None] = {}
    unlisted: list[Key] = []

    def key(path: Path, number: int, leaf: Key = "") -> Key:
        found, name = (leaf, None) if leaf != "" else (key_of.get(path, JOINER.join(path)), path[-1])
        if name_of.setdefault(found, name) != name:
            raise origin.error(f"the key {brief(found)} already stands for {brief(name_of[found] or 'a leaf')}", number)
        return found

    def rows() -> Iterator[Row]:
        for number, own_id, path, (label, *others) in entries:
            if are_leaves and own_id != "":
                child = key(path, number, own_id)
            else:
                child, label, path = key(path, number), label or path[-1], path[:-1]
            yield number, [child, key(path, number) if path else "", label, *others]
            while path and path not in listed:  # an ancestor without a row of its own
                listed.add(path)
                unlisted.append(key(path, number))
                yield number, [unlisted[-1], key(path[:-1], number) if path[1:] else "", path[-1], *NO_DETAILS[1:]]
                path = path[:-1]

    relations = collect(origin, rows(), dropped, details)
    if unlisted and key_of:
        origin.warn(
            f"{brief(unlisted[0])} has no {origin.unit}, so its key is its path (such ancestors: {len(unlisted):,})"
        )
    return relations


def path_name(value: object) -> str:
    return str(value).replace("\xa0", " ").strip()


def checked_depth(origin: Origin, path: Path, number: int | None) -> Path:
    if len(path) > DEPTH_LIMIT:
        raise origin.error(f"a path may have at most {DEPTH_LIMIT} names", number)
    return path


def separator_pattern(paths: Iterable[str], separator: str | None) -> re.Pattern[str]:
    if separator is not None:
        return re.compile(re.escape(separator))
    # Arrows are no separators, and neither is the mark in "Loads >5 kg" where the real ones have spaces.
    is_spaced = any(JOINER in path for path in paths)
    return re.compile(r"(?<![-=>])>+(?![=\d])" if is_spaced else r"(?<![-=>])>+(?!=)")
