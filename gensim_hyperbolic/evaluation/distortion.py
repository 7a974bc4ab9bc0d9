"""How well the distances between points match the lengths of the paths between their nodes."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.checks import whole_number
from ..core.executors import map_shared, task_slices
from ..core.graph import CLOSURE_LIMIT
from ..core.skeleton import Skeleton, measured
from ..core.spaces import Space
from ..core.threads import LARGEST_CHUNK, ThreadPool, split, worker_count
from ..keyedvectors import as_vectors
from ..readers import read_relations

_PAIRS = 36_000_000  # scored by default: a few seconds, and all the pairs of 6,000 nodes
_FEWEST_SOURCES = 100  # they tell the distortion to about a twentieth of itself
_PAIRS_FOR_SCALE = 2_000_000  # held at once; near its best, the distortion hardly depends on the scale
_TIE = 1 + 1e-9  # equal sums of lengths may round differently


class DistortionEvaluation:
    """Sets the distance between two nodes against the shortest path over the direct links, taken both ways.

    Args:
        file_path: a path, pairs, or anything else that `read_relations` takes. Links have their lengths, or else 1.
        embedding: the vectors, which must hold every scored node. If they have no `scale`, the best one is fitted.
        among: the keys to score, such as the leaves; by default all. Paths still run through the others.
        closure, closure_limit, directed: as for `PoincareModel`.
        workers: threads; by default one for each processor.
    """

    def __init__(
        self,
        file_path: Any,
        embedding: Any,
        *,
        among: Any = None,
        closure: bool = True,
        closure_limit: int = CLOSURE_LIMIT,
        directed: bool = True,
        workers: int | None = None,
    ) -> None:
        self.embedding, self._workers = embedding, workers
        relations, kv = read_relations(file_path), as_vectors(embedding)
        self._skeleton = measured(relations, closure, closure_limit, directed).skeleton
        self._keys, self._positions = relations.nodes, self._skeleton.positions
        if among is not None:
            wanted = set(kv.rows_of(kv.as_keys(among)).tolist())
            nodes = [node for node, key in enumerate(self._keys) if kv.key_to_index.get(key) in wanted]
            if len(nodes) < len(wanted):
                raise ValueError(f"among holds {len(wanted) - len(nodes):,} keys that are not in the relations")
            self._keys, self._positions = [self._keys[node] for node in nodes], self._positions[nodes]
        kv.rows_of(self._keys)

    def evaluate(self, max_n: int | None = None, *, executor: Executor | None = None) -> dict[str, float]:
        """The scores, over the pairs from a fixed sample of `max_n` nodes: by default all, up to 6,000 nodes.

        Returns:
            distortion: the mean of |distance / scale - path| / path, over the pairs with a path longer than 0.
            nearest: of the k nodes that are nearest to a node in the graph, the share among its k nearest points.
            scale: the distance that stands for a path of length 1.
            sources: the number of nodes whose pairs were scored.
        """
        kv = as_vectors(self.embedding)
        kv.check_points()
        count = max(_FEWEST_SOURCES, _PAIRS // max(1, len(self._keys))) if max_n is None else max_n
        pairs = ScoredPairs(self._skeleton, self._positions, kv.vectors[kv.rows_of(self._keys)], kv.space)
        return pairs.scores(kv.scale, whole_number("max_n", count, 1), worker_count(self._workers), executor)


@dataclass(frozen=True)
class ScoredPairs:
    """The pairs among some positions of a skeleton, each of which has a row of `points`."""

    skeleton: Skeleton
    positions: np.ndarray
    points: np.ndarray
    space: Space

    def scores(self, scale: float | None, count: int, workers: int, executor: Any = None) -> dict[str, float]:
        """As `DistortionEvaluation.evaluate`."""
        parts = self.skeleton.parts[self.positions]
        sources = np.flatnonzero(np.bincount(parts)[parts] > 1)
        if count < len(sources):
            sources = np.sort(np.random.default_rng(0).choice(sources, count, replace=False))

        def over_sources(function: Any, argument: float) -> np.ndarray:
            if executor is not None:
                tasks = [(sources[part], argument) for part in task_slices(len(sources))]
                return np.concatenate([np.empty(0), *map_shared(executor, function, self, tasks)])
            shares = split(np.full(len(sources), self.points.size), workers, LARGEST_CHUNK / 10, LARGEST_CHUNK / 10)
            with ThreadPool(workers) as pool:
                found = pool.run(lambda _, chunk: function(self, sources[chunk], argument), shares)
            return np.concatenate([np.empty(0), *found])

        if scale is None:
            scale = _best_scale(over_sources(_ratios, 1 + len(sources) * len(parts) // _PAIRS_FOR_SCALE))
        errors, pairs, shares = over_sources(_sums, scale).reshape(-1, 3).sum(axis=0).tolist()
        if not pairs:
            raise ValueError("no two of the nodes have a path longer than 0 between them, so there is nothing to score")
        return {"distortion": errors / pairs, "nearest": shares / len(sources), "scale": scale, "sources": len(sources)}

    def rows(self, sources: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each source, the paths and the distances to the others that it has a path to."""
        parts = self.skeleton.parts[self.positions]
        for source in sources.tolist():
            is_joined = parts == parts[source]
            is_joined[source] = False
            paths = self.skeleton.paths(self.positions[[source]])[0][self.positions[is_joined]] * self.skeleton.unit
            yield paths, self.space.distances(self.points[[source]], self.points)[is_joined]


def _ratios(pairs: ScoredPairs, sources: np.ndarray, step: int) -> np.ndarray:
    """Distance over path, for one pair in `step`."""
    found = []
    for source, (paths, distances) in zip(sources.tolist(), pairs.rows(sources), strict=True):
        some = np.flatnonzero(paths > 0)[source % step :: step]
        found.append(distances[some] / paths[some])
    return np.concatenate(found)


def _best_scale(ratios: np.ndarray) -> float:
    """The sum of |ratio / scale - 1| is least at the median of the ratios, each weighted by itself."""
    ratios = np.sort(ratios[ratios > 0])
    totals = np.cumsum(ratios)
    return float(ratios[np.searchsorted(totals, totals[-1] / 2)]) if len(ratios) else 1.0


def _sums(pairs: ScoredPairs, sources: np.ndarray, scale: float) -> np.ndarray:
    """For each source in turn: the sum of its errors, their number, and its share of nearest nodes."""
    found = []
    for paths, distances in pairs.rows(sources):
        is_apart, is_nearest = paths > 0, paths <= paths.min() * _TIE
        errors = np.abs(distances[is_apart] / scale / paths[is_apart] - 1)
        # The i-th of the k nearest nodes is among the k nearest points if at most k - i others are as near.
        own, others = np.sort(distances[is_nearest]), distances[~is_nearest]
        ahead = np.searchsorted(np.sort(others[others <= own[-1]]), own, side="right")
        found += [errors.sum(), len(errors), np.mean(np.arange(len(own)) + ahead < len(own))]
    return np.array(found)
