"""Adds the labels, the legend and the caption to a picture."""

import textwrap
from typing import NamedTuple

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.legend_handler import HandlerTuple
from matplotlib.lines import Line2D
from matplotlib.text import Annotation

from .canvas import FAINT_INK, INK, TEXT_BACKING, Canvas
from .captions import folded, short_name
from .colouring import NO_GROUP
from .fonts import font_families, show_literally
from .label_choice import LabelQueue
from .label_placer import Label, LabelGroup, LabelPlacer

_LABEL_DARKENING = 0.62  # a label has its node's colour, dark enough to read
_MAX_LEGEND_NAME_LENGTH = 27  # more would not fit beside the picture
_CAPTION_WIDTH = 1150  # characters on a line times the font size, for axes of full size


class _LegendEntry(NamedTuple):
    name: str
    colours: list[str]
    node_count: int


def add_lettering(canvas: Canvas, queues: list[LabelQueue], caption: str) -> None:
    """Add all the text that may hold users' names, in fonts that have its characters."""
    named_nodes = set(canvas.colouring.heads)
    for queue in queues:
        named_nodes.update(queue.nodes)
    names = [short_name(canvas.scene, node) for node in named_nodes]
    families = font_families([caption, *names])

    _add_labels(canvas, queues, families)
    if canvas.colouring.heads:
        _add_legend(canvas, families)
    _add_caption(canvas, caption, families)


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
    if group != NO_GROUP:
        red, green, blue = (_LABEL_DARKENING * np.array(to_rgb(colouring.colours[group]))).tolist()
        annotation.set_color((red, green, blue))
    return annotation


def _add_legend(canvas: Canvas, families: list[str]) -> None:
    entries = _legend_entries(canvas)
    legend = canvas.ax.legend(
        handles=[_legend_dots(entry.colours) for entry in entries],
        labels=["-" for _ in entries],  # the names are set below, as `legend` drops any like _this
        handler_map={tuple: HandlerTuple(ndivide=None)},
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        frameon=False,
        fontsize=canvas.font_size + 0.5,
        handlelength=1.2,
        handletextpad=0.7,
        borderaxespad=0,
        borderpad=0,
        labelspacing=0.8 * min(1, canvas.relative_size),
    )
    for text, entry in zip(legend.get_texts(), entries, strict=True):
        text.set(text=f"{entry.name} ({entry.node_count:,})", color=INK)
        show_literally(text, families)


def _legend_entries(canvas: Canvas) -> list[_LegendEntry]:
    """Return an entry for each head, one for all pale branches, and one for the other nodes."""
    colouring = canvas.colouring
    colours = colouring.colours
    groups = colouring.groups
    entries = []
    for group, head in enumerate(colouring.heads):
        name = short_name(canvas.scene, head, _MAX_LEGEND_NAME_LENGTH)
        entries.append(_LegendEntry(name, [colours[group]], int(np.sum(groups == group))))

    first_pale = len(colouring.heads)
    branches = "branch" if colouring.pale_branch_count == 1 else "branches"
    pale_name = f"{colouring.pale_branch_count:,} smaller {branches}"
    entries.append(_LegendEntry(pale_name, colours[first_pale:NO_GROUP], int(np.sum(groups >= first_pale))))
    entries.append(_LegendEntry("other", [colours[NO_GROUP]], int(np.sum(groups == NO_GROUP))))
    return [entry for entry in entries if entry.node_count > 0]


def _legend_dots(colours: list[str]) -> tuple[Line2D, ...]:
    return tuple(Line2D([], [], linestyle="", marker="o", markersize=8, color=colour) for colour in colours)


def _add_caption(canvas: Canvas, caption: str, families: list[str]) -> None:
    line_length = max(30, int(_CAPTION_WIDTH * canvas.relative_size / canvas.font_size))
    lines = textwrap.fill(caption, line_length)
    text = canvas.ax.set_xlabel(lines, size=canvas.font_size, color=FAINT_INK, labelpad=0)
    show_literally(text, families)
