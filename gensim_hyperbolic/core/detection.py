"""Tells a hierarchy from a network, and which way up it is.

A hierarchy has more leaves than roots, which shows its direction. Without the pairs that others imply, it is close to
a forest: few nodes have a *further parent*, which is one beyond their first.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from . import kernels
from .adjacency import Adjacency, ascending_order, gather, starts_of
from .aliases import IntArray
from .graph import checked_links
from .kinds import Claim, Kind
from .relations import Relations

# A few pairs show little, so they are taken as they were given.
_FEWEST_EXTRA_ROOTS_TO_TURN = 2  # unless that gives a single tree; gensim's smallest sample has one extra
_FEWEST_PAIRS_TO_TURN = 4  # three may be one node and its ancestors
_FEW_NODES = 12  # as in an example that someone typed
_FEW_FURTHER = 2  # parents or roots, as gensim's smallest sample has
_FEW_ON_CYCLES = 5  # pairs, as one or two wrong ones cause
_SMALLEST_RING = 5  # or clique; a smaller one is more likely a node with two parents, or a closed chain

_MOST_ON_CYCLES = 1 / 8  # of the pairs; "X is a Y" mined from text has a fifth
_SEARCHED_LINKS = 200  # above one node; hardly any term of the Gene Ontology or ChEBI has more
_SEARCHED_LINKS_PER_PAIR = 4  # a closure lists all of a node's ancestors, and those have a few parents each
_MOST_TANGLED = 1 / 3  # of the pairs; real hierarchies have next to none
_MOST_FURTHER_PARENTS_IF_FLAT = 1 / 3  # for each leaf beyond the roots; users with one or two items have a half
_NEARLY_CLOSED = 0.75  # of the implied pairs, as in a closure with some held out

# These weigh the faults. The Gene Ontology with part_of then has .4, and a power grid 1.2.
_ROOT_WEIGHT = 10
_SHORTCUT_WEIGHT = 5
_TOLERANCE = 0.8
# Of the nodes of a network, seldom more than this share are leaves. Each leaf beyond it excuses some faults.
_LEAVES_OF_A_NETWORK = 0.55
_TOLERANCE_PER_LEAF = 6


@dataclass(frozen=True)
class _Shape:
    """What is counted in an acyclic graph. Its nodes are those that are in a pair.

    Attributes:
        further_roots: The roots beyond one for each connected part.
        further_parents: The direct parents beyond one for each node.
        far_parents: The further parents, less those that are siblings of another parent, as many are in an ontology.
        tangled_pairs: The pairs of nodes that have several parents, and too many ancestors to search.
        shortcuts: The share of the pairs that others imply, which falls to 0 as the pairs come near to a closure.
            A hierarchy has few of its implied pairs or most of them, and a network with triangles has some.
    """

    nodes: int
    pairs: int
    leaves: int
    roots: int
    height: int
    further_roots: int
    further_parents: int
    far_parents: int
    tangled_pairs: int
    shortcuts: float
    has_equal_degrees: bool


def detect(relations: Relations) -> Kind:
    """Return what the pairs are, from their source's claim and their shape."""
    if relations.claim is Claim.HIERARCHY:
        return Kind.HIERARCHY
    if relations.claim is Claim.NETWORK:
        return Kind.NETWORK

    count = len(relations.nodes)
    firsts, seconds, _ = checked_links(relations)
    given = Adjacency.from_pairs(count, firsts, seconds)
    # Only the roots never come first, and only the leaves never come second.
    comes_first = given.lengths > 0
    comes_second = np.zeros(count, bool)
    comes_second[given.targets] = True
    roots = np.count_nonzero(comes_second & ~comes_first)
    leaves = np.count_nonzero(comes_first & ~comes_second)
    if roots > leaves:
        turned = given.transposed()
        is_one_tree = leaves == 1 and turned.lengths.max() == 1
        is_plain = is_one_tree or roots - leaves >= _FEWEST_EXTRA_ROOTS_TO_TURN
        if is_plain and len(turned.targets) >= _FEWEST_PAIRS_TO_TURN:
            if not _is_hierarchy(turned, excused=0):
                return Kind.NETWORK
            return Kind.HIERARCHY if relations.claim is Claim.CHILD_FIRST else Kind.PARENT_FIRST
    if _is_hierarchy(given, excused=_FEW_FURTHER):
        return Kind.HIERARCHY
    return Kind.NETWORK


