"""Picks a hierarchy from noisy pairs.

A link brings all the ancestors of its parent with it, so it is judged by all of them. That prefers "dog" to "animal"
as the parent of "pug", and a right parent to a wrong one, whose own ancestors do not suit the child.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, logit

from ...core import kernels
from ...core.adjacency import Adjacency, gather, inverse, pair_codes, starts_of
from ...core.aliases import BoolArray, FloatArray, IntArray
from .counts import CountedPairs

Scorer = Callable[[IntArray, IntArray], FloatArray]  # gives a number for each (child, ancestor) pair of nodes

MOST_PARENTS = 3  # enough for the senses of most words
# A common word scores above one half with hundreds of others. Only those within this many logits of its best count.
_MARGIN = 4
# If few of a word's own children were seen with its parent, that is no real parent, as in "a company is a factor".
# From .15 to .25 the closure does about as well on the validation folds.
_LEAST_SUPPORT = 0.2
_ASKED_CHILDREN = 24  # tell that share to within .1
_SUREST = 1e-12  # keeps logits finite


def pick_links(graph: CountedPairs, score: Scorer, seed: int) -> Adjacency:
    """Return at most `MOST_PARENTS` of each node's given parents, by the `score` of `is_a`. They form no cycle."""
    given = graph.given
    logits = _logits(score(given.sources, given.targets))
    bars = np.zeros(len(graph))  # the logit that an ancestor of each node should pass
    np.maximum.at(bars, given.sources, logits - _MARGIN)

    def worth(children: IntArray, ancestors: IntArray) -> FloatArray:
        return expit(_logits(score(children, ancestors)) - bars[children]) - 0.5

    is_candidate = logits > bars[given.sources]
    is_candidate &= _leads_upward(graph, is_believed=logits > 0)
    candidates = given.where(is_candidate)
    candidates = candidates.where(_support(candidates, given, np.random.default_rng(seed)) > _LEAST_SUPPORT)

    children = candidates.sources
    levels = kernels.active.longest_paths(candidates.starts, candidates.targets)
    by_level = np.argsort(levels[children], kind="stable")
    level_starts = starts_of(np.bincount(levels[children]))

    lineages = _Lineages(len(graph))
    is_picked = np.zeros(len(children), bool)
    for entries in np.split(by_level, level_starts[1:-1]):  # from the top, so that each parent has its ancestors
        is_picked[entries] = _pick_level(children[entries], candidates.targets[entries], lineages, worth)
    return candidates.where(is_picked)


def _logits(scores: FloatArray) -> FloatArray:
    return logit(np.clip(scores, _SUREST, 1 - _SUREST))


def _leads_upward(graph: CountedPairs, is_believed: BoolArray) -> BoolArray:
    """Flag the pairs that lead to a more general node. As that is one order of all nodes, they form no cycle."""
    children = graph.given.sources
    parents = graph.given.targets
    strengths = graph.strengths * is_believed
    as_parent = np.bincount(parents, strengths, len(graph))
    as_child = np.bincount(children, strengths, len(graph))
    # Without the divisor a common word would lie above a rare and broader one. Without its root, the other way round.
    generality = (1 + as_parent) / np.sqrt(1 + as_child)
    ranks = inverse(np.argsort(generality, kind="stable"))
    return ranks[parents] > ranks[children]


def _support(links: Adjacency, given: Adjacency, random: np.random.Generator) -> FloatArray:
    """Estimate for each link the share of its child's own children that were seen with its parent too.

    The link itself is one vote in favour, so that of a leaf has full support.
    """
    has_other_pairs = given.lengths > 1
    voters_of = given.where(has_other_pairs[given.sources]).transposed()
    voter_counts = np.minimum(voters_of.lengths[links.sources], _ASKED_CHILDREN)
    has_voters = voter_counts > 0
    children = links.sources[has_voters]
    parents = links.targets[has_voters]
    shares = np.zeros(len(links.targets))
    for _ in range(_ASKED_CHILDREN):
        shares[has_voters] += given.contains(voters_of.any_of(children, random), parents) / _ASKED_CHILDREN
    return (1 + shares * voter_counts) / (1 + voter_counts)


class _Lineages:
    """Each node's lineage, which is the node and the ancestors that it has been given."""

    def __init__(self, node_count: int) -> None:
        self._members = np.arange(node_count, dtype=np.int32)
        self._firsts = np.arange(node_count, dtype=np.int64)
        self._lengths = np.ones(node_count, np.int64)

    def of(self, nodes: IntArray) -> tuple[IntArray, IntArray]:
        """Return the members of these nodes' lineages, and for each the position in `nodes` that it belongs to."""
        lengths = self._lengths[nodes]
        return gather(self._firsts[nodes], lengths, self._members), np.repeat(np.arange(len(nodes)), lengths)

    def add(self, children: IntArray, ancestors: IntArray) -> None:
        """Give some nodes all their ancestors, as distinct pairs in the order of the children."""
        nodes, firsts, counts = np.unique(children, return_index=True, return_counts=True)
        self._firsts[nodes] = len(self._members) + firsts + np.arange(len(nodes))
        self._lengths[nodes] = 1 + counts
        self._members = np.concatenate([self._members, np.insert(ancestors, firsts, nodes)])


def _pick_level(children: IntArray, parents: IntArray, lineages: _Lineages, worth: Scorer) -> BoolArray:
    """Flag the links to keep, among all those of some children, and record the ancestors that they bring."""
    ancestors, link_of = lineages.of(parents)
    # Several links of a child may bring the same ancestor, which counts once.
    codes = pair_codes(children[link_of], ancestors)
    _, firsts, pair_of = np.unique(codes, return_index=True, return_inverse=True)
    pair_children = children[link_of[firsts]]
    pair_ancestors = ancestors[firsts]
    worths = worth(pair_children, pair_ancestors)

    is_picked = np.zeros(len(children), bool)
    is_brought = np.zeros(len(firsts), bool)
    for earlier_picks in range(MOST_PARENTS):
        gains = np.bincount(link_of, (worths * ~is_brought)[pair_of], len(children)).astype(np.float64)
        best = _best_of_each(children, gains)
        if earlier_picks:  # a first parent is always taken, but a further one must bring more good than harm
            best = best[gains[best] > 0]
        is_picked[best] = True
        is_brought[pair_of[is_picked[link_of]]] = True
    lineages.add(pair_children[is_brought], pair_ancestors[is_brought])
    return is_picked


def _best_of_each(children: IntArray, gains: FloatArray) -> IntArray:
    """Return the position of each child's highest gain."""
    order = np.argsort(-gains, kind="stable")
    _, firsts = np.unique(children[order], return_index=True)
    return order[firsts]
