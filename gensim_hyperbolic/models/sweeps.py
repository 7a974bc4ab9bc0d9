"""Trains and scores one hierarchy many times, here or on an executor."""

from collections.abc import Iterable
from concurrent.futures import Executor
from itertools import product
from typing import Any

from ..core.executors import map_shared
from ..core.relations import Relations
from ..evaluation import DistortionEvaluation, ReconstructionEvaluation
from ..readers import read_relations
from .poincare import PoincareModel


def sweep(
    relations: Any,
    sizes: Iterable[int],
    seeds: Iterable[int] = (0,),
    *,
    epochs: int | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> list[dict[str, float]]:
    """Train a `PoincareModel` with these options for each size and seed, and score its reconstruction.

    Returns the `size`, `seed`, `mean_rank` and `MAP` of each run, and with method="distances" its `distortion`.
    """
    relations = read_relations(relations)
    runs = [(size, seed, epochs, options) for size, seed in product(sizes, seeds)]
    return [_run(relations, *run) for run in runs] if executor is None else map_shared(executor, _run, relations, runs)


def _run(relations: Relations, size: int, seed: int, epochs: int | None, options: dict[str, Any]) -> dict[str, float]:
    model = PoincareModel(relations, size=size, seed=seed, **options).train(epochs)
    shared = {name: getattr(model, name) for name in ("closure", "closure_limit", "directed", "workers")}
    scores = {"size": size, "seed": seed} | ReconstructionEvaluation(relations, model.kv, **shared).evaluate()
    if model.kv.scale is not None:
        scores["distortion"] = DistortionEvaluation(relations, model.kv, **shared).evaluate()["distortion"]
    return scores
