import numpy as np
import pytest
from scipy.integrate import quad

from gensim_hyperbolic import geometry

SPACES = ["poincare", "euclidean"]


@pytest.mark.parametrize("radius", [0.01, 1, 4])
def test_circle_length_is_the_sum_of_short_chords(radius):
    angles = np.linspace(0, 2 * np.pi, 100_001)
    tangents = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    points = geometry.exp0(tangents)
    assert geometry.circle_length(radius) == pytest.approx(geometry.distance(points[1:], points[:-1]).sum(), rel=1e-5)
    flat = np.linalg.norm(np.diff(tangents, axis=0), axis=1).sum()
    assert geometry.circle_length(radius, geometry="euclidean") == pytest.approx(flat)


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("radius", [1e-9, 0.5, 12])
def test_area_is_the_integral_of_length(space, radius):
    expected, _ = quad(lambda r: geometry.circle_length(r, geometry=space), 0, radius)
    assert geometry.disc_area(radius, geometry=space) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("angle", [0.3, np.pi / 3, 2.5])
def test_ratio_is_constant_in_flat_space_and_rises_to_one_in_the_ball(angle):
    norms = 1 - np.geomspace(0.9999, 1e-14, 50)[:, None]
    x, y = norms * [1, 0], norms * [np.cos(angle), np.sin(angle)]
    assert geometry.distance_ratio(x, y, geometry="euclidean") == pytest.approx(np.sin(angle / 2))
    ratios = geometry.distance_ratio(x, y)
    assert ratios[0] == pytest.approx(np.sin(angle / 2))
    assert (np.diff(ratios) > 0).all()
    assert ratios[-1] == pytest.approx(1 + np.log(np.sin(angle / 2)) / geometry.radius(x[-1]), abs=1e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: geometry.circle_length(-1), "0 or more"),
        (lambda: geometry.disc_area([1, np.nan]), "0 or more"),
        (lambda: geometry.disc_area(1, geometry="sphere"), "geometry must be"),
        (lambda: geometry.distance_ratio([0, 0], [0, 0]), "origin"),
        (lambda: geometry.distance_ratio([2, 0], [0, 0]), "norms below 1"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
