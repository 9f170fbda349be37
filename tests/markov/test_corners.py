"""Edits, names and drawn numbers that could change a Markov model's meaning unseen."""

import gc
import warnings

import numpy as np
import pytest

import pondera
from pondera import Distribution, Function, PonderaError, Shift, Tree
from pondera.economics.doubts import doubts


def totals(model, **options):
    return np.array([(s.cost, s.effect) for s in pondera.cea(model, **options).strategies])


def with_clock(model, start, name="Age"):
    model.add_numeric(f"{name} [0]", start)
    model.add_numeric(f"{name} [1]", relation=Shift())
    return model


def uniform(low, high):
    return Distribution("uniform", low=low, high=high)


@pytest.mark.parametrize("time", [0, 1])
def test_an_edit_reaches_every_slice_of_a_variable(time):
    model = pondera.example("hiv")
    before = totals(model)
    model.rename_node(f"State [{time}]", f"Health [{time}]")
    model.rename_node(f"Time in treatment [{time}]", f"Years [{time}]")
    model.rename_state(f"Health [{time}]", "D", "dead")
    model.set_states(f"Health [{time}]", ["dead", "C", "B", "A"])
    assert model["Health [0]"].states == model["Health [1]"].states == ("dead", "C", "B", "A")
    assert totals(model) == pytest.approx(before)


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        ("Age [2]", "one slice earlier"),
        ("Age", "keep the"),
        ("Years [2]", "keep the"),
        ("Life [1]", "another variable"),
    ],
)
def test_a_name_that_would_break_a_variable_is_refused(survival, new, cause):
    before = with_clock(survival, 60).copy()
    with pytest.raises(PonderaError, match=cause):
        survival.rename_node("Age [1]", new)
    assert survival == before


def test_an_edit_keeps_the_numbers_and_parameters_that_cells_use(survival):
    survival.add_numeric("Risk [0]", 0.5)
    survival.add_decision("D", ["n", "y"])
    rows = {"n": ["rest", "dies", "{Risk [0]}"], "y": [0.9, 0.1, 0]}
    survival.add_chance("X [0]", ["a", "b", "c"], parents=["D", "Risk [0]"], table=rows)
    survival.add_utility("Bill [0]", parents=["D", "Risk [0]"], table=[0, "100 * {Risk [0]}"])

    def shares(model):
        return pondera.evolution(model, "X", strategy="n", parameters={"dies": 0.4}).values[0, 0]

    fewer = survival.copy()
    fewer.set_states("X [0]", ["d", "b", "a"])
    assert shares(fewer) == pytest.approx([0, 0.8, 0.2])
    for child in ("X [0]", "Bill [0]"):
        survival.remove_link("D", child)
    assert shares(survival) == pytest.approx([0.5, 0.25, 0.25])
    assert totals(survival)[0, 0] == pytest.approx(50)


def test_a_lost_state_leaves_the_others_uncertain():
    model = pondera.example("hiv")
    model.set_states("State [1]", ["A", "B", "D"])
    draws = pondera.psa(model, 20, seed=1, horizon=1, policies={"Therapy": "monotherapy"})
    a, b, _, d = draws.parameters["from_A"].T
    assert draws.effect[:, 0] == pytest.approx((a + b) / (a + b + d))


@pytest.mark.parametrize("name", ["Care[0]", "Care [00]", "Care [ 0 ]", "Care [0] "])
def test_a_mistyped_slice_is_not_taken_for_a_one_off(survival, name):
    with pytest.raises(PonderaError, match=r"as in 'Care \[0\]'"):
        survival.add_utility(name, table=1)


@pytest.mark.parametrize(("unit", "step"), [("years", 0.25), ("Month", 3), ("", 3), ("points", 3)])
def test_a_clock_runs_in_its_own_unit_of_time(survival, unit, step, tmp_path):
    with_clock(survival, 60).set_timing(cycle="3 months")
    survival.describe("Age [1]", unit=unit)
    survival.set_table("State [1]", [[0.8, 0.2], [0, 1]])
    survival.remove_parameter("dies")
    with warnings.catch_warnings(action="ignore", category=pondera.PonderaWarning):
        pondera.save(survival, tmp_path / "model.pgmx")
    for model in (survival, pondera.load(tmp_path / "model.pgmx")):
        assert pondera.evolution(model, "Age").values[0, 2, 0] == pytest.approx(60 + 2 * step)


def test_a_result_says_which_stored_findings_it_did_not_use():
    result = pondera.cea(pondera.example("hip"), evidence={"Age at entry": 80})
    assert "Stored in the model, but not used: Sex=female" in str(result)


def test_a_stored_policy_can_be_lifted_for_one_run():
    model = pondera.example("hiv")
    model.set_relation("Therapy", pondera.Delta("monotherapy"))
    assert [len(totals(model, policies=p)) for p in ({}, {"Therapy": None})] == [1, 2]


