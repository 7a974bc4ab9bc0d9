import io
import itertools
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import smart_open
from gensim.models import KeyedVectors
from gensim.utils import SaveLoad

from gensim_hyperbolic import BestMatchSimilarity, PoincareKeyedVectors, PoincareModel
from gensim_hyperbolic.storage import framing

FIXTURES = Path(__file__).parent / "fixtures"
TINY = [("dog", "mammal"), ("cat", "mammal")]


@pytest.fixture
def saved(mammal_model, tmp_path):
    mammal_model.save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("place", [Path, str, "{}.gz".format, "{}.bz2".format, "file://{}".format])
def test_paths_of_every_kind(mammal_model, tmp_path, place):
    for thing in (mammal_model, mammal_model.kv):
        thing.save(place(tmp_path / "saved"))
        for loaded in (type(thing).load(place(tmp_path / "saved")), SaveLoad.load(str(place(tmp_path / "saved")))):
            kv = getattr(loaded, "kv", loaded)
            assert np.array_equal(kv.vectors, mammal_model.kv.vectors)
            assert kv.vectors.flags.writeable
            assert kv.likely_parents("dog.n.01") == mammal_model.kv.likely_parents("dog.n.01")
    assert len(list(tmp_path.iterdir())) == 1


def test_a_remote_uri_is_streamed(mammal_model, monkeypatch):
    bucket = {}

    class Upload(io.BytesIO):
        def close(self):
            bucket.setdefault("object", self.getvalue())

    def remote_open(uri, mode, **text_options):
        assert uri == "s3://bucket/model"
        return Upload() if mode == "wb" else io.BytesIO(bucket["object"])

    monkeypatch.setattr(smart_open, "open", remote_open)
    mammal_model.save("s3://bucket/model")
    assert np.array_equal(PoincareModel.load("s3://bucket/model").kv.vectors, mammal_model.kv.vectors)


def test_an_open_file_and_ignore(tmp_path):
    model = PoincareModel(pair for pair in TINY)
    model.note, model.secret = "mine", "hush"
    with open(tmp_path / "model", "wb") as file:
        model.save(file, ignore=["secret"])
    loaded = PoincareModel.load(tmp_path / "model")
    assert (loaded.note, loaded.secret, model.secret, list(loaded.train_data)) == ("mine", None, "hush", TINY)


def test_mmap_really_maps_and_can_be_saved_over(saved, mammal_model):
    model = PoincareModel.load(saved, mmap="r")
    assert isinstance(model.kv.vectors, np.memmap)
    assert not model.kv.vectors.flags.writeable
    if sys.platform != "win32":  # which refuses to replace a mapped file
        model.save(saved)
    for one in (model, PoincareModel.load(saved)):
        assert one.kv.most_similar("dog.n.01") == mammal_model.kv.most_similar("dog.n.01")
        assert one.missing_links() == mammal_model.missing_links()


@pytest.mark.parametrize("mmap", ["r", "r+"])
def test_changing_a_mapped_model_leaves_its_file_alone(saved, mmap):
    before = saved.read_bytes()
    model = PoincareModel.load(saved, mmap=mmap)
    model.build_vocab([("puppy", "dog.n.01")], update=True)
    assert model.train(1).kv.closest_parent("puppy") == "dog.n.01"
    assert saved.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses to replace an open file")
@pytest.mark.parametrize("mmap", [None, "r", "c", "r+"])
def test_a_load_is_of_one_model_whenever_another_is_saved_over_it(tmp_path, mmap):
    """The other save comes after each number of calls, in turn, from the start of the load."""
    first, second = PoincareModel(TINY, size=3).train(1), PoincareModel([*TINY, ("yak", "cat")], size=7).train(1)
    seen = set()
    for moment in range(0, 400, 3):
        first.save(tmp_path / "model")
        second.save(tmp_path / "next")
        calls = itertools.count()
        sys.setprofile(
            lambda *_, at=moment, calls=calls: next(calls) == at and (tmp_path / "next").replace(tmp_path / "model")
        )
        try:
            loaded = PoincareModel.load(tmp_path / "model", mmap=mmap)
        finally:
            sys.setprofile(None)
        twin = first if loaded.size == 3 else second
        assert np.array_equal(loaded.kv.vectors, twin.kv.vectors)
        assert list(loaded.train_data) == list(twin.train_data)
        seen.add(loaded.size)
    assert seen == {3, 7}


class Holder(SaveLoad):
    def __init__(self, **things):
        vars(self).update(things)


