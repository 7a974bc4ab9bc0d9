"""Polar coordinates about a centre. Ball coordinates would round to the rim once a deep node is the centre."""

from typing import NamedTuple

import numpy as np

from .. import geometry
from ..core import search
from ..core.adjacency import inverse
from ..core.aliases import BoolArray, FloatArray, IntArray
from ..core.graph import build_graph
from ..core.relations import Relations
from ..core.spaces import BALL
from ..core.threads import worker_count
from .scene import Scene

_NEIGHBOURS_TRIED = 12  # one of them is nearly always further in; for the rest, all are scanned
_INNER_NODE_WIDTH = 0.2  # a leaf's is 1; this parts families, and keeps a chain of only children off one ray
_CENTRE_SHARE = 0.75  # of the circle, for the subtree of the centre
_FADING = 0.6  # each further ancestor's other descendants get this much of the room of the last
_MAX_FADING_STEPS = 12  # so that the remotest relatives keep some room
_LEAVES_FOR_FULL_SHARE = 10  # fewer need less room


class Polar(NamedTuple):
    """Points, as distances from the centre and angles in radians."""

    radii: FloatArray
    angles: FloatArray

    def take(self, rows: IntArray) -> "Polar":
        return Polar(self.radii[rows], self.angles[rows])


def cartesian(radii: FloatArray, angles: FloatArray) -> FloatArray:
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def polar_coordinates(scene: Scene, centre: int | None) -> Polar:
    """Return each node's exact distance from the centre, and an angle, which is exact in two dimensions."""
    points = scene.kv.vectors
    centre_point = np.zeros(points.shape[1]) if centre is None else points[centre]
    radii = geometry.distance(centre_point, points)
    centred = geometry.mobius_add(-centre_point, points)
    if points.shape[1] == 2:
        return Polar(radii, _angles_of(centred))

    # No linear map keeps apart the branches that spread over many dimensions, so each gets a wedge.
    parent = scene.graph.parent if scene.is_hierarchy else _inward_tree(points, radii)
    directions = _angles_of(principal_plane(centred))
    return Polar(radii, _wedge_angles(parent, directions, centre))


def principal_plane(points: FloatArray) -> FloatArray:
    """Return the coordinates along the two directions of greatest spread."""
    centred = points - points.mean(axis=0)
    _, axes = np.linalg.eigh(centred.T @ centred)  # in rising order of spread
    return centred @ axes[:, ::-1][:, :2]


def spread_angles(points: FloatArray, centre: int, is_prominent: BoolArray) -> FloatArray:
    """Return angles about a node of the plane that keep their order, and fill the circle.

    Seen from a deep node, even its own children lie almost in the direction of the origin.
    """
    order = np.argsort(_angles_from_origin(points, points[centre]), kind="stable")
    prominent_width = _CENTRE_SHARE / is_prominent.sum()
    background_width = (1 - _CENTRE_SHARE) / len(points)
    widths = np.where(is_prominent[order], prominent_width, background_width)
    positions = inverse(order)
    return 2 * np.pi * _middles(widths, positions, positions + 1)


def _angles_of(points: FloatArray) -> FloatArray:
    return np.arctan2(points[:, 1], points[:, 0])


def _angles_from_origin(points: FloatArray, eye: FloatArray) -> FloatArray:
    """Return the angles of `mobius_add(-eye, points)`, measured from the direction of the origin.

    The angles are then near 0, where tiny differences keep their digits.
    """
    norm = np.hypot(eye[0], eye[1])
    outward = eye / norm if norm > 0 else np.array([1.0, 0.0])
    sideways = np.array([outward[1], -outward[0]])
    offsets = points - eye
    rim_gap = 1 - eye @ eye
    across = rim_gap * (offsets @ sideways)
    toward_origin = (offsets**2).sum(axis=1) * norm - rim_gap * (offsets @ outward)
    return np.arctan2(across, toward_origin)


