"""Checks of users' arguments, and the wording that errors share.

Each check takes an argument's name and its value. It returns the value as a plain Python type,
or raises a `ValueError` that names the argument.
"""

import difflib
import math
import reprlib
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import TypeVar

import numpy as np

Choice = TypeVar("Choice", bound=str)

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = 80
_BRIEF.maxother = 80

_MOST_MATCHES = 5
_MOST_COMPLETIONS = 3
# difflib is slow, so it compares only so many names, and only so many characters of the text.
_MOST_COMPARED = 2000
_LONGEST_COMPARED = 200


def brief(value: object) -> str:
    """Return a repr that is short whatever the value, so that errors never dump their input."""
    return _BRIEF.repr(value)


def whole_number(name: str, value: object, least: int, most: float = math.inf) -> int:
    """Check an integer from `least` to `most`, both included."""
    if isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most:
        return int(value)
    allowed = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
    raise ValueError(f"{name} must be a whole number {allowed}, not {brief(value)}")


def number_between(name: str, value: object, low: float, high: float) -> float:
    """Check a number between `low` and `high`, both excluded."""
    if isinstance(value, Real) and not isinstance(value, bool) and low < float(value) < high:
        return float(value)
    raise ValueError(f"{name} must be a number above {low:g} and below {high:g}, not {brief(value)}")


def one_of(name: str, value: object, choices: Collection[Choice]) -> Choice:
    """Check a string that must be among `choices`."""
    for choice in choices:
        if isinstance(value, str) and value == choice:
            return choice
    allowed = ", ".join(repr(choice) for choice in choices)
    raise ValueError(f"{name} must be one of {allowed}, not {brief(value)}")


def flag(name: str, value: object) -> bool:
    """Check a truth value, which may also be given as 0 or 1."""
    if isinstance(value, Integral | np.bool_) and value in (0, 1):
        return bool(value)
    raise ValueError(f"{name} must be True or False, not {brief(value)}")


def float_type(dtype: object) -> np.dtype[np.floating]:
    """Check the argument `dtype`, which must stand for float32 or float64."""
    for allowed in (np.dtype(np.float32), np.dtype(np.float64)):
        if allowed == dtype:
            return allowed
    raise ValueError(f"dtype must be numpy.float64 or numpy.float32, not {brief(dtype)}")


def near_matches(text: str, names: Iterable[object]) -> list[str]:
    """Return up to five names that extend or resemble `text`, in any letter case."""
    wanted = text.casefold()[:_LONGEST_COMPARED]
    candidates = _names_that_begin_alike(wanted, names)

    completions = [name for name in candidates if wanted and name.startswith(wanted)]
    completions.sort(key=lambda name: (len(name), name))

    def unlikeness(name: str) -> tuple[bool, int]:
        return name[:3] != wanted[:3], abs(len(name) - len(wanted))

    likeliest = sorted(candidates, key=unlikeness)[:_MOST_COMPARED]
    similar = difflib.get_close_matches(wanted, likeliest, n=_MOST_MATCHES, cutoff=0.7)

    matches = dict.fromkeys(completions[:_MOST_COMPLETIONS] + similar)
    return [candidates[name] for name in matches][:_MOST_MATCHES]


def _names_that_begin_alike(wanted: str, names: Iterable[object]) -> dict[str, str]:
    """Return the names that share the text's first letter or its next two, by their folded case."""
    alike = {}
    for name in names:
        if isinstance(name, str):
            folded = name.casefold()
            if folded[:1] == wanted[:1] or folded[1:3] == wanted[1:3]:
                alike[folded] = name
    return alike


def did_you_mean(matches: Iterable[object]) -> str:
    """Return the end of a message that suggests these matches, or "" if there are none."""
    listed = ", ".join(brief(match) for match in matches)
    return f"; did you mean {listed}?" if listed else ""