def test_a_part_of_a_criterion_can_be_changed_alone():
    model = pondera.example("hiv")
    model.set_criterion("cost", unit="EUR")
    assert (model.criteria["cost"].unit, model.criteria["cost"].discount) == ("EUR", 0.06)


@pytest.mark.parametrize("kind", ["mid", "influence-diagram", "dan"])
def test_strategies_provide_for_a_state_behind_a_threshold(kind):
    model = pondera.Model(kind=kind)
    model.set_parameter("age", 60, distribution=uniform(50, 80))
    model.add_chance(
        "Risk", {"low": "rest", "high": "max(0, (age - 65) / 15)"}, always_observed=kind == "dan"
    )
    model.add_decision("Treat", ["no", "yes"], parents="Risk")
    model.add_utility("Health", parents=["Risk", "Treat"], table=[[10, 6], [0, 8]])
    draws = pondera.psa(model, 100, seed=1, **{"horizon": 1} if kind == "mid" else {})
    high = np.maximum(0, (draws.parameters["age"] - 65) / 15)
    assert draws.effect.max(axis=1) == pytest.approx(10 - 2 * high)


def test_a_decision_in_a_slice_does_not_know_what_a_later_one_sees():
    model = pondera.Model(kind="mid")
    model.set_timing(horizon=2, counting=[1, 1, 1])
    model.add_chance("Coin [0]", {"heads": 0.5, "tails": 0.5})
    model.add_chance("Coin [1]", ["heads", "tails"], parents="Coin [0]", table=np.eye(2))
    model.add_decision("Guess [0]", ["heads", "tails"])
    model.add_utility("Prize [0]", parents=["Coin [0]", "Guess [0]"], table=np.eye(2))
    model.add_decision("Look", ["no", "yes"], parents="Coin [1]")
    with pytest.raises(
        PonderaError, match=r"no path orders the decisions 'Look' and 'Guess \[1\]'"
    ):
        pondera.solve(model)
    model.add_decision("Guess [1]", ["heads", "tails"], parents="Look")
    assert pondera.solve(model).utility == pytest.approx(0.5 + 1 + 1)


def test_a_rule_on_a_clock_is_the_same_in_every_declared_slice(survival):
    with_clock(survival, 60).set_timing(horizon=4)
    for time in (0, 1):
        survival.add_decision(f"Screen [{time}]", ["no", "yes"], parents=f"Age [{time}]")
    rule = Tree("Age [0]", {"[0, 62)": "no", "[62, inf)": "yes"})
    trace = pondera.evolution(survival, "Screen", policies={"Screen": rule})
    assert trace.values[0, :, 1] == pytest.approx([0, 0, 1, 1, 1])


def test_unrolling_does_not_hide_a_column_that_misses_one(survival):
    with_clock(survival, 60).set_parameter("p", 0.333, distribution=uniform(0.1, 0.9))
    rounded = Tree("Age [0]", {"[0, inf)": ["p", 0.333, 0.333]})
    survival.add_chance("X [0]", ["a", "b", "c"], relation=rounded)
    survival.add_utility("Bill [0]", parents="X [0]", table=[3, 0, 0], criterion="cost")
    for model in (survival, pondera.expand(survival)):
        assert totals(model)[0, 0] == pytest.approx(2)
        with pytest.raises(PonderaError, match="sum to"):
            pondera.psa(model, 10, seed=1)


def test_a_one_off_may_share_its_name_with_a_variable(survival):
    survival.add_utility("cost", table=100, criterion="cost")
    survival.add_utility("cost [0]", table=1, criterion="cost")
    assert [totals(survival, exclude=name)[0, 0] for name in ("cost", "cost [0]")] == pytest.approx(
        [2, 100]
    )
    assert [
        pondera.evolution(survival, n).totals.item() for n in ("cost", "cost [0]")
    ] == pytest.approx([102, 2])


def test_the_evolution_of_a_sum_is_of_what_counts_in_it(survival):
    survival.add_utility("A [0]", table=1, criterion="cost")
    survival.add_utility("B [0]", table=10, criterion="cost")
    survival.add_utility("Both [0]", parents=["A [0]", "B [0]"])
    assert pondera.evolution(survival, "Both", exclude="B").values[0, :, 0] == pytest.approx(
        [1, 1, 1]
    )
    survival.add_link("Life [0]", "Both [0]")
    with pytest.raises(PonderaError, match="mixes the criteria 'cost', 'years'"):
        pondera.evolution(survival, "Both")
    survival.add_utility("Twice [0]", relation=Function("2 * {B [0]}"), criterion="cost")
    with pytest.raises(PonderaError, match="operand of a product or a function"):
        pondera.cea(survival, exclude="B")


