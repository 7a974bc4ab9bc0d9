import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from gensim_hyperbolic import DistortionEvaluation, Relations, read_relations, wordnet
from gensim_hyperbolic.keyedvectors import from_arrays

from .. import reference

CHAIN = [("b", "a"), ("c", "b")]


def on_a_line(*places):
    return from_arrays("abcde"[: len(places)], np.array(places, float)[:, None], "euclidean")


def test_a_worked_example():
    kv = on_a_line(0, 2, 3)
    kv.scale = 2
    expected = {"distortion": (0 + 0.5 + 0.25) / 3, "nearest": 1, "scale": 2, "sources": 3}
    assert DistortionEvaluation(CHAIN, kv).evaluate() == pytest.approx(expected)
    assert DistortionEvaluation([*CHAIN, ("c", "a")], kv).evaluate() == pytest.approx(expected)  # it is implied
    assert DistortionEvaluation([*CHAIN, ("c", "a")], kv, closure=False).evaluate()["distortion"] == pytest.approx(
        1 / 3
    )
    assert DistortionEvaluation(CHAIN, kv, among=["a", "c"]).evaluate()["distortion"] == pytest.approx(0.25)


@given(st.integers(0, 10**6), st.booleans(), st.booleans())
def test_the_scores_are_those_of_all_pairs_at_the_best_scale(seed, has_lengths, flat):
    random, count = np.random.default_rng(seed), 14
    pairs = np.argwhere(np.tril(random.random((count, count)) < 0.15, -1) | np.eye(count, k=-13, dtype=bool))
    relations, links = Relations(list(range(count)), pairs), np.zeros((count, count))
    relations.lengths = random.uniform(1, 9, len(pairs)) if has_lengths else None
    links[tuple(pairs.T)] = relations.lengths if has_lengths else 1
    points = reference.ball_points(seed, count, 3)
    paths = shortest_path(links, directed=False) + np.diag(np.full(count, np.inf))
    distances = np.array([reference.distances(point, points, flat) for point in points])
    ratios, shares = (distances / paths)[np.isfinite(paths)], []
    for own, found in zip(paths, distances, strict=True):
        if len(joined := np.flatnonzero(np.isfinite(own))):
            is_nearest = own == own.min()
            shares.append(is_nearest[joined[np.argsort(found[joined])][: is_nearest.sum()]].mean())
    kv = from_arrays(range(count - 1, -1, -1), points[::-1], "euclidean" if flat else "poincare")
    scores = DistortionEvaluation(relations, kv, directed=False).evaluate()
    assert scores["distortion"] == pytest.approx(min(abs(ratios / scale - 1).mean() for scale in ratios), abs=1e-7)
    assert (scores["nearest"], scores["sources"]) == pytest.approx((np.mean(shares), len(shares)))


def test_points_that_all_coincide_score_worst():
    scores = DistortionEvaluation([*CHAIN, ("d", "c"), ("e", "d")], on_a_line(0, 0, 0, 0, 0)).evaluate()
    assert (scores["distortion"], scores["nearest"]) == (1, 0)


def test_pairs_at_no_distance_or_with_no_path_are_not_scored():
    relations = read_relations([*CHAIN, ("e", "d")])
    relations.lengths = np.array([0, 2, 1.0])
    assert DistortionEvaluation(relations, on_a_line(0, 0, 4, 1, 3)).evaluate()["distortion"] == pytest.approx(0)
    for among in (["a", "b"], ["a", "d"], []):
        with pytest.raises(ValueError, match="nothing to score"):
            DistortionEvaluation(relations, on_a_line(0, 0, 4, 1, 3), among=among).evaluate()


def test_samples_executors_and_direct_links_agree(mammals, mammal_model):
    evaluation = DistortionEvaluation(mammals, mammal_model.kv, workers=3)
    sampled = evaluation.evaluate(200)
    assert sampled["sources"] == 200
    assert sampled["distortion"] == pytest.approx(evaluation.evaluate()["distortion"], rel=0.1)
    with ThreadPoolExecutor(2) as executor:
        assert pickle.loads(pickle.dumps(evaluation)).evaluate(200, executor=executor) == sampled
    direct = DistortionEvaluation(wordnet.relations("mammal.n.01", closure=False), mammal_model.kv).evaluate()
    assert direct == pytest.approx(evaluation.evaluate())


def test_senseless_input_is_named():
    with pytest.raises(KeyError, match="'c'"):
        DistortionEvaluation(CHAIN, on_a_line(0, 1))
    with pytest.raises(ValueError, match="among holds 1 keys"):
        DistortionEvaluation(CHAIN, on_a_line(0, 1, 2, 3), among=["a", "d"])
    with pytest.raises(ValueError, match="max_n"):
        DistortionEvaluation(CHAIN, on_a_line(0, 1, 2)).evaluate(0)
    with pytest.raises(ValueError, match="'b' is not finite"):
        DistortionEvaluation(CHAIN, on_a_line(0, np.nan, 2)).evaluate()
    with pytest.raises(ValueError, match="no relations"):
        DistortionEvaluation([], on_a_line(0))
