"""Outlines, and rows of a parent followed by its children."""

import re
from collections import Counter
from collections.abc import Iterator

from ...core.relations import Relations
from ..containers.table import Row, Table
from ..headers import PARENT_WORDS, find, plain_name
from ..text import TextFile, is_comment
from .links import NO_DETAILS, collect, split_cell
from .paths import Entry, checked_depth, from_entries, path_name

# The indent, with any lines that draw the tree; then a bullet or a number, and a box to tick.
_ITEM = re.compile(r"([\s│├└─|]*(?:[+`\\]?--+\s*)?)([-*+•]\s+|\d+[.)]\s+)?(?:\[[ xX]\]\s+)?(.*)")
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_MARKUP = re.compile(r"\[(.{1,300}?)\]\([^()]{,2000}\)|\*\*([^*]+)\*\*|`([^`]+)`")
_MARGIN = 8  # headings, and lines that lead bullets, count as lying left of it


def read_outline(text: TextFile) -> Relations:
    dropped: Counter[str] = Counter()
    entries, opened = [], [(-_MARGIN, "")]  # the indent and name of each item above
    for number, indent, name in _items(text, dropped):
        closed = None
        while opened[-1][0] >= indent:
            closed = opened.pop()[0]
        if closed is not None and closed > indent >= 0:
            raise text.error("this is indented less than the item above it, but not as far as any before that", number)
        opened.append((indent, name))
        entries.append(Entry(number, "", checked_depth(text, tuple(name for _, name in opened[1:]), number)))
    return from_entries(text, entries, dropped)


def _items(text: TextFile, dropped: Counter[str]) -> list[tuple[int, int, str]]:
    """The line, indent and name of each item. In Markdown those are headings, bullets, and lines that lead bullets."""
    lines = ((number, line.expandtabs(4).rstrip()) for number, line in enumerate(text.lines(), 1))
    parts = [(at, found) for at, line in lines if line.strip("-=*_ │|,;") and (found := _ITEM.fullmatch(line))]
    is_markdown = sum(bool(part[2]) for _, part in parts) >= sum(bool(part[1] and not part[2]) for _, part in parts)
    items = []
    for (number, part), (_, following) in zip(parts, [*parts[1:], *parts[:1]], strict=True):
        if is_markdown and (heading := _HEADING.fullmatch(part[0])):
            items.append((number, len(heading[1]) - _MARGIN, re.sub(" #+$", "", heading[2])))
        elif part[2] if is_markdown else not is_comment(part[0].lstrip()):
            items.append((number, len(part[1]), part[3]))
        elif is_markdown and following[2] and not part[1] and part[0][0].isalnum() and part[0][-1] not in ".!?":
            items.append((number, -1, part[3].removesuffix(":")))
        else:
            dropped["lines that are no items"] += 1
    indents = {indent for _, indent, _ in items[1:]}
    if len(indents) > 1 and items[0][1] < -1 <= min(indents):  # one heading, above a list that has levels of its own
        dropped["title rows"] += 1
        del items[0]
    return [(number, indent, path_name(_MARKUP.sub(r"\1\2\3", name))) for number, indent, name in items]


def read_adjacency(table: Table, separator: str | None = None) -> Relations:
    def rows() -> Iterator[Row]:
        for position, (number, cells) in enumerate(table.rows(range(table.width))):
            parent, *children = map(table.clean, cells or [""])
            is_first = not position and not table.is_header_told and table.header is None
            if is_first and find([plain_name(str(parent))], PARENT_WORDS) and "child" in str(children).lower():
                table.dropped["header rows"] += 1
                continue
            children = [child for cell in children for child in split_cell(cell, separator)]
            if isinstance(parent, list) or (parent == "" and children):
                raise table.origin.error("a row must start with one parent", number)
            if has_colons:
                parent, _, first = parent.partition(":")
                children[:0] = split_cell(first.strip(), separator)
            yield number, [parent, "", *NO_DETAILS]
            yield from ((number, [child, parent, *NO_DETAILS]) for child in children)

    has_colons = table.is_grid and all(re.search(r":(\s|$)", row[0]) for row in table.sample)
    return collect(table.origin, rows(), table.dropped)
