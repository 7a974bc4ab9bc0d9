"""The ancestors that the set index and the vectorizer get from vectors alone."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, wordnet
from gensim_hyperbolic.core.adjacency import Adjacency
from gensim_hyperbolic.keyedvectors.ancestry import ancestor_matrix
from gensim_hyperbolic.keyedvectors.known_links import KnownLinks, reachable

PETS = [("pug", "dog"), ("dog", "pet"), ("dog", "canine"), ("cat", "pet"), ("pet", "animal"), ("canine", "animal")]


def ancestors(kv):
    matrix = ancestor_matrix(kv, np.arange(len(kv))).toarray()
    assert matrix.diagonal().all()
    keys = kv.index_to_key
    return {key: {keys[row] for row in np.flatnonzero(flags)} - {key} for key, flags in zip(keys, matrix, strict=True)}


def exact(model):
    return {key: set(model.hierarchy.ancestors(key)) for key in model.train_data.nodes}


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=12))
def test_reachable_nodes_are_those_of_matrix_powers(pairs):
    parents = Adjacency.from_pairs(7, *np.array(pairs).T)
    expected = np.linalg.matrix_power(parents.matrix().toarray() + np.eye(7), 7) > 0
    nodes = np.array([3, 0, 3, 6])
    assert np.array_equal(reachable(parents, nodes).toarray(), expected[nodes])


@pytest.mark.parametrize("method", ["tuned", "distances"])
def test_ancestors_follow_every_change_of_the_model(method):
    model = PoincareModel(PETS, size=5, method=method).train()
    kv = model.kv
    assert ancestors(kv)["pug"] == {"dog", "pet", "canine", "animal"}
    changes = [
        lambda: model.update([*PETS, ("tabby", "cat")], retrain=True),
        lambda: model.move("pug", "cat", retrain=True),
        lambda: model.remove("pet", retrain=True),
        lambda: model.infer_vector("cat"),
        lambda: model.build_vocab([("wolf", "canine")], update=True),
        kv.sort_by_descending_frequency,
    ]
    for change in changes:
        change()
        assert ancestors(kv) == exact(model)


def test_ancestors_follow_an_update_of_one_leaf(monkeypatch):
    monkeypatch.setattr("gensim_hyperbolic.updating.part._PAIRS_FOR_A_LEAF", 1)
    monkeypatch.setattr("gensim_hyperbolic.updating.algorithm._BETWEEN_WHOLE_CHECKS", 1)
    monkeypatch.delattr("gensim_hyperbolic.updating.algorithm.Update._update_of_whole")
    pairs = list(wordnet.relations("canine.n.02"))
    model = PoincareModel(pairs, size=10).train()
    model.update([*pairs, ("labradoodle", "poodle.n.01")])
    model.move("labradoodle", "wolf.n.01")
    assert ancestors(model.kv) == exact(model)


def test_picked_and_added_keys_have_their_ancestors_after_saving(tmp_path):
    pytest.importorskip("safetensors")
    model = PoincareModel(PETS, size=5).train()
    kv = model.kv.vectors_for_all(["animal", "pug", "cat", "pet"])
    kv.add_vector("tabby", model.infer_vector("cat"))
    expected = {
        "animal": set(),
        "pet": {"animal"},
        "pug": {"pet", "animal"},
        "cat": {"pet", "animal"},
        "tabby": {"cat", "pet", "animal"},
    }
    kv.save_safetensors(tmp_path / "kv")
    assert b"canine" not in pickle.dumps(kv)
    for copy in (kv, pickle.loads(pickle.dumps(kv)), PoincareKeyedVectors.load_safetensors(tmp_path / "kv")):
        assert ancestors(copy) == expected


def test_the_geometry_stands_in_for_missing_links(tmp_path):
    model = PoincareModel(wordnet.relations("carnivore.n.01"), size=10).train()
    model.kv.save_word2vec_format(tmp_path / "kv")
    model.kv.links = None
    expected = exact(model)
    for kv in (model.kv, PoincareKeyedVectors.load_word2vec_format(tmp_path / "kv")):
        found = ancestors(kv)
        assert np.mean([found[key] == expected[key] for key in expected]) > 0.95


def test_a_network_has_no_ancestors():
    kv = PoincareModel(PETS, size=5, directed=False).train().kv
    kv.add_vector("new", kv["pug"] * 1.001)
    assert not any(ancestors(kv).values())


def test_the_norms_of_noisy_vectors_give_no_ancestors(monkeypatch):
    monkeypatch.setattr("gensim_hyperbolic.keyedvectors.ancestry._LEAST_PROBABILITY", -1)  # believe any near point
    kv = PoincareModel(PETS, size=5, method="noisy").train().kv
    kv.links = None
    assert not any(ancestors(kv).values())


@pytest.mark.parametrize("array", [[1], [1, 0], [1, 0, 2], [1, 0, -1], [1, -1, 1], [-2, 3, 0]])
def test_damaged_links_are_refused(array):
    with pytest.raises(ValueError, match="damaged"):
        KnownLinks.from_array(["a", "b"], np.array(array, np.int32))
