"""Parses Turtle and RDF/XML through rdflib. Neither parser fetches imports or external entities."""

import contextlib
import io
import logging
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any
from xml.parsers import expat
from xml.sax import SAXParseException

from ...core.checks import brief
from ...core.extras import import_extra
from ...core.relations import Relations
from ..text import TextFile, is_utf8
from .terms import IS_A
from .triples import Triples

if TYPE_CHECKING:
    from rdflib import Graph

ENTITY_LIMIT = 5000
# Relative IRIs are resolved against this, not the file's place, so that moving a file keeps its keys.
_BASE = "file:///"


def read_turtle(text: TextFile, relations: Sequence[str] = (IS_A,), language: str | None = None) -> Relations:
    with _without_term_logs():
        return Triples(text, _parse(text, "Turtle", data=text.read(), format="turtle"), language).read(relations)


def read_rdf_xml(text: TextFile, relations: Sequence[str] = (IS_A,), language: str | None = None) -> Relations:
    if not is_utf8(text.encoding):
        raise text.error("encoding= (--encoding) does not apply to RDF/XML, which declares its own")
    if re.search(r"<(\w+:)?Ontology\s[^>]*ontologyIRI|<(Prefix|Declaration|SubClassOf)\b", text.head):
        raise text.error("this is OWL/XML, not RDF/XML; save the ontology as RDF/XML or Turtle")
    _refuse_long_entities(text)
    source = import_extra("rdflib.parser", "rdf").InputSource(_BASE)
    # The file is read first, so that a broken stream is not taken for bad RDF.
    source.setByteStream(io.BytesIO(text.stream.read()))
    with _without_term_logs():
        return Triples(text, _parse(text, "RDF/XML", source=source, format="xml"), language).read(relations)


def _refuse_long_entities(text: TextFile) -> None:
    """Ontologies use entities for short prefixes. rdflib takes minutes over those that multiply one another."""
    parser = expat.ParserCreate()
    lengths: dict[str, int] = {}

    def measure(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        # An entity that is not declared yet could be of any length.
        used = re.findall(r"&(?!(?:amp|lt|gt|quot|apos);)([^#;]+);", value or "")
        lengths[name] = len(value or "") + sum(lengths.get(other, ENTITY_LIMIT) for other in used)
        if lengths[name] > ENTITY_LIMIT:
            message = f"the entity {brief(name)} expands to over {ENTITY_LIMIT:,} characters, or uses a later one"
            raise text.error(message, parser.CurrentLineNumber)

    parser.EntityDeclHandler = measure
    with contextlib.suppress(expat.ExpatError):  # rdflib reports it
        parser.Parse(text.first_bytes)


def _parse(text: TextFile, syntax: str, **source: Any) -> "Graph":
    graph = import_extra("rdflib", "rdf").Graph(store="SimpleMemory")
    try:
        return graph.parse(publicID=_BASE, **source)
    except RecursionError:
        raise text.error(f"its brackets are nested too deeply for the {syntax} parser") from None
    except (OSError, EOFError, MemoryError):
        raise
    except Exception as error:  # rdflib reports bad input with many types, among them IndexError and AssertionError
        line, reason = _explained(error, source.get("data", ""))
        raise text.error(f"this is not valid {syntax}: {reason[:100]}", line) from None


@contextlib.contextmanager
def _without_term_logs() -> Iterator[None]:
    """rdflib logs a traceback for each ill-formed date, number or IRI, and no pair depends on those."""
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
