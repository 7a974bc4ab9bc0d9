"""Options that may read a table which is not two columns of links. They are tried, and shown, but never assumed."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator

from .containers.table import Table
from .headers import CHILDREN_WORDS, is_heading, is_number, numbered_forms, plain_name, subject_of
from .origin import Options, Origin
from .shapes.codes import are_codes
from .shapes.columns import counts_rows, look
from .shapes.outline import is_outline
from .shapes.paths import path_separator, title_columns
from .spelling import is_marker
from .text import TextFile, is_content

_MOST_ROWS = 100_000  # enough that shuffled rows share keys, and few enough that a huge file is refused quickly
_MOST_COLUMNS = 40  # of which all pairs are compared
_MOSTLY = 0.75
_HELD_PARENTS = 0.25  # of the distinct parents, which a column of keys must hold; roots and a header's word are not


class _Columns:
    """The first rows of a table, by column."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.rows = table.first_rows(_MOST_ROWS)
        width = min(_MOST_COLUMNS, max(map(len, self.rows), default=0))
        self.cells = [[row[at] if at < len(row) else "" for row in self.rows] for at in range(width)]
        self.filled = [[cell for cell in cells if cell and not is_marker(cell)] for cells in self.cells]
        self.distinct = [set(cells) for cells in self.filled]
        self.headings = [*table.header, *[""] * width][:width]
        is_spare = [bool(table.header) and not heading for heading in self.headings]
        self.used = [at for at in range(width) if self.filled[at] and not is_spare[at] and at not in table.filters]

    def is_unique(self, column: int) -> bool:
        return len(self.distinct[column]) == len(self.rows)

    def is_numeric(self, column: int) -> bool:
        return all(map(is_number, self.filled[column][1:]))  # the first may be an unknown heading

    def is_numbered_level(self, column: int) -> bool:
        """Return whether three or more headings, this one among them, differ only in a number."""
        form = numbered_forms([self.headings[column]])
        return bool(form) and sum(numbered_forms([heading]) == form for heading in self.headings) > 2

    def ids_beside(self, taken: list[int]) -> Options:
        """Return the option for a column that gives each row an id."""
        for column in self.used:
            if column in taken or not self.is_unique(column) or look(self.cells[column]).has_spaces:
                continue
            is_first = column < min(taken) and not counts_rows(self.cells[column])
            if is_heading(self.headings[column], "id") or (is_first and not is_heading(self.headings[column])):
                return {"child": self.table.choice(column)}
        return {}


def guess_options(table: Table) -> Iterator[Options]:
    """Yield the likeliest first."""
    columns = _Columns(table)
    if len(columns.rows) < 2:
        return
    for guess in (_adjacency, _children, _weights, _links, _paths, _own_cells, _headed_levels, _codes, _bare_levels):
        yield from guess(columns)


def guess_for_lines(text: Origin) -> Iterator[Options]:
    """Yield the options for text that is no table at all."""
    if not isinstance(text, TextFile):
        return
    if is_outline(text):
        yield {"format": "outline"}
    lines = [line for line in text.sample if is_content(line)]
    if not any(2 * sum(mark in line for line in lines) > len(lines) for mark in "\t,;"):
        separator = path_separator(lines)
        if separator:
            yield {"path": 0, "separator": separator}


def _adjacency(columns: _Columns) -> Iterator[Options]:
    """Each row starts with a node of its own. Nearly all of those stand in other rows' lists, or no name repeats."""
    lists = [list(filter(None, row[1:])) for row in columns.rows]
    if not columns.is_unique(0) or max(map(len, lists)) < 2:
        return
    listed = Counter(itertools.chain.from_iterable(lists))
    is_linked = len(columns.distinct[0] & listed.keys()) >= _MOSTLY * (len(lists) - 1)
    is_ragged = len(set(map(len, lists)) - {0}) > 1 and sum(len(one) > 1 for one in lists) > 1
    are_alike = look(columns.distinct[0]).is_like(look(listed))
    are_single = len(listed) > _MOSTLY * listed.total()
    if are_alike and ((is_linked and (is_ragged or are_single)) or (is_ragged and len(listed) == listed.total())):
        yield {"format": "adjacency"}


