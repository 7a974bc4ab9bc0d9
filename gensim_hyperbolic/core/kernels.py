"""Picks the compiled module, which others call through `kernels.active`, and makes the rows that it trains on."""

import importlib
import importlib.util
import os
from typing import Any

import numpy as np

_OVERRIDE = "GENSIM_HYPERBOLIC_KERNELS"
_CACHE_LINE = 64


def load(build: str) -> Any:
    return importlib.import_module(f"{__package__}._kernels_{build}")


def usable_builds() -> list[str]:
    """The builds that this machine can run, fastest last."""
    has_avx2 = load("portable").processor_has_avx2() and importlib.util.find_spec(f"{__package__}._kernels_avx2")
    return ["portable", "avx2"] if has_avx2 else ["portable"]


def padded_width(size: int) -> int:
    """See cython_src/rows.pxi."""
    return (size + 4) & ~3


def aligned_zeros(*shape: int) -> np.ndarray:
    """An array that starts on a cache line, so that no block of four straddles two."""
    spare = np.zeros(int(np.prod(shape)) + _CACHE_LINE // 8)
    skipped = -spare.ctypes.data % _CACHE_LINE // 8
    return spare[skipped : skipped + int(np.prod(shape))].reshape(shape)


def _choose() -> Any:
    builds = usable_builds()
    build = os.environ.get(_OVERRIDE) or builds[-1]
    if build not in builds:
        raise ImportError(f"{_OVERRIDE} is {build!r}, but this machine can run only: {', '.join(builds)}")
    return load(build)


active: Any = _choose()


def measure_code(measure: str) -> int:
    return active.Measure[measure.upper()]


def padded_rows(vectors: np.ndarray, is_flat: bool) -> np.ndarray:
    """Return a copy of the points for the training kernels, which keep the conformal factor in the last column."""
    rows = aligned_zeros(len(vectors), padded_width(vectors.shape[1]))
    fill_padded_rows(rows, vectors, is_flat)
    return rows


def fill_padded_rows(rows: np.ndarray, vectors: np.ndarray, is_flat: bool) -> None:
    """Make rows of zeros into the `padded_rows` of these points."""
    rows[:, : vectors.shape[1]] = vectors
    if is_flat:
        rows[:, -1] = 1
    else:
        rows[:, -1] = 1 / np.maximum(1 - np.einsum("ij,ij->i", rows, rows), 1e-16)
