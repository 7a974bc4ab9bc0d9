"""A small catalogue, and an encoder that knows what its words mean.

`python -m tests.placing.shop FOLDER` writes the saved placer of tests/fixtures, and its answers.
"""

import json
import sys
import zlib
from pathlib import Path

import numpy as np

from gensim_hyperbolic import PoincareModel, TextPlacer, read_relations

DEPARTMENTS = {"furniture": ("chair", "table"), "clothing": ("shirt", "boot"), "tools": ("hammer", "saw")}
KINDS = [kind for kinds in DEPARTMENTS.values() for kind in kinds]
COLOURS = ("red", "green", "black", "white", "small")
MEANINGS = {"stool": "chair", "desk": "table", "blouse": "shirt", "wellington": "boot", "mallet": "hammer"}
PAIRS = [
    *((department, "shop") for department in DEPARTMENTS),
    *((kind, department) for department, kinds in DEPARTMENTS.items() for kind in kinds),
    *((f"{colour} {kind}", kind) for kind in KINDS for colour in COLOURS),
]
KEYS = {name: f"{number:03}" for number, name in enumerate(dict.fromkeys(name for pair in PAIRS for name in pair))}
QUESTIONS = [("blue mallet", None), ("Zorblax", "a kind of boot that is new"), ("hand tools", None)]


def encoder(texts):
    """The sum of a random vector for each word. A word in MEANINGS shares that of its kind."""
    seeds = [[zlib.crc32(MEANINGS.get(word, word).encode()) for word in text.lower().split()] for text in texts]
    return [sum(np.random.RandomState(seed).normal(size=24) for seed in some) for some in seeds]


def labelled_model():
    """With codes for keys, and with labels, a synonym and definitions."""
    relations = read_relations([(KEYS[child], KEYS[parent]) for child, parent in PAIRS])
    relations.labels = {key: name for name, key in KEYS.items()}
    relations.synonyms = {KEYS["saw"]: ("ripper",)}
    relations.definitions = {KEYS[child]: f"a kind of {parent} that is {child.split()[0]}" for child, parent in PAIRS}
    return PoincareModel(relations, size=5).train()


if __name__ == "__main__":
    placer, folder = TextPlacer(labelled_model(), encoder=encoder), Path(sys.argv[1])
    placer.save(folder / "shop.placer")
    (folder / "answers.json").write_text(json.dumps([placer.place(*one, topn=3) for one in QUESTIONS]) + "\n")
