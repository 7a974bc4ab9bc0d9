"""Finds which node of the old release each node of the new one is."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..core.aliases import IntArray
from ..core.checks import brief
from ..core.keys import Key
from ..core.relations import Relations
from ..readers.shapes.paths import JOINER
from ..training.state import old_numbers
from .clades import match_clades, positional_names


class Match(NamedTuple):
    old_of: IntArray  # the old number of each new node, or -1
    renames: dict[Key, Key]  # the new key of each old node that has another


def match_keys(old: Relations, new: Relations) -> Match:
    """Match the nodes that have the same key."""
    return Match(old_numbers(old.nodes, new.nodes), renames={})


def match_release(old: Relations, new: Relations, renamed: Mapping[Key, Key]) -> Match:
    """Match nodes as the user renamed them, or else by their leaves if their keys are positions, or else by key."""
    renames = _complete_renames(renamed, old.nodes, new.nodes)
    positional = {key: name for key, name in positional_names(old).items() if key not in renamed}
    if not renames and not positional:
        return match_keys(old, new)

    # A renamed node wins over an old node that had its new key.
    free_keys = set(new.nodes) - set(renames.values())
    new_key_of = {key: key for key in old.nodes if key in free_keys and key not in positional} | renames
    if positional:
        new_key_of |= match_clades(old, new, positional, new_key_of)
    number_of = {new_key_of[key]: number for number, key in enumerate(old.nodes) if key in new_key_of}
    return Match(
        old_of=np.array([number_of.get(key, -1) for key in new.nodes], np.int64),
        renames={old_key: new_key for old_key, new_key in new_key_of.items() if old_key != new_key},
    )


def _complete_renames(renamed: Mapping[Key, Key], old_keys: list[Key], new_keys: list[Key]) -> dict[Key, Key]:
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
