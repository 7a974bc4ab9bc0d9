"""Runs tasks that share one big value on any `concurrent.futures.Executor`."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import pairwise
from typing import TypeVar

import numpy as np

Result = TypeVar("Result")

MOST_TASKS = 16  # each task carries a copy of the shared value
_SMALLEST_TASK = 64  # fewer items take less time than sending them


def task_slices(items: int) -> list[slice]:
    """Cut a number of items into a few slices of equal length, one for each task."""
    task_count = min(MOST_TASKS, math.ceil(items / _SMALLEST_TASK))
    cuts = np.linspace(0, items, task_count + 1).astype(int).tolist()
    return [slice(start, stop) for start, stop in pairwise(cuts)]


def map_shared(
    executor: Executor,
    function: Callable[..., Result],
    shared: object,
    tasks: Sequence[tuple[object, ...]],
) -> list[Result]:
    """Compute `[function(shared, *task) for task in tasks]` on an executor.

    The shared value is sent with every task, so tasks should be few and large, as those of
    `task_slices` are. If one fails, its error is raised and those still waiting are cancelled.
    """
    if not isinstance(executor, Executor):
        raise ValueError("executor must be a concurrent.futures.Executor; for Dask, pass client.get_executor()")
    # The numbers keep equal tasks apart. Dask would run them only once, even if they are random.
    numbers = range(len(tasks))
    return list(executor.map(partial(_run_task, function, shared), tasks, numbers))


def _run_task(function: Callable[..., Result], shared: object, task: tuple[object, ...], _number: int) -> Result:
    return function(shared, *task)
