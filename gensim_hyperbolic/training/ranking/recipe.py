"""The default method's numbers, from the graph's shape and the space. docs/method.md measures what each is worth."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.adjacency import Adjacency
from ...core.graph import Graph
from ...core.spaces import Space
from ...core.tree_layout import LEAF_MARGIN, room_for_margins
from ..arguments import Settings
from ..ordering import SMALL_GRAPH

# A negative that is too near is most often a child of the node, or lies next to a point near it.
_NEAR = (
    "PARENT HARD_NEGATIVE", "NODE CHILD", "ANCESTOR HARD_NEGATIVE", "PARENT INNER_CHILD",
    "NEGATIVE HARD_NEGATIVE", "ANCESTOR INNER_CHILD", "NEGATIVE INNER_CHILD", "ANY_NODE ABOVE",
    "PARENT HARD_NEGATIVE", "NODE INNER_CHILD", "ANCESTOR HARD_NEGATIVE", "PARENT CHILD",
    "NEGATIVE HARD_NEGATIVE", "ANCESTOR INNER_CHILD", "ANCESTOR CHILD", "ANY_NODE ITSELF",
)  # fmt: skip
# After a random start it can be anywhere.
_WIDE = ("ANY_NODE ITSELF", "NEGATIVE HARD_NEGATIVE", "ANCESTOR HARD_NEGATIVE", "NEGATIVE ABOVE", "ANCESTOR ABOVE")
EASY_LINKS = 10_000  # to second parents, that ten dimensions hold with ease: twice those of HPO
EASY_DEGREE = 7  # the mean degree of a network that ten dimensions hold with ease
_FAR = 0.6  # of `_novelty`: real ontologies stay below, and second parents drawn at random lie above
_FAR_CROWDING = 0.2  # so far apart, they crowd the space five times as soon
_FEWEST_EPOCHS = 5  # twigs take one step in each, and need about five
_EPOCHS_FOR_SECOND_PARENTS = 60  # times their number for each node, as only these make the layout wrong
_PATHS = 4000  # drawn to find the clustering, to about 0.01


@dataclass(frozen=True)
class Recipe:
    """Pairs of values run from the start of the schedule to its end. cython_src/loss.pxi defines the loss."""

    epochs: int = 12  # more gain little
    trunk_passes: int = 16  # in each epoch, as Adam needs a hundred steps or two
    twig_passes: int = 1  # in each epoch; a twig is nearly placed by its parent
    twig_height: int = 2  # higher nodes carry too much to move so seldom; -1 makes no twigs
    twig_easing: float = 1.5  # in a run k times as long they turn k ** this times less, or big families would crowd
    twig_power: float = 0.7  # a trunk node's loss stands in for its twigs', so counts (1 + twigs) ** this times
    degree_power: float = 0.6  # and is divided by ancestors ** this, or deep nodes and hubs would outweigh the rest
    angular_rate: float = 3.0  # times alpha; untangling takes long turns, and longer ones shake big families
    radial_rate: float = 1.0  # times alpha; the layout's radii are nearly right, and say what is general
    offset_weight: float = 2.0  # a node far from its parent's direction takes longer steps, to reach a second parent
    inverse_temperatures: tuple[int, ...] = (4, 8)  # a sharp softmax heeds only the negatives that spoil a rank
    rank_weight: tuple[float, float] = (0.3, 0)  # above 0 it brings far ancestors in, and below 0 gives them up
    parent_weight: float = 0.5  # so that `closest_parent` is a direct parent
    direct_weight: float = 1.0  # of a direct link, beside the other ancestors
    chain_weight: float = 0.1  # so that neighbours read from the parent upward
    relative_weight: float = 0.22  # more costs MAP
    hard_negatives: int = 12  # kept by each node, as uniform negatives soon teach nothing
    negative_sources: tuple[str, ...] = _NEAR
    edge_weight: float = 1.0  # in a network, beside the two-hop neighbours


# Many second parents, in enough dimensions: every ancestor can be brought near, and a sharper loss finishes the ranks.
_ROOMY = Recipe(epochs=9, inverse_temperatures=(4, 8, 16), rank_weight=(0.3, 0.3), chain_weight=0, relative_weight=0.1)
# In too few, no room is left for kin or for the order among ancestors.
_CROWDED = Recipe(radial_rate=1.5, parent_weight=0.2, chain_weight=0, relative_weight=0, hard_negatives=24)
# Where they lie in unrelated branches, some cannot be reached, and trying would spoil the rest.
_SCATTERED = replace(_CROWDED, rank_weight=(0, -0.5), twig_power=1, degree_power=1, parent_weight=0)
# On a circle nothing can pass anything else, so give up on far ancestors and keep the layout's order.
_DISK = Recipe(twig_passes=3, twig_height=1, twig_power=1, offset_weight=0.01, rank_weight=(-1, -3))
_DISK = replace(_DISK, twig_easing=0, parent_weight=0.1, chain_weight=0, relative_weight=0)
# A random start takes longer, and has no tree whose order could be kept.
_RANDOM = Recipe(epochs=24, negative_sources=_WIDE, hard_negatives=32, parent_weight=0, relative_weight=0)
# Flat space cannot keep every ancestor near.
_FLAT = replace(_RANDOM, twig_height=-1, angular_rate=1, inverse_temperatures=(8, 16), rank_weight=(0, -0.3))
_FLAT = replace(_FLAT, chain_weight=0)
# A soft loss and long steps come first. The chain term orders the two-hop neighbours.
_NETWORK = replace(_RANDOM, angular_rate=12, radial_rate=2.5, inverse_temperatures=(2, 4, 8), chain_weight=2)
_NETWORK = replace(_NETWORK, rank_weight=(0.3, -0.2))


def defaults(size: int, space: Space, directed: bool) -> dict[str, Any]:
    """A random start needs more negatives than a layout. The disk has only depth to make room with."""
    negative = 30 if space.is_flat else 10 if directed else 20
    return {"negative": negative, "epsilon": 1e-14 if size == 2 else 1e-12, "burn_in": 0, "init": "layout"}


def promises_fit(settings: Settings) -> bool:
    return not settings.space.is_flat


def recipe_for(graph: Graph, settings: Settings, frozen: np.ndarray | None = None) -> Recipe:
    if not graph.is_hierarchy:
        # Where edges are many and close triangles, they hold each other in place: spend more on two-hop neighbours.
        density = len(graph.given.targets) / len(graph) / (EASY_DEGREE * max(1, settings.size / 10))
        recipe = replace(_NETWORK, edge_weight=max((1 - _clustering(graph.given)) ** 3, max(1, density) ** -2))
        return replace(recipe, angular_rate=2 * _FLAT.angular_rate) if settings.space.is_flat else recipe
    if settings.space.is_flat:
        return _FLAT
    recipe = _DISK if settings.size == 2 else _for_hierarchy(graph, settings.size)
    if settings.size > 2 and room_for_margins(len(graph), settings.size, settings.max_norm) < 2 * LEAF_MARGIN:
        # Without its margins, the layout leaves small families entangled.
        recipe = replace(recipe, twig_height=0, epochs=Recipe.epochs)
    if frozen is None or not frozen.any():
        return recipe
    recipe = replace(recipe, relative_weight=0)
    if frozen[graph.given.targets].all():
        return replace(recipe, trunk_passes=3)  # new leaves need only settle beside their parents
    if settings.size == 2:
        return recipe
    # Parents that cannot come nearer each other must be reached: by a soft loss first, and before other ancestors.
    return replace(recipe, inverse_temperatures=(2, 4, 8), rank_weight=(0, 0), direct_weight=4, parent_weight=1)


def _for_hierarchy(graph: Graph, size: int) -> Recipe:
    second_links = int(graph.direct.sum() - np.sum(graph.parent >= 0))
    crowding = second_links / (EASY_LINKS * (size / 10) ** 4)
    if crowding > _FAR_CROWDING and _novelty(graph, second_links) > _FAR:
        return _SCATTERED
    if crowding > 1:
        return _CROWDED
    if second_links > EASY_LINKS:
        return _ROOMY
    # A near-tree starts almost right, and the larger it is, the fewer epochs it can afford.
    affordable = Recipe.epochs * (SMALL_GRAPH / len(graph)) ** (1 / 3)
    epochs = max(affordable, _EPOCHS_FOR_SECOND_PARENTS * second_links / len(graph), _FEWEST_EPOCHS)
    return Recipe(epochs=min(Recipe.epochs, round(epochs)))


def _clustering(edges: Adjacency) -> float:
    """The share of two-step paths whose ends are linked, beyond chance. It stays below 1."""
    random = np.random.default_rng(0)
    entries = random.integers(len(edges.targets), size=_PATHS)
    starts, middles = edges.sources_of(entries), edges.targets[entries]
    ends = edges.any_of(middles, random), random.permutation(middles)
    closed, by_chance = (np.mean(edges.find(starts, some) >= 0) for some in ends)
    return max(0.0, float(closed - by_chance))


def _novelty(graph: Graph, second_links: int) -> float:
    """About what share of a second parent's ancestors are not the first parent's."""
    lengths = graph.ancestors.lengths
    added = np.where(graph.parent >= 0, lengths - lengths[graph.parent] - 1, 0)
    return float(added.sum() / second_links / graph.depth[added > 0].mean()) if added.max() > 0 else 0.0
