"""Compares new names and definitions with the texts of every node, in a dozen ways.

Each way gives a table, with a row for each name and a column for each node. The order of the tables is that of the
features, on which saved rankers depend.
"""

from dataclasses import dataclass

import numpy as np

from ..core.aliases import FloatArray, IntArray
from . import wording
from .catalogue import Catalogue
from .text_index import EncodedIndex, TermIndex, TextIndex, Vectors, hashed_terms

# The cosines that are averaged into one overall similarity. The encoder's counts twice.
_BLENDED = ("letter runs", "stems and pairs", "encoded names", "definitions", "encoded definitions", "encoded names")


@dataclass
class Queries:
    """Names to place: all with a definition, or all without."""

    names: list[str]
    definitions: list[str] | None = None
    encoded_names: FloatArray | None = None
    encoded_definitions: FloatArray | None = None
    leaves: IntArray | None = None  # in training, the known leaf that each name belongs to and must not see

    def __getitem__(self, rows: slice) -> "Queries":
        fields = {name: values[rows] for name, values in vars(self).items() if values is not None}
        return Queries(**fields)


@dataclass
class Cosines:
    """A comparison of like with like: names with names, or definitions with definitions."""

    index: TextIndex
    vectors: Vectors  # of the new texts
    table: FloatArray


@dataclass
class Similarities:
    """All comparisons of some new names with the nodes."""

    cosines: dict[str, Cosines]
    mentions: dict[str, FloatArray]  # how far one text names, or speaks of, another
    blend: FloatArray  # the mean of the main cosines


class Comparer:
    """Holds the indexes of a catalogue's texts.

    Args:
        catalogue: The nodes.
        encoded: The encoder's vectors, if there is one, for their "names" and maybe their "definitions".
    """

    def __init__(self, catalogue: Catalogue, encoded: dict[str, FloatArray]) -> None:
        names = catalogue.names_and_synonyms()
        groups = catalogue.synonym_groups()
        self._name_indexes = {
            "letter runs": TermIndex(wording.letter_runs, names, groups),
            "stems and pairs": TermIndex(wording.stems_and_pairs, names, groups),
            "endings": TermIndex(wording.endings, names, groups),
            "beginnings": TermIndex(wording.beginnings, names, groups),
        }
        self._name_stems = TermIndex(wording.stems, names, groups, norm="l1")
        self._whole_names = TermIndex(wording.whole, names, groups, norm="l1")
        self._has_definitions = any(catalogue.definitions)
        if self._has_definitions:
            self._definitions = TermIndex(wording.stems_and_pairs, catalogue.definitions)
            self._first_words = TermIndex(wording.first_words, catalogue.definitions)
        if "names" in encoded:
            self._encoded_names = EncodedIndex(encoded["names"], groups)
        if "definitions" in encoded:
            self._encoded_definitions = EncodedIndex(encoded["definitions"])

    def spelling_indexes(self) -> list[TermIndex]:
        """Return the indexes of names that count in the overall similarity."""
        return [index for kind, index in self._name_indexes.items() if kind in _BLENDED]

    def compare(self, queries: Queries) -> Similarities:
        cosines = self._cosines(queries)
        mentions = self._mentions(queries, cosines)
        if queries.leaves is not None:
            own_cells = (np.arange(len(queries.names)), queries.leaves)
            for comparison in cosines.values():
                comparison.table[own_cells] = 0
            for table in mentions.values():
                table[own_cells] = 0
        blended = [cosines[kind].table for kind in _BLENDED if kind in cosines]
        blend = sum(blended[1:], start=blended[0]) / np.float32(len(blended))
        return Similarities(cosines, mentions, blend)

    def _cosines(self, queries: Queries) -> dict[str, Cosines]:
        cosines = {}
        for kind, index in self._name_indexes.items():
            cosines[kind] = _term_cosines(index, queries.names)
        if queries.encoded_names is not None:
            cosines["encoded names"] = _encoded_cosines(self._encoded_names, queries.encoded_names)
        if queries.definitions is not None:
            cosines["definitions"] = _term_cosines(self._definitions, queries.definitions)
        if queries.encoded_definitions is not None:
            cosines["encoded definitions"] = _encoded_cosines(self._encoded_definitions, queries.encoded_definitions)
        return cosines

    def _mentions(self, queries: Queries, cosines: dict[str, Cosines]) -> dict[str, FloatArray]:
        """Look for the nodes' names in the new texts, and for the new names in the nodes' definitions."""
        names = queries.names
        definitions = queries.definitions
        stems = self._name_stems
        wholes = self._whole_names
        tables = {
            "stems in name": stems.compare(hashed_terms(wording.stems, names)),
            "whole in name": wholes.compare(hashed_terms(wording.phrases, names).sign()),
            "whole ends name": wholes.compare(hashed_terms(wording.last_words, names)),
        }
        if self._has_definitions:
            name_vectors = self._definitions.vectorize(names, wording.stems)
            tables["name to definition"] = self._definitions.compare(name_vectors)
        if definitions is not None:
            tables["stems in definition"] = stems.compare(hashed_terms(wording.stems, definitions))
            tables["same first words"] = self._first_words.compare(self._first_words.vectorize(definitions))
            tables["stems in opening"] = stems.compare(hashed_terms(wording.opening, definitions))
            tables["whole in definition"] = wholes.compare(hashed_terms(wording.phrases, definitions))
        if "encoded definitions" in cosines:
            definition_vectors = cosines["encoded definitions"].vectors
            tables["encoded definition to name"] = self._encoded_names.compare(definition_vectors)
        return tables


def _term_cosines(index: TermIndex, texts: list[str]) -> Cosines:
    vectors = index.vectorize(texts)
    return Cosines(index, vectors, index.compare(vectors))


def _encoded_cosines(index: EncodedIndex, encoded: FloatArray) -> Cosines:
    vectors = index.centre(encoded)
    return Cosines(index, vectors, index.compare(vectors))
