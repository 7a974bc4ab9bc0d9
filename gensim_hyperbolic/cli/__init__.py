"""The `gensim-hyperbolic` command: it parses, calls and prints. Each module adds its commands in `register`."""

import argparse
import contextlib
import logging
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from .. import __version__
from ..core.files import descriptor_of
from . import ask, evaluate, export, place, plot, train, update, words
from .console import PROGRAM, ForgivingStream, printable, say

_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)  # or a new flag could break a script's abbreviation

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {printable(message)} (see --help)\n")


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of the whole command, with a subparser for each subcommand."""
    parser = _Parser(prog=PROGRAM, description="Embed hierarchies in hyperbolic space.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for module in (train, update, words, ask, place, evaluate, export, plot):
        module.register(commands)
    for command in commands.choices.values():
        command.add_argument("-v", "--verbose", action="store_true", help="log progress")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    output = ForgivingStream(sys.stdout)
    with contextlib.redirect_stderr(ForgivingStream(sys.stderr)), contextlib.redirect_stdout(output):
        arguments = build_parser().parse_args(argv)
        if arguments.verbose:
            logging.basicConfig(level=logging.INFO, format="%(message)s")
        written = filter(None, (vars(arguments).get(name) for name in ("output", "held_out", "changes", "save")))
        try:
            # Where a file goes to stdout, what is said about it must not.
            with (
                warnings.catch_warnings(),
                contextlib.redirect_stdout(sys.stderr if 1 in map(descriptor_of, written) else output),
            ):
                warnings.showwarning = lambda message, *_, **__: say("warning", message)
                arguments.run(arguments)
            output.flush()
            if output.error:
                raise output.error
        except BrokenPipeError:
            return _PIPE_CLOSED
        except KeyboardInterrupt:
            say("error", "interrupted")
            return _INTERRUPTED
        except (ValueError, KeyError, OSError, ImportError, NotImplementedError, MemoryError) as error:
            say("error", str(error) or type(error).__name__)
            return 1
    return 0
