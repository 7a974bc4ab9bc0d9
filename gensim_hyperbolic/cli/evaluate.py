"""The command `evaluate`."""

import argparse

from ..core.files import shown_name
from ..core.relations import Relations
from ..evaluation import (
    DistortionEvaluation,
    LexicalEntailmentEvaluation,
    LinkPredictionEvaluation,
    ReconstructionEvaluation,
)
from ..keyedvectors import PoincareKeyedVectors
from ..models.poincare import PoincareModel
from . import inputs
from .console import print_facts
from .parsing import Commands, add_command


def register(commands: Commands) -> None:
    """Add `evaluate`."""
    parser = add_command(
        commands,
        "evaluate",
        _evaluate,
        "score a saved model",
        "By default it scores how well the vectors reconstruct the relations, as MAP and mean rank. "
        "A model of path lengths gets its distortion instead.",
    )
    inputs.add_model(parser)
    inputs.add_source(parser, optional=True)
    task = parser.add_mutually_exclusive_group()
    task.add_argument(
        "--held-out",
        type=inputs.input_path,
        metavar="FILE",
        help="score link prediction on these pairs, as written by split",
    )
    task.add_argument(
        "--hyperlex",
        type=inputs.input_path,
        metavar="FILE",
        help="score lexical entailment on these rated pairs of words",
    )
    task.add_argument(
        "--distortion",
        action=argparse.BooleanOptionalAction,
        help="whether to score the distances as path lengths (default: only for models of --method distances)",
    )
    parser.add_argument(
        "--pos",
        choices=("n", "v"),
        help="with --hyperlex, score only the nouns or only the verbs (default: both)",
    )
    parser.add_argument(
        "--sample",
        type=int,
        metavar="N",
        help="score only this many nodes (default: all, but a big graph's distortion is sampled)",
    )
    parser.add_argument("--workers", type=int, metavar="N", help="the number of threads (default: all processors)")
    inputs.add_graph_options(parser)


def print_distortion(evaluation: DistortionEvaluation, sample: int | None = None) -> None:
    """Score the distortion, and print it."""
    scores = evaluation.evaluate(sample)
    print_facts({**scores, "scale": f"{scores['scale']:.4g}"})


def _evaluate(arguments: argparse.Namespace) -> None:
    kv, model = inputs.load_vectors_and_model(arguments.model)
    if arguments.hyperlex:
        entailment = LexicalEntailmentEvaluation(arguments.hyperlex, pos=arguments.pos)
        print_facts(entailment.evaluate(kv))
        return

    relations = _relations_to_score(arguments, model)
    options = _evaluation_options(arguments, model)
    if arguments.held_out:
        held_out = inputs.read_for_model(arguments.held_out, arguments, model)
        prediction = LinkPredictionEvaluation(relations, held_out, kv, **options)
        print_facts(prediction.evaluate(arguments.sample))
    elif _wants_distortion(arguments, kv):
        print_distortion(DistortionEvaluation(relations, kv, **options), arguments.sample)
    else:
        reconstruction = ReconstructionEvaluation(relations, kv, **options)
        print_facts(reconstruction.evaluate(arguments.sample))
    if arguments.sample:
        print_facts({"sampled": f"at most {arguments.sample:,} nodes"})


def _relations_to_score(arguments: argparse.Namespace, model: PoincareModel | None) -> Relations:
    if arguments.source:
        return inputs.read_for_model(arguments.source, arguments, model)
    if model is None or model.train_data is None:
        raise ValueError(f"{shown_name(arguments.model)} holds no relations; name a file of them after it")
    return model.train_data


def _evaluation_options(arguments: argparse.Namespace, model: PoincareModel | None) -> inputs.Options:
    """Return the flags' options. Those that a model was trained with need not be given again."""
    options = inputs.graph_options(arguments)
    options["workers"] = arguments.workers
    if model is not None:
        if not model.closure:
            options["closure"] = False
        options["closure_limit"] = max(options["closure_limit"], model.closure_limit)
    return options


def _wants_distortion(arguments: argparse.Namespace, kv: PoincareKeyedVectors) -> bool:
    if arguments.distortion is not None:
        return arguments.distortion
    return kv.scale is not None  # only vectors of path lengths have a scale
