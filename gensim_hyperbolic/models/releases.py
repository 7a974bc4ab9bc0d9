"""Compares two releases of a graph: which nodes are the same, which have moved, and which can keep their vectors."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..core.adjacency import Adjacency
from ..core.checks import brief
from ..core.graph import Graph
from ..core.keys import Key
from ..readers.shapes.paths import JOINER

_FEW_UPROOTED = 0.05  # of the nodes below a new level; more need their neighbours to make way


class Comparison(NamedTuple):
    """Flags for the nodes of the new release."""

    is_moved: np.ndarray
    is_kept: np.ndarray  # its vector
    is_placed: np.ndarray  # its vector is at least a start


def same_nodes(old: list[Key], new: list[Key], renamed: Any) -> tuple[np.ndarray, dict[Key, Key]]:
    """For each new node the old one that it is, or -1; and the renames, with those of the paths below."""
    if not isinstance(renamed, Mapping):
        raise ValueError(f"renamed must map old keys to new keys, not {brief(renamed)}")
    if not renamed and old == new:
        return np.arange(len(new)), {}
    node_of, known = {key: node for node, key in enumerate(old)}, set(new) if renamed else set()
    for before, after in renamed.items():
        if before not in node_of or after not in known:
            where = (
                f"{brief(before)} is no key of the model"
                if before not in node_of
                else f"{brief(after)} is no key of the new release"
            )
            raise ValueError(f"renamed: {where}")
    renames = dict(renamed)
    for key in sorted((key for key in old if renamed and isinstance(key, str) and key not in known), key=len):
        above, _, name = key.rpartition(JOINER)
        if above in renames and (after := f"{renames[above]}{JOINER}{name}") in known and after not in node_of:
            renames.setdefault(key, after)
    if len(set(renames.values())) < len(renames):
        raise ValueError("renamed gives two keys the same new key; to merge them, rename one and let the other go")
    node_of |= {after: node_of.pop(before) for before, after in renames.items()}
    return np.array([node_of.get(key, -1) for key in new], np.int64), {a: b for a, b in renames.items() if a != b}


def compare(before: Graph, after: Graph, old_of: np.ndarray) -> Comparison:
    is_old, new_of = old_of >= 0, np.full(len(before) + 1, -1)  # the last stands for no node
    new_of[old_of[is_old]] = np.flatnonzero(is_old)

    def differences(old: Adjacency, new: Adjacency) -> tuple[np.ndarray, np.ndarray]:
        """Whose rows differ at all, and whose differ in nodes that both releases have."""
        sources, targets = new_of[old.sources], new_of[old.targets]
        sources, targets = (side[(sources >= 0) & (targets >= 0)] for side in (sources, targets))
        common = np.bincount(sources[new.find(sources, targets) >= 0], minlength=len(after))
        lasting = (np.bincount(side, minlength=len(after)) for side in (sources, new.sources[is_old[new.targets]]))
        return is_old & (np.maximum(old.lengths[old_of], new.lengths) > common), is_old & (
            np.maximum(*lasting) > common
        )

    is_moved = differences(before.direct_links(), after.direct_links())[0]
    differs, is_uprooted = differences(before.ancestors, after.ancestors)
    if not after.is_hierarchy:
        return Comparison(is_moved, is_old & ~differs, is_old)
    is_kept = is_old & ~is_uprooted & ~(differs & _below_a_new_group(after, is_old, is_uprooted))
    return Comparison(is_moved, is_kept, is_old & ~is_uprooted)


def _below_a_new_group(graph: Graph, is_old: np.ndarray, is_uprooted: np.ndarray) -> np.ndarray:
    """A new level has room between a parent and one child, or all of them. One that groups some must gather them."""
    links = graph.direct_links()
    children, parents = links.sources, links.targets
    uprooted, old = (
        np.bincount(graph.ancestors.targets[flags[graph.ancestors.sources]], minlength=len(graph))
        for flags in (is_uprooted, is_old)
    )
    leads_to_old = is_old | (old > 0)
    branches = np.bincount(parents[leads_to_old[children]], minlength=len(graph))
    top = np.arange(len(graph))
    while (climbs := (graph.parent[top] >= 0) & ~is_old[graph.parent[top]] & (branches[graph.parent[top]] == 1)).any():
        top[climbs] = graph.parent[top[climbs]]
    beside = np.append(branches, np.count_nonzero(leads_to_old & (graph.parent < 0)))[graph.parent[top]]
    is_unsettled = (uprooted > _FEW_UPROOTED * old) & (old < is_old.sum())
    is_group = ~is_old & (((branches > 1) & (beside > 1)) | is_unsettled | (links.lengths > 1))
    return np.bincount(graph.ancestors.sources[is_group[graph.ancestors.targets]], minlength=len(graph)) > 0
