"""Moves the points of a `state`. `loop` runs the epochs of any method.

Methods for graphs, `ranking` and `published`, build on `graph_method`. They share their `arguments`, `start`,
`ordering` and `calibrate`. Methods for text are in `words`.
"""

from .graph_method import GraphMethod
from .published import Published
from .ranking.descent import Ranking

METHODS: dict[str, type[GraphMethod]] = {"tuned": Ranking, "published": Published}
