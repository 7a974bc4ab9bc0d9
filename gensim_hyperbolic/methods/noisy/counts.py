"""Adds up noisy pairs, and draws from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.adjacency import Adjacency, starts_of
from ...core.aliases import FloatArray, IntArray
from ...core.graph import Graph, checked_links
from ...core.relations import Relations

# Counts are scaled to this median, so their unit does not matter. It is that of the Hearst patterns, on which the
# weights of the score were tuned.
_MEDIAN_COUNT = 4
_COPIES = 2  # of a pair in the table of draws, for each unit of its strength; more would only round less
_NEGATIVE_POWER = 0.75  # as in word2vec
# The share of draws that go on to a broader word of the parent, which teaches the points that "is a" is transitive.
_ONWARD_SHARE = 0.4


@dataclass(frozen=True)
class CountedPairs(Graph):
    """A directed graph that is never closed. Its `weights` are the summed counts of its pairs."""

    @cached_property
    def strengths(self) -> FloatArray:
        """The logarithm of each pair's count, as the thousandth sighting says less than the second."""
        assert self.weights is not None
        log_counts = np.log(self.weights)
        return np.logaddexp(0, log_counts - np.median(log_counts) + np.log(_MEDIAN_COUNT))

    @cached_property
    def as_child(self) -> FloatArray:
        """The summed strength of the pairs in which each node is the narrower."""
        return np.bincount(self.given.sources, self.strengths, len(self)).astype(np.float64)

    @cached_property
    def as_parent(self) -> FloatArray:
        """The summed strength of the pairs in which each node is the broader."""
        return np.bincount(self.given.targets, self.strengths, len(self)).astype(np.float64)


def count_pairs(links: Relations) -> CountedPairs:
    """Add up the counts of repeated pairs. A pair without a count has 1, and one with the count 0 was never seen."""
    node_count = len(links.nodes)
    children, parents, counts = checked_links(links)
    if counts is None:
        counts = np.ones(len(children))
    is_seen = counts > 0
    if len(counts) and not is_seen.any():
        raise ValueError("there are no relations to train on: all have the weight 0")
    children = children[is_seen]
    parents = parents[is_seen]

    given = Adjacency.from_pairs(node_count, children, parents)
    pair_count = len(given.targets)
    sums = np.bincount(given.find(children, parents), counts[is_seen], pair_count)
    return CountedPairs(
        given=given,
        ancestors=given,
        direct=np.ones(pair_count, bool),
        parent=np.full(node_count, -1, np.int32),
        depth=np.zeros(node_count, np.int32),
        on_cycle=np.zeros(pair_count, bool),  # cycles are expected, so nobody looks for them
        is_hierarchy=False,
        is_noisy=True,
        weights=np.minimum(sums, np.finfo(float).max),  # a sum may overflow
    )


class PairSampler:
    """Draws pairs by their strength, and negatives by how often they are the broader word."""

    def __init__(self, graph: CountedPairs) -> None:
        copies = _copies(graph.strengths)
        self._children = np.repeat(graph.given.sources, copies)
        row_lengths = np.bincount(self._children, minlength=len(graph))
        self._parents = Adjacency(starts_of(row_lengths), np.repeat(graph.given.targets, copies))
        self._negatives = np.repeat(np.arange(len(graph), dtype=np.int32), _copies(graph.as_parent**_NEGATIVE_POWER))

    def draw(self, count: int, negative: int, random: np.random.Generator) -> IntArray:
        """Return rows of a child, a parent and some negatives."""
        entries = random.integers(len(self._children), size=count)
        parents = self._parents.targets[entries]
        goes_on = random.random(count) < _ONWARD_SHARE
        parents[goes_on] = self._parents.any_of(parents[goes_on], random)
        negatives = self._negatives[random.integers(len(self._negatives), size=(count, negative))]
        return np.column_stack([self._children[entries], parents, negatives])


def _copies(weights: FloatArray) -> IntArray:
    """Return how often each item stands in a table, so that a uniform draw from it follows the weights."""
    return np.ceil(_COPIES * weights).astype(np.int64)