def _children(columns: _Columns) -> Iterator[Options]:
    for column in columns.used:
        if plain_name(columns.headings[column]) in CHILDREN_WORDS:
            yield {"children": columns.table.choice(column)}


def _links(columns: _Columns) -> Iterator[Options]:
    """One column holds the keys to which another refers. There is a root, which a column of quantities would lack."""
    keys_in = {column: _keys_in(columns.distinct[column]) for column in columns.used}
    numbered_levels = {at for at in columns.used if columns.is_numbered_level(at)}
    held_by = {}
    for child, parent in itertools.permutations(columns.used, 2):
        children = columns.distinct[child]
        is_other = is_heading(columns.headings[parent], "number", "label") or {child, parent} <= numbered_levels
        are_ids = len(children) >= _MOSTLY * len(columns.rows) or not columns.is_numeric(child)
        if is_other or not are_ids or len(keys_in[parent]) > len(children) + 1 or not keys_in[parent] & children:
            continue
        above = [cell for own, cell in zip(columns.cells[child], columns.cells[parent], strict=True) if cell != own]
        parents = _keys_in(set(above))
        held = len(parents & children)
        has_root = held < len(parents) or len(above) < len(columns.rows)
        if has_root and held >= _HELD_PARENTS * len(parents) > 0:
            held_by[child, parent] = held, len(children)
    if held_by:
        child, parent = max(held_by, key=held_by.__getitem__)
        yield {"child": columns.table.choice(child), "parent": columns.table.choice(parent)}


def _keys_in(cells: set[str]) -> set[str]:
    """Return the keys that these cells may refer to."""
    return {key.strip().removesuffix(".0") for cell in cells for key in re.split(r"[|;]|,(?! [a-z])", cell)}


def _paths(columns: _Columns) -> Iterator[Options]:
    for column in columns.used:
        if 2 * len(columns.filled[column]) > len(columns.rows):
            separator = path_separator(columns.filled[column])
            if separator:
                yield {**columns.ids_beside([column]), "path": columns.table.choice(column), "separator": separator}


def _weights(columns: _Columns) -> Iterator[Options]:
    """Two columns in which keys repeat, and one of numbers."""
    if columns.used != [0, 1, 2] or columns.is_unique(0) or columns.is_unique(1):
        return
    if columns.is_numeric(2) and not is_heading(columns.headings[0], "level"):
        yield {"weight": columns.table.choice(2)}


def _codes(columns: _Columns) -> Iterator[Options]:
    for column in columns.used:
        is_filled = len(columns.filled[column]) > _MOSTLY * len(columns.rows)
        if is_filled and not is_heading(columns.headings[column], "number") and are_codes(columns.filled[column]):
            yield {"code": columns.table.choice(column)}


def _own_cells(columns: _Columns) -> Iterator[Options]:
    """Levels of which each row fills only its own."""
    for start in columns.used:
        levels = []
        counts = [0] * len(columns.rows)
        for column in range(start, len(columns.cells)):
            counts = [count + bool(cell) for count, cell in zip(counts, columns.cells[column], strict=True)]
            if max(counts[1:]) > 1:  # the first row may be an unknown header
                break
            levels.append(column)
        levels = [column for column in levels if column in columns.used]
        if len(levels) > 1 and sum(len(columns.filled[at]) for at in levels) > _MOSTLY * len(columns.rows):
            yield _levels_options(columns, levels)
            return


