"""The method for noisy pairs: its scores, its cleaned hierarchy, its files and its refusals."""

import copy
import logging
import pickle
from dataclasses import replace

import numpy as np
import pytest
from gensim.models.callbacks import CallbackAny2Vec
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, read_relations, wordnet
from gensim_hyperbolic.cli import main
from gensim_hyperbolic.keyedvectors.evidence import Evidence

PETS = [
    ("pug", "dog", 9),
    ("pug", "animal", 3),
    ("beagle", "dog", 7),
    ("beagle", "animal", 2),
    ("collie", "dog", 4),
    ("dog", "animal", 40),
    ("animal", "dog", 2),
    ("cat", "animal", 30),
    ("oak", "tree", 12),
    ("oak", "plant", 3),
    ("elm", "tree", 8),
    ("tree", "plant", 25),
    ("fern", "plant", 6),
]


def noisy(pairs, **options):
    return PoincareModel(pairs, size=10, method="noisy", **options)


def closure(model):
    return {(key, above) for key in model.kv.index_to_key for above in model.hierarchy.ancestors(key)}


def all_scores(kv, keys):
    return np.array([kv.is_a(key, keys) for key in keys])


@pytest.fixture(scope="module")
def truth():
    return closure(PoincareModel(wordnet.relations("mammal.n.01"), size=2))


@pytest.fixture(scope="module")
def corrupted(truth):
    random = np.random.default_rng(0)
    true_pairs = [tuple(pair) for pair in random.permutation(sorted(truth)).tolist()]
    seen = true_pairs[: len(truth) // 3]
    keys = sorted({key for pair in seen for key in pair})
    wrong = [tuple(pair) for pair in random.choice(keys, (len(seen) // 10, 2)).tolist()]
    return seen + wrong + [pair[::-1] for pair in true_pairs[::30]]


@pytest.fixture(scope="module")
def mammal_model(corrupted):
    return noisy(corrupted).train()


@pytest.fixture(scope="module")
def pet_model():
    return noisy(PETS).train()


# Scores


@pytest.mark.parametrize("geometry", ["poincare", "euclidean"])
def test_the_counts_settle_the_direction_and_unseen_pairs_are_inferred(geometry):
    model = noisy(PETS, geometry=geometry).train()
    assert model.kv.is_a("dog", "animal") > 0.5 > model.kv.is_a("animal", "dog")
    assert model.kv.is_a("collie", "animal") > 0.5 > model.kv.is_a("collie", "plant")
    assert model.hierarchy.ancestors("pug") == ["dog", "animal"]


def test_unseen_true_pairs_outscore_false_ones_with_the_same_parents(mammal_model, truth, corrupted):
    kv = mammal_model.kv
    unseen = [pair for pair in sorted(truth - set(corrupted)) if pair[0] in kv and pair[1] in kv]
    children, parents = map(list, zip(*unseen, strict=True))
    others = np.random.default_rng(0).permutation(children).tolist()
    is_false = np.array([pair not in truth for pair in zip(others, parents, strict=True)])
    is_higher = kv.is_a(children, parents) > kv.is_a(others, parents)
    assert is_higher[is_false].mean() > 0.8


def test_a_repeat_is_a_count_and_the_unit_of_counts_does_not_matter(pet_model):
    keys = pet_model.kv.index_to_key
    repeated = [(child, parent) for child, parent, count in PETS for _ in range(count)]
    scaled = [(child, parent, count / 64) for child, parent, count in PETS]
    for pairs in (repeated, scaled, [*PETS, ("oak", "dog", 0), ("oak", "oak", 5)]):
        assert all_scores(noisy(pairs).train().kv, keys) == pytest.approx(all_scores(pet_model.kv, keys))


def test_every_query_gives_the_same_score(pet_model):
    kv = pet_model.kv
    for key, score in kv.likely_ancestors("pug", topn=None):
        assert score == pytest.approx(kv.is_a("pug", key))
    for child, parent, score in pet_model.doubtful_links():
        assert score == pytest.approx(kv.is_a(child, parent))
    assert kv.is_a("pug", "pug") == 0
    assert kv.is_a([], []).shape == (0,)


def test_scores_follow_keys_that_are_sorted_picked_or_added(pet_model):
    keys = ["animal", "collie", "plant"]  # the path from collie to animal leads through a key that is left out
    expected = all_scores(pet_model.kv, keys)
    kv = copy.deepcopy(pet_model.kv)
    kv.sort_by_descending_frequency()
    kv.add_vector("puppy", kv["collie"])
    assert np.array_equal(all_scores(kv, keys), expected)
    assert np.array_equal(all_scores(kv.vectors_for_all(keys), keys), expected)
    assert kv.is_a("puppy", "animal") == kv.is_a(kv["collie"], "animal") != kv.is_a("collie", "animal")


def test_another_method_drops_the_evidence():
    model = noisy([("pug", "dog"), ("dog", "animal"), ("cat", "animal")]).train(1)
    model.method = "tuned"
    kv = model.train().kv
    assert kv.is_a("pug", "dog") == kv.is_a(kv["pug"], kv["dog"])
    assert len(kv.likely_parents("pug")) == 3


# The cleaned hierarchy


def test_cleaning_beats_its_input(mammal_model, truth, corrupted):
    def f1(pairs):
        return 2 * len(pairs & truth) / (len(pairs) + len(truth))

    cleaned = closure(mammal_model)
    assert f1(cleaned) > f1(set(corrupted)) + 0.05
    assert len(cleaned & truth) > 0.9 * len(cleaned)


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7), st.sampled_from([0, 1e-300, 1, 50, 1e308])), max_size=40)
)
@example([])
@example([(1, 0, 1)])
def test_any_pairs_give_scores_and_an_acyclic_hierarchy(rows):
    rows = [(0, 1, 1), *rows]
    model = noisy(read_relations(rows, weight=2)).train(1)
    keys = model.kv.index_to_key
    scores = all_scores(model.kv, keys)
    assert (scores >= 0).all()
    assert (np.minimum(scores, scores.T) <= 0.5)[scores != scores.T].all()
    assert not any(child == parent for child, parent in closure(model))
    assert max(len(model.hierarchy.parents(key)) for key in keys) <= 3
    assert set(model.hierarchy.relations()) <= {(child, parent) for child, parent, count in rows if count}


