"""Shifts a leaf between its parents, until `is_a` believes all its links and `closest_parent` finds one of them.

The loss ranks the ancestors as a whole. Its best point may be out of one parent's reach, or nearest to the ancestor
that the parents share.
"""

import numpy as np

from ...core import ball
from ...core.aliases import BoolArray, FloatArray
from ...evaluation.ranks import average_precisions
from ...keyedvectors.calibration import Calibration
from ...training.arguments import Settings
from .snug_leaves import LEAST_BELIEF

_SHIFTS = np.linspace(0, 0.95, 20)  # shares of the way to a parent's direction


def shifted_between_parents(
    point: FloatArray,
    ancestors: FloatArray,
    is_direct: BoolArray,
    rivals: FloatArray,
    calibration: Calibration,
    settings: Settings,
) -> FloatArray:
    """Return the point that gives the most right answers, of those on the ways from this one to each parent.

    Args:
        point: The leaf's point in the ball.
        ancestors: The points of its ancestors.
        is_direct: Which of those are parents.
        rivals: The points of the other nodes that are near.
        calibration: The probabilities of `is_a`.
        settings: The model's.
    """
    parents = ancestors[is_direct]
    direction = ball.unit(point)
    shifted = direction + _SHIFTS[:, None, None] * (ball.unit(parents) - direction)
    tried = ball.unit(shifted.reshape(-1, settings.size)) * np.linalg.norm(point)
    to_ancestors = ball.distance(tried[:, None], ancestors)
    to_rivals = ball.distance(tried[:, None], rivals)

    to_others = np.hstack([to_ancestors[:, ~is_direct], to_rivals])
    has_closest_parent = to_ancestors[:, is_direct].min(axis=1) < to_others.min(axis=1, initial=np.inf)
    believed_counts = np.zeros(len(tried))
    for parent in parents:
        same_parent = np.tile(parent, (len(tried), 1))
        believed_counts += calibration.probabilities(tried, same_parent, settings.space) > LEAST_BELIEF
    nearer = np.sum(to_rivals[:, None, :] <= np.sort(to_ancestors)[:, :, None], axis=2)
    precisions = average_precisions(nearer.ravel(), np.full(len(tried), len(ancestors)))
    # A precision is at most 1, so it only breaks ties. The first point is the given one, which wins the rest.
    return tried[np.argmax(believed_counts + has_closest_parent + precisions)]
