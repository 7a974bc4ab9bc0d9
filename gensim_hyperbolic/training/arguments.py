"""The checked arguments of a model of a graph."""

from dataclasses import dataclass

import numpy as np

from ..core.spaces import Space

MOST_DIMENSIONS = 10_000


@dataclass(frozen=True)
class Defaults:
    """The arguments whose defaults differ from one method to another."""

    negative: int
    epsilon: float
    burn_in: int
    init: str


@dataclass(frozen=True)
class Settings:
    """The arguments of `PoincareModel` during one call. Users may change them between calls."""

    size: int
    dtype: np.dtype[np.floating]
    space: Space
    workers: int
    seed: int
    alpha: float
    negative: int
    epsilon: float
    burn_in: int
    burn_in_alpha: float
    init: str
    init_range: tuple[float, float]
    closure: bool
    closure_limit: int
    directed: bool

    @property
    def max_norm(self) -> float:
        return 1 - self.epsilon

    def seed_for(self, step: int) -> int:
        """Return a 64-bit seed. Its low bits count up with the step, so the kernels rotate their kinds of draw."""
        return (self.seed * 0x9E3779B97F4A7C15 + step * 0xD1B54A32D192ED01) % 2**64
