"""Keeps labels clear of one another."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.text import Annotation, Text

_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_SPOT = 1.0  # points kept free around a labelled node
_GAP = 4.5  # points between a node and its label
_MARGIN = 1.8  # points kept free around a label
_LEADER_GAPS = (16.0, 30.0, 48.0)  # further tries for a label with a line to its node


class LabelPlacer(Artist):
    """Moves or hides labels just before they are drawn, so that they stay apart at any size, layout and zoom.

    Each queue holds labels in order of precedence, with the most that may be shown. `marks` rings their nodes.
    """

    zorder = -1

    def __init__(self, queues: list[tuple[list[Annotation], int]], marks: Line2D) -> None:
        super().__init__()
        self._queues, self._marks = queues, marks
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        assert self.axes is not None
        frame, point = np.array(self.axes.bbox.extents), renderer.points_to_pixels(1)
        labels = [label for queue, _ in self._queues for label in queue]
        # Room is kept from the start for the nodes that insist on a label.
        insisting = [label.xy for queue, most in self._queues for label in queue[:most] if label.arrow_patch]
        taken = _spots(self.axes.transData.transform(np.reshape(insisting, (-1, 2))), point)
        for queue, most in self._queues:
            shown = 0
            for label in queue:
                boxes = _place(label, renderer, point, frame, taken) if shown < most else None
                label.set_visible(boxes is not None)
                if boxes is not None:
                    taken, shown = np.vstack([taken, boxes]), shown + 1
        self._marks.set_data(np.reshape([label.xy for label in labels if label.get_visible()], (-1, 2)).T)


def _spots(places: np.ndarray, point: float) -> np.ndarray:
    return np.hstack([places - _SPOT * point, places + _SPOT * point])


def _place(label: Annotation, renderer: Any, point: float, frame: np.ndarray, taken: np.ndarray) -> np.ndarray | None:
    """Put the label on the first free side of its node, and return the boxes that it and the node take up."""
    assert label.axes is not None
    spot = label.axes.transData.transform(label.xy)
    if not ((frame[:2] <= spot) & (spot <= frame[2:])).all():
        return None
    if label.arrow_patch is None and ((taken[:, :2] < spot) & (spot < taken[:, 2:])).all(axis=1).any():
        return None  # a label that is already there hides the node
    label.set_visible(True)
    half = np.array(Text.get_window_extent(label, renderer).size) / 2  # without its line
    sides = _SIDES[[*np.argsort(_SIDES[:4] @ ((frame[:2] + frame[2:]) / 2 - spot)), 4, 5, 6, 7]]  # outward first
    gaps = (_GAP, *_LEADER_GAPS) if label.arrow_patch else (_GAP,)
    shifts = np.concatenate([sides * (half + gap * point / np.hypot(*sides.T)[:, None]) for gap in gaps])
    lows, highs = spot + shifts - half - _MARGIN * point, spot + shifts + half + _MARGIN * point
    clashes = ((lows[:, None] < taken[:, 2:]) & (highs[:, None] > taken[:, :2])).all(axis=2).any(axis=1)
    is_free = ~clashes & ((lows >= frame[:2]) & (highs <= frame[2:])).all(axis=1)
    if not is_free.any():
        return None
    best = is_free.argmax()
    label.xyann = tuple(shifts[best] / point)
    return np.vstack([np.concatenate([lows[best], highs[best]]), _spots(spot, point)])
