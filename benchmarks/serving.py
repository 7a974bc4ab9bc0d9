"""Measures the nouns in a faiss HNSW index and under geoopt, and runs the manual's recipe for geoopt.

Needs faiss-cpu, torch and geoopt.
"""

import re
from pathlib import Path

import faiss
import geoopt
import numpy as np
import torch
from common import parser, print_header, print_row, reconstruction, verdict

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, Relations, geometry, wordnet
from gensim_hyperbolic.core.aliases import FloatArray, IntArray

QUERIES = 1000
FETCHED = 300  # candidates for each query, from all shards together
HNSW_LINKS = 16
SAMPLED_NODES = 5000
RANDOM_PAIRS = 10_000
MANUAL = Path(__file__).parents[1] / "docs" / "storage.md"


def fetch_candidates(vectors: FloatArray, shards: IntArray, queries: FloatArray) -> IntArray:
    """Return the rows that each query fetches, in equal numbers from an index of each shard."""
    shard_numbers = np.unique(shards)
    count = FETCHED // len(shard_numbers)
    candidates = []
    for shard in shard_numbers:
        rows = np.flatnonzero(shards == shard)
        index = faiss.IndexHNSWFlat(vectors.shape[1], HNSW_LINKS)
        index.add(vectors[rows])
        index.hnsw.efSearch = count
        _, places = index.search(queries, count)
        candidates.append(rows[places])
    return np.hstack(candidates)


def measure_recall(kv: PoincareKeyedVectors, measure: str, min_recall: float) -> None:
    """Print the share of the true ten answers that remain when only the fetched candidates are ranked."""
    vectors, shards = kv.store_vectors(measure=measure)
    keys = np.random.default_rng(0).choice(kv.index_to_key, QUERIES).tolist()
    queries = np.array([kv.query_vector(key, measure=measure) for key in keys])
    ask = kv.most_similar if measure == "distance" else kv.most_related
    recalls = []
    for key, rows in zip(keys, fetch_candidates(vectors, shards, queries), strict=True):
        candidates = [kv.index_to_key[row] for row in rows]
        served = {answer for answer, _ in ask(key, among=candidates)}
        exact = {answer for answer, _ in ask(key)}
        recalls.append(len(served & exact) / 10)
    recall = np.mean(recalls)
    print_row(measure, len(np.unique(shards)), f"{recall:.3f}", verdict(recall >= min_recall))


def measure_under_geoopt(name: str, kv: PoincareKeyedVectors, relations: Relations) -> None:
    """Print MAP before and after geoopt clips the points, and how far its distances are from ours."""
    ball = geoopt.PoincareBall()
    points = ball.projx(torch.tensor(kv.vectors, dtype=torch.float32))
    first, second = np.random.default_rng(0).integers(len(kv), size=(2, RANDOM_PAIRS))
    our_distances = [kv.distance(kv.vectors[u], kv.vectors[v]) for u, v in zip(first, second, strict=True)]
    geoopt_distances = ball.dist(points[first], points[second]).detach().numpy()
    max_error = np.abs(geoopt_distances - our_distances).max()

    clipped = kv.vectors_for_all(kv.index_to_key)
    clipped.vectors = points.detach().numpy()
    _, map_before = reconstruction(relations, kv, SAMPLED_NODES)
    _, map_after = reconstruction(relations, clipped, SAMPLED_NODES)
    print_row(name, f"{map_before:.4f}", f"{map_after:.4f}", f"{max_error:.2g}")


def measure_geoopt_recipe(kv: PoincareKeyedVectors, relations: Relations) -> None:
    """Run the manual's block on these vectors, and print its errors beside those of the obvious calls."""
    blocks = re.findall(r"```python\n(import geoopt.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    recipe = {"kv": kv}
    exec(blocks[0], recipe)
    ball = recipe["ball"]

    first, second = relations.pairs[np.random.default_rng(0).integers(len(relations), size=RANDOM_PAIRS)].T
    strangers = np.random.default_rng(1).integers(len(kv), size=RANDOM_PAIRS)
    rows = kv.rows_of(relations.nodes)
    first = rows[np.concatenate([first, first])]
    second = np.concatenate([rows[second], strangers])
    ours = geometry.distance(kv.vectors[first], kv.vectors[second])
    print_header("Distances in float64", "Greatest error")
    for name, manifold, points in [
        ("`Lorentz`, as in the manual", recipe["hyperboloid"], recipe["points"]),
        ("`PoincareBall`", ball, torch.tensor(kv.vectors)),
    ]:
        theirs = manifold.dist(points[first], points[second]).detach().numpy()
        print_row(name, f"{np.abs(theirs - ours).max():.2g}")

    print_header("Points", "MAP")
    for name, points in [
        ("Ours", torch.tensor(kv.vectors)),
        ("`expmap0`, as in the manual", recipe["ball_points"]),
        ("`expmap0`, clipped", ball.expmap0(recipe["tangents"])),
        ("`expmap0`, clipped and not halved", ball.expmap0(2 * recipe["tangents"])),
    ]:
        mapped = kv.vectors_for_all(kv.index_to_key)
        mapped.vectors = points.detach().numpy()
        _, mean_precision = reconstruction(relations, mapped, SAMPLED_NODES)
        print_row(name, f"{mean_precision:.4f}")


def main() -> None:
    parser(__doc__).parse_args()
    nouns = wordnet.relations()
    default_kv = PoincareModel(nouns, size=10).train().kv
    print_header("Measure", "Shards", f"Recall of ten, from {FETCHED}", "")
    measure_recall(default_kv, "relatedness", min_recall=0.98)
    measure_recall(default_kv, "distance", min_recall=0.95)

    measure_geoopt_recipe(default_kv, nouns)

    float32_kv = PoincareModel(nouns, size=10, epsilon=4e-3, dtype=np.float32).train().kv
    print_header("Trained with", "MAP", "After geoopt's clip", "Greatest error of its distance")
    measure_under_geoopt("The defaults", default_kv, nouns)
    measure_under_geoopt("`epsilon=4e-3`, float32", float32_kv, nouns)


if __name__ == "__main__":
    main()
