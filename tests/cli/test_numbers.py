import pytest

from pondera import PonderaError
from pondera.cli.numbers import series


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("20000,30000", [20_000, 30_000]),
        ("1, 500", [1, 500]),
        ("0,500,1000", [0, 500, 1000]),
        ("[0.25,75%]", [0.25, 0.75]),
        ("-1:1:1", [-1, 0, 1]),
        ("0:10:4", [0, 4, 8]),
        ("0:100", list(range(0, 101, 2))),
    ],
)
def test_a_series_is_a_list_or_a_range(text, values):
    assert series(text, "--wtp") == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("20,000", "one number or several"),
        ("1,500.5", "one number or several"),
        ("20,000,30,000", "one number or several"),
        ("0:50,000", "one number or several"),
        ("5:1", "rising range"),
        ("1:1", "rising range"),
        ("0:1:0", "rising range"),
        ("0:1e9:1", "rising range"),
        ("0:4:2:1", "rising range"),
        ("inf", "is not a number"),
        ("", "is not a number"),
    ],
)
def test_a_series_in_doubt_is_refused(text, message):
    with pytest.raises(PonderaError, match=message):
        series(text, "--wtp")
