"""Probabilities from a pair's distance and two radii, by logistic regression."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize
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


def features(children: np.ndarray, parents: np.ndarray, space: Space, directed: bool) -> np.ndarray:
    """A row for each feature, and a column for each pair."""
    lengths = space.distances(children, parents), space.radii(children), space.radii(parents)
    distance, lower, upper = map(space.log_volume, lengths)
    if not directed:
        lower, upper = np.maximum(lower, upper), np.minimum(lower, upper)
    return np.array(np.broadcast_arrays(1, distance, lower, upper, np.maximum(0, upper - lower)))


def fit(columns: np.ndarray, is_true: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weighted logistic regression. einsum keeps BLAS's threads asleep."""
    signed = columns * np.where(is_true, 1.0, -1.0)

    def odds_against(trial: np.ndarray) -> np.ndarray:
        return np.exp(-np.clip(np.einsum("i,in->n", trial, signed), -300, 40))

    def cost_and_slope(trial: np.ndarray) -> tuple[float, np.ndarray]:
        odds = odds_against(trial)
        cost = np.sum(weights * np.log1p(odds)) + _RIDGE / 2 * np.sum(trial**2)
        return cost, _RIDGE * trial - np.einsum("in,n->i", signed, weights * odds / (1 + odds))

    def curvature(trial: np.ndarray) -> np.ndarray:
        odds = odds_against(trial)
        return np.einsum("in,jn->ij", signed * (weights * odds / (1 + odds) ** 2), signed) + _RIDGE * np.eye(len(trial))

    options = {"initial_trust_radius": 100, "gtol": 1e-2}  # full Newton steps, to well within the sample's noise
    return minimize(cost_and_slope, np.zeros(len(columns)), (), "trust-exact", True, curvature, options=options).x
