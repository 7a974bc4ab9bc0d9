import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from gensim_hyperbolic import (
    DistortionEvaluation,
    LinkPredictionEvaluation,
    PoincareModel,
    ReconstructionEvaluation,
    sweep,
    wordnet,
)
from gensim_hyperbolic.core import executors


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture(scope="module", params=["threads", "processes", "dask"])
def executor(request):
    if request.param == "threads":
        executor = ThreadPoolExecutor(2)
    elif request.param == "processes":
        executor = ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("spawn"))
    else:
        executor = request.getfixturevalue("client").get_executor()
    with executor:
        yield executor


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
    distortion = DistortionEvaluation(model.train_data, kv)
    assert distortion.evaluate(200, executor=executor) == distortion.evaluate(200)
    assert kv.most_similar_batch(kv.index_to_key, 3, executor=executor) == kv.most_similar_batch(kv.index_to_key, 3)


def test_a_sweep_equals_its_single_runs(executor, mammals):
    results = sweep(mammals, sizes=[2, 3], seeds=[0, 1], epochs=1, executor=executor)
    assert results == sweep(mammals, sizes=[2, 3], seeds=[0, 1], epochs=1)
    scores = ReconstructionEvaluation(mammals, PoincareModel(mammals, size=3, seed=0).train(1).kv).evaluate()
    assert results[2] == {"size": 3, "seed": 0} | scores


def slow_sum(shared, number):
    time.sleep(0.02)
    return shared.sum() + number, os.getpid()


@pytest.mark.parametrize("items", [0, 1, 65, 1000, 10**7])
def test_any_number_of_items_makes_few_tasks(items):
    parts = [range(items)[part] for part in executors.task_slices(items)]
    assert len(parts) <= executors.MOST_TASKS
    assert all(parts)
    assert [0, *(part.stop for part in parts)] == [*(part.start for part in parts), items]


def test_tasks_are_spread_over_the_workers_and_answered_in_order(client):
    tasks = [(number,) for number in range(100)]
    results = executors.map_shared(client.get_executor(), slow_sum, np.ones(1000), tasks)
    assert [total for total, _ in results] == list(range(1000, 1100))
    assert len({process for _, process in results}) == 2


def test_equal_tasks_each_run_and_no_tasks_give_no_results(executor):
    assert len(set(executors.map_shared(executor, os.urandom, 16, [(), (), ()]))) == 3
    assert executors.map_shared(executor, os.urandom, 16, []) == []


def die_once(marker, function, *arguments):
    """Kill this worker's process at the end of a task, the first time only."""
    result = function(*arguments)
    if not Path(marker).exists():
        Path(marker).touch()
        os._exit(1)
    return result


def test_a_killed_worker_changes_nothing(client, model, tmp_path, monkeypatch):
    executor = client.get_executor()
    real_map = executor.map

    def map_with_a_fault(function, *iterables):
        return real_map(partial(die_once, str(tmp_path / "died"), function), *iterables)

    monkeypatch.setattr(executor, "map", map_with_a_fault)
    evaluation = ReconstructionEvaluation(model.train_data, model.kv)
    assert evaluation.evaluate(executor=executor) == evaluation.evaluate()
    assert (tmp_path / "died").exists()


def test_a_failure_cancels_the_tasks_that_wait():
    def fail_at_first(started, number):
        started.append(number)
        time.sleep(0.05)
        return 1 / number

    started = []
    with ThreadPoolExecutor(1) as executor, pytest.raises(ZeroDivisionError):
        executors.map_shared(executor, fail_at_first, started, [(number,) for number in range(100)])
    assert len(started) < 100


def test_an_error_in_a_task_reaches_the_caller(executor):
    with pytest.raises(AttributeError, match="sum"):
        executors.map_shared(executor, slow_sum, "text", [(1,), (2,)])


def test_a_client_in_place_of_its_executor_is_explained(client, model):
    with pytest.raises(ValueError, match="get_executor"):
        model.kv.most_similar_batch(["dog.n.01"], executor=client)
