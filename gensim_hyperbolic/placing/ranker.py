"""Turns the features of a name's candidates into calibrated probabilities.

They are a softmax over the candidates' scores and one more score, for "none of these". A ranker is plain arrays, so
a saved one does not depend on the version of scikit-learn that fitted it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from ..core.aliases import BoolArray, FloatArray
from ..core.extras import import_extra
from .network import Examples, Network, fit_network, mean_network

_FOLDS = 4  # each network sees three quarters of the examples
_DEVIATION_SAMPLE = 500  # names; enough for a scale, and it spares a copy of all features in float64
_MIN_DEVIATION = 0.02  # added to a feature's deviation, so that a rare one is not blown up
_USUAL_LEAD = 2  # of a first answer's score over "none of these", before calibration


class Calibration(NamedTuple):
    sharpness: float  # 1 / temperature
    none: float  # the score of "none of these", after sharpening

    def probabilities(self, scores: FloatArray, is_allowed: BoolArray) -> FloatArray:
        logits = np.where(is_allowed, self.sharpness * scores.astype(float), -np.inf)
        with_none = np.column_stack([logits, np.full(len(logits), self.none)])
        return softmax(with_none, axis=1)[:, :-1]


@dataclass
class Ranker:
    """The names of the fields are those in saved files.

    The weights of a `Network` have one more axis in front, for several networks whose probabilities are averaged.
    A new ranker has one network, and one that release 0.2.0 saved has four.
    """

    mean: FloatArray  # of each feature
    deviation: FloatArray
    linear: FloatArray
    hidden: FloatArray
    bias: FloatArray
    output: FloatArray
    sharpness: float
    none: float

    def probabilities(self, features: FloatArray, is_allowed: BoolArray) -> FloatArray:
        """Return a probability for each name and candidate. What a row lacks of 1 belongs to the other nodes."""
        standardised = (features - self.mean) / self.deviation
        calibration = Calibration(self.sharpness, self.none)
        probabilities = []
        for network in map(Network, self.linear, self.hidden, self.bias, self.output):
            probabilities.append(calibration.probabilities(network.scores(standardised), is_allowed))
        return np.mean(probabilities, axis=0)


def fit_ranker(examples: Examples) -> Ranker:
    """Fit a ranker to names in a random order.

    It is the mean of several networks. Each leaves out a fold of the names, and its scores for those calibrate it.
    """
    features = examples.features
    mean = features.mean(axis=(0, 1), dtype=float).astype(np.float32)
    deviation = (features[:_DEVIATION_SAMPLE].std(axis=(0, 1), dtype=float) + _MIN_DEVIATION).astype(np.float32)
    examples = examples._replace(features=(features - mean) / deviation)

    random = np.random.default_rng(0)
    networks = []
    held_out_scores = np.empty(examples.is_parent.shape)
    # The matrices are too small to gain from threads, and those of NumPy and SciPy would wait for each other.
    with import_extra("threadpoolctl", "sklearn").threadpool_limits(1, user_api="blas"):
        for fold in range(_FOLDS):
            is_held_out = np.arange(len(features)) % _FOLDS == fold
            network = fit_network(examples.select(~is_held_out), random)
            held_out_scores[is_held_out] = network.scores(examples.features[is_held_out])
            networks.append(network)

    network = mean_network(networks)
    calibration = _calibrate(held_out_scores, examples)
    return Ranker(
        mean=mean,
        deviation=deviation,
        linear=network.linear[np.newaxis],
        hidden=network.hidden[np.newaxis],
        bias=network.bias[np.newaxis],
        output=network.output[np.newaxis],
        sharpness=calibration.sharpness,
        none=calibration.none,
    )


def _calibrate(scores: FloatArray, examples: Examples) -> Calibration:
    """Minimise the log loss of the first answers, which are the ones that users accept or review."""
    names = np.arange(len(scores))
    firsts = np.where(examples.is_allowed, scores, -np.inf).argmax(axis=1)
    is_right = examples.is_parent[names, firsts]
    # Training fixes only the differences between scores, so "none of these" is placed beside their usual level.
    level = float(np.median(scores[names, firsts])) - _USUAL_LEAD

    def calibration_at(point: FloatArray) -> Calibration:
        log_sharpness, offset = point.tolist()
        sharpness = float(np.exp(log_sharpness))
        return Calibration(sharpness, none=sharpness * level + offset)

    def loss(point: FloatArray) -> float:
        confidence = calibration_at(point).probabilities(scores, examples.is_allowed)[names, firsts]
        likelihoods = np.where(is_right, confidence, 1 - confidence)
        log_sharpness, offset = point
        prior = 2 * log_sharpness**2 + 0.1 * offset**2  # a weak one, for a few names that are all right or all wrong
        return prior - np.log(likelihoods + 1e-9).sum()

    result = minimize(loss, x0=np.zeros(2), method="L-BFGS-B", bounds=[(-3, 3), (-30, 30)])
    return calibration_at(result.x)
