"""Scores sets of nodes by the information content of the ancestors that their members share.

A set *holds* its members and all their ancestors. The *strength* with which it holds a node is a power of the
node's information content, and less if the node is no member but only implied by one. The *credit* that a node gets
from a set is the greatest strength with which the set holds the node or an ancestor of it, over the node's own full
strength. Here a node counts among its own ancestors.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..core import kernels
from ..core.adjacency import Adjacency, pair_codes, starts_of
from ..core.aliases import FloatArray, IntArray
from .ancestry import ancestor_matrix
from .vectors import PoincareKeyedVectors

# These were chosen on the real patients of half of the diseases, and on a quarter of the yeast protein pairs.
_INFORMATION_POWER = 1.5  # so that one close match outweighs several distant ones
_IMPLIED_SCALE = 1.5  # see `_implied_share`
_MOST_IMPLIED_SHARE = 0.9  # a set that names the very term is always a better match than one that only implies it
_IMPLIED_SHARE_IN_PAIRS = 0.65  # both sets are whole, so the means already count their sizes against them
_SET_POWER = 1 / 7  # a query most often names only a small part of a set, so the rest counts for little


class _Holders(NamedTuple):
    """The sets that hold each node, and for each entry the strength."""

    sets: Adjacency
    strengths: FloatArray


class AncestorMeasure:
    """Matches queries with the sets of a corpus, and those with one another.

    Args:
        sets: A `weight_matrix`, whose columns are the rows of `kv`.
        kv: The vectors, which know their ancestors.
        information: The information content of each row, which is above 0.
    """

    def __init__(self, sets: csr_array, kv: PoincareKeyedVectors, information: FloatArray) -> None:
        self._kv = kv
        self._information = information
        self._full_strengths = information**_INFORMATION_POWER
        self._sets = _as_lists(sets)
        used_rows, members = np.unique(self._sets.targets, return_inverse=True)
        self._members = Adjacency(self._sets.starts, members.astype(np.int32))  # numbered among the used rows
        member_ancestors = ancestor_matrix(kv, used_rows)
        self._member_ancestors = _as_lists(member_ancestors)

        # A mean of credits is a sum of strengths, each times one of these.
        coefficients = sets.data / self._full_strengths[self._sets.targets]
        shape = (sets.shape[0], len(used_rows))
        self._coefficients = csr_array((coefficients, members, self._sets.starts), shape=shape)

        is_member = csr_array((np.ones(len(members), bool), members, self._sets.starts), shape=shape)
        is_held = is_member @ member_ancestors
        is_held.sort_indices()
        self._held = _as_lists(is_held)
        held_codes = pair_codes(self._held.sources, self._held.targets)
        self._member_entries = np.searchsorted(held_codes, pair_codes(self._sets.sources, self._sets.targets))

    def scores(self, rows: IntArray, weights: FloatArray) -> FloatArray:
        """Return the score of each set for a query, whose weights sum to 1."""
        ancestors = self._ancestors_of(rows)
        query_credits = np.zeros(len(self._sets))
        kernels.active.add_matches_in_all_sets(
            ancestors.starts,
            ancestors.targets,
            weights / self._full_strengths[rows],
            self._holders.sets.starts,
            self._holders.sets.targets,
            self._holders.strengths,
            np.zeros(len(self._sets), np.float32),
            query_credits,
        )

        query_strengths = np.zeros(len(self._full_strengths))
        query_strengths[ancestors.targets] = _implied_share(len(rows)) * self._full_strengths[ancestors.targets]
        query_strengths[rows] = self._full_strengths[rows]
        member_strengths = np.empty(len(self._member_ancestors))
        kernels.active.strongest_ancestors(
            self._member_ancestors.starts, self._member_ancestors.targets, query_strengths, member_strengths
        )
        set_credits = self._coefficients @ member_strengths
        return query_credits ** (1 - _SET_POWER) * set_credits**_SET_POWER

    def mean_matches(self, firsts: IntArray, seconds: IntArray) -> FloatArray:
        """Return the mean credit that the members of each first set get from the second."""
        credits = np.empty(len(firsts))
        kernels.active.sum_matches_in_pairs(
            self._member_ancestors.starts,
            self._member_ancestors.targets,
            self._members.starts,
            self._members.targets,
            self._coefficients.data,
            self._held.starts,
            self._held.targets,
            self._strengths_in_pairs,
            firsts,
            seconds,
            np.zeros(len(self._full_strengths)),
            credits,
        )
        return credits

    def best_matches(self, rows: IntArray, member_rows: IntArray) -> tuple[IntArray, FloatArray]:
        """Return the member that gives each row the most credit, and the share of the row's information that it has."""
        lengths = self._ancestors.lengths
        member_rows = member_rows[np.argsort(lengths[member_rows], kind="stable")]
        ancestors = self._ancestors_of(member_rows)
        holders = member_rows[ancestors.sources]
        is_member = ancestors.targets == holders
        strengths = self._full_strengths[ancestors.targets]
        strengths[~is_member] *= _implied_share(len(member_rows))
        # Of equal strengths the deepest ancestor comes first, and then the most general member below it.
        order = np.lexsort((-lengths[ancestors.targets], -strengths))

        matches = np.full(len(rows), member_rows[0])
        covers = np.zeros(len(rows))
        for position, row in enumerate(rows):
            shared = order[np.isin(ancestors.targets[order], self._ancestors[row])]
            if len(shared):
                matches[position] = holders[shared[0]]
                covers[position] = self._information[ancestors.targets[shared[0]]] / self._information[row]
        return matches, covers

    def _ancestors_of(self, rows: IntArray) -> Adjacency:
        ancestors = self._ancestors
        lengths = ancestors.starts[rows + 1] - ancestors.starts[rows]
        return Adjacency(starts_of(lengths), ancestors.take(rows, ancestors.targets))

    def _held_strengths(self, implied_shares: float | FloatArray) -> FloatArray:
        """Return the strength of each entry of `_held`."""
        strengths = implied_shares * self._full_strengths[self._held.targets]
        strengths[self._member_entries] = self._full_strengths[self._sets.targets]
        return strengths

    # Only pairs need the first of these, and only queries the others.

    @cached_property
    def _strengths_in_pairs(self) -> FloatArray:
        return self._held_strengths(_IMPLIED_SHARE_IN_PAIRS)

    @cached_property
    def _ancestors(self) -> Adjacency:
        return _as_lists(ancestor_matrix(self._kv, np.arange(len(self._full_strengths))))

    @cached_property
    def _holders(self) -> _Holders:
        shape = (len(self._sets), len(self._full_strengths))
        strengths = self._held_strengths(np.repeat(_implied_share(self._sets.lengths), self._held.lengths))
        by_node = csr_array((strengths, self._held.targets, self._held.starts), shape=shape).T.tocsr()
        return _Holders(_as_lists(by_node), by_node.data.astype(np.float32))


def _implied_share(set_size: int | IntArray) -> FloatArray:
    """Return the share of its full strength with which a set holds a node that it only implies.

    It falls with the size of the set, as a large set implies many nodes by chance.
    """
    return np.minimum(_MOST_IMPLIED_SHARE, _IMPLIED_SCALE / np.cbrt(1 + set_size))


def _as_lists(matrix: csr_array) -> Adjacency:
    """Return the columns of each row's entries."""
    return Adjacency(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32))
