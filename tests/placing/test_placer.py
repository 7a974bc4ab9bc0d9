import copy
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gensim.utils import SaveLoad
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_hyperbolic import PoincareModel, TextPlacer, read_relations
from gensim_hyperbolic.placing.similarities import Queries

from . import shop
from .shop import KEYS

SAVED = Path(__file__).parents[1] / "fixtures" / "placer-1"


def first(placer, *question):
    return placer.place(*question)[0][0]


def alike(answers):
    return [(key, pytest.approx(chance, abs=1e-4)) for key, chance in answers]


def test_keys_serve_as_texts(plain):
    assert [first(plain, f"Blue {kind}s") for kind in shop.KINDS] == shop.KINDS
    assert len(plain.place("blue chair")) == 5


def test_labels_synonyms_definitions_and_the_encoder_each_count(full, plain):
    assert first(full, "blue chair") == KEYS["chair"]
    assert first(full, "blue ripper") == KEYS["saw"]
    assert [first(full, "Zorblax", f"a kind of {kind} that is new") for kind in shop.KINDS] == list(
        map(KEYS.get, shop.KINDS)
    )
    names, kinds = [f"blue {word}" for word in shop.MEANINGS], list(shop.MEANINGS.values())
    assert [first(full, name) for name in names] == list(map(KEYS.get, kinds))
    assert [first(plain, name) for name in names] != kinds


def test_definitions_can_be_given_by_key(plain, hasty):
    placer = TextPlacer(plain.model, {child: f"any {parent} for sale" for child, parent in shop.PAIRS})
    assert first(placer, "Zorblax", "any hammer for sale") == "hammer"
    with pytest.warns(UserWarning, match="definitions are ignored"):
        assert plain.place("Zorblax", "any hammer for sale") == plain.place("Zorblax")


@pytest.mark.parametrize(
    ("kinds", "colours", "form"),
    [
        ("椅子 衬衫 锤 靴", "红 绿 黑 白 小 蓝", "{colour}{kind}"),
        ("стул халат молоток сапог", "красный зелёный чёрный белый малый синий", "{colour} {kind}"),
        ("كرسي قميص مطرقة حذاء", "أحمر أخضر أسود أبيض صغير أزرق", "{kind} {colour}"),
        ("कुर्सी कमीज़ हथौड़ा जूता", "लाल हरा काला सफ़ेद छोटा नीला", "{colour} {kind}"),
    ],
    ids=["Chinese", "Russian", "Arabic", "Hindi"],
)
def test_any_script_works(kinds, colours, form, hasty):
    kinds, (*colours, new) = kinds.split(), colours.split()
    pairs = [(form.format(colour=colour, kind=kind), kind) for kind in kinds for colour in colours]
    answers = TextPlacer(PoincareModel(pairs, size=2)).place_batch(form.format(colour=new, kind=one) for one in kinds)
    assert [some[0][0] for some in answers] == kinds


@pytest.mark.parametrize("options", [{"closure": False}, {"geometry": "euclidean"}])
def test_a_closure_gives_direct_parents_in_any_model(options, plain, hasty):
    closure = [(key, above) for key in KEYS for above in plain.model.hierarchy.ancestors(key)]
    placer = TextPlacer(PoincareModel(closure, size=3, **options))
    assert first(placer, "blue saw") == "saw"
    assert placer.infer_vector("blue saw").shape == (3,)


@pytest.mark.filterwarnings("ignore:the hierarchy already has")
@settings(max_examples=15)
@given(st.text(max_size=40).map("a".__add__), st.none() | st.text(max_size=40))
def test_any_text_gets_a_distribution_over_the_nodes(full, name, definition):
    keys, chances = zip(*full.place(name, definition, topn=None), strict=True)
    assert sorted(keys) == sorted(KEYS.values())
    assert list(chances) == sorted(chances, reverse=True)
    assert min(chances) >= 0 and sum(chances) <= 1 + 1e-6


