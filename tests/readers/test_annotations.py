"""`read_annotations` is right, or refuses with the cause."""

import gzip
import json
import pickle
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic import read_annotations

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

HPOA = (Path(__file__).parents[1] / "fixtures" / "hpo" / "phenotype.hpoa").read_text()
A, B, C = "HP:0000001", "HP:0000002", "HP:0000003"
CASES = {"P1": [A, B], "P2": [C]}


def gaf_row(item, qualifier, term, evidence="IDA", aspect="F", database="SGD", symbol="CDC1"):
    cells = [database, item, symbol, qualifier, term, "PMID:1", evidence, "", aspect, '"5-end', "", "protein"]
    return "\t".join([*cells, "taxon:4932", "20200101", "SGD", "", ""]) + "\n"


GAF_ROWS = (
    gaf_row("007", "enables", "GO:0000001")
    + gaf_row("007", "enables", "GO:0000001", evidence="IEA")
    + gaf_row("007", "NOT|enables", "GO:0000002")
    + gaf_row("007", "part_of", "GO:0000003", aspect="C")
    + gaf_row("S2", "enables", "GO:0003674", evidence="ND")
)
GAF = "!gaf-version: 2.2\n!generated-by: SGD\n" + GAF_ROWS


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="file.txt", **options):
        content = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return read_annotations(tmp_path / name, **options)

    return read_text


@pytest.mark.parametrize(
    "text", [GAF, GAF_ROWS, GAF.replace("\t\t\n", "\r\n"), GAF.replace("2.2", "2.0").replace("|enables", "")]
)
def test_gaf(read, text):
    annotations = read(text, "file.gz")
    assert annotations == {"007": ["GO:0000001", "GO:0000003"]}
    assert annotations.labels == {"007": "CDC1"}
    assert annotations.dropped == {"negated": 1, "no data (ND)": 1, "repeats": 1}
    assert read(text, aspect="C") == {"007": ["GO:0000003"]}
    assert read(text, aspect=["C", "F"]) == annotations
    assert vars(pickle.loads(pickle.dumps(annotations))) == vars(annotations)


def test_gaf_in_a_frame():
    frame = pd.DataFrame([line.split("\t") for line in GAF_ROWS.splitlines()])
    assert read_annotations(frame) == {"007": ["GO:0000001", "GO:0000003"]}


@pytest.mark.parametrize("zero", ["0/5", "0%", "0.0%", "HP:0040285"])
@pytest.mark.parametrize("heading", ["database_id", "#DatabaseID"])
def test_hpoa(read, zero, heading):
    annotations = read(HPOA.replace("0/5", zero).replace("database_id", heading), aspect="P")
    assert annotations["OMIM:277600"] == ["HP:0001083", "HP:0004322"]
    assert "HP:0000006" not in annotations["OMIM:154700"]
    assert annotations.labels["ORPHA:558"] == "Marfan syndrome"
    assert annotations.dropped.items() >= {"negated": 1, "zero frequency": 1, "other aspects": 1}.items()


@pytest.mark.parametrize("frequency", ["10/50", "0.5%", "100%", "HP:0040284"])
def test_a_low_frequency_is_not_zero(read, frequency):
    assert "HP:0001250" in read(HPOA.replace("0/5", frequency))["OMIM:277600"]


def test_gmt(read):
    annotations = read(f"P1\tFirst, of two\t{A}\t{B}\t\t\nP2\tna\t{C}\nP3\t\n", "sets.gmt.gz")
    assert annotations == CASES
    assert annotations.labels == {"P1": "First, of two"}
    assert annotations.dropped == {"rows without a term": 1}


