"""Hierarchies and networks are told apart as bare pairs, either way round."""

import itertools

import numpy as np
import pytest
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic import read_relations, wordnet
from gensim_hyperbolic.core.detection import detect
from gensim_hyperbolic.core.graph import build_graph
from gensim_hyperbolic.core.kinds import Claim, Kind
from gensim_hyperbolic.core.relations import Relations, from_pairs

from . import reference

A_HIERARCHY = (Kind.HIERARCHY, Kind.PARENT_FIRST)
A_NETWORK = (Kind.NETWORK, Kind.NETWORK)

randoms = st.integers(0, 2**32 - 1).map(np.random.default_rng)
sizes = st.integers(300, 2000)


def numbered(pairs):
    return Relations(list(range(np.max(pairs) + 1)), pairs)


def both_ways(pairs):
    pairs = np.asarray(pairs)
    return detect(numbered(pairs)), detect(numbered(pairs[:, ::-1]))


def typed(text):
    return from_pairs(pair.split("-") for pair in text.split())


def closure(pairs):
    ancestors = build_graph(numbered(pairs)).ancestors
    return np.column_stack([ancestors.sources, ancestors.targets])


def nine_tenths(pairs, random):
    return pairs[random.random(len(pairs)) < 0.9]


def to_earlier_nodes(nodes, random):
    return np.column_stack([nodes, random.integers(nodes)])


def assert_is_found_however_closed(links, random):
    closed = closure(links)
    assert both_ways(links) == both_ways(closed) == both_ways(nine_tenths(closed, random)) == A_HIERARCHY


def assert_is_a_network_however_listed(pairs, random):
    low_first = np.sort(pairs, axis=1)
    assert both_ways(pairs) == both_ways(low_first) == A_NETWORK
    assert both_ways(random.permuted(pairs, axis=1)) == both_ways(np.vstack([pairs, pairs[:, ::-1]])) == A_NETWORK


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("", Kind.HIERARCHY),
        ("a-a b-b", Kind.HIERARCHY),
        ("a-b", Kind.HIERARCHY),
        ("a-b b-c c-d d-e e-f", Kind.HIERARCHY),
        ("a-b b-c a-c", Kind.HIERARCHY),
        ("kangaroo-marsupial kangaroo-mammal gib-cat", Kind.HIERARCHY),
        ("kangaroo-marsupial kangaroo-mammal kangaroo-animal kangaroo-animal", Kind.HIERARCHY),
        ("dog-pet dog-mammal cat-pet cat-mammal", Kind.HIERARCHY),
        ("pug-dog pug-animal dog-pet dog-animal pet-thing", Kind.HIERARCHY),
        ("dog-pet pet-animal dog-canine canine-carnivore carnivore-animal", Kind.HIERARCHY),
        ("dog-mammal dog-pet cat-mammal cat-pet parrot-bird parrot-pet pug-dog owl-bird whale-mammal", Kind.HIERARCHY),
        ("cat-feline feline-cat feline-mammal lion-cat dog-mammal", Kind.HIERARCHY),
        ("animal-dog animal-cat dog-pug dog-poodle cat-siamese", Kind.PARENT_FIRST),
        ("dog-pug mammal-dog mammal-cat animal-mammal", Kind.PARENT_FIRST),
        ("pet-dog pet-cat pet-rat pet-pig", Kind.PARENT_FIRST),
        ("a-b b-a", Kind.NETWORK),
        ("a-b b-c c-a", Kind.NETWORK),
        ("a-b b-c c-d d-e a-e", Kind.NETWORK),
        ("ann-1 ann-2 bob-1 bob-3 cy-2 cy-3", Kind.NETWORK),
        ("ann-1 ann-2 ann-3 bob-3 bob-4 cy-4 cy-5", Kind.NETWORK),
    ],
)
def test_a_few_pairs(text, kind):
    assert detect(typed(text)) is kind


@pytest.mark.parametrize("name", ["poincare_hypernyms.tsv", "poincare_hypernyms_large.tsv"])
def test_gensims_samples(name):
    assert detect(read_relations(datapath(name))) is Kind.HIERARCHY


@pytest.mark.parametrize(
    ("claim", "of_ring", "of_turned_tree"),
    [
        (Claim.NOTHING, Kind.NETWORK, Kind.PARENT_FIRST),
        (Claim.CHILD_FIRST, Kind.NETWORK, Kind.HIERARCHY),
        (Claim.HIERARCHY, Kind.HIERARCHY, Kind.HIERARCHY),
        (Claim.NETWORK, Kind.NETWORK, Kind.NETWORK),
    ],
)
def test_claims_are_believed(claim, of_ring, of_turned_tree):
    for text, kind in [("a-b b-c c-a", of_ring), ("a-b a-c b-d b-e c-f", of_turned_tree)]:
        relations = typed(text)
        relations.claim = claim
        assert detect(relations) is kind


