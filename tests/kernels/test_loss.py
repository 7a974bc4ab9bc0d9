import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic.core.adjacency import Adjacency
from gensim_hyperbolic.core.kernels import padded_rows
from gensim_hyperbolic.core.spaces import BALL, FLAT

from .. import reference

COUNT = 14
ROW = np.array([1, 2, 3, 4, 5], np.int32)  # of node 0, the only one that has a row
ANCESTORS = Adjacency(np.array([0] + [5] * COUNT), ROW)
NO_CHILDREN = Adjacency(np.zeros(COUNT + 1, np.int64), np.empty(0, np.int32))
DIRECT = np.array([True, False, False, True, False])
NO_RELATIVES = np.empty(0, np.int32)
NODE = np.zeros(1, np.int32)
ALL_NODES = np.arange(COUNT, dtype=np.int32)
NODE_WEIGHT = 0.7


def make_batch(kernels, points, weights=()):
    return kernels.Batch(points, ANCESTORS.starts, ROW, DIRECT, np.array(weights, np.float32), 40, 0)


def sum_gradients(kernels, batch, negatives, points, gradient, nodes=NODE, first=0):
    """Sum the gradient of these nodes' losses on the rows from `first` on, and return the sum of the losses."""
    sums = kernels.GradientSums(points, gradient, first, 1000)
    losses = np.zeros(len(nodes))
    stop = kernels.add_gradients(batch, negatives, sums, 0, nodes, losses)
    sums.add_to_members(np.array([[0, stop]]), first, len(points))
    return losses.sum()


def make_negatives(kernels, hard_negatives, candidates=COUNT, draws=16, seed=0, relatives=NO_RELATIVES):
    negatives = kernels.TreeNegatives(hard_negatives, COUNT, NO_CHILDREN, NO_CHILDREN, candidates)
    negatives.sources = np.random.default_rng(seed).choice(np.uint8(list(kernels.Source)), draws)
    negatives.relatives = relatives
    negatives.begin_pass(seed)
    return negatives


@given(
    seed=reference.seeds,
    size=st.sampled_from([2, 3, 4, 7, 10]),
    inverse_temperature=st.sampled_from([1, 2, 4, 8, 16]),
    rank_weight=st.sampled_from([0, 0.3, -2]),
    is_weighted=st.booleans(),
    space=st.sampled_from([BALL, FLAT]),
)
def test_loss_and_gradient(kernels, seed, size, inverse_temperature, rank_weight, is_weighted, space):
    vectors = reference.ball_points(seed, COUNT, size, widest=3)
    weights = [0.5, 2, 1, 0, 3] if is_weighted else []
    points = padded_rows(vectors, space.is_flat)
    batch = make_batch(kernels, points, weights)
    terms = {"rank_weight": rank_weight, "parent_weight": 0.5, "chain_weight": 0.25, "relative_weight": 0.15}
    relatives = np.full(COUNT, 10, np.int32)
    for name, value in (terms | {"inverse_temperature": inverse_temperature}).items():
        setattr(batch, name, value)
    batch.parent_scales = np.linspace(3, 4, COUNT)
    batch.node_weights = np.full(COUNT, NODE_WEIGHT)
    batch.direct_weight = 1.5
    batch.tree_parents = np.int32([1, 2, 3, -1, 5, 3] + [-1] * 8)
    terms["parent_weight"] *= 3
    entry_weights = np.where(DIRECT, 1.5, 1) * (weights or 1)
    gradient, hard_negatives = np.zeros_like(points), np.tile(np.arange(6, 10, dtype=np.int32), (COUNT, 1))
    negatives = make_negatives(kernels, hard_negatives, seed=seed, relatives=relatives)
    loss = sum_gradients(kernels, batch, negatives, points, gradient)
    members = batch.last_members()
    assert members[5] == 10

    def expected(at):
        away = reference.distances(at[0], at[members], space.is_flat)
        away = np.arccosh(1 + 2 * away**2) if space.is_flat else away
        return reference.node_loss(away, DIRECT, entry_weights, inverse_temperature, **terms, below_next=[0, 1, 3])

    assert loss / NODE_WEIGHT == pytest.approx(expected(vectors), rel=1e-6)
    euclidean = gradient[:, :size] + (not space.is_flat) * 2 * gradient[:, -1:] * points[:, -1:] * vectors
    slopes = reference.finite_differences(expected, vectors) / inverse_temperature
    np.testing.assert_allclose(euclidean / NODE_WEIGHT, slopes, rtol=1e-4, atol=1e-5)


