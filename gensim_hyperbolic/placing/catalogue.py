"""The nodes of a hierarchy as a placer knows them: their texts and their direct links."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.adjacency import Adjacency
from ..core.checks import brief
from ..core.keys import Key, is_missing, key_text, twin_of
from ..models.poincare import PoincareModel
from . import wording

NAME_LIMIT = 1000  # characters
FEWEST_LEAVES = 20  # five to calibrate on in each fold
_DEFINITION = 500  # characters that are used; the genus comes early
_SYNONYMS = 5  # of a node; ChEBI has dozens of formulas and trade names for one
_FEWEST_WORDINGS = 5  # keys that are worded in fewer ways than this, numbers aside, are ids
_BEFORE_NAME = re.compile(r"^\w+://.*[/#](?=.)|^.* > ")  # in a URI, or a path


@dataclass
class Catalogue:
    """Lists have an item for each node. The names of the fields are those in saved files."""

    keys: list[Key]
    names: list[str]
    synonyms: list[list[str]]
    definitions: list[str]  # "" where there is none
    starts: np.ndarray  # the direct parents, as compressed sparse rows
    targets: np.ndarray
    depths: np.ndarray

    @property
    def parents(self) -> Adjacency:
        return Adjacency(np.array(self.starts), np.array(self.targets))  # the kernels take no mapped arrays

    def all_names(self) -> tuple[list[str], list[np.ndarray]]:
        """The names, then the first synonyms, the second ones and so on; and the nodes of each of those groups."""
        counts = np.array(list(map(len, self.synonyms)))
        groups = [np.flatnonzero(counts > rank) for rank in range(counts.max())]
        return self.names + [self.synonyms[node][rank] for rank, nodes in enumerate(groups) for node in nodes], groups

    def leaves(self) -> np.ndarray:
        """Those that can be learnt from, having a name and a parent."""
        is_leaf = np.bincount(self.targets, minlength=len(self.keys)) == 0
        return np.flatnonzero(is_leaf & (np.diff(self.starts) > 0) & np.array(list(map(bool, self.names))))


def catalogue_of(model: Any, definitions: Mapping[Key, str] | None) -> Catalogue:
    if not isinstance(model, PoincareModel):
        raise ValueError(f"a placer learns from the links of a PoincareModel, not from a {type(model).__name__}")
    graph, links = model.training_graph(), model.train_data
    if not graph.is_hierarchy:
        raise ValueError("the model is of a network, which has no parents to place a name under")
    names = [_as_name(links.labels.get(key)) for key in links.nodes]
    unlabelled = {node: _key_as_name(key) for node, key in enumerate(links.nodes) if not names[node]}
    if 2 * len(unlabelled) > len(names) and not _are_words(list(unlabelled.values())):
        raise ValueError(
            f"the hierarchy has no text to learn from: its keys, such as {brief(links.nodes[min(unlabelled)])}, are "
            "not words and most have no label; read it with label= (--label), or fill model.kv.labels"
        )
    names = [name or unlabelled[node] for node, name in enumerate(names)]
    if not any(character.isalpha() for name in names for character in name):
        raise ValueError(f"the hierarchy has no text to learn from: its labels, such as {brief(names[0])}, lack words")
    synonyms = [list(filter(None, map(_as_name, links.synonyms.get(key, ()))))[:_SYNONYMS] for key in links.nodes]
    defined, parents = links.definitions | _checked(definitions, links.nodes), graph.direct_links()
    texts = [as_definition(defined.get(key)) for key in links.nodes]
    catalogue = Catalogue(list(links.nodes), names, synonyms, texts, parents.starts, parents.targets, graph.depth)
    if (count := len(catalogue.leaves())) < FEWEST_LEAVES:
        raise ValueError(f"too few leaves to learn from: the hierarchy has {count}, and a placer needs {FEWEST_LEAVES}")
    return catalogue


def checked_name(name: Any) -> str:
    if isinstance(name, str) and len(name) > NAME_LIMIT:
        raise ValueError(f"a name may have at most {NAME_LIMIT:,} characters, which {brief(name)} exceeds")
    if not isinstance(name, str) or not (text := _as_name(name)):
        raise ValueError(f"a name must be some text, not {brief(name)}")
    return text


def as_definition(text: Any) -> str:
    if not isinstance(text, str) and (isinstance(text, np.ndarray) or not is_missing(text)):
        raise ValueError(f"a definition must be text, not {brief(text)}")
    return " ".join(_encodable(text.strip()[:_DEFINITION]).split()) if isinstance(text, str) else ""


def _as_name(text: Any) -> str:
    return "" if is_missing(text) else wording.readable(_encodable(str(text)[:NAME_LIMIT]))


def _encodable(text: str) -> str:
    """Bytes of another encoding reach Python as surrogates, which hashes and tokenizers refuse."""
    return text.encode(errors="replace").decode()


def _key_as_name(key: Key) -> str:
    return _as_name(_BEFORE_NAME.sub("", key_text(key[-1] if isinstance(key, tuple) and key else key)))


def _are_words(names: list[str]) -> bool:
    """Not so GO:0008150, n17 or a UUID."""
    wordings = [" ".join(word for word in wording.words(name) if not re.search(r"\d", word)) for name in names]
    return 2 * sum(map(bool, wordings)) > len(names) and len(set(wordings)) >= min(_FEWEST_WORDINGS, len(names))


def _checked(definitions: Any, keys: list[Key]) -> dict[Key, str]:
    if definitions is None:
        return {}
    if not hasattr(definitions, "keys"):
        raise ValueError(f"definitions must be a mapping from keys to text, not {brief(definitions)}")
    if (definitions := dict(definitions)) and definitions.keys().isdisjoint(keys):
        first = next(iter(definitions))
        twin = twin_of(first, set(keys))
        example = brief(keys[0] if twin is None else twin)
        raise ValueError(f"definitions go by key, such as {example}, but none of theirs is one, such as {brief(first)}")
    return {key: text for key, text in definitions.items() if as_definition(text)}
