"""Makes the state of a model for a new release. The old state is left as it is, so a failure loses nothing."""

import copy
import functools
import itertools
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Generic, NamedTuple

import numpy as np

from ..core import summary
from ..core.aliases import BoolArray, IntArray
from ..core.checks import brief
from ..core.keys import Key
from ..core.relations import NAME_TABLES, Relations
from ..keyedvectors.calibration import Calibration
from ..training.graph_method import GraphMethod, MethodsGraph
from ..training.state import State, carried_rows
from .changes import Changes
from .part import Part, part_around_leaves
from .renames import complete_renames, match_nodes
from .settling import settle

_MAX_DECAY = 0.02  # in MAP or in distortion, since the last full training; past this another is due
_WORTH_A_CHECK = 0.002  # the share of vectors that must change for a check of the fit to be worth its time


class Outcome(NamedTuple):
    state: State
    changes: Changes
    warnings: list[str]


class Update(Generic[MethodsGraph]):
    """One update of a model.

    Args:
        old: The model's state.
        links: The whole new release.
        renamed: The new key of each old key that the user says was renamed.
        method: The model's.
        graph_of: Returns the method's graph of some links. The model keeps the last one that was asked for.
    """

    def __init__(
        self,
        old: State,
        links: Relations,
        renamed: Mapping[Key, Key],
        method: GraphMethod[MethodsGraph],
        graph_of: Callable[[Relations], MethodsGraph],
    ) -> None:
        self._old = old
        self._old_links = old.required_links()
        self._links = links
        self._method = method
        self._graph_of = functools.cache(graph_of)
        self._is_trained = method.is_trained(old)
        self._renames = complete_renames(renamed, old.nodes, links.nodes)
        self._old_of = match_nodes(old.nodes, links.nodes, self._renames)
        self._new = _carried_over(old, links, self._old_of)

    def run(self) -> Outcome:
        new = self._new
        method = self._method
        old_points = new.kv.vectors.copy()

        part = self._touched_part()
        comparison = method.compare(part.before, part.after, part.old_of)
        if self._is_trained:
            settle(part.state, part.after, comparison, method)
        else:  # no vector is worth keeping
            settle(part.state, part.after, replace(comparison, is_kept=part.state.frozen), method)
        part.state.mark_sides(part.after.sides)
        new.kv.calibration = functools.partial(_calibrate, new, method, self._graph_of)

        warnings = [method.update_warning(part.state, part.after)]
        is_changed = (self._old_of < 0) | (new.kv.vectors != old_points).any(axis=1)
        if self._is_trained and is_changed.mean() > _WORTH_A_CHECK:
            new.kv.fit_calibration()
            warnings.append(self._decay_warning())
        warnings.append(self._new_keys_warning())
        warnings.append(_frozen_warning(part.state.frozen & ~comparison.is_kept))

        changes = self._changes(part.nodes[comparison.is_moved], np.flatnonzero(is_changed))
        return Outcome(new, changes, [warning for warning in warnings if warning])

    def _touched_part(self) -> Part[MethodsGraph]:
        """Return the part around a few changed leaves or, if the release changes more, the whole graph."""
        if self._is_trained and self._method.has_local_leaves(self._old):
            part = part_around_leaves(self._old_links, self._new, self._old_of, self._method)
            if part is not None:
                return part
        before = self._graph_of(self._old_links)
        after = self._graph_of(self._links)
        summary.report(self._links, after)
        return Part(np.arange(len(after)), self._new, before, after, self._old_of)

    def _decay_warning(self) -> str | None:
        """Compare the fit with that of the last full training, so that small losses cannot add up unseen."""
        measure = self._method.fit_measure
        if measure.name not in self._new.trained_fit:
            self._new.trained_fit[measure.name] = self._method.score_fit(self._old, self._graph_of(self._old_links))
        trained_fit = self._new.trained_fit[measure.name]
        current_fit = self._method.score_fit(self._new, self._graph_of(self._links))
        decay = trained_fit - current_fit if measure.higher_is_better else current_fit - trained_fit
        if decay <= _MAX_DECAY:
            return None
        return (
            f"{measure.worsening} from {trained_fit:.3f} to {current_fit:.3f} since the last full training; "
            "train a new model"
        )

    def _new_keys_warning(self) -> str | None:
        is_added = self._old_of < 0
        if is_added.mean() <= 0.5:
            return None
        example = brief(self._links.nodes[np.argmax(is_added)])
        return f"{is_added.mean():.0%} of the keys are new, such as {example}; if keys were renamed, pass renamed="

    def _changes(self, moved_nodes: IntArray, changed_nodes: IntArray) -> Changes:
        old_kv = self._old.kv
        is_removed = np.ones(len(old_kv), bool)
        is_removed[self._old.rows()[self._old_of[self._old_of >= 0]]] = False
        removed = _keys_at(old_kv.index_to_key, np.flatnonzero(is_removed))
        moved = _keys_at(self._links.nodes, moved_nodes)
        changed = _keys_at(self._links.nodes, changed_nodes)

        labels = {}
        for key in itertools.chain(removed, moved, changed, self._renames, self._renames.values()):
            label = self._new.kv.labels.get(key) or old_kv.labels.get(key)
            if label:
                labels[key] = label
        return Changes(
            added=_keys_at(self._links.nodes, np.flatnonzero(self._old_of < 0)),
            removed=removed,
            moved=moved,
            renamed=self._renames,
            changed=changed,
            kept=len(self._links.nodes) - len(changed),
            labels=labels,
        )


def _carried_over(old: State, links: Relations, old_of: IntArray) -> State:
    """Return a state with the keys and names of the new release, and the rows of the old. New rows are zeros."""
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


def _calibrate(
    state: State, method: GraphMethod[MethodsGraph], graph_of: Callable[[Relations], MethodsGraph]
) -> Calibration | None:
    return method.calibrate(state, graph_of(state.required_links()))


def _frozen_warning(is_stuck: BoolArray) -> str | None:
    if not is_stuck.any():
        return None
    return (
        f"{np.count_nonzero(is_stuck):,} frozen nodes have other ancestors or neighbours now, but keep their vectors; "
        "unfreeze and train"
    )


def _keys_at(keys: list[Key], numbers: IntArray) -> list[Key]:
    return [keys[number] for number in numbers.tolist()]
