"""Writes the page that explores an embedding."""

import base64
import html
import json
import string
from importlib import resources

import numpy as np

from .. import geometry
from ..core.aliases import FilePath, FloatArray, IntArray
from ..core.files import replacing
from ..core.keys import Key, key_text
from ..core.tree_layout import lay_out
from ..keyedvectors import PoincareKeyedVectors
from .captions import describe_marks, key_title
from .colouring import Colouring, colour_nodes
from .label_choice import label_weights
from .projection import cartesian, polar_coordinates
from .scene import Scene
from .value_colouring import colour_by_values, value_texts
from .values import KeyedValues, NodeValues, read_values

# The scripts are joined into one, and share their names. `main` comes last, and starts the page.
_SCRIPTS = (
    "data",
    "disk",
    "elements",
    "values",
    "related",
    "address",
    "interest",
    "view",
    "labeller",
    "painter",
    "pointer",
    "search",
    "panel",
    "main",
)
_RELATED_COUNT = 5
_NOTABLE_COUNT = 300  # with their ancestors, these take about a third of the nodes that the page shows at once
_LAYOUT_NORM = 1 - 1e-13  # as deep as the page's doubles can follow


def save_explorer(
    path: FilePath,
    kv: PoincareKeyedVectors,
    relations: object = None,
    *,
    center: Key | None = None,
    color: KeyedValues | None = None,
    directed: bool | None = None,
    title: str = "Hyperbolic explorer",
) -> None:
    """Write an HTML page on which to move through the disk, and to search it.

    The page is one file that works offline, and holds every key and label. No extra is needed.
    It shows the few thousand nodes that matter most around its centre, coloured as by `disk`.

    With two dimensions, the page shows the vectors themselves. With more, it shows a flat layout of
    the hierarchy and says so, or the projection of `disk` if there is no hierarchy.

    A side panel lists the five drawn nodes that `kv.most_related` gives for the centred one. With
    more than two dimensions they are stored in the page. That adds 33 bytes a node, and takes as
    long as `kv.most_related_batch` on all of them.

    A URL that ends in `#` and a percent-encoded key opens on that node, as in `page.html#dog.n.01`.
    A key that is no string is written as `str` writes it, and bytes as their text. `#42@2` is the
    second of the keys that are written as 42, `#@1` is the empty key, and a bare `#` is the overview.

    Args:
        path: Where to write the page.
        kv: The vectors.
        relations: Anything that `read_relations` takes. Only its nodes are shown. None shows all
            the vectors, without links.
        center: The key on which the page opens, unless its URL names another. The default is the
            overview, which is centred on the root if there is only one.
        color: Your own numbers or classes, as for `disk`. The page holds them, and shows a node's
            value with its name. The 300 largest numbers, or members of the rarest classes, are
            listed in the overview and shown from everywhere.
        directed: As for `PoincareModel`. By default `model.train_data` is drawn as its model took it.
        title: The title of the page, as plain text.

    Raises:
        KeyError: If a key has no vector, or `center` is not among the nodes that are shown.
        ValueError: If the vectors are Euclidean, or `disk` would refuse `color`.

    Example:
        >>> import pathlib, tempfile
        >>> from gensim_hyperbolic import PoincareModel, plot
        >>> relations = [("dog", "mammal"), ("cat", "mammal"), ("poodle", "dog")]
        >>> model = PoincareModel(relations, size=2).train()
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     page = pathlib.Path(folder, "mammals.html")
        ...     plot.save_explorer(page, model.kv, relations, title="Mammals")
        ...     print("<title>Mammals</title>" in page.read_text("utf-8"))
        True
    """
    scene = Scene.from_vectors(kv, relations, directed)
    scene.require_ball("the explorer")
    start = None if center is None else scene.node(center)
    values = read_values(kv, scene, color)
    data = json.dumps(_page_data(scene, start, values), separators=(",", ":"))
    page = string.Template(_read_source("explorer.html")).substitute(
        title=html.escape(str(title)),
        style=_read_source("explorer.css"),
        script="\n".join(_read_source(f"{name}.js") for name in _SCRIPTS),
        data=data.replace("<", "\\u003c"),  # so that no name can end the element
    )
    with replacing(path, "w", encoding="utf-8", errors="replace") as file:
        file.write(page)


