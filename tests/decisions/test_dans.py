import pytest
from decision_oracle import Problem, best_value
from random_problems import model_of, query_of, random_problem

import pondera


@pytest.mark.parametrize("seed", range(100))
def test_the_value_is_that_of_trying_every_order_and_option(seed):
    problem = random_problem(seed, "dan")
    best = pondera.solve(model_of(problem), **query_of(problem))
    assert best.utility == pytest.approx(best_value(problem), abs=1e-9)


@pytest.mark.parametrize("seed", range(100, 130))
def test_following_the_strategy_earns_its_value(seed):
    problem = random_problem(seed, "dan")
    best = pondera.solve(model_of(problem), **query_of(problem))
    expected, profile = pytest.approx(best_value(problem), abs=1e-9), best.risk_profile()
    assert best.infer({}).utility == expected
    assert sum(profile.probabilities) == pytest.approx(1)
    assert (
        sum(v * p for v, p in zip(profile.values, profile.probabilities, strict=True)) == expected
    )


@pytest.fixture
def inspection():
    """Buying earns 10 or loses 20. Inspecting costs 1, and no link says that it comes first."""
    return Problem(
        "dan",
        states={"Quality": ["good", "bad"], "Buy": ["no", "yes"], "Inspect": ["no", "yes"]}
        | {"Report": ["good", "bad"]},
        parents={"Quality": [], "Buy": [], "Inspect": [], "Report": ["Inspect", "Quality"]}
        | {"Fee": ["Inspect"], "Gain": ["Buy", "Quality"]},
        decisions=["Buy", "Inspect"],
        weights={
            "Quality": {(): {"good": 6, "bad": 4}},
            "Report": {
                (inspect, quality): {"good": quality == "good", "bad": quality == "bad"}
                for inspect in ("no", "yes")
                for quality in ("good", "bad")
            },
        },
        payoffs={
            "Fee": {("no",): 0, ("yes",): -1},
            "Gain": {("no", "*"): 0, ("yes", "good"): 10, ("yes", "bad"): -20},
        },
        allows={("Inspect", "Report"): {"no": []}},
        reveals={("Inspect", "Report"): ["yes"]},
    )


@pytest.mark.parametrize(
    ("imposed", "value"), [({}, 5), ({"Inspect": "no"}, 0), ({"Buy": "yes"}, -2)]
)
def test_the_oracle_and_the_solver_agree_with_a_case_worked_by_hand(inspection, imposed, value):
    inspection.imposed = imposed
    assert best_value(inspection) == value
    assert pondera.solve(model_of(inspection), policies=imposed).utility == pytest.approx(value)


def test_a_link_into_a_decision_shows_nothing(inspection):
    model = model_of(inspection)
    model.add_link("Quality", "Buy")
    assert pondera.solve(model).utility == pytest.approx(5)
    model.describe("Quality", always_observed=True)
    assert pondera.solve(model).utility == pytest.approx(6)


def test_undoing_the_removal_of_a_link_brings_back_its_restriction():
    model = pondera.Model(kind="dan")
    for decision, payoff in {"Test": -1, "Treat": 10}.items():
        model.add_decision(decision, ["yes", "no"])
        model.add_utility(f"Payoff of {decision}", parents=[decision], table=[payoff, 0])
    model.restrict("Test", "Treat", {"no": "no"})
    undone = model.copy()
    model.remove_link("Test", "Treat")
    assert (pondera.solve(undone).utility, pondera.solve(model).utility) == (9, 10)


def test_a_negative_probability_is_refused_though_its_complement_makes_the_sum_1():
    model = pondera.Model(kind="dan")
    with pytest.raises(pondera.PonderaError, match=r"'Bet'.*'win' is -0\.2"):
        model.add_chance("Bet", {"win": -0.2, "lose": "rest"})
    bet = {"win": {"probability": -0.2, "payoff": 100}, "lose": {"probability": "rest"}}
    with pytest.raises(pondera.PonderaError, match=r"'Bet'.*'win' is -0\.2"):
        pondera.from_tree({"chance": "Bet", **bet})
