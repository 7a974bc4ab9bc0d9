"""Files that are easily misread. Each has its right result in misread/cases.json."""

import json
from pathlib import Path

import pytest

from gensim_hyperbolic import PoincareModel, read_relations

from .advised import advice_in, read_as_advised

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

FOLDER = Path(__file__).parent / "misread"
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8"))
LIBRARIES = {".xlsx": "openpyxl", ".parquet": "pyarrow", ".yaml": "yaml", ".ttl": "rdflib", "-ld.json": "rdflib"}


@pytest.fixture(params=CASES, ids=lambda case: case["file"])
def case(request):
    for ending, library in LIBRARIES.items():
        if request.param["file"].endswith(ending):
            pytest.importorskip(library)
    return request.param


def assert_right(case, relations, options):
    assert not case.get("must_refuse")
    if "pairs" in case:
        assert sorted(relations) == sorted(map(tuple, case["pairs"]))
    if "counts" in case:
        assert [len(relations.nodes), len(relations)] == case["counts"]
    if "weights" in case:
        assert relations.weights is case["weights"] is None
    if "lengths" in case:
        length_of = dict(zip(relations, relations.lengths, strict=True))
        assert [length_of[tuple(pair)] for pair in case["pairs"]] == case["lengths"]
    assert set(case.get("keys", ())) <= set(relations.nodes)
    assert not set(case.get("no_keys", ())) & set(relations.nodes)
    assert set(case.get("labels", ())) <= set(relations.labels.values())
    for node, ancestor in case.get("reaches", ()):
        assert ancestor in PoincareModel(relations, size=2).hierarchy.ancestors(node)
    for name in case.get("resolves", ()):
        assert PoincareModel(relations, size=2).kv.resolve(name) in relations.nodes
    if case.get("same_in_memory"):
        assert list(read_relations(json.loads((FOLDER / case["file"]).read_text()), **options)) == list(relations)


def test_it_is_right_with_its_options(case):
    if case["options"]:
        assert_right(case, read_relations(FOLDER / case["file"], **case["options"]), case["options"])
    if "also" in case and not case.get("must_refuse"):
        assert_right(case, read_relations(FOLDER / case["file"], **case["also"]), case["also"])


def test_it_is_right_or_shows_the_call_that_is(case):
    path = FOLDER / case["file"]
    if case.get("must_refuse") or case["kind"] in ("uncomputed-formula", "long-ids-float-parents"):
        for options in ({}, case.get("also", {})):
            with pytest.raises(ValueError) as caught:
                read_relations(path, **options)
            assert advice_in(str(caught.value)) is None
    elif case["unaided"] == "right":
        assert_right(case, read_relations(path), {})
    else:
        assert_right(case, read_as_advised(path), case["options"])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("one-id-two-names.json", "record 4: the id '7' stands for 'Wool' and for 'Hook'"),
        ("error-cell.xlsx", "row 4: a cell has the error #N/A"),
        ("uncomputed-formula.xlsx", "row 4: a formula has no value"),
        ("long-ids-float-parents.parquet", "float, which lost digits"),
        ("flat-list.csv", "a flat list"),
    ],
)
def test_the_error_names_the_cause(name, cause):
    pytest.importorskip(LIBRARIES.get(Path(name).suffix, "csv"))
    with pytest.raises(ValueError, match=cause):
        read_relations(FOLDER / name)
