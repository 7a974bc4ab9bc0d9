from itertools import pairwise

import numpy as np
import pytest

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, wordnet
from gensim_hyperbolic.methods.calibrate import draw_pairs


def test_the_hierarchy_answers_exactly():
    model = PoincareModel([("pug", "dog"), ("pug", "animal"), ("dog", "pet"), ("dog", "animal"), ("pet", "thing")])
    assert model.hierarchy.parents("pug") == ["dog"]
    assert model.hierarchy.children("animal") == ["dog"]
    assert model.hierarchy.ancestors("pug") == ["dog", "pet", "animal", "thing"]
    assert model.hierarchy.subtree("thing") == ["thing", "pet", "dog", "pug"]
    with pytest.raises(KeyError, match="did you mean 'pug'"):
        model.hierarchy.parents("pugs")


def test_is_a_takes_one_pair_or_many(mammal_model):
    kv = mammal_model.kv
    one = kv.is_a("dog.n.01", "mammal.n.01")
    assert one > 0.8 > 0.1 > max(kv.is_a("mammal.n.01", "dog.n.01"), kv.is_a("dog.n.01", "cat.n.01"))
    assert kv.is_a("dog.n.01", "dog.n.01") == 0
    assert kv.is_a(kv["dog.n.01"], "mammal.n.01") == kv.is_a(kv["dog.n.01"].tolist(), kv["mammal.n.01"]) == one
    assert kv.is_a(["dog.n.01", "cat.n.01"], "mammal.n.01")[0] == pytest.approx(one)
    assert kv.is_a(kv[["dog.n.01", "cat.n.01"]], ["mammal.n.01", "dog.n.01"]).round().tolist() == [1, 0]
    assert kv.is_a([], []).shape == (0,)
    with pytest.raises(ValueError, match="cannot pair 2"):
        kv.is_a(["dog.n.01"] * 2, ["cat.n.01"] * 3)


def test_is_a_tells_lists_of_integer_keys_from_vectors():
    kv = PoincareModel([(1, 0), (2, 0), (3, 1)], size=2).train().kv
    assert kv.is_a([3, 2], [1, 1]).round().tolist() == [1, 0]


@pytest.mark.parametrize("options", [{"size": 10}, {"size": 2}, {"size": 50, "geometry": "euclidean"}])
def test_is_a_over_all_pairs(options):
    relations = wordnet.relations("carnivore.n.01")
    kv, truth = PoincareModel(relations, **options).train().kv, set(relations)
    said = {
        (child, kv.index_to_key[row])
        for child in relations.nodes
        for row in np.flatnonzero(kv.is_a(child, kv.vectors) > 0.5)
    }
    said -= {(key, key) for key in relations.nodes}
    assert 2 * len(said & truth) / (len(said) + len(truth)) > 0.9


def test_probabilities_match_frequencies(mammals):
    model = PoincareModel(mammals, size=2, method="published").train(30)  # poor, so that many pairs are in doubt
    nodes, others = draw_pairs(model.training_graph(), seed=5, count=20_000)
    is_true = np.repeat([True, False, False, False], len(nodes))
    pairs = [(nodes, others[:, column]) for column in range(3)] + [(others[:, 0], nodes)]
    weights, (nodes, others) = np.repeat([1, 10, 1, 1], len(nodes)), np.hstack(pairs)
    kept = (nodes != others) & ((model.training_graph().ancestors.find(nodes, others) >= 0) == is_true)
    chances = model.kv.is_a(model.kv.vectors[nodes[kept]], model.kv.vectors[others[kept]])
    for low, high in pairwise([0, 0.1, 0.25, 0.4, 1]):
        band = (low <= chances) & (chances < high)
        said, seen = (np.average(values[band], weights=weights[kept][band]) for values in (chances, is_true[kept]))
        assert said == pytest.approx(seen, abs=0.05)


def test_likely_parents_and_ancestors(mammal_model):
    kv = mammal_model.kv
    ancestors = kv.likely_ancestors("dog.n.01", topn=5)
    assert {key for key, _ in ancestors[:4]} == set(mammal_model.hierarchy.ancestors("dog.n.01"))
    assert ancestors[3][1] > 0.5 > ancestors[4][1] == pytest.approx(kv.is_a("dog.n.01", ancestors[4][0]))
    keys = [key for key in kv.index_to_key[::7] if key != "mammal.n.01"]
    assert np.mean([kv.likely_parents(key, 1)[0][0] in mammal_model.hierarchy.parents(key) for key in keys]) > 0.85
    assert kv.likely_parents(mammal_model.infer_vector("dog.n.01"), 1)[0][0] == "dog.n.01"


