import datetime
from io import BytesIO

import polars as pl
import pytest
import xlsxwriter

from pondera import Model, PonderaError, PonderaWarning, example
from pondera.data import delimited, files, sheets
from pondera.data.files import read_cases, table_writer
from pondera.data.preparation import prepare, prepared
from pondera.data.table import read_table, read_upload

CLEAN = "size,dose,code\nsmall,1.5,01\nlarge,2.25,TRUE\nsmall,,None\n"
CASES = {
    "size": ["small", "large", "small"],
    "dose": ["1.5", "2.25", None],
    "code": ["01", "TRUE", "None"],
}


def upload(content, name="cases.csv", **options):
    return read_upload(content if isinstance(content, bytes) else content.encode(), name, **options)


def cases(table, **options):
    return prepare(table, **options).to_polars().to_dict(as_series=False)


SAVED_AS = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "title": "Ward 3, March\n\n" + CLEAN,
    "padded title": "Ward 3,,\nExported:,today,\n,,\n" + CLEAN,
    "title as wide as the table": "Ward 3, March, final\n\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty lines": CLEAN.replace("\n", "\n\n"),
    "empty rows": CLEAN.replace("\n", "\n,,\n"),
    "spaces": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
    "unnamed index": "".join(f"{n or ''},{row}\n" for n, row in enumerate(CLEAN.split())),
    "repeated header": CLEAN.replace("large", "size,dose,code\nlarge"),
    "NA among numbers": CLEAN.replace(",,", ",NA,"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_needs_no_model(form):
    assert cases(upload(SAVED_AS[form])) == CASES


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("0,1,2\n1,1,1\n0,1,2\n1,0,0\n", ("0", "1", "2")),
        ("age,2019,2020\n30,1,0\n", ("age", "2019", "2020")),
        ('T\n"first\nname",b\nx,y\nx,y\n', ("first\nname", "b")),
        ("1,2\nyes,no\n", ("1", "2")),
        ("smoker\n\nnever\nsmoker\nsmoker\n", ("smoker",)),
    ],
)
def test_odd_headings_are_still_headings(content, columns):
    assert upload(content).columns == columns


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("yes,1,a\nno,2,a\nyes,3,b\n", "row 1: the row looks like a case"),
        ("yes,NA,a\nno,2,a\nyes,3,b\n", "row 1: the row looks like a case"),
        ("a,b,a\nx,y,z\n", "two columns are named 'a'"),
        ("a,b\n", "there are no cases"),
        ("a,b\nx,1\ny,2\nTotal,3\n", "row 4: the row holds totals"),
        ("a,b\nx,1\ny\nx,2\n", "row 3: the row has 1 cell"),
        ("Title\n\na,b\nx,1\n\nNA,1\n", "row 6, column 'a': 'NA' could be a state"),
        ("a;b\nx;1.234\nx;2.500\ny;100\n", "row 2, column 'b': '1.234' could be a fraction"),
    ],
)
def test_a_fault_names_its_place_and_cause(content, message):
    with pytest.raises(PonderaError, match=rf"cases\.csv.*{message}"):
        prepare(upload(content), discretise="width:2")


def test_a_column_with_no_name_is_not_dropped_in_silence():
    with pytest.warns(PonderaWarning, match="no name: number 2"):
        prepared(upload("a,,c\nx,1,y\nx,2,y\n"))


@pytest.mark.parametrize("block", [40, 61, 500])
def test_a_file_read_in_blocks_gives_the_same_table(monkeypatch, block):
    rows = ['small,"two\nlines"', ",", "", "large,größer", ",", ",", 'small,"a ""b"""'] * 60
    content = "\n".join(["size,note", *rows, ",", ","])
    whole = upload(content)
    monkeypatch.setattr(delimited, "_BLOCK", block)
    monkeypatch.setattr(sheets, "_WORTH_PACKING", 1)
    parts = upload(content)
    assert cases(parts) == cases(whole)
    assert (len(parts), parts.number_of(179)) == (180, 421)


