import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic.core.adjacency import Adjacency, ascending_order, gather
from gensim_hyperbolic.core.graph import build_graph
from gensim_hyperbolic.core.relations import Relations, from_pairs
from gensim_hyperbolic.core.tree_layout import HEAVY_SHARE, LONG_PATH, heavy_paths
from gensim_hyperbolic.methods.ranking.ordering import order_nodes
from gensim_hyperbolic.methods.tuned.relatives import RELATIVES, find_relatives

from .. import reference

acyclic_lists = reference.edge_lists.map(lambda pairs: [(max(pair), min(pair)) for pair in pairs])
few_cycles = st.builds(lambda pairs, more: pairs + more[:2], acyclic_lists, reference.edge_lists)


def relations_of(pairs, weights=None):
    return Relations(list(range(10)), np.array(pairs), weights)


def as_matrix(rows, values=True):
    matrix = np.zeros((len(rows), len(rows)), np.asarray(values).dtype)
    matrix[rows.sources, rows.targets] = values
    return matrix


@given(pairs=few_cycles | reference.edge_lists)
def test_closure(kernels, pairs):
    graph, closed = build_graph(relations_of(pairs)), reference.closure(10, pairs)
    given_pairs = as_matrix(graph.given)
    assert set(zip(*np.nonzero(given_pairs), strict=True)) == {pair for pair in pairs if pair[0] != pair[1]}
    on_cycle = given_pairs & closed.T
    assert np.array_equal(as_matrix(graph.given, graph.on_cycle), on_cycle)
    assert graph.is_hierarchy == (2 * on_cycle.sum() <= given_pairs.sum())
    assert graph.is_closed == graph.is_hierarchy
    assert not build_graph(relations_of(pairs), closure=False).is_closed
    expected = closed if graph.is_hierarchy else given_pairs
    assert np.array_equal(as_matrix(graph.ancestors), expected)
    assert len(graph.ancestors.targets) == expected.sum()


@given(pairs=acyclic_lists, budget=st.sampled_from([0, 2, 100]))
def test_reduction(kernels, pairs, budget):
    parents = build_graph(relations_of(pairs)).given
    firsts, lengths, runs, ancestor_counts, sibling_counts = kernels.reduce_rows(
        parents.starts, parents.targets, np.arange(10, dtype=np.int32), np.full(10, budget, np.int64)
    )
    closed = reference.closure(10, pairs)
    direct = closed & ~(closed @ closed)
    grandparent_paths = direct.astype(int) @ direct
    for node in range(10):
        found = sorted(runs[firsts[node] : firsts[node] + lengths[node]])
        is_over_budget = len(parents[node]) > 1 and direct[closed[node]].sum() > budget
        if is_over_budget or np.any(ancestor_counts[parents[node]] < 0):
            assert (found, ancestor_counts[node], sibling_counts[node]) == (list(parents[node]), -1, 0)
        else:
            assert found == list(np.flatnonzero(direct[node]))
            assert ancestor_counts[node] == closed[node].sum()
            assert sibling_counts[node] == np.maximum(0, grandparent_paths[node] - 1).sum()


@given(pairs=acyclic_lists)
def test_direct_parents_and_the_spanning_tree(kernels, pairs):
    graph, closed = build_graph(relations_of(pairs)), reference.closure(10, pairs)
    direct = closed & ~(closed @ closed)
    assert np.array_equal(as_matrix(graph.ancestors, graph.direct), direct)
    for node, parent in enumerate(graph.parent):
        assert graph.depth[node] == graph.depth[closed[node]].max(initial=-1) + 1
        assert (direct[node, parent] and graph.depth[parent] == graph.depth[node] - 1) or not closed[node].any()

    links = [(node, parent) for node, parent in enumerate(graph.parent) if parent >= 0]
    below = reference.closure(10, links) | np.eye(10, dtype=bool)
    sizes, heights, places = graph.tree
    for node in range(10):
        assert sorted(places[below[:, node]]) == list(range(places[node], places[node] + sizes[node]))
        assert heights[node] == graph.depth[below[:, node]].max() - graph.depth[node]


@given(pairs=few_cycles, seed=reference.seeds)
def test_an_added_pair_takes_the_least_weight_on_its_strongest_path(kernels, pairs, seed):
    weights = np.random.default_rng(seed).integers(1, 9, len(pairs)).astype(float)
    graph = build_graph(relations_of(pairs, weights))
    expected = reference.widest_paths(10, pairs, weights) * graph.is_hierarchy
    for pair in pairs:
        if pair[0] != pair[1]:
            expected[pair] = max(weight for other, weight in zip(pairs, weights, strict=True) if other == pair)
    assert np.array_equal(as_matrix(graph.ancestors, graph.weights), expected)


