"""GAF, HPOA and GMT. A row that breaks its format's rules is an error, as its columns may have slipped."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ...core.checks import brief
from ..containers.cells import split_line
from ..containers.table import Row, Table
from ..headers import plain_name
from ..origin import Origin
from ..spelling import tidy
from ..text import TextFile
from .records import NEGATED, NO_DATA, ZERO_FREQUENCY, Record, Records

_GAF_COLUMNS = 17
_REQUIRED_GAF_COLUMNS = 15  # the last two are optional, and tools strip their tabs
_GAF_HEADER = re.compile(r"^\"?!\s*(gaf|gpad?|gpi)-version:\s*v?([\d.]*)", re.MULTILINE | re.IGNORECASE)
_GAF_TERM = re.compile(r"GO:\d{7}|(?!GO:)\w+:\w+")  # other ontologies use the format too
_GO_ASPECTS = ("P", "F", "C")

_HPOA_COLUMNS = ("databaseid", "diseasename", "qualifier", "hpoid", "frequency", "aspect")
_HPO_TERM = re.compile(r"HP:\d{7}")
_HPO_ASPECTS = ("P", "I", "C", "M", "H")
# A frequency is a term from "obligate" to "excluded", a count of patients, or a percentage.
_FREQUENCY = re.compile(r"|HP:004028[0-5]|\d+/\d+|\d+([.,]\d+)? ?%")
_ZERO = re.compile(r"HP:0040285|0+/\d+|0+([.,]0+)? ?%?")


def is_negation(qualifier: str) -> bool:
    return "NOT" in qualifier.upper().replace("|", " ").split()


def is_zero(frequency: str) -> bool:
    return _ZERO.fullmatch(frequency) is not None


def _tab_rows(text: TextFile, comment_mark: str) -> Iterator[Row]:
    """Yield the cells of each line. A row never spans lines, whatever quote marks it has."""
    for number, line in enumerate(text.lines(), 1):
        if line.strip() and not line.lstrip(' "').startswith(comment_mark):
            yield number, split_line(line, "\t")


def _texts(cells: Iterable[object]) -> list[str]:
    return [str(cell).strip() for cell in cells]


def _require(origin: Origin, place: int, is_right: object, column: str, cell: str, expected: str) -> None:
    if not is_right:
        raise origin.error(f"{column} is {brief(cell)}, but must be {expected}", place)


# GAF


def is_gaf(text: TextFile) -> bool:
    """Return whether a file says that it is GAF or one of its companions, or has a row of GAF first."""
    if text.extension == ".gaf" or _GAF_HEADER.search(text.head):
        return True
    _, first_cells = next(_tab_rows(text, "!"), (0, []))
    return is_gaf_row(_texts(first_cells))


def is_gaf_row(cells: Sequence[str]) -> bool:
    return len(cells) >= _REQUIRED_GAF_COLUMNS and cells[4].startswith("GO:") and cells[8] in _GO_ASPECTS


def read_gaf(text: TextFile) -> Records:
    header = _GAF_HEADER.search(text.head)
    if header and (header[1].lower() != "gaf" or not header[2].startswith(("1", "2"))):
        raise text.error(f"this is {header[1].upper()} {header[2]}; download the same annotations as GAF 2")
    return Records(text, gaf_records(text, _tab_rows(text, "!")), Counter())


def gaf_records(origin: Origin, rows: Iterable[Row]) -> Iterator[Record]:
    first_source_of: dict[str, tuple[str, str]] = {}
    for place, row in rows:
        cells = _texts(row)
        if len(cells) < _REQUIRED_GAF_COLUMNS or any(cells[_GAF_COLUMNS:]):
            raise origin.error(f"a row of GAF has {_GAF_COLUMNS} cells with tabs between them, not {len(cells)}", place)
        database, item, symbol, qualifier, term, _, evidence, _, aspect = cells[:9]
        _require(origin, place, item, "column 2", item, "the id of a gene product")
        _require(origin, place, _GAF_TERM.fullmatch(term), "column 5", term, "an id such as GO:0003993")
        _require(origin, place, evidence.isalpha(), "column 7", evidence, "an evidence code such as IMP")
        is_aspect = aspect in _GO_ASPECTS or (len(aspect) == 1 and not term.startswith("GO:"))
        _require(origin, place, is_aspect, "column 9", aspect, "the aspect P, F or C")
        first_database, first_symbol = first_source_of.setdefault(item, (database, symbol))
        if database != first_database and symbol != first_symbol:
            raise origin.error(
                f"{brief(item)} is the id of {brief(first_symbol)} in {brief(first_database)}, and of {brief(symbol)} "
                f"in {brief(database)}; read each database's rows apart",
                place,
            )

        denial = None
        if is_negation(qualifier):
            denial = NEGATED
        elif evidence.upper() == "ND":
            denial = NO_DATA
        yield Record(place, item, [term], symbol, aspect, denial)


# HPOA


def is_hpoa_header(cells: Iterable[str]) -> bool:
    """Return whether a row has the format's headings, as they are spelt now or were before 2023."""
    return set(map(plain_name, cells)).issuperset(_HPOA_COLUMNS)


def hpoa_records(table: Table) -> Iterator[Record]:
    origin = table.origin
    columns = [table.names.index(name) for name in _HPOA_COLUMNS]
    for place, cells in table.select(columns):
        item, label, qualifier, term, frequency, aspect = _texts(cells)
        _require(origin, place, item, "database_id", item, "the id of a disease")
        _require(origin, place, qualifier.upper() in ("", "NOT"), "qualifier", qualifier, "NOT, or empty")
        _require(origin, place, _HPO_TERM.fullmatch(term), "hpo_id", term, "an id such as HP:0001250")
        expected = "a count such as 7/13, a percentage, a term from HP:0040280 to HP:0040285, or empty"
        _require(origin, place, _FREQUENCY.fullmatch(frequency), "frequency", frequency, expected)
        _require(origin, place, aspect in _HPO_ASPECTS, "aspect", aspect, "P, I, C, M or H")

        denial = None
        if qualifier:
            denial = NEGATED
        elif is_zero(frequency):
            denial = ZERO_FREQUENCY
        yield Record(place, item, [term], label, aspect, denial)


# GMT


def is_gmt_row(cells: Sequence[str]) -> bool:
    """Return whether a row has one of the two descriptions that the format gives a meaning to."""
    return len(cells) > 2 and re.fullmatch(r"na|https?://\S+", cells[1], re.IGNORECASE) is not None


def read_gmt(text: TextFile) -> Records:

    return Records(text, gmt_records(text, _tab_rows(text, "# ")), Counter())


def gmt_records(origin: Origin, rows: Iterable[Row]) -> Iterator[Record]:
    place_of: dict[str, int] = {}
    for place, row in rows:
        cells = _texts(map(tidy, row))
        if len(cells) < 2 or not cells[0]:
            raise origin.error("a row of GMT has a name, a description and then terms, with tabs between them", place)
        name, description, *terms = cells
        if place_of.setdefault(name, place) != place:
            message = f"{brief(name)} is the name of {origin.unit} {place_of[name]} too, and GMT allows no repeats"
            raise origin.error(message, place)
        label = "" if is_gmt_row(cells) else description
        yield Record(place, name, list(filter(None, terms)), label)
