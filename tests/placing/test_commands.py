import csv
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic import PoincareModel
from gensim_hyperbolic.placing import review, sheets

from .shop import KEYS

NAMES = [review.Entry("blue saw", "it cuts, well"), review.Entry("café table")]


@pytest.fixture
def command(command, plain, full):
    plain.save("plain.placer")
    full.model.save("shop.model")
    return command


def added(command, text):
    Path("edited.csv").write_text(text, "utf-8")
    status, _, errors = command("add", "shop.model", "edited.csv", "-o", "new.model")
    assert Path("new.model").exists() == (status == 0)
    return errors if status else PoincareModel.load("new.model")


def test_names_get_a_table(command):
    status, output, errors = command("place", "plain.placer", "blue saw", "red chair", "-n", 2, "--accept", 0.5)
    header, *rows = (line.split("\t") for line in output.splitlines())
    assert (status, header, len(rows)) == (0, ["accept", "name", "parent", "probability"], 4)
    assert [row[:3] for row in rows[::2]] == [["x", "blue saw", "saw"], ["x", "red chair", "chair"]]
    assert rows[1][0] == "" and "already has 'red chair'" in errors


def test_from_a_file_of_names_through_a_review_to_a_new_model(command, full, hasty):
    Path("new.csv").write_text("id,name,definition\n901,blue saw,a kind of saw\n902,=blue boot,\n903,kettle,\n")
    assert command("place", "shop.model", "--names", "new.csv", "-o", "table.csv", "--save", "shop.placer")[0] == 0
    assert command("place", "shop.placer", "--names", "new.csv", "-o", "again.csv")[0] == 0
    text = Path("table.csv").read_text("utf-8-sig")
    assert text == Path("again.csv").read_text("utf-8-sig")
    assert "no row is accepted" in added(command, text)
    rows = list(csv.reader(text.splitlines()))
    assert rows[6][1:4] == ["'=blue boot", KEYS["boot"], "boot"]
    rows[1][0], rows[6][0] = "x", "Yes"
    model = added(command, "\n".join(map(";".join, rows)))
    assert [model.hierarchy.parents(key) for key in ("901", "902")] == [[KEYS["saw"]], [KEYS["boot"]]]
    assert (model.kv.labels["902"], model.train_data.definitions["901"]) == ("=blue boot", "a kind of saw")
    assert "903" not in model.kv and model.kv.closest_parent("901") == KEYS["saw"]
    assert (model.kv[full.model.kv.index_to_key] == full.model.kv.vectors).all()
    assert "links added: 0" in command("add", "new.model", "edited.csv", "-o", "newer.model")[1]


def test_a_parent_may_be_typed_as_a_label_or_be_new_itself(command):
    model = added(command, "Name,Parent\nfolding bed,Bed\nbed,Furniture\nbed,tools\n")
    assert model.hierarchy.parents("folding bed") == ["bed"]
    assert set(model.hierarchy.parents("bed")) == {KEYS["furniture"], KEYS["tools"]}


def test_new_keys_are_integers_where_the_model_has_those(command):
    PoincareModel([(2, 1), (3, 1)], size=2).train().save("shop.model")
    model = added(command, "name,parent,key\nbed,2,900\ncot,bed,901\n")
    assert model.hierarchy.ancestors(901) == [900, 2, 1]


