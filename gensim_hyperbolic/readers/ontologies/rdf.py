"""Parses Turtle, RDF/XML and JSON-LD through rdflib. No import, external entity or remote context is fetched."""

import contextlib
import io
import json
import logging
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any
from xml.parsers import expat
from xml.sax import SAXParseException

from ...core.checks import brief
from ...core.extras import import_extra
from ...core.relations import Relations
from ..origin import Origin, both_names
from ..text import SIZE_LIMIT, TextFile, is_utf8
from .terms import IS_A
from .triples import RDF, read_triples

if TYPE_CHECKING:
    from rdflib import Graph

ENTITY_LIMIT = 5000
# Relative IRIs are resolved against this, not the file's place, so that moving a file keeps its keys.
_BASE = "file:///"
_BLOCK = 1 << 16
_LOOKED_AT = 1000  # objects that are enough to tell JSON-LD from other JSON
_OWL_XML = re.compile(r"<(\w+:)?Ontology\s[^>]*ontologyIRI|<(Prefix|Declaration|SubClassOf)\b")


def read_turtle(text: TextFile, relations: Sequence[str] = (IS_A,), language: str | None = None) -> Relations:
    graph = _parse(text, "Turtle", format="turtle", data=text.read(SIZE_LIMIT))
    return read_triples(graph, text, relations, language)


def read_rdf_xml(text: TextFile, relations: Sequence[str] = (IS_A,), language: str | None = None) -> Relations:
    if not is_utf8(text.encoding):
        raise text.error(f"{both_names('encoding')} does not apply to RDF/XML, which declares its own")
    if _OWL_XML.search(text.head):
        raise text.error("this is OWL/XML, not RDF/XML; save the ontology as RDF/XML or Turtle")
    content = text.read_bytes()
    _check_xml_start(text, content)
    graph = _parse(text, "RDF/XML", format="xml", source=io.BytesIO(content))
    return read_triples(graph, text, relations, language)


def is_json_ld(document: object) -> bool:
    """Whether objects have a context or a graph, or else are expanded, so that their properties are IRIs."""
    if not isinstance(document, list | tuple):
        document = [document]
    for node in document[:_LOOKED_AT]:
        if not isinstance(node, Mapping):
            return False
        if "@context" in node or "@graph" in node:
            return True
        if "@id" in node and any(name == "@reverse" or "://" in str(name) for name in node):
            return True
    return False


def read_json_ld(
    document: object, origin: Origin, relations: Sequence[str] = (IS_A,), language: str | None = None
) -> Relations:
    try:
        content = json.dumps(document, default=dict)
    except (TypeError, ValueError, RecursionError):
        raise origin.error("JSON-LD may hold only text, numbers, lists and dicts, and none may hold itself") from None
    objects = []

    def collect(node: dict[str, object]) -> dict[str, object]:
        objects.append(node)
        if "@version" in node:
            node["@version"] = 1.1  # the only one there is, but the numbers of a file are loaded as text
        return node

    content = json.dumps(json.loads(content, object_hook=collect))
    _refuse_remote_contexts(origin, objects)
    _refuse_spaces_in_ids(origin, objects)
    graph = _parse(origin, "JSON-LD", format="json-ld", data=content)
    return read_triples(graph, origin, relations, language)


def _refuse_remote_contexts(origin: Origin, objects: list[dict[str, object]]) -> None:
    for context in _texts_under(objects, {"@context", "@import"}):
        address = context.partition("?")[0].rpartition("@")[2]  # without a token or a password
        raise origin.error(
            f"its JSON-LD context {brief(address)} is in another document, which is never fetched; put that "
            "document's context in place of the address, or save the file as expanded JSON-LD or as Turtle"
        )


def _refuse_spaces_in_ids(origin: Origin, objects: list[dict[str, object]]) -> None:
    """rdflib skips a node with such an id, and leads a link to it elsewhere."""
    id_fields = {"@id"}
    for node in objects:
        for name, meaning in node.items():
            is_alias = meaning == "@id" and not name.startswith("@")
            is_link = isinstance(meaning, dict) and meaning.get("@type") == "@id"
            if is_alias or is_link:
                id_fields.add(name)
    for key in _texts_under(objects, id_fields):
        if " " in key:
            raise origin.error(f"the id {brief(key)} is no IRI, as it has a space; write %20 in its place")


