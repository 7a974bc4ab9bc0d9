"""Rising maps from hyperbolic distance to radius on the page, where the rim is 1."""

from collections.abc import Callable

import numpy as np

Scale = Callable[[np.ndarray], np.ndarray]
_OUTERMOST = 0.985  # so that the farthest dots clear the rim
_MAGNIFIED = 0.75  # how much of the scale may magnify the middle, where the big subtrees and their labels are
_VOID_CUT = 0.7  # how much is cut from an empty stretch around the centre


def true(distances: np.ndarray) -> np.ndarray:
    return np.tanh(distances / 2)


def stretched(radii: np.ndarray, weights: np.ndarray) -> Scale:
    """A smooth scale with most room where the weight lies. Far nodes of weight 0 are pressed toward the rim."""
    farthest = radii.max()
    if not farthest:
        return true
    void = radii[radii > 0].min()
    extent = radii[weights > 0].max() or farthest
    bend = max(1e-6, 2.5 * (1 - extent / farthest)) / extent

    def pressed(distances: np.ndarray) -> np.ndarray:
        return np.tanh(bend * (distances - _VOID_CUT * void * np.tanh(distances / void)))

    order = np.argsort(radii)
    median = radii[order[np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)]]
    middle = pressed(max(median, void)) / pressed(farthest)
    knee, magnified = max(0.2, 1.5 * middle), _MAGNIFIED * (1 - middle)

    def scale(distances: np.ndarray) -> np.ndarray:
        shares = pressed(distances) / pressed(farthest)
        return _OUTERMOST * shares * (1 - magnified + magnified * (1 + knee) / (shares + knee))

    return scale


def ring_distances(scale: Scale, farthest: float) -> np.ndarray:
    """Round distances whose rings are not crowded."""
    if farthest == 0:
        return np.empty(0)
    steps = 10 ** np.floor(np.log10(farthest / 12)) * np.array([1, 2, 5, 10])
    step = steps[np.argmax(steps >= farthest / 12)]
    kept = [0.0]
    for distance in np.arange(step, farthest, step):
        if np.ptp(scale(np.array([kept[-1], distance]))) > 0.08:
            kept.append(distance)
    return np.array(kept[1:])
