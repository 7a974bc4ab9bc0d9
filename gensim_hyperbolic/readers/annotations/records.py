"""The rows of any source of annotations, and the mapping that they add up to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...core.checks import brief
from ...core.keys import Key
from ..origin import Origin

# The reasons for which a row is no annotation.
NEGATED = "negated"
NO_DATA = "no data (ND)"
ZERO_FREQUENCY = "zero frequency"
_OTHER_ASPECT = "other aspects"
_NO_TERM = "rows without a term"
_REPEAT = "repeats"


class Annotations(dict[Key, list[Key]]):
    """A dict from each item's name to the list of its terms, both in the order of the source.

    `read_annotations` returns one. No list of terms is empty, and none has repeats.

    Attributes:
        labels: The readable name of each item that has one, such as a disease's name or a gene's symbol.
        dropped: How many things the reader left out, by reason.
    """

    def __init__(self, terms: Iterable[tuple[Key, list[Key]]] = ()) -> None:
        super().__init__(terms)
        self.labels: dict[Key, str] = {}
        self.dropped: dict[str, int] = {}


class Record(NamedTuple):
    """One row of a source."""

    place: int
    item: Key
    terms: Sequence[Key]
    label: str = ""
    aspect: str | None = None  # None if the source has no aspects
    denial: str | None = None  # the reason for which the row is no annotation


class Records(NamedTuple):
    """The rows of a source, which can be read once."""

    origin: Origin
    rows: Iterable[Record]
    dropped: Counter[str]  # what the container left out, which is known once the rows are read


def gather(records: Records, aspects: Sequence[str] | None) -> Annotations:
    """Return the annotations that have one of these aspects, or any. Raise if there are none."""
    terms_of: dict[Key, dict[Key, None]] = {}  # a dict keeps its order, as a set does not
    labels: dict[Key, str] = {}
    dropped: Counter[str] = Counter()
    seen_aspects = set()
    for row in records.rows:
        seen_aspects.add(row.aspect)
        if row.denial is not None:
            dropped[row.denial] += 1
        elif aspects is not None and row.aspect not in aspects:
            dropped[_OTHER_ASPECT] += 1
        elif not row.terms:
            dropped[_NO_TERM] += 1
        else:
            terms = terms_of.setdefault(row.item, {})
            for term in row.terms:
                dropped[_REPEAT] += term in terms
                terms[term] = None
            if row.label:
                labels.setdefault(row.item, row.label)
    if aspects is not None and seen_aspects:
        _check_aspects(records.origin, aspects, seen_aspects)

    annotations = Annotations((item, list(terms)) for item, terms in terms_of.items())
    annotations.labels = labels
    annotations.dropped = dict(dropped + records.dropped)  # the sum has no counts of 0
    if not annotations:
        raise records.origin.error(f"there are no annotations in it{left_out_note(annotations)}")
    return annotations


def _check_aspects(origin: Origin, aspects: Sequence[str], seen: set[str | None]) -> None:
    if None in seen:
        raise origin.error("it has no column 'aspect', so aspect= (--aspect) does not apply")
    for aspect in aspects:
        if aspect not in seen:
            raise origin.error(
                f"no row has the aspect {brief(aspect)}; its aspects are {brief(sorted(map(str, seen)))}"
            )


def left_out_note(annotations: Annotations) -> str:
    """Return the counts of what was left out, in brackets, to end a message with."""
    counts = "; ".join(f"{reason}: {count:,}" for reason, count in annotations.dropped.items())
    return f" (left out {counts})" if counts else ""
