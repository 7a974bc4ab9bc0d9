import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic import PoincareModel, cooccurrence_relations
from gensim_hyperbolic.training.words.cooccurrence import PairCounter, count_cooccurrences
from gensim_hyperbolic.training.words.vocabulary import EncodedBatch

from . import reference
from .topics import SENTENCES, share_of_neighbours_on_topic

numbered_sentences = st.lists(st.lists(st.integers(0, 12), max_size=12), max_size=8)


def encoded(sentences):
    return np.array([-1] + [number for sentence in sentences for number in (*sentence, -1)], np.int32)


def as_dict(pairs, sums):
    assert len(np.unique(pairs, axis=0)) == len(pairs)
    return dict(zip(map(tuple, pairs.tolist()), sums.tolist(), strict=True))


def counted(sentences, window, max_pairs):
    counter = PairCounter(window, max_pairs, seed=3)
    counter.add(encoded(sentences))
    return as_dict(*counter.result())


@given(numbered_sentences, st.integers(1, 6))
def test_counts_match_numpy(kernels, sentences, window):
    assert counted(sentences, window, 100) == pytest.approx(reference.cooccurrences(sentences, window))


@given(numbered_sentences, st.integers(1, 3), st.integers(12, 30))
def test_a_full_table_only_ever_forgets(kernels, sentences, window, max_pairs):
    found, exact = counted(sentences, window, max_pairs), reference.cooccurrences(sentences, window)
    assert len(found) <= max_pairs
    assert all(0 < weight <= exact[pair] + 1e-5 for pair, weight in found.items())


def test_a_growing_table_loses_nothing(kernels):
    sentences = np.random.default_rng(0).integers(0, 900, (4, 9000)).tolist()
    found, exact = counted(sentences, 4, 10**6), reference.cooccurrences(sentences, 4)
    assert len(exact) > 100_000
    assert found == exact  # quarters add up exactly


def test_past_the_bound_frequent_pairs_stay_exact_and_memory_stays_put(kernels):
    random, max_pairs = np.random.default_rng(0), 100_000
    batches = []
    for _ in range(100):
        sentences = random.integers(2, 10**6, (10, 200)).tolist() + [[0, 1]] * 5
        batches.append(EncodedBatch(encoded(sentences), tokens_read=2010))
    tracemalloc.start()
    with pytest.warns(UserWarning, match="more than max_pairs=100,000"):
        pairs, sums = count_cooccurrences(batches, 5, max_pairs, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert as_dict(pairs, sums)[0, 1] == 500
    assert peak < 48 * max_pairs + 2e6


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(5, 9)), min_size=1, max_size=30), st.integers(1, 4))
def test_first_of_each_matches_numpy(kernels, pairs, count):
    pairs = np.array(pairs, np.int32)
    expected = [min((pairs[:row] == word).sum() for word in pair) < count for row, pair in enumerate(pairs)]
    assert kernels.first_of_each(pairs, 10, count).tolist() == expected


def test_relations_carry_the_fourth_root_of_the_count():
    relations = cooccurrence_relations([["hot", "tea"], ["cold", "milk"]] * 16 + [["milk", "rare"]], min_count=2)
    assert dict(zip(relations, relations.weights, strict=True)) == {("hot", "tea"): 2, ("milk", "cold"): 2}


def test_relations_prefer_telling_partners_to_frequent_ones():
    relations = cooccurrence_relations(SENTENCES, neighbours=3)
    assert all(first[:-1] == second[:-1] for first, second in relations)
    assert len(relations) <= 3 * len(relations.nodes) == 3 * 32
    assert np.bincount(relations.pairs.ravel()).min() >= 3


def test_a_model_of_the_relations_finds_the_topics():
    model = PoincareModel(cooccurrence_relations(SENTENCES), 5, 0.3, directed=False, method="published").train(50)
    assert share_of_neighbours_on_topic(model.kv) > 0.8


@pytest.mark.parametrize("options", [{"window": 0}, {"min_count": -1}, {"neighbours": 0}, {"max_pairs": 3}])
def test_senseless_arguments_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        cooccurrence_relations(SENTENCES, **options)


def test_words_that_meet_only_by_chance_give_no_relations():
    with pytest.raises(ValueError, match="than by chance"):
        cooccurrence_relations(np.random.default_rng(0).integers(0, 5, (50, 20)))
