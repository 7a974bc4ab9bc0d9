"""What the vectorizer takes from the user's data: landmarks, columns, and names that may be missing or wrong."""

import io
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from gensim_hyperbolic import HyperbolicWord2Vec, PoincareKeyedVectors, PoincareModel
from gensim_hyperbolic.sklearn import PoincareVectorizer

PARENTS = {
    "038.9": "038",
    "038": "infections",
    "041": "infections",
    "250.10": "250",
    "250": "metabolic",
    "272": "metabolic",
    "infections": "all",
    "metabolic": "all",
}
STAYS = "first,second,third\n038.9,250,\n272,,\n041,250.10,\n"


@pytest.fixture(scope="module")
def kv():
    return PoincareModel(list(PARENTS.items()), size=5).train().kv


@pytest.fixture
def stays():
    return pd.read_csv(io.StringIO(STAYS), dtype=str)


def best_match(vectors, **options):
    return PoincareVectorizer(vectors, pooling="best_match", **options)


def with_ancestors(codes):
    closed = set()
    for code in codes:
        while code is not None:
            closed.add(code)
            code = PARENTS.get(code)
    return closed


@given(st.lists(st.lists(st.sampled_from(list(PARENTS)), min_size=1), min_size=1), st.none() | st.integers(1, 10))
def test_landmarks_are_the_commonest_of_the_used_nodes_and_their_ancestors(kv, samples, most):
    counts = Counter(node for sample in samples for node in with_ancestors(sample))
    fitted = best_match(kv, landmarks=most).fit(samples)
    names = fitted.get_feature_names_out().tolist()
    assert len(set(names)) == len(names)
    assert sorted((counts[name] for name in names), reverse=True) == sorted(counts.values(), reverse=True)[:most]

    unfitted = best_match(kv)
    columns = [unfitted.get_feature_names_out().tolist().index(name) for name in names]
    np.testing.assert_allclose(fitted.transform(samples), unfitted.transform(samples)[:, columns], atol=1e-6)


def test_only_the_landmarks_without_fit_stop_at_512(mammal_model):
    kv = mammal_model.kv
    assert best_match(kv).fit(kv.index_to_key).transform(["pug.n.01"]).shape == (1, len(kv))
    nearest_origin = sorted(kv.index_to_key, key=kv.norm)[:512]
    assert set(best_match(kv).get_feature_names_out()) == set(nearest_origin)


def test_landmarks_outlive_an_update_of_the_model():
    model = PoincareModel(list(PARENTS.items()), size=5).train()
    fitted = best_match(model).fit(["272"])
    model.update([("401", "all"), *list(PARENTS.items())[1:]])
    assert set(fitted.get_feature_names_out()) == {"272", "metabolic", "all"}
    assert fitted.transform(["272"])[0, -1] == pytest.approx(1, abs=1e-4)


def test_a_clone_forgets_the_landmarks_and_a_pickle_keeps_them(kv):
    fitted = best_match(kv).fit(["272"])
    assert not hasattr(clone(fitted), "landmarks_")
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).transform(["041"]), fitted.transform(["041"]))


def test_iterators_are_read_once(kv):
    samples = [["272", "041"], ["038", "250"]]
    for per_column in (False, True):
        step = best_match(kv, per_column=per_column)
        assert np.array_equal(step.fit_transform(map(iter, samples)), step.fit(samples).transform(samples))


def test_best_matches_tell_a_code_from_its_siblings_under_cross_validation(kv):
    codes = list(PARENTS) * 10
    values = [int(code in ("041", "250")) for code in codes]
    assert cross_val_score(make_pipeline(best_match(kv), Ridge(0.01)), codes, values, cv=2).min() > 0.95


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
def test_a_vectorizer_of_the_last_release_gives_the_features_that_it_gave():
    """Release 0.2.0 fitted each to one sample, and then transformed samples of which most names are unknown."""
    path = Path(__file__).parents[1] / "fixtures" / "release-0.2.0" / "vectorizers.pickle"
    saved = pickle.loads(path.read_bytes())
    assert len(saved) == 3
    for vectorizer, samples, features, names in saved:
        np.testing.assert_allclose(vectorizer.transform(samples), features, atol=1e-6)
        assert vectorizer.get_feature_names_out().tolist() == names
        assert len(clone(vectorizer).fit_transform(["pug"])) == 1


@pytest.mark.parametrize("pooling", ["centroid", "best_match"])
def test_each_column_gets_the_features_that_it_would_get_alone(kv, stays, pooling):
    table = stays[["first", "second"]]
    step = PoincareVectorizer(kv, pooling=pooling).set_output(transform="pandas")
    blocks = [clone(step).fit_transform(table[column]).add_prefix(f"{column}_") for column in table]
    expected = pd.concat(blocks, axis=1)

    step.set_params(per_column=True)
    pd.testing.assert_frame_equal(step.fit(table).transform(table), expected)
    columns = make_column_transformer((step, ["first", "second"]), verbose_feature_names_out=False)
    pd.testing.assert_frame_equal(columns.set_output(transform="pandas").fit_transform(stays), expected)


