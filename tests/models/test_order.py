"""The vectors put each node below its parent, however deep it lies and however long they train."""

import pickle

import numpy as np
import pytest
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, wordnet

from .test_training import precision

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def chain(links, leaves=0):
    spine = [(node + 1, node) for node in range(links)]
    return spine + [(f"{node}.{leaf}", node) for node in range(links) for leaf in range(leaves)]


def share_of_parents_found(model):
    children = [key for key in model.kv.index_to_key if model.hierarchy.parents(key)]
    return np.mean([model.kv.closest_parent(child) in model.hierarchy.parents(child) for child in children])


@pytest.mark.parametrize("size", [10, 50])
@pytest.mark.parametrize("leaves", [0, 2])
@pytest.mark.parametrize("links", [10, 20, 50])
def test_a_chain_keeps_its_order(links, leaves, size):
    model = PoincareModel(chain(links, leaves), size=size).train()
    assert share_of_parents_found(model) >= 0.98
    assert precision(model) >= 0.99


def test_a_chain_of_diamonds_keeps_its_order():
    pairs = [link for top in range(0, 48, 3) for side in (1, 2) for link in ((top + side, top), (top + 3, top + side))]
    model = PoincareModel(pairs, directed=True).train()
    assert share_of_parents_found(model) >= 0.95
    assert precision(model) >= 0.99


def test_a_chain_below_a_real_hierarchy_keeps_its_order():
    pairs = [*wordnet.relations("carnivore.n.01"), (0, "dog.n.01"), *chain(45)]
    kv = PoincareModel(pairs, size=10).train().kv
    assert sum(kv.closest_parent(node + 1) == node for node in range(45)) >= 43


@pytest.mark.parametrize(("links", "options"), [(300, {"size": 10}), (50, {"size": 3}), (90, {"dtype": np.float32})])
def test_past_the_limit_the_closest_parent_is_right_or_refused(links, options):
    kv = pickle.loads(pickle.dumps(PoincareModel(chain(links), **options).train().kv))
    refused = []
    for node in range(1, links + 1):
        try:
            assert kv.closest_parent(node) == node - 1
        except ValueError:
            refused.append(node)
    for query in (kv.ancestors, kv.likely_parents):
        with pytest.raises(ValueError, match=r"cannot tell its parent.*model\.hierarchy"):
            query(refused[0])
    assert kv.is_a(refused[0], refused[0] - 1) > 0.5


def test_safetensors_keep_the_refusals(tmp_path):
    pytest.importorskip("safetensors")
    PoincareModel(chain(150), size=10).train().kv.save_safetensors(tmp_path / "kv")
    with pytest.raises(ValueError, match="cannot tell its parent"):
        PoincareKeyedVectors.load_safetensors(tmp_path / "kv").ancestors(150)


def test_a_deep_chain_that_is_in_order_is_not_refused():
    with pytest.warns(UserWarning, match="fit poorly"):
        kv = PoincareModel(chain(100), size=2).train().kv
    assert kv.ancestors(100) == list(range(99, -1, -1))


@pytest.mark.parametrize("is_update", [False, True])
def test_a_new_sole_root_is_not_below_the_old_one(mammals, mammal_model, is_update):
    pairs = [*mammals, ("mammal.n.01", "vertebrate")]
    if is_update:
        model = pickle.loads(pickle.dumps(mammal_model))
        model.update(pairs)
    else:
        model = PoincareModel(pairs, size=10).train()
    assert model.kv.is_a("mammal.n.01", "vertebrate") > 0.9
    assert model.kv.is_a("vertebrate", "mammal.n.01") < 0.1
    assert max(probability for _, probability in model.kv.likely_parents("vertebrate")) < 0.1


@given(gap=st.floats(1e-9, 0.5), row=st.integers(0, 1000))
def test_no_pair_is_believed_both_ways(mammal_model, gap, row):
    kv = mammal_model.kv
    point = kv.vectors[row]
    assert kv.is_a(point, point * (1 - gap)) + kv.is_a(point * (1 - gap), point) <= 1 + 1e-9


@pytest.mark.parametrize("size", [10, 50])
@pytest.mark.parametrize("runs", [[50], [300], [50, 50, 50]])
def test_gensims_sample_is_believed_after_long_runs(runs, size):
    model = PoincareModel(datapath("poincare_hypernyms_large.tsv"), size=size)
    for epochs in runs:
        model.train(epochs)
    links = [(child, parent) for child, parent in model.train_data if child != parent]
    assert model.kv.is_a(*map(list, zip(*links, strict=True))).min() > 0.5


@pytest.fixture(scope="module")
def flat_model(mammals):
    return PoincareModel(mammals, size=50, geometry="euclidean").train()


def test_flat_space_keeps_parents_nearest_too(flat_model):
    assert share_of_parents_found(flat_model) >= 0.9


@pytest.mark.parametrize("parents", [["dog.n.01"], ["pug.n.01"], ["mammal.n.01"], ["wolf.n.01", "fox.n.01"]])
def test_in_flat_space_an_inferred_leaf_is_believed(flat_model, parents):
    kv = flat_model.kv
    point = flat_model.infer_vector(parents)
    assert kv.is_a(point, [*parents, "mammal.n.01"]).min() > 0.5
    assert kv.is_a(point, ["whale.n.02", "cat.n.01"]).max() < 0.5
    assert kv.is_a(parents, point).max() < 0.5


def test_links_that_are_added_after_long_runs_still_settle(shared_data):
    tree = PoincareModel(shared_data / "pato.obo", size=2).hierarchy
    keys = {key for leaf in tree.leaves() for key in (leaf, *tree.ancestors(leaf))}
    top_down = sorted(keys, key=lambda key: (len(tree.ancestors(key)), key))
    links = [(key, parent) for key in top_down for parent in tree.parents(key)]
    model = PoincareModel(links[:200], size=10, directed=True).train(100)
    for start in range(200, len(links), 700):
        model.build_vocab(links[start : start + 700], update=True)
        model.train()
    assert precision(model) >= 0.99


def test_a_long_run_makes_no_answer_worse():
    pairs = wordnet.relations("artifact.n.01")  # big enough to have low nodes
    scores = []
    for epochs in (None, 30):
        model = PoincareModel(pairs, size=10, workers=1).train(epochs)
        children = [key for key in model.kv.index_to_key if model.hierarchy.children(key)][1:]
        found = np.mean([model.kv.closest_parent(key) in model.hierarchy.parents(key) for key in children])
        scores.append((found, precision(model), model.kv.space.radii(model.kv.vectors).max()))
    (found, fit, radius), (later_found, later_fit, later_radius) = scores
    assert later_found >= found - 0.005 and later_found >= 0.97
    assert later_fit >= fit - 0.0002
    assert later_radius < radius + 1
