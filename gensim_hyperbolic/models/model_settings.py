"""Checks the arguments of a `PoincareModel`, and makes its method of them."""

import contextlib
from typing import Any, Protocol, TypeVar

from numpy.typing import DTypeLike

from ..core.checks import brief, flag, float_type, number_between, one_of, whole_number
from ..core.spaces import space_named
from ..core.threads import worker_count
from ..methods import METHODS
from ..training.arguments import MOST_DIMENSIONS, Settings
from ..training.graph_method import GraphMethod

Value = TypeVar("Value")
_MOST_NEGATIVES = 100_000
_LEAST_EPSILON = {"float32": 1e-5, "float64": 1e-14}  # nearer the rim, too few digits are left to tell points apart


class Arguments(Protocol):
    """The attributes of the model. None stands for the method's default."""

    method: str
    size: int
    dtype: DTypeLike
    geometry: str
    seed: int
    alpha: float
    negative: int | None
    epsilon: float | None
    burn_in: int | None
    burn_in_alpha: float
    init: str | None
    init_range: tuple[float, float]
    closure: bool
    closure_limit: int
    directed: bool | None

    @property
    def workers(self) -> int | None: ...


def method_class(name: str) -> type[GraphMethod[Any]]:
    return METHODS[one_of("method", name, METHODS)]


def workers_for(method: str, workers: int | None) -> int:
    """Return the number given or, for None, as many as the method can use without changing its result."""
    if workers is None and method_class(method).depends_on_timing:
        return 1
    return worker_count(workers)


def method_for(model: Arguments) -> GraphMethod[Any]:
    """Return the model's method, with the settings that the model has now."""
    chosen_class = method_class(model.method)
    size = whole_number("size", model.size, 2, MOST_DIMENSIONS)
    dtype = float_type(model.dtype)
    space = space_named(model.geometry)
    directed = flag("directed", model.directed)
    defaults = chosen_class.defaults(size, space, directed)
    epsilon = number_between("epsilon", _or_default(model.epsilon, defaults.epsilon), 0, 0.5)
    settings = Settings(
        size=size,
        dtype=dtype,
        space=space,
        workers=workers_for(model.method, model.workers),
        seed=whole_number("seed", model.seed, 0),
        alpha=number_between("alpha", model.alpha, 0, 100),
        negative=whole_number("negative", _or_default(model.negative, defaults.negative), 1, _MOST_NEGATIVES),
        epsilon=max(epsilon, _LEAST_EPSILON[dtype.name]),
        burn_in=whole_number("burn_in", _or_default(model.burn_in, defaults.burn_in), 0),
        burn_in_alpha=number_between("burn_in_alpha", model.burn_in_alpha, 0, 100),
        init=one_of("init", _or_default(model.init, defaults.init), ("layout", "random")),
        init_range=_checked_range(model.init_range),
        closure=flag("closure", model.closure),
        closure_limit=whole_number("closure_limit", model.closure_limit, 1),
        directed=directed,
    )
    return chosen_class(settings)


def check_regularization(coefficient: object) -> None:
    """Refuse a coefficient that was chosen for an effect, as it would have none."""
    if coefficient not in (0, 1):
        raise ValueError(
            f"regularization_coeff={brief(coefficient)} would have no effect, as no method here has gensim's penalty "
            "on the norms of parents; leave it out, or set it to 0"
        )


def _or_default(given: Value | None, default: Value) -> Value:
    return default if given is None else given


def _checked_range(init_range: tuple[float, float]) -> tuple[float, float]:
    with contextlib.suppress(TypeError, ValueError):
        low, high = map(float, init_range)
        if -1e6 < low < high < 1e6:
            return low, high
    raise ValueError(f"init_range must be two numbers, the lower first, not {brief(init_range)}")
