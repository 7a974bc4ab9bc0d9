"""Pairs of any kind, with no options. The rule that tells the kinds apart has tests of its own."""

import itertools
import logging
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gensim.models import poincare as gensim_poincare
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic import (
    BestMatchSimilarity,
    DistortionEvaluation,
    LinkPredictionEvaluation,
    PoincareKeyedVectors,
    PoincareModel,
    ReconstructionEvaluation,
    Relations,
    cooccurrence_relations,
    plot,
    read_relations,
    sweep,
)
from gensim_hyperbolic.core.decision import turned
from gensim_hyperbolic.core.graph import build_graph
from gensim_hyperbolic.core.spaces import BALL
from gensim_hyperbolic.models.missing_edges import EdgeFinder

pytestmark = pytest.mark.filterwarnings("ignore:the vectors fit poorly", "ignore:is_a is unreliable")


def swapped(pairs):
    return [(second, first) for first, second in pairs]


def communities():
    """Six groups of ten nodes. Two thirds of the pairs in a group are edges, and a ring joins the groups."""
    random = np.random.default_rng(0)
    edges = [(f"{group}-0", f"{(group + 1) % 6}-1") for group in range(6)]
    for group, (first, second) in itertools.product(range(6), itertools.combinations(range(10), 2)):
        if random.random() < 2 / 3:
            edges.append((f"{group}-{first}", f"{group}-{second}"))
    return edges


def purchases():
    """Each of 90 users has six of the ten items of one of three tastes."""
    random = np.random.default_rng(0)
    return [
        (f"user{user}", f"item{user % 3}-{item}") for user in range(90) for item in random.choice(10, 6, replace=False)
    ]


TREE = [(f"n{node}", f"n{(node - 1) // 3}") for node in range(1, 121)]
DOWNWARD = swapped(TREE)
NETWORK = communities()
PURCHASES = purchases()


def turned_model(pairs=DOWNWARD, **options):
    with pytest.warns(UserWarning, match="parent first"):
        return PoincareModel(pairs, size=5, **options)


def reloaded(model, tmp_path):
    model.save(tmp_path / "model")
    return PoincareModel.load(tmp_path / "model")


def write(name, pairs):
    Path(name).write_text("".join(f"{first}\t{second}\n" for first, second in pairs))


def assert_same_vectors(model, other):
    assert model.kv.index_to_key == other.kv.index_to_key
    assert np.array_equal(model.kv.vectors, other.kv.vectors)


@pytest.fixture
def no_warnings():
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*(turned|parent first)")
        yield


@pytest.fixture(scope="module")
def network_model():
    return PoincareModel(NETWORK, size=5).train()


@pytest.fixture(scope="module")
def shop_model():
    return PoincareModel(PURCHASES, size=5).train()


# The decision


@pytest.mark.parametrize("method", ["tuned", "published", "distances"])
@pytest.mark.parametrize(("pairs", "directed"), [(TREE, True), (NETWORK, False), (PURCHASES, False)])
def test_the_default_trains_as_if_it_had_been_told(pairs, directed, method, no_warnings):
    model = PoincareModel(pairs, size=3, method=method).train(2)
    told = PoincareModel(pairs, size=3, method=method, directed=directed).train(2)
    assert (model.directed, model.turned, model.negative) == (directed, False, told.negative)
    assert_same_vectors(model, told)


@pytest.mark.parametrize("method", ["tuned", "published", "distances"])
def test_pairs_with_the_parent_first_are_turned_with_one_warning(method):
    given = read_relations(DOWNWARD)
    with pytest.warns(UserWarning, match="parent first.*'n1' now lies below 'n0'.*swap.*directed=True") as caught:
        model = PoincareModel(given, size=3, method=method)
    assert [warning.filename for warning in caught if warning.category is UserWarning] == [__file__]
    assert (model.directed, model.turned) == (True, True)
    assert_same_vectors(model.train(2), PoincareModel(TREE, size=3, method=method).train(2))
    assert list(given) == DOWNWARD