def test_a_drawn_number_meets_a_threshold_in_spite_of_noise(survival):
    survival.set_timing(horizon=12)
    survival.set_parameter("dose", 0.1)
    survival.add_numeric("Total [0]", 0)
    survival.add_numeric("Total [1]", "{Total [0]} + dose")
    harm = Tree("Total [0]", {"[0, 1)": 0, "[1, inf)": 1})
    survival.add_utility("Harm [0]", relation=harm, criterion="cost")
    along = pondera.one_way(survival, "dose", [0.1, 0.2], wtp=1)
    assert along.cost[:, 0] == pytest.approx([3, 8])
    assert totals(pondera.expand(survival))[0, 0] == pytest.approx(3)


def test_rounded_rows_under_a_drawn_clock_are_accepted(survival):
    survival.set_parameter("age", 60, distribution=uniform(58, 62))
    rows = Tree("Age [0]", {"[0, 61)": [0.333, 0.333, 0.333], "[61, inf)": [0.5, 0.2499, 0.25]})
    with_clock(survival, "age").add_chance("X [0]", ["a", "b", "c"], relation=rows)
    survival.add_utility("Bill [0]", parents="X [0]", table=[1, 0, 0], criterion="cost")
    draws = pondera.psa(survival, 20, seed=1)
    ages = draws.parameters["age"][:, None] + [1, 2]
    assert draws.cost[:, 0] == pytest.approx(np.where(ages < 61, 1 / 3, 0.5 / 0.9999).sum(axis=1))


def test_a_running_total_of_parameters_has_a_value_for_each_count(survival):
    survival.set_timing(horizon=40)
    survival.set_parameter("low", 1, distribution=uniform(0, 2))
    survival.set_parameter("high", 3, distribution=uniform(2, 4))
    survival.add_chance("Dose [1]", {"low": 0.5, "high": 0.5})
    survival.add_numeric("Total [0]", 0)
    survival.add_numeric("Total [1]", '{Total [0]} + (low if {Dose [1]} == "low" else high)')
    survival.add_utility("Bill [0]", relation=Function("{Total [0]}"), criterion="cost")
    draws = pondera.psa(survival, 10, seed=1)
    mean = (draws.parameters["low"] + draws.parameters["high"]) / 2
    assert draws.cost[:, 0] == pytest.approx(mean * sum(range(41)))


def test_a_number_with_too_many_values_is_refused_before_its_table_is_made(survival):
    for name in "ABC":
        survival.add_chance(name, [str(at) for at in range(30)], relation=pondera.Uniform())
    survival.add_numeric("Code", "900 * {A} + 30 * {B} + {C}")
    with pytest.raises(pondera.TooLarge, match="as far as 'Code'"):
        pondera.expand(survival)


def test_a_scenario_s_policy_replaces_those_of_later_slices(survival):
    survival.add_decision("Pill [0]", ["no", "yes"])
    survival.add_utility("Bill [0]", parents="Pill [0]", table=[0, 1], criterion="cost")
    policies = {"Pill": "no", "Pill [2]": "yes"}
    table = pondera.scenarios(survival, {"never": {"policies": {"Pill": "no"}}}, policies=policies)
    assert table.to_columns()["cost"] == pytest.approx([1, 0])
    assert "Pill=(no from 0, yes from 2)" in str(table)


def test_an_exported_table_says_what_was_changed(tmp_path):
    options = {"exclude": "Revision cost", "parameters": {"new_price": 600}}
    pondera.export(pondera.cea(pondera.example("hip"), **options), tmp_path / "table.csv")
    heading, row, _ = (tmp_path / "table.csv").read_text("utf-8").splitlines()
    assert heading.endswith(",findings,left_out,parameters_set")
    assert row.endswith(",Sex=female,Revision cost,new_price=600")


def test_a_frontier_of_vast_policies_is_refused(monkeypatch):
    monkeypatch.setattr("pondera.economics.frontier.MOST_ROWS", 10)
    with pytest.raises(pondera.TooLarge, match="over 10 rows"):
        pondera.cea(pondera.example("screening"))


def test_what_is_unlikely_to_be_meant_is_pointed_out(survival):
    assert doubts(pondera.example("hiv")) == doubts(pondera.example("hip")) == []
    survival.add_utility("Care", parents="State [0]", table=[5, 0], criterion="years")
    survival.set_parameter("dies", 0.2, distribution=uniform(0.3, 0.4))
    idle, one_off, stale = doubts(survival)
    assert "no utility counts as 'cost'" in idle
    assert "name it 'Care [0]'" in one_off
    assert "base value of 'dies'" in stale


def test_the_collector_stays_on_if_another_thread_ends_its_trace_as_this_one_begins(monkeypatch):
    def is_enabled_until_the_other_ends():
        gc.enable()
        return False

    with monkeypatch.context() as patch:
        patch.setattr(gc, "isenabled", is_enabled_until_the_other_ends)
        pondera.cea(pondera.example("hiv"))
    is_enabled = gc.isenabled()
    gc.enable()
    assert is_enabled
