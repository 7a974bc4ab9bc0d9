"""Checks the options of `read_relations`, and hands each reader those that it takes."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from ..core.checks import brief, flag, one_of
from .formats import FORMATS
from .headers import plain_name
from .origin import Options, both_names

Result = TypeVar("Result")


def checked_options(arguments: Mapping[str, Any]) -> Options:
    """Return the arguments that are not at their defaults, each in one form."""
    options = {name: value for name, value in arguments.items() if value is not None}
    if options.get("encoding") == "utf-8":
        del options["encoding"]
    one_of(both_names("format"), options.get("format", "table"), FORMATS)
    for name in options.keys() & {"header", "support", "comments"}:
        options[name] = flag(name, options[name])
    for name in options.keys() & {"separator", "language"}:
        _require(name, options[name], "some text", isinstance(options[name], str) and options[name] != "")
    if "missing" in options:
        options["missing"] = str(options["missing"])
    if "relations" in options:
        names = as_list(options["relations"])
        are_names = all(isinstance(name, str) and plain_name(name) for name in names)
        _require("relations", names, "one name or more, such as 'part_of'", bool(names) and are_names)
        options["relations"] = names
    if "levels" in options:
        levels = as_list(options["levels"])
        has_enough = len(levels) + ("child" in options) > 1
        _require("levels", options["levels"], "a list of two columns or more", has_enough and None not in levels)
        options["levels"] = levels
    if "where" in options:
        where = options["where"]
        _require("where", where, "a mapping such as {'relation': 'is_a'}", isinstance(where, Mapping))
        options["where"] = {column: _one_or_list(values) for column, values in where.items()}
    return options


def _require(name: str, value: object, expected: str, is_right: bool) -> None:
    if not is_right:
        raise ValueError(f"{both_names(name)} must be {expected}, not {brief(value)}")


def _one_or_list(values: object) -> object:
    listed = as_list(values)
    return listed[0] if len(listed) == 1 else listed


def as_list(value: object) -> list[Any]:
    """Return the members of a collection, or a lone value as one."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(value)
    return [value]


def without(options: Options, *names: str) -> Options:
    return {name: value for name, value in options.items() if name not in names}


def call_with(options: Options, what: str, reader: Callable[..., Result], *subject: object) -> Result:
    """Call a reader on its subject, and refuse the options for which it has no parameter."""
    if options:
        taken = list(inspect.signature(reader).parameters)[len(subject) :]
        for name in sorted(options.keys() - taken):
            raise ValueError(f"{both_names(name)} does not apply to {what}")
    return reader(*subject, **options)
