"""The experiment of Tsai (2018): WordNet's mammals, Poincaré against Euclidean, by dimension. Means of three seeds."""

import time

import numpy as np
import peers
from common import parser, print_header, print_row, verdict

from gensim_hyperbolic import PoincareModel, ReconstructionEvaluation, wordnet

SIZES, SEEDS = (2, 5, 10, 50, 100, 200), (0, 1, 2)
REPORTED = {  # mean rank and MAP
    "poincare": {5: (4.0, 0.383), 10: (3.9, 0.386), 50: (3.9, 0.353), 100: (3.9, 0.384), 200: (3.9, 0.388)},
    "euclidean": {5: (184.5, 0.019), 10: (100.3, 0.038), 50: (11.4, 0.305), 100: (18.4, 0.325), 200: (9.5, 0.341)},
}


def scores(pairs: peers.Pairs, size: int, seed: int, geometry: str, method: str) -> list[float]:
    """Mean rank and MAP by our scorer, and then by gensim's."""
    kv = PoincareModel(pairs, size=size, seed=seed, geometry=geometry, method=method).train().kv
    evaluations = ReconstructionEvaluation(pairs, kv), peers.gensim_reconstruction(pairs, kv)
    return [score for evaluation in evaluations for score in evaluation.evaluate_mean_rank_and_map()]


def cell(rank: float, precision: float) -> str:
    return f"{rank:.1f} / {precision:.3f}"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--no-gensim", action="store_true", help="do not time a gensim epoch on the nouns to compare")
    arguments, started = options.parse_args(), time.perf_counter()
    pairs, is_met = list(wordnet.relations("mammal.n.01")), True
    for geometry, reported in REPORTED.items():
        print_header(
            f"Dimensions, {geometry}", "Tsai", "Defaults", "Published method",
            "Defaults, gensim's scorer", "Published method, gensim's scorer",
        )  # fmt: skip
        for size in SIZES:
            tuned, published = (
                np.mean([scores(pairs, size, seed, geometry, method) for seed in SEEDS], axis=0)
                for method in ("tuned", "published")
            )
            cells = cell(*tuned[:2]), cell(*published[:2]), cell(*tuned[2:]), cell(*published[2:])
            print_row(size, cell(*reported[size]) if size in reported else "", *cells)
            if size in reported:
                is_met &= bool(tuned[0] <= reported[size][0] and tuned[1] >= reported[size][1])
    seconds = time.perf_counter() - started
    print(f"\nThe defaults match or beat every reported cell: {verdict(is_met)}. The run took {seconds:.0f} s.")
    if not arguments.no_gensim:
        epochs = seconds / peers.gensim_epoch(peers.gensim_model(list(wordnet.relations())))
        print(f"That is {epochs:.1f} gensim epochs on the nouns: {verdict(epochs <= 5)}")


if __name__ == "__main__":
    main()
