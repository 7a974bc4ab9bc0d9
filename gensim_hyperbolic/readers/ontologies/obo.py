"""Reads an OBO ontology, from its file or from the graph that obonet makes of it.

obonet's own reader has no line numbers, needs a blank line between stanzas, and loses the qualifiers of links.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ...core.relations import Relations
from ..origin import Origin
from ..text import TextFile
from .terms import EQUIVALENT, GENUS, IS_A, Link, Ontology, holds_for_all

if TYPE_CHECKING:
    import networkx

_SYNONYM_TAGS = ("synonym", "exact_synonym", "narrow_synonym", "broad_synonym", "related_synonym")  # four are OBO 1.0's
_LINK_TAGS = {IS_A: (1,), EQUIVALENT: (1,), "relationship": (2,), GENUS: (1, 2)}  # and how many words each takes
_TAGS = {"id", "name", "def", "alt_id", "replaced_by", "consider", "is_obsolete", *_SYNONYM_TAGS, *_LINK_TAGS}
_ESCAPES = {"n": " ", "t": " ", "W": " "}
_STANZA = re.compile(r"\[ ?(\w+) ?\]")
_QUOTED = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"')
_QUALIFIER = re.compile(r'[{,] ?(\w+) ?= ?(?:"([^"\\]*(?:\\.[^"\\]*)*)"|([^\s,}]*))')
_AFTER_NAME = re.compile(r"(?: \{[^{}]*\})?(?: !.*)?$")  # qualifiers and a comment
_AFTER_IDS = re.compile(r"(?<!\\)[!{]")


class _Clause(NamedTuple):
    tag: str
    value: str
    line: int | None = None


class _Stanza(NamedTuple):
    kind: str
    line: int
    clauses: list[_Clause]


def read_obo(text: TextFile, relations: Sequence[str] = (IS_A,)) -> Relations:
    ontology = Ontology(text)
    for kind, line, clauses in _stanzas(text):
        ids = [clause for clause in clauses if clause.tag == "id"]
        if kind == "header":
            ontology.dropped["imports, which are never fetched"] += sum(clause.tag == "import" for clause in clauses)
        elif len(ids) > 1:
            raise text.error("a second id in one stanza; is a [Term] line missing?", ids[1].line)
        elif kind == "term" and not ids:
            raise text.error("this term has no id", line)
        elif kind == "term":
            _add_term(ontology, _words(text, ids[0])[0], clauses)
        elif kind == "typedef" and ids:
            names = [_name(clause.value) for clause in clauses if clause.tag == "name"]
            ontology.relation_names[_words(text, ids[0])[0]] += filter(None, names)
        elif kind == "instance":
            ontology.dropped["instances"] += 1
    return ontology.relations(relations)


def is_obonet_graph(graph: "networkx.Graph") -> bool:
    typedefs = graph.graph.get("typedefs")
    return isinstance(typedefs, list)


def read_obonet_graph(graph: "networkx.Graph", origin: Origin, relations: Sequence[str]) -> Relations:
    """Each node holds the clauses of its term. The graph may have been edited since, so its edges give the links."""
    ontology = Ontology(origin)
    ontology.dropped["imports, which are never fetched"] = len(graph.graph.get("import", ()))
    ontology.dropped["instances"] = len(graph.graph.get("instances", ()))
    for typedef in graph.graph["typedefs"]:
        if typedef.get("id") and typedef.get("name"):
            ontology.relation_names[typedef["id"]].append(_name(typedef["name"]))
    for key, attributes in graph.nodes(data=True):
        if attributes:  # a node without any is only the end of a link
            _add_term(ontology, key, _node_clauses(attributes))

    stated = defaultdict(list)
    for key, attributes in graph.nodes(data=True):
        for parent in attributes.get(IS_A, ()):
            stated[key, parent].append(IS_A)
        for relationship in attributes.get("relationship", ()):
            kind, _, parent = relationship.partition(" ")
            stated[key, parent].append(kind)
    holding = set(ontology.links)
    without_edges = [link for link in ontology.links if link.kind in (GENUS, EQUIVALENT)]
    ontology.links = [link for link in without_edges if link.parent in graph]
    ontology.dropped["links to terms outside the graph"] = len(without_edges) - len(ontology.links)
    for link in _edge_links(graph, stated):
        is_limited = link.kind in stated.get((link.child, link.parent), ()) and link not in holding
        if not is_limited:
            ontology.links.append(link)
    return ontology.relations(relations)


def _edge_links(graph: "networkx.Graph", stated: Mapping[tuple[str, str], list[str]]) -> Iterator[Link]:
    """An edge's key is its relation. If the graph was reversed or has lost its keys, the clauses still tell."""
    for child, parent, *key in graph.edges:
        kinds = [kind for kind in key if isinstance(kind, str)]
        if (parent, child) in stated and (child, parent) not in stated:
            child, parent = parent, child
        for kind in kinds or stated.get((child, parent), [IS_A]):
            yield Link(child, kind, parent)


