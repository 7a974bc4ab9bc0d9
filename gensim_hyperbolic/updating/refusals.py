"""The updates that are refused before any training, as they would lose data or leave frozen nodes in wrong places."""

from typing import NoReturn

import numpy as np

from ..core.aliases import IntArray
from ..core.checks import brief
from ..core.graph import Graph
from ..core.relations import Relations
from ..training.graph_method import Comparison
from ..training.state import State, new_numbers
from .comparison import has_other_links_among

_MOST_REMOVED = 0.5  # of the nodes; a release that lacks more is more likely a list of additions, or the wrong file


def refuse_mass_removal(old: Relations, old_of: IntArray) -> None:
    removed = np.flatnonzero(new_numbers(old_of, len(old.nodes)) < 0)
    if len(removed) <= _MOST_REMOVED * len(old.nodes):
        return
    raise ValueError(
        f"update takes a whole release, and this one would remove {len(removed):,} of the model's {len(old.nodes):,} "
        f"nodes, such as {brief(old.nodes[removed[0]])}. To add links, call build_vocab(pairs, update=True) and train "
        "(the command add). If keys were renamed, pass renamed= (--renamed). To remove the nodes, pass "
        "allow_removal=True (--allow-removal)"
    )


def refuse_lost_numbers(old: Relations, new: Relations) -> None:
    """Refuse a release that lacks the lengths or the weights of the model's links, unless those were all 1."""
    for name, option in (("lengths", "length"), ("weights", "weight")):
        old_values = getattr(old, name)
        new_values = getattr(new, name)
        had_values = old_values is not None and (np.nan_to_num(old_values, nan=1) != 1).any()
        has_values = new_values is not None and not np.isnan(new_values).all()
        if had_values and not has_values:
            raise ValueError(
                f"the model's links have {name}, and this release has none. Read them with {option}= (--{option}) or, "
                f"to make them all 1, set relations.{name} = numpy.ones(len(relations))"
            )


def refuse_stuck_nodes(state: State, before: Graph, after: Graph, old_of: IntArray, comparison: Comparison) -> None:
    """Refuse to give a frozen node another place in a hierarchy, or to change an edge between two frozen nodes."""
    if not state.frozen.any():
        return
    if after.is_hierarchy:
        is_stuck = state.frozen & ~comparison.is_placed
    else:
        is_stuck = has_other_links_among(before, after, np.where(state.frozen, old_of, -1))
    if is_stuck.any():
        refuse_to_move(state, np.flatnonzero(is_stuck))


def refuse_to_move(state: State, stuck: IntArray) -> NoReturn:
    subject = brief(state.nodes[stuck[0]])
    if len(stuck) > 1:
        subject += f" (the first of {len(stuck):,})"
    raise ValueError(
        f"{subject} is frozen, so its vector cannot follow its new links. Nothing was changed; call unfreeze first"
    )
