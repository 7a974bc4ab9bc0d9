"""What every model shares: its state, callbacks and saving."""

import contextlib
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar

from ..core.checks import brief
from ..keyedvectors import PoincareKeyedVectors
from ..storage import Saveable, pack, unpack
from ..training.loop import Method, run_epochs
from ..training.state import State

_EVENTS = ("on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end")
_BYTES_A_NUMBER = 32  # the vectors, their working copy, Adam's moments and the copies on the way back


class Model(Saveable):
    """Arguments are plain attributes, read anew by each call. All that is learnt is in the state."""

    _PROPERTIES_SAVED: ClassVar[tuple[str, ...]] = ("kv", "train_data")
    _state: State

    def __init__(self, seed: int | None, callbacks: Any) -> None:
        self.seed, self.callbacks = secrets.randbits(32) if seed is None else seed, _checked_callbacks(callbacks)
        self._derived: dict[str, tuple[Any, Any]] = {}
        self._turn = threading.RLock()  # threads that change one model take turns

    @property
    def kv(self) -> PoincareKeyedVectors:
        """The vectors."""
        return self._state.kv

    @kv.setter
    def kv(self, vectors: PoincareKeyedVectors) -> None:
        self._state.kv = vectors

    @property
    def wv(self) -> PoincareKeyedVectors:
        """An alias of `kv`."""
        return self.kv

    @property
    def vector_size(self) -> int:
        """The number of dimensions."""
        return self.kv.vector_size

    @property
    def losses(self) -> list[float]:
        """The mean loss of a pair in each epoch so far."""
        return self._state.losses

    def get_latest_training_loss(self) -> float:
        """The last of `losses`, or 0 before any training."""
        return self.losses[-1] if self.losses else 0.0

    def _run(self, begin: Callable[[], Method], epochs: int, callbacks: Sequence[Any] | None) -> None:
        watchers = self.callbacks if callbacks is None else _checked_callbacks(callbacks)

        def notify(event: str) -> None:
            for callback in watchers:
                if hasattr(callback, event):
                    getattr(callback, event)(self)

        notify("on_train_begin")
        run_epochs(begin(), epochs, notify, bool(watchers))
        notify("on_train_end")

    def _derive(self, name: str, sources: tuple, make: Callable[[], Any]) -> Any:
        """`make()`, kept for as long as its sources stay the same."""
        if name not in self._derived or self._derived[name][0] != sources:
            self._derived[name] = sources, make()
        return self._derived[name][1]

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: value for name, value in vars(self).items() if name not in ("_state", "_derived", "_turn")}
        return pack(attributes | {"callbacks": ()}, **self._state.to_fields())

    def __setstate__(self, saved: dict[str, Any]) -> None:
        attributes, fields = unpack(saved)
        self.__dict__.update(attributes, _derived={}, _turn=threading.RLock(), _state=State.from_fields(**fields))


@contextlib.contextmanager
def explaining_memory(points: int, size: int, workers: int) -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        gigabytes = points * size * (_BYTES_A_NUMBER + 8 * workers) / 1e9
        raise MemoryError(
            f"out of memory: training {points:,} points of size {size:,} needs about {gigabytes:.1f} GB, beside their "
            "pairs; use a smaller size (10 to 50 is enough for most), or fewer workers"
        ) from error


def _checked_callbacks(callbacks: Any) -> tuple[Any, ...]:
    listed = tuple(callbacks) if isinstance(callbacks, Iterable) else () if callbacks is None else (None,)
    if not all(any(hasattr(callback, event) for event in _EVENTS) for callback in listed):
        raise ValueError(f"callbacks must be a list of gensim CallbackAny2Vec objects, not {brief(callbacks)}")
    return listed
