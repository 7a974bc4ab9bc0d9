"""Moves the points of a `state`. `loop` runs the epochs of any method.

Methods for graphs, `ranking`, `published` and `distances`, build on `graph_method`. They share their `arguments`,
`start`, `ordering` and `calibrate`. Methods for text are in `words`.
"""

from .distances.stress import Stress
from .graph_method import GraphMethod
from .published import Published
from .ranking.descent import Ranking

METHODS: dict[str, type[GraphMethod]] = {"tuned": Ranking, "published": Published, "distances": Stress}
