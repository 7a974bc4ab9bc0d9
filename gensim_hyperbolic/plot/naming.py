"""Which nodes ask for a label, and the text that they show."""

import re
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from ..core.checks import whole_number
from .scene import Scene

_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_LONGEST = 36
_CELLS = 12  # each cell of a grid this wide offers a label, so that no part of a picture goes without


def caption(scene: Scene, node: int, longest: int = _LONGEST) -> str:
    """A node's name as one short line."""
    name = _UNPRINTABLE.sub(" ", scene.name(node))
    return name if len(name) <= longest else name[: longest - 1] + "…"


def grid_cells(places: np.ndarray) -> np.ndarray:
    return ((places - places.min(axis=0)) / (np.ptp(places) or 1) * _CELLS).astype(int) @ [1, _CELLS + 1]


class Queue(NamedTuple):
    nodes: list[int]
    most: int  # labels to show
    insistent: int  # so many of the first nodes take a label further off, on a line, if there is no room beside them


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

    def queues(self, places: np.ndarray, merits: np.ndarray, first: list[int]) -> list[Queue]:
        """In order of precedence. The biggest subtrees are `first`, and then the nodes of greatest merit."""
        queues = [
            Queue(self.chosen, len(self.chosen), len(self.chosen)),
            Queue(self.drawn_by_lot, self.random_count, 0),
        ]
        if not self.biggest_count:
            return queues
        ranked = np.argsort(-merits, kind="stable")
        best_of_cells = np.unique(grid_cells(places)[ranked], return_index=True)[1]
        offered = ranked[np.union1d(np.arange(min(len(places), self.biggest_count)), best_of_cells)]
        return [*queues, Queue([*first, *offered.tolist()], self.biggest_count, len(first))]