def test_parquet_read_a_column_at_a_time_keeps_declared_states(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_CELLS_AT_ONCE", 1)
    monkeypatch.setattr(sheets, "_WORTH_PACKING", 1)
    pl.DataFrame(CASES).cast({"size": pl.Enum(["large", "small"])}).write_parquet(tmp_path / "a")
    assert cases(tmp_path / "a") == CASES
    assert prepare(tmp_path / "a").domains["size"].states == ("large", "small")


def test_the_summary_and_preview_tell_a_wizard_what_to_ask():
    lines = (f"{n},{n % 25 / 2},{n % 2},{('EU', 'NA', '')[n % 3]}" for n in range(60))
    table = upload("\n".join(["id,dose,flag,region", *lines]))
    assert [tuple(about) for about in table.summary.values()] == [
        ("id", True, 60, 0, True, False, False, False),
        ("dose", True, 25, 0, False, True, True, False),
        ("flag", True, 2, 0, False, False, False, False),
        ("region", False, 1, 40, False, False, False, True),
    ]
    assert table.preview(3).rows()[1:] == [("1", "0.5", "1", "NA"), ("2", "1.0", "0", None)]


def workbook(**contents):
    file = BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in contents.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 1, row)
    return file.getvalue()


def test_a_workbook_s_cells_are_spelt_as_they_show():
    shown = {
        "TRUE": True,
        "true": "true",
        "01": "01",
        "1": 1.0,
        "0.3": 0.1 + 0.2,
        "1e-12": 1e-12,
        "NA": "NA",
        "None": "None",
        "2020-01-02": datetime.date(2020, 1, 2),
    }
    table = upload(workbook(a=[["x"], *([cell] for cell in shown.values())]), "a.xlsx")
    assert cases(table, na="state") == {"x": list(shown)}


def test_a_workbook_s_sheet_and_header_are_found_and_its_rows_numbered():
    rows = [[], ["Ward 3"], [], ["a", "b"], ["x", 1], [], ["NA", 2]]
    data = workbook(cover=[["Export"]], cases=rows, more=[["c"], ["z"]])
    table = upload(data, "a.xlsx")
    assert (table.sheets, table.sheet, len(table)) == (("cover", "cases", "more"), "cases", 2)
    with pytest.raises(PonderaError, match=r"a\.xlsx, sheet 'cases', row 7, column 'a'"):
        prepare(table)
    assert upload(data, "a.xlsx", sheet="more").columns == ("c",)
    with pytest.raises(PonderaError, match=r"no sheet 'mor'\. Did you mean 'more'"):
        upload(data, "a.xlsx", sheet="mor")


def test_sheets_of_notes_before_the_cases_are_passed_over(tmp_path):
    notes, about = [["Exported from the ward"], ["on 2020-01-02"]], [["by", "us"], ["on", "Monday"]]
    rows = [["Disease", "Test"], ["present", "positive"]]
    assert upload(workbook(notes=notes, cases=rows), "a.xlsx").sheet == "cases"
    (path := tmp_path / "a.xlsx").write_bytes(workbook(notes=notes, about=about, cases=rows))
    data = prepare(path, model=example("disease-test"))
    assert data.to_polars().rows() == [("present", "positive")]


def test_a_written_workbook_keeps_text_as_text(tmp_path):
    texts = ["=1+1", "{=A1}", "01", "true", "http://example.org"]
    frame = pl.DataFrame({"=a": texts, "p": [0.25, None, 1e-20, 3, -1]})
    table_writer(tmp_path / "out.xlsx")(frame)
    assert read_table(tmp_path / "out.xlsx").preview().to_dict(as_series=False) == {
        "=a": texts,
        "p": ["0.25", None, "1e-20", "3", "-1"],
    }


def test_a_table_too_long_for_a_sheet_is_refused(tmp_path):
    with pytest.raises(PonderaError, match="Save it as CSV or Parquet"):
        table_writer(tmp_path / "out.xlsx")(pl.select(a=pl.int_range(2**20)))
    assert list(tmp_path.iterdir()) == []


