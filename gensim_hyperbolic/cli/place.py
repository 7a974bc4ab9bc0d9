"""`place` suggests parents for new names, and `add` adds those that a person has accepted."""

import argparse
import os

from ..core.checks import brief, whole_number
from ..core.files import shown_name
from ..core.relations import joined
from ..placing import TextPlacer, review, sheets
from . import inputs
from .console import print_facts, printable, say
from .outputs import check_output
from .parsing import Commands, add_command
from .update import add_retrain

_PLACE_DETAILS = """
The result is a table with a row for each suggestion. Mark its right rows with x in the column
'accept', and give it to the command 'add'.
"""
_NAMES_DETAILS = """
The file has a name on each line. Or it is a table or workbook with a column headed 'name', and maybe 'definition' and
'key'; the headings 'label', 'term', 'title', 'description', 'id' and 'code' are understood too. The delimiter, the
headings' letter case, empty rows and titles above the header make no difference. Of a workbook the first sheet is read.
"""
_ADD_DETAILS = """
Old nodes keep their vectors, and links that the model has are skipped. Any faulty row stops the
command before anything is written.
"""
_TABLE_DETAILS = """
A row counts if it has x or yes under 'accept'; in a table of just 'name' and 'parent', every row does. Several rows
give a name several parents. To choose another parent, type its key, label or synonym under 'parent' and empty
'parent_label'; it may be a new name of the same table. A column 'key' gives a node a key other than its name.
"""


def register(commands: Commands) -> None:
    _register_place(commands)
    _register_add(commands)


def _register_place(commands: Commands) -> None:
    summary = "suggest parents for names that the hierarchy has never seen"
    parser = add_command(commands, "place", _place, summary, _PLACE_DETAILS)
    inputs.add_model(parser, help="a saved model, or a saved placer")
    parser.add_argument("name", metavar="NAME", nargs="*", help="a name to place")
    parser.add_argument("--names", type=inputs.input_path, metavar="FILE", help="read the names from a list or table")
    parser.add_argument("--definition", metavar="TEXT", help="the definition of a single NAME")
    parser.add_argument(
        "--encoder",
        metavar="NAME",
        help="compare meanings too, by a Hugging Face model in ONNX, such as Xenova/all-MiniLM-L6-v2, or its folder",
    )
    parser.add_argument(
        "-n", "--topn", type=int, default=5, metavar="N", help="the number of suggestions for a name (default: 5)"
    )
    parser.add_argument("--accept", type=float, metavar="P", help="mark each first answer of at least this probability")
    inputs.add_output(
        parser,
        "TABLE",
        required=False,
        help="write the table as .csv or .tsv, in place of printing it; a cell that would be a formula gets an "
        "apostrophe, which 'add' takes off",
    )
    parser.add_argument(
        "--save",
        type=inputs.output_path,
        metavar="PLACER",
        help="save the placer; give it as MODEL next time, to skip the fit",
    )
    group = inputs.add_text_options(parser, "reading the file of names", "sheet", "delimiter", "encoding", "header")
    group.description = _NAMES_DETAILS
    group.add_argument("--column", metavar="HEADING", help="the column of the names, if it is not headed 'name'")


def _register_add(commands: Commands) -> None:
    summary = "add the accepted rows of a table from 'place' to a model"
    parser = add_command(commands, "add", _add, summary, _ADD_DETAILS)
    inputs.add_model(parser, help="a saved model")
    parser.add_argument("table", type=inputs.input_path, metavar="TABLE", help="the edited table")
    inputs.add_output(parser, "OUT", help="where to save the new model")
    add_retrain(parser)
    group = inputs.add_text_options(parser, "reading the table", "sheet", "delimiter", "encoding")
    group.description = _TABLE_DETAILS


def _place(arguments: argparse.Namespace) -> None:
    _check_place_options(arguments)
    entries = _entries(arguments)
    placer = _placer(arguments.model, arguments.encoder)
    if arguments.save:
        placer.save(arguments.save)
        say("note", f"the placer is saved as {shown_name(arguments.save)}")
    if not entries:
        return
    names = [entry.name for entry in entries]
    definitions = [entry.definition for entry in entries]
    answers = placer.place_batch(names, definitions, topn=arguments.topn)
    rows = review.suggestion_rows(entries, answers, placer.model.kv.labels, threshold=arguments.accept)
    if arguments.output:
        sheets.write_sheet(arguments.output, rows)
        print_facts({"names": len(entries), "saved": shown_name(arguments.output)})
    else:
        sheets.print_sheet(map(printable, row) for row in rows)


def _check_place_options(arguments: argparse.Namespace) -> None:
    """Find what would fail, before the slow fit."""
    whole_number("--topn", arguments.topn, 1)
    if arguments.accept is not None and not 0 <= arguments.accept <= 1:
        raise ValueError(f"--accept must be a probability from 0 to 1, not {arguments.accept}")
    if arguments.output:
        sheets.delimiter_for(arguments.output)  # it refuses a name such as table.xlsx
        check_output(arguments.output, arguments.model, arguments.names)
    if arguments.save:
        check_output(arguments.save, arguments.model, arguments.names, arguments.output)
    if arguments.definition is not None and len(arguments.name) != 1:
        raise ValueError(
            "--definition goes with one NAME; for several, give --names a table with a column 'definition'"
        )
    if arguments.names and arguments.name:
        raise ValueError("give names, or a file of them with --names, but not both")


def _entries(arguments: argparse.Namespace) -> list[review.Entry]:
    """Return the names to place. There may be none, if the placer is only to be saved."""
    options = inputs.given(arguments, "sheet", "delimiter", "encoding", "header")
    if arguments.names:
        return review.read_names(arguments.names, arguments.column, sheets.ReadOptions(**options))
    if options or arguments.column or not (arguments.name or arguments.save):
        raise ValueError("give the names to place, or a file of them with --names, which the options for reading need")
    for name in arguments.name:
        if "." in name and os.path.isfile(name):
            raise ValueError(f"{name} is a file; to place the names in it, give --names {name}")
    entries = [review.checked_entry(name, arguments.definition or "") for name in arguments.name]
    return list(dict.fromkeys(entries))


def _placer(path: str, encoder: str | None) -> TextPlacer:
    """Open a saved placer, or fit one to a saved model."""
    saved = inputs.load_object(path)
    if isinstance(saved, TextPlacer):
        saved.attach_encoder(encoder)
        return saved
    return TextPlacer(inputs.as_model(saved, path), encoder=encoder)


def _add(arguments: argparse.Namespace) -> None:
    check_output(arguments.output, arguments.model, arguments.table)
    model = inputs.load_model(arguments.model)
    if model.directed is False:
        raise ValueError("the model is of a network, which has no parents to add a name under; use update")
    options = sheets.ReadOptions(**inputs.given(arguments, "sheet", "delimiter", "encoding"))
    links, left_out = review.read_accepted(arguments.table, model, options)
    changes = model.update(joined(model.training_relations(), links), retrain=arguments.retrain)
    model.save(arguments.output)
    if left_out:
        say("note", f"names with no accepted row were left out: {len(left_out):,}, such as {brief(left_out[0])}")
    facts = {"names added": len(changes.added), "links added": len(links)}
    if len(changes.changed) > len(changes.added):
        facts["old vectors changed"] = len(changes.changed) - len(changes.added)
    print_facts({**facts, "saved": shown_name(arguments.output)})
