"""Reads the sets that users give to `BestMatchSimilarity`, and weighs their members."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from numbers import Real
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..core.aliases import FloatArray
from ..core.checks import brief
from ..core.keys import Key
from ..core.matching import weight_matrix
from .ancestry import ancestor_matrix
from .names import Resolver
from .vectors import PoincareKeyedVectors

_LARGEST_WEIGHT = 1e100  # far enough from the largest float that sums of weights stay finite
_LEAST_INFORMATION = 0.1  # so that a term which every set holds still counts, as all do in a corpus of one set
_UNSEEN_COUNT = 0.5  # a term that no set holds is rarer than any that one does


class Members(NamedTuple):
    """A set, once its names are looked up."""

    weight_of_row: dict[int, float]
    has_given_weights: bool
    unknown_keys: list[Key]


def look_up(node_set: object, kv: PoincareKeyedVectors, resolver: Resolver) -> Members:
    """Return the rows of a set's members, whichever form it has. A member without a weight counts as 1."""
    weight_of_row: dict[int, float] = {}
    has_given_weights = False
    unknown_keys = []
    for name, weight in _names_and_weights(node_set, kv):
        if weight is None:
            weight = 1.0
        else:
            has_given_weights = True
        keys = [name] if name in kv.key_to_index else resolver.find_all(name)
        if not keys:
            unknown_keys.append(name)
        elif weight > 0:
            for key in keys:
                row = kv.key_to_index[key]
                weight_of_row[row] = weight_of_row.get(row, 0) + weight
    return Members(weight_of_row, has_given_weights, unknown_keys)


def _names_and_weights(node_set: object, kv: PoincareKeyedVectors) -> Iterator[tuple[Key, float | None]]:
    if not isinstance(node_set, Iterable) or kv.is_one_key(node_set):
        raise ValueError(f"a set must be a list of keys, not {brief(node_set)}")
    if isinstance(node_set, Mapping):
        for name, weight in node_set.items():
            yield _checked_member(name, weight)
        return
    if isinstance(node_set, Set):  # its order varies between runs, and would change the last digits
        node_set = sorted(node_set, key=repr)
    for member in node_set:
        if isinstance(member, str):  # as most are, and this is quick to tell
            yield member, None
        elif _is_name_and_weight(member, kv):
            yield _checked_member(*member)
        elif isinstance(member, Hashable):
            yield member, None
        else:
            raise _member_error(member)


def _is_name_and_weight(member: object, kv: PoincareKeyedVectors) -> bool:
    """Tell (name, weight) from a key, which may be such a tuple too."""
    if not isinstance(member, tuple) or len(member) != 2:
        return False
    return isinstance(member[1], Real) and not kv.is_one_key(member)


def _checked_member(name: object, weight: object) -> tuple[Key, float]:
    if isinstance(name, Hashable) and isinstance(weight, Real) and 0 <= float(weight) < _LARGEST_WEIGHT:
        return name, float(weight)
    raise _member_error((name, weight))


def _member_error(member: object) -> ValueError:
    return ValueError(f"a member is a key, or a key and a finite weight of 0 or more, not {brief(member)}")


def weigh_corpus(corpus: Sequence[Members], kv: PoincareKeyedVectors) -> tuple[csr_array, FloatArray]:
    """Return the `weight_matrix` of a corpus, and the information content in it of each row of `kv`."""
    weights = weight_matrix([members.weight_of_row for members in corpus], len(kv))
    information = _information_content(weights, kv)
    set_of_entry = np.repeat(np.arange(len(corpus)), np.diff(weights.indptr))
    has_given_weights = np.array([members.has_given_weights for members in corpus], bool)
    weights.data *= np.where(has_given_weights[set_of_entry], 1, information[weights.indices])
    weights.data /= np.bincount(set_of_entry, weights.data)[set_of_entry]
    return weights, information


def _information_content(sets: csr_array, kv: PoincareKeyedVectors) -> FloatArray:
    """Return minus the logarithm of the share of the sets that hold each node, or one below it."""
    used_rows, members = np.unique(sets.indices, return_inverse=True)
    flags = np.ones(len(members), bool)
    is_member = csr_array((flags, members, sets.indptr), shape=(sets.shape[0], len(used_rows)))
    is_held = is_member @ ancestor_matrix(kv, used_rows)
    counts = np.bincount(is_held.indices, minlength=len(kv))
    set_count = max(1, np.count_nonzero(np.diff(sets.indptr)))
    return _LEAST_INFORMATION + np.log(set_count / np.maximum(counts, _UNSEEN_COUNT))
