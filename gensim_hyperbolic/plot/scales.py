"""Rising maps from hyperbolic distance to radius on the page, where the rim is 1."""

from collections.abc import Callable

import numpy as np

from ..core.aliases import FloatArray, IntArray

Scale = Callable[[FloatArray], FloatArray]

_OUTERMOST_RADIUS = 0.985  # so that the farthest dots clear the rim
_MAX_MAGNIFIED_SHARE = 0.75  # of the scale, for the middle, where the big subtrees and their labels are
_EMPTY_MIDDLE_CUT = 0.7  # the share that is cut from the empty stretch around the centre
_MAX_RINGS = 12
_MIN_RING_GAP = 0.08  # on the page; the numbers of closer rings would touch


def true_scale(distances: FloatArray) -> FloatArray:
    """Return the radii in the Poincaré disk."""
    return np.tanh(distances / 2)


def stretched_scale(radii: FloatArray, weights: IntArray) -> Scale:
    """Return a smooth scale for nodes at these distances, with most room where the weight lies.

    It has two steps. The first shortens the empty middle, and presses far nodes of weight 0 toward
    the rim. The second magnifies the middle, and the more so the further in the median weight lies.
    """
    farthest = radii.max()
    if farthest == 0:
        return true_scale
    nearest = radii[radii > 0].min()
    farthest_weighted = radii[weights > 0].max() or farthest
    # If the farthest node has weight, this is so small that the tanh below is a straight line.
    pressure = max(1e-6, 2.5 * (1 - farthest_weighted / farthest)) / farthest_weighted

    def pressed(distances: FloatArray) -> FloatArray:
        cut = _EMPTY_MIDDLE_CUT * nearest * np.tanh(distances / nearest)
        return np.tanh(pressure * (distances - cut))

    order = np.argsort(radii)
    median_rank = np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)
    median = max(radii[order[median_rank]], nearest)
    median_share = pressed(median) / pressed(farthest)
    knee = np.maximum(0.2, 1.5 * median_share)  # the magnification fades beyond this
    magnified_share = _MAX_MAGNIFIED_SHARE * (1 - median_share)

    def scale(distances: FloatArray) -> FloatArray:
        shares = pressed(distances) / pressed(farthest)
        magnification = 1 - magnified_share + magnified_share * (1 + knee) / (shares + knee)
        return _OUTERMOST_RADIUS * shares * magnification

    return scale


def ring_distances(scale: Scale, farthest: float) -> FloatArray:
    """Return round distances whose rings are not crowded."""
    if farthest == 0:
        return np.empty(0)
    min_step = farthest / _MAX_RINGS
    round_steps = 10 ** np.floor(np.log10(min_step)) * np.array([1, 2, 5, 10])
    step = round_steps[round_steps >= min_step][0]

    distances = []
    previous = 0.0
    for distance in np.arange(step, farthest, step):
        inner_radius, radius = scale(np.array([previous, distance]))
        if radius - inner_radius > _MIN_RING_GAP:
            distances.append(distance)
            previous = distance
    return np.array(distances)
