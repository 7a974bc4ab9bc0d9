"""The one record of what a model has been given and has learnt. All else is derived from it and from its arguments."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..core.relations import Relations
from ..keyedvectors import PoincareKeyedVectors

_LINK_FIELDS = ("nodes", "pairs", "weights", "lengths", "definitions")  # the names are saved with `kv`


@dataclass
class State:
    """Arrays have a row for each of `links.nodes`. The names of the fields are those in saved files."""

    kv: PoincareKeyedVectors  # keys, labels, points and calibration
    links: Relations | None = None  # as given; a model of text has none
    frozen: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    optimiser: dict[str, np.ndarray] = field(default_factory=dict)  # an array of integers holds nodes
    epochs: int = 0  # on the schedule, which starts again for the new nodes of a frozen model
    passes: int = 0
    burnt_in: bool = False
    losses: list[float] = field(default_factory=list)
    trained_map: float | None = None  # before the first update since the last full training
    trained_distortion: float | None = None  # likewise, if distances are path lengths

    @property
    def nodes(self) -> list[Any]:
        return [] if self.links is None else self.links.nodes

    def rows(self) -> np.ndarray:
        """The row of each node in `kv`, which users may have sorted or added to."""
        return np.arange(len(self.nodes)) if self.kv.index_to_key == self.nodes else self.kv.rows_of(self.nodes)

    def reindexed(self, links: Relations | None, old_of: np.ndarray | None = None) -> "State":
        """The state for other links, with the same `kv`. A new node's rows are blank.

        Rows follow their keys, unless `old_of` gives each node's former number, or -1.
        """
        nodes, count = [] if links is None else links.nodes, len(self.nodes)
        new = None  # the new row of each old node, or -1; no array is needed if nodes were only added
        if old_of is not None and not np.array_equal(old_of, np.arange(count)):
            new = np.full(count, -1)
            new[old_of[old_of >= 0]] = np.flatnonzero(old_of >= 0)
        elif old_of is None and nodes[:count] != self.nodes:
            node_of = {key: node for node, key in enumerate(nodes)}
            new = np.array([node_of.get(key, -1) for key in self.nodes], np.int64)

        def moved(values: np.ndarray) -> np.ndarray:
            if new is None and count == len(nodes):
                return values
            rows, holds_nodes = np.zeros((len(nodes), *values.shape[1:]), values.dtype), values.dtype.kind == "i"
            if holds_nodes:  # a node stands in for any that it lacks
                rows.T[:] = np.arange(len(nodes))
            if new is None:
                rows[:count] = values
            else:
                renumbered = np.where(new[values] >= 0, new[values], new[:, None]) if holds_nodes else values
                rows[new[new >= 0]] = renumbered[new >= 0]
            return rows

        optimiser = {name: moved(values) for name, values in self.optimiser.items()}
        return replace(self, links=links, frozen=moved(self.frozen), optimiser=optimiser)

    def to_fields(self) -> dict[str, Any]:
        links = None if self.links is None else {name: getattr(self.links, name) for name in _LINK_FIELDS}
        return vars(self) | {"links": links}

    @classmethod
    def from_fields(cls, links: dict[str, Any] | None, **fields: Any) -> "State":
        relations = None if links is None else Relations(links["nodes"], links["pairs"])
        if links is not None:
            vars(relations).update(links, pairs=np.ascontiguousarray(links["pairs"], np.int32))
        return cls(links=relations, **fields)
