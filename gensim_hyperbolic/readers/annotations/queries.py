"""Reads a file of queries, which need no names, and may share one."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from ...core.keys import Key, key_text
from ..containers.cells import split_line
from ..origin import Options
from ..text import TextFile, is_content
from .opening import file_records
from .records import Annotations, Records, gather
from .term_lists import BY_IDS, split_terms

_JUDGED_LINES = 20


class _Line(NamedTuple):
    number: int
    terms: list[Key]


def read_queries(text: TextFile, options: Options, is_term: Callable[[Key], bool]) -> Annotations:
    """Read queries as `read_annotations` reads items, but keep whole queries apart that have the same name.

    If the lines start with terms, each is a query, and is named by its number.
    """
    if not options and _starts_with_terms(text, is_term):
        lines = [_Line(number, _terms_of(line, is_term)) for number, line in enumerate(text.lines(), 1)]
        return Annotations((f"line {line.number}", line.terms) for line in lines if line.terms)

    records = file_records(text, options)
    rows = list(records.rows)
    if any(len(row.terms) > 1 for row in rows):  # such as two patients who are named by their diagnosis
        counts = Counter(row.item for row in rows)
        for position, row in enumerate(rows):
            if counts[row.item] > 1:
                rows[position] = row._replace(item=f"{key_text(row.item)} ({records.origin.unit} {row.place})")
    return gather(Records(records.origin, rows, records.dropped), aspects=None)


def _starts_with_terms(text: TextFile, is_term: Callable[[Key], bool]) -> bool:
    if "\0" in text.head:  # a workbook, or another container that is not text
        return False
    lines = [_terms_of(line, is_term) for line in text.sample]
    are_terms = [is_term(terms[0]) for terms in lines if terms][:_JUDGED_LINES]
    return 2 * sum(are_terms) > len(are_terms)


def _terms_of(line: str, is_term: Callable[[Key], bool]) -> list[Key]:
    if not is_content(line):
        return []
    for delimiter in "\t;|,":
        cells = [cell.strip() for cell in split_line(line, delimiter)]
        if len(cells) > 1 and not is_term(line.strip()):
            return [term for cell in cells for term in typed_terms(cell, is_term)]
    return typed_terms(split_line(line, "\t")[0].strip(), is_term)


def typed_terms(text: str, is_term: Callable[[Key], bool]) -> list[Key]:
    """Return the terms in what a user typed, which is one term or a list. A term's label may have commas too."""
    if is_term(text):
        return [text]
    return list(split_terms(text, BY_IDS))
