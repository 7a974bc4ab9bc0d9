"""Keeps users' text from becoming a formula when a spreadsheet opens one of our tables."""

import re
from numbers import Real

from .keys import Key, key_text

_FORMULA = re.compile(r"'*\s*[-=+@]")  # a text's own apostrophes get one more, so that reading can take one off


def escape_formula(value: Key) -> str:
    """Return the cell for a key or a text, with an apostrophe in front if it could be taken for a formula."""
    cell = key_text(value)
    if _FORMULA.match(cell) and not isinstance(value, Real):
        return "'" + cell
    return cell


def unescape_formula(cell: str) -> str:
    """Return the text that `escape_formula` was given."""
    if _FORMULA.match(cell):
        return cell.removeprefix("'")
    return cell
