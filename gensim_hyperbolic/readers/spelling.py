"""Cleans keys for all shapes: padding, accents, the types of numbers, lists in a cell and marks for "no parent"."""

import functools
import itertools
import operator
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal

from ..core.checks import brief
from ..core.keys import Key
from .containers.sheet_cells import UNCOMPUTED
from .containers.table import EXACT_FLOATS, Cell, Several

Replacements = dict[Key, Sequence[Key]]  # the keys that each of some cells stands for; "" is no key

_SIGNS_FOR_NOTHING = frozenset(
    ["NULL", "NONE", "NIL", "NA", "N/A", "n/a", "NaN", "nan", "<NA>", "(null)", "(none)", "\\N", "-", "--", "[]"]
)
_WORDS_FOR_NOTHING = frozenset(["null", "none", "nil", "false", "undefined", "nan", "na"])  # which may be names too
_TOP_OF_NODES = re.compile(r"0[-0]*|#")  # zero, also as a UUID, and jsTree's mark
SPREADSHEET_ERRORS = frozenset(
    ["#N/A", "#REF!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#VALUE!", "#SPILL!", "#CALC!", "#ERROR!", UNCOMPUTED]
)
_WHOLE = re.compile(r"-?\d+(\.0+)?|\d(\.\d+)?[eE]\+\d\d")
_UNPADDED_WHOLE = re.compile(rf"(?!0\d)({_WHOLE.pattern})")
_ODDLY_WHOLE = re.compile(r"\n(0\d+|-?\d+\.0+|\d(?:\.\d+)?[eE]\+\d\d)(?=\n)")
_ROUNDED_DECIMALS = 5  # as many as Excel keeps when it writes 1.23457E+11


class Unreadable(Exception):
    """A cell that cannot be taken as a key. Whoever catches this knows the cell's place."""

    def __init__(self, cell: Cell, message: str) -> None:
        super().__init__(message)
        self.cell = cell


def tidy(cell: Cell) -> Cell:
    """Return a cell without its padding, and with its accents joined to their letters (NFC)."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.strip())
    return cell


def untidy(keys: Sequence[Key]) -> Replacements:
    """Find the keys that `tidy` would change, without a call for each."""
    texts = [key for key in keys if type(key) is str]
    tidied = map(functools.partial(unicodedata.normalize, "NFC"), map(str.strip, texts))
    return {text: [tidy(text)] for text in itertools.compress(texts, map(operator.ne, texts, tidied))}


def error_message(cell: str) -> str:
    if cell == UNCOMPUTED:
        return "a formula has no value yet; open the workbook in a spreadsheet program, and save it again"
    return f"a cell has the error {cell}; mend it, or if it stands for an empty cell, name it in missing= (--missing)"


def is_marker(key: Key) -> bool:
    """Return whether a key is one of the usual ways to write "nothing"."""
    return str(key) in _SIGNS_FOR_NOTHING or str(key).lower() in _WORDS_FOR_NOTHING


def is_among_codes(key: Key, others: Iterable[Key]) -> bool:
    """Return whether this is NA among other codes of two letters, where it is Namibia or North America."""
    if key != "NA":
        return False
    are_codes = [re.fullmatch("[A-Z]{2}", str(other)) is not None for other in others if other not in ("", key)]
    return 2 * sum(are_codes) > len(are_codes)


def empty_levels(paths: Collection[Sequence[str]]) -> set[str]:
    """Return the names that stand for an empty level. A word such as None does only where it follows itself."""
    markers = set(filter(is_marker, set().union(*paths)))
    found = set()
    for marker in markers:
        places = {path.index(marker) for path in paths if marker in path}
        beside = {path[place] for path in paths for place in places if place < len(path)}
        follows_itself = any(list(path[-2:]) == [marker, marker] for path in paths)
        if (marker in _SIGNS_FOR_NOTHING or follows_itself) and not is_among_codes(marker, beside):
            found.add(marker)
    return found


def root_markers(children: Sequence[Key], tops: Sequence[Key], lists_nodes: bool) -> Replacements:
    """Find the parents that only say that a node has none.

    Args:
        children: The keys that have a row of their own.
        tops: The parents that have none.
        lists_nodes: Whether each node is meant to have a row. If not, 0 may well be the root.
    """
    names = [top for top in tops if not is_marker(top) and top != ""]
    markers = [top for top in tops if is_marker(top) and not is_among_codes(top, names or children)]
    for marker in markers:
        is_word = str(marker) not in _SIGNS_FOR_NOTHING
        if is_word and names and not all(re.search(r"\d", str(name)) for name in names):
            raise Unreadable(
                marker,
                f"the parent {brief(marker)} may be a name, or mark a root; name it in missing= (--missing) if it "
                "marks one, and if not, set missing=''",
            )
    if lists_nodes:
        markers += [name for name in names if _TOP_OF_NODES.fullmatch(str(name))]
    negative = [name for name in names if re.fullmatch(r"-(1|9+)", str(name))]
    if negative and not any(str(child).startswith("-") for child in children):
        markers += negative
    return {marker: [""] for marker in markers}


def lists_of_parents(children: Sequence[Key], tops: Sequence[Key], separator: str | None) -> Replacements:
    """Find the parents that hold several. Without a separator, a mark is one if it stands only between known keys."""
    found: Replacements = {top: split_cell(top, None) or [""] for top in tops if isinstance(top, Several)}
    if found and _are_ids_with_names(list(found.values()), children):
        found = {top: keys[:1] for top, keys in found.items()}
    texts = [top for top in tops if isinstance(top, str) and top]
    if separator is not None:
        return found | {text: split_cell(text, separator) or [""] for text in texts if separator in text}

    # pandas writes a list as ['a', 'b'], and PostgreSQL as {a,b}.
    lists = {text: _bracketed_items(text) for text in texts if text[0] + text[-1] in ("[]", "{}")}
    if lists and not any(str(child).startswith(("[", "{")) for child in children):
        return found | lists

    for mark in "|;,/ ":
        lists = {text: split_cell(text, mark) for text in texts if mark in text}
        lists = {text: keys for text, keys in lists.items() if len(keys) > 1}
        if lists and _divides_keys(mark, list(lists.values()), children, tops):
            return found | lists
    return found


def _divides_keys(mark: str, lists: list[Sequence[Key]], children: Sequence[Key], tops: Sequence[Key]) -> bool:
    """Return whether most of the lists that a mark makes are of known keys."""
    is_rare_in_names = mark in "|;"
    own = set(map(str, children))
    known = own.union(map(str, tops))
    if any(mark in child for child in own):
        are_known = [is_rare_in_names and own.issuperset(keys) for keys in lists]
    else:
        are_known = [known.issuperset(keys) or (is_rare_in_names and not own.isdisjoint(keys)) for keys in lists]
    return 2 * sum(are_known) >= len(lists)


def _are_ids_with_names(lists: list[Sequence[Key]], children: Sequence[Key]) -> bool:
    """Return whether each list is one parent, as in `[7, "Tools"]`."""
    if not all(str(child).isdigit() for child in children):
        return False
    return all(len(keys) == 2 and str(keys[0]).isdigit() and not str(keys[1]).isdigit() for keys in lists)


def _bracketed_items(text: str) -> Sequence[Key]:
    items = re.findall(r"""\s*(?:'([^']*)'|"([^"]*)"|([^,]+))""", text[1:-1])
    return ["".join(item).strip() for item in items] or [""]