@given(pairs=st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1))
def test_turned_pairs_are_those_that_a_user_would_have_swapped(pairs):
    relations = read_relations(pairs)
    relations.weights = np.arange(len(pairs), dtype=float)
    relations.lengths = relations.weights + 1
    relations.labels = {pairs[0][0]: "first"}
    result = turned(relations)
    expected = read_relations(swapped(pairs))
    assert (result.nodes, result.pairs.tolist()) == (expected.nodes, expected.pairs.tolist())
    assert (result.weights.tolist(), result.labels) == (list(range(len(pairs))), relations.labels)
    assert result.lengths.tolist() == relations.lengths.tolist()


@pytest.mark.parametrize("pairs", [DOWNWARD, PURCHASES])
def test_directed_is_believed_in_silence(pairs):
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        model = PoincareModel(pairs, size=2, directed=True)
        model.update(swapped(pairs))
    assert (model.directed, model.turned, list(model.train_data)) == (True, False, swapped(pairs))


def test_directed_must_be_a_flag_or_none():
    with pytest.raises(ValueError, match="directed"):
        PoincareModel(TREE, directed="auto")


def test_the_choice_is_logged(caplog):
    with caplog.at_level(logging.INFO):
        PoincareModel(PURCHASES, size=2)
    assert "a two-sided network (90 and 30 nodes)" in caplog.text


def test_cooccurrences_are_a_network_whatever_their_shape():
    relations = cooccurrence_relations([["hot", "tea"], ["cold", "milk"]], min_count=1)
    assert PoincareModel(relations, size=2).directed is False


# Later pairs


def test_a_turned_model_turns_later_pairs_after_it_is_loaded(tmp_path, no_warnings):
    model = reloaded(turned_model().train(), tmp_path)
    assert model.turned
    model.build_vocab([("n5", "built")], update=True)
    assert model.hierarchy.parents("built") == ["n5"]
    changes = model.update([*DOWNWARD, ("n7", "updated")])
    assert (changes.added, changes.moved, model.hierarchy.parents("updated")) == (["updated"], [], ["n7"])
    model.move("updated", ["n8", "n9"], retrain=True)
    model.remove("n120", links=[("updated", "n8")], retrain=True)
    assert set(model.train_data) == {*TREE[:-1], ("updated", "n9")}
    model.train_data = DOWNWARD[:-1]
    assert list(model.train_data) == TREE[:-1]


def test_a_turned_model_does_not_turn_pairs_that_have_the_child_first(no_warnings):
    model = turned_model().train()
    assert model.update(model.train_data).changed == []
    assert model.update([*TREE, ("known", "n7")]).changed == ["known"]
    model.build_vocab(pd.DataFrame({"parent": ["n7"], "child": ["named"]}), update=True)
    assert model.hierarchy.parents("named") == model.hierarchy.parents("known") == ["n7"]


@pytest.mark.parametrize("source", [TREE, pd.DataFrame(TREE, columns=["child", "parent"])])
def test_a_release_that_comes_the_other_way_round_is_turned(source):
    model = PoincareModel(source, size=5).train()
    with pytest.warns(UserWarning, match="reverse of the model's own") as caught:
        assert model.update(DOWNWARD).changed == []
    assert [warning.filename for warning in caught if warning.category is UserWarning] == [__file__]


@pytest.mark.filterwarnings("ignore:.*lie on cycles")
@pytest.mark.parametrize(("first", "later"), [(TREE, NETWORK), (NETWORK, TREE)])
def test_an_update_keeps_the_kind(first, later, tmp_path):
    model = reloaded(PoincareModel(first, size=3).train(1), tmp_path)
    model.update(later, allow_removal=True, retrain=True)
    model.build_vocab(later[:3], update=True)
    assert model.directed == (first is TREE)
    assert model.training_graph().directed == (first is TREE)


def test_a_restart_decides_again_from_all_pairs_as_they_were_given():
    basket = [("user0", f"item{taste}-{item}") for taste in range(3) for item in range(10)]
    model = turned_model(basket)
    model.build_vocab(PURCHASES)
    fresh = PoincareModel(basket + PURCHASES, size=5)
    assert (model.directed, model.turned, model.negative) == (False, False, fresh.negative)
    assert_same_vectors(model, fresh)


