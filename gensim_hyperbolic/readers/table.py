"""Reads delimited text, a row at a time."""

import itertools
import math
from array import array
from collections import Counter
from collections.abc import Iterator

import numpy as np

from ..core.checks import brief, flag
from ..core.keys import Key
from ..core.relations import Relations
from . import doubts
from .cells import MARK_NAMES, Splitter
from .columns import Choice, Choices
from .layout import Layout, find_layout
from .result import assemble
from .text import TextFile

ROOT_ROWS = "rows with an empty parent (roots)"


def read_table(
    text: TextFile,
    child: Choice = None,
    parent: Choice = None,
    label: Choice = None,
    weight: Choice = None,
    header: bool | None = None,
    delimiter: str | None = None,
) -> Relations:
    header = None if header is None else flag("header", header)
    layout = find_layout(text, Choices(child, parent, label, weight), header, delimiter)
    if layout is None:
        return assemble([], {}, {})
    table = Table(text, layout)
    relations = assemble(table.pairs(), {}, table.dropped)
    relations.labels = table.labels  # pruned in place, since a copy would cost as much as reading them
    lone_roots = table.roots.difference(relations.nodes) if table.roots else ()
    for key in lone_roots:
        table.labels.pop(key, None)
    if lone_roots:
        relations.dropped["roots with nothing below them"] = len(lone_roots)
    if layout.columns.weight is not None:
        relations.weights = np.frombuffer(table.weights, np.float64)
    if header is None:
        doubts.about_header(text, relations, layout, table.first_line)
    doubts.about_roots(text, relations)
    doubts.about_accents(text, relations)
    return relations


class Table:
    """`pairs` streams the rows, and fills the other attributes on the way if it is asked to."""

    def __init__(self, text: TextFile, layout: Layout) -> None:
        self.text = text
        self.layout = layout
        self.labels: dict[Key, str] = {}
        self.roots: set[str] = set()
        self.weights = array("d")
        self.dropped = Counter(layout.skipped)
        self.first_line = 0  # of the first pair

    def pairs(self, keep_details: bool = True) -> Iterator[tuple[str, str]]:
        layout, columns, width, labels = self.layout, self.layout.columns, self.layout.width, self.labels
        child_at, parent_at = columns.child, columns.parent
        label_at, weight_at = (columns.label, columns.weight) if keep_details else (None, None)
        child_name = layout.header[child_at] if layout.header else None
        add_weight, first_line = self.weights.append, 0
        splitter = Splitter(self.text, layout.delimiter, width)
        for number, cells in splitter.rows(itertools.islice(self.text.lines(), layout.start - 1, None), layout.start):
            if len(cells) != width:
                cells = self._fitted(cells, number)
            child, parent = cells[child_at].strip(), cells[parent_at].strip()
            if child == child_name and [cell.strip() for cell in cells] == layout.header:
                self.dropped["header rows"] += 1  # from files joined end to end
                continue
            if label_at is not None and child and (label := cells[label_at].strip()):
                labels.setdefault(child, label if label.isprintable() else " ".join(label.split()))
            if not child or not parent:
                self._skip(cells, child, parent, number)
                continue
            if weight_at is not None:
                try:
                    weight = float(cells[weight_at])
                except ValueError:
                    weight = math.nan
                if not 0 <= weight < math.inf:
                    raise self._bad_weight(cells[weight_at].strip(), number)
                add_weight(weight)
            if not first_line:
                first_line = self.first_line = number
            yield child, parent
        self.dropped["comment lines"] += splitter.comments
        doubts.about_comments(self.text, splitter)

    def _fitted(self, cells: list[str], number: int) -> list[str]:
        """Allow empty cells beyond the last column, and missing ones where no pair needs them."""
        layout, columns = self.layout, self.layout.columns
        mark = MARK_NAMES.get(layout.delimiter, repr(layout.delimiter))
        needed = max(columns.child, columns.parent, columns.weight or 0) + 1 if layout.header else layout.width
        if len(cells) < needed and any(map(str.strip, cells)):
            advice = f"is a {mark} missing? A root's row needs one too, and a comment starts with '# '"
        elif any(map(str.strip, cells[layout.width :])):
            advice = f"put quotes around a name with a {mark} in it, or set delimiter= (--delimiter)"
        else:
            return (cells + [""] * layout.width)[: layout.width]
        raise self.text.error(f"expected {layout.width} cells but found {len(cells)}; {advice}", number)

    def _skip(self, cells: list[str], child: str, parent: str, number: int) -> None:
        if parent:
            raise self.text.error(
                f"the child of {brief(parent)} is empty; if that is a root, swap the columns with "
                "child= (--child) and parent= (--parent)",
                number,
            )
        if child:
            self.dropped[ROOT_ROWS] += 1
            self.roots.add(child)
        elif any(map(str.strip, cells)):
            self.dropped["rows with neither child nor parent"] += 1

    def _bad_weight(self, cell: str, number: int) -> ValueError:
        advice = "; to read no weights, set weight='' (--weight '')"
        if "," in cell:
            advice = "; write decimals with a point, and no thousands separator"
        elif not self.weights and not self.layout.header:
            advice = "; if this row is a header, set header=True (--header)"
        return self.text.error(f"a weight must be a finite number of 0 or more, not {brief(cell)}{advice}", number)
