"""Describes each candidate parent of a name by its texts, those of its relatives, and its place.

A feature is a flat array with a value for each pair of a name and a candidate. Saved rankers depend on their order.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import identity

from ..core.adjacency import starts_of
from ..core.aliases import BoolArray, FloatArray, IntArray
from . import wording
from .catalogue import Catalogue
from .shortlist import VOTE_SHARPNESS, Links, Neighbours
from .similarities import Cosines, Queries, Similarities
from .text_index import TextIndex, Vectors, unit_rows

Feature = FloatArray | IntArray | BoolArray
_ANALOGY_KINDS = ("stems and pairs", "encoded names", "encoded definitions")
_BEST_MARGIN = 0.05  # added to a name's best similarity, which may be 0, before dividing by it


class Pairs:
    """Each name with each of its candidates, and the candidates' children and parents.

    Values of children lie in runs, one run for each pair. In training, a name's own leaf is no child.

    Args:
        candidates: A row of nodes for each name.
        links: The hierarchy.
        leaves: In training, the leaf that each name belongs to.
    """

    def __init__(self, candidates: IntArray, links: Links, leaves: IntArray | None) -> None:
        self.candidates = candidates
        self.nodes = candidates.ravel()
        self.rows = np.repeat(np.arange(len(candidates)), candidates.shape[1])
        node_count = len(links.parents)

        children = links.children
        full_counts = children.lengths[self.nodes]
        self.child_links = children.take(self.nodes, np.arange(len(children.targets)))
        pair_of_child = np.repeat(np.arange(candidates.size), full_counts)
        if leaves is not None:
            is_kept = children.targets[self.child_links] != leaves[self.rows[pair_of_child]]
            self.child_links = self.child_links[is_kept]
            pair_of_child = pair_of_child[is_kept]
        self.children = children.targets[self.child_links]
        self.child_counts = np.bincount(pair_of_child, minlength=candidates.size)
        self.lost_a_child = self.child_counts < full_counts
        self._child_cells = self.rows[pair_of_child] * node_count + self.children

        self._parent_counts = links.parents.lengths[self.nodes]
        self._parent_cells = np.repeat(self.rows, self._parent_counts) * node_count
        self._parent_cells += links.parents.take(self.nodes, links.parents.targets)

    def of_candidates(self, table: FloatArray) -> FloatArray:
        return table[self.rows, self.nodes]

    def of_children(self, table: FloatArray) -> FloatArray:
        return table.take(self._child_cells)

    def max_of_parents(self, table: FloatArray) -> FloatArray:
        return _reduce_runs(np.maximum, table.take(self._parent_cells), self._parent_counts)

    def max(self, child_values: FloatArray) -> FloatArray:
        return _reduce_runs(np.maximum, child_values, self.child_counts)

    def sum(self, child_values: Feature) -> FloatArray:
        return _reduce_runs(np.add, child_values.astype(np.float32, copy=False), self.child_counts)

    def mean(self, child_values: Feature) -> FloatArray:
        return self.sum(child_values) / np.maximum(self.child_counts, 1)


class _FamilyStatistics(NamedTuple):
    """What one index says of the nodes' families. A family is a node with its children."""

    link_cosines: FloatArray  # between the two ends of each link from a parent to a child
    squared_norms: FloatArray  # of the sum of each family's vectors


