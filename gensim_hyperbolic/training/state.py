"""The one record of what a model was given and has learnt. All else is derived from it and from the arguments."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..core.adjacency import Adjacency
from ..core.aliases import BoolArray, FloatArray, IntArray
from ..core.graph import Graph
from ..core.keys import Key
from ..core.relations import Relations
from ..keyedvectors import PoincareKeyedVectors
from ..keyedvectors.known_links import KnownLinks

Number = TypeVar("Number", bound=np.generic)
_LINK_FIELDS = ("nodes", "pairs", "weights", "lengths", "definitions")  # the names are saved with `kv`
_SCORED_AT_ONCE = 1 << 15  # pairs; this bounds the memory for the copies of their points
_FIT_PREFIX = "trained_"  # a saved file has a field for each measure of fit, such as trained_map


@dataclass
class State:
    """Arrays have a row for each of `links.nodes`. The names of the fields are those in saved files."""

    kv: PoincareKeyedVectors  # keys, labels, points and calibration
    links: Relations | None = None  # as given; a model of text has none
    frozen: BoolArray = field(default_factory=lambda: np.zeros(0, bool))
    # What a trainer keeps for its next run. An array of integers is taken to hold nodes.
    optimiser: dict[str, NDArray[np.number]] = field(default_factory=dict)
    epochs: int = 0  # on the schedule, which starts again for the new nodes of a frozen model
    passes: int = 0  # each has a seed of its own
    burnt_in: bool = False
    losses: list[float] = field(default_factory=list)
    # The fit after the last full training, by the name of its measure. The first update after that finds it.
    trained_fit: dict[str, float] = field(default_factory=dict)
    # The nodes that updates have added or moved since then. It is empty before the first.
    relinked: BoolArray = field(default_factory=lambda: np.zeros(0, bool))

    @property
    def nodes(self) -> list[Key]:
        if self.links is None:
            return []
        return self.links.nodes

    def required_links(self) -> Relations:
        if self.links is None:
            raise ValueError("the model has no pairs, as train_data was removed; set it to train or to ask about them")
        return self.links

    def rows(self) -> IntArray:
        """Return the row of each node in `kv`, which users may have sorted or added to."""
        if self.kv.index_to_key == self.nodes:
            return np.arange(len(self.nodes))
        return self.kv.rows_of(self.nodes)

    def points(self) -> FloatArray:
        """Return the point of each node, for reading. The array may be `kv.vectors` itself."""
        if self.kv.index_to_key == self.nodes:
            return self.kv.vectors
        return self.kv.vectors[self.rows()]

    def mark_links(self, graph: Graph) -> None:
        """Tell the vectors each node's parents."""
        if not graph.is_hierarchy:
            parents = Adjacency.empty(len(graph))
        elif graph.on_cycle.any():  # on a cycle, every link may be implied by the others
            parents = graph.given
        else:
            parents = graph.direct_links
        self.kv.links = KnownLinks(self.nodes, parents.sources, parents.targets)

    def mark_sides(self, is_second: BoolArray | None) -> None:
        """Tell the vectors which side of a two-sided network each node is on, or that there are no sides."""
        if is_second is None:
            self.kv.sides = None
            return
        sides = np.zeros(len(self.kv), np.int8)
        sides[self.rows()] = 1 + is_second
        self.kv.sides = sides

    def mark_components(self, components: IntArray) -> None:
        """Tell the vectors which connected part of the graph each node is in, counting from 0."""
        if not components.any():
            self.kv.components = None
            return
        by_row = np.zeros(len(self.kv), np.int32)
        by_row[self.rows()] = 1 + components
        self.kv.components = by_row

    def mark_evidence_nodes(self) -> None:
        """Tell the vectors which node of their evidence each key is."""
        by_row = np.zeros(len(self.kv), np.int32)
        by_row[self.rows()] = 1 + np.arange(len(self.nodes))
        self.kv.evidence_nodes = by_row

    def link_scorer(self) -> Callable[[IntArray, IntArray], FloatArray]:
        """Return a function that gives `is_a` for pairs of nodes, or raise if the vectors have no probabilities."""
        self.kv.required_calibration()
        rows = self.rows()

        def score(children: IntArray, parents: IntArray) -> FloatArray:
            scores = np.empty(len(children))
            for start in range(0, len(children), _SCORED_AT_ONCE):
                block = slice(start, start + _SCORED_AT_ONCE)
                scores[block] = self.kv.is_a_by_row(rows[children[block]], rows[parents[block]])
            return scores

        return score

    def reindexed(self, links: Relations | None, old_of: IntArray | None = None) -> "State":
        """Return the state for other links, with the same `kv`. A new node's rows are blank.

        Rows follow their keys, unless `old_of` gives the old number of each new node, or -1.
        """
        if old_of is None:
            old_of = old_numbers(self.nodes, [] if links is None else links.nodes)
        if np.array_equal(old_of, np.arange(len(self.nodes))):
            return replace(self, links=links, optimiser=dict(self.optimiser))
        optimiser = {}
        for name, values in self.optimiser.items():
            if values.dtype.kind == "i":
                optimiser[name] = _carried_nodes(values, old_of)
            else:
                optimiser[name] = carried_rows(values, old_of)
        frozen = carried_rows(self.frozen, old_of)
        relinked = carried_rows(self.relinked, old_of)
        return replace(self, links=links, frozen=frozen, relinked=relinked, optimiser=optimiser)

    def to_fields(self) -> dict[str, Any]:
        """Return the plain data that a saved file holds."""
        fields = dict(vars(self))
        if self.links is not None:
            fields["links"] = {name: getattr(self.links, name) for name in _LINK_FIELDS}
        for measure, fit in fields.pop("trained_fit").items():
            fields[_FIT_PREFIX + measure] = fit
        return fields

    @classmethod
    def from_fields(cls, links: dict[str, Any] | None, **fields: Any) -> "State":
        """Undo `to_fields`."""
        trained_fit = {}
        for name in [name for name in fields if name.startswith(_FIT_PREFIX)]:
            fit = fields.pop(name)
            if fit is not None:
                trained_fit[name.removeprefix(_FIT_PREFIX)] = fit
        state = cls(trained_fit=trained_fit, **fields)
        if links is not None:
            state.links = Relations(links["nodes"], links["pairs"], links["weights"])
            state.links.lengths = links.get("lengths")
            state.links.definitions = links.get("definitions", {})
        return state


