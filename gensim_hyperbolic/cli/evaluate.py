"""`evaluate`."""

import argparse
from typing import Any

from ..evaluation import (
    DistortionEvaluation,
    LexicalEntailmentEvaluation,
    LinkPredictionEvaluation,
    ReconstructionEvaluation,
)
from . import inputs
from .console import print_facts


def register(commands: Any) -> None:
    parser = commands.add_parser("evaluate", help="score a saved model: by default, its reconstruction or distortion")
    inputs.add_model_and_source(parser)
    task = parser.add_mutually_exclusive_group()
    task.add_argument("--held-out", type=inputs.input_path, metavar="FILE", help="score the prediction of these links")
    task.add_argument(
        "--hyperlex", type=inputs.input_path, metavar="FILE", help="score lexical entailment on these rated word pairs"
    )
    task.add_argument(
        "--distortion",
        action=argparse.BooleanOptionalAction,
        help="score the distances as path lengths (default: for models of --method distances)",
    )
    parser.add_argument("--pos", choices=("n", "v"), help="with --hyperlex: only the nouns, or the verbs")
    parser.add_argument("--sample", type=int, metavar="N", help="score only this many nodes")
    parser.add_argument("--workers", type=int, help="threads (default: all)")
    inputs.add_reader_options(parser)
    inputs.add_graph_options(parser)
    parser.set_defaults(run=_evaluate)


def print_distortion(evaluation: DistortionEvaluation, sample: int | None) -> None:
    scores = evaluation.evaluate(sample)
    print_facts(scores | {"scale": f"{scores['scale']:.4g}"})


def _evaluate(arguments: argparse.Namespace) -> None:
    kv, model = inputs.load_saved(arguments.model)
    if arguments.hyperlex:
        print_facts(LexicalEntailmentEvaluation(arguments.hyperlex, pos=arguments.pos).evaluate(kv))
        return
    if arguments.source:
        relations = inputs.read_source(arguments.source, arguments)
    elif model is None or model.train_data is None:
        raise ValueError(f"{arguments.model} holds no relations; name a file of them after it")
    else:
        relations = model.train_data
    options = inputs.graph_options(arguments) | {"workers": arguments.workers}
    if model is not None:
        options["closure"] &= model.closure
        options["directed"] &= model.directed
        options["closure_limit"] = max(options["closure_limit"], model.closure_limit)
    if arguments.held_out:
        held_out = inputs.read_source(arguments.held_out, arguments)
        print_facts(LinkPredictionEvaluation(relations, held_out, kv, **options).evaluate(arguments.sample))
    elif kv.scale is not None if arguments.distortion is None else arguments.distortion:
        print_distortion(DistortionEvaluation(relations, kv, **options), arguments.sample)
    else:
        print_facts(ReconstructionEvaluation(relations, kv, **options).evaluate(arguments.sample))
    if arguments.sample:
        print_facts({"sampled": f"at most {arguments.sample:,} nodes"})