def test_marks_count_under_another_usual_heading(command):
    model = added(command, "OK?;Name;Parent\nX;bed;furniture\n;bed;tools\n")
    assert model.hierarchy.parents("bed") == [KEYS["furniture"]]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("accept,name,parent\nmaybe,bed,furniture", "line 2: the column 'accept'"),
        ("name,parent\nbed,furniture\ncot,furnitur", "line 3: "),
        ("name,parent\nbed,", "the parent is empty"),
        (f"name,parent,parent_label\nbed,{KEYS['tools']},furniture", "is labelled 'tools'"),
        (f"name,parent,parent_label\nbed,{int(KEYS['tools'])},tools", "line 2: "),  # a spreadsheet took the zeros
        ("name,parent\nbed,cot\ncot,bed", "below itself"),
        ("name,parent\nred saw,chair", "already has 'red saw'"),
        ("name,parent,key\nbed,furniture,900\ncot,furniture,900", "another name too"),
        ("name,probability\nbed,0.5", "no column is headed 'parent'"),
        ("mine,name,parent,probability\nx,bed,furniture,0.5\n,bed,tools,0.2", "no column is headed 'accept'"),
        ("accept,name,parent,probability", "no rows"),
        ("name,parent,key\nbed,furniture,900\nbed,tools,", "line 3: 'bed' is in the table as each of"),
        ("name,parent\nbed,furniture\nBed,tools", "one spelling"),
        ("name,parent,key\nbed,furniture,9.00001E+11", "saved as a number"),
        ("name,parent,key\nbed,furniture,900.0", "saved as a number"),
        (f"name,parent,key\nbed,furniture,{KEYS['chair']}", "is that of 'chair'"),
    ],
)
def test_a_faulty_table_is_named_and_adds_nothing(command, table, message):
    assert message in added(command, table + "\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "give the names"),
        (("shop.model",), "is a file"),
        (("a", "b", "--definition", "c"), "goes with one NAME"),
        (("a", "--accept", 90), "from 0 to 1"),
        (("a", "-o", "plain.placer"), "also the input"),
        (("a", "-o", "table.xlsx"), "name it .csv or .tsv"),
    ],
)
def test_wrong_options_are_named(command, arguments, message):
    status, _, errors = command("place", "plain.placer", *arguments)
    assert status == 1 and message in errors


def read(path, text, column=None, **reading):
    path.write_text(text, "utf-8", newline="")
    return review.read_names(str(path), column, sheets.ReadOptions(**reading))


@pytest.mark.parametrize(
    "text",
    [
        'name,definition\nblue saw,"it cuts, well"\ncafé table,\n',
        "\ufeffNAME;Description\r\nblue saw;it cuts, well\r\n;\r\n café table ;\r\n",
        "New in spring\n\nDefinition\tprice\tLabel\nit cuts, well\t3\tblue saw\n\t4\tcafé table",
    ],
)
def test_tables_of_names_read_alike_however_saved(text, tmp_path):
    assert read(tmp_path / "names.csv", text) == NAMES


def test_a_workbook_of_names(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in [["New in spring"], [], ["Product", "Definition"], *(entry[:2] for entry in NAMES)]:
        book.active.append(row)
    book.save(path := tmp_path / "names.xlsx")
    assert review.read_names(str(path), "product", sheets.ReadOptions()) == NAMES


@pytest.mark.parametrize("header", ["", "Name\n"])
def test_a_list_keeps_its_commas(header, tmp_path):
    names = ["nuts, bolts", "blue saw", '12" ruler']
    assert [entry.name for entry in read(tmp_path / "names.txt", header + "\n\n".join(names))] == names


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "no names|empty"),
        ("product,price\nsaw,3\nbed,4\n", "--column"),
        ("saw\t3\nbed\t4\n", "several cells"),
        ("saw\nname\nbed\n", "--no-header"),
        ("Product name\nsaw\nbed\n", "line 1: this looks like a header"),
        ("New in spring\nProduct,Description\nsaw,it cuts\nbed,\n", "line 2: this looks like a header"),
        ("name,name\nsaw,bed\n", "two columns"),
        ("name,definition\nsaw,it cuts\n,it is soft\n", "line 3: the name is empty"),
    ],
)
def test_an_unclear_file_of_names_is_refused(text, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        read(tmp_path / "names.csv", text)


@given(
    st.lists(st.text("aé'\"=+-@,;|#% ", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=4),
    st.sampled_from(["table.csv", "table.tsv"]),
)
def test_a_written_table_holds_no_formula_and_reads_back(tmp_path, names, file):
    path = str(tmp_path / file)
    sheets.write_sheet(path, [["accept", "name"], *(["x", name] for name in names)])
    with open(path, encoding="utf-8-sig", newline="") as text:
        assert not any(row[1][0] in "=+-@" for row in csv.reader(text, delimiter=sheets.delimiter_for(path)))
    rows = sheets.read_sheet(path, {"name": ["name"], "accept": ["accept"]}, sheets.ReadOptions())[1]
    assert [cells["name"] for _, cells in rows] == names
