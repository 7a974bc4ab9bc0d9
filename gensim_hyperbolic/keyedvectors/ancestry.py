"""Finds the ancestors of keys from their vectors alone: by the links that they keep, or else by their geometry."""

import numpy as np
from scipy.sparse import csr_array

from ..core import search
from ..core.adjacency import Adjacency
from ..core.aliases import BoolArray, IntArray
from .known_links import reachable
from .vectors import PoincareKeyedVectors

_CANDIDATES = 20  # training puts a node's ancestors nearest, and its parents are among the first of those
_LEAST_PROBABILITY = 0.95  # a wrong link brings all its ancestors along; at 0.5, a third of HPO's would be wrong


def ancestor_matrix(kv: PoincareKeyedVectors, rows: IntArray) -> csr_array:
    """Return a boolean matrix that flags, for each of these rows of `kv`, the row itself and its ancestors.

    They are exact for the keys whose links the vectors keep. The parents of other keys are read from the geometry.
    A node of a network has no ancestors.
    """
    parents = Adjacency.empty(len(kv))
    is_known = np.zeros(len(kv), bool)
    if kv.links is not None:
        parents, is_known = kv.links.by_row(kv.index_to_key)
    if _shows_hierarchy(kv) and not is_known[rows].all():
        parents = _with_estimated_parents(kv, rows, parents, is_known)
    return reachable(parents, rows)


def _shows_hierarchy(kv: PoincareKeyedVectors) -> bool:
    """Return whether a lower norm may be taken to mean a more general node."""
    if kv.links is not None and not len(kv.links.parents):
        return False
    if kv.calibration is not None:
        return kv.calibration.directed and not kv.has_evidence()  # noisy pairs do not train the norms to tell it
    return not kv.space.is_flat


def _with_estimated_parents(
    kv: PoincareKeyedVectors, rows: IntArray, known_parents: Adjacency, is_known: BoolArray
) -> Adjacency:
    """Add links for those of these rows that have none known, then for their parents, and so on."""
    index = kv.search_index()
    children = [known_parents.sources]
    parents = [known_parents.targets]
    is_done = is_known.copy()
    waiting = np.unique(rows[~is_done[rows]])
    while len(waiting):
        is_done[waiting] = True
        new_children, new_parents = _estimate_parents(kv, index, waiting)
        children.append(new_children)
        parents.append(new_parents)
        waiting = np.unique(new_parents[~is_done[new_parents]])
    return Adjacency.from_pairs(len(kv), np.concatenate(children), np.concatenate(parents))


def _estimate_parents(kv: PoincareKeyedVectors, index: search.Index, rows: IntArray) -> tuple[IntArray, IntArray]:
    """Return the children and the parents of the links that the geometry shows for these rows.

    These are the near points of a lower norm that `is_a` believes or, without probabilities, the nearest such point.
    """
    points = kv.vectors[rows]
    norms = kv.norms
    candidates = index.nearest(points, rows, min(_CANDIDATES, len(kv)), workers=1).rows
    is_parent = (candidates != search.NO_ROW) & (norms[candidates] < norms[rows, None])
    for position in np.flatnonzero(~is_parent.any(axis=1)):  # its own children are nearer than its parent
        closest = search.nearest(kv.space, points[position], kv.vectors, 1, rows[position], search.INWARD).rows[0]
        candidates[position, 0] = closest
        is_parent[position, 0] = closest != search.NO_ROW
    if kv.calibration is None:
        is_parent &= is_parent.cumsum(axis=1) == 1

    positions, columns = np.nonzero(is_parent)
    children = rows[positions]
    parents = candidates[positions, columns]
    if kv.calibration is None:
        return children, parents
    is_believed = kv.calibration.probabilities(kv.vectors[children], kv.vectors[parents], kv.space) > _LEAST_PROBABILITY
    return children[is_believed], parents[is_believed]
