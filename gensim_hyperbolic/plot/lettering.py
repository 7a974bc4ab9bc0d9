"""Adds the labels, the legend and the caption to a picture."""

import textwrap

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.text import Annotation

from .canvas import BACKGROUND_ZORDER, FAINT_INK, INK, PROMINENT_ZORDER, TEXT_BACKING, Canvas
from .captions import folded, key_title, legend_names, short_name
from .colour_key import add_colour_bar, add_legend
from .colouring import NO_GROUP
from .fonts import font_families, show_literally
from .label_choice import LabelQueue
from .label_placer import Label, LabelGroup, LabelPlacer

_LABEL_DARKENING = 0.62  # a label has its node's colour, dark enough to read
_MIN_CAPTION_SIZE = 5.0
_FULL_CAPTION_SIZE = 12.0  # times the axes' relative size; below the labels' size only on small axes
_CAPTION_WIDTH = 1150  # characters on a line times the font size, for axes of full size


def add_lettering(canvas: Canvas, queues: list[LabelQueue], caption: str) -> None:
    """Add all the text that may hold users' names, in fonts that have its characters."""
    colouring = canvas.colouring
    names = [short_name(canvas.scene, node) for queue in queues for node in queue.nodes]
    names += legend_names([entry.name for entry in colouring.legend])
    families = font_families([caption, key_title(colouring), *names])

    _add_labels(canvas, queues, families)
    _add_caption(canvas, caption, families)
    if colouring.legend:
        add_legend(canvas, families)
    if colouring.bar is not None:
        add_colour_bar(canvas, colouring.bar, families)
    canvas.frame.finish()


def _add_labels(canvas: Canvas, queues: list[LabelQueue], families: list[str]) -> None:
    labelled: set[int] = set()
    groups = []
    for queue in queues:
        labels = []
        for node in queue.nodes:
            if node not in labelled:
                labelled.add(node)
                labels.append(Label(_annotate(canvas, node, families), is_essential=node in queue.essential))
        groups.append(LabelGroup(labels, queue.limit))

    # The placer fills these two when it knows which labels are shown, and where.
    (node_marks,) = canvas.ax.plot(
        [],
        [],
        "o",
        color=INK,
        markerfacecolor="white",
        markersize=max(canvas.dot_sizes[1], 4 * canvas.mark_scale),
        markeredgewidth=0.7,
        zorder=5,
    )
    if canvas.colouring.values is not None:  # a mark must not hide its node's colour
        node_marks.set(markersize=4.5 * canvas.mark_scale, zorder=(BACKGROUND_ZORDER + PROMINENT_ZORDER) / 2)
    leader_lines = LineCollection([], linewidths=0.7, zorder=3.8, gid="leaders")
    canvas.ax.add_collection(leader_lines, autolim=False)
    canvas.ax.add_artist(LabelPlacer(groups, node_marks, leader_lines))


def _annotate(canvas: Canvas, node: int, families: list[str]) -> Annotation:
    """Put a label on a node. The placer will move it aside."""
    annotation = canvas.ax.annotate(
        folded(short_name(canvas.scene, node)),
        xy=canvas.positions[node].tolist(),
        xytext=(0, 0),
        textcoords="offset points",
        ha="center",
        va="center",
        size=canvas.font_size - 1,
        weight="normal",
        linespacing=1,
        color=INK,
        bbox=TEXT_BACKING,
        zorder=4,
        in_layout=False,
    )
    show_literally(annotation, families)

    colouring = canvas.colouring
    if node in colouring.heads:
        annotation.set(size=canvas.font_size, weight="bold")
    group = colouring.groups[node]
    if colouring.values is not None:
        annotation.set_color(FAINT_INK if group == NO_GROUP else INK)
    elif group != NO_GROUP:
        red, green, blue = (_LABEL_DARKENING * np.array(to_rgb(colouring.colours[group]))).tolist()
        annotation.set_color((red, green, blue))
    return annotation


def _add_caption(canvas: Canvas, caption: str, families: list[str]) -> None:
    """Add the caption. On small axes it loses the last sentences, for which there is no room."""
    font_size = min(canvas.font_size, max(_MIN_CAPTION_SIZE, _FULL_CAPTION_SIZE * canvas.relative_size))
    line_length = max(1, int(_CAPTION_WIDTH * canvas.relative_size / font_size))
    text = canvas.ax.set_xlabel("", size=font_size, color=FAINT_INK, labelpad=0)
    show_literally(text, families)
    while caption:
        text.set_text(textwrap.fill(caption, line_length))
        if canvas.frame.caption_height() <= canvas.frame.max_caption_height:
            return
        caption = caption[: caption.rfind(". ") + 1]
    text.set_text("")
