"""Picks the compiled module. No other file imports one; they call through `kernels.active`."""

import importlib
import importlib.util
import os
from typing import Any

_OVERRIDE = "GENSIM_HYPERBOLIC_KERNELS"


def load(build: str) -> Any:
    return importlib.import_module(f"{__package__}._kernels_{build}")


def usable_builds() -> list[str]:
    """The builds that this machine can run, fastest last."""
    has_avx2 = load("portable").processor_has_avx2() and importlib.util.find_spec(f"{__package__}._kernels_avx2")
    return ["portable", "avx2"] if has_avx2 else ["portable"]


def _choose() -> Any:
    builds = usable_builds()
    build = os.environ.get(_OVERRIDE) or builds[-1]
    if build not in builds:
        raise ImportError(f"{_OVERRIDE} is {build!r}, but this machine can run only: {', '.join(builds)}")
    return load(build)


active: Any = _choose()
