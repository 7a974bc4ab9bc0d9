"""How well the distances between points match the lengths of the paths between their nodes."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors

from ..core.aliases import FloatArray, IntArray
from ..core.checks import whole_number
from ..core.executors import map_shared, task_slices
from ..core.graph import CLOSURE_LIMIT
from ..core.keys import Key
from ..core.skeleton import Skeleton, build_measured_graph
from ..core.spaces import Space
from ..core.threads import LARGEST_CHUNK, ThreadPool, split, worker_count
from ..keyedvectors import PoincareKeyedVectors, as_vectors
from ..keyedvectors.parts import decide_with_vectors
from ..readers import read_either_way
from .ranks import fixed_sample

_DEFAULT_PAIRS = 36_000_000  # a few seconds of work, and all the pairs of 6,000 nodes
_FEWEST_SOURCES = 100  # they tell the distortion to about a twentieth of itself
_PAIRS_FOR_SCALE = 2_000_000  # held at once; near its best, the distortion hardly depends on the scale
_TIE = 1 + 1e-9  # equal sums of lengths may round differently
_NOTHING_TO_SCORE = "no two of the nodes have a path longer than 0 between them, so there is nothing to score"


class DistortionEvaluation:
    """Scores how well the distances between points match the shortest paths between their nodes.

    A path runs over the direct links, in either direction. A link has the length that the relations
    give it, or else 1. Pairs of nodes with no path between them are not scored.

    Args:
        file_path: The links: a path, or anything else that `read_relations` takes.
        embedding: The vectors, ours or those of gensim's Poincaré class. They must hold every
            scored node.
        among: The keys whose pairs are scored, such as the leaves. Their paths still run through the
            other nodes. None scores all.
        closure: Whether to leave out the links that others imply, unless they have a length. With
            False, every pair is a link.
        closure_limit: The most pairs that the closure may have.
        directed: As for `PoincareModel`. In a network, every pair is a link.
        workers: The number of threads. By default there is one for each processor.

    Raises:
        KeyError: A scored node has no vector.
        ValueError: There is no link longer than 0, a length is negative or infinite, or a key in
            `among` is not in the relations.

    Example:
        >>> from gensim_hyperbolic import DistortionEvaluation, PoincareModel, wordnet
        >>> dogs = wordnet.relations("dog.n.01")
        >>> kv = PoincareModel(dogs, size=10, method="distances").train().kv
        >>> scores = DistortionEvaluation(dogs, kv).evaluate()
        >>> scores["distortion"] < 0.02
        True
    """

    def __init__(
        self,
        file_path: object,
        embedding: KeyedVectors,
        *,
        among: Key | Iterable[Key] | None = None,
        closure: bool = True,
        closure_limit: int = CLOSURE_LIMIT,
        directed: bool | None = None,
        workers: int | None = None,
    ) -> None:
        self.embedding = embedding
        self._workers = workers
        kv = as_vectors(embedding)
        decision = decide_with_vectors(read_either_way(file_path), directed, kv)
        relations = decision.relations
        self._skeleton = build_measured_graph(relations, closure, closure_limit, decision.directed).skeleton
        self._keys = relations.nodes
        self._positions = self._skeleton.positions
        if among is not None:
            nodes = _nodes_among(relations.nodes, among, kv)
            self._keys = [relations.nodes[node] for node in nodes]
            self._positions = self._skeleton.positions[nodes]
        kv.rows_of(self._keys)  # raises now if a key has no vector

    def evaluate(self, max_n: int | None = None, *, executor: Executor | None = None) -> dict[str, float]:
        """Return the distortion, and how well the nearest nodes are kept.

        Args:
            max_n: The most nodes whose pairs with all others are scored. They are a random sample,
                which is the same every time. By default all are scored up to 6,000 nodes; beyond
                that, enough for 36 million pairs, and at least 100.
            executor: A `concurrent.futures.Executor` to do the work, in place of the threads.

        Returns:
            A dict of scores.

            - `distortion`: The mean of `abs(distance / scale - path) / path`, over the pairs with a
              path longer than 0.
            - `nearest`: Of the k nodes that tie as a node's nearest in the graph, the share among its
              k nearest points, averaged over the nodes. Ties between points count against.
            - `scale`: The distance that stands for a path of length 1. It is `kv.scale` or, for
              vectors without one, the scale that gives the least distortion.
            - `sources`: The number of nodes whose pairs were scored.

        Raises:
            ValueError: A vector is NaN or outside the ball, or no scored pair has a path longer than 0.
        """
        kv = as_vectors(self.embedding)
        kv.check_points()
        if max_n is None:
            max_n = max(_FEWEST_SOURCES, _DEFAULT_PAIRS // max(1, len(self._keys)))
        points = kv.vectors[kv.rows_of(self._keys)]
        pairs = ScoredPairs(self._skeleton, self._positions, points, kv.space)
        return pairs.scores(kv.scale, whole_number("max_n", max_n, 1), worker_count(self._workers), executor)


def _nodes_among(keys: list[Key], among: Key | Iterable[Key], kv: PoincareKeyedVectors) -> list[int]:
    """Return the positions in `keys` of those that are in `among`."""
    wanted_rows = set(kv.rows_of(kv.as_keys(among)).tolist())
    nodes = [node for node, key in enumerate(keys) if kv.key_to_index.get(key) in wanted_rows]
    if len(nodes) < len(wanted_rows):
        raise ValueError(f"among holds {len(wanted_rows) - len(nodes):,} keys that are not in the relations")
    return nodes


class _PairsOfSource(NamedTuple):
    """The pairs of one source with each other node that it has a path to."""

    source: int
    paths: FloatArray
    distances: FloatArray


@dataclass(frozen=True)
class ScoredPairs:
    """The pairs among some positions of a skeleton, each of which has a row of `points`.

    A *source* is one of those rows, whose pairs with all the others are scored together.
    """

    skeleton: Skeleton
    positions: IntArray
    points: FloatArray
    space: Space

    def scores(
        self, scale: float | None, count: int, workers: int, executor: Executor | None = None
    ) -> dict[str, float]:
        """Return the scores of `DistortionEvaluation.evaluate`, from at most `count` sources."""
        parts = self.skeleton.parts[self.positions]
        has_partner = np.bincount(parts)[parts] > 1
        sources = fixed_sample(np.flatnonzero(has_partner), count)
        if not len(sources):
            raise ValueError(_NOTHING_TO_SCORE)

        if scale is None:
            step = 1 + len(sources) * len(self.positions) // _PAIRS_FOR_SCALE
            scale = _best_scale(self._map(partial(_sample_ratios, step=step), sources, workers, executor))
        by_source = self._map(partial(_score_sources, scale=scale), sources, workers, executor)
        error_sum, pair_count, nearest_sum = by_source.sum(axis=0).tolist()
        if not pair_count:
            raise ValueError(_NOTHING_TO_SCORE)
        return {
            "distortion": error_sum / pair_count,
            "nearest": nearest_sum / len(sources),
            "scale": scale,
            "sources": len(sources),
        }

    def of_sources(self, sources: IntArray) -> Iterator[_PairsOfSource]:
        """Yield the paths and the distances of each source's pairs."""
        parts = self.skeleton.parts[self.positions]
        for source in sources.tolist():
            is_partner = parts == parts[source]
            is_partner[source] = False
            paths = self.skeleton.paths(self.positions[[source]])[0]
            paths = paths[self.positions[is_partner]] * self.skeleton.unit
            distances = self.space.distances(self.points[[source]], self.points)[is_partner]
            yield _PairsOfSource(source, paths, distances)

    def _map(
        self,
        function: Callable[["ScoredPairs", IntArray], FloatArray],
        sources: IntArray,
        workers: int,
        executor: Executor | None,
    ) -> FloatArray:
        """Call `function(self, chunk)` on chunks of the sources in parallel, and join the results in order."""
        if executor is not None:
            tasks = [(sources[chunk],) for chunk in task_slices(len(sources))]
            return np.concatenate(map_shared(executor, function, self, tasks))
        costs = np.full(len(sources), self.points.size)
        chunk_cost = LARGEST_CHUNK / 10  # a number costs more here than in a plain search
        shares = split(costs, workers, chunk_cost, chunk_cost)
        with ThreadPool(workers) as pool:
            results = pool.run(lambda _worker, chunk: function(self, sources[chunk]), shares)
        return np.concatenate(results)


