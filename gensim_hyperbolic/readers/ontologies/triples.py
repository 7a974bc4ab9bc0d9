"""What the triples of SKOS, RDFS and OWL say about a hierarchy."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ...core.checks import brief
from ...core.extras import import_extra
from ...core.relations import Relations
from ..headers import plain_name
from ..origin import Origin
from .terms import IS_A, Ontology, as_key

_SYNONYM_KINDS = ("Exact", "Narrow", "Broad", "Related", "")


class Triples:
    def __init__(self, origin: Origin, graph: Any, language: str | None) -> None:
        self.graph, self.language, self.ontology = graph, language and language.lower(), Ontology(origin)
        self.rdflib = rdflib = import_extra("rdflib", "rdf")
        self.owl, self.skos, self.rdfs = rdflib.OWL, rdflib.SKOS, rdflib.RDFS
        self.xl = rdflib.Namespace("http://www.w3.org/2008/05/skos-xl#")
        self.obo = rdflib.Namespace("http://purl.obolibrary.org/obo/")
        self.obo_in_owl = rdflib.Namespace("http://www.geneontology.org/formats/oboInOwl#")
        self.languages: set[str] = set()

    def read(self, relations: Sequence[str]) -> Relations:
        ontology, graph, owl = self.ontology, self.graph, self.owl
        kinds = (owl.Class, self.rdfs.Class, self.skos.Concept, owl.DeprecatedClass)
        ontology.terms = {str(node) for kind in kinds for node in self._having(self.rdflib.RDF.type, kind)}
        self._add_links(is_a=plain_name(IS_A) in map(plain_name, relations))
        nodes = ontology.terms.union(*((child, parent) for child, _, parent in ontology.links), *ontology.genera)
        flagged = [node for node, flag in graph.subject_objects(owl.deprecated) if str(flag).lower() in ("true", "1")]
        flagged += self._having(self.rdflib.RDF.type, owl.DeprecatedClass)
        flagged += self._having(self.rdfs.subClassOf, self.obo_in_owl.ObsoleteClass)
        ontology.obsolete = nodes.intersection(map(str, flagged))
        ontology.dropped["imports, which are never fetched"] = len(list(graph.objects(None, owl.imports)))
        for key in sorted(nodes):
            self._describe(key)
        if self.language and not any(map(self._is_chosen, self.languages)):
            message = f"language= (--language) is {brief(self.language)}, but the labels are in"
            raise ontology.origin.error(f"{message} {', '.join(sorted(filter(None, self.languages))[:40]) or 'none'}")
        found = ontology.relations(relations, is_sorted=True)  # a graph has no order of its own
        found.dropped.pop("links of other relations", None)  # every triple is one
        return found

    def _is_named(self, node: object) -> bool:
        return isinstance(node, self.rdflib.URIRef)

    def _having(self, kind: Any, value: Any) -> list[Any]:
        return list(filter(self._is_named, self.graph.subjects(kind, value)))

    def _add_links(self, is_a: bool) -> None:
        ontology, owl, skos, links = self.ontology, self.owl, self.skos, set()
        inverses = {skos.narrower: skos.broader, skos.narrowerTransitive: skos.broaderTransitive}
        for child, kind, parent in self.graph:
            if kind in inverses or (kind == owl.equivalentClass and not self._is_named(child)):
                child, kind, parent = parent, inverses.get(kind, kind), child
            if kind in (owl.equivalentClass, owl.intersectionOf, self.rdfs.subClassOf) and self._is_named(child):
                genera = self._conjuncts(child if kind == owl.intersectionOf else parent)
                is_defining = kind == owl.intersectionOf or not self._is_named(parent)
                ontology.genera += [(str(child), str(genus)) for genus in genera if is_defining]
            if kind == self.rdfs.subClassOf and not self._is_named(parent):
                ontology.dropped["anonymous superclasses"] += is_a
                kind, parent = self._restriction(parent)
            if self._is_named(child) and self._is_named(kind) and self._is_named(parent):
                links.add((child, kind, parent))
            elif kind in (skos.broader, skos.broaderTransitive):
                ontology.dropped["links of unnamed nodes"] += 1
        ontology.genera.sort()
        ontology.links = [(str(child), str(kind), str(parent)) for child, kind, parent in links]
        usual = (self.rdfs.subClassOf, skos.broader)
        ontology.links += [(str(child), IS_A, str(parent)) for child, kind, parent in links if kind in usual]
        turned = {kind: inverse for inverse, kind in inverses.items()}
        for kind in {kind for _, kind, _ in links}:
            ontology.relation_names[str(kind)] = self._names(kind) + (
                self._names(turned[kind]) if kind in turned else []
            )

    def _conjuncts(self, node: Any) -> Iterator[Any]:
        """The named classes in an intersection, and in those within it."""
        pending, seen = list(self.graph.objects(node, self.owl.intersectionOf)), set()
        while pending:
            if (cell := pending.pop()) is not None and cell not in seen:
                seen.add(cell)
                member, rest = (self.graph.value(cell, part) for part in (self.rdflib.RDF.first, self.rdflib.RDF.rest))
                if self._is_named(member):
                    yield member
                elif member is not None:
                    pending += self.graph.objects(member, self.owl.intersectionOf)
                pending.append(rest)

    def _restriction(self, node: Any) -> tuple[Any, Any]:
        """The property and the class of `property some Class`, which is how OWL says part_of, or of `min 1`."""
        value, owl = self.graph.value, self.owl
        least = value(node, owl.qualifiedCardinality) or value(node, owl.minQualifiedCardinality)
        return value(node, owl.onProperty), value(
            node, owl.onClass if least and str(least) != "0" else owl.someValuesFrom
        )

    def _names(self, kind: Any) -> list[str]:
        """What a user may call a property, the most readable first."""
        given = [text for _, text in self._texts(kind, self.skos.prefLabel, self.rdfs.label)]
        given += [str(name) for tag in ("shorthand", "id") for name in self.graph.objects(kind, self.obo_in_owl[tag])]
        local = re.split("[#/:]", kind)[-1]
        prefixed = [f"{prefix}:{local}" for prefix, space in self.graph.namespaces() if f"{space}{local}" == str(kind)]
        return [name for name in (*given, local, *prefixed) if name]

    def _is_chosen(self, tag: str) -> bool:
        """`en` stands for `en-GB` too."""
        return f"{tag}-".startswith(f"{self.language or 'en'}-")

    def _texts(self, node: Any, *kinds: Any) -> list[tuple[str, str]]:
        """(language, text): in the chosen language first, then in English, without a language, and in others."""
        ranked = []
        for rank, kind in enumerate(kinds):
            for value in self.graph.objects(node, kind):
                is_text = isinstance(value, self.rdflib.Literal)
                for text in [value] if is_text else self.graph.objects(value, self.xl.literalForm):
                    tag = (getattr(text, "language", None) or "").lower()
                    ranked.append(
                        (not self._is_chosen(tag), not tag.startswith("en"), tag, rank, " ".join(text.split()))
                    )
        return [(tag, text) for _, _, tag, _, text in sorted(ranked)]

    def _describe(self, key: str) -> None:
        ontology, skos, xl, node = self.ontology, self.skos, self.xl, self.rdflib.URIRef(key)
        labels = self._texts(node, skos.prefLabel, xl.prefLabel, self.rdfs.label)
        self.languages.update(tag for tag, _ in labels)
        spoken, ontology.labels[key] = labels[0] if labels else ("", "")
        others = self._texts(node, skos.altLabel, skos.hiddenLabel, xl.altLabel, xl.hiddenLabel)
        others += self._texts(node, *(self.obo_in_owl[f"has{kind}Synonym"] for kind in _SYNONYM_KINDS))
        kept = (text for tag, text in others if tag in ("", spoken) or self._is_chosen(tag))
        ontology.synonyms[key] = list(dict.fromkeys(kept))
        # IAO_0000115 is "definition", and IAO_0100001 "term replaced by".
        told = self._texts(node, skos.definition, self.obo.IAO_0000115) or self._texts(node, self.rdfs.comment)
        ontology.definitions[key] = told[0][1] if told else ""
        ontology.alt_ids[key] = sorted(map(str, self.graph.objects(node, self.obo_in_owl.hasAlternativeId)))
        for kind in (self.obo.IAO_0100001, self.rdflib.DCTERMS.isReplacedBy):
            for new in sorted(map(str, self.graph.objects(node, kind))):
                ontology.replacements[key].append(as_key(new, key))
