"""What an ontology says in any syntax, and the rules that make pairs of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from ...core.checks import brief
from ...core.relations import Relations
from ..headers import plain_name
from ..origin import Origin
from ..result import assemble

IS_A = "is_a"
_OBO_PURL = "http://purl.obolibrary.org/obo/"
_LISTS: Callable[[], dict[str, list[str]]] = partial(defaultdict, list)


@dataclass
class Ontology:
    origin: Origin
    terms: set[str] = field(default_factory=set)
    obsolete: set[str] = field(default_factory=set)
    links: list[tuple[str, str, str]] = field(default_factory=list)  # child, relation, parent
    genera: list[tuple[str, str]] = field(default_factory=list)  # a class, and a named one in its definition
    other_relations: set[str] = field(default_factory=set)  # used, but perhaps in no link that counts
    relation_names: dict[str, list[str]] = field(default_factory=_LISTS)  # the most readable first
    labels: dict[str, str] = field(default_factory=dict)
    definitions: dict[str, str] = field(default_factory=dict)
    synonyms: dict[str, list[str]] = field(default_factory=_LISTS)
    alt_ids: dict[str, list[str]] = field(default_factory=_LISTS)
    replacements: dict[str, list[str]] = field(default_factory=_LISTS)
    dropped: Counter[str] = field(default_factory=Counter)

    def relations(self, asked: Sequence[str], is_sorted: bool = False) -> Relations:
        wanted, dropped, live = self._wanted(asked), self.dropped, self.terms - self.obsolete
        primary = {
            spelling: key
            for key, others in self.alt_ids.items()
            for other in others
            for spelling in (other, as_key(other, key))
            if key in live and spelling not in live
        }
        stated = [(child, kind, primary.get(parent, parent)) for child, kind, parent in self.links]
        stated = [link for link in stated if link[0] not in self.obsolete]
        if IS_A in wanted:
            genera = [(child, primary.get(parent, parent)) for child, parent in self.genera]
            stated += self._not_implied([pair for pair in genera if self.obsolete.isdisjoint(pair)], stated)
        chosen = [(child, parent) for child, kind, parent in stated if kind in wanted]
        pairs = [pair for pair in chosen if pair[1] not in self.obsolete]
        dropped["links of other relations"] += len(stated) - len(chosen)
        dropped["links to obsolete terms"] = len(chosen) - len(pairs)
        dropped["obsolete terms"] = len(self.obsolete)
        dropped["terms in no pair"] = len(live.difference(*pairs))
        if not pairs and (others := self._listed({kind for _, kind, _ in stated} - wanted)):
            message = f"no relations in the file; choose a property with relations= (--relation), such as {others}"
            raise self.origin.error(message)
        texts = {
            name: {key: tuple(some) for key, some in getattr(self, name).items()} for name in ("synonyms", "alt_ids")
        }
        pairs = sorted(set(pairs)) if is_sorted else pairs
        relations = assemble(pairs, dropped, labels=self.labels, definitions=self.definitions, **texts)
        for old, new in self.replacements.items():
            relations.replacements[old] = tuple(primary.get(key, key) for key in new)
        return relations

    def _names(self, kind: str) -> list[str]:
        return [*self.relation_names.get(kind, ()), re.split("[#/]", kind)[-1] or kind, kind]

    def _listed(self, kinds: Iterable[str]) -> str:
        names = sorted({self._names(kind)[0][:40] for kind in kinds})
        return ", ".join(map(brief, names[:12])) + (", ..." if len(names) > 12 else "")

    def _wanted(self, asked: Sequence[str]) -> set[str]:
        present, wanted = {IS_A} | self.other_relations | {kind for _, kind, _ in self.links}, set()
        for relation in asked:
            found = {kind for kind in present if plain_name(relation) in map(plain_name, self._names(kind))}
            if not found:
                message = f"relations= (--relation) asks for {brief(relation)}, but the file has only"
                raise self.origin.error(f"{message} {self._listed(present)}")
            wanted |= found
        return wanted

    def _not_implied(
        self, genera: list[tuple[str, str]], stated: list[tuple[str, str, str]]
    ) -> list[tuple[str, str, str]]:
        """The links to those named classes of definitions that a class does not reach by any other way."""
        parents = defaultdict(set)
        for child, kind, parent in stated:
            if kind == IS_A and parent not in self.obsolete:
                parents[child].add(parent)
        added = list(dict.fromkeys(pair for pair in genera if pair[1] not in parents[pair[0]]))
        for child, genus in added:
            parents[child].add(genus)
        for child, genus in added:
            parents[child].remove(genus)
            reached, pending = {child}, [child]
            while pending and genus not in reached:
                pending += (new := parents[pending.pop()] - reached)
                reached |= new
            if genus not in reached:
                parents[child].add(genus)
        return [(child, IS_A, genus) for child, genus in added if genus in parents[child]]


def as_key(identifier: str, like: str) -> str:
    """Where keys are the OBO Foundry's IRIs, GO:0008372 is spelt as one of those."""
    is_short = like.startswith(_OBO_PURL) and re.fullmatch(r"\w+:\w+", identifier)
    return _OBO_PURL + identifier.replace(":", "_") if is_short else identifier


def holds_for_all(qualifiers: Mapping[str, str]) -> bool:
    """Whether a link with these OBO qualifiers says that every instance of the child has such a parent."""
    if "gci_relation" in qualifiers or "gci_filler" in qualifiers:
        return False
    if qualifiers.keys() & {"cardinality", "minCardinality", "maxCardinality"}:
        return qualifiers.get("cardinality", qualifiers.get("minCardinality", "0")) != "0"
    return qualifiers.get("all_only") != "true" or qualifiers.get("all_some") == "true"
