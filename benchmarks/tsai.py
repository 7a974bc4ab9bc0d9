"""Repeats the experiment of Tsai (2018): WordNet's mammals, Poincaré against Euclidean, by dimension.

Each figure is the mean of three seeds.
"""

import time
from typing import NamedTuple

import numpy as np
import peers
from common import parser, print_header, print_row, reconstruction, verdict

from gensim_hyperbolic import PoincareModel, wordnet


class Score(NamedTuple):
    mean_rank: float
    map: float

    def __str__(self) -> str:
        return f"{self.mean_rank:.1f} / {self.map:.3f}"


SIZES = (2, 5, 10, 50, 100, 200)
SEEDS = (0, 1, 2)
REPORTED = {  # by geometry and size
    "poincare": {
        5: Score(4.0, 0.383),
        10: Score(3.9, 0.386),
        50: Score(3.9, 0.353),
        100: Score(3.9, 0.384),
        200: Score(3.9, 0.388),
    },
    "euclidean": {
        5: Score(184.5, 0.019),
        10: Score(100.3, 0.038),
        50: Score(11.4, 0.305),
        100: Score(18.4, 0.325),
        200: Score(9.5, 0.341),
    },
}


def mean_scores(pairs: peers.Pairs, size: int, geometry: str, method: str) -> tuple[Score, Score]:
    """Return the mean score over the seeds by our scorer, and by gensim's."""
    ours = []
    gensims = []
    for seed in SEEDS:
        kv = PoincareModel(pairs, size=size, seed=seed, geometry=geometry, method=method).train().kv
        ours.append(reconstruction(pairs, kv))
        gensims.append(peers.gensim_reconstruction(pairs, kv).evaluate_mean_rank_and_map())
    return Score._make(np.mean(ours, axis=0)), Score._make(np.mean(gensims, axis=0))


def measure_geometry(pairs: peers.Pairs, geometry: str) -> bool:
    """Print the table of one geometry, and return whether the defaults match or beat all of its reported cells."""
    print_header(
        f"Dimensions, {geometry}",
        "Tsai",
        "Defaults",
        "Published method",
        "Defaults, gensim's scorer",
        "Published method, gensim's scorer",
    )
    targets_met = []
    for size in SIZES:
        tuned, tuned_by_gensim = mean_scores(pairs, size, geometry, "tuned")
        published, published_by_gensim = mean_scores(pairs, size, geometry, "published")
        reported = REPORTED[geometry].get(size)
        print_row(size, reported or "", tuned, published, tuned_by_gensim, published_by_gensim)
        if reported:
            targets_met.append(tuned.mean_rank <= reported.mean_rank and tuned.map >= reported.map)
    return all(targets_met)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--no-gensim", action="store_true", help="do not time a gensim epoch on the nouns to compare")
    arguments = options.parse_args()
    started = time.perf_counter()
    pairs = list(wordnet.relations("mammal.n.01"))
    targets_met = [measure_geometry(pairs, geometry) for geometry in REPORTED]
    seconds = time.perf_counter() - started
    outcome = verdict(all(targets_met))
    print(f"\nThe defaults match or beat every reported cell: {outcome}. The run took {seconds:.0f} s.")
    if not arguments.no_gensim:
        nouns = list(wordnet.relations())
        epochs = seconds / peers.gensim_epoch(peers.gensim_model(nouns))
        print(f"That is {epochs:.1f} gensim epochs on the nouns: {verdict(epochs <= 5)}")


if __name__ == "__main__":
    main()
