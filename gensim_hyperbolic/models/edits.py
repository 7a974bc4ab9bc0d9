"""The relations that small edits give: a release without some nodes or links, or with one node moved."""

import copy
from collections import defaultdict
from collections.abc import Callable, Collection

import numpy as np

from ..core.checks import brief
from ..core.graph import Graph
from ..core.relations import NAMES, Relations

Link = tuple[int, int]


def edited(
    links: Relations, graph: Graph, gone: Collection[int], cut: Collection[Link], added: Collection[Link]
) -> Relations:
    """In a hierarchy, the children of a node that is `gone` pass to its parents. A closure stays a closure."""
    children, parents = links.pairs.T
    is_gone, is_kept = np.isin(np.arange(len(graph)), list(gone)), np.ones(len(links), bool)
    is_closure = (
        graph.is_hierarchy and len(graph.given.targets) == len(graph.ancestors.targets) and not graph.direct.all()
    )
    for child, parent in cut:
        is_link = (children == child) & (parents == parent)
        is_link |= not graph.directed and (children == parent) & (parents == child)
        if not is_link.any() or (is_closure and parent not in direct_parents(graph, child)):
            raise ValueError(
                f"there is no direct link from {brief(links.nodes[child])} to {brief(links.nodes[parent])}"
            )
        is_kept &= ~is_link
    if gone:
        is_kept &= ~is_gone[children] & ~is_gone[parents]
    new = list(added)
    if graph.is_hierarchy:
        tops = {*gone, *(child for child, _ in (*cut, *added))}
        is_below = np.isin(np.arange(len(graph)), list(tops))
        is_below[children[is_below[parents]]] = True
        below = np.flatnonzero(is_below & ~is_gone)
        above = _parents_after(graph, is_gone, set(cut), added, is_closure)
        new = [(node, one) for node in below.tolist() for one in above(node)]
        if is_closure:  # its implied pairs are written anew
            rows, wanted = np.flatnonzero(is_below[children]), set(new)
            is_kept[rows] = [tuple(pair) in wanted for pair in links.pairs[rows].tolist()]
        given = set(map(tuple, links.pairs[is_kept & is_below[children]].tolist()))
        new = [link for link in new if link not in given]
    result, number_of = copy.copy(links), np.cumsum(~is_gone, dtype=np.int32) - 1
    result.pairs = np.concatenate([links.pairs[is_kept], np.array(new, np.int32).reshape(-1, 2)])
    if links.weights is not None:
        result.weights = np.append(links.weights[is_kept], np.ones(len(new)))
    if links.lengths is not None:
        result.lengths = np.append(links.lengths[is_kept], _new_lengths(links, is_gone, cut, added, new))
    if gone:
        result.nodes, result.pairs = [links.nodes[node] for node in np.flatnonzero(~is_gone)], number_of[result.pairs]
        keys = {links.nodes[node] for node in gone}
        for name in (*NAMES, "definitions"):
            setattr(result, name, {key: value for key, value in getattr(links, name).items() if key not in keys})
    return result


def _new_lengths(
    links: Relations, is_gone: np.ndarray, cut: Collection[Link], added: Collection[Link], new: list[Link]
) -> list[float]:
    """A moved node takes its shortest old link along, and a link past nodes that are gone is as long as the way was."""
    given, lengths = np.asarray(links.lengths, float), dict.fromkeys(new, np.nan)
    children, parents = links.pairs.T
    for node in {child for child, _ in added}:
        former = [parent for child, parent in cut if child == node]
        is_own = (children == node) & np.isin(parents, former) | (parents == node) & np.isin(children, former)
        lengths |= {link: np.fmin.reduce(given[is_own], initial=np.nan) for link in added if link[0] == node}
    upward = defaultdict(list)
    for row in np.flatnonzero((is_gone[children] | is_gone[parents]) & (given >= 0)).tolist():
        if (link := tuple(links.pairs[row].tolist())) not in cut:
            upward[link[0]].append((link[1], given[row]))
    for node in [node for node in upward if not is_gone[node]]:
        pending, shortest = list(upward[node]), dict[int, float]()
        while pending:
            above, length = pending.pop()
            if length < shortest.get(above, np.inf):
                shortest[above] = lengths[node, above] = length
                pending += [(one, length + more) for one, more in upward[above]] if is_gone[above] else []
    return [lengths[link] for link in new]


def direct_parents(graph: Graph, node: int) -> list[int]:
    return graph.ancestors[node][graph.direct[graph.ancestors.starts[node] : graph.ancestors.starts[node + 1]]].tolist()


def _parents_after(
    graph: Graph, is_gone: np.ndarray, cut: set[Link], added: Collection[Link], is_closure: bool
) -> Callable[[int], list[int]]:
    """A function from a node to its parents after the edit, or in a closure to all its ancestors."""

    def above(node: int) -> list[int]:
        found, pending = {node: None}, [node]
        while pending:
            child = pending.pop()
            given = direct_parents(graph, child) if is_closure else graph.given[child].tolist()
            for parent in [*(one for one in given if (child, one) not in cut), *(b for a, b in added if a == child)]:
                if parent not in found:
                    found[parent] = None
                    pending += [parent] * bool(is_closure or is_gone[parent])
        return [one for one in found if one != node and not is_gone[one]]

    return above
