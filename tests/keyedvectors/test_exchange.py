import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from gensim.models import KeyedVectors, poincare
from hypothesis import example, given
from hypothesis import strategies as st

from gensim_hyperbolic import Changes, PoincareKeyedVectors, PoincareModel, read_relations
from gensim_hyperbolic.core.spreadsheets import escape_formula, unescape_formula
from gensim_hyperbolic.keyedvectors import tensors


def vectors_of(keys, **options):
    kv = PoincareKeyedVectors(2, **options)
    kv.add_vectors(keys, np.linspace(0, 0.6, 2 * len(keys)).reshape(-1, 2))
    return kv


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.txt.gz"])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_text_round_trips_exactly(mammals, tmp_path, name, dtype):
    kv = PoincareModel(mammals, size=2, dtype=dtype).train(2).kv
    kv.save_word2vec_format(tmp_path / name, tmp_path / "counts")
    loaded = PoincareKeyedVectors.load_word2vec_format(tmp_path / name, tmp_path / "counts")
    assert loaded.index_to_key == kv.index_to_key
    assert np.array_equal(loaded.vectors, kv.vectors)
    assert np.array_equal(loaded.expandos["count"], kv.expandos["count"])


def test_float32_is_refused_only_where_it_would_lose_distances(mammals, tmp_path):
    fine, coarse = (PoincareModel(mammals, size=2, dtype=dtype).train(2).kv for dtype in (np.float64, np.float32))
    coarse.save_word2vec_format(tmp_path / "binary", binary=True)
    with pytest.raises(ValueError, match="use the text format"):
        fine.save_word2vec_format(tmp_path / "binary", binary=True)
    assert np.array_equal(KeyedVectors.load_word2vec_format(tmp_path / "binary", binary=True).vectors, coarse.vectors)
    fine.save_word2vec_format(tmp_path / "text")
    with pytest.raises(ValueError, match=r"datatype=numpy\.float64"):
        PoincareKeyedVectors.load_word2vec_format(tmp_path / "text", datatype=np.float32)


@pytest.mark.parametrize("key", ["sea lion", "a\tb", "a\nb", ""])
def test_a_key_that_would_break_the_format_is_named(tmp_path, key):
    with pytest.raises(ValueError, match="save_tsv") as error:
        vectors_of(["dog", key]).save_word2vec_format(tmp_path / "vectors")
    assert repr(key) in str(error.value)
    assert not list(tmp_path.iterdir())


def test_keys_that_would_merge_are_refused(tmp_path):
    with pytest.raises(ValueError, match="same text"):
        vectors_of([1, "1"]).save_word2vec_format(tmp_path / "vectors")


def test_euclidean_vectors_are_not_taken_for_hyperbolic(tmp_path):
    kv = vectors_of(["a", "b"], geometry="euclidean")
    kv["c"] = np.array([3.0, 4.0])
    kv.save_word2vec_format(tmp_path / "vectors")
    with pytest.raises(ValueError, match=r"'c'.*geometry='euclidean'"):
        PoincareKeyedVectors.load_word2vec_format(tmp_path / "vectors")
    loaded = PoincareKeyedVectors.load_word2vec_format(tmp_path / "vectors", geometry="euclidean")
    assert loaded.distance("a", "c") == kv.distance("a", "c")


def test_tsv_takes_any_key(tmp_path):
    kv = vectors_of(["sea lion", 'a\t"b"\r\nc', "élan", "", 7])
    kv.labels = {7: "seven\tup"}
    kv.save_tsv(tmp_path / "vectors.tsv")
    with open(tmp_path / "vectors.tsv", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file, delimiter="\t")
    assert header == ["key", "label", "x0", "x1"]
    assert [row[:2] for row in rows] == [[str(key), kv.labels.get(key, "")] for key in kv.index_to_key]
    assert np.array_equal(np.array([row[2:] for row in rows], float), kv.vectors)


@pytest.mark.parametrize("options", [{}, {"no_header": True}, {"binary": True}])
def test_word2vec_that_is_cut_anywhere_in_its_last_vector_is_refused(tmp_path, options):
    path = tmp_path / "vectors"
    vectors_of(["a", "b"]).save_word2vec_format(
        path, binary="binary" in options, write_header="no_header" not in options
    )
    whole = path.read_bytes()
    for length in range(whole.index(b"b ") + 1, len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match=f"{path.name}( is truncated|, line)"):
            PoincareKeyedVectors.load_word2vec_format(path, **options)
        assert PoincareKeyedVectors.load_word2vec_format(path, limit=1, **options).index_to_key == ["a"]


@pytest.mark.parametrize(
    ("text", "counts", "message"),
    [
        ("2 2\na 0.1\nb 0.1 0.2\n", None, "line 2: expected a key and 2 numbers"),
        ("2 2\na 0.1 0.2\n", None, "ends after 1 vectors"),
        ("a 0.1 0.2\n", None, "no_header=True"),
        ("", None, "does not start with"),
        ("1 1\na 0.1\n", "a 12", "counts is truncated"),
        ("1 1\na 0.1\n", "b 12\n", "no count for 'a'"),
        ("1 1\na 0.1\n", "a\n", "counts, line 1"),
    ],
)
def test_a_fault_of_word2vec_text_is_named(tmp_path, text, counts, message):
    (tmp_path / "vectors").write_text(text)
    (tmp_path / "counts").write_text(counts or "")
    with pytest.raises(ValueError, match=message):
        PoincareKeyedVectors.load_word2vec_format(tmp_path / "vectors", counts and tmp_path / "counts")


