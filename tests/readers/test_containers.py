"""Every table shape on every table container, and what each container adds."""

import json

import pytest

from gensim_hyperbolic import read_relations
from gensim_hyperbolic.readers import text
from gensim_hyperbolic.readers.containers import documents, frames

from .advised import advised

pandas = pytest.importorskip("pandas")
pytestmark = pytest.mark.filterwarnings("error::UserWarning")

HEADER = ["id", "parent", "name", "Tier 1", "Tier 2", "Tier 3", "path", "kids", "km"]
ROWS = [
    ["1", None, "Home", "Home", None, None, "Home", "1.1|1.10", 0],
    ["1.1", "1", "Pots, Pans", "Home", "Pots, Pans", None, "Home/Pots, Pans", "1.1.1", 2],
    ["1.1.1", "1.1", "Woks", None, None, "Woks", "Home/Pots, Pans/Woks", None, 0.5],
    ["1.10", "1", "No", "Home", "No", None, "Home/No", None, 3],
]
PAIRS = [("1.1", "1"), ("1.1.1", "1.1"), ("1.10", "1")]
WRITERS = {
    "a.csv": lambda frame, path: frame.to_csv(path, index=False),
    "a.tsv.gz": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "a.xlsx": lambda frame, path: frame.to_excel(str(path), index=False, startrow=1),
    "a.ods": lambda frame, path: frame.to_excel(str(path), index=False),
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "records.json": lambda frame, path: frame.to_json(path, orient="records"),
    "columns.json": lambda frame, path: frame.to_json(path),
    "index.json": lambda frame, path: frame.to_json(path, orient="index"),
    "table.json": lambda frame, path: frame.to_json(path, orient="table", index=False),
    "split.json": lambda frame, path: frame.to_json(path, orient="split"),
    "a.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "a.yaml": lambda frame, path: path.write_text(
        pytest.importorskip("yaml").safe_dump(json.loads(frame.to_json(orient="records")), sort_keys=False)
    ),
}
NEEDED = {"a.xlsx": ("openpyxl", "openpyxl"), "a.ods": ("odf", "python_calamine"), "a.parquet": ("pyarrow",)}


def needs(name):
    if name == "a.ods":
        pytest.importorskip("pandas", "2.2", "older ones write text into a cell's number, which is no valid ODS")
    for library in NEEDED.get(name, ()):
        pytest.importorskip(library)


@pytest.fixture(params=[*WRITERS, "frame", "records", "columns"])
def container(request, tmp_path):
    def contained(header, rows):
        frame = pandas.DataFrame(rows, columns=header)
        if request.param not in WRITERS:
            return frame if request.param == "frame" else frame.to_dict(request.param.replace("columns", "list"))
        needs(request.param)
        WRITERS[request.param](frame, tmp_path / request.param)
        return tmp_path / request.param

    return contained


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"code": "id"},
        {"child": "id", "levels": ["tier 1", "tier 2", 5]},
        {"child": "id", "path": "path", "separator": "/"},
        {"children": "kids", "separator": "|"},
    ],
    ids=str,
)
def test_every_shape(container, options):
    relations = read_relations(container(HEADER, ROWS), length="km", weight="km", **options)
    assert sorted(zip(relations, relations.lengths, relations.weights, strict=True)) == [
        (pair, number, number) for pair, number in zip(PAIRS, (2, 0.5, 3), strict=True)
    ]
    assert relations.labels == {"1": "Home", "1.1": "Pots, Pans", "1.1.1": "Woks", "1.10": "No"}


def test_a_code_list_is_never_read_as_links_in_silence(container):
    source = container(["Code", "Description"], [["01", "Food"], ["01.1", "Fruit"], ["01.1.1", "Apple"]])
    assert advised(source) == {"code": "Code"}


def test_whole_numbers_are_ids(container):
    relations = read_relations(container(["id", "parent_id"], [[1, None], [2, 1], [3, 2]]))
    assert [tuple(map(str, pair)) for pair in relations] == [("2", "1"), ("3", "2")]


@pytest.mark.parametrize("name", ["frame", "a.parquet"])
@pytest.mark.parametrize("ids", [[1, 2, 3], [1, 2, 7]])
def test_an_index_holds_the_ids(name, ids, tmp_path):
    needs(name)
    source = pandas.DataFrame({"id": ids, "name": ["a", "b", "c"], "parent": [None, 1, 2]}).set_index("id")
    if name != "frame":
        source.to_parquet(source := tmp_path / name)
    relations = read_relations(source)
    assert [tuple(map(int, pair)) for pair in relations] == [(2, 1), (ids[2], 2)]
    assert sorted(relations.labels.values()) == ["a", "b", "c"]


def test_an_index_that_only_counts_rows_is_no_column():
    frame = pandas.DataFrame({"animal": [7, 8], "parent": [1, 0]})
    for one in (frame, frame.rename_axis("row"), frame.set_axis(["x", "y"])):
        assert list(read_relations(one, missing="")) == [(7, 1), (8, 0)]
    assert list(read_relations(pandas.DataFrame({"parent": [None, "a"]}, index=["a", "b"]))) == [("b", "a")]


