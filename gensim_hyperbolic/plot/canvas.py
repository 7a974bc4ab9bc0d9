"""Draws rings, links and nodes on matplotlib axes."""

from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb, to_rgba_array
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Circle
from matplotlib.path import Path

from ..core.aliases import BoolArray, FloatArray, IntArray
from .colouring import NO_GROUP, Colouring
from .frame import FULL_SIDE, Frame
from .label_choice import grid_cells
from .scene import Scene

INK = "#1d2330"
FAINT_INK = "#5b6472"
TEXT_BACKING = {"boxstyle": "round,pad=0.12", "facecolor": "white", "edgecolor": "none", "alpha": 0.85}
BACKGROUND_ZORDER = 2
PROMINENT_ZORDER = 2.5
_DISK_FILL = "#fafbfc"
_RIM_COLOUR = "#aab1bc"
_RING_COLOUR = "#d5d9e0"

_AXIS_LIMITS = (-1.07, 1.07)
_MAX_VECTOR_SHAPES = 20_000  # more nodes or links than this are stored as pixels in SVG and PDF
_POINTS_PER_PATH = 1_000  # Agg slows down on longer paths
_MAX_HUBS = 400  # each is a marker of its own size, which is slow to draw

# A link's level is 0 if it leads to a second parent, and otherwise from 1 to 4 by the size of the
# subtree below it. Its style is one number for its group (plus 1), its prominence and its level.
_LEVEL_COUNT = 5

_VALUE_ENLARGEMENT = 1.5  # a dot must be bigger for its own colour to be read than for its branch's
_VALUE_LINK_OPACITY = 0.5  # and the links must not drown it