@given(seed=reference.seeds, candidates=st.integers(6, COUNT), draws=st.integers(1, 30), slots=st.integers(1, 5))
def test_negatives_are_distinct_visible_strangers_and_the_nearest_are_kept(kernels, seed, candidates, draws, slots):
    vectors = reference.ball_points(seed, COUNT, 3)
    points = padded_rows(vectors, is_flat=False)
    batch = make_batch(kernels, points)
    hard_negatives = np.random.default_rng(seed).integers(COUNT, size=(COUNT, slots)).astype(np.int32)
    remembered = {node for node in hard_negatives[0] if 5 < node < candidates}
    drawn = make_negatives(kernels, hard_negatives, candidates, draws, seed)
    sum_gradients(kernels, batch, drawn, points, np.zeros_like(points))
    assert list(batch.last_members()[:5]) == list(ROW)
    negatives = batch.last_members()[5:]
    assert len(set(negatives)) == len(negatives)
    assert remembered <= set(negatives) <= set(range(6, candidates))
    nearest = negatives[np.argsort(reference.distances(vectors[0], vectors[negatives]))[:slots]]
    assert set(hard_negatives[0]) - {0} == set(nearest)


def test_rows_before_the_first_that_moves_get_no_gradient(kernels):
    points, gradients = padded_rows(reference.ball_points(0, COUNT, 3), is_flat=False), np.zeros((2, COUNT, 4))
    for gradient, first in zip(gradients, (0, 4), strict=True):
        negatives = make_negatives(kernels, np.full((COUNT, 2), 7, np.int32))
        sum_gradients(kernels, make_batch(kernels, points), negatives, points, gradient, first=first)
    assert gradients[0, :4].all()
    assert not gradients[1, :4].any()
    assert np.array_equal(*gradients[:, 4:])


@given(seed=reference.seeds, node_cut=st.integers(0, COUNT - 1), row_cut=st.integers(0, COUNT))
def test_any_division_of_a_pass_gives_the_bits_of_the_whole(kernels, seed, node_cut, row_cut):
    points = padded_rows(reference.ball_points(seed, COUNT, 5, widest=3), is_flat=False)
    chain = Adjacency.from_pairs(COUNT, *np.tril_indices(COUNT, -1))
    ancestors = chain.where(chain.targets >= chain.sources - 2)
    direct = ancestors.targets == ancestors.sources - 1
    nodes = ALL_NODES[1:]
    first_hard_negatives = np.random.default_rng(seed).integers(COUNT, size=(COUNT, 3)).astype(np.int32)

    def new_batch():
        return kernels.Batch(points, ancestors.starts, ancestors.targets, direct, np.empty(0, np.float32), 40, 1e-3)

    whole = np.zeros_like(points)
    whole_hard_negatives = first_hard_negatives.copy()
    sum_gradients(kernels, new_batch(), make_negatives(kernels, whole_hard_negatives, seed=seed), points, whole, nodes)

    divided = np.zeros_like(points)
    hard_negatives = first_hard_negatives.copy()
    negatives = make_negatives(kernels, hard_negatives, seed=seed)
    sums = kernels.GradientSums(points, divided, 0, 1000)
    losses = np.zeros(COUNT)
    later_stop = kernels.add_gradients(new_batch(), negatives, sums, 500, nodes[node_cut:], losses)
    earlier_stop = kernels.add_gradients(new_batch(), negatives, sums, 0, nodes[:node_cut], losses)
    runs = np.array([[0, earlier_stop], [500, later_stop]])
    sums.add_to_members(runs, row_cut, COUNT)
    sums.add_to_members(runs, 0, row_cut)
    assert whole.any()
    assert np.array_equal(divided, whole)
    assert np.array_equal(hard_negatives, whole_hard_negatives)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("ANY_NODE", set(range(6, COUNT))),
        ("CHILD", {6}),
        ("SIBLING", {7}),
        ("BRANCH_OF_ANCESTOR", {8}),
        ("BRANCH_OF_NEGATIVE", {9}),
        ("NEGATIVE_OF_NEGATIVE", {10}),
        ("NEGATIVE_OF_ANCESTOR", {11, 12}),
    ],
)
def test_each_source_of_negatives_draws_what_it_names(kernels, source, expected):
    """Node 0 has the parent 1, the further ancestors 2 to 5, and the hard negative 13."""
    children = Adjacency.from_pairs(COUNT, np.array([0, 1, 2, 13]), np.array([6, 7, 8, 9]))
    branches = children.where(children.targets >= 8)
    hard_negatives = np.full((COUNT, 1), 11, np.int32)
    hard_negatives[[0, 1, 13], 0] = 13, 12, 10
    points = padded_rows(reference.ball_points(0, COUNT, 3), is_flat=False)
    batch = kernels.Batch(points, ANCESTORS.starts, ROW, DIRECT, np.empty(0, np.float32), 300, 0)
    negatives = kernels.TreeNegatives(hard_negatives, COUNT, children, branches, COUNT)
    negatives.sources = np.uint8([kernels.Source[source]] * 200)
    negatives.begin_pass(0)
    sum_gradients(kernels, batch, negatives, points, np.zeros_like(points))
    assert set(batch.last_members()[5:]) == expected | {13}


