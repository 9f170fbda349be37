"""All the strategies of a model: their standing, their parts, and their totals in many draws."""

from random import Random

import numpy as np
import pytest
from decision_oracle import all_outcomes, frontier, limid_outcomes
from random_problems import model_of, query_of, random_problem

import pondera
from pondera import Distribution, PonderaError
from pondera.economics.comparison import Comparison
from pondera.model import Role
from pondera.model.relations import Table

KINDS = ["influence-diagram", "limid", "dan"]


def one_decision(outcomes, kind="influence-diagram"):
    sides = [pondera.Criterion("cost", "cost"), pondera.Criterion("effect")]
    model = pondera.Model(kind=kind, criteria=sides)
    model.add_decision("Plan", list("ABCDE"[: len(outcomes)]))
    for side, payoffs in zip(model.criteria, zip(*outcomes, strict=True), strict=True):
        model.add_utility(side, parents=["Plan"], table=payoffs, criterion=side)
    return model


def rounded(pairs):
    return {(round(float(cost), 8), round(float(effect), 8)) for cost, effect in pairs}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("outcomes", "statuses", "icers"),
    [
        ([(100, 5), (120, 4), (150, 5)], "frontier dominated dominated", [None] * 3),
        (
            [(0, 1), (100, 1.5), (300, 1.6), (400, 2)],
            "frontier frontier extendedly frontier",
            [None, 200, None, 600],
        ),
        (
            [(0, 1), (10, 2), (10, 2), (20, 2)],
            "frontier frontier equivalent dominated",
            [None, 10, None, None],
        ),
        ([(0.3, 1), (0.1 + 0.2, 1 + 2e-16)], "frontier equivalent", [None, None]),
    ],
)
def test_no_icer_is_given_where_none_has_a_meaning(kind, outcomes, statuses, icers):
    result = pondera.cea(one_decision(outcomes, kind))
    assert [standing.status.split()[0] for standing in result.standings] == statuses.split()
    assert result.to_columns()["icer"] == pytest.approx(icers)
    assert list(result.names) == list("ABCD"[: len(outcomes)])
    assert "inf" not in str(result)


def test_net_benefits():
    result = pondera.cea(one_decision([(0, 1), (100, 1.5)]), wtp=400)
    assert result.net_monetary_benefit(400) == {"A": 400, "B": 500}
    assert result.to_columns()["net_health_benefit"] == [1, 1.25]
    assert result["B"] is result.best(400)
    assert str(result).endswith("Best at a willingness to pay of 400: B")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(20))
def test_the_list_holds_every_strategy_that_is_not_dominated(kind, seed):
    problem = random_problem(seed, kind, priced=True)
    result = pondera.cea(model_of(problem), **query_of(problem), most_strategies=700)
    listed = rounded((strategy.cost, strategy.effect) for strategy in result.strategies)
    assert result.basis.is_complete or len(result.strategies) == len(result.frontier)
    if result.basis.is_complete:
        # Those that act on what cannot matter only mix others, and are listed only for a DAN.
        outcomes = all_outcomes(problem)
        assert rounded(outcomes if kind == "dan" else frontier(outcomes)[0]) <= listed
        assert (
            len(set(result.names)) == len({s.key for s in result.strategies}) == len(result.names)
        )
    if kind == "limid":
        assert listed <= rounded(limid_outcomes(problem).values())
    pairs = zip(result.strategies, result.standings, strict=True)
    assert {s for s, standing in pairs if standing.status == "frontier"} == set(result.frontier)
    parts = result.breakdown()
    for name, strategy in list(zip(result.names, result.strategies, strict=True))[:3]:
        totals = sum(parts.cost[name].values()), sum(parts.effect[name].values())
        assert totals == pytest.approx((strategy.cost, strategy.effect), abs=1e-9)


def with_parameters(model, rng):
    """Make some cells uncertain. `tilt` moves probability, and leaves the zeros where they are."""
    model.set_parameter("tilt", 0.0)
    model.set_parameter("price", 1.0)
    for node in [node for node in model if isinstance(node.relation, Table)]:
        cells = node.relation.cells()
        for row in cells.reshape(-1, len(node.states) or 1):
            if node.role is Role.UTILITY and rng.random() < 0.5:
                row[0] = f"{row[0]!r} * price"
            elif node.role is Role.CHANCE and all(row[:2]):
                row[:2] = f"{row[0]!r} * (1 - tilt)", f"{row[1]!r} + {row[0]!r} * tilt"
        model.set_table(node.name, cells.tolist())
    return model


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(20, 36))
def test_each_draw_agrees_with_solving_at_its_values(kind, seed):
    problem = random_problem(seed, kind, priced=True)
    model, query = with_parameters(model_of(problem), Random(seed)), query_of(problem)
    rng = np.random.default_rng(seed)
    draws = {"tilt": 0.9 * rng.random(5), "price": rng.normal(size=5)}
    for most in (200, 1):  # all strategies, and then those that the pilot draws find
        cost, effect = Comparison(model, draws, query, most).evaluate(draws)
        for at in range(5):
            values = {name: drawn[at] for name, drawn in draws.items()}
            best = pondera.solve(model, wtp=2, parameters=values, **query)
            assert (2 * effect[at] - cost[at]).max() == pytest.approx(best.utility, abs=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_strategies_provide_for_what_only_a_draw_makes_possible(kind):
    model = pondera.Model(kind=kind)
    model.set_parameter("p", 0, distribution=Distribution("uniform", low=0, high=1))
    model.add_chance("Storm", {"no": "rest", "yes": "p"}, always_observed=kind == "dan")
    model.add_decision("Sail", ["yes", "no"], parents="Storm")
    model.add_utility("Catch", parents=["Storm", "Sail"], table=[[10, 0], [-50, 0]])
    draws = pondera.psa(model, 50, seed=1)
    assert draws.effect.max(axis=1) == pytest.approx(10 * (1 - draws.parameters["p"]))
    assert len(draws.strategies) == 4


def test_past_the_limit_a_markov_model_compares_the_strategies_of_its_pilot_draws():
    every, few = (
        pondera.psa(pondera.example("hiv"), 60, seed=2, most_strategies=n) for n in (2, 1)
    )
    assert (every.basis.is_complete, few.basis.is_complete) == (True, False)
    assert (few.cost == every.cost).all()
    assert "lower bound" in str(few.evpi(6000))


def test_a_perspective_leaves_utilities_out():
    model = pondera.example("hiv")
    whole = pondera.cea(model)
    community = whole.breakdown().cost["combination"]["Community"]
    for name in ("Community", "Community [0]"):
        narrow = pondera.cea(model, exclude=[name])
        assert narrow["combination"].cost == pytest.approx(whole["combination"].cost - community)
        assert "Left out: Community" in str(narrow)
    assert pondera.cea(model, exclude="cost")["combination"].cost == 0
    assert "Community" not in narrow.breakdown().cost["combination"]


def test_leaving_out_a_sum_leaves_out_its_operands_but_an_operand_of_a_product_stays():
    model = pondera.Model()
    for name, value in {"a": 2, "b": 3, "c": 5, "d": 7}.items():
        model.add_utility(name, table=value)
    model.add_utility("sum", parents=["a", "b"])
    model.add_utility("product", parents=["c", "d"], relation=pondera.Product())
    assert [pondera.solve(model, exclude=n).utility for n in ("a", "sum", "product")] == [38, 35, 5]
    with pytest.raises(PonderaError, match="'c': it is an operand of a product"):
        pondera.solve(model, exclude="c")
