"""Completes the state of a model from a file of format 1 or 2, with what must be worked out from its links."""

import contextlib

import numpy as np

from ..core.graph import build_graph
from ..core.path_links import unmeasured_links
from ..core.relations import Relations
from ..training.arguments import Settings
from ..training.state import State
from .model_settings import Arguments, method_for


def complete_state(state: State, model: Arguments) -> None:
    """Write down the lengths that were taken for granted, and mark the links, sides and parts in the vectors."""
    links = state.links
    has_path_lengths = state.kv.scale is not None
    if links is None or not len(links):
        return
    # Users can leave a model in any state, and its file must open all the same. The calls that need more say so.
    with contextlib.suppress(ValueError, KeyError):
        if model.directed and not has_path_lengths:  # it has neither sides nor parts, so the closure is spared
            state.mark_links(build_graph(links, closure=False))
            return
        method = method_for(model)
        if has_path_lengths:
            _count_missing_lengths_as_one(links, method.settings)
        method.mark_rows(state, method.build_graph(links))


def _count_missing_lengths_as_one(links: Relations, settings: Settings) -> None:
    """Those formats were trained so, where some links had a length, or where they had weights in its place."""
    if links.lengths is None and links.weights is None:
        return
    lengths = np.full(len(links), np.nan) if links.lengths is None else np.array(links.lengths, float)
    if np.isnan(lengths).any():
        graph = build_graph(links, settings.closure, settings.closure_limit, settings.directed)
        lengths[unmeasured_links(links, graph, has_length=~np.isnan(lengths))] = 1
        links.lengths = lengths
