from fractions import Fraction
from itertools import pairwise
from random import Random

import pytest
from decision_oracle import all_outcomes, frontier
from random_problems import model_of, query_of, random_problem

import pondera

KINDS = ["influence-diagram", "limid", "dan"]


def close(expected):
    return pytest.approx([float(number) for number in expected], abs=1e-8)


def assert_frontier(result, outcomes, cuts):
    assert [strategy.cost for strategy in result.frontier] == close(c for c, _ in outcomes)
    assert [strategy.effect for strategy in result.frontier] == close(e for _, e in outcomes)
    assert list(result.thresholds) == close(cuts)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(28))
def test_the_frontier_is_the_hull_of_all_strategies(kind, seed):
    problem = random_problem(seed, kind, priced=True)
    result = pondera.cea(model_of(problem), **query_of(problem))
    assert_frontier(result, *frontier(all_outcomes(problem)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(28, 40))
def test_solve_picks_from_the_frontier_at_any_price(kind, seed):
    problem, rng = random_problem(seed, kind, priced=True), Random(seed)
    model, query, outcomes = model_of(problem), query_of(problem), all_outcomes(problem)
    result, (_, cuts) = pondera.cea(model, **query), frontier(outcomes)
    inside = [low + (high - low) * Fraction(rng.random()) for low, high in pairwise([0, *cuts, 99])]
    for wtp in [0, *cuts, *inside]:
        # At a cut, the first of the best is the cheapest.
        cost, effect = max(outcomes, key=lambda outcome: wtp * outcome[1] - outcome[0])
        best, listed = pondera.solve(model, **query, wtp=float(wtp)), result.best(wtp=float(wtp))
        assert [best.utility, best.cost, best.effect] == close([wtp * effect - cost, cost, effect])
        assert [listed.cost, listed.effect] == close([cost, effect])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("outcomes", "kept", "cuts"),
    [
        ([(0, 1), (100, 1.5), (300, 1.6), (400, 2)], "ABD", [200, 600]),  # C: extended dominance
        ([(100, 5), (120, 4), (150, 5)], "A", []),  # the cheapest dominates
        ([(200, 2), (100, 1), (300, 3)], "BC", [100]),  # A is never better than both
        ([(100, 1), (100, 2), (200, 3), (300, 3)], "BC", [100]),  # ties at both ends
        ([(0, 1), (1, 1.00001), (3, 1.00002)], "ABC", [1e5, 2e5]),  # close in effect
    ],
)
def test_one_decision_among_known_outcomes(kind, outcomes, kept, cuts):
    sides = [pondera.Criterion("cost", "cost"), pondera.Criterion("effect")]
    model = pondera.Model(kind=kind, criteria=sides)
    model.add_decision("Plan", list("ABCD"[: len(outcomes)]))
    for side, payoffs in zip(model.criteria, zip(*outcomes, strict=True), strict=True):
        model.add_utility(side, parents=["Plan"], table=payoffs, criterion=side)
    result = pondera.cea(model)
    assert [strategy.choices for strategy in result.frontier] == [{"Plan": o} for o in kept]
    assert list(result.thresholds) == pytest.approx(cuts)
