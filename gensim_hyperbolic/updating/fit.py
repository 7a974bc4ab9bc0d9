"""Scores how well a model fits, on some groups of its nodes, and compares the scores with others."""

import itertools
import zlib
from collections.abc import Iterator, Mapping
from typing import Generic, NamedTuple

import numpy as np

from ..core.aliases import BoolArray, FloatArray, IntArray
from ..core.keys import Key
from ..training.graph_method import FitMeasure, GraphMethod, MethodsGraph, NodeScores
from ..training.state import State

KEPT_NODES = "the moved nodes that would keep their vectors"
RELINKED_NODES = "the nodes added and moved since the last full training"
ALL_NODES = "all nodes"
_SPREAD = "_spread"  # ends the name under which a summary holds a measure's standard deviation
_RELINKED = "relinked_"  # starts the names of the figures for `RELINKED_NODES`, which may be harder to fit than all
_STANDARD_ERRORS = 2  # by which the mean of a few nodes may differ from that of all, by chance
_DISTURBED_NODES = 3  # in a tiny graph, so many may lose as much as a touched node may
# Where a full training leaves large errors, as in flat space, two trainings differ by about this share of them.
_SHARE_OF_ERROR = 0.1

Summary = dict[str, float]  # the mean and the standard deviation of each measure, by name


class _Mean(NamedTuple):
    """The mean score of one group."""

    group: str
    measure: FitMeasure
    value: float
    node_count: int

    def falls_short_of(self, expected: float, leniency: float = 1, chance: float = 0) -> bool:
        measure = self.measure
        tolerance = measure.local_tolerance
        if self.group == ALL_NODES:
            tolerance = max(measure.tolerance, _DISTURBED_NODES * measure.local_tolerance / self.node_count)
        tolerance = max(tolerance, _SHARE_OF_ERROR * measure.error(expected))
        tolerance += measure.spare_nodes / self.node_count
        return measure.error(self.value) > measure.error(expected) + leniency * tolerance + chance


class FitCheck(Generic[MethodsGraph]):
    """Draws a sample of each group of nodes, on which any states of one graph can then be compared.

    Args:
        method: The model's.
        graph: The method's graph.
        keys: The key of each node.
        groups: The nodes of each group, by the words that name it in a message. The three that are named above
            are judged by rules of their own.
    """

    def __init__(
        self, method: GraphMethod[MethodsGraph], graph: MethodsGraph, keys: list[Key], groups: Mapping[str, BoolArray]
    ) -> None:
        self._method = method
        self._graph = graph
        order = _drawing_order(keys)
        samples = {group: order[is_member[order]][: method.scored_nodes] for group, is_member in groups.items()}
        self._nodes = np.unique(np.concatenate(list(samples.values())))
        self._places = {group: np.searchsorted(self._nodes, sample) for group, sample in samples.items()}

    def score(self, state: State) -> NodeScores:
        return self._method.score_nodes(state, self._graph, self._nodes)

    def summary(self, scores: NodeScores) -> Summary:
        """Return what `keeps_up_with` needs to know of the scores of all nodes, and of those of the relinked nodes."""
        groups = {"": ALL_NODES}
        if RELINKED_NODES in self._places:
            groups[_RELINKED] = RELINKED_NODES
        summary = {}
        for (prefix, members), (measure, values) in itertools.product(groups.items(), scores.items()):
            values = self._of_group(values, members)
            if len(values):
                summary[prefix + measure.name] = float(values.mean())
                summary[prefix + measure.name + _SPREAD] = float(values.std())
        return summary

    def keeps_up_with(self, scores: NodeScores, summary: Summary) -> bool:
        """Return whether every group fits about as well as the nodes of a summary did."""
        for mean in self._means(scores):
            name = mean.measure.name
            if mean.group == RELINKED_NODES and _RELINKED + name in summary:
                name = _RELINKED + name
            if name not in summary:
                return False
            chance = 0.0
            if mean.group != ALL_NODES:
                chance = _STANDARD_ERRORS * summary[name + _SPREAD] / mean.node_count**0.5
            if mean.falls_short_of(summary[name], chance=chance):
                return False
        return True

    def shortfall(self, scores: NodeScores, fresh_scores: NodeScores, leniency: float = 1) -> str | None:
        """Say how a group fits clearly worse than in a new model, if one does. `leniency` scales the tolerances."""
        fresh_means = {(mean.group, mean.measure): mean.value for mean in self._means(fresh_scores)}
        for mean in self._means(scores):
            expected = fresh_means.get((mean.group, mean.measure), mean.value)
            if mean.falls_short_of(expected, leniency):
                figures = f"{mean.value:.3f}, against {expected:.3f} in a new model"
                return f"for {mean.group}, {mean.measure.title} would be {figures}"
        return None

    def poor_nodes(self, scores: NodeScores, fresh_scores: NodeScores) -> BoolArray:
        """Flag the sampled nodes that fit clearly worse than in a new model."""
        is_poor = np.zeros(len(self._graph), bool)
        for measure in scores.keys() & fresh_scores.keys():
            excess = measure.error(scores[measure]) - measure.error(fresh_scores[measure])
            is_poor[self._nodes[excess > measure.local_tolerance]] = True
        return is_poor

    def _means(self, scores: NodeScores) -> Iterator[_Mean]:
        for group in self._places:
            for measure, values in scores.items():
                values = self._of_group(values, group)
                if len(values) and (group != KEPT_NODES or measure.is_local_to_kept):
                    yield _Mean(group, measure, float(values.mean()), len(values))

    def _of_group(self, values: FloatArray, group: str) -> FloatArray:
        values = values[self._places[group]]
        return values[~np.isnan(values)]


def is_flawless(scores: NodeScores) -> bool:
    """Return whether some nodes fit so well that no other model could be clearly better."""
    return not any((measure.error(values) > measure.local_tolerance).any() for measure, values in scores.items())


def has_spreads(summary: Summary) -> bool:
    """Return whether a summary is whole. The files of earlier releases hold only a mean."""
    return any(name.endswith(_SPREAD) for name in summary)


def _drawing_order(keys: list[Key]) -> IntArray:
    """Shuffle the nodes by their keys alone. Releases then share a sample, and their scores differ by no chance."""
    texts = map(str.encode, map(repr, keys))
    checksums = np.fromiter(map(zlib.crc32, texts), np.uint32, len(keys))
    odd_multiplier = np.uint32(0x9E3779B1)  # it mixes the bits, as like keys have like checksums
    return np.argsort(checksums * odd_multiplier)
