"""The numbers for a hierarchy, from its shape and the space. benchmarks/ablation.py tells their worth."""

from dataclasses import dataclass, replace

import numpy as np

from ...core import kernels
from ...core.aliases import BoolArray, FloatArray
from ...core.graph import Graph
from ...core.tree_layout import LEAF_MARGIN, room_for_margins
from ...training.arguments import Settings
from ..ranking.ordering import SMALL_GRAPH

EASY_LINKS = 10_000  # to second parents, that ten dimensions hold with ease: twice those of HPO
_FAR_NOVELTY = 0.6  # real ontologies stay below, and second parents drawn at random lie above
_FAR_CROWDING = 0.2  # so far apart, second parents crowd the space five times as soon
_NEAR_TREE_SHARE = 0.06  # second parents for each node; only these make the layout wrong
_LARGE_TREE_NODES = 50_000  # from here the usual recipe would take a second or more
_ROOMY_SIZE = 20  # dimensions in which a large tree has room for every term of the loss
_USUAL_WAY = 12  # links from a root to a leaf; few of WordNet's nouns, on which the weights were tuned, have more
_LONGEST_ORDERED_WAY = 64  # links; the ball then has under half a unit of radius for each, which is too little


@dataclass(frozen=True)
class Recipe:
    """The numbers of one run. cython_src/loss.pxi defines the loss, and `ordering` the upper and the low nodes."""

    # The schedule
    epochs: int = 10  # more gain little
    upper_passes: int = 16  # in each epoch, as Adam needs a hundred steps or two
    low_passes: float = 4  # in each epoch at most; a low node is nearly placed by its parent
    low_height: int = 2  # higher nodes have too much below them to move so seldom; -1 makes no node low

    # The steps
    angular_rate: float = 3.5  # times alpha; untangling takes long turns
    radial_rate: float = 2.0  # times alpha; a small graph needs so much to spread its levels
    offset_weight: float = 2.0  # a node far from its parent's direction takes longer steps, to reach a second parent
    slows_long_runs: bool = True  # more epochs then take shorter steps, as the start is nearly right

    # The loss. Where there are several values, they run from the start of the schedule to its end.
    inverse_temperatures: tuple[int, ...] = (4, 8, 8, 16)  # a sharp softmax heeds only the negatives that spoil a rank
    rank_weight: float = 0.2  # above 0 it brings far ancestors in, and below 0 gives them up
    low_power: float = 0.6  # an upper node's loss stands in for its low nodes', so counts (1 + those) ** this times
    degree_power: float = 0.7  # and is divided by ancestors ** this, or deep nodes and hubs would outweigh the rest
    parent_weight: float = 0.8  # so that `closest_parent` is a direct parent
    chain_weight: float = 0.1  # so that `most_similar` reads from the parent upward
    direct_weight: float = 1.0  # of a direct link, beside the other ancestors
    relative_weight: float = 0.2  # for `most_related`; more costs MAP, and leaves updates no room

    # The negatives
    hard_negatives: int = 10  # kept by each node, as uniform negatives soon teach nothing
    draw_factor: int = 2  # times the model's `negative`; more draws find a near negative sooner than more passes do
    negative_sources: tuple[str, ...] = tuple(source.name for source in kernels.active.Source)


