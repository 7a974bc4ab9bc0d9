"""`TextPlacer`, which suggests the parents of new names."""

import logging
import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from tqdm import tqdm

from ..core.aliases import BoolArray, FilePath, FloatArray, IntArray
from ..core.checks import brief, flag, whole_number
from ..core.extras import import_extra
from ..core.keys import Key
from ..models.poincare import PoincareModel
from ..storage import Saveable, pack, unpack
from . import encoders, wording
from .candidates import CandidateFinder
from .catalogue import MIN_LEAVES, Catalogue, catalogue_of
from .cleaning import checked_definition, checked_name
from .encoders import Encoder, EncoderLike
from .network import Examples
from .ranker import Ranker, fit_ranker
from .similarities import Queries
from .text_index import unit_rows

logger = logging.getLogger(__name__)
Item = TypeVar("Item")
Suggestions = list[tuple[Key, float]]

_MAX_EXAMPLES = 2000  # leaves to learn from; half as many again add 0.002 to the accuracy on Google's taxonomy
_PROGRESS_STEP = 512  # names between two steps of the progress bar
_PROBE_COUNT = 8  # known names that show whether an encoder is the one of the fit
_ENCODER_TOLERANCE = 0.1  # how far it may move their vectors, as a share of their length; enough for half precision
_NAMES_IN_WARNING = 3


