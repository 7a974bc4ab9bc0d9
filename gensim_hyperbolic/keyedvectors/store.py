"""Keys, points, labels and attributes: the part of `KeyedVectors` that holds things."""

import contextlib
import copy
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import ArrayLike, DTypeLike

from ..core.checks import brief, float_type, whole_number
from ..core.keys import Key, warn_of_twins
from ..core.relations import NAMES
from ..core.search import Index
from ..core.spaces import SPACES, OutsideError, Space, as_rows, space_named
from ..storage import Saveable, pack, unpack
from .calibration import Calibration
from .names import Resolver, UnknownKeyError, only_key

_HELD_APART = ("key_to_index", "_geometry", "_calibration", "_scale", "_resolver")
Store = TypeVar("Store", bound="VectorStore")


class VectorStore(Saveable, KeyedVectors):
    index_to_key: list[Any]
    key_to_index: dict[Any, int]
    vectors: np.ndarray
    expandos: dict[str, np.ndarray]
    next_index: int
    _calibration: Any = None
    _scale: float | None = None
    _resolver: Resolver | None = None

    def __init__(
        self, vector_size: int, vector_count: int = 0, dtype: DTypeLike = np.float64, *, geometry: str = "poincare"
    ) -> None:
        size, count = whole_number("vector_size", vector_size, 1), whole_number("vector_count", vector_count, 0)
        super().__init__(size, count, dtype=float_type(dtype))
        self._geometry = space_named(geometry).name
        self.labels: dict[Key, str] = {}
        self.synonyms: dict[Key, tuple[str, ...]] = {}
        self.alt_ids: dict[Key, tuple[str, ...]] = {}
        self.replacements: dict[Key, tuple[Key, ...]] = {}
        self.max_distance = 0  # gensim's class has it, and never uses it

    @property
    def geometry(self) -> str:
        """Either "poincare" or "euclidean"."""
        return self._geometry

    @property
    def scale(self) -> float | None:
        """The distance that stands for a path of length 1, if the method was "distances"; or else None."""
        return self._scale

    @scale.setter
    def scale(self, scale: float | None) -> None:
        self._scale = scale

    @property
    def space(self) -> Space:
        return SPACES[self.geometry]

    @property
    def calibration(self) -> Calibration | None:
        self.fit_calibration()
        return self._calibration

    @calibration.setter
    def calibration(self, calibration: Calibration | Callable[[], Calibration | None] | None) -> None:
        """A function puts the fit off until it is needed."""
        self._calibration = calibration

    def fit_calibration(self) -> None:
        """Fit now, if that was put off."""
        if callable(self._calibration):
            self._calibration = self._calibration()

    def required_calibration(self) -> Calibration:
        if self.calibration is not None:
            return self.calibration
        if self.scale is not None:
            raise ValueError(
                "these vectors hold no probabilities: their distances are path lengths, which in this graph do not "
                "tell ancestors or neighbours from other nodes; ask model.hierarchy, or train with the default method"
            )
        raise ValueError("these vectors hold no probabilities: PoincareModel.train fits them, and save keeps them")

    def rows_of(self, keys: Iterable[Key]) -> np.ndarray:
        keys = list(keys)
        rows = list(map(self.key_to_index.get, keys))
        if None in rows:
            self.get_index(keys[rows.index(None)])
        return np.array(rows, np.int64)

    def is_one_key(self, item: Any) -> bool:
        """Anything but a collection is meant as a key. So is a tuple that is one."""
        if isinstance(item, tuple):
            return all(isinstance(part, Hashable) for part in item) and item in self.key_to_index
        return isinstance(item, str | bytes | frozenset) or not isinstance(item, Iterable)

    def as_keys(self, one_or_many: Any) -> list[Any]:
        return [one_or_many] if self.is_one_key(one_or_many) else list(one_or_many)

    def set_arrays(self: Store, keys: Iterable[Key], vectors: np.ndarray) -> Store:
        """Take these distinct keys and this very array, unchecked."""
        self.index_to_key, self.vectors, self.next_index = list(keys), vectors, len(vectors)
        self.key_to_index = dict(zip(self.index_to_key, range(len(vectors)), strict=True))
        return self

    def writable_vectors(self) -> np.ndarray:
        """Never write through to a mapped file."""
        if isinstance(self.vectors, np.memmap) or not self.vectors.flags.writeable:
            self.vectors = np.array(self.vectors)
        return self.vectors

    @contextlib.contextmanager
    def naming_keys(self, rows: Any = None, hint: str = "") -> Iterator[None]:
        """Say which key's vector is at fault, of all the keys or of those in `rows`."""
        try:
            yield
        except OutsideError as error:
            key = self.index_to_key[error.row if rows is None else rows[error.row]]
            raise ValueError(f"the vector of {brief(key)} {error.problem}{hint}") from None

    def check_points(self, hint: str = "") -> None:
        with self.naming_keys(hint=hint):
            self.space.check(self.vectors)

    def search_index(self) -> Index:
        with self.naming_keys():
            return Index(self.vectors, self.space)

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
            raise UnknownKeyError(key, self.key_to_index, self.labels)
        return row

    def __getitem__(self, key_or_keys: Any) -> np.ndarray:
        is_one = self.is_one_key(key_or_keys)
        return self.get_vector(key_or_keys) if is_one else self.vectors[self.rows_of(key_or_keys)]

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
            raise UnknownKeyError(label, self.key_to_index, self.labels)
        return only_key(f"the label {brief(label)}", keys, {})

    def resolve(self, name: Any) -> Key:
        """The key that a name stands for: as a key, an alternative id, a replaced id, a label or a synonym, in turn.

        An exact match wins; failing one, letter case, spacing and Unicode form are ignored.

        Raises:
            KeyError: no node has the name.
            ValueError: several have it. The message lists them.
        """
        if name in self.key_to_index:
            return self.index_to_key[self.key_to_index[name]]
        if self._resolver is None or not self._resolver.is_for(self):
            self._resolver = Resolver(self)
        if (key := self._resolver.find(name)) is None:
            raise UnknownKeyError(name, self.key_to_index, self.labels)
        return key

    def _storable(self, vectors: Any, count: int) -> np.ndarray:
        rows = as_rows(vectors).astype(self.vectors.dtype)
        if rows.shape != (count, self.vector_size):
            raise ValueError(f"expected {count} vectors of {self.vector_size} numbers, not the shape {rows.shape}")
        self.space.check(rows)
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
        if self.is_one_key(keys):
            keys, weights = [keys], np.reshape(weights, (1, -1))
        keys = list(keys)
        points = self._storable(weights, len(keys))
        attributes = {name: np.asarray(values) for name, values in (extras or {}).items()}
        if any(values.shape != (len(keys),) for values in attributes.values()):
            raise ValueError("each of the extras needs one value for each key")
        written = np.array([replace or key not in self.key_to_index for key in keys], bool)
        self._append_keys([key for key in dict.fromkeys(keys) if key not in self.key_to_index])
        rows = self.rows_of(keys)[written]
        self.writable_vectors()[rows] = points[written]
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
        wanted = dict.fromkeys(keys)
        known = [key for key in wanted if key in self]
        if len(known) < len(wanted):
            warn_of_twins((key for key in wanted if key not in self), self.key_to_index, "the first is left out", 2)
        rows = self.rows_of(known)
        part = copy.copy(self).set_arrays(known, np.array(self.vectors[rows]))
        part.expandos = {name: np.array(values[rows]) for name, values in self.expandos.items() if copy_vecattrs}
        for name in NAMES[:-1]:
            setattr(part, name, {key: text for key, text in getattr(self, name).items() if key in part.key_to_index})
        part.replacements, part._resolver = dict(self.replacements), None  # noqa: SLF001
        return part

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: value for name, value in vars(self).items() if name not in _HELD_APART}
        calibration = self.calibration
        return pack(attributes, geometry=self.geometry, calibration=calibration and vars(calibration), scale=self.scale)

    def __setstate__(self, saved: dict[str, Any]) -> None:
        attributes, fields = unpack(saved)
        self.__dict__.update({name: {} for name in NAMES} | attributes, _geometry=fields["geometry"])
        self._calibration = fields["calibration"] and Calibration(**fields["calibration"])
        self._scale = fields.get("scale")
        self.key_to_index = {key: row for row, key in enumerate(self.index_to_key) if key is not None}

    def __copy__(self: Store) -> Store:
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        return twin
