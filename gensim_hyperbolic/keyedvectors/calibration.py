"""Probabilities from a pair's distance and two radii, by logistic regression."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..core import search

_NEWTON_STEPS = 30
_RIDGE = 1e-3


@dataclass(frozen=True)
class Calibration:
    """Coefficients of `features`, which saved vectors rely on: a change there needs a new format version."""

    ancestor: np.ndarray
    parent: np.ndarray
    directed: bool

    def probabilities(self, children: np.ndarray, parents: np.ndarray, flat: bool, direct: bool = False) -> np.ndarray:
        """Of each row of `parents` being an ancestor, or a direct parent, of the same or the only child."""
        columns = features(children, parents, flat, self.directed)
        return expit(np.einsum("i,in->n", self.parent if direct else self.ancestor, columns))


def features(children: np.ndarray, parents: np.ndarray, flat: bool, directed: bool) -> np.ndarray:
    """A row for each feature, and a column for each pair."""
    origin = np.zeros((1, parents.shape[1]))
    distance = search.distances(children, parents, flat)
    lower, upper = (search.distances(origin, points, flat) for points in (children, parents))
    if flat:
        distance, lower, upper = np.log1p(distance), np.log1p(lower), np.log1p(upper)
    if not directed:
        lower, upper = np.maximum(lower, upper), np.minimum(lower, upper)
    return np.array(np.broadcast_arrays(1, distance, lower, upper, np.maximum(0, upper - lower)))


def fit(columns: np.ndarray, is_true: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weighted logistic regression by damped Newton steps. The ridge keeps it finite when the classes separate."""
    signed = columns * np.where(is_true, 1.0, -1.0)

    def assess(trial: np.ndarray) -> tuple[float, np.ndarray]:
        """The cost, and the probability given to each wrong answer. einsum keeps BLAS's threads asleep."""
        margins = np.einsum("i,in->n", trial, signed)
        odds = np.exp(-np.minimum(np.abs(margins), 40))
        cost = np.sum(weights * (np.log1p(odds) + np.maximum(0, -margins))) + _RIDGE / 2 * np.sum(trial**2)
        return cost, np.where(margins > 0, odds, 1) / (1 + odds)

    coefficients = np.zeros(len(columns))
    cost, errors = assess(coefficients)
    for _ in range(_NEWTON_STEPS):
        slope = _RIDGE * coefficients - np.einsum("in,n->i", signed, weights * errors)
        curvature = np.einsum("in,jn->ij", signed * (weights * errors * (1 - errors)), signed)
        step = np.linalg.solve(curvature + _RIDGE * np.eye(len(columns)), slope)
        if step @ slope < 1e-2:
            break
        while (reached := assess(coefficients - step))[0] > cost:
            step /= 2
        coefficients, (cost, errors) = coefficients - step, reached
    return coefficients
