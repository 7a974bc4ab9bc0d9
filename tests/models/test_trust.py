"""A model's answers are right, or a warning says why not."""

import copy
import random
import warnings

import numpy as np
import pandas as pd
import pytest
from gensim.models.callbacks import CallbackAny2Vec
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic import HyperbolicWord2Vec, LinkPredictionEvaluation, PoincareModel, read_relations, wordnet

from .test_training import precision

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
counts = st.integers(1, 12)
forests = st.lists(st.integers(1, 3), min_size=1, max_size=20).map(
    lambda broods: [((root, child), root) for root, brood in enumerate(broods) for child in range(brood)]
)
stars = counts.map(lambda leaves: [(leaf + 1, 0) for leaf in range(4 * leaves)])
chains = counts.map(lambda links: [(node + 1, node) for node in range(3 * links)])
diamonds = counts.map(
    lambda count: [
        link for top in range(0, 3 * count, 3) for side in (1, 2) for link in ((top + side, top), (top + 3, top + side))
    ]
)
trees = st.lists(st.integers(0, 99), min_size=1, max_size=40).map(
    lambda picks: [(node + 1, pick % (node + 1)) for node, pick in enumerate(picks)]
)
acyclic = st.lists(st.tuples(st.integers(0, 14), st.integers(1, 5)), min_size=1, max_size=30).map(
    lambda links: [(parent + step, parent) for parent, step in links]
)


def beliefs(model, links):
    """The shares of the links that are believed as given, and when reversed."""
    children, parents = map(list, zip(*links, strict=True))
    return np.mean(model.kv.is_a(children, parents) > 0.5), np.mean(model.kv.is_a(parents, children) >= 0.5)


@given(
    links=forests | stars | chains | diamonds | trees | acyclic,
    size=st.sampled_from([2, 3, 10]),
    seed=st.integers(0, 9),
)
def test_given_links_are_believed_and_reversed_ones_are_not_or_a_warning_says_why(links, size, seed):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        model = PoincareModel(links, size=size, seed=seed)
        warnings.simplefilter("always")
        model.train()
    assert beliefs(model, links) == (1, 0) or "more dimensions" in str(caught[0].message)


@given(links=forests | stars | trees)
def test_a_forest_needs_no_warning(links):
    assert beliefs(PoincareModel(links, size=10).train(), links) == (1, 0)


@pytest.mark.parametrize(
    "links", [[("dog", "animal")], [((root, n), root) for root in range(1000) for n in range(1 + root % 2)]]
)
def test_a_shallow_forest_knows_its_direction(links):
    kv = PoincareModel(links, size=10).train().kv
    assert kv.is_a(*links[0]) > 0.9
    assert kv.is_a([parent for _, parent in links], [child for child, _ in links]).max() < 0.1


def test_probabilities_follow_the_vectors_of_frozen_growth():
    direct = wordnet.relations("mammal.n.01", closure=False)
    tree = PoincareModel(direct, size=2).hierarchy
    links = sorted(direct, key=lambda link: len(tree.ancestors(link[0])))
    model = PoincareModel(links[:100], size=10).train().freeze()
    model.build_vocab(links[100:], update=True)
    believed, upturned = beliefs(model.train(), links[100:])
    assert believed > 0.97
    assert upturned < 0.01


def test_probabilities_follow_a_small_growth_too(mammal_model):
    model = copy.deepcopy(mammal_model).freeze()
    model.build_vocab([(f"puppy {number}", "dog.n.01") for number in range(100)], update=True)
    assert model.train().kv.is_a("puppy 0", "dog.n.01") > 0.5
    assert model.kv.is_a("dog.n.01", "canine.n.02") != mammal_model.kv.is_a("dog.n.01", "canine.n.02")


