"""Runs the two peers: gensim's own module, and a built binary of TatsuyaShirakawa/poincare-embedding (C++)."""

import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from common import timed
from gensim.models import poincare

from gensim_hyperbolic import PoincareKeyedVectors

Pairs = list[tuple[str, str]]


def gensim_model(pairs: Pairs, size: int = 10) -> poincare.PoincareModel:
    return poincare.PoincareModel(pairs, size=size, negative=10, burn_in=0)


def gensim_epoch(model: poincare.PoincareModel) -> float:
    """Train one epoch, and return its seconds. Building the vocabulary is not counted."""
    return timed(partial(model.train, 1))[1]


def gensim_reconstruction(pairs: Pairs, kv: object) -> poincare.ReconstructionEvaluation:
    """gensim's evaluator, which takes only a file."""
    with tempfile.TemporaryDirectory() as folder:
        return poincare.ReconstructionEvaluation(str(_written(pairs, folder)), kv)


def _written(pairs: Pairs, folder: str) -> Path:
    path = Path(folder, "pairs.tsv")
    path.write_text("".join(f"{child}\t{parent}\n" for child, parent in pairs), "utf-8")
    return path


def run_cpp(
    binary: Path, pairs: Pairs, size: int, epochs: int, threads: int = 1
) -> tuple[PoincareKeyedVectors, list[float]]:
    """The vectors, and the seconds of each epoch. Reading and writing files is not counted."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = _written(pairs, folder), Path(folder, "vectors.tsv")
        options = ["-d", size, "-e", epochs, "-t", threads, "-n", 10, "-l", 0.1]  # the rate in its README
        marks = []
        with subprocess.Popen([binary, source, target, *map(str, options)], stdout=subprocess.PIPE, text=True) as peer:
            for line in peer.stdout:
                if line.startswith(("epoch ", "save to")):
                    marks.append(time.perf_counter())
        if peer.returncode or len(marks) != epochs + 1:
            raise RuntimeError(f"{binary} failed, or did not report each epoch")
        rows = [line.split("\t") for line in target.read_text("utf-8").splitlines()]
    kv = PoincareKeyedVectors(size)
    kv.add_vectors([row[0] for row in rows], np.array([row[1 : size + 1] for row in rows], float))
    return kv, np.diff(marks).tolist()
