"""Graphs whose edges are of several relations, and obonet's."""

import io

import pytest

from gensim_hyperbolic import read_relations
from gensim_hyperbolic.core.kinds import Claim

networkx = pytest.importorskip("networkx")
pytestmark = pytest.mark.filterwarnings("error::UserWarning")

OBO = """ontology: z

[Term]
id: Z:1
name: tool\\, any

[Term]
id: Z:2
name: saw ! a comment
def: "It cuts." []
synonym: "blade" EXACT []
alt_id: Z:20
is_a: Z:1

[Term]
id: Z:3
is_a: Z:1
relationship: BFO:50 Z:1
relationship: BFO:50 Z:2

[Term]
id: Z:4
intersection_of: Z:20
intersection_of: BFO:50 Z:3

[Term]
id: Z:5
is_a: Z:20

[Typedef]
id: BFO:50
name: part of
"""
TYPED = [("b", "a", "is_a"), ("c", "a", "is_a"), ("c", "b", "part_of")]


def obonet_graph(content=OBO, **options):
    return pytest.importorskip("obonet").read_obo(io.StringIO(content), **options)


@pytest.mark.parametrize("options", [{}, {"relations": "part_of"}, {"relations": ["is_a", "BFO:50"]}], ids=str)
@pytest.mark.parametrize("change", [networkx.MultiDiGraph, networkx.DiGraph, networkx.reverse])
def test_an_obonet_graph_gives_what_its_file_gives(read, change, options):
    from_graph = read_relations(change(obonet_graph()), **options)
    from_file = read(OBO, format="obo", **options)
    assert sorted(from_graph) == sorted(from_file)
    for name in ("labels", "synonyms", "definitions", "alt_ids", "dropped"):
        assert getattr(from_graph, name) == getattr(from_file, name)
    assert from_graph.claim is Claim.HIERARCHY


def test_edits_to_an_obonet_graph_count():
    graph = obonet_graph().subgraph(["Z:1", "Z:2", "Z:3"]).copy()
    graph.remove_edge("Z:3", "Z:1", "is_a")
    graph.add_edge("Z:3", "Z:2", "is_a", weight=3)
    relations = read_relations(networkx.relabel_nodes(graph, {"Z:1": 1}))
    assert dict(zip(relations, relations.weights, strict=True)) == {("Z:2", 1): 1, ("Z:3", "Z:2"): 3}


def test_qualifiers_count_if_obonet_kept_them():
    content = OBO.replace("is_a: Z:20", 'is_a: Z:1 {gci_relation="part_of", gci_filler="Z:3"}')
    relations = read_relations(obonet_graph(content, include_clauses=True))
    assert "Z:5" not in relations.nodes
    assert relations.dropped["links that their qualifiers limit"] == 1


def with_attribute(name, is_a="is_a"):
    return networkx.DiGraph([(child, parent, {name: kind.replace("is_a", is_a)}) for child, parent, kind in TYPED])


@pytest.mark.parametrize(
    "source",
    [
        networkx.MultiDiGraph([(*edge, {}) for edge in TYPED]),
        networkx.MultiDiGraph([(*edge, {}) for edge in TYPED]).edges,
        with_attribute("relation"),
        with_attribute("type", "IS-A").edges(data=True),
        with_attribute("predicate", "http://www.w3.org/2000/01/rdf-schema#subClassOf"),
    ],
)
def test_only_is_a_edges_are_read_by_default(source):
    relations = read_relations(source)
    assert list(relations) == [("b", "a"), ("c", "a")]
    assert relations.dropped == {"links of other relations": 1}
    assert list(read_relations(source, relations="part of")) == [("c", "b")]
    assert len(read_relations(source, relations=["is_a", "part_of"])) == 3
    with pytest.raises(ValueError, match=r"asks for 'has_part'.*'part_of'"):
        read_relations(source, relations="has_part")


@pytest.mark.parametrize("format", ["gml", "graphml"])
def test_typed_edges_in_a_file(tmp_path, format):
    path = tmp_path / f"a.{format}"
    getattr(networkx, f"write_{format}")(with_attribute("label"), path)
    assert list(read_relations(path)) == [("b", "a"), ("c", "a")]
    assert list(read_relations(path, relations="part_of")) == [("c", "b")]


def test_a_graph_without_is_a_keeps_all_its_edges():
    assert len(read_relations(with_attribute("type", "friend"))) == 3


def test_the_attribute_length_gives_lengths():
    graph = networkx.DiGraph([("b", "a", {"length": 2.5}), ("c", "a"), ("d", "a", {"length": float("nan")})])
    for source in (graph, graph.edges(data=True)):
        assert repr(read_relations(source).lengths.tolist()) == "[2.5, nan, nan]"
    assert read_relations(graph, length="").lengths is None
