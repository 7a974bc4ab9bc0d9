"""A million nodes, generated or of the NCBI Taxonomy: quality, time, memory, and exact neighbours in batches."""

import resource
from functools import partial
from pathlib import Path

import numpy as np
from common import parser, print_header, print_row, reconstruction, timed, verdict
from generated import hierarchy

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, read_relations, wordnet

SAMPLE, QUERIES, SCANS, TOPN = 5000, 2000, 20, 10
CLOSURE_LIMIT = 10**9  # ten million nodes pass the default


def job(relations: object) -> PoincareModel:
    return PoincareModel(relations, size=10, workers=2, closure_limit=CLOSURE_LIMIT).train()


def numpy_scan(kv: PoincareKeyedVectors, keys: list[int]) -> list[list[int]]:
    """Ranks by a quantity that rises with the distance. Its norms are found once for all queries."""
    factors, found = 1 / (1 - np.einsum("ij,ij->i", kv.vectors, kv.vectors)), []
    for key in keys:
        gaps = kv.vectors - kv[key]
        scores = np.einsum("ij,ij->i", gaps, gaps) * factors
        best = np.argpartition(scores, TOPN + 1)[: TOPN + 1]
        found.append([kv.index_to_key[row] for row in best[np.argsort(scores[best])][1:]])
    return found


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--nodes", type=int, default=1_000_000)
    options.add_argument("--ncbi", type=Path, help="nodes.dmp, to train in place of a generated hierarchy")
    arguments, nouns = options.parse_args(), wordnet.relations(closure=False)
    most_gigabytes, least_map = (1, 0.998) if arguments.ncbi else (1.5, 0.97)
    small, small_seconds = timed(partial(job, nouns), 5)
    small_pairs = len(small.training_graph().ancestors.targets)
    del small
    relations = read_relations(arguments.ncbi) if arguments.ncbi else hierarchy(arguments.nodes)
    model, seconds = timed(partial(job, relations))
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    pairs = len(model.training_graph().ancestors.targets)
    ratio = seconds / pairs / (small_seconds / small_pairs)
    print(f"{len(model.kv):,} nodes, {pairs:,} closure pairs, 10 dimensions, 2 workers")
    print_header("Measure", "Result", "Target for a million nodes", "")
    print_row("Time", f"{seconds:.0f} s: for each pair, {ratio:.1f} times the nouns'", "≤ 3", verdict(ratio <= 3))
    print_row("Peak memory", f"{gigabytes:.2f} GB", f"≤ {most_gigabytes} GB", verdict(gigabytes <= most_gigabytes))
    rank, precision = reconstruction(relations, model.kv, SAMPLE, closure_limit=CLOSURE_LIMIT)
    result = f"{precision:.4f}; mean rank {rank:,.2f}"
    is_met = precision >= least_map and rank <= 500
    print_row(f"MAP of {SAMPLE:,} sampled nodes", result, f"≥ {least_map}; ≤ 500", verdict(is_met))

    keys = [model.kv.index_to_key[row] for row in np.random.default_rng(0).choice(len(model.kv), QUERIES)]
    expected, scanning = timed(partial(numpy_scan, model.kv, keys[:SCANS]))
    for workers in (1, 2):
        found, searching = timed(partial(model.kv.most_similar_batch, keys, TOPN, workers=workers))
        if [[key for key, _ in near] for near in found[:SCANS]] != expected:
            raise RuntimeError("most_similar_batch and the scan disagree")
        gain = scanning / SCANS / (searching / QUERIES)
        result = f"{1e3 * searching / QUERIES:.2f} ms each: {gain:.0f} times a NumPy scan"
        print_row(f"{QUERIES:,} exact queries, workers={workers}", result, "≥ 10", verdict(gain >= 10))


if __name__ == "__main__":
    main()
