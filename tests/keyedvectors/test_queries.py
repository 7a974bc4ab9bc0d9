import copy
import inspect
import pickle

import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.models import KeyedVectors
from gensim.similarities import SparseTermSimilarityMatrix, WordEmbeddingSimilarityIndex

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, PoincareSimilarityIndex, geometry

from .. import reference

KEYS = list("abcdefghij")
# Inherited unchanged: each only looks things up, or goes through a method that we override.
SAFE = {
    *["allocate_vecattrs", "set_vecattr", "get_vecattr", "has_index_for", "sort_by_descending_frequency"],
    *["word_vec", "similar_by_word", "words_closer_than", "rank", "most_similar_to_given"],
    *["doesnt_match", "evaluate_word_pairs", "log_evaluate_word_pairs", "log_accuracy", "add_lifecycle_event"],
    *["vectors_norm", "index2entity", "index2word", "vocab"],
}
REFUSED = [
    *["get_normed_vectors", "unit_normalize_all", "cosine_similarities", "relative_cosine_similarity", "wmdistance"],
    *["most_similar_cosmul", "evaluate_word_analogies", "intersect_word2vec_format", "similarity_unseen_docs"],
]


@pytest.fixture(params=["poincare", "euclidean"])
def kv(request):
    kv = PoincareKeyedVectors(3, geometry=request.param)
    kv.add_vectors(KEYS, reference.ball_points(0, 10, 3) * (1 if request.param == "poincare" else 4))
    return kv


def away(kv, point):
    return reference.distances(point, kv.vectors, kv.geometry == "euclidean")


def test_every_method_of_gensims_class_is_classified():
    public = {name for name in dir(KeyedVectors) if name[0] != "_"}
    assert public - vars(PoincareKeyedVectors).keys() == SAFE | {"save", "load"}  # those two come from Saveable


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_say_what_to_use(kv, name):
    with pytest.raises(NotImplementedError, match=f"{name} .*; use "):
        getattr(kv, name)("a", "b")


def test_other_requests_for_unit_vectors_are_refused(kv):
    for request in (
        lambda: kv.get_vector("a", norm=True),
        lambda: kv.init_sims(replace=True),
        lambda: kv.get_mean_vector(["a"], post_normalize=True),
        lambda: list(WordEmbeddingSimilarityIndex(kv).most_similar("a")),
    ):
        with pytest.raises(NotImplementedError, match="use "):
            request()


def test_every_query_uses_the_vectors_own_geometry(kv, tmp_path):
    kv.save(tmp_path / "kv")
    for one in (kv, PoincareKeyedVectors.load(tmp_path / "kv", mmap="r"), kv.vectors_for_all([*KEYS, "z"])):
        distances = away(kv, kv["a"])
        order = [KEYS[row] for row in np.argsort(distances)[1:]]
        np.testing.assert_allclose(one.distances("a"), distances)
        np.testing.assert_allclose(one.vector_distance_batch(kv["a"], kv.vectors), distances)
        assert one.distance("a", "b") == one.vector_distance(kv["a"], kv["b"]) == pytest.approx(distances[1])
        assert one.most_similar("a", None) == [(key, pytest.approx(distances[KEYS.index(key)])) for key in order]
        assert one.similar_by_word("a", 2) == [(key, pytest.approx(one.similarity("a", key))) for key in order[:2]]
        assert one.similar_by_vector(kv["a"], 1) == [("a", 1)]
        np.testing.assert_allclose(one.similar_by_key("a", topn=None), 1 / (1 + distances))
        assert set(one.closer_than("a", order[3])) == set(order[:3])
        assert one.rank("a", order[3]) == one.rank("a", kv[order[3]]) == 4
        assert set(one.closer_than(kv["a"], order[3])) == {"a", *order[:3]}
        assert one.most_similar_to_given("a", order[::-1]) == order[0]


def test_the_static_distance_is_hyperbolic():
    assert PoincareKeyedVectors.vector_distance(np.zeros(2), np.array([0.5, 0])) == pytest.approx(np.log(3))


