"""What the text models' training shares: a working copy of the points, and of the numbers kept beside them."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from ...core.padding import padded
from ...core.threads import Crew
from ...keyedvectors import PoincareKeyedVectors
from .corpus import Corpus
from .vocabulary import Vocabulary
from .word_settings import RIM, TextSettings

LARGEST_CHUNK = 3e7  # numbers read between two chances for Ctrl-C: about 50 ms


def new_seed(random: np.random.Generator) -> int:
    return int(random.integers(1 << 63))


def _within_rim(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(1, np.linalg.norm(vectors, axis=1, keepdims=True) / RIM)


class TextTrainer(ABC):
    # Kept as attributes of the vectors, so that they follow their words through sorting, adding and saving.
    TALLIES: ClassVar[tuple[str, ...]]

    def __init__(self, kv: PoincareKeyedVectors, corpus: Corpus, settings: TextSettings) -> None:
        self.corpus, self.settings = corpus, settings
        self.vocabulary = Vocabulary(list(kv.index_to_key), np.maximum(1, self._attribute(kv, "count")))
        self.points = padded(_within_rim(np.asarray(kv.vectors, np.float64)))
        self.tallies = np.column_stack([self._attribute(kv, name) for name in self.TALLIES])

    @staticmethod
    def _attribute(kv: PoincareKeyedVectors, name: str) -> np.ndarray:
        values = np.asarray(kv.expandos.get(name, np.zeros(len(kv))), np.float64)
        if values.shape != (len(kv),) or not np.isfinite(values).all() or (name != "bias" and values.min() < 0):
            raise ValueError(f"the vectors' attribute {name!r} no longer holds a fit number for each word")
        return values

    def write_back(self, kv: PoincareKeyedVectors) -> None:
        rows = kv._rows(self.vocabulary.words)
        # Two threads that write one row at once may leave it a little past the rim.
        kv._writable_vectors()[rows] = _within_rim(self.points[:, : self.settings.size])
        for name, values in zip(self.TALLIES, self.tallies.T, strict=True):
            kv.expandos[name] = np.zeros(len(kv))
            kv.expandos[name][rows] = values

    @abstractmethod
    def epoch(self, crew: Crew, random: np.random.Generator, start: float, stop: float) -> float:
        """Train from `start` to `stop` on a schedule that runs from 0 to 1, and return the loss for each pair."""
