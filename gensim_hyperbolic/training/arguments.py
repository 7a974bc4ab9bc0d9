"""The arguments of a model of a graph, checked."""

from collections.abc import Callable
from typing import Any

from ..core.checks import brief, flag, float_type, number_between, one_of, whole_number
from ..core.spaces import Space, space_named
from ..core.threads import worker_count

MOST_DIMENSIONS = 10_000
MOST_NEGATIVES = 100_000
_LEAST_EPSILON = {"float32": 1e-5, "float64": 1e-14}  # nearer the rim, too few digits are left to tell points apart


class Settings:
    """Read from a model's attributes, which users may change between calls. None stands for the method's default."""

    def __init__(self, model: Any, defaults: Callable[[int, Space, bool], dict[str, Any]]) -> None:
        self.size, self.dtype = whole_number("size", model.size, 2, MOST_DIMENSIONS), float_type(model.dtype)
        self.space, self.workers = space_named(model.geometry), worker_count(model.workers)
        self.alpha, self.seed = number_between("alpha", model.alpha, 0, 100), whole_number("seed", model.seed, 0)
        self.burn_in_alpha = number_between("burn_in_alpha", model.burn_in_alpha, 0, 100)
        self.init_range = _interval(model.init_range)
        given = defaults(self.size, self.space, flag("directed", model.directed))
        given |= {name: getattr(model, name) for name in given if getattr(model, name) is not None}
        self.negative = whole_number("negative", given["negative"], 1, MOST_NEGATIVES)
        self.epsilon = max(number_between("epsilon", given["epsilon"], 0, 0.5), _LEAST_EPSILON[self.dtype.name])
        self.max_norm, self.burn_in = 1 - self.epsilon, whole_number("burn_in", given["burn_in"], 0)
        self.init = one_of("init", given["init"], ("layout", "random"))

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