class Describer:
    """Computes the features of candidates."""

    def __init__(self, catalogue: Catalogue, links: Links) -> None:
        self._links = links
        self._to_mean_parent = unit_rows(links.to_parents, "l1")
        self._depths = catalogue.depths
        self._name_lengths = _log_word_counts(catalogue.names)
        self._statistics: dict[TextIndex, _FamilyStatistics] = {}

    def features(
        self,
        queries: Queries,
        similarities: Similarities,
        neighbours: Neighbours,
        rough_scores: FloatArray,
        candidates: IntArray,
    ) -> FloatArray:
        """Return an array of names by candidates by features."""
        pairs = Pairs(candidates, self._links, queries.leaves)
        features: list[Feature] = [np.maximum(pairs.of_candidates(rough_scores), 0)]
        features += self._position(pairs, queries.names)
        features += self._votes_of_relatives(pairs, neighbours, similarities.blend)
        for cosines in similarities.cosines.values():
            features += _summaries(pairs, cosines.table)
            features.append(_votes_of_children(pairs, cosines.table))
        for table in similarities.mentions.values():
            features += _summaries(pairs, table)
        features += _summaries(pairs, similarities.blend)
        features.append(_votes_of_children(pairs, similarities.blend))
        for kind in _ANALOGY_KINDS:
            if kind in similarities.cosines:
                features.append(self._analogy(pairs, neighbours, similarities.cosines[kind]))
                features += self._fit_to_family(pairs, similarities.cosines[kind])
        columns = [feature.astype(np.float32, copy=False) for feature in features]
        return np.stack(columns, axis=1).reshape(len(candidates), -1, len(columns))

    def _position(self, pairs: Pairs, names: list[str]) -> list[Feature]:
        """Say what kind of node a candidate is, and whether its children's names are as long as the new one."""
        child_counts = pairs.child_counts
        share_of_leaves = pairs.mean(self._links.children.lengths[pairs.children] == 0)
        depths = self._depths[pairs.nodes]
        new_length = _log_word_counts(names)[pairs.rows]
        own_length = self._name_lengths[pairs.nodes]
        child_length = pairs.mean(self._name_lengths[pairs.children])
        return [
            np.log1p(child_counts),
            child_counts == 0,
            child_counts == 1,
            share_of_leaves,
            depths,
            depths == 0,
            own_length,
            own_length - new_length,
            np.abs(child_length - new_length) * (child_counts > 0),
        ]

    def _votes_of_relatives(self, pairs: Pairs, neighbours: Neighbours, blend: FloatArray) -> list[Feature]:
        """Count the neighbours' votes for their grandparents, and for their siblings and themselves."""
        to_parents = self._links.to_parents
        for_parents = neighbours.votes(blend) @ to_parents
        for_grandparents = for_parents @ to_parents
        for_siblings = for_parents @ to_parents.T
        return [
            np.sqrt(pairs.of_candidates(for_grandparents.toarray())),
            np.sqrt(pairs.of_candidates(for_siblings.toarray())),
        ]

    def _analogy(self, pairs: Pairs, neighbours: Neighbours, cosines: Cosines) -> Feature:
        """Move the name as its neighbours move to their parents, and compare it with the candidate.

        So "decreased size", less "decreased mass", plus "mass", comes to "size".
        """
        votes = neighbours.votes(cosines.table)
        step = (votes @ self._to_mean_parent - votes) @ cosines.index.node_vectors
        moved = unit_rows(cosines.vectors + step)
        return cosines.index.compare_with(moved, pairs.candidates).ravel()

    def _fit_to_family(self, pairs: Pairs, cosines: Cosines) -> list[Feature]:
        """Say whether the name is as like a candidate as its children are, and how like its whole family."""
        statistics = self._family_statistics(cosines.index)
        to_candidate = pairs.of_candidates(cosines.table)
        usual = pairs.mean(statistics.link_cosines[pairs.child_links])
        gap = np.abs(usual - to_candidate) * (pairs.child_counts > 0)
        to_family = to_candidate + pairs.sum(pairs.of_children(cosines.table))
        # Taking a unit vector v out of a sum leaves r, where |r|^2 = |r + v|^2 - 2 r.v - 1.
        squared_norms = statistics.squared_norms[pairs.nodes] - pairs.lost_a_child * (2 * to_family + 1)
        return [usual, gap, to_family / np.sqrt(np.maximum(squared_norms, 1))]

    def _family_statistics(self, index: TextIndex) -> _FamilyStatistics:
        if index not in self._statistics:
            children = self._links.children
            vectors = index.node_vectors
            link_cosines = _row_products(vectors[children.sources], vectors[children.targets])
            sums = (self._links.to_parents.T + identity(len(children), np.float32)) @ vectors
            self._statistics[index] = _FamilyStatistics(link_cosines, _row_products(sums, sums))
        return self._statistics[index]


def _summaries(pairs: Pairs, table: FloatArray) -> list[Feature]:
    """Give the similarity to a candidate, its children and its parents, and beside the best of any node."""
    own = pairs.of_candidates(table)
    of_children = pairs.of_children(table)
    best_child = pairs.max(of_children)
    best_node = np.maximum(table.max(axis=1), 0)[pairs.rows] + _BEST_MARGIN
    return [
        own,
        best_child,
        pairs.mean(of_children),
        pairs.max_of_parents(table),
        own / best_node,
        best_child / best_node,
    ]


def _votes_of_children(pairs: Pairs, table: FloatArray) -> Feature:
    """Give each candidate's share of the votes, when every child votes by its similarity to the name."""
    votes = pairs.sum(np.exp(VOTE_SHARPNESS * pairs.of_children(table)))
    votes = votes.reshape(pairs.candidates.shape)
    return np.sqrt(votes / (votes.sum(axis=1, keepdims=True) + 1)).ravel()


def _reduce_runs(operation: np.ufunc, values: FloatArray, lengths: IntArray) -> FloatArray:
    """Reduce each run of the values to one. An empty run gives 0."""
    reduced = np.zeros(len(lengths), np.float32)
    is_filled = lengths > 0
    reduced[is_filled] = operation.reduceat(values, starts_of(lengths)[:-1][is_filled])
    return reduced


def _row_products(first: Vectors, second: Vectors) -> FloatArray:
    """Return the dot product of each row of one with the same row of the other."""
    if isinstance(first, np.ndarray):
        return np.einsum("ij,ij->i", first, second)
    return np.asarray(first.multiply(second).sum(axis=1)).ravel()


def _log_word_counts(names: list[str]) -> FloatArray:
    return np.log1p([len(wording.words(name)) for name in names])
