"""Checks of users' arguments, and the wording that errors share."""

import difflib
import math
import reprlib
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 80


def brief(value: Any) -> str:
    """A repr that is short whatever the value, so that errors never dump their input."""
    return _BRIEF.repr(value)


def whole_number(name: str, value: Any, least: int, most: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        allowed = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
        raise ValueError(f"{name} must be a whole number {allowed}, not {brief(value)}")
    return int(value)


def number_between(name: str, value: Any, low: float, high: float) -> float:
    """Both ends are excluded."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low < float(value) < high:
        raise ValueError(f"{name} must be a number above {low:g} and below {high:g}, not {brief(value)}")
    return float(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {brief(value)}")
    return value


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, Integral | np.bool_) or value not in (0, 1):
        raise ValueError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def float_type(dtype: Any) -> np.dtype:
    if not any(np.dtype(allowed) == dtype for allowed in (np.float32, np.float64)):
        raise ValueError(f"dtype must be numpy.float64 or numpy.float32, not {brief(dtype)}")
    return np.dtype(dtype)


def near_matches(text: str, names: Iterable[Any]) -> list[str]:
    """Up to five names that extend or resemble `text`, in any letter case."""
    wanted = text.casefold()[:200]
    # Sharing an end with the text keeps the slow comparison to a small part of a big vocabulary.
    folded = {
        lower: name
        for name in names
        if isinstance(name, str) and ((lower := name.casefold())[:1] == wanted[:1] or lower[1:3] == wanted[1:3])
    }
    longer = sorted((name for name in folded if wanted and name.startswith(wanted)), key=lambda name: (len(name), name))
    ranked = sorted(folded, key=lambda name: (name[:3] != wanted[:3], abs(len(name) - len(wanted))))[:2000]
    found = dict.fromkeys(longer[:3] + difflib.get_close_matches(wanted, ranked, n=5, cutoff=0.7))
    return [folded[name] for name in found][:5]


def did_you_mean(matches: Iterable[Any]) -> str:
    listed = ", ".join(map(brief, matches))
    return f"; did you mean {listed}?" if listed else ""
