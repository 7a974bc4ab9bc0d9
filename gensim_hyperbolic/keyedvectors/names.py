"""Finds the key that a name stands for, and suggests keys for a name that stands for none."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Protocol

from ..core.checks import brief, near_matches
from ..core.keys import Key, key_text, lookalike_of

_MOST_SUGGESTIONS = 5  # in the error for an unknown name
_MOST_CHOICES = 20  # in the error for an ambiguous name

# The first is the reader's own. A dot is left out, as the end of a code such as 250.01 is no name.
_PATH_JOINERS = (" > ", ">", "/", ";", "|", "::", "\\")

_IRI = re.compile(r"<?https?://(?P<host>[^/\s]+)\S*[/#](?P<last_part>[^/#\s>]+)>?")
_ONTOLOGY_ID = re.compile(r"(?:obo:)?(?P<prefix>[a-z]\w*)[:_](?P<number>[a-z]*\d+)")
_NUMBER = re.compile(r"(?P<whole>[0-9]+)(?:\.(?P<decimals>[0-9]+))?")
_OBSOLETE_MARK = re.compile(r"^obsolete[ _:]+|\s*\(obsolete\)$", re.IGNORECASE)  # as ontologies add it to a label


class UnknownKeyError(KeyError):
    """A KeyError that suggests near matches. It looks for them only when its message is read, so catching is cheap."""

    def __init__(self, key: object, keys: Iterable[Key], labels: Mapping[Key, str] | None = None) -> None:
        super().__init__(key)
        self._keys = keys
        self._labels = labels or {}

    def __str__(self) -> str:
        key = self.args[0]
        message = f"Key {brief(key)} not present"
        suggestions = self._suggestions(key)[:_MOST_SUGGESTIONS]
        if suggestions:
            message += f"; did you mean {', '.join(suggestions)}?"
        return message

    def _suggestions(self, key: Key) -> list[str]:
        short_id = _short_id(key_text(key))
        if short_id is None:
            similar_keys: list[Key] = list(near_matches(str(key), self._keys))
        else:  # an id with nearly the same number is no hint
            similar_keys = [other for other in self._keys if _short_id(key_text(other)) == short_id]
        lookalike = lookalike_of(key, set(self._keys))
        if lookalike is not None:
            similar_keys.insert(0, lookalike)
        by_key = [brief(other) for other in dict.fromkeys(similar_keys)]

        similar_labels = near_matches(str(key), self._labels.values())
        by_label = [
            f"{brief(other)} (labelled {brief(label)})"
            for similar_label in similar_labels
            for other, label in self._labels.items()
            if label == similar_label
        ]
        if key in similar_labels:  # a label was given in place of its key
            return by_label + by_key
        return by_key + by_label

    def __reduce__(self) -> tuple[type[KeyError], tuple[str]]:
        """Send only the message to another process, and not all the keys."""
        return KeyError, (str(self),)


class ObsoleteKeyError(KeyError):
    """A KeyError for a term that was withdrawn without a replacement. It names the terms to consider."""

    def __init__(self, name: object, choices: list[str]) -> None:
        super().__init__(name, choices)

    def __str__(self) -> str:
        name, choices = self.args
        message = f"{brief(name)} is obsolete, and nothing replaces it"
        if choices:
            message += f"; consider {', '.join(choices)}"
        return message


class NamedKeys(Protocol):
    """Keys and their other names, as `PoincareKeyedVectors` holds them."""

    index_to_key: list[Key]
    labels: dict[Key, str]
    synonyms: dict[Key, tuple[str, ...]]
    alt_ids: dict[Key, tuple[str, ...]]
    replacements: dict[Key, tuple[Key, ...]]
    to_consider: dict[Key, tuple[Key, ...]]
    former_labels: dict[Key, tuple[str, ...]]


class Resolver:
    """Looks names up in a copy of the keys and names that some vectors have now.

    A name leads to an id. An id that is no key leads on to the keys that replace it, if there are any.
    """

    def __init__(self, kv: NamedKeys) -> None:
        self._keys = list(kv.index_to_key)
        self._labels = dict(kv.labels)
        self._synonyms = dict(kv.synonyms)
        self._alt_ids = dict(kv.alt_ids)
        self._replacements = dict(kv.replacements)
        self._to_consider = dict(kv.to_consider)
        self._former_labels = dict(kv.former_labels)

    def is_for(self, kv: NamedKeys) -> bool:
        """Return whether the vectors still have the keys and names that were copied."""
        return (
            self._keys == kv.index_to_key
            and self._labels == kv.labels
            and self._synonyms == kv.synonyms
            and self._alt_ids == kv.alt_ids
            and self._replacements == kv.replacements
            and self._to_consider == kv.to_consider
            and self._former_labels == kv.former_labels
        )

    def find(self, name: object) -> Key | None:
        """Return the key that a name stands for, or None. Raise ValueError if it stands for several."""
        keys = self._keys_for(self._ids_named(name))
        if not keys:
            return None
        return _only_key(f"the name {brief(name)}", keys, self._labels)

    def find_all(self, name: object) -> list[Key]:
        """Do `find`, but let a term that was split stand for all of its replacements."""
        ids = self._ids_named(name)
        if len(ids) == 1:
            return self._keys_for(ids)
        key = self.find(name)
        return [] if key is None else [key]

    def error_for(self, name: object) -> KeyError:
        """Return the error for a name that stands for no key."""
        withdrawn = [old_id for old_id in self._reached(self._ids_named(name)) if old_id in self._to_consider]
        if not withdrawn:
            return UnknownKeyError(name, self._keys, self._path_ends | self._labels)
        choices = []
        for old_id in withdrawn:
            for other_id in self._to_consider[old_id]:
                choices += self._keys_for(self._ids_named(other_id)) or [other_id]
        return ObsoleteKeyError(name, [_with_label(key, self._labels) for key in dict.fromkeys(choices)])

    def name_with_zeros(self, name: object) -> str | None:
        """Return a known name that gives this one when it is read as a number, as "038" gives 38, or None."""
        text = key_text(name).removesuffix(".0")
        known_name = self._name_of_number.get(text)
        if known_name is None or not self._keys_for(self._ids_named(known_name)):
            return None
        return known_name

    def _ids_named(self, name: object) -> list[Key]:
        """Return the ids that have a name. Those that lead to keys hide the others."""
        withdrawn: list[Key] = []
        for ids in self._matches(key_text(name)):
            live_ids = [one_id for one_id in dict.fromkeys(ids) if self._keys_for([one_id])]
            if live_ids:
                return live_ids
            withdrawn = withdrawn or ids
        return withdrawn

    def _matches(self, text: str) -> Iterator[list[Key]]:
        """Yield the ids that have a name, from the best kind of match to the worst."""
        for table in self._exact_tables:
            yield table.get(text, [])
        for table in self._normalised_tables:
            yield table.get(_normalised(text), [])
        yield self._respelt_ids(text)

    def _respelt_ids(self, text: str) -> list[Key]:
        """Return the known spellings of an ontology's id. The IRIs of two hosts are never the same id."""
        short_id = _short_id(text)
        if short_id is None:
            return []
        host = _host(text)
        spellings = self._spellings_of_id.get(short_id, [])
        return [one_id for one_id in spellings if host is None or _host(key_text(one_id)) in (None, host)]

    def _keys_for(self, ids: list[Key]) -> list[Key]:
        return [one_id for one_id in self._reached(ids) if one_id in self._present]

    def _reached(self, ids: list[Key]) -> list[Key]:
        """Return some ids, and all that they lead to."""
        reached = list(dict.fromkeys(ids))
        for one_id in reached:  # the list grows, as a replacement may have been replaced or merged in its turn
            if one_id not in self._present:
                reached += [successor for successor in self._successors(one_id) if successor not in reached]
        return reached

    def _successors(self, old_id: Key) -> list[Key]:
        """Return the replacements of an id or, if it has none, the keys that have it as an alternative id."""
        spellings = [old_id]
        if old_id not in self._replacements:  # an OWL file has IRIs for its terms, but not for their alternative ids
            spellings += self._respelt_ids(key_text(old_id))
        for table in (self._replacements, self._keys_of_alt_id):
            successors = [successor for spelling in spellings for successor in table.get(spelling, ())]
            if successors:
                return list(dict.fromkeys(successors))
        return [spelling for spelling in spellings if spelling in self._present]

    @cached_property
    def _present(self) -> set[Key]:
        return set(self._keys) - {None}  # None marks a row that has no key yet

    @cached_property
    def _keys_of_alt_id(self) -> dict[Key, list[Key]]:
        keys_of: dict[Key, list[Key]] = defaultdict(list)
        for alt_id, key in _names_and_keys(self._alt_ids):
            keys_of[alt_id].append(key)
        return keys_of

    def _old_ids(self) -> list[Key]:
        return list(dict.fromkeys([*self._replacements, *self._keys_of_alt_id, *self._to_consider]))

    @cached_property
    def _spellings_of_id(self) -> dict[str, list[Key]]:
        spellings = defaultdict(list)
        for one_id in dict.fromkeys(self._keys + self._old_ids()):
            short_id = _short_id(key_text(one_id))
            if short_id is not None:
                spellings[short_id].append(one_id)
        return spellings

    @cached_property
    def _name_of_number(self) -> dict[str, str]:
        """The names that read as numbers, by their text without leading and trailing zeros."""
        name_of = {}
        for table in self._exact_tables:
            for parts in filter(None, map(_NUMBER.fullmatch, table)):
                whole = parts["whole"].lstrip("0") or "0"
                decimals = (parts["decimals"] or "").rstrip("0")
                name_of[f"{whole}.{decimals}".removesuffix(".")] = parts.string
        return name_of

    @cached_property
    def _path_ends(self) -> dict[Key, str]:
        return _last_names_of_paths(self._keys)

    @cached_property
    def _exact_tables(self) -> list[dict[str, list[Key]]]:
        return self._tables(spell=str)

    @cached_property
    def _normalised_tables(self) -> list[dict[str, list[Key]]]:
        return self._tables(spell=_normalised)

    def _tables(self, spell: Callable[[str], str]) -> list[dict[str, list[Key]]]:
        """Return the ids for each name, with a table for each kind of name, in the order in which they count."""
        former_labels = list(_names_and_keys(self._former_labels))
        kinds_of_name = [
            [(key_text(key), key) for key in self._keys],
            [(key_text(old_id), old_id) for old_id in self._old_ids()],
            [(label, key) for key, label in self._labels.items()],
            list(_names_and_keys(self._synonyms)),
            former_labels + [(_OBSOLETE_MARK.sub("", label), key) for label, key in former_labels],
            [(name, key) for key, name in self._path_ends.items()],
        ]
        tables: list[dict[str, list[Key]]] = []
        for names in kinds_of_name:
            ids_of = defaultdict(list)
            for name, one_id in names:
                ids_of[spell(name)].append(one_id)
            tables.append(ids_of)
        return tables