def test_an_empty_column_has_no_landmarks(kv, stays):
    step = best_match(kv, per_column=True).fit(stays.to_numpy())
    assert step.landmarks_[2] == []
    assert {name.split("_")[0] for name in step.get_feature_names_out()} == {"x0", "x1"}
    assert not step.transform([[None, None, "272"]]).any()
    with pytest.raises(ValueError, match="no known name"):
        best_match(kv).fit(stays["third"])


def test_columns_must_be_those_of_fit(kv, stays):
    step = PoincareVectorizer(kv, per_column=True).fit(stays)
    with pytest.raises(ValueError, match="same order"):
        step.transform(stays[["second", "first", "third"]])
    with pytest.raises(ValueError, match="expecting 2 features"):
        step.fit([["272", "041"]]).transform([["272"]])


@pytest.mark.parametrize(
    ("samples", "message"),
    [(["272"], "sample 1 is no row"), ([["272"], ["272", "041"]], "sample 2 differs"), ([], "at least one row")],
)
def test_columns_need_a_table(kv, samples, message):
    with pytest.raises(ValueError, match=message):
        PoincareVectorizer(kv, per_column=True).fit(samples)


def test_a_cell_may_be_a_bag(kv):
    table = pd.DataFrame({"first": [["272", "041"]], "second": ["038"]})
    transform = PoincareVectorizer(kv).transform
    assert np.array_equal(transform(table), transform([["272", "041", "038"]]))
    by_column = PoincareVectorizer(kv, per_column=True).transform(table)
    assert np.array_equal(by_column[0], transform([["272", "041"], "038"]).ravel())


def test_a_long_id_is_not_rounded_beside_an_empty_column():
    long_id = 900000000000207008
    kv = PoincareKeyedVectors(2, geometry="euclidean")
    kv[long_id] = [1.0, 2.0]
    assert PoincareVectorizer(kv).transform(pd.DataFrame({"a": [long_id], "b": [np.nan]})).tolist() == [[1, 2]]


@pytest.mark.parametrize("unknown", ["ignore", "error"])
@pytest.mark.parametrize("missing", [None, np.nan, np.float32("nan"), pd.NA, pd.NaT, ""], ids=repr)
def test_a_missing_value_is_no_unknown_name(kv, unknown, missing):
    features = PoincareVectorizer(kv, unknown=unknown).fit_transform([["272", missing], missing, [missing, missing]])
    assert np.array_equal(features, PoincareVectorizer(kv).transform(["272", [], []]))


def test_names_are_resolved_without_labels():
    kv = PoincareKeyedVectors(2)
    keys = ["Canidae > Canis", "Canidae > Other", "Felidae > Other", "HP:0001250"]
    kv.add_vectors(keys, [[0.1, 0], [0.2, 0], [0.3, 0], [0.4, 0]])
    transform = PoincareVectorizer(kv).transform
    assert np.array_equal(transform(["Canis", "HP_0001250"]), transform(["Canidae > Canis", "HP:0001250"]))
    with pytest.raises(ValueError, match="'Other' belongs to 2 nodes"):
        transform(["Other"])


def test_words_must_be_spelt_exactly():
    words = HyperbolicWord2Vec([["us", "US", "007", "the"]] * 5, vector_size=2, sample=0).wv
    transform = PoincareVectorizer(words, max_unknown=1).transform
    assert not transform(["Us", "The", "7"]).any()
    with pytest.raises(KeyError, match="'The' not present; did you mean 'the'"):
        PoincareVectorizer(words, unknown="error").transform(["The"])


@pytest.mark.parametrize(
    ("name", "code"), [("38", "038"), (38, "038"), ("38.0", "038"), (38.9, "038.9"), ("250.1", "250.10")]
)
def test_even_one_code_that_lost_its_zeros_is_refused(kv, name, code):
    with pytest.raises(ValueError, match=f"holds {name!r}, which is unknown, though '{code}' is known"):
        PoincareVectorizer(kv).fit(["272"]).transform(["272"] * 9 + [name])


@pytest.mark.parametrize("method", ["fit", "transform", "fit_transform"])
def test_mostly_unknown_names_are_refused_with_their_near_keys(kv, method):
    call = getattr(PoincareVectorizer(kv), method)
    message = "3 of the 4 names in the input .*\n.*'metabolc' not present; did you mean 'metabolic'.*\n.*'V01'"
    with pytest.raises(ValueError, match=message):
        call(["V01", "metabolc", "metabolc", "272", None, None])
    call(["V01", "metabolc", "272", "272"])


def test_a_fitted_vectorizer_takes_a_few_new_codes_but_not_a_file_of_them(kv):
    fitted = best_match(kv).fit(["272"])
    assert not fitted.transform(["V01"] * 4).any()
    with pytest.raises(ValueError, match="5 of the 5 names"):
        fitted.transform(["V01"] * 5)


def test_a_column_of_unknown_names_is_refused_unless_that_is_expected(kv, stays):
    stays["third"] = "V01"
    with pytest.raises(ValueError, match="3 of the 3 names in column 'third'"):
        PoincareVectorizer(kv, per_column=True).fit(stays)
    features = PoincareVectorizer(kv, per_column=True, max_unknown=1).fit_transform(stays)
    assert features.any(axis=0).tolist() == [True] * 10 + [False] * 5