class TextPlacer(Saveable):
    """Suggest the parents of a name that the hierarchy has never seen.

    A placer learns from the model's own leaves when it is made, in seconds on a CPU, and needs the `sklearn` extra.
    It knows the hierarchy as it is then, so make another after an update.

    A node's texts are its label and up to five synonyms, or else its key: `sea_lion.n.01` is read as "sea lion".
    Any script works. Without an encoder a placer goes by spelling. With one it also knows that a stool is like a
    chair.

    Args:
        model: A `PoincareModel` of a hierarchy. Only `infer_vector` needs it to be trained.
        definitions: A text for each of some keys. They add to, or replace, the definitions that were read with the
            hierarchy. The first 500 characters of a definition are used.
        encoder: What turns texts into vectors, if anything. It may be a function from a list of strings to an array,
            an object with such a function as its `encode`, or gensim word vectors or their model. It may also be the
            name or folder of a Hugging Face model that has `onnx/model.onnx` and `tokenizer.json`, such as
            `"Xenova/all-MiniLM-L6-v2"` for English. That needs the `encoder` extra, and a name is the only kind of
            encoder that downloads anything. Its vectors are those of sentence-transformers' `encode`, with the
            repository's pooling, default prompt and greatest length. A repository that states no pooling gets the
            mean, and one with steps that its ONNX file lacks is refused.

    Attributes:
        model: The model that was given. It is saved with the placer.

    Raises:
        ValueError: If the model is of a network, has bare ids and no labels, or has fewer than 20 leaves; or if the
            encoder cannot be loaded or does not give a row of numbers for each text.

    Example:
        >>> from gensim_hyperbolic import PoincareModel, TextPlacer, wordnet
        >>> model = PoincareModel(wordnet.relations("carnivore.n.01"), size=10).train()
        >>> placer = TextPlacer(model)
        >>> parent, probability = placer.place("steppe fox")[0]
        >>> parent
        'fox.n.01'
        >>> answers = placer.place_batch(["marsh terrier", "cave bear"], topn=1)
        >>> [suggestions[0][0] for suggestions in answers]
        ['terrier.n.01', 'bear.n.01']
        >>> point = placer.infer_vector("steppe fox")
        >>> bool(model.kv.is_a(point, "canine.n.02") > 0.5)
        True
    """

    __module__ = "gensim_hyperbolic"  # saved files name the class by this, which stays wherever its code moves

    def __init__(
        self,
        model: PoincareModel,
        definitions: Mapping[Key, str] | None = None,
        encoder: EncoderLike | None = None,
    ) -> None:
        import_extra("sklearn", "sklearn")
        self.model = model
        self._catalogue = catalogue_of(model, definitions)
        leaves = np.random.default_rng(0).permutation(self._catalogue.leaves())
        defined_leaves = leaves[[bool(self._catalogue.definitions[leaf]) for leaf in leaves]]
        uses_definitions = len(defined_leaves) >= MIN_LEAVES

        self._encoder_name = encoders.name_of(encoder)
        self._encoder: Encoder | None = None
        self._encoded: dict[str, FloatArray] = {}
        if encoder is not None:
            self._encoder = encoders.as_function(encoder)
            self._encoded = _encode_catalogue(self._encoder, self._catalogue, uses_definitions)

        # A name with a definition has more features than a bare one, and so a ranker of its own.
        logger.info("learning to place from %d leaves", min(len(leaves), _MAX_EXAMPLES))
        self._rankers = {"names": self._fit_ranker(leaves, with_definitions=False)}
        if uses_definitions:
            self._rankers["definitions"] = self._fit_ranker(defined_leaves, with_definitions=True)

    def place(self, name: str, definition: str | None = None, topn: int | None = 5) -> Suggestions:
        """Return the most probable parents of a new name.

        The probabilities are those for a new leaf whose parent the hierarchy already has. Give the many names of a
        release to `place_batch`, which allows for parents that are new too.

        A name that the hierarchy already has gets a warning, and suggestions all the same.

        Args:
            name: The new name, of at most 1,000 characters.
            definition: Its definition. It is ignored, with a warning, unless at least 20 leaves have one.
            topn: How many parents to return. None gives every node that could be the parent.

        Returns:
            A list of (parent's key, probability), best first.

        Raises:
            ValueError: If the name is empty or too long, or if the name or definition is not text.
        """
        return self._place([name], [definition], topn, progress=False)[0]

    def place_batch(
        self,
        names: Iterable[str],
        definitions: Iterable[str | None] | Mapping[str, str | None] | None = None,
        topn: int | None = 5,
        *,
        progress: bool | None = None,
    ) -> list[Suggestions]:
        """Return the most probable parents of each of many names, far quicker than `place` would one by one.

        Names that are much more like each other than like the known ones form new families, whose parents are often
        new too. Their probabilities are then lower than `place` would give.

        Args:
            names: The new names.
            definitions: A definition or None for each name, or a mapping from names to their definitions.
            topn: How many parents to return for a name, as in `place`.
            progress: Whether to show a progress bar. By default it shows on a terminal.

        Returns:
            For each name, in order, the parents that `place` would give, with their probabilities.

        Raises:
            ValueError: If `place` would refuse a name, or the numbers of names and definitions differ.
        """
        names = _as_list("names", names)
        definitions = _definition_of_each(names, definitions)
        if progress is not None:
            progress = flag("progress", progress)
        return self._place(names, definitions, topn, progress)

    def infer_vector(self, name: str, definition: str | None = None) -> FloatArray:
        """Return the point that a new name would get as a leaf under its most probable parent.

        The model does not change. A parent that it has lost since the placer was made is passed over.

        Args:
            name: The new name.
            definition: Its definition, as in `place`.

        Returns:
            A vector for those queries of `model.kv` that take a point.

        Raises:
            ValueError: If `place` would refuse the name, or the model has lost all the nodes that the placer knows.
        """
        for parent, _ in self._place([name], [definition], topn=None, progress=False)[0]:
            if parent in self.model.kv:
                return self.model.infer_vector([parent])
        raise ValueError("the model has none of the nodes that the placer learnt from; make a new placer")

    @classmethod
    def load(cls, fname: FilePath, mmap: str | None = None, *, encoder: EncoderLike | None = None) -> "TextPlacer":
        """Open a saved placer. Its file holds the model, but not the encoder.

        Files are pickles, so load only those that you trust.

        Args:
            fname: A path, or any URI that smart_open takes.
            mmap: "r" maps the arrays of an uncompressed local file in place of reading them.
            encoder: The encoder that the placer was made with. One that was given as a name or folder is found
                again without this.

        Returns:
            The placer.

        Raises:
            ValueError: If the file holds no placer, if the encoder is missing or gives other vectors than it did,
                or if the placer was made without one.
        """
        placer = super().load(fname, mmap)
        placer.attach_encoder(encoder)
        return placer

    def attach_encoder(self, encoder: EncoderLike | None) -> None:
        """Give a placer that was just unpickled its encoder again, or with None the one that it names.

        :meta private:
        """
        if not self._encoded:
            if encoder is not None:
                raise ValueError("this placer was made without an encoder; to use one, make a new placer")
            return
        if encoder is None:
            encoder = self._encoder_name
        if encoder is None:
            raise ValueError("a placer is saved without its encoder; give it again to load, as encoder= (--encoder)")
        function = encoders.as_function(encoder)
        self._check_same_encoder(function)
        self._encoder = function
        self._encoder_name = encoders.name_of(encoder) or self._encoder_name

    def _check_same_encoder(self, encoder: Encoder) -> None:
        saved = self._encoded["names"][: len(self._catalogue.keys)]
        probes = np.flatnonzero(saved.any(axis=1))[:_PROBE_COUNT]
        before = unit_rows(saved[probes])
        now = unit_rows(encoders.encode(encoder, [self._catalogue.names[node] for node in probes]))
        if now.shape != before.shape or np.linalg.norm(now - before) > _ENCODER_TOLERANCE * np.linalg.norm(before):
            raise ValueError("this is not the encoder that the placer was made with: it gives other vectors")

    def _encode(self, texts: list[str]) -> FloatArray:
        if self._encoder is None:  # after pickle, or gensim's own `load`
            self.attach_encoder(None)
        assert self._encoder is not None
        return encoders.encode(self._encoder, texts, width=self._encoded["names"].shape[1])

    @cached_property
    def _finder(self) -> CandidateFinder:
        return CandidateFinder(self._catalogue, self._encoded)

    @cached_property
    def _keys_by_spelling(self) -> dict[str, Key]:
        return self._catalogue.keys_by_spelling()

    def _fit_ranker(self, leaves: IntArray, with_definitions: bool) -> Ranker:
        """Learn from known leaves, each placed as if the hierarchy lacked it."""
        leaves = leaves[:_MAX_EXAMPLES]
        nodes, features, is_allowed = self._all_candidates(self._queries_of_leaves(leaves, with_definitions))
        is_link = self._catalogue.parents.contains(np.repeat(leaves, nodes.shape[1]), nodes.ravel())
        is_parent = is_link.reshape(nodes.shape) & is_allowed
        return fit_ranker(Examples(features, is_allowed, is_parent))

    def _all_candidates(self, queries: Queries) -> tuple[IntArray, FloatArray, BoolArray]:
        """Join the blocks' nodes, features and `is_allowed`. Their rough scores are too big to keep."""
        nodes = []
        features = []
        is_allowed = []
        for candidates in self._finder.find(queries):
            nodes.append(candidates.nodes)
            features.append(candidates.features)
            is_allowed.append(candidates.is_allowed)
        return np.concatenate(nodes), np.concatenate(features), np.concatenate(is_allowed)

    def _queries_of_leaves(self, leaves: IntArray, with_definitions: bool) -> Queries:
        queries = Queries([self._catalogue.names[leaf] for leaf in leaves], leaves=leaves)
        if self._encoded:
            queries.encoded_names = self._encoded["names"][leaves]
        if with_definitions:
            queries.definitions = [self._catalogue.definitions[leaf] for leaf in leaves]
            if self._encoded:
                queries.encoded_definitions = self._encoded["definitions"][leaves]
        return queries

    def _queries_of_names(self, names: list[str], definitions: list[str]) -> Queries:
        queries = Queries(names)
        if self._encoded:
            queries.encoded_names = self._encode(names)
        if any(definitions):
            queries.definitions = definitions
            if self._encoded:
                queries.encoded_definitions = self._encode(_names_with_definitions(names, definitions))
        return queries

    def _place(
        self, names: Iterable[str], definitions: Iterable[str | None], topn: int | None, progress: bool | None
    ) -> list[Suggestions]:
        count = len(self._catalogue.keys) if topn is None else whole_number("topn", topn, 0)
        names = [checked_name(name) for name in names]
        texts = [checked_definition(text) for text in definitions]
        self._warn_of_known(names)
        if any(texts) and "definitions" not in self._rankers:
            message = f"definitions are ignored, as fewer than {MIN_LEAVES} leaves had one to learn from"
            warnings.warn(message, stacklevel=3)
            texts = [""] * len(names)

        answers: dict[int, Suggestions] = {}
        is_hidden = None if progress is None else not progress  # with None, tqdm looks for a terminal
        with tqdm(total=len(names), unit="name", disable=is_hidden, leave=False) as bar:
            for rows in _uniform_blocks(texts):
                queries = self._queries_of_names([names[row] for row in rows], [texts[row] for row in rows])
                answers.update(zip(rows, self._suggest(queries, count), strict=True))
                bar.update(len(rows))
        discounts = self._finder.discounts(names).tolist()
        return [_discounted(answers[row], discount) for row, discount in enumerate(discounts)]

    def _warn_of_known(self, names: list[str]) -> None:
        known = []
        for name in dict.fromkeys(names):
            spelling = wording.spelling(name)
            if spelling in self._keys_by_spelling:
                known.append((name, self._keys_by_spelling[spelling]))
        if not known:
            return
        listed = ", ".join(f"{brief(name)} (as {brief(key)})" for name, key in known[:_NAMES_IN_WARNING])
        if len(known) > _NAMES_IN_WARNING:
            listed += f", and {len(known) - _NAMES_IN_WARNING:,} more of these names"
        warnings.warn(f"the hierarchy already has {listed}", stacklevel=4)

    def _suggest(self, queries: Queries, count: int) -> Iterator[Suggestions]:
        ranker = self._rankers["names" if queries.definitions is None else "definitions"]
        for candidates in self._finder.find(queries):
            probabilities = ranker.probabilities(candidates.features, candidates.is_allowed)
            for row, nodes in enumerate(candidates.nodes):
                best = _best_nodes(nodes, probabilities[row], candidates.rough_scores[row], count)
                yield [(self._catalogue.keys[node], probability) for node, probability in best]

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return pack(
            attributes,
            catalogue=vars(self._catalogue),
            rankers={kind: vars(ranker) for kind, ranker in self._rankers.items()},
            encoded=self._encoded,
            encoder=self._encoder_name,
        )

    def __setstate__(self, saved: dict[str, Any]) -> None:
        attributes, fields = unpack(saved)
        self.__dict__.update(attributes)
        self._catalogue = Catalogue(**fields["catalogue"])
        self._rankers = {kind: Ranker(**weights) for kind, weights in fields["rankers"].items()}
        self._encoded = fields["encoded"]
        self._encoder_name = fields["encoder"]
        self._encoder = None

    def __copy__(self) -> "TextPlacer":
        """Keep the encoder, which a copy by way of `__getstate__` would lose."""
        duplicate = object.__new__(type(self))
        duplicate.__dict__.update(vars(self))
        return duplicate


