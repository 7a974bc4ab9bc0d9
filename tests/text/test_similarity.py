import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.callbacks import CallbackAny2Vec
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import fractional_matrix_power
from scipy.stats import spearmanr

from gensim_hyperbolic import HyperbolicWord2Vec, PoincareGloVe, PoincareKeyedVectors, PoincareSimilarityIndex, geometry
from gensim_hyperbolic.keyedvectors.whitening import Whitening

from .topics import SENTENCES, share_of_neighbours_on_topic

FIXTURES = Path(__file__).parents[1] / "fixtures"


def expected_similarities(points, counts):
    """The textbook's form: multiply by the inverse root of the covariance, after adding a ridge."""
    tangents = geometry.log0(geometry.mobius_add(-geometry.centroid(points, counts), points))
    covariance = (tangents.T * counts) @ tangents
    ridge = 0.05 * np.linalg.eigvalsh(covariance).max() * np.eye(points.shape[1])
    whitened = tangents @ fractional_matrix_power(covariance + ridge, -0.5).real
    whitened /= np.linalg.norm(whitened, axis=1, keepdims=True)
    return whitened @ whitened.T


def similarities(kv):
    return np.array([kv.similar_by_key(word, topn=None) for word in kv.index_to_key])


def assert_whitened_cosines(kv):
    assert similarities(kv) == pytest.approx(expected_similarities(kv.vectors, kv.expandos["count"]), abs=1e-9)


@pytest.fixture(scope="module", params=[HyperbolicWord2Vec, PoincareGloVe])
def shared_model(request):
    return request.param(SENTENCES, vector_size=6, sample=0)


@pytest.fixture
def model(shared_model):
    return copy.deepcopy(shared_model)


@pytest.fixture
def kv(model):
    return model.wv


@given(seed=st.integers(0, 1000), word_count=st.integers(2, 12), size=st.integers(2, 8))
def test_directions_follow_the_formula_wherever_the_origin_is(seed, word_count, size):
    random = np.random.default_rng(seed)
    points = geometry.exp0(random.normal(size=(word_count, size)))
    counts = random.integers(1, 100, word_count)
    moved = geometry.mobius_add(geometry.exp0(random.normal(size=size)), points)
    directions = Whitening.fit(moved, counts).directions(moved)
    assert directions @ directions.T == pytest.approx(expected_similarities(points, counts), abs=1e-6)


def test_points_that_coincide_are_alike():
    points = np.zeros((5000, 2))
    directions = Whitening.fit(points, np.ones(5000)).directions(points)
    assert (directions @ directions[0] == 1).all()


def test_the_measure_follows_the_points_through_training(model):
    checked_epochs = []

    class Check(CallbackAny2Vec):
        def on_epoch_end(self, model):
            assert_whitened_cosines(model.wv)
            checked_epochs.append(len(model.losses))

    assert_whitened_cosines(model.wv)
    model.wv.sort_by_descending_frequency()
    model.train(SENTENCES, epochs=2, callbacks=[Check()])
    assert checked_epochs == [6, 7]
    assert_whitened_cosines(type(model)(SENTENCES, epochs=0).wv)


@pytest.mark.parametrize("kind", [HyperbolicWord2Vec, PoincareGloVe])
def test_more_dimensions_than_the_text_can_fill_do_not_drown_its_topics(kind):
    assert share_of_neighbours_on_topic(kind(SENTENCES, vector_size=50, sample=0, epochs=15).wv) == 1


def test_every_query_ranks_by_the_one_similarity(kv):
    others = [word for word in kv.index_to_key if word != "sea1"]
    ranked = sorted(others, key=lambda word: -kv.similarity("sea1", word))
    answers = kv.most_similar("sea1", topn=None)
    assert [word for word, _ in answers] == ranked
    assert dict(answers) == pytest.approx({word: kv.similarity("sea1", word) for word in others})
    assert answers[-1][1] < 0 < answers[0][1] < kv.similarity("sea1", "sea1") == 1

    assert kv.similar_by_word("sea1", 3) == answers[:3]
    assert list(PoincareSimilarityIndex(kv).most_similar("sea1", 3)) == answers[:3]
    assert dict(kv.similar_by_vector(kv["sea1"], 4)) == pytest.approx(dict([("sea1", 1), *answers[:3]]))
    assert [kv.rank("sea1", word) for word in ranked] == list(range(1, len(kv)))
    assert set(kv.closer_than("sea1", (kv["law1"] + kv["law2"]) / 2)) >= set(ranked[:7])
    assert kv.most_similar_to_given("sea1", ranked[:3:-1]) == ranked[4]


def test_searches_take_their_options(kv):
    ranked = [word for word, _ in kv.most_similar("sea1", topn=None)]
    answers = kv.most_similar("sea1", 2, among=["sea1", *ranked[5:]], exclude=ranked[5])
    assert [word for word, _ in answers] == ranked[6:8]
    first_words = [word for word in ranked if kv.get_index(word) < 9]
    assert [word for word, _ in kv.most_similar("sea1", restrict_vocab=9)] == first_words
    assert kv.most_similar("sea1", among=[]) == []
    assert kv.vectors_for_all([]).most_similar(kv["sea1"]) == []


