"""A small saved object of every kind, made through the public names alone, so that any release can write them.

`python -m tests.compatibility.kinds FOLDER` writes them in the installed format, with the answers that they give.
It replaces the files of an earlier run.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from gensim_hyperbolic import (
    BestMatchSimilarity,
    HyperbolicWord2Vec,
    PoincareGloVe,
    PoincareModel,
    PoincareSimilarityIndex,
    TextPlacer,
    read_relations,
)

from ..placing import shop

TREE = [("pug", "dog"), ("poodle", "dog"), ("dog", "mammal"), ("dog", "pet"), ("cat", "pet"), ("cat", "mammal")]
TREE += [("whale", "mammal"), ("mammal", "animal"), ("pet", "animal"), ("bird", "animal"), ("owl", "bird")]
LENGTHS = list(range(1, len(TREE) + 1))
GROWTH = [("puppy", "dog"), ("parrot", "bird"), ("parrot", "pet"), ("animal", "thing")]
RING = [(node, (node + step) % 9) for node in range(9) for step in (1, 2)]
SENTENCES = [["the", "dog", "barks", "at", "the", "cat"], ["the", "cat", "sleeps"], ["a", "dog", "sleeps"]] * 5
ARGUMENTS = (
    "size alpha negative workers epsilon regularization_coeff burn_in burn_in_alpha init_range seed closure "
    "closure_limit directed geometry method init window min_count sample epochs h max_pairs corpus_count "
    "corpus_total_words note"
)


def graph(pairs=TREE, size=3, **options):
    # The default number of workers would read differently on each machine.
    return PoincareModel(pairs, size=size, seed=7, workers=1, **options)


def labelled():
    table = pd.DataFrame(TREE, columns=["child", "parent"])
    table = table.assign(label=table.child.str.title(), weight=np.linspace(0.5, 3, len(TREE)))
    model = graph(read_relations(table, label="label", weight="weight")).train(2)
    model.kv.labels["animal"] = "Animal"
    model.note = "a user's own attribute"
    return model


def grown(model):
    model.build_vocab(GROWTH, update=True)
    return model


def rearranged():
    model = graph().train(2)
    model.kv.sort_by_descending_frequency()
    model.kv["stranger"] = np.zeros(3)
    return model


def with_lengths():
    table = pd.DataFrame(TREE, columns=["child", "parent"]).assign(length=LENGTHS)
    return graph(read_relations(table, length="length"), size=5, method="distances").train()


def words(kind, sentences=SENTENCES, **options):
    return kind(sentences, vector_size=3, window=2, sample=0, epochs=2, seed=7, **options)


MODELS = {
    "tuned": lambda: graph().train(2),
    "disk": lambda: graph(size=2, burn_in=1).train(2),
    "published": lambda: graph(method="published").train(2),
    "euclidean": lambda: graph(geometry="euclidean").train(2),
    "euclidean-published": lambda: graph(geometry="euclidean", method="published").train(2),
    "network": lambda: graph(RING, directed=False).train(2),
    "unclosed": lambda: graph(closure=False, init="random").train(2),
    "float32": lambda: graph(dtype=np.float32).train(2),
    "labels-and-weights": labelled,
    "grown": lambda: grown(graph().train(2)),
    "frozen-and-grown": lambda: grown(graph().train(2).freeze()).train(1),
    "rearranged": rearranged,
    "untrained": lambda: graph(burn_in=2),
    "word2vec": lambda: words(HyperbolicWord2Vec),
    "glove": lambda: words(PoincareGloVe, h="cosh_square"),
    "no-vocabulary": lambda: words(HyperbolicWord2Vec, None),
}
FILES = [*(f"{name}.model" for name in MODELS), "without-pairs.model", "labelled.kv", "euclidean.kv"]


def probabilities(kv):
    try:
        first = kv.index_to_key[0]
        of_ancestors = kv.is_a(first, kv.index_to_key).tolist()
    except (ValueError, IndexError):  # not calibrated, or empty
        return []
    try:
        return of_ancestors + [probability for _, probability in kv.likely_parents(first)]
    except ValueError:  # a network, for which it gave the most probable edges when the fixtures were written
        return of_ancestors + sorted(of_ancestors[1:], reverse=True)[:10]


def ancestors(model, key):
    """In a network these are the neighbours, which `hierarchy` gave when the fixtures were written."""
    if model.directed:
        return model.hierarchy.ancestors(key)
    edges = [set(pair) for pair in model.train_data]
    return [other for other in model.train_data.nodes if other != key and {key, other} in edges]


def answers(saved):
    """Return what a model or its vectors tell a user, as JSON can hold it."""
    kv = getattr(saved, "kv", saved)
    result = {
        "class": type(saved).__name__,
        "keys": kv.index_to_key,
        "labels": kv.labels,
        "geometry": kv.geometry,
        "dtype": kv.vectors.dtype.name,
        "vectors": kv.vectors.tolist(),
        "attributes": {name: values.tolist() for name, values in kv.expandos.items()},
    }
    if kv is not saved:
        result["arguments"] = {name: getattr(saved, name) for name in ARGUMENTS.split() if hasattr(saved, name)}
        result["losses"] = saved.losses
    pairs = getattr(saved, "train_data", None)
    if pairs is not None:
        result["pairs"] = list(pairs)
        result["weights"] = None if pairs.weights is None else pairs.weights.tolist()
        result["ancestors"] = [ancestors(saved, key) for key in pairs.nodes]
    result["probabilities"] = probabilities(kv)
    return json.loads(json.dumps(result))


def two_parts():
    """Return vectors with a scale, of a graph that is not connected."""
    return graph([*TREE, ("primer", "paint")], method="distances").train().kv


def path_lengths(kv):
    return {key: min(kv.path_length("pug", key), 1e9) for key in ("owl", "primer")}  # JSON has no infinity


def placements(placer):
    return {
        f"{name} under {key}": chance for name, text in shop.QUESTIONS for key, chance in placer.place(name, text, 3)
    }


# The folders hold these from format 3 on. Each has its maker, and a question whose answer is numbers by name.
LATER_KINDS = {
    "sets.index": (
        lambda: BestMatchSimilarity([["pug", "cat"], {"owl": 2, "whale": 1}], labelled().kv),
        lambda index: dict(zip("ab", index[["Poodle", "bird"]].tolist(), strict=True)),
    ),
    "shop.placer": (lambda: TextPlacer(shop.labelled_model()), placements),
    "labelled.safetensors": (
        lambda: labelled().kv,
        lambda kv: {kv.labels[key]: kv.is_a("pug", key) for key in kv.index_to_key},
    ),
    "named-sets.index": (
        lambda: BestMatchSimilarity({"home": ["pug", "cat"], "wild": ["owl", "whale"]}, labelled().kv, num_best=2),
        lambda index: dict(index[["Poodle", "bird"]]),
    ),
    "noisy.model": (
        lambda: graph([*TREE, *TREE, ("animal", "dog")], method="noisy").train(),
        lambda model: {key: model.kv.is_a("pug", key) for key in model.kv.index_to_key},
    ),
    "whitened.kv": (lambda: words(HyperbolicWord2Vec).wv, lambda kv: dict(kv.most_similar("dog"))),
    "parts.safetensors": (two_parts, path_lengths),
}


def as_json(entries):
    """Return a JSON object with an entry on each line, so that two releases can be compared."""
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items()]
    return "{\n" + ",\n".join(lines) + "\n}"


def write(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, make in MODELS.items():
        make().save(folder / f"{name}.model")
    model = labelled()
    model.save(folder / "without-pairs.model", ignore=["train_data"])
    model.kv.save(folder / "labelled.kv")
    MODELS["euclidean"]().kv.save(folder / "euclidean.kv")
    with_lengths().save(folder / "distances.model")
    PoincareSimilarityIndex(model.kv, threshold=0.1).save(str(folder / "similarity.index"))
    (folder / "plain.pickle").write_bytes(pickle.dumps([model, model.train_data, MODELS["glove"]()], protocol=4))
    by_file = {name: answers(pickle.loads((folder / name).read_bytes())) for name in FILES}
    for name, (make, ask) in LATER_KINDS.items():
        thing = make()
        if name.endswith(".safetensors"):
            thing.save_safetensors(folder / name)
        else:
            thing.save(folder / name)
        by_file[name] = ask(thing)
    (folder / "answers.json").write_text(as_json(by_file) + "\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
