"""Measures what pictures cost against training, the explorer's size, and how well t-SNE keeps a subtree together."""

import tempfile
from pathlib import Path

import numpy as np
from common import parser, print_header, print_row, timed, verdict
from matplotlib.figure import Figure
from scipy.spatial import KDTree

from gensim_hyperbolic import PoincareModel, plot, wordnet
from gensim_hyperbolic.plot.scene import Scene
from gensim_hyperbolic.plot.tsne_map import tsne_positions

REPEATS = 3
PERPLEXITY = 30
FIGURE_INCHES = (12.2, 9.7)  # about as big as a new figure with a legend


def measure_disk(model: PoincareModel, training_seconds: float, path: Path) -> None:
    def draw_and_save() -> None:
        ax = plot.disk(model.kv, model.train_data, ax=Figure(FIGURE_INCHES))
        ax.figure.savefig(path, dpi=150)

    _, seconds = timed(draw_and_save, REPEATS)
    result = f"{seconds:.2f} s: {seconds / training_seconds:.2f} of training"
    print_row("Their disk, drawn and saved as PNG", result, "≤ 1", verdict(seconds <= training_seconds))


def measure_explorer(name: str, model: PoincareModel, path: Path) -> None:
    _, seconds = timed(lambda: plot.save_explorer(path, model.kv, model.train_data), REPEATS)
    megabytes = path.stat().st_size / 1e6
    print_row(name, f"{megabytes:.1f} MB, written in {seconds:.2f} s", "< 10 MB", verdict(megabytes < 10))


def share_together(model: PoincareModel, key: str, seed: int) -> float:
    """Return the share of a subtree's nodes whose nearest neighbour on the t-SNE map is in that subtree."""
    scene = Scene.from_vectors(model.kv, model.train_data, directed=True)
    places = tsne_positions(scene, PERPLEXITY, seed)
    subtree = scene.nodes(model.hierarchy.subtree(key))
    _, two_nearest = KDTree(places).query(places[subtree], k=2)
    # A node is its own nearest point, unless another lies in the same place.
    nearest = np.where(two_nearest[:, 0] == subtree, two_nearest[:, 1], two_nearest[:, 0])
    return float(np.isin(nearest, subtree).mean())


def measure_tsne_of_dogs() -> None:
    mammals = PoincareModel(wordnet.relations("mammal.n.01"), size=25).train()
    share = min(share_together(mammals, "dog.n.01", seed) for seed in range(REPEATS))
    name = f"Dogs whose nearest neighbour under t-SNE is a dog (mammals, 25 dimensions, worst of {REPEATS} seeds)"
    print_row(name, f"{share:.1%}", "≥ 90%", verdict(share >= 0.9))


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--nouns-tsne", action="store_true", help="also time t-SNE on the nouns, which takes minutes")
    arguments = options.parse_args()
    nouns = wordnet.relations()
    print_header("Measure", "Result", "Target", "")

    model_2d, training_seconds = timed(lambda: PoincareModel(nouns, size=2).train(), REPEATS)
    print_row("Training the nouns in 2 dimensions", f"{training_seconds:.2f} s", "", "")
    with tempfile.TemporaryDirectory() as folder:
        measure_disk(model_2d, training_seconds, Path(folder, "nouns.png"))
        model_10d = PoincareModel(nouns, size=10).train()
        measure_explorer("Their explorer", model_2d, Path(folder, "nouns.html"))
        measure_explorer("Their explorer in 10 dimensions", model_10d, Path(folder, "nouns.html"))
    measure_tsne_of_dogs()

    if arguments.nouns_tsne:
        _, seconds = timed(lambda: plot.tsne(model_10d.kv, model_10d.train_data, ax=Figure()))
        print_row("t-SNE of the nouns in 10 dimensions", f"{seconds:.0f} s", "", "")


if __name__ == "__main__":
    main()