def old_numbers(old_keys: list[Key], new_keys: list[Key]) -> IntArray:
    """Return the place of each new key among the old ones, or -1."""
    if new_keys[: len(old_keys)] == old_keys:  # most often keys were only added, and a comparison is quick
        return np.append(np.arange(len(old_keys)), np.full(len(new_keys) - len(old_keys), -1))
    number_of = {key: number for number, key in enumerate(old_keys)}
    return np.array([number_of.get(key, -1) for key in new_keys], np.int64)


def new_numbers(old_of: IntArray, old_count: int) -> IntArray:
    """Invert `old_of`: return the new number of each old node, or -1."""
    new_of = np.full(old_count, -1)
    is_old = old_of >= 0
    new_of[old_of[is_old]] = np.flatnonzero(is_old)
    return new_of


def carried_rows(values: NDArray[Number], old_of: IntArray) -> NDArray[Number]:
    """Return the old row of each new node, or zeros if it has none."""
    if not len(values):
        return np.zeros((len(old_of), *values.shape[1:]), values.dtype)
    rows = np.asarray(values).take(old_of, axis=0)
    rows[old_of < 0] = 0
    return rows


def _carried_nodes(old_nodes: NDArray[np.number], old_of: IntArray) -> NDArray[np.number]:
    """As `carried_rows`, for rows that list nodes. A node stands in for those that are gone, or that it lacks."""
    new_of = new_numbers(old_of, len(old_nodes)).astype(old_nodes.dtype)
    nodes = carried_rows(np.take(new_of, np.asarray(old_nodes, np.intp)), old_of)
    nodes[old_of < 0] = -1
    rows, columns = np.nonzero(nodes < 0)
    nodes[rows, columns] = rows
    return nodes
