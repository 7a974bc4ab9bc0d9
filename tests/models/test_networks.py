"""What the default method makes of a network."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from gensim_hyperbolic import LinkPredictionEvaluation, PoincareKeyedVectors, PoincareModel, read_relations
from gensim_hyperbolic.core.relations import Relations

from .. import reference

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

GROUP = 25


def communities(count=8, inside=0.3, between=0.005):
    """Node n is in the community n // GROUP."""
    nodes = np.arange(count * GROUP)
    chances = np.where(nodes[:, None] // GROUP == nodes // GROUP, inside, between)
    is_edge = np.triu(np.random.default_rng(0).random(chances.shape) < chances, 1)
    return [(first, second) for first, second in np.argwhere(is_edge).tolist()]


def purchases():
    """User n buys mostly among the ten items of the shelf n % 6."""
    random = np.random.default_rng(0)
    on_shelf = np.arange(150)[:, None] % 6 == np.arange(60) // 10
    is_bought = random.random(on_shelf.shape) < np.where(on_shelf, 0.55, 0.02)
    return [(f"user {user}", f"item {item}") for user, item in np.argwhere(is_bought).tolist()]


def neighbour_precision(kv, label_of):
    hits = [label_of(other) == label_of(key) for key in kv.index_to_key for other, _ in kv.most_similar(key, topn=5)]
    return np.mean(hits)


def resource_allocation_map(evaluation):
    linked = np.zeros((len(evaluation.embedding),) * 2)
    for node, others in evaluation.relations["known"].items():
        linked[node, list(others)] = 1
    precisions = []
    for node, hidden in evaluation.relations["unknown"].items():
        known = np.flatnonzero(linked[node])
        scores = (linked[known] / linked[known].sum(axis=1, keepdims=True)).sum(axis=0)
        precisions.append(evaluation.get_unknown_relation_ranks_and_avg_prec(-scores, [*hidden], [node, *known])[1])
    return np.mean(precisions)


@pytest.fixture(scope="module")
def shop():
    return PoincareModel(purchases(), size=10).train()


@pytest.mark.parametrize(
    "options",
    [{}, {"size": 2}, {"init": "random"}, {"negative": 1}, {"workers": 2}, {"geometry": "euclidean"}],
    ids=str,
)
def test_communities_lie_together(kernels, options):
    kv = PoincareModel(communities(), **{"size": 10} | options).train().kv
    assert neighbour_precision(kv, lambda node: node // GROUP) > 0.93


def test_cora_beats_resource_allocation_and_keeps_its_topics(shared_data):
    train, held_out = LinkPredictionEvaluation.split(shared_data / "cora_edgelist.txt")
    kv = PoincareModel(list(train), size=10).train().kv
    evaluation = LinkPredictionEvaluation(train, held_out, kv)
    assert evaluation.evaluate()["MAP"] > resource_allocation_map(evaluation) + 0.03
    topics = dict(line.split() for line in (shared_data / "cora_labels.txt").read_text().splitlines())
    assert neighbour_precision(kv, topics.get) > 0.74


def test_a_team_is_nearest_to_its_conference_though_it_also_plays_others(shared_data):
    networkx = pytest.importorskip("networkx")
    conferences = dict(networkx.read_gml(shared_data / "football.gml").nodes(data="value"))
    kv = PoincareModel(shared_data / "football.gml", size=10).train().kv
    assert neighbour_precision(kv, conferences.get) > 0.88


def test_hubs_lie_nearer_the_centre():
    popularity = np.arange(1, 401) ** -0.7
    pairs = np.random.default_rng(0).choice(400, (4000, 2), p=popularity / popularity.sum())
    model = PoincareModel(pairs, size=10).train()
    degrees = model.training_graph().given.lengths
    assert spearmanr(degrees, np.linalg.norm(model.kv.vectors, axis=1))[0] < -0.6


def test_weights_order_the_neighbours_even_where_every_pair_is_an_edge():
    pairs = np.argwhere(np.triu(np.ones((30, 30)), 1))
    steps = np.minimum(pairs[:, 1] - pairs[:, 0], 30 + pairs[:, 0] - pairs[:, 1])  # round a ring
    kv = PoincareModel(Relations(list(range(30)), pairs, 1 / steps**2), size=5).train().kv
    assert spearmanr(steps, [kv.distance(*pair) for pair in pairs.tolist()])[0] > 0.8


def test_a_node_with_only_light_edges_is_placed_too():
    relations = read_relations(communities())
    is_light = (np.array(relations[:]) < GROUP).any(axis=1)
    relations.weights = np.where(is_light, 1e-6, 1)
    kv = PoincareModel(relations, size=10).train().kv
    assert np.mean([other < GROUP for node in range(GROUP) for other, _ in kv.most_similar(node, topn=5)]) > 0.9


def test_a_user_is_offered_the_rest_of_their_shelf(shop):
    offers = [(user, shop.missing_links(f"user {user}", topn=1)[0][1]) for user in range(150)]
    assert np.mean([int(item.split()[1]) // 10 == user % 6 for user, item in offers]) > 0.93


def test_a_new_user_is_offered_the_rest_of_their_shelf(shop):
    point = shop.infer_vector(["item 20", "item 21", "item 22", "item 55"])
    items = [f"item {item}" for item in range(60)]
    assert set(np.argsort(shop.kv.distances(point, items))[:8]) <= set(range(20, 30))
    assert shop.kv.is_a(point, "item 21") > 0.5 > shop.kv.is_a(point, "item 0")


def test_two_nodes_of_one_side_are_never_linked(shop, tmp_path):
    def check(kv):
        assert not kv.is_a("user 0", [f"user {user}" for user in range(150)]).any()
        assert kv.is_a("item 0", "item 1") == 0
        assert kv.is_a("user 0", [f"item {item}" for item in range(10)]).max() > 0.5

    check(shop.kv)
    shop.save(tmp_path / "shop")
    model = PoincareModel.load(tmp_path / "shop")
    check(model.kv)
    model.kv.sort_by_descending_frequency()
    check(model.kv)
    model.kv.add_vector("twin", model.kv["user 0"])
    assert model.kv.is_a("twin", "user 6") > 0

    pytest.importorskip("safetensors")
    shop.kv.save_safetensors(tmp_path / "shop.safetensors")
    check(PoincareKeyedVectors.load_safetensors(tmp_path / "shop.safetensors"))


def test_the_sides_follow_an_update():
    model = PoincareModel(purchases(), size=10).train()
    newcomer = [("user 150", f"item {item}") for item in range(5)]
    model.update(purchases() + newcomer)
    assert model.kv.is_a("user 150", "user 0") == 0
    assert model.kv.is_a("user 150", "item 1") > 0.5
    model.update([*purchases(), *newcomer, ("user 150", "user 0")])
    assert model.kv.is_a("user 150", "user 0") > 0


def test_a_poor_fit_is_told():
    model = PoincareModel(communities(), size=10, alpha=1e-9, init="random")
    with pytest.warns(UserWarning, match="nearer to a node than its average neighbour.*alpha"):
        model.train()


@given(
    pairs=reference.edge_lists,
    size=st.sampled_from([2, 3, 20]),
    dtype=st.sampled_from([np.float32, np.float64]),
    weight=st.sampled_from([None, 0, 1e-300, 1e300]),
)
def test_any_small_network_gets_distinct_points_in_the_ball(pairs, size, dtype, weight):
    relations = read_relations([(20, 21), *pairs])
    if weight is not None:
        relations.weights = np.array([1, *[weight] * len(pairs)], float)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the vectors fit poorly")
        kv = PoincareModel(relations, size=size, dtype=dtype, directed=False).train(2).kv
    assert (np.linalg.norm(kv.vectors, axis=1) < 1).all()
    assert len(np.unique(kv.vectors, axis=0)) == len(kv)
