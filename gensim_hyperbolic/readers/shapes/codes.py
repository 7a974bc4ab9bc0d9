"""Codes that begin with the codes of their parents, as 01.1.1 does with 01.1."""

import re
from collections import defaultdict
from collections.abc import Collection

from ...core.checks import brief
from ...core.relations import Relations
from ..containers.table import Row, Table
from ..headers import Choice, is_heading, plain_name
from .columns import detail_columns, label_columns, resolve
from .links import collect

LENGTH_LIMIT = 1000
RANGE_LIMIT = 1000  # each is tried for every code that has no nearer parent
_SEPARATOR = re.compile(r"[\W_]+")
_RANGE = re.compile(r"([^\W_]+(?:\.[^\W_]+)*) ?[-–—] ?([^\W_]+(?:\.[^\W_]+)*)")
_PROSE = re.compile(r"[a-z]{3}\W*\s|\s\W*[A-Za-z][a-z]{2}")


def read_codes(
    table: Table, code: Choice, label: Choice = None, weight: Choice = None, length: Choice = None
) -> Relations:
    column = resolve(table, "code", code) or 0
    details = detail_columns(table, [column], label, weight, length, code_labels(table, column))
    rows = [(number, str(cells[0]), cells) for number, cells in table.select([column, *details])]
    has_digits = [any(map(str.isdigit, text)) for _, text, _ in rows]
    # A note among the codes would make a space their separator.
    has_notes = 2 * sum(bool(_PROSE.search(text)) for _, text, _ in rows) < len(rows) < 2 * sum(has_digits)
    row_of: dict[str, Row] = {}
    clash = None
    for number, text, cells in rows:
        if not text or (has_notes and _PROSE.search(text)):
            table.dropped["rows without a code"] += 1
        elif len(text) > LENGTH_LIMIT:
            raise table.origin.error(f"a code may have at most {LENGTH_LIMIT:,} characters", number)
        elif row_of.setdefault(text, (number, cells))[0] != number:
            table.dropped["repeated rows"] += 1
            clash = clash or (cells[1] != row_of[text][1][1] and (text, number))
    if clash:
        table.origin.warn(
            f"the code {brief(clash[0])} comes again with another label, and was read as one node; if a spreadsheet "
            "made numbers of codes such as 01 and 1.10, store them as text",
            clash[1],
        )
    if len(ranges_among(row_of)) > RANGE_LIMIT:
        raise table.origin.error(f"at most {RANGE_LIMIT:,} codes may be ranges")
    parent_of = parents_of(row_of)
    if row_of and not parent_of:
        raise table.origin.error("no relations: no code begins another, up to a separator if any code has one")
    key_of = {text: cells[0] for text, (_, cells) in row_of.items()}
    links = ((at, [key, key_of.get(parent_of.get(text, ""), ""), *rest]) for text, (at, (key, *rest)) in row_of.items())
    relations = collect(table.origin, links, table.dropped, details)
    if 2 * len(relations.nodes) < len(row_of):
        table.origin.warn(f"{len(row_of) - len(relations.nodes):,} of {len(row_of):,} codes have no parent or child")
    return relations


def code_labels(table: Table, column: int) -> list[int]:
    """The columns that may label the codes, the best first."""
    headed = [at for at, name in enumerate(table.header or ()) if is_heading(name, "label")]
    spaces = {at: sum(" " in row[at] for row in table.sample) for at in range(table.width) if at != column}
    filled = [at for at in spaces if any(row[at] for row in table.sample)]
    worded = [at for at in filled if 3 * spaces[at] > len(table.sample)]
    usual = label_columns([plain_name(name) for name in table.header or ()], column)
    return usual + headed + next((some for some in (filled, worded) if len(some) == 1), [])


def ranges_among(codes: Collection[str]) -> dict[str, tuple[str, str]]:
    """The ends of each range. If a dash is a separator in any code, as in 01-1, it is one in 01-11 too."""
    ranges = {}
    for code in filter(re.compile(r"[^\W_] ?[-–—] ?[^\W_]").search, codes):
        low, high = found.groups() if (found := _RANGE.fullmatch(code)) else ("", "_")
        if (
            len(low) != len(high)
            or low > high
            or low[0].isdigit() != high[0].isdigit()
            or (low == high and low.isdigit())
        ):
            return {}
        ranges[code] = low, high
    return ranges


def parents_of(codes: Collection[str]) -> dict[str, str]:
    """For each code that has one, the longest other that begins it. A range counts as each code within it."""
    ranges = ranges_among(codes)
    plain = [code for code in codes if code not in ranges]
    is_separated = any(map(_SEPARATOR.search, plain))
    by_stem = {re.sub(r"(?<![\W_])[\W_]+$", "", code): code for code in reversed(plain)}  # 1. begins 1.1
    by_width = defaultdict(list)
    # Of ranges that hold one code, the narrowest starts last and ends first.
    for code in sorted(
        sorted(ranges, key=lambda code: ranges[code][1]), key=lambda code: ranges[code][0], reverse=True
    ):
        by_width[len(ranges[code][0])].append(code)

    def parent(code: str, low: str, high: str) -> str | None:
        cuts = [mark.start() for mark in _SEPARATOR.finditer(low)] if is_separated else range(1, len(low))
        for cut in [len(low), *reversed(cuts)]:
            first, last = low[:cut], high[:cut]
            if first == last and cut < len(low) and by_stem.get(first, code) != code:
                return by_stem[first]
            for other in by_width.get(cut, ()):
                if other != code and ranges[other][0] <= first and last <= ranges[other][1]:
                    return other
        return None

    found = {code: parent(code, *ranges.get(code, (code, code))) for code in codes}
    return {code: above for code, above in found.items() if above}
