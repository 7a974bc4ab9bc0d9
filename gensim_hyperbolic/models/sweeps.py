"""Trains and scores one hierarchy or network many times, here or on an executor."""

import warnings
from collections.abc import Iterable
from concurrent.futures import Executor
from itertools import product
from typing import Any

from ..core.decision import decide
from ..core.executors import map_shared
from ..core.relations import Relations
from ..core.summary import turning_message
from ..evaluation import DistortionEvaluation, ReconstructionEvaluation
from ..readers import read_either_way
from .poincare import PoincareModel


def sweep(
    relations: object,
    sizes: Iterable[int],
    seeds: Iterable[int] = (0,),
    *,
    epochs: int | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> list[dict[str, float]]:
    """Train a model for each size and seed, and score how well it reconstructs the relations.

    Args:
        relations: Pairs, a path, or anything else that `read_relations` takes.
        sizes: The numbers of dimensions to try.
        seeds: The seeds to try with each size.
        epochs: The epochs of each run. By default each model picks its own.
        executor: A `concurrent.futures.Executor` that makes the runs. Each then has one worker, unless `workers`
            is given. By default the runs are made here, in turn.
        **options: Other arguments for `PoincareModel`.

    Returns:
        The `size`, `seed`, `mean_rank` and `MAP` of each run. If distances are path lengths, also its `distortion`.

    Example:
        >>> from gensim_hyperbolic import sweep, wordnet
        >>> runs = sweep(wordnet.relations("feline.n.01"), sizes=[2, 5])
        >>> [(run["size"], run["MAP"] > 0.9) for run in runs]
        [(2, True), (5, True)]
    """
    decision = decide(read_either_way(relations), options.get("directed"))
    links = decision.relations
    if decision.turned:
        warnings.warn(turning_message(links), stacklevel=2)
    if executor is not None:
        options.setdefault("workers", 1)  # the executor keeps the processors busy
    runs = [(size, seed, epochs, options) for size, seed in product(sizes, seeds)]
    if executor is None:
        return [_train_and_score(links, *run) for run in runs]
    return map_shared(executor, _train_and_score, links, runs)


def _train_and_score(
    links: Relations, size: int, seed: int, epochs: int | None, options: dict[str, Any]
) -> dict[str, float]:
    model = PoincareModel(links, size=size, seed=seed, **options).train(epochs)
    shared = {name: getattr(model, name) for name in ("closure", "closure_limit", "directed", "workers")}
    scores: dict[str, float] = {"size": size, "seed": seed}
    scores.update(ReconstructionEvaluation(links, model.kv, **shared).evaluate())
    if model.kv.scale is not None:
        scores["distortion"] = DistortionEvaluation(links, model.kv, **shared).evaluate()["distortion"]
    return scores
