"""The epoch loop, and what it asks of a trainer."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from ..core.threads import ThreadPool
from .progress import Progress
from .state import State


class Trainer(ABC):
    """Serves one run of training, on a working copy of the state's points."""

    state: State
    workers: int

    def burn_in(self, pool: ThreadPool) -> None:  # noqa: B027
        """Do whatever is due before the first epoch."""

    @abstractmethod
    def epoch(self, pool: ThreadPool, alpha: float, start: float, stop: float) -> float:
        """Train from `start` to `stop` on a schedule that runs from 0 to 1, and return the mean loss of a pair."""

    @abstractmethod
    def write_back(self) -> None:
        """Put the working copy in the state."""


def run_epochs(
    make_trainer: Callable[[], Trainer],
    epochs: int,
    read_alpha: Callable[[], float],
    progress: Progress | None,
    after_write_back: Callable[[], None] = lambda: None,
) -> None:
    """Train for some epochs, in silence if there is no `progress`. The state keeps what an interrupted run learnt.

    Callbacks may change the learning rate and the vectors, so each epoch reads the rate anew, and a new trainer takes
    up changed vectors.
    """
    trainer = make_trainer()
    state = trainer.state
    # The schedule spans all runs so far, so a second run continues at a low learning rate.
    earlier_epochs = state.epochs
    schedule_length = earlier_epochs + epochs
    is_written = False  # whether the state has all that the trainer has learnt
    is_outdated = False  # whether a callback has changed the vectors since the trainer copied them

    def write_back() -> None:
        nonlocal is_written
        if not is_written:
            trainer.write_back()
            after_write_back()
            is_written = True

    def notify(event: str) -> None:
        nonlocal is_outdated
        if progress and progress.callbacks:
            write_back()
            is_outdated |= _changes_vectors(state, progress, event)

    try:
        with ThreadPool(trainer.workers) as pool:
            trainer.burn_in(pool)
            for epoch in range(1, epochs + 1):
                notify("on_epoch_begin")
                alpha = read_alpha()
                if is_outdated:
                    trainer = make_trainer()
                    is_outdated = False
                start = (earlier_epochs + epoch - 1) / schedule_length
                stop = (earlier_epochs + epoch) / schedule_length
                is_written = False
                loss = trainer.epoch(pool, alpha, start, stop)
                state.losses.append(loss)
                state.epochs += 1
                if progress:
                    progress.log_epoch(epoch, epochs, loss)
                notify("on_epoch_end")
    finally:
        write_back()


def _changes_vectors(state: State, progress: Progress, event: str) -> bool:
    """Call the callbacks, and return whether they gave any key another point. To sort the rows is no change."""
    keys = list(state.kv.index_to_key)
    points = state.kv.vectors.copy()
    progress.notify(event)
    points_now = state.kv.vectors
    if state.kv.index_to_key != keys:
        points_now = points_now[state.kv.rows_of(keys)]
    if np.array_equal(points, points_now):
        return False
    state.kv.check_points(hint=", since a callback changed it")
    return True
