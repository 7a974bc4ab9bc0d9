"""Related nodes, narrowed searches, sets of nodes, and rows for vector stores."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from gensim.interfaces import SimilarityABC

from gensim_hyperbolic import BestMatchSimilarity, PoincareModel
from gensim_hyperbolic.keyedvectors import from_arrays

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def at(x, y):
    """The point at a radius of |(x, y)| in that direction."""
    length = np.hypot(x, y)
    return np.array([x, y]) * np.tanh(length / 2) / (length or 1)


@pytest.fixture
def cross():
    """On a line from the origin, a, b and c lie at 1, 2 and 4; z lies opposite."""
    return from_arrays(["o", "a", "b", "c", "z"], np.array([at(x, 0) for x in (0, 1, 2, 4, -3)]))


def test_the_measures(cross):
    assert cross.relatedness("b", "c") == pytest.approx(2 / 3)
    assert cross.relatedness("b", at(4, 0), measure="shared_depth") == pytest.approx(2)
    assert [cross.relatedness(*pair) for pair in ("cc", "oo", "oc")] == [1, 1, 0]
    np.testing.assert_allclose(
        cross.relatedness_matrix(["a", "c"], ["b", "z", "c"]), [[2 / 3, 0, 0.4], [2 / 3, 0, 1]], atol=1e-12
    )
    assert cross.relatedness_matrix(["a", "c"]).shape == (2, 2) and cross.relatedness_matrix([]).shape == (0, 0)
    assert cross.most_related("c", 2) == [("b", pytest.approx(2 / 3)), ("a", pytest.approx(0.4))]
    assert len(cross.most_related("c", None)) == 4 and cross.most_related("c", 0) == []
    with pytest.raises(ValueError, match="measure must be one of"):
        cross.most_related("a", measure="distance")


@pytest.mark.parametrize("method", ["most_similar", "most_related"])
@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor(2)])
def test_among_and_exclude(mammal_model, method, executor):
    kv = mammal_model.kv
    ask, keys, among, exclude = getattr(kv, method), kv.index_to_key[:60], kv.index_to_key[::3], kv.index_to_key[::2]
    for options in (
        {"among": among},
        {"exclude": exclude},
        {"among": among * 2, "exclude": set(exclude)},
        {"among": []},
    ):
        allowed = set(options.get("among", kv.index_to_key)) - set(options.get("exclude", ()))
        expected = [[one for one in ask(key, None) if one[0] in allowed][:5] for key in keys]
        assert [ask(key, 5, **options) for key in keys] == expected
        batch = getattr(kv, f"{method}_batch")(keys, 5, executor=executor, **options)
        assert [list(dict(one)) for one in batch] == [list(dict(one)) for one in expected]
    for option in ("among", "exclude"):
        with pytest.raises(KeyError, match="did you mean"):
            ask(keys[0], **{option: ["dog"]})


def test_among_keeps_to_restrict_vocab(cross):
    assert list(dict(cross.most_similar("c", restrict_vocab=3, among=["a", "z", "c"]))) == ["a"]


def test_related_nodes_share_the_most_ancestors(mammal_model):
    kv, hits = mammal_model.kv, []
    above = {key: {key, *mammal_model.hierarchy.ancestors(key)} for key in kv.index_to_key}
    for key in kv.index_to_key[::10]:
        jaccard = {other: len(above[key] & its) / len(above[key] | its) for other, its in above.items()}
        hits += [jaccard[other] >= sorted(jaccard.values())[-11] for other, _ in kv.most_related(key)]
    assert np.mean(hits) > 0.95


def test_exact_relatives():
    pairs = ["ab", "ac", "db", "dc", "eb", "br", "cr", "xy", "pq", "qp", "sp", "tq"]
    with pytest.warns(UserWarning, match="cycle"):
        tree = PoincareModel(list(map(tuple, pairs)), size=2).hierarchy
    assert (tree.siblings("a"), tree.siblings("r"), tree.leaves("c"), tree.leaves("e")) == ([*"de"], [], [*"ad"], ["e"])
    assert {*"ry"} <= set(tree.roots()) <= {*"rypq"} and set(tree.leaves()) == {*"adexst"}
    common = tree.lowest_common_ancestors
    assert [common(*keys) for keys in ("ad", "ade", "ab", "ec", "ax", "a")] == [[*"bc"], ["b"], ["b"], ["r"], [], ["a"]]
    assert set(common("s", "t")) == {*"pq"}


class TestSets:
    SETS = (["c"], {"a": 1, "z": 1}, [], {"b": 3, "z": 1})

    def test_scores(self, cross):
        index = BestMatchSimilarity(iter(self.SETS), cross)
        of_query, of_set = (
            np.array([1, 1.1 / 4.1, 0, 2.1 / 4.1]),
            np.array([1, (1 + 0.1 / 3.1) / 2, 0, (3 + 0.1 / 3.1) / 4]),
        )
        np.testing.assert_allclose(index[["c"]], np.cbrt(of_query**2 * of_set), atol=1e-5)
        assert isinstance(index, SimilarityABC) and len(index) == 4 and not index[[]].any()
        np.testing.assert_allclose(np.diag(list(index)), [1, 1, 0, 1], atol=1e-5)

    def test_forms_of_a_query(self, cross):
        index = BestMatchSimilarity(self.SETS, cross)
        for query in (iter("bzb"), np.array([*"bbz"])):
            np.testing.assert_allclose(index[query], index[["b", "b", "z"]], atol=1e-6)
        np.testing.assert_allclose(index[[("b", 2), "z"]], index[{"b": 1, "z": 0.5, "a": 0}], atol=1e-6)
        assert np.array_equal(index[[["a"], {"b"}]], [index[["a"]], index[["b"]]])

    def test_the_best_and_why(self, cross):
        index = BestMatchSimilarity(self.SETS, cross, num_best=2)
        assert [position for position, _ in index[["c"]]] == [0, 3]
        assert index.explain(["c", "z"], 3) == [("c", "b", pytest.approx(2.1 / 4.1)), ("z", "z", pytest.approx(1))]
        assert index.explain(["c"], 2) == []
        assert BestMatchSimilarity([], cross, num_best=2)[["c"]] == []

    def test_unknown_keys_are_reported(self, cross):
        with pytest.warns(UserWarning, match=r"2 unknown keys of the corpus.*'x', 'y'"):
            index = BestMatchSimilarity([["a", "x"], ["y", "x"]], cross)
        assert index.unknown_keys == ["x", "y"]
        with pytest.warns(UserWarning, match="1 unknown keys of the query"):
            assert index[["a", "x"]].tolist() == pytest.approx([1, 0], abs=1e-5)
        with pytest.raises(KeyError, match="'x'"):
            index[["x"]]

    @pytest.mark.parametrize(
        "corpus", ["ab", ["a", "b"], [[("a", -1)]], [[("a", np.nan)]], [[["a"]]], [{"a": "much"}], {"a": "b"}]
    )
    def test_refusals(self, cross, corpus):
        with pytest.raises(ValueError):
            BestMatchSimilarity(corpus, cross)

    def test_it_keeps_its_own_vectors_and_is_saved(self, cross, tmp_path):
        index = BestMatchSimilarity(self.SETS, cross)
        before = index[["c"]]
        cross["c"] = at(0, 1)
        index.save(tmp_path / "index")
        for again in (index, BestMatchSimilarity.load(tmp_path / "index", mmap="r"), pickle.loads(pickle.dumps(index))):
            assert np.array_equal(again[["c"]], before)

    def test_the_saved_fixture_opens(self, cross):
        saved = BestMatchSimilarity.load(Path(__file__).parents[1] / "fixtures" / "format-2" / "sets.index")
        unweighted = BestMatchSimilarity(self.SETS, cross)[{"c": 1, "z": 1}]
        np.testing.assert_allclose(saved[["c", "z"]], unweighted, atol=1e-6)
        assert saved.score_pairs([(0, 1)]) == pytest.approx(np.sqrt(1.1 / 4.1 * (1 + 0.1 / 3.1) / 2), abs=1e-5)


def test_rows_for_a_store(cross):
    rows, shards = cross.store_vectors(["a", "c", "z"], measure="distance")
    assert (rows.tolist(), rows.dtype, shards[[0, 2]].tolist()) == ([[1, 0], [1, 0], [-1, 0]], np.float32, [0, 1])
    assert not cross.store_vectors()[1].any() and cross.query_vector(at(0, 3)).tolist() == [0, 1]
    flat = from_arrays(["a"], np.array([[3.0, 4.0]]), "euclidean")
    assert (
        flat.store_vectors(measure="distance")[0].tolist()
        == [flat.query_vector("a", measure="distance").tolist()]
        == [[3, 4]]
    )
