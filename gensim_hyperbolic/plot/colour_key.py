"""Draws the legend or the colour bar, in the room that the frame has for it."""

import textwrap

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.legend_handler import HandlerTuple
from matplotlib.lines import Line2D

from .canvas import FAINT_INK, INK, Canvas
from .captions import key_title, legend_names
from .colour_bar import ColourBar
from .fonts import show_literally

_CHARACTER_WIDTH = 0.56  # of the font size, on average
_DIGIT_WIDTH = 0.65  # likewise
_SHRINKING = 0.9  # of the font, for each try at a legend that fits
_MIN_FONT_SIZE = 1.5  # matplotlib draws nothing below 1
_MIN_LINE_LENGTH = 16  # characters; shorter lines would break words


def add_legend(canvas: Canvas, families: list[str]) -> None:
    """Add the legend in the biggest font that fits. Long entries are wrapped."""
    frame = canvas.frame
    max_height = frame.height - frame.caption_height()
    font_size = canvas.font_size + 0.5
    while True:
        frame.legend = _legend(canvas, font_size, families)
        width, height = frame.size_of(frame.legend)
        font_size *= _SHRINKING
        # Text takes a little more room at some resolutions than at others.
        fits = width <= frame.max_key_width and 1.05 * height <= max_height
        if fits or font_size < _MIN_FONT_SIZE:
            return


def _legend(canvas: Canvas, font_size: float, families: list[str]) -> Legend:
    entries = canvas.colouring.legend
    legend = canvas.ax.legend(
        handles=[_dots(entry.colours, font_size) for entry in entries],
        labels=["-" for _ in entries],  # the names are set below, as `legend` drops any like _this
        handler_map={tuple: HandlerTuple(ndivide=None)},
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        frameon=False,
        fontsize=font_size,
        alignment="left",
        handlelength=1.2,
        handletextpad=0.7,
        borderaxespad=0,
        borderpad=0,
        labelspacing=0.8 * min(1, canvas.relative_size),
    )
    text_width = canvas.frame.max_key_width - 2 * font_size
    line_length = max(_MIN_LINE_LENGTH, int(text_width / (_CHARACTER_WIDTH * font_size)))
    names = legend_names([entry.name for entry in entries])
    for text, name, entry in zip(legend.get_texts(), names, entries, strict=True):
        text.set(text=textwrap.fill(f"{name} ({entry.node_count:,})", line_length), color=INK)
        show_literally(text, families)

    title = textwrap.fill(key_title(canvas.colouring), line_length)
    legend.set_title(title, prop=FontProperties(size=font_size, weight="bold"))
    legend.get_title().set_color(INK)
    show_literally(legend.get_title(), families)
    return legend


def _dots(colours: list[str], font_size: float) -> tuple[Line2D, ...]:
    return tuple(Line2D([], [], linestyle="", marker="o", markersize=0.85 * font_size, color=c) for c in colours)


def add_colour_bar(canvas: Canvas, bar: ColourBar, families: list[str]) -> None:
    font_size = canvas.font_size
    line_length = max(_MIN_LINE_LENGTH, int(canvas.frame.side / (1.4 * _CHARACTER_WIDTH * font_size)))
    title_lines = textwrap.wrap(key_title(canvas.colouring), line_length)
    thickness = 1.5 * font_size
    tick_room = _DIGIT_WIDTH * font_size * max(map(len, bar.ticks.values()))
    title_room = 1.3 * font_size * len(title_lines)
    bar_axes = canvas.frame.add_bar_axes(thickness, room=thickness + tick_room + title_room + 2.5 * font_size)

    # BoundaryNorm needs two bins, so each is given as two halves.
    edges = np.interp(np.arange(2 * len(bar.edges) - 1) / 2, np.arange(len(bar.edges)), bar.edges)
    colours = ListedColormap(np.repeat(bar.colours, 2).tolist())
    mappable = ScalarMappable(BoundaryNorm(edges, colours.N), colours)
    drawn = Colorbar(bar_axes, mappable)
    drawn.set_ticks(list(bar.ticks), labels=list(bar.ticks.values()))
    drawn.minorticks_off()
    bar_axes.spines["outline"].set_visible(False)
    bar_axes.tick_params(labelsize=font_size, color=FAINT_INK, labelcolor=INK)
    title = bar_axes.set_ylabel("\n".join(title_lines), size=font_size + 0.5, color=INK)
    show_literally(title, families)
