import numpy as np
import pytest

import pondera
from pondera import Criterion, PonderaError
from pondera.economics.doubts import doubts
from pondera.model.timing import Timing


def cohort(alive=(0.5, 0.5), dead=(0, 1), horizon=40, states=("alive", "dead")):
    model = pondera.Model("cohort", kind="mid")
    model.set_criterion(Criterion("cost", "cost", scale=2))
    model.set_criterion(Criterion("life", "effect"))
    model.set_timing(horizon=horizon, counting="half", discount=0.03)
    model.add_decision("Drug", ["no", "yes"])
    model.add_chance("State [0]", states, table=[1, 0])
    rows = [[[0.5, 0.5], [0, 1]], [list(alive), list(dead)]]
    model.add_chance("State [1]", states, parents=["Drug", "State [0]"], table=rows)
    model.add_utility("Price", parents="Drug", table=[0, 9], criterion="cost")
    model.add_utility("Life [0]", parents="State [0]", table=[1, 0], criterion="life")
    return model


def statuses(model, **options):
    return [check.status for check in pondera.audit(model, **options).checks]


def test_sound_models_pass():
    assert statuses(cohort()) == statuses(pondera.example("hip")) == ["passed"] * 4


def test_a_leak_under_one_strategy_fails():
    result = pondera.audit(cohort(alive=(0.5, 0.495)))
    assert not result.ok
    assert "Drug=yes, State [0]=alive sum to 0.995" in result.checks[0].detail


def test_rising_from_the_dead_fails():
    check = pondera.audit(cohort(dead=(0.001, 0.999))).checks[1]
    assert check.status == "failed"
    assert "State [1]=dead is 'alive' with probability 0.001" in check.detail


def test_the_dead_can_be_named():
    model = cohort(dead=(0.1, 0.9), states=("not dead", "D"))
    model.set_table("Life [0]", [1, 0.5])
    assert (statuses(model)[1], statuses(model, dead="D")[1]) == ("skipped", "failed")
    with pytest.raises(PonderaError, match="no state 'E'"):
        pondera.audit(model, dead="E")


@pytest.mark.parametrize("name", ["hiv", "sick-sicker"])
def test_the_dead_are_found_without_a_telling_name(name):
    model = pondera.example(name)
    assert statuses(model) == ["passed"] * 4
    assert "No one leaves 'D'" in str(pondera.audit(model))
    assert not doubts(model)


def built(states=("A", "B", "C"), last=None, cost=None, effect=None, start="A", discount=0.035):
    c = pondera.Cohort(states, start=start, horizon=10)
    c.strategies(usual={})
    c.leave(states[0], {states[1]: 0.3, states[0]: "rest"})
    c.leave(states[1], {states[2]: 0.5, states[0]: "rest"})
    c.leave(states[2], last or {states[2]: 1})
    c.criterion("cost", discount=discount, per_year=cost or {states[1]: 100})
    c.criterion("effect", per_year=effect or {states[0]: 1})
    c.on_enter(states[2], cost=50)
    return c.build()


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({}, "passed"),
        ({"last": {"A": 0.01, "C": "rest"}}, "warning"),
        ({"last": {"B": 1}}, "warning"),
        ({"cost": {"B": 100, "C": 100}}, "warning"),
        ({"effect": {"B": 1, "C": 1}}, "skipped"),  # A earns nothing, but all start there
        ({"states": ("A", "B", "CVDeath"), "effect": {"CVDeath": 1}}, "warning"),
        ({"states": ("A", "B", "otherDeath"), "effect": {"otherDeath": 1}}, "warning"),
    ],
)
def test_the_dead_are_known_by_their_rewards(changes, status):
    assert statuses(built(**changes))[1] == status


def test_leaving_a_state_fails_only_once_it_is_known_to_be_death():
    model = built(last={"A": 0.01, "C": "rest"})
    assert pondera.audit(model).ok
    assert pondera.audit(model, dead="C").checks[1].status == "failed"


def test_neither_an_event_nor_a_pause_in_treatment_is_death():
    model = cohort(states=("A", "D"))
    model.add_chance("Drugged [0]", ["on", "off"], table=[1, 0])
    model.add_chance("Drugged [1]", ["on", "off"], parents="Drugged [0]", table=[[0.5, 0.5]] * 2)
    rows = [[0.1, 0], [0, 0]]
    model.add_utility(
        "Ease [0]", parents=["State [0]", "Drugged [0]"], table=rows, criterion="life"
    )
    model.add_chance("Death [0]", ["yes", "no"], parents="State [0]", table=[[0.5, 0.5], [0, 1]])
    assert pondera.audit(model).checks[1].detail.startswith("No one leaves 'D',")


@pytest.mark.parametrize(("share", "status"), [(0.1, "passed"), (-0.01, "failed")])
def test_survival_that_rises_fails(share, status):
    model = cohort(horizon=4)
    model.remove_node("State [1]")
    model.add_numeric("Year [0]", 0)
    model.add_numeric("Year [1]", "{Year [0]} + 1")
    model.set_parents("State [0]", ["Year [0]"])
    model.set_table("State [0]", ["rest", f"0.2 + {share} * {{Year [0]}}"])
    assert statuses(model)[1] == status


@pytest.mark.parametrize(
    ("cell", "discount", "status"),
    [
        ("100 / 1.035 ** time", 0.035, "failed"),
        ("100 / 1.035 ** time", 0, "warning"),
        ("100 - time", 0.035, "passed"),
    ],
)
def test_a_discount_typed_into_a_cell_is_found(cell, discount, status):
    check = pondera.audit(built(cost={"B": cell}, discount=discount)).checks[2]
    assert check.status == status
    assert ("3.5% a year" in check.detail) == (status != "passed")


def test_the_options_of_a_run_count():
    model = cohort()
    model.set_parameter("back", 0)
    model.set_column("State [1]", {"Drug": "yes", "State [0]": "dead"}, ["back", "rest"])
    assert statuses(model, horizon=3)[1::2] == ["passed", "warning"]
    assert statuses(model, parameters={"back": 0.1})[1] == "failed"
    assert statuses(model, parameters={"back": 0.1}, policies={"Drug": "no"})[1] == "passed"


@pytest.mark.parametrize(("value", "count"), [(1, 0), (0.99, 0), (0.9, 1)])
def test_a_base_value_far_from_its_distribution_is_doubted(value, count):
    model = cohort()
    model.set_parameter("u", value, distribution=pondera.Distribution("beta", alpha=200, beta=3))
    assert len(doubts(model)) == count


def test_a_discount_that_outlives_a_rate_of_zero_fails(monkeypatch):
    monkeypatch.setattr(Timing, "discounts", lambda self, _: 0.99 ** np.arange(self.last + 1))
    assert statuses(cohort())[2] == "failed"


def test_a_short_horizon_is_a_warning():
    result, worth = pondera.audit(cohort(alive=(0.9, 0.1), horizon=10)), 0.9 / 1.03
    assert result.ok
    assert result.checks[3].status == "warning"
    assert f"{worth**10 * (1 - worth) / (1 - worth**11):.1%} of 'life' under 'yes'" in str(result)


def test_only_markov_models_are_audited():
    with pytest.raises(PonderaError, match="only a Markov model"):
        pondera.audit(pondera.example("asia"))