def key_for_label(label: str, labels: Mapping[Key, str]) -> Key | None:
    """Return the key with this label, or None. Raise ValueError if several have it. An exact match wins."""
    keys = [key for key, text in labels.items() if text == label]
    if not keys:
        folded = str(label).casefold()
        keys = [key for key, text in labels.items() if text.casefold() == folded]
    if not keys:
        return None
    return _only_key(f"the label {brief(label)}", keys, labels={})


def _last_names_of_paths(keys: list[Key]) -> dict[Key, str]:
    """Return the last name of each key that is a path.

    A mark such as "/" also stands in names, so it replaces " > " only if it joins most keys to another key.
    """
    texts = {key for key in keys if isinstance(key, str)}
    joiner = _PATH_JOINERS[0]
    for mark in _PATH_JOINERS:
        joined_count = sum(text.rpartition(mark)[0].rstrip() in texts for text in texts if mark in text)
        if 2 * joined_count > len(keys):
            joiner = mark
            break
    return {key: key.rpartition(joiner)[2].strip() for key in keys if isinstance(key, str) and joiner in key}


def _names_and_keys(names_of: Mapping[Key, Iterable[str]]) -> Iterator[tuple[str, Key]]:
    for key, names in names_of.items():
        for name in names:
            yield name, key


