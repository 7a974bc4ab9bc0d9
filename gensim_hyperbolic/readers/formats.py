"""Tells a file's format from its extension and its first lines."""

import re

from .containers.path_lines import has_path_lines
from .graphs import GML_START
from .ncbi import NODE
from .origin import Options
from .text import TextFile

DOCUMENTS = ("json", "jsonl", "yaml")
SHAPE_FORMATS = ("adjacency", "parents", "outline", "obographs", "jsonld")  # which leave the container open
FORMATS = (
    *("table", "xlsx", "ods", "parquet", *DOCUMENTS, "paths", *SHAPE_FORMATS),
    *("obo", "turtle", "rdfxml", "newick", "ncbi", "gml", "graphml"),
)

_BY_SIGNATURE = {b"PK\x03\x04": "xlsx", b"PAR1\x15": "parquet"}
_TABLE_EXTENSIONS = (".tsv", ".csv", ".tab")
_BY_EXTENSION = {
    ".obo": "obo",
    ".gml": "gml",
    **dict.fromkeys((".ttl", ".nt", ".n3"), "turtle"),
    **dict.fromkeys((".newick", ".nwk", ".nw", ".nhx"), "newick"),
}
_JSON = re.compile(r'\{\s*"|\[\s*[\[{]\s*["\d]')
_JSON_LINES = re.compile(r"(\{.*\}|\[.*\]) *\r?\n\s*[\[{]")
_XML = re.compile(r"<(\?xml|!--|!DOCTYPE|[\w:]+\s+(xmlns|xml:)|([\w:]+)[^>]*>\s*<\w+[^>]*>[^\t]*</)", re.IGNORECASE)
_TURTLE = re.compile(r"(@prefix|@base|prefix|base)\s+(\S*:\s*)?<|<[^\s>]*>\s+(a\s|<[^\s>]*>\s+[<\"_])", re.IGNORECASE)
_OBO = re.compile(r"\A(format-version|data-version):|^\[(Term|Typedef)\]\s*$", re.MULTILINE)
_NEWICK = re.compile(r"(\[[^\]]*\]\s*)*\(")
_UNREAD = {
    r"(?i)<(!DOCTYPE\s+)?html": "a web page; download the file itself",
    r"(?i)#NEXUS": "NEXUS; export the tree as Newick",
    r"(Prefix|Ontology)(\(|: )": "OWL in functional or Manchester syntax; save it as RDF/XML or Turtle",
}


def file_format(text: TextFile, options: Options) -> str:
    """Return the container's format. Options that choose columns make a table of any lines."""
    asked = options.get("format")
    for signature, format in _BY_SIGNATURE.items():
        if text.first_bytes.startswith(signature) and asked in (None, "table", "adjacency", "parents"):
            return format
    if asked is not None and asked not in SHAPE_FORMATS:
        return str(asked)
    document = _document_format(text)
    if document:
        return document
    if asked is not None:
        return {"outline": "outline", "obographs": "json", "jsonld": "json"}.get(asked, "table")

    has_columns = bool(options.keys() & {"child", "parent", "levels", "path", "code", "children", "where"})
    if NODE.match("\n" + text.head.lstrip()) and not has_columns:
        return "ncbi"
    _refuse_unread(text)
    syntax = None if text.extension in _TABLE_EXTENSIONS else _syntax(text)
    if syntax:
        return syntax
    return "paths" if not has_columns and has_path_lines(text) else "table"


def _first_line(text: TextFile) -> str:
    return text.head.lstrip().partition("\n")[0]


def _document_format(text: TextFile) -> str | None:
    if text.extension in (".yaml", ".yml"):
        return "yaml"
    head = text.head.lstrip()
    is_named_lines = text.extension in (".jsonl", ".ndjson")
    is_named = is_named_lines or text.extension in (".json", ".jsonld")
    looks_like_json = _JSON.match(head) and "\t" not in _first_line(text)
    if not looks_like_json and not (is_named and head.startswith(("{", "[", "/", "`"))):
        return None
    return "jsonl" if _JSON_LINES.match(head) or (is_named_lines and head.startswith("{")) else "json"


def _refuse_unread(text: TextFile) -> None:
    first_line = _first_line(text)
    for pattern, advice in _UNREAD.items():
        if re.match(pattern, first_line) and "\t" not in first_line:
            raise text.error(f"this looks like {advice}; if it is a table, set format='table' (--format)")


def _syntax(text: TextFile) -> str | None:
    """Return the format of a file that has a syntax of its own."""
    content = re.sub(r"\A(?:[#!][^\r\n]*\s*)*", "", text.head.lstrip())
    if _XML.match(content):
        return "graphml" if "<graphml" in content else "rdfxml"
    if text.extension in _BY_EXTENSION:
        return _BY_EXTENSION[text.extension]
    if GML_START.search(content) and re.search(r"\bnode\s*\[", content):
        return "gml"
    if _TURTLE.match(content):
        return "turtle"
    if _OBO.search(content):
        return "obo"
    if text.extension in (".owl", ".rdf", ".rdfs", ".xml"):
        return "rdfxml"
    if _NEWICK.match(content) and (text.extension in (".tre", ".tree", ".treefile") or _is_one_tree(content)):
        return "newick"
    return None


def _is_one_tree(content: str) -> bool:
    """Not a table whose first key starts with a bracket: its first line is left open, or is all there is."""
    first_line, _, rest = content.strip().partition("\n")
    is_open = first_line.count("(") > first_line.count(")") or "(" not in first_line
    return "\t" not in first_line and (is_open or first_line.rstrip().endswith(";") or not rest)
