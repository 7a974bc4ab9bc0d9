"""Compares speed with gensim's module on WordNet's nouns: whole jobs, threads, queries, evaluation and memory."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
import peers
from common import parent_share, parser, peak_megabytes, print_header, print_row, reconstruction, timed, verdict
from gensim.models import poincare

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, ReconstructionEvaluation, wordnet

REPEATS = 9
PARENT_SAMPLE = 10_000
QUERIES = 200
NODES_SCORED_BY_GENSIM = 500
MEMORY_PROGRAM = """
from gensim_hyperbolic import PoincareModel, wordnet
PoincareModel(wordnet.relations(), size=10).train().kv.most_similar("dog.n.01")
"""


class Job(NamedTuple):
    """The settings of a run, and its targets."""

    size: int
    epochs: int | None
    workers: int
    min_map: float
    max_rank: float = math.inf
    max_gensim_epochs: float = 1  # the time allowed
    repeats: int = REPEATS


DEFAULT_EPOCH_JOBS = [
    Job(size=10, epochs=None, workers=1, min_map=0.98, max_rank=2.5, max_gensim_epochs=1 / 5),
    Job(size=10, epochs=None, workers=2, min_map=0.998, max_rank=2.5, max_gensim_epochs=1 / 100),
]
FIXED_EPOCH_JOBS = [
    Job(size=10, epochs=3, workers=2, min_map=0.851, max_rank=4.02, max_gensim_epochs=1 / 30),
    Job(size=10, epochs=50, workers=2, min_map=0.99, max_rank=1.5, repeats=1),
    Job(size=5, epochs=60, workers=2, min_map=0.97, repeats=1),
    Job(size=2, epochs=60, workers=2, min_map=0.92, repeats=1),
]


def job_cells(model: PoincareModel, seconds: float, gensim_seconds: float, rank: float, precision: float) -> list[str]:
    return [
        f"{seconds:.2f}",
        f"1/{gensim_seconds / seconds:.0f}",
        f"{precision:.4f}",
        f"{rank:.2f}",
        f"{parent_share(model, PARENT_SAMPLE):.1%}",
    ]


def measure_job(pairs: peers.Pairs, job: Job, gensim_seconds: float) -> None:
    def train() -> PoincareModel:
        return PoincareModel(pairs, size=job.size, workers=job.workers).train(job.epochs)

    model, seconds = timed(train, job.repeats)
    rank, precision = reconstruction(pairs, model.kv)
    is_fast = seconds <= job.max_gensim_epochs * gensim_seconds
    is_met = is_fast and precision >= job.min_map and rank <= job.max_rank
    cells = job_cells(model, seconds, gensim_seconds, rank, precision)
    print_row(job.size, job.epochs or "default", job.workers, *cells, verdict(is_met))


def measure_plain_call(pairs: peers.Pairs, gensim_seconds: float) -> None:
    """Measure the call with no options."""
    model, seconds = timed(lambda: PoincareModel(pairs).train(), REPEATS)
    rank, precision = reconstruction(pairs, model.kv)
    cells = job_cells(model, seconds, gensim_seconds, rank, precision)
    is_met = seconds <= gensim_seconds / 60
    print_row(f"default ({model.size})", "default", f"default ({model.workers})", *cells, verdict(is_met))


def measure_jobs(pairs: peers.Pairs, gensim_seconds: float) -> None:
    """Time whole jobs, from pairs in memory to trained vectors, against the seconds of one gensim epoch."""
    print_header("Dimensions", "Epochs", "Workers", "Seconds", "Of a gensim epoch", "MAP", "Mean rank", "Parent", "")
    for job in DEFAULT_EPOCH_JOBS:
        measure_job(pairs, job, gensim_seconds)
    measure_plain_call(pairs, gensim_seconds)
    for job in FIXED_EPOCH_JOBS:
        measure_job(pairs, job, gensim_seconds)


def measure_threads(pairs: peers.Pairs) -> None:
    training_times: dict[int, list[float]] = {1: [], 2: []}
    total_times: dict[int, list[float]] = {1: [], 2: []}
    for _ in range(REPEATS):
        # The two counts take turns, so that a change in the machine's speed falls on both.
        for workers in (1, 2):
            model, building = timed(partial(PoincareModel, pairs, size=10, workers=workers))
            training = timed(model.train)[1]
            del model  # so that freeing it is not timed
            training_times[workers].append(training)
            total_times[workers].append(building + training)
    print_header("Size 10", "1 worker, s", "2 workers, s", "Gain", "Target: 1.7")
    for name, times in (("`train`", training_times), ("With building the model", total_times)):
        slow = np.median(times[1])
        fast = np.median(times[2])
        print_row(name, f"{slow:.2f}", f"{fast:.2f}", f"{slow / fast:.2f}", verdict(slow >= 1.7 * fast))


def print_ratio(work: str, gensim_seconds: float, our_seconds: float, target: int) -> None:
    print_row(
        work,
        f"{1e3 * gensim_seconds:.3g}",
        f"{1e3 * our_seconds:.3g}",
        f"{gensim_seconds / our_seconds:,.0f}",
        target,
        verdict(gensim_seconds >= target * our_seconds),
    )


def seconds_per_query(kv: PoincareKeyedVectors | poincare.PoincareKeyedVectors, keys: list[str]) -> float:
    _, seconds = timed(lambda: [kv.most_similar(key) for key in keys], repeats=3)
    return seconds / len(keys)


def measure_queries(pairs: peers.Pairs) -> None:
    """Time queries and evaluation, with the same vectors in gensim's class and in ours."""
    ours = PoincareModel(pairs, size=10, workers=1).train().kv
    theirs = poincare.PoincareKeyedVectors(10, 0, dtype=np.float64)
    theirs.add_vectors(ours.index_to_key, ours.vectors)
    keys = np.random.default_rng(0).choice(ours.index_to_key, QUERIES).tolist()
    print_header("Work", "gensim, ms", "Ours, ms", "Ratio", "Target", "")
    print_ratio("`most_similar`", seconds_per_query(theirs, keys), seconds_per_query(ours, keys), target=20)

    evaluation = peers.gensim_reconstruction(pairs, theirs)
    max_n = NODES_SCORED_BY_GENSIM - 1  # gensim scores one node more than it is asked to
    _, seconds = timed(partial(evaluation.evaluate, max_n))
    gensim_per_node = seconds / NODES_SCORED_BY_GENSIM
    for workers, target in ((1, 100), (2, 300)):
        _, seconds = timed(ReconstructionEvaluation(pairs, ours, workers=workers).evaluate, repeats=3)
        per_node = seconds / (len(ours) - 1)  # the root has no ancestor to rank
        print_ratio(f"Reconstruction of a node, workers={workers}", gensim_per_node, per_node, target)


def main() -> None:
    parser(__doc__).parse_args()
    pairs = list(wordnet.relations())
    gensim_seconds = peers.gensim_epoch(peers.gensim_model(pairs))
    print(f"One gensim epoch: {gensim_seconds:.1f} s, or {len(pairs) / gensim_seconds:,.0f} pairs a second")
    peak = peak_megabytes(MEMORY_PROGRAM)
    print(f"Peak memory at size 10, imports included: {peak:.0f} MB ({verdict(peak <= 300)})")
    measure_jobs(pairs, gensim_seconds)
    measure_threads(pairs)
    measure_queries(pairs)


if __name__ == "__main__":
    main()
