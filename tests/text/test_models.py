import _thread
import os
import subprocess
import sys
import threading
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from gensim.models.callbacks import CallbackAny2Vec

from gensim_hyperbolic import HyperbolicWord2Vec, PoincareGloVe

from .topics import SENTENCES, as_text, share_of_neighbours_on_topic

SAVED = Path(__file__).parent / "saved"


@pytest.fixture(params=[HyperbolicWord2Vec, PoincareGloVe])
def kind(request):
    return request.param


def trained(kind, **options):
    return kind(SENTENCES, **{"vector_size": 5, "sample": 0} | options)


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (HyperbolicWord2Vec, {}),
        (PoincareGloVe, {"epochs": 30}),
        (PoincareGloVe, {"epochs": 30, "h": "cosh_square"}),
    ],
)
def test_neighbours_share_a_topic_and_words_of_all_topics_lie_between(kind, options, workers, kernels):
    kv = trained(kind, workers=workers, **options).wv
    assert share_of_neighbours_on_topic(kv) > 0.9
    distances = kv.distances(kv.get_mean_vector(kv.index_to_key))
    assert {kv.index_to_key[row] for row in np.argsort(distances)[:2]} == {"the", "of"}


def test_gensims_two_steps_do_what_the_constructor_does(kind):
    model = kind(vector_size=5, sample=0)
    model.build_vocab(SENTENCES)
    assert (model.corpus_count, model.corpus_total_words) == (400, 3200)
    assert model.wv.get_vecattr("the", "count") == sum(sentence.count("the") for sentence in SENTENCES)
    assert model.train(SENTENCES, total_examples=model.corpus_count, epochs=model.epochs) is model
    assert np.array_equal(model.wv.vectors, trained(kind).wv.vectors)


def test_training_needs_a_vocabulary(kind):
    with pytest.raises(ValueError, match="call build_vocab first"):
        kind().train(SENTENCES)


def test_a_second_vocabulary_warns_and_starts_again(kind):
    model = trained(kind)
    with pytest.warns(UserWarning, match="resets"):
        model.build_vocab([["x", "y"]] * 5)
    assert (model.wv.index_to_key, model.losses) == (["x", "y"], [])


@pytest.mark.parametrize("corpus", [[], [*SENTENCES, "a string"], [["unknown", "words"]]], ids=len)
def test_a_refused_corpus_changes_nothing(kind, corpus):
    model = trained(kind)
    before = model.wv.vectors.copy()
    with pytest.raises(ValueError, match=r"corpus|sentence"):
        model.train(corpus)
    assert np.array_equal(model.wv.vectors, before)
    assert len(model.losses) == 5


@pytest.mark.parametrize(
    "options",
    [
        {"window": 0},
        {"window": 10**9},
        {"min_count": "5"},
        {"sample": -1},
        {"sample": float("nan")},
        {"negative": -1},
        {"negative": 10**9},
        {"alpha": 0},
        {"epochs": 1.5},
        {"vector_size": 1},
    ],
)
def test_senseless_arguments_are_named(kind, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        kind(**options)


@pytest.mark.parametrize("options", [{"h": "cube"}, {"max_pairs": 5}])
def test_senseless_glove_arguments_are_named(options):
    with pytest.raises(ValueError, match=f"^{next(iter(options))} must"):
        PoincareGloVe(**options)


def test_changes_made_between_calls_are_checked(kind):
    model = trained(kind)
    model.window = -3
    with pytest.raises(ValueError, match="window"):
        model.train(SENTENCES)
    model.window, model.wv.vectors[2] = 5, 1
    with pytest.raises(ValueError, match=model.wv.index_to_key[2]):
        model.train(SENTENCES)
    model.wv.vectors = model.wv.vectors[:2]
    with pytest.raises(ValueError, match="for each word"):
        model.train(SENTENCES)


def test_a_word_added_to_the_vectors_trains_with_the_rest(kind):
    model = trained(kind, epochs=10)
    model.wv.add_vector("boat", np.zeros(5))
    model.train([["boat" if word == "sea0" else word for word in sentence] for sentence in SENTENCES], epochs=20)
    assert model.wv.most_similar("boat", 1)[0][0].startswith("sea")


def test_the_highest_rate_keeps_points_in_the_ball(kind, kernels):
    model = trained(kind, alpha=99, workers=2)
    assert model.wv.norms.max() < 1
    assert np.isfinite(model.losses).all()


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_stops_soon_and_leaves_a_usable_model(kind, workers):
    words = np.random.default_rng(0).integers(0, 500, (1, 4000)).tolist()
    model = kind(words, vector_size=300, window=50, negative=100, sample=0, epochs=0, workers=workers)
    before, pressed = model.wv.vectors.copy(), []

    class PressSoon(CallbackAny2Vec):
        def on_epoch_begin(self, model):
            threading.Timer(0.1, lambda: (pressed.append(time.monotonic()), _thread.interrupt_main())).start()

    with pytest.raises(KeyboardInterrupt):
        model.train(words, epochs=1, callbacks=[PressSoon()])
    assert time.monotonic() - pressed[0] < 1
    assert not np.array_equal(model.wv.vectors, before)
    assert len(model.wv.most_similar(7)) == 10


def test_an_error_in_the_stream_reaches_the_caller_from_any_thread():
    model = trained(HyperbolicWord2Vec, workers=3)
    with pytest.raises(ValueError, match="sentence 8001 is a string"):
        model.train([*SENTENCES * 20, "a string"], total_words=64_000)
    assert share_of_neighbours_on_topic(model.wv) > 0.9


def test_memory_does_not_grow_with_the_corpus(kind, tmp_path):
    peaks = []
    for repeats in (15, 75):
        (tmp_path / "corpus").write_text(as_text(SENTENCES) * repeats)
        tracemalloc.start()
        kind(corpus_file=tmp_path / "corpus", epochs=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 60 * 3200 * 4  # less than a number for each further token


def test_the_hash_seed_changes_nothing():
    script = """
import sys
from gensim_hyperbolic import *
from tests.text.topics import SENTENCES
for kv in (HyperbolicWord2Vec(SENTENCES).wv, PoincareGloVe(SENTENCES).wv):
    print(kv.index_to_key, kv.vectors.tolist())
print(list(cooccurrence_relations(SENTENCES, neighbours=3)), "sklearn" in sys.modules)
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=Path(__file__).parents[2], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
    assert first.split()[-1] == b"False"


def test_a_file_of_format_1_opens_whole_and_trains_on(kind):
    """Each file holds kind(SENTENCES, vector_size=3, window=4, sample=0, epochs=20, seed=5)."""
    model = kind.load(SAVED / f"{kind.__name__}.v1")
    fresh = trained(kind, epochs=1)
    assert (vars(model).keys(), model.wv.expandos.keys()) == (vars(fresh).keys(), fresh.wv.expandos.keys())
    assert (model.vector_size, model.window, model.seed, len(model.losses)) == (3, 4, 5, 20)
    assert model.wv.index_to_key == fresh.wv.index_to_key
    assert np.array_equal(model.wv.expandos["count"], fresh.wv.expandos["count"])
    assert share_of_neighbours_on_topic(model.wv) > 0.9
    model.train(SENTENCES, epochs=1)
    assert model.losses[-1] == pytest.approx(model.losses[-2], rel=0.3)
    assert len(model.losses) == 21
