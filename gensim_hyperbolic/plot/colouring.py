"""Which nodes share a colour: those of a top branch, or of a highlighted subtree."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..core.adjacency import inverse
from ..core.aliases import BoolArray, FloatArray, IntArray
from ..core.keys import Key, key_text
from .colour_bar import ColourBar
from .palette import GREY, HIGHLIGHTS, PALE, STRONG, strong_colours
from .scene import Scene
from .values import NodeValues

NO_GROUP = -1

_SPLIT_ABOVE_SHARE = 0.3  # a branch with a greater share of the nodes is coloured by its own branches
_MIN_CHILD_SHARE = 0.02  # unless none of those has this share
_MIN_BRANCH_SIZE = 5  # a smaller branch would be a speck of colour
_MIN_BRANCH_SHARE = 0.001  # and so would one with a smaller share
_SURROUNDING_COUNT = 60  # without a hierarchy, so many nodes around the centre are prominent


class LegendEntry(NamedTuple):
    name: str
    colours: list[str]
    node_count: int


@dataclass(frozen=True)
class Colouring:
    """Groups of nodes, each with a colour.

    Attributes:
        heads: The node that names each of the first groups, if the groups are subtrees.
        colours: One for each group. The last, which `NO_GROUP` indexes, is for the other nodes.
        groups: Each node's group, or `NO_GROUP`.
        is_prominent: Flags the nodes that the picture is about. The others are their background.
        legend: What the colours stand for, unless `bar` says so or there is only one.
        values: The user's values, if the colours show those.
        notability: With `values`, how much each node stands out: by its number's size, or its class's rarity.
    """

    heads: list[int]
    colours: list[str]
    groups: IntArray
    is_prominent: BoolArray
    legend: list[LegendEntry] = field(default_factory=list)
    bar: ColourBar | None = None
    values: NodeValues | None = None
    notability: FloatArray | None = None

    def by_notability(self) -> IntArray:
        """Return the nodes that have values, the most notable first."""
        if self.notability is None:
            return np.empty(0, int)
        nodes = np.flatnonzero(self.is_prominent)
        return nodes[np.argsort(-self.notability[nodes], kind="stable")]


def highlighted_nodes(scene: Scene, highlight: Key | Iterable[Key] | None, color: object) -> list[int]:
    """Read the argument `highlight`."""
    if highlight is None:
        return []
    if color is not None:
        raise ValueError("highlight and color both choose the colours; give only one of them")
    nodes = scene.nodes(highlight)
    if len(nodes) > len(HIGHLIGHTS):
        raise ValueError(f"at most {len(HIGHLIGHTS)} subtrees can be highlighted, not {len(nodes)}")
    return nodes


def prominent_nodes(scene: Scene, highlighted: list[int], centre: int | None) -> BoolArray:
    """Return the `is_prominent` of `colour_nodes`, which is known before the nodes have positions."""
    if highlighted:
        return _colour_highlights(scene, highlighted).is_prominent
    return _surroundings(scene, centre)


def colour_nodes(scene: Scene, positions: FloatArray, highlighted: list[int], centre: int | None = None) -> Colouring:
    """Colour the highlighted subtrees if there are any, and otherwise the top branches below the centre."""
    if highlighted:
        return _colour_highlights(scene, highlighted)
    return _colour_branches(scene, positions, _surroundings(scene, centre))


def _colour_highlights(scene: Scene, highlighted: list[int]) -> Colouring:
    families = [scene.family(node) for node in highlighted]
    groups = np.full(len(scene), NO_GROUP)
    # The biggest comes first, so that an inner subtree shows over an outer one.
    for group in np.argsort([-len(family) for family in families]):
        groups[families[group]] = group
    groups[highlighted] = np.arange(len(highlighted))
    colours = [*HIGHLIGHTS[: len(highlighted)], GREY]
    legend = _head_entries(scene, highlighted, colours, [len(family) for family in families])
    return Colouring(highlighted, colours, groups, groups != NO_GROUP, legend + _other_entry(groups))


def _colour_branches(scene: Scene, positions: FloatArray, is_prominent: BoolArray) -> Colouring:
    groups = np.full(len(scene), NO_GROUP)
    heads = _top_branches(scene, is_prominent)
    sizes = scene.real_sizes(heads)
    biggest_first = np.argsort(-sizes, kind="stable")
    heads = heads[biggest_first]
    sizes = sizes[biggest_first]
    strong_count = _count_strong_branches(sizes, total=is_prominent.sum())
    if strong_count == 0:
        return Colouring(heads=[], colours=[STRONG[0]], groups=groups, is_prominent=is_prominent)

    branch_of = scene.subtree_numbers(heads)
    in_branch = branch_of >= 0
    angles = _mean_angles(branch_of[in_branch], positions[in_branch])
    strong_positions = inverse(np.argsort(angles[:strong_count]))
    pale_positions = inverse(np.argsort(angles[strong_count:]))

    # A strong branch is a group. The others take the pale groups in turn, around the circle.
    group_of_branch = np.concatenate([np.arange(strong_count), strong_count + pale_positions % len(PALE)])
    groups[in_branch] = group_of_branch[branch_of[in_branch]]
    pale_count = len(pale_positions)
    colours = [*strong_colours(strong_positions), *PALE[:pale_count], GREY]

    strong_heads = heads[:strong_count].tolist()
    legend = _head_entries(scene, strong_heads, colours, sizes.tolist())
    if pale_count > 0:
        name = "1 smaller branch" if pale_count == 1 else f"{pale_count:,} smaller branches"
        legend.append(LegendEntry(name, list(PALE[:pale_count]), scene.count_below(heads[strong_count:])))
    return Colouring(strong_heads, colours, groups, is_prominent, legend + _other_entry(groups))


def _head_entries(scene: Scene, heads: list[int], colours: list[str], sizes: list[int]) -> list[LegendEntry]:
    """Return an entry for each head. Heads that have the same label show their keys too."""
    names = [scene.name(head) for head in heads]
    entries = []
    for group, name in enumerate(names):
        if names.count(name) > 1:
            name = f"{name} [{key_text(scene.kv.index_to_key[heads[group]])}]"
        entries.append(LegendEntry(name, [colours[group]], sizes[group]))
    return entries


def _other_entry(groups: IntArray) -> list[LegendEntry]:
    count = int(np.sum(groups == NO_GROUP))
    return [LegendEntry("other", [GREY], count)] if count > 0 else []


def _mean_angles(branch_of: IntArray, positions: FloatArray) -> FloatArray:
    """Return the direction in which each branch lies on the page."""
    x = np.bincount(branch_of, weights=positions[:, 0])
    y = np.bincount(branch_of, weights=positions[:, 1])
    return np.arctan2(y, x)


def _count_strong_branches(sizes: IntArray, total: int) -> int:
    """Return how many of the branches, which come biggest first, get a colour of their own."""
    if len(sizes) <= len(STRONG):
        return len(sizes)
    is_visible = sizes[: len(STRONG)] >= max(_MIN_BRANCH_SIZE, _MIN_BRANCH_SHARE * total)
    return int(is_visible.sum())


def _top_branches(scene: Scene, is_prominent: BoolArray) -> IntArray:
    """Return the heads of the branches into which the prominent nodes divide."""
    if not scene.is_hierarchy:
        return np.empty(0, int)
    sizes = scene.subtree_sizes
    total = is_prominent.sum()
    has_big_child = scene.largest_child_sizes >= max(_MIN_BRANCH_SIZE, _MIN_CHILD_SHARE * total)
    is_too_big = (sizes == total) | (has_big_child & (sizes > _SPLIT_ABOVE_SHARE * total))
    is_split = is_prominent & is_too_big
    parent = scene.graph.parent
    can_head_branch = (parent < 0) | is_split[parent]
    return np.flatnonzero(is_prominent & ~is_split & can_head_branch)


def _surroundings(scene: Scene, centre: int | None) -> BoolArray:
    """Flag the smallest subtree around the centre that makes a picture or, without a tree, the nearest nodes."""
    if centre is None:
        return np.ones(len(scene), bool)
    if scene.is_hierarchy:
        head = centre
        while scene.subtree_sizes[head] < _MIN_BRANCH_SIZE and scene.graph.parent[head] >= 0:
            head = int(scene.graph.parent[head])
        return scene.in_subtree(head)
    distances = scene.kv.distances(scene.kv.vectors[centre])
    nearest_distances = np.sort(distances)[:_SURROUNDING_COUNT]
    is_near = distances <= nearest_distances[-1]
    is_near[scene.family(centre)] = True
    return is_near
