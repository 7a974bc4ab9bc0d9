"""MAP against wall time on WordNet's nouns in 10 dimensions: ours, gensim and the C++ peer. Draws the plot.

Ours counts everything from pairs in memory; the peers count only their epochs. Each point of ours and of the C++ peer
is a run of its own, with 2 threads. gensim has one thread, and its points are the epochs of one run.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import peers
from common import parser, print_header, print_row, reconstruction, timed
from matplotlib.figure import Figure

from gensim_hyperbolic import PoincareModel, wordnet

PAPER_MAP = 0.851
Points = Iterator[tuple[int, float, object]]  # epochs, seconds and vectors


def ours(pairs: peers.Pairs, counts: tuple[int, ...], **options: object) -> Points:
    def job(epochs: int) -> PoincareModel:
        return PoincareModel(pairs, size=10, workers=2, **options).train(epochs)

    for epochs in counts:
        model, seconds = timed(partial(job, epochs), 3 if epochs < 100 else 1)
        yield epochs, seconds, model.kv


def gensim(pairs: peers.Pairs) -> Points:
    model, seconds = peers.gensim_model(pairs), 0.0
    for epoch in range(1, 5):
        seconds += peers.gensim_epoch(model)
        yield epoch, seconds, model.kv


def cpp(pairs: peers.Pairs, binary: Path) -> Points:
    for epochs in (1, 5, 25, 100):
        kv, seconds = peers.run_cpp(binary, pairs, 10, epochs, threads=2)
        yield epochs, sum(seconds), kv


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--peer", type=Path, help="the C++ peer's built binary")
    options.add_argument("--plot", type=Path, default=Path(__file__).parents[1] / "docs" / "images" / "race.png")
    arguments, pairs = options.parse_args(), list(wordnet.relations())
    runners = {
        "gensim_hyperbolic": ours(pairs, (0, 1, 2, 5, 10, 40)),
        "gensim_hyperbolic, published method": ours(pairs, (10, 60, 300, 1500), method="published"),
        "gensim": gensim(pairs),
    } | ({"C++ peer": cpp(pairs, arguments.peer)} if arguments.peer else {})
    figure = Figure(figsize=(7.5, 4.4), layout="constrained")
    ax = figure.add_subplot(xscale="log", xlabel="Wall time, seconds", ylabel="MAP", ylim=(0, 1.04))
    print_header("Program", "Epochs", "Seconds", "MAP", "Mean rank")
    for name, points in runners.items():
        line = []
        for epochs, seconds, kv in points:
            rank, precision = reconstruction(pairs, kv)
            print_row(name, epochs, f"{seconds:.2f}", f"{precision:.4f}", f"{rank:.2f}")
            line.append((seconds, precision))
        ax.plot(*zip(*line, strict=True), "o-", label=name, markersize=4)
    ax.axhline(PAPER_MAP, color="grey", linestyle=":", label="Nickel and Kiela (2017), as reported")
    ax.set_title("Reconstruction of WordNet's nouns in 10 dimensions")
    ax.xaxis.set_major_formatter("{x:g}")
    ax.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    figure.savefig(arguments.plot, dpi=110)


if __name__ == "__main__":
    main()
