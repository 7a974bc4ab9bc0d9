import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from gensim_hyperbolic import LinkPredictionEvaluation, PoincareModel, ReconstructionEvaluation, sweep, wordnet
from gensim_hyperbolic.core import executors


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture(params=["threads", "dask"])
def executor(request):
    with (
        ThreadPoolExecutor(2) if request.param == "threads" else request.getfixturevalue("client").get_executor() as one
    ):
        yield one


@pytest.fixture(scope="module")
def model():
    return PoincareModel(wordnet.relations("animal.n.01"), size=3).train(1)


def test_results_equal_the_local_ones(executor, model):
    kv = model.kv
    for evaluation in (
        ReconstructionEvaluation(model.train_data, kv),
        LinkPredictionEvaluation(*LinkPredictionEvaluation.split(model.train_data), kv),
    ):
        assert evaluation.evaluate(executor=executor) == evaluation.evaluate()
    assert kv.most_similar_batch(kv.index_to_key, 3, executor=executor) == kv.most_similar_batch(kv.index_to_key, 3)


def test_a_sweep_equals_its_single_runs(executor, mammals):
    results = sweep(mammals, sizes=[2, 3], seeds=[0, 1], epochs=1, executor=executor)
    assert results == sweep(mammals, sizes=[2, 3], seeds=[0, 1], epochs=1)
    scores = ReconstructionEvaluation(mammals, PoincareModel(mammals, size=3, seed=0).train(1).kv).evaluate()
    assert results[2] == {"size": 3, "seed": 0} | scores


def slow_sum(shared, number):
    time.sleep(0.02)
    return shared.sum() + number, os.getpid()


def test_the_shared_value_travels_only_a_few_times(client, monkeypatch):
    executor, carried = client.get_executor(), []
    submit = executor.submit
    monkeypatch.setattr(executor, "submit", lambda *call: carried.append(call[3] is not None) or submit(*call))
    results = executors.map_shared(executor, slow_sum, np.ones(1000), [(number,) for number in range(100)])
    assert [total for total, _ in results] == list(range(1000, 1100))
    assert len({process for _, process in results}) == 2
    assert sum(carried) <= 15


def die_once(marker, function, *arguments):
    """Kill this worker's process in the middle of a task, the first time only."""
    result = function(*arguments)
    if result[0] and not Path(marker).exists():
        Path(marker).touch()
        os._exit(1)
    return result


def test_a_killed_worker_changes_nothing(client, model, tmp_path, monkeypatch):
    executor, calls = client.get_executor(), []
    submit = executor.submit

    def submit_with_a_fault(*call):
        calls.append(call)
        return submit(die_once, str(tmp_path / "died"), *call) if len(calls) > 20 else submit(*call)

    monkeypatch.setattr(executor, "submit", submit_with_a_fault)
    evaluation = ReconstructionEvaluation(model.train_data, model.kv)
    assert evaluation.evaluate(executor=executor) == evaluation.evaluate()
    assert (tmp_path / "died").exists()


def test_an_error_in_a_task_reaches_the_caller(executor):
    with pytest.raises(AttributeError, match="sum"):
        executors.map_shared(executor, slow_sum, "text", [(1,), (2,)])


def test_a_client_in_place_of_its_executor_is_explained(client, model):
    with pytest.raises(ValueError, match="get_executor"):
        model.kv.most_similar_batch(["dog.n.01"], executor=client)
