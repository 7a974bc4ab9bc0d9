"""The nodes of a hierarchy as a placer knows them: their texts and their direct links."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..core.adjacency import Adjacency
from ..core.aliases import IntArray
from ..core.checks import brief
from ..core.keys import Key, key_text, lookalike_of
from ..core.relations import Relations
from ..models.poincare import PoincareModel
from . import wording
from .cleaning import checked_definition, key_as_name, label_as_name

MIN_LEAVES = 20  # five to calibrate on in each fold of the ranker
_MAX_SYNONYMS = 5  # of a node; ChEBI has dozens of formulas and trade names for one
_MIN_WORDINGS = 5  # keys that are worded in fewer ways than this, numbers aside, are ids


@dataclass
class Catalogue:
    """Each list has an item for each node. The names of the fields are those in saved files."""

    keys: list[Key]
    names: list[str]
    synonyms: list[list[str]]
    definitions: list[str]  # "" where there is none
    starts: IntArray  # with `targets`, the direct parents as compressed sparse rows
    targets: IntArray
    depths: IntArray

    @property
    def parents(self) -> Adjacency:
        # These are copies, as the kernels take no memory-mapped arrays.
        return Adjacency(np.array(self.starts), np.array(self.targets))

    def synonym_groups(self) -> list[IntArray]:
        """Return the nodes that have a first synonym, those that have a second, and so on."""
        counts = np.array([len(synonyms) for synonyms in self.synonyms])
        return [np.flatnonzero(counts > rank) for rank in range(counts.max())]

    def names_and_synonyms(self) -> list[str]:
        """Return the nodes' names, followed by their synonyms in the order of `synonym_groups`."""
        texts = list(self.names)
        for rank, nodes in enumerate(self.synonym_groups()):
            texts += [self.synonyms[node][rank] for node in nodes]
        return texts

    def leaves(self) -> IntArray:
        """Return the leaves that can be learnt from, which are those with a name and a parent."""
        is_leaf = np.bincount(self.targets, minlength=len(self.keys)) == 0
        has_parent = np.diff(self.starts) > 0
        has_name = np.array([bool(name) for name in self.names])
        return np.flatnonzero(is_leaf & has_parent & has_name)

    def keys_by_spelling(self) -> dict[str, Key]:
        """Map each known text to its node's key. A key beats a name, and a name beats a synonym."""
        keys = {}
        for key, synonyms in zip(self.keys, self.synonyms, strict=True):
            for synonym in synonyms:
                keys[wording.spelling(synonym)] = key
        for key, name in zip(self.keys, self.names, strict=True):
            keys[wording.spelling(name)] = key
        for key in self.keys:
            keys[wording.spelling(wording.readable(key_text(key)))] = key
        return keys


def catalogue_of(model: PoincareModel, definitions: Mapping[Key, str] | None) -> Catalogue:
    """Read a model's texts and links, or raise ValueError if a placer cannot learn from them."""
    if not isinstance(model, PoincareModel):
        raise ValueError(f"a placer learns from the links of a PoincareModel, not from a {type(model).__name__}")
    graph = model.training_graph()
    if not graph.is_hierarchy:
        raise ValueError("the model is of a network, which has no parents to place a name under")
    relations = model.training_relations()
    parents = graph.direct_links
    catalogue = Catalogue(
        keys=list(relations.nodes),
        names=_names(relations),
        synonyms=[_synonyms(relations, key) for key in relations.nodes],
        definitions=_definitions(relations, definitions),
        starts=parents.starts,
        targets=parents.targets,
        depths=graph.depth,
    )
    leaf_count = len(catalogue.leaves())
    if leaf_count < MIN_LEAVES:
        raise ValueError(
            f"too few leaves to learn from: the hierarchy has {leaf_count}, and a placer needs {MIN_LEAVES}"
        )
    return catalogue


def _names(relations: Relations) -> list[str]:
    """Return each node's label, or else its key."""
    keys = relations.nodes
    names = [label_as_name(relations.labels.get(key)) for key in keys]
    unlabelled = [node for node, name in enumerate(names) if not name]
    for node in unlabelled:
        names[node] = key_as_name(keys[node])
    if 2 * len(unlabelled) > len(names) and not _are_words([names[node] for node in unlabelled]):
        raise ValueError(
            f"the hierarchy has no text to learn from: its keys, such as {brief(keys[unlabelled[0]])}, are "
            "not words and most have no label; read it with label= (--label), or fill model.kv.labels"
        )
    if not any(character.isalpha() for name in names for character in name):
        raise ValueError(f"the hierarchy has no text to learn from: its labels, such as {brief(names[0])}, lack words")
    return names


def _are_words(names: list[str]) -> bool:
    """Return whether the names are mostly words, and not ids such as GO:0008150, n17 or a UUID."""
    wordings = [_without_numbers(name) for name in names]
    most_have_words = 2 * wordings.count("") < len(names)
    are_varied = len(set(wordings)) >= min(_MIN_WORDINGS, len(names))
    return most_have_words and are_varied


def _without_numbers(name: str) -> str:
    return " ".join(word for word in wording.words(name) if not re.search(r"\d", word))


def _synonyms(relations: Relations, key: Key) -> list[str]:
    names = [label_as_name(synonym) for synonym in relations.synonyms.get(key, ())]
    return [name for name in names if name][:_MAX_SYNONYMS]


def _definitions(relations: Relations, given: Mapping[Key, str] | None) -> list[str]:
    """Return each node's definition. One that the user gave replaces one that was read."""
    texts = relations.definitions
    if given is not None:
        texts = texts | _checked_definitions(given, relations.nodes)
    return [checked_definition(texts.get(key)) for key in relations.nodes]


def _checked_definitions(given: Mapping[Key, str], keys: list[Key]) -> dict[Key, str]:
    """Return the user's definitions, less the empty ones."""
    if not hasattr(given, "keys"):  # a pandas Series serves, though it is no Mapping
        raise ValueError(f"definitions must be a mapping from keys to text, not {brief(given)}")
    definitions = dict(given)
    if definitions and definitions.keys().isdisjoint(keys):
        first = next(iter(definitions))
        lookalike = lookalike_of(first, set(keys))
        example = keys[0] if lookalike is None else lookalike
        raise ValueError(
            f"definitions go by key, such as {brief(example)}, but none of theirs is one, such as {brief(first)}"
        )
    return {key: text for key, text in definitions.items() if checked_definition(text)}
