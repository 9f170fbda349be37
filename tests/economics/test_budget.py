"""Budget impact, against sums that are written out and against `cea`."""

import numpy as np
import pytest

import pondera
from pondera import Criterion, PonderaError, budget_impact

SWITCH = {"current": "old", "future": "new", "eligible": 1, "years": 3}


def therapy(cycle="1 year", horizon=3):
    """Half die in each cycle on the old drug, and a fifth on the new, which needs a test."""
    model = pondera.Model(kind="mid")
    model.set_criterion(Criterion("drugs", "cost", "£"))
    model.set_criterion(Criterion("tests", "cost", "p", scale=0.01))
    model.set_criterion(Criterion("health", "effect"))
    model.set_timing(horizon=horizon, cycle=cycle, counting="start", discount=0.1)
    model.add_decision("Drug", ["old", "new"])
    model.add_chance("State [0]", {"alive": 1, "dead": 0})
    moves = {("alive", "old"): [0.5, 0.5], ("alive", "new"): [0.8, 0.2], ("dead", "*"): "dead"}
    model.add_chance("State [1]", ["alive", "dead"], parents=["State [0]", "Drug"], table=moves)
    pills = {("alive", "old"): 100, ("alive", "new"): 300, ("dead", "*"): 0}
    model.add_utility("Pills [0]", parents=["State [0]", "Drug"], table=pills, criterion="drugs")
    model.add_utility("Test", parents="Drug", table=[0, 5000], criterion="tests")
    model.add_utility("Life [0]", parents="State [0]", table=[1, 0], criterion="health")
    return model


def test_three_years_written_out():
    future = {"new": [0.1, 0.5, 1], "old": "rest"}
    result = budget_impact(
        therapy(), current="old", future=future, eligible=90, entrants=[10, 20, 30], years=3
    )
    assert result.per_patient == pytest.approx(np.array([[100, 50, 25], [350, 240, 192]]))
    current = [100 * 100, 100 * 50 + 20 * 100, 100 * 25 + 20 * 50 + 30 * 100]
    spent = [
        90 * 100 + 10 * 350,
        90 * 50 + 10 * 240 + 10 * 100 + 10 * 350,
        90 * 25 + 10 * 192 + 10 * 50 + 10 * 240 + 30 * 350,
    ]
    assert result.current == pytest.approx(current)
    assert result.future == pytest.approx(spent)
    assert result.total == pytest.approx(sum(spent) - sum(current))
    assert pondera.plot(result).data[0].y == pytest.approx(np.subtract(spent, current))
    assert pondera.plot(result, "spending").data[1].y == pytest.approx(spent)
    assert "Discount" not in str(result)
    assert result.to_dict()["discount"]["drugs"] == 0


@pytest.mark.parametrize("counting", ["start", "half", "end"])
def test_years_add_up_to_the_undiscounted_cea(counting):
    model = therapy("3 months", 20)
    spent = budget_impact(model, **SWITCH, counting=counting).future.cumsum()
    runs = [pondera.cea(model, horizon=4 * y, discount=0, counting=counting) for y in (1, 2, 3)]
    assert spent == pytest.approx([run["new"].cost for run in runs])


def test_a_cycle_that_spans_two_years_is_split():
    result = budget_impact(therapy("8 months", 5), **SWITCH)
    assert result.current == pytest.approx([100 + 50 / 2, 50 / 2 + 25, 12.5 + 6.25 / 2])


def test_a_cost_that_is_left_out_is_not_spent():
    assert budget_impact(therapy(), **SWITCH, exclude=["tests"]).future[0] == pytest.approx(300)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"years": 4}, "outlasts the horizon"),
        ({"future": {"new": [1, 0.5, 1]}}, "sum to 0.5 in year 2"),
        ({"future": {"new": 20, "old": "rest"}}, "sum to 20 in year 1"),
        ({"future": {"new": "rest", "old": "rest"}}, "more than once"),
        ({"future": {"new": -1, "old": 2}}, "cannot be -1"),
        ({"future": "neww"}, "no strategy 'neww'"),
        ({"entrants": [1, 2]}, "2 numbers for 3 years"),
        ({"entrants": {2025: 1, 2026: 2, 2027: 3}}, "in the order of the years"),
        ({"future": ["new"]}, "as a strategy"),
        ({"eligible": 0}, "no patients"),
        ({"counting": "simpson", "horizon": 4}, "in which year"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(PonderaError, match=message):
        budget_impact(therapy(), **SWITCH | change)


def test_a_model_without_time_is_refused():
    with pytest.raises(PonderaError, match="Use a Markov model"):
        budget_impact(pondera.example("asia"), **SWITCH)