def test_a_batch_answers_as_single_queries_do(kv):
    words = kv.index_to_key * 2  # enough for the search to sort the points
    with ThreadPoolExecutor(2) as executor:
        batches = [kv.most_similar_batch(words, 3), kv.most_similar_batch(words, 3, executor=executor)]
    for batch in batches:
        for word, answers in zip(words, batch, strict=True):
            assert dict(answers) == pytest.approx(dict(kv.most_similar(word, 3)))


def test_lists_of_words_are_compared_by_it(kv):
    words = ["sea1", "sea2", "law1", "sea3"]
    centroid = kv.get_mean_vector(words)
    for similarity, word in kv.rank_by_centrality(words):
        assert similarity == pytest.approx(kv.similarity(centroid, word))
    assert kv.doesnt_match(words) == "law1"
    assert kv.n_similarity(["sea1", "sea2"], ["law1", "law2"]) < 0 < kv.n_similarity(["sea1", "sea2"], ["sea3"])


def test_word_pairs_are_scored_by_it(kv, tmp_path):
    words = kv.index_to_key
    expected = expected_similarities(kv.vectors, kv.expandos["count"])[0]
    (tmp_path / "pairs").write_text("".join(f"{words[0]}\t{word}\t{row}\n" for row, word in enumerate(words)))
    _, spearman, _ = kv.evaluate_word_pairs(str(tmp_path / "pairs"))
    assert spearman[0] == pytest.approx(spearmanr(range(len(words)), expected)[0])


def test_answers_follow_changes_of_the_vectors(kv):
    before = kv.most_similar("sea1", 1)
    kv.vectors[kv.get_index("law1")] = kv["sea1"]
    assert kv.most_similar("sea1", 2) == [("law1", pytest.approx(1)), before[0]]
    kv["boat"] = kv["farm1"]
    assert kv.most_similar("farm1", 1) == [("boat", pytest.approx(1))]
    kv.vectors[kv.get_index("law1")] = 1
    with pytest.raises(ValueError, match="'law1' is not inside"):
        kv.most_similar("sea1")
    with pytest.raises(ValueError, match="query vector is not inside"):
        kv.similarity("sea1", np.ones(6))


def test_copies_and_files_keep_the_measure(model, kv, tmp_path):
    size_before_queries = len(pickle.dumps(kv))
    expected = similarities(kv)
    assert len(pickle.dumps(kv)) == size_before_queries
    model.save(tmp_path / "model")
    kv.save(tmp_path / "kv")
    assert similarities(type(model).load(tmp_path / "model").wv) == pytest.approx(expected)
    assert similarities(PoincareKeyedVectors.load(tmp_path / "kv", mmap="r")) == pytest.approx(expected)
    assert similarities(kv.vectors_for_all(kv.index_to_key[:3])) == pytest.approx(expected[:3, :3])


def test_the_command_lists_similarities_from_a_model_and_its_safetensors(command, model, kv):
    pytest.importorskip("safetensors")
    model.save("words.model")
    command("export", "words.model", "-o", "words.safetensors")
    expected = "".join(f"{word}\t{similarity:.4f}\n" for word, similarity in kv.most_similar("sea1"))
    assert command("similar", "words.model", "sea1")[1] == expected
    assert command("similar", "words.safetensors", "sea1")[1] == expected


def test_the_rows_for_a_store_give_gensim_the_same_answers(kv):
    rows, shards = kv.store_vectors(measure="distance")
    assert not shards.any()
    assert rows @ kv.query_vector("sea1", measure="distance") == pytest.approx(
        kv.similar_by_key("sea1", topn=None), abs=1e-6
    )
    plain = KeyedVectors(kv.vector_size)
    plain.add_vectors(kv.index_to_key, rows)
    assert dict(plain.most_similar("sea1", topn=5)) == pytest.approx(dict(kv.most_similar("sea1", 5)), abs=1e-6)


@pytest.mark.parametrize("table", [np.zeros((1, 3)), np.zeros((2, 4)), np.ones((2, 3)), [[0, 0, 0], [np.nan, 0, 0]]])
def test_a_malformed_whitening_is_refused(table):
    with pytest.raises(ValueError, match=r"whitening needs|not inside"):
        Whitening.from_array(table, size=3)


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
@pytest.mark.parametrize(("kind", "name"), [(HyperbolicWord2Vec, "word2vec"), (PoincareGloVe, "glove")])
def test_models_of_earlier_releases_go_by_distance_even_when_trained_further(folder, kind, name):
    model = kind.load(FIXTURES / folder / f"{name}.model")
    word, *others = model.wv.index_to_key
    for _ in range(2):
        kv = model.wv
        distances = {other: kv.distance(word, other) for other in others}
        assert dict(kv.most_similar(word, topn=None)) == pytest.approx(distances)
        assert kv.similarity(word, others[0]) == pytest.approx(1 / (1 + distances[others[0]]))
        model.train([[word, *others]] * 5, epochs=1)
