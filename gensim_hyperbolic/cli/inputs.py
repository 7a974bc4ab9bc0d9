"""What the commands are given: the arguments that name relations and saved models, and their reading."""

import argparse
from typing import Any, NamedTuple

from .. import wordnet
from ..core.checks import brief
from ..core.files import STDIN, STDOUT, shown_name
from ..core.graph import CLOSURE_LIMIT
from ..core.relations import Relations
from ..keyedvectors import PoincareKeyedVectors
from ..keyedvectors.tensors import is_safetensors
from ..models.poincare import PoincareModel
from ..readers import FORMATS, read_either_way
from ..storage import converted, load_any

Options = dict[str, Any]  # keyword arguments for a call of the library, as argparse parsed them

_SOURCE_HELP = "a file or URI, - for stdin, or wordnet:nouns, wordnet:verbs or wordnet:SYNSET"
_WORDNET_PARTS_OF_SPEECH = {"": "n", "nouns": "n", "verbs": "v"}

# The options of `read_relations`, with their help.
_COLUMN_OPTIONS = {
    "child": "the column of each row's own key",
    "parent": "the column of its parent",
    "children": "the column of its children",
    "path": "the column of its path, such as A > B > C",
    "code": "the column of a code that begins with its parent's code, such as 01.1.1",
    "label": "the column of its label",
    "weight": "the column of the link's weight",
    "length": "the column of the link's length",
}
_TEXT_OPTIONS = {
    "format": f"the file's format: {', '.join(FORMATS)} (default: detected from its name and content)",
    "separator": "the text between the names of a path, or between several keys in a cell",
    "missing": "the text that stands for no parent or no name, or '' for none (default: usual marks, such as NULL)",
    "sheet": "a workbook's sheet, by its name or its position from 0 (default: the only one that has relations)",
    "delimiter": "the character between cells, or tab or space (default: detected)",
    "encoding": "the text encoding (default: UTF-8)",
    "language": "the language of the labels to read from RDF, such as de",
}
_SWITCHES = {
    "header": "whether the table's first row names its columns (default: detected)",
    "comments": "whether lines that start with # or %% are comments (default: unless they have the cells of a row)",
    "support": "whether numbers on a Newick tree's inner nodes are support values, and not names",
}
_READER_OPTIONS = (*_COLUMN_OPTIONS, *_TEXT_OPTIONS, *_SWITCHES, "levels", "where", "tree", "relations")


# Declaring the arguments


def input_path(text: str) -> str:
    """Parse the name of a file to read, where "-" is stdin."""
    return STDIN if text == "-" else _not_empty(text)


def output_path(text: str) -> str:
    """Parse the name of a file to write, where "-" is stdout."""
    return STDOUT if text == "-" else _not_empty(text)


def _not_empty(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("a file's name cannot be empty")
    return text


def add_model(parser: argparse.ArgumentParser, help: str = "a saved model, or saved vectors") -> None:
    """Add the argument MODEL."""
    parser.add_argument("model", type=input_path, metavar="MODEL", help=help)


def add_source(parser: argparse.ArgumentParser, what: str = "the relations", optional: bool = False) -> None:
    """Add the argument FILE, which `read_source` reads, and the options for reading it."""
    help = f"{what}: {_SOURCE_HELP}"
    if optional:
        help += ". It comes straight after MODEL (default: the model's own relations)"
    parser.add_argument("source", type=input_path, metavar="FILE", nargs="?" if optional else None, help=help)
    _add_reader_options(parser)


def add_output(parser: argparse.ArgumentParser, metavar: str, help: str, required: bool = True) -> None:
    """Add the flag -o."""
    parser.add_argument("-o", "--output", type=output_path, required=required, metavar=metavar, help=help)


def _add_reader_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "reading a file",
        "A COLUMN is a name, or a position from 0; in JSON it is a field. "
        "By default, columns are recognised by their usual names.",
    )
    for name, help in _COLUMN_OPTIONS.items():
        group.add_argument(f"--{name}", metavar="COLUMN", help=help)
    group.add_argument(
        "--levels",
        metavar="COLUMN",
        nargs="+",
        action="extend",
        help="a column for each level, from the top down, with spaces or commas between them",
    )
    group.add_argument(
        "--where",
        metavar="COLUMN=VALUE",
        action="append",
        help="read only the rows that have this value; may be repeated, for more columns or more values",
    )
    group.add_argument("--tree", type=int, metavar="N", help="one of several Newick trees, by its position from 0")
    for name in (*_TEXT_OPTIONS, *_SWITCHES):
        _add_text_option(group, name)
    group.add_argument(
        "--relation",
        dest="relations",
        metavar="NAME",
        action="append",
        help="a relation of an ontology to read, such as part_of; may be repeated (default: is_a)",
    )


def add_text_options(parser: argparse.ArgumentParser, title: str, *names: str) -> "argparse._ArgumentGroup":
    """Add some of the reader's options, for a table that holds no hierarchy, and return their group."""
    group = parser.add_argument_group(title)
    for name in names:
        _add_text_option(group, name)
    return group