@given(pairs=acyclic_lists, more=reference.edge_lists)
def test_the_limit_is_exact(kernels, pairs, more):
    relations = relations_of(pairs + more[:1])
    graph = build_graph(relations)
    if graph.is_hierarchy and (total := len(graph.ancestors.targets)) > 1:
        assert len(build_graph(relations, limit=total).ancestors.targets) == total
        with pytest.raises(ValueError, match="closure=False"):
            build_graph(relations, limit=total - 1)


@given(pairs=reference.edge_lists, asked=reference.edge_lists)
def test_find_and_gather(kernels, pairs, asked):
    rows = Adjacency.from_pairs(10, *np.array(pairs).T)
    entries = list(zip(rows.sources.tolist(), rows.targets.tolist(), strict=True))
    assert entries == sorted(set(pairs))
    assert rows.find(*np.array(asked).T).tolist() == [entries.index(pair) if pair in entries else -1 for pair in asked]
    assert rows.contains(*np.array(asked).T).tolist() == [pair in entries for pair in asked]
    firsts, lengths = np.array(asked).T.copy()
    expected = [value for first, length in asked for value in range(first, first + length)]
    assert gather(firsts, lengths, np.arange(20.0)).tolist() == expected


@given(pairs=st.lists(st.tuples(*[st.text(max_size=1) | st.integers(0, 5)] * 2)))
def test_keys_are_numbered_as_they_come(kernels, pairs):
    relations = from_pairs(iter(pairs))
    assert list(relations) == pairs
    assert relations.nodes == list(dict.fromkeys(key for pair in pairs for key in pair))


@given(pairs=reference.edge_lists)
def test_relatives_share_the_most_ancestors(kernels, pairs):
    pairs = [(max(pair), min(pair)) for pair in pairs]
    graph = build_graph(Relations(list(range(10)), np.array(pairs)))
    ordering = order_nodes(graph, np.zeros(10, bool))
    above = (reference.closure(10, pairs) | np.eye(10, dtype=bool))[ordering.order][:, ordering.order]
    parents = graph.direct_links.renumbered(ordering.order)
    for node, relatives in enumerate(find_relatives(ordering, parents, parents.transposed(), stop=10, workers=1).T):
        indexes = (above & above[node]).sum(1) / (above | above[node]).sum(1) * ~above[node] * (above[node].sum() > 1)
        assert indexes[relatives].tolist() == sorted(indexes, reverse=True)[:RELATIVES]


@given(pairs=reference.edge_lists, order=st.permutations(range(10)))
def test_rows_are_grouped_transposed_and_renumbered(kernels, pairs, order):
    sources, targets = np.array(pairs).T
    grouped = Adjacency.grouped(10, sources, targets)
    rows = Adjacency.from_pairs(10, sources, targets)
    transposed = grouped.transposed(order=np.int32(order))
    renumbered = rows.renumbered(np.int32(order))
    for node in range(10):
        assert grouped[node].tolist() == targets[sources == node].tolist()
        assert rows[node].tolist() == sorted(set(targets[sources == node]))
        assert transposed[node].tolist() == [source for source in order if (source, node) in pairs]
        assert [order[place] for place in renumbered[node]] == rows[order[node]].tolist()
    assert np.array_equal(ascending_order(targets), np.argsort(targets, kind="stable"))


@pytest.mark.parametrize(("source", "target"), [(3, 0), (-1, 0), (0, -1)])
def test_pairs_outside_the_nodes_are_refused(source, target):
    with pytest.raises(ValueError, match="outside"):
        Adjacency.from_pairs(3, np.array([source]), np.array([target]))


@given(steps=st.lists(st.sampled_from([1, 1, 1, 1, 2, 5]), min_size=1, max_size=60))
def test_heavy_paths_are_the_long_runs_of_children_that_hold_most_of_their_families(steps):
    parent = np.int32([-1] + [max(0, node - step) for node, step in enumerate(steps, 1)])
    sizes, tops = np.ones(len(parent), np.int32), np.arange(len(parent))
    for node in range(len(steps), 0, -1):
        sizes[parent[node]] += sizes[node]
    for node in range(1, len(parent)):
        if sizes[node] >= HEAVY_SHARE * sizes[parent[node]]:
            tops[node] = tops[parent[node]]
    links = np.array([np.sum(tops == top) - 1 for top in tops])
    found_tops, found_links = heavy_paths(parent, sizes, 10)
    assert np.array_equal(found_tops, np.where(links >= LONG_PATH, tops, np.arange(len(parent))))
    assert np.array_equal(found_links, np.where(links >= LONG_PATH, links, 0))
