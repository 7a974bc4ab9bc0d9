"""Runs chunks of kernel work on several threads, and stops between chunks on Ctrl-C."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import TypeVar

import numpy as np

from .aliases import FloatArray, IntArray
from .checks import whole_number

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

MOST_WORKERS = 1024
LARGEST_CHUNK = 5e7  # numbers read between two chances for Ctrl-C: about 50 ms


def worker_count(workers: int | None) -> int:
    """Return the number given or, for None, the number of processors that this process may use."""
    if workers is not None:
        return whole_number("workers", workers, 1, MOST_WORKERS)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def split(costs: FloatArray | IntArray, workers: int, smallest: float, largest: float) -> list[list[slice]]:
    """Cut a run of items into a share of equal cost for each worker, and each share into chunks.

    Args:
        costs: The cost of each item.
        workers: The most shares to make.
        smallest: The least cost that is worth a thread. Fewer workers are used if need be.
        largest: No chunk costs much more than this.

    Returns:
        For each worker that is used, the slices of its chunks.
    """
    running_costs = np.cumsum(costs, dtype=np.float64)
    total_cost = running_costs[-1] if len(costs) else 0.0
    workers = max(1, min(workers, int(total_cost / smallest)))
    chunks_per_worker = int(total_cost / workers / largest) + 1

    # An item goes to the side of a cut that holds its middle.
    middles = running_costs - costs / 2
    costs_at_cuts = np.linspace(0, total_cost, workers * chunks_per_worker + 1)[1:-1]
    cuts = [0, *np.searchsorted(middles, costs_at_cuts).tolist(), len(costs)]

    shares: list[list[slice]] = [[] for _ in range(workers)]
    for chunk, (start, stop) in enumerate(pairwise(cuts)):
        if start < stop:
            shares[chunk // chunks_per_worker].append(slice(start, stop))
    return shares


class ThreadPool(ThreadPoolExecutor):
    """A pool in which the calling thread is worker 0. After an error or Ctrl-C it does no more work."""

    def __init__(self, workers: int) -> None:
        super().__init__(max(1, workers - 1), thread_name_prefix="gensim_hyperbolic")
        self._stopping = threading.Event()

    def run(self, work: Callable[[int, Chunk], Result], shares: Sequence[Sequence[Chunk]]) -> list[Result]:
        """Call `work(worker, chunk)` for each chunk of each worker's share, and return the results in order."""

        def run_share(worker: int) -> list[Result]:
            return [work(worker, chunk) for chunk in shares[worker] if not self._stopping.is_set()]

        futures = []
        try:
            for worker in range(1, len(shares)):
                futures.append(self.submit(run_share, worker))
            results = run_share(0)
            for future in futures:
                results.extend(future.result())
        except BaseException:
            # No thread may still be writing to the caller's arrays when the error reaches it.
            self._stopping.set()
            wait(futures)
            raise
        return results
