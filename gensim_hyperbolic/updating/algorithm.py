"""Makes the state of a model for a new release. The old state is left as it is, so a failure loses nothing."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Generic, NamedTuple

import numpy as np

from ..core import summary
from ..core.aliases import BoolArray, IntArray
from ..core.keys import Key
from ..core.relations import Relations
from ..keyedvectors.known_links import KnownLinks
from ..training.graph_method import Comparison, GraphMethod, MethodsGraph
from ..training.state import State, carried_rows, new_numbers
from .carrying import append_rows, carried_over, users_rows
from .changes import Changes
from .fit import ALL_NODES, FitCheck, has_spreads, is_flawless
from .part import Part, part_around_leaves
from .refusals import refuse_stuck_nodes
from .renames import Match
from .repair import Repair
from .settling import settle

# A few leaves are checked alone. The whole graph is checked again when so large a share of it has changed that way.
_BETWEEN_WHOLE_CHECKS = 0.002


class Outcome(NamedTuple):
    state: State
    changes: Changes


class Update(Generic[MethodsGraph]):
    """One update of a model.

    Args:
        old: The model's state.
        links: The whole new release.
        match: Which old node each new one is.
        method: The model's.
        graph_of: Returns the method's graph of some links. The model keeps the last one that was asked for.
    """

    def __init__(
        self,
        old: State,
        links: Relations,
        match: Match,
        method: GraphMethod[MethodsGraph],
        graph_of: Callable[[Relations], MethodsGraph],
    ) -> None:
        self._old = old
        self._old_links = old.required_links()
        self._links = links
        self._method = method
        self._graph_of = functools.cache(graph_of)
        self._is_trained = method.is_trained(old)
        self._renames = match.renames
        self._old_of = match.old_of
        self._old_rows = np.where(match.old_of >= 0, old.rows()[match.old_of], -1)

    def run(self, retrain: bool) -> Outcome:
        """Return the new state, or raise if it cannot fit. With `retrain`, kept vectors may move until it does."""
        return self._update_of_leaves() or self._update_of_whole(retrain)

    def _update_of_leaves(self) -> Outcome | None:
        """Update only the part around a few changed leaves. Return None if more has changed, or they fit poorly."""
        method = self._method
        if not self._is_trained or not method.has_local_leaves(self._old) or self._old.kv.calibration is None:
            return None
        new = carried_over(self._old, self._links, self._old_of)
        part = part_around_leaves(self._old_links, new, self._old_of, method)
        if part is None:
            return None
        comparison = self._settle(part)

        is_relinked = comparison.is_moved | (part.old_of < 0)
        step = _BETWEEN_WHOLE_CHECKS * len(new.nodes)
        steps_before = np.count_nonzero(self._old.relinked) // step
        self._mark_relinked(new, part.nodes[is_relinked])
        if np.count_nonzero(new.relinked) // step > steps_before:
            return None
        if not is_flawless(method.score_nodes(part.state, part.after, np.flatnonzero(is_relinked))):
            return None
        new.kv.links = KnownLinks(new.nodes, *self._links.pairs.T)  # as given, as only a part has a graph
        return self._outcome(new, moved_nodes=part.nodes[comparison.is_moved])

    def _update_of_whole(self, retrain: bool) -> Outcome:
        method = self._method
        before = self._graph_of(self._old_links)
        after = self._graph_of(self._links)
        summary.report(self._links, after)
        new = carried_over(self._old, self._links, self._old_of)
        comparison = self._settle(Part(np.arange(len(after)), new, before, after, self._old_of))
        method.mark_rows(new, after)
        method.calibrate_later(new, after)

        if self._is_trained:
            if not has_spreads(new.trained_fit):  # no update has yet scored the last full training
                check = FitCheck(method, before, self._old.nodes, {ALL_NODES: np.ones(len(before), bool)})
                new.trained_fit = check.summary(check.score(self._old)) | new.trained_fit
            is_relinked = comparison.is_moved | (self._old_of < 0)
            is_changed = self._is_changed(new)
            self._mark_relinked(new, np.flatnonzero(is_relinked & is_changed))
            new = Repair(new, after, method, is_relinked, is_changed).fitting_state(retrain)
        new.kv.fit_calibration()  # now, before the user can change the vectors
        return self._outcome(new, moved_nodes=np.flatnonzero(comparison.is_moved))

    def _settle(self, part: Part[MethodsGraph]) -> Comparison:
        comparison = self._method.compare(part.before, part.after, part.old_of)
        refuse_stuck_nodes(part.state, part.before, part.after, part.old_of, comparison)
        if self._is_trained:
            settle(part.state, part.after, comparison, self._method)
        else:  # no vector is worth keeping
            settle(part.state, part.after, replace(comparison, is_kept=part.state.frozen), self._method)
        return comparison

    def _mark_relinked(self, new: State, nodes: IntArray) -> None:
        new.relinked = carried_rows(self._old.relinked, self._old_of)
        new.relinked[nodes] = True

    def _is_changed(self, new: State) -> BoolArray:
        old_points = self._old.kv.vectors.take(self._old_rows, axis=0)
        return (self._old_of < 0) | (new.kv.vectors != old_points).any(axis=1)

    def _outcome(self, new: State, moved_nodes: IntArray) -> Outcome:
        changed_nodes = np.flatnonzero(self._is_changed(new))
        append_rows(new.kv, self._old.kv, users_rows(self._old, new.kv))
        return Outcome(new, self._changes(new, moved_nodes, changed_nodes))

    def _changes(self, new: State, moved_nodes: IntArray, changed_nodes: IntArray) -> Changes:
        is_removed = new_numbers(self._old_of, len(self._old.nodes)) < 0
        removed = _keys_at(self._old.nodes, np.flatnonzero(is_removed))
        moved = _keys_at(self._links.nodes, moved_nodes)
        changed = _keys_at(self._links.nodes, changed_nodes)

        labels = {}
        for key in itertools.chain(removed, moved, changed, self._renames, self._renames.values()):
            label = new.kv.labels.get(key) or self._old.kv.labels.get(key)
            if label:
                labels[key] = label
        return Changes(
            added=_keys_at(self._links.nodes, np.flatnonzero(self._old_of < 0)),
            removed=removed,
            moved=moved,
            renamed=self._renames,
            changed=changed,
            kept=len(new.kv) - len(changed),
            labels=labels,
        )


def _keys_at(keys: list[Key], numbers: IntArray) -> list[Key]:
    return [keys[number] for number in numbers.tolist()]