def _inward_tree(points: FloatArray, radii: FloatArray) -> IntArray:
    """Make a tree from the vectors alone: a node's parent is the nearest node that lies further in."""
    order = np.argsort(radii, kind="stable")
    ranked_points = points[order]
    ranks = np.arange(len(points))
    index = search.Index(ranked_points, BALL)
    neighbours, _ = index.nearest(ranked_points, ranks, _NEIGHBOURS_TRIED, worker_count(None))

    parent_ranks = np.full(len(points), -1)
    for candidates in neighbours.T[::-1]:  # the nearest comes last, and so wins
        is_further_in = (candidates >= 0) & (candidates < ranks)
        parent_ranks[is_further_in] = candidates[is_further_in]
    for rank in np.flatnonzero(parent_ranks < 0)[1:]:  # the innermost node is the root
        nearest, _ = search.nearest(BALL, ranked_points[rank], ranked_points[:rank], 1)
        parent_ranks[rank] = nearest[0]

    parents = np.where(parent_ranks < 0, -1, order[parent_ranks])
    return parents[inverse(order)]


def _wedge_angles(parent: IntArray, directions: FloatArray, centre: int | None) -> FloatArray:
    """Give each subtree a wedge of the circle, and return the angle of the middle of each node's wedge."""
    starts, ends = _depth_first_ranges(parent, directions)
    is_leaf = ends - starts == 1
    widths = np.zeros(len(parent))  # in depth-first order
    widths[starts] = np.where(is_leaf, 1, _INNER_NODE_WIDTH)
    if centre is None:
        return 2 * np.pi * _middles(widths, starts, ends)

    holds_centre = (starts <= starts[centre]) & (ends >= ends[centre])
    path = np.flatnonzero(holds_centre)
    path = path[np.argsort(starts[path])]  # from the root down to the centre
    turns = _middles(_favour_centre(widths, starts[path], ends[path]), starts, ends)
    # Seen from the centre, an ancestor leads to all that lies outside the wedge of its child.
    turns[path[:-1]] = turns[path[1:]] + 0.5
    return 2 * np.pi * (turns - turns[centre])


def _depth_first_ranges(parent: IntArray, directions: FloatArray) -> tuple[IntArray, IntArray]:
    """Return where each subtree starts and ends in a depth-first order that sorts siblings by direction."""
    # A graph visits siblings in the order of their numbers, so number the nodes by direction.
    ranks = inverse(np.argsort(directions, kind="stable"))
    pairs = np.column_stack([ranks, ranks[parent]])[parent >= 0]
    tree = build_graph(Relations(list(range(len(parent))), pairs), closure=False).tree
    starts = tree.positions[ranks]
    return starts, starts + tree.sizes[ranks]


def _favour_centre(widths: FloatArray, path_starts: IntArray, path_ends: IntArray) -> FloatArray:
    """Rescale the widths, so that the centre's subtree gets most room and its remote relatives least.

    The ranges are those of the subtrees that hold the centre.
    """
    count = len(widths)
    entered = np.bincount(path_starts, minlength=count + 1)
    left = np.bincount(path_ends, minlength=count + 1)
    shared_ancestors = np.cumsum(entered - left)[:count]
    steps_up = len(path_starts) - shared_ancestors  # from the centre, to reach a subtree that holds the node

    width_by_step = np.bincount(steps_up, widths)
    fading = _FADING ** np.minimum(np.arange(len(width_by_step)), _MAX_FADING_STEPS)
    shares = fading * np.minimum(1, width_by_step / _LEAVES_FOR_FULL_SHARE)
    # The other shares add up to about _FADING / (1 - _FADING).
    shares[0] *= _CENTRE_SHARE / (1 - _CENTRE_SHARE) * _FADING / (1 - _FADING)
    factors = shares / np.maximum(width_by_step, _INNER_NODE_WIDTH)
    return widths * factors[steps_up]


def _middles(widths: FloatArray, starts: IntArray, ends: IntArray) -> FloatArray:
    """Lay the widths end to end from 0 to 1, and return the middle of each range of them."""
    edges = np.concatenate([[0], np.cumsum(widths)]) / widths.sum()
    return (edges[starts] + edges[ends]) / 2
