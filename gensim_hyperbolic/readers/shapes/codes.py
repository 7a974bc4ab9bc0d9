"""Codes that begin with the codes of their parents, as 01.1.1 does with 01.1."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from ...core.relations import Relations
from .. import spelling
from ..collect import collect_nodes
from ..containers.table import Row, Table
from ..headers import Choice, is_heading
from .columns import chosen_details, label_columns, with_usual_texts

LENGTH_LIMIT = 1000
RANGE_LIMIT = 1000  # each is tried for every code that has no nearer parent
_SEPARATOR = re.compile(r"[\W_]+")
_DASHED = re.compile(r"[^\W_] ?[-–—] ?[^\W_]")
_RANGE = re.compile(r"([^\W_]+(?:\.[^\W_]+)*) ?[-–—] ?([^\W_]+(?:\.[^\W_]+)*)")
_PROSE = re.compile(r"[A-Za-z]{3}\W*\s+\W*[A-Za-z]|\s\W*[A-Za-z][a-z]{2}")
_CODE = re.compile(r".*[\d._/:-].*|[A-Z]{1,8}")
_WILDCARDS = re.compile(r"[\W_]*(x+|X+|\*+)$")
_CHECK_DIGIT = re.compile(r"(?<=\d{6})-\d$")
_WIDEST_LEVEL = 4  # digits, in codes that are padded with zeros
_EXCEPTIONS = 0.01  # of the codes, which may break their list's rule
_GAPS_OF_DECIMALS = 0.2  # of the two-digit parts; ICD-10 and NACE have twice as many, and sections next to none

Ranges = dict[str, tuple[str, str]]  # the ends of each


def read_codes(
    table: Table, code: Choice, label: Choice = None, weight: Choice = None, length: Choice = None
) -> Relations:
    column = table.column("code", code)
    details = chosen_details(table, label, weight, length)
    details = with_usual_texts(table, details, [column], label, _usual_labels(table, column))
    rows = []
    for number, (cell, _, *others) in table.select([column, column, *details.values()]):
        key = spelling.tidy(cell)
        if len(str(key)) > LENGTH_LIMIT:
            raise table.origin.error(f"a code may have at most {LENGTH_LIMIT:,} characters", number)
        if key == "" or _PROSE.search(str(key)):  # a note among the codes would make a space their separator
            table.dropped["rows without a code"] += 1
        else:
            rows.append((number, key, others))
    if not _look_like_codes(table.sampled(column)):
        raise table.origin.error("code= (--code) names a column of words, and not of codes such as 01.1 or A01")

    digits = spelling.whole_column({str(key) for _, key, _ in rows})
    key_of = {digits.get(str(key), str(key)): key for _, key, _ in rows}
    if len(_ranges_among(key_of)) > RANGE_LIMIT:
        raise table.origin.error(f"at most {RANGE_LIMIT:,} codes may be ranges")
    parent_of = {key_of[text]: key_of[parent] for text, parent in parents_of(list(key_of)).items()}
    linked = len({*parent_of, *parent_of.values()})
    if 2 * linked < len(key_of) or not linked:
        raise table.origin.error(f"only {linked:,} of the {len(key_of):,} codes begin another, or begin with another")

    links: list[Row] = [(number, [key, parent_of.get(key, ""), *others]) for number, key, others in rows]
    return collect_nodes(table.origin, links, list(details), table.dropped)


def _usual_labels(table: Table, column: int) -> list[int]:
    """Return the columns that may label the codes, the best first."""
    headed = [at for at, heading in enumerate(table.header) if is_heading(heading, "label")]
    others = [at for at in range(table.width) if at != column and table.sampled(at)]
    if len(others) > 1:
        others = [at for at in others if 3 * sum(" " in cell for cell in table.sampled(at)) > len(table.sample)]
    is_only_text = len(others) == 1 and not all(map(str.isdigit, table.sampled(others[0])))
    return label_columns(table, column) + headed + (others if is_only_text else [])


def _look_like_codes(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(_CODE.fullmatch(cell)) and not _PROSE.search(cell) for cell in cells) >= len(cells)


def are_codes(cells: Sequence[str]) -> bool:
    """Return whether these are codes, most of which lie under another. Row numbers such as 1 and 12 are none."""
    codes = list(dict.fromkeys(cell for cell in cells if len(cell) < 50 and not _PROSE.search(cell)))
    if 2 * len(codes) <= len(cells) or not _look_like_codes(codes) or len(_ranges_among(codes)) > RANGE_LIMIT:
        return False
    numbers = [int(code[-9:]) for code in (re.sub(r"^\D*", "", code) for code in codes) if code.isdecimal()]
    is_counting = len(set(numbers)) == len(codes) and max(numbers) - min(numbers) < 2 * len(numbers)
    return not is_counting and 2 * len(parents_of(codes)) >= len(codes)


def parents_of(codes: Sequence[str]) -> dict[str, str]:
    """Return the parent of each code that has one. The codes are in the order of their file."""
    if len(set(map(len, codes))) == 1 and any(re.search(r"\d.*(x|XX|\*)$", code) for code in codes):
        parents = _by_wildcards(codes)
    elif _are_padded(codes):
        parents = _by_padding(codes)
    else:
        parents = _by_beginnings(codes)
    return _under_headings(codes, parents)


def _by_wildcards(codes: Sequence[str]) -> dict[str, str]:
    """A code's parent has the longest stem that begins its own. That of 88Axx is 88A."""
    stem_of = {code: _WILDCARDS.sub("", code) for code in codes}
    code_of = {stem: code for code, stem in reversed(stem_of.items())}
    parents = {}
    for code, stem in stem_of.items():
        for cut in range(len(stem)):
            if stem[:cut] in code_of:
                parents[code] = code_of[stem[:cut]]
    return parents


