"""The padded rows that the training kernels work on; cython_src/rows.pxi describes them."""

import numpy as np

_CACHE_LINE = 64


def padded_width(size: int) -> int:
    return (size + 4) & ~3


def aligned_zeros(*shape: int) -> np.ndarray:
    """An array that starts on a cache line, so that no block of four straddles two."""
    spare = np.zeros(int(np.prod(shape)) + _CACHE_LINE // 8)
    skipped = -spare.ctypes.data % _CACHE_LINE // 8
    return spare[skipped : skipped + int(np.prod(shape))].reshape(shape)
