"""Keys, points, labels and attributes: the part of `KeyedVectors` that holds things."""

import copy
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import ArrayLike, DTypeLike

from ..core import search
from ..core.checks import brief, did_you_mean, near_matches, one_of, whole_number
from ..core.relations import Key
from ..storage.saving import Saveable

GEOMETRIES = ("poincare", "euclidean")
Store = TypeVar("Store", bound="VectorStore")


class UnknownKeyError(KeyError):
    """Looks for near matches only if its message is read, so that catching it stays cheap."""

    def __init__(self, key: Any, *names: Iterable[Any]) -> None:
        super().__init__(key)
        self._names = names

    def __str__(self) -> str:
        (key,) = self.args
        matches = [match for names in self._names for match in near_matches(str(key), names)]
        return f"Key {brief(key)} not present{did_you_mean(list(dict.fromkeys(matches))[:5])}"

    def __reduce__(self) -> tuple:
        return KeyError, (str(self),)


def float_type(dtype: DTypeLike) -> np.dtype:
    if not any(np.dtype(allowed) == dtype for allowed in (np.float32, np.float64)):
        raise ValueError(f"dtype must be numpy.float64 or numpy.float32, not {brief(dtype)}")
    return np.dtype(dtype)


class VectorStore(Saveable, KeyedVectors):
    index_to_key: list[Any]
    key_to_index: dict[Any, int]
    vectors: np.ndarray
    expandos: dict[str, np.ndarray]
    next_index: int

    def __init__(
        self, vector_size: int, vector_count: int = 0, dtype: DTypeLike = np.float64, *, geometry: str = "poincare"
    ) -> None:
        size, count = whole_number("vector_size", vector_size, 1), whole_number("vector_count", vector_count, 0)
        super().__init__(size, count, dtype=float_type(dtype))
        self._geometry = one_of("geometry", geometry, GEOMETRIES)
        self.labels: dict[Key, str] = {}
        self.max_distance = 0  # gensim's class has it, and never uses it

    @classmethod
    def _of(cls: type[Store], keys: Iterable[Key], vectors: np.ndarray, geometry: str = "poincare") -> Store:
        """Vectors for distinct keys, which keep the array given and do not check it."""
        kv = cls(vectors.shape[1], geometry=geometry)
        kv.index_to_key, kv.vectors, kv.next_index = list(keys), vectors, len(vectors)
        kv.key_to_index = dict(zip(kv.index_to_key, range(len(vectors)), strict=True))
        return kv

    @property
    def geometry(self) -> str:
        """Either "poincare" or "euclidean"."""
        return self._geometry

    @property
    def _flat(self) -> bool:
        return self._geometry == "euclidean"

    @property
    def norms(self) -> np.ndarray:
        """The Euclidean norms, worked out on each use so that they are never stale."""
        return np.linalg.norm(self.vectors, axis=1)

    @norms.setter
    def norms(self, _: Any) -> None:
        pass

    def fill_norms(self, force: bool = False) -> None:
        """Does nothing: `norms` is always up to date."""

    def get_index(self, key: Key, default: int | None = None) -> int:
        """The row of a key. An integer is a key like any other, never a row number."""
        row = self.key_to_index.get(key, default)
        if row is None:
            raise UnknownKeyError(key, self.key_to_index, self.labels.values())
        return row

    def _rows(self, keys: Iterable[Key]) -> np.ndarray:
        keys = list(keys)
        rows = list(map(self.key_to_index.get, keys))
        if None in rows:
            self.get_index(keys[rows.index(None)])
        return np.array(rows, np.int64)

    def _is_one_key(self, item: Any) -> bool:
        """Anything but a collection is meant as a key. So is a tuple that is one."""
        if isinstance(item, tuple):
            return all(isinstance(part, Hashable) for part in item) and item in self.key_to_index
        return isinstance(item, str | bytes | frozenset) or not isinstance(item, Iterable)

    def __getitem__(self, key_or_keys: Any) -> np.ndarray:
        return self.get_vector(key_or_keys) if self._is_one_key(key_or_keys) else self.vectors[self._rows(key_or_keys)]

    def __iter__(self) -> Any:
        """Yields the vectors, as gensim's class does by taking integers for rows."""
        return iter(self.vectors)

    def get_vector(self, key: Key, norm: bool = False) -> np.ndarray:
        """The point of a key, read-only."""
        if norm:
            raise NotImplementedError("a vector of norm 1 is no point of the ball; use the vector, or `coordinates`")
        return super().get_vector(key)

    def key_for_label(self, label: str) -> Key:
        """The key of the one node with this label. Letter case counts only where it tells labels apart."""
        keys = [key for key, text in self.labels.items() if text == label]
        keys = keys or [key for key, text in self.labels.items() if text.casefold() == str(label).casefold()]
        if not keys:
            raise UnknownKeyError(label, self.labels.values(), self.key_to_index)
        if len(keys) > 1:
            listed = ", ".join(map(brief, keys[:20])) + (", ..." if len(keys) > 20 else "")
            raise ValueError(f"the label {brief(label)} belongs to {len(keys)} nodes; choose a key: {listed}")
        return keys[0]

    def _storable(self, vectors: Any, count: int) -> np.ndarray:
        rows = search.as_rows(vectors).astype(self.vectors.dtype)
        if rows.shape != (count, self.vector_size):
            raise ValueError(f"expected {count} vectors of {self.vector_size} numbers, not the shape {rows.shape}")
        search.rooms(rows, self._flat)
        return rows

    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        """Store one point, in the next preallocated row if there is one, and return its row."""
        row = self.next_index
        if key not in self and row < len(self) and self.index_to_key[row] is None:
            self.vectors[row] = self._storable([vector], 1)[0]
            self.index_to_key[row], self.key_to_index[key] = key, row
            self.next_index += 1
        else:
            self.add_vectors([key], [vector])
        return self.key_to_index[key]

    def add_vectors(
        self, keys: Any, weights: Any, extras: Mapping[str, ArrayLike] | None = None, replace: bool = False
    ) -> None:
        """Store points under keys, with attributes in `extras`. Known keys keep their points unless `replace`."""
        if self._is_one_key(keys):
            keys, weights = [keys], np.reshape(weights, (1, -1))
        keys = list(keys)
        points = self._storable(weights, len(keys))
        attributes = {name: np.asarray(values) for name, values in (extras or {}).items()}
        if any(values.shape != (len(keys),) for values in attributes.values()):
            raise ValueError("each of the extras needs one value for each key")
        written = np.array([replace or key not in self.key_to_index for key in keys], bool)
        self._append_keys([key for key in dict.fromkeys(keys) if key not in self.key_to_index])
        rows = self._rows(keys)[written]
        self._writable_vectors()[rows] = points[written]
        for name, values in attributes.items():
            dtype = object if values.dtype.kind in "US" else values.dtype
            self.expandos[name] = np.array(self.expandos.get(name, np.zeros(len(self), dtype)))
            self.expandos[name][rows] = values[written]

    def __setitem__(self, keys: Any, weights: Any) -> None:
        if isinstance(keys, list):
            self.add_vectors(keys, weights, replace=True)
        else:
            self.add_vectors([keys], np.reshape(weights, (1, -1)), replace=True)

    def _append_keys(self, keys: Sequence[Key]) -> None:
        """Give new keys rows, at the origin."""
        self.key_to_index.update(zip(keys, range(len(self), len(self) + len(keys)), strict=True))
        self.index_to_key += keys
        self.resize_vectors()

    def _writable_vectors(self) -> np.ndarray:
        """Never write through to a mapped file."""
        if isinstance(self.vectors, np.memmap) or not self.vectors.flags.writeable:
            self.vectors = np.array(self.vectors)
        return self.vectors

    def resize_vectors(self, seed: int = 0) -> None:
        """Make the vectors and attributes as long as `index_to_key`. New points are at the origin."""
        if len(self) != len(self.vectors):
            added = np.zeros((max(0, len(self) - len(self.vectors)), self.vector_size), self.vectors.dtype)
            self.vectors = np.concatenate([self.vectors[: len(self)], added])
        self.allocate_vecattrs()

    def vectors_for_all(
        self: Store, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> Store:
        """New vectors of this class and geometry, for those of the keys that are known."""
        part = copy.copy(self)
        part.index_to_key = [key for key in dict.fromkeys(keys) if key in self]
        part.key_to_index = {key: row for row, key in enumerate(part.index_to_key)}
        rows = self._rows(part.index_to_key)
        part.vectors, part.next_index = np.array(self.vectors[rows]), len(rows)
        part.expandos = {name: np.array(values[rows]) for name, values in self.expandos.items() if copy_vecattrs}
        part.labels = {key: label for key, label in self.labels.items() if key in part.key_to_index}
        return part

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "key_to_index"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.key_to_index = {key: row for row, key in enumerate(self.index_to_key) if key is not None}

    def __copy__(self: Store) -> Store:
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        return twin
