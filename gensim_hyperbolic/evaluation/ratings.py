"""Reads ratings of how far one word is a type of another, as HyperLex gives them."""

import csv
import math
from collections.abc import Iterable
from typing import NamedTuple

import smart_open

from ..core.aliases import FilePath
from ..core.checks import brief
from ..core.files import naming_damage, openable, shown_name

Triple = tuple[str, str, float]  # two words and their score

_COLUMNS = ("WORD1", "WORD2", "AVG_SCORE")


class Rating(NamedTuple):
    """The degree to which the first word is a type of the second."""

    first: str
    second: str
    pos: str | None  # their part of speech, in lower case, if it is known
    score: float


class _Line(NamedTuple):
    number: int
    text: str


def ratings_from_triples(triples: Iterable[Triple]) -> list[Rating]:
    """Return the ratings in some (word, word, score) triples."""
    ratings = []
    for number, triple in enumerate(triples, start=1):
        try:
            first, second, score = triple
            ratings.append(_checked_rating(first, second, score))
        except (TypeError, ValueError):
            raise ValueError(f"row {number} is not (word, word, score): {brief(triple)}") from None
    return ratings


def read_ratings(path: FilePath) -> list[Rating]:
    """Return the ratings in a table. Lines above its header are skipped."""
    name = shown_name(path)
    lines = _read_lines(path)
    header_position = _find_header(lines, name)
    header = lines[header_position].text
    delimiter = _find_delimiter(header)
    columns = [cell.upper() for cell in _split(header, delimiter)]

    ratings = []
    for number, text in lines[header_position + 1 :]:
        try:
            row = dict(zip(columns, _split(text, delimiter), strict=False))
            ratings.append(_checked_rating(row["WORD1"], row["WORD2"], row["AVG_SCORE"], row.get("POS")))
        except (KeyError, ValueError, csv.Error):
            raise ValueError(f"{name}, line {number}: expected two words and a score, not {brief(text)}") from None
    return ratings


def _checked_rating(first: str, second: str, score: str | float, pos: str | None = None) -> Rating:
    score = float(score)
    if not math.isfinite(score) or not first or not second:
        raise ValueError("a rating needs two words and a finite score")
    return Rating(str(first), str(second), pos.lower() if pos else None, score)


def _read_lines(path: FilePath) -> list[_Line]:
    """Return the lines that hold more than delimiters."""
    lines = []
    try:
        with naming_damage(path), smart_open.open(openable(path), encoding="utf-8-sig") as file:
            for number, text in enumerate(file, start=1):
                if text.strip(",;\t\r\n "):
                    lines.append(_Line(number, text.strip("\r\n ")))
    except UnicodeDecodeError:
        raise ValueError(f"{shown_name(path)} is not UTF-8 text") from None
    return lines


def _find_header(lines: list[_Line], name: str) -> int:
    for position, line in enumerate(lines):
        if all(column in line.text.upper() for column in _COLUMNS):
            return position
    raise ValueError(f"{name} has no header with the columns {', '.join(_COLUMNS)}")


def _find_delimiter(header: str) -> str:
    for delimiter in ("\t", ";", ","):
        if delimiter in header:
            return delimiter
    return " "  # as in the published file


def _split(text: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]
