"""Networks in 10 dimensions: reconstruction, and link prediction beside common neighbours."""

import networkx
import numpy as np
from common import parser, print_header, print_row, reconstruction, timed, verdict
from scipy.sparse import csr_array

from gensim_hyperbolic import LinkPredictionEvaluation, PoincareModel, read_relations

TARGETS = {"CA-GrQc.txt": (0.99, 0.60), "CA-HepPh.txt": (0.82, 0.68)}
SEEDS = (0, 1, 2)
RANDOM_NODES, RANDOM_DEGREE, RANDOM_TARGET = 300, 60, 0.41


def common_neighbours(evaluation: LinkPredictionEvaluation) -> float:
    """MAP when nodes are ranked by the neighbours that they share in the training edges. Ties fall at random."""
    known, unknown, count = evaluation.relations["known"], evaluation.relations["unknown"], len(evaluation.embedding)
    edges = np.array([(node, other) for node, others in known.items() for other in others])
    adjacency = csr_array((np.ones(len(edges)), edges.T), shape=(count, count))
    shared, random, precisions = adjacency @ adjacency, np.random.default_rng(0), []
    for node, held_out in unknown.items():
        distances = random.random(count) / 2 - shared[[node]].toarray()[0]
        ranked = evaluation.get_unknown_relation_ranks_and_avg_prec(distances, list(held_out), [node, *known[node]])
        precisions.append(ranked[1])
    return float(np.mean(precisions))


def scores(edges: object, seed: int, size: int) -> tuple[float, ...]:
    model, seconds = timed(PoincareModel(edges, size=size, seed=seed, directed=False).train)
    train, held_out = LinkPredictionEvaluation.split(edges, seed=seed, directed=False)
    kv = PoincareModel(train, size=size, seed=seed, directed=False).train().kv
    evaluation = LinkPredictionEvaluation(train, held_out, kv, directed=False)
    rebuilt = reconstruction(edges, model.kv, directed=False)[1]
    return seconds, rebuilt, evaluation.evaluate()["MAP"], common_neighbours(evaluation)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--size", type=int, default=10)
    arguments = options.parse_args()
    print_header("Network", "Seconds", "Reconstruction", "Link prediction", "Common neighbours", "Targets")
    for name, targets in TARGETS.items():
        edges = read_relations(arguments.data / name)
        seconds, *found = np.mean([scores(edges, seed, arguments.size) for seed in SEEDS], axis=0)
        outcomes = ", ".join(verdict(score >= target) for score, target in zip(found, targets, strict=False))
        print_row(name, f"{seconds:.1f}", *(f"{score:.3f}" for score in found), outcomes)
    edges = list(networkx.gnm_random_graph(RANDOM_NODES, RANDOM_NODES * RANDOM_DEGREE // 2, seed=0).edges)
    seconds, *found = np.mean([scores(edges, seed, arguments.size) for seed in SEEDS], axis=0)
    print_row(
        "A random graph", f"{seconds:.1f}", *(f"{score:.3f}" for score in found), verdict(found[0] >= RANDOM_TARGET)
    )


if __name__ == "__main__":
    main()
