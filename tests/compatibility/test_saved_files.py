"""What a release saved opens whole. `kinds` wrote each folder of fixtures, with the code of its format."""

import copy
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gensim.utils import SaveLoad

import gensim_hyperbolic
from gensim_hyperbolic import PoincareModel, PoincareSimilarityIndex

from . import kinds

FORMATS = sorted(path for path in (Path(__file__).parents[1] / "fixtures").glob("format-*") if path.is_dir())
OPENERS = {
    "load": lambda kind, path: kind.load(path),
    "mmap": lambda kind, path: kind.load(path, mmap="r"),
    "gensim": lambda _, path: SaveLoad.load(str(path)),
    "pickle": lambda _, path: pickle.loads(path.read_bytes()),
}


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


def recorded(folder, name):
    return json.loads((folder / "answers.json").read_text())[name]


def assert_answers(saved, expected):
    # The builds of the kernels round distances differently.
    assert kinds.answers(saved) == expected | {"probabilities": pytest.approx(expected["probabilities"], rel=1e-6)}


def trained_on(model):
    return model.train(2) if isinstance(model, PoincareModel) else model.train(kinds.SENTENCES, epochs=2)


@pytest.mark.parametrize("opener", OPENERS)
@pytest.mark.parametrize("name", kinds.FILES)
def test_a_file_gives_the_answers_that_it_gave_when_saved(folder, name, opener, tmp_path):
    expected = recorded(folder, name)
    kind = getattr(gensim_hyperbolic, expected["class"])
    saved = OPENERS[opener](kind, folder / name)
    assert_answers(saved, expected)
    saved.save(tmp_path / "again")
    assert_answers(kind.load(tmp_path / "again"), expected)


@pytest.mark.parametrize("name", [name for name in kinds.MODELS if name != "no-vocabulary"])
def test_a_model_trains_on_alike_from_every_format(name):
    """The folders of formats 1 and 2 hold the same models. Later releases trained other ones."""
    first, second = (trained_on(SaveLoad.load(str(folder / f"{name}.model"))) for folder in FORMATS[:2])
    assert np.array_equal(second.kv.vectors, first.kv.vectors)


@pytest.mark.parametrize("name", [name for name in kinds.MODELS if name != "no-vocabulary"])
def test_a_model_trains_on_as_it_does_once_saved_again(folder, name, tmp_path):
    model = SaveLoad.load(str(folder / f"{name}.model"))
    model.save(tmp_path / "again")
    before = recorded(folder, f"{name}.model")
    assert trained_on(model).losses[:-2] == before["losses"]
    assert model.kv.vectors.tolist() != before["vectors"]
    assert np.array_equal(trained_on(type(model).load(tmp_path / "again")).kv.vectors, model.kv.vectors)


@pytest.mark.parametrize("later_folder", FORMATS[2:], ids=lambda folder: folder.name)
@pytest.mark.parametrize("name", kinds.LATER_KINDS)
def test_indexes_placers_and_safetensors_answer_as_when_saved(later_folder, name):
    if name.endswith(".safetensors"):
        pytest.importorskip("safetensors")
        saved = gensim_hyperbolic.PoincareKeyedVectors.load_safetensors(later_folder / name)
    else:
        pytest.importorskip("sklearn")
        saved = SaveLoad.load(str(later_folder / name))
    _, ask = kinds.LATER_KINDS[name]
    assert ask(saved) == pytest.approx(recorded(later_folder, name), abs=1e-4)


def test_frozen_nodes_stay_frozen(folder):
    model = PoincareModel.load(folder / "frozen-and-grown.model")
    before = model.kv.vectors.copy()
    has_moved = (model.train(1).kv.vectors != before).any(axis=1)
    assert np.array(model.kv.index_to_key)[has_moved].tolist() == ["puppy", "parrot", "thing"]


@pytest.mark.skipif(np.__version__.startswith("1."), reason="NumPy 1 cannot open the plain pickles of NumPy 2")
def test_plain_pickles_and_a_similarity_index_open(folder):
    model, pairs, glove = pickle.loads((folder / "plain.pickle").read_bytes())
    expected = recorded(folder, "labels-and-weights.model")
    assert_answers(model, expected)
    assert_answers(glove, recorded(folder, "glove.model"))
    assert (list(pairs), pairs.weights.tolist(), pairs.labels["pug"]) == (kinds.TREE, expected["weights"], "Pug")
    index = PoincareSimilarityIndex.load(str(folder / "similarity.index"))
    assert_answers(index.keyedvectors, recorded(folder, "labelled.kv"))
    assert index.threshold == 0.1


@pytest.mark.parametrize("opener", OPENERS)
def test_a_model_of_path_lengths_opens_and_follows_a_release(opener):
    model = OPENERS[opener](PoincareModel, FORMATS[1] / "distances.model")
    kv = model.kv
    links = model.train_data
    assert (model.method, list(links), links.lengths.tolist()) == ("distances", kinds.TREE, kinds.LENGTHS)
    assert kv.path_length("pug", "owl") == pytest.approx(1 + 3 + 8 + 10 + 11, rel=0.05)
    links = copy.copy(links)
    links.lengths = np.array([*kinds.LENGTHS[:-1], 5])
    assert model.update(links).changed == ["owl"]
    assert model.kv.path_length("pug", "owl") == pytest.approx(1 + 3 + 8 + 10 + 5, rel=0.05)


def test_a_pickled_report_and_hierarchy_open():
    changes, hierarchy = pickle.loads((FORMATS[1] / "changes-and-hierarchy.pickle").read_bytes())
    assert str(changes).splitlines()[:2] == ["added: 1 ('puppy')", "removed: 1 ('pug')"]
    assert hierarchy.ancestors("puppy") == ["dog", "mammal", "pet", "animal"]


@pytest.mark.parametrize("folder", [FORMATS[0], FORMATS[-1]], ids=["oldest", "newest"])
def test_pickle_alone_finds_the_package(folder):
    program = "import pickle, sys; print(len(pickle.load(open(sys.argv[1], 'rb')).kv))"
    assert subprocess.check_output([sys.executable, "-c", program, folder / "tuned.model"]).strip() == b"10"
