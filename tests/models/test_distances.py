import copy
import warnings
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_hyperbolic import (
    DistortionEvaluation,
    PoincareKeyedVectors,
    PoincareModel,
    Relations,
    geometry,
    read_relations,
    sweep,
    wordnet,
)
from gensim_hyperbolic.methods.distances import distances_method

SPECIES = {
    ("human", "apes"): 6, ("chimp", "apes"): 7, ("apes", "primates"): 20, ("lemur", "primates"): 30,
    ("primates", "mammals"): 15, ("rodents", "mammals"): 25, ("rat", "rodents"): 12, ("mouse", "rodents"): 10,
}  # fmt: skip


def with_lengths(lengths):
    relations = read_relations(list(lengths))
    relations.lengths = np.array(list(lengths.values()), float)
    return relations


def trained(relations, epochs=4, **options):
    return PoincareModel(relations, **{"size": 10, "method": "distances"} | options).train(epochs)


def distortion(model, **options):
    return DistortionEvaluation(model.train_data, model.kv, directed=model.directed, **options).evaluate(200)[
        "distortion"
    ]


@pytest.fixture(scope="module")
def shared_models():
    return trained(with_lengths(SPECIES)), trained(wordnet.relations("carnivore.n.01"))


@pytest.fixture
def species(shared_models):
    return copy.deepcopy(shared_models[0])


@pytest.fixture
def carnivores(shared_models):
    return copy.deepcopy(shared_models[1])


def test_path_lengths_are_in_links_or_in_the_given_lengths(species, carnivores):
    kv = species.kv
    assert kv.path_length("human", "rat") == pytest.approx(78, rel=0.03)
    assert kv.path_length("human", kv["rat"]) == pytest.approx(geometry.distance(kv["human"], kv["rat"]) / kv.scale)
    assert kv.path_length("rat", "rat") == 0
    assert carnivores.kv.path_length("pug.n.01", "lion.n.01") == pytest.approx(6, rel=0.03)


@pytest.mark.parametrize(
    ("name", "directed", "most"),
    [("pato.obo", True, 0.05), ("bio-diseasome.edges", False, 0.042), ("pythonidae.mle.newick", True, 0.02)],
)
def test_real_graphs_fit(shared_data, name, directed, most):
    assert distortion(trained(shared_data / name, None, directed=directed)) < most


def test_threads_fit_as_well_as_one_and_better_than_flat_space():
    animals = wordnet.relations("animal.n.01")
    options = {}, {"workers": 3}, {"geometry": "euclidean"}
    one, three, flat = (distortion(trained(animals, 6, **some)) for some in options)
    assert three == pytest.approx(one, rel=0.3)
    assert one < flat / 2


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_does_not_matter(unit):
    kv = trained(with_lengths({link: length * unit for link, length in SPECIES.items()})).kv
    assert kv.path_length("human", "rat") / unit == pytest.approx(78, rel=0.03)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_deep_tree_gets_a_smaller_scale_and_no_closure(dtype):
    model = trained([(node + 1, node) for node in range(4000)], 2, dtype=dtype, closure_limit=10**5)
    assert model.kv.scale < 0.01
    assert model.kv.path_length(0, 4000) == pytest.approx(4000, rel=0.05)
    with pytest.raises(ValueError, match=r"path lengths.*default method"):
        model.kv.is_a(1, 0)


def test_the_hierarchy_is_closed_even_if_training_did_without(monkeypatch):
    monkeypatch.setattr("gensim_hyperbolic.core.skeleton._CHEAP_CLOSURE", (1, 1))
    model = trained([(node + 1, node) for node in range(9)], 1)
    assert model.hierarchy.ancestors(3) == [2, 1, 0]
    with pytest.raises(ValueError, match="below itself"):
        model.move(1, 5)


def test_the_trees_of_a_forest_stay_apart():
    kv = trained([("a", "x"), ("b", "x"), ("c", "y"), ("d", "y"), ("alone", "alone")]).kv
    assert kv.path_length("a", "b") == pytest.approx(2, rel=0.05)
    assert kv.path_length("a", "c") == kv.path_length("a", "alone") == np.inf
    assert min(kv.distance("a", "c"), kv.distance("a", "alone")) > 2.5 * kv.scale


def test_a_length_of_zero_joins_two_points():
    kv = trained(with_lengths(SPECIES | {("apes", "primates"): 0})).kv
    assert kv.path_length("apes", "primates") == pytest.approx(0, abs=1e-6)
    assert kv.path_length("human", "lemur") == pytest.approx(36, rel=0.05)


@pytest.mark.parametrize("length", [-1, np.inf])
def test_a_senseless_length_names_its_link_and_changes_nothing(species, length):
    relations, before = with_lengths(SPECIES | {("rat", "rodents"): length}), species.kv.vectors.copy()
    for call in (trained, species.update):
        with pytest.raises(ValueError, match="link from 'rat' to 'rodents' has the length"):
            call(relations)
    assert np.array_equal(species.kv.vectors, before)
    assert species.train_data.lengths.tolist() == list(SPECIES.values())