def _encode_catalogue(encoder: Encoder, catalogue: Catalogue, with_definitions: bool) -> dict[str, FloatArray]:
    logger.info("encoding the texts of %d nodes", len(catalogue.keys))
    names = encoders.encode(encoder, catalogue.names_and_synonyms())
    if not names.any():
        raise ValueError(f"the encoder gives only zeros: it knows no name such as {brief(catalogue.names[0])}")
    encoded = {"names": names}
    if with_definitions:
        texts = _names_with_definitions(catalogue.names, catalogue.definitions)
        encoded["definitions"] = encoders.encode(encoder, texts, width=names.shape[1])
    return encoded


def _names_with_definitions(names: list[str], definitions: list[str]) -> list[str]:
    return [f"{name}: {text}" if text else name for name, text in zip(names, definitions, strict=True)]


def _uniform_blocks(definitions: list[str]) -> Iterator[list[int]]:
    """Yield blocks of row numbers. In a block all rows have a definition, or none has."""
    bare = [row for row, text in enumerate(definitions) if not text]
    defined = [row for row, text in enumerate(definitions) if text]
    for rows in (bare, defined):
        for start in range(0, len(rows), _PROGRESS_STEP):
            yield rows[start : start + _PROGRESS_STEP]


def _best_nodes(
    candidates: IntArray, probabilities: FloatArray, rough_scores: FloatArray, count: int
) -> list[tuple[int, float]]:
    """Return one name's `count` best (node, probability): first the candidates, then others by their rough score."""
    order = np.lexsort((candidates, -probabilities))
    order = order[np.isfinite(rough_scores[candidates[order]])]
    best = list(zip(candidates[order].tolist(), probabilities[order].tolist(), strict=True))
    if count <= len(best):
        return best[:count]
    allowed = np.argsort(-rough_scores, kind="stable")[: np.isfinite(rough_scores).sum()]
    others = allowed[~np.isin(allowed, candidates)].tolist()
    # They share what probability is left, but none may get more than a candidate.
    left = max(0.0, 1 - float(probabilities.sum()))
    share = float(probabilities[order].min(initial=left / max(1, len(others))))
    return best + [(node, share) for node in others[: count - len(best)]]


def _discounted(suggestions: Suggestions, discount: float) -> Suggestions:
    return [(key, probability * discount) for key, probability in suggestions]


def _definition_of_each(
    names: list[str], definitions: Iterable[str | None] | Mapping[str, str | None] | None
) -> list[str | None]:
    if definitions is None:
        return [None] * len(names)
    if isinstance(definitions, Mapping):  # a name that is no text is refused later
        return [definitions.get(name) if isinstance(name, str) else None for name in names]
    texts = _as_list("definitions", definitions)
    if len(texts) != len(names):
        raise ValueError(f"there are {len(names):,} names but {len(texts):,} definitions; use None for none")
    return texts


def _as_list(argument: str, items: Iterable[Item]) -> list[Item]:
    is_flat = getattr(items, "ndim", 1) == 1  # a DataFrame would give its column names
    if isinstance(items, str | bytes) or not isinstance(items, Iterable) or not is_flat:
        raise ValueError(f"{argument} must be a list of strings, not {brief(items)}")
    return list(items)
