import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic import geometry
from gensim_hyperbolic.core.kernels import padded_rows

from .. import reference

PARENT = np.array([-1, 0, 1, 2, 1, -1, 5], np.int32)
PACES = np.float32([1, 1, 0.5, 0.25, 1, 1, 0.5])
ADAM = np.array([0.9, 0.99, 0.1])
sizes = st.sampled_from([2, 3, 4, 9])


def random_gradients(seed, points, size):
    gradients = np.random.default_rng(seed).normal(size=points.shape)
    gradients[:, size:-1] = 0
    return gradients


class Adam:
    def __init__(self):
        self.mean = self.square = self.weight = 0

    def step(self, gradient):
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.01 * ((gradient**2).sum(1, keepdims=True) - self.square)
        self.weight += 0.01 * (1 - self.weight)
        return self.mean / (np.sqrt(self.square / self.weight) + 0.1)


def descended(vectors, euclidean, turning, rising, first, angular_rate, radial_rate, offset_weight, min_aperture):
    directions, apertures = reference.polar(vectors)
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)

    def across(rows):
        return rows - directions * (rows * directions).sum(1, keepdims=True)

    by_direction = across(euclidean) * norms
    by_radius = (euclidean * directions).sum(1, keepdims=True) * (1 - norms**2) / 2
    for node in range(len(PARENT) - 1, first - 1, -1):
        if PARENT[node] >= first:
            by_direction[PARENT[node]] += by_direction[node]
    offsets = np.where(PARENT >= 0, ((directions - directions[PARENT]) ** 2).sum(1), 0)
    step_units = np.minimum(1, np.sqrt(apertures**2 + offset_weight * offsets))[:, None]
    turns = -angular_rate * PACES[:, None] * step_units * turning.step(across(by_direction) * step_units)
    growths = np.exp(radial_rate * PACES * rising.step(by_radius)[:, 0] / 2)
    turns[:first] = 0
    for node in range(first, len(PARENT)):
        turns[node] += turns[PARENT[node]] * (PARENT[node] >= 0)
        widest = 0.995 * (apertures[PARENT[node]] if PARENT[node] >= 0 else 1)
        apertures[node] = max(min_aperture, min(widest, apertures[node] * growths[node]))
    return reference.from_polar(directions + turns, apertures)


@given(seed=reference.seeds, size=sizes, first=st.sampled_from([0, 2]))
def test_descend(kernels, seed, size, first):
    vectors = reference.ball_points(seed, len(PARENT), size)
    points, adams, min_aperture = padded_rows(vectors, is_flat=False), (Adam(), Adam()), 0.06
    moments = np.zeros((len(points), points.shape[1] + 3), np.float32)
    for step in range(3):
        gradients = random_gradients(seed + step, points, size)
        euclidean = gradients[:, :size] + 2 * gradients[:, -1:] * points[:, -1:] * points[:, :size]
        expected = descended(points[:, :size], euclidean, *adams, first, 0.5, 0.3, 0.4, min_aperture)
        subtrees = PARENT, 0.3, 0.4, np.full(7, min_aperture), PACES
        kernels.descend(points, gradients, moments, first, len(PARENT), 0.5, ADAM, *subtrees)
        np.testing.assert_allclose(points[:, :size], expected, atol=1e-5)
        np.testing.assert_allclose(points[:, -1], padded_rows(points[:, :size], is_flat=False)[:, -1])
        assert not gradients[first:].any()
    assert np.array_equal(points[:first, :size], vectors[:first])


@given(seed=reference.seeds, size=sizes)
def test_descend_flat(kernels, seed, size):
    expected = reference.ball_points(seed, 7, size) * 5
    points, adam = padded_rows(expected, is_flat=True), Adam()
    moments = np.zeros((7, points.shape[1] + 3), np.float32)
    for step in range(3):
        gradients = random_gradients(seed + step, points, size)
        expected[1:6] -= 0.2 * adam.step(gradients[1:6, :size])
        kernels.descend_flat(points, gradients, moments, 1, 6, 0.2, ADAM)
        np.testing.assert_allclose(points, padded_rows(expected, is_flat=True), atol=1e-5)
        assert not gradients[1:6].any()


@given(seed=reference.seeds, size=sizes)
def test_follow_ancestors(kernels, seed, size):
    before, vectors = reference.ball_points(seed, 2, size), reference.ball_points(seed + 1, 6, size)
    low_nodes, upper_ancestors = np.array([3, 4, 5], np.int32), np.array([1, 1, 2], np.int32)
    points = padded_rows(vectors, is_flat=False)
    kernels.follow_ancestors(points, padded_rows(before, is_flat=False), 1, low_nodes, upper_ancestors, 1e-3)

    (old, old_apertures), (new, apertures) = reference.polar(before), reference.polar(vectors)
    for node, above in zip(low_nodes, upper_ancestors, strict=True):
        a, b, growth = old[above - 1], new[above], apertures[above] / old_apertures[above - 1]
        spin = np.outer(b, a) - np.outer(a, b)
        rotation = np.eye(size) + spin + spin @ spin / (1 + a @ b)
        direction = b + growth * rotation @ (new[node] - a)
        expected = reference.from_polar(direction[None], np.clip([apertures[node] * growth], 1e-3, 0.995))
        assert geometry.distance(points[node, :size], expected[0]) < 1e-4
    assert np.array_equal(points[:3, :size], vectors[:3])


@given(seed=reference.seeds, size=sizes)
def test_spread_children_puts_each_at_its_angle_from_its_axis(kernels, seed, size):
    random, nodes, parents = np.random.default_rng(seed), np.arange(1, 6), np.array([0, 0, 1, 1, 3])
    axes = np.int32([0, 0, 1, 1, 1])
    offsets, widths, margins = random.uniform(0.1, 0.9, (3, 5))
    directions = np.zeros((6, (size + 4) & ~3))
    directions[0, 0], half_angles = 1, np.full(6, 2.0)
    kernels.spread_children(
        directions, half_angles, np.full(6, 100.0), size, nodes.astype(np.int32), parents.astype(np.int32),
        axes, offsets, widths, margins, margins, 0.6, 8, seed,
    )  # fmt: skip
    np.testing.assert_allclose(half_angles[nodes], half_angles[parents] * widths * np.exp(-margins))
    np.testing.assert_allclose(np.linalg.norm(directions, axis=1), 1)
    angles = np.arccos((directions[nodes] * directions[axes]).sum(1))
    np.testing.assert_allclose(angles, half_angles[axes] * offsets * np.exp(-0.6 * margins), atol=1e-6)
