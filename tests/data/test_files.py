import polars as pl
import pytest

import pondera
from pondera import Intervals, Model, PonderaError, PonderaWarning
from pondera.data.files import read_cases, table_writer

CLEAN = "Größe,fever,code\nklein,38.5,01\n,,\ngroß,36,NA\n"
FINDINGS = {
    "Größe": ["klein", None, "groß"],
    "fever": ["high", None, "normal"],
    "code": ["01", None, "NA"],
}
ODD_STATES = ["=1+1", "'=1+1", "-5", "+", "@home", " padded ", 'a "b", c', "two\nlines"]


@pytest.fixture
def model():
    model = Model()
    model.add_chance("Größe", ["klein", "groß"])
    model.add_chance("fever", Intervals([30, 38, 45], ["normal", "high"]))
    model.add_chance("code", ["1", "01", "NA", "None", "TRUE"])
    model.add_chance("flag", ["true", "false"])
    model.add_chance("income", Intervals([0, 1000, 1e7], ["low", "high"]))
    model.add_chance("=odd", ODD_STATES)
    return model


@pytest.fixture
def read(tmp_path, model):
    def read(content, **options):
        path = tmp_path / "cases.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_cases(path, model, **options)

    return read


def findings(cases):
    return cases.findings.to_dict(as_series=False)


SAVED_AS = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal comma": CLEAN.replace("38.5", '"38,5"'),
    "title": 'Ward 3, the 5" log; fever\n\n' + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty lines": CLEAN.replace("\n", "\n\n"),
    "blank rows at the end": CLEAN + ",,\n,,\n",
    "no last newline": CLEAN.rstrip(),
    "spaces": CLEAN.replace(",", " , "),
    "spaces round quotes": CLEAN.replace("klein,38.5", ' "klein" , "38.5" '),
    "capitals": CLEAN.replace("fever", "Fever").replace("klein", "KLEIN"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "unnamed index": "".join(f"{n or ''},{row}\n" for n, row in enumerate(CLEAN.split())),
    "marks for unknown": CLEAN.replace(",,", "NA,?,#N/A"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, form):
    assert findings(read(SAVED_AS[form])) == FINDINGS


def test_categories_keep_their_spelling(read):
    states = ["01", "1", "NA", "None", "TRUE"]
    assert findings(read("\n".join(["code", *states]))) == {"code": states}


def test_an_empty_line_is_a_case_only_where_there_is_one_column(read):
    assert findings(read("flag\nTRUE\n\nfalse\n\n")) == {"flag": ["true", None, "false"]}


def test_a_title_may_be_the_name_of_a_node(read):
    assert findings(read("Fever\nid,fever\n\t\n1,39\n", keep=["id"])) == {"fever": ["high"]}


def test_a_header_alone_is_no_cases(read):
    assert findings(read("flag,fever\n")) == {"flag": [], "fever": []}


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    cases = read('Title\nnote,flag\n"two\n\nlines",true\n\n007,false\n', keep=["note"])
    assert cases.rows.to_list() == [3, 5]
    assert cases.kept["note"].to_list() == ["two\n\nlines", "007"]


@pytest.mark.parametrize(
    ("content", "states"),
    [
        ("income;flag\n1,234;\n0,5;\n", ["low", "low"]),
        ("income;flag\n1.234;\n2.000,5;\n", ["high", "high"]),
        ("income;flag\n1.234;\n0.5;\n", ["low", "low"]),
        ('income,flag\n"1,234",\n0.5,\n', ["high", "low"]),
        ("income,flag\n1.234,\n", ["low"]),
        ("income;flag\n1 234,5;\n", ["high"]),
    ],
)
def test_the_column_shows_which_mark_is_the_decimal_one(read, content, states):
    assert findings(read(content))["income"] == states


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("T\n\nflag,code\ntrue,1\ntreu,1\n", r"row 5, column 'flag': .*Did you mean 'true'\?"),
        ("fever\n37\n51\n", r"row 3, column 'fever': .*Its range is \[30, 45\]"),
        ("income;flag\n1,234;true\n", "row 2, column 'income': '1,234' could be a fraction"),
        ("income;flag\n1.234;true\n", "row 2, column 'income': '1.234' could be a fraction"),
        ("fever,flag\n38,5,true\n", "row 2: the row has 3 cells, and the header has 2"),
        ("fever,flag\n38,true\nTotal\n", "row 3: the row has 1 cell, and the header has 2"),
        ('flag,code\ntrue,1\n"true,1\nfalse,1\n', "row 3: a quote is out of place"),
        ("flag,Flag\ntrue,true\n", "the columns 'flag' and 'Flag' are both node 'flag'"),
        ("flag,flag\ntrue,false\n", "two columns named 'flag'"),
        ("flag,fevre\ntrue,39\n", "no node 'fevre'. Did you mean 'fever'"),
        ("a,b\n1,2\n", "no column is named after a node. The table has 'a', 'b'"),
        ("", "the file is empty"),
        (b"PK\x03\x04", "workbook"),
        (b"PAR1 and no more", "Parquet data is damaged"),
    ],
)
def test_a_fault_names_its_place_and_cause(read, content, message):
    with pytest.raises(PonderaError, match=rf"cases\.csv.*{message}"):
        read(content)


