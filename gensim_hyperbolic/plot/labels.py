"""Keeps labels clear of one another."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.text import Annotation

_WAYS = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(16) * np.pi / 8])
_SPOT = 1.0  # points kept free around a labelled node
_GAP = 4.5  # points between a node and its label
_MARGIN = 1.8  # points kept free around a label
_LEADER_GAPS = (14, 24, 36, 50, 66, 85, 105, 130, 160)  # further tries for a label with a line to its node
_INWARD = 14.0  # a label on the inner side counts as twice this many points further off: a subtree lies outward
_CROSSING = 45.0  # and so many for each label that its line crosses
_ALONG = np.linspace(0, 1, 10)[:, None, None]  # where a line is checked


class Label(NamedTuple):
    text: Annotation
    insists: bool  # on being shown, if need be further off and on a line


class LabelPlacer(Artist):
    """Moves or hides labels just before they are drawn, so that they stay apart at any size, layout and zoom.

    Each queue holds labels in order of precedence, with the most that may be shown. `marks` rings their nodes,
    and `leaders` joins the nodes to labels that lie further off.
    """

    zorder = -1

    def __init__(self, queues: list[tuple[list[Label], int]], marks: Line2D, leaders: LineCollection) -> None:
        super().__init__()
        self._queues, self._marks, self._leaders = queues, marks, leaders
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        assert self.axes is not None
        frame, point = np.array(self.axes.bbox.extents), renderer.points_to_pixels(1)
        # Room is kept from the start for the nodes that insist on a label.
        insisting = [label.text.xy for queue, most in self._queues for label in queue[:most] if label.insists]
        taken = _spots(self.axes.transData.transform(np.reshape(insisting, (-1, 2))), point)
        shown: list[Annotation] = []
        lines = []
        for queue, most in self._queues:
            limit = len(shown) + most
            for label in queue:
                placed = _place(label, renderer, point, frame, taken) if len(shown) < limit else None
                label.text.set_visible(placed is not None)
                if placed is not None:
                    box, line = placed
                    taken = np.vstack([taken, box, _spots(line[0], point)])
                    shown.append(label.text)
                    lines.append(self.axes.transData.inverted().transform(line))
        self._marks.set_data(np.reshape([text.xy for text in shown], (-1, 2)).T)
        self._leaders.set(segments=lines, color=[text.get_color() for text in shown])


def _spots(places: np.ndarray, point: float) -> np.ndarray:
    return np.hstack([places - _SPOT * point, places + _SPOT * point])


def _place(
    label: Label, renderer: Any, point: float, frame: np.ndarray, taken: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """Put the label at the best free place near its node, and return its box and the line from the node to it."""
    text = label.text
    assert text.axes is not None
    spot = text.axes.transData.transform(text.xy)
    if not ((frame[:2] <= spot) & (spot <= frame[2:])).all():
        return None
    if not label.insists and ((taken[:, :2] < spot) & (spot < taken[:, 2:])).all(axis=1).any():
        return None  # a label that is already there hides the node
    text.set_visible(True)
    half = np.array(text.get_window_extent(renderer).size) / 2
    gaps = (_GAP, *_LEADER_GAPS) if label.insists else (_GAP,)
    ways, lengths = np.tile(_WAYS, (len(gaps), 1)), np.repeat(gaps, len(_WAYS))
    reaches = ways * lengths[:, None] * point
    shifts = reaches + half * ways / np.abs(ways).max(axis=1, keepdims=True)
    lows, highs = spot + shifts - half - _MARGIN * point, spot + shifts + half + _MARGIN * point
    clashes = ((lows[:, None] < taken[:, 2:]) & (highs[:, None] > taken[:, :2])).all(axis=2).any(axis=1)
    is_free = ~clashes & ((lows >= frame[:2]) & (highs <= frame[2:])).all(axis=1)
    if not is_free.any():
        return None
    outward = spot - (frame[:2] + frame[2:]) / 2
    costs = lengths + (_INWARD + lengths / 3) * (1 - ways @ outward / (np.hypot(*outward) or 1))
    lines = (spot + (_ALONG * (reaches - _GAP * point * ways) + _GAP * point * ways)[:, is_free])[:, :, None]
    crossed = ((lines > taken[:, :2]) & (lines < taken[:, 2:])).all(axis=3).any(axis=0).sum(axis=1)
    best = np.flatnonzero(is_free)[(costs[is_free] + _CROSSING * crossed).argmin()]
    text.xyann = tuple(shifts[best] / point)
    return np.concatenate([lows[best], highs[best]]), np.array([spot, spot + reaches[best]])
