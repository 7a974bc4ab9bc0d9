"""The way in to the modules that need matplotlib."""

from typing import TYPE_CHECKING, Any

from ..core.checks import brief
from ..core.extras import import_extra

if TYPE_CHECKING:
    from .canvas import Canvas


def canvas_class(ax: Any) -> "type[Canvas]":
    """Fails before any work is done if matplotlib is missing, or if `ax` is nothing to draw on."""
    drawable = import_extra("matplotlib.axes", "plot").Axes, import_extra("matplotlib.figure", "plot").Figure
    if ax is not None and not isinstance(ax, drawable):
        raise ValueError(f"ax must be matplotlib axes or a figure, not {brief(ax)}")
    from .canvas import Canvas

    return Canvas
