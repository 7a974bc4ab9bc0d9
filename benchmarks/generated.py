"""Generated hierarchies."""

import numpy as np

from gensim_hyperbolic import Relations, read_relations

_LEVEL_SHARES = np.array([1e-6, 1e-5, 1e-4, 1e-3, 0.006, 0.02, 0.05, 0.1, 0.15, 0.19, 0.19, 0.15, 0.09, 0.05])


def hierarchy(nodes: int, two_parents: float = 0.05, seed: int = 0) -> Relations:
    """Each node hangs from the level above, where a few nodes have most children. It has about ten ancestors.

    A share of the nodes gets a second parent, drawn from the whole of that level in the same way.
    """
    random = np.random.default_rng(seed)
    sizes = np.maximum(1, (_LEVEL_SHARES[1:] / _LEVEL_SHARES.sum() * nodes).astype(int))
    sizes[-1] += nodes - 1 - sizes.sum()
    above, pairs = np.array([0]), []
    for size in sizes:
        level = above[-1] + 1 + np.arange(size)
        appeal = random.lognormal(0, 1.5, len(above))
        children = np.concatenate([level, level[random.random(size) < two_parents]])
        pairs.append(np.column_stack([children, random.choice(above, len(children), p=appeal / appeal.sum())]))
        above = level
    return read_relations(random.permutation(nodes)[random.permutation(np.concatenate(pairs))])


def caterpillar(depth: int) -> list[tuple[int, int]]:
    """A chain with a leaf on each node."""
    return chain(depth) + [(depth + node, node) for node in range(depth)]


def chain(nodes: int) -> list[tuple[int, int]]:
    return [(node + 1, node) for node in range(nodes - 1)]
