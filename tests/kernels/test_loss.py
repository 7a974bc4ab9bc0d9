import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic.core.adjacency import Rows
from gensim_hyperbolic.core.padding import padded

from .. import reference

COUNT = 14
ROW = np.array([1, 2, 3, 4, 5], np.int32)  # of node 0, the only one that has a row
ANCESTORS = Rows(np.array([0] + [5] * COUNT), ROW)
NO_CHILDREN = Rows(np.zeros(COUNT + 1, np.int64), np.empty(0, np.int32))
HIERARCHY_ROLES = np.array([3, 2, 0, 3, 2], np.uint8)
NETWORK_ROLES = np.array([1, 1, 6, 6, 6], np.uint8)
NODE = np.zeros(1, np.int32)
LOAD = 1e6  # so that no pull is small enough to be skipped


def make_batch(kernels, points, roles=HIERARCHY_ROLES, weights=()):
    return kernels.Batch(points, ANCESTORS.starts, ROW, roles, np.array(weights, np.float32), 40)


def add_gradients(kernels, batch, gradient, memory, visible=COUNT, draws=16, seed=0):
    loads = np.array([LOAD])
    starts, children = NO_CHILDREN.starts, NO_CHILDREN.targets
    return kernels.add_gradients(batch, NODE, loads, gradient, starts, children, memory, visible, draws, seed)


@given(
    seed=reference.seeds,
    size=st.sampled_from([2, 3, 4, 7, 10]),
    squarings=st.integers(0, 3),
    emphasis=st.sampled_from([0, 0.3, -2]),
    is_network=st.booleans(),
    is_weighted=st.booleans(),
    flat=st.booleans(),
)
def test_loss_and_gradient(kernels, seed, size, squarings, emphasis, is_network, is_weighted, flat):
    vectors = reference.ball_points(seed, COUNT, size, widest=3)
    roles = NETWORK_ROLES if is_network else HIERARCHY_ROLES
    weights = [0.5, 2, 1, 0, 3] if is_weighted else []
    points = padded(vectors, flat)
    batch = make_batch(kernels, points, roles, weights)
    terms = {"emphasis": emphasis, "parent_weight": 0 if is_network else 0.5, "chain_weight": 0.25}
    for name, value in (terms | {"squarings": squarings}).items():
        setattr(batch, name, value)
    gradient, memory = np.zeros_like(points), np.tile(np.arange(6, 10, dtype=np.int32), (COUNT, 1))
    loss = add_gradients(kernels, batch, gradient, memory, seed=seed)
    members = batch.last_members()

    def expected(at):
        away = reference.distances(at[0], at[members], flat)
        away = np.arccosh(1 + 2 * away**2) if flat else away
        return reference.node_loss(away, roles, weights or np.ones(5), 2**squarings, **terms)

    assert loss / LOAD == pytest.approx(expected(vectors), rel=1e-6)
    euclidean = gradient[:, :size] + (not flat) * 2 * gradient[:, -1:] * points[:, -1:] * vectors
    slopes = reference.finite_differences(expected, vectors) / 2**squarings
    np.testing.assert_allclose(euclidean / LOAD, slopes, rtol=1e-4, atol=1e-5)


@given(seed=reference.seeds, visible=st.integers(6, COUNT), draws=st.integers(1, 30), slots=st.integers(1, 5))
def test_negatives_are_distinct_visible_strangers_and_the_nearest_are_kept(kernels, seed, visible, draws, slots):
    vectors = reference.ball_points(seed, COUNT, 3)
    points = padded(vectors)
    batch = make_batch(kernels, points)
    memory = np.random.default_rng(seed).integers(COUNT, size=(COUNT, slots)).astype(np.int32)
    remembered = {node for node in memory[0] if 5 < node < visible}
    add_gradients(kernels, batch, np.zeros_like(points), memory, visible, draws, seed)
    assert list(batch.last_members()[:5]) == list(ROW)
    negatives = batch.last_members()[5:]
    assert len(set(negatives)) == len(negatives)
    assert remembered <= set(negatives) <= set(range(6, visible))
    nearest = negatives[np.argsort(reference.distances(vectors[0], vectors[negatives]))[:slots]]
    assert set(memory[0]) - {0} == set(nearest)


@pytest.mark.parametrize("flat", [False, True])
def test_coinciding_and_very_distant_points_give_finite_results(kernels, flat):
    vectors = np.zeros((COUNT, 2))
    vectors[:3, 0], vectors[3:8, 0] = (1e30, -1e30) if flat else (1 - 1e-14, 1e-14 - 1)
    points = padded(vectors, flat)
    batch = make_batch(kernels, points)
    batch.squarings, batch.parent_weight, batch.chain_weight = 4, 1, 1
    gradient = np.zeros_like(points)
    assert np.isfinite(add_gradients(kernels, batch, gradient, np.full((COUNT, 2), 7, np.int32)))
    assert np.isfinite(gradient).all()


@given(seed=reference.seeds, size=st.sampled_from([2, 5]), flat=st.booleans(), first_free=st.sampled_from([0, 3]))
def test_sgd_steps_against_the_riemannian_gradient(kernels, seed, size, flat, first_free):
    vectors, rate = reference.ball_points(seed, COUNT, size, widest=3), 1e-3
    points = padded(vectors, flat)
    batch = make_batch(kernels, points)
    batch.squared = flat
    loss = kernels.sgd_steps(batch, points, NODE, first_free, 8, rate, 1 - 1e-5, seed)
    members = batch.last_members()

    def expected(at):
        away = reference.distances(at[0], at[members], flat) ** (2 if flat else 1)
        return reference.node_loss(away, HIERARCHY_ROLES, np.ones(5))

    assert loss == pytest.approx(expected(vectors), rel=1e-6, abs=1e-12)
    metric = 1 if flat else (1 - (vectors**2).sum(1, keepdims=True)) ** 2 / 4
    step = -metric * reference.finite_differences(expected, vectors)
    step[:first_free] = 0
    np.testing.assert_allclose((points[:, :size] - vectors) / rate, step, rtol=1e-4, atol=5e-3)
    np.testing.assert_allclose(points[:, -1], padded(points[:, :size], flat)[:, -1])


def test_sgd_keeps_points_within_the_rim_at_any_rate(kernels):
    points = padded(reference.ball_points(0, COUNT, 3, widest=2.5))
    batch = make_batch(kernels, points)
    for seed in range(200):
        kernels.sgd_steps(batch, points, NODE, 0, 8, 1e9, 0.9, seed)
    assert np.linalg.norm(points[:, :3], axis=1).max() == pytest.approx(0.9)
