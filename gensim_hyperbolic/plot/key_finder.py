"""Finds the keys that the names in a user's data stand for."""

from ..core.keys import Key, is_missing, key_text
from ..keyedvectors import PoincareKeyedVectors
from ..readers.containers.path_lines import JOINER


class KeyFinder:
    """Looks names up as `kv.resolve` does, in each of some sets of vectors in turn."""

    def __init__(self, *vectors: PoincareKeyedVectors) -> None:
        self._keys = vectors[0].key_to_index
        self._resolvers = [kv.resolver() for kv in vectors]

    def keys_named(self, name: Key) -> list[Key]:
        """Return the key of a name, all the replacements of a term that was split, or nothing.

        Raises:
            ValueError: Several nodes have the name.
        """
        if is_missing(name):
            return []
        if name in self._keys:
            return [name]
        for resolver in self._resolvers:
            keys = resolver.find_all(_as_text(name))
            if keys:
                return keys
        return []

    def why_unknown(self, name: Key) -> str:
        """Return a sentence about a name that stands for no key, with the keys that are near it."""
        reason = str(self._resolvers[0].error_for(name))
        return reason if reason.endswith("?") else f"{reason}."


def _as_text(name: Key) -> str:
    if isinstance(name, tuple):  # as `groupby` gives for the levels of a path
        return JOINER.join(map(key_text, name))
    if isinstance(name, float) and name.is_integer():  # one gap turns a column of integers into floats
        return str(int(name))
    return key_text(name)
