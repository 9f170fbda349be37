"""Transition matrices, against published counts and a case worked by hand."""

import json

import numpy as np
import pytest

import pondera


def mixed():
    """Half of the cohort are frail, and those die sooner."""
    model = pondera.Model(kind="mid")
    model.set_timing(horizon=4)
    model.add_chance("Frail", {"no": 0.5, "yes": 0.5})
    model.add_chance("S [0]", {"alive": 1, "dead": 0})
    table = {("alive", "no"): [0.9, 0.1], ("alive", "yes"): [0.5, 0.5], ("dead", "*"): "dead"}
    model.add_chance("S [1]", ["alive", "dead"], parents=["S [0]", "Frail"], table=table)
    model.add_utility("Life [0]", parents="S [0]", table=[1, 0])
    return model


def test_a_row_averages_over_those_still_in_its_state():
    stay = (0.9**3 + 0.5**3) / (0.9**2 + 0.5**2)
    found = pondera.transitions(mixed(), cycle=3)
    np.testing.assert_allclose(found.matrix, [[stay, 1 - stay], [0, 1]])
    frail = pondera.transitions(mixed(), cycle=3, evidence={"Frail": "yes"})
    np.testing.assert_allclose(frail.matrix[0], [0.5, 0.5])


def test_the_strategy_and_the_cycle_pick_the_matrix():
    hiv, counts = pondera.example("hiv"), np.array([350, 116, 17]) / 1734
    treated = pondera.cea(hiv).names[1]
    for cycle, ratio in (2, 0.509), (3, 1):
        found = pondera.transitions(hiv, strategy=treated, cycle=cycle)
        np.testing.assert_allclose(found.matrix[0, 1:], counts * ratio)


def test_a_state_that_no_one_is_in_has_a_blank_row():
    found = pondera.transitions(mixed(), cycle=1)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["matrix"]["dead"] is None
    assert "A row is blank" in str(found)
    assert pondera.draw(found).svg.count('class="pd-link"') == 2


@pytest.mark.parametrize(
    ("asked", "words"),
    [({"cycle": 0}, "1 to 4"), ({"cycle": 5}, "1 to 4"), ({"variable": "Life"}, "no chance")],
)
def test_bad_input_is_refused(asked, words):
    with pytest.raises(pondera.PonderaError, match=words):
        pondera.transitions(mixed(), **asked)


def test_strategies_share_the_first_cycle_that_fills_their_rows():
    cohort = pondera.Cohort(["well", "harmed", "dead"], start="well", horizon=5)
    cohort.strategies(wait={"risk": 0}, treat={"risk": 0.25})
    cohort.leave("well", {"harmed": "risk", "well": "rest"})
    cohort.leave("harmed", {"dead": 0.5, "harmed": "rest"})
    cohort.absorbing("dead")
    cohort.criterion("effect", per_year={"well": 1})
    waiting = pondera.transitions(cohort.build())
    assert (waiting.cycle, waiting.is_full) == (3, False)
    expected = [[0.75, 0.25, 0], [0, 0.5, 0.5], [0, 0, 1]]
    np.testing.assert_allclose(waiting.under("treat").matrix, expected)
