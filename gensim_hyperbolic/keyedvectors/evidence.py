"""The score of `is_a` for vectors that were trained on noisy pairs. It draws on their points and on their counts."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import kernels
from ..core.aliases import FloatArray, IntArray
from ..core.spaces import Space

NO_NODE = -1
Nodes = tuple[IntArray, IntArray]  # the node of the child and of the parent in each pair


@dataclass(frozen=True)
class Evidence:
    """Terms that add to the logit of `is_a`. Saved vectors hold these fields, so a change needs a new format.

    It numbers its nodes itself, so paths through keys that the vectors have since dropped still count.

    Attributes:
        starts: With `targets`, the broader nodes that each node was seen with, as in an `Adjacency`.
        targets: Each row is in ascending order.
        strengths: For each of those pairs, a number that grows as the logarithm of its count.
        discounts: For each node, the factor of a path of two pairs that leads through it.
        child_terms: What each node adds when it is the narrower of a pair.
        parent_terms: What it adds when it is the broader.
        weights: Those of the gap between a pair's points, of its strength less that of its reverse, and of its paths.
    """

    starts: IntArray
    targets: IntArray
    strengths: FloatArray
    discounts: FloatArray
    child_terms: FloatArray
    parent_terms: FloatArray
    weights: FloatArray

    def logits(
        self, child_points: FloatArray, parent_points: FloatArray, space: Space, nodes: Nodes | None
    ) -> tuple[FloatArray, FloatArray]:
        """Return what is added for each pair, and for its reverse. Without a node, only a point's place counts."""
        gap_weight, strength_weight, path_weight = self.weights
        nearness = -gap_weight * _gaps(child_points, parent_points, space)
        if nodes is None:
            return nearness, nearness
        children, parents = nodes
        strengths, paths = self._weigh(children, parents)
        reverse_strengths, reverse_paths = self._weigh(parents, children)
        lead = strength_weight * (strengths - reverse_strengths)
        forward = nearness + self._node_terms(children, parents) + lead + path_weight * np.log1p(paths)
        reverse = nearness + self._node_terms(parents, children) - lead + path_weight * np.log1p(reverse_paths)
        return forward, reverse

    def _knows(self, nodes: IntArray) -> NDArray[np.bool_]:
        return (nodes >= 0) & (nodes < len(self.discounts))

    def _node_terms(self, children: IntArray, parents: IntArray) -> FloatArray:
        as_child = self.child_terms.take(children, mode="clip") * self._knows(children)
        as_parent = self.parent_terms.take(parents, mode="clip") * self._knows(parents)
        return as_child + as_parent

    def _weigh(self, children: IntArray, parents: IntArray) -> tuple[FloatArray, FloatArray]:
        """Return the strength of each pair, and the summed strength of its paths."""
        is_known = self._knows(children) & self._knows(parents)
        of_known = np.empty((2, np.count_nonzero(is_known)))
        known_children = children[is_known].astype(np.int32)
        known_parents = parents[is_known].astype(np.int32)
        kernels.active.weigh_pairs(
            self.starts, self.targets, self.strengths, self.discounts, known_children, known_parents, *of_known
        )
        of_all = np.zeros((2, len(children)))
        of_all[:, is_known] = of_known
        return of_all[0], of_all[1]

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Evidence":
        """Undo `vars`. Raise `ValueError` if the arrays do not fit together, as the kernel trusts them."""
        types = {"starts": np.int64, "targets": np.int32}
        names = [field.name for field in fields(cls)]
        evidence = cls(*(np.ascontiguousarray(arrays[name], types.get(name, np.float64)) for name in names))
        if not evidence._is_whole():
            raise ValueError("the evidence of these vectors is damaged")
        return evidence

    def _is_whole(self) -> bool:
        node_count = self.discounts.size
        pair_count = self.targets.size
        shapes = [array.shape for array in vars(self).values()]
        lengths = [node_count + 1, pair_count, pair_count, node_count, node_count, node_count, 3]
        if shapes != [(length,) for length in lengths] or not pair_count:
            return False
        has_rows = self.starts[0] == 0 and self.starts[-1] == pair_count and (self.starts[1:] >= self.starts[:-1]).all()
        return bool(has_rows and self._knows(self.targets).all())


def _gaps(children: FloatArray, parents: FloatArray, space: Space) -> FloatArray:
    """Return log(1 + z) as cython_src/noisy.pxi trains it. Far apart, it grows as the logarithm of a volume."""
    distances = space.distances(children, parents)
    if space.is_flat:
        return np.log1p(distances**2)
    return 2 * np.log(np.cosh(distances / 2))
