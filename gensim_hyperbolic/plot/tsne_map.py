"""A t-SNE map of the vectors' own distances."""

import logging
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_matrix

from ..core.checks import number_between
from ..core.extras import import_extra
from ..core.threads import worker_count
from . import captions
from .colouring import colour, highlights
from .naming import Wishes, label_weights
from .projection import principal_plane
from .scene import Scene

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

logger = logging.getLogger(__name__)
_LABELS = 50
_FEWEST_NODES = 4
_MANY_NODES = 10_000  # from here t-SNE takes minutes, so it is given less effort
_OUTLIER = 1.3  # times the radius that holds nearly all of the map


def tsne(
    kv: Any,
    relations: Any = None,
    *,
    highlight: Any = None,
    labels: Any = None,
    random_labels: int = 0,
    perplexity: float = 30,
    directed: bool = True,
    seed: int = 0,
    ax: "Axes | Figure | None" = None,
) -> "Axes":
    """Draw vectors of any size and either geometry by t-SNE on their distances, and return the axes.

    `perplexity` is about how many neighbours each node keeps close; it is lowered if there are few nodes.
    The other arguments are those of `disk`.
    """
    import_extra("matplotlib", "plot")
    from .canvas import Canvas, check_axes

    check_axes(ax)
    scene = Scene.of(kv, relations, directed)
    highlighted = highlights(scene, highlight)
    wishes = Wishes.of(scene, labels, random_labels, seed, _LABELS)

    places = tsne_places(scene, number_between("perplexity", perplexity, 0, np.inf), seed)
    colouring = colour(scene, places, highlighted)
    canvas = Canvas(ax, scene, places, colouring)
    ends = np.column_stack(scene.links)
    canvas.links(np.repeat(np.arange(len(ends)), 2), places[ends.ravel()], boldness=0.5)
    canvas.nodes(boldness=1.2)
    queues = wishes.queues(scene, places, label_weights(scene), highlighted, colouring.heads)
    canvas.words(queues, captions.for_map(scene, colouring))
    return canvas.ax


def tsne_places(scene: Scene, perplexity: float, seed: int) -> np.ndarray:
    """A position for each node, filling the square from -1 to 1."""
    manifold = import_extra("sklearn.manifold", "plot")
    count = len(scene)
    if count < _FEWEST_NODES:
        raise ValueError(f"t-SNE needs at least {_FEWEST_NODES} nodes, not {count}")
    perplexity = min(perplexity, (count - 1) / 3)
    logger.info("mapping %d nodes by t-SNE", count)
    # Starting from the main directions keeps branches whole; the noise parts points that start alike.
    start = principal_plane(scene.kv.coordinates("tangent"))
    start = start / (start.std() or 1) + np.random.default_rng(seed).normal(0, 0.01, start.shape)
    effort = {"max_iter": 750} if count < _MANY_NODES else {"max_iter": 500, "angle": 0.8}
    mapper = manifold.TSNE(perplexity=perplexity, metric="precomputed", init=1e-4 * start, **effort)
    graph = _neighbour_graph(scene, min(count - 1, int(3 * perplexity + 1)))
    # On few nodes, threads mostly wait for one another if the machine is at all busy.
    with import_extra("threadpoolctl", "plot").threadpool_limits(1 if count < _MANY_NODES else None):
        places = mapper.fit_transform(graph).astype(float)
    _return_outliers(places, graph.indices.reshape(count, -1)[:, 1:])
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return places / (np.abs(places).max() or 1)


def _return_outliers(places: np.ndarray, neighbours: np.ndarray) -> None:
    """Put back among its neighbours any node that t-SNE flung off the map.

    A high node is the neighbour of thousands, and their joint pull can make each of its steps overshoot.
    """
    radii = np.linalg.norm(places - np.median(places, axis=0), axis=1)
    outliers = radii > _OUTLIER * np.quantile(radii, 0.995, method="higher")
    places[outliers] = np.median(places[neighbours[outliers]], axis=1)


def _neighbour_graph(scene: Scene, neighbours: int) -> csr_matrix:
    """Each row holds the node itself, as scikit-learn expects, and then its neighbours from the nearest."""
    nodes = np.arange(len(scene))
    near, distances = scene.kv.search_index().nearest(scene.kv.vectors, nodes, neighbours, worker_count(None))
    columns, values = np.column_stack([nodes, near]), np.column_stack([np.zeros(len(nodes)), distances])
    starts = np.arange(len(nodes) + 1) * (neighbours + 1)
    return csr_matrix((values.ravel(), columns.ravel(), starts), shape=(len(nodes),) * 2)
