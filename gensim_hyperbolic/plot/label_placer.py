"""Keeps labels clear of one another.

The work is done in pixels. A box is a row of left, bottom, right and top.
"""

from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.text import Annotation

from ..core.aliases import BoolArray, FloatArray, IntArray

_DIRECTIONS = np.array([(np.cos(angle), np.sin(angle)) for angle in np.arange(16) * np.pi / 8])
_LEADER_SAMPLES = np.linspace(0, 1, 10)  # where along a leader line it is checked for crossings

# Lengths, in points.
_NODE_MARGIN = 1.0  # kept free around a labelled node
_LABEL_MARGIN = 1.8  # kept free around a label
_GAP = 4.5  # between a node and a label beside it
_LEADER_GAPS = (14, 24, 36, 50, 66, 85, 105, 130, 160)  # further tries for an essential label

# A candidate place costs its gap, and these further points.
_INWARD_COST = 14.0  # twice this on the inner side of the node, since a subtree lies outward
_CROSSING_COST = 45.0  # for each box that its leader line crosses


class Label(NamedTuple):
    annotation: Annotation
    is_essential: bool  # if need be it is shown further off, on a leader line


class LabelGroup(NamedTuple):
    labels: list[Label]  # in order of precedence
    limit: int  # the most that are shown


class LabelPlacer(Artist):
    """Moves or hides labels just before they are drawn, so that they stay apart at any size and zoom.

    It also puts `node_marks` on the nodes of the shown labels, and joins the two with `leader_lines`.
    """

    zorder = -1  # so that it comes before all that it changes

    def __init__(self, groups: list[LabelGroup], node_marks: Line2D, leader_lines: LineCollection) -> None:
        super().__init__()
        self._groups = groups
        self._node_marks = node_marks
        self._leader_lines = leader_lines
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        assert isinstance(self.axes, Axes)
        layout = _Layout(self.axes, renderer)
        for labels, limit in self._groups:
            for label in labels[:limit]:
                if label.is_essential:
                    layout.reserve_node(label.annotation)

        for labels, limit in self._groups:
            shown_count = 0
            for label in labels:
                is_shown = shown_count < limit and layout.try_to_place(label)
                label.annotation.set_visible(is_shown)
                if is_shown:
                    shown_count += 1

        nodes = np.reshape([annotation.xy for annotation in layout.placed], (-1, 2))
        self._node_marks.set_data(nodes[:, 0], nodes[:, 1])
        colours = [annotation.get_color() for annotation in layout.placed]
        self._leader_lines.set(segments=layout.leader_lines, color=colours)


class _Layout:
    """The labels that have been placed in one drawing, and the boxes that they and their nodes take."""

    def __init__(self, ax: Axes, renderer: RendererBase) -> None:
        self.placed: list[Annotation] = []
        self.leader_lines: list[FloatArray] = []  # in data coordinates
        self._renderer = renderer
        self._to_pixels = ax.transData
        self._frame = np.array(ax.bbox.extents)
        self._pixels_per_point = np.asarray(renderer.points_to_pixels(1), float)
        self._taken = np.empty((0, 4))

    def reserve_node(self, annotation: Annotation) -> None:
        """Keep labels off the node of this one."""
        node = self._to_pixels.transform(annotation.xy)
        margin = _NODE_MARGIN * self._pixels_per_point
        self._take(node - margin, node + margin)

    def try_to_place(self, label: Label) -> bool:
        """Move a label to the best free place near its node, and return whether there was one."""
        annotation = label.annotation
        node = self._to_pixels.transform(annotation.xy)
        if not self._is_in_frame(node, node):
            return False
        if not label.is_essential and self._boxes_over(node).any():
            return False

        # The candidates are each direction at each gap.
        tried_gaps = [_GAP, *_LEADER_GAPS] if label.is_essential else [_GAP]
        directions = np.tile(_DIRECTIONS, (len(tried_gaps), 1))
        gaps = np.repeat(tried_gaps, len(_DIRECTIONS))
        to_edge = directions * gaps[:, None] * self._pixels_per_point

        annotation.set_visible(True)  # a hidden text has no size
        half_size = np.array(annotation.get_window_extent(self._renderer).size) / 2
        to_middle = to_edge + half_size * directions / np.abs(directions).max(axis=1, keepdims=True)
        margin = _LABEL_MARGIN * self._pixels_per_point
        lows = node + to_middle - half_size - margin
        highs = node + to_middle + half_size + margin

        free = np.flatnonzero(self._is_in_frame(lows, highs) & ~self._overlaps_taken(lows, highs))
        if len(free) == 0:
            return False
        costs = self._position_costs(node, directions, gaps)[free]
        costs += _CROSSING_COST * self._count_crossings(node, directions[free], to_edge[free])
        best = free[costs.argmin()]

        annotation.xyann = tuple(to_middle[best] / self._pixels_per_point)
        self._take(lows[best], highs[best])
        self.reserve_node(annotation)
        self.placed.append(annotation)
        self.leader_lines.append(self._to_pixels.inverted().transform([node, node + to_edge[best]]))
        return True

    def _position_costs(self, node: FloatArray, directions: FloatArray, gaps: FloatArray) -> FloatArray:
        """Prefer the candidates that lie near the node, and away from the middle of the picture."""
        outward = node - (self._frame[:2] + self._frame[2:]) / 2
        cosines = directions @ outward / (np.hypot(outward[0], outward[1]) or 1)
        return gaps + (_INWARD_COST + gaps / 3) * (1 - cosines)

    def _count_crossings(self, node: FloatArray, directions: FloatArray, to_edge: FloatArray) -> IntArray:
        """Count the taken boxes that each candidate's leader line crosses, once it is clear of the node."""
        to_start = _GAP * self._pixels_per_point * directions
        samples = node + (_LEADER_SAMPLES[:, None, None] * (to_edge - to_start) + to_start)
        is_crossed = self._boxes_over(samples).any(axis=0)
        return is_crossed.sum(axis=1)

    def _take(self, low: FloatArray, high: FloatArray) -> None:
        self._taken = np.vstack([self._taken, np.concatenate([low, high])])

    def _is_in_frame(self, lows: FloatArray, highs: FloatArray) -> BoolArray:
        is_inside_by_axis = (lows >= self._frame[:2]) & (highs <= self._frame[2:])
        return _on_both_axes(is_inside_by_axis)

    def _overlaps_taken(self, lows: FloatArray, highs: FloatArray) -> BoolArray:
        overlaps_by_axis = (lows[:, None] < self._taken[:, 2:]) & (highs[:, None] > self._taken[:, :2])
        return np.count_nonzero(_on_both_axes(overlaps_by_axis), axis=1) > 0

    def _boxes_over(self, points: FloatArray) -> BoolArray:
        """Return, for each point, a flag for each taken box that says whether it holds the point."""
        points = points[..., None, :]
        return _on_both_axes((points > self._taken[:, :2]) & (points < self._taken[:, 2:]))


def _on_both_axes(holds: BoolArray) -> BoolArray:
    """Flag where a test holds for both x and y, which the last axis runs over."""
    return holds[..., 0] & holds[..., 1]