def _add_text_option(group: "argparse._ArgumentGroup", name: str) -> None:
    if name in _SWITCHES:
        group.add_argument(f"--{name}", action=argparse.BooleanOptionalAction, help=_SWITCHES[name])
    else:
        group.add_argument(f"--{name}", help=_TEXT_OPTIONS[name])


def add_graph_options(parser: argparse.ArgumentParser) -> None:
    """Add the flags that say how pairs become a graph, which `graph_options` collects."""
    group = parser.add_argument_group("the graph")
    group.add_argument(
        "--no-closure",
        dest="closure",
        action="store_false",
        help="use the pairs as given, and do not pair each node with all its ancestors",
    )
    group.add_argument(
        "--closure-limit",
        type=int,
        default=CLOSURE_LIMIT,
        metavar="N",
        help=f"refuse a closure with more pairs than this (default: {CLOSURE_LIMIT})",
    )
    add_direction_flags(group)


def add_direction_flags(parser: "argparse._ActionsContainer") -> None:
    """Add --directed and --undirected. With neither, `directed` is None."""
    flags = parser.add_mutually_exclusive_group()
    flags.add_argument(
        "--directed",
        action="store_const",
        const=True,
        help="take the pairs as a hierarchy with the child first, and never turn them "
        "(default: as a given model did, or else as the pairs are found to be)",
    )
    flags.add_argument(
        "--undirected",
        dest="directed",
        action="store_const",
        const=False,
        help="take the pairs as the edges of an undirected network",
    )


# Reading what they name


def given(arguments: argparse.Namespace, *names: str) -> Options:
    """Return those of the named arguments that have a value, so that the rest keep the library's defaults."""
    values = vars(arguments)
    return {name: values[name] for name in names if values[name] is not None}


def graph_options(arguments: argparse.Namespace) -> Options:
    """Return the values of the flags that `add_graph_options` added."""
    return given(arguments, "closure", "closure_limit", "directed")


def read_source(source: str, arguments: argparse.Namespace, closed_wordnet: bool = False) -> Relations:
    """Read relations from a file, or from WordNet: its direct links or, with `closed_wordnet`, their closure."""
    options = given(arguments, *_READER_OPTIONS)
    if source.startswith("wordnet:"):
        if options:
            raise ValueError("the options for reading a file do not apply to WordNet")
        name = source.removeprefix("wordnet:")
        if name in _WORDNET_PARTS_OF_SPEECH:
            return wordnet.relations(pos=_WORDNET_PARTS_OF_SPEECH[name], closure=closed_wordnet)
        return wordnet.relations(name, closure=closed_wordnet)

    levels = options.get("levels", [])
    if len(levels) == 1:
        options["levels"] = levels[0].split(",")
    if "where" in options:
        options["where"] = _values_by_column(options["where"])
    return read_either_way(source, **options)


def _values_by_column(choices: list[str]) -> dict[str, list[str]]:
    """Parse the values of --where. An empty one chooses all rows."""
    values: dict[str, list[str]] = {}
    for choice in filter(None, choices):
        column, equals, value = choice.partition("=")
        if not equals:
            raise ValueError(f"--where takes a column and a value, as in relation=is_a, not {brief(choice)}")
        values.setdefault(column, []).append(value)
    return values


def read_for_model(source: str, arguments: argparse.Namespace, model: PoincareModel | None) -> Relations:
    """Read relations, and take them as the model took its own, unless a flag says how to take them."""
    relations = read_source(source, arguments)
    if model is None or arguments.directed is not None:
        return relations
    return model.oriented(relations)


class Saved(NamedTuple):
    """The vectors in a saved file and, if it holds one, the model of a hierarchy or a network."""

    kv: PoincareKeyedVectors
    model: PoincareModel | None


def load_vectors_and_model(path: str) -> Saved:
    """Load a file that holds vectors, or any model of ours."""
    return _as_saved(load_object(path), path)


def load_vectors(path: str) -> PoincareKeyedVectors:
    """Load the vectors from a file that holds them, or their model."""
    return load_vectors_and_model(path).kv


def load_model(path: str) -> PoincareModel:
    """Load a file that must hold the model of a hierarchy or a network."""
    return as_model(load_object(path), path)


def load_object(path: str) -> object:
    """Load whatever a saved file holds."""
    if is_safetensors(path):
        return PoincareKeyedVectors.load_safetensors(path)
    return load_any(path)


def as_model(loaded: object, path: str) -> PoincareModel:
    """Return what was loaded from `path` as the model of a hierarchy or a network."""
    model = _as_saved(loaded, path).model
    if model is None:
        raise ValueError(f"{shown_name(path)} holds no relations; this needs a saved PoincareModel")
    return model


def _as_saved(loaded: object, path: str) -> Saved:
    model = converted(loaded, PoincareModel)
    if model is not None:
        vectors: object = model.kv
    else:
        vectors = getattr(loaded, "kv", loaded)  # a model of words has vectors too
    kv = converted(vectors, PoincareKeyedVectors)
    if kv is None:
        kind = type(loaded).__name__
        raise ValueError(f"{shown_name(path)} holds a {kind}, not hyperbolic vectors or their model")
    return Saved(kv, model)
