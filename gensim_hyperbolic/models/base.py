"""What every model shares: its vectors' names, callbacks, losses and saving."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from ..core.checks import brief
from ..keyedvectors import PoincareKeyedVectors
from ..storage.saving import Saveable

_EVENTS = ("on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end")


class Model(Saveable):
    _DERIVED: ClassVar[tuple[str, ...]] = ()  # cached properties, which are not saved
    kv: PoincareKeyedVectors
    callbacks: Sequence[Any]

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
        """The mean loss in each epoch so far."""
        raise NotImplementedError

    def get_latest_training_loss(self) -> float:
        """The last of `losses`, or 0 before any training."""
        return self.losses[-1] if self.losses else 0.0

    @staticmethod
    def _checked_callbacks(callbacks: Any) -> tuple[Any, ...]:
        listed = tuple(callbacks) if isinstance(callbacks, Iterable) else () if callbacks is None else (None,)
        if not all(any(hasattr(callback, event) for event in _EVENTS) for callback in listed):
            raise ValueError(f"callbacks must be a list of gensim CallbackAny2Vec objects, not {brief(callbacks)}")
        return listed

    def _notify(self, callbacks: Sequence[Any], event: str) -> None:
        for callback in callbacks:
            if hasattr(callback, event):
                getattr(callback, event)(self)

    def _forget_derived(self) -> None:
        for name in self._DERIVED:
            self.__dict__.pop(name, None)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in self._DERIVED} | {"callbacks": ()}