@pytest.mark.parametrize("limit", [None, 0, 2, 9])
def test_whole_word2vec_text_is_read_as_gensim_reads_it(tmp_path, limit):
    path = tmp_path / "vectors"
    path.write_bytes("4  2\r\né\xa0a 0.1 -2e-1 \r\nb 0 .5\nb 0.3 0.3\nc 0.1 0.1\nleft over".encode("latin-1"))
    ours = PoincareKeyedVectors.load_word2vec_format(path, encoding="latin-1", limit=limit)
    theirs = KeyedVectors.load_word2vec_format(str(path), encoding="latin-1", limit=limit, datatype=np.float64)
    assert ours.index_to_key == list(theirs.key_to_index)
    assert np.array_equal(ours.vectors, theirs.vectors[: len(ours)])
    assert np.array_equal(ours.expandos["count"], theirs.expandos["count"][: len(ours)])


FORMULAS = ["=1+1", "+1", "-ism", "@user", " =A1", "'=A1", '"=A1"']
AS_TEXT = ["'=1+1", "'+1", "'-ism", "'@user", "' =A1", "''=A1", '"=A1"']


def rows_of(text):
    return list(csv.reader(io.StringIO(text), delimiter="\t"))


def test_no_table_holds_a_formula(command, tmp_path):
    kv = vectors_of(["root", "dog", "cat", *FORMULAS, -1])
    kv.labels["cat"] = "=A2"
    kv.save("model")

    Changes([*FORMULAS, -1], [], [], {"=old": "cat"}, [], 0, kv.labels).save_tsv("changes.tsv")
    rows = rows_of((tmp_path / "changes.tsv").read_text())
    assert sorted(row[0] for row in rows if row[1] == "added") == sorted([*AS_TEXT, "-1"])
    assert [row[3:] for row in rows if row[0] == "cat"] == [["'=old", "'=A2"]]

    for arguments in (["export", "model", "-o", "kv.tsv"], ["similar", "model", "root", "-n", 20]):
        _, printed, _ = command(*arguments)
        rows = rows_of((tmp_path / "kv.tsv").read_text() if "-o" in arguments else printed)
        assert {row[0] for row in rows} - {"key", "root"} == {*AS_TEXT, "-1", "dog", "cat"}
        assert any("'=A2" in row for row in rows)


@given(st.text(" \t'=+-@a"))
@example("''=a")
def test_an_escape_stops_a_formula_and_can_be_undone(text):
    cell = escape_formula(text)
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))
    assert unescape_formula(cell) == text


def test_a_relation_file_gives_gensim_and_us_the_same_keys(tmp_path):
    pairs = [(key, "root") for key in FORMULAS if key == key.strip()]
    read_relations(pairs).save(tmp_path / "pairs.tsv")
    assert list(poincare.PoincareRelations(str(tmp_path / "pairs.tsv"))) == pairs
    assert list(read_relations(tmp_path / "pairs.tsv")) == pairs


def test_safetensors_keeps_every_field_of_the_probabilities(tmp_path):
    pytest.importorskip("safetensors")
    kv = PoincareModel([("dog", 1), ("cat", 1)], size=2).train().kv
    for one_way, too_deep in [(True, {"dog", 1}), (False, set())]:
        kv.calibration = replace(kv.calibration, one_way=one_way, too_deep=frozenset(too_deep))
        kv.save_safetensors(tmp_path / "kv")
        loaded = PoincareKeyedVectors.load_safetensors(tmp_path / "kv")
        np.testing.assert_equal(vars(loaded.calibration), vars(kv.calibration))
    loaded.vectors[0] = 0


@pytest.mark.parametrize(
    ("told", "arrays", "message"),
    [
        ({"version": tensors.VERSION + 1}, {}, "newer version"),
        ({"version": tensors.VERSION}, {}, "damaged"),  # it lacks its checksum
        ({"keys": ["a"]}, {}, "damaged"),
        ({"keys": ["a", "a"]}, {}, "damaged"),
        ({"geometry": "x"}, {}, "damaged"),
        ({}, {"points": np.ones((2, 2))}, "damaged"),
        ({}, {"calibration": np.ones(3)}, "damaged"),
    ],
)
def test_safetensors_that_make_no_sense_are_refused_even_without_a_checksum(tmp_path, told, arrays, message):
    library = pytest.importorskip("safetensors.numpy")
    path = tmp_path / "kv"
    vectors_of(["a", "b"]).save_safetensors(path)
    found = library.load(path.read_bytes())

    def load_changed(told, arrays):
        description = json.dumps(json.loads(found["description"].tobytes()) | {"version": 1} | told).encode()
        path.write_bytes(library.save(found | arrays | {"description": np.frombuffer(description, np.uint8)}))
        return PoincareKeyedVectors.load_safetensors(path)

    assert load_changed({}, {}).index_to_key == ["a", "b"]
    with pytest.raises(ValueError, match=message):
        load_changed(told, arrays)
