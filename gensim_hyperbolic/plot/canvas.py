"""Draws nodes, links, labels and the legend on matplotlib axes."""

import textwrap
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgb, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.legend_handler import HandlerTuple
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from matplotlib.path import Path
from matplotlib.text import Annotation

from ..core.checks import brief
from .colouring import Colouring
from .fonts import literal_style
from .labels import Label, LabelPlacer
from .naming import Queue, folded, grid_cells, short_name
from .palette import PALE, STRONG
from .scene import Scene

_INK, _FAINT_INK, _RULE = "#1d2330", "#5b6472", "#d5d9e0"
_BACKING = {"boxstyle": "round,pad=0.12", "facecolor": "white", "edgecolor": "none", "alpha": 0.85}
_SIDE, _LEGEND_WIDTH, _NOTE_HEIGHT = 9.0, 3.2, 0.7  # inches
_MOST_AS_SHAPES = 20_000  # more nodes or links than this are stored as pixels in SVG and PDF
_STYLES = (len(STRONG) + len(PALE) + 1, 2, 5)  # of links: colour, prominence, thickness
_POINTS_PER_PATH = 1_000  # Agg slows down on longer paths


def check_axes(ax: Any) -> None:
    if not isinstance(ax, Axes | Figure | None):
        raise ValueError(f"ax must be matplotlib axes or a figure, not {brief(ax)}")


def new_axes(figure: Figure, has_legend: bool) -> Axes:
    width, height = _SIDE + _LEGEND_WIDTH * has_legend, _SIDE + _NOTE_HEIGHT
    figure.set_size_inches(width, height)
    return figure.add_axes((0, _NOTE_HEIGHT / height, _SIDE / width, _SIDE / height))


def _crowd(places: np.ndarray, flagged: np.ndarray) -> float:
    """How many nodes a whole picture would hold, were it as dense as the flagged ones are."""
    cells = grid_cells(places)
    return flagged.sum() * np.count_nonzero(np.bincount(cells)) / np.count_nonzero(np.bincount(cells[flagged]))


