"""What every model shares: its state, its callbacks and saving."""

import contextlib
import secrets
import threading
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, TypeVar

import numpy as np

from ..keyedvectors import PoincareKeyedVectors
from ..storage import Saveable, pack, unpack
from ..training.arguments import Settings
from ..training.progress import Callbacks, Progress, checked_callbacks
from ..training.state import State
from ..training.words.word_trainer import WordSettings

Value = TypeVar("Value")
_NOT_SAVED_AS_ATTRIBUTES = ("_state", "_cache", "_lock")
_BYTES_FOR_A_NUMBER = 32  # the vectors, their working copy, its gradient, Adam's moments and the copies on the way back


class Model(Saveable):
    """Arguments are plain attributes, which each call reads anew. All that is learnt is in the state."""

    _PROPERTIES_SAVED: ClassVar[tuple[str, ...]] = ("kv", "train_data")
    _state: State

    def __init__(self, seed: int | None, callbacks: Callbacks) -> None:
        self.seed = secrets.randbits(32) if seed is None else seed
        self.callbacks = checked_callbacks(callbacks)
        self._cache: dict[str, tuple[object, Any]] = {}
        self._lock = threading.RLock()  # threads that change one model take turns

    @property
    def kv(self) -> PoincareKeyedVectors:
        """The vectors, which answer the queries."""
        return self._state.kv

    @kv.setter
    def kv(self, vectors: PoincareKeyedVectors) -> None:
        self._state.kv = vectors

    @property
    def wv(self) -> PoincareKeyedVectors:
        """Another name for `kv`."""
        return self.kv

    @property
    def vector_size(self) -> int:
        """The number of dimensions."""
        return self.kv.vector_size

    @property
    def losses(self) -> list[float]:
        """The mean loss of a pair in each epoch so far. The loss may change during a run, so compare final ones."""
        return self._state.losses

    def get_latest_training_loss(self) -> float:
        """Return the last of `losses`, or 0 before any training."""
        return self.losses[-1] if self.losses else 0.0

    @contextlib.contextmanager
    def _reporting(self, callbacks: Callbacks | None) -> Iterator[Progress]:
        """Surround a run of training with the events of these callbacks, or by default of the model's."""
        progress = Progress(self, self.callbacks if callbacks is None else checked_callbacks(callbacks))
        progress.notify("on_train_begin")
        yield progress
        progress.notify("on_train_end")

    def _alpha_reader(self, read_settings: Callable[[], Settings | WordSettings]) -> Callable[[], float]:
        """Return a function that gives `alpha` as callbacks have left it, and raises if they changed anything else."""
        first_settings = vars(read_settings())
        state = self._state
        frozen = state.frozen

        def read_alpha() -> float:
            settings = read_settings()
            changed = [name for name, value in vars(settings).items() if value != first_settings[name]]
            changed = [name for name in changed if name != "alpha"]
            if self._state is not state or not np.array_equal(state.frozen, frozen):
                changed.append("the model's nodes or links, or which are frozen")
            if changed:
                raise ValueError(
                    f"a callback changed {changed[0]}, but during a run only alpha and the vectors can change; make "
                    "the change between two calls of train"
                )
            return settings.alpha

        return read_alpha

    def _cached(self, name: str, sources: object, make: Callable[[], Value]) -> Value:
        """Return `make()`, which is called again only when its sources have changed."""
        if name not in self._cache or self._cache[name][0] != sources:
            self._cache[name] = (sources, make())
        return self._cache[name][1]

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: value for name, value in vars(self).items() if name not in _NOT_SAVED_AS_ATTRIBUTES}
        attributes["callbacks"] = ()
        return pack(attributes, **self._state.to_fields())

    def __setstate__(self, saved: dict[str, Any]) -> None:
        attributes, fields = unpack(saved)
        self.__dict__.update(attributes)
        self._state = State.from_fields(**fields)
        self._cache = {}
        self._lock = threading.RLock()
        if "relinked" not in fields:  # as in formats 1 and 2
            self._complete_earlier_state()

    def _complete_earlier_state(self) -> None:
        """Add to the state what the files of earlier releases lack."""


@contextlib.contextmanager
def explaining_memory(points: int, size: int) -> Iterator[None]:
    """If memory runs out, say how much the training needs."""
    try:
        yield
    except MemoryError as error:
        gigabytes = points * size * _BYTES_FOR_A_NUMBER / 1e9
        raise MemoryError(
            f"out of memory: training {points:,} points of size {size:,} needs about {gigabytes:.1f} GB, beside their "
            "pairs; use a smaller size (10 to 50 is enough for most)"
        ) from error
