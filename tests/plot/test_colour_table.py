"""The table of `plot --color`, as it reaches a page."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from gensim_hyperbolic.keyedvectors import from_arrays


@pytest.fixture
def plot_with(command, grid_vectors):
    def run(content, *options, name="table.csv", output="page.html"):
        grid_vectors.save("saved.kv")
        if content is not None:
            Path(name).write_text(content, "utf-8")
        status, _, errors = command("plot", "saved.kv", "--color", name, *options, "-o", output)
        return status, errors

    return run


def page_values():
    """The title, whether there is a colour bar, and the text of each node's value."""
    values = json.loads(re.search(r'application/json">(.*?)</script>', Path("page.html").read_text("utf-8"))[1])[
        "values"
    ]
    return values["title"], values["bar"] is not None, dict(values["texts"])


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("term,score\nn0,1.5\nAtaxia,-2e3\nn5,NA\nn6,\n", [], ("score", True, {0: "1.5", 1: "-2000"})),
        ("n0\t1\nn1\t2\n", [], ("", True, {0: "1", 1: "2"})),
        ("n0,NA\nn1,EU\n", [], ("", False, {0: "NA", 1: "EU"})),
        ("term,Severity\nn0,mild\nn1,<b>\n", [], ("Severity", False, {0: "mild", 1: "<b>"})),
        ("My results\nscore;term\n3;n0\n4;old1\n", [], ("score", True, {0: "3", 1: "4"})),
        (",mass\nn0,3\nn1,4\n", [], ("mass", True, {0: "3", 1: "4"})),
        (",id,label,mass\n0,n0,Seizure,3\n1,n1,Ataxia,4\n", [], ("mass", True, {0: "3", 1: "4"})),
        ("id,code\nn0,01\nn1,10\n", [], ("code", False, {0: "01", 1: "10"})),
        ("id,a,b\nn0,1,2\nn1,3,4\n", ["--color-value", "b", "--color-classes"], ("b", False, {0: "2", 1: "4"})),
        ("id,g\nn1,1\nold1,2\nn1,9\nn0,5\n", ["--color-combine", "median"], ("median of g", True, {1: "2", 0: "5"})),
        ('{"n0": 1.5, "n1": null}', [], ("", True, {0: "1.5"})),
        ('[{"id": "n0", "sick": true}, {"id": "n1", "sick": false}]', [], ("sick", False, {0: "True", 1: "False"})),
    ],
)
def test_tables_are_read(plot_with, content, options, expected):
    assert plot_with(content, *options) == (0, "")
    assert page_values() == expected


@pytest.mark.parametrize(("name", "library"), [("t.xlsx", "openpyxl"), ("t.parquet", "pyarrow"), ("t.csv.gz", "gzip")])
def test_every_container_gives_the_same_values(plot_with, name, library):
    pytest.importorskip(library)
    frame = pytest.importorskip("pandas").DataFrame({"id": ["n0", "n1", "n5"], "mass": [0.5, None, 7]})
    writer = {"openpyxl": frame.to_excel, "pyarrow": frame.to_parquet, "gzip": frame.to_csv}[library]
    writer(name)
    assert plot_with(None, name=name) == (0, "")
    assert page_values() == ("mass", True, {0: "0.5", 5: "7"})


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,a,b\nn0,1,2\n", [], "name it with --color-value"),
        ("id,a\nn0,1\n", ["--color-value", "c"], "--color-value is 'c', which is not one of the columns 0 'id'"),
        ("id,a\nn0,1\nn0,2\n", [], "line 3: 'n0' has both 1.0 and 2.0; combine them with --color-combine"),
        ("id;a\nn0;1,5\nn1;2\n", [], "line 2: '1,5' is no plain number"),
        ("n0,X\nn1,2\nn5,3\n", [], "line 1: 'X' is no plain number"),
        ("id,a\nn0,x\nn1,y\n", ["--color-combine", "sum"], "the values are classes"),
        ("id,a\nn0,1\n,2\n", [], "line 3: the value '2' has no key"),
        ("id,a\nx0,1\nx1,2\n", [], "2 of the 2 keys"),
        ("n0\nn1\n", [], "found only one"),
        ("id,a\n", [], "no rows"),
        ("", [], "is empty"),
    ],
)
def test_a_table_that_is_not_clear_is_refused(plot_with, content, options, message):
    status, errors = plot_with(content, *options)
    assert (status, errors.count("\n")) == (1, 1)
    assert message in errors
    assert not Path("page.html").exists()


def test_the_values_reach_a_picture(plot_with):
    assert plot_with("id,$mass$\nn0,1\nn1,7\n", "--labels", "0", output="out.svg") == (0, "")
    assert ">$mass$</text>" in Path("out.svg").read_text("utf-8")


def test_several_columns_make_a_path(command):
    from_arrays(["A > x", "B > x"], np.array([[0.1, 0], [0.2, 0]])).save("saved.kv")
    Path("table.csv").write_text("order,genus,mass\nA,x,1\nB,x,2\n")
    keys = "--color-key", "order", "--color-key", "genus"
    assert command("plot", "saved.kv", "--color", "table.csv", *keys, "-o", "page.html")[0] == 0
    assert page_values() == ("mass", True, {0: "1", 1: "2"})
    assert "--color-key needs a table" in command("plot", "saved.kv", *keys, "-o", "page.html")[2]