def test_missing_lengths_are_refused():
    with pytest.raises(ValueError, match="from 'rat' to 'rodents' has no length"):
        trained(with_lengths(SPECIES | {("rat", "rodents"): np.nan}), 1)
    with pytest.raises(ValueError, match="every link has the length 0"):
        trained(with_lengths(dict.fromkeys(SPECIES, 0)))


def test_weights_are_not_taken_for_lengths_or_passed_over():
    relations = with_lengths(SPECIES)
    relations.weights, relations.lengths = relations.lengths, None
    with pytest.raises(ValueError, match=r"weights, which are not lengths.*length="):
        trained(relations)
    relations.weights = None
    assert trained(relations).kv.path_length("human", "rat") == pytest.approx(5, rel=0.03)


LINKS = st.dictionaries(
    st.tuples(st.integers(0, 7), st.integers(0, 7)), st.sampled_from([0, 1e-30, 0.5, 1, 1, 2, 1e30]), max_size=12
).map(lambda lengths: lengths | {(8, 0): 1})


@settings(max_examples=25)
@given(LINKS, LINKS, st.booleans(), st.sampled_from([2, 5]), st.sampled_from(["poincare", "euclidean"]))
def test_any_graph_and_any_next_release_give_finite_path_lengths(first, second, directed, size, space):
    with warnings.catch_warnings(), mock.patch.object(distances_method, "_EPOCHS", 1):
        warnings.simplefilter("ignore", UserWarning)
        model = trained(with_lengths(first), 1, directed=directed, size=size, geometry=space)
        model.update(with_lengths(second), retrain=True, allow_removal=True)
    assert np.isfinite([model.kv.path_length(model.infer_vector([8]), key) for key in model.kv.index_to_key]).all()


def test_the_scale_is_kept_with_the_vectors(species, tmp_path):
    pytest.importorskip("safetensors")
    species.save(tmp_path / "model")
    species.kv.save(tmp_path / "kv")
    species.kv.save_safetensors(tmp_path / "kv.safetensors")
    for kv in (
        PoincareModel.load(tmp_path / "model", mmap="r").kv,
        PoincareKeyedVectors.load(tmp_path / "kv"),
        PoincareKeyedVectors.load_safetensors(tmp_path / "kv.safetensors"),
        species.kv.vectors_for_all(["rat", "human"]),
    ):
        assert kv.path_length("human", "rat") == species.kv.path_length("human", "rat")


def test_other_methods_refuse_a_path_length(species):
    species.method = "tuned"
    for model in (species.train(1), trained(list(SPECIES), 1, method="tuned")):
        with pytest.raises(ValueError, match="method='distances'"):
            model.kv.path_length("human", "rat")
    species.method = "distances"
    assert distortion(species.train(20)) < 0.05


def test_the_other_questions_are_answered(carnivores):
    kv = carnivores.kv
    assert kv.is_a("pug.n.01", "canine.n.02") > 0.5 > kv.is_a("canine.n.02", "pug.n.01")
    assert kv.likely_parents("lion.n.01", 1)[0][0] == "big_cat.n.01"
    assert kv.relatedness("lion.n.01", "tiger.n.02") > kv.relatedness("lion.n.01", "pug.n.01")
    leaf = carnivores.infer_vector("big_cat.n.01")
    assert [kv.path_length(leaf, key) for key in ("big_cat.n.01", "pug.n.01")] == pytest.approx([1, 6], abs=0.2)


def test_a_changed_length_is_a_changed_link(species):
    before = species.kv.vectors_for_all(species.kv.index_to_key)
    changes = species.update(with_lengths(SPECIES | {("apes", "primates"): 10}))
    assert (changes.moved, sorted(changes.changed)) == (["apes"], ["apes", "chimp", "human"])
    assert np.array_equal(species.kv[["rat", "lemur"]], before[["rat", "lemur"]])
    assert species.kv.path_length("human", "rat") == pytest.approx(68, rel=0.03)
    ranking = trained(with_lengths(SPECIES), method="tuned")
    assert ranking.update(with_lengths(SPECIES | {("apes", "primates"): 10})).changed == []


def test_in_a_network_a_changed_length_moves_its_ends():
    model = trained(with_lengths(SPECIES), directed=False)
    changes = model.update(with_lengths(SPECIES | {("rat", "rodents"): 5}))
    assert changes.moved == changes.changed == ["rodents", "rat"]
    assert model.kv.path_length("human", "rat") == pytest.approx(71, rel=0.03)
    assert distortion(model) < 0.02