def test_a_restart_keeps_what_the_user_said(no_warnings):
    told = PoincareModel(TREE[:3], size=2, directed=True)
    told.build_vocab(PURCHASES)
    changed = PoincareModel(TREE[:60], size=2)
    changed.directed = False
    changed.negative = 7
    changed.build_vocab(TREE[60:])
    assert (told.directed, changed.directed, changed.negative) == (True, False, 7)


def test_a_restart_keeps_what_the_source_said(tmp_path, no_warnings):
    pedigree = PoincareModel(DOWNWARD[:60], size=2, directed=True).train_data
    model = reloaded(PoincareModel(pedigree, size=2), tmp_path)
    model.build_vocab(DOWNWARD[60:])
    assert list(model.train_data) == DOWNWARD


def test_a_restart_does_not_warn_again(no_warnings):
    model = turned_model(DOWNWARD[:60])
    model.build_vocab(DOWNWARD[60:])
    assert (model.turned, list(model.train_data)) == (True, TREE)
    model.build_vocab(model.train_data)
    assert (model.turned, list(model.train_data)) == (True, TREE + TREE)


@pytest.mark.parametrize("update", [False, True])
@pytest.mark.parametrize("pairs", [TREE, NETWORK])
def test_an_empty_model_waits_for_its_pairs(pairs, update, tmp_path):
    model = reloaded(PoincareModel([], size=3), tmp_path)
    assert (model.directed, len(model.kv), list(model.train_data)) == (None, 0, [])
    for call in (model.train, model.missing_links, lambda: model.update(pairs), lambda: model.hierarchy):
        with pytest.raises(ValueError, match=r"no relations yet.*build_vocab"):
            call()
    with pytest.raises(ValueError, match="self-pairs"):
        model.build_vocab([("a", "a")], update)
    assert model.directed is None
    model.build_vocab(pairs, update)
    assert_same_vectors(model.train(2), PoincareModel(pairs, size=3).train(2))


def test_an_empty_model_checks_its_arguments_and_an_empty_file_is_refused(tmp_path):
    with pytest.raises(ValueError, match="size"):
        PoincareModel([], size=1)
    (tmp_path / "empty.tsv").touch()
    with pytest.raises(ValueError, match=r"empty\.tsv"):
        PoincareModel(tmp_path / "empty.tsv")


@pytest.mark.filterwarnings("ignore:.*parent first")
@pytest.mark.parametrize(("pairs", "expected"), [(NETWORK, NETWORK), (DOWNWARD, TREE)])
def test_the_pairs_of_a_model_that_gensim_saved_are_judged_and_its_vectors_stay(pairs, expected, tmp_path):
    theirs = gensim_poincare.PoincareModel(pairs, size=3)
    theirs.save(str(tmp_path / "model"))
    model = PoincareModel.load(tmp_path / "model")
    assert (model.directed, list(model.train_data)) == (pairs is DOWNWARD, expected)
    assert model.kv.index_to_key == theirs.kv.index_to_key
    assert np.array_equal(model.kv.vectors, theirs.kv.vectors)


# Evaluators, pictures and commands


@pytest.mark.parametrize("evaluator", [ReconstructionEvaluation, DistortionEvaluation])
def test_evaluators_decide_as_the_model_did(evaluator, network_model, no_warnings):
    kv = PoincareModel(TREE, size=3).train(1).kv
    assert evaluator(DOWNWARD, kv).evaluate() == evaluator(TREE, kv, directed=True).evaluate()
    kv = network_model.kv
    assert evaluator(NETWORK, kv).evaluate() == evaluator(NETWORK, kv, directed=False).evaluate()


