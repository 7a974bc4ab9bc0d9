"""The `gensim-hyperbolic` command: it parses, calls and prints. Each module adds its commands in `register`."""

import argparse
import logging
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from .. import __version__
from . import ask, evaluate, export, plot, train, words
from .console import printable

_PROGRAM = "gensim-hyperbolic"
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)  # or a new flag could break a script's abbreviation

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {printable(message)} (see --help)\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog=_PROGRAM, description="Embed hierarchies in hyperbolic space.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for module in (train, words, ask, evaluate, export, plot):
        module.register(commands)
    for command in commands.choices.values():
        command.add_argument("-v", "--verbose", action="store_true", help="log progress")
    return parser


def _say(kind: str, message: Any) -> None:
    print(f"{_PROGRAM}: {kind}: {printable(message)}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if arguments.verbose:
        logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say("warning", message)
            arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        _say("error", "interrupted")
        return _INTERRUPTED
    except (ValueError, KeyError, OSError, ImportError, NotImplementedError, MemoryError) as error:
        _say("error", str(error) or type(error).__name__)
        return 1
    return 0