def _are_padded(codes: Collection[str]) -> bool:
    """Return whether all codes have one form, such as 11-1000, so that none can begin another."""
    forms = {re.sub(r"\d", "0", code) for code in codes}
    return len(forms) == 1 and bool(re.fullmatch(r"[-. 0]+", forms.pop()))


def _by_padding(codes: Sequence[str]) -> dict[str, str]:
    """A code's parent has zeros in place of its last level. If there is no such code, it has more zeros."""
    code_of = {re.sub(r"\D", "", _CHECK_DIGIT.sub("", code)): code for code in codes}
    cuts = _level_cuts(code_of)
    parents = {}
    for digits, code in code_of.items():
        kept = max((cut for cut in cuts if digits[cut:].strip("0")), default=0)
        for cut in range(cuts[0], kept + 1):
            above = digits[:cut].ljust(len(digits), "0")
            if above in code_of:
                parents[code] = code_of[above]
    return parents


def _level_cuts(code_of: dict[str, str]) -> list[int]:
    """Return where each level ends among the digits. The levels are the narrowest that no code skips."""
    digits, code = next(iter(code_of.items()))
    top = len(_SEPARATOR.split(code)[0]) % len(digits)  # as in 11-1000, or 0 if no separator shows it
    firsts = range(1, max(2, min(len(number.rstrip("0")) for number in code_of)) + 1)
    if _CHECK_DIGIT.search(code):
        firsts = range(2, 3)  # the EU's procurement vocabulary
    for step, first in itertools.product(range(1, _WIDEST_LEVEL + 1), firsts):
        cuts = sorted({top, *range(top + first, len(digits) + 1, step)} - {0})
        if len(digits) in cuts and sum(_skips_a_level(one, cuts) for one in code_of) <= _EXCEPTIONS * len(code_of):
            return cuts
    return [len(digits)]


def _skips_a_level(digits: str, cuts: Sequence[int]) -> bool:
    are_filled = [bool(digits[start:stop].strip("0")) for start, stop in itertools.pairwise([0, *cuts])]
    return are_filled != sorted(are_filled, reverse=True)


