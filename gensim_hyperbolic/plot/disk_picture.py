"""The Poincaré disk."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .. import geometry
from ..core.checks import flag
from ..core.extras import import_extra
from ..core.keys import Key
from . import captions, curves, scales
from .colouring import colour, focus, highlights
from .naming import Wishes, label_weights
from .projection import polar, spread_angles
from .scene import Scene

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LABELS = 60


def disk(
    kv: Any,
    relations: Any = None,
    *,
    center: Key | None = None,
    highlight: Any = None,
    labels: Any = None,
    random_labels: int = 0,
    rescale: bool = True,
    directed: bool = True,
    seed: int = 0,
    ax: "Axes | Figure | None" = None,
) -> "Axes":
    """Draw hyperbolic vectors on the disk, with their direct links, and return the axes.

    In more than two dimensions each node keeps its distance from the centre, and each subtree gets a wedge.

    Args:
        kv: the `PoincareKeyedVectors`.
        relations: anything that `read_relations` takes; only their nodes are drawn. None draws all the points.
        center: the key to put in the middle, in place of the origin.
        highlight: a key whose subtree is drawn in red, or a list of keys with a colour each.
        labels: how many of the biggest subtrees to label at most, or a list of the keys to label.
        random_labels: how many nodes to label at random.
        rescale: stretch the radius so that depth can be seen and, about a `center`, the angles too.
            False draws the true disk.
        directed: False takes the pairs as the edges of an undirected network.
        seed: for the random labels.
        ax: the axes to draw on, or an empty figure to fill. By default a new pyplot figure.
    """
    import_extra("matplotlib", "plot")
    from .canvas import Canvas, check_axes

    check_axes(ax)
    scene = Scene.of(kv, relations, directed)
    scene.require_ball("the disk")
    centre = None if center is None else scene.node(center)
    highlighted = highlights(scene, highlight)
    prominent = focus(scene, highlighted, centre)
    wishes = Wishes.of(scene, labels, random_labels, seed, _LABELS)
    rescale = flag("rescale", rescale)

    radii, angles = polar(scene, centre)
    has_true_angles = scene.kv.vector_size == 2
    if has_true_angles and rescale and centre is not None:
        angles, has_true_angles = spread_angles(scene.kv.vectors, centre, prominent), False
    in_focus = np.ones(len(scene), bool) if centre is None else prominent
    scale = scales.stretched(radii, scene.sizes * in_focus) if rescale else scales.true
    places = _cartesian(scale(radii), angles)
    colouring = colour(scene, places, highlighted, centre)
    canvas = Canvas(ax, scene, places, colouring)
    rings = scales.ring_distances(scale, radii.max()) if rescale else np.empty(0)
    canvas.rings(scale(rings), rings, _emptiest_angle(angles))
    lines = _link_curves(scene, radii, angles, canvas.link_styles, has_true_angles)
    canvas.links(lines.links, _cartesian(scale(lines.radii), lines.angles))
    canvas.nodes()

    merits = label_weights(scene) * len(scene) ** (0.8 * prominent) - radii / (1 + radii.max())
    first = [] if centre is None else [centre, *scene.links[1][scene.links[0] == centre][:3].tolist()]
    queues = wishes.queues(scene, places, merits, first + highlighted, colouring.heads)
    canvas.words(queues, captions.for_disk(scene, colouring, centre, rescale))
    return canvas.ax


def _cartesian(radii: np.ndarray, angles: np.ndarray) -> np.ndarray:
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _emptiest_angle(angles: np.ndarray) -> float:
    ordered = np.sort(angles % (2 * np.pi))
    gaps = np.diff(ordered, append=ordered[0] + 2 * np.pi)
    return float(ordered[gaps.argmax()] + gaps.max() / 2)


def _link_curves(
    scene: Scene, radii: np.ndarray, angles: np.ndarray, styles: np.ndarray, has_true_angles: bool
) -> curves.Curves:
    (children, parents), points = scene.links, scene.kv.vectors
    ends = np.array([radii[children], angles[children]]), np.array([radii[parents], angles[parents]])
    if has_true_angles:
        return curves.geodesics(*ends, geometry.distance(points[children], points[parents]), styles)
    return curves.spirals(*ends, styles)
