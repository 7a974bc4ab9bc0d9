"""The methods for graphs, by the name that `method=` takes."""

from .graph_method import GraphMethod
from .published import Published
from .ranking.descent import Ranking

METHODS: dict[str, type[GraphMethod]] = {"tuned": Ranking, "published": Published}
