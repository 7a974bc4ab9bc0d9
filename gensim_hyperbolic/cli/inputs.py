"""What the commands are given: relations, saved models, keys and paths."""

import argparse
from functools import partial
from typing import Any

from .. import wordnet
from ..core.files import STDIN, STDOUT
from ..core.graph import CLOSURE_LIMIT
from ..core.relations import Relations
from ..keyedvectors import PoincareKeyedVectors
from ..keyedvectors.tensors import is_safetensors
from ..models.poincare import PoincareModel
from ..readers import FORMATS, read_relations
from ..storage import converted, load_any

SOURCE_HELP = "a file or URI, - for stdin, or wordnet:nouns, wordnet:verbs or wordnet:SYNSET"
_COLUMN_OPTIONS = {
    "child": "each row's own key",
    "parent": "its parent",
    "children": "its children",
    "path": "its path, such as A > B > C",
    "code": "a code that begins with its parent's",
    "label": "its label",
    "weight": "the link's weight",
    "length": "the link's length",
}
_TEXT_OPTIONS = {
    "format": f"the file's format, if its name and content do not tell: {', '.join(FORMATS)}",
    "separator": "the text between the names of a path, or between several keys in a cell",
    "missing": "the text that stands for no parent or no name, such as 0 or NULL",
    "sheet": "a workbook's sheet: its name, or its place from 0",
    "delimiter": "the character between cells",
    "encoding": "the text encoding (default: UTF-8)",
    "language": "the language of the labels of RDF, such as de",
}
_SWITCHES = {"header": "whether the table has a header", "support": "whether a tree's inner numbers are support values"}
_READER_OPTIONS = (*_COLUMN_OPTIONS, *_TEXT_OPTIONS, *_SWITCHES, "levels", "relations")


def _path(stream: str, text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("a file's name cannot be empty")
    return stream if text == "-" else text


input_path, output_path = partial(_path, STDIN), partial(_path, STDOUT)


def add_model_and_source(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=input_path, metavar="MODEL")
    help = f"in place of the model's: {SOURCE_HELP}"
    parser.add_argument("source", type=input_path, metavar="FILE", nargs="?", help=help)


def add_reader_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a file", "A COLUMN is a name, or a place from 0; in JSON, a field.")
    for name, help in _COLUMN_OPTIONS.items():
        group.add_argument(f"--{name}", metavar="COLUMN", help=help)
    group.add_argument("--levels", metavar="COLUMN", nargs="+", action="extend", help="each level's, from the top down")
    for name, help in _TEXT_OPTIONS.items():
        group.add_argument(f"--{name}", help=help)
    for name, help in _SWITCHES.items():
        group.add_argument(f"--{name}", action=argparse.BooleanOptionalAction, help=help)
    group.add_argument("--relation", dest="relations", action="append", help="an ontology relation to follow; repeats")


def add_text_options(parser: argparse.ArgumentParser, title: str, *names: str) -> Any:
    """Some of the reader's options, for a table that holds no hierarchy. Returns their group."""
    group = parser.add_argument_group(title)
    for name in names:
        action: Any = argparse.BooleanOptionalAction if name in _SWITCHES else "store"
        group.add_argument(f"--{name}", action=action, help=(_TEXT_OPTIONS | _SWITCHES)[name])
    return group


def add_graph_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the graph")
    group.add_argument("--no-closure", dest="closure", action="store_false", help="use the pairs as given")
    group.add_argument("--closure-limit", type=int, default=CLOSURE_LIMIT, metavar="N", help="refuse a bigger closure")
    group.add_argument("--undirected", dest="directed", action="store_false", help="the pairs are a network's edges")


def graph_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return given(arguments, "closure", "closure_limit", "directed")


def given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in names if getattr(arguments, name) is not None}


def read_source(source: str, arguments: argparse.Namespace, closed_wordnet: bool = False) -> Relations:
    options = given(arguments, *_READER_OPTIONS)
    if len(options.get("levels", ())) == 1:
        options["levels"] = options["levels"][0].split(",")
    if not source.startswith("wordnet:"):
        return read_relations(source, **options)
    if options:
        raise ValueError("the options for reading a file do not apply to WordNet")
    name = source.removeprefix("wordnet:")
    pos = {"": "n", "nouns": "n", "verbs": "v"}.get(name)
    return wordnet.relations(None if pos else name, pos, closure=closed_wordnet)


def load_saved(path: str, needs_relations: bool = False) -> tuple[PoincareKeyedVectors, Any]:
    """The vectors in a saved file and, if it holds one, the model of a hierarchy or network."""
    return parts_of(load_found(path), path, needs_relations)


def load_found(path: str) -> Any:
    return PoincareKeyedVectors.load_safetensors(path) if is_safetensors(path) else load_any(path)


def parts_of(found: Any, path: str, needs_relations: bool) -> tuple[PoincareKeyedVectors, Any]:
    model = converted(found, PoincareModel)
    kv = converted(getattr(model or found, "kv", found), PoincareKeyedVectors)
    if kv is None:
        raise ValueError(f"{path} holds a {type(found).__name__}, not hyperbolic vectors or their model")
    if needs_relations and model is None:
        raise ValueError(f"{path} holds no relations; this needs a saved PoincareModel")
    return kv, model
