"""The tuned method's numbers, chosen from the graph's shape and the number of dimensions."""

import os
from dataclasses import dataclass, replace

from ..graph import Graph
from .settings import Settings


@dataclass(frozen=True)
class Recipe:
    """Pairs run from the start of the schedule to its end. Rates are multiples of `alpha`."""

    epochs: int = 10
    trunk_passes: int = 20  # in each epoch
    twig_passes: int = 1
    twig_height: int = 2
    load_power: float = 0.7  # a trunk node's terms count (1 + its twigs) ** load_power times
    turn_rate: float = 5.0
    radial_rate: float = 1.0
    stray: float = 0.5
    squarings: tuple[int, int] = (2, 3)
    emphasis: tuple[float, float] = (0.3, -0.3)
    order_weight: float = 1.0
    memory: int = 12


def recipe_for(graph: Graph, settings: Settings) -> Recipe:
    recipe = Recipe()
    if not graph.is_hierarchy:
        recipe = Recipe(order_weight=0)
    elif settings.size == 2 and not settings.flat:
        # On a circle nothing can pass anything else, so give up on far ancestors and keep the layout's order.
        recipe = Recipe(twig_passes=3, twig_height=1, load_power=1, turn_rate=3, stray=0.01, emphasis=(-1, -3))
    return replace(recipe, **eval(os.environ.get("KNOB", "{}")))
