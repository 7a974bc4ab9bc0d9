"""The epoch loop, and what it asks of a method."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from ..core.threads import ThreadPool
from .state import State

logger = logging.getLogger(__name__)
_SECONDS_BETWEEN_LOGS = 1.0
_ALWAYS_LOGGED = 20  # runs of up to this many epochs log each


class Method(ABC):
    """An instance serves one call of `train`, on a working copy of the state's points."""

    state: State
    settings: Any
    workers: int

    def burn_in(self, pool: ThreadPool) -> None:  # noqa: B027
        """Whatever is due before the first epoch."""

    @abstractmethod
    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        """Train from `start` to `stop` on a schedule that runs from 0 to 1, and return the loss for each pair."""

    @abstractmethod
    def write_back(self) -> None:
        """Put the working copy in the state."""


def run_epochs(method: Method, epochs: int, notify: Callable[[str], None], is_watched: bool) -> None:
    """`notify` gets the names of gensim's events. If anything watches those, the state is kept up to date for it."""
    # A later call takes up the tail of a schedule as long as all calls together, so it never starts afresh.
    state, done, logged = method.state, method.state.epochs, time.monotonic()
    try:
        with ThreadPool(method.workers) as pool:
            method.burn_in(pool)
            for epoch in range(1, epochs + 1):
                notify("on_epoch_begin")
                stretch = (done + epoch - 1) / (done + epochs), (done + epoch) / (done + epochs)
                state.losses.append(method.epoch(pool, method.settings.alpha, *stretch))
                state.epochs += 1
                if epochs <= _ALWAYS_LOGGED or epoch == epochs or time.monotonic() > logged + _SECONDS_BETWEEN_LOGS:
                    logger.info("epoch %d of %d: loss %.4g", epoch, epochs, state.losses[-1])
                    logged = time.monotonic()
                if is_watched:
                    method.write_back()
                    notify("on_epoch_end")
    finally:
        method.write_back()
