"""Public files, which belong to their publishers and so lie outside the repository."""

import functools
from pathlib import Path

import pytest

from gensim_hyperbolic.core.graph import build_graph
from gensim_hyperbolic.readers import read_relations

from .advised import advised

DATA = Path(__file__).parents[3] / "shared" / "data"
pytestmark = [
    pytest.mark.skipif(not DATA.is_dir(), reason="the public files in ../shared/data are absent"),
    pytest.mark.filterwarnings("error::UserWarning"),
]
LIBRARIES = {
    ".owl": "rdflib",
    ".ttl": "rdflib",
    ".xlsx": "openpyxl",
    ".gml": "networkx",
}


@functools.cache
def read(name, **options):
    pytest.importorskip(LIBRARIES.get(Path(name).suffix, "csv"))
    return read_relations(DATA / name, **options)


@pytest.mark.parametrize(
    ("name", "nodes", "pairs", "closure", "labels"),
    [
        ("mammal_closure.tsv", 1181, 6541, None, 0),
        ("wordnet_mammal_hypernyms.tsv", 1182, 6542, 6542, 0),
        ("so.obo", 2404, 2509, 15052, 2404),
        ("pato.obo", 1887, 2227, 10546, 1887),
        ("pato-simple.owl", 1887, 2227, 10546, 1887),
        ("physh_skos_compat.ttl", 3925, 4422, None, 3925),
        ("taxonomy-with-ids.en-US.txt", 5595, 5574, 17312, 5595),
        ("ons_sic.csv", 1188, 1187, 4428, 1188),
        ("gold_food.taxo", 1556, 1587, 4786, 0),
        ("APG_Angiosperms.newick", 2767, 2766, None, 2),
        ("pythonidae.mle.newick", 64, 63, None, 0),
        ("iab_content_3.1.tsv", 699, 667, None, 699),
        ("schemaorg_properties.csv", 193, 154, None, 191),
        ("northwind-employees.csv", 9, 8, None, 9),
        ("flare.json", 252, 251, None, 252),
        ("audioset_ontology.json", 632, 670, None, 632),
        ("obographs_nucleus.json", 10, 11, None, 10),
    ],
)
def test_hierarchies(name, nodes, pairs, closure, labels):
    relations = read(name)
    graph = build_graph(relations)
    assert (len(relations.nodes), len(graph.given.targets), len(relations.labels)) == (nodes, pairs, labels)
    assert closure in (None, len(graph.ancestors.targets))


@pytest.mark.parametrize(
    ("name", "nodes", "rows"),
    [
        ("CA-GrQc.txt", 5242, 2 * 14484 + 12),
        ("CA-HepPh.txt", 12008, 2 * 118489 + 32),
        ("inf-power.edges", 4941, 6594),
        ("bio-diseasome.edges", 516, 1188),
        ("cora_edgelist.txt", 2708, 5429),
        ("enron_relations.csv", 182, 108927),
        ("football.gml", 115, 2 * 613),
        ("blogcatalog_adjlist.txt", 10312, 2 * 333983),
    ],
)
def test_networks(name, nodes, rows):
    relations = read(name)
    assert (len(relations.nodes), len(relations)) == (nodes, rows)


def test_obo_and_owl_give_the_same_graph():
    def term(iri):
        return iri.rpartition("/")[2].replace("_", ":")

    obo, owl = read("pato.obo"), read("pato-simple.owl")
    assert {(term(child), term(parent)) for child, parent in owl} == set(obo)
    assert {term(key): label for key, label in owl.labels.items()} == obo.labels


def test_part_of_on_request():
    assert len(read("so.obo", relations=("is_a", "part_of"))) == 2509 + 185


def test_columns_chosen_outright():
    assert list(read("gold_food.taxo", child=1, parent=2)) == list(read("gold_food.taxo"))
    sic = read("ons_sic.csv", child="code", parent="parent", label="label")
    assert ("01", "A") in sic and sic.labels["total"] == "Total"


@pytest.mark.parametrize(
    ("name", "options", "nodes", "pairs", "labels"),
    [
        ("cofog_english.csv", {"code": "Code"}, 188, 178, 188),
        ("naics_2022.xlsx", {"code": "2022 NAICS US   Code"}, 2125, 2105, 2125),
        ("qiime_taxonomy.tsv", {"child": "Feature ID", "path": "Taxon", "separator": ";"}, 1103, 1100, 333),
        ("ReactomePathwaysRelation.txt", {"parent": 0}, 23621, 23796, 0),
        ("rcv1.taxonomy", {"format": "adjacency"}, 104, 103, 0),
    ],
)
def test_files_that_need_options_show_them(name, options, nodes, pairs, labels):
    relations = read(name, **options)
    assert (len(relations.nodes), len(relations), len(relations.labels)) == (nodes, pairs, labels)
    assert advised(DATA / name) == options


def test_levels_of_which_each_row_fills_one():
    path = DATA / "soc_structure_2018.csv"
    relations = read_relations(path, **advised(path, encoding="cp1252"))
    assert (len(relations.nodes), len(relations)) == (1447, 1424)
    assert relations.labels["11-0000 > 11-1000"] == "Top Executives"


def test_sets_of_terms_are_no_paths():
    assert advised(DATA / "patients.tsv") is None


def test_positions_find_the_headers_of_other_shapes():
    assert list(read("naics_2022.xlsx", code=1)) == list(read("naics_2022.xlsx", code="2022 NAICS US Code"))
    assert ("311", "31-33") in read("naics_2022.xlsx", code=1)
    assert len(read("qiime_taxonomy.tsv", child=0, path=1, separator=";")) == 1100


def test_obo_and_owl_give_the_same_texts():
    obo, owl = read("pato.obo"), read("pato-simple.owl")
    for name in ("synonyms", "alt_ids"):
        from_owl = {key.rpartition("/")[2].replace("_", ":"): set(texts) for key, texts in getattr(owl, name).items()}
        assert from_owl == {key: set(texts) for key, texts in getattr(obo, name).items()} != {}
    purl = "http://purl.obolibrary.org/obo/"
    assert obo.replacements["PATO:0002419"] == ("PATO:0002418",)
    assert owl.replacements[f"{purl}PATO_0002419"] == (f"{purl}PATO_0002418",)
    assert obo.definitions["PATO:0000014"] == owl.definitions[f"{purl}PATO_0000014"]


def test_branch_lengths():
    assert (read("pythonidae.mle.newick").lengths > 0).sum() == 63
