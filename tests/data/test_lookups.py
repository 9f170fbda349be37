"""Look-up and life tables, laid out as statistical agencies lay them out."""

from math import inf, log

import pytest
import xlsxwriter

from pondera import PonderaError
from pondera.data.life_tables import read_life_table
from pondera.data.lookups import Choice, Content

SIDE_BY_SIDE = """National life tables
Period expectation of life

Males,,,,Females,,
age,mx,qx,,age,mx,qx
60,0.02,0.0198,,60,0.01,0.00995
61,0.04,0.0392,,61,0.03,0.0296
"""
BY_YEAR = """Table 1. Life table for the total population,,
Age (years),qx,lx
0\N{EN DASH}1,0.1,"100,000"
1\N{EN DASH}2,0.2,"90,000"
2 and over,1.000000,"72,000"
,,
SOURCE: the registry.,,
"""
ABRIDGED = """Sex,Age group,nqx
Male,<1 year,0.3
Male,1-4 years,0.3
Female,1-4 years,0.2
Female,<1 year,0.1
Female,5+ years,1
"""
BANDS = "age,men,women\n55-64,0.2,0.1\n65-74,0.4,0.3\n"


def read(text, holds=None, **choice):
    return read_life_table(Content("life.csv", text.encode()), Choice(**choice), holds)


@pytest.mark.parametrize(
    ("text", "options", "keys", "rates", "until"),
    [
        (SIDE_BY_SIDE, {"column": "mx (2)"}, [60, 61], [0.01, 0.03], None),
        (BY_YEAR, {}, [0, 1], [-log(0.9), -log(0.8)], 2),
        (ABRIDGED, {"where": {"sex": "female"}}, [0, 1], [-log(0.9), -log(0.8) / 4], 5),
        (BANDS, {"column": "women", "holds": "qx"}, [55, 65], [-log(0.9), -log(0.7)], 75),
        (BANDS, {"column": "men", "holds": "nqx"}, [55, 65], [-log(0.8) / 10, -log(0.6) / 10], 75),
        ("Age;qx;mx\n99;0,33;0,4\n100+;1;0,5\n", {}, [99, 100], [0.4, 0.5], inf),
        ('age,"Death rate per 100,000"\n60-70,900\n70-80,2100\n', {}, [60, 70], [0.009, 0.021], 80),
        ("Year,Age,mx\n2019,9,0.1\n2020,9,0.2\n", {"where": {"year": 2020}}, [9], [0.2], None),
    ],
)
def test_life_tables_give_rates(text, options, keys, rates, until):
    assert read(text, **options)[:3] == (keys, pytest.approx(rates), until)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (SIDE_BY_SIDE, {}, r"which column.*'mx \(1\)'.*'mx \(2\)'"),
        (ABRIDGED, {}, "row 5, column 'Age group'.*more than one row.*where="),
        (ABRIDGED, {"where": {"sex": "woman"}}, "no row has 'woman'"),
        (BANDS, {"column": "men"}, "names no measure"),
        ("age,qx\n60,0.1\n65,0.2\n", {}, "not one year wide"),
        ("age,mx\n0-4,0.1\n10-14,0.2\n", {}, "row 3.*'10-14' does not begin where '0-4' ends"),
        ("age,mx\n60,0.1\n61,\n62,0.2\n", {}, "row 3, column 'mx': '' is not a number"),
        ("age,mx\n60,0.1\n61,\n", {}, "row 3, column 'mx'"),
        ("age,qx\n60,12.5\n", {}, "12.5 at age 60.*per 1000"),
        ("year,mx\n60,0.1\n", {}, "no column 'age'"),
        ("age,Probability of surviving\n60,0.99\n", {}, "names no measure of death"),
        ("age,Survival rate\n60,0.99\n", {}, "names no measure of death"),
    ],
)
def test_what_is_in_doubt_is_refused(text, options, message):
    with pytest.raises(PonderaError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("unit", "people"),
    [
        ("per 1,000", 1000),
        ("per 1\N{NO-BREAK SPACE}000 people", 1000),
        ("(/1000)", 1000),
        ("per thousand", 1000),
        ("\N{PER MILLE SIGN}", 1000),
        ("per 100k", 100_000),
        ("Per 100 000", 100_000),
        ("per hundred thousand", 100_000),
        ("per 1,000,000", 10**6),
        ("per million", 10**6),
        ("(%)", 100),
        ("per cent", 100),
        ("upper 95% limit", 1),
        ("2010/11", 1),
    ],
)
def test_a_heading_says_among_how_many_people(unit, people):
    assert read(f'age,"Death rate {unit}"\n20,0.8\n').values == [0.8 / people]


def test_a_workbook_of_several_sheets_needs_one_named(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "life.xlsx") as book:
        for name, rate in {"Men": 0.2, "Women": 0.1}.items():
            sheet = book.add_worksheet(name)
            rows = [["Life table"], [], ["Age", "mx"], [99, rate], ["100+", 0.5], [], ["Source: x"]]
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    assert read_life_table(path, Choice(sheet="Women"))[:3] == ([99, 100], [0.1, 0.5], inf)
    with pytest.raises(PonderaError, match=r"which sheet.*'Men'.*'Women'"):
        read_life_table(path, Choice())
