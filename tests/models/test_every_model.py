"""Behaviour that every model shares. A new model adds a case to CASES."""

import gzip
import logging
import pickle
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest
from gensim.models.callbacks import CallbackAny2Vec
from gensim.utils import SaveLoad

from gensim_hyperbolic import HyperbolicWord2Vec, PoincareGloVe, PoincareKeyedVectors, PoincareModel, wordnet

from ..text.topics import SENTENCES


@dataclass
class Case:
    make: Callable  # (**options) -> an untrained model; the options are seed, workers, vector_size and callbacks
    train: Callable = lambda model, epochs: model.train(epochs)


def hierarchy_case(**fixed):
    return Case(lambda **options: PoincareModel(wordnet.relations("carnivore.n.01"), **fixed, **options))


def text_case(kind, **fixed):
    def make(**options):
        model = kind(sample=0, **fixed, **options)
        model.build_vocab(SENTENCES)
        return model

    return Case(make, lambda model, epochs: model.train(SENTENCES, epochs=epochs))


CASES = {
    "hierarchy": hierarchy_case(),
    "published": hierarchy_case(method="published"),
    "float32": hierarchy_case(dtype=np.float32),
    "euclidean": hierarchy_case(geometry="euclidean"),
    "euclidean published": hierarchy_case(geometry="euclidean", method="published"),
    "network": hierarchy_case(directed=False),
    "word2vec": text_case(HyperbolicWord2Vec),
    "glove": text_case(PoincareGloVe),
    "glove cosh": text_case(PoincareGloVe, h="cosh_square"),
}


@pytest.fixture(params=CASES)
def case(request):
    return CASES[request.param]


def trained(case, epochs=2, **options):
    model = case.make(**{"vector_size": 5, "workers": 1, "seed": 1} | options)
    case.train(model, epochs)
    return model


@pytest.mark.parametrize("workers", [1, 3])
def test_training_moves_points_and_keeps_them_in_their_space(case, workers, kernels):
    model = case.make(vector_size=5, workers=workers)
    before = model.kv.vectors.copy()
    case.train(model, 2)
    assert isinstance(model.kv, PoincareKeyedVectors)
    assert model.wv is model.kv
    assert model.kv.vectors.shape == (len(model.kv), model.vector_size) == before.shape
    assert not np.array_equal(before, model.kv.vectors)
    assert model.kv.norms.max() < (1 if model.kv.geometry == "poincare" else np.inf)


def test_a_seed_fixes_the_vectors(case):
    assert np.array_equal(trained(case).kv.vectors, trained(case).kv.vectors)
    assert not np.array_equal(trained(case).kv.vectors, trained(case, seed=2).kv.vectors)


def test_the_loss_falls_and_is_logged(case, caplog):
    with caplog.at_level(logging.INFO, "gensim_hyperbolic"):
        model = trained(case, 6)
    assert len(model.losses) == 6
    assert 0 < model.get_latest_training_loss() == model.losses[-1] < model.losses[0]
    assert sum("loss" in message for message in caplog.messages) >= 6


def test_callbacks_come_in_order_and_see_fresh_vectors(case, tmp_path):
    events, seen = [], []

    class Recorder(CallbackAny2Vec):
        def on_train_begin(self, model):
            events.append("(")

        def on_epoch_begin(self, model):
            events.append("[")

        def on_epoch_end(self, model):
            events.append("]")
            seen.append(model.wv.vectors.copy())
            model.save(tmp_path / "checkpoint")

        def on_train_end(self, model):
            events.append(")")

    model = trained(case, callbacks=[Recorder()])
    assert "".join(events) == "([][])"
    assert not np.array_equal(*seen)
    assert np.array_equal(seen[-1], trained(case).kv.vectors)
    assert np.array_equal(type(model).load(tmp_path / "checkpoint").kv.vectors, model.kv.vectors)


@pytest.mark.parametrize("mmap", [None, "r"])
def test_saving_between_two_trainings_changes_nothing(case, tmp_path, mmap):
    model = trained(case)
    model.save(tmp_path / "model")
    loaded = type(model).load(tmp_path / "model", mmap=mmap)
    for twin in (model, loaded):
        case.train(twin, 1)
    assert np.array_equal(model.kv.vectors, loaded.kv.vectors)
    assert (loaded.losses, loaded.kv.geometry) == (model.losses, model.kv.geometry)


def test_gensim_and_pickle_open_a_saved_model(case, tmp_path):
    model = trained(case)
    model.save(tmp_path / "model.gz")
    key = model.kv.index_to_key[0]
    for loaded in (
        SaveLoad.load(str(tmp_path / "model.gz")),
        pickle.loads(gzip.decompress((tmp_path / "model.gz").read_bytes())),
        pickle.loads(pickle.dumps(model)),
    ):
        assert type(loaded) is type(model)
        assert loaded.kv.most_similar(key) == model.kv.most_similar(key)


@pytest.mark.parametrize("options", [{"vector_size": 0}, {"workers": 0}, {"seed": "x"}, {"callbacks": 3}])
def test_senseless_arguments_are_named(case, options):
    with pytest.raises(ValueError, match=next(iter(options)).removeprefix("vector_")):
        case.make(**options)
