"""Writes the page that explores an embedding."""

import base64
import html
import json
import os
import string
from importlib import resources
from typing import Any

import numpy as np

from .. import geometry
from ..core.files import replacing
from ..core.keys import Key, key_text
from ..core.tree_layout import lay_out
from . import captions
from .colouring import colour
from .naming import label_weights
from .projection import polar
from .scene import Scene

_SCRIPTS = ("data", "disk", "related", "address", "interest", "view", "painter", "pointer", "search", "panel")
_MOST_RELATED = 5
_LAYOUT_NORM = 1 - 1e-13  # as deep as the page's doubles can follow


def save_explorer(
    path: str | os.PathLike,
    kv: Any,
    relations: Any = None,
    *,
    center: Key | None = None,
    directed: bool = True,
    title: str = "Hyperbolic explorer",
) -> None:
    """Write one HTML page, which works offline, to move through the disk and search it. Needs no extra.

    It opens on `center`, unless its URL ends in `#` and a key. The other arguments are those of `disk`.
    """
    scene = Scene.of(kv, relations, directed)
    scene.require_ball("the explorer")
    data = _page_data(scene) | {"start": None if center is None else scene.node(center)}
    page = string.Template(_source("explorer.html")).substitute(
        title=html.escape(str(title)),
        style=_source("explorer.css"),
        script="\n".join(_source(f"{name}.js") for name in _SCRIPTS),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),  # so that no name can end the element
    )
    with replacing(path, "w", encoding="utf-8", errors="replace") as file:
        file.write(page)


def _source(name: str) -> str:
    return resources.files(__package__).joinpath("page").joinpath(name).read_text("utf-8")


def _packed(values: np.ndarray, dtype: str) -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()


def _page_data(scene: Scene) -> dict[str, Any]:
    points, note = _plane(scene)
    colouring = colour(scene, points, [])
    keys, names = map(key_text, scene.kv.index_to_key), map(scene.name, range(len(scene)))
    pairs = list(zip(keys, names, strict=True))
    merits = label_weights(scene)
    return {
        "keys": [key for key, _ in pairs],
        "labels": [name if name != key else "" for key, name in pairs],
        "points": _packed(points, "<f8"),
        "linkChildren": _packed(scene.links[0], "<i4"),
        "linkParents": _packed(scene.links[1], "<i4"),
        "treeParents": _packed(scene.graph.parent, "<i4"),
        "weights": _packed(scene.weights, "<i4"),
        "trunks": np.column_stack([np.arange(len(scene)), merits])[merits != scene.weights].tolist(),
        "groups": _packed(colouring.groups, "i1"),
        "heads": colouring.heads,
        "colours": colouring.colours,
        "mostRelated": _MOST_RELATED,
        "related": None if scene.kv.vector_size == 2 else _related(scene),  # the page can scan its own points
        "isHierarchy": scene.is_hierarchy,
        "note": f"{captions.key(scene, colouring)} {note}",
    }


def _related(scene: Scene) -> dict[str, str]:
    """Each node's most related nodes, which take less room than its vector would. Places left over score 0."""
    kv, shape = scene.kv, (len(scene), _MOST_RELATED)
    answers = [answer for row in kv.most_related_batch(kv.index_to_key, _MOST_RELATED) for answer in row]
    nodes, scores, width = np.zeros(shape), np.zeros(shape), len(answers) // len(scene)
    nodes[:, :width] = np.reshape([kv.key_to_index[key] for key, _ in answers], (len(scene), width))
    scores[:, :width] = np.reshape([score for _, score in answers], (len(scene), width))
    return {"nodes": _packed(nodes, "<i4"), "hundredths": _packed(np.round(100 * scores), "u1")}


def _plane(scene: Scene) -> tuple[np.ndarray, str]:
    """Points of the disk to move among, and what they are if they are not the vectors."""
    size = scene.kv.vector_size
    if size == 2:
        return scene.kv.vectors, ""
    if scene.is_hierarchy:  # a projection holds only for one centre, and the page has to move
        note = f"The vectors have {size} dimensions, so this is a flat drawing of their hierarchy."
        return lay_out(scene.graph, 2, _LAYOUT_NORM, 0), note
    radii, angles = polar(scene, None)
    points = geometry.exp0(radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))
    return points, f"Flattened from {size} dimensions: each dot keeps its distance from the middle."