@given(random=randoms, count=st.integers(8, 40), density=st.floats(0.8, 2.5), is_acyclic=st.booleans())
def test_order_names_repeats_and_self_pairs_do_not_matter(kernels, random, count, density, is_acyclic):
    pairs = to_earlier_nodes(random.integers(1, count, round(density * count)), random)
    if not is_acyclic:
        pairs[:3] = pairs[:3, ::-1].copy()
    self_pairs = np.column_stack([np.arange(count + 5)] * 2)
    rows = random.permutation(np.vstack([pairs, pairs[:4], self_pairs]))
    assert both_ways(random.permutation(count + 5)[rows]) == both_ways(pairs)


@given(choices=st.lists(st.integers(0, 1000), min_size=1, max_size=40))
def test_every_forest_is_a_hierarchy(choices):
    # A node that chooses itself is a root.
    links = [(node, choice % (node + 1)) for node, choice in enumerate(choices)]
    assert detect(from_pairs(links)) is Kind.HIERARCHY


@given(random=randoms, count=sizes, roots=st.integers(1, 20))
def test_forests(random, count, roots):
    assert_is_found_however_closed(to_earlier_nodes(np.arange(roots, count), random), random)


@given(random=randoms, reach=st.integers(2, 20))
def test_deep_thin_trees(random, reach):
    nodes = np.arange(1, 300)
    parents = np.maximum(0, nodes - 1 - random.integers(reach, size=len(nodes)))
    assert_is_found_however_closed(np.column_stack([nodes, parents]), random)


@given(random=randoms, count=sizes, share=st.floats(0.01, 0.35))
def test_hierarchies_with_many_parents(random, count, share):
    nodes = np.arange(1, count)
    with_second_parent = nodes[random.random(len(nodes)) < share]
    assert_is_found_however_closed(to_earlier_nodes(np.concatenate([nodes, with_second_parent]), random), random)


@given(random=randoms, count=sizes)
def test_a_few_wrong_pairs_and_cycles(random, count):
    links = to_earlier_nodes(np.arange(1, count), random)
    wrong = np.vstack([random.integers(count, size=(3, 2)), random.choice(links, 3)[:, ::-1]])
    assert both_ways(np.vstack([links, wrong])) == A_HIERARCHY


