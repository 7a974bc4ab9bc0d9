"""What pictures cost against training, the size of the explorer, and how well t-SNE keeps a subtree together."""

import tempfile
from functools import partial
from pathlib import Path

import common
import numpy as np
from matplotlib.figure import Figure
from scipy.spatial import KDTree

from gensim_hyperbolic import PoincareModel, plot, wordnet
from gensim_hyperbolic.plot.scene import Scene
from gensim_hyperbolic.plot.tsne_map import tsne_places

REPEATS = 3


def save_disk(model: PoincareModel, path: Path) -> None:
    plot.disk(model.kv, model.train_data, ax=Figure()).figure.savefig(path, dpi=150)


def share_together(model: PoincareModel, key: str, seed: int) -> float:
    """The share of a subtree's nodes whose nearest neighbour on the t-SNE map is in that subtree."""
    scene = Scene.of(model.kv, model.train_data, directed=True)
    places, subtree = tsne_places(scene, 30, seed), scene.nodes(model.hierarchy.subtree(key))
    pairs = KDTree(places).query(places[subtree], 2)[1]
    nearest = np.where(pairs[:, 0] == subtree, pairs[:, 1], pairs[:, 0])
    return float(np.isin(nearest, subtree).mean())


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--nouns-tsne", action="store_true", help="also time t-SNE on the nouns, which takes minutes")
    arguments = parser.parse_args()
    nouns = wordnet.relations()
    common.print_header("Measure", "Result", "Target", "")

    model, training = common.timed(lambda: PoincareModel(nouns, size=2).train(), REPEATS)
    common.print_row("Training the nouns in 2 dimensions", f"{training:.2f} s", "", "")
    with tempfile.TemporaryDirectory() as folder:
        _, drawing = common.timed(partial(save_disk, model, Path(folder, "nouns.png")), REPEATS)
        result = f"{drawing:.2f} s: {drawing / training:.2f} of training"
        common.print_row("Their disk, drawn and saved as PNG", result, "≤ 1", common.verdict(drawing <= training))
        wide = PoincareModel(nouns, size=10).train()
        for name, one in (("Their explorer", model), ("Their explorer in 10 dimensions", wide)):
            page = Path(folder, "nouns.html")
            _, writing = common.timed(partial(plot.save_explorer, page, one.kv, one.train_data), REPEATS)
            megabytes = page.stat().st_size / 1e6
            result = f"{megabytes:.1f} MB, written in {writing:.2f} s"
            common.print_row(name, result, "< 10 MB", common.verdict(megabytes < 10))

    mammals = PoincareModel(wordnet.relations("mammal.n.01"), size=25).train()
    share = min(share_together(mammals, "dog.n.01", seed) for seed in range(REPEATS))
    measure = f"Dogs whose nearest neighbour under t-SNE is a dog (mammals, 25 dimensions, worst of {REPEATS} seeds)"
    common.print_row(measure, f"{share:.1%}", "≥ 90%", common.verdict(share >= 0.9))

    if arguments.nouns_tsne:
        _, seconds = common.timed(lambda: plot.tsne(wide.kv, wide.train_data, ax=Figure()))
        common.print_row("t-SNE of the nouns in 10 dimensions", f"{seconds:.0f} s", "", "")


if __name__ == "__main__":
    main()
