"""Reads networkx graphs, their edge views, and the GML and GraphML files that networkx parses."""

import io
import re
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.aliases import FloatArray
from ..core.checks import brief
from ..core.extras import import_extra
from ..core.kinds import Claim
from ..core.relations import Relations, from_pairs
from .headers import Choice
from .origin import Origin
from .result import assemble
from .shapes.links import measure
from .text import SIZE_LIMIT, TextFile

if TYPE_CHECKING:
    import networkx

GML_START = re.compile(r"^\s*graph\s*\[", re.MULTILINE)
_VIEWS = "networkx.classes.reportviews"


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
    if not graph.is_directed():
        relations.claim = Claim.NETWORK
    return relations


def is_edge_view(source: object) -> bool:
    """Whether it is a graph's `edges`, or the result of calling that."""
    return _is_view(source, ["OutEdgeView", "OutEdgeDataView"])  # which all the others derive from


def _is_view(source: object, names: Iterable[str]) -> bool:
    views = sys.modules.get(_VIEWS)
    return views is not None and any(isinstance(source, getattr(views, name)) for name in names)


def read_edge_view(view: Any) -> Relations:
    """Each edge gives one pair, with a weight only if the view was asked for data."""
    is_undirected = _is_view(view, ["EdgeView", "EdgeDataView", "MultiEdgeView", "MultiEdgeDataView"])
    if callable(view):
        view = view()  # without the keys of a multigraph's edges
    edges = list(view)
    relations = from_pairs(edge[:2] for edge in edges)
    data_at = 3 if getattr(view, "keys", None) is True else 2
    if edges and len(edges[0]) > data_at:
        relations.weights = _weights_in_data(edges)
    if is_undirected:
        relations.claim = Claim.NETWORK
    return relations


def _weights_in_data(edges: list[tuple[Any, ...]]) -> FloatArray | None:
    """Each edge ends with its attributes, or with the value of one."""
    weights = np.ones(len(edges))
    has_weights = False
    for position, edge in enumerate(edges):
        weight = edge[-1]
        if isinstance(weight, Mapping):
            weight = weight.get("weight")
        if weight is not None:
            weights[position] = measure(Origin(f"edge {brief(edge[:2])}"), "weight", weight)
            has_weights = True
    return weights if has_weights else None


def read_gml(text: TextFile, label: Choice = None, weight: Choice = None, length: Choice = None) -> Relations:
    """The labels are the keys, as in networkx, unless one is missing or repeats. Then the ids are."""
    networkx = import_extra("networkx", "networkx")
    # Many published files repeat an edge, which networkx allows only in a multigraph.
    content = GML_START.sub(r"\g<0> multigraph 1 ", text.read(SIZE_LIMIT), count=1)
    try:
        graph = networkx.parse_gml(content, label=None)
    except Exception as error:  # its parser lets errors of many types through
        raise text.error(f"this is not valid GML: {brief(str(error))}") from None
    keys = {node: str(name) for node, name in graph.nodes(data="label") if name not in (None, "")}
    if len(set(keys.values())) < len(graph):
        keys = {node: str(node) for node in graph}
    return read_graph(networkx.relabel_nodes(graph, keys), label, weight, length)


def read_graphml(text: TextFile, label: Choice = None, weight: Choice = None, length: Choice = None) -> Relations:
    networkx = import_extra("networkx", "networkx")
    content = io.BytesIO(text.read_bytes())
    try:
        graph = networkx.read_graphml(content)
    except Exception as error:  # its parser lets errors of many types through
        raise text.error(f"this is not valid GraphML: {brief(str(error))}") from None
    return read_graph(graph, label, weight, length)
