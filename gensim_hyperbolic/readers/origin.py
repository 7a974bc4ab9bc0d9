"""Where input came from, and how messages about it are worded."""

import warnings

_FLAGS = {"relations": "--relation", "header": "--header/--no-header"}


class Origin:
    """A file, a sheet or an object, whose places are counted in lines, rows or records."""

    def __init__(self, name: str, unit: str = "row") -> None:
        self.name, self.unit = name, unit

    def error(self, message: str, place: int | None = None) -> ValueError:
        return ValueError(self._placed(message, place))

    def warn(self, message: str, place: int | None = None) -> None:
        warnings.warn(self._placed(message, place), stacklevel=2)

    def _placed(self, message: str, place: int | None) -> str:
        return f"{self.name}, {self.unit} {place}: {message}" if place else f"{self.name}: {message}"


def both_names(option: str) -> str:
    """An option as Python and the command spell it."""
    return f"{option}= ({_FLAGS.get(option, f'--{option}')})"
