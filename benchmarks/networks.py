"""Measures networks in 10 dimensions: reconstruction, and link prediction beside a count of common neighbours."""

from typing import NamedTuple

import networkx
import numpy as np
from common import parser, print_header, print_row, reconstruction, timed, verdict
from scipy.sparse import csr_array

from gensim_hyperbolic import LinkPredictionEvaluation, PoincareModel, read_relations

SEEDS = (0, 1, 2)
RANDOM_NODES = 300
RANDOM_DEGREE = 60
RANDOM_MIN_RECONSTRUCTION = 0.41


class Network(NamedTuple):
    """A file, and its targets for MAP."""

    file: str
    min_reconstruction: float
    min_link_prediction: float


NETWORKS = [
    Network("CA-GrQc.txt", min_reconstruction=0.99, min_link_prediction=0.60),
    Network("CA-HepPh.txt", min_reconstruction=0.82, min_link_prediction=0.68),
]


class Scores(NamedTuple):
    """The time of training, and three values of MAP."""

    seconds: float
    reconstruction: float
    link_prediction: float
    common_neighbours: float


def common_neighbours_map(evaluation: LinkPredictionEvaluation) -> float:
    """Return MAP when nodes rank by the neighbours that they share in the training edges. Ties fall at random."""
    known = evaluation.relations["known"]
    node_count = len(evaluation.embedding)
    edges = np.array([(node, other) for node, others in known.items() for other in others])
    adjacency = csr_array((np.ones(len(edges)), edges.T), shape=(node_count, node_count))
    shared_counts = adjacency @ adjacency
    random = np.random.default_rng(0)
    precisions = []
    for node, held_out in evaluation.relations["unknown"].items():
        tie_breaks = random.random(node_count) / 2
        distances = tie_breaks - shared_counts[[node]].toarray()[0]
        left_out = [node, *known[node]]
        _, precision = evaluation.get_unknown_relation_ranks_and_avg_prec(distances, list(held_out), left_out)
        precisions.append(precision)
    return float(np.mean(precisions))


def train_and_score(edges: object, size: int, seed: int) -> Scores:
    model, seconds = timed(PoincareModel(edges, size=size, seed=seed, directed=False).train)
    _, reconstruction_map = reconstruction(edges, model.kv, directed=False)

    train, held_out = LinkPredictionEvaluation.split(edges, seed=seed, directed=False)
    kv = PoincareModel(train, size=size, seed=seed, directed=False).train().kv
    evaluation = LinkPredictionEvaluation(train, held_out, kv, directed=False)
    return Scores(seconds, reconstruction_map, evaluation.evaluate()["MAP"], common_neighbours_map(evaluation))


def mean_scores(edges: object, size: int) -> Scores:
    runs = [train_and_score(edges, size, seed) for seed in SEEDS]
    return Scores._make(np.mean(runs, axis=0))


def print_scores(name: str, scores: Scores, targets_met: list[bool]) -> None:
    print_row(
        name,
        f"{scores.seconds:.1f}",
        f"{scores.reconstruction:.3f}",
        f"{scores.link_prediction:.3f}",
        f"{scores.common_neighbours:.3f}",
        ", ".join(verdict(is_met) for is_met in targets_met),
    )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--size", type=int, default=10)
    arguments = options.parse_args()
    print_header("Network", "Seconds", "Reconstruction", "Link prediction", "Common neighbours", "Targets")
    for network in NETWORKS:
        scores = mean_scores(read_relations(arguments.data / network.file), arguments.size)
        targets_met = [
            scores.reconstruction >= network.min_reconstruction,
            scores.link_prediction >= network.min_link_prediction,
        ]
        print_scores(network.file, scores, targets_met)

    random_graph = networkx.gnm_random_graph(RANDOM_NODES, RANDOM_NODES * RANDOM_DEGREE // 2, seed=0)
    scores = mean_scores(list(random_graph.edges), arguments.size)
    print_scores("A random graph", scores, [scores.reconstruction >= RANDOM_MIN_RECONSTRUCTION])


if __name__ == "__main__":
    main()
