"""The nouns in a faiss HNSW index, and in float32 under geoopt. Needs faiss-cpu, torch and geoopt."""

import faiss
import geoopt
import numpy as np
import torch
from common import parser, print_header, print_row, reconstruction, verdict

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, wordnet

QUERIES, FETCHED = 1000, 300


def recall(kv: PoincareKeyedVectors, measure: str) -> tuple[int, float]:
    """The number of shards, and the share of the true ten that the re-ranked candidates hold."""
    vectors, shards = kv.store_vectors(measure=measure)
    keys = np.random.default_rng(0).choice(kv.index_to_key, QUERIES).tolist()
    queries, found = np.array([kv.query_vector(key, measure=measure) for key in keys]), []
    for shard in np.unique(shards):
        rows, index = np.flatnonzero(shards == shard), faiss.IndexHNSWFlat(kv.vector_size, 16)
        index.add(vectors[rows])
        index.hnsw.efSearch = each = FETCHED // len(np.unique(shards))
        found.append(rows[index.search(queries, each)[1]])
    ask = kv.most_similar if measure == "distance" else kv.most_related
    served = (
        ask(key, among=[kv.index_to_key[row] for row in rows]) for key, rows in zip(keys, np.hstack(found), strict=True)
    )
    return len(found), np.mean(
        [len(dict(answer).keys() & dict(ask(key))) / 10 for key, answer in zip(keys, served, strict=True)]
    )


def under_geoopt(kv: PoincareKeyedVectors) -> tuple[PoincareKeyedVectors, float]:
    """The vectors as geoopt keeps them, and the most that its distances differ from ours on random pairs."""
    ball = geoopt.PoincareBall()
    points = ball.projx(torch.tensor(kv.vectors, dtype=torch.float32))
    first, second = np.random.default_rng(0).integers(len(kv), size=(2, 10_000))
    ours = [kv.distance(kv.vectors[u], kv.vectors[v]) for u, v in zip(first, second, strict=True)]
    kept = kv.vectors_for_all(kv.index_to_key)
    kept.vectors = points.detach().numpy()
    return kept, np.abs(ball.dist(points[first], points[second]).detach().numpy() - ours).max()


def main() -> None:
    parser(__doc__).parse_args()
    nouns = wordnet.relations()
    usual = PoincareModel(nouns, size=10).train().kv
    print_header("Measure", "Shards", f"Recall of ten, from {FETCHED}", "")
    for measure, target in (("relatedness", 0.98), ("distance", 0.95)):
        shards, share = recall(usual, measure)
        print_row(measure, shards, f"{share:.3f}", verdict(share >= target))
    small = PoincareModel(nouns, size=10, epsilon=4e-3, dtype=np.float32).train().kv
    print_header("Trained with", "MAP", "After geoopt's clip", "Greatest error of its distance")
    for name, kv in (("The defaults", usual), ("`epsilon=4e-3`, float32", small)):
        clipped, error = under_geoopt(kv)
        print_row(name, *(f"{reconstruction(nouns, one, 5000)[1]:.4f}" for one in (kv, clipped)), f"{error:.2g}")


if __name__ == "__main__":
    main()
