"""An update loses nothing that the release did not mean to take away."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_hyperbolic import PoincareModel, read_relations
from gensim_hyperbolic.training.state import State
from gensim_hyperbolic.updating.renames import match_release

from .test_update_fit import assert_refused

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
TOOLS = [("saw", "tool"), ("drill", "tool"), ("fretsaw", "saw"), ("hacksaw", "saw"), ("auger", "drill")]


def tools(**attributes):
    relations = read_relations(TOOLS)
    vars(relations).update(attributes)
    return relations


def named_model():
    relations = tools(
        labels={"saw": "Saw", "auger": "Auger", "drill": "Drill"},
        synonyms={"saw": ("blade",), "auger": ("gimlet",)},
        alt_ids={"drill": ("T:2",)},
        definitions={"saw": "It cuts."},
        replacements={"borer": ("drill",)},
    )
    return PoincareModel(relations, size=5).train()


def test_a_list_of_additions_is_not_taken_for_a_release():
    model = PoincareModel(TOOLS, size=5).train()
    addition = [("ripsaw", "saw")]
    assert_refused(
        model, lambda: model.update(addition, retrain=True), "5 of the model's 6.*build_vocab.*allow_removal"
    )
    assert len(model.update(addition, allow_removal=True, retrain=True).removed) == 5


@pytest.mark.parametrize(("numbers", "method"), [("lengths", "distances"), ("lengths", "tuned"), ("weights", "tuned")])
def test_lengths_and_weights_are_not_dropped(numbers, method):
    model = PoincareModel(tools(**{numbers: np.arange(1.0, 6)}), size=5, method=method).train(1)
    assert_refused(model, lambda: model.update(TOOLS), f"have {numbers}, and this release has none")
    model.update(tools(**{numbers: np.ones(5)}), retrain=True)
    assert getattr(model.train_data, numbers).tolist() == [1] * 5


def test_keys_that_stay_keep_their_names():
    model = named_model()
    release = [(child, "bit" if parent == "drill" else parent) for child, parent in TOOLS[2:4]]
    model.update([*release, ("saw", "tool"), ("bit", "tool")], renamed={"drill": "bit"})
    kv = model.kv
    assert (kv.labels, kv.synonyms) == ({"saw": "Saw", "bit": "Drill"}, {"saw": ("blade",)})
    assert [kv.resolve(name) for name in ("blade", "T:2", "borer")] == ["saw", "bit", "bit"]
    assert model.train_data.definitions == {"saw": "It cuts."}


def test_a_release_replaces_the_names_that_it_gives():
    model = named_model()
    model.update(tools(labels={"saw": "Handsaw"}))
    assert (model.kv.labels["saw"], model.kv.labels["auger"]) == ("Handsaw", "Auger")
    assert model.kv.synonyms["saw"] == ("blade",)
    model.update(tools(labels={"saw": "Ripper", "drill": "Drill"}, synonyms={"drill": ("bit",)}))
    assert model.kv.synonyms == {"auger": ("gimlet",), "drill": ("bit",)}
    model.build_vocab(tools(labels={"saw": "Cutter"}), update=True)
    assert {model.kv.resolve(name) for name in ("Handsaw", "Ripper", "Cutter")} == {"saw"}


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.move("auger", "saw", retrain=True),
        lambda model: model.remove("hacksaw"),
        lambda model: model.update([*TOOLS, ("ripsaw", "saw")]),
    ],
)
def test_an_added_vector_stays(call):
    model = named_model()
    point = np.full(5, -0.44)
    model.kv.add_vector("mine", point)
    model.kv.set_vecattr("mine", "price", 7)
    model.kv.labels["mine"] = "My own"
    changes = call(model)
    assert np.array_equal(model.kv["mine"], point)
    assert (model.kv.get_vecattr("mine", "price"), model.kv.labels["mine"]) == (7, "My own")
    assert "mine" not in changes.removed + changes.changed
    assert changes.kept + len(changes.changed) == len(model.kv)
    assert model.update([*model.train_data, ("mine", "drill")], retrain=True).added == ["mine"]
    assert model.kv.index_to_key.count("mine") == 1


def test_a_move_takes_away_a_link_that_others_imply():
    model = PoincareModel([*TOOLS, ("fretsaw", "tool"), ("paint", "supply")], size=5).train()
    model.move("fretsaw", "supply", retrain=True)
    assert model.hierarchy.ancestors("fretsaw") == ["supply"]


def newick(tmp_path, text):
    (tmp_path / "tree.nwk").write_text(text)
    return read_relations(tmp_path / "tree.nwk")


@pytest.mark.parametrize("method", ["tuned", "distances"])
def test_one_more_species_changes_no_other_vector(tmp_path, method):
    model = PoincareModel(newick(tmp_path, "((a:4,b:4):2,((c:1,d:2):3,(e:2,f:1):1):2);"), size=5, method=method).train()
    old = copy.deepcopy(model.kv)
    release = newick(tmp_path, "(((a:1,new:2):3,b:4):2,((c:1,d:2):3,(e:2,f:1):1):2);")
    above_c = model.hierarchy.parents("c")[0]
    changes = model.update(release)
    assert changes.removed == []
    assert set(changes.changed) == set(changes.added) == {"new", *model.hierarchy.parents("new")}
    assert [changes.renamed[above_c]] == model.hierarchy.parents("c")
    assert np.array_equal(model.kv[changes.renamed[above_c]], old[above_c])
    assert list(model.train_data) == list(release)


def test_repeated_names_are_matched_by_their_parents(tmp_path):
    old = newick(tmp_path, "((a,sp),(b,sp));")
    new = newick(tmp_path, "(c,(b,sp),(a,sp));")
    old_of = match_release(old, new, {}).old_of
    old_key_of = {key: old.nodes[number] for key, number in zip(new.nodes, old_of, strict=True) if number >= 0}
    assert {(old_key_of[child], old_key_of[parent]) for child, parent in new if child != "c"} == set(old)
    assert match_release(old, read_relations(list(old)), {}).old_of.tolist() == list(range(len(old.nodes)))


def clades(relations):
    parent_of = dict(relations)
    leaves_of = {key: set() for key in relations.nodes}
    for leaf in parent_of.keys() - set(parent_of.values()):
        key = leaf
        while key is not None:
            leaves_of[key].add(leaf)
            key = parent_of.get(key)
    return leaves_of


@settings(max_examples=20)
@given(st.randoms(use_true_random=False))
def test_matched_nodes_have_the_same_shared_leaves(tmp_path_factory, random):
    trees = [f"s{number}" for number in range(12)]
    while len(trees) > 1:
        trees.append((trees.pop(random.randrange(len(trees))), trees.pop(random.randrange(len(trees)))))

    def written(tree, left_out):
        if isinstance(tree, str):
            return "" if tree in left_out else tree
        parts = [text for text in (written(branch, left_out) for branch in random.sample(tree, 2)) if text]
        return f"({','.join(parts)})" if len(parts) == 2 else "".join(parts)

    folder = tmp_path_factory.mktemp("trees")
    old = newick(folder, written(trees[0], {"s0", "s1"}) + ";")
    new = newick(folder, written(trees[0], {"s2"}) + ";")
    old_of = match_release(old, new, {}).old_of
    for key, number in zip(new.nodes, old_of, strict=True):
        if number >= 0:
            assert clades(new)[key] - {"s0", "s1"} == clades(old)[old.nodes[number]] - {"s2"}
    assert np.count_nonzero(old_of < 0) <= 4  # two species, and the fork of each


def as_saved_earlier(model, monkeypatch):
    to_fields = State.to_fields
    with monkeypatch.context() as patched:
        patched.setattr(
            State, "to_fields", lambda state: {k: v for k, v in to_fields(state).items() if k != "relinked"}
        )
        return pickle.loads(pickle.dumps(model))


def test_an_earlier_file_of_a_two_sided_network_learns_its_sides(monkeypatch):
    purchases = [(f"user {user}", f"item {(user + step) % 12}") for user in range(24) for step in range(4)]
    model = PoincareModel(purchases, size=5, directed=False).train(2)
    model.kv.sides = None
    assert model.kv.is_a("user 0", "user 12") > 0
    loaded = as_saved_earlier(model, monkeypatch)
    assert loaded.kv.is_a("user 0", "user 12") == 0
    assert loaded.kv.is_a("user 0", "item 1") == model.kv.is_a("user 0", "item 1")


@pytest.mark.parametrize(
    "numbers", [{"lengths": np.array([1, np.nan, 1, 1])}, {"lengths": None, "weights": np.arange(4.0)}]
)
def test_an_earlier_file_of_path_lengths_keeps_its_meaning(monkeypatch, numbers):
    model = PoincareModel([*TOOLS[:3], ("primer", "paint")], size=5, method="distances").train(2)
    model.kv.components = None
    vars(model.train_data).update(numbers)
    loaded = as_saved_earlier(model, monkeypatch).train(1)
    assert loaded.kv.path_length("drill", "fretsaw") == pytest.approx(3, rel=0.05)
    assert as_saved_earlier(model, monkeypatch).kv.path_length("saw", "primer") == np.inf
