"""A saved file with a changed bit is refused by name, whatever it holds and wherever the bit is."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from gensim.utils import SaveLoad
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic import (
    BestMatchSimilarity,
    HyperbolicWord2Vec,
    PoincareKeyedVectors,
    PoincareModel,
    PoincareSimilarityIndex,
    TextPlacer,
)
from gensim_hyperbolic.storage import framing

from .compatibility import kinds

FIXTURES = Path(__file__).parent / "fixtures"


def flipped(content, bit):
    changed = bytearray(content)
    changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)


def assert_refused(load, path, content):
    with open(path, "r+b") as file:  # the length stays, and emptying a file is slow
        file.write(content)
    with pytest.raises(ValueError, match=f"^{re.escape(str(path))} "):
        load(path)


@pytest.fixture(scope="module")
def kv():
    return kinds.labelled().kv


def test_every_bit_of_a_file_counts(tmp_path):
    kv = PoincareKeyedVectors(1)
    kv["a"] = np.array([0.5])
    kv.save(tmp_path / "kv")
    whole = (tmp_path / "kv").read_bytes()
    for bit in range(8 * len(whole)):
        assert_refused(PoincareKeyedVectors.load, tmp_path / "kv", flipped(whole, bit))


def test_every_byte_of_safetensors_counts(kv, tmp_path):
    pytest.importorskip("safetensors")
    kv.save_safetensors(tmp_path / "kv")
    whole = (tmp_path / "kv").read_bytes()
    version = whole.index(b'"version": 2') + len('"version": ')
    for bit in [*range(0, 8 * len(whole), 7), *range(8 * version, 8 * version + 8)]:
        assert_refused(PoincareKeyedVectors.load_safetensors, tmp_path / "kv", flipped(whole, bit))


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (PoincareModel, "format-2/tuned.model"),
        (HyperbolicWord2Vec, "format-2/word2vec.model"),
        (BestMatchSimilarity, "format-2/sets.index"),
        (PoincareSimilarityIndex, "format-3/similarity.index"),
        (TextPlacer, "placer-1/shop.placer"),
    ],
)
def test_every_kind_gets_checksums_when_it_is_saved_again(kind, name, tmp_path):
    SaveLoad.load(str(FIXTURES / name)).save(str(tmp_path / "saved"))
    whole = (tmp_path / "saved").read_bytes()
    assert type(pickle.loads(whole)) is kind

    @given(st.integers(0, 8 * len(whole) - 1))
    def check(bit):
        assert_refused(kind.load, tmp_path / "saved", flipped(whole, bit))

    check()


@pytest.mark.parametrize("extension", [".gz", ".bz2", ".xz"])
def test_a_changed_archive_is_refused_or_holds_the_same(kv, tmp_path, extension):
    path = tmp_path / f"kv{extension}"
    kv.save(path)
    whole = path.read_bytes()
    expected = kinds.answers(kv)
    for bit in range(0, 8 * len(whole), 29):
        path.write_bytes(flipped(whole, bit))
        try:
            loaded = PoincareKeyedVectors.load(path)
        except ValueError as error:
            assert str(error).startswith(str(path))
        else:
            assert kinds.answers(loaded) == expected


def test_a_mapped_load_checks_all_but_the_arrays(kv, tmp_path):
    path = tmp_path / "kv"
    kv.save(path)
    whole = path.read_bytes()
    for place in (whole.index(b"poodle"), whole.index(kv.vectors.tobytes()) - 8):  # a key, and an array's length
        assert_refused(lambda path: PoincareKeyedVectors.load(path, mmap="r"), path, flipped(whole, 8 * place))
    path.write_bytes(flipped(whole, 8 * whole.index(kv.vectors.tobytes())))
    assert PoincareKeyedVectors.load(path, mmap="r").vectors[0, 0] != kv.vectors[0, 0]


def test_no_mapping_can_spoil_the_checksums(kv, tmp_path):
    kv.save(tmp_path / "kv")
    PoincareKeyedVectors.load(tmp_path / "kv", mmap="c").vectors[0] = 0.1
    with pytest.raises(ValueError, match="read-only"):
        PoincareKeyedVectors.load(tmp_path / "kv", mmap="r+").vectors[0] = 0.1
    assert np.array_equal(PoincareKeyedVectors.load(tmp_path / "kv").vectors, kv.vectors)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_gensim_checks_too_whatever_version_the_file_claims(kv, tmp_path, version):
    kv.save(tmp_path / "kv")
    whole = bytearray((tmp_path / "kv").read_bytes())
    whole[len(framing.OPENING) + 1] = version
    for content in (b"poodle", kv.vectors.tobytes()):
        assert_refused(PoincareKeyedVectors.load, tmp_path / "kv", flipped(whole, 8 * whole.index(content)))
        with pytest.raises(ValueError, match="checksum"):
            SaveLoad.load(str(tmp_path / "kv"))


def test_an_array_of_many_blocks_is_checked_to_its_end(tmp_path):
    kv = PoincareKeyedVectors(100_000, geometry="euclidean")
    kv["a"] = np.arange(100_000.0)
    kv.save(tmp_path / "kv")
    assert np.array_equal(PoincareKeyedVectors.load(tmp_path / "kv").vectors, kv.vectors)
    whole = (tmp_path / "kv").read_bytes()
    for place in (1000, len(whole) - 100):
        assert_refused(PoincareKeyedVectors.load, tmp_path / "kv", flipped(whole, 8 * place))
