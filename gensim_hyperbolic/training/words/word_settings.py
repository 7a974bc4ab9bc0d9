"""The arguments that every way of learning from text takes, checked."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

from ...core.checks import brief, number_between, whole_number
from ...core.threads import worker_count

MAX_NORM = 1 - 1e-5  # as in Nickel and Kiela (2017); words need no more depth
_WIDEST_WINDOW = 1000
_MOST_NEGATIVES = 100


def checked_window(window: Any) -> int:
    return whole_number("window", window, 1, _WIDEST_WINDOW)


def _checked_sample(sample: Any) -> float:
    if isinstance(sample, bool) or not isinstance(sample, Real) or not 0 <= float(sample) < 1e18:
        raise ValueError(f"sample must be a number of at least 0, not {brief(sample)}")
    return float(sample)


@dataclass(frozen=True)
class WordSettings:
    size: int
    alpha: float
    window: int
    min_count: int
    sample: float
    negative: int
    workers: int
    epochs: int
    seed: int

    @classmethod
    def of(cls, model: Any, fewest_negatives: int) -> "WordSettings":
        """Read a model's attributes, which users may change between calls."""
        return cls(
            size=model.vector_size,
            alpha=number_between("alpha", model.alpha, 0, 100),
            window=checked_window(model.window),
            min_count=whole_number("min_count", model.min_count, 0),
            sample=_checked_sample(model.sample),
            negative=whole_number("negative", model.negative, fewest_negatives, _MOST_NEGATIVES),
            workers=worker_count(model.workers),
            epochs=whole_number("epochs", model.epochs, 0),
            seed=whole_number("seed", model.seed, 0),
        )