def _sample_ratios(pairs: ScoredPairs, sources: IntArray, step: int) -> FloatArray:
    """Return distance / path for one in every `step` of the sources' pairs."""
    ratios = []
    for source, paths, distances in pairs.of_sources(sources):
        sampled = np.flatnonzero(paths > 0)[source % step :: step]
        ratios.append(distances[sampled] / paths[sampled])
    return np.concatenate(ratios)


def _best_scale(ratios: FloatArray) -> float:
    """Return the scale with the least sum of |ratio / scale - 1|.

    That is the median of the ratios, when each is weighted by itself.
    """
    ratios = np.sort(ratios[ratios > 0])
    if not len(ratios):
        return 1.0
    running_totals = np.cumsum(ratios)
    middle = np.searchsorted(running_totals, running_totals[-1] / 2)
    return float(ratios[middle])


def _score_sources(pairs: ScoredPairs, sources: IntArray, scale: float) -> FloatArray:
    """Return a row for each source: the sum of its relative errors, their number, and its `nearest` score."""
    rows = []
    for _, paths, distances in pairs.of_sources(sources):
        is_apart = paths > 0
        errors = np.abs(distances[is_apart] / scale / paths[is_apart] - 1)
        rows.append([errors.sum(), len(errors), _share_of_nearest(paths, distances)])
    return np.array(rows)


def _share_of_nearest(paths: FloatArray, distances: FloatArray) -> float:
    """Return the share of the k nodes with the shortest path that are among the k nearest points."""
    is_nearest = paths <= paths.min() * _TIE
    nearest = np.sort(distances[is_nearest])
    others = distances[~is_nearest]
    rivals = np.sort(others[others <= nearest[-1]])  # the rest are behind all of them
    points_ahead = np.arange(len(nearest)) + np.searchsorted(rivals, nearest, side="right")
    return float(np.mean(points_ahead < len(nearest)))
