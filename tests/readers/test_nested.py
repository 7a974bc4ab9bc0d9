"""Nested objects, from files and from memory."""

import json
import pickle
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_hyperbolic import PoincareModel, read_relations

from .advised import advised

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

BY_PATH = {("A > b", "A"), ("A > b > c", "A > b"), ("A > c", "A")}
BY_ID = {("2", "1"), ("3", "2"), ("4", "1")}
BY_NAME = {("b", "A"), ("c", "b"), ("c", "A")}
NAMED = {
    "name": "A",
    "children": [{"name": "b", "children": [{"name": "c", "size": 3}]}, {"name": "c", "children": None}],
}
PARENTS = [
    {"id": "1", "parent": None},
    {"id": "2", "parent": "1"},
    {"id": "3", "parent": "2"},
    {"id": "4", "parent": "1"},
]


@pytest.fixture(params=["memory", "a.json", "download", "a.yaml"])
def source(request, write):
    if request.param == "memory":
        return lambda document: document
    dump = pytest.importorskip("yaml").safe_dump if request.param == "a.yaml" else json.dumps
    return lambda document: write(dump(document), request.param)


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (NAMED, BY_PATH),
        ([NAMED], BY_PATH),
        ({"children": [NAMED]}, BY_PATH),
        ({"version": "2", "data": {"tree": NAMED}}, BY_PATH),
        ({"Title": "A", "Children": [{"Title": "b", "Children": ["c"]}, "c"]}, BY_PATH),
        ({"A": {"b": {"c": {}}, "c": None}}, BY_PATH),
        ({"A": {"b": {"c": 12}, "c": 1.5}}, BY_PATH),
        ({"A": [{"b": ["c"]}, "c"]}, BY_PATH),
        ([{"A": [{"b": "c"}, "c"]}], BY_PATH),
        ({"A": {"note": "x", "children": {"b": {"children": {"c": {}}}, "c": {"note": "y"}}}}, BY_PATH),
        ({"id": "1", "children": [{"id": "2", "children": [{"id": "3"}]}, {"id": "4"}]}, BY_ID),
        ([{"id": "3"}, {"id": "1", "child_ids": ["2", "4"]}, {"id": "2", "child_ids": ["3"]}], BY_ID),
        (PARENTS, BY_ID),
        ({"meta": {"n": 4}, "tags": [{"a": "b"}], "rows": PARENTS}, BY_ID),
        ({one["id"]: {"name": "x", "parent_id": one["parent"]} for one in PARENTS}, BY_ID),
        (
            {
                "1": {"name": "A", "children": ["2"]},
                "2": {"name": "b", "children": ["3"]},
                "4": {"name": "c", "parents": ["1"]},
            },
            BY_ID,
        ),
        ([{"name": "A", "children": ["b", "c"]}, {"name": "b", "children": ["c"]}], BY_NAME),
        (
            {"nodes": [{"id": "A"}, {"id": "b"}], "links": [{"source": a, "target": b} for a, b in sorted(BY_NAME)]},
            BY_NAME,
        ),
        (
            {"Books": {"Children": ["x"], "Parents": {}}},
            {("Books > Children", "Books"), ("Books > Parents", "Books"), ("Books > Children > x", "Books > Children")},
        ),
    ],
)
def test_plain_shapes(source, document, expected):
    assert set(read_relations(source(document))) == expected


def test_a_no_break_space_is_a_space_in_every_path(source):
    assert list(read_relations(source({"A\xa0a": {"b": {}}}))) == [("A a > b", "A a")]


def test_a_category_may_be_called_children(source):
    relations = read_relations(source({"books": {"children": ["tales"]}, "toys": {"dolls": ["rag"]}}))
    assert {("books > children > tales", "books > children"), ("toys > dolls > rag", "toys > dolls")} < set(relations)


def test_fields_of_other_names(source):
    document = {"ref": "1", "de": "A", "sub": [{"ref": "2", "de": "b", "km": 2, "definition": "Bee."}]}
    assert advised(source(document)) in [{"children": "sub", "child": key} for key in ("ref", "de")]
    relations = read_relations(source(document), children="sub", child="ref", label="de", length="km")
    assert (list(relations), relations.labels) == ([("2", "1")], {"1": "A", "2": "b"})
    assert (relations.lengths.tolist(), relations.definitions) == ([2], {"2": "Bee."})


def test_ids_that_are_not_unique(source):
    document = {"id": "1", "name": "A", "children": [{"id": "1", "name": "b"}]}
    with pytest.raises(ValueError, match=r"'1' stands for 'A' and for 'b'.*make paths the keys"):
        read_relations(source(document))
    assert list(read_relations(source(document), child="")) == [("A > b", "A")]


@pytest.mark.parametrize(
    ("document", "options", "message"),
    [
        (NAMED, {"label": "de"}, "no id or name"),
        (NAMED, {"length": "km"}, "no record has such a field"),
        (NAMED, {"sheet": 0}, "does not apply"),
        ({"name": "A", "children": [{"size": 3}]}, {}, "no id or name"),
        ({"old": [NAMED], "new": [NAMED]}, {}, "several lists of records"),
        (NAMED, {"format": "obographs"}, "not OBO Graphs"),
    ],
)
def test_refusals(source, document, options, message):
    with pytest.raises(ValueError, match=message):
        read_relations(source(document), **options)


