"""The last step of the readers whose formats have rules of their own for keys."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from ..core.checks import brief
from ..core.keys import Key
from ..core.relations import Relations, from_pairs
from .origin import Origin

Text = TypeVar("Text")  # a label, or a tuple of synonyms


def assemble(pairs: Iterable[Sequence[Key]], dropped: Mapping[str, int], **texts: Mapping[Any, object]) -> Relations:
    """Number the keys. The other arguments are read last, so a generator of pairs may still be filling them.

    `texts` are attributes of `Relations`, such as `labels`. Keys that are in no pair are removed from them.
    """
    relations = from_pairs(pairs)
    relations.dropped = {reason: count for reason, count in dropped.items() if count}
    for name, by_key in texts.items():
        setattr(relations, name, of_nodes(relations, by_key))
    return relations


def of_nodes(relations: Relations, by_key: Mapping[Key, Text]) -> dict[Key, Text]:
    """Return the texts, if not empty, of the keys that are in a pair."""
    if not by_key:
        return {}
    return {key: by_key[key] for key in relations.nodes if by_key.get(key)}


def as_number(value: Any) -> float:
    """Return a weight or a length: NaN if it is blank, and -1, which neither may be, if it is no number."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return -1.0 if str(value).strip() not in ("", "NA", "NULL") else math.nan


def measure(origin: Origin, option: str, value: object) -> float:
    """Return a weight or a length that must be given."""
    number = as_number(value)
    if not 0 <= number < math.inf:
        raise origin.error(not_a_measure(option, value))
    return number


def not_a_measure(option: str, value: object) -> str:
    return f"a {option} must be a finite number of 0 or more, not {brief(value)}"
