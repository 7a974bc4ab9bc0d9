"""Small files as users save them."""

from pathlib import Path

import pytest

from gensim_hyperbolic.core.graph import build_graph
from gensim_hyperbolic.readers import read_relations

from .advised import advised

pytestmark = pytest.mark.filterwarnings("error")

INPUTS = Path(__file__).parent / "inputs"
PAIRS = [("poodle", "dog"), ("dog", "mammal"), ("sea lion", "mammal"), ("élan", "mammal")]


@pytest.mark.parametrize(
    ("name", "dropped"),
    [
        ("clean.tsv", {}),
        ("blank-lines.tsv", {}),
        ("spreadsheet.csv", {"header rows": 1}),
        ("title-rows.csv", {"header rows": 1, "title rows": 2}),
        ("padded.csv", {"header rows": 1}),
        ("parent-first.csv", {"header rows": 1}),
        ("root-row.csv", {"header rows": 1, "rows with an empty parent (roots)": 1}),
    ],
)
def test_the_four_pairs(name, dropped):
    relations = read_relations(INPUTS / name)
    assert list(relations) == PAIRS
    assert len(relations.nodes) == 5
    assert (relations.dropped, relations.weights, relations.labels) == (dropped, None, {})


def test_weights():
    relations = read_relations(INPUTS / "weights.csv")
    assert list(relations) == PAIRS
    assert relations.weights.tolist() == [1, 2, 0.5, 1]


def test_repeats_and_self_pairs_are_kept():
    assert list(read_relations(INPUTS / "repeats.tsv")) == [*PAIRS, *PAIRS[:2], ("dog", "dog")]


def test_paths():
    relations = read_relations(INPUTS / "paths.txt")
    assert sorted((relations.labels[child], relations.labels[parent]) for child, parent in relations) == sorted(PAIRS)
    assert len(relations.nodes) == 5


def test_equal_names_on_different_paths_stay_apart():
    assert list(read_relations(INPUTS / "same-name-paths.txt")) == [
        ("Shoes > Other", "Shoes"),
        ("Bags > Other", "Bags"),
    ]


def test_keys_stay_text():
    relations = read_relations(INPUTS / "look-like-numbers.csv")
    assert [child for child, _ in relations] == ["01", "1", "1.0", "NA", "null"]


def test_unknown_header():
    assert advised(INPUTS / "unknown-header.csv") == {"header": True}
    assert list(read_relations(INPUTS / "unknown-header.csv", header=True)) == PAIRS
    assert len(read_relations(INPUTS / "unknown-header.csv", header=False)) == 5


def test_cycle():
    relations = read_relations(INPUTS / "cycle.tsv")
    assert {("cat", "feline"), ("feline", "cat")} < set(relations)
    assert build_graph(relations).on_cycle.sum() == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("inch-mark.tsv", "line 1: .*quote mark"),
        ("which-columns.csv", r"'a', 1 'b', 2 'c'.*child= \(--child\) and parent= \(--parent\)"),
        ("short-row.tsv", "line 3: expected 2 cells"),
        ("windows-1252.tsv", r"line 4: .*encoding= \(--encoding\)"),
        ("empty.tsv", "no relations in the file"),
    ],
)
def test_errors(name, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        read_relations(INPUTS / name)


def test_the_options_that_errors_name():
    assert list(read_relations(INPUTS / "windows-1252.tsv", encoding="cp1252")) == PAIRS
    assert list(read_relations(INPUTS / "which-columns.csv", child="b", parent="c")) == PAIRS
    assert list(read_relations(INPUTS / "which-columns.csv", child=1, parent="2", header=True)) == PAIRS


def pairs(text):
    return {tuple(pair.split("<")) for pair in text.split("|")}


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("levels.csv", {"levels": [0, 1, 2]}, "Pots, Pans<Home|Woks<Pots, Pans|Other<Toys"),
        (
            "three-levels.csv",
            {"levels": [0, 1, 2]},
            "Kitchen<Home|Garden<Home|Pans<Kitchen|Knives<Kitchen|Hoses<Garden",
        ),
        ("path-column.csv", {"path": "path", "separator": "/"}, "b<a|c<b"),
        (
            "lineage.tsv",
            {"child": 0, "path": 1, "separator": ";"},
            "G1<c__Bb|G2<c__Bb|G3<c__Dd|c__Bb<p__Aa|c__Dd<p__Dd|p__Aa<d__Bac|p__Dd<d__Bac",
        ),
        ("code-list.csv", {"code": "Code"}, "Fruit<Food|Apple<Fruit"),
        ("code-list-no-header.csv", {"code": 0}, "Farming<Farming|Grain<Farming|Fruit<Farming"),
        ("tree-numbers.txt", {"code": 1, "label": 0}, "Limb<Body|Foot<Limb|Foot<Body"),
        ("outline.md", {"format": "outline"}, "Dogs<Animals|Cats<Animals|Pugs<Dogs"),
    ],
)
def test_other_shapes_are_read_on_request_and_otherwise_show_the_call(name, options, expected):
    relations = read_relations(INPUTS / name, **options)
    named = [tuple(relations.labels.get(key, key) for key in pair) for pair in relations]
    assert (set(named), len(named)) == (pairs(expected), len(pairs(expected)))
    assert list(read_relations(INPUTS / name, **advised(INPUTS / name))) == list(relations)


@pytest.mark.parametrize(
    ("name", "expected", "labels"),
    [
        ("unique-id.tsv", "2<1|3<2", "Apple Food Fruit"),
        ("node-name.csv", "2<1|3<1", "a b d"),
        ("float-parents.csv", "2<1|3<2", "Home Kitchen Pans"),
        ("long-cells.csv", "b<a|c<b", None),
        ("alt-id.obo", "X:2<X:1|X:3<X:2", ""),
        ("defined-classes.obo", "X:2<X:1|X:3<X:2|X:4<X:1", ""),
        ("defined-classes.ttl", "Soup<Dish|FishSoup<Soup", ""),
    ],
)
def test_plain_files(name, expected, labels):
    pytest.importorskip({".ttl": "rdflib"}.get(Path(name).suffix, "csv"))
    relations = read_relations(INPUTS / name)
    assert {tuple(key.removeprefix("http://example.org/") for key in pair) for pair in relations} == pairs(expected)
    assert labels in (None, " ".join(sorted(relations.labels.values())))


def test_a_root_marker():
    assert list(read_relations(INPUTS / "parent-zero.csv")) == [("3", "1"), ("4", "2")]
    assert list(read_relations(INPUTS / "parent-zero.csv", missing=0)) == [("3", "1"), ("4", "2")]
    assert len(read_relations(INPUTS / "parent-zero.csv", missing="")) == 4


def test_a_mark_under_the_header():
    path = INPUTS / "marks-under-header.csv"
    with pytest.raises(ValueError, match="line 2: this starts like a comment"):
        read_relations(path)
    assert [child for child, _ in read_relations(path, comments=False)] == ["% fat", "#1 size", "salt"]
    assert list(read_relations(path, comments=True)) == [("salt", "nutrient")]


def test_support_values():
    assert read_relations(INPUTS / "support-values.nwk")[:2] == [("node@1", "root"), ("a", "node@1")]
