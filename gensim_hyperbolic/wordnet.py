"""WordNet's nouns and verbs as relations. WordNet 3.0 ships with the package, under data/WORDNET_LICENSE."""

import functools
import gzip
from collections.abc import Iterator
from importlib import resources
from typing import Any

import numpy as np

from .core.adjacency import Adjacency
from .core.checks import brief, did_you_mean, flag, near_matches, one_of
from .core.graph import build_graph
from .core.relations import Relations

__all__ = ["lexnames", "relations", "synsets"]

_PARTS_OF_SPEECH = ("n", "v")


def relations(root: str | None = None, pos: str | None = None, closure: bool = True, reader: Any = None) -> Relations:
    """Pairs of synset names, (child, ancestor), instance hypernyms included.

    Args:
        root: keep this synset, such as "mammal.n.01", and those below it. None keeps all.
        pos: "n" for nouns or "v" for verbs. By default that of the root, or else nouns.
        closure: pair each synset with all its ancestors; False gives the direct links only.
        reader: an nltk WordNet reader to use in place of the shipped WordNet 3.0.

    >>> relations("mammal.n.01")
    <Relations: 6,542 pairs of 1,182 nodes>
    """
    if root is not None and not isinstance(root, str):
        raise ValueError(f"root must be the name of a synset, such as 'mammal.n.01', not {brief(root)}")
    if pos is None:
        pos = "v" if root and root.split(".")[-2:-1] == ["v"] else "n"
    one_of("pos", pos, _PARTS_OF_SPEECH)
    names, links = _shipped_links(pos) if reader is None else _links_of(reader, pos)
    if root is not None:
        if root not in names:
            matches = synsets(root, pos, reader)[:5] or near_matches(root, names)
            raise ValueError(f"WordNet has no synset {brief(root)} with pos={pos!r}{did_you_mean(matches)}")
        below = Adjacency.from_pairs(len(names), *links.T).leading_to(names.index(root))
        links = links[np.isin(links[:, 1], below)]
        if not len(links):
            raise ValueError(f"{root!r} has no synsets below it, and so no relations")
    used, pairs = np.unique(links, return_inverse=True)
    direct = Relations([names[row] for row in used.tolist()], pairs)
    if not flag("closure", closure):
        return direct
    ancestors = build_graph(direct).ancestors
    return Relations(direct.nodes, np.column_stack([ancestors.sources, ancestors.targets]))


def synsets(word: str, pos: str = "n", reader: Any = None) -> list[str]:
    """The names of a word's synsets, most frequent sense first. The word must be in its dictionary form.

    >>> synsets("Sea lion")
    ['sea_lion.n.01']
    """
    one_of("pos", pos, _PARTS_OF_SPEECH)
    if not isinstance(word, str):
        raise ValueError(f"word must be a string, not {brief(word)}")
    lemma = "_".join(word.lower().split())
    if reader is not None:
        return list(dict.fromkeys(sense.synset().name() for sense in reader.lemmas(lemma, pos)))
    names, _ = _shipped_links(pos)
    return [names[int(row)] for row in _shipped_senses(pos).get(lemma, "").split()]


def lexnames(pos: str = "n") -> dict[str, str]:
    """The lexicographer file, a broad class, of each synset in the shipped WordNet.

    >>> lexnames()["dog.n.01"]
    'noun.animal'
    """
    return {name: lexname for name, lexname, _ in _table("synsets", one_of("pos", pos, _PARTS_OF_SPEECH))}


def _table(kind: str, pos: str) -> Iterator[list[str]]:
    packed = resources.files(__package__).joinpath("data").joinpath(f"{kind}_{pos}.tsv.gz").read_bytes()
    return (line.split("\t") for line in gzip.decompress(packed).decode().splitlines())


@functools.cache
def _shipped_links(pos: str) -> tuple[list[str], np.ndarray]:
    names, links = [], list[int]()
    for row, (name, _, hypernyms) in enumerate(_table("synsets", pos)):
        names.append(name)
        for hypernym in hypernyms.split():
            links += row, int(hypernym)
    return names, np.reshape(links, (-1, 2))


@functools.cache
def _shipped_senses(pos: str) -> dict[str, str]:
    return dict(_table("words", pos))


def _links_of(reader: Any, pos: str) -> tuple[list[str], np.ndarray]:
    row_of = {synset: row for row, synset in enumerate(reader.all_synsets(pos))}
    # Sorted, because nltk's order changes with PYTHONHASHSEED.
    links = sorted(
        (row, row_of[hypernym])
        for synset, row in row_of.items()
        for hypernym in synset.hypernyms() + synset.instance_hypernyms()
        if hypernym in row_of
    )
    return [synset.name() for synset in row_of], np.array(links, np.int64).reshape(-1, 2)
