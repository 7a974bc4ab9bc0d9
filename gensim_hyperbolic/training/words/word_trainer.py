"""What skip-gram and GloVe share: their settings, and a working copy of each word's point and bias."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ...core import kernels
from ...core.aliases import FloatArray
from ...keyedvectors import PoincareKeyedVectors
from ...keyedvectors.whitening import Whitening
from ..loop import Trainer
from ..state import State
from .vocabulary import Vocabulary

MAX_NORM = 1 - 1e-5  # as in Nickel and Kiela (2017); words need no more depth
CHUNK_COST = 3e7  # numbers read between two chances for Ctrl-C: about 50 ms


@dataclass(frozen=True)
class WordSettings:
    """A word model's arguments, checked. `HyperbolicWord2Vec` says what they mean."""

    size: int
    sample: float
    workers: int
    alpha: float
    seed: int
    window: int
    min_count: int
    negative: int


class WordTrainer(Trainer):
    """One call of `train` on text.

    Attributes:
        points: The working copy of the points, padded for the kernels.
        word_state: The working copy of the `ATTRIBUTES`, with a column for each.
    """

    INITIAL_NORM: ClassVar[float]  # about that of each point in the random start
    # The numbers that are learnt for each word beside its point. They are kept as attributes of the
    # vectors, so that they follow their words through sorting, adding and saving.
    ATTRIBUTES: ClassVar[tuple[str, ...]]

    settings: WordSettings

    def __init__(self, state: State, settings: WordSettings) -> None:
        self.state = state
        self.settings = settings
        self.workers = settings.workers

        kv = state.kv
        counts = np.maximum(1, _read_attribute(kv, "count"))  # a word that the user added has none
        self.vocabulary = Vocabulary(list(kv.index_to_key), counts)
        points = _clipped(np.asarray(kv.vectors, np.float64))
        self.points = kernels.padded_rows(points, is_flat=False)
        self.word_state = np.column_stack([_read_attribute(kv, name) for name in self.ATTRIBUTES])

    @classmethod
    def initial_points(cls, count: int, settings: WordSettings) -> FloatArray:
        """Return random points near the origin."""
        random = np.random.default_rng(settings.seed)
        points = random.uniform(-1, 1, (count, settings.size))  # each coordinate has the variance 1/3
        return points * cls.INITIAL_NORM * (3 / settings.size) ** 0.5

    def epoch_random(self) -> np.random.Generator:
        """Return the generator for the next epoch, which depends only on the seed and the epochs done."""
        return np.random.default_rng([self.settings.seed, self.state.epochs + 1])

    def write_back(self) -> None:
        kv = self.state.kv
        rows = kv.rows_of(self.vocabulary.words)
        # Two threads that write one row at once may leave it a little past the rim.
        points = _clipped(self.points[:, : self.settings.size])
        kv.writable_vectors()[rows] = points
        if kv.whitening is not None:  # vectors of releases up to 0.2.0 have none, and go on answering by distance
            kv.whitening = Whitening.fit(points, self.vocabulary.counts)
        for column, name in enumerate(self.ATTRIBUTES):
            values = np.zeros(len(kv))
            values[rows] = self.word_state[:, column]
            kv.expandos[name] = values


def new_seed(random: np.random.Generator) -> int:
    """Draw a seed for a kernel."""
    return int(random.integers(1 << 63))


def _clipped(points: FloatArray) -> FloatArray:
    norms = np.linalg.norm(points, axis=1, keepdims=True)
    return points / np.maximum(1, norms / MAX_NORM)


def _read_attribute(kv: PoincareKeyedVectors, name: str) -> FloatArray:
    """Return an attribute of the vectors, which users can change, or zeros if they have none."""
    values = np.asarray(kv.expandos.get(name, np.zeros(len(kv))), np.float64)
    lowest = -np.inf if name == "bias" else 0  # the others are counts and sums of squares
    if values.shape != (len(kv),) or not np.isfinite(values).all() or values.min() < lowest:
        raise ValueError(f"the vectors' attribute {name!r} no longer holds a fit number for each word")
    return values
