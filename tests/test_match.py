"""The command `match`."""

import csv
import logging
import sys
from pathlib import Path

import pytest

from gensim_hyperbolic import BestMatchSimilarity, PoincareModel, read_annotations

FILES = Path(__file__).parent / "fixtures" / "hpo"
HPOA = FILES / "phenotype.hpoa"


@pytest.fixture(scope="module")
def model():
    return PoincareModel(FILES / "hp.obo", size=5).train()


@pytest.fixture
def match(command, model):
    model.save("model")

    def run(*arguments, annotations=HPOA):
        status, output, errors = command("match", "model", annotations, *arguments)
        return status, list(csv.DictReader(output.splitlines(), delimiter="\t")), errors

    return run


def test_one_query(match, model):
    terms = ["seizure", "HP:0004942", "Ectopia lentis"]
    status, rows, errors = match("--aspect", "P", "--prefix", "OMIM:", "-n", 2, "-q", *terms)
    diseases = {name: terms for name, terms in read_annotations(HPOA, "P").items() if name.startswith("OMIM:")}
    expected = BestMatchSimilarity(diseases, model.kv, num_best=2)[terms]
    assert status == 0
    assert [(row["name"], row["score"]) for row in rows] == [(name, f"{score:.4f}") for name, score in expected]
    marfan = next(row for row in rows if row["label"] == "Marfan syndrome")
    assert marfan["reasons"] == "Ectopia lentis; Aortic aneurysm ~ Aortic root aneurysm (1.00); Seizure ~ no match"
    assert "matching with 3 sets" in errors
    assert "negated: 1" in errors


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("case,term\nA,HP:0002107\nA,HP:0000098\nB,Seizure\n", ["A", "B"]),
        ("disease\tterms\nX\tHP:0002107,HP:0000098\nX\tHP:0001250\n", ["X (line 2)", "X (line 3)"]),
        ("HP:0002107 HP:0000098\n\nHP:0001250\n", ["line 1", "line 3"]),
        ("Pneumothorax, Tall stature\nseizure\n", ["line 1", "line 2"]),
    ],
)
def test_files_of_queries(match, text, names):
    Path("queries").write_text(text)
    _, rows, _ = match("--queries", "queries", "-n", 1)
    assert [(row["query"], row["name"]) for row in rows] == [(names[0], "OMIM:154700"), (names[1], "OMIM:236200")]


def test_users_text_stays_text(match):
    Path("sets.gmt").write_text("=1+1\t@label\tHP:0001250\n")
    _, rows, _ = match("-q", "Seizure", annotations="sets.gmt")
    assert (rows[0]["name"], rows[0]["label"]) == ("'=1+1", "'@label")
    match("-q", "Seizure", "-o", "out.csv", annotations="sets.gmt")
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        assert list(csv.DictReader(file)) == rows


def test_progress_is_shown(match, monkeypatch, caplog):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with caplog.at_level(logging.INFO):
        _, _, errors = match("-q", "Seizure")
    assert "0/1" in errors
    assert "matched 1 of 1 queries" in caplog.text


def test_unknown_terms_get_one_warning(match):
    status, _, errors = match("-q", "Seizure", "Myopea")
    assert (status, errors.count("warning")) == (0, 1)
    assert "labelled 'Myopia'" in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-q", "Myopea"], "no term of 'query' is known"),
        (["-q", "Seizure", "--prefix", "MONDO"], "no set's name starts with"),
        (["-q", "Seizure", "-o", "model"], "is also the input"),
        (["-q", "Seizure", "-n", 0], "--topn"),
        (["--queries", "queries"], "(--queries-terms)"),
    ],
)
def test_refusals(match, arguments, message):
    Path("queries").write_text("a\tb\tc\nd\te\tf\n")
    status, rows, errors = match(*arguments)
    assert (status, rows) == (1, [])
    assert message in errors
