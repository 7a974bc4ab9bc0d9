"""Counts how often words occur near each other, in a bounded amount of memory."""

import logging
import warnings
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core import kernels
from ...core.aliases import FloatArray, IntArray
from ...core.checks import whole_number
from .vocabulary import NO_PAIRS_MESSAGE, EncodedBatch

logger = logging.getLogger(__name__)

DEFAULT_MAX_PAIRS = 20_000_000  # keeps the table under a gigabyte
_LARGEST_MAX_PAIRS = 2_000_000_000  # the kernel finds a slot with 32 bits
_MAX_WINDOW = 1000

# A key holds the lower word number in its high half, and the higher in its low half. 0 marks an empty slot.
_SLOT = np.dtype([("key", np.uint64), ("weight", np.float64)])
_SLOTS_PER_PAIR = 1.5  # probes grow long in a fuller table
_INITIAL_CAPACITY = 1 << 16  # so that a small corpus takes little memory
_CHUNK_LENGTH = 1 << 20  # slots or pairs handled between two chances for Ctrl-C
_SLOTS_FOR_MEDIAN = 1 << 16  # slots are in random order, so the first are a fair sample


def checked_window(window: object) -> int:
    return whole_number("window", window, 1, _MAX_WINDOW)


def checked_max_pairs(max_pairs: object, window: int) -> int:
    # After a full table has dropped half of its pairs, it must have room for one more window.
    return whole_number("max_pairs", max_pairs, 4 * window, _LARGEST_MAX_PAIRS)


class Cooccurrences(NamedTuple):
    """Pairs of different words, in an order shuffled by the seed, with their weighted counts."""

    pairs: IntArray  # rows of two word numbers, the lower first
    counts: FloatArray


class PairCounter:
    """A hash table that sums a weight for each unordered pair of different words within a window.

    The weight is 1 for neighbours, and falls in equal steps to 1 / window. The table holds at most
    `max_pairs` pairs, and forgets the lighter half when it is full. A pair takes 24 bytes, and
    twice that while the table is rebuilt.
    """

    def __init__(self, window: int, max_pairs: int, seed: int) -> None:
        self._window = window
        self._weight_by_offset = np.arange(window, 0, -1) / window
        self._max_pairs = max_pairs
        self._seed = seed
        self._capacity = min(max_pairs, _INITIAL_CAPACITY)
        self._table = _empty_table(self._capacity)
        self._pair_count = 0
        self.has_forgotten = False

    def add(self, words: IntArray) -> None:
        """Count the pairs in the words of an `EncodedBatch`."""
        position = 0
        while position < len(words):
            if self._capacity - self._pair_count < self._window:
                self._make_room()
            room = self._capacity - self._pair_count
            stop = min(len(words), position + _CHUNK_LENGTH // self._window)
            # The kernel returns before `stop` if it runs out of room.
            position, new_pairs = kernels.active.count_pairs(
                self._table, room, words, position, stop, self._weight_by_offset, self._seed
            )
            self._pair_count += new_pairs

    def result(self) -> Cooccurrences:
        """Return the pairs in the table."""
        pairs = np.empty((self._pair_count, 2), np.int32)
        counts = np.empty(self._pair_count, np.float32)
        start = 0
        for slots in self._chunks():
            used = slots[slots["key"] != 0]
            rows = slice(start, start + len(used))
            pairs[rows, 0], pairs[rows, 1] = np.divmod(used["key"], np.uint64(1 << 32))
            counts[rows] = used["weight"]
            start = rows.stop
        return Cooccurrences(pairs, counts)

    def _make_room(self) -> None:
        """Double the table or, if it may not grow, forget the lighter half of its pairs."""
        if self._capacity < self._max_pairs:
            self._capacity = min(self._max_pairs, 2 * self._capacity)
            self._rebuild(keep_above=0)
        else:
            weights = self._table["weight"][:_SLOTS_FOR_MEDIAN]
            self._rebuild(keep_above=float(np.median(weights[weights > 0])))
            self.has_forgotten = True

    def _rebuild(self, keep_above: float) -> None:
        table = _empty_table(self._capacity)
        self._pair_count = 0
        for slots in self._chunks():
            self._pair_count += kernels.active.move_pairs(table, slots, keep_above, self._seed)
        self._table = table

    def _chunks(self) -> Iterator[NDArray[np.void]]:
        for start in range(0, len(self._table), _CHUNK_LENGTH):
            yield self._table[start : start + _CHUNK_LENGTH]


def _empty_table(capacity: int) -> NDArray[np.void]:
    return np.zeros(int(capacity * _SLOTS_PER_PAIR) + 1, _SLOT)


def count_cooccurrences(batches: Iterable[EncodedBatch], window: int, max_pairs: int, seed: int) -> Cooccurrences:
    """Count the pairs of one pass over a corpus, and warn if some had to be forgotten."""
    counter = PairCounter(window, max_pairs, seed)
    for batch in batches:
        counter.add(batch.words)
    if counter.has_forgotten:
        warnings.warn(
            f"the corpus has more than max_pairs={max_pairs:,} pairs of words, so the rarest were forgotten",
            stacklevel=3,
        )
    cooccurrences = counter.result()
    if len(cooccurrences.pairs) == 0:
        raise ValueError(NO_PAIRS_MESSAGE)
    logger.info("counted %d pairs of words", len(cooccurrences.pairs))
    return cooccurrences
