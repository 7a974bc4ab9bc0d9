"""The cells of .xlsx and .ods workbooks, as the programs that write them leave them."""

import datetime
import tracemalloc
import zipfile

import pytest

from gensim_hyperbolic.readers.containers import sheet_cells, workbook
from gensim_hyperbolic.readers.text import open_text

openpyxl = pytest.importorskip("openpyxl")

ODS_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text", "style")
)
CALC_NAMESPACE = 'xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'


def sheets(path, choice=None):
    with open_text(path, "utf-8") as file:
        return workbook.read_sheets(file, choice)


def rows(path):
    (sheet,) = sheets(path)
    return sheet.rows


def edited(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part.replace(old, new))
    return path


@pytest.fixture
def book():
    return openpyxl.Workbook()


@pytest.fixture
def saved(book, tmp_path):
    def saved(*cells):
        if cells:
            book.active.append(cells)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return saved


@pytest.fixture
def ods(tmp_path):
    def ods(*tables, styles=""):
        with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
            content = f"<office:automatic-styles>{styles}</office:automatic-styles>{''.join(tables)}"
            root = "office:document-content"
            archive.writestr("content.xml", f"<{root} {ODS_NAMESPACES} {CALC_NAMESPACE}>{content}</{root}>")
        return tmp_path / "a.ods"

    return ods


def table(*rows, attributes='table:name="Data"'):
    return f"<table:table {attributes}>{''.join(rows)}</table:table>"


def row(*cells, repeats=1):
    return f'<table:table-row table:number-rows-repeated="{repeats}">{"".join(cells)}</table:table-row>'


def cell(shown=None, attributes=""):
    paragraph = "" if shown is None else f"<text:p>{shown}</text:p>"
    return f"<table:table-cell {attributes}>{paragraph}</table:table-cell>"


@pytest.mark.parametrize(
    ("value", "number_format", "shown", "expected"),
    [
        (11, "000", "011", "011"),
        (1234, "00", "1234", "1234"),
        (0, "00", "00", "00"),
        (11, "[Red]#000_);(000)", "011 ", "011"),
        (1.1, "0.00", "1.10", "1.10"),
        (1, "00.00", "01.00", "01.00"),
        (110, r"00\.00", "01.10", "01.10"),
        (111011, "00-0000", "11-1011", "11-1011"),
        (7, '"A"000', "A007", "A007"),
        (12, "0.00", "12.00", "12"),
        (0.125, "0.00", "0.13", "0.125"),
        (12000, "#,##0.00", "12,000.00", "12000"),
        (12000, "#,##0", "12.000", "12000"),
        (0.5, "0.00%", "50.00%", "0.5"),
        (2.5, '0.00 "kg"', "2.50 kg", "2.5"),
        (-1, "00", "-01", "-1"),
        (1200, "0.00E+00", "1.20E+03", "1200"),
        (2**53 - 1, "General", "9.0072E+15", "9007199254740991"),
        (2**53, "0", "9007199254740990", "9007199254740992.0"),
    ],
)
def test_a_number_is_read_as_shown_if_that_is_a_code(book, saved, ods, value, number_format, shown, expected):
    book.active.cell(1, 1, value).number_format = number_format
    assert rows(saved()) == [(1, [expected])]
    attributes = f'office:value-type="float" office:value="{value}"'
    assert rows(ods(table(row(cell(shown.strip(), attributes))))) == [(1, [expected])]


def test_the_other_types_of_xlsx(saved):
    path = saved(
        " a ", None, True, datetime.date(2020, 1, 2), datetime.datetime(2020, 1, 2, 3, 4), "#REF!", "a_x000A_b"
    )
    assert rows(path) == [(1, ["a", "", "True", "2020-01-02", "2020-01-02 03:04:00", "#REF!", "a\nb"])]


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ("><f>B1</f><v/>", "#UNCOMPUTED!"),
        (' t="str"><f>B1</f>', "#UNCOMPUTED!"),
        ("><f>B1</f><v>0</v>", "#UNCOMPUTED!"),  # as XlsxWriter leaves every formula
        ('><f t="shared" si="0"/><v>7</v>', "7"),
        (' t="str"><f>B1</f><v>b</v>', "b"),
        (' t="str"><f>""</f><v></v>', ""),
        (' t="e"><f>NA()</f><v>#N/A</v>', "#N/A"),
        (' t="inlineStr"><is><r><t>sea </t></r><r><t>lion</t></r><rPh><t>guide</t></rPh></is>', "sea lion"),
    ],
)
def test_formulas_and_rich_text_in_xlsx(saved, stored, expected):
    assert rows(edited(saved(5, "b"), ' t="n"><v>5</v>', stored)) == [(1, [expected, "b"])]


def test_a_computed_zero_is_a_value(saved):
    path = edited(saved(5), "<v>5</v>", "<f>1-1</f><v>0</v>")
    assert rows(edited(path, 'fullCalcOnLoad="1"', "")) == [(1, ["0"])]


def test_strict_xlsx_and_cells_without_addresses(saved):
    path = edited(saved("a", "b"), "schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml")
    for address in (' r="1"', ' r="A1"', ' r="B1"'):
        edited(path, address, "")
    assert rows(path) == [(1, ["a", "b"])]


