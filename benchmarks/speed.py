"""WordNet's nouns beside gensim's module: whole jobs, threads, queries, evaluation and memory."""

from functools import partial

import numpy as np
import peers
from common import parent_share, parser, peak_megabytes, print_header, print_row, reconstruction, timed, verdict
from gensim.models import poincare

from gensim_hyperbolic import PoincareModel, ReconstructionEvaluation, wordnet

REPEATS = 5
SNIPPET = """
from gensim_hyperbolic import PoincareModel, wordnet
PoincareModel(wordnet.relations(), size=10).train().kv.most_similar("dog.n.01")
"""
# Dimensions, epochs and workers; then the targets: least MAP, most mean rank, and most share of a gensim epoch.
JOBS = [
    (10, None, 1, 0.98, 2.5, 1 / 5),
    (10, None, 2, 0.997, 2.5, 1 / 60),
    (10, 3, 2, 0.851, 4.02, 1 / 30),
    (10, 60, 2, 0.99, 1.5, 1),
    (5, 60, 2, 0.97, np.inf, 1),
    (2, 60, 2, 0.92, np.inf, 1),
]


def job(pairs: peers.Pairs, size: int, epochs: int | None, workers: int) -> PoincareModel:
    return PoincareModel(pairs, size=size, workers=workers).train(epochs)


def measure_jobs(pairs: peers.Pairs, epoch: float) -> None:
    print_header("Dimensions", "Epochs", "Workers", "Seconds", "Of a gensim epoch", "MAP", "Mean rank", "Parent", "")
    for size, epochs, workers, least_map, most_rank, most_share in JOBS:
        model, seconds = timed(partial(job, pairs, size, epochs, workers), 1 if most_share == 1 else REPEATS)
        rank, precision = reconstruction(pairs, model.kv)
        is_met = precision >= least_map and rank <= most_rank and seconds <= most_share * epoch
        cells = f"{seconds:.2f}", f"1/{epoch / seconds:.0f}", f"{precision:.4f}", f"{rank:.2f}"
        print_row(size, epochs or "default", workers, *cells, f"{parent_share(model):.0%}", verdict(is_met))


def measure_threads(pairs: peers.Pairs) -> None:
    """The two counts take turns, so that a change in the machine's speed falls on both."""

    def seconds(workers: int) -> tuple[float, float]:
        model, building = timed(partial(PoincareModel, pairs, size=10, workers=workers))
        training = timed(model.train)[1]
        return training, building + training

    one, two = np.median([[seconds(1), seconds(2)] for _ in range(2 * REPEATS)], axis=0)
    print_header("Default job", "1 worker, s", "2 workers, s", "Gain", "Target: 1.8")
    for name, slow, fast in zip(("`train`", "With building the model"), one, two, strict=True):
        print_row(name, f"{slow:.2f}", f"{fast:.2f}", f"{slow / fast:.2f}", verdict(slow >= 1.8 * fast))


def measure_queries(pairs: peers.Pairs) -> None:
    """Both classes hold the same vectors."""
    ours = job(pairs, 10, None, 1).kv
    theirs = poincare.PoincareKeyedVectors(10, 0, dtype=np.float64)
    theirs.add_vectors(ours.index_to_key, ours.vectors)
    keys = np.random.default_rng(0).choice(ours.index_to_key, 200).tolist()
    print_header("Work", "gensim, ms", "Ours, ms", "Ratio", "Target", "")

    def report(work: str, slow: float, fast: float, target: int) -> None:
        cells = f"{1e3 * slow:.3g}", f"{1e3 * fast:.3g}", f"{slow / fast:,.0f}"
        print_row(work, *cells, target, verdict(slow >= target * fast))

    def ask(kv: object) -> list:
        return [kv.most_similar(key) for key in keys]

    report("`most_similar`", *(timed(partial(ask, kv), 3)[1] / len(keys) for kv in (theirs, ours)), 20)
    sample = 500  # gensim scores one more than `max_n`
    slow = timed(partial(peers.gensim_reconstruction(pairs, theirs).evaluate, sample - 1))[1] / sample
    for workers, target in ((1, 100), (2, 300)):
        seconds = timed(ReconstructionEvaluation(pairs, ours, workers=workers).evaluate, 3)[1]
        report(f"Reconstruction of a node, workers={workers}", slow, seconds / (len(ours) - 1), target)


def main() -> None:
    parser(__doc__).parse_args()
    pairs = list(wordnet.relations())
    epoch = peers.gensim_epoch(peers.gensim_model(pairs))
    print(f"One gensim epoch: {epoch:.1f} s, or {len(pairs) / epoch:,.0f} pairs a second")
    peak = peak_megabytes(SNIPPET)
    print(f"Peak memory of the default job, imports included: {peak:.0f} MB ({verdict(peak <= 300)})")
    measure_jobs(pairs, epoch)
    measure_threads(pairs)
    measure_queries(pairs)


if __name__ == "__main__":
    main()
