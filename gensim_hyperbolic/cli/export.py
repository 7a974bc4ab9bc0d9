"""The commands that write files for other tools: `relations`, `split` and `export`."""

import argparse

from ..core.decision import decide
from ..core.files import shown_name
from ..core.kinds import Claim
from ..core.relations import Relations
from ..core.spaces import COORDINATES
from ..evaluation import LinkPredictionEvaluation
from ..keyedvectors.exchange import precision_note
from . import inputs
from .console import print_facts, say
from .outputs import check_output
from .parsing import Commands, add_command


def register(commands: Commands) -> None:
    """Add `relations`, `split` and `export`."""
    _register_relations(commands)
    _register_split(commands)
    _register_export(commands)


def _register_relations(commands: Commands) -> None:
    parser = add_command(commands, "relations", _relations, "write the pairs as a relation file for gensim")
    inputs.add_source(parser)
    inputs.add_output(parser, "FILE", help="where to write the pairs")
    parser.add_argument(
        "--no-closure",
        dest="closure",
        action="store_false",
        help="write only WordNet's direct links, and not their closure; a file's pairs are always written as given",
    )


def _relations(arguments: argparse.Namespace) -> None:
    check_output(arguments.output, arguments.source)
    relations = inputs.read_source(arguments.source, arguments, closed_wordnet=arguments.closure)
    relations.save(arguments.output)
    print_facts({"pairs": len(relations), "saved": shown_name(arguments.output)})


def _register_split(commands: Commands) -> None:
    parser = add_command(
        commands,
        "split",
        _split,
        "hold out pairs for link prediction",
        "Train on the first file, and give the second to evaluate --held-out. "
        "A hierarchy is written with the child first.",
    )
    inputs.add_source(parser)
    inputs.add_output(parser, "FILE", help="where to write the training pairs")
    parser.add_argument(
        "--held-out",
        type=inputs.output_path,
        required=True,
        metavar="FILE",
        help="where to write the held-out pairs",
    )
    parser.add_argument("--share", type=float, default=0.1, help="the share of pairs to hold out (default: 0.1)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the seed of the draw (default: 0)")
    inputs.add_graph_options(parser)


def _split(arguments: argparse.Namespace) -> None:
    if arguments.output == arguments.held_out:
        raise ValueError("the training pairs and the held-out pairs need a file each")
    check_output(arguments.output, arguments.source)
    check_output(arguments.held_out, arguments.source, arguments.output)

    relations = inputs.read_source(arguments.source, arguments)
    options = inputs.graph_options(arguments)
    training, held_out = LinkPredictionEvaluation.split(relations, arguments.share, arguments.seed, **options)
    training.save(arguments.output)
    held_out.save(arguments.held_out)
    print_facts({"training pairs": len(training), "held-out pairs": len(held_out)})

    # A file holds only the pairs, and those of a part may look like something else than the whole.
    is_hierarchy = training.claim is Claim.HIERARCHY
    as_read = decide(Relations(training.nodes, training.pairs), directed=None)
    if as_read.turned or as_read.directed != is_hierarchy:
        flag = "--directed" if is_hierarchy else "--undirected"
        say("note", f"train on these pairs with {flag}, or they will not be taken as the whole was")


def _register_export(commands: Commands) -> None:
    parser = add_command(
        commands,
        "export",
        _export,
        "write the vectors as a table, as safetensors or in word2vec's format",
    )
    inputs.add_model(parser)
    inputs.add_output(parser, "FILE", help="where to write the vectors")
    parser.add_argument(
        "--format",
        choices=("tsv", "safetensors", "word2vec", "word2vec-binary"),
        help="the format to write (default: tsv or safetensors if that is the extension, or else word2vec)",
    )
    parser.add_argument(
        "--coordinates",
        choices=COORDINATES,
        help="for tsv, another system of coordinates (default: the points as they are)",
    )


def _export(arguments: argparse.Namespace) -> None:
    check_output(arguments.output, arguments.model)
    kv = inputs.load_vectors(arguments.model)
    format = arguments.format or _format_of(arguments.output)
    if arguments.coordinates and format != "tsv":
        raise ValueError("--coordinates needs --format tsv")

    is_binary = format == "word2vec-binary"
    if format == "tsv":
        kv.save_tsv(arguments.output, arguments.coordinates)
    elif format == "safetensors":
        kv.save_safetensors(arguments.output)
    else:
        kv.save_word2vec_format(arguments.output, binary=is_binary)

    # The note is about the ball's own coordinates. The binary format has given it as a warning.
    if not is_binary and not arguments.coordinates:
        note = precision_note(kv)
        if note:
            say("note", note)
    print_facts({"vectors": len(kv), "saved": shown_name(arguments.output)})


def _format_of(path: str) -> str:
    """Return the format that a file's extension names, which one for compression may follow."""
    extensions = shown_name(path).lower().split(".")[1:]
    for format in ("tsv", "safetensors"):
        if format in extensions[-2:]:
            return format
    return "word2vec"
