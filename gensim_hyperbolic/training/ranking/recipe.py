"""The tuned method's numbers, chosen from the graph's shape and the number of dimensions."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.graph import Graph
from ..settings import Settings


@dataclass(frozen=True)
class Recipe:
    """Tuples run from the start of the schedule to its end. cython_src/loss.pxi defines the terms of the loss."""

    epochs: int = 10
    trunk_passes: int = 20  # in each epoch
    twig_passes: int = 1
    twig_height: int = 2
    load_power: float = 0.7  # a trunk node's terms count (1 + its twigs) ** load_power times
    degree_power: float = 0.0  # and are divided by (its neighbours) ** degree_power
    turn_rate: float = 5.0  # times alpha
    radial_rate: float = 1.0
    stray: float = 0.5
    squarings: tuple[int, ...] = (2, 3)
    emphasis: tuple[float, float] = (0.3, -0.3)
    parent_weight: float = 0.5
    chain_weight: float = 0.25
    memory: int = 12  # the nearest negatives that each node remembers
    runners_up: float = 0.0  # for each neighbour; see `network`
    edge_weight: float = 1.0  # beside that of the runners-up


# Flat space cannot keep every ancestor near, so the order among them is given up.
_FLAT = Recipe(
    epochs=20,
    twig_height=-1,
    turn_rate=2,
    squarings=(3, 4),
    emphasis=(0, -0.3),
    parent_weight=0,
    chain_weight=0,
    memory=24,
)
# On a circle nothing can pass anything else, so give up on far ancestors and keep the layout's order.
_DISK = Recipe(
    twig_passes=3,
    twig_height=1,
    load_power=1,
    turn_rate=3,
    stray=0.01,
    emphasis=(-1, -3),
    parent_weight=0.1,
    chain_weight=0,
)
_EASY_LINKS = 3000  # links to second parents that ten dimensions hold with ease
_EASY_DEGREE = 7  # likewise, the mean degree of a network


def recipe_for(graph: Graph, settings: Settings, frozen: int = 0) -> Recipe:
    """The nodes numbered below `frozen` do not move."""
    if not graph.is_hierarchy:
        recipe = _for_network(graph, settings)
    elif settings.flat:
        recipe = _FLAT
    else:
        recipe = _DISK if settings.size == 2 else _for_hierarchy(graph, settings.size)
        if graph.given.targets.max() < frozen:
            recipe = replace(recipe, trunk_passes=2)  # new leaves need only settle beside their parents
    return recipe


def _for_hierarchy(graph: Graph, size: int) -> Recipe:
    """The more second parents there are for the dimensions, the less is spent on far ancestors and on order."""
    second_links = int(graph.direct.sum() - (graph.parent >= 0).sum())
    crowding = float(np.clip(np.log10(max(1, second_links) / (_EASY_LINKS * (size / 10) ** 3)), 0, 1))

    def between(roomy: float, crowded: float) -> float:
        return roomy + crowding * (crowded - roomy)

    return Recipe(
        radial_rate=between(0.5, 1),
        load_power=between(0.7, 0.9),
        emphasis=(between(0.3, 0), between(-0.3, -1)),
        parent_weight=between(0.5, 0.2),
        chain_weight=between(0.25, 0.05),
        memory=round(between(12, 20)),
    )


def _for_network(graph: Graph, settings: Settings) -> Recipe:
    # In a dense network the edges hold each other in place, so more can be spent on the runners-up.
    density = len(graph.given.targets) / len(graph) / (_EASY_DEGREE * max(1, settings.size / 10))
    return Recipe(
        epochs=20,
        degree_power=0.5,
        turn_rate=2 if settings.flat else 12,
        radial_rate=2.5,
        squarings=(1, 2, 3),
        emphasis=(0.3, -0.2),
        parent_weight=0,
        chain_weight=2,
        memory=32,
        runners_up=0.2,
        edge_weight=1 / min(8, max(1, density**2)),
    )
