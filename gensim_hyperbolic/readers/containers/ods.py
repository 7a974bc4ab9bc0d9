"""The cells of an .ods workbook, whose XML holds both the value of each and the text that is shown."""

import zipfile
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from .sheet_cells import UNCOMPUTED, Budget, Merged, Row, fill_merged, number_text, put
from .table import check_width

_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_EXCEL_ERRORS = ("#N/A", "#REF!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!")
_MOST_SPACES = 100  # in a row; one short element can ask for any number


class OdsBook:
    """All sheets are in one part of the archive, so all are read at once."""

    def __init__(self, archive: zipfile.ZipFile, budget: Budget) -> None:
        self.names: list[str] = []
        self.hidden: set[str] = set()
        self._budget = budget
        self._sheets: list[list[Row]] = []

        hidden_styles = set()
        rows: list[Row] = []
        merged: list[Merged] = []
        number = 1
        for _, element in ElementTree.iterparse(archive.open("content.xml")):
            if element.tag == _TABLE + "table-row":
                repeats = _count(element, _TABLE + "number-rows-repeated")
                rows += self._repeated(self._cells(element, number, merged), number, repeats)
                number += repeats
                element.clear()
            elif element.tag == _TABLE + "table":
                fill_merged(rows, merged, budget)
                self._sheets.append(rows)
                self.names.append(element.get(_TABLE + "name", ""))
                if element.get(_TABLE + "style-name") in hidden_styles:
                    self.hidden.add(self.names[-1])
                rows = []
                merged = []
                number = 1
            elif element.tag == _STYLE + "style" and any(part.get(_TABLE + "display") == "false" for part in element):
                hidden_styles.add(element.get(_STYLE + "name"))

    def rows(self, position: int) -> list[Row]:
        """Return the rows of a sheet that are not blank."""
        return self._sheets[position]

    def _repeated(self, cells: list[str], first: int, repeats: int) -> list[Row]:
        if not cells:
            return []
        self._budget.spend(repeats, repeats * len(cells), repeats * sum(map(len, cells)))
        return [(number, cells.copy()) for number in range(first, first + repeats)]

    def _cells(self, row: Element, number: int, merged: list[Merged]) -> list[str]:
        """Return the cells of a row, and add those that reach into the next to `merged`."""
        cells: list[str] = []
        end = 0
        for cell in row:
            start = end
            end += _count(cell, _TABLE + "number-columns-repeated")
            text = _text(cell).strip()
            if not text:
                continue
            check_width(self._budget.origin, end)
            for column in range(start, end):
                put(cells, column, text)
            height = _count(cell, _TABLE + "number-rows-spanned")
            if height > 1:
                merged.append(Merged(start, number, number + height - 1))
        return cells


def _count(element: Element, attribute: str) -> int:
    return max(1, int(element.get(attribute, "1")))


def _text(cell: Element) -> str:
    paragraphs = cell.findall(_TEXT + "p")  # those of a comment lie deeper
    shown = "\n".join(map(_paragraph, paragraphs))
    kind = cell.get(_OFFICE + "value-type")
    if cell.get(_CALC + "value-type") == "error" and shown not in _EXCEL_ERRORS:
        return "#VALUE!"  # LibreOffice has errors of its own, such as Err:502, and translates the others
    if kind is None and not paragraphs and _TABLE + "formula" in cell.attrib:
        return UNCOMPUTED
    if kind in ("float", "percentage", "currency") and cell.get(_OFFICE + "value"):
        return number_text(float(cell.attrib[_OFFICE + "value"]), shown)
    if kind == "boolean":
        return cell.get(_OFFICE + "boolean-value", shown).capitalize()
    if kind == "date":
        return cell.get(_OFFICE + "date-value", shown).removesuffix("T00:00:00").replace("T", " ")
    return cell.get(_OFFICE + "string-value") or shown


def _paragraph(element: Element) -> str:
    for inner in element.iter():
        if inner.tag == _TEXT + "s":
            inner.text = " " * min(_count(inner, _TEXT + "c"), _MOST_SPACES)
        elif inner.tag == _TEXT + "tab":
            inner.text = "\t"
        elif inner.tag == _TEXT + "line-break":
            inner.text = "\n"
    return "".join(element.itertext())
