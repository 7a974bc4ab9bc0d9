"""Tells a file's format from its extension and its first lines."""

import re

from .paths import looks_like_paths
from .text import TextFile

_TABLES = (".tsv", ".csv", ".tab")
_BY_EXTENSION = {
    ".obo": "obo",
    **dict.fromkeys((".ttl", ".nt", ".n3"), "turtle"),
    **dict.fromkeys((".newick", ".nwk", ".nw", ".nhx"), "newick"),
}
_XML = re.compile(r"<(\?xml|!--|!DOCTYPE|[\w:]+\s+(xmlns|xml:))", re.IGNORECASE)
_TURTLE = re.compile(r"(@prefix|@base|prefix|base)\s+(\S*:\s*)?<|<[^\s>]*>\s+(a\s|<[^\s>]*>\s+[<\"_])", re.IGNORECASE)
_OBO = re.compile(r"\A(format-version|data-version):|^\[(Term|Typedef)\]\s*$", re.MULTILINE)
_NEWICK = re.compile(r"(\[[^\]]*\]\s*)*\(")
_UNREAD = {
    r"<(!DOCTYPE\s+)?html": "a web page; download the file itself",
    r"#NEXUS": "NEXUS; export the tree as Newick",
    r"(Prefix|Ontology)(\(|: )": "OWL in functional or Manchester syntax; save it as RDF/XML or Turtle",
    r"(\{\s*\"|\[\s*[\[{]\s*[\"\d])": "JSON; load it in Python and pass its pairs, or export it as CSV",
}


def guess_format(text: TextFile) -> str:
    head = text.head.lstrip()
    if not head:
        return "table"
    first_line = head.partition("\n")[0]
    for pattern, advice in _UNREAD.items():
        if re.match(pattern, head, re.IGNORECASE) and "\t" not in first_line:
            raise text.error(f"this looks like {advice}; if it is a table, set format='table' (--format)")
    if text.extension not in _TABLES:
        content = re.sub(r"\A(?:[#!][^\r\n]*\s*)*", "", head)
        if _XML.match(content):
            return "rdfxml"
        if text.extension in _BY_EXTENSION:
            return _BY_EXTENSION[text.extension]
        if _TURTLE.match(content):
            return "turtle"
        if _OBO.search(content):
            return "obo"
        if text.extension in (".owl", ".rdf", ".rdfs", ".xml"):
            return "rdfxml"
        if _NEWICK.match(content) and (text.extension in (".tre", ".tree", ".treefile") or _is_one_tree(content)):
            return "newick"
    return "paths" if looks_like_paths(text) else "table"


def _is_one_tree(content: str) -> bool:
    """Not a table whose first key starts with a bracket: its first line is left open, or is all there is."""
    first_line, _, rest = content.strip().partition("\n")
    is_open = first_line.count("(") > first_line.count(")") or "(" not in first_line
    return "\t" not in first_line and (is_open or first_line.rstrip().endswith(";") or not rest)
