"""The numbers for a hierarchy, from its shape and the space. benchmarks/ablation.py tells their worth."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.aliases import BoolArray, FloatArray
from ...core.graph import Graph
from ...core.tree_layout import LEAF_MARGIN, room_for_margins
from ...training.arguments import Settings
from ..ranking.ordering import SMALL_GRAPH

# A source of negatives is an Origin and a Step of cython_src/gradients.pxi: where a draw starts, and where it goes.
# After a layout, a negative that is too near is most often a child of the node, or lies next to a point near it.
_NEAR_SOURCES = (
    "PARENT HARD_NEGATIVE",
    "NODE CHILD",
    "ANCESTOR HARD_NEGATIVE",
    "PARENT INNER_CHILD",
    "NEGATIVE HARD_NEGATIVE",
    "ANCESTOR INNER_CHILD",
    "NEGATIVE INNER_CHILD",
    "ANY_NODE ABOVE",
    "PARENT HARD_NEGATIVE",
    "NODE INNER_CHILD",
    "ANCESTOR HARD_NEGATIVE",
    "PARENT CHILD",
    "NEGATIVE HARD_NEGATIVE",
    "ANCESTOR INNER_CHILD",
    "ANCESTOR CHILD",
    "ANY_NODE ITSELF",
)
# After a random start it can be anywhere.
_WIDE_SOURCES = (
    "ANY_NODE ITSELF",
    "NEGATIVE HARD_NEGATIVE",
    "ANCESTOR HARD_NEGATIVE",
    "NEGATIVE ABOVE",
    "ANCESTOR ABOVE",
)
EASY_LINKS = 10_000  # to second parents, that ten dimensions hold with ease: twice those of HPO
_FAR_NOVELTY = 0.6  # real ontologies stay below, and second parents drawn at random lie above
_FAR_CROWDING = 0.2  # so far apart, second parents crowd the space five times as soon
_USUAL_WAY = 12  # links from a root to a leaf; few of WordNet's nouns, on which the weights were tuned, have more
_LONGEST_ORDERED_WAY = 64  # links; the ball then has under half a unit of radius for each, which is too little
_FEWEST_EPOCHS = 5  # low nodes take one step in each, and need about five
_EPOCHS_FOR_SECOND_PARENTS = 60  # times their number for each node, as only these make the layout wrong


@dataclass(frozen=True)
class Recipe:
    """The numbers of one run. cython_src/loss.pxi defines the loss, and `ordering` the upper and the low nodes."""

    # The schedule
    epochs: int = 12  # more gain little
    upper_passes: int = 16  # in each epoch, as Adam needs a hundred steps or two
    low_passes: int = 1  # in each epoch; a low node is nearly placed by its parent
    low_height: int = 2  # higher nodes have too much below them to move so seldom; -1 makes no node low

    # The steps
    angular_rate: float = 3.0  # times alpha; untangling takes long turns, and longer ones shake big families
    radial_rate: float = 1.0  # times alpha; the layout's radii are nearly right, and say what is general
    offset_weight: float = 2.0  # a node far from its parent's direction takes longer steps, to reach a second parent
    slows_long_runs: bool = True  # more epochs then take shorter steps, as the start is nearly right

    # The loss. Where there are several values, they run from the start of the schedule to its end.
    inverse_temperatures: tuple[int, ...] = (4, 8)  # a sharp softmax heeds only the negatives that spoil a rank
    rank_weight: tuple[float, float] = (0.3, 0)  # above 0 it brings far ancestors in, and below 0 gives them up
    low_power: float = 0.7  # an upper node's loss stands in for its low nodes', so counts (1 + those) ** this times
    degree_power: float = 0.6  # and is divided by ancestors ** this, or deep nodes and hubs would outweigh the rest
    parent_weight: float = 0.8  # so that `closest_parent` is a direct parent
    direct_weight: float = 1.0  # of a direct link, beside the other ancestors
    chain_weight: float = 0.1  # so that neighbours read from the parent upward
    relative_weight: float = 0.22  # for `most_related`; more costs MAP

    # The negatives
    hard_negatives: int = 12  # kept by each node, as uniform negatives soon teach nothing
    negative_sources: tuple[str, ...] = _NEAR_SOURCES


# Many second parents, in enough dimensions: every ancestor can be brought near, and a sharper loss finishes the ranks.
_ROOMY = Recipe(epochs=9, inverse_temperatures=(4, 8, 16), rank_weight=(0.3, 0.3), chain_weight=0, relative_weight=0.1)
# In too few dimensions, no room is left for relatives or for the order among ancestors.
# Direct links count more there, or the other ancestors would crowd them out.
_CROWDED = Recipe(
    radial_rate=1.5, parent_weight=0.25, direct_weight=1.5, chain_weight=0, relative_weight=0, hard_negatives=24
)
# Where second parents lie in unrelated branches, some cannot be reached, and trying would spoil the rest.
_SCATTERED = replace(_CROWDED, rank_weight=(0, -0.5), low_power=1, degree_power=1, parent_weight=0, direct_weight=1)
# On a circle nothing can pass anything else, so give up on far ancestors and keep the layout's order.
_DISK = Recipe(
    low_passes=3,
    low_height=1,
    slows_long_runs=False,
    low_power=1,
    offset_weight=0.01,
    rank_weight=(-1, -3),
    parent_weight=0.2,
    chain_weight=0,
    relative_weight=0,
)
# Flat space cannot keep every ancestor near. Its random start takes longer, and only the parent's rank is kept.
_FLAT = Recipe(
    epochs=24,
    low_height=-1,
    angular_rate=1,
    slows_long_runs=False,
    inverse_temperatures=(8, 16),
    rank_weight=(0, -0.3),
    parent_weight=0.3,
    chain_weight=0,
    relative_weight=0,
    hard_negatives=32,
    negative_sources=_WIDE_SOURCES,
)


def recipe_for(graph: Graph, settings: Settings, frozen: BoolArray | None = None) -> Recipe:
    if settings.space.is_flat:
        return _FLAT
    recipe = _DISK if settings.size == 2 else _for_ball(graph, settings)
    if settings.init == "random":
        recipe = replace(recipe, slows_long_runs=False)
    if frozen is not None and frozen.any():
        return _among_frozen(recipe, graph, settings, frozen)
    return recipe


def parent_scales(graph: Graph) -> FloatArray:
    """Return the factor on each node's `parent_weight`.

    On a long way from a root to a leaf, a node has more ancestors to outweigh, and they lie closer together. On a way
    that is too long they cannot be ordered, and trying would only spoil their ranks.
    """
    way_lengths = graph.depth + graph.tree.heights
    scales = np.maximum(1, way_lengths / _USUAL_WAY) ** 2
    return np.where(way_lengths <= _LONGEST_ORDERED_WAY, scales, 1)


def _for_ball(graph: Graph, settings: Settings) -> Recipe:
    second_links = int(graph.direct.sum() - np.sum(graph.parent >= 0))
    crowding = second_links / (EASY_LINKS * (settings.size / 10) ** 4)
    if crowding > _FAR_CROWDING and _novelty(graph, second_links) > _FAR_NOVELTY:
        recipe = _SCATTERED
    elif crowding > 1:
        recipe = _CROWDED
    elif second_links > EASY_LINKS:
        recipe = _ROOMY
    else:
        recipe = Recipe(epochs=_epochs_for_near_tree(len(graph), second_links))

    if room_for_margins(len(graph), settings.size, settings.max_norm) < 2 * LEAF_MARGIN:
        # Without its margins, the layout leaves small families entangled.
        return replace(recipe, low_height=0, epochs=Recipe.epochs)
    return recipe


def _epochs_for_near_tree(node_count: int, second_links: int) -> int:
    """A near-tree starts almost right, and the larger it is, the fewer epochs it can afford."""
    affordable = Recipe.epochs * (SMALL_GRAPH / node_count) ** (1 / 3)
    needed = max(_EPOCHS_FOR_SECOND_PARENTS * second_links / node_count, _FEWEST_EPOCHS)
    return min(Recipe.epochs, round(max(affordable, needed)))


def _among_frozen(recipe: Recipe, graph: Graph, settings: Settings, frozen: BoolArray) -> Recipe:
    recipe = replace(recipe, relative_weight=0, slows_long_runs=False)
    if frozen[graph.given.targets].all():
        return replace(recipe, upper_passes=3)  # new leaves need only settle beside their parents
    if settings.size == 2:
        return recipe
    # Parents that cannot come nearer each other must be reached: by a soft loss first, and before other ancestors.
    return replace(recipe, inverse_temperatures=(2, 4, 8), rank_weight=(0, 0), direct_weight=4, parent_weight=3)


def _novelty(graph: Graph, second_links: int) -> float:
    """Return about what share of a second parent's ancestors are not the first parent's."""
    ancestor_counts = graph.ancestors.lengths
    extra_ancestors = np.where(graph.parent >= 0, ancestor_counts - ancestor_counts[graph.parent] - 1, 0)
    if extra_ancestors.max() <= 0:
        return 0.0
    mean_depth = graph.depth[extra_ancestors > 0].mean()
    return float(extra_ancestors.sum() / second_links / mean_depth)
