import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic import geometry

from . import reference

points = st.builds(reference.ball_points, reference.seeds, st.just(6), st.integers(2, 8))


@given(x=points)
def test_distance_and_radius(x):
    np.testing.assert_allclose(geometry.distance(x[0], x[1:]), reference.distances(x[0], x[1:]))
    np.testing.assert_allclose(geometry.radius(x), 2 * np.arctanh(np.linalg.norm(x, axis=1)))


@given(x=points)
def test_exp_undoes_log(x):
    np.testing.assert_allclose(np.linalg.norm(geometry.log0(x), axis=1), geometry.radius(x))
    np.testing.assert_allclose(geometry.exp0(geometry.log0(x)), x)


@given(x=points)
def test_translation_keeps_distances(x):
    moved = geometry.mobius_add(-x[0], x)
    np.testing.assert_allclose(moved[0], 0, atol=1e-12)
    np.testing.assert_allclose(geometry.distance(moved[:-1], moved[1:]), geometry.distance(x[:-1], x[1:]), rtol=1e-7)


@given(x=points)
def test_the_other_models_agree_on_distance(x):
    coshes = np.cosh(geometry.distance(x[0], x))
    sheet, klein = geometry.to_hyperboloid(x), geometry.to_klein(x)
    np.testing.assert_allclose(sheet[0, 0] * sheet[:, 0] - sheet[:, 1:] @ sheet[0, 1:], coshes)
    rooms = 1 - (klein**2).sum(1)
    np.testing.assert_allclose((1 - klein @ klein[0]) / np.sqrt(rooms * rooms[0]), coshes)


@given(x=points, seed=reference.seeds)
def test_centroid_is_the_normalised_sum_on_the_hyperboloid(x, seed):
    weights = np.random.default_rng(seed).random(len(x))
    total = weights @ geometry.to_hyperboloid(x)
    expected = total / np.sqrt(total[0] ** 2 - total[1:] @ total[1:])
    np.testing.assert_allclose(geometry.to_hyperboloid(geometry.centroid(x, weights)), expected, atol=1e-8)


def test_centroid_keeps_its_digits_at_the_rim():
    pair = geometry.exp0([[24, 1e-9], [24, -1e-9]])
    halves = geometry.distance(geometry.centroid(pair), pair)
    np.testing.assert_allclose(halves, geometry.distance(*pair) / 2, rtol=1e-3)


def test_the_origin_and_huge_tangents_stay_finite():
    assert not geometry.log0([0, 0]).any()
    assert not geometry.exp0([0, 0]).any()
    assert np.isfinite(geometry.radius(geometry.exp0([1e9, 3])))


@pytest.mark.parametrize("point", [[1, 0], [np.nan, 0]])
def test_points_outside_are_refused(point):
    with pytest.raises(ValueError, match="norms below 1"):
        geometry.radius(point)
