import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic import PoincareModel, Relations, wordnet
from gensim_hyperbolic.methods import METHODS
from gensim_hyperbolic.training.state import State

from .. import reference
from ..compatibility import kinds


def reweigh(model):
    model.train_data.weights[::2] = 9


CHANGES = {
    "closure": lambda model: setattr(model, "closure", False),
    "directed": lambda model: setattr(model, "directed", False),
    "method": lambda model: setattr(model, "method", "published"),
    "epsilon": lambda model: setattr(model, "epsilon", 0.1),
    "fewer pairs": lambda model: setattr(model, "train_data", kinds.TREE[:1:-1]),
    "no weights": lambda model: setattr(model.train_data, "weights", None),
    "weights in place": reweigh,
    "vectors": lambda model: setattr(model, "kv", kinds.graph().kv),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_model_and_its_saved_copy_train_alike_after_a_change(change, tmp_path):
    model, unchanged = kinds.labelled(), kinds.labelled()
    assert model.hierarchy.ancestors("owl") == ["bird", "animal"]
    CHANGES[change](model)
    model.save(tmp_path / "model")
    loaded = PoincareModel.load(tmp_path / "model")
    assert kinds.answers(model.train(2)) == kinds.answers(loaded.train(2))
    assert not np.array_equal(model.kv.vectors, unchanged.train(2).kv.vectors)


def test_a_lowered_limit_refuses_the_model_as_it_would_its_saved_copy():
    model = kinds.graph().train(1)
    model.closure_limit = 12
    with pytest.raises(ValueError, match="more than 12 pairs"):
        model.train(1)


def test_labels_are_held_once():
    model = kinds.labelled()
    model.kv.labels["dog"] = "Hound"
    model.build_vocab(kinds.GROWTH, update=True)
    assert model.train_data.labels is model.kv.labels
    assert model.kv.labels["dog"] == "Hound"


def test_rows_follow_the_vectors_when_those_are_sorted():
    model = kinds.graph()
    assert model.node_relations[0] == {1}
    model.kv.sort_by_descending_frequency()
    keys = model.kv.index_to_key
    assert [(keys[child], keys[parent]) for child, parent in model.all_relations] == kinds.TREE
    assert model.node_relations[keys.index("pug")] == {keys.index("dog")}


def test_a_model_without_its_pairs_answers_and_says_why_it_cannot_train():
    model = kinds.graph().train(1)
    model.train_data = None
    assert model.kv.is_a("pug", "dog") > 0.5
    with pytest.raises(ValueError, match="train_data was removed"):
        model.train()
    model.train_data = kinds.TREE
    assert len(model.train(1).losses) == 2


def test_a_copy_has_its_own_arguments_and_progress():
    model = kinds.graph().train(1)
    twin = copy.copy(model).freeze()
    twin.alpha = 1
    assert np.array_equal(model.train(1).kv.vectors, kinds.graph().train(1).train(1).kv.vectors)


@given(
    old=st.permutations(range(8)),
    new=st.lists(st.integers(0, 11), unique=True),
    only_adds=st.booleans(),
    seed=reference.seeds,
)
def test_reindexed_rows_follow_their_keys(old, new, only_adds, seed):
    new = list(dict.fromkeys(old + new)) if only_adds else new
    random, no_pairs = np.random.default_rng(seed), np.empty((0, 2))
    frozen, numbers, nodes = random.random(8) < 0.5, random.random((8, 2)), random.integers(8, size=(8, 3))
    state = State(None, Relations(old, no_pairs), frozen, {"numbers": numbers, "nodes": nodes})
    moved = State.from_fields(**state.reindexed(Relations(new, no_pairs)).to_fields())
    assert moved.nodes == new
    for row, key in enumerate(new):
        found = (
            moved.frozen[row],
            list(moved.optimiser["numbers"][row]),
            [new[at] for at in moved.optimiser["nodes"][row]],
        )
        if key in old:
            was = old.index(key)
            assert found == (frozen[was], list(numbers[was]), [old[at] if old[at] in new else key for at in nodes[was]])
        else:
            assert found == (False, [0, 0], [key] * 3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("root", ["mammal.n.01", "physical_entity.n.01"], ids=["all upper nodes", "with low nodes"])
def test_any_set_of_nodes_can_be_frozen(method, root):
    model = PoincareModel(wordnet.relations(root), size=5, method=method, burn_in=0, workers=2)
    model._state.frozen = frozen = np.random.default_rng(0).random(len(model.kv)) < 0.3
    before = model.kv.vectors.copy()
    has_moved = (model.train(1).kv.vectors != before).any(axis=1)
    assert not has_moved[frozen].any()
    assert has_moved[~frozen].mean() > 0.99
