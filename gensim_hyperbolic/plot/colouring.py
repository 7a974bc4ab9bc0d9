"""Which nodes share a colour."""

from typing import Any, NamedTuple

import numpy as np

from ..core.adjacency import inverse
from .palette import GREY, PALE, RED, STRONG, strong_colours
from .scene import Scene

_HIGHLIGHTS = (RED, *STRONG[:3], *STRONG[4:12])  # without the other red
_LARGEST_BRANCH = 0.3  # a branch with a greater share of the nodes is coloured by its own branches
_SMALLEST_BRANCH = 0.02  # unless none of those has this share
_FEWEST_NODES = 5  # a smaller branch would be a speck of colour
_SPECK = 0.001  # and so would one with a smaller share
_NEAREST = 60


class Colouring(NamedTuple):
    heads: list[int]  # the node that names each of the first groups
    colours: list[str]  # one for each group, and last the colour of the nodes in none
    groups: np.ndarray  # each node's group, or -1
    prominent: np.ndarray  # flags the nodes that the picture is about; the others are their background
    pale_branches: int = 0  # so many share the groups after those of the heads


def highlights(scene: Scene, keys: Any) -> list[int]:
    nodes = [] if keys is None else scene.nodes(keys)
    if len(nodes) > len(_HIGHLIGHTS):
        raise ValueError(f"at most {len(_HIGHLIGHTS)} subtrees can be highlighted, not {len(nodes)}")
    return nodes


def focus(scene: Scene, highlighted: list[int], centre: int | None) -> np.ndarray:
    """Flags the nodes that the picture is about."""
    return _highlight(scene, highlighted).prominent if highlighted else _surroundings(scene, centre)


def colour(scene: Scene, places: np.ndarray, highlighted: list[int], centre: int | None = None) -> Colouring:
    """By highlighted subtree if there is any, and otherwise by the top branches below the centre."""
    if highlighted:
        return _highlight(scene, highlighted)
    shown, groups = _surroundings(scene, centre), np.full(len(scene), -1)
    branches = _top_branches(scene, shown) if scene.is_hierarchy else np.empty(0, int)
    named = len(branches)
    if named > len(STRONG):
        is_visible = scene.sizes[branches] >= max(_FEWEST_NODES, _SPECK * shown.sum())
        named = int(is_visible[: len(STRONG)].sum())
    if not named:
        return Colouring([], [STRONG[0]], groups, shown)
    owners = scene.owners(branches)
    owned = owners >= 0
    x, y = (np.bincount(owners[owned], part) for part in places[owned].T)
    strong_turns, pale_turns = (inverse(np.argsort(part)) for part in np.split(np.arctan2(y, x), [named]))
    groups[owned] = np.concatenate([np.arange(named), named + pale_turns % len(PALE)])[owners[owned]]
    colours = [*strong_colours(strong_turns), *PALE[: len(pale_turns)], GREY]
    return Colouring(branches[:named].tolist(), colours, groups, shown, len(pale_turns))


def _highlight(scene: Scene, highlighted: list[int]) -> Colouring:
    groups, families = np.full(len(scene), -1), [scene.family(node) for node in highlighted]
    for group in np.argsort([-len(family) for family in families]):  # an inner subtree shows over an outer
        groups[families[group]] = group
    groups[highlighted] = np.arange(len(highlighted))
    return Colouring(highlighted, [*_HIGHLIGHTS[: len(highlighted)], GREY], groups, groups >= 0)


def _surroundings(scene: Scene, centre: int | None) -> np.ndarray:
    """Flags the smallest subtree around the centre that makes a picture or, without a tree, the nearest nodes."""
    if centre is None:
        return np.ones(len(scene), bool)
    if not scene.is_hierarchy:
        distances = scene.kv.distances(scene.kv.vectors[centre])
        shown = distances <= np.sort(distances)[:_NEAREST][-1]
        shown[scene.family(centre)] = True
        return shown
    while scene.sizes[centre] < _FEWEST_NODES and scene.graph.parent[centre] >= 0:
        centre = int(scene.graph.parent[centre])
    return scene.spanned_by(centre)


def _top_branches(scene: Scene, shown: np.ndarray) -> np.ndarray:
    """Their heads, biggest first."""
    parent, sizes, total = scene.graph.parent, scene.sizes, shown.sum()
    has_big_child = scene.largest_branches >= max(_FEWEST_NODES, _SMALLEST_BRANCH * total)
    is_split = shown & ((sizes == total) | (has_big_child & (sizes > _LARGEST_BRANCH * total)))
    branches = np.flatnonzero(shown & ~is_split & np.append(is_split, True)[parent])
    return branches[np.argsort(-sizes[branches], kind="stable")]
