"""What can be a key, and keys that are probably not what their user meant."""

import contextlib
import re
from collections.abc import Container, Hashable, Iterable

from .checks import brief

Key = Hashable


def key_text(key: Key) -> str:
    """Return a key as it is written in files and pictures."""
    if isinstance(key, bytes):
        return key.decode(errors="backslashreplace")
    return str(key)


def is_missing(value: object) -> bool:
    """Return whether a value is None, or any library's NaN, NaT or NA."""
    if value is None:
        return True
    try:
        return bool(value != value)  # no such value equals itself
    except (TypeError, ArithmeticError):  # pandas.NA and signalling NaNs refuse the question
        return True


def lookalike_of(key: Key, known: Container[Key]) -> Key | None:
    """Return a known key of another type that is written alike, as 1 and "1" are, or None."""
    for form in _forms_written_alike(key):
        if form in known and form != key:
            return form
    return None


def _forms_written_alike(key: Key) -> list[Key]:
    """Return a key as a string, as bytes and, if it reads as one, as a number."""
    if isinstance(key, float) and key.is_integer():
        key = int(key)
    text = key_text(key)
    forms: list[Key] = [text, text.encode(errors="replace")]
    if re.fullmatch(r"-?\d+\.\d*[1-9]", text):
        forms.append(float(text))
    else:
        with contextlib.suppress(ValueError):
            forms.append(int(text))
    return forms


def refuse_lookalikes(keys: Iterable[Key], known: Container[Key]) -> None:
    """Raise ValueError if a key is written like a known key of another type, for which it was probably meant."""
    for key in keys:
        lookalike = lookalike_of(key, known)
        if lookalike is not None:
            types = f"{type(key).__name__} and {type(lookalike).__name__}"
            raise ValueError(
                f"{brief(key)} and {brief(lookalike)} are different keys, of the types {types}; give all keys one "
                "type, or a prefix if they are different nodes"
            )