def test_on_real_names_it_is_often_right_and_knows_how_often(mammal_model):
    tree = mammal_model.hierarchy
    hidden = set(tree.leaves()[::3])
    known = [(key, parent) for key in tree.subtree("mammal.n.01") if key not in hidden for parent in tree.parents(key)]
    placer, hidden = TextPlacer(PoincareModel(known, size=2)), sorted(hidden)
    with pytest.warns(UserWarning, match="already has"):  # some words have two senses
        answers = placer.place_batch(hidden, topn=1)
    is_right = np.array([some[0][0] in tree.parents(key) for key, some in zip(hidden, answers, strict=True)])
    confidence = np.array([some[0][1] for some in answers])
    assert is_right.mean() > 0.25
    assert confidence.mean() == pytest.approx(is_right.mean(), abs=0.07)
    assert is_right[confidence > 0.5].mean() > 0.6 > 0.2 > is_right[confidence < 0.2].mean()
    assert len(placer.place("moon rat", topn=None)) == len(placer.model.kv)


def test_new_families_in_a_batch_are_not_placed_with_confidence(plain):
    """No known node is the parent of a "red garden lamp", as "garden lamp" is new too."""
    new_kinds = ["garden lamp", "kitchen knife", "wool carpet", "picnic basket"]
    orphans = [f"{colour} {kind}" for kind in new_kinds for colour in shop.COLOURS]
    names = [*orphans, "blue saw"]
    answers = plain.place_batch(names, topn=1)
    alone = [plain.place(name, topn=1) for name in names]
    assert [some[0][0] for some in answers] == [some[0][0] for some in alone]
    kept_shares = [some[0][1] / single[0][1] for some, single in zip(answers, alone, strict=True)]
    assert max(kept_shares[:-1]) < 0.75 < kept_shares[-1]
    assert plain.place_batch(names[::-1] * 2, topn=1)[: len(names)] == list(map(alike, answers[::-1]))


def test_the_probabilities_hold_when_a_release_adds_whole_branches(shared_data):
    whole = read_relations(shared_data / "pato.obo")
    tree = PoincareModel(whole, size=2).hierarchy
    tops = [key for key in sorted(whole.nodes) if 3 <= len(tree.subtree(key)) <= 30][::8]
    added = {key for top in tops for key in tree.subtree(top)} | set(sorted(tree.leaves())[::8])
    known = read_relations([pair for pair in whole if added.isdisjoint(pair)])
    known.labels = whole.labels
    keys = sorted(added)
    answers = TextPlacer(PoincareModel(known, size=2)).place_batch([whole.labels[key] for key in keys], topn=1)
    is_right = np.array([some[0][0] in tree.parents(key) for key, some in zip(keys, answers, strict=True)])
    confidence = np.array([some[0][1] for some in answers])
    assert confidence.mean() == pytest.approx(is_right.mean(), abs=0.06)
    assert is_right[confidence >= 0.7].mean() >= 0.7


@pytest.mark.parametrize("name", ["Red  Chair", "ripper", KEYS["saw"]])
def test_a_known_name_gets_a_warning_and_suggestions(full, name):
    with pytest.warns(UserWarning, match="already has") as caught:
        assert len(full.place(name)) == 5
    assert caught[0].filename == __file__


def test_a_batch_answers_as_single_calls_do(full, capsys):
    names, definitions = zip(*shop.QUESTIONS, strict=True)
    expected = [alike(full.place(*question, topn=2)) for question in shop.QUESTIONS]
    assert full.place_batch(iter(names), definitions, 2) == expected
    assert capsys.readouterr().err == ""
    assert full.place_batch(names, dict(shop.QUESTIONS), 2, progress=True) == expected
    assert "/3" in capsys.readouterr().err
    assert full.place_batch([]) == []


def test_a_point_serves_the_queries_of_kv(plain):
    kv, before = plain.model.kv, plain.model.kv.vectors.copy()
    point = plain.infer_vector("blue hammer")
    assert kv.likely_parents(point)[0][0] == "hammer"
    assert kv.most_related(point)[0][0].endswith("hammer")
    assert kv.is_a(point, "tools") > 0.5 > kv.is_a(point, "clothing")
    assert np.array_equal(kv.vectors, before)


def test_a_point_passes_over_a_parent_that_has_since_been_removed(plain):
    placer = copy.copy(plain)
    placer.model = copy.deepcopy(plain.model)
    placer.model.remove("hammer")
    second = plain.place("blue hammer")[1][0]
    assert np.array_equal(placer.infer_vector("blue hammer"), placer.model.infer_vector([second]))


