"""Files and objects that hold a network's edges, and what each source claims that its pairs are."""

import pickle

import pytest

from gensim_hyperbolic import PoincareRelations, read_relations, wordnet
from gensim_hyperbolic.core.kinds import Claim
from gensim_hyperbolic.core.relations import joined

from .advised import advised

pytestmark = pytest.mark.filterwarnings("error")

PAIRS = [("pug", "dog"), ("dog", "pet")]
EDGES = [("a", "b"), ("a", "c"), ("b", "c")]
GML = """Creator "Someone"
graph
[
  node [ id 1 label "Zoë" ]
  node [ id 2 label "Bo" ]
  node [ id 3 label "Cy" ]
  edge [ source 1 target 2 value 4 ]
  edge [ source 2 target 3 value 5 ]
  edge [ source 2 target 1 value 6 ]
]
"""


@pytest.fixture
def networkx():
    return pytest.importorskip("networkx")


@pytest.mark.parametrize(
    ("content", "options", "claim"),
    [
        ("pug,dog\ndog,pet\n", {}, Claim.NOTHING),
        ("source,target\npug,dog\ndog,pet\n", {}, Claim.NOTHING),
        ("from,to\npug,dog\ndog,pet\n", {}, Claim.NOTHING),
        ("id1,id2,weight\npug,dog,1\ndog,pet,2\n", {}, Claim.NOTHING),
        ("x,y\npug,dog\ndog,pet\n", {"header": True}, Claim.NOTHING),
        ('{"pug": "dog", "dog": "pet"}', {}, Claim.NOTHING),
        ("pug,dog\ndog,pet\n", {"child": 0}, Claim.CHILD_FIRST),
        ("source,target\ndog,pug\npet,dog\n", {"parent": "source"}, Claim.CHILD_FIRST),
        ("name,parent\npug,dog\ndog,pet\n", {}, Claim.CHILD_FIRST),
        ("manager_id,id\ndog,pug\npet,dog\n", {}, Claim.CHILD_FIRST),
        ("subcategory,category\npug,dog\ndog,pet\n", {}, Claim.CHILD_FIRST),
        ("id,below\npet,dog\ndog,pug\n", {"children": "below"}, Claim.CHILD_FIRST),
        ("pet dog cat\ndog pug\n", {"format": "adjacency"}, Claim.CHILD_FIRST),
        ("pet > dog > pug\npet > cat\n", {}, Claim.HIERARCHY),
        ("pet,dog,pug\npet,cat,manx\n", {"levels": [0, 1, 2]}, Claim.HIERARCHY),
        ("1,pet\n11,dog\n111,pug\n", {"code": 0}, Claim.HIERARCHY),
        ("- pet\n  - dog\n    - pug\n", {"format": "outline"}, Claim.HIERARCHY),
        ('{"pet": {"dog": ["pug"]}}', {}, Claim.HIERARCHY),
        ('{"name": "pet", "children": [{"name": "dog"}]}', {}, Claim.HIERARCHY),
    ],
)
def test_what_a_file_claims(read, content, options, claim):
    assert read(content, **options).claim is claim


@pytest.mark.parametrize(
    ("library", "content", "name"),
    [
        ("obonet", "[Term]\nid: X:1\n\n[Term]\nid: X:2\nis_a: X:1\n", "terms.obo"),
        ("rdflib", "<x:b> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <x:a> .\n", "terms.ttl"),
        ("dendropy", "((a,b)c,d)e;", "tree.nwk"),
    ],
)
def test_ontologies_and_species_trees_are_hierarchies(read, library, content, name):
    pytest.importorskip(library)
    assert read(content, name).claim is Claim.HIERARCHY


def test_what_objects_claim(write):
    for source in (PAIRS, {"pug": ["dog"], "dog": ["pet"]}, PoincareRelations(write("pug\tdog\ndog\tpet\n"))):
        assert read_relations(source).claim is Claim.NOTHING
    for closure in (True, False):
        assert wordnet.relations("dog.n.01", closure=closure).claim is Claim.HIERARCHY


def test_the_first_claim_stands_in_copies_and_pickles():
    tree = read_relations({"pet": {"dog": ["pug"]}})
    bare = read_relations(PAIRS)
    assert joined(tree).claim is joined(tree, bare).claim is pickle.loads(pickle.dumps(tree)).claim is Claim.HIERARCHY
    assert joined(bare, tree).claim is Claim.NOTHING
    del tree.claim  # as in a pickle of an earlier release
    assert pickle.loads(pickle.dumps(tree)).claim is Claim.NOTHING


@pytest.mark.parametrize(
    ("kind", "claim"),
    [
        ("Graph", Claim.NETWORK),
        ("MultiGraph", Claim.NETWORK),
        ("DiGraph", Claim.NOTHING),
        ("MultiDiGraph", Claim.NOTHING),
    ],
)
def test_edge_views(networkx, kind, claim):
    graph = getattr(networkx, kind)(EDGES)
    assert read_relations(graph.edges(data=True)).weights is None
    graph = getattr(networkx, kind)([("a", "b", {"weight": 2, "cost": 5}), *EDGES[1:]])
    assert read_relations(graph).claim is claim
    views = [
        (graph.edges, None),
        (graph.edges(), None),
        (graph.edges(["a", "b"]), None),
        (graph.edges(data=True), [2, 1, 1]),
        (graph.edges(data="weight"), [2, 1, 1]),
        (graph.edges.data("cost", default=3), [5, 3, 3]),
    ]
    if graph.is_multigraph():
        views += [(graph.edges(["a", "b"], keys=True), None), (graph.edges(keys=True, data=True), [2, 1, 1])]
    for view, weights in views:
        relations = read_relations(view)
        assert (list(relations), relations.claim) == (EDGES, claim)
        assert (None if relations.weights is None else relations.weights.tolist()) == weights


