"""Reads networkx graphs, arrays and mappings from child to parents, without importing the libraries they come from."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..core.aliases import FloatArray
from ..core.checks import brief
from ..core.keys import Key, is_missing
from ..core.relations import Relations, from_pairs
from .headers import Choice
from .origin import Origin
from .result import assemble
from .shapes.links import measure

if TYPE_CHECKING:
    import networkx

_BLOCK = 1 << 16


def read_graph(
    graph: "networkx.Graph", label: Choice = None, weight: Choice = None, length: Choice = None
) -> Relations:
    """An undirected edge gives a pair each way, since neither end is the parent."""
    edges = list(graph.edges(data=True))
    if not graph.is_directed():
        edges += [(parent, child, attributes) for child, parent, attributes in edges if child != parent]
    labels = {key: str(text) for key, text in graph.nodes(data="label" if label is None else label) if text is not None}
    if label is None and not labels:
        labels = {key: str(text) for key, text in graph.nodes(data="name") if text is not None}

    def numbers(option: str, attribute: Choice, absent: float) -> FloatArray | None:
        given = [(edge[:2], edge[2].get(attribute)) for edge in edges]
        if all(value is None for _, value in given):
            return None
        return np.array(
            [absent if one is None else measure(Origin(f"edge {brief(ends)}"), option, one) for ends, one in given]
        )

    lone = sum(degree == 0 for _, degree in graph.degree)
    relations = assemble((edge[:2] for edge in edges), {"nodes without edges": lone}, labels=labels)
    relations.weights = numbers("weight", "weight" if weight is None else weight, 1.0)
    relations.lengths = numbers("length", length, np.nan)
    found = {
        "label": (label, labels or None),
        "weight": (weight, relations.weights),
        "length": (length, relations.lengths),
    }
    for option, (choice, values) in found.items():
        if choice not in (None, "") and values is None:
            raise ValueError(f"{option}= is {brief(choice)}, but the graph has no such attribute")
    return relations


def read_array(array: NDArray[np.generic]) -> Relations:
    is_table = array.ndim == 2 and array.shape[1] == 2
    holds_pairs = array.ndim == 1 and (array.dtype == object or array.dtype.names or not array.size)
    if not is_table and not holds_pairs:
        raise ValueError(f"an array of (child, parent) pairs must have the shape (n, 2), not {array.shape}")
    return from_pairs(row for start in range(0, len(array), _BLOCK) for row in array[start : start + _BLOCK].tolist())


def read_mapping(mapping: Mapping[Key, object]) -> Relations:
    dropped: Counter[str] = Counter()

    def pairs() -> Iterator[tuple[Key, Key]]:
        for child, value in mapping.items():
            parents = _parents(child, value)
            dropped["keys without a parent (roots)"] += not parents
            yield from ((child, parent) for parent in parents)

    return assemble(pairs(), dropped)


def _parents(child: Key, value: Any) -> list[Key]:
    if (isinstance(value, str) and not value) or (not isinstance(value, Iterable) and is_missing(value)):
        return []
    # Where the children are tuples, a tuple is a key too, unless it is a tuple of such keys.
    is_tuple_key = type(value) is type(child) is tuple and not all(isinstance(part, tuple) for part in value)
    if isinstance(value, str | bytes) or not isinstance(value, Iterable) or is_tuple_key:
        return [value]
    return sorted(value, key=repr) if isinstance(value, Set) else list(value)
