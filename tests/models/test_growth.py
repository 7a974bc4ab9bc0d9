import copy

import numpy as np
import pytest

from gensim_hyperbolic import PoincareModel, ReconstructionEvaluation, geometry, wordnet
from gensim_hyperbolic.core.spaces import SPACES
from gensim_hyperbolic.methods import METHODS

from .test_training import precision

PUPPIES = [("puppy", "dog.n.01"), ("small puppy", "puppy")]


@pytest.fixture
def model(mammal_model):
    return copy.deepcopy(mammal_model)


def test_new_nodes_start_below_their_parents(model):
    old = model.kv.vectors.copy()
    model.build_vocab(PUPPIES, update=True)
    assert np.array_equal(model.kv.vectors[: len(old)], old)
    assert model.kv.norm("dog.n.01") < model.kv.norm("puppy") < model.kv.norm("small puppy")
    assert model.kv.most_similar("puppy", 1)[0][0] in [*model.hierarchy.ancestors("puppy"), "small puppy"]
    assert precision(model.train()) > 0.995
    assert model.kv.closest_parent("puppy") == "dog.n.01"


@pytest.mark.parametrize(
    "pairs",
    [
        [("mammal.n.01", "vertebrate"), ("vertebrate", "animal"), ("bird", "vertebrate")],
        [("dog.n.01", "pet"), ("domestic_cat.n.01", "pet")],
        [("oak", "tree"), ("elm", "tree")],
        [("whale.n.02", "carnivore.n.01")],
    ],
    ids=["new root", "new second parent", "a tree apart", "no new node"],
)
def test_other_kinds_of_growth(model, pairs):
    model.build_vocab(pairs, update=True)
    assert precision(model.train()) > 0.98


@pytest.mark.parametrize(
    "options",
    [{"dtype": np.float32}, *({"method": method, "geometry": space} for method in METHODS for space in SPACES)],
)
def test_frozen_vectors_keep_every_bit(mammals, options, tmp_path):
    model = PoincareModel(mammals, size=10, workers=2, **options).train(2).freeze()
    old = model.kv.vectors.tobytes()
    model.build_vocab([*PUPPIES, ("cat.n.01", "pet")], update=True)
    model.save(tmp_path / "model")
    model = PoincareModel.load(tmp_path / "model")
    placed = model.kv["puppy"].copy()
    assert model.train(3).kv.vectors[:1182].tobytes() == old
    assert not np.array_equal(model.kv["puppy"], placed)
    assert model.unfreeze().train(1).kv.vectors[:1182].tobytes() != old


def test_leaves_added_to_frozen_vectors(mammals):
    inner = {parent for _, parent in mammals}
    leaves = set([key for key in mammals.nodes if key not in inner][::10])
    new = [pair for pair in mammals if pair[0] in leaves]
    model = PoincareModel([pair for pair in mammals if pair[0] not in leaves], size=10).train().freeze()
    model.build_vocab(new, update=True)
    assert ReconstructionEvaluation(new, model.train().kv).evaluate()["MAP"] > 0.97
    assert precision(model) > 0.99


def test_training_a_wholly_frozen_model_warns(model):
    with pytest.warns(UserWarning, match="all vectors are frozen"):
        model.freeze().train()


def test_training_in_pieces_is_as_good():
    verbs = wordnet.relations("change.v.01")
    whole, pieces = PoincareModel(verbs, size=3).train(20), PoincareModel(verbs, size=3)
    for _ in range(20):
        pieces.train(1)
    before = precision(whole)
    assert precision(pieces) > before - 0.01
    assert precision(whole.train(1)) > before - 0.005


@pytest.mark.parametrize("parents", ["dog.n.01", ["dog.n.01"], ["dog.n.01", "wolf.n.01"]])
def test_infer_vector_changes_nothing(model, mammal_model, parents):
    vector = model.infer_vector(parents)
    assert model.kv.most_similar(vector, 1)[0][0] in ("dog.n.01", "wolf.n.01", "canine.n.02")
    assert geometry.radius(vector) > geometry.radius(model.kv["dog.n.01"])
    assert len(model.kv) == len(model.train_data.nodes) == 1182
    assert np.array_equal(model.train(1).kv.vectors, copy.deepcopy(mammal_model).train(1).kv.vectors)


def test_infer_vector_needs_known_parents(model):
    with pytest.raises(KeyError, match="dgo"):
        model.infer_vector(["dgo"])
    with pytest.raises(ValueError, match="at least one"):
        model.infer_vector([])


def test_build_vocab_without_update_warns_that_it_resets(model):
    with pytest.warns(UserWarning, match="update=True"):
        model.build_vocab(PUPPIES)
    assert (len(model.kv), model.losses) == (1184, [])


def test_a_refused_update_loses_nothing(model, mammal_model):
    model.closure_limit = 6545
    for bad in ([("a", "b"), ("c",)], PUPPIES):
        with pytest.raises(ValueError, match=r"row 2|closure"):
            model.build_vocab(bad, update=True)
    assert model.kv.index_to_key == mammal_model.kv.index_to_key
    assert len(model.all_relations) == 6542


def test_sorted_and_extended_vectors_train_on(model, mammal_model):
    model.kv.sort_by_descending_frequency()
    model.kv["stranger"] = np.zeros(10)
    child, parent = model.all_relations[0]
    assert (model.kv.index_to_key[child], model.kv.index_to_key[parent]) == model.train_data[0]
    expected = copy.deepcopy(mammal_model).train(1).kv
    assert np.array_equal(model.train(1).kv[expected.index_to_key], expected.vectors)
