"""The names, arguments and flags that programs may use: those that the manual shows.

`python -m tests.compatibility.surface` prints them, to be kept as a fixture when a release is made.
"""

import inspect
import itertools
import re

import gensim_hyperbolic as package
from gensim_hyperbolic import cli, plot, sklearn

from ..placing import shop
from . import kinds

MODULES = [package, package.geometry, package.wordnet, plot, sklearn]


def parameters(function):
    """Return [name, kind, default] for each parameter, or None for a thing that is not called."""
    if not callable(function):
        return None
    described = []
    for parameter in inspect.signature(function).parameters.values():
        default = None if parameter.default is parameter.empty else repr(parameter.default)
        described.append([parameter.name, parameter.kind.name, default])
    return described


def instances():
    """Return an object of each class that a user can get hold of."""
    model = kinds.graph().train(1)
    relations = package.read_relations(kinds.TREE)
    return [
        model,
        model.kv,
        model.hierarchy,
        relations,
        package.PoincareRelations("unread"),
        package.PoincareSimilarityIndex(model.kv),
        package.BestMatchSimilarity([["dog", "cat"]], model.kv),
        sklearn.PoincareVectorizer(model.kv),
        kinds.words(package.HyperbolicWord2Vec),
        kinds.words(package.PoincareGloVe),
        package.ReconstructionEvaluation(relations, model.kv),
        package.LinkPredictionEvaluation(kinds.TREE[1:], kinds.TREE[:1], model.kv),
        package.LexicalEntailmentEvaluation([("dog", "pet", 5)]),
        package.DistortionEvaluation(relations, model.kv),
        model.update(kinds.TREE),
        package.TextPlacer(shop.labelled_model()),
    ]


def is_ours(member):
    return str(getattr(member, "__module__", "")).startswith("gensim_hyperbolic")


def is_in_reference(kind, name):
    """Return whether the reference shows a member, by its own docstring or in that of its class."""
    member = getattr(kind, name, None)
    if isinstance(member, property):
        member = member.fget
    if is_ours(member) and member.__doc__:
        return ":meta private:" not in member.__doc__
    return re.search(rf"^\s+{name}( \(.*\))?:", inspect.getdoc(kind), re.MULTILINE) is not None


def python_names(only_shown=False):
    """Return the parameters of each public name, or of only those that the reference shows."""
    names = {}
    for module in MODULES:
        for name in module.__all__:
            names[f"{module.__name__}.{name}"] = parameters(getattr(module, name))
    for instance in instances():
        kind = type(instance)
        for name in dir(instance):
            if name.startswith("_") or (only_shown and not is_in_reference(kind, name)):
                continue
            # Another library's method keeps its name here; its arguments are that library's promise.
            has_our_arguments = is_ours(getattr(kind, name, None))
            taken = parameters(getattr(instance, name)) if has_our_arguments else None
            names[f"{kind.__name__}.{name}"] = taken
    return names


def command_arguments():
    """Return [choices, default, is required] for each flag and each positional argument."""
    subcommands = next(action.choices for action in cli.build_parser()._actions if action.choices)
    arguments = {}
    for command, parser in subcommands.items():
        positions = itertools.count()
        for action in parser._actions:
            described = [list(action.choices or ()), repr(action.default), action.required]
            for flag in action.option_strings or [next(positions)]:
                arguments[f"{command} {flag}"] = described
    return arguments


if __name__ == "__main__":
    python = kinds.as_json(python_names(only_shown=True))
    print(f'{{"python": {python},\n"command": {kinds.as_json(command_arguments())}}}')
