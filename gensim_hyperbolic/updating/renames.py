"""Finds which node of the old release each node of the new one is."""

from collections.abc import Mapping

import numpy as np

from ..core.aliases import IntArray
from ..core.checks import brief
from ..core.keys import Key
from ..readers.shapes.paths import JOINER
from ..training.state import old_numbers


def complete_renames(renamed: Mapping[Key, Key], old_keys: list[Key], new_keys: list[Key]) -> dict[Key, Key]:
    """Check a user's renames, and add those of the paths below a renamed path."""
    if not isinstance(renamed, Mapping):
        raise ValueError(f"renamed must map old keys to new keys, not {brief(renamed)}")
    if not renamed:
        return {}
    known_before = set(old_keys)
    known_after = set(new_keys)
    for old_key, new_key in renamed.items():
        if old_key not in known_before:
            raise ValueError(f"renamed: {brief(old_key)} is no key of the model")
        if new_key not in known_after:
            raise ValueError(f"renamed: {brief(new_key)} is no key of the new release")

    renames = dict(renamed)
    lost_paths = [key for key in old_keys if isinstance(key, str) and key not in known_after]
    for path in sorted(lost_paths, key=len):  # parents first
        parent, _, name = path.rpartition(JOINER)
        if parent in renames:
            new_path = f"{renames[parent]}{JOINER}{name}"
            if new_path in known_after and new_path not in known_before:
                renames.setdefault(path, new_path)
    if len(set(renames.values())) < len(renames):
        raise ValueError("renamed gives two keys the same new key; to merge them, rename one and let the other go")
    return {old_key: new_key for old_key, new_key in renames.items() if old_key != new_key}


def match_nodes(old_keys: list[Key], new_keys: list[Key], renames: Mapping[Key, Key]) -> IntArray:
    """Return the old number of each new node, or -1. A renamed node wins over an old node that had its new key."""
    if not renames:
        return old_numbers(old_keys, new_keys)
    number_of = {key: number for number, key in enumerate(old_keys)}
    renamed_numbers = {new_key: number_of.pop(old_key) for old_key, new_key in renames.items()}
    number_of.update(renamed_numbers)
    return np.array([number_of.get(key, -1) for key in new_keys], np.int64)
