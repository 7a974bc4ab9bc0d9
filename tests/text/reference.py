"""The text kernels in plain NumPy."""

from collections import Counter

import numpy as np

from gensim_hyperbolic import geometry

MASK = 2**64 - 1
LONGEST_STEP, GROUP, BIAS_RATE = 0.5, 64, 0.3


def draws(seed, position, noise):
    state = (seed + (position + 1) * 0x9E3779B97F4A7C15) & MASK
    state = ((state ^ state >> 30) * 0xBF58476D1CE4E5B9) & MASK
    state = ((state ^ state >> 27) * 0x94D049BB133111EB) & MASK
    state ^= state >> 31
    while True:
        state = (state * 6364136223846793005 + 1442695040888963407) & MASK
        yield noise[(state >> 32) * len(noise) >> 32]


def cosh(u, v):
    return np.cosh(geometry.distance(u, v))


def cosh_gradient(u, v):
    """The Riemannian gradient of cosh d at u."""
    u_room, v_room = 1 - u @ u, 1 - v @ v
    return u_room**2 / 4 * (4 * (u - v) / (u_room * v_room) + 2 * (cosh(u, v) - 1) * u / u_room)


def limited(step, u, v):
    return np.clip(step, -LONGEST_STEP / cosh(u, v), LONGEST_STEP / cosh(u, v))


def skip_gram_odds(points, biases, u, v):
    return np.exp(biases[u] + biases[v]) / (1 + (cosh(points[u], points[v]) - 1) / 8) ** 8


def skip_gram_groups(run, window, negative, noise, seed):
    """Each step's centre word, and its (word, label) pairs."""
    for i, centre in enumerate(run):
        stream, group = draws(seed, i, noise), []
        for j in range(max(0, i - window), min(len(run), i + window + 1)):
            if min(run[min(i, j) : max(i, j) + 1]) >= 0 and run[j] != centre:
                drawn = [next(stream) for _ in range(negative)]
                group += [(run[j], 1)] + [(word, 0) for word in drawn if word not in (centre, run[j])]
            if len(group) >= GROUP:
                yield centre, group
                group = []
        if group:
            yield centre, group


def skip_gram_loss(points, biases, groups):
    odds = [(skip_gram_odds(points, biases, u, v), label) for u, group in groups for v, label in group]
    return sum(np.log1p(1 / one if label else one) for one, label in odds)


def skip_gram_train(points, biases, groups, rate):
    loss = 0
    for u, group in groups:
        loss += skip_gram_loss(points, biases, [(u, group)])
        before, own_step = points.copy(), 0
        errors = [label - 1 / (1 + 1 / skip_gram_odds(points, biases, u, v)) for v, label in group]
        for (v, _), error in zip(group, errors, strict=True):
            biases[[u, v]] += BIAS_RATE * rate * error
            g = cosh(before[u], before[v]) - 1
            step = limited(rate * error / (1 + g / 8), before[u], before[v])
            own_step -= step * stale_gradient(points[u], points[v], g)
            points[v] -= step * stale_gradient(points[v], points[u], g)
        length = 2 * np.linalg.norm(own_step) / (1 - points[u] @ points[u])
        points[u] += own_step * LONGEST_STEP / max(length, LONGEST_STEP)
    return loss


def stale_gradient(u, v, g):
    """`cosh_gradient` with cosh d - 1 as measured earlier: a word that is twice in a group has moved since."""
    return cosh_gradient(u, v) + (1 - u @ u) * (g + 1 - cosh(u, v)) * u / 2


def glove_terms(pairs, targets, weights, negative, noise, ceiling, ceiling_weight, seed):
    for i, pair in enumerate(pairs.tolist()):
        yield *pair, float(targets[i]), float(weights[i]), False
        for j, word in zip(range(2 * negative), draws(seed, i, noise), strict=False):
            if word not in pair:
                yield pair[j % 2], word, ceiling, ceiling_weight, True


def glove_error(points, biases, by_cosh, u, v, target, is_ceiling):
    distance = geometry.distance(points[u], points[v])
    error = biases[u] + biases[v] - (np.sinh(distance) if by_cosh else distance) ** 2 - target
    return max(error, 0) if is_ceiling else error


def glove_loss(points, biases, by_cosh, terms):
    return sum(w * glove_error(points, biases, by_cosh, u, v, t, ceiling) ** 2 / 2 for u, v, t, w, ceiling in terms)


def glove_train(points, tallies, by_cosh, terms, rate):
    loss = 0
    for u, v, target, weight, is_ceiling in terms:
        error = glove_error(points, tallies[:, 0], by_cosh, u, v, target, is_ceiling)
        loss += weight * error**2 / 2
        before, distance = points.copy(), geometry.distance(points[u], points[v])
        by_g = -weight * error * 2 * (np.cosh(distance) if by_cosh else distance / np.sinh(distance))
        for one, other in ((u, v), (v, u)):
            tallies[one, 1:] += (by_g * np.sinh(distance)) ** 2, (weight * error) ** 2
            tallies[one, 0] -= rate * weight * error / np.sqrt(1 + tallies[one, 2])
            step = limited(rate * by_g / np.sqrt(1 + tallies[one, 1]), before[u], before[v])
            points[one] -= step * cosh_gradient(before[one], before[other])
    return loss


def cooccurrences(sentences, window):
    sums = Counter()
    for sentence in sentences:
        for i, word in enumerate(sentence):
            for gap, other in enumerate(sentence[i + 1 : i + 1 + window]):
                if word != other:
                    sums[min(word, other), max(word, other)] += (window - gap) / window
    return dict(sums)
