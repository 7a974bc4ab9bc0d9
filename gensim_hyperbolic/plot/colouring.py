"""Which nodes share a colour."""

from typing import NamedTuple

import numpy as np

from .scene import Scene

GREY = "#9aa1ab"
_RED = "#d62728"
_PALETTE = (
    "#2f6fc1", "#ee7f1b", "#2a9d52", "#d6405c", "#8659c4", "#12a5b8",
    "#c9a400", "#dd62b8", "#8c5a3c", "#80b51f", "#233a78", "#0c6b5f",
)  # fmt: skip
_LARGEST_BRANCH = 0.3  # a branch with a greater share of the nodes is coloured by its own branches
_SMALLEST_BRANCH = 0.02  # unless none of those has this share
_FEWEST_NODES = 5  # a smaller branch would be a speck of colour
_NEAREST = 60


class Colouring(NamedTuple):
    heads: list[int]  # the node that names each group
    colours: list[str]  # one for each group, and last the colour of the nodes in none
    groups: np.ndarray  # each node's group, or -1
    prominent: np.ndarray  # flags the nodes that the picture is about; the others are their background


def colour(scene: Scene, highlighted: list[int], centre: int | None = None) -> Colouring:
    """By highlighted subtree if there is any, and otherwise by the top branches below the centre."""
    groups = np.full(len(scene), -1)
    if highlighted:
        colours = [_RED, *_PALETTE[:3], *_PALETTE[4:]]
        if len(highlighted) > len(colours):
            raise ValueError(f"at most {len(colours)} subtrees can be highlighted, not {len(highlighted)}")
        families = [scene.family(node) for node in highlighted]
        for group in np.argsort([-len(family) for family in families]):  # an inner subtree shows over an outer
            groups[families[group]] = group
        groups[highlighted] = np.arange(len(highlighted))
        return Colouring(highlighted, [*colours[: len(highlighted)], GREY], groups, groups >= 0)
    shown = _surroundings(scene, centre)
    heads = _top_branches(scene, shown) if scene.is_hierarchy else []
    for group, head in enumerate(heads):
        groups[scene.spanned_by(head)] = group
    return Colouring(heads, [*_PALETTE[: len(heads)], GREY if heads else _PALETTE[0]], groups, shown)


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


def _top_branches(scene: Scene, shown: np.ndarray) -> list[int]:
    parent, sizes = scene.graph.parent, scene.sizes
    total = shown.sum()
    largest_child = np.zeros(len(scene) + 1, sizes.dtype)
    np.maximum.at(largest_child, parent, sizes)
    has_big_child = largest_child[:-1] >= max(_FEWEST_NODES, _SMALLEST_BRANCH * total)
    is_split = shown & ((sizes == total) | (has_big_child & (sizes > _LARGEST_BRANCH * total)))
    branches = np.flatnonzero(shown & ~is_split & np.append(is_split, True)[parent])
    return branches[np.argsort(-sizes[branches], kind="stable")][: len(_PALETTE)].tolist()
