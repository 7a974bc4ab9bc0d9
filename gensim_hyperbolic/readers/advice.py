"""Tries the guesses of an error on the whole source, and words the call that worked."""

import shlex
from collections.abc import Callable

from ..core.relations import Relations
from .options import as_list
from .origin import Options, Unclear
from .soundness import count_roots_and_leaves

_MOST_TRIALS = 12  # each may read a large file; a sheet, a shape, a header and a filter take four


def with_advice(error: Unclear, options: Options, read: Callable[[Options], Relations]) -> ValueError:
    """Return the error, ending with the first call that reads the source. A guess that fails may make others."""
    waiting = [_merged(options, guess) for guess in error.guesses]
    tried = [options]
    obstacle = ""
    while waiting and len(tried) <= _MOST_TRIALS:
        trial = waiting.pop(0)
        if trial in tried:
            continue
        tried.append(trial)
        try:
            return ValueError(f"{error}. {_working_call(trial, read(trial))}")
        except ValueError as failure:
            guesses = failure.guesses if isinstance(failure, Unclear) else []
            waiting[:0] = [_merged(trial, guess) for guess in guesses]
            if not obstacle and not guesses and str(failure) != str(error):
                obstacle = f". With {_arguments(trial)}, it fails too: {failure}"
    return ValueError(f"{error}{obstacle}")


def _merged(options: Options, guess: Options) -> Options:
    merged = {**options, **guess}
    if "where" in options and "where" in guess:
        merged["where"] = {**options["where"], **guess["where"]}
    return merged


def _working_call(options: Options, relations: Relations) -> str:
    roots, _ = count_roots_and_leaves(relations)
    counts = f"{_count(len(relations.nodes), 'node')}, {_count(len(relations), 'pair')} and {_count(roots, 'root')}"
    flags = shlex.join(word for name, value in options.items() for word in _flags(name, value))
    return f"This call gives {counts}: read_relations(..., {_arguments(options)}), or {flags}"


def _count(number: int, thing: str) -> str:
    return f"1 {thing}" if number == 1 else f"{number:,} {thing}s"


def _arguments(options: Options) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())


def _flags(name: str, value: object) -> list[str]:
    """Return an option as the command takes it."""
    if isinstance(value, bool):
        return [f"--{name}" if value else f"--no-{name}"]
    if isinstance(value, dict):
        choices = [f"{column}={one}" for column, values in value.items() for one in as_list(values)]
        return [word for choice in choices for word in ("--where", choice)]
    if name == "relations":
        return [word for one in as_list(value) for word in ("--relation", str(one))]
    if str(value).startswith("-"):
        return [f"--{name}={value}"]
    return [f"--{name}", *map(str, as_list(value))]
