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

EPOCHS = 20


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
    library, source = Path(folder, "touch_rows.so"), Path(__file__).with_name("touch_rows.c")
    flags = ["-mavx2", "-mfma"] if kernels.active.__name__.endswith("avx2") else []
    subprocess.run(["cc", "-O3", *flags, "-shared", "-fPIC", "-o", library, source], check=True)
    touch, array = ctypes.CDLL(str(library)).touch_rows, np.ctypeslib.ndpointer(flags="C")
    touch.argtypes = array, array, ctypes.c_int64, array, ctypes.c_int64
    return touch


def compare_step(name: str, model: PoincareModel, touch: Callable[..., None]) -> None:
    """Time the kernel on every node of a trained model, record the rows that it meets, and time those alone."""
    method = model._method()(model._state, model._graph(model.train_data), model._settings())
    (batch,), points, nodes = method.batches, method.points, method.ordering.queries
    if model.method == "published":
        nodes, written = np.random.default_rng(0).permutation(nodes), points

        def step(some: np.ndarray) -> None:
            kernels.active.sgd_steps(batch, points, some, 0, model.negative, model.alpha, method.settings.max_norm, 0)
    else:
        method.set_loss(0.5)
        written, weights, plan, draws = method.gradients[0], np.ones(len(nodes)), method.twig_pass, method.draws()
        children = plan.children.starts, plan.children.targets, plan.inner.starts, plan.inner.targets
        negatives = method.hard_negatives, method.kin[0], 0, len(points), draws

        def step(some: np.ndarray) -> None:
            kernels.active.add_gradients(batch, some, weights, written, *children, *negatives, 0)

    _, stepping = timed(partial(step, nodes), 9)
    met = []
    for node in nodes[:, None]:
        step(node)
        met += node, batch.last_members()
    rows = np.concatenate(met)
    _, touching = timed(partial(touch, points, written, points.shape[1], rows, len(rows)), 9)
    each = (f"{1e9 * seconds / len(nodes):.0f}" for seconds in (stepping, touching))
    print_row(name, model.size, f"{len(rows) / len(nodes):.0f}", *each, f"{stepping / touching:.1f}")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--peer", type=Path, help="the C++ peer's built binary")
    options.add_argument("--limit", action="store_true", help="measure only the steps against the limit")
    arguments, pairs = options.parse_args(), list(wordnet.relations())
    if not arguments.limit:
        measure_rates(pairs, arguments.peer)
    print_header("Step", "Dimensions", "Rows", "The step, ns", "Reading and writing its rows, ns", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        touch = compile_touch(folder)
        for size in (10, 200):
            compare_step("Published", published(pairs, size).train(EPOCHS), touch)
            compare_step("Default", PoincareModel(pairs, size=size).train(3), touch)


if __name__ == "__main__":
    main()
