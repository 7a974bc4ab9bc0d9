"""Which nodes get a label, and in what order they try to find room for it."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Number

import numpy as np

from ..core.aliases import FloatArray, IntArray
from ..core.checks import whole_number
from ..core.keys import Key
from .colouring import Colouring
from .scene import Scene

LABEL_COUNT_WITH_VALUES = 35  # fewer than usual, as a label hides the dots below it
_ESSENTIAL_COUNT = 30  # so many of the biggest subtrees are labelled even where it is crowded
_FEW_VALUES = 30  # if no more nodes have values, as with one patient's terms, all are labelled
_NOTABLE_COUNT = 10  # and otherwise at most so many, which leaves labels for the big subtrees
_CHAIN_SHARE = 0.9  # a subtree with this share of its parent's is much the same subtree
_ROOMY_SIZE = 0.65  # of a new figure's axes, from which on the default number of labels has room
_GRID_WIDTH = 12  # cells
# Some labels find no room, so there are this many candidates for each label that is wanted.
_CANDIDATES_PER_RANDOM_LABEL = 3
_CANDIDATES_PER_RANKED_LABEL = 2


@dataclass(frozen=True)
class LabelQueue:
    """Nodes that try in turn to find room for a label, until `limit` of them have.

    The label of an essential node moves further off, on a leader line, if there is no room beside it.
    """

    nodes: list[int]
    limit: int
    essential: set[int]


@dataclass(frozen=True)
class LabelRequest:
    """The labels that a user asked for: of named nodes, of random ones, and of the highest in rank."""

    named_nodes: list[int]
    random_candidates: list[int]
    random_count: int
    ranked_count: int
    is_default_count: bool

    @classmethod
    def from_arguments(
        cls,
        scene: Scene,
        labels: int | Iterable[Key] | None,
        random_labels: int,
        seed: int,
        default_count: int,
    ) -> "LabelRequest":
        random_count = whole_number("random_labels", random_labels, 0)
        random = np.random.default_rng(whole_number("seed", seed, 0))
        random_candidates = random.permutation(len(scene))[: _CANDIDATES_PER_RANDOM_LABEL * random_count]

        named_nodes = []
        ranked_count = 0
        if isinstance(labels, Number):
            ranked_count = whole_number("labels", labels, 0)
        elif labels is not None:
            named_nodes = scene.nodes(labels)
        elif random_count == 0:
            ranked_count = default_count
        return cls(named_nodes, random_candidates.tolist(), random_count, ranked_count, is_default_count=labels is None)

    def queues(
        self,
        scene: Scene,
        positions: FloatArray,
        priorities: FloatArray | IntArray,
        first: list[int],
        heads: list[int],
        relative_size: float,
    ) -> list[LabelQueue]:
        """Return the queues, in order of precedence.

        The ranked labels go to `first`, to the nodes of highest priority, to the `heads` of the
        colours, and then to the other candidates. By default, smaller axes get fewer labels.
        """
        queues = [
            LabelQueue(self.named_nodes, limit=len(self.named_nodes), essential=set(self.named_nodes)),
            LabelQueue(self.random_candidates, limit=self.random_count, essential=set()),
        ]
        if self.ranked_count > 0:
            candidates = _ranked_candidates(positions, priorities, self.ranked_count)
            biggest = candidates[:_ESSENTIAL_COUNT] if scene.is_hierarchy else []
            essential = first + biggest + heads
            limit = self.ranked_count
            if self.is_default_count and relative_size < _ROOMY_SIZE:
                # Labels shrink too, so their number falls more slowly than the area.
                limit = max(len(first), round(limit * (relative_size / _ROOMY_SIZE) ** 1.5))
            queues.append(LabelQueue(essential + candidates, limit, set(essential)))
        return queues


def notable_nodes(colouring: Colouring) -> list[int]:
    """Return the nodes that are labelled for their values: all of a few, or those that stand out from the rest."""
    if colouring.notability is None:
        return []
    ranked = colouring.by_notability()
    if len(ranked) <= _FEW_VALUES:
        return ranked.tolist()
    notability = colouring.notability[ranked]
    return ranked[notability > notability[_NOTABLE_COUNT]].tolist()


def _ranked_candidates(positions: FloatArray, priorities: FloatArray | IntArray, label_count: int) -> list[int]:
    """Return the best nodes of all, and the best of each grid cell, so that every part has a label."""
    ranked = np.argsort(-priorities, kind="stable")
    top_ranks = np.arange(min(len(ranked), _CANDIDATES_PER_RANKED_LABEL * label_count))
    _, top_rank_in_cell = np.unique(grid_cells(positions)[ranked], return_index=True)
    return ranked[np.union1d(top_ranks, top_rank_in_cell)].tolist()


def label_weights(scene: Scene) -> IntArray:
    """Return the scene's weights, lowered for the nodes in the middle of a chain.

    Such a node holds nearly the same subtree as its parent and its biggest child. It counts only
    the nodes that it adds, or the chain would take every label.
    """
    if not scene.is_hierarchy:
        return scene.weights
    sizes = scene.subtree_sizes
    child_sizes = scene.largest_child_sizes
    parent = scene.graph.parent
    is_like_parent = (parent >= 0) & (sizes >= _CHAIN_SHARE * sizes[parent])
    is_like_child = child_sizes >= _CHAIN_SHARE * sizes
    return np.where(is_like_parent & is_like_child, sizes - child_sizes, sizes)


def grid_cells(positions: FloatArray) -> IntArray:
    """Return the number of each position's cell, in a square grid over the picture."""
    extent = np.ptp(positions) or 1
    columns, rows = ((positions - positions.min(axis=0)) / extent * _GRID_WIDTH).astype(int).T
    return columns + rows * (_GRID_WIDTH + 1)
