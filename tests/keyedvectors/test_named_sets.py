"""Sets by name, their weights and their pairs, against the formulas of the docstring."""

import copy
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gensim_hyperbolic import BestMatchSimilarity, PoincareModel
from gensim_hyperbolic.keyedvectors import depth_measure

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

LINKS = [
    *[("pug", "dog"), ("collie", "dog"), ("dog", "pet"), ("dog", "canine"), ("wolf", "canine"), ("cat", "pet")],
    *[("pet", "animal"), ("canine", "animal"), ("oak", "tree"), ("elm", "tree")],
]
HOMES = {"Ann": ["pug", "oak"], "Bo": ["collie", "cat"], "Cy": ["wolf"], "Di": []}
term_lists = st.lists(st.sampled_from(sorted({key for link in LINKS for key in link})), max_size=6, unique=True)


@pytest.fixture(scope="module")
def model():
    return PoincareModel(LINKS, size=5).train()


@pytest.fixture(scope="module")
def bare(model):
    kv = copy.copy(model.kv)
    kv.links = None
    return kv


class Formulas:
    def __init__(self, model, corpus):
        self.above = {key: {key, *model.hierarchy.ancestors(key)} for key in model.kv.index_to_key}
        self.corpus = [terms for terms in corpus if terms]

    def information(self, key):
        count = sum(any(key in self.above[term] for term in terms) for terms in self.corpus)
        return 0.1 + math.log(max(1, len(self.corpus)) / max(count, 0.5))

    def cover(self, term, match):
        return max(map(self.information, self.above[term] & self.above[match]), default=0) / self.information(term)

    def credit(self, term, match, factor):
        return self.cover(term, match) ** 1.5 * (1 if match in self.above[term] else factor)

    def factor(self, terms):
        return min(0.9, 1.5 / (1 + len(terms)) ** (1 / 3))

    def mean_credit(self, terms, others, factor):
        if not terms or not others:
            return 0
        credits = [max(self.credit(term, other, factor) for other in others) for term in terms]
        return np.average(credits, weights=list(map(self.information, terms)))

    def score(self, query, terms):
        of_query = self.mean_credit(query, terms, self.factor(terms))
        return of_query ** (6 / 7) * self.mean_credit(terms, query, self.factor(query)) ** (1 / 7)

    def pair_score(self, first, second):
        return math.sqrt(self.mean_credit(first, second, 0.65) * self.mean_credit(second, first, 0.65))


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(corpus=st.lists(term_lists, min_size=1, max_size=5), query=term_lists)
def test_scores_and_reasons_follow_the_formulas(model, kernels, corpus, query):
    index = BestMatchSimilarity(corpus, model.kv)
    formulas = Formulas(model, corpus)
    np.testing.assert_allclose(index[query], [formulas.score(query, terms) for terms in corpus], atol=1e-6)

    pairs = [(first, second) for first in index.names for second in index.names]
    scores = index.score_pairs(pairs)
    np.testing.assert_allclose(scores, [formulas.pair_score(corpus[a], corpus[b]) for a, b in pairs], atol=1e-12)
    assert np.array_equal(scores, index.score_pairs([pair[::-1] for pair in pairs]))

    factor = formulas.factor(corpus[0])
    for term, match, cover in index.explain(query, 0):
        assert cover == pytest.approx(formulas.cover(term, match))
        best = max(formulas.credit(term, other, factor) for other in corpus[0])
        assert formulas.credit(term, match, factor) == pytest.approx(best)


@pytest.mark.parametrize("block", [7, 1 << 20])
def test_pairs_without_links_agree_with_queries(bare, monkeypatch, block):
    monkeypatch.setattr(depth_measure, "_BLOCK", block)
    index = BestMatchSimilarity(HOMES, bare)
    matrix = np.array(list(index))
    pairs = [(first, second) for first in HOMES for second in HOMES]
    np.testing.assert_allclose(index.score_pairs(pairs), np.sqrt(matrix * matrix.T).ravel(), atol=1e-5)
    assert index.score_pairs([("Di", "Di")]).tolist() == [0]


def test_sets_go_by_name(model):
    index = BestMatchSimilarity(HOMES, model.kv)
    assert list(index.names) == list(HOMES)
    assert np.array_equal(index[["dog"]], BestMatchSimilarity(list(HOMES.values()), model.kv)[["dog"]])
    index.num_best = 2
    assert [name for name, _ in index[["collie"]]] == ["Bo", "Ann"]
    assert index.explain(["dog", "oak"], "Ann") == [("dog", "pug", 1), ("oak", "oak", 1)]
    assert index.score_pairs(pd.DataFrame([("Ann", "Bo")])) == index.score_pairs([("Ann", "Bo")])
    assert index.score_pairs([]).shape == (0,)


def test_names_that_are_numbers_are_no_positions(model):
    index = BestMatchSimilarity({1: ["pug"], 0: ["oak"]}, model.kv, num_best=1)
    assert index[["oak"]] == [(0, pytest.approx(1))]
    assert index.explain(["oak"], 0) == [("oak", "oak", 1)]


@pytest.mark.parametrize("has_links", [True, False])
def test_rare_terms_weigh_more_unless_weights_are_given(model, bare, has_links):
    kv = model.kv if has_links else bare
    index = BestMatchSimilarity([["cat"], ["cat"], ["cat"], ["oak"]], kv)
    assert index[["cat", "oak"]].argmax() == 3
    assert index[{"cat": 2, "oak": 1}].argmax() == 0
    assert index[[("cat", 2), "oak"]].argmax() == 0


@pytest.mark.parametrize("has_links", [True, False])
def test_a_saved_index_answers_as_it_did(model, bare, has_links, tmp_path):
    index = BestMatchSimilarity(HOMES, model.kv if has_links else bare, num_best=3)
    index.save(tmp_path / "index")
    for again in (BestMatchSimilarity.load(tmp_path / "index", mmap="r"), pickle.loads(pickle.dumps(index))):
        assert again[["dog", "elm"]] == index[["dog", "elm"]]
        assert again.explain(["dog"], "Bo") == index.explain(["dog"], "Bo")
        assert again.score_pairs([("Ann", "Bo")]) == index.score_pairs([("Ann", "Bo")])


def test_mistakes_are_named(model):
    index = BestMatchSimilarity(HOMES, model.kv)
    with pytest.raises(KeyError, match="'Anne' not present; did you mean 'Ann'"):
        index.score_pairs([("Bo", "Anne")])
    with pytest.raises(KeyError, match="0 not present"):
        index.explain(["pug"], 0)
    for pairs in (("Bo", "Cy"), [("Ann", "Bo", "Cy")]):
        with pytest.raises(ValueError, match=r"a list of \(name, name\)"):
            index.score_pairs(pairs)
    with pytest.raises(KeyError, match="GO:0003993"):
        BestMatchSimilarity({"P1": ["GO:0003993"]}, model.kv)
    with pytest.raises(ValueError, match="read_annotations"):
        BestMatchSimilarity("phenotype.hpoa", model.kv)
