import logging
import os
import signal
import subprocess
import sys
import threading
import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic import PoincareModel, ReconstructionEvaluation, read_relations, wordnet

from .. import reference

TINY = [("dog", "mammal"), ("cat", "mammal")]
MISSING = [pd.NA, pd.NaT, np.float32("nan"), np.datetime64("NaT", "s"), Decimal("NaN")]


def precision(model, **options):
    return ReconstructionEvaluation(model.train_data, model.kv, **options).evaluate()["MAP"]


@pytest.mark.parametrize(("size", "least"), [(2, 0.98), (5, 0.99), (50, 0.99)])
def test_the_mammals_need_no_tuning(mammals, size, least, kernels):
    assert precision(PoincareModel(mammals, size=size).train()) >= least


@pytest.mark.parametrize("workers", [1, 2])
def test_the_nouns(workers):
    model = PoincareModel(wordnet.relations(), size=10, workers=workers).train()
    scores = ReconstructionEvaluation(model.train_data, model.kv).evaluate()
    assert scores["MAP"] >= 0.99
    assert scores["mean_rank"] <= 1.5
    assert {key for key, _ in model.kv.most_similar("dog.n.01")} <= set(model.hierarchy.ancestors("dog.n.01"))


def test_neighbours_read_from_the_parent_upward(mammal_model):
    expected = ["canine.n.02", "carnivore.n.01", "placental.n.01", "mammal.n.01"]
    assert [key for key, _ in mammal_model.kv.most_similar("dog.n.01", 4)] == expected


def test_the_published_method(mammals):
    model = PoincareModel(mammals, size=5, method="published")
    assert model.kv.norms.max() < 0.01
    assert precision(model.train()) >= 0.945


def test_the_published_burn_in_keeps_subtrees_from_tangling():
    animals = list(wordnet.relations("animal.n.01"))
    model = PoincareModel(animals, size=10, method="published").train(100)
    assert precision(model) >= 0.9  # uniform negatives in the burn-in give 0.85


def test_flat_space_needs_many_more_dimensions(mammals):
    assert 0.2 < precision(PoincareModel(mammals, size=5, geometry="euclidean").train()) < 0.6
    assert precision(PoincareModel(mammals, size=50, geometry="euclidean").train()) > 0.99


@pytest.mark.parametrize(
    "options",
    [{"negative": 2, "burn_in": 0}, {"negative": 50, "burn_in": 10}, {"epsilon": 1e-5}, {"dtype": np.float32}],
)
def test_values_that_gensim_users_pass(mammals, options):
    assert precision(PoincareModel(mammals, size=10, alpha=0.1, **options).train(epochs=50, batch_size=10)) >= 0.99


def test_direct_links_and_their_closure_give_the_same_vectors(mammal_model, caplog):
    with caplog.at_level(logging.INFO):
        model = PoincareModel(wordnet.relations("mammal.n.01", closure=False), size=10).train()
    assert "closing the hierarchy added 5360 pairs" in caplog.messages
    assert np.array_equal(model.kv.vectors, mammal_model.kv.vectors)


def test_closure_false_trains_on_the_pairs_as_given():
    model = PoincareModel(wordnet.relations("mammal.n.01", closure=False), size=10, closure=False).train()
    assert model.hierarchy.ancestors("dog.n.01") == ["canine.n.02"]
    assert precision(model, closure=False) > 0.95


SHAPES = {
    "one pair": [("a", "b")],
    "three nodes": TINY,
    "star": [(leaf, 0) for leaf in range(1, 501)],
    "star of low nodes": [(leaf, 0) for leaf in range(1, 21_000)],
    "forest": [(f"{tree}.{leaf}", tree) for tree in range(50) for leaf in range(4)],
    "forest of low nodes": [(node, node % 3000) for node in range(3000, 22_000)],
}


@pytest.mark.parametrize("size", [2, 10])
@pytest.mark.parametrize("shape", SHAPES)
def test_odd_shapes(shape, size):
    assert precision(PoincareModel(SHAPES[shape], size=size).train()) >= 0.99


def test_a_chain_of_a_thousand_fits_in_the_disk():
    model = PoincareModel([(node + 1, node) for node in range(1000)], size=2).train(2)
    assert model.kv.norms.max() < 1
    assert precision(model) > 0.5


