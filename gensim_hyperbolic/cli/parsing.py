"""The command's parser, and the adding of a subcommand to it."""

import argparse
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

from ..core.redaction import redacted_text
from .console import printable


class Parser(argparse.ArgumentParser):
    """Reports wrong usage in one line, and takes no abbreviation, as a new flag could break it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        message = redacted_text(message)  # it may quote the arguments
        self.exit(2, f"{self.prog}: error: {printable(message)} (see --help)\n")


# What `add_subparsers` returns, for which argparse has no public name.
Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"  # noqa: SLF001


def add_command(
    commands: Commands,
    name: str,
    run: Callable[[argparse.Namespace], None],
    summary: str,
    details: str = "",
) -> argparse.ArgumentParser:
    """Add a subcommand, and return its parser.

    Args:
        commands: The subcommands so far.
        name: What the user types.
        run: Does the work, given the parsed arguments.
        summary: Its line in the list of subcommands, with no capital or full stop.
        details: Sentences that follow the summary in its own help.
    """
    description = f"{summary[0].upper()}{summary[1:]}. {details}".strip()
    parser = commands.add_parser(name, help=summary, description=description)
    parser.set_defaults(run=run)
    return parser


def flag_of(name: str) -> str:
    """Return the flag for an argument's name, such as --min-count for min_count."""
    return "--" + name.replace("_", "-")
