"""What a vector store should hold and be asked, as it knows only L2 distances of float32. `among=` re-ranks."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core.checks import one_of
from ..core.keys import Key
from .access import as_list, naming_keys, rows_of, space_of
from .related import RELATED_MEASURES, RelatedQueries

_MEASURES = (*RELATED_MEASURES, "distance")
_DEEPEST = 26  # a cone at this radius is 2e-6 wide: a few dozen steps of float32


class VectorServing(RelatedQueries):
    def store_vectors(
        self, keys: Iterable[Key] | None = None, *, measure: str = "relatedness"
    ) -> tuple[np.ndarray, np.ndarray]:
        """For all keys or for some, the float32 rows to store under L2, and the shard of each.

        Each shard needs an index of its own. Only "distance" has more than one. Ask each with `query_vector`, and
        give all that they find as `among` to `most_related` or `most_similar`.
        """
        rows = None if keys is None else rows_of(self, as_list(self, keys))
        with naming_keys(self, rows):
            points = self.vectors if rows is None else self.vectors[rows]
            vectors, shards = space_of(self).for_store(points, one_of("measure", measure, _MEASURES))
        if space_of(self).log_volume(space_of(self).radii(points)).max(initial=0) > _DEEPEST:
            message = "float32 cannot tell the deepest points apart, so a store will miss some; use a greater size"
            warnings.warn(message, stacklevel=2)
        return vectors.astype(np.float32), shards

    def query_vector(self, a: Any, *, measure: str = "relatedness") -> np.ndarray:
        """What to ask a store of `store_vectors` for a key or a vector."""
        point = space_of(self).queries(self._locate(a)[0][None], self.vector_size)
        return space_of(self).for_store(point, one_of("measure", measure, _MEASURES))[0][0].astype(np.float32)
