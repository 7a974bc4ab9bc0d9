"""The command `update`."""

import argparse

from ..core.files import shown_name
from ..readers import read_relations
from . import inputs
from .console import print_facts, print_lines
from .outputs import check_output
from .parsing import Commands, add_command


def register(commands: Commands) -> None:
    """Add `update`."""
    parser = add_command(
        commands,
        "update",
        _update,
        "take a model to a new release of its hierarchy or network",
        "It takes the pairs as the model took its own, keeps the vectors that can stay, and prints what changed.",
    )
    inputs.add_model(parser, help="a saved model of the old release")
    inputs.add_source(parser, "the whole new release")
    inputs.add_output(parser, "OUT", help="where to save the updated model")
    parser.add_argument(
        "--changes",
        type=inputs.output_path,
        metavar="TABLE",
        help="also write the changes to this tab-separated table, with a row for each key",
    )
    parser.add_argument(
        "--renamed",
        type=inputs.input_path,
        metavar="TABLE",
        help="a table with no header, in which each row has an old key and its new key",
    )
    add_retrain(parser)
    parser.add_argument(
        "--allow-removal", action="store_true", help="accept a release that removes more than half of the nodes"
    )


def add_retrain(parser: argparse.ArgumentParser) -> None:
    """Add the option `--retrain`."""
    parser.add_argument(
        "--retrain",
        action="store_true",
        help="if the kept vectors cannot fit the links, train again the smallest part that restores the fit",
    )


def _update(arguments: argparse.Namespace) -> None:
    input_files = [arguments.model, arguments.source, arguments.renamed]
    check_output(arguments.output, *input_files)
    if arguments.changes:
        check_output(arguments.changes, arguments.output, *input_files)

    model = inputs.load_model(arguments.model)
    renamed = None
    if arguments.renamed:
        renamed = dict(read_relations(arguments.renamed, format="table", child=0, parent=1, header=False, missing=""))
    release = inputs.read_source(arguments.source, arguments)
    changes = model.update(release, renamed=renamed, retrain=arguments.retrain, allow_removal=arguments.allow_removal)

    model.save(arguments.output)
    if arguments.changes:
        changes.save_tsv(arguments.changes)
    print_lines(str(changes).splitlines())
    print_facts({"saved": shown_name(arguments.output)})
