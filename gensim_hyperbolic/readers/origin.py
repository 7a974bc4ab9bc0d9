"""Where input came from, and how messages about it are worded."""

import warnings
from collections.abc import Mapping, Sequence

_FLAGS = {"relations": "--relation", "header": "--header/--no-header"}


class Unclear(ValueError):
    """A source that may be read with other options.

    Each of `guesses` is tried on the whole source, the likeliest first, and the user is shown the first that works.
    """

    def __init__(self, message: str, guesses: Sequence[Mapping[str, object]] = ()) -> None:
        super().__init__(message)
        self.guesses = guesses


class Origin:
    """A file, a sheet or an object, whose places are counted in lines, rows or records."""

    def __init__(self, name: str, unit: str = "row") -> None:
        self.name, self.unit = name, unit

    def error(self, message: str, place: int | None = None) -> ValueError:
        return ValueError(self._placed(message, place))

    def unclear(self, message: str, guesses: Sequence[Mapping[str, object]], place: int | None = None) -> Unclear:
        return Unclear(self._placed(message, place), guesses)

    def warn(self, message: str, place: int | None = None) -> None:
        warnings.warn(self._placed(message, place), stacklevel=2)

    def _placed(self, message: str, place: int | None) -> str:
        return f"{self.name}, {self.unit} {place}: {message}" if place else f"{self.name}: {message}"


def both_names(option: str) -> str:
    """An option as Python and the command spell it."""
    return f"{option}= ({_FLAGS.get(option, f'--{option}')})"