@pytest.mark.parametrize(
    "text",
    [
        f"P1\t{A}\nP1\t{B}\nP2\t{C}\n",
        f"P1 {A}\nP2 {C}\nP1 {B}\n",
        f"P1\t{A},{B}\nP2\t{C}\n",
        f"P1\t{A} {B}\nP2\t{C}\n",
        f"P1,{A},{B}\nP2,{C}\n",
        f"P1\thttp://x.org/1\t{A}\t{B}\nP2\tna\t{C}\n",
        f"item,term\nP1,{A}\nP1,{B}\nitem,term\nP2,{C}\nP3,NA\n",
        f"#gene\tgo\nP1\t{A}\nP1\t{B}\nP2\t{C}\n",
        f"Fall;Befund\nP1;{A}\nP1;{B}\nP2;{C}\n",
        f"My cohort\n\npatient,hpo\nP1,{A};{B}\nP2,{C}\n",
        f"hpo_id,patient\n{A},P1\n{B},P1\n{C},P2\n",
        f"disease\thpo_terms\tpmid\nP1\t{A}|{B}\tPMID:1\nP2\t{C}\tPMID:2\n",
        f",case,terms\n0,P1,\"['{A}', '{B}']\"\n1,P2,['{C}']\n2,P3,[]\n",
        f"patient,term1,term2\nP1,{A},{B}\nP2,{C},\n",
        f"patient_id,hpo_term,hpo_id,excluded\nP1,a,{A},\nP1,b,{B},false\nP2,a,{A},TRUE\nP2,c,{C},no\n",
        f"gene,term,qualifier,evidence\nP1,{A},,IDA\nP1,{B},,IDA\nP2,{A},NOT,IDA\nP2,{B},,ND\nP2,{C},,IDA\n",
        json.dumps(CASES),
        json.dumps([{"id": name, "terms": terms} for name, terms in CASES.items()]),
    ],
)
def test_tables(read, text):
    assert read(text) == CASES


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("item\tterm_1\tterm_2\na\tdog\tcat\n", {}, {"a": ["dog", "cat"]}),
        ("concept,tags\na,dog\n", {}, {"a": ["dog"]}),
        ("category,product\ndog,a\n", {}, {"a": ["dog"]}),
        ("Ann B\tdog\nAnn\xa0B\tcat\n", {}, {"Ann B": ["dog", "cat"]}),
        ("item1\tterm1\nitem2\tterm2\n", {}, {"item1": ["term1"], "item2": ["term2"]}),
        ("a\tFood, Drink\na\tToys\n", {}, {"a": ["Food, Drink", "Toys"]}),
        ("a\tFood, Drink\nb\tToys\n", {"separator": ""}, {"a": ["Food, Drink"], "b": ["Toys"]}),
        ("item\ttags\na\tbig dog, cat\n", {}, {"a": ["big dog", "cat"]}),
        ("a\tdog|cat\nb\tcat\n", {}, {"a": ["dog", "cat"], "b": ["cat"]}),
        ("stay,code\n1.0,038\n2.0,428.0\n", {}, {"1": ["038"], "2": ["428.0"]}),
        ("a\tdog\tcat\nb\tcat\towl\n", {"format": "lists"}, {"a": ["dog", "cat"], "b": ["cat", "owl"]}),
        ("a\tdog\tcat\nb\tcat\towl\n", {"format": "gmt"}, {"a": ["cat"], "b": ["owl"]}),
        ("a\tdog\t0.5\nb\tcat\t0.7\n", {"terms": 1}, {"a": ["dog"], "b": ["cat"]}),
        ("x,y,z\n1,a,dog\n2,a,cat\n", {"item": "y", "terms": "z"}, {"a": ["dog", "cat"]}),
    ],
)
def test_terms_that_are_no_ids(read, text, options, expected):
    assert read(text, **options) == expected


def test_objects_and_other_containers(tmp_path):
    lists = pd.DataFrame({"patient": list(CASES), "terms": list(CASES.values())})
    pairs = lists.explode("terms")
    sources = [lists, pairs, lists.set_index("patient"), pd.Series(CASES), CASES, list(CASES.items()), pairs.to_numpy()]
    for source in [*sources, pairs.to_dict("list")]:
        assert read_annotations(source) == CASES
    assert read_annotations([("Ann", "code"), ("Bo", "art")]) == {"Ann": ["code"], "Bo": ["art"]}
    assert read_annotations(pd.DataFrame([[7, 1], [7, 2], [8, None]])) == {7: [1, 2]}

    pytest.importorskip("openpyxl")
    pytest.importorskip("pyarrow")
    pairs.to_excel(tmp_path / "cases.xlsx", index=False)
    lists.to_parquet(tmp_path / "cases.parquet")
    assert read_annotations(tmp_path / "cases.xlsx") == read_annotations(tmp_path / "cases.parquet") == CASES