def test_a_link_that_the_childs_own_children_do_not_bear_out_is_dropped():
    firms = [f"firm {number}" for number in range(12)]
    pairs = [(firm, broader) for firm in firms for broader in ("company", "body")]
    pairs += [(f"cause {number}", "factor") for number in range(60)]
    pairs += [(f"club {number}", "body") for number in range(20)]
    model = noisy(pairs + [("company", "body"), ("company", "factor")] * 5).train()
    assert model.kv.is_a("company", "factor") > 0.5
    assert model.hierarchy.parents("company") == ["body"]


def test_the_hierarchy_has_scores_and_is_saved_and_trained_as_one(mammal_model, tmp_path):
    links = mammal_model.hierarchy.relations()
    assert links.weights == pytest.approx(mammal_model.kv.is_a(*map(list, zip(*links, strict=True))))
    assert links.weights.min() > 0.5
    links.save(tmp_path / "clean.tsv")
    assert list(read_relations(tmp_path / "clean.tsv")) == list(links)
    assert closure(PoincareModel(links, size=2)) == closure(mammal_model)


def test_doubtful_and_missing_links_are_those_of_the_hierarchy(mammal_model, truth):
    links = mammal_model.hierarchy.relations()
    doubtful = mammal_model.doubtful_links(topn=20)
    assert [score for _, _, score in doubtful] == pytest.approx(np.sort(links.weights)[:20])
    missing = {(child, parent) for child, parent, _ in mammal_model.missing_links(topn=20)}
    assert len(missing) == 20
    assert not missing & closure(mammal_model)
    assert len(missing & truth) >= 8


def test_the_hierarchy_waits_for_training_and_follows_it():
    model = noisy(PETS)
    with pytest.raises(ValueError, match="call train first"):
        model.hierarchy  # noqa: B018
    assert model.train().hierarchy.parents("cat") == ["animal"]
    model.build_vocab([("tabby", "cat")] * 9 + [("tabby", "animal")] * 4, update=True)
    assert model.hierarchy.parents("tabby") == []
    assert model.train().hierarchy.ancestors("tabby") == ["cat", "animal"]


def test_a_new_word_trains_among_frozen_ones():
    model = noisy(PETS).train().freeze()
    old_points = model.kv.vectors.copy()
    with pytest.raises(ValueError, match="'collie' is frozen"):
        model.build_vocab([("collie", "animal")], update=True)
    model.build_vocab([("tabby", "cat")] * 9, update=True)
    model.train()
    assert np.array_equal(model.kv.vectors[:-1], old_points)
    assert model.kv.most_similar("tabby", topn=1, among=["cat", "dog", "oak", "plant"])[0][0] == "cat"


def test_a_checkpoint_has_a_hierarchy():
    class Checkpoint(CallbackAny2Vec):
        def on_epoch_end(self, model):
            self.saved = pickle.dumps(model)

    checkpoint = Checkpoint()
    model = noisy(PETS).train(3, callbacks=[checkpoint])
    assert closure(pickle.loads(checkpoint.saved)) == closure(model) != set()


def test_the_relations_of_any_hierarchy_are_its_direct_links():
    hierarchy = PoincareModel([("pug", "dog"), ("dog", "pet"), ("pug", "pet")], size=2).hierarchy
    assert list(hierarchy.relations()) == [("pug", "dog"), ("dog", "pet")]


# Files


def test_a_saved_model_keeps_its_scores_and_hierarchy(pet_model, tmp_path):
    keys = pet_model.kv.index_to_key
    pet_model.save(tmp_path / "model", sep_limit=1)
    loaded = PoincareModel.load(tmp_path / "model", mmap="r")
    assert np.array_equal(all_scores(loaded.kv, keys), all_scores(pet_model.kv, keys))
    assert closure(loaded) == closure(pet_model)


