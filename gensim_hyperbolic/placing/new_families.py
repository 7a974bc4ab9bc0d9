"""Allows for new names whose parent is new too, and so is no node that could be suggested.

A ranker learns from leaves whose parents are known. But a release also adds whole families, and one name does not
show whether it is of such a family. A batch does: its names are then more like each other than like the known ones.
"""

import numpy as np
from scipy.sparse import csr_matrix, hstack, vstack

from ..core.aliases import FloatArray
from .shortlist import VOTE_SHARPNESS, top_columns
from .text_index import TermIndex

_CHANCE_EXCESS = 1.5  # over the root of the number of names; at least three standard errors of a mean share
# New families also take children from known parents, so all answers lose this part of the excess. With it, the mean
# probability is near the accuracy on the terms that releases of HPO and the Sequence Ontology added.
_LOST_BY_ALL = 0.5
_VOTER_COUNT = 32  # the most similar names; the rest would weigh little
_MOST_COMPARED = 5000  # of the new names, so that the time grows only in step with a huge batch
_TABLE_CELLS = 2_000_000


def batch_discounts(names: list[str], indexes: list[TermIndex]) -> FloatArray:
    """Return a factor on the probabilities of each name. All are 1 unless the names form families of their own.

    Args:
        names: The batch. Neither its order nor its repeats count.
        indexes: The ways to compare names, each with the nodes' names in it.
    """
    row_of = {name: row for row, name in enumerate(sorted(set(names)))}
    if len(row_of) <= _CHANCE_EXCESS**2:  # no share can then pass the margin for chance
        return np.ones(len(names))
    new = hstack([index.vectorize(list(row_of)) for index in indexes], "csr") / np.sqrt(len(indexes))
    known = hstack([index.node_vectors for index in indexes], "csr") / np.sqrt(len(indexes))
    compared_count = min(len(row_of), _MOST_COMPARED)
    shares = _shares_of_new_votes(new, known, compared_count)

    # If the names were of the same families as the nodes, they would get votes in step with their number.
    expected_share = compared_count / (compared_count + known.shape[0])
    excess = shares.mean() - expected_share - _CHANCE_EXCESS / np.sqrt(len(shares))
    if excess <= 0:
        return np.ones(len(names))
    new_family_chances = shares * excess / shares.mean()
    discounts = (1 - new_family_chances) * (1 - _LOST_BY_ALL * excess)
    return discounts[[row_of[name] for name in names]]


def _shares_of_new_votes(new: csr_matrix, known: csr_matrix, compared_count: int) -> FloatArray:
    """Let the names most like each new one vote by their similarity, and return the share of those that are new."""
    new_count = new.shape[0]
    compared = np.linspace(0, new_count - 1, compared_count).astype(int)
    columns = vstack([new[compared], known]).T.tocsr()
    block_count = min(new_count, 1 + new_count * columns.shape[1] // _TABLE_CELLS)
    shares = []
    for rows in np.array_split(np.arange(new_count), block_count):
        table = (new[rows] @ columns).toarray()
        table[:, :compared_count][rows[:, None] == compared] = 0  # no name votes for itself
        voters = top_columns(table, _VOTER_COUNT)
        votes = np.expm1(VOTE_SHARPNESS * np.take_along_axis(table, voters, axis=1))
        new_votes = votes.sum(axis=1, where=voters < compared_count)
        shares.append(new_votes / (votes.sum(axis=1) + 1))  # a name that is like no other gets 0
    return np.concatenate(shares)
