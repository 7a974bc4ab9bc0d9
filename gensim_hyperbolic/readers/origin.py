"""Where input came from, and the errors about it."""

from collections.abc import Iterable, Mapping
from typing import Any

Options = Mapping[str, Any]  # those arguments of `read_relations` that were given

_FLAGS = {"relations": "--relation", "header": "--header/--no-header", "comments": "--comments/--no-comments"}


class Unclear(ValueError):
    """A source that may be read with other options.

    Each of `guesses` is tried on the whole source, the likeliest first, and the user is shown the first that works.
    """

    def __init__(self, message: str, guesses: Iterable[Options] = ()) -> None:
        super().__init__(message)
        self.guesses = list(guesses)


class Origin:
    """A file, a sheet or an object, whose places are counted in lines, rows or records."""

    def __init__(self, name: str, unit: str = "row") -> None:
        self.name = name
        self.unit = unit

    def error(self, message: str, place: int | None = None) -> ValueError:
        return ValueError(self._placed(message, place))

    def unclear(self, message: str, guesses: Iterable[Options] = (), place: int | None = None) -> Unclear:
        return Unclear(self._placed(message, place), guesses)

    def _placed(self, message: str, place: int | None) -> str:
        if place:
            return f"{self.name}, {self.unit} {place}: {message}"
        return f"{self.name}: {message}"


def both_names(option: str) -> str:
    """Return an option as Python and the command spell it."""
    return f"{option}= ({_FLAGS.get(option, f'--{option}')})"
