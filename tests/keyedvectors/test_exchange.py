import csv

import numpy as np
import pytest
from gensim.models import KeyedVectors

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel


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
