"""The commands `train` and `inspect`."""

import argparse
import time
import warnings

from ..core import summary
from ..core.decision import decide
from ..core.files import shown_name
from ..core.graph import Graph, build_graph
from ..core.relations import Relations
from ..core.spaces import SPACES
from ..evaluation import DistortionEvaluation, ReconstructionEvaluation
from ..keyedvectors import PoincareKeyedVectors
from ..methods import METHODS
from ..models.poincare import PoincareModel
from . import inputs
from .console import print_facts, print_lines, progress_callbacks
from .evaluate import print_distortion
from .outputs import STOPPING_HELP, check_output, saved_after
from .parsing import Commands, add_command

_MOST_NODES_SCORED = 20_000  # a bigger graph is scored on a sample
_SAMPLE = 5000  # enough nodes for MAP to two or three digits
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


def register(commands: Commands) -> None:
    """Add `train` and `inspect`."""
    train = add_command(
        commands,
        "train",
        _train,
        "train a model on a hierarchy or a network",
        "It finds out which of the two the pairs are, and turns a hierarchy that has the parent first. "
        "It prints what it read, trains and saves, and then prints MAP and mean rank. "
        f"Above {_MOST_NODES_SCORED:,} nodes it scores a sample of {_SAMPLE:,}. {STOPPING_HELP}",
    )
    inputs.add_source(train)
    inputs.add_output(train, "MODEL", help="where to save the model (default: it is not saved)", required=False)
    train.add_argument(
        "--hierarchy",
        metavar="FILE",
        help="also write the direct links as a relations file; with --method noisy, those of the cleaned hierarchy",
    )
    _add_training_options(train)
    inputs.add_graph_options(train)

    inspect = add_command(
        commands,
        "inspect",
        _inspect,
        "say what a file holds, without training",
        "It prints whether the pairs are a hierarchy or a network; their nodes, pairs, size of the closure, roots, "
        "depth and what was dropped; and then the top of the tree, or the first edges.",
    )
    inputs.add_source(inspect)
    inputs.add_graph_options(inspect)


def _add_training_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--size",
        type=int,
        metavar="N",
        help="the number of dimensions; 10 is enough for most hierarchies (default: 50)",
    )
    parser.add_argument(
        "--epochs",
        type=int,
        metavar="N",
        help="the number of epochs (default: chosen from the graph and the method)",
    )
    add_workers_and_seed(parser)
    parser.add_argument(
        "--geometry",
        choices=SPACES,
        help="the space; euclidean is a flat baseline (default: poincare)",
    )
    parser.add_argument(
        "--method",
        choices=METHODS,
        help="how to train: published follows Nickel and Kiela (2017); distances fits path lengths, "
        "and prints the distortion in place of MAP; noisy finds a hierarchy in (narrower, broader) pairs that may "
        "be wrong, and prints its size (default: tuned)",
    )
    parser.add_argument(
        "--init",
        choices=("layout", "random"),
        help="where the points start; a hierarchy in flat space always starts at random "
        "(default: layout, or random with published and noisy)",
    )
    parser.add_argument("--alpha", type=float, metavar="RATE", help="the learning rate (default: 0.1)")
    parser.add_argument(
        "--negative",
        type=int,
        metavar="N",
        help="the negatives drawn for a node at each step "
        "(default: 10, or 30 in a network or in flat space, 50 with the published method, 8 with distances, "
        "5 with noisy)",
    )
    parser.add_argument(
        "--burn-in",
        type=int,
        metavar="EPOCHS",
        help="epochs at a low rate before training (default: 0, or 30 with the published method)",
    )
    parser.add_argument(
        "--epsilon",
        type=float,
        help="keep norms below 1 minus this; 4e-3 suits tools that clip float32 "
        "(default: as small as the dtype allows)",
    )
    parser.add_argument(
        "--dtype",
        choices=("float64", "float32"),
        help="the type of the vectors' numbers; float32 costs some quality (default: float64)",
    )