def tree_of(name):
    return [(name(number), name(number // 8)) for number in range(1, 60)]


@pytest.mark.parametrize(
    ("pairs", "options", "message"),
    [
        (tree_of(int), {}, "no text to learn from"),
        (tree_of("GO:{:07}".format), {}, "no text to learn from"),
        (tree_of("http://example.org/term_{}".format), {}, "no text to learn from"),
        (shop.PAIRS[:20], {}, "too few leaves to learn from: the hierarchy has 14"),
        (shop.PAIRS, {"directed": False}, "network"),
    ],
)
def test_a_hierarchy_that_teaches_nothing_is_refused(pairs, options, message):
    with pytest.raises(ValueError, match=message):
        TextPlacer(PoincareModel(read_relations(pairs), size=2, **options))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda placer: TextPlacer(placer.model.kv), "links of a PoincareModel"),
        (lambda placer: TextPlacer(placer.model, ["a seat"]), "must be a mapping"),
        (lambda placer: TextPlacer(placer.model, {"chair": "a seat"}), "definitions go by key"),
        (lambda placer: placer.place("  "), "some text"),
        (lambda placer: placer.place(["a", "b"]), "some text"),
        (lambda placer: placer.place("a" * 1001), "at most 1,000"),
        (lambda placer: placer.place("sofa", 3), "definition must be text"),
        (lambda placer: placer.place("sofa", topn=-1), "topn"),
        (lambda placer: placer.place_batch("sofa"), "list of strings"),
        (lambda placer: placer.place_batch(["sofa", "bed"], ["a seat"]), "2 names but 1 definitions"),
    ],
)
def test_bad_arguments_are_named(full, call, message):
    with pytest.raises(ValueError, match=message):
        call(full)


@pytest.mark.parametrize("mmap", [None, "r"])
def test_a_placer_is_saved_without_its_encoder(full, mmap, tmp_path):
    full.save(path := tmp_path / "placer")
    assert b"tests.placing" not in path.read_bytes() and b"gensim_hyperbolic.placing" not in path.read_bytes()
    loaded = TextPlacer.load(path, mmap, encoder=shop.encoder)
    assert [loaded.place(*one) for one in shop.QUESTIONS] == [alike(full.place(*one)) for one in shop.QUESTIONS]
    assert np.array_equal(loaded.infer_vector("blue saw"), full.infer_vector("blue saw"))
    with pytest.raises(ValueError, match="give it again"):
        TextPlacer.load(path)
    with pytest.raises(ValueError, match="not the encoder"):
        TextPlacer.load(path, encoder=lambda texts: np.flip(shop.encoder(texts), axis=1))


def test_a_placer_without_an_encoder_opens_in_every_way(plain, tmp_path):
    plain.save(path := tmp_path / "placer")
    for loaded in (TextPlacer.load(path), SaveLoad.load(str(path)), pickle.loads(pickle.dumps(plain))):
        assert loaded.place("blue saw") == plain.place("blue saw")
    with pytest.raises(ValueError, match="made without an encoder"):
        TextPlacer.load(path, encoder=shop.encoder)


def test_a_released_file_gives_the_answers_that_it_gave_when_saved():
    """Its weights go with the features of that day. If those change, loading must fit such a file's rankers again."""
    placer, expected = (
        TextPlacer.load(SAVED / "shop.placer", encoder=shop.encoder),
        (SAVED / "answers.json").read_text(),
    )
    assert [placer.place(*one, topn=3) for one in shop.QUESTIONS] == list(map(alike, json.loads(expected)))


def test_only_making_a_placer_needs_scikit_learn():
    program = (
        "import sys; sys.modules['sklearn'] = None; import gensim_hyperbolic;"
        "assert 'gensim_hyperbolic.placing' not in sys.modules; from gensim_hyperbolic import *; TextPlacer(None)"
    )
    errors = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False).stderr
    assert errors.splitlines()[-1].startswith("ImportError") and "[sklearn]" in errors


def test_candidates_keep_no_table_of_all_nodes_alive(plain):
    """A fit holds those of every example, which for WordNet's nouns would be more than a gigabyte."""
    assert all(found.nodes.flags.owndata for found in plain._finder.find(Queries(["blue saw"])))
