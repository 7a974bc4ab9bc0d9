"""The default method's numbers, from the graph's shape and the space. docs/method.md measures what each is worth."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.graph import Graph
from ...core.spaces import Space
from ...core.tree_layout import LEAF_MARGIN, room_for_margins
from ..arguments import Settings
from ..ordering import SMALL_GRAPH

# A negative that is too near is most often a child of the node, or lies next to a point near it.
_SOURCES = (
    "PARENT HARD_NEGATIVE", "NODE CHILD", "ANCESTOR HARD_NEGATIVE", "PARENT INNER_CHILD",
    "NEGATIVE HARD_NEGATIVE", "ANCESTOR INNER_CHILD", "NEGATIVE INNER_CHILD", "ANY_NODE ABOVE",
    "PARENT HARD_NEGATIVE", "NODE INNER_CHILD", "ANCESTOR HARD_NEGATIVE", "PARENT CHILD",
    "NEGATIVE HARD_NEGATIVE", "ANCESTOR INNER_CHILD", "ANCESTOR CHILD", "ANY_NODE ITSELF",
)  # fmt: skip
EASY_LINKS = 10_000  # to second parents, that ten dimensions hold with ease: more than HPO has, and half of ChEBI's
_FAR = 0.6  # of `_novelty`: real ontologies stay below, and second parents drawn at random lie above
_FAR_CROWDING = 0.2  # so far apart, they crowd the space five times as soon
EASY_DEGREE = 7  # the mean degree of a network that ten dimensions hold with ease
LEAST_EDGE_WEIGHT = 1 / 8  # just below CA-HepPh's, the densest network that the weight was chosen on


@dataclass(frozen=True)
class Recipe:
    """Pairs of values run from the start of the schedule to its end. cython_src/loss.pxi defines the loss."""

    epochs: int = 12  # more gain little
    trunk_passes: int = 16  # in each epoch, as Adam needs a few hundred steps
    twig_passes: int = 1  # in each epoch; a twig is nearly placed by its parent
    twig_height: int = 2  # higher nodes carry too much to move so seldom; -1 makes no twigs
    twig_power: float = 0.7  # a trunk node's loss stands in for its twigs', so counts (1 + twigs) ** this times
    degree_power: float = 0.6  # and is divided by neighbours ** this, or hubs would outweigh the rest
    angular_rate: float = 5.0  # times alpha; untangling takes long turns
    radial_rate: float = 1.0  # times alpha; the layout's radii are nearly right, and say what is general
    twig_radial_rate: float = 4.0  # twigs take few steps, and so long ones
    warm_up_passes: int = 1  # more spare a tight layout, as the disk's is, until Adam has moments
    beta1: float = 0.8  # Adam's usual; momentum carries a node on to a far second parent
    beta2: float = 0.9  # a run has only hundreds of steps; the usual 0.999 does as well
    epsilon: float = 0.1  # large, so that the tiny gradient of a well-placed node is not scaled up to a full step
    offset_weight: float = 2.0  # a node far from its parent's direction takes longer steps, to reach a second parent
    descendant_volume: float = 30.0  # kept between a node and the rim for each descendant; binds only in a small ball
    inverse_temperatures: tuple[int, ...] = (4, 8)  # a sharp softmax heeds only the negatives that spoil a rank
    rank_weight: tuple[float, float] = (0.3, 0)  # trades mean rank for MAP, where not all ancestors can be near
    parent_weight: float = 0.5  # so that `closest_parent` is a direct parent
    direct_weight: float = 1.0  # of a direct link, beside the other ancestors
    chain_weight: float = 0.1  # so that neighbours read from the parent upward
    kin: int = 8  # with two ancestors, the ten answers of `most_related`; each pass meets one
    kin_weight: float = 0.22  # more costs MAP
    hard_negatives: int = 12  # kept by each node, as uniform negatives soon teach nothing
    negative_sources: tuple[str, ...] = _SOURCES
    two_hop_share: float = 0.0  # for each neighbour; weaker ones are seldom missing links, and crowd out the best
    two_hop_weight: float = 3.0  # times their score, which is mostly far below an edge's 1
    edge_weight: float = 1.0


_PLAIN = Recipe(warm_up_passes=10, radial_rate=1, descendant_volume=3, kin=0)  # where relatedness has no room to gain
# Flat space cannot keep every ancestor near, so the order among them is given up. It starts at random, so takes longer.
_FLAT = replace(_PLAIN, epochs=20, twig_height=-1, angular_rate=2, inverse_temperatures=(8, 16), hard_negatives=24)
_FLAT = replace(_FLAT, rank_weight=(0, -0.3), parent_weight=0, chain_weight=0)
# On a circle nothing can pass anything else, so give up on far ancestors and keep the layout's order.
_DISK = replace(_PLAIN, twig_passes=3, twig_height=1, twig_power=1, angular_rate=3, offset_weight=0.01)
_DISK = replace(_DISK, rank_weight=(-1, -3), parent_weight=0.1, chain_weight=0)
# With many second parents for the dimensions, no room is left for kin or for the order among ancestors.
_CROWDED = Recipe(radial_rate=1.5, twig_power=1, parent_weight=0.2, chain_weight=0, hard_negatives=24, kin=0)
# A network starts at random: a soft loss and long steps come first. The chain term orders its two-hop neighbours.
_NETWORK = replace(
    _PLAIN, epochs=20, angular_rate=12, radial_rate=2.5, inverse_temperatures=(2, 4, 8), hard_negatives=32
)
_NETWORK = replace(_NETWORK, degree_power=0.5, rank_weight=(0.3, -0.2), parent_weight=0, chain_weight=2)


def defaults(size: int, space: Space, directed: bool) -> dict[str, Any]:
    """A random start needs more negatives than a layout. The disk has only depth to make room with."""
    negative = 30 if space.is_flat else 10 if directed else 20
    return {"negative": negative, "epsilon": 1e-14 if size == 2 else 1e-12, "burn_in": 0, "init": "layout"}


def promises_fit(settings: Settings) -> bool:
    return not settings.space.is_flat


def recipe_for(graph: Graph, settings: Settings, frozen: np.ndarray | None = None) -> Recipe:
    if not graph.is_hierarchy:
        # In a dense network the edges hold each other in place, so more can be spent on the two-hop neighbours.
        density = len(graph.given.targets) / len(graph) / (EASY_DEGREE * max(1, settings.size / 10))
        recipe = replace(_NETWORK, two_hop_share=0.2, edge_weight=max(LEAST_EDGE_WEIGHT, 1 / max(1, density**2)))
        return replace(recipe, angular_rate=_FLAT.angular_rate) if settings.space.is_flat else recipe
    if settings.space.is_flat:
        return _FLAT
    recipe = _DISK if settings.size == 2 else _for_hierarchy(graph, settings.size)
    if settings.size > 2 and room_for_margins(len(graph), settings.size, settings.max_norm) < 2 * LEAF_MARGIN:
        recipe = replace(recipe, twig_height=0)  # without its margins, the layout leaves small families entangled
    if frozen is not None and frozen[graph.given.targets].all():
        return replace(recipe, trunk_passes=3, kin=0)  # new leaves need only settle beside their parents
    if frozen is not None and frozen.any() and settings.size > 2:
        # Parents that cannot come nearer each other must be reached, by a soft loss first, and at the cost of order.
        return replace(recipe, inverse_temperatures=(2, 4, 8), direct_weight=4, chain_weight=0.1, kin=0)
    return recipe


def _for_hierarchy(graph: Graph, size: int) -> Recipe:
    crowding = (second_links := int(graph.direct.sum() - (graph.parent >= 0).sum())) / (EASY_LINKS * (size / 10) ** 4)
    if crowding > _FAR_CROWDING and _novelty(graph, second_links) > _FAR:
        return replace(_CROWDED, rank_weight=(0, -1))  # some cannot be reached, and trying would spoil the rest
    if crowding > 1:
        return _CROWDED
    # The trunk of a big near-tree settles sooner with shorter turns, which pays for finding kin.
    return Recipe(
        angular_rate=3,
        epochs=round(np.clip(max(12 * (SMALL_GRAPH / len(graph)) ** (1 / 3), 60 * second_links / len(graph)), 5, 12)),
    )


def _novelty(graph: Graph, second_links: int) -> float:
    """About what share of a second parent's ancestors are not the first parent's."""
    lengths = graph.ancestors.lengths
    added = np.where(graph.parent >= 0, lengths - lengths[graph.parent] - 1, 0)
    return float(added.sum() / second_links / graph.depth[added > 0].mean()) if added.max() > 0 else 0.0