def test_the_static_distances_take_only_gensims_arguments(kv):
    for owner in (PoincareKeyedVectors, kv):
        assert list(inspect.signature(owner.vector_distance).parameters) == ["vector_1", "vector_2"]
        assert list(inspect.signature(owner.vector_distance_batch).parameters) == ["vector_1", "vectors_all"]


def test_a_distance_function_keeps_its_geometry_in_another_process(kv):
    distance = pickle.loads(pickle.dumps(kv.vector_distance))
    assert distance(kv["a"], kv["b"]) == kv.distance("a", "b")


def test_a_fit_that_was_put_off_runs_once_and_only_when_needed(kv, mammal_model):
    fits = []

    def fit():
        fits.append("fitted")
        return mammal_model.kv.calibration

    kv.calibration = fit
    copy.copy(kv).most_similar("a")
    assert fits == []
    assert kv.is_a("a", "b") == pickle.loads(pickle.dumps(kv)).is_a("a", "b")
    assert fits == ["fitted"]

    kv.calibration = fit
    kv.calibration = None
    with pytest.raises(ValueError, match="no probabilities"):
        kv.is_a("a", "b")


def test_means(kv):
    np.testing.assert_allclose(kv.get_mean_vector(["a"]), kv["a"])
    np.testing.assert_allclose(kv.get_mean_vector(["a", "missing", kv["b"]], [0, 1, 2]), kv["b"])
    middle = kv.get_mean_vector(["a", "b"])
    assert kv.distance(middle, "a") == pytest.approx(kv.distance("a", "b") / 2)
    assert kv.n_similarity(["a", "b"], ["c"]) == pytest.approx(kv.similarity(middle, "c"))
    order = [KEYS[row] for row in np.argsort(away(kv, kv.get_mean_vector(KEYS)))]
    assert [key for _, key in kv.rank_by_centrality(KEYS)] == order
    assert kv.doesnt_match([*KEYS, "missing"]) == order[-1]
    with pytest.raises(KeyError, match="missing"):
        kv.get_mean_vector(["a", "missing"], ignore_missing=False)
    with pytest.raises(ValueError, match="no known keys"):
        kv.get_mean_vector(["missing"])


