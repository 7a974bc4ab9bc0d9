"""The commands that put questions to a saved model."""

import argparse
from collections.abc import Callable
from typing import Any

from ..keyedvectors.related import RELATED_MEASURES
from .console import print_scored
from .inputs import input_path, load_saved

_RANKINGS = {
    "similar": ("most_similar", "the nearest nodes, with their distances"),
    "related": ("most_related", "the most related nodes, such as siblings, with scores from 0 to 1"),
    "likely-parents": ("likely_parents", "the most probable direct parents, from the vectors"),
    "likely-ancestors": ("likely_ancestors", "the most probable ancestors, from the vectors"),
}
_LINKS = {
    "missing-links": ("missing_links", "the best-scored pairs that the relations lack"),
    "doubtful-links": ("doubtful_links", "the least probable links that the relations hold"),
}
_KEY_HELP = "a key, or another id, a label or a synonym"


def register(commands: Any) -> None:
    def add(name: str, help: str, run: Callable[[argparse.Namespace], None], method: str = "") -> Any:
        parser = commands.add_parser(name, help=help)
        parser.add_argument("model", type=input_path, metavar="MODEL")
        parser.set_defaults(run=run, method=method)
        if method:
            parser.add_argument("-n", "--topn", type=int, default=10, metavar="N", help="how many (default: 10)")
        return parser

    for name, (method, help) in _RANKINGS.items():
        parser = add(name, help, _rank, method)
        parser.add_argument("key", metavar="NODE", help=_KEY_HELP)
        if name in ("similar", "related"):
            parser.add_argument(
                "--under", dest="among", metavar="NODE", action="append", help="only this node's subtree; repeats"
            )
            parser.add_argument("--exclude", metavar="NODE", action="append", help="never this node; repeats")
        if name == "related":
            parser.add_argument("--measure", choices=RELATED_MEASURES)
    is_a = add("is-a", "the probability that one node is below another", _is_a)
    is_a.add_argument("child", metavar="CHILD", help=_KEY_HELP)
    is_a.add_argument("parent", metavar="PARENT", help=_KEY_HELP)
    path = add("path-length", "how far apart two nodes are, from a model of --method distances", _path_length)
    path.add_argument("ends", metavar="NODE", nargs=2, help=_KEY_HELP)
    for name, (method, help) in _LINKS.items():
        add(name, help, _links, method).add_argument("key", metavar="NODE", nargs="?", help="only for this child")
    exact = add("hierarchy", "what the given relations say about a node", _hierarchy)
    exact.add_argument("question", choices=("parents", "children", "ancestors", "subtree", "siblings", "leaves"))
    exact.add_argument("key", metavar="NODE", help=_KEY_HELP)


def _rank(arguments: argparse.Namespace) -> None:
    options = {name: value for name in ("measure", "exclude", "among") if (value := vars(arguments).get(name))}
    kv, model = load_saved(arguments.model, needs_relations="among" in options)
    if "exclude" in options:
        options["exclude"] = [kv.resolve(text) for text in options["exclude"]]
    if "among" in options:
        options["among"] = [key for text in options["among"] for key in model.hierarchy.subtree(kv.resolve(text))]
    for key, score in getattr(kv, arguments.method)(kv.resolve(arguments.key), arguments.topn, **options):
        print_scored(kv, key, score=score)


def _is_a(arguments: argparse.Namespace) -> None:
    kv, _ = load_saved(arguments.model)
    print(f"{kv.is_a(kv.resolve(arguments.child), kv.resolve(arguments.parent)):.4f}")


def _path_length(arguments: argparse.Namespace) -> None:
    kv, _ = load_saved(arguments.model)
    print(f"{kv.path_length(*map(kv.resolve, arguments.ends)):.5g}")


def _links(arguments: argparse.Namespace) -> None:
    kv, model = load_saved(arguments.model, needs_relations=True)
    key = None if arguments.key is None else kv.resolve(arguments.key)
    for child, parent, score in getattr(model, arguments.method)(key, arguments.topn):
        print_scored(kv, child, parent, score=score)


def _hierarchy(arguments: argparse.Namespace) -> None:
    kv, model = load_saved(arguments.model, needs_relations=True)
    for key in getattr(model.hierarchy, arguments.question)(kv.resolve(arguments.key)):
        print_scored(kv, key)
