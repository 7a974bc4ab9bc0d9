"""Mean rank and mean average precision (MAP), which reconstruction and link prediction share.

A node has *targets*, which should be its nearest points. The other nodes are its *candidates*. A
target's rank is 1 plus the number of candidates that are at most as far, so ties count against it.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..core import search
from ..core.adjacency import Adjacency, starts_of
from ..core.aliases import FloatArray, IntArray
from ..core.checks import whole_number
from ..core.executors import map_shared, task_slices
from ..core.threads import worker_count


@dataclass(frozen=True)
class Ranking:
    """The targets of each row of some vectors, to be ranked by their distance."""

    index: search.Index
    targets: Adjacency
    excluded: Adjacency  # further nodes that are no candidates

    def mean_rank_and_map(
        self, max_n: int | None, workers: int | None, executor: Executor | None = None
    ) -> tuple[float, float]:
        """Return the two scores, over all nodes that have targets or over a sample of `max_n`."""
        if len(self.targets) != len(self.index.vectors):
            raise ValueError("the vectors have changed in number since the evaluation was made; make a new one")
        nodes: IntArray = np.flatnonzero(self.targets.lengths)
        if max_n is not None:
            nodes = fixed_sample(nodes, whole_number("max_n", max_n, 1))
        if executor is None:
            nearer = self.count_nearer(nodes, worker_count(workers))
        else:
            tasks = [(nodes[part],) for part in task_slices(len(nodes))]
            nearer = np.concatenate(map_shared(executor, Ranking.count_nearer, self, tasks))
        mean_rank = float(nearer.mean()) + 1
        precisions = average_precisions(nearer, self.targets.lengths[nodes])
        return mean_rank, float(precisions.mean())

    def count_nearer(self, nodes: IntArray, workers: int = 1) -> IntArray:
        """Return for each target of these nodes, nearest first, how many candidates are at most as far."""
        return self.index.count_nearer(nodes, self.targets, self.excluded, workers)


def fixed_sample(nodes: IntArray, count: int) -> IntArray:
    """Return at most `count` of some ascending nodes. The sample is random, and the same every time."""
    if count >= len(nodes):
        return nodes
    return np.sort(np.random.default_rng(0).choice(nodes, count, replace=False))


def average_precisions(nearer: IntArray, lengths: IntArray) -> FloatArray:
    """Return each node's average precision.

    Args:
        nearer: For each target, the number of candidates that are at most as far. The targets of a
            node come together, nearest first.
        lengths: The number of targets of each node, which is at least 1.
    """
    firsts = starts_of(lengths)[:-1]
    targets_so_far = np.arange(1, len(nearer) + 1) - np.repeat(firsts, lengths)
    precisions = targets_so_far / (targets_so_far + nearer)
    return np.add.reduceat(precisions, firsts) / lengths


def rank_in_distances(
    distances: ArrayLike, targets: Sequence[int], excluded: Sequence[int] = ()
) -> tuple[list[int], float]:
    """Return the ranks of some positions in an array of distances, and their average precision."""
    distances = np.asarray(distances)
    if np.isnan(distances).any():
        raise ValueError("the distances hold NaN")
    candidates = np.sort(np.delete(distances, [*targets, *excluded]))
    nearer = np.searchsorted(candidates, distances[list(targets)], side="right")
    ranks = nearer + 1
    precisions = average_precisions(np.sort(nearer), lengths=np.array([len(nearer)]))
    return ranks.tolist(), float(precisions[0])


def renumbered(pairs: Adjacency, new_numbers: IntArray, count: int) -> Adjacency:
    """Return the pairs under new numbers below `count`, without those in which a node gets -1."""
    if count == len(pairs) and np.array_equal(new_numbers, np.arange(count)):
        return pairs
    sources = new_numbers[pairs.sources]
    targets = new_numbers[pairs.targets]
    is_kept = (sources >= 0) & (targets >= 0)
    return Adjacency.from_pairs(count, sources[is_kept], targets[is_kept])


def as_sets(pairs: Adjacency) -> dict[int, set[int]]:
    """Return the targets of each node that has any, as gensim's evaluators keep them."""
    return {node: set(pairs[node].tolist()) for node in np.flatnonzero(pairs.lengths).tolist()}