class Canvas:
    """One picture. `places` are the nodes' positions, within about 1 of the origin."""

    def __init__(self, ax: Axes | Figure | None, scene: Scene, places: np.ndarray, colouring: Colouring) -> None:
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.figure()
        self.ax = new_axes(ax, bool(colouring.heads)) if isinstance(ax, Figure) else ax
        self._scene, self._places, self._colouring = scene, places, colouring
        self.ax.set(xlim=(-1.07, 1.07), ylim=(-1.07, 1.07), aspect="equal", xticks=[], yticks=[], frame_on=False)
        self._scale = min(self.ax.bbox.size) / self.ax.figure.dpi / _SIDE
        self._font_size = max(6.5, 9 * self._scale**0.5)
        # Dots and lines are lighter the more there are. Each pair is for the background, and for the prominent.
        crowds = np.array([len(scene), _crowd(places, colouring.prominent)])
        self._dots = self._scale**0.5 * np.clip(38 / crowds**0.33, 0.9, 7)
        self._fades = np.clip(4.5 / (crowds * max(1, len(scene.links[0]) / len(scene)) ** 2) ** 0.28, 0.2, 0.7)

    @cached_property
    def link_styles(self) -> np.ndarray:
        """A number for each link. Trunks are thicker than twigs, and a link to a second parent is fainter."""
        scene, (children, parents) = self._scene, self._scene.links
        groups, prominent = self._colouring.groups, self._colouring.prominent
        if scene.is_hierarchy:
            crowds = np.where(prominent[children], max(30, prominent.sum()), max(30, len(scene)) ** 2)
            levels = 1 + np.minimum(3, 4 * np.log(scene.sizes[children]) / np.log(crowds)).astype(int)
            parts = groups[children] + 1, prominent[children], levels * (scene.graph.parent[children] == parents)
        else:
            parts = np.minimum(groups[children], groups[parents]) + 1, prominent[children] & prominent[parents], 1
        return np.ravel_multi_index(parts, _STYLES)

    def rings(self, radii: np.ndarray, distances: np.ndarray, angle: float) -> None:
        """The rim, and circles marked with their distance from the centre."""
        self.ax.add_patch(Circle((0, 0), 1, facecolor="#fafbfc", edgecolor="#aab1bc", linewidth=0.8, zorder=0))
        for radius, distance in zip(radii, distances, strict=True):
            self.ax.add_patch(Circle((0, 0), radius, fill=False, edgecolor=_RULE, linewidth=0.6, zorder=0.5))
            x, y = radius * np.cos(angle), radius * np.sin(angle)
            style = {"size": self._font_size - 1.5, "color": _FAINT_INK, "ha": "center", "va": "center"}
            self.ax.text(x, y, f"{distance:g}", style, bbox=_BACKING, zorder=3.5, clip_on=True)

    def links(self, links: np.ndarray, points: np.ndarray, boldness: float = 1) -> None:
        """`links` says which of the scene's links each of `points` lies on."""
        styles = self.link_styles.astype(np.uint16)[links]
        codes = np.where(np.diff(links, prepend=-1) != 0, Path.MOVETO, Path.LINETO)
        paths, colours, widths = [], [], []
        for style in np.unique(styles):
            group, is_prominent, level = np.unravel_index(style, _STYLES)
            fade = self._fades[is_prominent]
            opacity = boldness * (fade / 2.5, fade, 0.65, 0.8, 0.9)[level]
            own_points, own_codes = points[styles == style], codes[styles == style]
            firsts = np.flatnonzero(own_codes == Path.MOVETO)
            cuts = firsts[np.flatnonzero(np.diff(firsts // _POINTS_PER_PATH)) + 1]
            for run in zip(np.split(own_points, cuts), np.split(own_codes, cuts), strict=True):
                paths.append(Path(*run))
                colours.append((*to_rgb(self._colouring.colours[group - 1]), opacity))
                widths.append(self._scale**0.5 * (fade + 0.15, fade + 0.15, 0.8, 1.3, 2.0)[level])
        drawn = PathCollection(paths, facecolors="none", edgecolors=colours, linewidths=widths, zorder=1, gid="links")
        drawn.set_rasterized(len(self.link_styles) > _MOST_AS_SHAPES)
        self.ax.add_collection(drawn, autolim=False)

    def nodes(self, boldness: float = 1) -> None:
        groups, colours, weights = self._colouring.groups, self._colouring.colours, self._scene.weights
        prominent = self._colouring.prominent.astype(int)
        kinds, dots = 2 * (groups + 1) + prominent, boldness * self._dots
        for kind in np.unique(kinds):  # markers of one size and colour are stamped, which is fast
            self.ax.plot(
                *self._places[kinds == kind].T, "o", color=colours[kind // 2 - 1], markersize=dots[kind % 2],
                markeredgewidth=0, zorder=2, gid="nodes", rasterized=len(self._scene) > _MOST_AS_SHAPES,
            )  # fmt: skip
        hubs = np.argsort(weights * prominent, kind="stable")[-400:]
        hubs = hubs[(weights * prominent)[hubs] > 1]
        growth = np.log(weights[hubs]) / np.log(weights[hubs].max(initial=50))
        diameters = dots[1] + 7 * self._scale**0.5 * growth**2
        hub_colours = to_rgba_array(colours)[groups[hubs]]
        x, y = self._places[hubs].T
        self.ax.scatter(x, y, s=diameters**2, c=hub_colours, edgecolors="white", linewidths=0.4, zorder=3)

    def words(self, queues: list[Queue], note: str) -> None:
        """Labels, the legend and a note below."""
        scene, heads = self._scene, self._colouring.heads
        names = {node: short_name(scene, node) for nodes in [heads, *(one.nodes for one in queues)] for node in nodes}
        style = literal_style([note, *names.values()])
        placed = []
        for queue in queues:
            labels = [
                Label(self._label(node, folded(names.pop(node)), style), node in queue.insistent)
                for node in queue.nodes
                if node in names
            ]
            placed.append((labels, queue.most))
        ring = {"markersize": max(self._dots[1], 4 * self._scale**0.5), "markeredgewidth": 0.7, "color": _INK}
        (marks,) = self.ax.plot([], [], "o", markerfacecolor="white", zorder=5, **ring)
        leaders = LineCollection([], linewidths=0.7, zorder=3.8, gid="leaders")
        self.ax.add_collection(leaders, autolim=False)
        self.ax.add_artist(LabelPlacer(placed, marks, leaders))
        if heads:
            self._legend(style)
        lines = textwrap.fill(note, max(30, int(1150 * self._scale / self._font_size)))
        self.ax.set_xlabel(lines, size=self._font_size, color=_FAINT_INK, labelpad=0, **style)

    def _label(self, node: int, text: str, style: dict[str, Any]) -> Annotation:
        group, is_head = self._colouring.groups[node], node in self._colouring.heads
        colour = tuple(0.62 * part for part in to_rgb(self._colouring.colours[group])) if group >= 0 else _INK
        label = self.ax.annotate(
            text, self._places[node].tolist(), (0, 0), textcoords="offset points", ha="center", va="center",
            size=self._font_size + is_head - 1, weight="bold" if is_head else "normal", linespacing=1,
            color=colour, zorder=4, bbox=_BACKING, **style,
        )  # fmt: skip
        label.set_in_layout(False)
        return label

    def _legend(self, style: dict[str, Any]) -> None:
        heads, colours, groups, _, pale = self._colouring
        counts, named = np.roll(np.bincount(groups + 1, minlength=len(colours)), -1), len(heads)
        names = [short_name(self._scene, head, 27) for head in heads]
        names += [f"{pale:,} smaller {'branch' if pale == 1 else 'branches'}", "other"]
        parts = [*(slice(group, group + 1) for group in range(named)), slice(named, -1), slice(-1, None)]
        entries = [(name, part) for name, part in zip(names, parts, strict=True) if counts[part].any()]
        dots = [Line2D([], [], linestyle="", marker="o", markersize=8, color=colour) for colour in colours]
        legend = self.ax.legend(
            [tuple(dots[part]) for _, part in entries], ["-"] * len(entries), handler_map={tuple: HandlerTuple(None)},
            loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=self._font_size + 0.5,
            handlelength=1.2, handletextpad=0.7, borderaxespad=0, borderpad=0,
            labelspacing=0.8 * min(1, self._scale),
        )  # fmt: skip
        for text, (name, part) in zip(legend.get_texts(), entries, strict=True):
            # Set late, as `legend` drops names like _this.
            text.set(text=f"{name} ({counts[part].sum():,})", color=_INK, **style)
