"""Runs tasks that share one big value on any `concurrent.futures.Executor`, without sending it with each.

A task names the value by a token. A worker that does not hold it says so, and the value then travels with one task
at a time until all have run. That needs nothing from the executor, and heals when a worker is replaced.
"""

import pickle
import uuid
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from itertools import count, pairwise
from typing import Any

import numpy as np

_MOST_TASKS = 256  # enough to balance a cluster, and few enough for its scheduler
_SMALLEST_TASK = 64  # fewer items take less time than sending them
_VALUES_HELD = 2  # so that two jobs can share a cluster
_held: OrderedDict[str, Any] = OrderedDict()  # in each worker process


def task_slices(items: int) -> list[slice]:
    tasks = min(_MOST_TASKS, -(-items // _SMALLEST_TASK))
    return [slice(*ends) for ends in pairwise(np.linspace(0, items, tasks + 1).astype(int).tolist())]


def map_shared(executor: Executor, function: Callable[..., Any], shared: Any, tasks: Sequence[tuple]) -> list[Any]:
    """`[function(shared, *task) for task in tasks]`, on the executor."""
    if not isinstance(executor, Executor):
        raise ValueError("executor must be a concurrent.futures.Executor; for Dask, pass client.get_executor()")
    token, packed, attempts = uuid.uuid4().hex, pickle.dumps(shared, protocol=5), count()
    results: dict[int, Any] = {}
    running: dict[Future, int] = {}
    waiting = list(range(len(tasks)))
    carrier = None

    def submit(number: int, value: bytes | None) -> Future:
        # The attempt makes each call distinct, or Dask would answer a repeat with the earlier miss.
        future = executor.submit(_run, function, token, value, tasks[number], next(attempts))
        running[future] = number
        return future

    try:
        while waiting or running:
            if waiting and carrier is None:
                carrier = submit(waiting.pop(0), packed)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                number, (has_run, result) = running.pop(future), future.result()
                if has_run:
                    results[number] = result
                else:
                    waiting.append(number)
                if future is carrier:
                    carrier = None
                    while waiting:
                        submit(waiting.pop(0), None)
    finally:
        for future in running:
            future.cancel()
        _held.pop(token, None)  # a pool of threads holds it here
    return [results[number] for number in range(len(tasks))]


def _run(function: Callable[..., Any], token: str, value: bytes | None, task: tuple, _attempt: int) -> tuple[bool, Any]:
    shared = _held.get(token)
    if shared is None and value is not None:
        shared = _held[token] = pickle.loads(value)
        while len(_held) > _VALUES_HELD:
            _held.popitem(last=False)
    return (False, None) if shared is None else (True, function(shared, *task))
