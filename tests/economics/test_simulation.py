"""What follows from the draws, against hand calculation and a linear-normal model."""

import json
import tracemalloc
from fractions import Fraction
from math import hypot, sqrt
from statistics import NormalDist

import numpy as np
import pytest
from simulations import gamble, simulation

from pondera import PonderaError

NORMAL = NormalDist()


def linear_normal(n, seed=1):
    """The second strategy costs N(5000, 1000) more, and gains N(0.25, 0.1)."""
    price, gain, common = (
        np.random.default_rng(seed).normal([5e3, 0.25, 9], [1e3, 0.1, 1], (n, 3)).T
    )
    cost, effect = np.c_[100 * common, 100 * common + price], np.c_[common, common + gain]
    return simulation(cost, effect, {"price": price, "gain": gain, "common": common})


@pytest.mark.parametrize("wtp", [10_000, 20_000, 35_000])
def test_a_linear_normal_model_has_closed_forms(wtp):
    draws, mean, sd = linear_normal(200_000), 0.25 * wtp - 5000, hypot(0.1 * wtp, 1000)
    z = abs(mean) / sd
    evpi = sd * (NORMAL.pdf(z) - z * NORMAL.cdf(-z))
    curves, value = draws.acceptability(wtp), draws.evpi(wtp)
    assert curves.probability[0, 1] == pytest.approx(
        NORMAL.cdf(mean / sd), abs=4 * curves.error[0, 1]
    )
    assert float(value) == pytest.approx(evpi, abs=4 * value.error[0])
    assert curves.loss[0] == pytest.approx([evpi + max(mean, 0), evpi - min(mean, 0)], rel=0.03)


def test_monte_carlo_errors_are_the_spread_between_runs():
    runs = []
    for seed in range(300):
        draws = linear_normal(1000, seed)
        means, curves, value = draws.estimates(), draws.acceptability(28e3), draws.evpi(28e3)
        runs.append(
            [
                (means.cost.mean[1], means.cost.error[1]),
                (means.standings[1].icer, means.icer_errors[1]),
                (curves.probability[0, 1], curves.error[0, 1]),
                (float(value), value.error[0]),
            ]
        )
    estimates, errors = np.transpose(runs)
    assert errors.mean(axis=1) == pytest.approx(estimates.std(axis=1), rel=0.12)


def test_intervals_are_quantiles_of_the_draws():
    cost, sd = linear_normal(200_000).estimates(0.9).cost, hypot(100, 1000)
    ends = [NormalDist(5900, sd).inv_cdf(share) for share in (0.05, 0.95)]
    assert [cost.low[1], cost.high[1], cost.sd[1]] == pytest.approx([*ends, sd], rel=0.005)


def test_curves_match_exact_arithmetic_where_ties_are_common():
    cost, effect = np.random.default_rng(2).integers(0, 4, (2, 9000, 5)).tolist()
    prices = [0, 5, 10, 30]
    curves = simulation(cost, np.divide(effect, 10)).acceptability(prices)
    for at, price in enumerate(prices):
        wins, losses = [0] * 5, [0] * 5
        for c, e in zip(cost, effect, strict=True):
            net = [price * e[s] - 10 * c[s] for s in range(5)]
            wins[max(range(5), key=lambda s: (net[s], -c[s], e[s]))] += 1
            losses = [loss + max(net) - own for loss, own in zip(losses, net, strict=True)]
        assert curves.probability[at].tolist() == [count / 9000 for count in wins]
        assert curves.loss[at] == pytest.approx([float(Fraction(x, 90_000)) for x in losses])


def test_the_frontier_follows_the_mean_and_not_the_most_wins():
    curves = gamble([-1, -1, -1, 11]).acceptability()
    assert curves.probability.tolist() == [[0.75, 0.25]]
    assert (curves.best.tolist(), curves.frontier.tolist()) == ([1], [0.25])
    assert curves.loss.tolist() == [[2.75, 0.75]]


def test_strategies_that_differ_only_by_rounding_are_one():
    cost, effect = np.random.default_rng(3).random((2, 500))
    draws = simulation(np.c_[cost, cost * 3 / 3], np.c_[effect, effect * 49 / 49], {"c": cost})
    assert draws.acceptability().probability[:, 0].min() == 1
    assert draws.evpi().per_person.max() == draws.evppi().per_person.max() == 0
    assert "equivalent to s0" in str(draws)


def test_a_vast_penalty_on_one_strategy_does_not_tie_the_others():
    draws = gamble([0.01, -0.02], [-1e15, -1e15])
    assert draws.acceptability().probability.tolist() == [[0.5, 0.5, 0]]
    assert float(draws.evpi()) == pytest.approx(0.005)


