"""What can be a key, and keys that are probably not what their user meant."""

import contextlib
import re
import warnings
from collections.abc import Container, Hashable, Iterable
from typing import Any

from .checks import brief

Key = Hashable


def key_text(key: Key) -> str:
    return key.decode(errors="backslashreplace") if isinstance(key, bytes) else str(key)


def is_missing(value: Any) -> bool:
    """None, or any library's NaN, NaT or NA: none of those equals itself."""
    try:
        return value is None or bool(value != value)
    except (TypeError, ArithmeticError):
        return True


def twin_of(key: Any, known: Container[Key]) -> Key | None:
    """A known key of another type that is written alike, as 1 and "1" are."""
    text = key_text(int(key) if isinstance(key, float) and key.is_integer() else key)
    forms: list[Key] = [text, text.encode(errors="replace")]
    with contextlib.suppress(ValueError):
        forms.append(float(text) if re.fullmatch(r"-?\d+\.\d*[1-9]", text) else int(text))
    return next((form for form in forms if form in known and form != key), None)


def warn_of_twins(keys: Iterable[Any], known: Container[Key], effect: str, stacklevel: int) -> None:
    for key in keys:
        if (twin := twin_of(key, known)) is not None:
            types = f"{type(key).__name__} and {type(twin).__name__}"
            message = f"{brief(key)} and {brief(twin)} are different keys, of the types {types}, so {effect}"
            warnings.warn(f"{message}; give all keys one type", stacklevel=stacklevel + 1)
            return
