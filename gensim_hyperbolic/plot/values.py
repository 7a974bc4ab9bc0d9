"""Reads the argument `color`: finds the node of each key, and tells numbers from classes."""

import enum
import re
import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, Protocol

import numpy as np

from ..core.checks import brief
from ..core.keys import Key, is_missing, key_text
from ..keyedvectors import as_vectors
from .key_finder import KeyFinder
from .scene import Scene

_SHOWN_UNKNOWN = 3  # each costs a search for near keys


class KeyedValues(Protocol):
    """A mapping, or a pandas Series."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


@dataclass(frozen=True)
class NodeValues:
    """The user's value for each drawn node that has one.

    Attributes:
        title: What the values are, or "".
        classes: The classes in the order of the legend, or None if the values are numbers.
        is_ordered: Whether the classes are grades, such as mild and severe.
        unknown_count: How many values were left out, as their keys name no node.
    """

    by_node: dict[int, Any]
    title: str
    classes: list[Hashable] | None
    is_ordered: bool
    unknown_count: int


def read_values(kv: object, scene: Scene, color: KeyedValues | None) -> NodeValues | None:
    """Read the argument `color`. `kv` may have nodes that the scene does not draw."""
    if color is None:
        return None
    if hasattr(color, "columns"):
        raise ValueError("color takes one column of a table, as in table.set_index('key')['value']")
    if not callable(getattr(color, "items", None)):
        raise ValueError(f"color must be a mapping or a Series from keys to numbers or classes, not {brief(color)}")

    entries = [(name, value) for name, value in color.items() if not _is_blank(value)]
    dtype = getattr(color, "dtype", None)
    categories = getattr(dtype, "categories", None)
    are_numbers = categories is None and _are_numbers(entries)
    finder = KeyFinder(as_vectors(kv), scene.kv)  # the second also has the labels that came with the relations
    by_node, unknown_count = _values_by_node(finder, scene, entries)

    title = getattr(color, "name", None)
    if not isinstance(title, str):  # a table without headings has numbers for them
        title = ""
    present = set(by_node.values())
    if are_numbers:
        classes = None
    elif categories is None:
        classes = list(dict.fromkeys(by_node.values()))
        classes.sort(key=_natural_order)
    else:
        classes = [category for category in categories if category in present]
    return NodeValues(by_node, title, classes, bool(getattr(dtype, "ordered", False)), unknown_count)


def _is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return isinstance(value, Hashable) and is_missing(value)


def _are_numbers(entries: list[tuple[Key, Any]]) -> bool:
    """Return True for numbers and False for classes, and refuse anything else."""
    numbers = []
    classes = []
    for name, value in entries:
        if isinstance(value, str | bytes | bool | np.bool_ | enum.Enum):
            classes.append((name, value))
        elif isinstance(value, Real | Decimal) and not isinstance(value, np.timedelta64):
            numbers.append((name, value))
        else:
            raise ValueError(f"color gives {brief(name)} the value {brief(value)}, which is no number and no class")
    if numbers and classes:
        examples = [f"{brief(value)} for {brief(name)}" for name, value in (numbers[0], classes[0])]
        raise ValueError(
            f"color mixes numbers and classes, such as {' and '.join(examples)}; "
            "give None for a missing number, or make every class a string"
        )
    return bool(numbers)


def _natural_order(value: object) -> list[tuple[str, int]]:
    """Sort "type 2" before "type 10"."""
    parts = re.findall(r"(\D*)(\d{0,18})", key_text(value).casefold())
    return [(letters, int(digits or -1)) for letters, digits in parts]


def _values_by_node(finder: KeyFinder, scene: Scene, entries: list[tuple[Key, Any]]) -> tuple[dict[int, Any], int]:
    """Return the values of the drawn nodes, and the number of names that stand for no key."""
    by_node: dict[int, Any] = {}
    first_names: dict[int, Key] = {}
    known = set()
    unknown = []
    for name, value in entries:
        keys = finder.keys_named(name)
        if not keys:
            unknown.append(name)
            continue
        known.add(name)
        nodes = [scene.kv.key_to_index[key] for key in keys if key in scene.kv.key_to_index]
        for node in nodes:
            first_name = first_names.setdefault(node, name)
            first_value = by_node.setdefault(node, value)
            if first_value != value:
                raise _conflict(first_name, first_value, name, value)

    unknown = list(dict.fromkeys(unknown))
    share = f"{len(unknown):,} of the {len(known) + len(unknown):,} keys of color name no node"
    if len(unknown) > len(known):
        reasons = [finder.why_unknown(name) for name in unknown[:_SHOWN_UNKNOWN]]
        raise ValueError(f"{share}: {' '.join(reasons)}")
    if not by_node:
        raise ValueError("color has no value for any node that is drawn")
    if unknown:
        warnings.warn(f"{share}, and are left out: {brief(unknown)}", stacklevel=4)
    return by_node, len(unknown)


def _conflict(first_name: Key, first_value: object, name: Key, value: object) -> ValueError:
    values = f"{brief(first_value)} and {brief(value)}"
    if first_name == name:
        return ValueError(
            f"color gives {brief(name)} several values, such as {values}; combine them first, "
            "as series.groupby(level=0).mean() does"
        )
    return ValueError(f"{brief(first_name)} and {brief(name)} name the same node, but color gives them {values}")
