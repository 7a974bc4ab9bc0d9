"""Finds the key that a name stands for."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from ..core.checks import brief, near_matches
from ..core.keys import Key, key_text, twin_of
from ..core.relations import NAMES

_LISTED = 20


def _loose(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).split())


class UnknownKeyError(KeyError):
    """Looks for near matches only if its message is read, so that catching it stays cheap."""

    def __init__(self, key: Any, keys: Iterable[Key], labels: Mapping[Key, str] | None = None) -> None:
        super().__init__(key)
        self._keys, self._labels = keys, labels or {}

    def __str__(self) -> str:
        (key,) = self.args
        twins = [twin for twin in [twin_of(key, set(self._keys))] if twin is not None]
        matches = list(map(brief, dict.fromkeys(twins + near_matches(str(key), self._keys))))
        labels = near_matches(str(key), self._labels.values())
        labelled = [(labels.index(label), one) for one, label in self._labels.items() if label in labels]
        named = [
            f"{brief(one)} (labelled {brief(labels[place])})" for place, one in sorted(labelled, key=lambda two: two[0])
        ]
        listed = ", ".join((named + matches if key in labels else matches + named)[:5])
        return f"Key {brief(key)} not present" + f"; did you mean {listed}?" * bool(listed)

    def __reduce__(self) -> tuple:
        return KeyError, (str(self),)


class Resolver:
    """Tables for the keys and names that some vectors have now."""

    def __init__(self, kv: Any) -> None:
        self._keys, self._names = list(kv.index_to_key), {name: dict(getattr(kv, name)) for name in NAMES}

    def is_for(self, kv: Any) -> bool:
        return self._keys == kv.index_to_key and all(self._names[name] == getattr(kv, name) for name in NAMES)

    def _entries(self) -> Iterator[tuple[int, str, Key]]:
        """The rank of each kind of name, a name, and its key."""
        live, names = set(self._keys) - {None}, self._names
        yield from ((0, key_text(key), key) for key in self._keys if key is not None)
        primary = {other: key for key, others in names["alt_ids"].items() if key in live for other in others}
        yield from ((1, other, key) for key, others in names["alt_ids"].items() if key in live for other in others)
        for old in names["replacements"]:
            reached = [old]
            for key in reached:  # a replacement may have been replaced in its turn
                later = (
                    () if key in live and key != old else (*names["replacements"].get(key, ()), primary.get(key, key))
                )
                reached += [one for one in dict.fromkeys(later) if one not in reached]
            yield from ((2, key_text(old), key) for key in reached if key in live)
        yield from ((3, label, key) for key, label in names["labels"].items() if key in live)
        yield from ((4, other, key) for key, others in names["synonyms"].items() if key in live for other in others)

    def _table(self, spelling: Callable[[str], str]) -> dict[str, list[Key]]:
        rank_of: dict[str, int] = {}
        keys_of = defaultdict(list)
        for rank, name, key in self._entries():
            if rank_of.setdefault(name := spelling(name), rank) == rank:
                keys_of[name].append(key)
        return dict(keys_of)

    @cached_property
    def _exact(self) -> dict[str, list[Key]]:
        return self._table(str)

    @cached_property
    def _inexact(self) -> dict[str, list[Key]]:
        return self._table(_loose)

    def find(self, name: Any) -> Key | None:
        """Raises if the name is ambiguous."""
        keys = self._exact.get(key_text(name)) or self._inexact.get(_loose(key_text(name)), [None])
        return only_key(f"the name {brief(name)}", list(dict.fromkeys(keys)), self._names["labels"])


def only_key(what: str, keys: list[Any], labels: dict[Key, str]) -> Any:
    if len(keys) > 1:
        alike = len({labels.get(key) for key in keys}) == 1
        listed = [brief(key) + f" ({brief(labels.get(key))})" * (key in labels and not alike) for key in keys[:_LISTED]]
        raise ValueError(
            f"{what} belongs to {len(keys)} nodes; choose a key: {', '.join(listed)}" + ", ..." * (len(keys) > _LISTED)
        )
    return keys[0]
