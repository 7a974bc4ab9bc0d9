"""The default method gives the same vectors from any number of workers, and so takes all processors by default."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import joblib
import networkx
import numpy as np
import pytest

from gensim_hyperbolic import PoincareModel, sweep, wordnet
from gensim_hyperbolic.core import threads
from gensim_hyperbolic.models import sweeps

PAIRS = [("pug", "dog"), ("dog", "mammal"), ("cat", "mammal"), ("mammal", "animal")]


def with_second_parents(count):
    random = np.random.default_rng(0)
    pairs = [(node, node // 4) for node in range(1, count)]
    return pairs + [(node, int(random.integers(node // 2))) for node in range(10, count, 7)]


def with_cycles(count):
    return [(node, node // 4) for node in range(1, count)] + [(node // 4, node) for node in range(100, count, 500)]


def users_and_items():
    return [(f"user {user}", f"item {item}") for user, item in np.random.default_rng(0).integers(1500, size=(20000, 2))]


# Each is large enough for several threads to share its work.
CASES = {
    "low nodes": lambda: (wordnet.relations("organism.n.01"), {}),
    "the disk": lambda: (wordnet.relations("organism.n.01"), {"size": 2}),
    "second parents": lambda: (with_second_parents(8000), {"directed": True}),
    "cycles": lambda: (with_cycles(8000), {"directed": True}),
    "not closed": lambda: (with_second_parents(8000), {"directed": True, "closure": False}),
    "flat space": lambda: (wordnet.relations("animal.n.01"), {"geometry": "euclidean"}),
    "a network": lambda: (list(networkx.powerlaw_cluster_graph(3000, 12, 0.5, seed=0).edges), {"size": 32}),
    "two sides": lambda: (users_and_items(), {}),
}


@pytest.fixture
def used_workers(monkeypatch):
    """Collect the number of shares in each run of a pool."""
    counts = set()
    run = threads.ThreadPool.run

    def counting_run(pool, work, shares):
        counts.add(len(shares))
        return run(pool, work, shares)

    monkeypatch.setattr(threads.ThreadPool, "run", counting_run)
    return counts


@pytest.mark.filterwarnings("ignore:.*on cycles")
@pytest.mark.parametrize("case", CASES)
def test_any_number_of_workers_gives_the_same_bits(case, used_workers):
    pairs, options = CASES[case]()
    alone, *others = (
        PoincareModel(pairs, **{"size": 10, "workers": workers} | options).train(1) for workers in (1, 2, 5)
    )
    assert max(used_workers) > 2
    for model in others:
        assert np.array_equal(model.kv.vectors, alone.kv.vectors)
        assert model.losses == alone.losses
        assert np.array_equal(model.kv.calibration.ancestor, alone.kv.calibration.ancestor)


def test_workers_may_change_between_runs_and_among_frozen_nodes():
    def grown(first_workers, later_workers):
        model = PoincareModel(with_second_parents(3000), size=10, directed=True, workers=first_workers).train(1)
        model.freeze().build_vocab([(node, node // 3) for node in range(3000, 10000)], update=True)
        model.workers = later_workers
        return model.train(1).kv.vectors

    assert np.array_equal(grown(1, 4), grown(3, 1))


def test_a_small_graph_wakes_no_thread(used_workers):
    PoincareModel(wordnet.relations("carnivore.n.01"), size=10, workers=16).train()
    assert used_workers == {1}


@pytest.mark.parametrize(("method", "expected"), [("tuned", 7), ("published", 1), ("distances", 1), ("noisy", 1)])
def test_only_a_method_that_does_not_depend_on_timing_takes_all_processors(method, expected, monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 7)
    assert PoincareModel(PAIRS, size=3, method=method).workers == expected
    assert PoincareModel(PAIRS, size=3, method=method, workers=3).workers == 3


def test_a_saved_model_takes_the_processors_of_the_machine_that_loads_it(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 64)
    saved = pickle.dumps([PoincareModel(PAIRS, size=3), PoincareModel(PAIRS, size=3, workers=5)])
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    assert [model.workers for model in pickle.loads(saved)] == [2, 5]


def test_runs_on_an_executor_have_one_worker_each(monkeypatch):
    seen = []

    def recording_model(*arguments, **options):
        model = PoincareModel(*arguments, **options)
        seen.append(model.workers)
        return model

    monkeypatch.setattr(joblib, "cpu_count", lambda: 7)
    monkeypatch.setattr(sweeps, "PoincareModel", recording_model)
    with ThreadPoolExecutor(2) as executor:
        assert sweep(PAIRS, [3], executor=executor) == sweep(PAIRS, [3])
        sweep(PAIRS, [3], executor=executor, workers=2)
    assert seen == [1, 7, 2]
