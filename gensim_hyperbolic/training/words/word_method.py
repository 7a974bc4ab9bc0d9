"""What the text models' training shares: a working copy of the points, and of the numbers kept beside them."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np

from ...core import kernels
from ...core.checks import brief, number_between, whole_number
from ...core.threads import worker_count
from ..loop import Method
from ..state import State
from .cooccurrence import checked_window
from .corpus import Corpus
from .vocabulary import Vocabulary

MAX_NORM = 1 - 1e-5  # as in Nickel and Kiela (2017); words need no more depth
_MOST_NEGATIVES = 100  # bounds one word's step, and so the wait for Ctrl-C
WORD_CHUNK = 3e7  # numbers read between two chances for Ctrl-C: about 50 ms


class WordSettings:
    """Read from a model's attributes, which users may change between calls."""

    def __init__(self, model: Any, fewest_negatives: int = 1) -> None:
        if isinstance(model.sample, bool) or not isinstance(model.sample, Real) or not 0 <= float(model.sample) < 1e18:
            raise ValueError(f"sample must be a number of at least 0, not {brief(model.sample)}")
        self.size, self.sample, self.workers = model.vector_size, float(model.sample), worker_count(model.workers)
        self.alpha, self.seed = number_between("alpha", model.alpha, 0, 100), whole_number("seed", model.seed, 0)
        self.window, self.min_count = checked_window(model.window), whole_number("min_count", model.min_count, 0)
        self.negative = whole_number("negative", model.negative, fewest_negatives, _MOST_NEGATIVES)
        self.epochs = whole_number("epochs", model.epochs, 0)


def new_seed(random: np.random.Generator) -> int:
    return int(random.integers(1 << 63))


def _clipped(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(1, np.linalg.norm(vectors, axis=1, keepdims=True) / MAX_NORM)


class WordMethod(Method):
    settings_of: ClassVar[type[WordSettings]] = WordSettings
    FIRST_NORM: ClassVar[float]  # about that of each point in the random start
    # Kept as attributes of the vectors, so that they follow their words through sorting, adding and saving.
    WORD_STATE: ClassVar[tuple[str, ...]]

    @classmethod
    def first_points(cls, count: int, settings: WordSettings) -> np.ndarray:
        points = np.random.default_rng(settings.seed).uniform(-1, 1, (count, settings.size))
        return points * cls.FIRST_NORM * (3 / settings.size) ** 0.5

    def __init__(self, state: State, corpus: Corpus, settings: WordSettings, tokens: int | None) -> None:
        """`tokens` is the length of the corpus, if it is known."""
        self.state, self.corpus, self.settings, self.workers = state, corpus, settings, settings.workers
        self.vocabulary = Vocabulary(list(state.kv.index_to_key), np.maximum(1, self._attribute("count")))
        self.points = kernels.padded_rows(_clipped(np.asarray(state.kv.vectors, np.float64)), is_flat=False)
        self.word_state = np.column_stack([self._attribute(name) for name in self.WORD_STATE])

    def _attribute(self, name: str) -> np.ndarray:
        kv = self.state.kv
        values = np.asarray(kv.expandos.get(name, np.zeros(len(kv))), np.float64)
        if values.shape != (len(kv),) or not np.isfinite(values).all() or (name != "bias" and values.min() < 0):
            raise ValueError(f"the vectors' attribute {name!r} no longer holds a fit number for each word")
        return values

    def epoch_random(self) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, self.state.epochs + 1])

    def write_back(self) -> None:
        kv, rows = self.state.kv, self.state.kv.rows_of(self.vocabulary.words)
        # Two threads that write one row at once may leave it a little past the rim.
        kv.writable_vectors()[rows] = _clipped(self.points[:, : self.settings.size])
        for name, values in zip(self.WORD_STATE, self.word_state.T, strict=True):
            kv.expandos[name] = np.zeros(len(kv))
            kv.expandos[name][rows] = values
