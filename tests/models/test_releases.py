"""Updates to a new release, and small edits."""

import copy
import csv
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_hyperbolic import PoincareModel, read_relations, wordnet
from gensim_hyperbolic.core import summary
from gensim_hyperbolic.methods.tuned.hierarchy_trainer import HierarchyTrainer
from gensim_hyperbolic.updating import algorithm, part
from gensim_hyperbolic.updating.fit import FitCheck

from ..compatibility import kinds
from .test_training import precision

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
DIRECT = list(wordnet.relations("mammal.n.01", closure=False))


@pytest.fixture
def model(mammal_model):
    return copy.deepcopy(mammal_model)


def with_parents(**parents):
    parents = {f"{key}.n.01": some for key, some in parents.items()}
    kept = [pair for pair in DIRECT if pair[0] not in parents]
    return kept + [(key, parent) for key, some in parents.items() for parent in some]


def changed_keys(before, model):
    return {key for key in model.kv.index_to_key if key not in before or (before[key] != model.kv[key]).any()}


def test_a_release(model, mammal_model, tmp_path):
    release = pd.DataFrame(with_parents(pug=[], fox=["feline.n.01"], puggle=["dog.n.01"]), columns=["child", "parent"])
    model.kv.labels["cat.n.01"], held = "Cat", model.kv
    changes = model.update(release.assign(label=release.child.map({"puggle.n.01": "Puggle"})))
    assert (changes.added, changes.removed, changes.moved) == (["puggle.n.01"], ["pug.n.01"], ["fox.n.01"])
    assert (
        set(changes.changed)
        == changed_keys(mammal_model.kv, model)
        == {"puggle.n.01", *model.hierarchy.subtree("fox.n.01")}
    )
    assert held is model.kv and held.labels == {"puggle.n.01": "Puggle", "cat.n.01": "Cat"} and "pug.n.01" not in held
    assert list(model.train_data) == list(release.itertuples(index=False, name=None))
    assert held.is_a("red_fox.n.03", "feline.n.01") > 0.5 > held.is_a("red_fox.n.03", "canine.n.02")
    assert precision(model) > 0.995
    assert str(changes).splitlines()[::3] == [
        "added: 1 ('Puggle')",
        f"vectors: {len(changes.changed)} new or changed, {changes.kept:,} kept",
    ]
    changes.save_tsv(tmp_path / "changes.tsv")
    rows = {row[0]: row[1:3] for row in csv.reader((tmp_path / "changes.tsv").read_text().splitlines(), "excel-tab")}
    assert [rows[key] for key in ("pug.n.01", "fox.n.01", "red_fox.n.03")] == [
        ["removed", "0"],
        ["moved", "1"],
        ["adjusted", "1"],
    ]


def test_the_same_links_in_another_form_change_nothing(model):
    changes = model.update(DIRECT[::-1])
    assert (changes.added, changes.removed, changes.moved, changes.changed) == ([], [], [], [])


@pytest.mark.parametrize(
    ("release", "changed"),
    [
        ([*DIRECT, ("mammal.n.01", "animal"), ("animal", "thing")], {"animal", "thing"}),
        (
            [*DIRECT, ("mammal.n.01", "animal"), ("bird", "animal"), ("owl", "bird")],
            {"animal", "bird", "owl", "mammal.n.01"},
        ),
        ([*with_parents(dog=["tame"]), ("tame", "canine.n.02")], {"tame"}),
        ([(a, "level" if b == "feline.n.01" else b) for a, b in DIRECT] + [("level", "feline.n.01")], {"level"}),
        ([(a, "carnivore.n.01" if b == "feline.n.01" else b) for a, b in DIRECT if a != "feline.n.01"], set()),
    ],
    ids=["roots", "a root with a new branch", "above one child", "above all children", "a level removed"],
)
def test_a_branch_keeps_its_vectors_when_only_its_levels_change(model, release, changed):
    assert set(model.update(release).changed) == changed
    assert precision(model) > 0.99
    assert model.kv.index_to_key[np.argmin(model.kv.norms)] == model.hierarchy.roots()[0]


def test_a_new_group_gathers_its_members(model):
    changes = model.update([*with_parents(pug=["small"], lapdog=["small"]), ("small", "dog.n.01")])
    assert set(changes.changed) == {"small", "pug.n.01", "lapdog.n.01"}
    assert min(model.kv.is_a(["pug.n.01", "lapdog.n.01"], "small")) > 0.5


def test_a_renamed_path_takes_those_below_it_along():
    model = PoincareModel({"Home": {"Pots": ["Woks", "Pans"], "Beds": []}}, size=5).train()
    woks, release = model.kv["Home > Pots > Woks"].copy(), {"Home": {"Cookware": ["Woks", "Pans"], "Beds": []}}
    with pytest.raises(ValueError, match=r"remove 3 of the model's 5 nodes.*renamed="):
        model.update(release)
    changes = model.update(release, renamed={"Home > Pots": "Home > Cookware"})
    assert (changes.added, changes.removed, changes.changed, len(changes.renamed)) == ([], [], [], 3)
    assert np.array_equal(model.kv["Home > Cookware > Woks"], woks)


