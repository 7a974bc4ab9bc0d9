"""A network's first points. Random directions are averaged over neighbours again and again, as in Cleora.

That brings the nodes of a community together before any negative can come between them.
"""

import numpy as np

from ....core.aliases import FloatArray
from ....core.ball import unit
from ....core.graph import Graph
from ....training.arguments import Settings
from .network_recipe import NetworkRecipe

_ROUNDS_BETWEEN_WHITENING = 5  # so few cannot make the columns alike, and whitening costs more than a round
_JITTER = 0.05  # parts the nodes that have the same neighbours, and those of a small connected part


def averaged_points(graph: Graph, settings: Settings, recipe: NetworkRecipe) -> FloatArray:
    random = np.random.default_rng(settings.seed)
    edges = graph.given.matrix()
    degrees = np.maximum(1, graph.given.lengths)[:, None]
    directions: FloatArray = random.normal(size=(len(graph), settings.size))
    for done in range(1, recipe.averagings + 1):
        directions += edges @ directions / degrees  # a node keeps half, or two sides would swap in each round
        if done % _ROUNDS_BETWEEN_WHITENING == 0:
            directions = unit(_whitened(directions))

    directions = unit(directions + _JITTER * unit(random.normal(size=directions.shape)))
    return directions * min(np.tanh(recipe.first_radius / 2), settings.max_norm)


def _whitened(points: FloatArray) -> FloatArray:
    """Return the points with equal variance along every axis in which they vary."""
    axes, spreads, rotation = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    return (axes * (spreads > 1e-9 * spreads[0])) @ rotation
