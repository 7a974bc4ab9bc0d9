"""The `gensim-hyperbolic` command.

Each module of subcommands adds them in its `register`. A subcommand only reads its arguments,
calls the library and prints. `inputs`, `outputs`, `console` and `parsing` hold what they share.
"""

import argparse
import contextlib
import logging
import sys
import warnings
from collections.abc import Sequence

from .. import __version__
from ..core.files import descriptor_of
from . import ask, evaluate, export, match, place, plot, train, update, words
from .console import PROGRAM, ForgivingStream, say
from .parsing import Parser

# A shell gives 128 plus the number of the signal, here SIGINT and SIGPIPE.
_INTERRUPTED = 130
_PIPE_CLOSED = 141

# These are shown as one line. Any other error is a bug, and keeps its traceback.
_EXPECTED_ERRORS = (ValueError, KeyError, OSError, ImportError, NotImplementedError, MemoryError)
_OUTPUT_ARGUMENTS = ("output", "held_out", "changes", "save")
_STDOUT_DESCRIPTOR = 1


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of the whole command, with a subparser for each subcommand."""
    parser: argparse.ArgumentParser = Parser(
        prog=PROGRAM,
        description="Embed hierarchies in hyperbolic space.",
        epilog="In place of a file's name, - stands for stdin or stdout. "
        "An error is one line, with the exit status 1, or 2 for wrong usage.",
    )
    parser.add_argument("--version", action="version", version=__version__, help="show the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for module in (train, update, words, ask, match, place, evaluate, export, plot):
        module.register(commands)
    for command in commands.choices.values():
        command.add_argument("-v", "--verbose", action="store_true", help="log progress to stderr")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status.

    Args:
        argv: The arguments after the program's name. By default they are those of the process.
    """
    stdout = ForgivingStream(sys.stdout)
    stderr = ForgivingStream(sys.stderr)
    with contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(stderr):
        arguments = build_parser().parse_args(argv)
        try:
            _run(arguments)
            stdout.flush()
            if stdout.error:
                raise stdout.error
        except BrokenPipeError:
            return _PIPE_CLOSED
        except KeyboardInterrupt:
            say("error", "interrupted")
            return _INTERRUPTED
        except _EXPECTED_ERRORS as error:
            say("error", str(error) or type(error).__name__)
            return 1
    return 0


def _run(arguments: argparse.Namespace) -> None:
    if arguments.verbose:
        logging.basicConfig(level=logging.INFO, format="%(message)s")
    # When a file goes to stdout, the command's report must stay out of it.
    report = sys.stderr if _writes_file_to_stdout(arguments) else sys.stdout
    with contextlib.redirect_stdout(report), warnings.catch_warnings():
        warnings.showwarning = _show_warning
        arguments.run(arguments)


def _writes_file_to_stdout(arguments: argparse.Namespace) -> bool:
    paths = [getattr(arguments, name, None) for name in _OUTPUT_ARGUMENTS]
    return any(descriptor_of(path) == _STDOUT_DESCRIPTOR for path in paths if path)


def _show_warning(message: Warning | str, *_origin: object, **_options: object) -> None:
    say("warning", message)