@pytest.mark.parametrize("space", [BALL, FLAT])
def test_coinciding_and_very_distant_points_give_finite_results(kernels, space):
    vectors = np.zeros((COUNT, 2))
    vectors[:3, 0], vectors[3:8, 0] = (1e30, -1e30) if space.is_flat else (1 - 1e-14, 1e-14 - 1)
    points = padded_rows(vectors, space.is_flat)
    batch = make_batch(kernels, points)
    batch.inverse_temperature = 16
    batch.parent_weight = 1
    gradient = np.zeros_like(points)
    negatives = make_negatives(kernels, np.full((COUNT, 2), 7, np.int32))
    assert np.isfinite(sum_gradients(kernels, batch, negatives, points, gradient))
    assert np.isfinite(gradient).all()


@given(
    seed=reference.seeds,
    size=st.sampled_from([2, 5]),
    space=st.sampled_from([BALL, FLAT]),
    first_free=st.sampled_from([0, 3]),
)
def test_sgd_steps_against_the_riemannian_gradient(kernels, seed, size, space, first_free):
    vectors, rate = reference.ball_points(seed, COUNT, size, widest=3), 1e-3
    points = padded_rows(vectors, space.is_flat)
    batch = make_batch(kernels, points)
    batch.squared_euclidean = space.is_flat
    loss = kernels.sgd_steps(batch, points, NODE, first_free, ALL_NODES, 8, rate, 1 - 1e-5, seed)
    members = batch.last_members()

    def expected(at):
        away = reference.distances(at[0], at[members], space.is_flat) ** (2 if space.is_flat else 1)
        return reference.node_loss(away, DIRECT, np.ones(5))

    assert loss == pytest.approx(expected(vectors), rel=1e-6, abs=1e-12)
    metric = 1 if space.is_flat else (1 - (vectors**2).sum(1, keepdims=True)) ** 2 / 4
    step = -metric * reference.finite_differences(expected, vectors)
    step[:first_free] = 0
    np.testing.assert_allclose((points[:, :size] - vectors) / rate, step, rtol=1e-4, atol=5e-3)
    np.testing.assert_allclose(points[:, -1], padded_rows(points[:, :size], space.is_flat)[:, -1])


def test_sgd_draws_a_stranger_as_often_as_it_is_listed(kernels):
    points = padded_rows(reference.ball_points(0, COUNT, 3), is_flat=False)
    batch = make_batch(kernels, points)
    candidates = np.int32([0, 1, 7, 9, 9, 9])  # the node itself, an ancestor, and two strangers
    negatives = []
    for seed in range(2000):
        kernels.sgd_steps(batch, points, NODE, 0, candidates, 1, 0, 1 - 1e-5, seed)
        negatives.extend(batch.last_members()[len(ROW) :])
    expected = np.zeros(COUNT)
    expected[7] = 1 / 6
    expected[9] = 3 / 6
    assert set(negatives) == {7, 9}
    np.testing.assert_allclose(np.bincount(negatives, minlength=COUNT) / 2000, expected, atol=0.04)


def test_sgd_keeps_points_within_the_rim_at_any_rate(kernels):
    points = padded_rows(reference.ball_points(0, COUNT, 3, widest=2.5), is_flat=False)
    batch = make_batch(kernels, points)
    for seed in range(200):
        kernels.sgd_steps(batch, points, NODE, 0, ALL_NODES, 8, 1e9, 0.9, seed)
    assert np.linalg.norm(points[:, :3], axis=1).max() == pytest.approx(0.9)
