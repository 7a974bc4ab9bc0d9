"""Measures networks beside their peers: communities, missing links, node labels and recommendations.

Every model is given bare pairs, and no option but its size and seed.
"""

import functools
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import networkx
import numpy as np
from common import parser, print_header, print_row, reconstruction, timed, verdict
from gensim.models import KeyedVectors, Word2Vec, poincare
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer, normalize

from gensim_hyperbolic import LinkPredictionEvaluation, PoincareModel, read_relations
from gensim_hyperbolic.core.aliases import FloatArray
from gensim_hyperbolic.core.keys import Key
from gensim_hyperbolic.core.relations import Pair

SEEDS = (0, 1, 2)
NEAREST = 5
BELOW_DEEPWALK = 0.01
BELOW_GENSIM = 0.015
SHARE_OF_GENSIMS_TIME = 1 / 30
RECOMMENDED = 10
MIN_NDCG = 0.27
FEATURE_LENGTH = 3
MIN_MICRO_F1 = 0.39


# Communities


def neighbour_precision(kv: KeyedVectors, labels: dict[Key, object]) -> float:
    """Return the share of each node's nearest that have its label."""
    hits = []
    for key, label in labels.items():
        others = [other for other, _ in kv.most_similar(key, topn=NEAREST + 1) if other != key]  # gensim may list it
        hits += [labels[other] == label for other in others[:NEAREST]]
    return float(np.mean(hits))


def ours(edges: list[Pair], seed: int, size: int) -> KeyedVectors:
    return PoincareModel(edges, size=size, seed=seed).train().kv


def gensims(edges: list[Pair], seed: int, size: int) -> KeyedVectors:
    model = poincare.PoincareModel(edges, size=size, seed=seed)
    model.train(epochs=50)
    return model.kv


def deepwalk(edges: list[Pair], seed: int) -> KeyedVectors:
    """Train skip-gram on ten walks of 40 steps from each node."""
    random = np.random.default_rng(seed)
    neighbours = networkx.to_dict_of_lists(networkx.Graph(edges))
    walks = [[node] for _ in range(10) for node in neighbours]
    for walk in walks:
        for draw in random.random(40):
            choices = neighbours[walk[-1]]
            walk.append(choices[int(draw * len(choices))])
    return Word2Vec(walks, vector_size=128, window=5, sg=1, min_count=1, workers=1, seed=seed).wv


class Communities(NamedTuple):
    precision: float
    seconds: float


def print_communities(name: str, edges: list[Pair], labels: dict[Key, object], with_gensim: bool) -> None:
    def measure(train: Callable[..., KeyedVectors], **options: int) -> Communities:
        runs = [timed(functools.partial(train, edges, seed, **options)) for seed in SEEDS]
        precisions = [neighbour_precision(kv, labels) for kv, _ in runs]
        return Communities(float(np.mean(precisions)), float(np.median([seconds for _, seconds in runs])))

    def print_method(method: str, size: int, scores: Communities, remarks: list[str]) -> None:
        print_row(name, method, size, f"{scores.precision:.3f}", f"{scores.seconds:.2f}", ", ".join(remarks))

    walked = measure(deepwalk)
    print_method("DeepWalk", 128, walked, [])
    for size in (2, 10):
        scores = measure(ours, size=size)
        remarks = []
        if size == 10:
            remarks.append(verdict(scores.precision >= walked.precision - BELOW_DEEPWALK))
        if with_gensim:
            peer = measure(gensims, size=size)
            print_method("gensim, 50 epochs", size, peer, [])
            remarks.append(verdict(scores.precision >= peer.precision - BELOW_GENSIM))
            is_quick = scores.seconds <= SHARE_OF_GENSIMS_TIME * peer.seconds
            remarks.append(f"{verdict(is_quick)} (1/{peer.seconds / scores.seconds:.0f})")
        print_method("Ours", size, scores, remarks)


def communities(data: Path) -> None:
    print_header("Network", "Method", "Dimensions", "Neighbour precision", "Seconds", "Targets")
    games = networkx.read_gml(data / "football.gml")
    conferences = dict(games.nodes(data="value"))
    print_communities("Football", list(games.edges()), conferences, with_gensim=True)
    topics = dict(line.split() for line in (data / "cora_labels.txt").read_text().splitlines())
    print_communities("Cora", list(read_relations(data / "cora_edgelist.txt")), topics, with_gensim=False)


# Missing links


