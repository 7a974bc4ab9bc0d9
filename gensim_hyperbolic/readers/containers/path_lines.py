"""Text with one path on each line, such as `Animals > Dogs`, as a table of ids and paths."""

import re
from collections import Counter

from ..headers import is_header
from ..text import TextFile, is_comment, is_content
from .cells import split_line
from .table import Row, Table

JOINER = " > "

# An id and its path, the most explicit form first.
_ID_FORMS = (
    re.compile(r"([^\s>]+)\s+[-–:]\s+(.+)"),
    re.compile(r'"?([^\s>,;"]+)"? *[\t,;|]\s*(.+)'),
    re.compile(r"(\d[\d.]*)\s+([^\s>].*)"),
)


def separator_pattern(paths: list[str], separator: str | None) -> re.Pattern[str]:
    """Return the pattern between the names of these paths."""
    if separator is not None:
        return re.compile(re.escape(separator))
    # Arrows are no separators, and neither is the mark in "Loads >5 kg" where the real ones have spaces.
    if any(JOINER in path for path in paths):
        return re.compile(r"(?<![-=>])>+(?![=\d])")
    return re.compile(r"(?<![-=>])>+(?!=)")


def has_path_lines(text: TextFile) -> bool:
    """Return whether the lines are paths, with nothing beside them but an id."""
    lines = _sampled_lines(text)
    between = separator_pattern(lines, None)
    if not any(map(between.search, lines)):
        return False
    for delimiter in "\t,;":
        if delimiter in lines[0] and ">" not in lines[0] and is_header(split_line(lines[0], delimiter), {}):
            return False

    id_form = _id_form(lines, between)
    ids, paths = zip(*(_id_and_path(line, id_form) for line in lines), strict=True)
    if not set(ids).isdisjoint(paths) or _have_cells(paths, text.extension):
        return False
    if any(JOINER in path for path in paths):
        return True
    # A bare mark may belong to keys, as in <dog> or 76A>T. Paths start from a few roots.
    starts = [between.split(path)[0].strip() for path in paths]
    roots = {start for start, path in zip(starts, paths, strict=True) if between.search(path)}
    rooted = [start for start in starts if start in roots]
    if any("<" in root for root in roots) or (len(roots) == len(rooted) and " " in "".join(paths)):
        return False
    return 2 * len(rooted) >= len(lines)


def path_lines_table(text: TextFile, has_header: bool, separator: str | None) -> Table:
    """Return a table of two columns: each line's id, which may be empty, and its path."""
    sample = _sampled_lines(text)
    between = separator_pattern(sample, separator)
    id_form = _id_form(sample, between)
    rows: list[Row] = []
    dropped: Counter[str] = Counter()
    for number, line in enumerate(map(_trimmed, text.lines()), 1):
        own_id, path = _id_and_path(line, id_form)
        if not line:
            continue
        if is_comment(line) or (line.startswith("#") and not between.search(line)):
            dropped["comment lines"] += 1
        elif has_header and not dropped["header rows"]:
            dropped["header rows"] += 1
        elif id_form and not own_id:
            if rows or between.search(line):
                raise text.error("other lines start with an id, but this one does not", number)
            dropped["title rows"] += 1
        elif "\t" in path or (path.count('"') % 2 and path.startswith('"')):
            raise text.error("this has more than a path; if it is a table, set format='table' (--format)", number)
        else:
            rows.append((number, [own_id, path]))
    return Table(text, [], 2, lambda _: rows, dropped)


def _sampled_lines(text: TextFile) -> list[str]:
    return [line for line in map(_trimmed, text.sample) if is_content(line)]


def _trimmed(line: str) -> str:
    return line.replace("\xa0", " ").strip().rstrip(",;")  # spreadsheets write empty cells after the path


def _id_and_path(line: str, id_form: re.Pattern[str] | None) -> tuple[str, str]:
    found = id_form.fullmatch(line) if id_form else None
    own_id, path = found.groups() if found else ("", line)
    if re.fullmatch(r'"[^"]*(?:""[^"]*)*"', path):
        path = path[1:-1].replace('""', '"')
    return own_id, path


def _id_form(lines: list[str], between: re.Pattern[str]) -> re.Pattern[str] | None:
    """Return the form of id that most lines start with, unless that is only the start of a root's name."""
    for form in _ID_FORMS:
        found = [match.groups() for match in map(form.fullmatch, lines) if match]
        ids = {own_id for own_id, _ in found}
        if 2 * len(found) <= len(lines) or any(map(between.search, ids)):
            continue
        named_ids = {(own_id, between.split(path)[-1]) for own_id, path in found}
        roots = {between.split(path)[0].strip('" ') for _, path in found}
        have_digits = 2 * sum(bool(re.search(r"\d", own_id)) for own_id in ids) >= len(ids)
        # An id has one name, give or take a few mistakes, which are then reported.
        if len(ids) > 0.7 * len(named_ids) and (have_digits or len(roots) < len(ids)):
            return form
    return None


def _have_cells(lines: tuple[str, ...], extension: str) -> bool:
    """Return whether a delimiter divides most lines, and not as a comma does in prose."""
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return True
    for delimiter in ",;|":
        rows = [split_line(line, delimiter) for line in lines if delimiter in line]
        if extension == ".csv" and len(rows) == len(lines) and all(len(row) > 1 for row in rows):
            return True
        if 2 * sum(len(row) > 1 and not row[1].startswith(" ") for row in rows) >= len(lines):
            return True
    return False