@given(random=randoms, count=sizes, categories=st.integers(2, 50))
def test_items_under_categories(random, count, categories):
    items = np.concatenate([np.arange(count), random.choice(count, count // 10)])
    assert both_ways(np.column_stack([items, count + random.integers(categories, size=len(items))])) == A_HIERARCHY


@given(random=randoms, count=st.integers(300, 600), copied=st.floats(0, 0.4))
def test_citations(random, count, copied):
    references = [set()]
    for paper in range(1, count):
        cited = set(random.integers(paper, size=min(30, 1 + random.zipf(2.5))).tolist())
        found_there = {other for one in cited for other in references[one] if random.random() < copied / len(cited)}
        references.append(cited | found_there)
    assert both_ways([(paper, one) for paper, cited in enumerate(references) for one in cited]) == A_NETWORK


@pytest.mark.parametrize(
    ("users", "items", "most"), [(100_000, 100, 5), (1000, 100, 2), (10, 1000, 300), (1000, 1000, 3), (1000, 4000, 4)]
)
def test_users_and_items(users, items, most):
    random = np.random.default_rng(0)
    choosers = np.repeat(np.arange(users), random.integers(1, most + 1, users))
    pairs = np.column_stack([choosers, users + random.integers(items, size=len(choosers))])
    assert_is_a_network_however_listed(pairs, random)


@pytest.mark.parametrize(
    ("generator", "arguments"),
    [
        ("karate_club_graph", ()),
        ("les_miserables_graph", ()),
        ("davis_southern_women_graph", ()),
        ("florentine_families_graph", ()),
        ("barabasi_albert_graph", (100, 2, 0)),
        ("barabasi_albert_graph", (5000, 2, 0)),
        ("barabasi_albert_graph", (1000, 5, 0)),
        ("powerlaw_cluster_graph", (1000, 2, 0.9, 0)),
        ("watts_strogatz_graph", (1000, 4, 0.1, 0)),
        ("planted_partition_graph", (4, 50, 0.2, 0.01, 0)),
        ("gnm_random_graph", (1000, 1000, 0)),
        ("grid_2d_graph", (4, 4)),
        ("grid_2d_graph", (40, 40)),
        ("complete_graph", (5,)),
        ("complete_graph", (50,)),
        ("cycle_graph", (30,)),
        ("connected_caveman_graph", (10, 6)),
    ],
)
def test_graphs_of_networkx(generator, arguments):
    graph = getattr(pytest.importorskip("networkx"), generator)(*arguments)
    assert both_ways(from_pairs(list(graph.edges())).pairs) == A_NETWORK


def test_deep_graphs_are_not_closed():
    """Their closures would have billions of pairs."""
    nodes = np.arange(1, 200_000)
    chain = np.column_stack([nodes, nodes - 1])
    assert detect(numbered(np.vstack([chain, [(150_000, 5)]]))) is Kind.HIERARCHY
    assert both_ways(np.vstack([chain, to_earlier_nodes(nodes, np.random.default_rng(0))])) == A_NETWORK


@pytest.mark.parametrize("root", ["entity.n.01", "mammal.n.01", "dog.n.01", "bear.n.01", "travel.v.01"])
def test_wordnet(root):
    assert_is_found_however_closed(wordnet.relations(root, closure=False).pairs, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("name", "options", "library"),
    [
        ("wordnet_mammal_hypernyms.tsv", {}, "csv"),
        ("so.obo", {"relations": ["is_a", "part_of"]}, "obonet"),
        ("pato.obo", {}, "obonet"),
        ("APG_Angiosperms.newick", {}, "dendropy"),
        ("gold_food.taxo", {}, "csv"),
        ("audioset_ontology.json", {}, "csv"),
        ("obographs_nucleus.json", {}, "csv"),
        ("ReactomePathwaysRelation.txt", {"child": 1}, "csv"),
        ("northwind-employees.csv", {"missing": "NULL"}, "csv"),
    ],
)
def test_real_hierarchies(shared_data, name, options, library):
    pytest.importorskip(library)
    assert_is_found_however_closed(read_relations(shared_data / name, **options).pairs, np.random.default_rng(0))


@pytest.mark.filterwarnings("ignore:.*not as a comment")
@pytest.mark.parametrize(
    "name",
    [
        "CA-GrQc.txt",
        "inf-power.edges",
        "bio-diseasome.edges",
        "cora_edgelist.txt",
        "enron_relations.csv",
        "hearst/hearst_counts.txt.gz",
    ],
)
def test_real_networks(shared_data, name):
    random = np.random.default_rng(0)
    pairs = read_relations(shared_data / name).pairs
    assert_is_a_network_however_listed(pairs, random)
    assert both_ways(nine_tenths(pairs, random)) == A_NETWORK


def sides_of(pairs):
    return build_graph(numbered(pairs), directed=False).sides


def test_the_columns_are_the_sides():
    assert sides_of([(0, 1), (2, 1), (2, 3), (4, 4), (5, 6)]).tolist() == [0, 1, 0, 1, 0, 0, 1]


def test_sides_of_pairs_that_come_either_way_round():
    pairs = np.array(list(itertools.product([3, 4, 5, 6, 7], [0, 1, 2, 8])))
    is_item = [1, 1, 1, 0, 0, 0, 0, 0, 1]
    pairs[:4] = pairs[:4, ::-1].copy()
    assert sides_of(pairs).tolist() == is_item
    assert sides_of(np.vstack([pairs, 9 + pairs[:, ::-1]])).tolist() == is_item + [1 - side for side in is_item]
    assert sides_of(np.vstack([pairs, pairs[:, ::-1]])).tolist() == [1 - side for side in is_item]
    assert sides_of(np.vstack([pairs, [(3, 4)]])) is None


def test_a_tree_has_no_sides():
    assert sides_of(to_earlier_nodes(np.arange(1, 100), np.random.default_rng(0))) is None


@given(pairs=reference.edge_lists, random=randoms)
def test_each_edge_joins_the_sides(pairs, random):
    two_sided = random.permuted(np.array(list(itertools.product(range(10, 15), range(15, 20)))), axis=1)
    graph = build_graph(numbered([*pairs, *two_sided]), directed=False)
    edges = graph.given.matrix().toarray()
    has_odd_cycle = any(np.trace(np.linalg.matrix_power(edges, length)) for length in (3, 5, 7, 9))
    assert (graph.sides is None) == has_odd_cycle
    if graph.sides is not None:
        assert np.all(graph.sides[graph.given.sources] != graph.sides[graph.given.targets])
