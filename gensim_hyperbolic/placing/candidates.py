"""Finds and describes the candidate parents of new names, a block of names at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..core.aliases import BoolArray, FloatArray, IntArray
from .catalogue import Catalogue
from .features import Describer
from .new_families import batch_discounts
from .shortlist import CANDIDATE_COUNT, Links, Neighbours, RoughScorer, top_columns
from .similarities import Comparer, Queries

_TABLE_CELLS = 2_000_000  # of one table of similarities; a dozen are held at once


class Candidates(NamedTuple):
    """The candidate parents of some names. Each array has a row for each name."""

    nodes: IntArray
    features: FloatArray  # of each of `nodes`
    rough_scores: FloatArray  # of every node; -inf if it cannot be the parent

    @property
    def is_allowed(self) -> BoolArray:
        """Whether each of `nodes` can be the parent. All can, unless there are too few nodes to fill a row."""
        return np.isfinite(np.take_along_axis(self.rough_scores, self.nodes, axis=1))


class CandidateFinder:
    """Holds all that is derived from a catalogue and the encoder's vectors for it. None of it is saved."""

    def __init__(self, catalogue: Catalogue, encoded: dict[str, FloatArray]) -> None:
        links = Links(catalogue.parents)
        self._comparer = Comparer(catalogue, encoded)
        self._scorer = RoughScorer(links, catalogue.names)
        self._describer = Describer(catalogue, links)
        self._block_size = max(1, _TABLE_CELLS // len(catalogue.names_and_synonyms()))

    def find(self, queries: Queries) -> Iterator[Candidates]:
        """Yield the candidates of one block of the names after another."""
        for start in range(0, len(queries.names), self._block_size):
            yield self._find_block(queries[start : start + self._block_size])

    def discounts(self, names: list[str]) -> FloatArray:
        """Return the factor on each name's probabilities that allows for new parents in its batch."""
        return batch_discounts(names, self._comparer.spelling_indexes())

    def _find_block(self, queries: Queries) -> Candidates:
        similarities = self._comparer.compare(queries)
        neighbours = Neighbours(similarities.blend, queries.leaves)
        rough_scores = self._scorer.scores(queries, similarities, neighbours)
        nodes = top_columns(rough_scores, CANDIDATE_COUNT)
        features = self._describer.features(queries, similarities, neighbours, rough_scores, nodes)
        return Candidates(nodes, features, rough_scores)
