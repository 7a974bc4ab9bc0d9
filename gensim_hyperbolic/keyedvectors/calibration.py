"""The probability of a link, from the distance and the two radii of a pair of points, by logistic regression."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from ..core import kernels
from ..core.aliases import BoolArray, FloatArray
from ..core.keys import Key
from ..core.spaces import Space
from .evidence import Evidence, Nodes

FEATURE_COUNT = 5
_RIDGE = 1e-3  # keeps the fit finite when the classes separate, and is too weak to matter when they do not
_SETTLED = 1e-3  # a change of a coefficient that is well within the sample's noise


@dataclass(frozen=True)
class Calibration:
    """Two logistic regressions on `features`. Saved vectors hold these fields, so a change needs a new format.

    Attributes:
        ancestor: The coefficients for "is an ancestor of".
        parent: The coefficients for "is a direct parent of".
        directed: False for a network, where the two points of a pair can be swapped.
        one_way: Whether a pair and its reverse are never both true, as in a hierarchy without cycles.
        too_deep: The keys that lie so deep that the nearest key with a lower norm is not their parent.
        evidence: For vectors of noisy pairs, what adds to the logit. The coefficients are then only an intercept.
    """

    ancestor: FloatArray
    parent: FloatArray
    directed: bool
    # Formats 1 and 2 have none of these.
    one_way: bool = False
    too_deep: frozenset[Key] = frozenset()
    evidence: Evidence | None = None

    def probabilities(
        self,
        children: FloatArray,
        parents: FloatArray,
        space: Space,
        direct: bool = False,
        nodes: Nodes | None = None,
    ) -> FloatArray:
        """Return the probability that each row of `parents` is an ancestor of the same, or the only, child.

        With `direct`, return the probability that it is a direct parent. `nodes` has the node in `evidence` of each
        child and of each parent.
        """
        added: FloatArray | float = 0.0
        added_in_reverse: FloatArray | float = 0.0
        if self.evidence is not None:
            added, added_in_reverse = self.evidence.logits(children, parents, space, nodes)
        lengths = _lengths(children, parents, space)
        columns = _features(lengths, self.directed)
        logits = _logits(self.parent if direct else self.ancestor, columns) + added
        if not self.one_way:
            return expit(logits)

        # The regression is smooth, so for two close points it believes both ways. The likelier way prevails.
        reverse = _Lengths(lengths.distance, child_radius=lengths.parent_radius, parent_radius=lengths.child_radius)
        reverse_logits = _logits(self.ancestor, _features(reverse, self.directed)) + added_in_reverse
        is_less_likely = _logits(self.ancestor, columns) + added < reverse_logits
        return expit(np.where(is_less_likely, np.minimum(logits, -reverse_logits), logits))

    def to_fields(self) -> dict[str, Any]:
        """Return the plain data that a saved file holds."""
        fields = dict(vars(self))
        del fields["evidence"]
        if self.evidence is not None:
            fields["evidence"] = vars(self.evidence)
        return fields

    @classmethod
    def from_fields(cls, **fields: Any) -> "Calibration":
        """Undo `to_fields`."""
        if "evidence" in fields:
            fields["evidence"] = Evidence.from_arrays(fields["evidence"])
        return cls(**fields)


class _Lengths(NamedTuple):
    """What is known of each pair of points, as logarithms of volumes."""

    distance: FloatArray
    child_radius: FloatArray
    parent_radius: FloatArray


def features(children: FloatArray, parents: FloatArray, space: Space, directed: bool) -> FloatArray:
    """Return an array with a row for each feature and a column for each pair."""
    return _features(_lengths(children, parents, space), directed)


def _lengths(children: FloatArray, parents: FloatArray, space: Space) -> _Lengths:
    return _Lengths(
        distance=space.log_volume(space.distances(children, parents)),
        child_radius=space.log_volume(space.radii(children)),
        parent_radius=space.log_volume(space.radii(parents)),
    )


def _features(lengths: _Lengths, directed: bool) -> FloatArray:
    distance, child_radius, parent_radius = lengths
    if not directed:  # the outer point counts as the child
        child_radius = np.maximum(lengths.child_radius, lengths.parent_radius)
        parent_radius = np.minimum(lengths.child_radius, lengths.parent_radius)
    inversion = np.maximum(0, parent_radius - child_radius)  # how much farther out than its child the parent lies
    intercept = 1
    return np.array(np.broadcast_arrays(intercept, distance, child_radius, parent_radius, inversion))


def fit(columns: FloatArray, is_true: BoolArray, weights: FloatArray) -> FloatArray:
    """Return the coefficients of a weighted logistic regression on `columns`, which come from `features`."""
    signed_rows = np.ascontiguousarray((columns * np.where(is_true, 1.0, -1.0)).T)
    ridge = _RIDGE * np.eye(len(columns))

    def loss_and_step(coefficients: FloatArray) -> tuple[float, FloatArray]:
        loss, gradient, hessian = kernels.active.logistic_loss(signed_rows, weights, coefficients)
        pull = ridge @ coefficients
        return loss + pull @ coefficients / 2, np.linalg.solve(hessian + ridge, -gradient - pull)

    # Newton's method. With five coefficients, scipy's solvers would spend three times as long on themselves.
    coefficients: FloatArray = np.zeros(len(columns))
    loss, step = loss_and_step(coefficients)
    while np.abs(step).max() > _SETTLED:
        new_loss, next_step = loss_and_step(coefficients + step)
        if new_loss < loss:
            coefficients = coefficients + step
            loss = new_loss
            step = next_step
        else:
            step = step / 2
    return coefficients


def _logits(coefficients: FloatArray, columns: FloatArray) -> FloatArray:
    # `@` would wake BLAS's threads.
    return np.einsum("i,in->n", coefficients, columns)
