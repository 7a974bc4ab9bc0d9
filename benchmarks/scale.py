"""Measures a million nodes, generated or of the NCBI Taxonomy: quality, time, memory, and neighbours in batches."""

import resource
from functools import partial
from pathlib import Path

import generated
import numpy as np
from common import parser, print_header, print_row, reconstruction, timed, verdict

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, Relations, read_relations, wordnet
from gensim_hyperbolic.core.keys import Key

SAMPLED_NODES = 5000
QUERIES = 2000
SCANS = 20  # so many of the queries are also answered with NumPy
TOPN = 10
CLOSURE_LIMIT = 10**9  # ten million nodes exceed the default


def train(relations: Relations) -> PoincareModel:
    return PoincareModel(relations, size=10, workers=2, closure_limit=CLOSURE_LIMIT).train()


def count_closure_pairs(model: PoincareModel) -> int:
    return len(model.training_graph().ancestors.targets)


def time_nouns_per_pair() -> float:
    """Return the seconds that training on WordNet's nouns takes for each pair of their closure."""
    model, seconds = timed(partial(train, wordnet.relations(closure=False)), repeats=5)
    return seconds / count_closure_pairs(model)


def measure_training(relations: Relations, nouns_seconds_per_pair: float, max_gigabytes: float) -> PoincareModel:
    model, seconds = timed(partial(train, relations))
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    pair_count = count_closure_pairs(model)
    ratio = seconds / pair_count / nouns_seconds_per_pair
    print(f"{len(model.kv):,} nodes, {pair_count:,} closure pairs, 10 dimensions, 2 workers")
    print_header("Measure", "Result", "Target for a million nodes", "")
    print_row("Time", f"{seconds:.1f} s: for each pair, {ratio:.1f} times the nouns'", "≤ 3", verdict(ratio <= 3))
    print_row("Peak memory", f"{gigabytes:.2f} GB", f"≤ {max_gigabytes} GB", verdict(gigabytes <= max_gigabytes))
    return model


def measure_quality(relations: Relations, kv: PoincareKeyedVectors, min_map: float) -> None:
    rank, precision = reconstruction(relations, kv, SAMPLED_NODES, closure_limit=CLOSURE_LIMIT)
    result = f"{precision:.4f}; mean rank {rank:,.2f}"
    is_met = precision >= min_map and rank <= 500
    print_row(f"MAP of {SAMPLED_NODES:,} sampled nodes", result, f"≥ {min_map}; ≤ 500", verdict(is_met))


def numpy_scan(kv: PoincareKeyedVectors, keys: list[Key]) -> list[list[Key]]:
    """Return each key's nearest neighbours.

    Points v rank by |u - v|^2 / (1 - |v|^2), which rises with the distance. The norms are found once for all keys.
    """
    factors = 1 / (1 - np.einsum("ij,ij->i", kv.vectors, kv.vectors))
    answers = []
    for key in keys:
        gaps = kv.vectors - kv[key]
        scores = np.einsum("ij,ij->i", gaps, gaps) * factors
        nearest = np.argpartition(scores, TOPN + 1)[: TOPN + 1]
        nearest = nearest[np.argsort(scores[nearest])]
        answers.append([kv.index_to_key[row] for row in nearest[1:]])  # the first is the key itself
    return answers


def measure_queries(kv: PoincareKeyedVectors) -> None:
    keys = [kv.index_to_key[row] for row in np.random.default_rng(0).choice(len(kv), QUERIES)]
    expected, scan_seconds = timed(partial(numpy_scan, kv, keys[:SCANS]))
    for workers in (1, 2):
        answers, seconds = timed(partial(kv.most_similar_batch, keys, TOPN, workers=workers))
        for neighbours, expected_keys in zip(answers[:SCANS], expected, strict=True):
            if [key for key, _ in neighbours] != expected_keys:
                raise RuntimeError("most_similar_batch and the scan disagree")
        seconds_each = seconds / QUERIES
        gain = scan_seconds / SCANS / seconds_each
        result = f"{1e3 * seconds_each:.2f} ms each: {gain:.0f} times a NumPy scan"
        print_row(f"{QUERIES:,} exact queries, workers={workers}", result, "≥ 10", verdict(gain >= 10))


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--nodes", type=int, default=1_000_000)
    options.add_argument("--ncbi", type=Path, help="nodes.dmp, to train in place of a generated hierarchy")
    arguments = options.parse_args()
    nouns_seconds_per_pair = time_nouns_per_pair()
    if arguments.ncbi:
        relations = read_relations(arguments.ncbi)
        max_gigabytes = 0.9
        min_map = 0.999
    else:
        relations = generated.hierarchy(arguments.nodes)
        max_gigabytes = 1.5
        min_map = 0.97
    model = measure_training(relations, nouns_seconds_per_pair, max_gigabytes)
    measure_quality(relations, model.kv, min_map)
    measure_queries(model.kv)


if __name__ == "__main__":
    main()