def _by_beginnings(codes: Sequence[str]) -> dict[str, str]:
    """A code's parent is the longest other that begins it. A range counts as each code within it."""
    ranges = _ranges_among(codes)
    plain = [code for code in codes if code not in ranges]
    code_of = {re.sub(r"(?<![\W_])[\W_]+$", "", code): code for code in reversed(plain)}  # 1. begins 1.1
    is_separated = any(map(_SEPARATOR.search, plain))
    is_decimal = is_separated and _are_decimal(code_of)
    # Of the ranges that hold one code, the narrowest starts last and ends first.
    ranges_by_width = defaultdict(list)
    by_end = sorted(ranges, key=lambda code: ranges[code][1])
    for code in sorted(by_end, key=lambda code: ranges[code][0], reverse=True):
        ranges_by_width[len(ranges[code][0])].append(code)

    def above(code: str) -> Iterator[str]:
        low, high = ranges.get(code, (code, code))
        cuts: Sequence[int] = range(1, len(low))
        if is_separated and not is_decimal:
            cuts = [mark.start() for mark in _SEPARATOR.finditer(low)]
        for cut in [len(low), *reversed(cuts)]:
            if cut < len(low) and low[:cut] == high[:cut] and low[:cut] in code_of:
                yield code_of[low[:cut]]
            for other in ranges_by_width.get(cut, ()):
                if ranges[other][0] <= low[:cut] and high[:cut] <= ranges[other][1]:
                    yield other

    parents = {code: next((other for other in above(code) if other != code), "") for code in codes}
    return {code: parent for code, parent in parents.items() if parent}


def _are_decimal(codes: Collection[str]) -> bool:
    """Return whether Q70.11 lies under Q70.1. In numbered sections it does not, and there 1.11 follows 1.10."""
    extensions = [code for code in codes if re.search(r"\.\d\d$", code) and code[:-1] in codes]
    gaps = [code for code in extensions if f"{code[:-2]}{int(code[-2:]) - 1}" not in codes]
    gaps = [code for code in gaps if code[-2:] != "10" or re.match(r"[A-Z]\d\d", code)]  # an excerpt may skip to 1.10
    are_sections = any(re.match(r"[1-9]\.", code) for code in codes)
    return len(gaps) > max(_GAPS_OF_DECIMALS * len(extensions), are_sections)


def _ranges_among(codes: Collection[str]) -> Ranges:
    """If a dash is a separator in any code, as in 01-1, it is one in 01-11 too."""
    ranges = {}
    for code in filter(_DASHED.search, codes):
        found = _RANGE.fullmatch(code)
        if found is None:
            return {}
        low, high = found.groups()
        are_alike = len(low) == len(high) and low[0].isdigit() == high[0].isdigit()
        if not are_alike or low > high or (low == high and low.isdigit()):
            return {}
        ranges[code] = low, high
    return ranges


def _under_headings(codes: Sequence[str], parents: dict[str, str]) -> dict[str, str]:
    """Chapters such as IV, or sections such as C, do not begin their codes. They stand above them in the file."""
    headings = {code for code in codes if re.fullmatch(r"[A-Z]{1,5}", code)}
    following = [(code, after) for code, after in itertools.pairwise(codes) if code in headings]
    if len(headings) < 2 or 2 * sum(after.startswith(code) for code, after in following) > len(headings):
        return parents
    are_interleaved = sum(after not in headings for _, after in following) == len(headings)
    if not are_interleaved and not all(re.fullmatch("[IVX]+", heading) for heading in headings):
        return parents

    parents = {code: parent for code, parent in parents.items() if parent not in headings}  # V does not begin V01
    heading = None
    for code in codes if are_interleaved else ():
        if code in headings:
            heading = code
        elif heading is not None:
            parents.setdefault(code, heading)
    return parents
