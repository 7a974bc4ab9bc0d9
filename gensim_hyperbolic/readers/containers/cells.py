"""Splits the lines of a table into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ...core.checks import brief
from ..text import COMMENT_MARKS, TextFile, is_comment

SPACES = " "  # as a delimiter, it stands for any run of spaces and tabs
MARK_NAMES = {"\t": "tab", SPACES: "space", ",": "comma", ";": "semicolon"}
_SPELLINGS = {"tab": "\t", "\\t": "\t", "space": SPACES}
_MAY_START_COMMENT = frozenset(COMMENT_MARKS + " ")
_READ_AS_ROW = (
    "this was read as a row, not as a comment; put a space after the first mark of a comment, and quotes around a key"
)
_READ_AS_COMMENT = (
    "this was skipped as a comment but has the cells of a row; if it is one, put quotes around its first cell"
)


def checked_delimiter(delimiter: str) -> str:
    character = _SPELLINGS.get(delimiter, delimiter) if isinstance(delimiter, str) else ""
    if len(character) != 1 or character in '"\r\n\0':
        raise ValueError(f"delimiter= (--delimiter) must be one character, 'tab' or 'space', not {brief(delimiter)}")
    return character


def split_line(line: str, delimiter: str) -> list[str]:
    """Split one line. Quote marks that do not enclose a whole cell stay in its text, which `csv` cannot do."""
    if delimiter == SPACES:
        line, mark, padding, gap = line.strip(" \t"), " \t", "", "[ \t]+"
    elif '"' not in line:
        return line.split(delimiter)
    else:
        mark = gap = re.escape(delimiter)
        padding = " *"
    cell = rf'(?:^|{gap})(?:{padding}"([^"]*(?:""[^"]*)*)"{padding}(?=[{mark}]|$)|([^{mark}]*))'
    # The pad keeps an empty first cell from being skipped.
    found = re.findall(cell, " " + line if line.startswith(delimiter) else line)
    return [quoted.replace('""', '"') or plain for quoted, plain in found]


class Splitter:
    """Yields the rows of a table that is `width` cells wide, or of any width while that is unknown."""

    def __init__(
        self, text: TextFile, delimiter: str, width: int | None = None, dropped: Counter[str] | None = None
    ) -> None:
        """Comments are counted in `dropped`. Without it this is a trial, which gives no warnings."""
        self.text = text
        self.delimiter = delimiter
        self.width = width
        self.dropped = dropped
        self.doubts: dict[str, int] = {}  # the first line of each kind

    def rows(self, lines: Iterable[str], start: int = 1, has_rows: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row's first line, and its cells with their padding."""
        delimiter, by_spaces = self.delimiter, self.delimiter == SPACES
        between_quoted = f'"{delimiter}"'
        numbered = enumerate(lines, start)
        waiting: list[str] = []

        def lines_of_quoted_row() -> Iterator[str]:
            while True:
                if waiting:
                    yield waiting.pop() + "\n"
                elif following := next(numbered, None):
                    yield following[1] + "\n"
                else:
                    return

        quoted_rows = csv.reader(lines_of_quoted_row(), delimiter=delimiter, skipinitialspace=True, strict=True)
        for number, line in numbered:
            if not line or (line[0] in _MAY_START_COMMENT and self._skips(line, number, has_rows)):
                continue
            has_rows = True
            if '"' not in line:
                if not by_spaces:
                    yield number, line.split(delimiter)
                else:  # str.split would also cut at no-break spaces, which are not printable
                    yield number, line.split() if line.isascii() or line.isprintable() else split_line(line, delimiter)
            elif line[0] == '"' == line[-1] and line.count('"') == 2 * len(cells := line[1:-1].split(between_quoted)):
                yield number, cells  # a short cut for exports that quote every cell
            elif by_spaces:
                yield number, split_line(line, delimiter)
            else:
                waiting.append(line)
                last = quoted_rows.line_num + 1
                try:
                    cells = next(quoted_rows)
                except csv.Error as error:
                    if quoted_rows.line_num > last or "end of data" in str(error):
                        raise self._open_quote(number) from None
                    cells = split_line(line, delimiter)
                if quoted_rows.line_num > last and self._swallowed_rows(cells, line):
                    raise self._open_quote(number)
                yield number, cells
        for doubt, number in self.doubts.items() if self.dropped is not None else ():
            self.text.warn(doubt, number)

    def _skips(self, line: str, number: int, is_below_rows: bool) -> bool:
        if not line.lstrip(" ").startswith(tuple(COMMENT_MARKS)):
            return False
        fits = len(split_line(line, self.delimiter)) == self.width
        if fits and not is_comment(line) and self.delimiter != SPACES:
            self.doubts.setdefault(_READ_AS_ROW, number)
            return False
        if fits and is_below_rows:
            self.doubts.setdefault(_READ_AS_COMMENT, number)
        if self.dropped is not None:
            self.dropped["comment lines"] += 1
        return True

    def _swallowed_rows(self, cells: list[str], line: str) -> bool:
        """Whether a row that spans lines is more likely whole rows between two stray quote marks."""
        spaced = self.delimiter + " "  # as in prose
        if spaced not in line.partition('"')[0] and any("\n" in cell and spaced in cell for cell in cells[1:]):
            return False
        if self.delimiter == "\t" or len(cells) == 2:
            return any("\n" in cell and self.delimiter in cell for cell in cells)
        lines = self.delimiter.join(cells).split("\n")
        return all(line.count(self.delimiter) == len(cells) - 1 for line in lines if line)

    def _open_quote(self, number: int) -> ValueError:
        return self.text.error(
            'a cell starts with a quote mark that does not close on this line; write a name such as "12 as """12"',
            number,
        )


def guess_delimiter(lines: list[str], within_cells: str = "") -> str:
    """Tab if half of the lines have one; else the mark that splits the most lines alike; else spaces."""
    filled = [line for line in lines if line.strip() and not is_comment(line)]
    filled = [line for line in filled if line[0] not in COMMENT_MARKS] or filled

    def agreement(delimiter: str) -> int:
        widths = Counter(len(split_line(line, delimiter)) for line in filled[:200] if delimiter in line)
        del widths[1]
        return max(widths.values(), default=0) if 2 * widths.total() >= len(filled[:200]) else 0

    if agreement("\t"):
        return "\t"
    best = max(
        ";,|".replace(within_cells, ""), key=agreement
    )  # a tie goes to the semicolon, since names and decimals have commas
    return best if agreement(best) else SPACES
