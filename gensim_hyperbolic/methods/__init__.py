"""The methods for graphs. Each implements `training.graph_method.GraphMethod`, and has a line in `METHODS`.

`tuned` and `published` rank a node's ancestors first, and build on `ranking`. `distances` fits path lengths. These
share `calibrate`, which fits the probabilities. `noisy` finds a hierarchy in pairs that may be wrong. `start` gives the
first points.
"""

from typing import Any

from ..training.graph_method import GraphMethod
from .distances import DistancesMethod
from .noisy import NoisyMethod
from .published import PublishedMethod
from .tuned import TunedMethod

METHODS: dict[str, type[GraphMethod[Any]]] = {
    "tuned": TunedMethod,
    "published": PublishedMethod,
    "distances": DistancesMethod,
    "noisy": NoisyMethod,
}
