"""Turns bags into rows of numbers, and chooses the landmarks for best matches."""

import numpy as np
from scipy.sparse import csr_array

from ..core.aliases import FloatArray, IntArray
from ..core.matching import PointSets, weight_matrix
from ..keyedvectors import PoincareKeyedVectors
from ..keyedvectors.ancestry import ancestor_matrix
from .bags import Bag


def centroid_features(kv: PoincareKeyedVectors, bags: list[Bag]) -> FloatArray:
    """Return the tangent coordinates of each bag's centroid."""
    centroids = np.zeros((len(bags), kv.vector_size))
    for i, bag in enumerate(bags):
        if len(bag) == 1:
            centroids[i] = kv.vectors[bag[0]]
        elif len(bag) > 1:
            centroids[i] = kv.space.centroid(kv.vectors[bag])
    return kv.space.coordinates("tangent", centroids)


def best_match_features(kv: PoincareKeyedVectors, bags: list[Bag], landmark_rows: IntArray) -> FloatArray:
    """Return how far the best member of each bag covers each landmark."""
    sets = PointSets(_member_matrix(kv, bags), kv.vectors, kv.space)
    features = sets.covers_of(kv.vectors[landmark_rows])
    is_empty = [len(bag) == 0 for bag in bags]
    features[is_empty] = 0
    return features


def central_landmarks(kv: PoincareKeyedVectors, count: int) -> IntArray:
    """Return the rows of the nodes nearest the origin, the nearest first."""
    return np.argsort(kv.norms, kind="stable")[:count]


def used_landmarks(kv: PoincareKeyedVectors, bags: list[Bag], most: int | None) -> IntArray:
    """Return the rows of the bags' members and of their ancestors, the nearest to the origin first.

    If there are more than `most`, those are kept that the most bags hold, themselves or by a descendant.
    """
    members = _member_matrix(kv, bags).astype(bool)
    used_rows = np.unique(members.indices)
    with_ancestors = members[:, used_rows] @ ancestor_matrix(kv, used_rows)
    bag_counts = np.bincount(with_ancestors.indices, minlength=len(kv))

    rows = np.argsort(kv.norms, kind="stable")
    rows = rows[bag_counts[rows] > 0]
    commonest = np.argsort(-bag_counts[rows], kind="stable")[:most]
    return rows[np.sort(commonest)]


def _member_matrix(kv: PoincareKeyedVectors, bags: list[Bag]) -> csr_array:
    return weight_matrix([dict.fromkeys(bag, 1) for bag in bags], len(kv))
