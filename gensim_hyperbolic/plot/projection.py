"""Polar coordinates about a centre. Ball coordinates would round to the rim once a deep node is the centre."""

import numpy as np

from .. import geometry
from ..core import search
from ..core.adjacency import inverse
from ..core.graph import build_graph
from ..core.relations import Relations
from ..core.spaces import BALL
from ..core.threads import worker_count
from .scene import Scene

_NEIGHBOURS_TRIED = 12  # one of them is nearly always further in; for the rest, all are scanned
_INNER_WIDTH = 0.2  # against a leaf's: it parts families, and keeps a chain of only children off one ray
_CENTRE_SHARE = 0.75  # of the circle, for the subtree of the centre
_FADING = 0.6  # each further ancestor's other descendants get this much of the room of the last


def polar(scene: Scene, centre: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Each node's exact distance from the centre, and its angle: exact too in two dimensions."""
    points = scene.kv.vectors
    middle = np.zeros(points.shape[1]) if centre is None else points[centre]
    radii, moved = geometry.distance(middle, points), geometry.mobius_add(-middle, points)
    if points.shape[1] == 2:
        return radii, np.arctan2(moved[:, 1], moved[:, 0])
    # No linear map keeps apart the branches that spread over many dimensions, so each gets a wedge of its own.
    parent = scene.graph.parent if scene.is_hierarchy else inward_tree(points, radii)
    plane = principal_plane(moved)
    return radii, _wedge_angles(parent, np.arctan2(plane[:, 1], plane[:, 0]), centre)


def spread_angles(points: np.ndarray, centre: int, prominent: np.ndarray) -> np.ndarray:
    """Angles about a node of the plane that keep their order and little else.

    Seen from a deep node, even its own children lie within a hair of the way back to the origin.
    """
    middle = points[centre]
    gaps, norm = points - middle, np.hypot(*middle)
    outward = middle / norm if norm else np.array([1.0, 0.0])
    denominator = 1 - middle @ middle
    # This is mobius_add(-middle, points) measured from that way back, so that tiny angles keep their digits.
    across = denominator * (gaps @ [outward[1], -outward[0]])
    back = (gaps**2).sum(axis=1) * norm - denominator * (gaps @ outward)
    order = np.argsort(np.arctan2(across, back), kind="stable")
    widths = np.where(prominent, _CENTRE_SHARE / prominent.sum(), (1 - _CENTRE_SHARE) / len(points))[order]
    places = inverse(order)
    return 2 * np.pi * _middles(widths, places, places + 1)


def principal_plane(points: np.ndarray) -> np.ndarray:
    """The coordinates along the two directions of greatest spread."""
    centred = points - points.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]


def inward_tree(points: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """A tree from the vectors alone: each node hangs from the nearest of those that are nearer to the centre."""
    order = np.argsort(radii, kind="stable")
    ranked, parent = points[order], np.full(len(points), -1)
    ranks = np.arange(len(points))
    near, _ = search.Index(ranked, BALL).nearest(ranked, ranks, _NEIGHBOURS_TRIED, worker_count(None))
    for column in near.T[::-1]:
        parent = np.where((column >= 0) & (column < ranks), column, parent)
    for rank in np.flatnonzero(parent < 0)[1:]:
        parent[rank] = search.nearest(BALL, ranked[rank], ranked[:rank], 1)[0][0]
    return np.where(parent < 0, -1, order[parent])[inverse(order)]


def _wedge_angles(parent: np.ndarray, bearings: np.ndarray, centre: int | None) -> np.ndarray:
    """Deal the leaves around the circle, siblings in order of their bearings, and put each node amid its own."""
    count, ranks = len(parent), inverse(np.argsort(bearings, kind="stable"))
    pairs = np.column_stack([ranks, ranks[parent]])[parent >= 0]
    sizes, _, places = build_graph(Relations(list(range(count)), pairs), closure=False).measure_tree()
    starts, ends = places[ranks], (places + sizes)[ranks]

    widths = np.zeros(count)  # by place in depth-first order
    widths[starts] = np.where(ends - starts == 1, 1, _INNER_WIDTH)
    if centre is None:
        return 2 * np.pi * _middles(widths, starts, ends)
    line = np.flatnonzero((starts <= starts[centre]) & (ends >= ends[centre]))  # the centre and its ancestors
    crossings = np.bincount(starts[line], minlength=count + 1) - np.bincount(ends[line], minlength=count + 1)
    steps_up = len(line) - np.cumsum(crossings)[:count]
    leaves = np.bincount(steps_up, widths)
    shares = _FADING ** np.minimum(np.arange(len(leaves)), 12) * np.minimum(1, leaves / 10)
    shares[0] *= _CENTRE_SHARE / (1 - _CENTRE_SHARE) * _FADING / (1 - _FADING)
    widths *= (shares / np.maximum(leaves, _INNER_WIDTH))[steps_up]
    turns = _middles(widths, starts, ends)
    # Seen from the centre, an ancestor leads to all that lies outside the wedge of its child.
    downward = line[np.argsort(starts[line])]
    turns[downward[:-1]] = turns[downward[1:]] + 0.5
    return 2 * np.pi * (turns - turns[centre])


def _middles(widths: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    edges = np.concatenate([[0], np.cumsum(widths)]) / widths.sum()
    return (edges[starts] + edges[ends]) / 2
