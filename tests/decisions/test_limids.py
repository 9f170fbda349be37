from contextlib import suppress
from itertools import product
from operator import ne

import pytest
from decision_oracle import best_value, limid_outcomes
from random_problems import model_of, query_of, random_problem

import pondera


def strategies_of(best, problem):
    """Return the strategy in each way of filling in the scenarios that it never meets."""

    def options(decision, scenario):
        given = dict(zip(problem.parents[decision], scenario, strict=True))
        if decision not in problem.imposed:
            with suppress(pondera.ImpossibleEvidence):
                return [best.policy(decision)[given]]
        return problem.options(decision, {})

    policies = [product(*(options(d, s) for s in problem.scenarios(d))) for d in problem.decisions]
    return list(product(*policies))


def best_nearby(strategy, values):
    return max(value for other, value in values.items() if sum(map(ne, other, strategy)) <= 1)


def values_of(problem):
    return {strategy: effect for strategy, (_, effect) in limid_outcomes(problem).items()}


@pytest.mark.parametrize("seed", range(80))
def test_exact_search_finds_the_best_of_all_strategies(seed):
    problem = random_problem(seed, "limid")
    best = pondera.solve(model_of(problem), **query_of(problem), exact=True)
    values = values_of(problem)
    assert best.is_optimal
    assert best.utility == pytest.approx(max(values.values()), abs=1e-9)
    assert {values[s] for s in strategies_of(best, problem)} == {max(values.values())}


@pytest.mark.parametrize("seed", range(80, 180))
def test_single_policy_updating_ends_where_no_one_policy_can_do_better(seed):
    problem = random_problem(seed, "limid")
    best = pondera.solve(model_of(problem), **query_of(problem), exact=False)
    found, values = strategies_of(best, problem), values_of(problem)
    [value] = {values[strategy] for strategy in found}
    assert best.utility == pytest.approx(value, abs=1e-9)
    assert any(best_nearby(strategy, values) == value for strategy in found)
    assert value == max(values.values()) or not best.is_optimal


@pytest.mark.parametrize("seed", range(30))
def test_with_every_link_of_memory_it_is_the_influence_diagram(seed):
    problem = random_problem(seed, "influence-diagram")
    model, remembered = model_of(problem), {}
    model.set_kind("limid")
    for decision in problem.decisions:
        remembered |= dict.fromkeys(problem.parents[decision])
        model.set_parents(decision, list(remembered))
        remembered[decision] = None
    best = pondera.solve(model, **query_of(problem), exact=False)
    assert best.is_optimal
    assert best.utility == pytest.approx(best_value(problem), abs=1e-9)


def test_a_local_optimum_is_not_called_optimal():
    """Against a partner who picks at random "safe" is best, yet both gain most by daring."""
    model = pondera.Model(kind="limid")
    for player in "AB":
        model.add_decision(player, ["safe", "dare", "blunder"])
    model.add_utility("U", parents=["A", "B"], table=[[2, 0, 0], [0, 3, -9], [0, -9, -9]])
    local, searched = (pondera.solve(model, exact=exact) for exact in (False, None))
    assert (local.utility, local.is_optimal) == (2, False)
    assert (searched.utility, searched.is_optimal) == (3, True)
