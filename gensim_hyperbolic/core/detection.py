"""Tells a hierarchy from a network, and which way up it is."""

import numpy as np

from .graph import build_graph
from .kinds import Claim, Kind
from .relations import Relations


def detect(relations: Relations) -> Kind:
    """Return what the pairs are, from their source's claim and their shape."""
    if relations.claim is Claim.HIERARCHY:
        return Kind.HIERARCHY
    if relations.claim is Claim.NETWORK:
        return Kind.NETWORK
    if _is_hierarchy(relations):
        return Kind.HIERARCHY
    if _is_hierarchy(Relations(relations.nodes, relations.pairs[:, ::-1])):
        return Kind.PARENT_FIRST if relations.claim is Claim.NOTHING else Kind.HIERARCHY
    return Kind.NETWORK


def _is_hierarchy(relations: Relations) -> bool:
    graph = build_graph(relations, closure=False)
    links = graph.direct_links()
    if not graph.is_hierarchy:
        return False
    if links.lengths.max(initial=0) <= 1:
        return True
    leaves = np.mean(np.bincount(links.targets, minlength=len(graph)) == 0)
    roots = np.mean(links.lengths == 0)
    return bool(len(graph) < 8 or (leaves > 0.45 and roots < 0.25 and links.lengths.mean() < 2))
