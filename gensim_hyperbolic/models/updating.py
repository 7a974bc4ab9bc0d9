"""Makes the state of a model for a new release, beside the old state, which is left as it is."""

import copy
import itertools
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..core import summary
from ..core.checks import brief
from ..core.graph import Graph
from ..core.keys import Key
from ..core.relations import NAMES, Relations
from ..core.skeleton import MeasuredGraph
from ..evaluation.distortion import ScoredPairs
from ..training.arguments import Settings
from ..training.calibrate import calibrate
from ..training.distances.first_layout import has_room
from ..training.distances.stress import Stress, calibrate_if_sound
from ..training.loop import run_epochs
from ..training.start import innermost
from ..training.state import State
from .changes import Changes
from .fit_check import sampled_map
from .leaves import settle_leaves
from .path_changes import compare_paths
from .releases import Comparison, compare, same_nodes

_CHECKED_NODES = 1000  # MAP to about 0.005
_FALL = 0.02  # in MAP since the last full training, from which another is due
_CHECKED_SOURCES = 100  # distortion to about a twentieth of itself
_RISE = 0.02  # likewise in distortion
_WORTH_A_CHECK = 0.002  # the share of vectors that must change for a check to be worth its time


def updated(
    old: State,
    links: Relations,
    renamed: Mapping,
    graph_of: Callable[[Relations], Graph],
    method: Any,
    settings: Settings,
    is_closed: bool,
) -> tuple[State, Changes]:
    assert old.links is not None
    old_of, renames = same_nodes(old.nodes, links.nodes, renamed)
    state, is_old = _carried_over(old, links, old_of), old_of >= 0
    frozen, points, before = state.frozen, state.kv.vectors, state.kv.vectors.copy()
    is_measured = method is Stress
    is_trained = old.kv.scale is not None if is_measured else old.burnt_in or bool(old.losses)
    has_short_way = is_closed and is_trained and not is_measured
    found = settle_leaves(old.links, links, old_of, points, frozen, settings) if has_short_way else None
    if found is None:
        former_graph, graph = graph_of(old.links), graph_of(links)
        summary.report(links, graph)
        found = compare(former_graph, graph, old_of)
        if isinstance(former_graph, MeasuredGraph) and isinstance(graph, MeasuredGraph):
            found = compare_paths(former_graph, graph, old_of, found)
        train = _train_paths if is_measured else _train
        train(state, graph, found if is_trained else found._replace(is_kept=frozen), method, settings)
    fit: Callable = calibrate_if_sound if is_measured else calibrate
    state.kv.calibration = lambda: fit(state, graph_of(links), settings)
    is_changed = ~is_old | (points != before).any(axis=1)
    if not is_measured and is_changed.any():
        state.kv.scale = None
    if is_trained and is_changed.mean() > _WORTH_A_CHECK:
        state.kv.fit_calibration()
        decline = _rise_in_distortion if is_measured else _fall_in_map
        if fault := decline(old, state, graph_of, settings):
            _warn(f"{fault} since the last full training; train a new model")
    if 2 * np.count_nonzero(is_old) < len(is_old):
        example = brief(links.nodes[np.argmin(is_old)])
        _warn(f"{np.mean(~is_old):.0%} of the keys are new, such as {example}; if keys were renamed, pass renamed=")
    if stuck := np.count_nonzero(frozen & ~found.is_kept):
        _warn(
            f"{stuck:,} frozen nodes have other ancestors or neighbours now, but keep their vectors; unfreeze and train"
        )
    return state, _changes(old, state, old_of, renames, found.is_moved, is_changed)


def _fall_in_map(old: State, new: State, graph_of: Callable, settings: Settings) -> str | None:
    best = new.trained_map = old.trained_map or sampled_map(old, graph_of(old.links), settings, _CHECKED_NODES)
    now = sampled_map(new, graph_of(new.links), settings, _CHECKED_NODES)
    return f"MAP has fallen from {best:.3f} to {now:.3f}" if now < best - _FALL else None


def _rise_in_distortion(old: State, new: State, graph_of: Callable, settings: Settings) -> str | None:
    def distortion(state: State) -> float:
        skeleton = graph_of(state.links).skeleton
        pairs = ScoredPairs(skeleton, skeleton.positions, state.kv.vectors[state.rows()], settings.space)
        return pairs.scores(state.kv.scale, _CHECKED_SOURCES, settings.workers)["distortion"]

    best = new.trained_distortion = old.trained_distortion or distortion(old)
    now = distortion(new)
    return f"the distortion has risen from {best:.3f} to {now:.3f}" if now > best + _RISE else None


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=5)