class Network(NamedTuple):
    name: str
    source: object
    size: int = 10
    splits: int = 3  # a small network hides few edges, and needs more
    min_link_map: float = 0  # if given, it is the target in place of resource allocation's


def networks(data: Path) -> list[Network]:
    return [
        Network("Football", data / "football.gml", splits=30),
        Network("Enron", data / "enron_relations.csv", splits=10),
        Network("Diseasome", data / "bio-diseasome.edges", splits=10),
        Network("Cora", data / "cora_edgelist.txt"),
        Network("Power grid", data / "inf-power.edges"),
        # What release 0.2.0 scores on the same splits.
        Network("GrQc", data / "CA-GrQc.txt", min_link_map=0.6654),
        Network("HepPh", data / "CA-HepPh.txt", min_link_map=0.6879),
        Network("BlogCatalog", data / "blogcatalog_adjlist.txt", size=50, splits=1),
        Network("Holme-Kim, mean degree 8", networkx.powerlaw_cluster_graph(3000, 4, 0.6, seed=0)),
        Network("Holme-Kim, mean degree 24", networkx.powerlaw_cluster_graph(3000, 12, 0.8, seed=0)),
    ]


def known_edges(evaluation: LinkPredictionEvaluation) -> csr_array:
    node_count = len(evaluation.embedding)
    edges = np.array([(node, other) for node, others in evaluation.relations["known"].items() for other in others])
    return csr_array((np.ones(len(edges)), edges.T), shape=(node_count, node_count))


def link_map(evaluation: LinkPredictionEvaluation, scores_of: Callable[[int], FloatArray]) -> float:
    """Return the MAP of the held-out edges when each node ranks the others by these scores. Ties count against."""
    precisions = []
    for node, held_out in evaluation.relations["unknown"].items():
        left_out = [node, *evaluation.relations["known"][node]]
        _, precision = evaluation.get_unknown_relation_ranks_and_avg_prec(-scores_of(node), list(held_out), left_out)
        precisions.append(precision)
    return float(np.mean(precisions))


class Links(NamedTuple):
    """The time of training, and four values of MAP."""

    seconds: float
    reconstruction: float
    ours: float
    resource_allocation: float
    popularity: float


def score_split(network: Network, seed: int) -> Links:
    train, held_out = LinkPredictionEvaluation.split(network.source, seed=seed)
    kv, seconds = timed(functools.partial(ours, list(train), seed, network.size))
    evaluation = LinkPredictionEvaluation(train, held_out, kv)
    edges = known_edges(evaluation)
    degrees = edges.sum(axis=1)
    shares = csr_array(edges / degrees[:, None])
    return Links(
        seconds=seconds,
        reconstruction=reconstruction(train, kv)[1],
        ours=evaluation.evaluate()["MAP"],
        resource_allocation=link_map(evaluation, lambda node: (edges[[node]] @ shares).toarray()[0]),
        popularity=link_map(evaluation, lambda _: degrees),
    )


def missing_links(data: Path) -> None:
    print_header("Network", "Size", "Seconds", "Given edges", "Held-out", "Resource allocation", "Popularity", "Target")
    for network in networks(data):
        runs = [score_split(network, seed) for seed in range(network.splits)]
        mean = Links._make(np.mean(runs, axis=0))
        is_met = mean.ours >= network.min_link_map if network.min_link_map else mean.ours > mean.resource_allocation
        maps = [f"{score:.3f}" for score in mean[1:]]
        print_row(network.name, network.size, f"{mean.seconds:.2f}", *maps, verdict(is_met))


# Node labels


def micro_f1(keys: list[Key], vectors: FloatArray, labels: dict[Key, list[str]], seed: int) -> float:
    """Learn the labels from half of the nodes' directions, and give each other node as many labels as it has."""
    features = FEATURE_LENGTH * normalize(vectors)
    has_label = MultiLabelBinarizer().fit_transform([labels[key] for key in keys])
    known, asked = np.array_split(np.random.default_rng(seed).permutation(len(keys)), 2)
    classifier = OneVsRestClassifier(LogisticRegression()).fit(features[known], has_label[known])
    ranks = np.argsort(np.argsort(-classifier.predict_proba(features[asked])))
    is_given = ranks < has_label[asked].sum(axis=1, keepdims=True)
    return float(f1_score(has_label[asked], is_given, average="micro"))


