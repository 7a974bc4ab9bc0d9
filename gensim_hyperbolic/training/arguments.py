"""The arguments of a model of a graph, checked."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.checks import brief, flag, float_type, number_between, one_of, whole_number
from ..core.spaces import Space, space_named
from ..core.threads import worker_count

MOST_DIMENSIONS = 10_000
MOST_NEGATIVES = 100_000
_LEAST_EPSILON = {"float32": 1e-5, "float64": 1e-14}  # nearer the rim, too few digits are left to tell points apart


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
    space: Space
    init: str

    @classmethod
    def of(cls, model: Any, defaults: Callable[[int, Space, bool], dict[str, Any]]) -> "Settings":
        """Read a model's attributes, which users may change between calls. None stands for the method's default."""
        size, dtype = whole_number("size", model.size, 2, MOST_DIMENSIONS), float_type(model.dtype)
        space = space_named(model.geometry)
        given = defaults(size, space, flag("directed", model.directed))
        given |= {name: getattr(model, name) for name in given if getattr(model, name) is not None}
        return cls(
            size=size,
            alpha=number_between("alpha", model.alpha, 0, 100),
            negative=whole_number("negative", given["negative"], 1, MOST_NEGATIVES),
            workers=worker_count(model.workers),
            epsilon=max(number_between("epsilon", given["epsilon"], 0, 0.5), _LEAST_EPSILON[dtype.name]),
            burn_in=whole_number("burn_in", given["burn_in"], 0),
            burn_in_alpha=number_between("burn_in_alpha", model.burn_in_alpha, 0, 100),
            init_range=_interval(model.init_range),
            dtype=dtype,
            seed=whole_number("seed", model.seed, 0),
            space=space,
            init=one_of("init", given["init"], ("layout", "random")),
        )

    @property
    def max_norm(self) -> float:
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
