"""Reads the terms of an OBO ontology. obonet parses each line; the stanzas are followed here, to keep line numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..core.extras import import_extra
from ..core.relations import Relations
from .links import IS_A, plain_name, unknown_relation
from .result import assemble
from .text import TextFile

_TAGS = ("id", "name", "is_a", "relationship", "is_obsolete")
_ESCAPES = {"n": " ", "t": " ", "W": " "}


@dataclass
class _Stanza:
    kind: str
    line: int
    id: str = ""
    name: str = ""
    is_obsolete: bool = False
    links: list[tuple[str, str]] = field(default_factory=list)  # relation and target


def read_obo(text: TextFile, relations: Sequence[str] = (IS_A,)) -> Relations:
    dropped: Counter[str] = Counter()
    stanzas = list(_stanzas(text, dropped))
    terms = [stanza for stanza in stanzas if stanza.kind == "term"]
    obsolete = {term.id for term in terms if term.is_obsolete}
    names = {stanza.id: stanza.name for stanza in stanzas if stanza.kind == "typedef" and stanza.name}
    present = {IS_A} | {kind for term in terms for kind, _ in term.links}
    wanted: set[str] = set()
    for relation in relations:
        name = plain_name(relation)
        found = {kind for kind in present if name in (plain_name(kind), plain_name(names.get(kind, kind)))}
        if not found:
            raise text.error(unknown_relation(relation, (names.get(kind, kind) for kind in present)))
        wanted |= found

    pairs = []
    for term in terms:
        for kind, target in () if term.id in obsolete else term.links:
            if kind not in wanted:
                dropped["links of other relations"] += 1
            elif target in obsolete:
                dropped["links to obsolete terms"] += 1
            else:
                pairs.append((term.id, target))
    dropped["obsolete terms"] = len(obsolete)
    dropped["terms in no pair"] = len({term.id for term in terms}.difference(obsolete, *pairs))
    dropped["instances"] = sum(stanza.kind == "instance" for stanza in stanzas)
    return assemble(pairs, {term.id: term.name for term in terms if term.name}, dropped)


def _stanzas(text: TextFile, dropped: Counter[str]) -> Iterator[_Stanza]:
    parse_tag_line = import_extra("obonet.read", "obo").parse_tag_line
    stanza = None
    for number, line in enumerate(text.lines(), 1):
        line = " ".join(line.split())  # obonet's pattern takes quadratic time on runs of spaces
        if not line or line[0] in "!#":
            continue
        if opening := re.match(r"\[ ?(\w+) ?\]", line):
            if stanza:
                yield _complete(text, stanza)
            stanza = _Stanza(opening[1].lower(), number)
            continue
        tag, colon, rest = line.partition(":")
        tag = tag.strip().lower()
        if not colon or tag.startswith(("is_a ", "relationship ")):
            raise text.error("this is not OBO: a line must be a [Stanza] or `tag: value`", number)
        if stanza is None:
            dropped["imports, which are never fetched"] += tag == "import"
        elif tag in _TAGS and stanza.kind in ("term", "typedef"):
            _add(text, stanza, tag, parse_tag_line(f"{tag}:{rest}").value, number)
    if stanza:
        yield _complete(text, stanza)


def _add(text: TextFile, stanza: _Stanza, tag: str, value: str, number: int) -> None:
    if tag == "name":
        stanza.name = _unescaped(value)
        return
    # Ids have no spaces, so what obonet leaves of a comment or a qualifier can be cut off.
    words = [_unescaped(word) for word in re.split(r"(?<!\\)[!{]", value)[0].split()]
    if len(words) != (2 if tag == "relationship" else 1):
        raise text.error(f"{tag} takes {'a relation and an id' if tag == 'relationship' else 'one word'}", number)
    if tag == "is_obsolete":
        stanza.is_obsolete = words[0].lower() == "true"
    elif tag != "id":
        stanza.links.append((IS_A if tag == "is_a" else words[0], words[-1]))
    elif stanza.id:
        raise text.error("a second id in one stanza; is a [Term] line missing?", number)
    else:
        stanza.id = words[0]


def _complete(text: TextFile, stanza: _Stanza) -> _Stanza:
    if stanza.kind == "term" and not stanza.id:
        raise text.error("this term has no id", stanza.line)
    return stanza


def _unescaped(value: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value)
