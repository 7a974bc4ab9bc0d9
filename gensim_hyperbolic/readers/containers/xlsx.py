"""The cells of an .xlsx workbook.

openpyxl interprets addresses, dates and escapes, but the sheets' XML is followed here. Its own streaming reader
hides merged cells and formulas without a result, and its other reader fills every gap between two cells.
"""

import datetime
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ...core.extras import import_extra
from .sheet_cells import UNCOMPUTED, Budget, Merged, Row, fill_merged, number_text, put

_TRUE = ("1", "true")
_FORMAT_PART = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|.')


def find_workbook_part(archive: zipfile.ZipFile) -> str | None:
    """Return the path of the part that lists the sheets, which is usually /xl/workbook.xml."""
    return next((path for path in map(_path, archive.namelist()) if path.endswith("/workbook.xml")), None)


def _path(name: str) -> str:
    """Programs differ in the case and the slashes of a part's name."""
    return posixpath.normpath(posixpath.join("/", name.replace("\\", "/").lower()))


class XlsxBook:
    def __init__(self, archive: zipfile.ZipFile, workbook_part: str, budget: Budget) -> None:
        self._archive = archive
        self._budget = budget
        self._utils = import_extra("openpyxl.utils", "workbook")
        self._dates = import_extra("openpyxl.utils.datetime", "workbook")
        self._escapes = import_extra("openpyxl.utils.escape", "workbook")
        self._numbers = import_extra("openpyxl.styles.numbers", "workbook")
        self._part_names = {_path(name): name for name in archive.namelist()}
        self._linked = self._linked_parts(posixpath.dirname(workbook_part))

        book = self._parse(workbook_part)
        self._namespace = book.tag.removesuffix("workbook")  # Strict Open XML has one of its own
        self._sheets = book.findall("{*}sheets/{*}sheet")
        self.names = [sheet.attrib["name"] for sheet in self._sheets]
        self.hidden = {sheet.attrib["name"] for sheet in self._sheets if sheet.get("state", "visible") != "visible"}

        self._epoch = self._dates.WINDOWS_EPOCH
        if any(settings.get("date1904") in _TRUE for settings in book.findall("{*}workbookPr")):
            self._epoch = self._dates.MAC_EPOCH
        # A program that writes formulas but cannot compute them asks Excel to, and stores 0 for each meanwhile.
        self._is_uncomputed = any(settings.get("fullCalcOnLoad") in _TRUE for settings in book.findall("{*}calcPr"))
        self._strings = list(self._shared_strings())
        self._formats = self._number_formats()
        self._date_formats = set(filter(self._numbers.is_date_format, self._formats.values()))

    def rows(self, position: int) -> list[Row]:
        """Return the rows of a sheet that are not blank."""
        row_tag = self._namespace + "row"
        merge_tag = self._namespace + "mergeCell"
        rows = []
        merged = []
        number = 0
        for _, element in ElementTree.iterparse(self._open(self._sheet_part(position))):
            if element.tag == row_tag:
                number = int(element.get("r", number + 1))
                cells = self._cells(element)
                element.clear()
                if cells:
                    self._budget.spend(rows=1, cells=len(cells), characters=sum(map(len, cells)))
                    rows.append((number, cells))
            elif element.tag == merge_tag:
                left, top, _, bottom = self._utils.range_boundaries(element.attrib["ref"])
                if left and top:  # not a whole row or column
                    merged.append(Merged(left - 1, top, bottom))
        fill_merged(rows, merged, self._budget)
        return rows

    def _cells(self, row: Element) -> list[str]:
        cells: list[str] = []
        column = -1
        for cell in row:
            column += 1
            address = cell.get("r")
            if address:
                column = self._utils.column_index_from_string(address.rstrip("0123456789")) - 1
            text = self._text(cell)
            if text:
                put(cells, column, text)
        return cells

    def _text(self, cell: Element) -> str:
        kind = cell.get("t", "n")
        value = cell.findtext(self._namespace + "v")
        inline = cell.find(self._namespace + "is")
        if inline is not None:
            return self._string(inline)
        if cell.find(self._namespace + "f") is not None and not self._is_result(value, kind):
            return UNCOMPUTED
        if not value:
            return ""
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return str(value in _TRUE)
        if kind == "n":
            return self._number(value, self._formats.get(cell.get("s", "0"), "General"))
        return self._escapes.unescape(value).strip()  # a formula's text, an error such as #N/A, or an ISO date

    def _is_result(self, value: str | None, kind: str) -> bool:
        if value == "":
            return kind == "str"
        return value is not None and not (value == "0" and self._is_uncomputed)

    def _number(self, value: str, number_format: str) -> str:
        try:
            number = float(value)
            if number_format not in self._date_formats:
                return number_text(number, _zero_padded(number, number_format))
            moment = self._dates.from_excel(number, self._epoch)
        except (ValueError, OverflowError):  # text that is not marked as such, or a number beyond the calendar
            return value.strip()
        if isinstance(moment, datetime.datetime) and moment.time() == datetime.time():
            return str(moment.date())
        return str(moment)

    def _string(self, element: Element) -> str:
        """Join the runs of a text, without the phonetic guides beside them."""
        text_tag = self._namespace + "t"
        runs = [element, *element.findall(self._namespace + "r")]
        text = "".join([run.findtext(text_tag, "") for run in runs])
        if "_x" in text:
            text = self._escapes.unescape(text)
        return text.strip()

    def _shared_strings(self) -> Iterator[str]:
        if "sharedStrings" not in self._linked:
            return
        for _, element in ElementTree.iterparse(self._open(self._linked["sharedStrings"])):
            if element.tag == self._namespace + "si":
                yield self._string(element)
                element.clear()

    def _number_formats(self) -> dict[str, str]:
        """Return the number format of each style, by the number that cells refer to it with."""
        if "styles" not in self._linked:
            return {}
        styles = self._parse(self._linked["styles"])
        codes = {str(number): code for number, code in self._numbers.BUILTIN_FORMATS.items()}
        for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
            codes[custom.attrib["numFmtId"]] = custom.get("formatCode", "General")
        cell_styles = styles.findall("{*}cellXfs/{*}xf")
        return {
            str(number): codes.get(style.get("numFmtId", ""), "General") for number, style in enumerate(cell_styles)
        }

    def _linked_parts(self, folder: str) -> dict[str, str]:
        """Return the path of each part that the workbook refers to, both by its id and by its type."""
        paths = {}
        for link in self._parse(posixpath.join(folder, "_rels/workbook.xml.rels")):
            path = _path(posixpath.join(folder, link.attrib["Target"]))
            if path in self._part_names:
                paths[link.attrib["Id"]] = path
                paths[posixpath.basename(link.attrib["Type"])] = path
        return paths

    def _sheet_part(self, position: int) -> str:
        ids = [value for name, value in self._sheets[position].items() if name.endswith("}id")]
        return self._linked[ids[0]]

    def _open(self, part: str) -> IO[bytes]:
        return self._archive.open(self._part_names[part])

    def _parse(self, part: str) -> Element:
        return ElementTree.parse(self._open(part)).getroot()


def _zero_padded(number: float, number_format: str) -> str:
    r"""Return a number as a format of zeros shows it, such as 000, 0.00 or 00\-00. Other formats give ""."""
    if "00" not in number_format and "0." not in number_format:
        return ""
    parts = _FORMAT_PART.findall(number_format.partition(";")[0])
    parts = [part for part in parts if part[0] not in "_*[#"]  # spacing, colours, and digits that are not padded
    places = [place for place, part in enumerate(parts) if part == "0"]
    if not places:
        return ""
    decimals = 0
    if "." in parts:
        decimals = parts[parts.index(".") :].count("0")
    digits = f"{number:.{decimals}f}".replace(".", "").zfill(len(places))
    surplus = len(digits) - len(places)
    for place, digit in zip(places, digits[surplus:], strict=True):
        parts[place] = digit
    parts.insert(places[0], digits[:surplus])
    return "".join(part.strip('"\\') for part in parts).strip()