def _texts_under(objects: list[dict[str, object]], fields: set[str]) -> Iterator[str]:
    """Yield the texts that these fields hold, alone or in lists."""
    values = [value for node in objects for name, value in node.items() if name in fields]
    for value in values:
        if isinstance(value, list):
            values += value
        elif isinstance(value, str):
            yield value


def _check_xml_start(text: TextFile, content: bytes) -> None:
    """Refuse XML that is not RDF, and entities that multiply one another, over which rdflib takes minutes."""
    parser = expat.ParserCreate(namespace_separator=" ")
    lengths: dict[str, int] = {}
    namespaces = set()
    elements = []

    def measure(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        # An entity that is not declared yet could be of any length.
        used = re.findall(r"&(?!(?:amp|lt|gt|quot|apos);)([^#;]+);", value or "")
        lengths[name] = len(value or "") + sum(lengths.get(other, ENTITY_LIMIT) for other in used)
        if lengths[name] > ENTITY_LIMIT:
            message = f"the entity {brief(name)} expands to over {ENTITY_LIMIT:,} characters, or uses a later one"
            raise text.error(message, parser.CurrentLineNumber)

    parser.EntityDeclHandler = measure
    parser.StartNamespaceDeclHandler = lambda _, namespace: namespaces.add(namespace)
    parser.StartElementHandler = lambda name, _: elements.append(name)
    with contextlib.suppress(expat.ExpatError, LookupError):  # rdflib reports bad XML and unknown encodings
        for start in range(0, len(content), _BLOCK):
            parser.Parse(content[start : start + _BLOCK])
            if elements:
                break
    if elements and RDF not in namespaces:
        raise text.error(
            "this is XML, but not RDF/XML or GraphML, and other XML is not read; export it as CSV or JSON, or parse "
            "it with xml.etree.ElementTree and pass the (child, parent) pairs"
        )


def _parse(origin: Origin, syntax: str, **source: Any) -> "Graph":
    rdflib = import_extra("rdflib", "rdf")
    graph = rdflib.Graph(store="SimpleMemory")
    if syntax == "JSON-LD":
        graph = rdflib.Graph()  # a slower store, which can hold named graphs
    try:
        with _quiet_rdflib():
            return graph.parse(publicID=_BASE, **source)
    except RecursionError:
        raise origin.error(f"its brackets are nested too deeply for the {syntax} parser") from None
    except MemoryError:
        raise
    except Exception as error:  # rdflib reports bad input with many types, among them IndexError and AssertionError
        line, reason = _explained(error, source.get("data", ""))
        raise origin.error(f"this is not valid {syntax}: {reason[:100]}", line) from None


@contextlib.contextmanager
def _quiet_rdflib() -> Iterator[None]:
    """rdflib logs a traceback for each ill-formed date, number or IRI, and warns of its own use of its old classes."""

    def keep_none(record: logging.LogRecord) -> bool:
        return False

    logger = logging.getLogger("rdflib.term")
    logger.addFilter(keep_none)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="rdflib")
            yield
    finally:
        logger.removeFilter(keep_none)


def _explained(error: Exception, turtle: str) -> tuple[int | None, str]:
    """Return the line and the cause, without the excerpts of input that rdflib's own messages have."""
    if isinstance(error, SAXParseException):
        return error.getLineNumber(), error.getMessage()
    in_turtle = re.match(r"at line \d+ .*\nBad syntax \((.*)\)", str(error))
    if in_turtle:
        # rdflib counts a line again whenever it backtracks over it, but its offset is right.
        _, _, _, offset, _ = error.args
        return turtle.count("\n", 0, offset) + 1, in_turtle[1]
    in_xml = re.match(r"\S*?:(\d+):\d+: (.*)", str(error))
    if in_xml:
        return int(in_xml[1]), in_xml[2]
    return None, "it may be cut short, or in another syntax"