@pytest.mark.parametrize(("pairs", "directed"), [(DOWNWARD, True), (TREE, False)])
def test_the_pairs_of_a_model_are_never_judged_again(pairs, directed, tmp_path, no_warnings):
    model = reloaded(PoincareModel(pairs, size=3, directed=directed).train(1), tmp_path)
    expected = ReconstructionEvaluation(pairs, model.kv, directed=directed).evaluate()
    assert ReconstructionEvaluation(model.train_data, model.kv).evaluate() == expected
    assert PoincareModel(model.train_data, size=2).directed == directed
    for part in LinkPredictionEvaluation.split(pairs if directed else NETWORK, directed=directed):
        again = PoincareModel(part, size=2)
        assert (again.directed, again.turned) == (directed, False)


def test_a_part_of_a_graph_is_what_the_vectors_were_trained_as(network_model):
    kv = PoincareModel(TREE, size=5).train().kv
    chain = [("n40", "n13"), ("n13", "n4"), ("n4", "n1")]
    expected = ReconstructionEvaluation(chain, kv, directed=True).relations
    assert ReconstructionEvaluation(chain, kv).relations == expected
    assert ReconstructionEvaluation(swapped(chain), kv).relations == expected
    star = [edge for edge in NETWORK if edge[1] == "0-9"]
    expected = ReconstructionEvaluation(star, network_model.kv, directed=False).relations
    assert ReconstructionEvaluation(star, network_model.kv).relations == expected


def test_link_prediction_turns_both_parts(no_warnings):
    train, held_out = LinkPredictionEvaluation.split(DOWNWARD, 0.2)
    assert [list(train), list(held_out)] == [list(part) for part in LinkPredictionEvaluation.split(TREE, 0.2)]
    extra = [("n40", "n2"), ("n50", "n3")]
    kv = PoincareModel(TREE, size=3).train(1).kv
    expected = LinkPredictionEvaluation(TREE, extra, kv).evaluate()
    assert LinkPredictionEvaluation(DOWNWARD, swapped(extra), kv).evaluate() == expected


