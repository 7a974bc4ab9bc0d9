"""Plots MAP against wall time on WordNet's nouns in 10 dimensions, for this package, gensim and the C++ peer.

Our times count everything from pairs in memory; the peers' count only their epochs. Each point of ours and of the C++
peer is a run of its own, with 2 threads. gensim has one thread, and its points are the epochs of one run.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import peers
from common import parser, print_header, print_row, reconstruction, timed
from gensim.models import poincare
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, wordnet

PAPER_MAP = 0.851
DEFAULT_PLOT = Path(__file__).parents[1] / "docs" / "images" / "race.png"


class Run(NamedTuple):
    epochs: int
    seconds: float
    kv: PoincareKeyedVectors | poincare.PoincareKeyedVectors


def our_runs(pairs: peers.Pairs, epoch_counts: list[int], **options: object) -> Iterator[Run]:
    def train(epochs: int) -> PoincareModel:
        return PoincareModel(pairs, size=10, workers=2, **options).train(epochs)

    for epochs in epoch_counts:
        repeats = 3 if epochs < 100 else 1
        model, seconds = timed(partial(train, epochs), repeats)
        yield Run(epochs, seconds, model.kv)


def gensim_runs(pairs: peers.Pairs) -> Iterator[Run]:
    """Yield the same vectors after each epoch, so each run must be scored before the next is asked for."""
    model = peers.gensim_model(pairs)
    seconds = 0.0
    for epoch in range(1, 5):
        seconds += peers.gensim_epoch(model)
        yield Run(epoch, seconds, model.kv)


def cpp_runs(pairs: peers.Pairs, binary: Path) -> Iterator[Run]:
    for epochs in (1, 5, 25, 100):
        kv, epoch_seconds = peers.run_cpp(binary, pairs, size=10, epochs=epochs, threads=2)
        yield Run(epochs, sum(epoch_seconds), kv)


def add_program(ax: Axes, name: str, runs: Iterator[Run], pairs: peers.Pairs) -> None:
    """Score a program's runs, print a row for each, and draw its line."""
    times = []
    precisions = []
    for run in runs:
        rank, precision = reconstruction(pairs, run.kv)
        print_row(name, run.epochs, f"{run.seconds:.2f}", f"{precision:.4f}", f"{rank:.2f}")
        times.append(run.seconds)
        precisions.append(precision)
    ax.plot(times, precisions, "o-", label=name, markersize=4)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--peer", type=Path, help="the C++ peer's built binary")
    options.add_argument("--plot", type=Path, default=DEFAULT_PLOT)
    arguments = options.parse_args()
    pairs = list(wordnet.relations())
    programs = {
        "gensim_hyperbolic": our_runs(pairs, [0, 1, 2, 5, 10, 40]),
        "gensim_hyperbolic, published method": our_runs(pairs, [10, 60, 300, 1500], method="published"),
        "gensim": gensim_runs(pairs),
    }
    if arguments.peer:
        programs["C++ peer"] = cpp_runs(pairs, arguments.peer)

    figure = Figure(figsize=(7.5, 4.4), layout="constrained")
    ax = figure.add_subplot(xscale="log", xlabel="Wall time, seconds", ylabel="MAP", ylim=(0, 1.04))
    print_header("Program", "Epochs", "Seconds", "MAP", "Mean rank")
    for name, runs in programs.items():
        add_program(ax, name, runs, pairs)
    ax.axhline(PAPER_MAP, color="grey", linestyle=":", label="Nickel and Kiela (2017), as reported")
    ax.set_title("Reconstruction of WordNet's nouns in 10 dimensions")
    ax.xaxis.set_major_formatter("{x:g}")
    ax.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    figure.savefig(arguments.plot, dpi=110)


if __name__ == "__main__":
    main()
