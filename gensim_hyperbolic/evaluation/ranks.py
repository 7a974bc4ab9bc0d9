"""Mean rank and MAP. A target's rank is 1 plus the candidates that are at most as far, so ties count against."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core import search
from ..core.adjacency import Adjacency, starts_of
from ..core.checks import whole_number
from ..core.executors import map_shared, task_slices
from ..core.threads import worker_count


def renumbered(rows: Adjacency, numbers: np.ndarray, count: int) -> Adjacency:
    """The same pairs under new numbers, without those in which a node has the number -1."""
    if count == len(rows) and np.array_equal(numbers, np.arange(count)):
        return rows
    sources, targets = numbers[rows.sources], numbers[rows.targets]
    kept = (sources >= 0) & (targets >= 0)
    return Adjacency.from_pairs(count, sources[kept], targets[kept])


def as_sets(rows: Adjacency) -> dict[int, set[int]]:
    return {node: set(rows[node].tolist()) for node in np.flatnonzero(rows.lengths).tolist()}


def _count_task(shared: tuple[search.Index, Adjacency, Adjacency], nodes: np.ndarray) -> np.ndarray:
    index, targets, known = shared
    return index.count_nearer(nodes, targets, known, workers=1)


def rank_pairs(
    index: search.Index, targets: Adjacency, known: Adjacency, max_n: int | None, workers: int | None, executor: Any
) -> tuple[float, float]:
    """Mean rank and MAP, over all nodes with targets or a fixed sample of `max_n`. `known` are no candidates."""
    nodes = np.flatnonzero(targets.lengths)
    if len(targets) != len(index.vectors):
        raise ValueError("the vectors have changed in number since the evaluation was made; make a new one")
    if max_n is not None and whole_number("max_n", max_n, 1) < len(nodes):
        nodes = np.sort(np.random.default_rng(0).choice(nodes, max_n, replace=False))
    if executor is None:
        nearer = index.count_nearer(nodes, targets, known, worker_count(workers))
    else:
        tasks = [(nodes[part],) for part in task_slices(len(nodes))]
        nearer = np.concatenate(map_shared(executor, _count_task, (index, targets, known), tasks))
    return float(nearer.mean()) + 1, float(average_precisions(nearer, targets.lengths[nodes]).mean())


def average_precisions(nearer: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    firsts = starts_of(lengths)[:-1]
    found = np.arange(1, len(nearer) + 1) - np.repeat(firsts, lengths)
    return np.add.reduceat(found / (found + nearer), firsts) / lengths


def rank_in_distances(distances: ArrayLike, targets: Sequence[int], known: Sequence[int]) -> tuple[list[int], float]:
    """The ranks of some places in an array of distances, and their average precision."""
    distances = np.asarray(distances)
    if np.isnan(distances).any():
        raise ValueError("the distances hold NaN")
    candidates = np.sort(np.delete(distances, [*targets, *known]))
    nearer = np.searchsorted(candidates, distances[list(targets)], side="right")
    return (nearer + 1).tolist(), float(average_precisions(np.sort(nearer), np.array([len(nearer)]))[0])
