"""Pairs a second on the published loss beside both peers, and how near our steps are to the machine's limit.

The nouns, 10 negatives, one thread. Our step shares its negatives among a node's ancestors; the peers draw them anew
for each pair.
"""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import peers
from common import parser, print_header, print_row, timed, verdict

from gensim_hyperbolic import PoincareModel, wordnet
from gensim_hyperbolic.core import kernels
from gensim_hyperbolic.core.aliases import IntArray
from gensim_hyperbolic.core.threads import ThreadPool
from gensim_hyperbolic.methods.published import SgdTrainer
from gensim_hyperbolic.methods.tuned.hierarchy_trainer import HierarchyTrainer
from gensim_hyperbolic.models.model_settings import method_for

Step = Callable[[IntArray], None]
EPOCHS = 20
REPEATS = 9


def published(pairs: peers.Pairs, size: int) -> PoincareModel:
    return PoincareModel(pairs, size=size, negative=10, burn_in=0, method="published")


def measure_rates(pairs: peers.Pairs, binary: Path | None) -> None:
    print_header("Dimensions", "gensim", "C++ peer", "Ours", "Times gensim", "Times the peer", "")
    for size in (10, 50, 200):
        gensim = len(pairs) / peers.gensim_epoch(peers.gensim_model(pairs, size))
        peer = len(pairs) / np.median(peers.run_cpp(binary, pairs, size, 3)[1]) if binary else np.nan
        ours = np.median([len(pairs) * EPOCHS / timed(partial(published(pairs, size).train, EPOCHS))[1] for _ in "123"])
        outcome = verdict(ours >= 600 * gensim and ours >= 40 * peer) if size == 10 and binary else ""
        print_row(size, *(f"{rate:,.0f}" for rate in (gensim, peer, ours, ours / gensim, ours / peer)), outcome)


def compile_touch(folder: str) -> Callable[..., None]:
    library = Path(folder, "touch_rows.so")
    source = Path(__file__).with_name("touch_rows.c")
    flags = ["-mavx2", "-mfma"] if kernels.active.__name__.endswith("avx2") else []
    subprocess.run(["cc", "-O3", *flags, "-shared", "-fPIC", "-o", library, source], check=True)
    touch = ctypes.CDLL(str(library)).touch_rows
    array = np.ctypeslib.ndpointer(flags="C")
    touch.argtypes = array, array, ctypes.c_int64, array, ctypes.c_int64
    return touch


def published_step(trainer: SgdTrainer) -> Step:
    settings = trainer.settings

    def step(nodes: IntArray) -> None:
        kernels.active.sgd_steps(
            trainer.batches[0],
            trainer.points,
            nodes,
            first_free=0,
            candidates=trainer.all_nodes,
            draws=settings.negative,
            rate=settings.alpha,
            max_norm=settings.max_norm,
            seed=0,
        )

    return step


def default_step(trainer: HierarchyTrainer) -> Step:
    stage = trainer.upper_stage
    with ThreadPool(1) as pool:
        trainer.sum_stage(pool, stage, time=0.5, sums_loss=False)  # which sets the loss and the sources of negatives
    sums = kernels.active.GradientSums(trainer.points, trainer.gradients, 0, int(trainer.member_counts.sum()))
    losses = np.empty(len(trainer.points))

    def step(nodes: IntArray) -> None:
        stop = kernels.active.add_gradients(trainer.batches[0], stage.negatives, sums, 0, nodes, losses)
        sums.add_to_members(np.array([[0, stop]]), 0, len(trainer.points))

    return step


def compare_step(name: str, model: PoincareModel, touch: Callable[..., None]) -> None:
    """Time the kernel on the upper nodes of a trained model, record the rows that it meets, and time those alone."""
    trainer = method_for(model).trainer(model._state, model.training_graph())
    nodes = trainer.ordering.queries
    if isinstance(trainer, SgdTrainer):
        nodes = np.random.default_rng(0).permutation(nodes)
        step = published_step(trainer)
        written = trainer.points
    else:
        nodes = nodes[nodes < trainer.ordering.first_low]
        step = default_step(trainer)
        written = trainer.gradients
    _, step_seconds = timed(partial(step, nodes), REPEATS)

    rows_met = []
    for node in nodes[:, None]:
        step(node)
        rows_met.append(node)
        rows_met.append(trainer.batches[0].last_members())
    rows = np.concatenate(rows_met)
    width = trainer.points.shape[1]
    _, touch_seconds = timed(partial(touch, trainer.points, written, width, rows, len(rows)), REPEATS)
    print_row(
        name,
        model.size,
        f"{len(rows) / len(nodes):.0f}",
        f"{1e9 * step_seconds / len(nodes):.0f}",
        f"{1e9 * touch_seconds / len(nodes):.0f}",
        f"{step_seconds / touch_seconds:.1f}",
    )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--peer", type=Path, help="the C++ peer's built binary")
    options.add_argument("--limit", action="store_true", help="measure only the steps against the limit")
    arguments = options.parse_args()
    pairs = list(wordnet.relations())
    if not arguments.limit:
        measure_rates(pairs, arguments.peer)
    print_header("Step", "Dimensions", "Rows", "The step, ns", "Reading and writing its rows, ns", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        touch = compile_touch(folder)
        for size in (10, 200):
            compare_step("Published", published(pairs, size).train(EPOCHS), touch)
            compare_step("Default", PoincareModel(pairs, size=size, workers=1).train(3), touch)


if __name__ == "__main__":
    main()