def test_safetensors_keep_the_scores_and_refuse_evidence_that_points_outside(pet_model, tmp_path):
    pytest.importorskip("safetensors")
    kv = copy.copy(pet_model.kv)
    path = tmp_path / "vectors.safetensors"
    kv.save_safetensors(path)
    keys = kv.index_to_key
    assert np.array_equal(all_scores(PoincareKeyedVectors.load_safetensors(path), keys), all_scores(kv, keys))

    evidence = kv.calibration.evidence
    kv.calibration = replace(kv.calibration, evidence=replace(evidence, targets=evidence.targets + len(kv)))
    kv.save_safetensors(path)
    with pytest.raises(ValueError, match="damaged"):
        PoincareKeyedVectors.load_safetensors(path)


@pytest.mark.parametrize("name", ["starts", "targets", "strengths", "discounts", "child_terms", "weights"])
def test_evidence_with_a_short_array_is_refused(pet_model, name):
    arrays = dict(vars(pet_model.kv.calibration.evidence))
    arrays[name] = arrays[name][:-1]
    with pytest.raises(ValueError, match="damaged"):
        Evidence.from_arrays(arrays)


def test_the_command_trains_and_writes_the_hierarchy(pet_model, tmp_path, capsys):
    source = tmp_path / "counts.tsv"
    source.write_text("".join(f"{child}\t{parent}\t{count}\n" for child, parent, count in PETS))
    output = tmp_path / "clean.tsv"
    assert not main(["train", str(source), "--method", "noisy", "--size", "10", "--hierarchy", str(output)])
    assert "noisy pairs" in capsys.readouterr().out
    assert list(read_relations(output)) == list(pet_model.hierarchy.relations())


def test_the_command_draws_the_cleaned_hierarchy(pet_model, tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr("gensim_hyperbolic.plot.save_explorer", lambda _, kv, links, **options: drawn.extend(links))
    pet_model.save(tmp_path / "model")
    assert not main(["plot", str(tmp_path / "model"), "-o", str(tmp_path / "page.html")])
    assert drawn == list(pet_model.hierarchy.relations())


def test_the_caption_does_not_say_that_broad_words_lie_near_the_middle(pet_model):
    pytest.importorskip("matplotlib")
    from matplotlib.figure import Figure

    from gensim_hyperbolic import plot

    axes = Figure().add_subplot()
    plot.disk(pet_model.kv, pet_model.hierarchy.relations(), ax=axes)
    assert "Each dot" in axes.get_xlabel()
    assert "Broad" not in axes.get_xlabel()


# What is refused, and what is not guessed


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.update(PETS[:7]),
        lambda model: model.update([*PETS, ("ash", "tree", 2)], retrain=True),
        lambda model: model.move("pug", "cat"),
        lambda model: model.remove("pug"),
        lambda model: model.remove(links=[("pug", "dog")]),
        lambda model: model.infer_vector("dog"),
    ],
)
def test_updates_and_edits_are_refused_and_change_nothing(pet_model, change):
    before = pickle.dumps(pet_model)
    with pytest.raises(ValueError, match="cannot change a node and keep the rest"):
        change(pet_model)
    assert pickle.dumps(pet_model) == before


def test_what_the_method_cannot_do_is_refused(pet_model):
    with pytest.raises(ValueError, match="not the edges of an undirected network"):
        noisy(PETS, directed=False)
    with pytest.raises(ValueError, match="not the edges of an undirected network"):
        noisy(PoincareModel(PETS, size=2, directed=False).train_data)
    with pytest.raises(ValueError, match="leave init out"):
        noisy(PETS, init="layout")
    with pytest.raises(ValueError, match="all have the weight 0"):
        noisy(read_relations([("pug", "dog", 0)], weight=2))
    with pytest.raises(ValueError, match="all are self-pairs"):
        noisy([("pug", "pug")])
    kv = pet_model.kv
    for query in (kv.likely_parents, kv.closest_parent, kv.closest_child, kv.ancestors, kv.descendants):
        with pytest.raises(ValueError, match=r"ask model\.hierarchy"):
            query("pug")


def test_pairs_are_never_turned():
    pairs = [(parent, child) for child, parent in wordnet.relations("dog.n.01")]
    model = noisy(pairs)
    model.build_vocab([pair[::-1] for pair in pairs[:9]], update=True)
    assert list(model.train_data) == pairs + [pair[::-1] for pair in pairs[:9]]


def test_the_default_method_names_this_one(caplog):
    cyclic = [(first, second) for first in range(9) for second in range(9) if first != second]
    with caplog.at_level(logging.INFO, "gensim_hyperbolic"):
        assert not PoincareModel(cyclic, size=2).directed
    assert 'method="noisy"' in caplog.text
    with pytest.raises(ValueError, match=r'closure.*method="noisy"'):
        PoincareModel(wordnet.relations("dog.n.01"), closure_limit=10)