def test_the_split_of_a_network_leaves_each_node_an_edge_and_keeps_the_columns():
    pairs = PURCHASES + [(f"guest{guest}", "item0-0") for guest in range(50)]
    train, held_out = LinkPredictionEvaluation.split(pairs, 0.5)
    assert (len(held_out), set(train.nodes)) == (len(pairs) // 2, set(read_relations(pairs).nodes))
    assert sorted([*train, *held_out]) == sorted(pairs)
    with pytest.raises(ValueError, match="each node must keep an edge"):
        LinkPredictionEvaluation.split([("a", "b"), ("c", "b")], directed=False)


def test_a_sweep_decides_once():
    with pytest.warns(UserWarning, match="parent first") as caught:
        runs = sweep(DOWNWARD, sizes=[2, 3], epochs=1)
    assert [warning.filename for warning in caught if warning.category is UserWarning] == [__file__]
    assert runs == sweep(TREE, sizes=[2, 3], epochs=1)


def test_the_explorer_decides_as_the_model_did(network_model, tmp_path, no_warnings):
    def page(kv, pairs, **options):
        plot.save_explorer(tmp_path / "page.html", kv, pairs, **options)
        return (tmp_path / "page.html").read_text("utf-8")

    kv = PoincareModel(TREE, size=2).train(1).kv
    assert page(kv, DOWNWARD) == page(kv, TREE) != page(kv, DOWNWARD, directed=True)
    assert page(network_model.kv, NETWORK) == page(network_model.kv, NETWORK, directed=False)


@pytest.mark.parametrize("name", ["inspect", "train"])
@pytest.mark.parametrize(
    ("pairs", "flags", "kind"),
    [
        (TREE, [], "a hierarchy"),
        (DOWNWARD, [], "a hierarchy, turned to have the child first"),
        (DOWNWARD, ["--directed"], "a hierarchy"),
        (TREE, ["--undirected"], "a network"),
        (NETWORK, [], "a network"),
        (PURCHASES, [], "a two-sided network (90 and 30 nodes)"),
    ],
)
def test_the_command_prints_the_choice(command, name, pairs, flags, kind):
    write("pairs.tsv", pairs)
    status, output, errors = command(name, "pairs.tsv", *flags)
    assert (status, output.splitlines()[0].split(maxsplit=1)) == (0, ["kind:", kind])
    assert errors.count("parent first") == ("turned" in kind)


@pytest.mark.parametrize("flags", [[], ["--directed"], ["--undirected"]])
def test_commands_take_a_file_as_the_model_took_its_own(command, flags):
    write("pairs.tsv", DOWNWARD)
    command("train", "pairs.tsv", "-o", "model", "--size", 5, *flags)
    own_scores = command("evaluate", "model")
    assert own_scores == command("evaluate", "model", "pairs.tsv") == command("evaluate", "model", "pairs.tsv", *flags)
    assert own_scores[0] == 0
    command("plot", "model", "-o", "own.html")
    command("plot", "model", "pairs.tsv", "-o", "file.html")
    assert Path("own.html").read_bytes() == Path("file.html").read_bytes()
    assert "0 new or changed" in command("update", "model", "pairs.tsv", "-o", "updated")[1]


def test_split_says_when_its_file_would_be_taken_otherwise(command):
    write("pairs.tsv", DOWNWARD)
    arguments = ["split", "pairs.tsv", "-o", "train.tsv", "--held-out", "held.tsv"]
    assert command(*arguments)[2] == ""
    assert "with --directed" in command(*arguments, "--directed")[2]


# Repeats


def weight_of(model, first, second):
    graph = model.training_graph()
    nodes = model.train_data.nodes
    return graph.weights[graph.given.find(np.array([nodes.index(first)]), np.array([nodes.index(second)]))[0]]


def test_a_repeated_edge_ends_nearer():
    def gap(repeated):
        kv = PoincareModel([*NETWORK, ("x", "0-5"), ("x", "3-5"), *[("x", repeated)] * 9], size=5).train().kv
        return kv.distance("x", "0-5") - kv.distance("x", "3-5")

    assert gap("0-5") < 0 < gap("3-5")


def test_repeats_keep_their_weight_and_are_not_called_dropped(command, tmp_path):
    edge = NETWORK[10]
    pairs = [*NETWORK, edge, edge, NETWORK[0][::-1]]
    model = reloaded(PoincareModel(pairs, size=3), tmp_path)
    assert (weight_of(model, *edge), weight_of(model, *NETWORK[0])) == (3, 1)
    model.build_vocab([edge], update=True)
    assert weight_of(model, *edge) == 4
    parts = LinkPredictionEvaluation.split(pairs)
    assert sum(part.weights.sum() for part in parts) == len(NETWORK) + 2

    write("pairs.tsv", pairs)
    facts = [line.split() for line in command("inspect", "pairs.tsv")[1].splitlines()]
    assert ["repeats:", "2"] in facts
    assert ["dropped:", "nothing"] in facts


def test_an_update_trains_the_ends_of_an_edge_whose_weight_changed():
    model = PoincareModel(NETWORK, size=5).train()
    edge = NETWORK[0]
    changes = model.update([*NETWORK, *[edge] * 9])
    assert (set(changes.changed), changes.moved) == (set(edge), [])
    assert model.update([*[edge] * 9, *NETWORK]).changed == []


def test_repeats_do_not_count_in_a_hierarchy():
    assert_same_vectors(PoincareModel(TREE + TREE[:9], size=3).train(2), PoincareModel(TREE, size=3).train(2))


# Questions about a network


def test_a_network_has_no_ancestors(network_model, command):
    hierarchy = network_model.hierarchy
    for name in ("parents", "children", "ancestors", "subtree", "siblings", "leaves", "lowest_common_ancestors"):
        with pytest.raises(ValueError, match=r"network.*most_similar"):
            getattr(hierarchy, name)("0-0")
    for question in (hierarchy.roots, hierarchy.leaves):
        with pytest.raises(ValueError, match="network"):
            question()

    network_model.save("model")
    network_model.kv.save("vectors")
    kv = PoincareKeyedVectors.load("vectors")
    for question in (kv.likely_parents, kv.likely_ancestors):
        with pytest.raises(ValueError, match=r"network.*is_a"):
            question("0-0")
    for arguments in (
        ["likely-parents", "vectors", "0-0"],
        ["likely-ancestors", "model", "0-0"],
        ["hierarchy", "model", "parents", "0-0"],
        ["similar", "model", "0-0", "--under", "0-1"],
        ["add", "model", "vectors", "-o", "grown"],
    ):
        status, output, errors = command(*arguments)
        assert (status > 0, output, "network" in errors) == (True, "", True)


def test_a_network_answers_what_gensim_does(network_model):
    kv = network_model.kv
    outermost = kv.index_to_key[kv.norms.argmax()]
    parent = kv.closest_parent(outermost)
    assert kv.ancestors(outermost)[0] == parent
    assert kv.descendants(parent)[0] == kv.closest_child(parent)
    assert kv.difference_in_hierarchy(parent, outermost) > 0


def test_related_nodes_sets_and_inferred_vectors_keep_to_their_community(network_model):
    kv = network_model.kv
    assert np.mean([other[0] == key[0] for key in kv.index_to_key for other, _ in kv.most_related(key, 3)]) > 0.9
    index = BestMatchSimilarity([[f"{group}-2", f"{group}-3"] for group in range(6)], kv)
    for group in range(6):
        assert index[[f"{group}-6", f"{group}-7"]].argmax() == group
        point = network_model.infer_vector([f"{group}-4", f"{group}-5"])
        assert kv.most_similar(point, 1)[0][0].startswith(str(group))


def test_a_user_gets_the_nearest_items_that_are_new_to_them(shop_model):
    kv = shop_model.kv
    owned = [item for user, item in PURCHASES if user == "user4"]
    items = [key for key in kv.index_to_key if key.startswith("item")]
    expected = [item for item, _ in kv.most_similar("user4", 10, among=items, exclude=owned)]
    links = shop_model.missing_links("user4")
    assert links == [("user4", item, pytest.approx(kv.similarity("user4", item))) for item in expected]
    assert {other[:4] for _, other, _ in shop_model.missing_links("item0-0")} == {"user"}
    assert [(user[:4], item[:4]) for user, item, _ in shop_model.missing_links(topn=99)] == [("user", "item")] * 99
    with pytest.raises(ValueError, match="not trained"):
        PoincareModel(PURCHASES, size=2).missing_links()


@given(seed=st.integers(0, 99), count=st.sampled_from([0, 1, 30, 900, 9000]), has_sides=st.booleans())
def test_the_missing_edges_are_the_nearest_of_all(seed, count, has_sides):
    random = np.random.default_rng(seed)
    points = random.uniform(-0.5, 0.5, (120, 3))
    candidates = itertools.product(range(50), range(50, 120)) if has_sides else itertools.combinations(range(120), 2)
    pairs = np.array(list(candidates))
    distances = BALL.distances(points[pairs[:, 0]], points[pairs[:, 1]])
    is_edge = distances < random.uniform(0, 2.5, len(pairs))  # so the nearest points are mostly neighbours
    graph = build_graph(Relations(list(range(120)), pairs[is_edge]), directed=False)
    if has_sides:
        is_edge |= ~graph.sides[pairs[:, 1]]  # nothing shows the side of a node without edges
    found = EdgeFinder(graph, points, BALL).missing(None, count, workers=1)
    assert found.scores == pytest.approx(1 / (1 + np.sort(distances[~is_edge])[:count]))


def test_edits_keep_the_sides():
    model = PoincareModel([("ann", "tea"), ("bob", "tea"), ("bob", "jam"), ("cy", "ham")], 3, directed=False).train()
    model.move("tea", ["cy", "ann"])
    assert set(model.train_data) == {("ann", "tea"), ("bob", "jam"), ("cy", "ham"), ("cy", "tea")}
    model.remove("jam", links=[("ham", "cy")])
    assert set(model.train_data) == {("ann", "tea"), ("cy", "tea")}
    with pytest.raises(ValueError, match="its own neighbour"):
        model.move("tea", "tea")
