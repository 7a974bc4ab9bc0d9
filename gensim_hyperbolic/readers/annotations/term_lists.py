"""Splits the cells that hold several terms."""

import ast
import contextlib
import re
from collections.abc import Sequence

from ...core.checks import brief
from ...core.keys import Key
from ..containers.table import Cell, Several
from ..origin import Origin
from ..spelling import split_cell

_MARKS = "|;,"  # the rarer in names, the earlier
_ONTOLOGY_ID = re.compile(r"[A-Za-z][A-Za-z0-9]*(:[A-Za-z]?\d+|_[A-Za-z]?\d{4,})|https?://[^\s,;|]+")
_CODE = re.compile(rf"{_ONTOLOGY_ID.pattern}|[A-Za-z]{{0,3}}\d[\d.]*[A-Z]?")
_BETWEEN_IDS = re.compile(rf"[\s{_MARKS}]+")
BY_IDS = "between ids"  # as a separator, it stands for any run of marks and spaces


def are_ids(text: str) -> bool:
    """Return whether a cell has one or more ids of an ontology, such as HP:0001250, and nothing else."""
    pieces = _id_pieces(text)
    return bool(pieces) and all(map(_ONTOLOGY_ID.fullmatch, pieces))


def _id_pieces(text: str) -> list[str]:
    return list(filter(None, _BETWEEN_IDS.split(text)))


def find_separator(origin: Origin, texts: Sequence[str], has_repeated_items: bool, has_plural_heading: bool) -> str:
    """Return what stands between the terms of a cell, or "" if each cell is one term. Names may have commas too."""
    texts = [text for text in texts if not _is_bracketed(text)]
    marked = [text for text in texts if any(mark in text for mark in _MARKS)]
    if not marked:
        return BY_IDS if any(are_ids(text) and " " in text for text in texts) else ""
    if any(map(are_ids, marked)):
        return BY_IDS
    mark = next(mark for mark in _MARKS if any(mark in text for text in marked))
    are_codes = all(_CODE.fullmatch(piece) for text in marked for piece in _id_pieces(text))
    if are_codes or has_plural_heading:
        return mark
    if has_repeated_items:  # then each of an item's terms has its own row
        return ""
    if mark == "|" or not any(re.search(rf"{mark} |\d{mark}\d", text) for text in marked):
        return mark
    raise origin.error(
        f"{brief(marked[0])} may be one term or several; set separator={mark!r} (--separator) if it is several, and "
        "separator='' if it is one"
    )


def split_terms(cell: Cell, separator: str) -> Sequence[Key]:
    """Return the terms in a cell."""
    if isinstance(cell, tuple):
        return split_cell(Several(cell), None)
    if not isinstance(cell, str):
        return [cell]
    cell = cell.strip()
    if _is_bracketed(cell):
        return _bracketed_terms(cell)
    if separator != BY_IDS:
        return split_cell(cell, separator)
    # A label among the ids keeps its spaces.
    parts = split_cell(Several(re.split(f"[{_MARKS}\n]", cell)), None)
    return [term for part in map(str, parts) for term in (part.split() if are_ids(part) else [part])]


def _is_bracketed(text: str) -> bool:
    """Return whether a cell is a list as pandas, JSON or PostgreSQL writes it."""
    return text[:1] + text[-1:] in ("[]", "{}")


def _bracketed_terms(text: str) -> Sequence[Key]:
    inside = text[1:-1]
    quoted = re.findall(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^,\s][^,]*""", inside)
    return split_cell(Several(map(_unquoted, quoted)), None)


def _unquoted(text: str) -> str:
    if text[0] in "'\"":
        with contextlib.suppress(SyntaxError, ValueError):
            return str(ast.literal_eval(text))
    return text
