"""Fits one network that scores candidate parents, with scikit-learn.

scikit-learn has no loss for ranking, so two of its estimators share the work. An `MLPClassifier` learns a hidden
layer by telling parents from other candidates. A `LogisticRegression` then learns to rank, from the difference between
a name's parent and each of its rivals. Either one alone loses about a point of accuracy.
"""

import contextlib
import math
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import softmax

from ..core.aliases import BoolArray, FloatArray, IntArray
from ..core.extras import import_extra

if TYPE_CHECKING:
    from sklearn.neural_network import MLPClassifier

_HIDDEN_UNITS = 32
_WRONG_PER_NAME = 16  # wrong candidates that are drawn for each estimator; all of them are slower, and no better
_STEPS = 100  # of the hidden layer's training, whatever the number of examples
_BATCH_SIZE = 512
_LEARNING_RATE = 0.015
_WEIGHT_DECAY = 30  # over all examples, so that a small hierarchy is regularised more
_REGRESSION_C = 0.08  # 0.04 does as well with a thousand names, and a little worse with 150
_REGRESSION_ITERATIONS = 25


class Examples(NamedTuple):
    """Known leaves to learn from. Each array has a row for each name, and a column for each candidate."""

    features: FloatArray  # with a third axis for the features
    is_allowed: BoolArray
    is_parent: BoolArray

    def select(self, rows: BoolArray) -> "Examples":
        return Examples(self.features[rows], self.is_allowed[rows], self.is_parent[rows])


class Network(NamedTuple):
    """A linear model plus one hidden layer: score = x @ linear + relu(x @ hidden + bias) @ output."""

    linear: FloatArray
    hidden: FloatArray
    bias: FloatArray
    output: FloatArray

    def scores(self, features: FloatArray) -> FloatArray:
        """Return a score for each name and candidate."""
        rows = features.reshape(-1, len(self.linear))
        scores = rows @ self.linear + _hidden_layer(rows, self.hidden, self.bias) @ self.output
        return scores.reshape(features.shape[:2])


class _Contests(NamedTuple):
    """Pairs of a name's parent and a wrong candidate, each given by its flat index among all candidates."""

    parents: IntArray
    rivals: IntArray
    weights: FloatArray


def mean_network(networks: list[Network]) -> Network:
    """Return one wide network whose scores are the mean of theirs."""
    return Network(
        linear=np.mean([network.linear for network in networks], axis=0),
        hidden=np.hstack([network.hidden for network in networks]),
        bias=np.hstack([network.bias for network in networks]),
        output=np.hstack([network.output for network in networks]) / len(networks),
    )


def fit_network(examples: Examples, random: np.random.Generator) -> Network:
    """Fit a network to standardised features, of names in a random order."""
    width = examples.features.shape[2]
    is_wrong = examples.is_allowed & ~examples.is_parent
    is_rival = is_wrong & examples.is_parent.any(axis=1, keepdims=True)
    if is_rival.any(axis=1).sum() < 2:  # there is too little to learn from, as when no text leads to a parent
        return _blank_network(width)

    classifier = _fit_classifier(examples, random)
    hidden = classifier.coefs_[0]
    bias = classifier.intercepts_[0]
    rows = examples.features.reshape(-1, width)
    layer = _hidden_layer(rows, hidden, bias)
    logits = (layer @ classifier.coefs_[1]).reshape(is_rival.shape)

    contests = _draw_contests(examples, is_rival, logits, random)
    differences = np.hstack([inputs[contests.parents] - inputs[contests.rivals] for inputs in (rows, layer)])
    weights = _fit_regression(differences, contests.weights)
    return Network(linear=weights[:width], hidden=hidden, bias=bias, output=weights[width:])


def _blank_network(width: int) -> Network:
    """Return a network with no hidden unit, which scores all candidates alike."""
    empty = np.zeros(0, np.float32)
    return Network(np.zeros(width, np.float32), np.zeros((width, 0), np.float32), bias=empty, output=empty)


def _hidden_layer(rows: FloatArray, hidden: FloatArray, bias: FloatArray) -> FloatArray:
    layer = rows @ hidden
    layer += bias
    return np.maximum(layer, 0, out=layer)


def _fit_classifier(examples: Examples, random: np.random.Generator) -> "MLPClassifier":
    """Learn to tell each name's parents from a sample of its other candidates."""
    draw_order = random.random(examples.is_parent.shape).argsort(axis=1)
    is_drawn = examples.is_allowed & (examples.is_parent | (draw_order < _WRONG_PER_NAME))
    rows = examples.features[is_drawn]
    batch_size = min(_BATCH_SIZE, len(rows))
    epochs = max(1, round(_STEPS / math.ceil(len(rows) / batch_size)))
    classifier = import_extra("sklearn.neural_network", "sklearn").MLPClassifier(
        hidden_layer_sizes=(_HIDDEN_UNITS,),
        alpha=_WEIGHT_DECAY * batch_size / len(rows),  # scikit-learn applies it to each batch
        batch_size=batch_size,
        learning_rate_init=_LEARNING_RATE,
        max_iter=epochs,
        n_iter_no_change=epochs,
        shuffle=False,  # the names are in a random order already
        random_state=int(random.integers(1 << 30)),
    )
    with _stopping_early():
        classifier.fit(rows, examples.is_parent[is_drawn])
    if classifier.n_iter_ < epochs:  # scikit-learn catches Ctrl-C, and returns what it has
        raise KeyboardInterrupt
    return classifier


def _draw_contests(
    examples: Examples, is_rival: BoolArray, logits: FloatArray, random: np.random.Generator
) -> _Contests:
    """Pair each name's likeliest parent with a sample of its rivals, and weigh the pairs.

    A pair weighs the sum of its two probabilities. That gives the pairs' logistic loss the gradient of a softmax over
    all the candidates, which cares most about who comes first.
    """
    probabilities = softmax(np.where(examples.is_allowed, logits.astype(float), -np.inf), axis=1)
    best_parents = np.where(examples.is_parent, logits, -np.inf).argmax(axis=1)

    # Strong rivals are drawn more often, and weigh less to make up for it.
    strengths = np.sqrt(probabilities) * is_rival
    shares = strengths / np.maximum(strengths.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    draw_chances = np.minimum(1, _WRONG_PER_NAME * shares)
    names, rivals = np.nonzero(random.random(is_rival.shape) < draw_chances)

    parents = best_parents[names]
    weights = (probabilities[names, parents] + probabilities[names, rivals]) / draw_chances[names, rivals]
    row_starts = names * is_rival.shape[1]
    return _Contests(row_starts + parents, row_starts + rivals, weights)


def _fit_regression(differences: FloatArray, weights: FloatArray) -> FloatArray:
    """Return coefficients that give the rows of `differences` positive scores. This overwrites `differences`."""
    # A classifier needs two classes, so every other pair is turned round.
    is_turned = np.arange(len(differences)) % 2 == 0
    differences[is_turned] *= -1
    regression = import_extra("sklearn.linear_model", "sklearn").LogisticRegression(
        C=_REGRESSION_C, fit_intercept=False, max_iter=_REGRESSION_ITERATIONS
    )
    with _stopping_early():
        regression.fit(differences, ~is_turned, sample_weight=weights)
    return regression.coef_[0].astype(np.float32)


@contextlib.contextmanager
def _stopping_early() -> Iterator[None]:
    """Hide the warning that an estimator has not converged, as both get a fixed number of steps on purpose."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", import_extra("sklearn.exceptions", "sklearn").ConvergenceWarning)
        yield
