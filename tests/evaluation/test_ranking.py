import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic import LinkPredictionEvaluation, PoincareKeyedVectors, ReconstructionEvaluation

from .. import reference

acyclic_lists = reference.edge_lists.map(lambda pairs: [(max(pair), min(pair)) for pair in pairs])


def vectors_of(points, geometry="poincare"):
    kv = PoincareKeyedVectors(len(points[0]), geometry=geometry)
    kv.add_vectors(range(len(points)), points)
    return kv


def on_a_line(*places):
    return vectors_of([[place, 0] for place in places], "euclidean")


def test_the_rule_by_example():
    scores = ReconstructionEvaluation([(0, 1), (0, 3)], on_a_line(0, 1, 2, 3, 4)).evaluate()
    assert scores == {"mean_rank": 1.5, "MAP": pytest.approx((1 + 2 / 3) / 2)}
    ranks = ReconstructionEvaluation.get_positive_relation_ranks_and_avg_prec(np.array([3, 2, 1, 4]), [0, 2])
    assert ranks == ([2, 1], pytest.approx(scores["MAP"]))


def test_a_perfect_embedding_scores_one():
    assert ReconstructionEvaluation([(0, 1), (2, 1)], on_a_line(-1, 0, 1)).evaluate() == {"mean_rank": 1, "MAP": 1}


def test_ties_count_against_and_nan_is_an_error():
    kv = vectors_of(np.zeros((5, 2)))
    assert ReconstructionEvaluation([(1, 0)], kv).evaluate() == {"mean_rank": 4, "MAP": 0.25}
    kv.vectors[3] = np.nan
    with pytest.raises(ValueError, match="vector of 3"):
        ReconstructionEvaluation([(1, 0)], kv).evaluate()


@given(pairs=acyclic_lists, seed=reference.seeds, closure=st.booleans(), directed=st.booleans())
def test_reconstruction_against_the_reference(pairs, seed, closure, directed):
    points, targets = reference.ball_points(seed, 12, 3), np.zeros((12, 12), bool)
    targets[tuple(np.transpose(pairs))] = True
    np.fill_diagonal(targets, False)
    targets = targets | targets.T if not directed else reference.closure(12, pairs) if closure else targets
    evaluation = ReconstructionEvaluation(pairs, vectors_of(points), closure=closure, directed=directed)
    assert evaluation.evaluate_mean_rank_and_map() == pytest.approx(reference.scores(points, targets))


def test_a_sample_is_fixed_and_near_the_whole(mammals):
    kv = PoincareKeyedVectors(2)
    kv.add_vectors(mammals.nodes, reference.ball_points(0, 1182, 2))
    evaluation = ReconstructionEvaluation(mammals, kv)
    assert evaluation.evaluate(400) == evaluation.evaluate(400) != evaluation.evaluate() == evaluation.evaluate(10**6)
    assert evaluation.evaluate(400)["mean_rank"] == pytest.approx(evaluation.evaluate()["mean_rank"], rel=0.1)


def test_bad_input(mammal_model):
    with pytest.raises(KeyError, match="unicorn"):
        ReconstructionEvaluation([("unicorn", "mammal.n.01")], mammal_model.kv)
    with pytest.raises(ValueError, match=r"model\.kv"):
        ReconstructionEvaluation(mammal_model.train_data, mammal_model)
    with pytest.raises(ValueError, match="no relations"):
        ReconstructionEvaluation([], mammal_model.kv)


def test_link_prediction_scores_implied_pairs_apart_and_counts_the_unseen():
    points = reference.ball_points(3, 12, 2)
    train, held_out = [(3, 2), (2, 1), (1, 0), (4, 0)], [(3, 1), (4, 2), (3, 2), (99, 0)]
    scores = LinkPredictionEvaluation(train, held_out, vectors_of(points)).evaluate()
    known, targets = reference.closure(12, train + held_out[:2]), np.zeros((12, 12), bool)
    targets[4, 2] = True
    assert (scores["mean_rank_not_implied"], scores["MAP_not_implied"]) == reference.scores(points, targets, known)
    targets[3, 1] = True
    assert (scores["mean_rank"], scores["MAP"]) == reference.scores(points, targets, known)
    assert [scores[name] for name in ("pairs", "implied_share", "unseen_nodes", "unseen_pairs")] == [2, 0.5, 1, 1]


def test_a_reversed_training_edge_is_not_scored():
    with pytest.raises(ValueError, match="no held-out pair"):
        LinkPredictionEvaluation([(0, 1)], [(1, 0)], on_a_line(0, 1, 2), directed=False)


def test_the_split_of_a_hierarchy(mammals):
    train, held_out = LinkPredictionEvaluation.split([*mammals, *mammals], seed=1)
    inner = {parent for _, parent in mammals}
    eligible = {(child, parent) for child, parent in mammals if child in inner and parent != "mammal.n.01"}
    assert set(held_out) < eligible
    assert len(held_out) == pytest.approx(len(eligible) / 10, abs=1)
    assert sorted([*train, *held_out]) == sorted(mammals)
    assert list(LinkPredictionEvaluation.split([*mammals], seed=1)[1]) == list(held_out)
    assert set(LinkPredictionEvaluation.split([*mammals], seed=2)[1]) != set(held_out)


@given(pairs=reference.edge_lists, seed=reference.seeds)
def test_the_split_of_a_network_cannot_leak(pairs, seed):
    pairs = pairs + list(itertools.combinations("abcde", 2))  # so that there is an edge to spare
    parts = LinkPredictionEvaluation.split(pairs + [pair[::-1] for pair in pairs], 0.3, seed, directed=False)
    edges = [frozenset(pair) for part in parts for pair in part]
    assert len(edges) == len(set(edges))
    assert set(edges) == {frozenset(pair) for pair in pairs if pair[0] != pair[1]}
    assert set(parts[0].nodes) == set().union(*edges)
