"""WordNet's nouns and verbs as relations.

WordNet 3.0 ships with the package, under the licence in `data/WORDNET_LICENSE`, so nothing is downloaded.
"""

import functools
import gzip
from collections.abc import Iterator
from importlib import resources
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .core.adjacency import Adjacency
from .core.aliases import IntArray
from .core.checks import brief, did_you_mean, flag, near_matches, one_of
from .core.graph import build_graph
from .core.kinds import Claim
from .core.relations import Relations

if TYPE_CHECKING:
    from nltk.corpus.reader import WordNetCorpusReader

__all__ = ["lexnames", "relations", "synsets"]

_PARTS_OF_SPEECH = ("n", "v")


class _Taxonomy(NamedTuple):
    """All synsets of one part of speech."""

    names: list[str]
    links: IntArray  # a row for each direct link: the positions in `names` of a synset and its hypernym


def relations(
    root: str | None = None,
    pos: str | None = None,
    closure: bool = True,
    reader: "WordNetCorpusReader | None" = None,
) -> Relations:
    """Return WordNet's hierarchy as (child, ancestor) pairs of synset names.

    Instance hypernyms count as hypernyms.

    Args:
        root: Keep only this synset, such as "mammal.n.01", and those below it. None keeps all.
        pos: "n" for nouns or "v" for verbs. By default it is that of the root, or else "n".
        closure: Whether to pair each synset with all its ancestors. False gives only the direct links.
        reader: An nltk WordNet reader, such as `nltk.corpus.wordnet`, to use in place of the
            shipped WordNet 3.0.

    Returns:
        The pairs. All 82,115 nouns make 743,241 of them.

    Raises:
        ValueError: The root is no synset, or has none below it. The message lists near matches.

    Example:
        >>> from gensim_hyperbolic import wordnet
        >>> wordnet.relations("mammal.n.01")
        <Relations: 6,542 pairs of 1,182 nodes>
        >>> wordnet.relations(pos="v", closure=False)
        <Relations: 13,239 pairs of 13,542 nodes>
    """
    if root is not None and not isinstance(root, str):
        raise ValueError(f"root must be the name of a synset, such as 'mammal.n.01', not {brief(root)}")
    if pos is None:
        pos = _default_pos(root)
    one_of("pos", pos, _PARTS_OF_SPEECH)
    if reader is None:
        names, links = _shipped_taxonomy(pos)
    else:
        names, links = _read_taxonomy(reader, pos)

    if root is not None:
        if root not in names:
            matches = synsets(root, pos, reader)[:5]  # a word may have been given for its synset
            if not matches:
                matches = near_matches(root, names)
            raise ValueError(f"WordNet has no synset {brief(root)} with pos={pos!r}{did_you_mean(matches)}")
        links = _links_below(names.index(root), links, len(names))
        if not len(links):
            raise ValueError(f"{root!r} has no synsets below it, and so no relations")

    linked_synsets, pairs = np.unique(links, return_inverse=True)
    found = Relations([names[synset] for synset in linked_synsets.tolist()], pairs)
    if flag("closure", closure):
        ancestors = build_graph(found).ancestors
        found = Relations(found.nodes, np.column_stack([ancestors.sources, ancestors.targets]))
    found.claim = Claim.HIERARCHY
    return found


def synsets(word: str, pos: str = "n", reader: "WordNetCorpusReader | None" = None) -> list[str]:
    """Return the names of a word's synsets, with the most frequent sense first.

    Args:
        word: A word or phrase in its dictionary form, in any letter case. "dogs" finds nothing.
        pos: "n" for nouns or "v" for verbs.
        reader: An nltk WordNet reader to use in place of the shipped WordNet 3.0.

    Returns:
        The names, or an empty list if WordNet lacks the word.

    Example:
        >>> from gensim_hyperbolic import wordnet
        >>> wordnet.synsets("Sea lion")
        ['sea_lion.n.01']
    """
    one_of("pos", pos, _PARTS_OF_SPEECH)
    if not isinstance(word, str):
        raise ValueError(f"word must be a string, not {brief(word)}")
    lemma = "_".join(word.lower().split())
    if reader is not None:
        with_repeats = [sense.synset().name() for sense in reader.lemmas(lemma, pos)]
        return list(dict.fromkeys(with_repeats))
    names = _shipped_taxonomy(pos).names
    senses = _shipped_senses(pos).get(lemma, "")
    return [names[int(synset)] for synset in senses.split()]


def lexnames(pos: str = "n") -> dict[str, str]:
    """Return the lexicographer file, which is a broad class, of each synset in the shipped WordNet.

    Args:
        pos: "n" for nouns or "v" for verbs.

    Returns:
        The name of the file, by the name of the synset.

    Example:
        >>> from gensim_hyperbolic import wordnet
        >>> wordnet.lexnames()["dog.n.01"]
        'noun.animal'
    """
    one_of("pos", pos, _PARTS_OF_SPEECH)
    return {name: lexname for name, lexname, _ in _shipped_table("synsets", pos)}


def _default_pos(root: str | None) -> str:
    """Return "v" for a name such as "walk.v.01", and otherwise "n"."""
    if root is not None and root.split(".")[-2:-1] == ["v"]:
        return "v"
    return "n"


def _links_below(root: int, links: IntArray, count: int) -> IntArray:
    """Return the links that lead to the root or to a synset below it."""
    children, hypernyms = links.T
    subtree = Adjacency.from_pairs(count, children, hypernyms).leading_to(root)
    return links[np.isin(hypernyms, subtree)]


def _shipped_table(kind: str, pos: str) -> Iterator[list[str]]:
    """Return the rows of a table in `data/`, which scripts/build_wordnet_tables.py writes.

    A row of "synsets" holds a name, a lexicographer file and the hypernyms. A row of "words" holds a
    word and its senses. Hypernyms and senses are row numbers in "synsets", with spaces between them.
    """
    file = resources.files(__package__) / "data" / f"{kind}_{pos}.tsv.gz"
    lines = gzip.decompress(file.read_bytes()).decode().splitlines()
    return (line.split("\t") for line in lines)


@functools.cache
def _shipped_taxonomy(pos: str) -> _Taxonomy:
    names = []
    link_ends: list[int] = []
    for synset, (name, _, hypernyms) in enumerate(_shipped_table("synsets", pos)):
        names.append(name)
        for hypernym in hypernyms.split():
            link_ends.extend((synset, int(hypernym)))
    return _Taxonomy(names, np.reshape(link_ends, (-1, 2)))


@functools.cache
def _shipped_senses(pos: str) -> dict[str, str]:
    return dict(_shipped_table("words", pos))


def _read_taxonomy(reader: "WordNetCorpusReader", pos: str) -> _Taxonomy:
    number_of = {synset: number for number, synset in enumerate(reader.all_synsets(pos))}
    links = []
    for synset, number in number_of.items():
        for hypernym in synset.hypernyms() + synset.instance_hypernyms():
            if hypernym in number_of:
                links.append((number, number_of[hypernym]))
    links.sort()  # nltk's order of hypernyms changes with PYTHONHASHSEED
    names = [synset.name() for synset in number_of]
    return _Taxonomy(names, np.array(links, np.int64).reshape(-1, 2))