class Canvas:
    """One picture.

    Attributes:
        positions: Where the nodes are drawn, within about 1 of the origin.
        relative_size: The side of the axes over that of a new figure's.
        mark_scale: The factor for the sizes of dots and lines, which shrink less than the axes do.
        font_size: In points.
        dot_sizes: The diameter in points of a background node, and of a prominent one.
    """

    def __init__(
        self, ax: Axes | Figure | SubFigure | None, scene: Scene, positions: FloatArray, colouring: Colouring
    ) -> None:
        self.scene = scene
        self.positions = positions
        self.colouring = colouring
        self.frame = Frame(ax, has_key=bool(colouring.legend or colouring.bar))
        self.ax = self.frame.ax
        self.ax.set(xlim=_AXIS_LIMITS, ylim=_AXIS_LIMITS, aspect="equal", xticks=[], yticks=[], frame_on=False)

        self.relative_size = self.frame.side / FULL_SIDE
        self.mark_scale = self.relative_size**0.5
        self.font_size = max(6.5, 9 * self.mark_scale)

        # Dots are smaller and lines fainter the more there are. These arrays are indexed by prominence.
        crowding = np.array([len(scene), _crowding(positions, colouring.is_prominent)])
        links_per_node = max(1, len(scene.links.children) / len(scene))
        self.dot_sizes = self.mark_scale * np.clip(38 / crowding**0.33, 0.9, 7)
        self._thin_link_opacities = np.clip(4.5 / (crowding * links_per_node**2) ** 0.28, 0.2, 0.7)
        if colouring.values is not None:
            self.dot_sizes[1] *= _VALUE_ENLARGEMENT
        self._style_shape = (len(colouring.colours), 2, _LEVEL_COUNT)

    @cached_property
    def link_styles(self) -> IntArray:
        """The style of each of the scene's links."""
        children, parents = self.scene.links
        groups = self.colouring.groups
        is_prominent = self.colouring.is_prominent
        if self.scene.is_hierarchy:
            link_groups = groups[children]
            is_prominent_link = is_prominent[children]
            levels = self._hierarchy_link_levels()
        else:
            link_groups = np.where(groups[children] == groups[parents], groups[children], NO_GROUP)
            is_prominent_link = is_prominent[children] & is_prominent[parents]
            levels = np.ones(len(children), int)
        return np.ravel_multi_index((link_groups + 1, is_prominent_link, levels), self._style_shape)

    def _hierarchy_link_levels(self) -> IntArray:
        scene = self.scene
        children, parents = scene.links
        is_prominent = self.colouring.is_prominent
        # Levels follow the logarithm of a subtree's size, up to these sizes. The background's is
        # squared, which halves its levels. In a small picture no line is thick.
        prominent_size = max(30, is_prominent.sum())
        background_size = max(30, len(scene)) ** 2
        full_sizes = np.where(is_prominent[children], prominent_size, background_size)
        steps = 4 * np.log(scene.subtree_sizes[children]) / np.log(full_sizes)
        levels = np.minimum(1 + steps.astype(int), _LEVEL_COUNT - 1)
        return np.where(scene.graph.parent[children] == parents, levels, 0)

    def draw_rings(self, radii: FloatArray, distances: FloatArray, number_angle: float) -> None:
        """Draw the rim, and rings that are numbered with their distance from the centre."""
        ax = self.ax
        ax.add_patch(Circle((0, 0), 1, facecolor=_DISK_FILL, edgecolor=_RIM_COLOUR, linewidth=0.8, zorder=0))
        min_gap = 3 * self.font_size / self.frame.side  # between two numbers, as a share of the radius
        numbered_radius = -np.inf
        for radius, distance in zip(radii, distances, strict=True):
            ax.add_patch(Circle((0, 0), radius, fill=False, edgecolor=_RING_COLOUR, linewidth=0.6, zorder=0.5))
            if radius - numbered_radius < min_gap:
                continue
            numbered_radius = radius
            ax.text(
                radius * np.cos(number_angle),
                radius * np.sin(number_angle),
                f"{distance:g}",
                size=self.font_size - 1.5,
                color=FAINT_INK,
                ha="center",
                va="center",
                bbox=TEXT_BACKING,
                zorder=3.5,
                clip_on=True,
            )

    def draw_links(self, links: IntArray, points: FloatArray, opacity: float = 1) -> None:
        """Draw lines through `points`. `links` says which of the scene's links each point lies on."""
        point_styles = self.link_styles.astype(np.uint16)[links]
        starts_link = np.diff(links, prepend=-1) != 0
        paths = []
        colours = []
        widths = []
        for style in np.unique(point_styles):
            rgb, style_opacity, width = self._link_look(style)
            has_style = point_styles == style
            for path in _join_lines(points[has_style], starts_link[has_style]):
                paths.append(path)
                colours.append((*rgb, opacity * style_opacity))
                widths.append(width)
        lines = PathCollection(paths, facecolors="none", edgecolors=colours, linewidths=widths, zorder=1, gid="links")
        lines.set_rasterized(len(self.link_styles) > _MAX_VECTOR_SHAPES)
        self.ax.add_collection(lines, autolim=False)

    def _link_look(self, style: int) -> tuple[tuple[float, float, float], float, float]:
        """Return the colour, the opacity and the width of a style of link."""
        group_plus_one, is_prominent, level = np.unravel_index(style, self._style_shape)
        thin_opacity = self._thin_link_opacities[is_prominent]
        thin_width = thin_opacity + 0.15
        opacities = (thin_opacity / 2.5, thin_opacity, 0.65, 0.8, 0.9)
        widths = (thin_width, thin_width, 0.8, 1.3, 2.0)
        rgb = to_rgb(self.colouring.colours[group_plus_one - 1])
        opacity = opacities[level]
        if self.colouring.values is not None and is_prominent:
            opacity *= _VALUE_LINK_OPACITY
        return rgb, opacity, self.mark_scale * widths[level]

    def draw_nodes(self, enlargement: float = 1) -> None:
        """Draw a dot for each node, and a bigger one for each hub."""
        background_size, prominent_size = enlargement * self.dot_sizes
        groups = self.colouring.groups
        is_prominent = self.colouring.is_prominent
        used_groups, counts = np.unique(groups, return_counts=True)
        # The rarest colours come last, so that they are not hidden. Grey comes first.
        for group in used_groups[np.lexsort((-counts, used_groups != NO_GROUP))]:
            in_group = groups == group
            colour = self.colouring.colours[group]
            self._draw_dots(self.positions[in_group & ~is_prominent], colour, background_size, BACKGROUND_ZORDER)
            self._draw_dots(self.positions[in_group & is_prominent], colour, prominent_size, PROMINENT_ZORDER)
        if self.colouring.values is None:  # beside the user's values, a dot's size would pass for one
            self._draw_hubs(min_size=prominent_size)

    def _draw_dots(self, positions: FloatArray, colour: str, size: float, zorder: float) -> None:
        if len(positions) == 0:
            return
        # Unlike `scatter`, `plot` stamps one marker at every position, which is fast.
        self.ax.plot(
            positions[:, 0],
            positions[:, 1],
            "o",
            color=colour,
            markersize=size,
            markeredgewidth=0,
            zorder=zorder,
            gid="nodes",
            rasterized=len(self.scene) > _MAX_VECTOR_SHAPES,
        )

    def _draw_hubs(self, min_size: float) -> None:
        """Draw the prominent nodes of greatest weight, with sizes that grow with it."""
        weights = np.where(self.colouring.is_prominent, self.scene.weights, 0)
        hubs = np.argsort(weights, kind="stable")[-_MAX_HUBS:]
        hubs = hubs[weights[hubs] > 1]
        full_weight = weights[hubs].max(initial=50)  # so that a small picture has no big dots
        growth = np.log(weights[hubs]) / np.log(full_weight)
        diameters = min_size + 7 * self.mark_scale * growth**2
        colours = to_rgba_array(self.colouring.colours)[self.colouring.groups[hubs]]
        x, y = self.positions[hubs].T
        self.ax.scatter(x, y, s=diameters**2, c=colours, edgecolors="white", linewidths=0.4, zorder=3)


def _crowding(positions: FloatArray, is_counted: BoolArray) -> float:
    """Return how many nodes the whole picture would hold, were it as dense as the counted ones are."""
    cells = grid_cells(positions)
    used_cells = np.count_nonzero(np.bincount(cells))
    counted_cells = np.count_nonzero(np.bincount(cells[is_counted]))
    return is_counted.sum() * used_cells / counted_cells


def _join_lines(points: FloatArray, starts_line: BoolArray) -> list[Path]:
    """Join many short lines into paths of about `_POINTS_PER_PATH` points."""
    codes = np.where(starts_line, Path.MOVETO, Path.LINETO)
    line_starts = np.flatnonzero(starts_line)
    starts_path = np.diff(line_starts // _POINTS_PER_PATH) > 0
    cuts = line_starts[1:][starts_path]
    parts = zip(np.split(points, cuts), np.split(codes, cuts), strict=True)
    return [Path(path_points, path_codes) for path_points, path_codes in parts]
