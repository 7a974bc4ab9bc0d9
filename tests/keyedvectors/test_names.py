"""Resolving names, and safetensors, which keeps them."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from gensim_hyperbolic import BestMatchSimilarity, PoincareKeyedVectors, PoincareModel, read_relations

from ..compatibility import kinds


def named_model():
    relations = read_relations([("a", "r"), ("b", "r"), ("c", "r"), (7, "r")])
    relations.labels = {"a": "Café", "b": "b2", "c": "Twin", 7: "Twin", "r": "A"}
    relations.alt_ids, relations.synonyms = {"a": ("b2", "b")}, {"b": ("café", "Café", "Straße")}
    relations.replacements = {
        "old": ("older",),
        "older": ("c",),
        "split": ("a", "b"),
        "loop": ("loop",),
        "merged": ("b2",),
    }
    return PoincareModel(relations, size=3).train()


@pytest.fixture
def kv():
    return pickle.loads(pickle.dumps(named_model())).kv


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("b", "b"),
        ("b2", "a"),
        ("old", "c"),
        ("merged", "a"),
        ("Café", "a"),
        ("café", "b"),
        ("A", "r"),
        ("B", "b"),
        ("CAFE\u0301", "a"),
        (" strasse ", "b"),
        ("7", 7),
    ],
)
def test_resolve(kv, name, key):
    assert kv.resolve(name) == key


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [("twin", ValueError, "'c', 7"), ("split", ValueError, r"'a' \('Café'\), 'b'"), ("loop", KeyError, "not present")],
)
def test_what_does_not_resolve(kv, name, error, message):
    with pytest.raises(error, match=message):
        kv.resolve(name)


def test_resolve_follows_changes(kv):
    assert kv.resolve("Straße") == "b"
    kv.labels["c"] = "Straße"
    assert kv.resolve("Straße") == "c"


def test_a_label_in_place_of_a_key_names_the_key(kv):
    with pytest.raises(KeyError) as caught:
        kv.most_similar("Café")
    assert "did you mean 'a' (labelled 'Café')" in str(caught.value)


def test_sets_take_any_name(kv):
    index = BestMatchSimilarity([["old", "Café"]], kv)
    assert index[["c", "b2"]] == pytest.approx([1], abs=1e-5) and not index.unknown_keys


PURL = "http://purl.obolibrary.org/obo/"
SPELLINGS = ["ZZ:{}", "ZZ_{}", "zz:{}", "obo:ZZ_{}", PURL + "ZZ_{}", "<https://purl.obolibrary.org/obo/ZZ_{}>"]


def ontology(spelling):
    """Terms 1 to 4 are live. As in OWL, alternative ids are short whatever the keys are."""
    key = spelling.format
    kv = PoincareKeyedVectors(2)
    kv.add_vectors([key(number) for number in (1, 2, 3, 4)], [[0, 0], [0.5, 0], [0, 0.5], [-0.5, 0]])
    kv.labels = {key(2): "Seizure", key(3): "Tremor"}
    kv.alt_ids = {key(2): ("ZZ:5", "ZZ:6")}
    kv.replacements = {key(6): (key(3),), key(7): (key(6),), key(8): (key(2), key(3)), key(10): (key(9),)}
    kv.to_consider = {key(9): ("ZZ:2", key(6)), key(11): ()}
    kv.former_labels = {key(2): ("Fits", "Tremor"), key(7): ("obsolete Shaking",), key(9): ("obsolete Spasm",)}
    return kv


@pytest.mark.parametrize("stored", ["ZZ:{}", "ZZ_{}", PURL + "ZZ_{}"])
class TestOntologyIds:
    @pytest.mark.parametrize(("number", "meant"), [(2, 2), (5, 2), (6, 3), (7, 3)])
    def test_any_spelling_finds_the_key_and_a_replacement_beats_an_alternative_id(self, stored, number, meant):
        kv = ontology(stored)
        assert {kv.resolve(asked.format(number)) for asked in SPELLINGS} == {stored.format(meant)}

    def test_former_labels_count_last(self, stored):
        found = map(ontology(stored).resolve, ["fits", "Tremor", "Shaking", "obsolete Shaking"])
        assert list(found) == [stored.format(number) for number in (2, 3, 3, 3)]

    @pytest.mark.parametrize("name", ["ZZ:9", "ZZ_10", "spasm"])
    def test_an_obsolete_term_names_the_terms_to_consider(self, stored, name):
        kv = ontology(stored)
        for ask in (kv.resolve, lambda name: BestMatchSimilarity([], kv)[[name]]):
            with pytest.raises(KeyError) as caught:
                ask(name)
            advice = f"consider {stored.format(2)!r} ('Seizure'), {stored.format(3)!r} ('Tremor')"
            assert str(pickle.loads(pickle.dumps(caught.value))).endswith(advice)

    def test_a_similar_number_is_no_advice(self, stored):
        kv = ontology(stored)
        with pytest.raises(KeyError, match=r"not present$"):
            kv.resolve(stored.format(22))
        with pytest.raises(KeyError, match=r"is obsolete, and nothing replaces it$"):
            kv.resolve("ZZ:11")
        with pytest.raises(KeyError, match=rf"did you mean {stored.format(2)!r}\?"):
            kv.most_similar("zz_2")

    def test_in_a_set_a_split_term_stands_for_its_replacements(self, stored):
        index = BestMatchSimilarity([["ZZ:8"], ["ZZ:2"]], ontology(stored))
        scores = index[["ZZ:2", "ZZ:3"]]
        assert scores[0] == pytest.approx(1) and scores[1] < 0.9


def test_the_iri_of_another_host_is_another_term():
    with pytest.raises(KeyError):
        ontology("http://one.example/ZZ_{}").resolve("http://other.example/ZZ_2")


def test_in_a_set_a_label_of_two_nodes_is_refused(kv):
    with pytest.raises(ValueError, match="belongs to 2 nodes"):
        BestMatchSimilarity([["Twin"]], kv)


class TestSafetensors:
    @pytest.fixture(autouse=True)
    def library(self):
        return pytest.importorskip("safetensors.numpy")

    @pytest.mark.parametrize("name", ["float32", "euclidean", "network", "untrained"])
    def test_round_trip(self, name, tmp_path, library):
        kv = kinds.MODELS[name]().kv
        kv.save_safetensors(tmp_path / "kv")
        loaded = PoincareKeyedVectors.load_safetensors(tmp_path / "kv")
        assert kinds.answers(loaded) == kinds.answers(kv) | {"attributes": {}}
        assert np.array_equal(library.load_file(tmp_path / "kv")["points"], kv.vectors)

    def test_version_1_opens(self, kv):
        saved = PoincareKeyedVectors.load_safetensors(Path(__file__).parents[1] / "fixtures" / "version-1.safetensors")
        for name in ("index_to_key", "labels", "synonyms", "alt_ids", "replacements"):
            assert getattr(saved, name) == getattr(kv, name)
        assert saved.is_a(7, "r") > 0.5 > saved.is_a("r", 7)

    def test_the_command_asks_it_by_any_name(self, kv, command):
        kv.save_safetensors("vectors")
        assert command("similar", "vectors", "old", "-n", 1)[1].startswith("r\t")

    @pytest.mark.parametrize("key", [b"a", ("a",), 1.5, True])
    def test_other_keys_are_refused_and_nothing_is_lost(self, kv, key, tmp_path):
        (tmp_path / "kv").write_text("earlier")
        kv.add_vector(key, np.zeros(3))
        with pytest.raises(ValueError, match="str and int"):
            kv.save_safetensors(tmp_path / "kv")
        assert (tmp_path / "kv").read_text() == "earlier"

    def test_it_keeps_what_became_of_old_terms(self, tmp_path):
        ontology("ZZ:{}").save_safetensors(tmp_path / "kv")
        loaded = PoincareKeyedVectors.load_safetensors(tmp_path / "kv")
        assert loaded.resolve("Fits") == "ZZ:2"
        with pytest.raises(KeyError, match="consider 'ZZ:2'"):
            loaded.resolve("ZZ:9")

    def test_keys_that_no_path_joins_stay_infinitely_far(self, tmp_path):
        kv = ontology("ZZ:{}")
        kv.scale = 2.0
        kv.components = np.array([1, 1, 2, 2], np.int32)
        kv.vectors_for_all(["ZZ:3", "ZZ:2", "ZZ:1"]).save_safetensors(tmp_path / "kv")
        loaded = PoincareKeyedVectors.load_safetensors(tmp_path / "kv")
        assert loaded.path_length("ZZ:1", "ZZ:3") == np.inf
        assert loaded.path_length("ZZ:1", "ZZ:2") == pytest.approx(np.log(3) / 2)
