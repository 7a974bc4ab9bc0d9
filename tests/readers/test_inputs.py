"""Small files as users save them."""

from pathlib import Path

import pytest

from gensim_hyperbolic.core.graph import build_graph
from gensim_hyperbolic.readers import read_relations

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
    with pytest.warns(UserWarning, match=r"row 1.*links to nothing else.*header=True \(--header\)"):
        assert list(read_relations(INPUTS / "unknown-header.csv")) == [("narrow", "wide"), *PAIRS]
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
