"""The names, arguments and flags that programs may use.

`python -m tests.compatibility.surface` prints those of the installed release, to be kept as a fixture.
"""

import argparse
import inspect
import json
from unittest import mock

import gensim_hyperbolic as package
from gensim_hyperbolic import cli, plot, sklearn

from ..placing import shop
from . import kinds


def parameters(function):
    """[name, kind, default] for each; None for an attribute that takes no arguments."""
    if not callable(function):
        return None
    return [
        [one.name, one.kind.name, None if one.default is one.empty else repr(one.default)]
        for one in inspect.signature(function).parameters.values()
    ]


def instances():
    model, pairs = kinds.graph().train(1), package.read_relations(kinds.TREE)
    yield from (model, model.kv, model.hierarchy, pairs, package.PoincareRelations("unread"))
    yield from (package.PoincareSimilarityIndex(model.kv), sklearn.PoincareVectorizer(model.kv))
    yield from (kinds.words(package.HyperbolicWord2Vec), kinds.words(package.PoincareGloVe))
    yield package.ReconstructionEvaluation(pairs, model.kv)
    yield package.LinkPredictionEvaluation(kinds.TREE[1:], kinds.TREE[:1], model.kv)
    yield package.LexicalEntailmentEvaluation([("dog", "pet", 5)])
    yield package.DistortionEvaluation(pairs, model.kv)
    yield package.BestMatchSimilarity([["dog", "cat"]], model.kv)
    yield model.update([*kinds.TREE, ("puppy", "dog")])
    yield package.TextPlacer(shop.labelled_model())


def python_names():
    found = {}
    for module in (package, package.geometry, package.wordnet, plot, sklearn):
        found |= {f"{module.__name__}.{name}": parameters(getattr(module, name)) for name in module.__all__}
    for one in instances():
        for name in (name for name in dir(one) if not name.startswith("_")):
            is_ours = "gensim_hyperbolic" in str(getattr(getattr(type(one), name, None), "__module__", ""))
            # Another library's method keeps its name here; its arguments are that library's promise.
            found[f"{type(one).__name__}.{name}"] = parameters(getattr(one, name)) if is_ours else None
    return found


def command_arguments():
    """[choices, default, is required] for each flag and each positional argument."""
    with mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True) as parse:
        cli.main([])
    (commands,) = (action.choices for action in parse.call_args.args[0]._actions if action.choices)
    found = {}
    for command, parser in commands.items():
        places = iter(range(len(parser._actions)))
        for action in parser._actions:
            for flag in action.option_strings or [next(places)]:
                found[f"{command} {flag}"] = [list(action.choices or ()), repr(action.default), action.required]
    return found


if __name__ == "__main__":
    parts = {"python": python_names(), "command": command_arguments()}
    rows = {part: ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in parts[part].items()) for part in parts}
    print("{" + ",\n".join(f'"{part}": {{\n{rows[part]}\n}}' for part in parts) + "}")
