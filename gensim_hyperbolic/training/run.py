"""Runs the epochs of one call of `train`."""

import logging
import time
from collections.abc import Callable, Generator

import numpy as np

from ..core.graph import Graph
from ..core.threads import Crew
from . import published
from .ordering import make_plan
from .ranking.descent import Descent
from .ranking.recipe import recipe_for
from .ranking.two_hop import with_runners_up
from .settings import Progress, Settings
from .trainer import Trainer

logger = logging.getLogger(__name__)
_SECONDS_BETWEEN_LOGS = 1.0
_ALWAYS_LOGGED = 20  # runs of up to this many epochs log each


def default_epochs(graph: Graph, settings: Settings) -> int:
    return published.EPOCHS if settings.method == "published" else recipe_for(graph, settings).epochs


class Run:
    """Trains a copy of some vectors. `write_back` puts the result in them."""

    def __init__(
        self, graph: Graph, vectors: np.ndarray, rows: np.ndarray, frozen: int, settings: Settings, progress: Progress
    ) -> None:
        """`rows` says where in `vectors` each node is. The nodes numbered below `frozen` do not move."""
        self._settings, self._progress = settings, progress
        recipe = recipe_for(graph, settings, frozen)
        is_tuned = settings.method == "tuned"
        plan = make_plan(graph, frozen, recipe.twig_height if is_tuned else -1)
        if is_tuned and recipe.runners_up:
            plan = with_runners_up(plan, recipe.runners_up, recipe.edge_weight)
        self._rows = rows[plan.order]
        placed = vectors.take(self._rows, axis=0)
        self._trainer: Trainer = (
            Descent(plan, placed, settings, progress, recipe)
            if is_tuned
            else published.Sgd(plan, placed, settings, progress)
        )

    def epochs(self, count: int, on_begin: Callable[[], None]) -> Generator[None, None, None]:
        """Do any burn-in that is due, then train, pausing after each epoch."""
        settings, progress = self._settings, self._progress
        with Crew(self._trainer.workers) as crew:
            if not progress.burnt_in:
                for epoch in range(settings.burn_in):
                    loss = self._trainer.burn_in(crew)
                    logger.debug("burn-in epoch %d of %d: loss %.4g", epoch + 1, settings.burn_in, loss)
                progress.burnt_in = True
            # A later call takes up the tail of a schedule as long as all calls together, so it never starts afresh.
            total, logged = progress.epochs + count, time.monotonic()
            for epoch in range(1, count + 1):
                on_begin()
                loss = self._trainer.epoch(crew, settings.alpha, progress.epochs / total, (progress.epochs + 1) / total)
                progress.epochs += 1
                progress.losses.append(loss)
                if count <= _ALWAYS_LOGGED or epoch == count or time.monotonic() > logged + _SECONDS_BETWEEN_LOGS:
                    logger.info("epoch %d of %d: loss %.4g", epoch, count, loss)
                    logged = time.monotonic()
                yield

    def write_back(self, vectors: np.ndarray) -> None:
        first = self._trainer.plan.first_free
        vectors[self._rows[first:]] = self._trainer.points[first:, : self._settings.size]
        self._trainer.keep_state()
