"""Carries over to a new release what it does not state itself: rows, names, and the vectors that the user added."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..core.aliases import IntArray
from ..core.keys import Key
from ..core.relations import NAME_TABLES, Relations
from ..keyedvectors import PoincareKeyedVectors
from ..training.state import State, carried_rows, new_numbers

Value = TypeVar("Value")
_DESCRIPTIONS = ("labels", "synonyms", "alt_ids", "definitions")  # the tables that describe the nodes
_WITHDRAWN_IDS = ("replacements", "to_consider")  # and those that lead from withdrawn ids to keys


def carried_over(old: State, links: Relations, old_of: IntArray) -> State:
    """Return a state with the nodes of the new release, and the rows of the old. New rows are zeros."""
    old_rows = np.where(old_of >= 0, old.rows()[old_of], -1)
    kv = copy.copy(old.kv)
    kv.vectors = carried_rows(old.kv.vectors, old_rows)
    if kv.index_to_key == links.nodes:  # copies are much quicker to make
        kv.index_to_key = kv.index_to_key.copy()
        kv.key_to_index = kv.key_to_index.copy()
    else:
        kv.set_arrays(links.nodes, kv.vectors)
    kv.expandos = {name: carried_rows(values, old_rows) for name, values in old.kv.expandos.items()}
    kv.expandos["count"] = np.bincount(links.pairs.ravel(), minlength=len(links.nodes))
    for table in NAME_TABLES:
        setattr(kv, table, dict(getattr(links, table)))
    return replace(old.reindexed(links, old_of), kv=kv, losses=list(old.losses), trained_fit=dict(old.trained_fit))


def keep_names(old: Relations, release: Relations, old_of: IntArray, renames: Mapping[Key, Key]) -> None:
    """Give the release the old names that it does not replace.

    A release that labels a key describes it in full, in each kind of name that the release has at all. So a new
    ontology can withdraw a synonym, and bare pairs withdraw nothing.
    """
    removed = {old.nodes[node] for node in np.flatnonzero(new_numbers(old_of, len(old.nodes)) < 0).tolist()}
    labelled = release.labels
    for table in _DESCRIPTIONS:
        given = getattr(release, table)
        kept = _under_new_keys(getattr(old, table), removed, renames)
        if kept == given:  # as in most releases, and quick to tell
            continue
        if given:
            kept = {key: names for key, names in kept.items() if key not in labelled}
        setattr(release, table, kept | given)

    for table in _WITHDRAWN_IDS:
        kept = getattr(old, table)
        if kept:
            present = set(release.nodes)
            kept = {old_id: _renamed(keys, renames) for old_id, keys in kept.items() if old_id not in present}
            setattr(release, table, kept | getattr(release, table))
    release.former_labels = _former_labels(old, release, removed, renames)


def _under_new_keys(table: dict[Key, Value], removed: set[Key], renames: Mapping[Key, Key]) -> dict[Key, Value]:
    if not removed and not renames:
        return table
    return {renames.get(key, key): value for key, value in table.items() if key not in removed}


def _renamed(keys: tuple[Key, ...], renames: Mapping[Key, Key]) -> tuple[Key, ...]:
    return tuple(renames.get(key, key) for key in keys)


def _former_labels(
    old: Relations, release: Relations, removed: set[Key], renames: Mapping[Key, Key]
) -> dict[Key, tuple[str, ...]]:
    """Return the former labels of both releases, with each label that this one changes or takes away."""
    earlier = list(old.former_labels.items())
    if old.labels != release.labels:
        for key, label in old.labels.items():
            if release.labels.get(renames.get(key, key)) != label:
                earlier.append((key, (label,)))

    reused = removed.intersection(release.nodes) if removed else set()  # these keys now name other nodes
    former_labels = dict(release.former_labels)
    for key, labels in earlier:
        if key not in reused:
            new_key = renames.get(key, key)
            former_labels[new_key] = tuple(dict.fromkeys((*former_labels.get(new_key, ()), *labels)))
    return former_labels


def users_rows(state: State, kv: PoincareKeyedVectors) -> IntArray:
    """Return the rows that the user added to a state's vectors, of those whose keys `kv` lacks."""
    is_added = np.ones(len(state.kv), bool)
    is_added[state.rows()] = False
    rows = np.flatnonzero(is_added)
    keys = [state.kv.index_to_key[row] for row in rows.tolist()]
    return rows[[key is not None and key not in kv for key in keys]]


def append_rows(kv: PoincareKeyedVectors, source: PoincareKeyedVectors, rows: IntArray) -> None:
    """Add some rows of other vectors, with their attributes and names."""
    if not len(rows):
        return
    keys = [source.index_to_key[row] for row in rows.tolist()]
    attributes = {name: values[rows] for name, values in source.expandos.items() if name in kv.expandos}
    kv.add_vectors(keys, source.vectors[rows], attributes)
    for table in NAME_TABLES:
        names = getattr(source, table)
        getattr(kv, table).update({key: names[key] for key in keys if key in names})
