"""Reads networkx graphs, their edge views, and the GML and GraphML files that networkx parses."""

import io
import re
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.aliases import FloatArray
from ..core.checks import brief
from ..core.extras import import_extra
from ..core.keys import Key, is_missing
from ..core.kinds import Claim
from ..core.relations import Relations
from .headers import Choice, plain_name
from .ontologies.obo import is_obonet_graph, read_obonet_graph
from .ontologies.terms import IS_A
from .origin import Origin, both_names
from .result import assemble, measure, of_nodes
from .text import SIZE_LIMIT, TextFile

if TYPE_CHECKING:
    import networkx

GML_START = re.compile(r"^\s*graph\s*\[", re.MULTILINE)
_VIEWS = "networkx.classes.reportviews"
_IS_A_NAMES = ("isa", "subclassof", "broader", "hypernym")
_KEY = "the edge's key"  # the name under which a multigraph's key joins the edge's attributes
_GRAPH = Origin("the graph")

Edge = tuple[Key, Key, Mapping[Any, object]]  # its child, its parent and its attributes


def read_graph(
    graph: "networkx.Graph",
    label: Choice = None,
    weight: Choice = None,
    length: Choice = None,
    relations: Sequence[str] | None = None,
) -> Relations:
    """An undirected edge gives a pair each way, since neither end is the parent."""
    if is_obonet_graph(graph):
        found = read_obonet_graph(graph, _GRAPH, relations or [IS_A])
        attributes_of = {(child, parent): attributes for child, parent, attributes in graph.edges(data=True)}
        edges = [(child, parent, attributes_of.get((child, parent), {})) for child, parent in found]
    else:
        all_edges = _edges(graph)
        edges = _of_relations(all_edges, relations)
        dropped = {"links of other relations": len(all_edges) - len(edges)}
        if not graph.is_directed():
            edges += [(parent, child, attributes) for child, parent, attributes in edges if child != parent]
        found = assemble((edge[:2] for edge in edges), dropped)
        if len(graph) > len(found.nodes):
            found.dropped["nodes without edges"] = len(graph) - len(found.nodes)
        found.labels = of_nodes(found, _texts(graph, "label") or _texts(graph, "name"))
        if not graph.is_directed():
            found.claim = Claim.NETWORK

    if label is not None:
        found.labels = of_nodes(found, _texts(graph, label))
        if label != "" and not found.labels:
            raise _no_attribute("label", label)
    found.weights = _numbers(edges, "weight", weight, absent=1.0)
    found.lengths = _numbers(edges, "length", length, absent=np.nan)
    return found


def is_edge_view(source: object) -> bool:
    """Whether it is a graph's `edges`, or the result of calling that."""
    return _is_view(source, "OutEdgeView", "OutEdgeDataView")  # which all the others derive from


def read_edge_view(view: Any, relations: Sequence[str] | None = None) -> Relations:
    """Each edge gives one pair, with a weight and a length only if the view was asked for data."""
    has_keys = _is_view(view, "OutMultiEdgeView") or getattr(view, "keys", None) is True
    all_edges: list[Edge] = []
    for child, parent, *rest in view:
        attributes = {}
        if has_keys:
            attributes[_KEY] = rest.pop(0)
        if rest and isinstance(rest[0], Mapping):
            attributes.update(rest[0])
        elif rest:
            attributes["weight"] = rest[0]  # the view was asked for one attribute
        all_edges.append((child, parent, attributes))

    edges = _of_relations(all_edges, relations)
    found = assemble((edge[:2] for edge in edges), {"links of other relations": len(all_edges) - len(edges)})
    found.weights = _numbers(edges, "weight", None, absent=1.0)
    found.lengths = _numbers(edges, "length", None, absent=np.nan)
    if _is_view(view, "EdgeView", "EdgeDataView", "MultiEdgeView", "MultiEdgeDataView"):
        found.claim = Claim.NETWORK
    return found


def read_gml(
    text: TextFile,
    label: Choice = None,
    weight: Choice = None,
    length: Choice = None,
    relations: Sequence[str] | None = None,
) -> Relations:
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
    return read_graph(networkx.relabel_nodes(graph, keys), label, weight, length, relations)


def read_graphml(
    text: TextFile,
    label: Choice = None,
    weight: Choice = None,
    length: Choice = None,
    relations: Sequence[str] | None = None,
) -> Relations:
    networkx = import_extra("networkx", "networkx")
    content = io.BytesIO(text.read_bytes())
    try:
        graph = networkx.read_graphml(content)
    except Exception as error:  # its parser lets errors of many types through
        raise text.error(f"this is not valid GraphML: {brief(str(error))}") from None
    return read_graph(graph, label, weight, length, relations)


def _is_view(source: object, *names: str) -> bool:
    views = sys.modules.get(_VIEWS)
    return views is not None and any(isinstance(source, getattr(views, name)) for name in names)


def _edges(graph: "networkx.Graph") -> list[Edge]:
    if not graph.is_multigraph():
        return list(graph.edges(data=True))
    edges = graph.edges(keys=True, data=True)
    return [(child, parent, {_KEY: key, **attributes}) for child, parent, key, attributes in edges]


def _of_relations(edges: list[Edge], relations: Sequence[str] | None) -> list[Edge]:
    """Keep the edges whose key or attribute names one of the relations.

    By default these are the `is_a` edges. A graph that has none is not typed in this way, and keeps all.
    """
    texts = {value for _, _, attributes in edges for value in attributes.values() if isinstance(value, str)}
    spellings = defaultdict(set)
    for text in texts:
        spellings[plain_name(text)].add(text)
        spellings[_relation_name(text)].add(text)
    wanted = set()
    for relation in relations or [IS_A]:
        found = spellings[plain_name(relation)]
        if relations and not found:
            message = f"{both_names('relations')} asks for {brief(relation)}, but the keys and attributes of the edges"
            raise _GRAPH.error(f"{message} name only {brief(sorted(texts))}")
        wanted |= found
    if not wanted:
        return edges
    return [edge for edge in edges if any(isinstance(value, str) and value in wanted for value in edge[2].values())]


def _relation_name(text: str) -> str:
    """Return the plain name of a relation that may be written as an IRI, with one name for all that mean `is_a`."""
    name = plain_name(re.split("[#/:]", text)[-1])
    if name in _IS_A_NAMES:
        return plain_name(IS_A)
    return name


def _texts(graph: "networkx.Graph", attribute: str | int) -> dict[Key, str]:
    return {key: str(text) for key, text in graph.nodes(data=attribute) if text is not None}


def _numbers(edges: list[Edge], option: str, choice: Choice, absent: float) -> FloatArray | None:
    """Return the weights or the lengths. By default they are in the attribute of the option's own name."""
    attribute = option if choice is None else choice
    numbers = np.full(len(edges), absent)
    has_any = False
    for position, (child, parent, attributes) in enumerate(edges):
        value = attributes.get(attribute)
        if value is None or (option == "length" and is_missing(value)):
            continue
        numbers[position] = measure(Origin(f"edge {brief((child, parent))}"), option, value)
        has_any = True
    if has_any:
        return numbers
    if choice not in (None, ""):
        raise _no_attribute(option, choice)
    return None


def _no_attribute(option: str, choice: Choice) -> ValueError:
    return ValueError(f"{option}= is {brief(choice)}, but the graph has no such attribute")