def test_text_beside_names_may_be_a_note(source):
    document = source({"A": {"note": "x", "b": {"note": "y"}}})
    with pytest.raises(ValueError, match="the text beside 'note' may be its child, or a note"):
        read_relations(document)
    assert ("A > note > x", "A > note") in read_relations(document, format="outline")


def test_lists_of_names_hold_parents_in_files_and_in_memory(source):
    pairs = [("b", "A"), ("c", "A"), ("c", "b"), ("d", "b")]
    assert list(read_relations(source({"b": ["A"], "c": ["A", "b"], "d": "b"}))) == pairs
    assert set(read_relations(source({"pug": "dog", "dog": "pet", "pet": None}))) == {("pug", "dog"), ("dog", "pet")}


def test_lists_that_seem_to_hold_children(source):
    tools = source({"saws": ["fretsaw", "hacksaw"], "drills": ["auger", "brace"]})
    assert advised(tools) == {"format": "adjacency"}
    assert ("auger", "drills") in read_relations(tools, format="adjacency")
    assert ("drills", "auger") in read_relations(tools, format="parents")
    with pytest.warns(UserWarning, match="turn"):
        assert PoincareModel(tools, size=2).hierarchy.parents("auger") == ["drills"]

    shop = source({"Toys": ["Dolls", "Kites", "Tops", "Other"], "Books": ["Other", "Maps", "Tales"]})
    assert advised(shop) == {"format": "outline"}
    assert ("Books > Other", "Books") in read_relations(shop, format="outline")


def test_a_file_must_show_that_its_lists_hold_parents(refusal):
    assert "format='parents'" in refusal('{"saws": ["fretsaw", "hacksaw"]}', "a.json")


@pytest.mark.parametrize("is_record", [False, True])
def test_an_object_that_holds_itself(is_record):
    loop = {"name": "A"} if is_record else {}
    loop["children" if is_record else "A"] = [loop]
    with pytest.raises(ValueError, match="at most 200 names"):
        read_relations(loop)


def test_obographs(source):
    def iri(name):
        return f"http://purl.obolibrary.org/obo/X_{name}"

    def values(**given):
        return [{"pred": f"http://example.org/terms#{name}", "val": value} for name, value in given.items()]

    meta = {
        "definition": {"val": "Bee."},
        "synonyms": [{"val": "bee"}],
        "basicPropertyValues": values(hasAlternativeId="X:7"),
    }
    nodes = [
        {"id": iri(2), "lbl": "b", "type": "CLASS", "meta": meta},
        {"id": iri(7), "meta": {"deprecated": True, "basicPropertyValues": values(IAO_0100001="X:2")}},
        {"id": iri("p"), "lbl": "part of", "type": "PROPERTY"},
    ]
    edges = [
        {"sub": iri(a), "pred": kind, "obj": iri(b)}
        for a, kind, b in [(2, "is_a", 1), (3, "is_a", 7), (5, iri("p"), 1), (6, "is_a", 1)]
    ]
    edges[-1]["meta"] = {"basicPropertyValues": values(gci_relation="part_of")}
    axioms = [{"definedClassId": iri(key), "genusIds": [iri(1)]} for key in (3, 4)]
    document = source({"graphs": [{"nodes": nodes, "edges": edges, "logicalDefinitionAxioms": axioms}]})
    relations = read_relations(document)
    assert list(relations) == [(iri(2), iri(1)), (iri(3), iri(2)), (iri(4), iri(1))]
    assert (relations.labels, relations.synonyms, relations.definitions) == tuple(
        {iri(2): text} for text in ("b", ("bee",), "Bee.")
    )
    assert (relations.alt_ids, relations.replacements) == ({iri(2): ("X:7",)}, {iri(7): (iri(2),)})
    assert list(read_relations(document, relations="part_of")) == [(iri(5), iri(1))]
    assert pickle.loads(pickle.dumps(relations)).synonyms == relations.synonyms


WORDS = st.sampled_from(
    ["id", "name", "children", "parent", "child", "graphs", "nodes", "edges", "columns", "data", "0", "a", ""]
)
DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=15,
)
OPTIONS = [
    {},
    {},
    {"children": "a"},
    {"code": 0},
    {"path": "name"},
    {"levels": [0, 1]},
    {"format": "adjacency"},
    {"format": "outline"},
]


@settings(max_examples=600)
@given(DOCUMENTS, st.sampled_from(OPTIONS))
def test_any_document_gives_pairs_or_a_message(tmp_path_factory, document, options):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps([document] if not isinstance(document, list | dict) else document))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            relations = read_relations(path, **options)
    except ValueError as error:
        assert str(error).startswith(str(path)) or "does not apply" in str(error)
    else:
        assert relations and all(isinstance(key, str) and key for key in relations.nodes)