def test_our_objects_stay_whole_inside_one_that_gensim_saves_with_side_files(tmp_path):
    model = PoincareModel(TINY, size=2).train(1)
    model.mine = np.arange(3)
    sets = BestMatchSimilarity([["dog"], ["cat"]], model.kv)
    Holder(model=model, kv=model.kv, sets=sets, own=np.ones(2)).save(str(tmp_path / "held"), sep_limit=1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["held", "held.own.npy"]
    held = Holder.load(str(tmp_path / "held"), mmap="r")
    assert held.sets[["dog"]].tolist() == sets[["dog"]].tolist()
    assert held.kv is held.model.kv
    assert held.kv.is_a("dog", "mammal") == model.kv.is_a("dog", "mammal")
    assert held.model.mine.tolist() == [0, 1, 2]


def test_vectors_that_came_from_side_files_no_longer_need_them(tmp_path):
    kv = PoincareModel(TINY, size=2).kv
    vars(kv)["__numpys"] = ["vectors"]  # as gensim leaves them
    kv.save(tmp_path / "kv")
    assert np.array_equal(SaveLoad.load(str(tmp_path / "kv")).vectors, kv.vectors)


def test_a_file_uri_may_be_escaped(mammal_model, tmp_path):
    mammal_model.kv.save((tmp_path / "a b é").as_uri())
    assert len(PoincareKeyedVectors.load(tmp_path / "a b é")) == 1182
    assert len(PoincareKeyedVectors.load(f"file://localhost{tmp_path}/a%20b é")) == 1182


def test_a_compressed_file_cannot_be_mapped(mammal_model, tmp_path):
    mammal_model.save(tmp_path / "model.gz")
    with pytest.raises(ValueError, match="uncompressed local file"):
        PoincareModel.load(tmp_path / "model.gz", mmap="r")


def test_a_failed_save_leaves_the_earlier_file(saved):
    before, model = saved.read_bytes(), PoincareModel(TINY)
    model.unsaveable = (item for item in ())
    with pytest.raises(TypeError, match="pickle"):
        model.save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_killed_save_leaves_the_earlier_file(saved):
    before = saved.read_bytes()
    program = (
        "import os, sys; from gensim_hyperbolic import PoincareModel, storage; p = storage.framing;"
        "p.write = lambda obj, file: (file.write(b'half'), file.flush(), os._exit(9));"
        "PoincareModel([(1, 0)]).save(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", program, saved], check=False).returncode == 9
    assert saved.read_bytes() == before


@pytest.mark.parametrize(("name", "mmap"), [("model", None), ("model", "r"), ("model.gz", None)])
def test_a_file_cut_anywhere_is_called_truncated(tmp_path, name, mmap):
    PoincareModel(TINY, size=2).train(1).save(tmp_path / name)
    whole = (tmp_path / name).read_bytes()
    for length in [*range(0, len(whole), 13), len(whole) - 2, len(whole) - 1]:
        (tmp_path / name).write_bytes(whole[:length])
        with pytest.raises(ValueError, match="truncated"):
            PoincareModel.load(tmp_path / name, mmap=mmap)


def test_other_files_are_named_for_what_they_are(saved, tmp_path):
    with pytest.raises(ValueError, match=r"holds a PoincareModel, not a PoincareKeyedVectors.*\.kv"):
        PoincareKeyedVectors.load(saved)
    KeyedVectors(3).save(str(saved))
    with pytest.raises(ValueError, match="holds a KeyedVectors"):
        PoincareKeyedVectors.load(saved)
    for content in (b"dog\tmammal\n", pickle.dumps([1])):
        saved.write_bytes(content)
        with pytest.raises(ValueError, match="not a saved model"):
            PoincareModel.load(saved)


def test_a_newer_format_asks_for_an_upgrade(mammal_model, tmp_path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(framing, "FORMAT_VERSION", framing.FORMAT_VERSION + 1)
        mammal_model.save(tmp_path / "model")
    for load in (PoincareModel.load, SaveLoad.load):
        with pytest.raises(ValueError, match=r"newer format.*upgrade"):
            load(str(tmp_path / "model"))


class Annotated(PoincareModel):
    def __getstate__(self):
        state = super().__getstate__()
        state["note"] = "saved"
        return state


def test_a_subclass_survives(tmp_path):
    Annotated(TINY).save(tmp_path / "model")
    loaded = Annotated.load(tmp_path / "model")
    assert (type(loaded), loaded.note) == (Annotated, "saved")


def test_format_1_opens_whole():
    model = PoincareModel.load(FIXTURES / "format-1.model")
    assert list(model.train_data) == [("poodle", "dog"), ("dog", "mammal"), ("cat", "mammal"), ("pug", "dog")]
    assert model.train_data.weights.tolist() == [1, 2, 0.5, 1]
    assert (model.size, model.seed, len(model.losses)) == (3, 7, 4)
    for kv in (model.kv, PoincareKeyedVectors.load(FIXTURES / "format-1.kv")):
        assert (kv.geometry, kv.key_for_label("Felis"), kv.get_vecattr("dog", "count")) == ("poincare", "cat", 3)
        assert kv.distance("poodle", "cat") == pytest.approx(11.884401046561662)
        assert kv.is_a("dog", "poodle") == pytest.approx(1.2583727429215175e-22, rel=1e-6, abs=0)
    frozen = model.kv["dog"].copy()
    assert np.array_equal(model.train(1).kv["dog"], frozen)
    assert model.unfreeze().train(1).kv.closest_parent("pug") == "dog"
