import importlib
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from gensim_hyperbolic import HyperbolicWord2Vec, PoincareKeyedVectors, geometry
from gensim_hyperbolic.sklearn import PoincareVectorizer

from .topics import SENTENCES

POINTS = {"near": [0.0, 0.0], "far": [np.tanh(2), 0.0], "up": [0.0, 0.5], ("a", "b"): [0.0, -0.5], 7: [-0.5, 0.0]}
RADIUS = 2 * np.arctanh(0.5)


def vectors(geometry="poincare"):
    kv = PoincareKeyedVectors(2, geometry=geometry)
    kv.add_vectors(list(POINTS), list(POINTS.values()))
    return kv


def test_a_key_gives_its_tangent_coordinates_and_a_bag_those_of_its_centroid():
    features = PoincareVectorizer(vectors()).fit_transform(["far", ["near", "far"], {"far"}, ("a", "b"), 7])
    np.testing.assert_allclose(features, [[4, 0], [2, 0], [4, 0], [0, -RADIUS], [-RADIUS, 0]], atol=1e-12)


# The checks pass random numbers, none of which is a key.
@parametrize_with_checks([PoincareVectorizer(vectors(), per_column=each, max_unknown=1) for each in (False, True)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_a_key_of_another_type_is_refused():
    with pytest.raises(ValueError, match="'7' and 7 are different keys"):
        PoincareVectorizer(vectors()).transform([["far", "7"]])


@pytest.mark.parametrize("unknown", ["ignore", "error"])
def test_old_ids_and_labels_stand_for_their_keys(unknown):
    kv = vectors()
    kv.labels["far"] = "Far away"
    kv.replacements["split"] = ("far", "up")
    transform = PoincareVectorizer(kv, unknown=unknown).transform
    np.testing.assert_array_equal(transform(["far away", "split"]), transform(["far", ["far", "up"]]))


def test_a_repeated_key_counts_each_time():
    expected = geometry.log0(geometry.centroid([POINTS["far"], POINTS["up"]], [1, 2]))
    np.testing.assert_allclose(PoincareVectorizer(vectors()).transform([["up", "far", "up"]]), [expected])


def test_euclidean_vectors_give_their_mean():
    assert PoincareVectorizer(vectors("euclidean")).transform([["up", 7]]).tolist() == [[-0.25, 0.25]]


def test_unknown_keys_are_ignored_or_refused():
    features = PoincareVectorizer(vectors(), max_unknown=1).transform([["far", "nearer"], "nearer", [], None, 0])
    np.testing.assert_allclose(features, [[4, 0]] + [[0, 0]] * 4)
    strict = PoincareVectorizer(vectors(), unknown="error")
    with pytest.raises(KeyError, match="'nearer' not present"):
        strict.transform([["far", "nearer"]])
    with pytest.raises(ValueError, match="sample 2 is an empty bag"):
        strict.transform(["far", []])


@pytest.mark.parametrize(
    ("options", "samples", "message"),
    [
        ({"unknown": "skip"}, ["far"], "unknown must be"),
        ({"max_unknown": 50}, ["far"], "max_unknown must be"),
        ({"landmarks": 0}, ["far"], "landmarks must be"),
        ({"per_column": "no"}, ["far"], "per_column must be"),
        ({"vectors": {"far": [0, 0]}}, ["far"], "vectors must be"),
        ({}, "far", "X must be a list"),
        ({}, [[["far"]]], "sample 1 is neither"),
    ],
)
def test_mistakes_are_named(options, samples, message):
    with pytest.raises(ValueError, match=message):
        PoincareVectorizer(**{"vectors": vectors()} | options).fit_transform(samples)


def test_tables_go_in_and_come_out():
    table = pd.DataFrame({"first": ["far", "up"], "second": ["near", None]}, index=[5, 9])
    step = PoincareVectorizer(vectors()).set_output(transform="pandas")
    features = clone(step).fit_transform(table)
    assert (list(features.columns), list(features.index)) == (["poincarevectorizer0", "poincarevectorizer1"], [5, 9])
    np.testing.assert_allclose(features, [[2, 0], [0, RADIUS]], atol=1e-12)
    np.testing.assert_allclose(make_column_transformer((step, "first")).fit_transform(table), [[4, 0], [0, RADIUS]])


def test_a_clone_shares_the_vectors_and_a_pickle_keeps_them():
    step = PoincareVectorizer(vectors(), unknown="error")
    assert clone(step) is not step
    assert clone(step).vectors is step.vectors
    assert clone(step).unknown == "error"
    assert np.array_equal(pickle.loads(pickle.dumps(step)).transform(["up"]), step.transform(["up"]))


def test_a_pipeline_classifies_sentences_under_cross_validation():
    model, topics = HyperbolicWord2Vec(SENTENCES, vector_size=5, sample=0), np.arange(len(SENTENCES)) % 4
    pipeline = make_pipeline(PoincareVectorizer(model), LogisticRegression())
    assert cross_val_score(pipeline, SENTENCES, topics, cv=3).min() > 0.95
    grid = {"poincarevectorizer__vectors": [vectors(), model.wv], "poincarevectorizer__max_unknown": [1]}
    assert GridSearchCV(pipeline, grid, cv=2).fit(SENTENCES, topics).best_index_ == 1


def test_without_scikit_learn_the_error_names_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "gensim_hyperbolic.sklearn")
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(ImportError, match="install the sklearn extra"):
        importlib.import_module("gensim_hyperbolic.sklearn")


def test_best_match_pooling_keeps_members_apart(mammal_model):
    vectorizer = PoincareVectorizer(mammal_model, pooling="best_match", landmarks=100)
    dog, whale, both, empty = vectorizer.transform([["pug.n.01"], ["whale.n.02"], ["whale.n.02", "pug.n.01"], []])
    names = vectorizer.get_feature_names_out().tolist()
    assert (len(names), names[0], empty.any()) == (100, "mammal.n.01", False)
    assert both.tolist() == np.maximum(dog, whale).tolist()
    assert dog[names.index("carnivore.n.01")] > 0.5 > whale[names.index("carnivore.n.01")]