def _headed_levels(columns: _Columns) -> Iterator[Options]:
    levels = [at for at in columns.used if is_heading(subject_of(columns.headings[at]), "level")]
    levels = levels or [at for at in columns.used if columns.is_numbered_level(at) and not columns.is_numeric(at)]
    levels = [at for at in levels if columns.headings[at].lower() != "level" or not columns.is_numeric(at)]  # a depth
    best_first = sorted(levels, key=lambda at: _rank_as_key(columns.headings[at]))
    by_subject = {subject_of(columns.headings[at]).casefold(): at for at in reversed(best_first)}
    titles = set(levels).difference(by_subject.values())
    levels = sorted(by_subject.values())
    if len(levels) < 2:
        return
    top, bottom = levels[0], levels[-1]
    is_upward = len(columns.distinct[top]) > len(columns.distinct[bottom])
    if is_upward and len(columns.filled[top]) <= len(columns.filled[bottom]):
        levels.reverse()
    elif not re.search(r"\d", columns.headings[bottom]):  # a level with an unusual heading may follow
        levels += _narrowing(columns, levels, [at for at in columns.used if at > bottom and at not in titles])
    yield _levels_options(columns, levels)


def _rank_as_key(heading: str) -> tuple[bool, bool]:
    """Of the columns of one level, "Class Code" is a better key than "Class", and that is than "Class Title"."""
    return not is_heading(heading, "id"), is_heading(heading, "label")


def _bare_levels(columns: _Columns) -> Iterator[Options]:
    for top in columns.used:
        if len(columns.distinct[top]) < _MOSTLY * len(columns.rows):
            levels = [top, *_narrowing(columns, [top], [column for column in columns.used if column > top])]
            if _are_codes_and_titles(columns, levels):
                yield _levels_options(columns, levels[::2])
            elif len(levels) > 2:
                yield _levels_options(columns, levels)
            return


def _are_codes_and_titles(columns: _Columns, levels: list[int]) -> bool:
    """Return whether every second column only names the one before it."""
    if len(levels) < 4 or len(levels) % 2:
        return False
    for code, title in zip(levels[::2], levels[1::2], strict=True):
        pair_count = len(_distinct_paths(columns, [code, title]))
        if pair_count > min(len(set(columns.cells[code])), len(set(columns.cells[title]))):
            return False
    return any(look(columns.filled[code]).has_digits for code in levels[::2])


def _narrowing(columns: _Columns, levels: list[int], candidates: list[int]) -> list[int]:
    """Return the run of columns that go on to divide the levels, with names that seldom repeat in other branches."""
    found: list[int] = []
    are_numeric = columns.is_numeric(levels[-1])
    for column in candidates:
        if is_heading(columns.headings[column], "number") or columns.is_numeric(column) != are_numeric:
            break
        above = (levels + found)[-1]
        is_as_full = len(columns.filled[column]) >= len(columns.filled[above])
        if is_as_full and len(columns.distinct[column]) < len(columns.distinct[above]):
            break
        paths = _distinct_paths(columns, [*levels, *found, column])
        divides = len(paths) > len(_distinct_paths(columns, levels + found))
        if not divides and is_heading(columns.headings[column], "label"):
            break
        may_be_a_fact = columns.table.header or not found  # a run without headings is seldom followed by other text
        if may_be_a_fact and sum(path[-1] != "" for path in paths) > 2 * len(columns.distinct[column]):
            break
        found.append(column)
    return found


def _distinct_paths(columns: _Columns, levels: list[int]) -> set[tuple[str, ...]]:
    return set(zip(*(columns.cells[level] for level in levels), strict=True))


def _levels_options(columns: _Columns, levels: list[int]) -> Options:
    table = columns.table
    titles = title_columns(table, levels)
    options = {**columns.ids_beside([*levels, *titles.values()]), "levels": list(map(table.choice, levels))}
    others = [column for column in columns.used if column not in levels and column not in titles.values()]
    labels = [column for column in others if is_heading(columns.headings[column], "label")]
    has_row_for_each = len(_distinct_paths(columns, levels)) == len(columns.rows)
    if labels and has_row_for_each and not titles:
        options["label"] = table.choice(labels[0])
    return options
