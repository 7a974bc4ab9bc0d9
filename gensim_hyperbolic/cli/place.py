"""`place` suggests parents for new names, and `add` adds those that a person has accepted."""

import argparse
import os
from typing import Any

from ..core.checks import brief, whole_number
from ..core.relations import joined
from ..placing import TextPlacer, review, sheets
from ..placing.placer import take_encoder
from . import inputs
from .console import print_facts, printable, say
from .outputs import check_output


def register(commands: Any) -> None:
    place = commands.add_parser("place", help="suggest parents for names that the hierarchy has never seen")
    place.add_argument("model", type=inputs.input_path, metavar="MODEL", help="a saved model, or a saved placer")
    place.add_argument("name", metavar="NAME", nargs="*")
    help = "a name on each line; or a table with a column 'name', and maybe 'definition' and 'key'"
    place.add_argument("--names", type=inputs.input_path, metavar="FILE", help=help)
    place.add_argument("--definition", metavar="TEXT", help="that of the one NAME")
    place.add_argument("--encoder", metavar="NAME", help="a Hugging Face model in ONNX, or its folder")
    place.add_argument("-n", "--topn", type=int, default=5, metavar="N", help="how many for a name (default: 5)")
    place.add_argument("--accept", type=float, metavar="P", help="mark each first answer of at least this probability")
    place.add_argument("-o", "--output", type=inputs.output_path, metavar="TABLE", help=".csv or .tsv (default: print)")
    place.add_argument("--save", type=inputs.output_path, metavar="PLACER", help="keep the placer, to use as MODEL")
    group = inputs.add_text_options(place, "reading the file of names", "sheet", "delimiter", "encoding", "header")
    group.add_argument("--column", metavar="HEADING", help="the column of the names, if it is not headed 'name'")
    place.set_defaults(run=_place)

    add = commands.add_parser("add", help="add the accepted rows of a table from `place` to a model")
    add.add_argument("model", type=inputs.input_path, metavar="MODEL")
    add.add_argument("table", type=inputs.input_path, metavar="TABLE")
    add.add_argument("-o", "--output", type=inputs.output_path, required=True, metavar="OUT", help="the new model")
    inputs.add_text_options(add, "reading the table", "sheet", "delimiter", "encoding")
    add.set_defaults(run=_add)


def _place(arguments: argparse.Namespace) -> None:
    whole_number("--topn", arguments.topn, 1)
    if arguments.accept is not None and not 0 <= arguments.accept <= 1:
        raise ValueError(f"--accept must be a probability from 0 to 1, not {arguments.accept}")
    if arguments.output:
        sheets.delimiter_for(arguments.output)
        check_output(arguments.output, arguments.model, arguments.names)
    if arguments.save:
        check_output(arguments.save, arguments.model, arguments.names, arguments.output)
    entries, placer = _entries(arguments), _placer(arguments.model, arguments.encoder)
    if arguments.save:
        placer.save(arguments.save)
        say("note", f"the placer is saved as {arguments.save}")
    if not entries:
        return
    answers = placer.place_batch([one.name for one in entries], [one.definition for one in entries], arguments.topn)
    rows = review.suggestion_rows(entries, answers, placer.model.kv.labels, arguments.accept)
    if arguments.output:
        sheets.write_sheet(arguments.output, rows)
        print_facts({"names": len(entries), "saved": arguments.output})
    else:
        sheets.print_sheet(map(printable, row) for row in rows)


def _entries(arguments: argparse.Namespace) -> list[review.Entry]:
    options = inputs.given(arguments, *sheets.Reading._fields)
    if arguments.definition is not None and len(arguments.name) != 1:
        raise ValueError(
            "--definition goes with one NAME; for several, give --names a table with a column 'definition'"
        )
    if arguments.names and arguments.name:
        raise ValueError("give names, or a file of them with --names, but not both")
    if arguments.names:
        return review.read_names(arguments.names, arguments.column, sheets.Reading(**options))
    if options or arguments.column or not (arguments.name or arguments.save):
        raise ValueError("give the names to place, or a file of them with --names, which the options for reading need")
    for name in arguments.name:
        if "." in name and os.path.isfile(name):
            raise ValueError(f"{name} is a file; to place the names in it, give --names {name}")
    cells = ({"name": name, "definition": arguments.definition or ""} for name in arguments.name)
    return list(dict.fromkeys(map(review.entry_of, cells)))


def _placer(path: str, encoder: str | None) -> TextPlacer:
    found = inputs.load_found(path)
    if not isinstance(found, TextPlacer):
        return TextPlacer(inputs.parts_of(found, path, needs_relations=True)[1], encoder=encoder)
    take_encoder(found, encoder)
    return found


def _add(arguments: argparse.Namespace) -> None:
    check_output(arguments.output, arguments.model, arguments.table)
    _, model = inputs.load_saved(arguments.model, needs_relations=True)
    reading = sheets.Reading(**inputs.given(arguments, "sheet", "delimiter", "encoding"))
    links, left = review.read_accepted(arguments.table, model, reading)
    changes = model.update(joined(model.train_data, links))
    model.save(arguments.output)
    if left:
        say("note", f"names with no accepted row were left out: {len(left):,}, such as {brief(left[0])}")
    print_facts({"names added": len(changes.added), "links added": len(links), "saved": arguments.output})
