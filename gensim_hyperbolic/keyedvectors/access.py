"""How the rest of the package reaches into vectors. These are functions, so that the public class stays small."""

import contextlib
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..core.checks import brief, did_you_mean, near_matches
from ..core.keys import Key, twin_of
from ..core.search import Index
from ..core.spaces import SPACES, OutsideError, Space


class UnknownKeyError(KeyError):
    """Looks for near matches only if its message is read, so that catching it stays cheap."""

    def __init__(self, key: Any, *names: Iterable[Any]) -> None:
        super().__init__(key)
        self._names = names

    def __str__(self) -> str:
        (key,) = self.args
        matches = [twin for names in self._names if (twin := twin_of(key, set(names))) is not None]
        matches += [match for names in self._names for match in near_matches(str(key), names)]
        return f"Key {brief(key)} not present{did_you_mean(list(dict.fromkeys(matches))[:5])}"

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
