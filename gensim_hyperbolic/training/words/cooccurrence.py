"""Counts how often words occur near each other, in a bounded amount of memory."""

import logging
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ...core import kernels
from ...core.checks import whole_number
from .vocabulary import NO_PAIRS

logger = logging.getLogger(__name__)
MAX_PAIRS = 20_000_000  # keeps the table under a gigabyte

_MOST_PAIRS = 2_000_000_000  # the kernel finds a slot with 32 bits
_SLOT = np.dtype([("key", np.uint64), ("weight", np.float64)])
_SLOTS_PER_PAIR = 1.5  # probes grow long in a fuller table
_FIRST_CAPACITY = 1 << 16  # so that a small corpus takes little memory
_CHUNK = 1 << 20  # slots or pairs handled between two chances for Ctrl-C
_SAMPLE = 1 << 16  # slots that show the median weight


def checked_window(window: Any) -> int:
    return whole_number("window", window, 1, 1000)


def checked_max_pairs(max_pairs: Any, window: int) -> int:
    """The half that is left of a full table must have room for one more window."""
    return whole_number("max_pairs", max_pairs, 4 * window, _MOST_PAIRS)


class PairCounter:
    """Sums a weight for each unordered pair of different words within a window: 1 for neighbours, falling in equal
    steps to 1 / window.

    It holds at most `max_pairs` pairs. When full it forgets the lighter half. A pair takes 24 bytes, and twice that
    while the table is rebuilt.
    """

    def __init__(self, window: int, max_pairs: int, seed: int) -> None:
        self._weights = np.arange(window, 0, -1) / window
        self._limit, self._seed = max_pairs, seed
        self._capacity = self._size = self.forgotten = 0
        self._table = np.zeros(0, _SLOT)
        self._rebuild(min(max_pairs, _FIRST_CAPACITY), 0)

    def add(self, run: np.ndarray) -> None:
        position, stride = 0, _CHUNK // len(self._weights)
        while position < len(run):
            if self._capacity - self._size < len(self._weights):
                self._make_room()
            position, added = kernels.active.count_pairs(
                self._table, self._capacity - self._size, run, position, min(len(run), position + stride),
                self._weights, self._seed,
            )  # fmt: skip
            self._size += added

    def _make_room(self) -> None:
        if self._capacity < self._limit:
            self._rebuild(min(self._limit, 2 * self._capacity), 0)
            return
        weights, before = self._table["weight"][:_SAMPLE], self._size
        self._rebuild(self._limit, float(np.median(weights[weights > 0])))
        self.forgotten += before - self._size

    def _rebuild(self, capacity: int, floor: float) -> None:
        table = np.zeros(int(capacity * _SLOTS_PER_PAIR) + 1, _SLOT)
        self._size = sum(kernels.active.move_pairs(table, slots, floor, self._seed) for slots in self._chunks())
        self._table, self._capacity = table, capacity

    def _chunks(self) -> Iterator[np.ndarray]:
        return (self._table[start : start + _CHUNK] for start in range(0, len(self._table), _CHUNK))

    def result(self) -> tuple[np.ndarray, np.ndarray]:
        """Rows of two word numbers, the lower first, and their sums. The seed has shuffled them."""
        pairs, sums, stop = np.empty((self._size, 2), np.int32), np.empty(self._size, np.float32), 0
        for slots in self._chunks():
            used = slots[slots["key"] != 0]
            start, stop = stop, stop + len(used)
            pairs[start:stop, 0], pairs[start:stop, 1] = np.divmod(used["key"], np.uint64(1 << 32))
            sums[start:stop] = used["weight"]
        return pairs, sums


def count_cooccurrences(
    runs: Iterable[tuple[np.ndarray, int]], window: int, max_pairs: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """`PairCounter.result` for one pass of `Vocabulary.runs`."""
    counter = PairCounter(window, max_pairs, seed)
    for run, _ in runs:
        counter.add(run)
    if counter.forgotten:
        warnings.warn(
            f"the corpus has more than max_pairs={max_pairs:,} pairs of words, so the rarest were forgotten",
            stacklevel=3,
        )
    pairs, sums = counter.result()
    if not len(pairs):
        raise ValueError(NO_PAIRS)
    logger.info("counted %d pairs of words", len(pairs))
    return pairs, sums
