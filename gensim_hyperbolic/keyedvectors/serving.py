"""What a vector store should hold and be asked, as it knows only L2 distances of float32. `among=` re-ranks."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core.ball import unit
from ..core.checks import one_of
from ..core.keys import Key
from ..core.spaces import Space
from .related import RELATED_MEASURES, RelatedQueries

_MEASURES = (*RELATED_MEASURES, "distance")
_BAND_WIDTH = 2  # in radius; the nouns make nine, and 33 candidates from each hold their nearest
_DEEPEST = 26  # a cone at this radius is 2e-6 wide: a few dozen steps of float32


class VectorServing(RelatedQueries):
    def store_vectors(
        self, keys: Iterable[Key] | None = None, *, measure: str = "relatedness"
    ) -> tuple[np.ndarray, np.ndarray]:
        """For all keys or for some, the float32 rows to store under L2, and the shard of each.

        Each shard needs an index of its own. Only "distance" has more than one. Ask each with `query_vector`, and
        give all that they find as `among` to `most_related` or `most_similar`.
        """
        rows = None if keys is None else self.rows_of(self.as_keys(keys))
        with self.naming_keys(rows):
            points = self.vectors if rows is None else self.vectors[rows]
            vectors, shards = _for_store(self.space, points, one_of("measure", measure, _MEASURES))
        if self.space.log_volume(self.space.radii(points)).max(initial=0) > _DEEPEST:
            message = "float32 cannot tell the deepest points apart, so a store will miss some; use a greater size"
            warnings.warn(message, stacklevel=2)
        return vectors.astype(np.float32), shards

    def query_vector(self, a: Any, *, measure: str = "relatedness") -> np.ndarray:
        """What to ask a store of `store_vectors` for a key or a vector."""
        point = self.space.query_points(self._locate(a)[0][None], self.vector_size)
        return _for_store(self.space, point, one_of("measure", measure, _MEASURES))[0][0].astype(np.float32)


def _for_store(space: Space, points: np.ndarray, measure: str) -> tuple:
    """Rows whose L2 neighbours are candidates, and their shards."""
    if space.is_flat:
        return points if measure == "distance" else unit(points), np.zeros(len(points), np.int64)
    # Among points of like radius, the nearest are those nearest in direction.
    bands = space.radii(points) // _BAND_WIDTH * (measure == "distance")
    return unit(points.astype(np.float64)), bands.astype(np.int64)