@pytest.mark.parametrize("leaves", [0, 1, 3])
def test_deep_trees(leaves):
    links = [(node + 1, node) for node in range(150)]
    links += [(f"{node}.{leaf}", node) for node in range(150) for leaf in range(leaves)]
    model = PoincareModel(links, size=10).train()
    children, parents = zip(*links, strict=True)
    assert precision(model) >= 0.95
    assert np.mean(model.kv.is_a(children, parents) > 0.5) >= 0.9
    assert np.mean(model.kv.is_a(parents, children) > 0.5) <= 0.1


def test_a_dense_network_without_triangles_is_trained_on_its_edges():
    edges = np.argwhere(np.triu(np.random.default_rng(0).random((300, 300)) < 0.2, 1))
    with pytest.warns(UserWarning, match="more dimensions"):
        model = PoincareModel(edges, size=10, directed=False).train()
    assert precision(model, directed=False) >= 0.41


def test_the_default_epochs_fall_one_at_a_time_as_a_tree_grows():
    trees = ([(node, node // 8) for node in range(1, nodes)] for nodes in np.geomspace(3000, 24_000, 12, dtype=int))
    epochs = np.array([PoincareModel(tree, size=10).default_epochs() for tree in trees])
    assert set(np.diff(epochs)) == {-1, 0}


def test_a_long_run_does_not_crowd_a_big_family():
    pairs = [(node, (node - 1) // 4) for node in range(1, 1000)] + [(leaf, 5) for leaf in range(1000, 6000)]
    assert precision(PoincareModel(pairs, size=5).train(40)) >= 0.99


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(
    pairs=reference.edge_lists,
    options=st.fixed_dictionaries(
        {"size": st.integers(2, 5)},
        optional={
            "alpha": st.sampled_from([1e-9, 99]),
            "epsilon": st.sampled_from([1e-300, 0.4]),
            "dtype": st.just(np.float32),
            "closure": st.just(False),
            "directed": st.just(False),
            "method": st.just("published"),
            "init": st.sampled_from(["layout", "random"]),
            "negative": st.sampled_from([1, 200]),
        },
    ),
    more=reference.edge_lists,
    freeze=st.booleans(),
)
def test_no_point_ever_leaves_the_ball(kernels, pairs, options, more, freeze):
    model = PoincareModel(pairs, **options).train(3)
    assert model.kv.norms.max() <= 1 - model.epsilon / 2
    old_keys = list(model.kv.index_to_key)
    model.build_vocab([(child + 5, parent) for child, parent in more], update=True)
    model.freeze(old_keys if freeze else [])
    assert model.train(2).kv.norms.max() <= 1 - model.epsilon / 2
    assert np.isfinite(model.losses).all()


def test_hash_seeds_do_not_matter():
    program = (
        "import zlib; from gensim_hyperbolic import *;"
        "print(zlib.crc32(PoincareModel(set(wordnet.relations('dog.n.01')), 5).train(2).kv.vectors))"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_leaves_a_usable_model(mammals, workers):
    model, threads = PoincareModel(mammals, size=10, workers=workers), threading.active_count()
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        model.train(10**7)
    timer.join()
    assert threading.active_count() <= threads
    assert model.kv.is_a("dog.n.01", "mammal.n.01") > 0.5
    assert precision(model.train(3)) > 0.98


def test_repeats_and_self_pairs_are_counted_and_not_trained_on(caplog):
    with caplog.at_level(logging.INFO):
        model = PoincareModel([*TINY, *TINY, ("cat", "cat")], size=3).train(2)
    assert "dropped 2 repeats and 1 self-pairs" in caplog.messages
    assert np.array_equal(model.kv.vectors, PoincareModel(TINY, size=3).train(2).kv.vectors)
    assert "hermit" in PoincareModel([*TINY, ("hermit", "hermit")]).train(1).kv


def test_a_cycle_is_named_and_its_members_are_ancestors_of_each_other():
    pairs = [("cat", "feline"), ("feline", "cat"), ("feline", "mammal"), ("lion", "cat"), ("dog", "mammal")]
    with pytest.warns(UserWarning, match="'cat' -> 'feline' -> 'cat'") as caught:
        model = PoincareModel(pairs, size=5).train()
    assert caught[0].filename == __file__
    assert set(model.hierarchy.ancestors("cat")) == {"feline", "mammal"}
    assert set(model.hierarchy.ancestors("feline")) == {"cat", "mammal"}
    assert precision(model) > 0.9


def test_mostly_cyclic_input_is_trained_as_given():
    with pytest.warns(UserWarning, match="no hierarchy.*directed=False"):
        model = PoincareModel([(node, (node + 1) % 30) for node in range(30)], size=5, directed=True).train()
    assert model.hierarchy.ancestors(0) == [1]


def test_a_real_network(shared_data):
    model = PoincareModel(shared_data / "CA-GrQc.txt", size=10, directed=False).train()
    assert len(model.kv) == 5242
    assert precision(model, directed=False) >= 0.99


@pytest.mark.parametrize(
    "name", ["so.obo", "pato.obo", "physh_skos_compat.ttl", "ons_sic.csv", "gold_food.taxo", "APG_Angiosperms.newick"]
)
def test_real_hierarchies_train_well_and_without_warnings(shared_data, name):
    relations = read_relations(shared_data / name)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", "numpy.isfortran", DeprecationWarning, "scipy")
        assert precision(PoincareModel(relations, size=10).train()) >= 0.98


def test_a_heavier_pair_ends_nearer():
    def gap(weights):
        frame = pd.DataFrame({"child": list("xxabcd"), "parent": list("pqppqq"), "weight": [*weights, 1, 1, 1, 1]})
        kv = PoincareModel(frame, size=3, method="published").train(100).kv
        return kv.distance("x", "p") - kv.distance("x", "q")

    assert gap([5, 0.2]) < 0 < gap([0.2, 5])


def test_weights_count_by_their_ratios(mammals):
    def trained(weights):
        frame = pd.DataFrame(list(mammals), columns=["child", "parent"]).assign(weight=weights)
        return PoincareModel(frame, size=3).train(1).kv.vectors

    uneven = np.random.default_rng(0).integers(1, 9, len(mammals))
    assert np.array_equal(trained(uneven), trained(uneven * 2.0**900))
    assert not np.allclose(trained(uneven), trained(1))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([("a", "a")], "all are self-pairs"),
        ([("a", "b"), ("a", "b", "c")], "row 2 is not a"),
        ([(1, 2, 2)], "set weight="),
        *(([("a", "b"), ("b", missing)], "row 2 has .* for a key") for missing in MISSING),
        (["ab", "cd"], "row 1 is not a"),
        ([("a", None)], "None for a key"),
        ([("a", ["b"])], "unhashable"),
        (7, "iterable of"),
        ("no/such/file", "no/such/file"),
        (pd.DataFrame({"child": ["a"], "parent": ["b"], "weight": [0]}), "weight 0"),
    ],
)
def test_bad_data_is_named(data, message):
    with pytest.raises(ValueError, match=message):
        PoincareModel(data)


@pytest.mark.parametrize(
    "options",
    [
        *({"size": value} for value in (1, 2.5, "3", 10**9)),
        *({"alpha": value} for value in (0, -1, np.nan, np.inf)),
        *({"init_range": value} for value in ((1, 0), 5, (0, np.nan))),
        {"negative": 0},
        {"epsilon": 1},
        {"burn_in": -1},
        {"dtype": np.int32},
        {"dtype": "nonsense"},
        {"closure": "no"},
        {"geometry": "sphere"},
        {"method": "fast"},
        {"init_range": (-0.5, 0.5), "size": 50, "init": "random"},
        {"vector_size": 3, "size": 4},
    ],
)
def test_bad_arguments_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        PoincareModel(TINY, **options)


@pytest.mark.parametrize("epochs", [-1, 1.5, "3"])
def test_bad_epochs(epochs):
    with pytest.raises(ValueError, match="epochs"):
        PoincareModel(TINY).train(epochs)


def test_vectors_spoilt_by_the_user_never_reach_a_kernel():
    model = PoincareModel(TINY, size=3)
    model.kv.vectors[0] = np.nan
    with pytest.raises(ValueError, match="'dog' is not inside"):
        model.train(1)
    model.kv.vectors = np.zeros((2, 3))
    with pytest.raises(ValueError, match="size and geometry"):
        model.train(1)


def test_a_huge_closure_is_refused_with_the_way_out():
    chain = [(node + 1, node) for node in range(100_000)]
    with pytest.raises(ValueError, match=r"more than 100,000,000 pairs.*closure=False.*closure_limit"):
        PoincareModel(chain)
    assert len(PoincareModel(chain, size=2, closure=False).train(1).kv) == 100_001
