"""Tells users what their relations hold, and refuses keys that are probably not what was meant."""

import logging
import warnings
from collections.abc import Iterator

import numpy as np

from .adjacency import Adjacency
from .aliases import BoolArray, IntArray
from .checks import brief
from .graph import Graph
from .keys import Key, key_text, refuse_lookalikes
from .relations import Relations

logger = logging.getLogger(__name__)

_USER_LEVEL = 4  # of the stack: `report`, its caller, the public call, and then the user's line
_EXAMPLES_SHOWN = 6  # of a network's links, or of a cycle's nodes
_BRANCHES_SHOWN = (3, 3, 2)  # at each level: with the counts, about a screen
_LONGEST_NAME = 100


def summarise(relations: Relations, graph: Graph) -> dict[str, int]:
    """Return the counts that describe some relations. "pairs" leaves out repeats and self-pairs."""
    copies = 1 if graph.directed else 2
    pairs = len(graph.given.targets) // copies
    self_pairs = int(np.count_nonzero(relations.pairs[:, 0] == relations.pairs[:, 1]))
    counts = {"nodes": len(graph), "pairs": pairs}
    if graph.is_closed:
        counts["closure"] = len(graph.ancestors.targets) // copies
    if graph.is_hierarchy:
        counts["roots"] = int(np.count_nonzero(_is_root(graph)))
        counts["depth"] = int(graph.depth.max())
    counts["repeats"] = len(relations) - self_pairs - pairs
    if counts["repeats"] and not graph.directed:  # an edge that is listed both ways round is no repeat
        is_link = relations.pairs[:, 0] != relations.pairs[:, 1]
        firsts, seconds = relations.pairs[is_link].T
        counts["repeats"] = len(firsts) - len(Adjacency.from_pairs(len(graph), firsts, seconds).targets)
    counts["self-pairs"] = self_pairs
    return counts


def describe_kind(graph: Graph) -> str:
    """Return what the graph is, in words."""
    if graph.is_hierarchy:
        return "a hierarchy"
    if graph.is_noisy:
        return "noisy pairs"
    if graph.directed:
        return "a directed network"
    if graph.sides is None:
        return "a network"
    second_count = np.count_nonzero(graph.sides)
    return f"a two-sided network ({len(graph) - second_count:,} and {second_count:,} nodes)"


def counts_repeats(graph: Graph) -> bool:
    """Return whether a repeated pair weighs more. Otherwise the repeat is dropped."""
    return graph.is_noisy or not graph.directed


def turning_message(turned: Relations) -> str:
    """Return the warning for a hierarchy that came with the parent first, given its pairs as they are now."""
    child, parent = turned[int(np.argmax(turned.pairs[:, 0] != turned.pairs[:, 1]))]
    return (
        f"the pairs seem to have the parent first, so they were turned: {brief(child)} now lies below {brief(parent)}; "
        "to prevent this, swap them so that the child comes first, or pass directed=True (--directed) to keep them "
        "as given"
    )


def report(relations: Relations, graph: Graph) -> None:
    """Log the counts, refuse mistaken keys and warn of cycles. Call it two frames below a public call."""
    _refuse_mistaken_keys(relations.nodes)
    counts = summarise(relations, graph)
    logger.info("%d distinct pairs of %d nodes, taken as %s", counts["pairs"], counts["nodes"], describe_kind(graph))
    if not counts_repeats(graph) and (counts["repeats"] or counts["self-pairs"]):
        logger.info("dropped %(repeats)d repeats and %(self-pairs)d self-pairs", counts)
    elif counts["repeats"] or counts["self-pairs"]:
        logger.info("%(repeats)d repeats add to the weights of their edges; dropped %(self-pairs)d self-pairs", counts)
    if graph.is_closed:
        logger.info("closing the hierarchy added %d pairs", counts["closure"] - counts["pairs"])
    if graph.directed and graph.on_cycle.any():
        warnings.warn(_cycle_message(relations, graph), stacklevel=_USER_LEVEL)