@pytest.mark.parametrize(
    "options",
    [
        {"geometry": "euclidean", "size": 50},
        {"size": 2},
        {"method": "published"},
        {"dtype": np.float32},
        {"closure": False},
    ],
)
def test_other_models(options):
    old = list(wordnet.relations("canine.n.02"))
    model = PoincareModel(old, **{"size": 10} | options).train()
    quality = precision(model)
    changes = model.update(
        [pair for pair in old if pair[0] != "pug.n.01"] + [("pug.n.01", "fox.n.01"), ("pug.n.01", "canine.n.02")],
        retrain=True,
    )
    assert changes.moved == ["pug.n.01"]
    assert changes.changed == changes.moved or options == {"size": 2}
    assert precision(model) > quality - 0.02 and model.kv.vectors.dtype == options.get("dtype", np.float64)
    assert "fox.n.01" in dict(model.kv.most_similar("pug.n.01", 3))


def test_a_network():
    ring = [(node, (node + step) % 40) for node in range(40) for step in (1, 2)]
    model = PoincareModel(ring, size=10, directed=False).train()
    changes = model.update([*ring[1:], (40, 20), (21, 40)])
    assert (sorted(changes.changed), sorted(changes.moved)) == ([0, 1, 20, 21, 40], [0, 1, 20, 21])
    assert {key for key, _ in model.kv.most_similar(40, 2)} == {20, 21}
    assert sorted(model.remove(40).moved) == [20, 21] and set(model.remove(links=[(2, 1)]).moved) == {1, 2}
    assert {key for key, _ in model.kv.most_similar(model.infer_vector([10, 11]), 2)} == {10, 11}


@pytest.mark.parametrize("name", ["tuned", "euclidean", "labels-and-weights", "rearranged"])
def test_a_model_of_the_first_release(name):
    model = PoincareModel.load(Path(__file__).parents[1] / "fixtures" / "format-1" / f"{name}.model")
    release = read_relations([*kinds.TREE[1:], ("puppy", "dog")])
    release.weights = model.train_data.weights
    changes = model.update(release, retrain=name == "euclidean")  # three flat dimensions leave a new leaf no room
    assert (changes.added, changes.removed) == (["puppy"], ["pug"])
    assert changes.changed == changes.added or name == "euclidean"
    assert set(model.kv.index_to_key) - {"stranger"} == set(model.train_data.nodes)


@pytest.mark.parametrize("fault", [KeyboardInterrupt, MemoryError])
@pytest.mark.parametrize(("owner", "name"), [(HierarchyTrainer, "epoch"), (algorithm.Update, "_changes")])
def test_an_interrupted_update_changes_nothing(model, mammal_model, monkeypatch, fault, owner, name):
    def fail(*arguments):
        raise fault

    with monkeypatch.context() as patched, pytest.raises(fault):
        patched.setattr(owner, name, fail)
        model.move("dog.n.01", "feline.n.01")
    assert kinds.answers(model) == kinds.answers(mammal_model)
    assert np.array_equal(model.train(1).kv.vectors, copy.deepcopy(mammal_model).train(1).kv.vectors)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.update([]), "no relations"),
        (lambda model: model.update(DIRECT, renamed={"dgo": "dog.n.01"}), "no key of the model"),
        (lambda model: model.update(DIRECT, renamed={"dog.n.01": "dgo"}), "no key of the new release"),
        (lambda model: model.update(DIRECT, renamed={"dog.n.01": "pug.n.01", "cat.n.01": "pug.n.01"}), "same new key"),
        (lambda model: model.move("dog.n.01", "pug.n.01"), "below one of its descendants"),
        (lambda model: model.move("dgo", "pug.n.01"), "not present"),
        (lambda model: model.remove(links=[("pug.n.01", "mammal.n.01")]), "no direct link"),
        (lambda model: model.freeze(["dog.n.01", "dgo"]), "not present"),
    ],
)
def test_a_refused_change_changes_nothing(model, mammal_model, call, message):
    with pytest.raises((ValueError, KeyError), match=message):
        call(model)
    assert kinds.answers(model) == kinds.answers(mammal_model)


@pytest.mark.parametrize("is_closure", [False, True])
@pytest.mark.parametrize("closure", [False, True])
def test_small_edits(is_closure, closure):
    model = PoincareModel(wordnet.relations("canine.n.02", closure=is_closure), size=10, closure=closure).train(1)
    parents = model.hierarchy.parents
    model.move("poodle.n.01", ["fox.n.01", "wolf.n.01"], retrain=True)
    model.remove("wolf.n.01", links=[("poodle.n.01", "fox.n.01")], retrain=True)
    assert model.hierarchy.parents("poodle.n.01") == model.hierarchy.parents("coyote.n.01") == ["canine.n.02"]
    above = {parent for child, parent in model.train_data if child == "toy_poodle.n.01"}
    assert above == {"poodle.n.01", *["canine.n.02"] * is_closure} and parents("poodle.n.01") == ["dog.n.01"]


