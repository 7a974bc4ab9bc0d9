"""`train` and `inspect`."""

import argparse
import sys
import time
from typing import Any

from ..core import summary
from ..core.graph import Graph, build_graph
from ..core.relations import Relations
from ..core.spaces import SPACES
from ..evaluation import DistortionEvaluation, ReconstructionEvaluation
from ..models.poincare import PoincareModel
from ..training import METHODS
from . import inputs
from .console import ProgressBar, print_facts, printable
from .evaluate import print_distortion
from .outputs import check_output, saved_after

_ALL_SCORED = 20_000  # nodes; a bigger graph is scored on a sample
_SAMPLE = 5000  # enough for MAP to two or three digits
_MODEL_OPTIONS = (
    "size",
    "alpha",
    "negative",
    "workers",
    "burn_in",
    "epsilon",
    "dtype",
    "seed",
    "geometry",
    "method",
    "init",
)


def register(commands: Any) -> None:
    train = commands.add_parser("train", help="train a model on a hierarchy or a network")
    train.add_argument("-o", "--output", type=inputs.output_path, metavar="MODEL", help="where to save the model")
    train.add_argument("--size", type=int, help="dimensions (default: 50; 10 is enough for most hierarchies)")
    train.add_argument("--epochs", type=int, help="by default chosen from the graph")
    train.add_argument("--workers", type=int, help="threads (default: 1, which is repeatable)")
    train.add_argument("--seed", type=int)
    train.add_argument("--geometry", choices=SPACES)
    train.add_argument("--method", choices=METHODS, help="distances: make the distances path lengths (default: tuned)")
    train.add_argument("--init", choices=("layout", "random"))
    train.add_argument("--alpha", type=float, help="the learning rate")
    train.add_argument("--negative", type=int, help="negatives drawn at each step")
    train.add_argument("--burn-in", type=int, metavar="EPOCHS")
    train.add_argument("--epsilon", type=float, help="keep norms below 1 - this; 4e-3 suits tools that clip float32")
    train.add_argument("--dtype", choices=("float64", "float32"))
    train.set_defaults(run=_train)

    inspect = commands.add_parser("inspect", help="say what a file holds and show its top, without training")
    inspect.set_defaults(run=_inspect)
    for parser in (train, inspect):
        parser.add_argument("source", type=inputs.input_path, metavar="FILE", help=inputs.SOURCE_HELP)
        inputs.add_reader_options(parser)
        inputs.add_graph_options(parser)


def _describe(relations: Relations, graph: Graph) -> None:
    facts: dict[str, Any] = summary.summarise(relations, graph)
    dropped = relations.dropped | {reason: facts.pop(reason) for reason in ("repeats", "self-pairs")}
    facts["dropped"] = ", ".join(f"{reason} ({count:,})" for reason, count in dropped.items() if count) or "nothing"
    print_facts(facts)


def _inspect(arguments: argparse.Namespace) -> None:
    relations = inputs.read_source(arguments.source, arguments)
    graph = build_graph(relations, arguments.closure, arguments.closure_limit, arguments.directed)
    summary.report(relations, graph)
    _describe(relations, graph)
    print("", *map(printable, summary.top_of_tree(relations, graph)), sep="\n")


def _train(arguments: argparse.Namespace) -> None:
    if arguments.output:
        check_output(arguments.output, arguments.source)
    relations, graph_options = inputs.read_source(arguments.source, arguments), inputs.graph_options(arguments)
    started = time.perf_counter()
    model = PoincareModel(relations, **inputs.given(arguments, *_MODEL_OPTIONS), **graph_options)
    graph, epochs = model.training_graph(), model.default_epochs()
    _describe(relations, graph)
    epochs = epochs if arguments.epochs is None else arguments.epochs
    with saved_after(model, arguments.output):
        model.train(epochs, callbacks=[ProgressBar(epochs)] if sys.stderr.isatty() else [])
        print_facts({"trained": f"{epochs} epochs in {time.perf_counter() - started:.1f} s"})

    if model.kv.scale is not None:
        print_facts({"unit": "links; --length names a column of lengths" if relations.lengths is None else "as given"})
        print_distortion(DistortionEvaluation(relations, model.kv, **graph_options), None)
        return
    sample = _SAMPLE if len(model.kv) > _ALL_SCORED else None
    scores = ReconstructionEvaluation(relations, model.kv, **graph_options).evaluate(sample)
    mark = f" (sampled: {sample:,} nodes)" if sample else ""
    print_facts({"MAP": f"{scores['MAP']:.4f}{mark}", "mean rank": f"{scores['mean_rank']:.2f}{mark}"})