def add_workers_and_seed(parser: argparse.ArgumentParser) -> None:
    """Add the flags that every kind of training takes."""
    parser.add_argument(
        "--workers",
        type=int,
        metavar="N",
        help="the number of threads (default: all processors, or 1 where more would make a seed's vectors vary)",
    )
    parser.add_argument("--seed", type=int, metavar="N", help="the seed of the random numbers (default: 0)")


def _inspect(arguments: argparse.Namespace) -> None:
    decision = decide(inputs.read_source(arguments.source, arguments), arguments.directed)
    relations = decision.relations
    graph = build_graph(relations, arguments.closure, arguments.closure_limit, decision.directed)
    # Give the warnings that training would.
    if decision.turned:
        warnings.warn(summary.turning_message(relations), stacklevel=1)
    summary.report(relations, graph)
    _print_counts(relations, graph, decision.turned)
    print_lines(["", *summary.top_of_tree(relations, graph)])


def _train(arguments: argparse.Namespace) -> None:
    if arguments.output:
        check_output(arguments.output, arguments.source)
    if arguments.hierarchy:
        check_output(arguments.hierarchy, arguments.source, arguments.output)
    relations = inputs.read_source(arguments.source, arguments)
    graph_options = inputs.graph_options(arguments)
    model_options = inputs.given(arguments, *_MODEL_OPTIONS)

    started = time.perf_counter()
    model = PoincareModel(relations, **model_options, **graph_options)
    _print_counts(relations, model.training_graph(), model.turned)
    if arguments.hierarchy and not model.directed:
        raise ValueError("the pairs are a network, so there is no hierarchy to write; leave out --hierarchy")
    epochs = model.default_epochs() if arguments.epochs is None else arguments.epochs
    with saved_after(model, arguments.output):
        model.train(epochs, callbacks=progress_callbacks(epochs))
        print_training_time(epochs, started)

    links = model.training_relations()
    if arguments.hierarchy:
        model.hierarchy.relations().save(arguments.hierarchy)
        print_facts({"hierarchy": shown_name(arguments.hierarchy)})
    if model.training_graph().is_noisy:  # MAP would reward a fit to the wrong pairs
        kept = model.hierarchy.relations()
        print_facts({"kept": f"{len(kept):,} links of {len(kept.nodes):,} nodes"})
    elif model.kv.scale is None:
        _print_reconstruction(links, model.kv, graph_options)
    else:
        unit = "links; --length names a column of lengths" if relations.lengths is None else "as given"
        print_facts({"unit": unit})
        print_distortion(DistortionEvaluation(links, model.kv, **graph_options))


def print_training_time(epochs: int, started: float) -> None:
    """Print how long training took, given the `time.perf_counter` at its start."""
    seconds = time.perf_counter() - started
    print_facts({"trained": f"{epochs} epochs in {seconds:.1f} s"})


def _print_counts(relations: Relations, graph: Graph, turned: bool) -> None:
    """Print the graph's kind and counts, with all that the reader and the graph dropped on one line."""
    kind = summary.describe_kind(graph)
    if turned:
        kind += ", turned to have the child first"
    print_facts({"kind": kind})

    counts = summary.summarise(relations, graph)
    dropped = dict(relations.dropped)
    if not summary.counts_repeats(graph) or not counts["repeats"]:
        dropped["repeats"] = counts.pop("repeats")
    dropped["self-pairs"] = counts.pop("self-pairs")
    reasons = [f"{reason} ({count:,})" for reason, count in dropped.items() if count]
    print_facts(counts)
    print_facts({"dropped": ", ".join(reasons) or "nothing"})


def _print_reconstruction(relations: Relations, kv: PoincareKeyedVectors, graph_options: inputs.Options) -> None:
    sample = _SAMPLE if len(kv) > _MOST_NODES_SCORED else None
    scores = ReconstructionEvaluation(relations, kv, **graph_options).evaluate(sample)
    remark = f" (sampled: {sample:,} nodes)" if sample else ""
    print_facts({"MAP": f"{scores['MAP']:.4f}{remark}"})
    print_facts({"mean rank": f"{scores['mean_rank']:.2f}{remark}"})
