"""The epoch loop, and what it asks of a trainer."""

from abc import ABC, abstractmethod
from collections.abc import Callable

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
    trainer: Trainer,
    epochs: int,
    alpha: float,
    progress: Progress | None,
    after_write_back: Callable[[], None] = lambda: None,
) -> None:
    """Train for some epochs, in silence if there is no `progress`. The state keeps what an interrupted run learnt."""
    state = trainer.state
    # The schedule spans all runs so far, so a second run continues at a low learning rate.
    earlier_epochs = state.epochs
    schedule_length = earlier_epochs + epochs

    def write_back() -> None:
        trainer.write_back()
        after_write_back()

    try:
        with ThreadPool(trainer.workers) as pool:
            trainer.burn_in(pool)
            for epoch in range(1, epochs + 1):
                if progress:
                    progress.notify("on_epoch_begin")
                start = (earlier_epochs + epoch - 1) / schedule_length
                stop = (earlier_epochs + epoch) / schedule_length
                loss = trainer.epoch(pool, alpha, start, stop)
                state.losses.append(loss)
                state.epochs += 1
                if progress:
                    progress.log_epoch(epoch, epochs, loss)
                if progress and progress.callbacks:
                    write_back()
                    progress.notify("on_epoch_end")
    finally:
        write_back()
