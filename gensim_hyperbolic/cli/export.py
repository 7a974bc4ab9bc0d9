"""The commands that write files for other tools: `relations`, `split` and `export`."""

import argparse
from typing import Any

from ..core.spaces import COORDINATES
from ..evaluation import LinkPredictionEvaluation
from ..keyedvectors.exchange import precision_note
from . import inputs
from .console import print_facts, say
from .outputs import check_output


def register(commands: Any) -> None:
    relations = commands.add_parser("relations", help="write a gensim relation file")
    relations.add_argument("--no-closure", dest="closure", action="store_false", help="of WordNet, the direct links")
    relations.set_defaults(run=_relations)

    split = commands.add_parser("split", help="hold out pairs for link prediction")
    split.add_argument(
        "--held-out", type=inputs.output_path, required=True, metavar="FILE", help="where to write the held-out pairs"
    )
    split.add_argument("--share", type=float, default=0.1, help="the share to hold out (default: 0.1)")
    split.add_argument("--seed", type=int, default=0)
    inputs.add_graph_options(split)
    split.set_defaults(run=_split)
    for parser in (relations, split):
        parser.add_argument("source", type=inputs.input_path, metavar="FILE", help=inputs.SOURCE_HELP)
        inputs.add_reader_options(parser)

    export = commands.add_parser("export", help="write the vectors as a table, as safetensors or in word2vec's format")
    export.add_argument("model", type=inputs.input_path, metavar="MODEL")
    export.add_argument(
        "--format",
        choices=("tsv", "safetensors", "word2vec", "word2vec-binary"),
        help="by default the extension, or word2vec",
    )
    export.add_argument("--coordinates", choices=COORDINATES, help="for tsv; by default the ball's")
    export.set_defaults(run=_export)
    for parser in (relations, split, export):
        parser.add_argument("-o", "--output", type=inputs.output_path, required=True, metavar="FILE")


def _relations(arguments: argparse.Namespace) -> None:
    check_output(arguments.output, arguments.source)
    relations = inputs.read_source(arguments.source, arguments, closed_wordnet=arguments.closure)
    relations.save(arguments.output)
    print_facts({"pairs": len(relations), "saved": arguments.output})


def _split(arguments: argparse.Namespace) -> None:
    if arguments.output == arguments.held_out:
        raise ValueError("the training pairs and the held-out pairs need a file each")
    check_output(arguments.output, arguments.source)
    check_output(arguments.held_out, arguments.source, arguments.output)
    relations = inputs.read_source(arguments.source, arguments)
    train, held_out = LinkPredictionEvaluation.split(
        relations, arguments.share, arguments.seed, **inputs.graph_options(arguments)
    )
    train.save(arguments.output)
    held_out.save(arguments.held_out)
    print_facts({"training pairs": len(train), "held-out pairs": len(held_out)})


def _export(arguments: argparse.Namespace) -> None:
    check_output(arguments.output, arguments.model)
    kv, _ = inputs.load_saved(arguments.model)
    suffixes = arguments.output.lower().split(".")[1:]
    format = arguments.format or next((one for one in ("tsv", "safetensors") if one in suffixes[-2:]), "word2vec")
    if format == "tsv":
        kv.save_tsv(arguments.output, arguments.coordinates)
    elif arguments.coordinates:
        raise ValueError("--coordinates needs --format tsv")
    elif format == "safetensors":
        kv.save_safetensors(arguments.output)
    else:
        kv.save_word2vec_format(arguments.output, binary=format == "word2vec-binary")
    if format != "word2vec-binary" and not arguments.coordinates and (note := precision_note(kv)):
        say("note", note)  # for a binary file, which is in float32, it was a warning
    print_facts({"vectors": len(kv), "saved": arguments.output})