def _node_clauses(attributes: Mapping[str, Any]) -> list[_Clause]:
    """obonet keeps the qualifiers of links only if it was asked to `include_clauses`."""
    clauses = []
    for tag, values in attributes.items():
        if tag not in _TAGS:
            continue
        if tag in _LINK_TAGS and tag in attributes.get("_clauses", ()):
            values = [f"{one['value']} {{{one['trailing_modifier'] or ''}}}" for one in attributes["_clauses"][tag]]
        if not isinstance(values, list):
            values = [values]
        clauses += [_Clause(tag, " ".join(str(value).split())) for value in values]
    return clauses


def _stanzas(text: TextFile) -> Iterator[_Stanza]:
    stanza = _Stanza("header", 1, [])
    for number, line in enumerate(text.lines(), 1):
        line = " ".join(line.split())
        if not line or line[0] in "!#":
            continue
        opening = _STANZA.match(line)
        if opening:
            yield stanza
            stanza = _Stanza(opening[1].lower(), number, [])
            continue
        tag, colon, value = line.partition(":")
        tag = tag.strip().lower()
        if not colon or tag.startswith(("is_a ", "relationship ")):
            raise text.error("this is not OBO: a line must be a [Stanza] or `tag: value`", number)
        if tag in _TAGS or tag == "import":
            stanza.clauses.append(_Clause(tag, value.lstrip(), number))
    yield stanza


def _add_term(ontology: Ontology, key: str, clauses: list[_Clause]) -> None:
    ontology.terms.add(key)
    for clause in clauses:
        tag, value, _ = clause
        quoted = _QUOTED.match(value)
        if tag in _LINK_TAGS:
            _add_link(ontology, key, clause)
        elif tag == "name" and value:
            ontology.labels[key] = _name(value)
        elif tag == "def" and quoted:
            ontology.definitions[key] = _unescaped(quoted[1])
        elif tag in _SYNONYM_TAGS and quoted:
            ontology.synonyms[key].append(_unescaped(quoted[1]))
        elif tag == "alt_id":
            ontology.alt_ids[key] += _ids(value)[:1]
        elif tag == "replaced_by":
            ontology.replacements[key] += _ids(value)[:1]
        elif tag == "consider":
            ontology.to_consider[key] += _ids(value)[:1]
        elif tag == "is_obsolete" and _words(ontology.origin, clause)[0].lower() == "true":
            ontology.obsolete.add(key)


def _add_link(ontology: Ontology, key: str, clause: _Clause) -> None:
    *relation, parent = _words(ontology.origin, clause)
    ontology.kinds_without_links.update(relation)
    if not holds_for_all(_qualifiers(clause.value)):
        ontology.dropped["links that their qualifiers limit"] += 1
    elif not relation:
        ontology.links.append(Link(key, clause.tag, parent))
    elif clause.tag == "relationship":
        ontology.links.append(Link(key, relation[0], parent))


def _qualifiers(value: str) -> dict[str, str]:
    if "{" not in value.partition("!")[0]:
        return {}
    return {name: quoted or bare for name, quoted, bare in _QUALIFIER.findall(value)}


def _name(value: str) -> str:
    return _unescaped(_AFTER_NAME.sub("", value, count=1))


def _ids(value: str) -> list[str]:
    """Ids have no spaces, so a comment or a qualifier can be cut off."""
    return [_unescaped(word) for word in _AFTER_IDS.split(value)[0].split()]


def _words(origin: Origin, clause: _Clause) -> list[str]:
    """Return the ids in a clause, if there are as many as its tag takes."""
    words = _ids(clause.value)
    counts = _LINK_TAGS.get(clause.tag, (1,))
    if len(words) in counts:
        return words
    if 2 in counts:
        raise origin.error(f"{clause.tag} takes a relation and an id", clause.line)
    raise origin.error(f"{clause.tag} takes one word", clause.line)


def _unescaped(value: str) -> str:
    if "\\" not in value:
        return value
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value)
