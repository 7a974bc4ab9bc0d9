"""The ranker: its gradient, and its calibration."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic.placing import ranker


@given(st.integers(0, 1000))
def test_the_gradient_matches_finite_differences(seed):
    random = np.random.default_rng(seed)
    features, is_allowed = random.normal(size=(6, 4, 3)), random.random((6, 4)) < 0.8
    is_parent = is_allowed & (random.random((6, 4)) < 0.3)
    weights, steps = ([random.normal(size=shape) for shape in (3, (3, 5), 5, 5)] for _ in range(2))

    def loss(length):
        moved = (weight + length * step for weight, step in zip(weights, steps, strict=True))
        odds = np.exp(ranker._scores(features, *moved)[0]) * is_allowed
        right = np.where(is_parent.any(axis=1), (odds * is_parent).sum(axis=1), 1)
        return -np.log(right / (odds.sum(axis=1) + 1)).mean()

    gradients = ranker._gradients(features, is_allowed, is_parent, weights)
    slope = sum(np.vdot(gradient, step) for gradient, step in zip(gradients, steps, strict=True))
    assert slope == pytest.approx((loss(1e-7) - loss(-1e-7)) / 2e-7, rel=1e-3, abs=1e-5)


def test_features_of_pure_noise_give_no_confidence(hasty):
    """The networks learn these examples by heart, so only calibration on held-out ones can pass."""
    random = np.random.default_rng(0)
    known, new = random.normal(size=(2, 120, 5, 60)).astype(np.float32)
    is_allowed, is_parent = np.ones((120, 5), bool), np.eye(5, dtype=bool)[random.integers(5, size=120)]
    chances = ranker.fit_ranker(known, is_allowed, is_parent).probabilities(new, is_allowed)
    assert chances.max(axis=1).mean() == pytest.approx(0.2, abs=0.1)
