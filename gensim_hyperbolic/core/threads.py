"""Runs chunks of kernel work on several threads, and stops between chunks on Ctrl-C."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from .checks import whole_number

Chunk = TypeVar("Chunk")
MOST_WORKERS = 1024
LARGEST_CHUNK = 5e7  # numbers read between two chances for Ctrl-C: about 50 ms


def worker_count(workers: int | None) -> int:
    """The number given or, for None, the number of processors that this process may use."""
    if workers is not None:
        return whole_number("workers", workers, 1, MOST_WORKERS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def split(costs: np.ndarray, workers: int, smallest: float, largest: float) -> list[list[slice]]:
    """Cut a run of items into one stretch for each worker, of equal cost, and each stretch into chunks.

    No chunk costs much more than `largest`. Fewer workers are used if each would get less than `smallest`.
    """
    totals = np.cumsum(costs, dtype=np.float64)
    whole = totals[-1] if len(totals) else 0.0
    workers = max(1, min(workers, int(whole / smallest)))
    each = int(whole / workers / largest) + 1
    middles = totals - costs / 2  # an item goes to the side that holds most of it
    cuts = [0, *np.searchsorted(middles, np.linspace(0, whole, workers * each + 1)[1:-1]).tolist(), len(totals)]
    chunks = [slice(start, stop) for start, stop in pairwise(cuts)]
    return [[c for c in chunks[w * each : (w + 1) * each] if c.stop > c.start] for w in range(workers)]


class ThreadPool(ThreadPoolExecutor):
    """The calling thread is worker 0."""

    def __init__(self, workers: int) -> None:
        super().__init__(max(1, workers - 1), thread_name_prefix="gensim_hyperbolic")
        self._stopping = threading.Event()

    def run(self, work: Callable[[int, Chunk], Any], shares: Sequence[Sequence[Chunk]]) -> list[Any]:
        """Call `work(worker, chunk)` for each chunk in each worker's share, and return the results in order."""

        def run_share(worker: int) -> list[Any]:
            return [work(worker, chunk) for chunk in shares[worker] if not self._stopping.is_set()]

        others = []
        try:
            for worker in range(1, len(shares)):
                others.append(self.submit(run_share, worker))
            return run_share(0) + [result for other in others for result in other.result()]
        except BaseException:
            self._stopping.set()
            wait(others)
            raise
