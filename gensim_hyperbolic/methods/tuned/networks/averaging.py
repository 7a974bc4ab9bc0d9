"""A network's first points. Random directions are averaged over neighbours again and again, as in Cleora.

That brings the nodes of a community together before any negative can come between them.
"""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array

from ....core.aliases import FloatArray
from ....core.ball import unit
from ....core.graph import Graph
from ....core.threads import LARGEST_CHUNK, ThreadPool, split
from ....training.arguments import Settings
from .network_recipe import NetworkRecipe

_OWN_SHARE = 0.25  # that a node keeps in a round, or two sides would swap in each
_ROUNDS_BETWEEN_WHITENING = 5  # so few cannot make the columns alike, and whitening costs more than a round
_LEAST_VARIANCE = 1e-12  # times the largest; less is only rounding
_JITTER = 0.05  # parts the nodes that have the same neighbours, and those of a small connected part
_SMALLEST_SHARE = 5e5  # numbers read; less is not worth waking a thread


def averaged_points(graph: Graph, settings: Settings, recipe: NetworkRecipe) -> FloatArray:
    random = np.random.default_rng(settings.seed)
    columns = min(settings.size, recipe.averaged_columns)
    # A start needs few digits, and float32 halves what a round reads.
    averages: FloatArray = random.standard_normal((len(graph), columns), np.float32)
    edges = graph.given.matrix().astype(np.float32)
    degrees = np.maximum(1, graph.given.lengths)
    neighbour_shares = ((1 - _OWN_SHARE) / degrees[:, None]).astype(np.float32)
    shares = split(degrees * columns, settings.workers, _SMALLEST_SHARE, LARGEST_CHUNK)
    edge_shares = [[edges[chunk] for chunk in share] for share in shares]

    def sum_neighbours(_worker: int, rows: csr_array) -> FloatArray:
        return rows @ averages

    with ThreadPool(settings.workers) as pool:
        for done in range(1, recipe.averagings + 1):
            sums = np.concatenate(pool.run(sum_neighbours, edge_shares))
            averages = _OWN_SHARE * averages + neighbour_shares * sums
            if done % _ROUNDS_BETWEEN_WHITENING == 0:
                averages = unit(_whitened(averages.astype(np.float64))).astype(np.float32)

    directions = _JITTER * unit(random.normal(size=(len(graph), settings.size)))
    directions[:, :columns] += averages
    return unit(directions) * min(np.tanh(recipe.first_radius / 2), settings.max_norm)


def _whitened(points: FloatArray) -> FloatArray:
    """Return the points with equal variance along every axis in which they vary."""
    # BLAS would round differently with another number of threads, and einsum does not use it.
    centred = points - points.mean(axis=0)
    covariances = np.einsum("ni,nj->ij", centred, centred)
    variances, axes = eigh(covariances, driver="ev")  # NumPy's driver leaves BLAS's threads spinning
    is_varying = variances > _LEAST_VARIANCE * variances[-1]
    scales = np.zeros(len(variances))
    scales[is_varying] = variances[is_varying] ** -0.5
    return np.einsum("ni,ij->nj", centred, axes * scales)