def build_only_parts(monkeypatch, pairs_for_a_leaf):
    monkeypatch.setattr(part, "_PAIRS_FOR_A_LEAF", pairs_for_a_leaf)
    monkeypatch.setattr(algorithm, "_BETWEEN_WHOLE_CHECKS", 1)


@pytest.mark.parametrize("order", [1, -1])
def test_a_few_leaves_need_only_a_part_of_the_graph(model, monkeypatch, order):
    release = read_relations(with_parents(pug=["cat.n.01"], lapdog=[], puggle=["dog.n.01"])[::order])
    model.update(DIRECT)
    on_the_whole = copy.deepcopy(model)
    expected = on_the_whole.update(release)
    build_only_parts(monkeypatch, 100)
    monkeypatch.setattr(summary, "report", None)  # which only the whole graph gets
    assert model.update(release) == expected and len(expected.changed) == 2
    assert np.array_equal(model.kv.vectors, on_the_whole.kv.vectors)
    assert model.kv.closest_parent("pug.n.01") == "cat.n.01" and precision(model) > 0.995
    assert model.kv.is_a("pug.n.01", "feline.n.01") > 0.5 > model.kv.is_a("pug.n.01", "dog.n.01")


@settings(max_examples=20)
@given(st.randoms(use_true_random=False))
def test_an_update_of_a_part_is_that_of_the_whole(random):
    old = [(node, random.randrange(node)) for node in range(1, 30) for _ in range(random.choice([1, 1, 2]))]
    new = [pair for pair in old if pair[0] < 26 or random.random() < 0.5]
    new += [(random.randrange(27, 33), random.randrange(27)) for _ in range(3)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        whole = PoincareModel(old, size=3, directed=True).train(1)
    in_part = copy.deepcopy(whole)
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(FitCheck, "keeps_up_with", lambda *_: True)  # only the whole graph has this check
        expected = whole.update(new)
        build_only_parts(patched, 1)
        assert in_part.update(new) == expected
    assert kinds.answers(in_part) | {"probabilities": []} == kinds.answers(whole) | {"probabilities": []}


def test_the_part_of_a_closure_is_the_family_and_its_ancestors(model, mammals, monkeypatch):
    sizes = []
    settle = algorithm.settle
    monkeypatch.setattr(
        algorithm, "settle", lambda state, *rest: sizes.append(len(state.nodes)) or settle(state, *rest)
    )
    build_only_parts(monkeypatch, 100)
    above = ["fox.n.01", *model.hierarchy.ancestors("fox.n.01")]
    expected = len({"cub", *above, *model.hierarchy.subtree("fox.n.01")})
    model.update([*mammals, *(("cub", ancestor) for ancestor in above)])
    assert sizes == [expected]


def test_an_added_leaf_is_an_inferred_vector_that_is_kept(model, monkeypatch):
    inferred = model.infer_vector("dog.n.01")
    monkeypatch.setattr(HierarchyTrainer, "epoch", None)
    model.update([*DIRECT, ("puppy", "dog.n.01")])
    ancestors = model.hierarchy.ancestors("puppy")
    expected = model.kv.distances(inferred, ancestors)
    assert model.kv.distances("puppy", ancestors) == pytest.approx(expected, abs=0.01)


def test_infer_vector_ranks_the_ancestors_first(model):
    tree = model.hierarchy
    for parents in ([key] for key in model.kv.index_to_key[::25]):
        above = {*parents, *tree.ancestors(parents[0])}
        assert (
            len(above & dict(model.kv.most_similar(model.infer_vector(parents), len(above))).keys()) >= len(above) - 1
        )


def test_the_command(command):
    Path("old.tsv").write_text("pug\tdog\ndog\tpet\ncat\tpet\n")
    Path("new.tsv").write_text("pug\thound\nhound\tpet\nowl\tpet\n")
    Path("names.tsv").write_text("dog\thound\n")
    command("train", "old.tsv", "-o", "old.model")
    status, output, _ = command(
        "update", "old.model", "new.tsv", "-o", "new.model", "--renamed", "names.tsv", "--changes", "c.tsv"
    )
    assert (status, output.splitlines()[:2]) == (0, ["added: 1 ('owl')", "removed: 1 ('cat')"])
    assert "hound\trenamed\t0\tdog\t" in Path("c.tsv").read_text().splitlines()
    assert "owl" in PoincareModel.load("new.model").kv
    assert command("update", "old.model", "new.tsv", "-o", "old.model")[0] == 1