def test_word_pairs_are_scored_by_distance(kv, tmp_path):
    (tmp_path / "pairs").write_text("".join(f"a\t{key}\t{-kv.distance('a', key)}\n" for key in KEYS[1:]))
    assert kv.evaluate_word_pairs(str(tmp_path / "pairs"))[1].statistic == pytest.approx(1)


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("count", [0, 5, 500])
def test_batches_equal_single_queries(mammal_model, workers, count):
    kv = mammal_model.kv
    queries = [*kv.index_to_key[:count], *kv.vectors[: count // 2]]
    for batch, query in zip(kv.most_similar_batch(queries, 4, 900, workers=workers), queries, strict=True):
        assert batch == [(key, pytest.approx(distance)) for key, distance in kv.most_similar(query, 4, 900)]


def test_an_integer_is_a_key_and_never_a_row():
    kv = PoincareModel([(0, 10), (7, 10)], size=2).train().kv
    assert 1 not in kv
    assert np.array_equal(kv[np.int64(7)], kv.vectors[2])
    with pytest.raises(KeyError):
        kv[1]
    kv = PoincareModel([(key, 100 + (key - 101) // 3) for key in range(101, 140)], size=5).train().kv
    assert kv.most_similar(104)[0][0] == 101
    assert kv.norm(104) == np.linalg.norm(kv[104]) < 1


def test_tuples_can_be_keys():
    kv = PoincareModel([((1, 2), (0, 0)), ((3, 4), (0, 0))], size=2).train().kv
    assert kv[1, 2].shape == (2,)
    assert kv.most_similar((1, 2), 1)[0][0] == (0, 0)


def test_a_node_is_never_its_own_neighbour(kv):
    kv["twin"] = kv["a"]
    assert [key for key, _ in kv.most_similar("a", None)].count("a") == 0
    assert kv.most_similar("twin", 1) == [("a", 0)]


def test_chains_end(kv):
    innermost, outermost = (KEYS[row] for row in np.argsort(kv.norms)[[0, -1]])
    assert kv.descendants(outermost) == kv.ancestors(innermost) == []
    assert kv.ancestors(outermost)[-1] == innermost


def test_nothing_goes_stale(kv):
    kv.fill_norms()
    kv.most_similar("a")
    kv.vectors[1] = kv.vectors[0]
    kv.add_vectors(["k"], [[0.3, 0, 0.4]], extras={"count": [7]})
    assert kv.most_similar("a", 1) == [("b", 0)]
    assert kv.norms[-1] == pytest.approx(0.5)
    assert (kv.get_vecattr("k", "count"), kv.get_vecattr("a", "count")) == (7, 0)


def test_adding_and_resizing_keep_float64():
    kv, rim = PoincareKeyedVectors(2, 1), [1 - 1e-12, 0]
    assert (kv.add_vector("a", rim), kv.add_vector("b", [0, 0])) == (0, 1)
    kv.add_vectors(["a"], [[0, 0]])
    kv.index_to_key.append("c")
    kv.resize_vectors()
    assert kv.vectors.tolist() == [rim, [0, 0], [0, 0]]


@pytest.mark.parametrize("vector", [[1, 0, 0], [np.nan, 0, 0], [0, 0]])
def test_a_bad_vector_is_not_stored(vector):
    kv = PoincareKeyedVectors(3)
    with pytest.raises(ValueError, match=r"not inside|expected"):
        kv["a"] = vector
    assert len(kv) == len(kv.vectors) == 0


@pytest.mark.parametrize("query", [np.zeros(2), ["a", "b", "c"], np.full(3, np.nan), [[0.1, 0.2], [0.3]]])
def test_a_bad_query_is_named(kv, query):
    with pytest.raises(ValueError, match="vector"):
        kv.most_similar(query)


def test_an_unknown_key_gets_near_matches(mammal_model):
    with pytest.raises(KeyError, match=r"did you mean 'dog\.n\.01'"):
        mammal_model.kv.most_similar("dog")


def test_labels(kv):
    kv.labels = {"a": "Other", "b": "Other", "c": "Red", "d": "red", "e": "Blue"}
    assert [kv.key_for_label(label) for label in ("Red", "red", "BLUE")] == ["c", "d", "e"]
    with pytest.raises(ValueError, match="'a', 'b'"):
        kv.key_for_label("Other")
    with pytest.raises(KeyError, match=r"did you mean 'e' \(labelled 'Blue'"):
        kv.key_for_label("Bleu e")
    assert copy.deepcopy(kv).labels == kv.labels


def test_coordinates(kv):
    if kv.geometry == "euclidean":
        assert np.array_equal(kv.coordinates("tangent"), kv.vectors)
        with pytest.raises(ValueError, match="Euclidean"):
            kv.coordinates("klein")
    else:
        assert np.array_equal(kv.coordinates("tangent"), geometry.log0(kv.vectors))
        assert np.array_equal(kv.coordinates("klein", ["b"]), geometry.to_klein(kv[["b"]]))
        assert kv.coordinates("hyperboloid").shape == (10, 4)


def test_soft_cosine_weights_the_nearest_term_highest(mammal_model):
    dictionary = Dictionary([["dog.n.01", "canine.n.02", "whale.n.02", "unknown"]])
    matrix = SparseTermSimilarityMatrix(PoincareSimilarityIndex(mammal_model.kv), dictionary)
    dog, canine, whale = (dictionary.doc2bow([key]) for key in ("dog.n.01", "canine.n.02", "whale.n.02"))
    near = matrix.inner_product(dog, canine)
    assert near == pytest.approx(mammal_model.kv.similarity("dog.n.01", "canine.n.02"))
    assert near > matrix.inner_product(dog, whale)
