"""Reads DataFrames, networkx graphs, arrays and mappings, without importing the libraries they come from."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

import numpy as np

from ..core.checks import brief
from ..core.keys import Key, is_missing
from ..core.relations import Relations, from_pairs
from .columns import Choice, Choices, ColumnError, choose_columns
from .result import assemble
from .table import ROOT_ROWS

_BLOCK = 1 << 16
_SAMPLE_ROWS = 1000


def read_frame(
    frame: Any, child: Choice = None, parent: Choice = None, label: Choice = None, weight: Choice = None
) -> Relations:
    names = [str(name) for name in frame.columns]
    first_rows = frame.iloc[:_SAMPLE_ROWS]
    sample = [[str(cell) for cell in _cells(first_rows, column)] for column in range(len(names))]
    try:
        columns = choose_columns(names, list(zip(*sample, strict=True)), Choices(child, parent, label, weight))
    except ColumnError as error:
        raise ValueError(f"the DataFrame: {error}") from None
    children, parents = _cells(frame, columns.child), _cells(frame, columns.parent)
    if "" in children:
        raise ValueError(f"row {children.index('') + 1} of the DataFrame has no child")
    rows = [row for row, key in enumerate(parents) if key != ""]
    pairs = ((children[row], parents[row]) for row in rows)
    relations = assemble(pairs, {}, {ROOT_ROWS: len(frame) - len(rows)})
    if columns.label is not None:
        texts = zip(reversed(children), reversed(_cells(frame, columns.label)), strict=True)
        labels = {key: str(text) for key, text in texts if text != ""}
        relations.labels = {key: labels[key] for key in relations.nodes if key in labels}
    if columns.weight is not None:
        weights = frame.iloc[:, columns.weight].tolist()
        relations.weights = np.array([_weight(weights[row], "row", row + 1) for row in rows], np.float64)
    return relations


def _cells(frame: Any, position: int) -> list[Any]:
    """A column's values, with "" for the missing ones."""
    column = frame.iloc[:, position]
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    # One missing parent turns a column of integer ids into floats.
    return [
        "" if is_missing else int(cell) if isinstance(cell, float) and cell.is_integer() else cell
        for cell, is_missing in cells
    ]


def _weight(value: Any, kind: str, place: Any) -> float:
    try:
        weight = float(value)
    except (TypeError, ValueError, OverflowError):
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise ValueError(f"{kind} {brief(place)}: a weight must be a finite number of 0 or more, not {brief(value)}")
    return weight


def read_graph(graph: Any, label: Choice = None, weight: Choice = None) -> Relations:
    """An undirected edge gives a pair each way, since neither end is the parent."""
    edges = list(graph.edges(data="weight" if weight is None else weight))
    if not graph.is_directed():
        edges += [(parent, child, value) for child, parent, value in edges if child != parent]
    labels = {key: str(text) for key, text in graph.nodes(data="label" if label is None else label) if text is not None}
    if label is None and not labels:
        labels = {key: str(text) for key, text in graph.nodes(data="name") if text is not None}
    is_weighted = any(value is not None for _, _, value in edges)
    for option, choice, is_found in (("label", label, labels), ("weight", weight, is_weighted)):
        if choice not in (None, "") and not is_found:
            raise ValueError(f"{option}= is {brief(choice)}, but the graph has no such attribute")
    lone = sum(degree == 0 for _, degree in graph.degree)
    relations = assemble((edge[:2] for edge in edges), labels, {"nodes without edges": lone})
    if is_weighted:
        relations.weights = np.array([1.0 if edge[2] is None else _weight(edge[2], "edge", edge[:2]) for edge in edges])
    return relations


def read_array(array: np.ndarray) -> Relations:
    is_table = array.ndim == 2 and array.shape[1] == 2
    holds_pairs = array.ndim == 1 and (array.dtype == object or array.dtype.names or not array.size)
    if not is_table and not holds_pairs:
        raise ValueError(f"an array of (child, parent) pairs must have the shape (n, 2), not {array.shape}")
    return from_pairs(row for start in range(0, len(array), _BLOCK) for row in array[start : start + _BLOCK].tolist())


def read_mapping(mapping: Mapping) -> Relations:
    dropped: Counter[str] = Counter()

    def pairs() -> Iterator[tuple[Key, Key]]:
        for child, value in mapping.items():
            parents = _parents(child, value)
            dropped["keys without a parent (roots)"] += not parents
            yield from ((child, parent) for parent in parents)

    return assemble(pairs(), {}, dropped)


def _parents(child: Key, value: Any) -> list[Key]:
    if isinstance(value, Mapping):
        raise ValueError(f"{brief(child)} maps to a mapping; give each child its parent or a list of parents")
    if (isinstance(value, str) and not value) or (not isinstance(value, Iterable) and is_missing(value)):
        return []
    # Where the children are tuples, a tuple is a key too, unless it is a tuple of such keys.
    is_tuple_key = type(value) is type(child) is tuple and not all(isinstance(part, tuple) for part in value)
    if isinstance(value, str | bytes) or not isinstance(value, Iterable) or is_tuple_key:
        return [value]
    return sorted(value, key=repr) if isinstance(value, Set) else list(value)