def test_a_species_that_cuts_a_branch_moves_no_other_and_can_go_again(species):
    links = SPECIES | {("apes", "simians"): 5, ("simians", "primates"): 15, ("baboon", "simians"): 9}
    del links["apes", "primates"]
    assert species.update(with_lengths(links)).changed == ["simians", "baboon"]
    assert species.kv.path_length("baboon", "rat") == pytest.approx(76, rel=0.03)
    assert species.remove(["baboon", "simians"]).changed == []
    assert dict(zip(species.train_data, species.train_data.lengths, strict=True)) == SPECIES


def test_edits_keep_lengths_and_move_all_whose_paths_change(species, carnivores):
    assert sorted(species.remove("rodents").changed) == ["mouse", "rat"]
    assert species.kv.path_length("mouse", "rat") == pytest.approx(72, rel=0.03)
    species.move("chimp", "primates")
    assert species.kv.path_length("chimp", "rat") == pytest.approx(59, rel=0.03)
    assert set(carnivores.remove("big_cat.n.01").changed) >= {"lion.n.01", "lioness.n.01"}
    carnivores.move("dog.n.01", "bear.n.01")
    assert carnivores.update([*carnivores.train_data, ("carnivore.n.01", "animal")]).changed == ["animal"]
    assert distortion(carnivores) < 0.01


def test_lengths_in_a_new_unit_get_a_new_scale(species):
    species.update(with_lengths({link: 1000 * length for link, length in SPECIES.items()}))
    assert species.kv.path_length("human", "rat") == pytest.approx(78_000, rel=0.03)


def test_an_update_that_outgrows_the_ball_needs_a_new_scale(species):
    release = with_lengths(SPECIES | {("rat", "rodents"): 1e4})
    before = species.kv.path_length("human", "rat")
    with pytest.raises(ValueError, match=r"would not fit in the ball.*retrain=True"):
        species.update(release)
    assert species.kv.path_length("human", "rat") == before
    assert species.update(release, retrain=True).kept <= 1  # the root is at the origin
    assert species.kv.path_length("human", "rat") == pytest.approx(10_066, rel=0.03)
    assert species.kv.path_length("human", "mouse") == pytest.approx(76, rel=0.05)


def test_no_path_joins_two_parts_until_an_update_does(species):
    species.remove(links=[("rodents", "mammals")], retrain=True)
    assert species.kv.path_length("human", "rat") == np.inf
    species.update(with_lengths(SPECIES), retrain=True)
    assert species.kv.path_length("human", "rat") == pytest.approx(78, rel=0.03)


def test_a_frozen_model_grows(carnivores):
    before, scale = carnivores.kv.vectors.copy(), carnivores.kv.scale
    carnivores.freeze().build_vocab([("liger", "big_cat.n.01")], update=True)
    kv = carnivores.train(2).kv
    assert (np.array_equal(kv.vectors[:-1], before), kv.scale) == (True, scale)
    assert kv.path_length("liger", "pug.n.01") == pytest.approx(6, rel=0.03)


def test_lengths_of_the_wrong_shape_are_refused():
    relations = Relations(["a", "b"], np.array([[0, 1]]))
    relations.lengths = np.ones(3)
    with pytest.raises(ValueError, match="lengths of the shape"):
        trained(relations)


def test_a_sweep_scores_the_distortion(species):
    (run,) = sweep(species.train_data, [10], epochs=4, method="distances")
    assert run["distortion"] == pytest.approx(distortion(species))


def test_the_command(command, tmp_path):
    pytest.importorskip("dendropy"), pytest.importorskip("matplotlib")
    (tmp_path / "old.nwk").write_text("((a:1,b:2)x:3,(c:4,d:5)y:6)r;")
    (tmp_path / "new.nwk").write_text("((a:1,b:4)x:3,(c:4,d:5)y:6)r;")
    status, output, _ = command("train", "old.nwk", "--method", "distances", "--size", 5, "-o", "old")
    assert (status, "distortion: 0.0" in output, "MAP" in output) == (0, True, False)
    assert "unit: as given" in output
    assert "distortion: 0.0" in command("evaluate", "old")[1]
    assert "MAP" in command("evaluate", "old", "--no-distortion")[1]
    assert "moved: 1 ('b')" in command("update", "old", "new.nwk", "-o", "new")[1]
    assert float(command("path-length", "new", "b", "d")[1]) == pytest.approx(18, rel=0.03)
    assert command("plot", "new", "-o", "tree.png")[0] == 0
    command("train", "old.nwk", "-o", "ranking")
    assert "distortion" in command("evaluate", "ranking", "--distortion")[1]
    status, _, errors = command("path-length", "ranking", "a", "b")
    assert (status, "--method distances" in errors) == (1, True)


def test_a_parent_keeps_its_vector_when_a_child_drops_another_parent():
    chain = [("child", "c"), ("c", "b"), ("b", "a"), ("a", "root"), ("leaf", "other root")]
    model = PoincareModel([*chain, ("child", "other root")], size=5, method="distances").train()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of the distortion, as the graph falls in two
        assert model.update(chain).changed == ["child"]
