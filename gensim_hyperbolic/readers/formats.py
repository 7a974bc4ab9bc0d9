"""Tells a file's format from its extension and its first lines."""

import re

from .containers.cells import guess_delimiter, split_line
from .graphs import GML_START
from .ncbi import NODE
from .shapes.path_lines import looks_like_paths
from .text import TextFile, is_comment

_TABLES = (".tsv", ".csv", ".tab")
_BY_EXTENSION = {
    ".obo": "obo",
    ".gml": "gml",
    **dict.fromkeys((".ttl", ".nt", ".n3"), "turtle"),
    **dict.fromkeys((".newick", ".nwk", ".nw", ".nhx"), "newick"),
}
_BY_SIGNATURE = {b"PK\x03\x04": "xlsx", b"PAR1\x15": "parquet"}
_LINES_EXTENSIONS = (".jsonl", ".ndjson")
_JSON = re.compile(r'\{\s*"|\[\s*[\[{]\s*["\d]')
_JSON_LINES = re.compile(r"(\{.*\}|\[.*\]) *\r?\n\s*[\[{]")
_XML = re.compile(r"<(\?xml|!--|!DOCTYPE|[\w:]+\s+(xmlns|xml:))", re.IGNORECASE)
_TURTLE = re.compile(r"(@prefix|@base|prefix|base)\s+(\S*:\s*)?<|<[^\s>]*>\s+(a\s|<[^\s>]*>\s+[<\"_])", re.IGNORECASE)
_OBO = re.compile(r"\A(format-version|data-version):|^\[(Term|Typedef)\]\s*$", re.MULTILINE)
_NEWICK = re.compile(r"(\[[^\]]*\]\s*)*\(")
_FEWEST_RETURNED = 6  # three edges, each both ways; a hierarchy may have a cycle or two
_UNREAD = {
    r"<(!DOCTYPE\s+)?html": "a web page; download the file itself",
    r"#NEXUS": "NEXUS; export the tree as Newick",
    r"(Prefix|Ontology)(\(|: )": "OWL in functional or Manchester syntax; save it as RDF/XML or Turtle",
}


def guess_format(text: TextFile, asked: str | None, has_columns: bool) -> str:
    """A format that names a shape leaves the container open. Chosen columns make a table of any lines."""
    found = next((format for start, format in _BY_SIGNATURE.items() if text.first_bytes.startswith(start)), None)
    if found and asked in (None, "table", "adjacency"):
        return found
    head = text.head.lstrip()
    first_line = head.partition("\n")[0]
    document = "yaml" if text.extension in (".yaml", ".yml") else None
    is_named_json = text.extension in (".json", *_LINES_EXTENSIONS) and head.startswith(("{", "[", "/", "`"))
    if not document and (is_named_json or (_JSON.match(head) and "\t" not in first_line)):
        is_lines = _JSON_LINES.match(head) or (text.extension in _LINES_EXTENSIONS and head.startswith("{"))
        document = "jsonl" if is_lines else "json"
    if asked is not None:
        containers = {
            "outline": document or "outline",
            "adjacency": document or "table",
            "obographs": document or "json",
        }
        return containers.get(asked, asked)
    if document or not head:
        return document or "table"
    if NODE.match("\n" + first_line) and not has_columns:
        return "ncbi"
    for pattern, advice in _UNREAD.items():
        if re.match(pattern, head, re.IGNORECASE) and "\t" not in first_line:
            raise text.error(f"this looks like {advice}; if it is a table, set format='table' (--format)")
    if text.extension not in _TABLES:
        content = re.sub(r"\A(?:[#!][^\r\n]*\s*)*", "", head)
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
    return "paths" if not has_columns and looks_like_paths(text) else "table"


def has_neighbour_lists(text: TextFile) -> bool:
    """Whether each line is a node and then its neighbours, who list it in turn. No hierarchy or table is like that."""
    delimiter = guess_delimiter(text.sample)
    rows = [split_line(line, delimiter) for line in text.sample if line.strip() and not is_comment(line)]
    neighbours = {row[0]: set(row[1:]) for row in rows}
    if len(neighbours) < len(rows) or len(set(map(len, rows))) < 2:
        return False
    is_returned = [
        node in neighbours[other] for node in neighbours for other in neighbours[node] & neighbours.keys() - {node}
    ]
    return len(is_returned) >= _FEWEST_RETURNED and all(is_returned)


def _is_one_tree(content: str) -> bool:
    """Not a table whose first key starts with a bracket: its first line is left open, or is all there is."""
    first_line, _, rest = content.strip().partition("\n")
    is_open = first_line.count("(") > first_line.count(")") or "(" not in first_line
    return "\t" not in first_line and (is_open or first_line.rstrip().endswith(";") or not rest)