def test_edge_data_that_is_no_weight(networkx):
    with pytest.raises(ValueError, match=r"edge \(1, 2\): a weight must be"):
        read_relations(networkx.Graph([(1, 2, {"colour": "red"})]).edges(data="colour"))


@pytest.mark.parametrize("name", ["graph.gml", "graph.txt"])
def test_gml_with_a_repeated_edge(networkx, read, name):
    relations = read(GML, name, weight="value")
    assert relations[:3] == [("Zoë", "Bo"), ("Zoë", "Bo"), ("Bo", "Cy")]
    assert (relations.weights[:3].tolist(), len(relations), relations.claim) == ([4, 6, 5], 6, Claim.NETWORK)


def test_gml_whose_labels_repeat(networkx, read):
    relations = read(GML.replace("Cy", "Bo").replace("[\n", "[ directed 1\n"), "graph.gml")
    assert sorted(relations) == [("1", "2"), ("2", "1"), ("2", "3")]
    assert (relations.labels, relations.claim) == ({"1": "Zoë", "2": "Bo", "3": "Bo"}, Claim.NOTHING)


@pytest.mark.parametrize("format", ["gml", "graphml"])
@pytest.mark.parametrize("kind", ["DiGraph", "MultiDiGraph"])
def test_files_that_networkx_writes(networkx, tmp_path, format, kind):
    graph = getattr(networkx, kind)([("a", "b", {"weight": 2.5}), *EDGES[1:]])
    getattr(networkx, f"write_{format}")(graph, tmp_path / f"graph.{format}")
    relations = read_relations(tmp_path / f"graph.{format}")
    assert (list(relations), relations.weights.tolist()) == (EDGES, [2.5, 1, 1])


def test_damaged_graph_files(networkx, refusal):
    assert "not valid GML" in refusal(GML[:-5], "graph.gml")
    assert "not valid GraphML" in refusal('<?xml version="1.0"?><graphml><graph>', "graph.graphml")


@pytest.mark.parametrize("delimiter", [" ", "\t", ","])
def test_neighbour_lists_need_no_option(read, delimiter):
    relations = read("1 2 3\n2 1 3\n3 1 2 4\n4 3\n".replace(" ", delimiter))
    assert sorted(map("".join, relations)) == ["12", "13", "21", "23", "31", "32", "34", "43"]


def test_lists_that_give_each_edge_once_show_the_call(write):
    file = write("1 2 3 4\n2 3 4\n3 4\n4\n")
    assert advised(file) == {"format": "adjacency"}
    assert len(read_relations(file, format="adjacency")) == 6


@pytest.mark.parametrize("header", ["user,item", "user_id,movie_id", "customerId,productId"])
def test_users_and_items(read, refusal, header):
    pairs = [("u1", "Up"), ("u1", "Toy Story"), ("u2", "Up"), ("u3", "Toy Story"), ("u3", "Heat")]
    rows = "".join(f"{user},{item}\n" for user, item in pairs)
    relations = read(f"{header}\n{rows}")
    assert (list(relations), relations.claim) == (pairs, Claim.NOTHING)
    assert list(read_relations(pairs)) == pairs

    assert "'2' is both a user and an item" in refusal(f"{header}\n1,2\n2,7\n")
    assert list(read(f"{header}\n1,2\n2,7\n", child=0, parent=1)) == [("1", "2"), ("2", "7")]


@pytest.mark.parametrize("title", ["", "Citations\n", "Citations,\n\n"])
def test_words_above_numbers_are_a_header(read, title):
    relations = read(title + "citing,cited\n1,2\n2,3\n")
    assert (list(relations), relations.claim) == ([("1", "2"), ("2", "3")], Claim.NOTHING)


@pytest.mark.parametrize(
    ("content", "weights"),
    [
        ("a b 0.5\nb c 1e-3\n", [0.5, 0.001]),
        ("a,b,1\nb,c,2\n", [1, 2]),
        ("1 2 0.5\n2 3 4\n", [0.5, 4]),
        ("source,target,weight\n1,2,3\n2,3,4\n", [3, 4]),
    ],
)
def test_weighted_edges(read, content, weights):
    relations = read(content)
    assert (relations.weights.tolist(), len(relations.nodes), relations.claim) == (weights, 3, Claim.NOTHING)


@pytest.mark.parametrize("content", ["1 2 3\n1 3 3\n2 3 1\n", "u1 i1 5\nu1 i2 3\nu2 i1 4\n"])
def test_a_third_column_that_may_be_no_weight_shows_the_call(write, content):
    assert advised(write(content)) == {"weight": 2}
    assert len(read_relations(write(content), weight=2).weights) == 3
