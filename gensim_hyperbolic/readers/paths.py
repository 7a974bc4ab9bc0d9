"""Reads one path a line, such as `Animals > Dogs > Poodles`, with or without a leading id."""

import re
from collections import Counter
from collections.abc import Iterator

from ..core.checks import brief, flag
from ..core.relations import Relations
from . import doubts
from .cells import split_line
from .columns import Choices, is_header
from .result import assemble
from .text import TextFile, is_comment

DEPTH_LIMIT = 200
_JOINER = " > "
_CELL_ID = re.compile(r'"?([^\s>,;"]+)"? *[\t,;|]\s*(.+)')
# The most explicit form comes first.
_ID_FORMS = (re.compile(r"([^\s>]+)\s+[-–:]\s+(.+)"), _CELL_ID, re.compile(r"(\d[\d.]*)\s+([^\s>].*)"))

Path = tuple[str, ...]


def looks_like_paths(text: TextFile) -> bool:
    lines = _content(text.sample)
    separator = _separator(lines, None)
    if not any(map(separator.search, lines)):
        return False
    first_rows = [split_line(lines[0], mark) for mark in "\t,;" if mark in lines[0] and ">" not in lines[0]]
    if any(is_header(row, Choices()) for row in first_rows):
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
    is_spaced = any(_JOINER in line for line in lines)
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


def read_paths(text: TextFile, header: bool = False, delimiter: str | None = None) -> Relations:
    sample = _content(text.sample)
    separator = _separator(sample, delimiter)
    dropped: Counter[str] = Counter()
    entries = list(_entries(text, separator, _id_form(sample, separator), flag("header", header), dropped))

    key_of: dict[Path, str] = {}
    labels: dict[str, str] = {}
    for number, own_id, path in entries:
        key = own_id or _JOINER.join(path)
        if key_of.setdefault(path, key) != key:
            raise text.error(f"this path already has the id {brief(key_of[path])}", number)
        if labels.setdefault(key, path[-1]) != path[-1]:
            raise text.error(f"the key {brief(key)} already stands for {brief(labels[key])}", number)

    pairs = []
    listed = len(key_of)
    for _, _, path in entries:
        while len(path) > 1:
            above = path[:-1]
            is_new = above not in key_of  # an ancestor without a line of its own
            if is_new:
                key_of[above] = _JOINER.join(above)
                labels.setdefault(key_of[above], above[-1])
            pairs.append((key_of[path], key_of[above]))
            path = above if is_new else ()
    if len(key_of) > listed and entries[0][1]:
        first = brief(list(key_of.values())[listed])
        text.warn(f"{first} has no line, so its key is its path (ancestors without a line: {len(key_of) - listed:,})")
    parents = {parent for _, parent in pairs}
    lone = sum(len(path) == 1 and key_of[path] not in parents for _, _, path in entries)
    relations = assemble(pairs, labels, {**dropped, "roots with nothing below them": lone})
    doubts.about_accents(text, relations)
    return relations


def _entries(
    text: TextFile, separator: re.Pattern, id_form: re.Pattern | None, skip_header: bool, dropped: Counter[str]
) -> Iterator[tuple[int, str | None, Path]]:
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
        if len(names) > DEPTH_LIMIT:
            raise text.error(f"a path may have at most {DEPTH_LIMIT} names", number)
        path = tuple(name.strip() for name in names)
        path = path[not path[0] : len(path) - (not path[-1])]  # as in /usr/lib/
        if not path or not all(path):
            raise text.error("this path has an empty name", number)
        if any("\t" in name for name in path):
            raise text.error("a name has a tab in it; if this is a table, set format='table' (--format)", number)
        yield number, found[1] if found else None, path


def _trimmed(line: str) -> str:
    return line.replace("\xa0", " ").strip().rstrip(",;")  # spreadsheets write empty cells after the path


def _content(lines: list[str]) -> list[str]:
    return [trimmed for line in lines if (trimmed := _trimmed(line)) and not is_comment(line)]


def _unquoted(path: str) -> str:
    return path[1:-1].replace('""', '"') if re.fullmatch(r'"[^"]*(?:""[^"]*)*"', path) else path


def _separator(lines: list[str], delimiter: str | None) -> re.Pattern:
    if delimiter is not None:
        if not isinstance(delimiter, str) or not delimiter:
            raise ValueError(f"delimiter= (--delimiter) must be the text between two names, not {brief(delimiter)}")
        return re.compile(re.escape(delimiter))
    # Arrows are no separators, and neither is the mark in "Loads >5 kg" where the real ones have spaces.
    is_spaced = any(_JOINER in line for line in lines)
    return re.compile(r"(?<![-=>])>+(?![=\d])" if is_spaced else r"(?<![-=>])>+(?!=)")


def _id_form(lines: list[str], separator: re.Pattern) -> re.Pattern | None:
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