def _refuse_mistaken_keys(keys: list[Key]) -> None:
    key_types = set(map(type, keys))
    if len(key_types & {str, bytes, int, float}) > 1:
        refuse_lookalikes(reversed(keys), set(keys))

    fractions = []
    if float in key_types:
        fractions = [key for key in keys if type(key) is float and not key.is_integer()]
    if 2 * len(fractions) > len(keys):
        raise ValueError(
            f"numbers such as {fractions[0]} do not look like keys; each row must be a (child, parent) pair, not a "
            "point or distances, and codes such as 1.10 must be strings"
        )


def _is_root(graph: Graph) -> BoolArray:
    """Flag the nodes that have children and no parents."""
    has_children = np.bincount(graph.given.targets, minlength=len(graph)) > 0
    return has_children & (graph.given.lengths == 0)


def _cycle_message(relations: Relations, graph: Graph) -> str:
    """Return the warning for directed pairs, some of which lie on cycles."""
    cycle = _describe_cycle(relations, graph)
    if not graph.is_hierarchy:
        return (
            f"most pairs lie on cycles, such as {cycle}, so this is no hierarchy and "
            "the pairs are used as given; for a network, pass directed=False (--undirected), and for pairs of "
            'which some are wrong, method="noisy" (--method noisy)'
        )
    message = f"{graph.on_cycle.sum():,} pairs lie on cycles, such as {cycle}"
    if graph.is_closed:
        message += "; the members of a cycle count as each other's ancestors"
    return message


def _describe_cycle(relations: Relations, graph: Graph) -> str:
    """Return one of the graph's cycles, written as 'a' -> 'b' -> 'a'."""
    cycle = _find_cycle(graph)
    names = [brief(relations.nodes[node]) for node in cycle[:_EXAMPLES_SHOWN]]
    if len(cycle) > _EXAMPLES_SHOWN:
        names.append("...")
    else:
        names.append(names[0])
    return " -> ".join(names)


def _find_cycle(graph: Graph) -> list[int]:
    """Walk along links that lie on cycles until a node comes again, and return the nodes of that loop."""
    cyclic_links = graph.given.where(graph.on_cycle)
    node = int(np.argmax(cyclic_links.lengths > 0))
    step_of: dict[int, int] = {}
    while node not in step_of:
        step_of[node] = len(step_of)
        node = int(cyclic_links[node][0])
    walk = list(step_of)
    return walk[step_of[node] :]


def top_of_tree(relations: Relations, graph: Graph) -> Iterator[str]:
    """Yield an outline of the spanning tree's biggest branches, or the first links of a network."""
    if not graph.is_hierarchy:
        for child, parent in relations.pairs[:_EXAMPLES_SHOWN].tolist():
            yield f"{_shown_name(relations, child)} -- {_shown_name(relations, parent)}"
        return
    sizes = graph.tree.sizes

    def outline(siblings: IntArray, level: int) -> Iterator[str]:
        indent = "  " * level
        largest_first = siblings[np.argsort(-sizes[siblings], kind="stable")]
        shown = largest_first[: _BRANCHES_SHOWN[level]].tolist()
        for node in shown:
            line = indent + _shown_name(relations, node)
            if sizes[node] > 1:
                line += f" ({sizes[node] - 1:,} below)"
            yield line
            if level + 1 < len(_BRANCHES_SHOWN):
                yield from outline(np.flatnonzero(graph.parent == node), level + 1)
        if len(siblings) > len(shown):
            yield f"{indent}... and {len(siblings) - len(shown):,} more"

    yield from outline(np.flatnonzero(graph.parent < 0), level=0)


def _shown_name(relations: Relations, node: int) -> str:
    """Return a node's label and key, cut to fit a line."""
    key = relations.nodes[node]
    text = key_text(key)
    label = relations.labels.get(key)
    if not label:
        name = text
    elif text.endswith(label):  # as a path ends in its last part
        name = label
    else:
        name = f"{label} [{text}]"
    if len(name) > _LONGEST_NAME:
        return name[: _LONGEST_NAME - 3] + "..."
    return name