@pytest.mark.parametrize("name", ["frame", "a.parquet", "a.jsonl"])
def test_a_list_in_a_cell_needs_no_separator(name, tmp_path):
    needs(name)
    source = pandas.DataFrame({"id": [*"abc"], "parents": [[], ["a"], ["a", "b"]], "way": [["A"], [*"Ab"], [*"Abc"]]})
    if name != "frame":
        WRITERS[name](source, source := tmp_path / name)
    assert list(read_relations(source)) == [("b", "a"), ("c", "a"), ("c", "b")]
    assert list(read_relations(source, path="way")) == [("A > b", "A"), ("A > b > c", "A > b")]


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods"])
class TestWorkbook:
    @pytest.fixture
    def path(self, name, tmp_path):
        needs(name)
        return tmp_path / name

    def test_sheets(self, path):
        with pandas.ExcelWriter(str(path)) as book:
            pandas.DataFrame().to_excel(book, sheet_name="Empty")
            for sheet in ("Old", "New"):
                pandas.DataFrame({"child": [sheet], "parent": ["x"]}).to_excel(book, sheet_name=sheet, index=False)
        assert advised(path) == {"sheet": "Old"}
        assert list(read_relations(path, sheet="new")) == list(read_relations(path, sheet=2)) == [("New", "x")]
        with pytest.raises(ValueError, match="the sheets are 'Empty', 'Old', 'New'"):
            read_relations(path, sheet="Other")

    def test_a_merged_parent_stands_in_each_row(self, path):
        frame = pandas.DataFrame({"parent": ["dog", "dog", "pet"], "child": ["pug", "boxer", "dog"], "n": 1})
        frame.set_index(["parent", "child"]).to_excel(str(path), merge_cells=True)
        assert list(read_relations(path)) == [("pug", "dog"), ("boxer", "dog"), ("dog", "pet")]

    def test_adjacency(self, path):
        pandas.DataFrame([["a", "b", "c"], ["b", "d", None]]).to_excel(str(path), header=False, index=False)
        assert list(read_relations(path, format="adjacency")) == [("b", "a"), ("c", "a"), ("d", "b")]

    def test_a_faulty_sheet_is_not_passed_over(self, path):
        with pandas.ExcelWriter(str(path)) as book:
            pandas.DataFrame({"child": ["b"], "parent": ["a"]}).to_excel(book, sheet_name="Example", index=False)
            pandas.DataFrame({"child": [*"bc"], "parent": ["a", "#REF!"]}).to_excel(book, sheet_name="All", index=False)
        with pytest.raises(ValueError, match="sheet 'All', row 3: a cell has the error #REF!"):
            read_relations(path)

    def test_a_cover_is_passed_over(self, path):
        cover = [["Title", "Our shop"], ["Owner", "Sales"], ["Date", "In May"], ["State", "Draft"]]
        with pandas.ExcelWriter(str(path)) as book:
            pandas.DataFrame(cover).to_excel(book, sheet_name="Cover", header=False, index=False)
            rows = {"Level 1": ["A", "A"], "Level 2": ["b", "b"], "Level 3": ["c", "d"]}
            pandas.DataFrame(rows).to_excel(book, sheet_name="Data", index=False)
        assert advised(path) == {"sheet": "Data", "levels": list(rows)}


def test_parquet_limits_and_damage(tmp_path, monkeypatch, refusal):
    needs("a.parquet")
    pandas.DataFrame({"child": ["x" * 1000] * 5000, "parent": "y"}).to_parquet(path := tmp_path / "big.parquet")
    assert "damaged" in refusal(path.read_bytes()[:-20], "cut.parquet")
    for limit, value in (("SIZE_LIMIT", 100_000), ("CELL_LIMIT", 9999)):
        with monkeypatch.context() as patched, pytest.raises(ValueError, match="may unpack to at most"):
            patched.setattr(frames, limit, value)
            read_relations(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '{"a":\n{"b": }}', "line 2: this is not valid JSON"),
        ("a.jsonl", '["a", "b"]\n\n["c", ]\n', "line 3: this is not valid JSON"),
        ("a.json", '{"a": {"b": {}}, "a": {"c": {}}}', "'a' stands twice"),
        ("a.json", "[" * 100_000, "nested at most"),
        ("a.json", "// a comment\n[]", "line 1: this is not valid JSON"),
        ("a.json", "[]", "no relations"),
        ("a.yaml", "a:\n  b:\n  b:\n", "line 2: the name 'b' stands twice"),
        ("a.yaml", "a:\n\t- b\n", "line 2: this is not valid, safe YAML"),
        ("a.yaml", "a: !!python/object/apply:os.getcwd []\n", "safe YAML"),
        ("a.yaml", "- " * 100_000, "nested at most"),
        ("a.yaml", "a: &a [*a]\n", "none may hold itself"),
        (
            "a.yaml",
            "".join(f"n{n + 1}: &n{n + 1} [{f'*n{n}, ' * 9}]\n" for n in range(30)).replace("*n0", "x"),
            "aliases",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_documents_that_are_refused(refusal, name, content, message):
    pytest.importorskip("yaml" if name == "a.yaml" else "json")
    assert message in refusal(content, name)


def test_size_limits(refusal, monkeypatch):
    monkeypatch.setattr(documents, "SIZE_LIMIT", 10)
    assert "at most 10 characters" in refusal('[["a", "b"], ["c", "b"]]', "a.json")
    pytest.importorskip("openpyxl")
    monkeypatch.setattr(text, "SIZE_LIMIT", 10)
    assert "at most 10 bytes" in refusal(b"PK\x03\x04" * 9, "a.xlsx")


def test_scalars_stay_as_they_were_written(read):
    assert list(read('[{"id": 1.10, "parent": 1.1}]', "a.json")) == [("1.10", "1.1")]
    pytest.importorskip("yaml")
    relations = read("Europe:\n  North: &north [No, 010, 1.10, 2020-01-01]\n  Other: *north\n  None: ~\n", "a.yml")
    assert set(relations.labels.values()) == {"Europe", "North", "No", "010", "1.10", "2020-01-01", "Other", "None"}
    assert len(relations) == 11
