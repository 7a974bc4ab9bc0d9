"""The methods for graphs. Each implements `training.graph_method.GraphMethod`, and has a line in `METHODS`.

`tuned` and `published` rank a node's ancestors first, and build on `ranking`. `distances` fits path lengths. All share
`start`, which gives the first points, and `calibrate`, which fits the probabilities.
"""

from typing import Any

from ..training.graph_method import GraphMethod
from .distances import DistancesMethod
from .published import PublishedMethod
from .tuned import TunedMethod

METHODS: dict[str, type[GraphMethod[Any]]] = {
    "tuned": TunedMethod,
    "published": PublishedMethod,
    "distances": DistancesMethod,
}