@given(
    st.dictionaries(
        st.text("abc,'é0", min_size=1, max_size=5).map("P{}x".format),
        st.lists(st.integers(0, 9).map("GO:{:07}".format), min_size=1, max_size=3, unique=True),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from(",;\t"),
)
def test_what_pandas_writes_is_read_back(tmp_path_factory, terms_of, delimiter):
    path = tmp_path_factory.getbasetemp() / "annotations.csv"
    lists = pd.DataFrame({"protein": list(terms_of), "go": list(terms_of.values())})
    for frame in (lists, lists.explode("go")):
        frame.to_csv(path, index=False, sep=delimiter)
        assert read_annotations(path) == terms_of


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (GAF + "SGD\tS3\tX\tenables\tGO:0000001\n", {}, "line 8: a row of GAF has 17 cells"),
        (GAF + gaf_row("S3", "enables", "GO:12"), {}, "line 8: column 5 is 'GO:12'"),
        (GAF + gaf_row("", "enables", "GO:0000001"), {}, "line 8: column 2"),
        (GAF + gaf_row("S3", "enables", "GO:0000001", aspect="X"), {}, "line 8: column 9"),
        (GAF + gaf_row("007", "", "GO:0000001", database="RGD", symbol="Y"), {}, "line 8: '007' is the id of 'CDC1'"),
        (GAF, {"aspect": "BP"}, r"no row has the aspect 'BP'; its aspects are \['C', 'F'\]"),
        (GAF, {"item": 2}, r"item= \(--item\) does not apply"),
        ("!gpa-version: 1.1\nSGD\tS1\tenables\tGO:0000001\n", {}, "this is GPA 1.1"),
        ("!gaf-version: 2.2\n" + gaf_row("S", "NOT", "GO:0000001"), {}, r"no annotations in it \(left out negated: 1"),
        (HPOA.replace("0/5", "May-00"), {}, "line 20: frequency is 'May-00'"),
        (HPOA.replace("NOT", "MAYBE"), {}, "line 19: qualifier is 'MAYBE'"),
        (HPOA + "OMIM:1\tCut short\t\tHP:0000001\n", {}, "line 24: aspect is ''"),
        ("a\tna\tx\na\tna\ty\n", {"format": "gmt"}, "line 2: 'a' is the name of line 1 too"),
        ("a\tna\tx\nb na y\n", {"format": "gmt"}, "line 2: a row of GMT"),
        (f"P1\t{A}\nP1\t{B}\nP2\nP3\t{C}\n", {}, "line 3: expected an item and its terms"),
        (f"P1\t{A}\n\t{B}\n", {}, "line 2: the item has no name"),
        (f"item,term\nP1,{A}\nP2,#REF!\n", {}, "line 3: a cell has the spreadsheet's error"),
        (f"item,term\nP1,{A}\nP2,{A},{B}\n", {}, "line 3: expected 2 cells but found 3"),
        ("a\tdog\nb\tcat\nc\tdog\tcat\n", {}, "line 3: expected 2 cells but found 3"),
        (f"P1,{A};{B}\nP2,{B};{C}\n", {}, "seems to end in a term"),
        ("a\tFood, Drink\nb\tToys\n", {}, "may be one term or several; set separator=','"),
        ("a\tdog\tcat\nb\tcat\towl\n", {}, "hold terms; choose them with terms="),
        (f"id,patient_id,term\n1,P1,{A}\n", {}, "names the items; choose it with item="),
        (f"P1\t{A}\n", {"aspect": "P"}, "no column 'aspect'"),
        ("format-version: 1.2\n\n[Term]\nid: HP:1\n", {}, "this looks like obo"),
        ('{"rows": [{"id": "P1", "term": "dog"}]}', {}, "must lead to a list of terms"),
        ("item,term\n", {}, "no annotations"),
        ("", {}, "no annotations"),
    ],
)
def test_refusals(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"there is no such file$"):
        read_annotations(tmp_path / "absent.gaf")


def test_the_yeast_file(shared_data):
    annotations = read_annotations(shared_data / "yeast" / "goa_yeast.gaf.gz")
    assert len(annotations) == 5730
    assert (annotations.dropped["negated"], annotations.dropped["no data (ND)"]) == (39, 3742)