def test_a_missing_link_is_suggested(mammal_model):
    lost = ("poodle.n.01", "carnivore.n.01")
    model = PoincareModel([pair for pair in mammal_model.train_data if pair != lost], size=10, closure=False).train(0)
    model.kv = mammal_model.kv
    expected, links = (*lost, pytest.approx(model.kv.is_a(*lost))), model.missing_links(topn=3)
    assert model.missing_links("poodle.n.01", 1) == [expected]
    assert expected in links
    assert links[0][2] >= links[1][2] >= links[2][2]


def shared_shelves():
    """Eight families, whose members are each also on their family's shelf. Member 0 of family 3 is not."""
    members = [(f"member {family}.{number}", family) for family in range(8) for number in range(4 + family)]
    pairs = [(member, f"{group} {family}") for member, family in members for group in ("family", "shelf")]
    pairs += [(f"{group} {family}", group) for family in range(8) for group in ("family", "shelf")]
    return [pair for pair in pairs if pair != ("member 3.0", "shelf 3")] + [("family", "all"), ("shelf", "all")]


def test_kin_suggest_the_parent_that_they_share():
    model = PoincareModel(shared_shelves(), size=10).train()
    links = model.missing_links("member 3.0")
    assert links[0][:2] == model.missing_links(topn=1)[0][:2] == ("member 3.0", "shelf 3")
    assert 1 > links[0][2] > links[1][2] > 0
    assert model.missing_links("all") == model.missing_links(topn=0) == []


@pytest.mark.parametrize(
    ("geometry", "weigh"),
    [
        ("poincare", lambda norm, distance: np.exp(2 * (2 * np.arctanh(norm) - distance))),
        ("euclidean", lambda _, distance: (1 + distance) ** -8),
    ],
)
def test_the_share_of_kin_matches_a_plain_sum(geometry, weigh):
    model = PoincareModel(shared_shelves(), size=10, geometry=geometry).train()
    kv, tree = model.kv, model.hierarchy
    for child in ("member 3.0", "family 2"):
        relatives = [key for key in kv.index_to_key if key != child and key not in tree.subtree(child)]
        weights = {key: weigh(kv.norm(key), kv.distance(child, key)) for key in relatives}
        whole = sum(weights.values()) + max(weights.values())
        links = model.missing_links(child, 5)
        assert len(links) == 5
        for _, parent, share in links:
            voters = [key for key in relatives if parent in tree.parents(key) and len(tree.parents(key)) > 1]
            assert share == pytest.approx(sum(weights[key] for key in voters) / whole)


def test_a_wrong_link_is_doubted(mammal_model):
    wrong = ("poodle.n.01", "whale.n.02")
    model = PoincareModel([*mammal_model.train_data, wrong], size=10)
    model.kv = mammal_model.kv
    assert model.doubtful_links(topn=1) == [(*wrong, pytest.approx(model.kv.is_a(*wrong)))]
    assert [parent for _, parent, _ in model.doubtful_links("poodle.n.01")] == ["whale.n.02", "dog.n.01"]


def test_a_network_gives_each_edge_one_probability():
    cliques = [(10 * clique + a, 10 * clique + b) for clique in range(20) for a in range(6) for b in range(a)]
    model = PoincareModel([edge for edge in cliques if edge != (1, 0)], size=5, directed=False).train()
    assert model.kv.is_a(2, 3) == model.kv.is_a(3, 2) > 0.9 > 0.1 > model.kv.is_a(2, 13)
    assert set(model.missing_links(topn=5)[0][:2]) == {0, 1}
    assert len({frozenset(link[:2]) for link in model.missing_links(topn=5)}) == 5
    assert model.missing_links(1, 1)[0][:2] == (1, 0)


def test_vectors_that_were_never_calibrated_say_so():
    kv = PoincareKeyedVectors(2)
    kv.add_vectors(["a", "b"], np.eye(2) / 2)
    with pytest.raises(ValueError, match="no probabilities"):
        kv.is_a("a", "b")