def split_cell(cell: Cell, separator: str | None) -> Sequence[Key]:
    """Return the keys in a cell that may hold several."""
    keys = [cell]
    if isinstance(cell, Several):
        keys = list(cell)
    elif isinstance(cell, str) and separator:
        keys = list(cell.split(separator))
    return [key for key in map(tidy, keys) if key != ""]


def whole_numbers(children: Sequence[Key], tops: Sequence[Key], lists_nodes: bool) -> Replacements:
    """Find the keys that are other spellings of a whole number: `1.0` of `1`, or the text "1" of the integer."""
    keys = [*children, *tops]
    types = set(map(type, filter(None, keys)))
    odd = _ODDLY_WHOLE.findall("\n".join(["", *map(str, keys), ""]))  # far quicker than a match for each key
    if not odd and len(types) < 2:
        return {}

    found: Replacements = {}
    if all(_WHOLE.fullmatch(str(child)) for child in children if child != ""):
        floats = {text: _digits(text) for text in odd if not text.isdigit()}
        _refuse_rounded(floats)
        if len({floats.get(str(child), child) for child in children}) == len(children):
            found = {key: [floats[key]] for key in keys if key in floats}

    # A parent without a row of its own is the only child that has its value. Beside 1.1, the child 1.0 is no number.
    comparable = _WHOLE if lists_nodes else _UNPADDED_WHOLE
    spellings: dict[str, list[Key]] = {}
    for child in children:
        (key,) = found.get(child, [child])
        if comparable.fullmatch(str(key)) and "." not in str(key):
            spellings.setdefault(_digits(str(key)), []).append(key)
    for top in tops:
        if comparable.fullmatch(str(top)) and len(spellings.get(_digits(str(top)), ())) == 1:
            found[top] = spellings[_digits(str(top))]
    return found


def whole_column(cells: Collection[str]) -> dict[str, str]:
    """Return the digits of each cell, if a column has only whole numbers that were written as floats."""
    filled = [cell for cell in cells if cell and not is_marker(cell)]
    if all(re.fullmatch(r"-?\d+\.0", cell) for cell in filled):
        return {cell: _digits(cell) for cell in filled}
    return {}


def _digits(number: str) -> str:
    return format(Decimal(number).to_integral_value(), "f")


def _refuse_rounded(floats: Iterable[str]) -> None:
    for text in floats:
        mantissa, _, exponent = text.lower().partition("e")
        is_cut = _ROUNDED_DECIMALS <= len(mantissa.partition(".")[2]) < int(exponent or 0)
        if is_cut or abs(Decimal(text)) >= EXACT_FLOATS:
            raise Unreadable(text, f"the id {text} was stored as a float, which lost digits; store the ids as text")
