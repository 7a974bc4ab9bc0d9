"""The commands that put questions to a saved model. Their answers are tab-separated rows."""

import argparse
from collections.abc import Iterable

from ..core.keys import Key
from ..keyedvectors import PoincareKeyedVectors
from ..keyedvectors.related import RELATED_MEASURES
from . import inputs
from .console import print_row
from .parsing import Commands, add_command

_NODE_HELP = "a node's key, or another id, a label or a synonym of it"
_MODEL_HELP = "a saved model"
_HIERARCHY_QUESTIONS = ("parents", "children", "ancestors", "subtree", "siblings", "leaves")


def register(commands: Commands) -> None:
    """Add a subcommand for each question."""
    _register_rankings(commands)
    _register_pair_questions(commands)
    _register_link_questions(commands)


def _register_rankings(commands: Commands) -> None:
    similar = add_command(
        commands,
        "similar",
        _similar,
        "list the nearest nodes with their distances, or the most similar words with similarities",
    )
    related = add_command(
        commands,
        "related",
        _related,
        "list the most related nodes, such as siblings, with scores from 0 to 1",
    )
    likely_parents = add_command(
        commands,
        "likely-parents",
        _likely_parents,
        "list the most probable direct parents, judged from the vectors",
    )
    likely_ancestors = add_command(
        commands,
        "likely-ancestors",
        _likely_ancestors,
        "list the most probable ancestors, judged from the vectors",
    )
    for parser in (similar, related, likely_parents, likely_ancestors):
        inputs.add_model(parser)
        parser.add_argument("key", metavar="NODE", help=_NODE_HELP)
        _add_topn(parser)
    for parser in (similar, related):
        parser.add_argument(
            "--under",
            metavar="NODE",
            action="append",
            help="list only nodes in this node's subtree; may be repeated",
        )
        parser.add_argument("--exclude", metavar="NODE", action="append", help="leave out this node; may be repeated")
    related.add_argument("--measure", choices=RELATED_MEASURES, help="the score to rank by (default: relatedness)")


def _register_pair_questions(commands: Commands) -> None:
    is_a = add_command(
        commands, "is-a", _is_a, "print the probability that one node is below another or, in a network, linked to it"
    )
    inputs.add_model(is_a)
    is_a.add_argument("child", metavar="CHILD", help=f"the lower node: {_NODE_HELP}")
    is_a.add_argument("parent", metavar="PARENT", help="the upper node, named in the same way")

    path_length = add_command(commands, "path-length", _path_length, "estimate how far apart two nodes are")
    inputs.add_model(path_length, help="a model that was trained with --method distances, or its vectors")
    path_length.add_argument("ends", metavar="NODE", nargs=2, help=_NODE_HELP)


def _register_link_questions(commands: Commands) -> None:
    missing = add_command(
        commands,
        "missing-links",
        _missing_links,
        "list the best-scored pairs that the relations lack, such as the items to recommend to a user",
    )
    doubtful = add_command(
        commands,
        "doubtful-links",
        _doubtful_links,
        "list the least probable links that the relations hold",
    )
    for parser in (missing, doubtful):
        inputs.add_model(parser, help=_MODEL_HELP)
        parser.add_argument(
            "key",
            metavar="NODE",
            nargs="?",
            help="list only the links of this child, or of this node of a network (default: any node's)",
        )
        _add_topn(parser)

    hierarchy = add_command(commands, "hierarchy", _hierarchy, "answer exactly, from the model's own relations")
    inputs.add_model(hierarchy, help=_MODEL_HELP)
    hierarchy.add_argument("question", choices=_HIERARCHY_QUESTIONS, help="which nodes to list")
    hierarchy.add_argument("key", metavar="NODE", help=_NODE_HELP)


def _add_topn(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-n", "--topn", type=int, default=10, metavar="N", help="how many to list (default: 10)")


def _similar(arguments: argparse.Namespace) -> None:
    kv, filters = _load_with_filters(arguments)
    key = kv.resolve(arguments.key)
    _print_ranking(kv, kv.most_similar(key, arguments.topn, **filters))


def _related(arguments: argparse.Namespace) -> None:
    kv, filters = _load_with_filters(arguments)
    key = kv.resolve(arguments.key)
    options = filters | inputs.given(arguments, "measure")
    _print_ranking(kv, kv.most_related(key, arguments.topn, **options))


def _load_with_filters(arguments: argparse.Namespace) -> tuple[PoincareKeyedVectors, inputs.Options]:
    """Return the vectors, and the `among` and `exclude` that the flags ask for."""
    filters: inputs.Options = {}
    if arguments.under:
        model = inputs.load_model(arguments.model)
        kv = model.kv
        roots = [kv.resolve(name) for name in arguments.under]
        filters["among"] = [key for root in roots for key in model.hierarchy.subtree(root)]
    else:
        kv = inputs.load_vectors(arguments.model)
    if arguments.exclude:
        filters["exclude"] = [kv.resolve(name) for name in arguments.exclude]
    return kv, filters


def _likely_parents(arguments: argparse.Namespace) -> None:
    kv = inputs.load_vectors(arguments.model)
    _print_ranking(kv, kv.likely_parents(kv.resolve(arguments.key), arguments.topn))


def _likely_ancestors(arguments: argparse.Namespace) -> None:
    kv = inputs.load_vectors(arguments.model)
    _print_ranking(kv, kv.likely_ancestors(kv.resolve(arguments.key), arguments.topn))


def _print_ranking(kv: PoincareKeyedVectors, ranking: Iterable[tuple[Key, float]]) -> None:
    for key, score in ranking:
        print_row(kv, key, score=score)


def _is_a(arguments: argparse.Namespace) -> None:
    kv = inputs.load_vectors(arguments.model)
    probability = kv.is_a(kv.resolve(arguments.child), kv.resolve(arguments.parent))
    print(f"{probability:.4f}")


def _path_length(arguments: argparse.Namespace) -> None:
    kv = inputs.load_vectors(arguments.model)
    start, end = arguments.ends
    length = kv.path_length(kv.resolve(start), kv.resolve(end))
    print(f"{length:.5g}")


def _missing_links(arguments: argparse.Namespace) -> None:
    model = inputs.load_model(arguments.model)
    child = _optional_key(model.kv, arguments.key)
    _print_links(model.kv, model.missing_links(child, arguments.topn))


def _doubtful_links(arguments: argparse.Namespace) -> None:
    model = inputs.load_model(arguments.model)
    child = _optional_key(model.kv, arguments.key)
    _print_links(model.kv, model.doubtful_links(child, arguments.topn))


def _optional_key(kv: PoincareKeyedVectors, name: str | None) -> Key | None:
    return None if name is None else kv.resolve(name)


def _print_links(kv: PoincareKeyedVectors, links: Iterable[tuple[Key, Key, float]]) -> None:
    for child, parent, score in links:
        print_row(kv, child, parent, score=score)


def _hierarchy(arguments: argparse.Namespace) -> None:
    model = inputs.load_model(arguments.model)
    answer = getattr(model.hierarchy, arguments.question)
    for key in answer(model.kv.resolve(arguments.key)):
        print_row(model.kv, key)