def _normalised(name: str) -> str:
    """Remove differences of letter case, spacing and Unicode form."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    composed = unicodedata.normalize("NFKC", folded)  # folding can undo the normal form
    return " ".join(composed.split())


def _short_id(text: str) -> str | None:
    """Return "hp:0001250" for HP:0001250, for HP_0001250 and for its IRI. Return None for what is no such id."""
    text = text.strip().casefold()
    iri = _IRI.fullmatch(text)
    if iri:
        text = iri["last_part"]
    parts = _ONTOLOGY_ID.fullmatch(text)
    if parts is None:
        return None
    return f"{parts['prefix']}:{parts['number']}"


def _host(text: str) -> str | None:
    iri = _IRI.fullmatch(text.strip().casefold())
    return iri["host"] if iri else None


def _with_label(key: Key, labels: Mapping[Key, str]) -> str:
    if key in labels:
        return f"{brief(key)} ({brief(labels[key])})"
    return brief(key)


def _only_key(subject: str, keys: list[Key], labels: Mapping[Key, str]) -> Key:
    """Return the only key, or raise a ValueError that lists the keys, with their labels if those differ."""
    if len(keys) == 1:
        return keys[0]
    labels_differ = len({labels.get(key) for key in keys}) > 1
    shown_labels = labels if labels_differ else {}
    choices = [_with_label(key, shown_labels) for key in keys[:_MOST_CHOICES]]
    if len(keys) > _MOST_CHOICES:
        choices.append("...")
    raise ValueError(f"{subject} belongs to {len(keys)} nodes; choose a key: {', '.join(choices)}")
