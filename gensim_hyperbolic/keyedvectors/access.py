"""How the rest of the package reaches into vectors. These are functions, so that the public class stays small."""

import contextlib
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..core.checks import brief, near_matches
from ..core.keys import Key, twin_of
from ..core.search import Index
from ..core.spaces import SPACES, OutsideError, Space


class UnknownKeyError(KeyError):
    """Looks for near matches only if its message is read, so that catching it stays cheap."""

    def __init__(self, key: Any, keys: Iterable[Key], labels: Mapping[Key, str] | None = None) -> None:
        super().__init__(key)
        self._keys, self._labels = keys, labels or {}

    def __str__(self) -> str:
        (key,) = self.args
        twins = [twin for twin in [twin_of(key, set(self._keys))] if twin is not None]
        matches = list(map(brief, dict.fromkeys(twins + near_matches(str(key), self._keys))))
        labels = near_matches(str(key), self._labels.values())
        labelled = [(labels.index(label), one) for one, label in self._labels.items() if label in labels]
        named = [
            f"{brief(one)} (labelled {brief(labels[place])})" for place, one in sorted(labelled, key=lambda two: two[0])
        ]
        listed = ", ".join((named + matches if key in labels else matches + named)[:5])
        return f"Key {brief(key)} not present" + f"; did you mean {listed}?" * bool(listed)

    def __reduce__(self) -> tuple:
        return KeyError, (str(self),)


def space_of(kv: KeyedVectors) -> Space:
    return SPACES[kv.geometry]


def rows_of(kv: KeyedVectors, keys: Iterable[Key]) -> np.ndarray:
    keys = list(keys)
    rows = list(map(kv.key_to_index.get, keys))
    if None in rows:
        kv.get_index(keys[rows.index(None)])
    return np.array(rows, np.int64)


def is_one_key(kv: KeyedVectors, item: Any) -> bool:
    """Anything but a collection is meant as a key. So is a tuple that is one."""
    if isinstance(item, tuple):
        return all(isinstance(part, Hashable) for part in item) and item in kv.key_to_index
    return isinstance(item, str | bytes | frozenset) or not isinstance(item, Iterable)


def as_list(kv: KeyedVectors, one_or_many: Any) -> list[Any]:
    return [one_or_many] if is_one_key(kv, one_or_many) else list(one_or_many)


def set_arrays(kv: Any, keys: Iterable[Key], vectors: np.ndarray) -> Any:
    """Give the vectors these distinct keys and this very array, unchecked, and return them."""
    kv.index_to_key, kv.vectors, kv.next_index = list(keys), vectors, len(vectors)
    kv.key_to_index = dict(zip(kv.index_to_key, range(len(vectors)), strict=True))
    return kv


def set_scale(kv: Any, scale: float | None) -> None:
    kv._scale = scale  # noqa: SLF001


def writable_vectors(kv: KeyedVectors) -> np.ndarray:
    """Never write through to a mapped file."""
    if isinstance(kv.vectors, np.memmap) or not kv.vectors.flags.writeable:
        kv.vectors = np.array(kv.vectors)
    return kv.vectors


@contextlib.contextmanager
def naming_keys(kv: KeyedVectors, rows: Any = None, hint: str = "") -> Iterator[None]:
    """Say which key's vector is at fault, of all the keys or of those in `rows`."""
    try:
        yield
    except OutsideError as error:
        key = kv.index_to_key[error.row if rows is None else rows[error.row]]
        raise ValueError(f"the vector of {brief(key)} {error.problem}{hint}") from None


def check_points(kv: KeyedVectors, hint: str = "") -> None:
    with naming_keys(kv, hint=hint):
        space_of(kv).check(kv.vectors)


def index_of(kv: KeyedVectors) -> Index:
    with naming_keys(kv):
        return Index(kv.vectors, space_of(kv))