def _is_hierarchy(parents: Adjacency, excused: int) -> bool:
    """Return whether these are the parents in a hierarchy. `excused` further parents are no evidence against that."""
    depth = kernels.active.longest_paths(parents.starts, parents.targets)
    if depth is not None:
        is_forest = parents.lengths.max(initial=0) <= 1
        return bool(is_forest) or _looks_like_hierarchy(_measure(parents, depth), excused)

    # Merge the nodes of each cycle, if there are few.
    count, merged = connected_components(parents.matrix(), connection="strong")
    sources = merged[parents.sources]
    targets = merged[parents.targets]
    on_cycle = sources == targets
    if on_cycle.mean() > 0.5 or on_cycle.sum() > _MOST_ON_CYCLES * len(on_cycle) + _FEW_ON_CYCLES:
        return False
    return _is_hierarchy(Adjacency.from_pairs(count, sources[~on_cycle], targets[~on_cycle]), excused)


def _looks_like_hierarchy(shape: _Shape, excused: int) -> bool:
    if shape.height == 1:  # items under categories, or users and their items
        return shape.further_parents <= max(excused, _MOST_FURTHER_PARENTS_IF_FLAT * (shape.leaves - shape.roots))
    if _is_ring_clique_or_grid(shape) or shape.tangled_pairs > _MOST_TANGLED * shape.pairs:
        return False
    if shape.nodes <= _FEW_NODES and shape.further_parents <= excused:
        return True
    if shape.further_parents == 0 and 4 * shape.leaves >= shape.nodes:  # a forest that branches, however closed
        return True

    odd_roots = max(0, shape.further_roots - _FEW_FURTHER)
    faults = (shape.far_parents + _ROOT_WEIGHT * odd_roots) / shape.nodes + _SHORTCUT_WEIGHT * shape.shortcuts
    spare_leaves = max(0, shape.leaves / shape.nodes - _LEAVES_OF_A_NETWORK)
    return faults <= _TOLERANCE + _TOLERANCE_PER_LEAF * spare_leaves


def _is_ring_clique_or_grid(shape: _Shape) -> bool:
    """With the lower number first in each pair, these look like one leaf and its ancestors."""
    if shape.has_equal_degrees:
        has_two_paths = shape.nodes == _SMALLEST_RING and shape.further_parents > 0  # from a leaf to its root
        return shape.nodes >= _SMALLEST_RING and not has_two_paths
    # A grid of four by four has three pairs for two nodes.
    return shape.leaves == 1 and shape.nodes > _FEW_NODES and 2 * shape.pairs >= 3 * shape.nodes


def _measure(parents: Adjacency, depth: IntArray) -> _Shape:
    parent_counts = parents.lengths
    child_counts = np.bincount(parents.targets, minlength=len(parents))
    degrees = parent_counts + child_counts
    degrees = degrees[degrees > 0]

    parents_first = ascending_order(depth)  # the kernel then reads memory in order
    budgets = _SEARCHED_LINKS + _SEARCHED_LINKS_PER_PAIR * parent_counts
    firsts, direct_counts, runs, ancestor_counts, sibling_counts = kernels.active.reduce_rows(
        parents.starts, parents.targets, parents_first, budgets
    )
    direct = Adjacency(starts_of(direct_counts), gather(firsts, direct_counts, runs))
    further_parents = np.maximum(0, direct_counts - 1)
    part_count, _ = connected_components(direct.matrix(), directed=False)

    is_searched = ancestor_counts >= 0
    implied_given = len(parents.targets) - len(direct.targets)
    implied_in_all = int(np.sum(ancestor_counts - direct_counts, where=is_searched, dtype=np.int64))
    closedness = implied_given / max(1, implied_in_all)

    return _Shape(
        nodes=len(degrees),
        pairs=len(parents.targets),
        leaves=len(degrees) - int(np.count_nonzero(child_counts)),
        roots=len(degrees) - int(np.count_nonzero(parent_counts)),
        height=int(depth.max()),
        further_roots=int(np.sum(parent_counts == 0) - part_count),
        further_parents=int(further_parents.sum()),
        far_parents=int(np.maximum(0, further_parents - sibling_counts).sum()),
        tangled_pairs=int(parent_counts[~is_searched & (parent_counts > 1)].sum()),
        shortcuts=float(implied_given / len(parents.targets) * max(0, 1 - closedness / _NEARLY_CLOSED)),
        has_equal_degrees=bool(degrees.min() == degrees.max()),
    )
