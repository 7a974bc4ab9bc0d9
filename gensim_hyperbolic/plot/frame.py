"""Shares the room of some axes between the picture, its caption, and its legend or colour bar.

Lengths are in points, unless a name says otherwise.
"""

import warnings
from collections.abc import Callable

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure, SubFigure
from matplotlib.gridspec import SubplotSpec
from matplotlib.legend import Legend
from matplotlib.transforms import Bbox

from ..core.aliases import FloatArray
from ..core.checks import brief

FULL_SIDE = 9 * 72  # of the picture in a new figure
_NEW_FIGURE_INCHES = (15, 9.7)  # with room for the widest legend; what is not used is cut off
_KEY_SHARE = 0.4  # of the width, which the legend may always take
_CAPTION_SHARE = 0.2  # of the height, at most
_MARGIN = 4
_BAR_LENGTH_SHARE = 0.7  # of the picture's side


def check_axes(ax: object) -> None:
    if not isinstance(ax, Axes | Figure | SubFigure | None):
        raise ValueError(f"ax must be matplotlib axes or a figure, not {brief(ax)}")


class Frame:
    """Places the axes within the box that they were given, each time that they are drawn.

    As that box stays the same, nothing spills over the figure's edge or the next axes, with any layout engine.

    Attributes:
        max_key_width: The room for the legend or the colour bar.
        side: The least side that this leaves the picture.
        legend: Our legend, if there is one.
        bar_room: The width of the colour bar with its text, or 0.
    """

    def __init__(self, ax: Axes | Figure | SubFigure | None, has_key: bool) -> None:
        self._owns_figure = ax is None
        if ax is None:
            from matplotlib import pyplot  # only now, as it may look for a screen

            ax = pyplot.figure(figsize=_NEW_FIGURE_INCHES)
        self.ax = ax if isinstance(ax, Axes) else ax.add_axes((0, 0, 1, 1))
        self.legend: Legend | None = None
        self.bar_room = 0.0
        self._bar_thickness = 0.0

        width, self.height = self._box().size
        self.max_key_width = max(_KEY_SHARE * width, width - self.height) if has_key else 0
        self.side = min(width - self.max_key_width, self.height)
        self.max_caption_height = _CAPTION_SHARE * self.height

    def finish(self) -> None:
        """Start to place the axes, now that all their text is there."""
        figure = self.ax.figure
        if self._owns_figure and isinstance(figure, Figure):
            figure.set_figwidth((FULL_SIDE + self._key_width(None)) / 72)
        self.ax.set_axes_locator(_Locator(self.ax, self._picture_box))
        self.ax.apply_aspect(self._picture_box(None))

    def add_bar_axes(self, thickness: float, room: float) -> Axes:
        """Return axes for a colour bar, which with its text takes `room` beside the picture."""
        self.bar_room = room
        self._bar_thickness = thickness
        figure = self.ax.figure
        current = figure.gca()
        bar_axes = figure.add_axes(self._bar_box(None).bounds, label="<colorbar>")
        bar_axes.set_axes_locator(_Locator(self.ax, self._bar_box))
        figure.sca(current)  # so that pyplot.title does not go to the bar
        return bar_axes

    def size_of(self, artist: Artist, renderer: RendererBase | None = None) -> FloatArray:
        """Return the width and the height of a legend or a text."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # `fonts` gave one warning for them all
            return np.array(artist.get_window_extent(renderer).size) * 72 / self.ax.figure.dpi

    def caption_height(self, renderer: RendererBase | None = None) -> float:
        if not self.ax.get_xlabel():
            return 0
        return self.size_of(self.ax.xaxis.label, renderer)[1] + 2 * _MARGIN

    def _key_width(self, renderer: RendererBase | None) -> float:
        if self.legend is not None and self.legend is self.ax.get_legend():  # the user may have removed it
            return self.size_of(self.legend, renderer)[0] + 2 * _MARGIN
        return self.bar_room

    def _figure_size(self) -> FloatArray:
        return np.array(self.ax.figure.bbox.size) * 72 / self.ax.figure.dpi

    def _box(self) -> Bbox:
        """Return the box that the axes were given."""
        return Bbox(self.ax.get_position(original=True).get_points() * self._figure_size())

    def _picture_box(self, renderer: RendererBase | None) -> Bbox:
        """Return the square of the picture, in the figure's coordinates."""
        box = self._box()
        if not self.ax.collections:  # the axes were cleared for another use
            return self.ax.get_position(original=True)
        # The limits matter only if the figure has been shrunk since.
        left_over = np.array(
            [
                max(box.width - self._key_width(renderer), box.width / 4),
                max(box.height - self.caption_height(renderer), box.height / 4),
            ]
        )
        middle = np.array([box.x0 + left_over[0] / 2, box.y1 - left_over[1] / 2])
        half_side = left_over.min() / 2
        return Bbox(np.array([middle - half_side, middle + half_side]) / self._figure_size())

    def _bar_box(self, renderer: RendererBase | None) -> Bbox:
        picture = self._picture_box(renderer)
        thickness = self._bar_thickness / self._figure_size()[0]
        length = _BAR_LENGTH_SHARE * picture.height
        return Bbox.from_bounds(picture.x1, picture.y0 + (picture.height - length) / 2, thickness, length)


class _Locator:
    """What matplotlib asks for the position of some axes. `tight_layout` also asks for their place in the grid."""

    def __init__(self, ax: Axes, find_box: Callable[[RendererBase | None], Bbox]) -> None:
        self._ax = ax
        self._find_box = find_box

    def __call__(self, ax: Artist, renderer: RendererBase | None) -> Bbox:
        return self._find_box(renderer)

    def get_subplotspec(self) -> SubplotSpec | None:
        return self._ax.get_subplotspec() if hasattr(self._ax, "get_subplotspec") else None
