"""Finds the nodes that the names in a user's data stand for."""

from collections import defaultdict
from functools import cached_property

from ..core.checks import brief
from ..core.keys import Key, is_missing, key_text
from ..keyedvectors import PoincareKeyedVectors
from ..readers.containers.path_lines import JOINER
from .scene import Scene


class NodeFinder:
    """Looks a name up as `kv.resolve` does, and then as the end of a path."""

    def __init__(self, kv: PoincareKeyedVectors, scene: Scene) -> None:
        self._kv = kv
        self._drawn = scene.kv.key_to_index
        self._resolver = kv.resolver()
        self._drawn_resolver = scene.kv.resolver()  # which also has the labels that came with the relations

    def nodes_named(self, name: Key) -> list[int] | None:
        """Return the drawn nodes that a name stands for, or None if it stands for no key at all."""
        keys = self.keys_named(name)
        if not keys:
            return None
        return [self._drawn[key] for key in keys if key in self._drawn]

    def keys_named(self, name: Key) -> list[Key]:
        """Return the key of a name, or all the replacements of a term that was split.

        Raises:
            ValueError: Several nodes have the name.
        """
        if is_missing(name):
            return []
        if name in self._kv.key_to_index:
            return [name]
        text = _as_text(name)
        return self._resolver.find_all(text) or self._drawn_resolver.find_all(text) or self._path_ending_in(text)

    def why_unknown(self, name: Key) -> str:
        """Return a sentence about a name that stands for no key, with the keys that are near it."""
        reason = str(self._resolver.error_for(name))
        return reason if reason.endswith("?") else f"{reason}."

    def _path_ending_in(self, text: str) -> list[Key]:
        paths = self._paths_by_end.get(text, [])
        if len(paths) > 1:
            raise ValueError(f"{brief(text)} ends {len(paths)} paths; choose a key: {brief(paths)}")
        return paths

    @cached_property
    def _paths_by_end(self) -> dict[str, list[Key]]:
        paths = defaultdict(list)
        for key in self._kv.index_to_key:
            names = key_text(key).split(JOINER)
            for start in range(1, len(names)):
                paths[JOINER.join(names[start:])].append(key)
        return paths


def _as_text(name: Key) -> str:
    if isinstance(name, tuple):  # as `groupby` gives for several levels
        return JOINER.join(map(key_text, name))
    if isinstance(name, float) and name.is_integer():  # one gap turns a column of integers into floats
        return str(int(name))
    return key_text(name)
