"""`TextPlacer`."""

import logging
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from tqdm import tqdm

from ..core.checks import brief, flag, whole_number
from ..core.extras import import_extra
from ..core.keys import Key, key_text
from ..models.poincare import PoincareModel
from ..storage import Saveable, pack, unpack
from . import encoders, wording
from .catalogue import FEWEST_LEAVES, Catalogue, as_definition, catalogue_of, checked_name
from .evidence import Evidence, Queries
from .ranker import Ranker, fit_ranker

logger = logging.getLogger(__name__)
Suggestions = list[tuple[Key, float]]
_EXAMPLES = 2000  # leaves to learn from; half as many again add 0.002 to the accuracy on Google's taxonomy
_BLOCK = 512  # names between two steps of the progress bar
_PROBES = 8  # known names that show whether an encoder is the one of the fit
_SAME_ENCODER = 0.1  # the most that it may move their vectors, as a share of their length; enough for half precision
_SHOWN = 3


class TextPlacer(Saveable):
    """Suggests the parents of a name that the hierarchy has never seen. Needs the `sklearn` extra.

    It learns at once, from the model's own leaves, and knows the hierarchy as it is then.

    Args:
        model: a `PoincareModel` of a hierarchy. Texts are its labels and synonyms, or else its keys.
        definitions: text by key, beside or in place of the definitions that were read with the hierarchy.
        encoder: None to go by spelling alone; a function from a list of strings to an array; gensim word vectors; or
            the name or folder of a Hugging Face model in ONNX, which needs the `encoder` extra.
    """

    __module__ = "gensim_hyperbolic"  # saved files name the class by this, which stays wherever its code moves

    def __init__(self, model: PoincareModel, definitions: Mapping[Key, str] | None = None, encoder: Any = None) -> None:
        import_extra("sklearn", "sklearn")
        self.model, self._catalogue = model, catalogue_of(model, definitions)
        catalogue, self._encoder_name = self._catalogue, encoders.name_of(encoder)
        self._encoder = None if encoder is None else encoders.as_function(encoder)
        leaves = np.random.default_rng(0).permutation(catalogue.leaves())
        defined = leaves[[bool(catalogue.definitions[leaf]) for leaf in leaves]]
        examples = {"names": leaves} | ({"definitions": defined} if len(defined) >= FEWEST_LEAVES else {})
        self._encoded: dict[str, np.ndarray] = {}
        if self._encoder is not None:
            logger.info("encoding the texts of %d nodes", len(catalogue.keys))
            self._encoded["names"] = encoders.encode(self._encoder, catalogue.all_names()[0])
            if not self._encoded["names"].any():
                raise ValueError(f"the encoder gives only zeros: it knows no name such as {brief(catalogue.names[0])}")
            if "definitions" in examples:
                self._encoded["definitions"] = self._encode(_in_full(catalogue.names, catalogue.definitions))
        logger.info("learning to place from %d leaves", min(len(leaves), _EXAMPLES))
        self._rankers = {kind: fit_ranker(*self._examples(kind, some[:_EXAMPLES])) for kind, some in examples.items()}

    def place(self, name: str, definition: str | None = None, topn: int | None = 5) -> Suggestions:
        """The most probable (parent key, probability) for a new name, best first. `topn=None` gives them all."""
        return self._place([name], [definition], topn, False)[0]

    def place_batch(
        self,
        names: Iterable[str],
        definitions: Iterable[str | None] | None = None,
        topn: int | None = 5,
        *,
        progress: bool | None = None,
    ) -> list[Suggestions]:
        """`place` for each of many names, which is far quicker than one by one.

        `definitions` has an item for each name, or maps names to theirs. By default a progress bar shows on a terminal.
        """
        names = _as_list("names", names)
        if isinstance(definitions, Mapping):
            definitions = [definitions.get(name) if isinstance(name, str) else None for name in names]
        definitions = [None] * len(names) if definitions is None else _as_list("definitions", definitions)
        if len(definitions) != len(names):
            raise ValueError(f"there are {len(names):,} names but {len(definitions):,} definitions; use None for none")
        return self._place(names, definitions, topn, progress if progress is None else flag("progress", progress))

    def infer_vector(self, name: str, definition: str | None = None) -> np.ndarray:
        """The point that the name would get under its most probable parent. The model does not change."""
        for parent, _ in self._place([name], [definition], None, False)[0]:
            if parent in self.model.kv:  # the model may have been updated since
                return self.model.infer_vector([parent])
        raise ValueError("the model has none of the nodes that the placer learnt from; make a new placer")

    @classmethod
    def load(cls, fname: str | os.PathLike, mmap: str | None = None, *, encoder: Any = None) -> "TextPlacer":
        """Open a saved placer. Give its `encoder` again, unless that was a name. Load only files that you trust."""
        placer = super().load(fname, mmap)
        take_encoder(placer, encoder)
        return placer

    def _take_encoder(self, encoder: Any) -> None:
        if not self._encoded and encoder is not None:
            raise ValueError("this placer was made without an encoder; to use one, make a new placer")
        if not self._encoded or (encoder is None and self._encoder is not None):
            return
        if encoder is None and self._encoder_name is None:
            raise ValueError("a placer is saved without its encoder; give it again to load, as encoder= (--encoder)")
        function = encoders.as_function(self._encoder_name if encoder is None else encoder)
        nodes = np.flatnonzero(self._encoded["names"][: len(self._catalogue.keys)].any(axis=1))[:_PROBES]
        now = encoders.encode(function, [self._catalogue.names[node] for node in nodes])
        then = self._encoded["names"][nodes]
        if now.shape != then.shape or np.linalg.norm(now - then) > _SAME_ENCODER * np.linalg.norm(then):
            raise ValueError("this is not the encoder that the placer was made with: it gives other vectors")
        self._encoder, self._encoder_name = function, encoders.name_of(encoder) or self._encoder_name

    def _encode(self, texts: list[str]) -> np.ndarray:
        self._take_encoder(None)  # after pickle, or gensim's own `load`
        assert self._encoder is not None
        return encoders.encode(self._encoder, texts, self._encoded["names"].shape[1])

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self._catalogue, self._encoded)

    @cached_property
    def _key_of(self) -> dict[str, Key]:
        known = self._catalogue
        synonyms = [(name, key) for key, names in zip(known.keys, known.synonyms, strict=True) for name in names]
        keys = [(wording.readable(key_text(key)), key) for key in known.keys]
        return {
            wording.spelling(name): key for name, key in [*synonyms, *zip(known.names, known.keys, strict=True), *keys]
        }

    def _examples(self, kind: str, leaves: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The features of each leaf's candidates, which of them are allowed, and which are right."""
        names = [self._catalogue.names[leaf] for leaf in leaves]
        definitions = [self._catalogue.definitions[leaf] for leaf in leaves] if kind == "definitions" else None
        encoded = {one: rows[leaves] for one, rows in self._encoded.items()}
        queries = Queries(names, definitions, encoded.get("names"), encoded.get("definitions"), leaves)
        blocks = [(found.nodes, found.features, found.is_allowed) for found in self._evidence.candidates(queries)]
        nodes, features, is_allowed = map(np.concatenate, zip(*blocks, strict=True))
        links = self._catalogue.parents.find(np.repeat(leaves, nodes.shape[1]), nodes.ravel())
        return features, is_allowed, (links >= 0).reshape(nodes.shape) & is_allowed

    def _place(self, names: list, definitions: list, topn: int | None, progress: bool | None) -> list[Suggestions]:
        count = len(self._catalogue.keys) if topn is None else whole_number("topn", topn, 0)
        names, definitions = list(map(checked_name, names)), list(map(as_definition, definitions))
        self._warn_of_known(names)
        if any(definitions) and "definitions" not in self._rankers:
            message = f"definitions are ignored, as fewer than {FEWEST_LEAVES} leaves had one to learn from"
            warnings.warn(message, stacklevel=3)
            definitions = [""] * len(names)
        answers: dict[int, Suggestions] = {}
        is_hidden = None if progress is None else not progress
        with tqdm(total=len(names), unit="name", disable=is_hidden, leave=False) as bar:
            for kind in self._rankers:
                places = [at for at, text in enumerate(definitions) if bool(text) == (kind == "definitions")]
                for start in range(0, len(places), _BLOCK):
                    block = places[start : start + _BLOCK]
                    queries = self._queries([names[at] for at in block], [definitions[at] for at in block])
                    answers.update(zip(block, self._suggest(self._rankers[kind], queries, count), strict=True))
                    bar.update(len(block))
        return [answers[at] for at in range(len(names))]

    def _warn_of_known(self, names: list[str]) -> None:
        known = {name: self._key_of[spelt] for name in names if (spelt := wording.spelling(name)) in self._key_of}
        if known:
            listed = ", ".join(f"{brief(name)} (as {brief(key)})" for name, key in list(known.items())[:_SHOWN])
            more = f", and {len(known) - _SHOWN:,} more of these names" * (len(known) > _SHOWN)
            warnings.warn(f"the hierarchy already has {listed}{more}", stacklevel=4)

    def _queries(self, names: list[str], definitions: list[str]) -> Queries:
        texts = [names, _in_full(names, definitions)] if any(definitions) else [names]
        encoded = list(map(self._encode, texts)) if self._encoded else []
        return Queries(names, definitions if any(definitions) else None, *encoded)

    def _suggest(self, ranker: Ranker, queries: Queries, count: int) -> Iterator[Suggestions]:
        for found in self._evidence.candidates(queries):
            all_chances = ranker.probabilities(found.features, found.is_allowed)
            for nodes, chances, promise in zip(found.nodes, all_chances, found.promise, strict=True):
                order = np.lexsort((nodes, -chances))
                order = order[np.isfinite(promise[nodes[order]])]
                best = list(zip(nodes[order].tolist(), chances[order].tolist(), strict=True))
                if count > len(best):  # the other nodes share what is left
                    others = np.argsort(-promise, kind="stable")[: np.isfinite(promise).sum()]
                    others = others[~np.isin(others, nodes)].tolist()
                    share = min([max(0.0, 1 - float(chances.sum())) / max(1, len(others)), *(one for _, one in best)])
                    best += [(node, share) for node in others]
                yield [(self._catalogue.keys[node], chance) for node, chance in best[:count]]

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        rankers = {kind: vars(ranker) for kind, ranker in self._rankers.items()}
        return pack(
            attributes,
            catalogue=vars(self._catalogue),
            rankers=rankers,
            encoded=self._encoded,
            encoder=self._encoder_name,
        )

    def __setstate__(self, saved: dict[str, Any]) -> None:
        attributes, fields = unpack(saved)
        self.__dict__.update(attributes)
        self._catalogue = Catalogue(**fields["catalogue"])
        self._rankers = {kind: Ranker(**weights) for kind, weights in fields["rankers"].items()}
        self._encoded, self._encoder_name, self._encoder = fields["encoded"], fields["encoder"], None

    def __copy__(self) -> "TextPlacer":
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        return twin


def take_encoder(placer: TextPlacer, encoder: Any) -> None:
    """Give a placer that was just loaded its encoder again, or with None the one that it names."""
    placer._take_encoder(encoder)  # noqa: SLF001


def _in_full(names: list[str], definitions: list[str]) -> list[str]:
    return [f"{name}: {text}" if text else name for name, text in zip(names, definitions, strict=True)]


def _as_list(what: str, items: Any) -> list:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable) or getattr(items, "ndim", 1) != 1:
        raise ValueError(f"{what} must be a list of strings, not {brief(items)}")
    return list(items)
