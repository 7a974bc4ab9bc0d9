"""Runs the two peers: gensim's own module, and a built binary of TatsuyaShirakawa/poincare-embedding (C++)."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from common import timed
from gensim.models import poincare

from gensim_hyperbolic import PoincareKeyedVectors

Pairs = list[tuple[str, str]]

NEGATIVES = 10
CPP_LEARNING_RATE = 0.1  # the rate in its README


def gensim_model(pairs: Pairs, size: int = 10) -> poincare.PoincareModel:
    return poincare.PoincareModel(pairs, size=size, negative=NEGATIVES, burn_in=0)


def gensim_epoch(model: poincare.PoincareModel) -> float:
    """Train one epoch, and return its seconds. Building the vocabulary is not counted."""
    _, seconds = timed(lambda: model.train(epochs=1))
    return seconds


def gensim_reconstruction(
    pairs: Pairs, kv: PoincareKeyedVectors | poincare.PoincareKeyedVectors
) -> poincare.ReconstructionEvaluation:
    """Return gensim's evaluator for the pairs, which it reads only from a file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pairs.tsv")
        _write_pairs(pairs, path)
        return poincare.ReconstructionEvaluation(str(path), kv)


def run_cpp(
    binary: Path, pairs: Pairs, size: int, epochs: int, threads: int = 1
) -> tuple[PoincareKeyedVectors, list[float]]:
    """Train with the C++ peer, and return the vectors and the seconds of each epoch.

    Reading and writing files is not counted.
    """
    with tempfile.TemporaryDirectory() as folder:
        pairs_path = Path(folder, "pairs.tsv")
        vectors_path = Path(folder, "vectors.tsv")
        _write_pairs(pairs, pairs_path)
        options = f"-d {size} -e {epochs} -t {threads} -n {NEGATIVES} -l {CPP_LEARNING_RATE}"
        command = [str(binary), str(pairs_path), str(vectors_path), *options.split()]
        # The program prints a line as each epoch starts, and another before it saves.
        times = []
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as peer:
            for line in peer.stdout:
                if line.startswith(("epoch ", "save to")):
                    times.append(time.perf_counter())
        if peer.returncode or len(times) != epochs + 1:
            raise RuntimeError(f"{binary} failed, or did not report each epoch")
        return _read_vectors(vectors_path, size), np.diff(times).tolist()


def _write_pairs(pairs: Pairs, path: Path) -> None:
    path.write_text("".join(f"{child}\t{parent}\n" for child, parent in pairs), "utf-8")


def _read_vectors(path: Path, size: int) -> PoincareKeyedVectors:
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
    keys = [row[0] for row in rows]
    vectors = np.array([row[1 : size + 1] for row in rows], float)
    kv = PoincareKeyedVectors(size)
    kv.add_vectors(keys, vectors)
    return kv