def test_default_prices_are_round_and_resolve_every_icer():
    prices = simulation([[0, 6276]] * 2, [[0, 1]] * 2).acceptability().wtp
    assert prices.tolist() == list(range(0, 19_001, 200))
    curves = simulation([[0, 30, 9e5]] * 2, [[0, 1, 2]] * 2).acceptability()
    assert set(curves.best.tolist()) == {0, 1, 2}
    assert np.count_nonzero(curves.wtp < 30) > 10


def test_a_population_multiplies_the_value_per_person():
    draws = simulation([[0, 5000], [0, 5000]], [[1, 1.5], [1, 1]])
    value = draws.evpi(20_000, patients=1000, years=10, discount=0.035)
    assert float(value) == 2500
    assert value.total == pytest.approx([2500 * sum(1000 / 1.035**t for t in range(10))])
    assert draws.evpi(20_000, patients=1000, years=2.5).total.tolist() == [2500 * 2500]
    assert draws.evpi(20_000).total is None


def test_draws_and_prices_are_never_all_held_at_once():
    draws = linear_normal(300_000)
    tracemalloc.start()
    curves = draws.acceptability(np.linspace(0, 50_000, 100))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < draws.cost.nbytes
    assert curves.probability.sum(axis=1) == pytest.approx(1)


def results_of(draws, *prices):
    population = {"patients": 100, "years": 5}
    yield from (draws, draws.estimates())
    for wtp in (None, *prices):
        yield from (draws.acceptability(wtp), draws.evpi(wtp), draws.evpi(wtp, **population))
        yield from (draws.evppi(wtp=wtp), draws.evppi(wtp=wtp, **population))


@pytest.mark.parametrize("is_complete", [True, False])
def test_every_result_says_what_it_rests_on(is_complete):
    known = linear_normal(200)
    draws = simulation(known.cost, known.effect, known.parameters, is_complete=is_complete)
    for result in results_of(draws, 20_000):
        assert str(result).startswith("Horizon: 20 cycles\n200 draws, seed 7\n")
        assert ("EVPI is a lower bound" in str(result)) != is_complete
        plain = json.loads(json.dumps(result.to_dict(), allow_nan=False))
        assert (plain["horizon"], plain["seed"], plain["is_complete"]) == (20, 7, is_complete)
        assert result.to_polars().to_dict(as_series=False) == result.to_columns()


def test_a_model_without_criteria_speaks_of_utility_alone():
    gain = np.random.default_rng(1).normal(size=200)
    draws = gamble(gain, x=gain)
    for result in results_of(draws):
        shown = f"{result} {result.to_dict()} {list(result.to_columns())}"
        assert not any(word in shown for word in ("wtp", "cost", "effect", "ICER"))
    with pytest.raises(PonderaError, match="Leave out wtp"):
        draws.evpi(20_000)


def test_the_table_holds_each_draw_with_its_parameters():
    parameters = {"cost": np.array([0.1, 0.2]), "w": np.array([[0.3, 0.7], [0.4, 0.6]])}
    draws = simulation([[1, 2], [3, 4]], [[5, 6], [7, 8]], parameters)
    assert draws.to_polars().columns == [
        "draw",
        "strategy",
        "cost",
        "effect",
        "cost_",
        "w[0]",
        "w[1]",
    ]
    assert draws.to_polars().row(2) == (1, "s0", 3, 7, 0.2, 0.4, 0.6)
    assert draws.draw(1) == {"cost": 0.2, "w": (0.4, 0.6)}


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda d: d.evpi(-1), "cannot be negative"),
        (lambda d: d.evpi("20000"), "finite number, not '20000'"),
        (lambda d: d.evpi([1, float("nan")]), "finite number"),
        (lambda d: d.evpi([]), "at least one"),
        (lambda d: d.evpi(1e308), "too large"),
        (lambda d: d.evpi(1, patients=100), "Give patients and years"),
        (lambda d: d.evpi(1, discount=0.03), "Give patients and years"),
        (lambda d: d.evpi(1, patients=100, years=0), "above 0"),
        (lambda d: d.evpi(1, patients=100, years=5, discount=3.5), "Write 3.5% as 0.035"),
        (lambda d: float(d.evpi([1, 2])), "several values"),
        (lambda d: d.estimates(95), "Write 95% as 0.95"),
        (lambda d: d.draw(10), "from 0 to 9"),
    ],
)
def test_bad_questions_are_refused(ask, message):
    with pytest.raises(PonderaError, match=message):
        ask(linear_normal(10))


@pytest.mark.parametrize("value", [np.nan, np.inf, sqrt(1e308)])
def test_a_draw_that_is_no_usable_number_is_named(value):
    with pytest.raises(PonderaError, match=r"in draw 1, the effect of 's1'.*'x': 4"):
        gamble([1, value], x=np.array([3, 4]))
