"""Reads arrays of pairs, and mappings from child to parents. Their keys stay as they are."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.keys import Key, is_missing
from ..core.relations import Relations, from_pairs
from .result import assemble

_BLOCK = 1 << 16


def read_array(array: NDArray[np.generic]) -> Relations:
    is_table = array.ndim == 2 and array.shape[1] == 2
    holds_pairs = array.ndim == 1 and (array.dtype == object or array.dtype.names or not array.size)
    if not is_table and not holds_pairs:
        raise ValueError(f"an array of (child, parent) pairs must have the shape (n, 2), not {array.shape}")
    return from_pairs(row for start in range(0, len(array), _BLOCK) for row in array[start : start + _BLOCK].tolist())


def read_mapping(mapping: Mapping[Key, object]) -> Relations:
    dropped: Counter[str] = Counter()

    def pairs() -> Iterator[tuple[Key, Key]]:
        for child, value in mapping.items():
            parents = _parents(child, value)
            dropped["keys without a parent (roots)"] += not parents
            yield from ((child, parent) for parent in parents)

    return assemble(pairs(), dropped)


def _parents(child: Key, value: Any) -> list[Key]:
    if isinstance(value, str | bytes):
        return [value] if value else []
    if not isinstance(value, Iterable):
        return [] if is_missing(value) else [value]
    # Where the children are tuples, a tuple is a key too, unless it is a tuple of such keys.
    if type(value) is type(child) is tuple and not all(isinstance(part, tuple) for part in value):
        return [value]
    return sorted(value, key=repr) if isinstance(value, Set) else list(value)