@pytest.mark.parametrize("rename", [str.upper, lambda name: name.replace("/", "\\")])
def test_parts_may_be_named_in_other_ways(saved, tmp_path, rename):
    with zipfile.ZipFile(saved("a", 1)) as archive, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as renamed:
        for name in archive.namelist():
            renamed.writestr(rename(name), archive.read(name))
    assert rows(tmp_path / "b.xlsx") == [(1, ["a", "1"])]


def test_charts_and_validation_are_no_cells(book, saved):
    book.active.append(["a", 1])
    chart = openpyxl.chart.BarChart()
    chart.add_data(openpyxl.chart.Reference(book.active, 2, 1))
    book.active.add_chart(chart)
    book.create_chartsheet().add_chart(openpyxl.chart.PieChart())
    book.active.add_data_validation(openpyxl.worksheet.datavalidation.DataValidation("list", '"a,b"', sqref="A1:A9"))
    assert rows(saved()) == [(1, ["a", "1"])]


def test_the_types_of_ods(ods):
    cells = [
        cell('a<text:s text:c="2"/><text:span>b</text:span>'),
        "<table:table-cell><office:annotation><text:p>note</text:p></office:annotation></table:table-cell>",
        cell("WAHR", 'office:value-type="boolean" office:boolean-value="true"'),
        cell("2.1.20", 'office:value-type="date" office:date-value="2020-01-02"'),
        cell("#N/A", 'office:value-type="string" office:string-value="" calcext:value-type="error"'),
        cell("Err:502", 'calcext:value-type="error"'),
        cell("", 'table:formula="of:=T(1)"'),
        cell(None, 'table:formula="of:=[.A1]" table:number-columns-repeated="2"'),
    ]
    expected = ["a  b", "", "True", "2020-01-02", "#N/A", "#VALUE!", "", "#UNCOMPUTED!", "#UNCOMPUTED!"]
    assert rows(ods(table(row(*cells)))) == [(1, expected)]


def test_a_merged_cell_stands_in_each_row(book, saved, ods):
    for cells in (["b", "a"], ["c"], [], ["d"], ["e"]):
        book.active.append(cells)
    book.active.merge_cells("B1:C4")
    merged = cell("a", 'table:number-rows-spanned="4" table:number-columns-spanned="2"')
    in_ods = table(row(cell("b"), merged), row(cell("c")), row(), row(cell("d")), row(cell("e")))
    for path in (saved(), ods(in_ods)):
        assert rows(path) == [(1, ["b", "a"]), (2, ["c", "a"]), (4, ["d", "a"]), (5, ["e"])]


def test_the_choice_of_sheets(book, saved, ods):
    for name in ("Secret", "Data 1", "0"):
        book.create_sheet(name).append([name])
    book["Secret"].sheet_state = "hidden"
    hidden = '<style:style style:name="h"><style:table-properties table:display="false"/></style:style>'
    tables = [
        table(attributes='table:name="Sheet"'),
        table(row(cell("Secret")), attributes='table:name="Secret" table:style-name="h"'),
        *(table(row(cell(name)), attributes=f'table:name="{name}"') for name in ("Data 1", "0")),
    ]
    for path in (saved(), ods(*tables, styles=hidden)):
        assert [sheet.rows for sheet in sheets(path)] == [[(1, ["Data 1"])], [(1, ["0"])]]
        chosen = [sheets(path, choice)[0].name for choice in ("secret", "data_1", "0", 0, "2")]
        assert chosen == ["Secret", "Data 1", "0", "Sheet", "Data 1"]
        assert sheets(path, 2)[0].origin.name.endswith(", sheet 'Data 1'")
        with pytest.raises(ValueError, match="is 4, but the sheets are 'Sheet', 'Secret', 'Data 1', '0'"):
            sheets(path, 4)


def test_a_stray_cell_costs_one_row(book, saved, ods):
    book.active["A1"] = "a"
    book.active["Z1000000"] = "z"
    gap = cell(None, 'table:number-columns-repeated="25"')
    for path in (saved(), ods(table(row(cell("a")), row(gap, repeats=999_998), row(gap, cell("z"))))):
        tracemalloc.start()
        found = rows(path)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert found == [(1, ["a"]), (1_000_000, [""] * 25 + ["z"])]
        assert peak < 2_000_000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (row(cell("a"), repeats=900_000_000), "at most 5,000,000 rows"),
        (row(cell("a", 'table:number-columns-repeated="900000000"')), "at most 20,000 columns"),
        (row(cell("a", 'table:number-columns-repeated="100"'), repeats=1_000_000), "at most 50,000,000 cells"),
        (row(cell("a" * 1000), repeats=1_000_000), "at most 500,000,000 characters"),
        (row(cell("a"), repeats="many"), "damaged"),
        (row(cell("<")), "damaged"),
    ],
    ids=lambda value: value[-20:],
)
def test_ods_that_is_refused(ods, content, message):
    with pytest.raises(ValueError, match=rf"a\.ods: .*{message}"):
        rows(ods(table(content)))


def test_xlsx_that_is_refused(saved, monkeypatch):
    path = saved("a", "b", "c")
    for module, limit, message in ((sheet_cells, "CELL_LIMIT", "2 cells"), (workbook, "SIZE_LIMIT", "2 bytes")):
        with monkeypatch.context() as patched, pytest.raises(ValueError, match=f"at most {message}"):
            patched.setattr(module, limit, 2)
            rows(path)
    with pytest.raises(ValueError, match="damaged"):
        rows(edited(path, 'r="B1"', 'r="?"'))
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(ValueError, match="damaged"):
        rows(path)
