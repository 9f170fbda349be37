import pytest

import pondera
from pondera.editor.sheet import Sheet
from pondera.editor.typed import count, distribution_in, distribution_text, number_in


def sheet_of(row):
    model = pondera.Model()
    model.set_parameter("p", 0.5)
    model.add_chance("X", list("abc")[: len(row)], table=row)
    return Sheet(model.family("X"), model["X"].relation)


@pytest.mark.parametrize(
    ("start", "typed", "expected"),
    [
        ([None, None], [(0, "0.92")], ["0.92", "0.08"]),
        ([0.5, 0.5], [(0, "0.9"), (1, "0.3")], ["0.7", "0.3"]),
        ([None] * 3, [(0, "0.1")], ["0.1", "", ""]),
        ([None] * 3, [(2, "0.1"), (1, "0.2")], ["0.7", "0.2", "0.1"]),
        ([0.2, 0.3, 0.5], [(0, "0.6")], ["0.6", "0.3", "0.1"]),
        ([0.2, 0.3, 0.5], [(0, "0.9")], ["0.9", "0.3", "0.5"]),  # never a negative complement
        ([0.2, 0.3, 0.5], [(0, ".1"), (1, ".1"), (2, ".1")], ["0.1"] * 3),  # what was typed stays
        (["p", "rest"], [(0, "0.4")], ["0.4", "rest"]),
        ([0.5, 0.5], [(1, "")], ["0.5", ""]),
        ([None] * 3, [(0, "1")], ["1", "0", "0"]),
        ([0.2, 0.3, 0.5], [(1, "1")], ["0", "1", "0"]),
        ([0.5, 0.5], [(1, "p")], ["rest", "p"]),
        ([None] * 3, [(0, "1/3")], ["1/3", "", ""]),
        ([None] * 3, [(0, "1/3"), (1, "0.5")], ["1/3", "0.5", "rest"]),
    ],
)
def test_the_complement(start, typed, expected):
    sheet = sheet_of(start)
    for column, text in typed:
        sheet.enter(0, column, text)
    assert sheet.cells == [expected]


@pytest.mark.parametrize(
    ("text", "cause"), [(".1\t.2\t.7", "do not fit"), ("0\t1,000", "two readings")]
)
def test_a_refused_paste_changes_nothing(text, cause):
    sheet = sheet_of([0.5, 0.5])
    with pytest.raises(pondera.PonderaError, match=cause):
        sheet.enter(0, 0, text)
    assert sheet.cells == [["0.5", "0.5"]]


@pytest.mark.parametrize(
    "text", ["0.125", "0,125", ",125", "12.5%", "12,5 %", "1,25E-1", " .125\xa0"]
)
def test_spellings_of_a_number(text):
    assert number_in(text) == 0.125


@pytest.mark.parametrize("name", ["hiv", "hip"])
def test_a_distribution_reads_back_from_its_text(name):
    for parameter in pondera.example(name).parameters.values():
        assert distribution_in(distribution_text(parameter.distribution)) == parameter.distribution


def test_a_refused_entry_cannot_be_applied_as_the_old_number():
    sheet = sheet_of([0.5, 0.5])
    for step in lambda: sheet.enter(0, 0, "1,500"), sheet.table:
        with pytest.raises(pondera.PonderaError, match="two readings"):
            step()


@pytest.mark.parametrize(
    "text",
    ["1 234 567,5", "1,234,567.5", "1.234.567,50", "£ 1234567.50", "1\u202f234\u202f567,5\xa0€"],
)
def test_spellings_of_an_amount(text):
    assert number_in(text) == 1234567.5
    assert number_in(f"-{text}") == -1234567.5


@pytest.mark.parametrize("text", ["1,500", "€1.500", "1.500 €", "1,500 $"])
def test_an_amount_with_two_readings_is_refused(text):
    with pytest.raises(pondera.PonderaError, match="two readings"):
        number_in(text)


@pytest.mark.parametrize("text", ["1 5", "12,34,567", "1,234,56", "0 500", "$", "1.5.2"])
def test_what_only_resembles_a_number_is_none(text):
    assert number_in(text) is None


@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        (".9\t.3\n.1\t.7", [["0.9", "0.1"], ["0.3", "0.7"]]),  # a column for each row
        (".9\t.1\n.3\t.7", [["0.9", "0.1"], ["0.3", "0.7"]]),
        (".9\t.3\n.2\t.7", [["0.9", "0.3"], ["0.2", "0.7"]]),  # wrong either way
    ],
)
def test_a_pasted_table_is_turned_only_where_just_its_columns_sum_to_one(pasted, expected):
    sheet = Sheet(pondera.example("disease-test").family("Test"), None)
    sheet.enter(0, 0, pasted)
    assert sheet.cells == expected


@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        ("£5,034\n-$1,500", ["5034", "-1500"]),
        ("5,034\n7119.5", ["5034", "7119.5"]),
        ("5,034\n1,000,000", ["5034", "1000000"]),
        ("5,034\n£1,500", ["5034", "1500"]),
        ("5,034\n0,5", ["5.034", "0.5"]),
        ("5.034\n1.200,5", ["5034", "1200.5"]),
    ],
)
def test_a_currency_or_another_cell_settles_a_reading(pasted, expected):
    sheet = Sheet(pondera.example("decide-test").family("Cost of test"), None)
    sheet.enter(0, 0, pasted)
    assert [row[0] for row in sheet.cells] == expected


@pytest.mark.parametrize(
    ("cells", "total"),
    [
        (["p", "rest"], "1"),
        (["p", "0.2"], "⚠ 0.7"),
        (["3*p", "rest"], "⚠ negative"),
        (["q", "0"], ""),
    ],
)
def test_a_row_of_parameters_has_its_sum_at_base_values(cells, total):
    sheet = sheet_of([0.5, 0.5])
    sheet.cells = [cells]
    assert sheet.total(0) == total


def test_two_counts_are_not_read_as_one_with_decimals():
    assert [count(text, "a count") for text in ("1312", " ", "-", "0.5")] == [1312, 0, 0, 0.5]
    with pytest.raises(pondera.PonderaError, match="one number"):
        count("1312,437", "the total")


def test_counts_make_a_dirichlet_row():
    sheet, made = sheet_of([None] * 3), []
    sheet.doubt_row(0, "q", [0, 1312, 437], made.append)
    assert sheet.cells == [["0", "q[0]", "q[1]"]]
    assert made[0].value == pytest.approx((1312 / 1749, 437 / 1749))
    assert made[0].distribution == pondera.Distribution("dirichlet", alpha=[1312, 437])


def test_what_a_link_rules_out_starts_at_zero():
    model = pondera.Model(kind="dan")
    model.add_decision("Test", ["no", "yes"])
    model.add_chance("Result", ["low", "high"])
    model.restrict("Test", "Result", {"no": []})
    sheet = Sheet(model.family("Result"), None)
    assert (sheet.cells, sheet.total(0)) == ([["0", "0"], ["", ""]], "does not exist")
