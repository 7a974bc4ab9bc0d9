"""A model's arguments, checked, and how far its training has come."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..core.checks import brief, flag, number_between, one_of, whole_number
from ..core.threads import worker_count
from ..keyedvectors.store import GEOMETRIES, float_type

MOST_DIMENSIONS = 10_000
MOST_NEGATIVES = 100_000
_FLOAT32_EPSILON = 1e-5  # nearer the rim, float32 has too few digits left to tell neighbours apart
_LEAST_EPSILON = 1e-14


@dataclass(frozen=True)
class Settings:
    size: int
    alpha: float
    negative: int
    workers: int
    epsilon: float
    burn_in: int
    burn_in_alpha: float
    init_range: tuple[float, float]
    dtype: np.dtype
    seed: int
    closure: bool
    closure_limit: int
    directed: bool
    geometry: str
    init: str
    method: str

    @classmethod
    def of(cls, model: Any) -> "Settings":
        """Read a model's attributes, which users may change between calls. None stands for the method's default."""
        method = one_of("method", model.method, ("tuned", "published"))
        is_published, directed = method == "published", flag("directed", model.directed)
        geometry = one_of("geometry", model.geometry, GEOMETRIES)
        size, dtype = whole_number("size", model.size, 2, MOST_DIMENSIONS), float_type(model.dtype)

        def given(name: str, tuned: Any, published: Any) -> Any:
            value = getattr(model, name)
            return value if value is not None else published if is_published else tuned

        epsilon = number_between("epsilon", given("epsilon", 1e-14 if size == 2 else 1e-12, 1e-5), 0, 0.5)
        return cls(
            size=size,
            alpha=number_between("alpha", model.alpha, 0, 100),
            negative=whole_number(
                "negative",
                given("negative", 30 if geometry == "euclidean" else 10 if directed else 20, 50),
                1,
                MOST_NEGATIVES,
            ),
            workers=worker_count(model.workers),
            epsilon=max(epsilon, _FLOAT32_EPSILON if dtype == np.float32 else _LEAST_EPSILON),
            burn_in=whole_number("burn_in", given("burn_in", 0, 30), 0),
            burn_in_alpha=number_between("burn_in_alpha", model.burn_in_alpha, 0, 100),
            init_range=_interval(model.init_range),
            dtype=dtype,
            seed=whole_number("seed", model.seed, 0),
            closure=flag("closure", model.closure),
            closure_limit=whole_number("closure_limit", model.closure_limit, 1),
            directed=directed,
            geometry=geometry,
            init=one_of("init", given("init", "layout", "random"), ("layout", "random")),
            method=method,
        )

    @property
    def flat(self) -> bool:
        return self.geometry == "euclidean"

    @property
    def rim(self) -> float:
        """The largest norm allowed."""
        return 1 - self.epsilon

    def seed_for(self, step: int) -> int:
        """A 64-bit seed. Its low bits count up with the step, so that the kernels rotate their kinds of draw."""
        return (self.seed * 0x9E3779B97F4A7C15 + step * 0xD1B54A32D192ED01) % 2**64


def _interval(init_range: Any) -> tuple[float, float]:
    try:
        low, high = map(float, init_range)
    except (TypeError, ValueError):
        low = high = 0
    if not -1e6 < low < high < 1e6:
        raise ValueError(f"init_range must be two numbers, the lower first, not {brief(init_range)}")
    return low, high


@dataclass
class Progress:
    """What training carries from one call to the next. Arrays have a row for each node that has been trained."""

    epochs: int = 0  # on the schedule, which starts again for the new nodes of a frozen model
    passes: int = 0
    burnt_in: bool = False
    losses: list[float] = field(default_factory=list)
    moments: np.ndarray | None = None
    memory: np.ndarray | None = None
