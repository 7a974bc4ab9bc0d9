"""The kernels of method="distances", against plain NumPy. Rows are those of the half-space, or of flat space."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import dijkstra

from gensim_hyperbolic import Relations
from gensim_hyperbolic.core.skeleton import build_measured_graph
from gensim_hyperbolic.core.spaces import BALL, FLAT
from gensim_hyperbolic.methods.distances import half_space
from gensim_hyperbolic.methods.distances.stress import free_tops

from .. import reference

seeds, sizes, spaces = st.integers(0, 10**6), st.sampled_from([2, 3, 4, 5, 10]), st.sampled_from([BALL, FLAT])
STRESS = {"scale": 0.7, "shortest": 0.05, "softness": 0.3}


def random_graph(seed, has_lengths):
    """A skeleton of a forest with some cycles, and all its path lengths by position, infinite between parts."""
    random = np.random.default_rng(seed)
    count = int(random.integers(3, 22))
    pairs = [(node, random.integers(node)) for node in range(1, count) if node == 1 or random.random() < 0.85]
    pairs = np.array(pairs + random.integers(count, size=(random.integers(6), 2)).tolist())
    relations, lengths = Relations(list(range(count)), pairs), np.ones(len(pairs))
    if has_lengths:
        relations.lengths = lengths = random.exponential(3, len(pairs)) * (random.random(len(pairs)) < 0.8)
        lengths[(pairs == [1, 0]).all(axis=1) | (pairs == [0, 1]).all(axis=1)] = 1
    skeleton = build_measured_graph(relations, True, 10**6, False).skeleton
    paths = np.where(np.eye(count), 0, np.inf)
    for (a, b), length in zip(skeleton.positions[pairs] - 1, lengths / skeleton.unit, strict=True):
        paths[a, b] = paths[b, a] = min(paths[a, b], length)
    for middle in range(count):
        paths = np.minimum(paths, paths[:, [middle]] + paths[[middle]])
    return skeleton, paths


def distances(points, first, second, space):
    gaps = np.linalg.norm(points[first] - points[second], axis=-1)
    return gaps if space.is_flat else 2 * np.arcsinh(gaps / 2 / np.sqrt(points[first, -1] * points[second, -1]))


def errors(points, first, second, paths, space, scale=STRESS["scale"]):
    return (distances(points, first, second, space) / scale - paths) / np.maximum(paths, STRESS["shortest"])


def huber(values):
    softness = STRESS["softness"]
    return np.where(abs(values) < softness, values**2 / 2 / softness, abs(values) - softness / 2)


def placed(points, offsets, free, parent):
    points = points.copy()
    for node, offset in zip(free, offsets, strict=True):
        above = points[parent[node]]
        points[node] = np.append(above[:-1] + above[-1] * offset[:-1], above[-1] * np.exp(offset[-1]))
    return points


def offsets_of(points, free, parent):
    own, above = points[free], points[parent[free]]
    return np.column_stack([(own - above)[:, :-1] / above[:, -1:], np.log(own[:, -1] / above[:, -1])])


def slope(function):
    return (function(1e-6) - function(-1e-6)) / 2e-6


@given(seeds, st.booleans())
def test_paths_are_the_shortest_and_join_parts_through_the_hidden_root(kernels, seed, has_lengths):
    skeleton, expected = random_graph(seed, has_lengths)
    found, depths = skeleton.paths(np.arange(1, len(skeleton)))[:, 1:], skeleton.paths(np.zeros(1))[:, 1:]
    np.testing.assert_allclose(found, np.where(np.isinf(expected), depths + depths.T, expected), atol=1e-9)
    assert np.array_equal(np.isfinite(expected), skeleton.parts[1:] == skeleton.parts[1:, None])
    np.testing.assert_allclose(skeleton.tree_paths(np.zeros(1))[:, 1:], depths, rtol=1e-6)
    np.testing.assert_allclose(dijkstra(skeleton.links.matrix())[1:, 1:], expected, atol=1e-9)


@given(seeds, st.booleans(), st.integers(1, 9))
def test_the_nearest_nodes_are_found(kernels, seed, has_lengths, count):
    skeleton, expected = random_graph(seed, has_lengths)
    found, paths = skeleton.nearest(np.arange(1, len(skeleton), dtype=np.int32), count)
    for node, (others, lengths) in enumerate(zip(found - 1, paths, strict=True)):
        nearest = np.sort(np.delete(expected[node], node))[:count]
        nearest = nearest[np.isfinite(nearest)]
        assert len(set(others) - {node}) == len(nearest)
        np.testing.assert_allclose(lengths[: len(nearest)], nearest, rtol=1e-6)
        np.testing.assert_allclose(lengths, expected[node, others], rtol=1e-6)


@given(seeds, sizes)
def test_the_half_space_keeps_distances_and_gives_the_points_back(seed, size):
    points = reference.ball_points(seed, 8, size, widest=20)
    rows = half_space.to_rows(points, BALL)
    np.testing.assert_allclose(distances(rows, 0, np.arange(8), BALL), reference.distances(points[0], points), 1e-5)
    settings = SimpleNamespace(space=BALL, size=size, max_norm=1 - 1e-14)
    assert BALL.distances(half_space.to_points(rows, settings), points).max() < 1e-5


@given(seeds, sizes, spaces)
def test_near_forces_are_the_gradient(kernels, seed, size, space):
    random, points = np.random.default_rng(seed), half_space.to_rows(reference.ball_points(seed, 9, size, 3), space)
    first, second = random.integers(9, size=(2, 37), dtype=np.int32)
    paths, forces = random.exponential(4, 37).astype(np.float32), np.zeros(points.shape)
    sums = kernels.pull_near(points, forces, first, second, paths, 0.5, STRESS | {"is_flat": space.is_flat})
    pairs = first[first != second], second[first != second], paths[first != second].astype(float), space
    way = random.normal(size=points.shape) * (points != 0) * points[:, -1:]
    way[:, -1] *= not space.is_flat
    by_points = slope(lambda step: huber(errors(points + step * way, *pairs)).sum() / 2)
    by_scale = slope(lambda step: huber(errors(points, *pairs, STRESS["scale"] * np.exp(step))).sum() / 2)
    assert np.sum(forces * way) == pytest.approx(by_points, rel=1e-5, abs=1e-6)
    assert sums == pytest.approx((abs(errors(points, *pairs)).sum() / 2, len(pairs[0]) / 2, by_scale), rel=1e-5)


@given(seeds, sizes, spaces, st.sampled_from([0, 0.3]), st.integers(1, 8))
def test_far_forces_are_the_gradient_for_the_nodes_that_an_offset_moves(kernels, seed, size, space, frozen, count):
    random, skeleton = np.random.default_rng(seed), random_graph(seed, True)[0]
    is_free = np.append([False, True], random.random(len(skeleton) - 2) >= frozen)
    free, parent = np.flatnonzero(is_free).astype(np.int32), skeleton.parent
    points = half_space.to_rows(reference.ball_points(seed, len(skeleton), size, 3), space)
    sources = np.sort(random.integers(1, len(skeleton), count, np.int32))
    forces, paths, sums = np.zeros(points.shape), skeleton.paths(sources), np.zeros(3)
    for chunk in np.array_split(free, 2):
        sums += kernels.pull_far(
            points, forces, chunk, parent, skeleton.ends, free_tops(parent, free), skeleton.parts, sources, paths,
            1, 0.25, STRESS | {"is_flat": space.is_flat},
        )  # fmt: skip
    kernels.gather_forces(points, forces, free, parent)
    weights = np.where(skeleton.parts[sources, None] == skeleton.parts[free], 1, 0.25) * (sources[:, None] != free)
    pairs, offsets = (sources[:, None], free, paths[:, free], space), offsets_of(points, free, parent)
    assert sums[:2] == pytest.approx([np.sum(weights * abs(errors(points, *pairs))), weights.sum()])
    for place, node in enumerate(free):
        way = np.zeros(offsets.shape)
        way[place] = random.normal(size=points.shape[1]) * (offsets[place] != 0)
        is_moved = (placed(points, offsets + way, free, parent) != placed(points, offsets, free, parent)).any(axis=1)

        def loss(step, way=way, counted=weights * is_moved[free]):
            return np.sum(counted * huber(errors(placed(points, offsets + step * way, free, parent), *pairs)))

        gradient = forces[node] * np.append(np.full(points.shape[1] - 1, points[parent[node], -1]), points[node, -1])
        assert gradient @ way[place] == pytest.approx(slope(loss), rel=1e-4, abs=1e-4)


@given(seeds, sizes, spaces)
def test_a_step_is_adams_and_places_the_subtrees(kernels, seed, size, space):
    random, parent, free = np.random.default_rng(seed), np.int32([0, 0, 1, 2, 1, 0, 5]), np.int32([1, 2, 3, 6])
    points = half_space.to_rows(reference.ball_points(seed, 7, size, 3), space)
    forces, offsets = random.normal(size=points.shape), offsets_of(points, free, parent)
    means, squares, branches = random.normal(size=offsets.shape), random.random((4, 2)), np.array([0, 0.5, 1, 9])

    gradients = forces[free] * points[parent[free], -1:]
    gradients[:, -1] = forces[free, -1] * points[free, -1]
    new_means = 0.9 * means + 0.1 * gradients
    parts = np.column_stack([np.sum(gradients[:, :-1] ** 2, axis=1), gradients[:, -1] ** 2])
    new_squares = 0.99 * squares + 0.01 * parts
    rates = np.minimum(1, 0.7 * branches)[:, None] * [0.1, 0 if space.is_flat else 0.05] / np.sqrt(new_squares)
    expected = 1.1 * (offsets - new_means * rates[:, [0] * (points.shape[1] - 1) + [1]])

    state = points, forces, offsets, means, squares
    kernels.step_offsets(*state, free, parent, branches, 0.7, 1, 0.1, 0.05, 0.9, 0.99, 1.1, space.is_flat)
    for found, wanted in ((means, new_means), (squares, new_squares), (offsets, expected), (forces[free], 0)):
        np.testing.assert_allclose(found, wanted, atol=1e-12)
    expected = placed(points, offsets, free, parent)
    kernels.place_nodes(points, offsets, free, parent, 1e-14)
    np.testing.assert_allclose(points, expected, atol=1e-12)


def test_heights_stay_within_their_bounds(kernels):
    points, offsets = np.tile([0.0, 0, 0, 1], (3, 1)), np.array([[0, 0, 0, -1e4], [0, 0, 0, 1e4]])
    kernels.place_nodes(points, offsets, np.int32([1, 2]), np.int32([0, 0, 0]), 1e-3)
    np.testing.assert_allclose([points[1:, -1], np.exp(offsets[:, -1])], [[1e-3, 1e3]] * 2)