def node_labels(data: Path) -> None:
    """Compare with Cleora on BlogCatalog. Only its time leaves out the reading of the pairs."""
    import pycleora

    rows = map(str.split, (data / "blogcatalog_labels.txt").read_text().splitlines())
    labels: dict[Key, list[str]] = {row[0]: row[1:] for row in rows}
    runs = defaultdict(list)
    for seed in SEEDS:
        edges = list(LinkPredictionEvaluation.split(data / "blogcatalog_adjlist.txt", seed=seed)[0])
        matrix = pycleora.SparseMatrix.from_iterator((f"{u} {v}" for u, v in edges), "complex::reflexive::node")
        vectors, seconds = timed(functools.partial(pycleora.embed, matrix, 128))
        runs["Cleora", 128].append((seconds, micro_f1(matrix.entity_ids, vectors, labels, seed)))
        for size in (10, 50, 128):
            kv, seconds = timed(functools.partial(ours, edges, seed, size))
            runs["Ours", size].append((seconds, micro_f1(kv.index_to_key, kv.vectors, labels, seed)))

    print_header("BlogCatalog", "Dimensions", "Seconds", "Times Cleora's", "Micro-F1", "Target")
    peer_seconds, _ = np.mean(runs["Cleora", 128], axis=0)
    for (method, size), scores in runs.items():
        seconds, f1 = np.mean(scores, axis=0)
        outcome = verdict(seconds <= 2 * peer_seconds and f1 >= MIN_MICRO_F1) if size == 50 else ""
        print_row(method, size, f"{seconds:.1f}", f"{seconds / peer_seconds:.1f}", f"{f1:.3f}", outcome)


# Recommendations


def ndcg(scores: FloatArray, seen: FloatArray, hidden: FloatArray) -> float:
    """Return the mean NDCG of each user's best unseen items. The arrays have a row for each user."""
    best = np.argsort(np.where(seen, np.inf, -scores), axis=1)[:, :RECOMMENDED]
    discounts = 1 / np.log2(2 + np.arange(RECOMMENDED))
    gains = np.take_along_axis(hidden, best, axis=1) @ discounts
    hidden_counts = np.minimum(hidden.sum(axis=1), RECOMMENDED).astype(int)
    has_hidden = hidden_counts > 0
    return float(np.mean(gains[has_hidden] / np.cumsum(discounts)[hidden_counts[has_hidden] - 1]))


def score_recommendations(liked: list[Pair], seed: int) -> dict[str, float]:
    train, held_out = LinkPredictionEvaluation.split(liked, share=0.2, seed=seed)
    users = sorted({user for user, _ in liked})
    films = sorted({film for _, film in liked})

    def as_matrix(pairs: list[Pair]) -> FloatArray:
        graph = networkx.Graph(pairs)
        graph.add_nodes_from(users + films)
        return networkx.bipartite.biadjacency_matrix(graph, users, films).toarray().astype(float)

    seen = as_matrix(list(train))
    _, _, factors = svds(seen, k=10, random_state=seed)
    scores = {"Popularity": seen.sum(axis=0), "Truncated SVD, 10 dimensions": seen @ factors.T @ factors}
    for size in (2, 10, 50):
        kv = ours(list(train), seed, size)
        scores[f"Ours, {size} dimensions"] = -np.array([kv.distances(user, films) for user in users])
    hidden = as_matrix(list(held_out))
    return {method: ndcg(table, seen, hidden) for method, table in scores.items()}


def recommendations(ratings: Path) -> None:
    rows = np.loadtxt(ratings, dtype=int).tolist()
    liked = [(f"user {user}", f"film {film}") for user, film, rating, _ in rows if rating >= 4]
    runs = [score_recommendations(liked, seed) for seed in SEEDS]
    print_header("MovieLens-100k", "NDCG of ten", "Target")
    for method in runs[0]:
        mean = np.mean([run[method] for run in runs])
        print_row(method, f"{mean:.3f}", verdict(mean >= MIN_NDCG) if method == "Ours, 10 dimensions" else "")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--movielens", type=Path, help="the file u.data of MovieLens-100k")
    options.add_argument("--cleora", action="store_true", help="compare with the package pycleora, if you have it")
    arguments = options.parse_args()
    communities(arguments.data)
    missing_links(arguments.data)
    if arguments.cleora:
        node_labels(arguments.data)
    if arguments.movielens:
        recommendations(arguments.movielens)


if __name__ == "__main__":
    main()
