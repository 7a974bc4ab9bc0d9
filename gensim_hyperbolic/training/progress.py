"""Tells the user how training goes, through gensim's callbacks and the log."""

import logging
import time
from collections.abc import Iterable, Sequence

from gensim.models.callbacks import CallbackAny2Vec

from ..core.checks import brief

Callbacks = Sequence[CallbackAny2Vec]

logger = logging.getLogger(__name__)
_EVENTS = ("on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end")
_SECONDS_BETWEEN_LOGS = 1.0
_ALWAYS_LOGGED = 20  # runs of up to this many epochs log each


class Progress:
    """Serves one call of a model's `train`."""

    def __init__(self, model: object, callbacks: Callbacks) -> None:
        self.callbacks = callbacks
        self._model = model
        self._last_log_time = time.monotonic()

    def notify(self, event: str) -> None:
        for callback in self.callbacks:
            if hasattr(callback, event):
                getattr(callback, event)(self._model)

    def log_epoch(self, epoch: int, epochs: int, loss: float) -> None:
        is_due = time.monotonic() > self._last_log_time + _SECONDS_BETWEEN_LOGS
        if is_due or epochs <= _ALWAYS_LOGGED or epoch == epochs:
            logger.info("epoch %d of %d: loss %.4g", epoch, epochs, loss)
            self._last_log_time = time.monotonic()


def checked_callbacks(callbacks: object) -> Callbacks:
    if callbacks is None:
        return ()
    if isinstance(callbacks, Iterable):
        listed = tuple(callbacks)
        if all(map(_is_callback, listed)):
            return listed
    raise ValueError(f"callbacks must be a list of gensim CallbackAny2Vec objects, not {brief(callbacks)}")


def _is_callback(candidate: object) -> bool:
    return any(hasattr(candidate, event) for event in _EVENTS)
