"""Tells users what their relations hold: counts, and warnings about input that is not the hierarchy it should be."""

import logging
import warnings
from collections.abc import Iterator

import numpy as np

from .checks import brief
from .graph import Graph
from .keys import key_text, warn_of_twins
from .relations import Relations

logger = logging.getLogger(__name__)
_NAMES_SHOWN = 6
_BRANCHES_SHOWN = (3, 3, 2)  # at each level: with the counts, about a screen
_WIDTH = 100


def summarise(relations: Relations, graph: Graph) -> dict[str, int]:
    """`pairs` counts the distinct ones, without self-pairs."""
    self_pairs = int(np.count_nonzero(relations.pairs[:, 0] == relations.pairs[:, 1]))
    pairs, closure = (len(rows.targets) // (1 if graph.directed else 2) for rows in (graph.given, graph.ancestors))
    counts = {"nodes": len(graph), "pairs": pairs} | ({} if graph.ancestors is graph.given else {"closure": closure})
    if graph.is_hierarchy:
        counts |= {"roots": int(np.count_nonzero(_is_root(graph))), "depth": int(graph.depth.max())}
    return counts | {"repeats": len(relations) - self_pairs - pairs, "self-pairs": self_pairs}


def report(relations: Relations, graph: Graph) -> None:
    """Log the counts, and warn of anything doubtful."""
    counts = summarise(relations, graph)
    logger.info("%(pairs)d distinct pairs of %(nodes)d nodes", counts)
    if counts["repeats"] or counts["self-pairs"]:
        logger.info("dropped %(repeats)d repeats and %(self-pairs)d self-pairs", counts)
    if "closure" in counts:
        logger.info("closing the hierarchy added %d pairs", counts["closure"] - counts["pairs"])
    types = set(map(type, relations.nodes))
    if len(types & {str, bytes, int, float}) > 1:
        warn_of_twins(reversed(relations.nodes), set(relations.nodes), "they are two nodes", 4)
    fractions = (
        [key for key in relations.nodes if type(key) is float and not key.is_integer()] if float in types else []
    )
    if 2 * len(fractions) > len(graph):
        warnings.warn(
            f"numbers such as {fractions[0]} do not look like keys; each row must be a (child, parent) pair, not a "
            "point or distances, and codes such as 1.10 must be strings",
            stacklevel=4,
        )
    elif graph.directed:
        for doubt in _doubts(relations, graph, counts):
            warnings.warn(doubt, stacklevel=4)


def top_of_tree(relations: Relations, graph: Graph) -> Iterator[str]:
    """Lines that show the biggest branches, each node under its deepest parent; of a network, the first links."""

    def name(node: int) -> str:
        key = relations.nodes[node]
        label, text = relations.labels.get(key, ""), key_text(key)
        shown = label if label and text.endswith(label) else f"{label} [{text}]" if label else text
        return shown if len(shown) <= _WIDTH else shown[: _WIDTH - 3] + "..."

    def branches(nodes: np.ndarray, level: int) -> Iterator[str]:
        for node in nodes[np.argsort(-sizes[nodes], kind="stable")[: _BRANCHES_SHOWN[level]]].tolist():
            yield "  " * level + name(node) + (f" ({sizes[node] - 1:,} below)" if sizes[node] > 1 else "")
            if level + 1 < len(_BRANCHES_SHOWN):
                yield from branches(np.flatnonzero(graph.parent == node), level + 1)
        if len(nodes) > _BRANCHES_SHOWN[level]:
            yield "  " * level + f"... and {len(nodes) - _BRANCHES_SHOWN[level]:,} more"

    if not graph.is_hierarchy:
        return (f"{name(child)} -- {name(parent)}" for child, parent in relations.pairs[:_NAMES_SHOWN].tolist())
    sizes = graph.measure_tree()[0]
    return branches(np.flatnonzero(graph.parent < 0), 0)


def _is_root(graph: Graph) -> np.ndarray:
    return (graph.given.lengths == 0) & (np.bincount(graph.given.targets, minlength=len(graph)) > 0)


def _doubts(relations: Relations, graph: Graph, counts: dict[str, int]) -> list[str]:
    if not graph.is_hierarchy:
        return [
            f"most pairs lie on cycles, such as {_a_cycle(relations, graph)}, so this is no hierarchy and the pairs "
            "are used as given; for a network, pass directed=False (--undirected)"
        ]
    doubts, roots, pairs, closure = [], counts["roots"], counts["pairs"], len(graph.ancestors.targets)
    if graph.on_cycle.any():
        effect = "" if graph.ancestors is graph.given else "; the members of a cycle count as each other's ancestors"
        doubts.append(f"{graph.on_cycle.sum():,} pairs lie on cycles, such as {_a_cycle(relations, graph)}{effect}")
    if 2 * roots > len(graph):
        doubts.append(
            f"{roots:,} of {len(graph):,} nodes are roots, so the pairs may be upside down: the child comes "
            "first, so for a networkx graph pass graph.reverse(), and for a table set child= and parent= "
            "(--child, --parent)"
        )
    elif closure > 2 * pairs and _is_tangled(graph):
        doubts.append(
            f"this looks like a network and no hierarchy: closing took {pairs:,} pairs to {closure:,}; "
            "for a network pass directed=False (--undirected), or use the pairs as given with closure=False "
            "(--no-closure)"
        )
    return doubts


def _is_tangled(graph: Graph) -> bool:
    """In a hierarchy, a node has few direct parents and leads to few roots: real ones stay below both bounds."""
    children = np.count_nonzero(graph.given.lengths)
    roots_reached = np.count_nonzero(_is_root(graph)[graph.ancestors.targets])
    return bool(roots_reached > 5 * children or np.count_nonzero(graph.direct) > 2.2 * children)


def _a_cycle(relations: Relations, graph: Graph) -> str:
    cyclic = graph.given.where(graph.on_cycle)
    node = int(np.argmax(cyclic.lengths > 0))
    step_of: dict[int, int] = {}
    while node not in step_of:
        step_of[node] = len(step_of)
        node = int(cyclic[node][0])
    cycle = list(step_of)[step_of[node] :]
    names = [brief(relations.nodes[member]) for member in cycle[:_NAMES_SHOWN]]
    return " -> ".join([*names, names[0] if len(cycle) <= _NAMES_SHOWN else "..."])
