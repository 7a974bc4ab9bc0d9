"""Reads the terms of an OBO ontology. obonet parses each line; the stanzas are followed here, to keep line numbers."""

import re
from collections.abc import Iterator, Sequence

from ...core.extras import import_extra
from ...core.relations import Relations
from ..text import TextFile
from .terms import IS_A, Ontology, holds_for_all

_SYNONYM_TAGS = ("synonym", "exact_synonym", "narrow_synonym", "broad_synonym", "related_synonym")  # four are OBO 1.0's
_LINK_TAGS = {"is_a": (1,), "relationship": (2,), "intersection_of": (1, 2)}  # and how many words each takes
_TAGS = {"id", "name", "def", "alt_id", "replaced_by", "is_obsolete", *_SYNONYM_TAGS, *_LINK_TAGS}
_ESCAPES = {"n": " ", "t": " ", "W": " "}
_QUOTED = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"')
_QUALIFIER = re.compile(r'[{,] ?(\w+) ?= ?(?:"([^"\\]*(?:\\.[^"\\]*)*)"|([^\s,}]*))')

Stanza = list[tuple[int, str, str]]  # the line, tag and value of each clause


def read_obo(text: TextFile, relations: Sequence[str] = (IS_A,)) -> Relations:
    parse_tag_line, ontology = import_extra("obonet.read", "obo").parse_tag_line, Ontology(text)
    for kind, line, clauses in _stanzas(text, ontology):
        ontology.dropped["instances"] += kind == "instance"
        ids = [(number, _words(text, number, tag, value)[0]) for number, tag, value in clauses if tag == "id"]
        if len(ids) > 1:
            raise text.error("a second id in one stanza; is a [Term] line missing?", ids[1][0])
        if kind == "term" and not ids:
            raise text.error("this term has no id", line)
        names = [_unescaped(parse_tag_line(f"name: {value}").value) for _, tag, value in clauses if tag == "name"]
        if kind == "typedef" and ids:
            ontology.relation_names[ids[0][1]] += filter(None, names)
        elif kind == "term":
            _add_term(text, ontology, ids[0][1], clauses)
            ontology.labels.update((ids[0][1], name) for name in names if name)
    return ontology.relations(relations)


def _add_term(text: TextFile, ontology: Ontology, key: str, clauses: Stanza) -> None:
    ontology.terms.add(key)
    for number, tag, value in clauses:
        if tag in _LINK_TAGS:
            *relation, parent = _words(text, number, tag, value)
            ontology.other_relations.update(relation)
            given = _QUALIFIER.findall(value) if re.match(r"[^!]*\{", value) else []
            if not holds_for_all({name: quoted or bare for name, quoted, bare in given}):
                ontology.dropped["links that their qualifiers limit"] += 1
            elif tag != "intersection_of":
                ontology.links.append((key, relation[0] if relation else IS_A, parent))
            elif not relation:
                ontology.genera.append((key, parent))
        elif tag == "def" or tag in _SYNONYM_TAGS:
            if (quoted := _QUOTED.match(value)) and tag == "def":
                ontology.definitions[key] = _unescaped(quoted[1])
            elif quoted:
                ontology.synonyms[key].append(_unescaped(quoted[1]))
        elif tag in ("alt_id", "replaced_by"):
            (ontology.alt_ids if tag == "alt_id" else ontology.replacements)[key] += _split(value)[:1]
        elif tag == "is_obsolete" and _words(text, number, tag, value)[0].lower() == "true":
            ontology.obsolete.add(key)


def _stanzas(text: TextFile, ontology: Ontology) -> Iterator[tuple[str, int, Stanza]]:
    kind, first = "header", 0
    clauses: Stanza = []
    for number, line in enumerate(text.lines(), 1):
        line = " ".join(line.split())  # obonet's pattern takes quadratic time on runs of spaces
        if not line or line[0] in "!#":
            continue
        if line[0] == "[" and (opening := re.match(r"\[ ?(\w+) ?\]", line)):
            yield kind, first, clauses
            kind, first, clauses = opening[1].lower(), number, []
            continue
        tag, colon, value = line.partition(":")
        tag = tag.strip().lower()
        if not colon or tag.startswith(("is_a ", "relationship ")):
            raise text.error("this is not OBO: a line must be a [Stanza] or `tag: value`", number)
        if tag in _TAGS and kind in ("term", "typedef"):
            clauses.append((number, tag, value.lstrip()))
        elif tag == "import" and not first:
            ontology.dropped["imports, which are never fetched"] += 1
    yield kind, first, clauses


def _split(value: str) -> list[str]:
    """Ids have no spaces, so a comment or a qualifier can be cut off."""
    return [_unescaped(word) for word in re.split(r"(?<!\\)[!{]", value)[0].split()]


def _words(text: TextFile, number: int, tag: str, value: str) -> list[str]:
    if len(words := _split(value)) not in _LINK_TAGS.get(tag, (1,)):
        raise text.error(
            f"{tag} takes {'a relation and an id' if 2 in _LINK_TAGS.get(tag, ()) else 'one word'}", number
        )
    return words


def _unescaped(value: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value) if "\\" in value else value
