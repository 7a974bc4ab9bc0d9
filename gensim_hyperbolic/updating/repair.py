"""Sees to it that an update fits: it passes, is refused, or trains again the smallest part that restores the fit."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import Generic

import numpy as np

from ..core.aliases import BoolArray
from ..core.graph import Graph
from ..training.graph_method import Comparison, GraphMethod, MethodsGraph, NodeScores
from ..training.state import State
from .fit import ALL_NODES, KEPT_NODES, RELINKED_NODES, FitCheck
from .part import spread
from .settling import settle, trained_afresh

_REPAIR_LENIENCY = 0.5  # of the tolerances; a repair that only just passed would fail the next update
_GROWTH = 2  # each part that is tried is at least so many times the last, so all cost about two of the largest
_LARGEST_PART = 0.5  # of the nodes; past this, a new training is as cheap and fits better


class Repair(Generic[MethodsGraph]):
    """Judges the state that an update has settled.

    The fit of the last full training is a cheap standard, but a release may be harder than the one before. So a state
    that falls short of it is compared with a new model of the same links, and only that comparison can refuse it.

    Args:
        state: The settled state.
        graph: The method's graph of its links.
        method: The model's.
        is_relinked: The nodes that the update added or moved.
        is_changed: The nodes whose vectors it changed.
    """

    def __init__(
        self,
        state: State,
        graph: MethodsGraph,
        method: GraphMethod[MethodsGraph],
        is_relinked: BoolArray,
        is_changed: BoolArray,
    ) -> None:
        self._state = state
        self._graph = graph
        self._method = method
        self._is_relinked = is_relinked
        self._is_changed = is_changed

    def fitting_state(self, retrain: bool) -> State:
        """Return the settled state if it fits. Otherwise raise or, with `retrain`, return one that fits."""
        state = self._state
        check = self._check(self._is_changed)
        scores = self._calibrated_scores(check, state)
        fault = self._method.update_fault(state, self._graph)
        if fault is None and check.keeps_up_with(scores, state.trained_fit):
            return state

        if fault is not None and not retrain:
            raise _refusal(fault)
        fresh = trained_afresh(state, self._graph, self._method)
        fresh_scores = self._calibrated_scores(check, fresh)
        fault = fault or check.shortfall(scores, fresh_scores)
        if fault is not None:
            if not retrain:
                raise _refusal(fault)
            state = self._retrained(check.poor_nodes(scores, fresh_scores), fresh)
        if not state.trained_fit:  # it is the new model, which the next update will score
            return state
        return replace(state, trained_fit=check.summary(fresh_scores))

    def _retrained(self, is_poor: BoolArray, fresh: State) -> State:
        frozen = self._state.frozen
        for is_free in _growing_parts(self._graph, is_poor):
            attempt = self._with_part_trained(is_free)
            if self._fault(attempt, is_free, fresh, _REPAIR_LENIENCY) is None:
                return attempt
        if not frozen.any():
            return replace(fresh, losses=self._state.losses + fresh.losses)

        attempt = self._with_part_trained(~frozen)
        fault = self._fault(attempt, ~frozen, fresh, leniency=1)
        if fault is not None:
            raise ValueError(
                f"the frozen vectors cannot fit these links: {fault}. Nothing was changed; call unfreeze first"
            )
        return attempt

    def _with_part_trained(self, is_free: BoolArray) -> State:
        state = self._state
        kv = copy.copy(state.kv)
        kv.vectors = kv.vectors.copy()
        kv.expandos = dict(kv.expandos)
        attempt = replace(state, kv=kv, losses=list(state.losses), optimiser=dict(state.optimiser))
        # A subtree is laid out anew, as its old place may be what is wrong. A network has no layout to start from.
        is_placed = ~is_free | (not self._graph.is_hierarchy)
        comparison = Comparison(is_moved=self._is_relinked, is_kept=~is_free, is_placed=is_placed)
        settle(attempt, self._graph, comparison, self._method)
        return attempt

    def _fault(self, attempt: State, is_free: BoolArray, fresh: State, leniency: float) -> str | None:
        check = self._check(self._is_changed | is_free)
        scores = self._calibrated_scores(check, attempt)
        return self._method.update_fault(attempt, self._graph) or check.shortfall(scores, check.score(fresh), leniency)

    def _check(self, is_changed: BoolArray) -> FitCheck[MethodsGraph]:
        # Each group is judged apart, as a few wrong links would be lost among the many nodes that follow them.
        groups = {
            "the added and moved nodes": self._is_relinked & is_changed,
            KEPT_NODES: self._is_relinked & ~is_changed,
            "the nodes with new vectors": is_changed,
            RELINKED_NODES: self._state.relinked,
            ALL_NODES: np.ones(len(self._graph), bool),
        }
        return FitCheck(self._method, self._graph, self._state.nodes, groups)

    def _calibrated_scores(self, check: FitCheck[MethodsGraph], state: State) -> NodeScores:
        self._method.calibrate_later(state, self._graph)
        return check.score(state)


def _refusal(fault: str) -> ValueError:
    return ValueError(
        f"the vectors that would be kept cannot fit these links: {fault}. Nothing was changed; pass retrain=True "
        "(--retrain) to let the smallest part move that restores the fit"
    )


def _growing_parts(graph: Graph, is_poor: BoolArray) -> Iterator[BoolArray]:
    """Yield ever larger parts of the graph around some nodes."""
    parts = _subtrees_around(graph, is_poor) if graph.is_hierarchy else _neighbourhoods(graph, is_poor)
    last_size = 0
    for is_member in parts:
        size = int(np.count_nonzero(is_member))
        if size > _LARGEST_PART * len(graph):
            return
        if size > 0 and size >= _GROWTH * last_size:
            last_size = size
            yield is_member


def _subtrees_around(graph: Graph, is_poor: BoolArray) -> Iterator[BoolArray]:
    """Yield the subtrees of the nodes, and of those of their ancestors whose subtrees are below a growing limit."""
    children = graph.given.sources
    parents = graph.given.targets
    is_above = is_poor.copy()
    spread(is_above, children, parents)
    limit = 1
    while limit < len(graph):
        is_member = is_poor | (is_above & (graph.tree.sizes <= limit))
        spread(is_member, parents, children)
        yield is_member
        limit *= _GROWTH


def _neighbourhoods(graph: Graph, is_poor: BoolArray) -> Iterator[BoolArray]:
    """Yield the nodes within one edge of some nodes, then those within two, and so on."""
    sources = graph.given.sources
    is_member = is_poor
    while True:
        wider = is_member.copy()
        wider[graph.given.targets[is_member[sources]]] = True
        if np.array_equal(wider, is_member):
            return
        is_member = wider
        yield is_member