def test_a_checkpoint_answers_is_a_from_its_own_vectors(mammals, tmp_path):
    class Saver(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.save(tmp_path / str(len(model.losses)))

    model = PoincareModel(mammals, size=10).train(2, callbacks=[Saver()])
    first, last = (PoincareModel.load(tmp_path / name).kv.is_a("dog.n.01", "mammal.n.01") for name in "12")
    assert 0.5 < first != last == model.kv.is_a("dog.n.01", "mammal.n.01")


def tagged(items=3000, tags=300):
    draw = random.Random(0)
    return [(item, f"tag {tag}") for item in range(items) for tag in draw.sample(range(tags), 3)]


def one_heavy_link():
    frame = pd.DataFrame(list(wordnet.relations("mammal.n.01")), columns=["child", "parent"])
    return frame.assign(weight=[1e9] + [1] * (len(frame) - 1))


@pytest.mark.parametrize(
    ("make", "options", "remedy"),
    [
        (tagged, {"size": 4}, "size=50"),
        (one_heavy_link, {}, "even out the weights"),
        (lambda: wordnet.relations("animal.n.01"), {"size": 2, "dtype": np.float32}, "float64"),
        (lambda: wordnet.relations("mammal.n.01"), {"size": 2, "epsilon": 0.01}, "smaller epsilon"),
        (lambda: wordnet.relations("mammal.n.01"), {"size": 3, "init": "random"}, "init='layout'"),
        (tagged, {"alpha": 1e-4}, "alpha"),
        (lambda: [(node + 1, node) for node in range(300)], {"size": 2}, "300 levels"),
    ],
)
def test_a_poor_fit_warns_with_its_figure_and_a_remedy(make, options, remedy):
    model = PoincareModel(make(), **{"size": 10} | options, directed=True)
    with pytest.warns(UserWarning, match=f"MAP is .*{remedy}") as caught:
        model.train()
    warning = caught.pop(UserWarning)
    assert warning.filename == __file__
    assert float(str(warning.message).split("MAP is ")[1][:4]) == pytest.approx(precision(model), abs=0.07)


def test_the_remedy_helps():
    assert precision(PoincareModel(tagged(), size=50, directed=True).train()) > 0.95


@pytest.mark.parametrize(
    ("options", "epochs"), [({"method": "published"}, None), ({"geometry": "euclidean"}, None), ({}, 9)]
)
def test_baselines_and_short_runs_stay_quiet(options, epochs):
    assert precision(PoincareModel(tagged(1000), size=2, **options).train(epochs)) < 0.8


def test_an_update_refuses_a_twin_of_another_type():
    model = PoincareModel([("1", "2")], size=2)
    with pytest.raises(ValueError, match="2 and '2' are different keys, of the types int and str"):
        model.build_vocab(pd.DataFrame({"child": [1], "parent": [2]}), update=True)
    assert model.kv.index_to_key == ["1", "2"]


@pytest.mark.parametrize(("key", "twin"), [("7", 7), (7.0, "7"), (b"x", "x"), ("1.5", 1.5), ("007", 7)])
def test_twins_are_refused_wherever_an_unknown_key_would_pass_in_silence(key, twin):
    links = [(twin, "root"), ("other", "root"), ("leaf", "other")]
    kv = PoincareModel(links, size=2).kv
    for use in (
        lambda: PoincareModel([*links, (key, "root")], size=2),
        lambda: kv.get_mean_vector([key, "root"]),
        lambda: kv.vectors_for_all([key]),
        lambda: LinkPredictionEvaluation(links, [(key, "other"), ("leaf", "root")], kv),
    ):
        with pytest.raises(ValueError, match="are different keys"):
            use()
    with pytest.raises(KeyError, match=f"did you mean {twin!r}"):
        kv.get_index(key)


def test_keys_that_only_look_alike_are_no_twins():
    assert len(PoincareModel([("1.0", 1), ("1.10", 1.1), ("a", 1), ((1,), 1), ("b", 1.1)], size=2).kv) == 7


def test_a_matrix_of_fractions_is_not_taken_for_keys():
    for directed in (True, False):
        with pytest.raises(ValueError, match="do not look like keys"):
            PoincareModel(np.random.default_rng(0).random((20, 2)), size=2, directed=directed)


def test_missing_values_are_no_tokens_and_no_parents():
    with pytest.raises(ValueError, match="<NA> for a token"):
        HyperbolicWord2Vec([["a", "b", pd.NA]], min_count=1)
    assert list(read_relations({"dog": "animal", "animal": pd.NA, "plant": pd.NaT})) == [("dog", "animal")]
