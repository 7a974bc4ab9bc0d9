"""The kernels of cython_src/noisy.pxi, against NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from gensim_hyperbolic.core import kernels as loader
from gensim_hyperbolic.core.spaces import BALL

DRAWS = np.array([[0, 1, 2, 3], [2, 3, 2, 0], [1, 4, 0, 0]], np.int32)  # in the second, a child is its own negative


def loss_of(points, biases, is_flat):
    total = 0
    for child, *others in DRAWS:
        for position, other in enumerate(others):
            if other == child:
                continue
            if is_flat:
                spread = 1 + np.sum((points[child] - points[other]) ** 2)
            else:
                spread = np.cosh(BALL.distances(points[[child]], points[[other]])[0] / 2) ** 2
            logit = biases[child, 0] + biases[other, 1] - 2 * np.log(spread)
            total += np.logaddexp(0, logit if position else -logit)
    return total


def slopes(function, values):
    result = np.zeros_like(values)
    for index in np.ndindex(values.shape):
        step = np.zeros_like(values)
        step[index] = 1e-6
        result[index] = (function(values + step) - function(values - step)) / 2e-6
    return result


@pytest.mark.parametrize("size", [2, 7])
@pytest.mark.parametrize("is_flat", [False, True])
def test_a_small_step_follows_the_riemannian_gradient(kernels, size, is_flat):
    random = np.random.default_rng(size)
    points = random.uniform(-0.3, 0.3, (5, size))
    biases = random.normal(size=(5, 2))
    rows = loader.padded_rows(points, is_flat)
    moved_biases = biases.copy()
    is_frozen = np.array([0, 0, 0, 1, 0], np.uint8)
    rate = 1e-7

    loss = loader.active.fit_noisy_pairs(rows, moved_biases, is_frozen, DRAWS, rate, 0.999, is_flat)

    assert loss == pytest.approx(loss_of(points, biases, is_flat))
    metric = 1 if is_flat else (1 - np.sum(points**2, axis=1, keepdims=True)) ** 2
    expected = slopes(lambda moved: loss_of(moved, biases, is_flat), points) * metric / 4
    expected[3] = 0
    np.testing.assert_allclose((points - rows[:, :size]) / rate, expected, atol=1e-5)
    expected = slopes(lambda moved: loss_of(points, moved, is_flat), biases)
    np.testing.assert_allclose((biases - moved_biases) / rate, expected, atol=1e-5)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(1, 8))
def test_pairs_and_paths_are_those_of_the_matrix(seed, count):
    random = np.random.default_rng(seed)
    dense = random.random((count, count)) * (random.random((count, count)) < 0.5)
    dense[0, -1] = 1
    discounts = random.random(count)
    matrix = csr_array(dense)
    children, parents = np.indices(dense.shape, np.int32).reshape(2, -1)
    for build in loader.usable_builds():
        found = np.empty((2, dense.size))
        rows = (matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32))
        loader.load(build).weigh_pairs(*rows, matrix.data, discounts, children, parents, *found)
        np.testing.assert_allclose(found, [dense.ravel(), (dense * discounts @ dense).ravel()])
