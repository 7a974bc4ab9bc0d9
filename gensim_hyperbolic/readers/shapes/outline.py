"""Indented lists, drawn trees and Markdown."""

import re
from collections import Counter
from typing import NamedTuple

from ...core.relations import Relations
from ..text import TextFile, is_comment, is_content
from .paths import Entry, checked_depth, from_entries, path_name

# The indent, with any lines that draw the tree; then a bullet or a number, and a box to tick.
_ITEM = re.compile(
    r"(?P<indent>[\s│├└─|]*(?:[+`\\]?--+\s*)?)(?P<bullet>[-*+•]\s+|\d+[.)]\s+)?(?:\[[ xX]\]\s+)?(?P<name>.*)"
)
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_MARKUP = re.compile(r"\[(.{1,300}?)\]\([^()]{,2000}\)|\*\*([^*]+)\*\*|`([^`]+)`")
_LEAD = -1  # the indent of a line that leads a list of bullets
_MARGIN = -8  # and headings lie between this and that


class _Item(NamedTuple):
    number: int
    indent: int
    name: str


def read_outline(text: TextFile) -> Relations:
    dropped: Counter[str] = Counter()
    entries = []
    opened: list[_Item] = []  # the items above this one
    for item in _items(text, dropped):
        closed = item
        while opened and opened[-1].indent >= item.indent:
            closed = opened.pop()
        if closed.indent > item.indent >= 0:
            message = "this is indented less than the item above it, but not as far as any before that"
            raise text.error(message, item.number)
        opened.append(item._replace(name=path_name(_MARKUP.sub(r"\1\2\3", item.name))))
        path = checked_depth(text, tuple(one.name for one in opened), item.number)
        entries.append(Entry(item.number, "", path))
    return from_entries(text, entries, (), dropped)


def _items(text: TextFile, dropped: Counter[str]) -> list[_Item]:
    """In Markdown, the items are headings, bullets, and lines that lead bullets."""
    lines = []
    for number, line in enumerate(text.lines(), 1):
        found = _ITEM.fullmatch(line.expandtabs(4).rstrip())
        if found and line.strip("-=*_ \t│|,;"):
            lines.append((number, found))
    bulleted = sum(bool(line["bullet"]) for _, line in lines)
    is_markdown = bulleted >= sum(bool(line["indent"] and not line["bullet"]) for _, line in lines)

    items = []
    for position, (number, parts) in enumerate(lines):
        heading = _HEADING.fullmatch(parts.string)
        leads_bullets = any(following["bullet"] for _, following in lines[position + 1 : position + 2])
        is_sentence = parts.string[-1] in ".!?" or not parts.string[0].isalnum()
        if is_markdown and heading:
            items.append(_Item(number, _MARGIN + len(heading[1]), re.sub(" #+$", "", heading[2])))
        elif parts["bullet"] or not (is_markdown or is_comment(parts.string.lstrip())):
            items.append(_Item(number, len(parts["indent"]), parts["name"]))
        elif is_markdown and leads_bullets and not is_sentence:
            items.append(_Item(number, _LEAD, parts["name"].removesuffix(":")))
        else:
            dropped["lines that are no items"] += 1

    indents = {item.indent for item in items[1:]}
    if len(indents) > 1 and items[0].indent < _LEAD <= min(indents):  # one heading above a list that has levels
        dropped["title rows"] += 1
        return items[1:]
    return items


def is_outline(text: TextFile) -> bool:
    """Return whether most lines have bullets, or some are indented, as no table's are."""
    lines = [line for line in text.sample if is_content(line)]
    if any("\t" in line.strip() for line in lines):
        return False
    bulleted = sum(bool(re.match(r"[\s│|]*([-*+•`]+\s+\S|[├└])", line)) for line in lines)
    indented = sum(line[0].isspace() and not "".join(line.split()).isdigit() for line in lines)
    has_cells = any(2 * sum(mark in line for line in lines) > len(lines) for mark in ",;")
    return 2 * bulleted > len(lines) or (len(lines) / 3 <= indented < len(lines) and not has_cells)