def _carried_over(old: State, links: Relations, old_of: np.ndarray) -> State:
    """A state with the keys and names of the new release, and the rows of the old. New rows are at the origin."""
    rows = old.rows()[old_of]

    def carried(values: np.ndarray) -> np.ndarray:
        taken = np.asarray(values).take(rows, axis=0)
        taken[old_of < 0] = 0
        return taken

    kv = copy.copy(old.kv)
    kv.vectors = carried(kv.vectors)
    if kv.index_to_key == links.nodes:
        kv.index_to_key, kv.key_to_index = kv.index_to_key.copy(), kv.key_to_index.copy()
    else:
        kv.set_arrays(links.nodes, kv.vectors)
    kv.expandos = {name: carried(values) for name, values in old.kv.expandos.items()}
    kv.expandos["count"] = np.bincount(links.pairs.ravel(), minlength=len(links.nodes))
    for name in NAMES:
        setattr(kv, name, dict(getattr(links, name)))
    return replace(old.reindexed(links, old_of), kv=kv, losses=list(old.losses))


def _train_paths(state: State, graph: Any, found: Comparison, method: Any, settings: Settings) -> None:
    """A scale needs two points to hold it. With fewer, as when the lengths have a new unit, all starts afresh."""
    if np.count_nonzero(found.is_kept | state.frozen) < 2:
        found = found._replace(is_placed=found.is_kept)
        state.kv.scale = None
    _train(state, graph, found, method, settings)
    if not has_room(graph, state.kv.scale or 0, settings):
        message = "the longest paths no longer fit in the ball at the model's scale, and come out short"
        warnings.warn(f"{message}; train a new model", stacklevel=5)


def _train(state: State, graph: Graph, found: Comparison, method: Any, settings: Settings) -> None:
    """On a schedule of its own, with all that keeps its vector frozen."""
    points, frozen, epochs = state.kv.vectors, state.frozen, state.epochs
    if not (is_placed := found.is_placed | frozen).all():
        points[~is_placed] = method.added_points(graph, points, is_placed, settings)
    state.frozen, state.epochs = frozen | found.is_kept, 0
    roots = np.flatnonzero(graph.parent < 0)
    is_ranked = graph.is_hierarchy and method is not Stress
    if is_ranked and len(roots) == 1 and not is_placed[roots[0]] and state.frozen.any():
        # A new root must lie inside the old one, which has the centre. That makes way if it has gained siblings.
        below = np.flatnonzero(graph.parent == roots[0])
        points[roots[0]] = innermost(points[below], settings)
        state.frozen[roots[0]] = True
        if len(below) > 1 and np.count_nonzero(state.frozen[below]) == 1:
            state.frozen[below] = frozen[below]
    if "moments" in state.optimiser:
        state.optimiser["moments"] = state.optimiser["moments"] * state.frozen[:, None]
    if not state.frozen.all():
        free = int(np.count_nonzero(~state.frozen))
        count = (
            method.update_epochs(graph, settings, free) if free < len(graph) else method.default_epochs(graph, settings)
        )
        run_epochs(method(state, graph, settings), count, lambda event: None, False)
    state.frozen, state.epochs = frozen, max(epochs, state.epochs)


def _changes(
    old: State, new: State, old_of: np.ndarray, renames: dict, is_moved: np.ndarray, is_changed: np.ndarray
) -> Changes:
    def keys(flags: np.ndarray) -> list[Key]:
        return [new.nodes[node] for node in np.flatnonzero(flags).tolist()]

    is_gone = np.ones(len(old.kv), bool)
    is_gone[old.rows()[old_of[old_of >= 0]]] = False
    removed = [old.kv.index_to_key[row] for row in np.flatnonzero(is_gone).tolist()]
    moved, changed = keys(is_moved), keys(is_changed)
    named = itertools.chain(removed, moved, changed, renames, renames.values())
    labels = {key: label for key in named if (label := new.kv.labels.get(key) or old.kv.labels.get(key))}
    return Changes(keys(old_of < 0), removed, moved, renames, changed, len(new.nodes) - len(changed), labels)