def _read_source(name: str) -> str:
    folder = resources.files(__package__) / "page"
    return (folder / name).read_text("utf-8")


def _packed(values: FloatArray | IntArray, dtype: str) -> str:
    """Return the bytes of a JavaScript typed array, in base64."""
    return base64.b64encode(values.astype(dtype).tobytes()).decode()


def _page_data(scene: Scene, start: int | None, values: NodeValues | None) -> dict[str, object]:
    """Return what page/data.js reads."""
    points, remark = _plane_points(scene)
    colouring = colour_nodes(scene, points, highlighted=[]) if values is None else colour_by_values(scene, values)
    keys = [key_text(key) for key in scene.kv.index_to_key]
    names = [scene.name(node) for node in range(len(scene))]

    # Few label weights differ from the weights, so only those are stored.
    weights_for_labels = label_weights(scene)
    chain_nodes = np.flatnonzero(weights_for_labels != scene.weights)

    # In two dimensions the page has the true vectors, and finds related nodes itself.
    related = None if scene.kv.vector_size == 2 else _related_nodes(scene)
    return {
        "keys": keys,
        "labels": ["" if name == key else name for key, name in zip(keys, names, strict=True)],
        "points": _packed(points, "<f8"),
        "linkChildren": _packed(scene.links.children, "<i4"),
        "linkParents": _packed(scene.links.parents, "<i4"),
        "treeParents": _packed(scene.graph.parent, "<i4"),
        "weights": _packed(scene.weights, "<i4"),
        "chainWeights": np.column_stack([chain_nodes, weights_for_labels[chain_nodes]]).tolist(),
        "groups": _packed(colouring.groups, "i1"),
        "heads": colouring.heads,
        "colours": colouring.colours,
        "values": None if values is None else _value_data(values, colouring),
        "mostRelated": _RELATED_COUNT,
        "related": related,
        "isHierarchy": scene.is_hierarchy,
        "note": f"{describe_marks(scene, colouring)} {remark}",
        "start": start,
    }


def _value_data(values: NodeValues, colouring: Colouring) -> dict[str, object]:
    """Return what page/values.js reads."""
    legend = [{"name": name, "colour": colours[0], "count": count} for name, colours, count in colouring.legend]
    bar = None
    if colouring.bar is not None:
        positions = colouring.bar.positions_of(np.array(list(colouring.bar.ticks)))
        ticks = list(zip(positions.tolist(), colouring.bar.ticks.values(), strict=True))
        bar = {"colours": colouring.bar.colours, "ticks": ticks}
    return {
        "title": values.title,
        "heading": key_title(colouring),
        "texts": list(value_texts(values).items()),
        "notable": colouring.by_notability()[:_NOTABLE_COUNT].tolist(),
        "legend": legend,
        "bar": bar,
    }


def _related_nodes(scene: Scene) -> dict[str, str]:
    """Return each node's most related nodes, which take less room than its vector would.

    If there are too few nodes, the places left over have the score 0.
    """
    kv = scene.kv
    rows = kv.most_related_batch(kv.index_to_key, _RELATED_COUNT)
    width = len(rows[0])
    nodes = np.zeros((len(scene), _RELATED_COUNT), int)
    scores = np.zeros((len(scene), _RELATED_COUNT))
    nodes[:, :width] = [[kv.key_to_index[key] for key, _ in row] for row in rows]
    scores[:, :width] = [[score for _, score in row] for row in rows]
    return {"nodes": _packed(nodes, "<i4"), "hundredths": _packed(np.round(100 * scores), "u1")}


def _plane_points(scene: Scene) -> tuple[FloatArray, str]:
    """Return the points of the disk to move among, and a remark if they are not the vectors."""
    size = scene.kv.vector_size
    if size == 2:
        return scene.kv.vectors, ""
    if scene.is_hierarchy:
        # A projection holds only for one centre, and the page has to move.
        points = lay_out(scene.graph, 2, _LAYOUT_NORM, seed=0)
        return points, f"The vectors have {size} dimensions, so this is a flat drawing of their hierarchy."
    radii, angles = polar_coordinates(scene, centre=None)
    points = geometry.exp0(cartesian(radii, angles))
    return points, f"Flattened from {size} dimensions: each dot keeps its distance from the middle."
