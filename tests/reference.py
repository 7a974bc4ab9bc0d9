"""Plain NumPy twins of the kernels, written from the formulas."""

import numpy as np
from hypothesis import strategies as st

seeds = st.integers(0, 2**32)
edge_lists = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=25).filter(
    lambda pairs: any(child != parent for child, parent in pairs)
)


def ball_points(seed, count, size, widest=6.0):
    """Points with radii spread from 0.1 to `widest`."""
    random = np.random.default_rng(seed)
    directions = random.normal(size=(count, size))
    norms = np.tanh(random.uniform(0.1, widest, (count, 1)) / 2)
    return directions / np.linalg.norm(directions, axis=1, keepdims=True) * norms


def distances(point, others, flat=False):
    point, others = np.asarray(point, np.float64), np.asarray(others, np.float64)
    gaps = ((others - point) ** 2).sum(-1)
    if flat:
        return np.sqrt(gaps)
    return np.arccosh(1 + 2 * gaps / ((1 - (point**2).sum(-1)) * (1 - (others**2).sum(-1))))


def related(point, others, measure, flat=False):
    ways = distances(0 * point, point, flat) + distances(0 * point, others, flat)
    shared = ways - distances(point, others, flat)
    return shared / 2 if measure == "shared_depth" else shared / ways


def widest_paths(count, pairs, weights):
    """Floyd-Warshall on (max, min); 0 where there is no path."""
    widths = np.zeros((count, count))
    for (child, parent), weight in zip(pairs, weights, strict=True):
        widths[child, parent] = max(widths[child, parent], weight)
    for middle in range(count):
        widths = np.maximum(widths, np.minimum(widths[:, [middle]], widths[[middle]]))
    np.fill_diagonal(widths, 0)
    return widths


def closure(count, pairs):
    return widest_paths(count, pairs, np.ones(len(pairs))) > 0


def scores(vectors, targets, known=None, flat=False):
    """Mean rank and MAP of a boolean matrix of targets."""
    ranks, precisions = [], []
    for node in np.flatnonzero(targets.any(axis=1)):
        away = distances(vectors[node], vectors, flat)
        is_candidate = ~(targets[node] if known is None else targets[node] | known[node])
        is_candidate[node] = False
        nearer = [np.sum(away[is_candidate] <= distance) for distance in np.sort(away[targets[node]])]
        ranks += [count + 1 for count in nearer]
        precisions.append(np.mean([found / (found + count) for found, count in enumerate(nearer, 1)]))
    return np.mean(ranks), np.mean(precisions)


def node_loss(
    away,
    is_direct,
    weights,
    inverse_temperature=1,
    rank_weight=0,
    parent_weight=0,
    chain_weight=0,
    relative_weight=0,
    below_next=(),
):
    """One node's loss, from the distances to its row's entries and then to its negatives. The first is a relative."""
    scores, row = np.exp(-inverse_temperature * away), len(is_direct)
    loss = relative_weight * np.log1p(scores[row + 1 :].sum() / scores[row])
    for entry in range(row):
        rivals = scores[row:]
        nearer = np.sum(rivals > scores[entry])
        stress = 1 + rank_weight * nearer if rank_weight > 0 else 1 / (1 - rank_weight * nearer)
        loss += weights[entry] * stress * np.log1p(rivals.sum() / scores[entry])
    for entry in below_next:
        loss += chain_weight * np.log1p(scores[entry + 1] / scores[entry])
    if is_direct.any():
        rivalry = np.maximum(1, 2 * scores[:row][~is_direct] / scores[:row][is_direct].max())
        loss += parent_weight * np.sum(np.log(rivalry) + 1 / rivalry - 1)
    return loss


def finite_differences(function, points, step=1e-7):
    slopes = np.zeros_like(points)
    for place in np.ndindex(points.shape):
        nudge = np.zeros_like(points)
        nudge[place] = step
        slopes[place] = (function(points + nudge) - function(points - nudge)) / (2 * step)
    return slopes


def polar(points):
    """Unit directions, and apertures: exp(-radius / 2)."""
    norms = np.linalg.norm(points, axis=1)
    return points / norms[:, None], np.sqrt((1 - norms) / (1 + norms))


def from_polar(directions, apertures):
    return directions * ((1 - apertures**2) / (1 + apertures**2) / np.linalg.norm(directions, axis=1))[:, None]
