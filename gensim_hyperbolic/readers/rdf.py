"""Reads SKOS and OWL, in Turtle or RDF/XML, through rdflib. Neither parser fetches imports or external entities."""

import contextlib
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from xml.parsers import expat
from xml.sax import SAXParseException

from ..core.checks import brief
from ..core.extras import import_extra
from ..core.files import is_from_stream
from ..core.relations import Relations
from .links import IS_A, plain_name, unknown_relation
from .result import assemble
from .text import TextFile, is_utf8

ENTITY_LIMIT = 5000
# Relative IRIs are resolved against this, not the file's place, so that moving a file keeps its keys.
_BASE = "file:///"
_OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"


def read_turtle(text: TextFile, relations: Sequence[str] = (IS_A,)) -> Relations:
    return _Ontology(text, _parse(text, "Turtle", data=text.read(), format="turtle")).read(relations)


def read_rdf_xml(text: TextFile, relations: Sequence[str] = (IS_A,)) -> Relations:
    if not is_utf8(text.encoding):
        raise text.error("encoding= (--encoding) does not apply to RDF/XML, which declares its own")
    if re.search(r"<(\w+:)?Ontology\s[^>]*ontologyIRI|<(Prefix|Declaration|SubClassOf)\b", text.head):
        raise text.error("this is OWL/XML, not RDF/XML; save the ontology as RDF/XML or Turtle")
    _refuse_long_entities(text)
    source = import_extra("rdflib.parser", "rdf").InputSource(_BASE)
    source.setByteStream(text.stream)
    return _Ontology(text, _parse(text, "RDF/XML", source=source, format="xml")).read(relations)


def _refuse_long_entities(text: TextFile) -> None:
    """Ontologies use entities for short prefixes. rdflib takes minutes over those that multiply one another."""
    parser = expat.ParserCreate()
    lengths: dict[str, int] = {}

    def measure(name: str, is_parameter: bool, value: str | None, *_: Any) -> None:
        # An entity that is not declared yet could be of any length.
        used = re.findall(r"&(?!(?:amp|lt|gt|quot|apos);)([^#;]+);", value or "")
        lengths[name] = len(value or "") + sum(lengths.get(other, ENTITY_LIMIT) for other in used)
        if lengths[name] > ENTITY_LIMIT:
            message = f"the entity {brief(name)} expands to over {ENTITY_LIMIT:,} characters, or uses a later one"
            raise text.error(message, parser.CurrentLineNumber)

    parser.EntityDeclHandler = measure
    with contextlib.suppress(expat.ExpatError):  # rdflib reports it
        parser.Parse(text.first_bytes)


def _parse(text: TextFile, syntax: str, **source: Any) -> Any:
    graph = import_extra("rdflib", "rdf").Graph(store="SimpleMemory")
    try:
        with _without_term_logs():
            return graph.parse(publicID=_BASE, **source)
    except RecursionError:
        raise text.error(f"its brackets are nested too deeply for the {syntax} parser") from None
    except (OSError, EOFError, MemoryError):
        raise
    except Exception as error:  # rdflib reports bad input with many types, among them IndexError and AssertionError
        if is_from_stream(error):
            raise
        line, reason = _explained(error, source.get("data", ""))
        raise text.error(f"this is not valid {syntax}: {reason[:100]}", line) from None


@contextlib.contextmanager
def _without_term_logs() -> Iterator[None]:
    """rdflib logs a traceback for each ill-formed date or number, and no pair depends on those."""
    logger, keep_none = logging.getLogger("rdflib.term"), lambda record: False
    logger.addFilter(keep_none)
    try:
        yield
    finally:
        logger.removeFilter(keep_none)


def _explained(error: Exception, turtle: str) -> tuple[int | None, str]:
    """The line and the cause, without the excerpts of input that rdflib's own messages have."""
    if isinstance(error, SAXParseException):
        return error.getLineNumber(), error.getMessage()
    if found := re.match(r"at line (\d+) .*\nBad syntax \((.*)\)", str(error)):
        # rdflib counts a line again whenever it backtracks over it, but its offset is right.
        offset = getattr(error, "_i", None)
        return int(found[1]) if offset is None else turtle.count("\n", 0, offset) + 1, found[2]
    if found := re.match(r"\S*?:(\d+):\d+: (.*)", str(error)):
        return int(found[1]), found[2]
    return None, "it may be cut short, or in another syntax"