def test_a_wrong_guess_of_the_encoding_never_drops_a_column(read, model):
    model.rename_node("flag", "Año")
    try:
        outcome = findings(read("Año;code\r\ntrue;1\r\n".encode("cp1252")))
    except PonderaError as error:
        outcome = str(error).rpartition(", ")[2]
    assert outcome in ({"Año": ["true"], "code": ["1"]}, "save it as UTF-8.")


def test_another_column_is_not_dropped_in_silence(read):
    with pytest.warns(PonderaWarning, match="ignored 'ward'"):
        assert findings(read("flag,ward\ntrue,39\n")) == {"flag": ["true"]}


def test_parquet_columns_may_have_any_plain_type(tmp_path, model):
    columns = {
        "flag": [True, None, False],
        "fever": pl.Series([38, float("nan"), 37.9], dtype=pl.Float32),
        "income": [1000, None, 999],
        "Größe": pl.Series(["groß", None, "klein"], dtype=pl.Categorical),
        "code": [None] * 3,
    }
    pl.DataFrame(columns).write_parquet(tmp_path / "cases.parquet")
    assert read_cases(tmp_path / "cases.parquet", model).findings.rows() == [
        ("true", "high", "high", "groß", None),
        (None,) * 5,
        ("false", "normal", "low", "klein", None),
    ]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.parquet", "out.xlsx"])
def test_odd_states_survive_writing_and_reading(tmp_path, model, name):
    frame = pl.DataFrame({"=odd": pl.Series(ODD_STATES, dtype=pl.Enum(ODD_STATES))})
    table_writer(tmp_path / name)(frame)
    assert findings(read_cases(tmp_path / name, model)) == {"=odd": ODD_STATES}


def test_a_spreadsheet_finds_no_formula_and_numbers_stay_numbers(tmp_path):
    frame = pl.DataFrame({"=a": ["=1+1", "@b", "-c", "-5", "+"], "p": [-0.5] * 5})
    table_writer(tmp_path / "out.csv")(frame)
    lines = (tmp_path / "out.csv").read_text().split()
    assert lines == ["'=a,p", "'=1+1,-0.5", "'@b,-0.5", "'-c,-0.5", "-5,-0.5", "+,-0.5"]


def test_an_unknown_kind_of_table_is_refused_before_any_work(tmp_path):
    with pytest.raises(PonderaError, match=r"must end in one of '\.csv'"):
        table_writer(tmp_path / "out.doc")


@pytest.mark.parametrize(
    ("states", "encoding"),
    [
        (["≥5", "≤3"], "utf-8"),
        (["✅", "❌"], "utf-8-sig"),
        (["groß", "Öl"], "cp1252"),
        (["Fièvre", "no"], "cp1252"),
        (["Niño", "£5"], "cp1252"),
        (["très âgé", "garçon"], "cp1252"),
        (["niño", "sí"], "utf-16"),
        (["молодой", "старый"], "cp1251"),
        (["mężczyzna", "średni"], "cp1250"),
        (["男性", "女性です"], "cp932"),
    ],
)
def test_a_short_file_keeps_its_letters(states, encoding, tmp_path, monkeypatch):
    if encoding == "cp1250":
        monkeypatch.setattr("pondera.data.delimited.getencoding", lambda: encoding)
    (tmp_path / "a.csv").write_text("a;b\n{};1\n{};2\n".format(*states), encoding)
    assert set(pondera.prepare(tmp_path / "a.csv").domains["a"].states) == set(states)


def test_a_word_among_a_few_measurements_is_named(tmp_path):
    (tmp_path / "a.csv").write_text("dose\n" + "".join(f"{n}.5\n" for n in range(11)) + "#DIV/0!")
    with pytest.raises(pondera.PonderaError, match=r"row 13.*'#DIV/0!' is not a number"):
        pondera.prepare(tmp_path / "a.csv")


def test_an_empty_row_of_a_workbook_is_like_an_empty_line(tmp_path, model):
    frame = pl.DataFrame({"id": ["a", None, "b", "c"], "flag": ["true", None, None, "false"]})
    table_writer(path := tmp_path / "cases.xlsx")(frame)
    with pytest.warns(PonderaWarning, match="row 3: empty rows are skipped"):
        cases = read_cases(path, model, keep=["id"])
    assert findings(cases) == {"flag": ["true", None, "false"]}
    assert (cases.kept["id"].to_list(), cases.rows.to_list()) == (["a", "b", "c"], [2, 4, 5])
    table_writer(path)(frame.select("flag"))
    assert findings(read_cases(path, model)) == {"flag": ["true", None, None, "false"]}
