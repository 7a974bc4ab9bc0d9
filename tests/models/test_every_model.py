"""Behaviour that every method shares. Those in the table of methods are tried in every space, and on a network."""

import gzip
import logging
import pickle
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest
from gensim.models.callbacks import CallbackAny2Vec
from gensim.utils import SaveLoad

from gensim_hyperbolic import HyperbolicWord2Vec, PoincareGloVe, PoincareKeyedVectors, PoincareModel, wordnet
from gensim_hyperbolic.core.spaces import SPACES
from gensim_hyperbolic.methods import METHODS

from ..text.topics import SENTENCES

FACT_METHODS = [method for method in METHODS if method != "noisy"]  # that one refuses networks and updates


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


GRAPH_CASES = {
    **{f"{method} {space}": hierarchy_case(method=method, geometry=space) for method in METHODS for space in SPACES},
    **{f"{method} network": hierarchy_case(method=method, directed=False) for method in FACT_METHODS},
    "float32": hierarchy_case(dtype=np.float32),
}
CASES = {
    **GRAPH_CASES,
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


def test_a_changed_attribute_reaches_the_model_and_its_saved_copy_alike(case, tmp_path):
    model, unchanged = trained(case), trained(case)
    model.alpha, model.negative, model.seed = 0.05, 3, 9
    model.save(tmp_path / "model")
    results = [case.train(one, 1).kv.vectors for one in (model, type(model).load(tmp_path / "model"), unchanged)]
    assert np.array_equal(results[0], results[1])
    assert not np.array_equal(results[0], results[2])


def test_a_run_that_is_stopped_keeps_its_epochs_and_goes_on(case):
    class StopSecondEpoch(CallbackAny2Vec):
        def on_epoch_begin(self, model):
            if model.losses:
                raise KeyboardInterrupt

    model = case.make(vector_size=5, callbacks=[StopSecondEpoch()])
    start = model.kv.vectors.copy()
    with pytest.raises(KeyboardInterrupt):
        case.train(model, 3)
    assert not np.array_equal(model.kv.vectors, start)
    model.callbacks = ()
    assert len(case.train(model, 2).losses) == 3


def test_threads_that_train_one_model_take_turns(case):
    model = trained(case)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(case.train, [model] * 3, [2] * 3))
    expected = trained(case)
    for _ in range(3):
        case.train(expected, 2)
    assert np.array_equal(model.kv.vectors, expected.kv.vectors)


def test_a_callback_may_sort_the_vectors(case):
    class Sorter(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.wv.sort_by_descending_frequency()

    kv, expected = trained(case, callbacks=[Sorter()]).kv, trained(case).kv
    assert np.array_equal(kv[expected.index_to_key], expected.vectors)


class OnEpochEnd(CallbackAny2Vec):
    def __init__(self, action):
        self.on_epoch_end = action


def test_the_next_epoch_takes_up_a_callbacks_vectors_and_alpha(case):
    halved = []

    def halve_and_all_but_stop(model):
        if not halved:
            model.wv.vectors *= 0.5
            model.alpha = 1e-12
            halved.append(model.wv.vectors.copy())

    model = trained(case, callbacks=[OnEpochEnd(halve_and_all_but_stop)])
    assert np.median(np.abs(model.kv.vectors - halved[0])) < 1e-3 * np.median(np.abs(halved[0]))


def test_the_change_of_the_last_callback_stays(case):
    model = trained(case, 1, callbacks=[OnEpochEnd(lambda model: model.wv.vectors.fill(0.1))])
    assert (model.kv.vectors == model.kv.vectors.dtype.type(0.1)).all()


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda model: setattr(model, "negative", 3), "a callback changed negative"),
        (lambda model: model.freeze(), "which are frozen"),
        (lambda model: model.build_vocab([("cub", "lion.n.01")], update=True), "nodes or links"),
        (lambda model: model.kv.vectors.fill(2), "not inside the Poincaré ball.*callback"),
    ],
)
def test_other_changes_by_a_callback_are_refused(action, message):
    with pytest.raises(ValueError, match=message):
        trained(CASES["tuned poincare"], callbacks=[OnEpochEnd(action)])


def test_a_regularization_coefficient_that_would_have_no_effect_is_refused():
    with pytest.raises(ValueError, match=r"regularization_coeff=0\.5 would have no effect"):
        CASES["tuned poincare"].make(regularization_coeff=0.5)
    model = CASES["tuned poincare"].make(regularization_coeff=0)
    model.regularization_coeff = 10
    with pytest.raises(ValueError, match="regularization_coeff=10"):
        model.train()


def test_a_lack_of_memory_says_how_much_is_needed(case, monkeypatch):
    model = case.make(vector_size=1000)
    monkeypatch.setattr(PoincareKeyedVectors, "writable_vectors", lambda _: np.empty(2**60, np.uint8))
    with pytest.raises(MemoryError, match=r"size 1,000 needs about 0\.0 GB.*smaller size"):
        case.train(model, 1)


@pytest.mark.filterwarnings("ignore::UserWarning")  # two epochs fit poorly
@pytest.mark.parametrize("name", [name for name in GRAPH_CASES if not name.startswith("noisy")])
def test_a_saved_model_follows_a_release_and_infers_a_vector(name, tmp_path):
    model = trained(CASES[name])
    old = model.kv.vectors_for_all(model.kv.index_to_key)
    model.save(tmp_path / "model")
    loaded = PoincareModel.load(tmp_path / "model")
    release = [pair for pair in model.train_data if "pug.n.01" not in pair]
    release += [("puppy", "dog.n.01"), ("small puppy", "puppy")]
    for twin in (model, loaded):
        changes = twin.update(release)
        assert (changes.added, changes.removed) == (["puppy", "small puppy"], ["pug.n.01"])
    assert np.array_equal(model.kv.vectors, loaded.kv.vectors)
    assert np.array_equal(model.kv["lion.n.01"], old["lion.n.01"])
    assert changes.kept >= len(old) - 5
    assert model.kv.space.contains(model.kv[changes.added], max_norm=1)

    model.save(tmp_path / "model")
    point = PoincareModel.load(tmp_path / "model").infer_vector("puppy")
    assert np.array_equal(point, model.infer_vector("puppy"))
    assert np.isfinite(model.kv.distances(point)).all()


def test_a_file_names_no_module_of_ours_but_the_one_that_opens_it(case, tmp_path):
    model = trained(case)
    for saved in (model, model.kv):
        saved.save(tmp_path / "saved")
        assert (tmp_path / "saved").read_bytes().count(b"gensim_hyperbolic") == 1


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
