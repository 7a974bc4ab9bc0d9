"""Generates hierarchies of any size."""

import numpy as np

from gensim_hyperbolic import Relations, read_relations

# The share of the nodes on each level, from the root down.
_LEVEL_SHARES = np.array([1e-6, 1e-5, 1e-4, 1e-3, 0.006, 0.02, 0.05, 0.1, 0.15, 0.19, 0.19, 0.15, 0.09, 0.05])


def hierarchy(nodes: int, two_parents: float = 0.05, seed: int = 0) -> Relations:
    """Return a hierarchy in which a node has about ten ancestors, with its nodes and links in random order.

    Each node hangs from the level above, where a few nodes have most of the children. The share `two_parents` of the
    nodes gets a second parent, drawn from the whole of that level in the same way.
    """
    random = np.random.default_rng(seed)
    level_sizes = np.maximum(1, (_LEVEL_SHARES[1:] / _LEVEL_SHARES.sum() * nodes).astype(int))
    level_sizes[-1] += nodes - 1 - level_sizes.sum()
    level_above = np.array([0])
    links_by_level = []
    for size in level_sizes:
        level = level_above[-1] + 1 + np.arange(size)
        popularity = random.lognormal(0, 1.5, len(level_above))
        has_two_parents = random.random(size) < two_parents
        children = np.concatenate([level, level[has_two_parents]])
        parents = random.choice(level_above, len(children), p=popularity / popularity.sum())
        links_by_level.append(np.column_stack([children, parents]))
        level_above = level
    new_numbers = random.permutation(nodes)
    return read_relations(new_numbers[random.permutation(np.concatenate(links_by_level))])


def chain(nodes: int) -> list[tuple[int, int]]:
    """Return the links of a hierarchy in which each node has one child."""
    return [(node + 1, node) for node in range(nodes - 1)]


def caterpillar(depth: int) -> list[tuple[int, int]]:
    """Return the links of a chain with a leaf on each node."""
    return chain(depth) + [(depth + node, node) for node in range(depth)]


def phylogeny(leaves: int = 1000, depth: int = 40, seed: int = 0) -> Relations:
    """Return a binary tree with exponentially distributed branch lengths.

    One lineage splits until it is `depth` deep. After that, random leaves split, unless they are that deep.
    """
    random = np.random.default_rng(seed)
    tips = [0]
    depth_of = {0: 0}
    links: list[tuple[int, int]] = []
    while len(tips) < leaves:
        place = -1 if len(tips) <= depth else random.integers(len(tips))
        if depth_of[tips[place]] == depth:
            continue
        parent = tips.pop(place)
        for _ in range(2):
            child = len(links) + 1
            links.append((child, parent))
            tips.append(child)
            depth_of[child] = depth_of[parent] + 1
    tree = read_relations(links)
    tree.lengths = random.exponential(0.1, len(links))
    return tree