# Low nodes seldom meet, and longer turns would shake their families.
_WITH_LOW_NODES = Recipe(angular_rate=2)
# A large near-tree starts almost right, so a few long steps do.
_LARGE_TREE = Recipe(
    epochs=5,
    low_passes=0.4,
    angular_rate=3,
    radial_rate=1,
    inverse_temperatures=(4, 8),
    relative_weight=0,
    draw_factor=1,
)
# With less room, a softer loss keeps the layout's graded distances, and ordering all ancestors would displace parents.
_LARGE_TIGHT_TREE = replace(
    _LARGE_TREE,
    angular_rate=6,
    inverse_temperatures=(2, 4, 4, 8),
    rank_weight=0.1,
    low_power=0.9,
    chain_weight=0,
    hard_negatives=13,
)
# Too many second parents for the dimensions leave no room for relatives, or for the order among ancestors.
_CROWDED = Recipe(
    epochs=14,
    low_passes=3,
    angular_rate=1.5,
    radial_rate=1.4,
    inverse_temperatures=(4, 8),
    low_power=0.9,
    parent_weight=0.15,
    chain_weight=0,
    relative_weight=0,
    hard_negatives=24,
    draw_factor=4,
)
# Where they lie in unrelated branches, some cannot be reached, and trying would spoil the rest.
_SCATTERED = replace(
    _CROWDED, epochs=12, low_passes=2, rank_weight=-0.25, low_power=1, degree_power=1, parent_weight=0, draw_factor=1
)
# On a circle nothing can pass anything else, so give up on far ancestors and keep the layout's order.
_DISK = Recipe(
    epochs=12,
    low_height=1,
    angular_rate=2,
    radial_rate=1,
    offset_weight=0.01,
    slows_long_runs=False,
    inverse_temperatures=(4, 8),
    rank_weight=-2,
    low_power=0.9,
    parent_weight=0.2,
    chain_weight=0,
    relative_weight=0,
    draw_factor=1,
)
# Flat space cannot keep every ancestor near. Its random start takes longer, and only the parent's rank is kept.
_FLAT = Recipe(
    epochs=24,
    low_height=-1,
    angular_rate=1,
    slows_long_runs=False,
    inverse_temperatures=(8, 16),
    rank_weight=-0.1,
    parent_weight=0.3,
    chain_weight=0,
    relative_weight=0,
    hard_negatives=32,
    draw_factor=1,
    negative_sources=("ANY_NODE", "ANY_NODE", "NEGATIVE_OF_NEGATIVE"),  # a random start tangles strangers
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
    second_links = len(graph.direct_links.targets) - int(np.count_nonzero(graph.parent >= 0))
    crowding = second_links / (EASY_LINKS * (settings.size / 10) ** 4)
    # Without its margins, the layout leaves small families entangled.
    has_margins = room_for_margins(len(graph), settings.size, settings.max_norm) >= 2 * LEAF_MARGIN
    starts_almost_right = settings.init == "layout" and has_margins and second_links < _NEAR_TREE_SHARE * len(graph)

    if crowding > _FAR_CROWDING and _novelty(graph, second_links) > _FAR_NOVELTY:
        recipe = _SCATTERED
    elif crowding > 1:
        recipe = _CROWDED
    elif len(graph) <= SMALL_GRAPH:
        recipe = Recipe()
    elif not starts_almost_right:
        recipe = _WITH_LOW_NODES
    elif len(graph) < _LARGE_TREE_NODES:
        epochs = Recipe.epochs * (SMALL_GRAPH / len(graph)) ** 0.3  # they fall to those of a large tree
        recipe = replace(_WITH_LOW_NODES, epochs=round(epochs))
    else:
        recipe = _LARGE_TREE if settings.size >= _ROOMY_SIZE else _LARGE_TIGHT_TREE
    return recipe if has_margins else replace(recipe, low_height=0)


def _among_frozen(recipe: Recipe, graph: Graph, settings: Settings, frozen: BoolArray) -> Recipe:
    recipe = replace(recipe, angular_rate=3, radial_rate=1, slows_long_runs=False, relative_weight=0)
    if frozen[graph.given.targets].all():
        return replace(recipe, upper_passes=3)  # new leaves need only settle beside their parents
    if settings.size == 2:
        return recipe
    # Parents that cannot come nearer each other must be reached: by a soft loss first, and before other ancestors.
    return replace(
        recipe,
        radial_rate=3,
        inverse_temperatures=(2, 4, 8, 8, 16, 16),
        rank_weight=0.1,
        parent_weight=3,
        direct_weight=4,
        hard_negatives=16,
    )


def _novelty(graph: Graph, second_links: int) -> float:
    """Return about what share of a second parent's ancestors are not the first parent's."""
    ancestor_counts = graph.ancestors.lengths
    extra_ancestors = np.where(graph.parent >= 0, ancestor_counts - ancestor_counts[graph.parent] - 1, 0)
    if extra_ancestors.max() <= 0:
        return 0.0
    mean_depth = graph.depth[extra_ancestors > 0].mean()
    return float(extra_ancestors.sum() / second_links / mean_depth)
