"""Runs chunks of kernel work on several threads, and stops between chunks on Ctrl-C."""

import itertools
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import joblib
import numpy as np

from .aliases import FloatArray, IntArray
from .checks import whole_number

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

MOST_WORKERS = 1024
LARGEST_CHUNK = 5e7  # numbers read between two chances for Ctrl-C: about 50 ms
_CHUNKS_TO_BALANCE = 6  # in a share, so that others can take over from a worker that is held up
_BLOCK = 1 << 16  # numbers that NumPy takes at once; they stay in the cache, and outweigh the call
_FEWEST_BLOCKS = 2  # that are worth a thread


def worker_count(workers: int | None) -> int:
    """Return the number given or, for None, the number of processors that this process may use."""
    if workers is not None:
        return whole_number("workers", workers, 1, MOST_WORKERS)
    return int(joblib.cpu_count())  # which heeds the limit of a container too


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
    if workers > 1:
        affordable_chunks = min(_CHUNKS_TO_BALANCE, int(total_cost / workers / smallest))
        chunks_per_worker = max(chunks_per_worker, affordable_chunks)

    # An item goes to the side of a cut that holds its middle.
    middles = running_costs - costs / 2
    costs_at_cuts = np.linspace(0, total_cost, workers * chunks_per_worker + 1)[1:-1]
    cuts = [0, *np.searchsorted(middles, costs_at_cuts).tolist(), len(costs)]

    shares: list[list[slice]] = [[] for _ in range(workers)]
    for chunk, (start, stop) in enumerate(itertools.pairwise(cuts)):
        if start < stop:
            shares[chunk // chunks_per_worker].append(slice(start, stop))
    return shares


class ThreadPool(ThreadPoolExecutor):
    """A pool in which the calling thread is worker 0. After an error or Ctrl-C it does no more work."""

    def __init__(self, workers: int) -> None:
        super().__init__(max(1, workers - 1), thread_name_prefix="gensim_hyperbolic")
        self._stopping = threading.Event()

    def run(self, work: Callable[[int, Chunk], Result], shares: Sequence[Sequence[Chunk]]) -> list[Result]:
        """Call `work(worker, chunk)` for each chunk of each worker's share, and return the results in order.

        A worker that has finished its own share takes chunks from the ends of the others.
        """
        numbers = itertools.count()
        queues = [deque((next(numbers), chunk) for chunk in share) for share in shares]
        results: dict[int, Result] = {}

        def work_off(worker: int, take: Callable[[], tuple[int, Chunk]]) -> None:
            while not self._stopping.is_set():
                try:
                    number, chunk = take()
                except IndexError:
                    return
                results[number] = work(worker, chunk)

        def run_worker(worker: int) -> None:
            work_off(worker, queues[worker].popleft)
            for queue in queues[worker + 1 :] + queues[:worker]:
                work_off(worker, queue.pop)

        futures = []
        try:
            for worker in range(1, len(shares)):
                futures.append(self.submit(run_worker, worker))
            run_worker(0)
            for future in futures:
                if not future.cancel():  # one that has not started would find nothing left
                    future.result()
        except BaseException:
            # No thread may still be writing to the caller's arrays when the error reaches it.
            self._stopping.set()
            wait(futures)
            raise
        return [results[number] for number in sorted(results)]


def in_blocks(work: Callable[[slice], object], count: int, width: int, workers: int) -> None:
    """Call `work` on blocks of `count` rows of this width. The blocks do not depend on the number of workers."""
    length = max(1, _BLOCK // width)
    blocks = [slice(start, min(count, start + length)) for start in range(0, count, length)]
    workers = max(1, min(workers, len(blocks) // _FEWEST_BLOCKS))
    cuts = [len(blocks) * worker // workers for worker in range(workers + 1)]
    with ThreadPool(workers) as pool:
        pool.run(lambda _, block: work(block), [blocks[start:stop] for start, stop in itertools.pairwise(cuts)])