class _Ontology:
    def __init__(self, text: TextFile, graph: Any) -> None:
        self.text = text
        self.graph = graph
        self.rdflib = import_extra("rdflib", "rdf")

    def read(self, relations: Sequence[str]) -> Relations:
        owl, skos, rdfs = self.rdflib.OWL, self.rdflib.SKOS, self.rdflib.RDFS
        links = self._links()
        wanted = set().union(*(self._properties(relation, links) for relation in relations))
        stated = set().union(*(links[kind] for kind in wanted))
        dropped: Counter[str] = Counter()
        superclasses = set(self.graph.subject_objects(rdfs.subClassOf)) if rdfs.subClassOf in wanted else set()
        dropped["anonymous superclasses"] = sum(
            not self._is_named(parent) and self._restriction(parent)[0] not in wanted for _, parent in superclasses
        )
        dropped["links of unnamed nodes"] = sum(
            not self._is_named(child) or not self._is_named(parent)
            for kind in wanted & {skos.broader, skos.broaderTransitive}
            for child, parent in self.graph.subject_objects(kind)
        )
        flags = self.graph.subject_objects(owl.deprecated)
        obsolete = {node for node, value in flags if str(value).lower() in ("true", "1")}
        kept = {pair for pair in stated if obsolete.isdisjoint(pair)}
        nodes = set().union(*kept)
        declared = {node for kind in (owl.Class, rdfs.Class, skos.Concept) for node in self._instances(kind)}
        dropped["obsolete terms"] = len(obsolete & declared.union(*stated))
        dropped["links to obsolete terms"] = sum(child not in obsolete for child, _ in stated - kept)
        dropped["terms in no pair"] = len(declared - obsolete - nodes)
        dropped["imports, which are never fetched"] = len(list(self.graph.objects(None, owl.imports)))
        if not kept and len(self.graph):
            others = sorted(self._names(kind)[0] for kind in links if links[kind] and kind not in wanted)[:10]
            raise self.text.error(
                "no relations in the file; choose a property with relations= (--relation)"
                + (f", such as {', '.join(name[:40] for name in others)}" if others else "")
            )
        # A graph has no order of its own, and that of a set changes from run to run.
        pairs = sorted((str(child), str(parent)) for child, parent in kept)
        return assemble(pairs, {str(node): self._label(node) for node in nodes}, dropped)

    def _is_named(self, node: Any) -> bool:
        return isinstance(node, self.rdflib.URIRef)

    def _instances(self, kind: Any) -> list:
        return [node for node in self.graph.subjects(self.rdflib.RDF.type, kind) if self._is_named(node)]

    def _restriction(self, node: Any) -> tuple[Any, Any]:
        """The property and the class of `property some Class`, which is how OWL says part_of."""
        owl = self.rdflib.OWL
        return self.graph.value(node, owl.onProperty), self.graph.value(node, owl.someValuesFrom)

    def _links(self) -> dict[Any, set[tuple[Any, Any]]]:
        """For each property, the (child, parent) pairs of named nodes that it links."""
        skos, subclass_of = self.rdflib.SKOS, self.rdflib.RDFS.subClassOf
        inverses = {skos.narrower: skos.broader, skos.narrowerTransitive: skos.broaderTransitive}
        links = defaultdict(set)
        for child, kind, parent in self.graph:
            if kind == subclass_of and not self._is_named(parent):
                kind, parent = self._restriction(parent)
            elif kind in inverses:
                child, kind, parent = parent, inverses[kind], child
            if self._is_named(child) and self._is_named(kind) and self._is_named(parent):
                links[kind].add((child, parent))
        return links

    def _properties(self, relation: str, links: dict[Any, set]) -> set:
        name = plain_name(relation)
        if name == plain_name(IS_A):
            return {self.rdflib.RDFS.subClassOf, self.rdflib.SKOS.broader}
        present = [kind for kind in links if links[kind]]
        found = {kind for kind in present if name in map(plain_name, self._names(kind))}
        if not found:
            raise self.text.error(unknown_relation(relation, [IS_A, *(self._names(kind)[0] for kind in present)]))
        return found

    def _names(self, kind: Any) -> list[str]:
        """What a user may call a property, the most readable first."""
        tags = [self.rdflib.URIRef(_OBO_IN_OWL + tag) for tag in ("shorthand", "id")]
        given = [self._label(kind), *(str(name) for tag in tags for name in self.graph.objects(kind, tag))]
        local = re.split("[#/:]", kind)[-1]
        prefixed = [f"{prefix}:{local}" for prefix, space in self.graph.namespaces() if f"{space}{local}" == str(kind)]
        return [name for name in (*given, local, *prefixed, str(kind)) if name]

    def _label(self, node: Any) -> str:
        """English if there is any, else without a language, else in the first language by its code."""
        ranked = [
            (not (text.language or "").lower().startswith("en"), text.language or "", rank, " ".join(text.split()))
            for rank, kind in enumerate((self.rdflib.SKOS.prefLabel, self.rdflib.RDFS.label))
            for text in self.graph.objects(node, kind)
            if isinstance(text, self.rdflib.Literal)
        ]
        return min(ranked)[-1] if ranked else ""
