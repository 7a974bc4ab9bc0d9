import subprocess
import sys

import numpy as np
import pytest

from gensim_hyperbolic.readers import read_relations

from .advised import advised

PAIRS = [("pug", "dog"), ("dog", "pet")]


@pytest.mark.parametrize(
    "source",
    [
        PAIRS,
        (list(pair) for pair in PAIRS),
        np.array(PAIRS),
        np.array(PAIRS, dtype=[("child", "U3"), ("parent", "U3")]),
        dict(PAIRS),
        {"pug": ("dog",), "dog": {"pet"}, "pet": None, "rock": []},
    ],
)
def test_plain_sources(source):
    relations = read_relations(source)
    assert list(relations) == PAIRS
    assert read_relations(relations) is relations


def test_keys_keep_their_type():
    assert [type(key) for key in read_relations(np.array([[1, 0]])).nodes] == [int, int]
    assert list(read_relations({(1, 2): (1,), (1,): [()], b"a": b"bc"})) == [((1, 2), (1,)), ((1,), ()), (b"a", b"bc")]


@pytest.mark.parametrize("source", [[("a", "b", "c")], ["a", "b", "c"], "ab", 3, np.zeros((2, 3))])
def test_what_is_not_pairs(source):
    with pytest.raises(ValueError):
        read_relations(source)


@pytest.mark.parametrize("option", [{"format": "newick"}, {"encoding": "cp1252"}, {"sheet": 0}])
def test_options_that_do_not_apply(option):
    with pytest.raises(ValueError, match="does not apply to"):
        read_relations(PAIRS, **option)


@pytest.mark.parametrize("container", [list, tuple, iter, np.array])
def test_rows_take_the_options_of_a_table(container):
    paths = [["Toys", "Kites", "Box kites"], ["Home", "Pots", "Woks"], ["Home", "Pots", "Pans"]]
    assert len(read_relations(container(paths), levels=[0, 1, 2])) == 5
    assert list(read_relations(container(PAIRS), parent=0)) == [pair[::-1] for pair in PAIRS]


def test_rows_that_are_no_pairs():
    assert read_relations([("a", "b", 0.5), ("b", "c", 2)]).weights.tolist() == [0.5, 2]
    assert read_relations([("pug", "dog", 9), ("pug", "pet", 4)]).weights.tolist() == [9, 4]
    assert advised([["Home", "Pots", "Woks"], ["Home", "Pots", "Pans"]]) == {"levels": [0, 1, 2]}
    assert advised(["Home > Pots", "Home > Pots > Woks"]) == {"path": 0, "separator": ">"}


def test_paths_of_many_lengths():
    assert len(read_relations([["A"], ["A", "b", "c"], ["A", None], ["A", "d"]], levels=range(3))) == 3


def test_optional_libraries_are_not_imported():
    code = "import sys, gensim_hyperbolic.readers as r; r.read_relations([(1, 2)]); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "networkx", "rdflib", "obonet", "dendropy"} & set(modules)


class TestDataFrame:
    @pytest.fixture
    def frame(self):
        return pytest.importorskip("pandas").DataFrame

    @pytest.mark.parametrize("columns", [["id", "pa"], None, ["child", "parent"]])
    def test_two_columns(self, frame, columns):
        assert list(read_relations(frame(PAIRS, columns=columns))) == PAIRS
        assert list(read_relations(frame(PAIRS, columns=columns), child=1)) == [pair[::-1] for pair in PAIRS]

    def test_roots_labels_and_weights(self, frame):
        columns = {"Parent": [None, 1, 1], "id": [1, 2, 3], "name": ["a", "b", None], "weight": [None, 2, 0.5]}
        relations = read_relations(frame(columns, index=[9, 9, 4]), weight="weight")
        assert repr(list(relations)) == "[(2, 1), (3, 1)]"
        assert (relations.labels, relations.weights.tolist()) == ({1: "a", 2: "b"}, [2, 0.5])
        assert relations.dropped == {"rows with an empty parent (roots)": 1}

    def test_a_named_index_comes_first(self, frame):
        indexed = frame(PAIRS, columns=["item", "group"]).set_index("item")
        assert list(read_relations(indexed)) == list(read_relations(indexed, child=0, parent=1)) == PAIRS
        assert list(read_relations(indexed["group"])) == PAIRS
        assert list(read_relations(frame(PAIRS, columns=["x", "y"]).set_index(["x", "y"]))) == PAIRS

    @pytest.mark.parametrize(("ids", "parents"), [([1, 2, 3], [None, "1", "2"]), (["1", "2", "3"], [None, 1, 2])])
    def test_parents_take_the_type_of_the_ids(self, frame, ids, parents):
        relations = read_relations(frame({"id": ids, "parent": parents}))
        assert list(relations) == [(ids[1], ids[0]), (ids[2], ids[1])]

    @pytest.mark.parametrize(("first", "dtype"), [(2**60 + 1, "float64"), (2**24 + 1, "float32")])
    def test_floats_that_lost_digits(self, frame, first, dtype):
        ids = [first, first + 2, first + 4]
        with pytest.raises(ValueError, match=r"row 2: .*lost digits"):
            read_relations(frame({"id": ids, "parent": np.array([np.nan, *ids[:2]], dtype)}))

    @pytest.mark.parametrize(
        ("columns", "message"),
        [
            ({"a": [1], "b": [2], "c": [3]}, "0 'a', 1 'b', 2 'c'.*child="),
            ({}, "not a table of two columns"),
            ({"a": [1, None], "b": [2, 3]}, "the DataFrame, row 2: the child of 3 is empty"),
            ({"a": [1], "b": [2], "weight": [-1]}, "row 1: a weight must be"),
        ],
    )
    def test_refusals(self, frame, columns, message):
        with pytest.raises(ValueError, match=message):
            read_relations(frame(columns))


class TestNetworkx:
    @pytest.fixture
    def networkx(self):
        return pytest.importorskip("networkx")

    @pytest.mark.parametrize("kind", ["DiGraph", "MultiDiGraph"])
    def test_attributes(self, networkx, kind):
        graph = getattr(networkx, kind)()
        graph.add_edges_from([("pug", "dog", {"weight": 2, "cost": 5}), ("dog", "pet")])
        graph.add_nodes_from([("pug", {"label": "Pug", "de": "Mops"}), "rock"])
        relations, chosen = read_relations(graph), read_relations(graph, weight="cost", label="de")
        assert (list(relations), relations.weights.tolist(), relations.labels) == (PAIRS, [2, 1], {"pug": "Pug"})
        assert (chosen.weights.tolist(), chosen.labels) == ([5, 1], {"pug": "Mops"})
        assert relations.dropped == {"nodes without edges": 1}
        assert read_relations(graph, weight="").weights is None
        with pytest.raises(ValueError, match="no such attribute"):
            read_relations(graph, weight="mass")

    def test_an_undirected_edge_goes_both_ways(self, networkx):
        relations = read_relations(networkx.Graph([(1, 2)]))
        assert (list(relations), relations.weights) == ([(1, 2), (2, 1)], None)
