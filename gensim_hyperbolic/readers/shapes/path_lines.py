"""Reads one path a line, such as `Animals > Dogs > Poodles`, with or without a leading id."""

import re
from collections import Counter
from collections.abc import Iterator

from ...core.checks import brief
from ...core.keys import Key
from ...core.relations import Relations
from ..containers.cells import split_line
from ..headers import is_header
from ..text import TextFile, is_comment
from .paths import DEPTH_LIMIT, JOINER, Entry, checked_depth, from_entries, separator_pattern

_CELL_ID = re.compile(r'"?([^\s>,;"]+)"? *[\t,;|]\s*(.+)')
# The most explicit form comes first.
_ID_FORMS = (re.compile(r"([^\s>]+)\s+[-–:]\s+(.+)"), _CELL_ID, re.compile(r"(\d[\d.]*)\s+([^\s>].*)"))


def looks_like_paths(text: TextFile) -> bool:
    lines = _content(text.sample)
    separator = separator_pattern(lines, None)
    if not any(map(separator.search, lines)):
        return False
    first_rows = [split_line(lines[0], mark) for mark in "\t,;" if mark in lines[0] and ">" not in lines[0]]
    if any(is_header(row, {}) for row in first_rows):
        return False
    form = _id_form(lines, separator)
    if form is _CELL_ID:  # it might also be a table whose parents are paths
        ids, paths = zip(*(found.groups() for line in lines if (found := form.fullmatch(line))), strict=True)
        if len(set(paths)) < len(set(ids)) or set(ids) & set(paths):
            return False
        if any("\t" in line and separator.search(line.partition("\t")[0]) for line in lines):
            return False
    paths_only = [found[2] if form and (found := form.fullmatch(line)) else line for line in lines]
    if 2 * sum("\t" in path for path in paths_only) >= len(lines) or _has_cells(paths_only, text.extension):
        return False
    is_spaced = any(JOINER in line for line in lines)
    if is_spaced and 2 * sum(bool(re.search("[,;|]", path)) for path in paths_only) < len(lines):
        return True
    # Most lines have a separator, or name a root that other lines start from.
    split = [[name.strip('" ') for name in separator.split(path)] for path in paths_only]
    roots = {names[0] for names in split if len(names) > 1}
    starts = [names[0] for names in split if names[0] in roots]
    if not is_spaced:  # a bare mark may belong to keys, as in <dog> or 76A>T
        has_spaces = any(" " in path for path in paths_only)
        if any("<" in root for root in roots) or (has_spaces and len(roots) == len(starts)):
            return False
    return 2 * len(starts) >= len(lines)


def _has_cells(lines: list[str], extension: str) -> bool:
    """Whether a comma or semicolon divides most lines, and not as it does in prose."""
    for mark in ",;":
        rows = [split_line(line, mark) for line in lines]
        divided = [row for row in rows if len(row) > 1]
        if extension == ".csv" and len(divided) == len(rows):
            return True
        if 2 * sum(not row[1][:1].isspace() for row in divided) > len(rows):
            return True
    return False


def read_paths(
    text: TextFile, header: bool = False, delimiter: str | None = None, separator: str | None = None
) -> Relations:
    """A line is one cell, so `delimiter` can only mean the separator."""
    if delimiter is not None and (not isinstance(delimiter, str) or not delimiter):
        raise ValueError(f"delimiter= (--delimiter) must be the text between two names, not {brief(delimiter)}")
    sample, dropped = _content(text.sample), Counter[str]()
    between = separator_pattern(sample, separator or delimiter)
    id_form = _id_form(sample, between)
    entries = list(_entries(text, between, id_form, header, dropped))
    id_of: dict[tuple[str, ...], Key] = {}
    for number, own_id, path, _ in entries:
        if id_of.setdefault(path, own_id) != own_id:
            advice = "to put both under it, set child= (--child) and path= (--path)"
            raise text.error(f"this path already has the id {brief(id_of[path])}; {advice}", number)
    if any(name.count('"') % 2 and name[0] == '"' for entry in entries for name in entry.path) or (
        len(entries) > 1 and _has_cells([entry.path[-1] for entry in entries], text.extension)
    ):
        text.warn("these paths were read with the other cells of a table; set path= (--path) or levels= (--levels)")
    return from_entries(text, entries, dropped)


def _entries(
    text: TextFile,
    separator: re.Pattern[str],
    id_form: re.Pattern[str] | None,
    skip_header: bool,
    dropped: Counter[str],
) -> Iterator[Entry]:
    has_started = False
    for number, line in enumerate(text.lines(), 1):
        line = _trimmed(line)
        if not line:
            continue
        if is_comment(line) or (line.startswith("#") and not separator.search(line)):
            dropped["comment lines"] += 1
            continue
        found = id_form.fullmatch(line) if id_form else None
        if skip_header or (id_form and not found and not has_started and not separator.search(line)):
            dropped["title rows"] += 1
            skip_header = False
            continue
        if id_form and not found:
            raise text.error("other lines start with an id, but this one does not", number)
        has_started = True
        names = separator.split(_unquoted(found[2] if found else line), DEPTH_LIMIT)
        path = checked_depth(text, tuple(name.strip() for name in names), number)
        path = path[not path[0] : len(path) - (not path[-1])]  # as in /usr/lib/
        if not path or not all(path):
            raise text.error("this path has an empty name", number)
        if any("\t" in name for name in path):
            raise text.error("a name has a tab in it; if this is a table, set format='table' (--format)", number)
        yield Entry(number, found[1] if found else "", path)


def _trimmed(line: str) -> str:
    return line.replace("\xa0", " ").strip().rstrip(",;")  # spreadsheets write empty cells after the path


def _content(lines: list[str]) -> list[str]:
    return [trimmed for line in lines if (trimmed := _trimmed(line)) and not is_comment(line)]


def _unquoted(path: str) -> str:
    return path[1:-1].replace('""', '"') if re.fullmatch(r'"[^"]*(?:""[^"]*)*"', path) else path


def _id_form(lines: list[str], separator: re.Pattern[str]) -> re.Pattern[str] | None:
    """The form of id that most lines start with, if those are ids and not the start of a root's name."""
    for form in _ID_FORMS:
        found = [match.groups() for line in lines if (match := form.fullmatch(line))]
        if 2 * len(found) <= len(lines) or any(separator.search(key) for key, _ in found):
            continue
        ids = {key for key, _ in found}
        named = {(key, separator.split(path)[-1]) for key, path in found}
        have_digits = 2 * sum(any(map(str.isdigit, key)) for key in ids) >= len(ids)
        roots = {separator.split(path)[0].strip('" ') for _, path in found}
        if len(ids) > 0.7 * len(named) and (have_digits or len(roots) < len(ids)):
            return form
    return None
