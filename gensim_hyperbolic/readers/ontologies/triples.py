"""What the triples of SKOS, RDFS and OWL say about a hierarchy."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...core.checks import brief
from ...core.extras import import_extra
from ...core.relations import Relations
from ..origin import Origin, both_names
from .terms import GENUS, Link, Ontology, as_key, reachable

if TYPE_CHECKING:
    from rdflib import Graph

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
ISO_THES = "http://purl.org/iso25964/skos-thes#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"

_TERM_TYPES = {OWL + "Class", RDFS + "Class", SKOS + "Concept", OWL + "DeprecatedClass"}
_LABELS = (SKOS + "prefLabel", SKOS_XL + "prefLabel", RDFS + "label")
_OTHER_LABELS = (SKOS + "altLabel", SKOS + "hiddenLabel", SKOS_XL + "altLabel", SKOS_XL + "hiddenLabel")
_OBO_SYNONYMS = tuple(f"{OBO_IN_OWL}has{scope}Synonym" for scope in ("Exact", "Narrow", "Broad", "Related", ""))
_DEFINITIONS = (SKOS + "definition", OBO + "IAO_0000115")
_REPLACED_BY = (OBO + "IAO_0100001", "http://purl.org/dc/terms/isReplacedBy")
_ISO_SORTS = ("Generic", "Partitive", "Instantial")  # of broader and narrower, which files use without declaring


class _Blank(NamedTuple):
    id: str


class _Text(NamedTuple):
    language: str
    text: str


_Node = str | _Blank | _Text  # a named node is its IRI


class _Way(NamedTuple):
    """A property, read from its subject to its object or the other way."""

    kind: str
    is_turned: bool


def read_triples(graph: "Graph", origin: Origin, relations: Sequence[str], language: str | None) -> Relations:
    triples = _Triples(graph, (language or "en").lower())
    ontology = Ontology(origin)
    _add_links(ontology, triples)
    ontology.terms = {key for key, kind in triples.named_pairs(RDF + "type") if kind in _TERM_TYPES}
    ontology.dropped["imports, which are never fetched"] = len(triples.named_pairs(OWL + "imports"))

    keys = set(ontology.terms)
    for link in ontology.links:
        keys.update((link.child, link.parent))
    for key in sorted(keys):
        _describe(ontology, triples, key)
    if language:
        spoken = {label.language for key in keys for label in triples.texts(key, *_LABELS)} - {""}
        if not any(map(triples.is_chosen, spoken)):
            message = f"{both_names('language')} is {brief(language)}, but the labels are in"
            raise origin.error(f"{message} {', '.join(sorted(spoken)[:40]) or 'none'}")
    return ontology.relations(relations, is_sorted=True)  # a graph has no order of its own


class _Triples:
    """The triples of all graphs in an rdflib store, by property and then by subject."""

    def __init__(self, graph: "Graph", language: str) -> None:
        rdflib = import_extra("rdflib", "rdf")

        def plain(node: object) -> _Node:
            if isinstance(node, rdflib.URIRef):
                return str(node)
            if isinstance(node, rdflib.Literal):
                return _Text((node.language or "").lower(), " ".join(node.split()))
            return _Blank(str(node))

        self.language = language
        self.prefixes = {prefix: str(namespace) for prefix, namespace in graph.namespaces()}
        self.by_kind: dict[str, dict[_Node, list[_Node]]] = defaultdict(lambda: defaultdict(list))
        for (subject, kind, value), _ in graph.store.triples((None, None, None), None):
            self.by_kind[str(kind)][plain(subject)].append(plain(value))

    def values(self, node: _Node, *kinds: str) -> list[_Node]:
        return [value for kind in kinds if kind in self.by_kind for value in self.by_kind[kind].get(node, ())]

    def strings(self, node: _Node, *kinds: str) -> list[str]:
        """Return the values that are IRIs or text."""
        values = self.values(node, *kinds)
        iris = [value for value in values if isinstance(value, str)]
        return sorted(iris + [value.text for value in values if isinstance(value, _Text)])

    def pairs(self, kind: str) -> list[tuple[_Node, _Node]]:
        return [(subject, value) for subject, values in self.by_kind.get(kind, {}).items() for value in values]

    def named_pairs(self, kind: str) -> list[tuple[str, str]]:
        return [(one, other) for one, other in self.pairs(kind) if isinstance(one, str) and isinstance(other, str)]

    def is_chosen(self, language: str) -> bool:
        """`en` stands for `en-GB` too."""
        return f"{language}-".startswith(f"{self.language}-")

    def texts(self, node: _Node, *kinds: str) -> list[_Text]:
        """Return those in the chosen language first, then in English, without a language, and in others."""
        ranked = []
        for position, kind in enumerate(kinds):
            for value in self.values(node, kind):
                for text in (value, *self.values(value, SKOS_XL + "literalForm")):
                    if isinstance(text, _Text):
                        rank = (not self.is_chosen(text.language), not text.language.startswith("en"), text.language)
                        ranked.append((rank, position, text))
        return [text for _, _, text in sorted(ranked)]


def _add_links(ontology: Ontology, triples: _Triples) -> None:
    ontology.equal_kinds = {OWL + "equivalentClass", OWL + "sameAs"}
    turned = _find_hierarchy_kinds(ontology, triples)
    hierarchy_kinds = ontology.parent_kinds | ontology.ancestor_kinds
    links = set()
    for kind in triples.by_kind:
        for child, parent in triples.pairs(kind):
            if kind in turned or (kind == OWL + "equivalentClass" and isinstance(child, _Blank)):
                child, parent = parent, child
            if isinstance(child, str) and isinstance(parent, str):
                if not _is_declaration(kind, child, parent):
                    links.add(Link(child, kind, parent))
            elif isinstance(child, str) and kind == OWL + "intersectionOf":
                links.update(Link(child, GENUS, genus) for genus in _conjuncts(triples, child))
            elif isinstance(child, str) and kind == OWL + "equivalentClass":
                links.update(Link(child, GENUS, genus) for genus in _conjuncts(triples, parent))
            elif isinstance(child, str) and isinstance(parent, _Blank) and kind == RDFS + "subClassOf":
                found = list(_superclass_links(triples, child, parent))
                links.update(found)
                ontology.dropped["anonymous superclasses"] += not found
            elif kind in hierarchy_kinds:
                ontology.dropped["links with text or an unnamed node at one end"] += 1
    ontology.links = sorted(links)
    for kind in {link.kind for link in links}:
        ontology.relation_names[kind][:0] = _names(triples, kind)


def _is_declaration(kind: str, subject: str, value: str) -> bool:
    """Whether a triple only says what sort of thing its subject is, as `a owl:Class` does."""
    if kind == RDF + "type":
        return value.startswith((RDF, RDFS, OWL, SKOS, SKOS_XL))
    if kind == OWL + "equivalentClass":
        return OWL + "Nothing" in (subject, value)  # all classes that cannot have members are equivalent
    return kind == OWL + "imports"


def _find_hierarchy_kinds(ontology: Ontology, triples: _Triples) -> set[str]:
    """Tell the ontology which properties lead to a parent or an ancestor. Return those that point downwards."""
    special_cases = _special_cases(triples)
    turned = set()
    for usual in (RDFS + "subClassOf", SKOS + "broader", SKOS + "broaderTransitive"):
        ways = list(reachable(_Way(usual, False), special_cases))
        for kind, is_turned in ways:
            if kind in ontology.parent_kinds or kind in ontology.ancestor_kinds:
                continue
            if usual == SKOS + "broaderTransitive":
                ontology.ancestor_kinds.add(kind)
            else:
                ontology.parent_kinds.add(kind)
            if is_turned:
                turned.add(kind)
            inverse = usual.replace("broader", "narrower")
            ontology.relation_names[kind] += [*_names(triples, usual), usual, *_names(triples, inverse), inverse]
    return turned


def _special_cases(triples: _Triples) -> dict[_Way, list[_Way]]:
    """Return, for each way of reading a property, those that imply it."""
    subproperties = triples.named_pairs(RDFS + "subPropertyOf")
    for sort in _ISO_SORTS:
        subproperties += [(ISO_THES + usual + sort, SKOS + usual) for usual in ("broader", "narrower")]
    for one, other in triples.named_pairs(OWL + "equivalentProperty"):
        subproperties += [(one, other), (other, one)]
    inverses = triples.named_pairs(OWL + "inverseOf")
    inverses += [(SKOS + "narrower" + ending, SKOS + "broader" + ending) for ending in ("", "Transitive")]

    special_cases = defaultdict(list)
    for is_turned in (False, True):
        for special, general in sorted(subproperties):
            special_cases[_Way(general, is_turned)].append(_Way(special, is_turned))
        for one, other in sorted(inverses):
            special_cases[_Way(one, is_turned)].append(_Way(other, not is_turned))
            special_cases[_Way(other, is_turned)].append(_Way(one, not is_turned))
    return special_cases


def _superclass_links(triples: _Triples, child: str, superclass: _Blank) -> Iterator[Link]:
    """An unnamed superclass may be an intersection, or `part_of some X`, or `part_of min 1 X`."""
    for genus in _conjuncts(triples, superclass):
        yield Link(child, GENUS, genus)
    parents = triples.values(superclass, OWL + "someValuesFrom")
    counts = triples.strings(superclass, OWL + "qualifiedCardinality", OWL + "minQualifiedCardinality")
    if counts and "0" not in counts:
        parents = triples.values(superclass, OWL + "onClass")
    for kind in triples.strings(superclass, OWL + "onProperty"):
        yield from (Link(child, kind, parent) for parent in parents if isinstance(parent, str))


def _conjuncts(triples: _Triples, node: _Node) -> Iterator[str]:
    """Yield the named classes in an intersection, and in those within it."""
    pending = triples.values(node, OWL + "intersectionOf")
    seen = set()
    while pending:
        cell = pending.pop()
        if cell in seen:
            continue
        seen.add(cell)
        pending += triples.values(cell, RDF + "rest")
        for member in triples.values(cell, RDF + "first"):
            if isinstance(member, str):
                yield member
            else:
                pending += triples.values(member, OWL + "intersectionOf")


def _names(triples: _Triples, kind: str) -> list[str]:
    """Return what a user may call a property, the most readable first."""
    names = [label.text for label in triples.texts(kind, *_LABELS)]
    names += triples.strings(kind, OBO_IN_OWL + "shorthand", OBO_IN_OWL + "id")
    local = re.split("[#/:]", kind)[-1]
    names.append(local)
    names += [f"{prefix}:{local}" for prefix, namespace in triples.prefixes.items() if namespace + local == kind]
    return [name for name in names if name]


def _describe(ontology: Ontology, triples: _Triples, key: str) -> None:
    is_flagged = any(flag.lower() in ("true", "1") for flag in triples.strings(key, OWL + "deprecated"))
    classes = triples.values(key, RDF + "type", RDFS + "subClassOf")
    if is_flagged or OWL + "DeprecatedClass" in classes or OBO_IN_OWL + "ObsoleteClass" in classes:
        ontology.obsolete.add(key)

    label = next(iter(triples.texts(key, *_LABELS)), _Text("", ""))
    ontology.labels[key] = label.text
    synonyms = triples.texts(key, *_OTHER_LABELS) + triples.texts(key, *_OBO_SYNONYMS)
    kept = [text for language, text in synonyms if language in ("", label.language) or triples.is_chosen(language)]
    ontology.synonyms[key] = list(dict.fromkeys(kept))
    definitions = triples.texts(key, *_DEFINITIONS) or triples.texts(key, RDFS + "comment")
    if definitions:
        ontology.definitions[key] = definitions[0].text
    ontology.alt_ids[key] = triples.strings(key, OBO_IN_OWL + "hasAlternativeId")
    for new in triples.strings(key, *_REPLACED_BY):
        ontology.replacements[key].append(as_key(new, key))
    ontology.to_consider[key] = [as_key(other, key) for other in triples.strings(key, OBO_IN_OWL + "consider")]
