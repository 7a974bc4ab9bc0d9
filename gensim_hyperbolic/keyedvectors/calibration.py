"""Probabilities from a pair's distance and two radii, by logistic regression."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from ..core.spaces import Space

_RIDGE = 1e-3  # keeps the fit finite when the classes separate, and is too weak to matter when they do not


@dataclass(frozen=True)
class Calibration:
    """Coefficients of `features`, which saved vectors rely on: a change there needs a new format version."""

    ancestor: np.ndarray
    parent: np.ndarray
    directed: bool

    def probabilities(self, children: Any, parents: Any, space: Space, direct: bool = False) -> np.ndarray:
        """Of each row of `parents` being an ancestor, or a direct parent, of the same or the only child."""
        columns = features(children, parents, space, self.directed)
        return expit(np.einsum("i,in->n", self.parent if direct else self.ancestor, columns))


def calibration_of(kv: Any, required: bool = True) -> Calibration:
    if required and not kv._calibration:  # noqa: SLF001
        raise ValueError("these vectors hold no probabilities: PoincareModel.train fits them, and save keeps them")
    return kv._calibration  # noqa: SLF001


def set_calibration(kv: Any, calibration: Calibration) -> None:
    kv._calibration = calibration  # noqa: SLF001


def features(children: np.ndarray, parents: np.ndarray, space: Space, directed: bool) -> np.ndarray:
    """A row for each feature, and a column for each pair."""
    lengths = space.distances(children, parents), space.radii(children), space.radii(parents)
    distance, lower, upper = map(space.log_volume, lengths)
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
    for _ in range(30):
        slope = _RIDGE * coefficients - np.einsum("in,n->i", signed, weights * errors)
        curvature = np.einsum("in,jn->ij", signed * (weights * errors * (1 - errors)), signed)
        step = np.linalg.solve(curvature + _RIDGE * np.eye(len(columns)), slope)
        if step @ slope < 1e-2:
            break
        while (reached := assess(coefficients - step))[0] > cost:
            step /= 2
        coefficients, (cost, errors) = coefficients - step, reached
    return coefficients
