"""Which nodes ask for a label, and the text that they show."""

import re
from collections.abc import Container
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from ..core.checks import whole_number
from .scene import Scene

_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_LONGEST = 44
_LINE = 16  # characters; a longer label is folded, as a compact one finds room more often
_SURE = 30  # so many of the biggest subtrees are labelled even where it is crowded
_TRUNK = 0.9  # a subtree with this share of its parent's is much the same subtree
_CELLS = 12  # each cell of a grid this wide offers a label, so that no part of a picture goes without


def short_name(scene: Scene, node: int, longest: int = _LONGEST) -> str:
    """A node's name as one short line."""
    name = _UNPRINTABLE.sub(" ", scene.name(node))
    return name if len(name) <= longest else name[: longest - 1] + "…"


def folded(name: str) -> str:
    """On two lines if it is long, broken at the space nearest its middle."""
    spaces = [place for place, letter in enumerate(name) if letter == " "]
    if len(name) <= _LINE or not spaces:
        return name
    cut = min(spaces, key=lambda place: abs(2 * place + 1 - len(name)))
    return f"{name[:cut]}\n{name[cut + 1 :]}"


def label_weights(scene: Scene) -> np.ndarray:
    """The scene's weights, but a node midway along a trunk counts only what it adds, or it would take every label."""
    if not scene.is_hierarchy:
        return scene.weights
    sizes, below = scene.sizes, scene.largest_branches
    above = np.append(sizes, np.inf)[scene.graph.parent]
    return np.where((sizes >= _TRUNK * above) & (below >= _TRUNK * sizes), sizes - below, sizes)


def grid_cells(places: np.ndarray) -> np.ndarray:
    return ((places - places.min(axis=0)) / (np.ptp(places) or 1) * _CELLS).astype(int) @ [1, _CELLS + 1]


class Queue(NamedTuple):
    nodes: list[int]
    most: int  # labels to show
    insistent: Container[int]  # these take a label further off, on a line, if there is no room beside them


class Wishes(NamedTuple):
    """The labels that a user asked for."""

    chosen: list[int]
    drawn_by_lot: list[int]
    random_count: int
    biggest_count: int

    @classmethod
    def of(cls, scene: Scene, labels: Any, random_labels: int, seed: int, default: int) -> "Wishes":
        random_count = whole_number("random_labels", random_labels, 0)
        # Some more than asked for, to stand in for those that find no room.
        lot = np.random.default_rng(whole_number("seed", seed, 0)).permutation(len(scene))[: 3 * random_count].tolist()
        if labels is None:
            return cls([], lot, random_count, 0 if random_count else default)
        if isinstance(labels, Number):
            return cls([], lot, random_count, whole_number("labels", labels, 0))
        return cls(scene.nodes(labels), lot, random_count, 0)

    def queues(
        self, scene: Scene, places: np.ndarray, merits: np.ndarray, first: list[int], heads: list[int]
    ) -> list[Queue]:
        """In order of precedence: `first`, the nodes of greatest merit, the heads of the colours, then the rest."""
        queues = [Queue(self.chosen, len(self.chosen), self.chosen), Queue(self.drawn_by_lot, self.random_count, ())]
        if not self.biggest_count:
            return queues
        ranked = np.argsort(-merits, kind="stable")
        best_of_cells = np.unique(grid_cells(places)[ranked], return_index=True)[1]
        offered = ranked[np.union1d(np.arange(min(len(places), 2 * self.biggest_count)), best_of_cells)].tolist()
        sure = [*first, *offered[: _SURE * scene.is_hierarchy], *heads]
        return [*queues, Queue([*sure, *offered], self.biggest_count, set(sure))]
