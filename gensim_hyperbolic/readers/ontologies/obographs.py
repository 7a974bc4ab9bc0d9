"""Reads the objects of OBO Graphs JSON."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ...core.relations import Relations
from ..origin import Origin
from .terms import EQUIVALENT, GENUS, IS_A, Link, Ontology, as_key, holds_for_all


def is_obographs(document: object) -> bool:
    if not isinstance(document, Mapping) or not isinstance(document.get("graphs"), list):
        return False
    return any(isinstance(member, Mapping) and "nodes" in member for member in document["graphs"])


def read_obographs(document: Any, origin: Origin, relations: Sequence[str] = (IS_A,)) -> Relations:
    ontology = Ontology(origin)
    try:
        if "nodes" in document:
            document = {"graphs": [document]}
        for graph in document["graphs"]:
            _add_graph(ontology, graph)
        return ontology.relations(relations)
    except (AttributeError, KeyError, TypeError):
        message = "this is not OBO Graphs JSON, whose graphs have nodes with an id, and edges with sub, pred and obj"
        raise origin.error(message) from None


def _add_graph(ontology: Ontology, graph: Mapping[str, Any]) -> None:
    for node in graph.get("nodes") or ():
        _add_node(ontology, node)
    for edge in graph.get("edges") or ():
        _add_edge(ontology, edge)
    for axiom in graph.get("logicalDefinitionAxioms") or ():
        ontology.links += [Link(axiom["definedClassId"], GENUS, genus) for genus in axiom.get("genusIds") or ()]
    for equals in graph.get("equivalentNodesSets") or ():
        keys = equals.get("nodeIds") or []
        ontology.links += [Link(key, EQUIVALENT, keys[0]) for key in keys[1:]]


def _add_node(ontology: Ontology, node: Mapping[str, Any]) -> None:
    key = node["id"].strip()
    meta = node.get("meta") or {}
    values = _values(meta)
    if node.get("type") == "PROPERTY":
        ontology.relation_names[key] += filter(None, [node.get("lbl"), *values["shorthand"]])
        return
    if node.get("type") == "CLASS" or "lbl" in node:
        ontology.terms.add(key)
    if meta.get("deprecated") in (True, "true"):
        ontology.obsolete.add(key)
    ontology.labels[key] = node.get("lbl") or ""
    ontology.definitions[key] = (meta.get("definition") or {}).get("val", "")
    ontology.synonyms[key] += [synonym["val"] for synonym in meta.get("synonyms") or ()]
    ontology.alt_ids[key] += values["hasAlternativeId"]
    for new in values["IAO_0100001"]:  # "term replaced by"
        ontology.replacements[key].append(as_key(new, key))
    ontology.to_consider[key] += [as_key(other, key) for other in values["consider"]]


def _add_edge(ontology: Ontology, edge: Mapping[str, Any]) -> None:
    qualifiers = {name: values[0] for name, values in _values(edge.get("meta") or {}).items()}
    if not holds_for_all(qualifiers):
        ontology.dropped["links that their qualifiers limit"] += 1
        return
    kind = edge["pred"]
    if kind.endswith("subClassOf"):
        kind = IS_A
    ontology.links.append(Link(edge["sub"].strip(), kind, edge["obj"].strip()))


def _values(meta: Mapping[str, Any]) -> dict[str, list[str]]:
    """Return the values of each property, by the last part of its IRI."""
    values = defaultdict(list)
    for entry in meta.get("basicPropertyValues") or ():
        name = re.split("[#/]|^oboInOwl:", entry["pred"])[-1].replace(":", "_")
        values[name].append(entry.get("val", ""))
    return values
