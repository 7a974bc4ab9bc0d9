"""Finds the key that a name stands for, and suggests keys for a name that stands for none."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Protocol

from ..core.checks import brief, near_matches
from ..core.keys import Key, key_text, lookalike_of

_MOST_SUGGESTIONS = 5  # in the error for an unknown name
_MOST_CHOICES = 20  # in the error for an ambiguous name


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
        similar_keys: list[Key] = list(near_matches(str(key), self._keys))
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


class NamedKeys(Protocol):
    """Keys and their other names, as `PoincareKeyedVectors` holds them."""

    index_to_key: list[Key]
    labels: dict[Key, str]
    synonyms: dict[Key, tuple[str, ...]]
    alt_ids: dict[Key, tuple[str, ...]]
    replacements: dict[Key, tuple[Key, ...]]


class Resolver:
    """Looks names up in a copy of the keys and names that some vectors have now."""

    def __init__(self, kv: NamedKeys) -> None:
        self._keys = list(kv.index_to_key)
        self._labels = dict(kv.labels)
        self._synonyms = dict(kv.synonyms)
        self._alt_ids = dict(kv.alt_ids)
        self._replacements = dict(kv.replacements)

    def is_for(self, kv: NamedKeys) -> bool:
        """Return whether the vectors still have the keys and names that were copied."""
        return (
            self._keys == kv.index_to_key
            and self._labels == kv.labels
            and self._synonyms == kv.synonyms
            and self._alt_ids == kv.alt_ids
            and self._replacements == kv.replacements
        )

    def find(self, name: object) -> Key | None:
        """Return the key that a name stands for, or None. Raise ValueError if it stands for several."""
        text = key_text(name)
        keys = self._exact_table.get(text)
        if keys is None:
            keys = self._normalised_table.get(_normalised(text))
        if keys is None:
            return None
        return _only_key(f"the name {brief(name)}", list(dict.fromkeys(keys)), self._labels)

    @cached_property
    def _exact_table(self) -> dict[str, list[Key]]:
        return self._table(spell=str)

    @cached_property
    def _normalised_table(self) -> dict[str, list[Key]]:
        return self._table(spell=_normalised)

    def _table(self, spell: Callable[[str], str]) -> dict[str, list[Key]]:
        """Return the keys for each name. A name of several kinds counts only as the first of them."""
        present = set(self._keys) - {None}  # None marks a row that has no key yet
        kinds_of_name = [
            ((key_text(key), key) for key in self._keys),
            _names_and_keys(self._alt_ids),
            self._replaced_ids(present),
            ((label, key) for key, label in self._labels.items()),
            _names_and_keys(self._synonyms),
        ]
        table: dict[str, list[Key]] = {}
        for names in kinds_of_name:
            keys_of = defaultdict(list)
            for name, key in names:
                if key in present:
                    keys_of[spell(name)].append(key)
            for name, keys in keys_of.items():
                table.setdefault(name, keys)  # an earlier kind of name wins
        return table

    def _replaced_ids(self, present: set[Key]) -> Iterator[tuple[str, Key]]:
        """Yield each replaced id with each key that it leads to."""
        primary_id: dict[Key, Key] = {alt_id: key for alt_id, key in _names_and_keys(self._alt_ids) if key in present}
        for old_id in self._replacements:
            reached = [old_id]
            for key in reached:  # the list grows, as a replacement may have been replaced or merged in its turn
                yield key_text(old_id), key
                if key in present and key != old_id:
                    continue
                successors = [*self._replacements.get(key, ()), primary_id.get(key, key)]
                reached += [successor for successor in dict.fromkeys(successors) if successor not in reached]


def key_for_label(label: str, labels: Mapping[Key, str]) -> Key | None:
    """Return the key with this label, or None. Raise ValueError if several have it. An exact match wins."""
    keys = [key for key, text in labels.items() if text == label]
    if not keys:
        folded = str(label).casefold()
        keys = [key for key, text in labels.items() if text.casefold() == folded]
    if not keys:
        return None
    return _only_key(f"the label {brief(label)}", keys, labels={})


def _names_and_keys(names_of: Mapping[Key, Iterable[str]]) -> Iterator[tuple[str, Key]]:
    for key, names in names_of.items():
        for name in names:
            yield name, key


def _normalised(name: str) -> str:
    """Remove differences of letter case, spacing and Unicode form."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    composed = unicodedata.normalize("NFKC", folded)  # folding can undo the normal form
    return " ".join(composed.split())


def _only_key(subject: str, keys: list[Key], labels: Mapping[Key, str]) -> Key:
    """Return the only key, or raise a ValueError that lists the keys, with their labels if those differ."""
    if len(keys) == 1:
        return keys[0]
    labels_differ = len({labels.get(key) for key in keys}) > 1
    choices = []
    for key in keys[:_MOST_CHOICES]:
        if labels_differ and key in labels:
            choices.append(f"{brief(key)} ({brief(labels[key])})")
        else:
            choices.append(brief(key))
    if len(keys) > _MOST_CHOICES:
        choices.append("...")
    raise ValueError(f"{subject} belongs to {len(keys)} nodes; choose a key: {', '.join(choices)}")
