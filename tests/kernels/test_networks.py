from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic.core.adjacency import Adjacency
from gensim_hyperbolic.core.graph import build_graph
from gensim_hyperbolic.core.kernels import padded_rows
from gensim_hyperbolic.core.relations import Relations
from gensim_hyperbolic.core.sides import nodes_by_side
from gensim_hyperbolic.core.spaces import BALL, FLAT
from gensim_hyperbolic.methods.tuned.networks.likely_edges import find_likely_edges
from gensim_hyperbolic.methods.tuned.networks.network_recipe import NetworkRecipe

from .. import reference

COUNT = 20
NODE = np.zeros(1, np.int32)
NODE_WEIGHT = 0.7
NEIGHBOURS = [1, 2, 3, 4]  # of node 0
EDGE_WEIGHTS = [0.5, 2, 1, 0.25]
LIKELY = [7, 5, 6]
LIKELY_WEIGHTS = [3, 1, 0.5]
ONE_POOL = (Adjacency.from_pairs(1, np.zeros(COUNT, int), np.arange(COUNT)), np.zeros(COUNT, np.int32))


def undirected(pairs, count=COUNT):
    return build_graph(Relations(list(range(count)), np.array(pairs)), directed=False)


EDGES = undirected([(0, other) for other in NEIGHBOURS] + [(1, 8), (2, 9), (5, 10)]).given


def make_batch(kernels, points, edges=EDGES, most_neighbours=10, likely=LIKELY, **terms):
    edge_weights = np.resize(np.array(EDGE_WEIGHTS), len(edges.targets))
    likely_edges = Adjacency(np.array([0] + [len(likely)] * COUNT), np.int32(likely))
    node_weights = np.full(COUNT, NODE_WEIGHT)
    batch = kernels.NetworkBatch(
        points, edges, edge_weights, likely_edges, np.array(LIKELY_WEIGHTS), node_weights, most_neighbours, 300, 0
    )
    usual_terms = {"power": 2, "soft_weight": 1.3, "soft_scale": 1.5, "sharp_weight": 0.8}
    for name, value in (usual_terms | terms).items():
        setattr(batch, name, value)
    return batch


def add_gradients(kernels, batch, points, gradient, hard_negatives, pools=ONE_POOL, near=4, uniform=8, seed=0):
    negatives = kernels.NetworkNegatives(hard_negatives, *pools, near, uniform)
    negatives.begin_pass(seed)
    sums = kernels.GradientSums(points, gradient, 0, 300)
    losses = np.zeros(1)
    stop = kernels.add_network_gradients(batch, negatives, sums, 0, NODE, losses)
    sums.add_to_members(np.array([[0, stop]]), 0, COUNT)
    return losses[0]


def node_loss(away, stops, power, rank_weight):
    """One node's loss with the terms of `make_batch`, from the distances to its members."""
    neighbours_stop, _, uniform_start, repeats_start = stops
    soft = np.exp(-2 * away)
    sharp = soft[:repeats_start] ** power
    loss = 0
    for place, weight in enumerate(NODE_WEIGHT * np.array(EDGE_WEIGHTS)):
        loss += 1.3 * weight * np.log1p(1.5 * soft[uniform_start:].sum() / soft[place]) / 2
        nearer = np.sum(sharp[neighbours_stop:] > sharp[place])
        factor = 1 + rank_weight * nearer if rank_weight > 0 else 1 / (1 - rank_weight * nearer)
        rivals = sharp[neighbours_stop:].sum()
        loss += 0.8 * weight * factor * np.log1p(rivals / sharp[place]) / (2 * power)
    for place, weight in enumerate(LIKELY_WEIGHTS, start=neighbours_stop):
        loss += weight * np.log1p(sharp[place + 1 :].sum() / sharp[place]) / (2 * power)
    return loss


@given(
    seed=reference.seeds,
    size=st.sampled_from([2, 3, 4, 7, 10]),
    power=st.sampled_from([1, 2, 4, 8]),
    rank_weight=st.sampled_from([0, 0.3, -2]),
    space=st.sampled_from([BALL, FLAT]),
)
def test_loss_and_gradient(kernels, seed, size, power, rank_weight, space):
    vectors = reference.ball_points(seed, COUNT, size, widest=3)
    points = padded_rows(vectors, space.is_flat)
    batch = make_batch(kernels, points, power=power, rank_weight=rank_weight)
    gradient = np.zeros_like(points)
    loss = add_gradients(kernels, batch, points, gradient, np.tile(np.int32([11, 12]), (COUNT, 1)), seed=seed)
    members = batch.last_members()
    assert members[:9].tolist() == [*NEIGHBOURS, *LIKELY, 11, 12]

    def expected(at):
        away = reference.distances(at[0], at[members], space.is_flat)
        away = np.arccosh(1 + 2 * away**2) if space.is_flat else away
        return node_loss(away, batch.last_stops(), power, rank_weight)

    assert loss == pytest.approx(expected(vectors), rel=1e-6)
    euclidean = gradient[:, :size] + (not space.is_flat) * 2 * gradient[:, -1:] * points[:, -1:] * vectors
    np.testing.assert_allclose(euclidean, reference.finite_differences(expected, vectors), rtol=1e-4, atol=1e-5)


