"""Turns the features of a name's candidates into probabilities, with a few small networks.

Each is a linear model plus one hidden layer, under a softmax over the candidates and "none of these". scikit-learn has
no such loss. Each network leaves out a fold of the examples, and the probabilities are calibrated on those folds.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

_FOLDS = 4  # each network sees three quarters of the examples
_HIDDEN = 32  # on small hierarchies the layer adds a point of accuracy to the linear model
_STEPS, _BATCH, _RATE = 160, 48, 0.015  # five passes over the most examples, in a third of the time of a fit
_DECAY, _LINEAR_DECAY = 15, 60  # over all examples, so few are held in more; alone, 60 beats 20 and 200
_SPREAD = 0.02  # added to a feature's deviation, so that a rare one is not blown up


@dataclass
class Ranker:
    """The weights have a first axis for the networks. The names of the fields are those in saved files."""

    mean: np.ndarray
    deviation: np.ndarray
    linear: np.ndarray
    hidden: np.ndarray
    bias: np.ndarray
    output: np.ndarray
    sharpness: float  # 1 / temperature
    none: float  # the score of "none of these"

    def probabilities(self, features: np.ndarray, is_allowed: np.ndarray) -> np.ndarray:
        """For each name and candidate. What a row lacks to 1 belongs to the other nodes."""
        scaled, networks = (features - self.mean) / self.deviation, (self.linear, self.hidden, self.bias, self.output)
        scores = [_scores(scaled, *weights)[0] for weights in zip(*networks, strict=True)]
        return np.mean([_calibrated(one, is_allowed, self.sharpness, self.none) for one in scores], axis=0)


def fit_ranker(features: np.ndarray, is_allowed: np.ndarray, is_parent: np.ndarray) -> Ranker:
    """From examples in a random order."""
    mean, deviation = features.mean(axis=(0, 1), dtype=float), features[:500].std(axis=(0, 1), dtype=float) + _SPREAD
    mean, deviation = mean.astype(np.float32), deviation.astype(np.float32)
    scaled, folds, random = (features - mean) / deviation, np.arange(len(features)) % _FOLDS, np.random.default_rng(0)
    networks, held_out = [], np.empty(is_parent.shape)
    for fold in range(_FOLDS):
        networks.append(_train(scaled, is_allowed, is_parent, np.flatnonzero(folds != fold), random))
        held_out[folds == fold] = _scores(scaled[folds == fold], *networks[-1])[0]
    linear, hidden, bias, output = map(np.stack, zip(*networks, strict=True))
    return Ranker(mean, deviation, linear, hidden, bias, output, *_calibrate(held_out, is_allowed, is_parent))


def _scores(
    features: np.ndarray, linear: np.ndarray, hidden: np.ndarray, bias: np.ndarray, output: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """And the hidden layer, with a row for each candidate."""
    rows = features.reshape(-1, len(linear))
    layer = rows @ hidden
    layer += bias
    np.maximum(layer, 0, out=layer)
    return (rows @ linear + layer @ output).reshape(features.shape[:2]), layer


def _calibrated(scores: np.ndarray, is_allowed: np.ndarray, sharpness: float, none: float) -> np.ndarray:
    scores = np.where(is_allowed, sharpness * scores.astype(float), -np.inf)
    return softmax(np.column_stack([scores, np.full(len(scores), none)]), axis=1)[:, :-1]


def _train(
    features: np.ndarray,
    is_allowed: np.ndarray,
    is_parent: np.ndarray,
    examples: np.ndarray,
    random: np.random.Generator,
) -> list[np.ndarray]:
    """Adam, on minus the log of the probability of any right answer."""
    width = features.shape[2]
    start = np.zeros(width), random.normal(0, width**-0.5, (width, _HIDDEN)), np.zeros(_HIDDEN), np.zeros(_HIDDEN)
    weights = [one.astype(np.float32) for one in start]
    moments = [np.zeros((2, *one.shape), np.float32) for one in weights]
    decays = [decay / len(examples) for decay in (_LINEAR_DECAY, _DECAY, 0, _DECAY)]
    for step, batch in enumerate(np.resize(random.permutation(examples), (_STEPS, _BATCH)), 1):
        gradients = _gradients(features[batch], is_allowed[batch], is_parent[batch], weights)
        rate = _RATE * (1 - (step - 1) / _STEPS) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for weight, gradient, (mean, square), decay in zip(weights, gradients, moments, decays, strict=True):
            gradient += decay * weight
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            weight -= rate * mean / (np.sqrt(square) + 1e-8)
    return weights


def _gradients(
    features: np.ndarray, is_allowed: np.ndarray, is_parent: np.ndarray, weights: list[np.ndarray]
) -> list[np.ndarray]:
    scores, layer = _scores(features, *weights)
    top = np.maximum(scores.max(axis=1, keepdims=True), 0)  # "none of these" scores 0
    odds = np.exp(np.maximum(scores - top, -30)) * is_allowed
    right = odds * is_parent
    slopes = odds / (odds.sum(axis=1, keepdims=True) + np.exp(-top))
    slopes -= right / (right.sum(axis=1, keepdims=True) + 1e-30)
    slopes, rows = slopes.ravel() / len(features), features.reshape(len(layer), -1)
    through = (layer > 0) * slopes[:, None]
    return [slopes @ rows, (rows.T @ through) * weights[3], through.sum(axis=0) * weights[3], slopes @ layer]


def _calibrate(scores: np.ndarray, is_allowed: np.ndarray, is_parent: np.ndarray) -> tuple[float, float]:
    """By the log loss of the first answers, which are the ones that users accept or review."""
    first = np.arange(len(scores)), np.where(is_allowed, scores, -np.inf).argmax(axis=1)

    def loss(point: np.ndarray) -> float:
        chances = _calibrated(scores, is_allowed, np.exp(point[0]), point[1])[first]
        # The last term is a weak prior, for a few examples that are all right or all wrong.
        return -np.log(np.where(is_parent[first], chances, 1 - chances) + 1e-9).sum() + point @ (point * (2, 0.1))

    log_sharpness, none = minimize(loss, np.zeros(2), method="L-BFGS-B", bounds=[(-3, 3), (-30, 30)]).x
    return float(np.exp(log_sharpness)), float(none)
