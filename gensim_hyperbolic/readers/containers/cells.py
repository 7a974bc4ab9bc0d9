"""Splits the lines of a table into cells."""

import csv
import itertools
import re
from collections.abc import Callable, Iterable, Iterator

from ...core.checks import brief
from ..origin import Origin
from ..text import COMMENT_MARKS

SPACES = " "  # as a delimiter, it stands for any run of spaces and tabs
_NAMES = {"\t": "tab", SPACES: "space", ",": "comma", ";": "semicolon"}
_SPELLINGS = {"tab": "\t", "\\t": "\t", "space": SPACES}

CommentRule = Callable[[int, str], bool]  # whether a numbered line that starts with a comment's mark is a comment


def checked_delimiter(delimiter: str) -> str:
    character = _SPELLINGS.get(delimiter, delimiter) if isinstance(delimiter, str) else ""
    if len(character) != 1 or character in '"\r\n\0':
        raise ValueError(f"delimiter= (--delimiter) must be one character, 'tab' or 'space', not {brief(delimiter)}")
    return character


def delimiter_name(delimiter: str) -> str:
    return _NAMES.get(delimiter, repr(delimiter))


def split_line(line: str, delimiter: str) -> list[str]:
    """Split one line. Quote marks that do not enclose a whole cell stay in its text, which `csv` cannot do."""
    if delimiter == SPACES:
        found = re.findall(r'"([^"]*(?:""[^"]*)*)"(?=[ \t]|$)|([^ \t]+)', line)
    elif '"' not in line:
        return line.split(delimiter)
    else:
        mark = re.escape(delimiter)
        found = re.findall(rf'(?: *"([^"]*(?:""[^"]*)*)" *|([^{mark}]*)){mark}', line + delimiter)
    return [quoted.replace('""', '"') or plain for quoted, plain in found]


def split_rows(
    origin: Origin, lines: Iterable[str], delimiter: str, is_comment: CommentRule, start: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """Yield the first line's number and the padded cells of each row that is neither blank nor a comment."""
    blanks = f" \t{delimiter}"
    needs_a_look = {"", *blanks, *COMMENT_MARKS}
    between_quoted = f'"{delimiter}"'
    numbered = enumerate(lines, start)
    for number, line in numbered:
        if line[:1] in needs_a_look:
            is_marked = line.lstrip(" ").startswith(COMMENT_MARKS)
            if not line.strip(blanks) or (is_marked and is_comment(number, line)):
                continue
        if delimiter == SPACES:
            is_plain = line.isascii() and '"' not in line  # `str.split` would also cut at no-break spaces
            yield number, line.split() if is_plain else split_line(line, SPACES)
        elif '"' not in line:
            yield number, line.split(delimiter)
        else:
            cells = line[1:-1].split(between_quoted)  # a short cut for exports that quote every cell
            if line[0] != '"' or line[-1] != '"' or line.count('"') != 2 * len(cells):
                cells = _quoted_row(origin, number, line, numbered, delimiter)
            yield number, cells


def _quoted_row(
    origin: Origin, number: int, line: str, following: Iterator[tuple[int, str]], delimiter: str
) -> list[str]:
    """Split a line with quote marks, and those following it that belong to its row."""
    lines = itertools.chain([line + "\n"], (later + "\n" for _, later in following))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
    except csv.Error as error:
        if reader.line_num == 1 and "end of data" not in str(error):
            return split_line(line, delimiter)
        if "field limit" in str(error):
            limit = f"a quoted cell that spans lines may have at most {csv.field_size_limit():,} characters"
            raise origin.error(f"{limit}; does a quote mark on this line never close?", number) from None
    else:
        if reader.line_num == 1 or not _are_swallowed_rows(cells, line, delimiter):
            return cells
    raise origin.error(
        'a cell starts with a quote mark that does not close on this line; write a name such as "12 as """12"', number
    )


def _are_swallowed_rows(cells: list[str], line: str, delimiter: str) -> bool:
    """Return whether a row that spans lines is more likely whole rows between two stray quote marks."""
    long_cells = [cell for cell in cells if "\n" in cell]
    in_prose = delimiter + " "
    if in_prose not in line.partition('"')[0] and "\n" not in cells[0] and any(in_prose in one for one in long_cells):
        return False
    if delimiter == "\t" or len(cells) == 2:
        return any(delimiter in cell for cell in long_cells)
    lines = delimiter.join(cells).split("\n")
    return all(one.count(delimiter) == len(cells) - 1 for one in lines if one)
