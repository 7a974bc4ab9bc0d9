"""`update`."""

import argparse
from typing import Any

from ..readers import read_relations
from . import inputs
from .console import print_facts, printable
from .outputs import check_output


def register(commands: Any) -> None:
    parser = commands.add_parser("update", help="take a model to a new release, keeping the vectors that can stay")
    parser.add_argument("model", type=inputs.input_path, metavar="MODEL")
    parser.add_argument(
        "source", type=inputs.input_path, metavar="FILE", help=f"the whole new release: {inputs.SOURCE_HELP}"
    )
    parser.add_argument(
        "-o", "--output", type=inputs.output_path, required=True, metavar="OUT", help="where to save the model"
    )
    parser.add_argument(
        "--changes", type=inputs.output_path, metavar="TABLE", help="also write the changes, a row for each key"
    )
    parser.add_argument(
        "--renamed",
        type=inputs.input_path,
        metavar="TABLE",
        help="rows of an old key and its new key, without a header",
    )
    inputs.add_reader_options(parser)
    parser.set_defaults(run=_update)


def _update(arguments: argparse.Namespace) -> None:
    given = arguments.model, arguments.source, arguments.renamed
    check_output(arguments.output, *given)
    if arguments.changes:
        check_output(arguments.changes, arguments.output, *given)
    _, model = inputs.load_saved(arguments.model, needs_relations=True)
    renamed = dict(read_relations(arguments.renamed, format="table", header=False)) if arguments.renamed else None
    changes = model.update(inputs.read_source(arguments.source, arguments), renamed=renamed)
    model.save(arguments.output)
    if arguments.changes:
        changes.save_tsv(arguments.changes)
    print(*map(printable, str(changes).splitlines()), sep="\n")
    print_facts({"saved": arguments.output})
