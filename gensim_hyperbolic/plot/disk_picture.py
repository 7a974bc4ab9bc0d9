"""The picture of the Poincaré disk."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from .. import geometry
from ..core.aliases import BoolArray, FloatArray, IntArray
from ..core.checks import flag
from ..core.extras import import_extra
from ..core.keys import Key
from ..keyedvectors import PoincareKeyedVectors
from .captions import disk_caption
from .colouring import colour_nodes, highlighted_nodes, prominent_nodes
from .curves import Curves, arcs, geodesics, spirals
from .label_choice import LABEL_COUNT_WITH_VALUES, LabelRequest, label_weights, notable_nodes
from .projection import Polar, cartesian, polar_coordinates, spread_angles
from .scales import Scale, ring_distances, stretched_scale, true_scale
from .scene import Scene
from .value_colouring import colour_by_values
from .values import KeyedValues, read_values

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DEFAULT_LABEL_COUNT = 60
_LABELLED_PARENTS = 3  # of the centre
_PROMINENCE_POWER = 0.8  # a prominent leaf's label comes before all but the biggest subtrees of the background


def disk(
    kv: PoincareKeyedVectors,
    relations: object = None,
    *,
    center: Key | None = None,
    color: KeyedValues | None = None,
    highlight: Key | Iterable[Key] | None = None,
    labels: int | Iterable[Key] | None = None,
    random_labels: int = 0,
    rescale: bool = True,
    directed: bool | None = None,
    seed: int = 0,
    ax: "Axes | Figure | None" = None,
) -> "Axes":
    """Draw hyperbolic vectors and their direct links on the Poincaré disk.

    This needs the `plot` extra. In two dimensions the angles are the model's own, and links follow
    their geodesics. In more, each node keeps its exact distance from the centre, and each subtree
    gets a wedge. That shows how deep the model puts each node, but not whether it keeps branches
    apart; `tsne` shows that. Without a hierarchy, the wedges come from hanging each node from its
    nearest neighbour further in.

    Each top branch has a colour. A branch with more than 30% of the nodes is coloured by its own
    branches, and the nodes above those are grey. If there are more than 24 branches, the biggest
    keep a colour each if they hold 5 nodes and 0.1% of all, and the rest share four pale colours.
    A node with several parents is coloured under the deepest, and its other links are fainter.
    The legend gives each branch's whole size, so such a node counts in all of its branches.

    `color` shows your own values in place of the branches, and nodes without one are grey.

    - Numbers get a colour bar. It is logarithmic if they are skewed, and runs from blue to red
      about zero if they have both signs. Up to 16 different whole numbers get a step each.
      Infinity has the colour of the bar's end.
    - Strings, booleans and pandas categoricals are classes, and get a legend. The 24 biggest have a
      colour each, and the rest share one. Classes that are all named as colours, such as "red" or
      "#ff0000", get those.

    A node shows its text from `kv.labels`, or else its key, as plain text of at most 44 characters.
    Any installed font is used for characters that matplotlib's font lacks, with a warning if none
    has them. Labels are placed each time the figure is drawn, so they stay apart when it is resized
    or zoomed. The caption is the x label of the axes, so `ax.set_xlabel` replaces it. In SVG and
    PDF, more than 20,000 nodes or links are stored as pixels.

    Args:
        kv: The vectors.
        relations: Anything that `read_relations` takes. Only its nodes are drawn. None draws all
            the vectors, without links.
        center: The key to put in the middle, in place of the origin. The colours then go to the
            branches below it.
        color: A mapping or a pandas Series from keys to numbers or classes. None, NaN and "" are no
            value, and the name of a Series is the title. A key may be any name that `kv.resolve`
            takes. If a few keys are unknown, a warning and the caption say so.
        highlight: A key whose subtree is drawn in red, or a list of up to 12 keys that get a colour
            each. In a network, a key's neighbours are coloured.
        labels: The most labels to show, or a list of the keys to label. A number of labels goes to
            the biggest subtrees, to a network's nodes of highest degree or, without relations, to
            the nodes nearest the centre. Where it is crowded, the labels of listed keys, of the 30
            biggest subtrees and of the colours' heads move off on a line, and others are left out.
            The default is 60, fewer on small axes, or 0 if there are `random_labels`. With `color`
            it is 35, and the first go to the largest numbers or the rarest classes, or to all nodes
            with values if they are few.
        random_labels: How many nodes to label at random.
        rescale: Whether to stretch the radius, since nearly every node of a good embedding lies
            within a pixel of the rim. Rings then mark hyperbolic distance. About a `center`, the
            angles are spread too, in their true order. False draws the true disk.
        directed: As for `PoincareModel`. By default `model.train_data` is drawn as its model took it.
        seed: The seed for the random labels.
        ax: The axes to draw on, or an empty figure to fill. The picture, its legend and its caption
            share that room, and the figure keeps its size. The default is a new pyplot figure.

    Returns:
        The axes. Save the picture with `ax.figure.savefig`.

    Raises:
        KeyError: If a key has no vector, or is not among the nodes that are drawn.
        ValueError: If the vectors are Euclidean, or an argument is out of range. Also if most keys of
            `color` are unknown, or it gives a node two values, or `highlight` is given too.
        ImportError: If the `plot` extra is not installed.

    Example:
        >>> from matplotlib.figure import Figure
        >>> from gensim_hyperbolic import PoincareModel, plot
        >>> relations = [("dog", "mammal"), ("cat", "mammal"), ("poodle", "dog")]
        >>> model = PoincareModel(relations, size=2).train()
        >>> ax = plot.disk(model.kv, relations, highlight="dog", ax=Figure())
        >>> [text.get_text() for text in ax.get_legend().get_texts()]
        ['dog (2)', 'other (2)']
        >>> ax = plot.disk(model.kv, relations, color={"poodle": "pet", "cat": "pet"}, ax=Figure())
        >>> [text.get_text() for text in ax.get_legend().get_texts()]
        ['pet (2)', 'no value (2)']
    """
    import_extra("matplotlib", "plot")
    from .canvas import Canvas
    from .frame import check_axes
    from .lettering import add_lettering

    check_axes(ax)
    scene = Scene.from_vectors(kv, relations, directed)
    scene.require_ball("the disk")
    centre = None
    if center is not None:
        centre = scene.node(center)
        scene = scene.seen_from(centre)
    highlighted = highlighted_nodes(scene, highlight, color)
    values = read_values(kv, scene, color)
    label_count = _DEFAULT_LABEL_COUNT if values is None else LABEL_COUNT_WITH_VALUES
    label_request = LabelRequest.from_arguments(scene, labels, random_labels, seed, label_count)
    rescale = flag("rescale", rescale)

    is_prominent = prominent_nodes(scene, highlighted, centre)
    radii, angles = polar_coordinates(scene, centre)
    has_true_angles = scene.kv.vector_size == 2
    if has_true_angles and rescale and centre is not None:
        angles = spread_angles(scene.kv.vectors, centre, is_prominent)
        has_true_angles = False
    scale = _stretched_scale(scene, radii, centre, is_prominent) if rescale else true_scale
    positions = cartesian(scale(radii), angles)
    if values is None:
        colouring = colour_nodes(scene, positions, highlighted, centre)
    else:
        colouring = colour_by_values(scene, values)

    canvas = Canvas(ax, scene, positions, colouring)
    rings = ring_distances(scale, radii.max()) if rescale else np.empty(0)
    canvas.draw_rings(scale(rings), rings, number_angle=_emptiest_angle(angles))
    curves = _link_curves(scene, Polar(radii, angles), scale, canvas.link_styles, has_true_angles)
    canvas.draw_links(curves.links, cartesian(curves.radii, curves.angles))
    canvas.draw_nodes()

    queues = label_request.queues(
        scene,
        positions,
        priorities=_label_priorities(scene, radii, is_prominent),
        first=_centre_and_parents(scene, centre) + highlighted + notable_nodes(colouring),
        heads=colouring.heads,
        relative_size=canvas.relative_size,
    )
    add_lettering(canvas, queues, disk_caption(scene, colouring, centre, rescale))
    return canvas.ax


def _stretched_scale(scene: Scene, radii: FloatArray, centre: int | None, is_prominent: BoolArray) -> Scale:
    """Give the room to the big subtrees. About a centre, only the prominent ones count."""
    if centre is None:
        return stretched_scale(radii, scene.subtree_sizes)
    return stretched_scale(radii, np.where(is_prominent, scene.subtree_sizes, 0))


def _emptiest_angle(angles: FloatArray) -> float:
    """Return the middle of the widest gap between the angles."""
    ordered = np.sort(angles % (2 * np.pi))
    gaps = np.diff(ordered, append=ordered[0] + 2 * np.pi)
    return float(ordered[gaps.argmax()] + gaps.max() / 2)


def _link_curves(scene: Scene, nodes: Polar, scale: Scale, styles: IntArray, has_true_angles: bool) -> Curves:
    """Return the links, with their radii on the page."""
    children, parents = scene.links
    if has_true_angles:
        lengths = geometry.distance(scene.kv.vectors[children], scene.kv.vectors[parents])
        curves = geodesics(nodes.take(children), nodes.take(parents), lengths, styles)
    elif scene.is_hierarchy:
        curves = spirals(nodes.take(children), nodes.take(parents), styles)
    else:
        on_page = Polar(scale(nodes.radii), nodes.angles)
        return arcs(on_page.take(children), on_page.take(parents), styles)
    return curves._replace(radii=scale(curves.radii))


def _label_priorities(scene: Scene, radii: FloatArray, is_prominent: BoolArray) -> FloatArray:
    boosts = len(scene) ** np.where(is_prominent, _PROMINENCE_POWER, 0)
    tie_breaks = radii / (1 + radii.max())  # below 1, so they only put the inner of two equals first
    return label_weights(scene) * boosts - tie_breaks


def _centre_and_parents(scene: Scene, centre: int | None) -> list[int]:
    if centre is None:
        return []
    children, parents = scene.links
    return [centre, *parents[children == centre][:_LABELLED_PARENTS].tolist()]
