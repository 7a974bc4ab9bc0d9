"""Reads the objects of OBO Graphs JSON."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ...core.relations import Relations
from ..origin import Origin
from .terms import IS_A, Ontology, as_key, holds_for_all


def is_obographs(document: object) -> bool:
    graphs = document.get("graphs") if isinstance(document, Mapping) else None
    return isinstance(graphs, list) and any(isinstance(one, Mapping) and "nodes" in one for one in graphs)


def read_obographs(document: Any, origin: Origin, relations: Sequence[str] = (IS_A,)) -> Relations:
    ontology = Ontology(origin)
    try:
        for graph in [document] if "nodes" in document else document["graphs"]:
            _add_graph(ontology, graph)
        return ontology.relations(relations)
    except (AttributeError, KeyError, TypeError):
        message = "this is not OBO Graphs JSON, whose graphs have nodes with an id, and edges with sub, pred and obj"
        raise origin.error(message) from None


def _add_graph(ontology: Ontology, graph: Mapping[str, Any]) -> None:
    for node in graph.get("nodes") or ():
        key, meta = node["id"].strip(), node.get("meta") or {}
        values = _values(meta)
        if node.get("type") == "PROPERTY":
            ontology.relation_names[key] += filter(None, [node.get("lbl"), *values.get("shorthand", ())])
            continue
        ontology.terms.update([key] * (node.get("type") == "CLASS" or "lbl" in node))
        ontology.obsolete.update([key] * (meta.get("deprecated") in (True, "true")))
        ontology.labels[key] = node.get("lbl") or ""
        ontology.definitions[key] = (meta.get("definition") or {}).get("val", "")
        ontology.synonyms[key] += [synonym["val"] for synonym in meta.get("synonyms") or ()]
        ontology.alt_ids[key] += values.get("hasAlternativeId", ())
        for new in values.get("IAO_0100001", ()):  # "term replaced by"
            ontology.replacements[key].append(as_key(new, key))
    for edge in graph.get("edges") or ():
        if holds_for_all({name: given[0] for name, given in _values(edge.get("meta") or {}).items()}):
            kind = IS_A if edge["pred"].endswith("subClassOf") else edge["pred"]
            ontology.links.append((edge["sub"].strip(), kind, edge["obj"].strip()))
        else:
            ontology.dropped["links that their qualifiers limit"] += 1
    for axiom in graph.get("logicalDefinitionAxioms") or ():
        ontology.genera += [(axiom["definedClassId"], genus) for genus in axiom.get("genusIds") or ()]


def _values(meta: Mapping[str, Any]) -> dict[str, list[str]]:
    """By the last part of each property's IRI."""
    values: dict[str, list[str]] = {}
    for one in meta.get("basicPropertyValues") or ():
        values.setdefault(re.split("[#/]|^oboInOwl:", one["pred"])[-1].replace(":", "_"), []).append(one.get("val", ""))
    return values
