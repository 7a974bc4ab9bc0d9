"""A t-SNE map of the vectors' own distances."""

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_matrix

from ..core.aliases import FloatArray, IntArray
from ..core.checks import number_between
from ..core.extras import import_extra
from ..core.keys import Key
from ..core.threads import worker_count
from ..keyedvectors import PoincareKeyedVectors
from .captions import tsne_caption
from .colouring import colour_nodes, highlighted_nodes
from .label_choice import LABEL_COUNT_WITH_VALUES, LabelRequest, label_weights, notable_nodes
from .projection import principal_plane
from .scene import Scene
from .value_colouring import colour_by_values
from .values import KeyedValues, read_values

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

logger = logging.getLogger(__name__)

_DEFAULT_LABEL_COUNT = 50
_MIN_NODES = 4
_MANY_NODES = 10_000  # from here t-SNE takes minutes, so it is given less effort
_OUTLIER_RADIUS = 1.3  # times the radius that holds nearly all of the map


def tsne(
    kv: PoincareKeyedVectors,
    relations: object = None,
    *,
    color: KeyedValues | None = None,
    highlight: Key | Iterable[Key] | None = None,
    labels: int | Iterable[Key] | None = None,
    random_labels: int = 0,
    perplexity: float = 30,
    directed: bool | None = None,
    seed: int = 0,
    ax: "Axes | Figure | None" = None,
) -> "Axes":
    """Draw a t-SNE map of vectors of any size, hyperbolic or Euclidean.

    This needs the `plot` extra. Nodes are placed by the model's distances alone, using
    scikit-learn's t-SNE on a graph of each node's nearest neighbours. Memory grows in step with the
    number of nodes. A thousand nodes take seconds, and tens of thousands take minutes.

    Colours, labels and the caption follow the rules of `disk`.

    Args:
        kv: The vectors.
        relations: As for `disk`.
        color: As for `disk`.
        highlight: As for `disk`.
        labels: As for `disk`, but 50 in place of 60. Without relations, the first keys are labelled.
        random_labels: As for `disk`.
        perplexity: About how many neighbours each node keeps close. It is lowered if there are few
            nodes.
        directed: As for `disk`.
        seed: The seed for t-SNE and for the random labels.
        ax: As for `disk`.

    Returns:
        The axes.

    Raises:
        KeyError: If a key has no vector, or is not among the nodes that are drawn.
        ValueError: If there are fewer than 4 nodes, or an argument is out of range.
        ImportError: If the `plot` extra is not installed.

    Example:
        >>> from matplotlib.figure import Figure
        >>> from gensim_hyperbolic import PoincareModel, plot
        >>> relations = [("dog", "mammal"), ("cat", "mammal"), ("poodle", "dog"), ("lion", "cat")]
        >>> model = PoincareModel(relations, size=10).train()
        >>> ax = plot.tsne(model.kv, relations, labels=["dog", "cat"], ax=Figure())
        >>> [text.get_text() for text in ax.texts]
        ['dog', 'cat']
    """
    import_extra("matplotlib", "plot")
    from .canvas import Canvas
    from .frame import check_axes
    from .lettering import add_lettering

    check_axes(ax)
    scene = Scene.from_vectors(kv, relations, directed)
    highlighted = highlighted_nodes(scene, highlight, color)
    values = read_values(kv, scene, color)
    label_count = _DEFAULT_LABEL_COUNT if values is None else LABEL_COUNT_WITH_VALUES
    label_request = LabelRequest.from_arguments(scene, labels, random_labels, seed, label_count)
    perplexity = number_between("perplexity", perplexity, 0, np.inf)

    positions = tsne_positions(scene, perplexity, seed)
    colouring = colour_nodes(scene, positions, highlighted) if values is None else colour_by_values(scene, values)

    canvas = Canvas(ax, scene, positions, colouring)
    ends = np.column_stack(scene.links).ravel()  # a link is a straight line, so it has two points
    canvas.draw_links(links=np.arange(len(ends)) // 2, points=positions[ends], opacity=0.5)
    canvas.draw_nodes(enlargement=1.2)

    first = highlighted + notable_nodes(colouring)
    queues = label_request.queues(scene, positions, label_weights(scene), first, colouring.heads, canvas.relative_size)
    add_lettering(canvas, queues, tsne_caption(scene, colouring))
    return canvas.ax


def tsne_positions(scene: Scene, perplexity: float, seed: int) -> FloatArray:
    """Return a position for each node, in the square from -1 to 1."""
    manifold = import_extra("sklearn.manifold", "plot")
    threadpoolctl = import_extra("threadpoolctl", "plot")
    count = len(scene)
    if count < _MIN_NODES:
        raise ValueError(f"t-SNE needs at least {_MIN_NODES} nodes, not {count}")
    logger.info("mapping %d nodes by t-SNE", count)

    # scikit-learn wants three neighbours for each unit of perplexity, and one more.
    perplexity = min(perplexity, (count - 1) / 3)
    graph = _neighbour_graph(scene, neighbour_count=min(count - 1, int(3 * perplexity + 1)))
    mapper = manifold.TSNE(perplexity=perplexity, metric="precomputed", init=_initial_positions(scene, seed))
    if count < _MANY_NODES:
        mapper.set_params(max_iter=750)
        thread_limit = 1  # on few nodes, threads mostly wait for one another if the machine is at all busy
    else:
        mapper.set_params(max_iter=500, angle=0.8)
        thread_limit = None
    with threadpoolctl.threadpool_limits(thread_limit):
        positions = mapper.fit_transform(graph).astype(float)

    neighbours = graph.indices.reshape(count, -1)[:, 1:]
    _return_outliers(positions, neighbours)
    positions -= (positions.min(axis=0) + positions.max(axis=0)) / 2
    return positions / (np.abs(positions).max() or 1)


def _initial_positions(scene: Scene, seed: int) -> FloatArray:
    """Start from the principal plane, which keeps branches whole, with noise to part equal points."""
    plane = principal_plane(scene.kv.coordinates("tangent"))
    noise = np.random.default_rng(seed).normal(0, 0.01, plane.shape)
    return 1e-4 * (plane / (plane.std() or 1) + noise)  # as small as scikit-learn's own start


def _neighbour_graph(scene: Scene, neighbour_count: int) -> csr_matrix:
    """Return distances by row: to the node itself, as scikit-learn expects, then to its neighbours in order."""
    count = len(scene)
    nodes = np.arange(count)
    index = scene.kv.search_index()
    neighbours, distances = index.nearest(scene.kv.vectors, nodes, neighbour_count, worker_count(None))
    columns = np.column_stack([nodes, neighbours])
    values = np.column_stack([np.zeros(count), distances])
    row_starts = np.arange(count + 1) * (neighbour_count + 1)
    return csr_matrix((values.ravel(), columns.ravel(), row_starts), shape=(count, count))


def _return_outliers(positions: FloatArray, neighbours: IntArray) -> None:
    """Put back among its neighbours any node that t-SNE flung off the map.

    A node near the root is the neighbour of thousands, whose joint pull can make its steps overshoot.
    """
    radii = np.linalg.norm(positions - np.median(positions, axis=0), axis=1)
    is_outlier = radii > _OUTLIER_RADIUS * np.quantile(radii, 0.995, method="higher")
    positions[is_outlier] = np.median(positions[neighbours[is_outlier]], axis=1)
