import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic import geometry
from gensim_hyperbolic.core.kernels import padded_rows
from gensim_hyperbolic.training.words.word_trainer import MAX_NORM

from . import reference

WORDS, SEED = 9, 7
NOISE = np.array([0, 0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 8], np.int32)
RUN = np.array([-1, 0, 1, 2, 0, 3, 4, 4, 5, -1, -1, 6, -1, 7, 8, 1, -1], np.int32)
PAIRS = np.array([[0, 1], [2, 5], [1, 8], [0, 7], [3, 4], [4, 6]], np.int32)
TARGETS, WEIGHTS = np.float32([2, -1, 0.5, 3, 0, 1]), np.float32([1, 0.2, 0.5, 1, 0.1, 0.7])
CEILING = (-2.0, 0.3)


def start(size, radius=1.0, seed=0):
    random = np.random.default_rng(seed)
    return geometry.exp0(radius * random.normal(size=(WORDS, size)) / size**0.5), random.normal(size=WORDS)


def skip_gram(kernels, points, biases, rate, negative=2):
    rows, biases = padded_rows(points, is_flat=False), biases.copy()
    loss, contexts = kernels.SkipGram(rows, biases, NOISE, 3, negative, MAX_NORM).train(RUN, 0, len(RUN), rate, SEED)
    return rows, biases, loss, contexts


def glove(kernels, points, word_state, by_cosh, rate):
    rows, word_state = padded_rows(points, is_flat=False), word_state.copy()
    loss = kernels.Glove(rows, word_state, NOISE, 2, by_cosh, rate, MAX_NORM).train(
        PAIRS, TARGETS, WEIGHTS, *CEILING, SEED
    )
    return rows, word_state, loss


def glove_terms():
    return list(reference.glove_terms(PAIRS, TARGETS, WEIGHTS, 2, NOISE, *CEILING, SEED))


def slopes(loss, values):
    """Central differences."""
    nudges = 1e-6 * np.eye(values.size).reshape(-1, *values.shape)
    return np.reshape([(loss(values + nudge) - loss(values - nudge)) / 2e-6 for nudge in nudges], values.shape)


def riemannian(points, gradient):
    return (1 - (points**2).sum(axis=1, keepdims=True)) ** 2 / 4 * gradient


@pytest.mark.parametrize(("size", "rate", "negative"), [(2, 0.05, 2), (3, 1.0, 2), (4, 0.05, 30), (13, 0.3, 1)])
def test_skip_gram_matches_numpy(kernels, size, rate, negative):
    points, biases = start(size)
    rows, trained_biases, loss, contexts = skip_gram(kernels, points, biases, rate, negative)
    groups = list(reference.skip_gram_groups(RUN, 3, negative, NOISE, SEED))
    assert loss == pytest.approx(reference.skip_gram_train(points, biases, groups, rate), rel=1e-6)
    assert contexts == sum(label for _, group in groups for _, label in group)
    np.testing.assert_allclose(rows, padded_rows(points, is_flat=False), rtol=1e-5, atol=1e-7)
    np.testing.assert_allclose(trained_biases, biases, atol=1e-6)


def test_skip_gram_steps_against_the_gradient_of_its_loss(kernels):
    points, biases = start(3)
    groups, rate = list(reference.skip_gram_groups(RUN, 3, 2, NOISE, SEED)), 1e-8
    rows, trained_biases, *_ = skip_gram(kernels, points, biases, rate)
    by_points = slopes(lambda nudged: reference.skip_gram_loss(nudged, biases, groups), points)
    by_biases = slopes(lambda nudged: reference.skip_gram_loss(points, nudged, groups), biases)
    np.testing.assert_allclose((points - rows[:, :3]) / rate, riemannian(points, by_points), atol=1e-4)
    np.testing.assert_allclose((biases - trained_biases) / rate, reference.BIAS_RATE * by_biases, atol=1e-4)


def test_skip_gram_does_not_depend_on_where_a_run_is_cut(kernels):
    points, biases = start(5)
    whole, *_ = skip_gram(kernels, points, biases, 0.1)
    rows = padded_rows(points, is_flat=False)
    kernel = kernels.SkipGram(rows, biases, NOISE, 3, 2, MAX_NORM)
    for first, stop in ((0, 4), (4, 5), (5, len(RUN))):
        kernel.train(RUN, first, stop, 0.1, SEED)
    assert np.array_equal(rows, whole)


@pytest.mark.parametrize("by_cosh", [False, True])
@pytest.mark.parametrize(("size", "rate"), [(2, 0.1), (3, 2.0), (12, 0.5)])
def test_glove_matches_numpy(kernels, by_cosh, size, rate):
    points, biases = start(size, 0.7)
    word_state = np.column_stack([biases, np.arange(WORDS), np.ones(WORDS)])
    rows, trained_tallies, loss = glove(kernels, points, word_state, by_cosh, rate)
    assert loss == pytest.approx(reference.glove_train(points, word_state, by_cosh, glove_terms(), rate))
    np.testing.assert_allclose(rows, padded_rows(points, is_flat=False), rtol=1e-8, atol=1e-10)
    np.testing.assert_allclose(trained_tallies, word_state, rtol=1e-8)


@pytest.mark.parametrize("by_cosh", [False, True])
def test_glove_steps_against_the_gradient_of_its_loss(kernels, by_cosh):
    points, biases = start(3, 0.7)
    terms = glove_terms()
    # Beside sums of squares this large, new gradients do not change AdaGrad's rate of 1e-8.
    rows, word_state, _ = glove(kernels, points, np.column_stack([biases, np.full((WORDS, 2), 1e16)]), by_cosh, 1)
    by_points = slopes(lambda nudged: reference.glove_loss(nudged, biases, by_cosh, terms), points)
    by_biases = slopes(lambda nudged: reference.glove_loss(points, nudged, by_cosh, terms), biases)
    np.testing.assert_allclose((points - rows[:, :3]) / 1e-8, riemannian(points, by_points), rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose((biases - word_state[:, 0]) / 1e-8, by_biases, rtol=1e-4, atol=1e-4)


@given(st.integers(2, 9), st.sampled_from([0, 1e-9, 1, 8, 40]), st.floats(1e-3, 99), st.booleans(), st.integers(0, 99))
def test_no_step_leaves_the_ball(kernels, size, radius, rate, by_cosh, seed):
    points, biases = start(size, radius, seed)
    points /= np.maximum(1, np.linalg.norm(points, axis=1, keepdims=True) / MAX_NORM)
    word_state = np.column_stack([30 * biases, np.zeros((WORDS, 2))])
    for rows, *others in (
        skip_gram(kernels, points, 30 * biases, rate),
        glove(kernels, points, word_state, by_cosh, rate),
    ):
        assert np.linalg.norm(rows[:, :size], axis=1).max() <= MAX_NORM + 1e-15
        np.testing.assert_allclose(rows, padded_rows(rows[:, :size], is_flat=False), rtol=1e-9)
        assert all(np.isfinite(other).all() for other in others)