@given(seed=reference.seeds, slots=st.integers(1, 5), most_neighbours=st.integers(1, 4))
def test_negatives_are_distinct_strangers_and_the_nearest_are_kept(kernels, seed, slots, most_neighbours):
    vectors = reference.ball_points(seed, COUNT, 3)
    points = padded_rows(vectors, is_flat=False)
    batch = make_batch(kernels, points, most_neighbours=most_neighbours)
    hard_negatives = np.random.default_rng(seed).integers(COUNT, size=(COUNT, slots)).astype(np.int32)
    add_gradients(kernels, batch, points, np.zeros_like(points), hard_negatives, uniform=30, seed=seed)
    _, likely_stop, _, repeats_start = batch.last_stops()
    members = batch.last_members()
    negatives = members[likely_stop:repeats_start]
    assert len(set(negatives)) == len(negatives)
    assert set(negatives) <= set(range(8, COUNT))
    assert set(members[repeats_start:]) <= {*NEIGHBOURS, *LIKELY, *negatives}
    nearest = negatives[np.argsort(reference.distances(vectors[0], vectors[negatives]))[:slots]]
    assert set(hard_negatives[0]) - {0} == set(nearest)


def test_a_hub_meets_each_of_its_neighbours_equally_often(kernels):
    points = padded_rows(reference.ball_points(0, COUNT, 3), is_flat=False)
    star = undirected([(0, leaf) for leaf in range(1, 12)]).given
    batch = make_batch(kernels, points, star, most_neighbours=4, likely=[])
    counts = np.zeros(COUNT)
    for seed in range(2000):
        add_gradients(kernels, batch, points, np.zeros_like(points), np.zeros((COUNT, 1), np.int32), seed=seed)
        met = batch.last_members()[:4]
        assert len(set(met)) == 4
        counts[met] += 1
    np.testing.assert_allclose(counts[1:12], 2000 * 4 / 11, rtol=0.1)


def test_with_two_sides_every_member_is_of_the_other_side(kernels):
    graph = undirected([(user, 8 + (3 * user + step) % 12) for user in range(8) for step in range(4)])
    pools = (nodes_by_side(graph.sides), (~graph.sides).astype(np.int32))
    points = padded_rows(reference.ball_points(0, COUNT, 3), is_flat=False)
    batch = make_batch(kernels, points, graph.given, likely=[])
    hard_negatives = np.arange(COUNT, dtype=np.int32)[:, None].copy()
    add_gradients(kernels, batch, points, np.zeros_like(points), hard_negatives, pools, near=100, uniform=100)
    _, likely_stop, uniform_start, _ = batch.last_stops()
    assert likely_stop < uniform_start
    assert set(batch.last_members()) == set(range(8, COUNT))


@pytest.mark.parametrize("space", [BALL, FLAT])
def test_coinciding_and_very_distant_points_give_finite_results(kernels, space):
    vectors = np.zeros((COUNT, 2))
    vectors[:3, 0] = 1e30 if space.is_flat else 1 - 1e-14
    vectors[3:8, 0] = -vectors[0, 0]
    points = padded_rows(vectors, space.is_flat)
    gradient = np.zeros_like(points)
    batch = make_batch(kernels, points, power=8)
    assert np.isfinite(add_gradients(kernels, batch, points, gradient, np.full((COUNT, 2), 9, np.int32)))
    assert np.isfinite(gradient).all()


@given(pairs=reference.edge_lists, is_two_sided=st.booleans(), peers=st.sampled_from([1, 3, 20]))
def test_likely_edges_have_the_most_votes(kernels, pairs, is_two_sided, peers):
    if is_two_sided:
        pairs = [(first, 10 + second) for first, second in pairs]
    edges = undirected(pairs).given
    linked = edges.matrix().toarray()
    degrees = np.maximum(1, linked.sum(axis=1))
    recipe = replace(NetworkRecipe(), likely_edges=3, peers=peers)
    nodes = np.flatnonzero(edges.lengths).astype(np.int32)
    likely, scores, supports = find_likely_edges(edges, nodes, is_two_sided, recipe, workers=1)

    for node in nodes:
        first_votes = sum(linked[voter] * (1 / degrees[voter] ** recipe.vote_power) for voter in edges[node])
        first_votes[node] = 0
        np.testing.assert_allclose(supports[edges.sources == node], first_votes[edges[node]])
        peer_scores = first_votes * degrees**1e-3
        peer_scores[np.argsort(-peer_scores, kind="stable")[peers:]] = 0
        votes = recipe.peer_weight * (peer_scores / degrees) @ linked + (not is_two_sided) * first_votes
        expected = votes * degrees**1e-3
        expected[[node, *edges[node]]] = 0
        best = -np.sort(-expected[expected > 0])[:3]
        np.testing.assert_allclose(expected[likely[node]], best)
        np.testing.assert_allclose(scores[likely.sources == node], best)
