"""What an ontology says in any syntax, and the rules that make pairs of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from ...core.checks import brief
from ...core.kinds import Claim
from ...core.relations import Relations
from ..headers import plain_name
from ..origin import Origin, both_names
from ..result import assemble

IS_A = "is_a"
GENUS = "intersection_of"  # links a class to a named class in its definition
EQUIVALENT = "equivalent_to"
_OBO_PURL = "http://purl.obolibrary.org/obo/"
_MOST_LISTED = 12

Node = TypeVar("Node", bound=Hashable)


class Link(NamedTuple):
    child: str
    kind: str  # the id of its relation
    parent: str


class Ontology:
    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.terms: set[str] = set()
        self.obsolete: set[str] = set()
        self.links: list[Link] = []
        self.dropped: Counter[str] = Counter()

        self.relation_names: dict[str, list[str]] = defaultdict(list)  # by kind, the most readable first
        self.kinds_without_links = {IS_A}  # which may be asked for all the same
        self.parent_kinds = {IS_A}  # those that `is_a` stands for
        self.ancestor_kinds = {GENUS}  # these give a parent only where no other links lead to it
        self.equal_kinds = {EQUIVALENT}  # these make their ends one node

        self.labels: dict[str, str] = {}
        self.definitions: dict[str, str] = {}
        self.synonyms: dict[str, list[str]] = defaultdict(list)
        self.alt_ids: dict[str, list[str]] = defaultdict(list)
        self.replacements: dict[str, list[str]] = defaultdict(list)
        self.to_consider: dict[str, list[str]] = defaultdict(list)

    def relations(self, asked: Sequence[str], is_sorted: bool = False) -> Relations:
        """Return the pairs of the relations that are asked for, with the names of their terms."""
        wanted = self._wanted(asked)
        links = [link for link in self.links if link.child not in self.obsolete]
        links = self._merge_equals(links, self.equal_kinds - wanted)
        current = self._current_ids()
        links = [Link(child, kind, current.get(parent, parent)) for child, kind, parent in links]

        pairs = self._pairs(links, wanted)
        if not pairs:
            self._refuse_other_kinds({link.kind for link in links} - wanted - self.ancestor_kinds)
        if is_sorted:
            pairs = sorted(set(pairs))
        self.dropped["obsolete terms"] = len(self.obsolete)
        self.dropped["terms in no pair"] = len(self.terms.difference(self.obsolete, *pairs))
        relations = assemble(
            pairs,
            self.dropped,
            labels=self.labels,
            definitions=self.definitions,
            synonyms={key: tuple(names) for key, names in self.synonyms.items()},
            alt_ids={key: tuple(ids) for key, ids in self.alt_ids.items()},
        )
        self._add_withdrawn(relations, current)
        relations.claim = Claim.HIERARCHY
        return relations

    def _add_withdrawn(self, relations: Relations, current: Mapping[str, str]) -> None:
        """Record what became of each obsolete term, so that a look-up can tell."""
        for old, new in self.replacements.items():
            relations.replacements[old] = tuple(current.get(key, key) for key in new)
        for old in sorted(self.obsolete):
            if old not in relations.replacements:
                relations.to_consider[old] = tuple(current.get(key, key) for key in self.to_consider[old])
            if self.labels.get(old):
                relations.former_labels[old] = (self.labels[old],)

    def _pairs(self, links: list[Link], wanted: set[str]) -> list[tuple[str, str]]:
        pairs = []
        ancestors = []
        parents = defaultdict(set)
        for child, kind, parent in links:
            is_ancestor = IS_A in wanted and kind in self.ancestor_kinds
            if kind not in wanted and not is_ancestor:
                self.dropped["links of other relations"] += 1
            elif parent in self.obsolete:
                self.dropped["links to obsolete terms"] += 1
            elif kind in wanted:
                pairs.append((child, parent))
                if kind in self.parent_kinds:
                    parents[child].add(parent)
            else:
                ancestors.append((child, parent))
        ancestors = [(child, parent) for child, parent in dict.fromkeys(ancestors) if parent not in parents[child]]
        needed = _not_implied(ancestors, parents)
        self.dropped["links that others imply"] = len(ancestors) - len(needed)
        return pairs + needed

    def _merge_equals(self, links: list[Link], kinds: set[str]) -> list[Link]:
        """Make one node of equivalent terms. The term with the most parents, and then children, gives the key."""
        equals = defaultdict(set)
        others = []
        for link in links:
            if link.kind in kinds and link.parent not in self.obsolete:
                equals[link.child].add(link.parent)
                equals[link.parent].add(link.child)
            else:
                others.append(link)
        if not equals:
            return links

        hierarchy = [link for link in others if link.kind in self.parent_kinds or link.kind in self.ancestor_kinds]
        parent_counts = Counter(link.child for link in hierarchy)
        child_counts = Counter(link.parent for link in hierarchy)
        key_of: dict[str, str] = {}
        for key in sorted(equals, key=lambda key: (-parent_counts[key], -child_counts[key], key)):
            if key not in key_of:
                for term in sorted(reachable(key, equals)):
                    key_of[term] = key
                    if term != key:
                        self._absorb(key, term)
        merged = (Link(key_of.get(child, child), kind, key_of.get(parent, parent)) for child, kind, parent in others)
        return [link for link in dict.fromkeys(merged) if link.child != link.parent or link.child not in key_of]

    def _absorb(self, key: str, other: str) -> None:
        """Give a term the id and the names of its equivalent."""
        self.dropped["terms merged into an equivalent one"] += 1
        self.terms.discard(other)
        self.terms.add(key)
        self.alt_ids[key] += [other, *self.alt_ids.pop(other, ())]
        self.labels[key] = self.labels.get(key) or self.labels.get(other, "")
        self.definitions[key] = self.definitions.get(key) or self.definitions.get(other, "")
        for name in (self.labels.get(other), *self.synonyms[other]):
            if name and name != self.labels[key] and name not in self.synonyms[key]:
                self.synonyms[key].append(name)

    def _current_ids(self) -> dict[str, str]:
        """Return the term that each alternative id now belongs to, unless it is live or was replaced by another."""
        live = self.terms - self.obsolete
        current = {}
        for key, others in self.alt_ids.items():
            for other in others:
                for spelling in (other, as_key(other, key)):
                    if key in live and spelling not in live and key in self.replacements.get(spelling, [key]):
                        current[spelling] = key
        return current

    def _wanted(self, asked: Sequence[str]) -> set[str]:
        """Return the kinds of link that go by any of these names."""
        present = self.kinds_without_links | {link.kind for link in self.links} - {GENUS}
        wanted = set()
        for relation in asked:
            found = {kind for kind in present if plain_name(relation) in map(plain_name, self._names(kind))}
            if not found:
                message = f"{both_names('relations')} asks for {brief(relation)}, but the ontology has only"
                raise self.origin.error(f"{message} {self._listed(present)}")
            wanted |= found
        if IS_A in wanted:
            wanted |= self.parent_kinds
        return wanted

    def _refuse_other_kinds(self, kinds: set[str]) -> None:
        if kinds:
            message = f"no relations in the file; choose a property with {both_names('relations')}, such as"
            raise self.origin.error(f"{message} {self._listed(kinds)}")

    def _names(self, kind: str) -> list[str]:
        last_part = re.split("[#/]", kind)[-1]
        return [*self.relation_names.get(kind, ()), last_part or kind, kind]

    def _listed(self, kinds: Iterable[str]) -> str:
        names = sorted({brief(self._names(kind)[0][:40]) for kind in kinds})
        if len(names) > _MOST_LISTED:
            names[_MOST_LISTED:] = ["..."]
        return ", ".join(names)


def _not_implied(ancestors: list[tuple[str, str]], parents: dict[str, set[str]]) -> list[tuple[str, str]]:
    """Return the pairs whose ancestor cannot be reached by the other pairs and `parents`."""
    for child, ancestor in ancestors:
        parents[child].add(ancestor)
    needed = []
    for child, ancestor in ancestors:
        parents[child].remove(ancestor)
        if ancestor not in reachable(child, parents):
            parents[child].add(ancestor)
            needed.append((child, ancestor))
    return needed


def reachable(start: Node, neighbours: Mapping[Node, Iterable[Node]]) -> Iterator[Node]:
    """Yield a node and all that it leads to, the nearest first."""
    yield start
    seen = {start}
    queue = [start]
    for node in queue:
        for neighbour in neighbours.get(node, ()):
            if neighbour not in seen:
                yield neighbour
                seen.add(neighbour)
                queue.append(neighbour)


def as_key(identifier: str, like: str) -> str:
    """Where keys are the OBO Foundry's IRIs, spell an id such as GO:0008372 as one of those."""
    if str(like).startswith(_OBO_PURL) and re.fullmatch(r"\w+:\w+", identifier):
        return _OBO_PURL + identifier.replace(":", "_")
    return identifier


def holds_for_all(qualifiers: Mapping[str, str]) -> bool:
    """Whether a link with these OBO qualifiers says that every instance of the child has such a parent."""
    if "gci_relation" in qualifiers or "gci_filler" in qualifiers:
        return False
    if qualifiers.keys() & {"cardinality", "minCardinality", "maxCardinality"}:
        return qualifiers.get("cardinality", qualifiers.get("minCardinality", "0")) != "0"
    return qualifiers.get("all_only") != "true" or qualifiers.get("all_some") == "true"