DBC = """// node Fake { "
data-base Shop { number-of-cases = 3;
  default node states = (open, "shut down");
  node Rain (finite-states) { comment = "states = (a b); } //"; num-states = 2; states = (yes no); }
  node "Till no" (finite-states) { states = (1 2 3); }
  node Door;
  node Sales (continuous) { min = 0; max = 99; }
  relation { memory = true; cases = (
    [1, 1, 0, 12.5] /* [0, 0, 0, 0] */
    [yes "1" "shut down" ?]
    [?, 2, open, 3] ); } }
"""
DAT = '# Rain, Door Sales\n2.5, no, "shut down", 12.5\n\n0 yes open 1\n1, #0,, N/A\n1 * NA ?\n'


@pytest.fixture
def shop():
    model = Model()
    model.add_chance("Rain", ["yes", "no"])
    model.add_chance("Door", ["open", "shut down"])
    return model


def test_an_elvira_database_gives_states_by_position_or_by_label():
    table = upload(DBC, "shop.dbc")
    assert cases(table) == {
        "Rain": ["no", "yes", None],
        "Till no": ["2", "1", "3"],
        "Door": ["open", "shut down", "open"],
        "Sales": ["12.5", None, "3"],
    }
    assert prepare(table).domains["Rain"].states == ("yes", "no")
    with pytest.warns(PonderaWarning, match="announces 4 cases, and has 3"):
        prepared(upload(DBC.replace("= 3;", "= 4;"), "shop.dbc"), variables="Door")


def test_the_blanks_of_a_hugin_file_are_noted_as_blanks():
    found = prepare(upload("Rain\nno\n*\nyes\nN/A\n", "shop.dat"))
    assert found.notes == ("Took 2 blank cells as missing: 2 in 'Rain' (rows 3, 5).",)


def test_a_hugin_file_brings_its_weights(shop):
    assert cases(upload(DAT, "shop.dat"), model=shop) == {
        "Rain": ["no", "yes", None],
        "Door": ["shut down", None, None],
        "Sales": ["12.5", None, None],
        "weight": [2.5, 1, 1],
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.dbc", DBC.replace("[1, 1", "[2, 1"), "row 9, column 'Rain': .*from 0 to 1"),
        ("a.dbc", DBC.replace("[yes", "[yess"), "row 10, column 'Rain': .*Did you mean 'yes'"),
        ("a.dbc", DBC.replace("open, 3", "3"), "row 11: the case has 3 cells for 4 nodes"),
        ("a.dbc", DBC[: DBC.index("open, 3")], "row 11: .*cut short"),
        ("a.dbc", CLEAN, "not an Elvira database"),
        ("a.dat", DAT, "row 5, column 'Rain': '#0' is the position of a state"),
        ("a.dat", DAT.replace("2.5,", "x,"), "row 2: a weight must be a number"),
        ("a.dat", DAT.replace('"', ""), "row 2: the row has 5 cells"),
    ],
)
def test_a_fault_in_another_program_s_file_names_its_line(name, content, message):
    with pytest.raises(PonderaError, match=message):
        prepare(upload(content, name))


@pytest.mark.parametrize(
    ("name", "content", "rain"),
    [
        ("a.dbc", DBC.encode(), ["no", "yes", None]),
        ("a.dat", DAT.encode(), ["no", "yes", "yes", None]),
        (
            "a.xlsx",
            workbook(a=[["T"], ["Rain", "Sales"], ["no"], ["?"], ["Yes"]]),
            ["no", None, "yes"],
        ),
    ],
    ids=["dbc", "dat", "xlsx"],
)
@pytest.mark.filterwarnings("ignore:ignored")
def test_predict_reads_every_format(tmp_path, shop, name, content, rain):
    (tmp_path / name).write_bytes(content)
    assert read_cases(tmp_path / name, shop).findings["Rain"].to_list() == rain
