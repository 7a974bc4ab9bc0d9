"""The padded rows that the training kernels work on; cython_src/rows.pxi describes them."""

from typing import Any

import numpy as np

_CACHE_LINE = 64


def padded_width(size: int) -> int:
    return (size + 4) & ~3


def aligned_zeros(*shape: int) -> np.ndarray:
    """An array that starts on a cache line, so that no block of four straddles two."""
    spare = np.zeros(int(np.prod(shape)) + _CACHE_LINE // 8)
    skipped = -spare.ctypes.data % _CACHE_LINE // 8
    return spare[skipped : skipped + int(np.prod(shape))].reshape(shape)


def padded(vectors: np.ndarray, flat: bool = False) -> np.ndarray:
    count, size = vectors.shape
    points = aligned_zeros(count, padded_width(size))
    points[:, :size] = vectors
    points[:, -1] = 1 if flat else 1 / np.maximum(1 - np.einsum("ij,ij->i", points, points), 1e-16)
    return points


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def reach_of(norm: Any) -> Any:
    """exp(-radius / 2) for a point of this norm."""
    return np.sqrt((1 - norm) / (1 + norm))


def norm_of(reach: np.ndarray) -> np.ndarray:
    return (1 - reach**2) / (1 + reach**2)
