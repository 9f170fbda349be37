"""Published models, written with the builder.

The sources are Briggs, Claxton and Sculpher (2006), Alarid-Escudero et al. (2023) and the R package
dynamicpv. The figures of each `psa` come from plain NumPy scripts, with 400,000 draws or more.
"""

from math import inf
from pathlib import Path
from tomllib import loads

import numpy as np
import polars as pl
import pytest

import pondera
from pondera import Cohort, Distribution

approx = pytest.approx
DRAWS = 20_000
DARTH = [1 / 3, *(2 / 3 if t % 2 else 4 / 3 for t in range(1, 75)), 1 / 3]


def outcomes(model, **options):
    result = pondera.cea(model, **options)
    return np.array([(result[s].cost, result[s].effect) for s in model["Strategy"].states])


def uncertain(c, name, value, family, **arguments):
    c.parameter(name, value, distribution=Distribution(family, **arguments))


def has_mean(sample, mean, rounding):
    """Within four standard errors, and the last digit that is given."""
    return abs(sample.mean() - mean) <= 4 * sample.std() / len(sample) ** 0.5 + rounding


def regrets(draws, wtp):
    benefit = wtp * draws.effect - draws.cost
    regret = benefit.max(axis=1, keepdims=True) - benefit
    return regret == 0, regret[:, regret.mean(axis=0).argmin()]


def check_prices(draws, figures, rounding):
    for wtp, chance, evpi in figures:
        is_best, regret = regrets(draws, wtp)
        assert has_mean(is_best[:, 1], chance, 0.0005)
        assert has_mean(regret, evpi, rounding)


def hiv():
    c = Cohort(list("ABCD"), start="A", horizon=20)
    c.strategies(mono={"both": 0}, combination={"both": 1})
    uncertain(c, "risk", 0.509, "lognormal", median=0.509, low=0.365, high=0.710)
    c.define(ratio="risk if both and time < 2 else 1", drugs="2278 + 2086.5 * (both and time <= 2)")
    counts = {"A": [1251, 350, 116, 17], "B": [731, 512, 15], "C": [1312, 437]}
    costs = {"A": (1701, 1055), "B": (1774, 1278), "C": (6948, 2059)}
    for s, row in counts.items():
        uncertain(c, f"from_{s}", [n / sum(row) for n in row], "dirichlet", alpha=row)
        exits = {to: f"ratio * from_{s}[{i}]" for i, to in enumerate("ABCD"[1 - len(row) :], 1)}
        c.leave(s, {s: "rest", **exits})
        for kind, cost in zip(["medical", "community"], costs[s], strict=True):
            uncertain(c, f"{kind}_{s}", cost, "gamma", shape=1, scale=cost)
    c.absorbing("D")
    spent = {s: f"medical_{s} + community_{s} + drugs" for s in "ABC"}
    c.criterion("cost", discount=0.06, per_year=spent)
    c.criterion("effect", per_year=dict.fromkeys("ABC", 1))
    return c.build()


def test_hiv():
    published = [[44663.4535637, 7.9912066], [50601.6513312, 8.9373889]]
    model = hiv()
    assert outcomes(model) == approx(np.array(published), rel=1e-8)
    assert pondera.cea(model).thresholds[0] == approx(6275.9556, abs=1e-4)


def test_hiv_in_draws():
    draws = pondera.psa(hiv(), DRAWS, seed=1)
    for at, (cost, effect) in enumerate([(44_710, 8.002), (50_610, 8.934)]):
        assert has_mean(draws.cost[:, at], cost, 5)
        assert has_mean(draws.effect[:, at], effect, 0.0005)
    assert draws.cost.std(axis=0) == approx([18_100, 17_660], rel=0.04)
    assert draws.effect.std(axis=0) == approx([0.209, 0.266], rel=0.03)
    check_prices(draws, [(5000, 0.216, 221), (7500, 0.732, 342), (10_000, 0.942, 64)], 0.5)
    icers = np.diff(draws.cost) / np.diff(draws.effect)
    assert np.quantile(icers, [0.025, 0.975]) == approx([2920, 11_320], rel=0.04)


def hip(age=60, male=0):
    states = ["primary", "success", "revision", "revised", "dead"]
    c = Cohort(states, start="primary", horizon=60, age=age)
    c.strategies(standard={"is_new": 0, "price": 394}, new={"is_new": 1, "price": 579})
    men = [0.00151, 0.00393, 0.0109, 0.0316, 0.0801, 0.1879]
    women = [0.00099, 0.0026, 0.0067, 0.0193, 0.0535, 0.1548]
    c.table("m", range(35, 95, 10), men if male else women, at="age + 1", until=inf)
    mean, lower = [0.3740968, -5.490935, -0.0367022, 0.768536, -1.344474], np.zeros((5, 5))
    lower[1:4, :3] = [[-0.005691, 0, 0], [2.8e-8, -0.000783, 0], [5.1e-6, -0.007247, 0.000033]]
    lower[4, :4] = [0.000259, -0.000642, -0.000111, 0.000184]
    spread = np.diag([0.0474501, 0.207892, 0.0052112, 0.109066, 0.3825815]) ** 2 + lower + lower.T
    uncertain(c, "b", mean, "multivariate_normal", mean=mean, covariance=spread.tolist())
    for name, deaths in {"first": 2, "later": 2, "again": 4}.items():
        uncertain(c, name, deaths / 100, "beta", alpha=deaths, beta=100 - deaths)
    uncertain(c, "surgery", 5294, "gamma", mean=5294, sd=1487)
    utilities = {"success": (0.85, 0.03), "revision": (0.3, 0.03), "revised": (0.75, 0.04)}
    for state, (utility, sd) in utilities.items():
        uncertain(c, f"u_{state}", utility, "beta", mean=utility, sd=sd)
    c.define(g="exp(b[0])", L=f"exp(b[1] + b[2] * starting_age + b[3] * {male} + b[4] * is_new)")
    c.curve("failure", "weibull", shape="g", scale="L ** (-1 / g)")
    c.leave("primary", {"dead": "first", "success": "rest"})
    c.leave("success", {"revision": "prob(failure)", "dead": "m", "success": "rest"})
    c.leave("revision", {"dead": "later + m", "revised": "rest"})
    c.leave("revised", {"revision": "again", "dead": "m", "revised": "rest"})
    c.absorbing("dead")
    c.criterion("cost", discount=0.06, per_year={"revision": "surgery"})
    c.criterion("effect", discount=0.015, per_year={state: f"u_{state}" for state in utilities})
    c.once(cost="price")
    return c.build()


def test_hip():
    published = [[512.434658, 14.6531896], [610.311818, 14.69770986]]
    model = hip()
    assert outcomes(model) == approx(np.array(published), rel=1e-8)
    older = pondera.cea(model, evidence={"Starting age": 80})
    assert older.thresholds[0] == approx(35511.929, abs=1e-3)
    of_a_man = [[1122.0706, 21.555764], [786.3922, 21.962858]]
    assert outcomes(hip(40, male=1)) == approx(np.array(of_a_man), rel=1e-7)


def test_hip_in_draws():
    draws = pondera.psa(hip(), DRAWS, seed=1)
    for at, (cost, effect) in enumerate([(515.0, 14.651), (613.2, 14.695)]):
        assert has_mean(draws.cost[:, at], cost, 0.05)
        assert has_mean(draws.effect[:, at], effect, 0.0005)
    assert draws.cost.std(axis=0) == approx([44.0, 18.5], rel=0.04)
    check_prices(draws, [(2200, 0.450, 24.2), (10_000, 0.987, 0.60)], 0.05)


def life_table():
    text = (Path(pondera.__file__).parent / "examples" / "sick-sicker.toml").read_text()
    table = loads(text)["cohort"]["lookups"]["mortality"]
    return pl.DataFrame({"age": table["keys"], "rate": table["values"]})


def sick_sicker(case):
    c = Cohort(["H", "S1", "S2", "D"], start="H", horizon=75, counting=DARTH, age=25)
    c.strategies(
        none={"A": 0, "B": 0}, A={"A": 1, "B": 0}, B={"A": 0, "B": 1}, both={"A": 1, "B": 1}
    )
    for name, known in pondera.example("sick-sicker").parameters.items():
        c.parameter(name, known.value, distribution=known.distribution)
    uncertain(c, "steady", 0.002, "gamma", shape=20, rate=10_000)
    c.life_table("mortality", life_table())
    c.curve("tunnel", "weibull", shape=1.1, scale=1 / 0.08, clock="stay")
    c.define(h="steady" if case == "a" else "mortality", drugs="cost_A * A + cost_B * B")
    c.define(worse="tunnel" if case == "c" else "worsening")
    c.leave("H", first={"D": "prob(h)"}, then={"S1": "prob(onset)"})
    moves = {"H": "prob(recovery)", "S2": "prob(worse * hr_B ** B)"}
    c.leave("S1", first={"D": "prob(hr_S1 * h)"}, then=moves)
    c.leave("S2", rates={"D": "hr_S2 * h"})
    c.absorbing("D")
    costs = {"H": "cost_H", "S1": "cost_S1 + drugs", "S2": "cost_S2 + drugs"}
    c.criterion("cost", discount=0.03, per_year=costs)
    utilities = {"H": "utility_H", "S1": "utility_A if A else utility_S1", "S2": "utility_S2"}
    c.criterion("effect", discount=0.03, per_year=utilities)
    if case != "a":
        c.on_move("H", "S1", cost="cost_onset", effect="-loss_onset")
        c.on_enter("D", cost="cost_death")
    return c.build()


@pytest.mark.parametrize(
    ("case", "costs", "effects", "icers", "by_half"),
    [
        (
            "a",
            [151579.8660, 284804.5134, 259100.4106, 378875.1984],
            [20.711331, 21.498663, 22.184465, 23.136844],
            [72987.636, 125763.786],
            [73133.585, 125531.578],
        ),
        (
            "b",
            [116374.4480, 218789.3592, 202536.4599, 296300.3259],
            [18.879195, 19.635556, 20.198926, 21.096527],
            [65287.595, 104460.514],
            [65449.582, 104292.087],
        ),
        (
            "c",
            [103112.0771, 198058.1451, 186262.2336, 274408.0342],
            [20.004847, 20.881844, 21.103579, 22.097690],
            [75678.254, 88667.958],
            [75869.506, 88571.976],
        ),
    ],
)
def test_sick_sicker(case, costs, effects, icers, by_half):
    model = sick_sicker(case)
    assert approx(np.array([costs, effects]), rel=5e-8) == outcomes(model).T
    assert list(pondera.cea(model).thresholds) == approx(icers, abs=1e-3)
    assert list(pondera.cea(model, counting="half").thresholds) == approx(by_half, abs=1e-3)


def test_sick_sicker_in_draws():
    draws = pondera.psa(sick_sicker("a"), DRAWS, seed=1)
    order = [draws.names.index(name) for name in ("none", "A", "B", "both")]
    is_best, regret = regrets(draws, 100_000)
    effects, chances = [20.550, 21.372, 21.965, 22.959], [0.038, 0, 0.772, 0.189]
    for at, effect, chance in zip(order, effects, chances, strict=True):
        assert has_mean(draws.effect[:, at], effect, 0.0005)
        assert has_mean(is_best[:, at], chance, 0.0005)
    assert has_mean(regret, 2810, 28)
    assert has_mean(regrets(draws, 75_000)[1], 6790, 68)


def test_the_example_gives_its_published_figures():
    result = pondera.cea(pondera.example("sick-sicker"))
    assert list(result.thresholds) == approx([65287.595, 104460.514], abs=1e-3)


def test_partitioned_oncology():
    g = 1.03 ** (7 / 365.25)
    weights = [1 / 2, *[(1 + g) / 2] * 1043, g / 2]
    c = Cohort(["free", "progressed", "dead"], horizon=1044, cycle="1 week", counting=weights)
    c.strategies(
        standard={"hr_pfs": 1, "hr_os": 1, "early": 530, "late": 1220, "harm": 160},
        new={"hr_pfs": 0.5, "hr_os": 0.6, "early": 1655, "late": 320, "harm": 200},
    )
    c.curve("pfs", "exponential", rate=1 / 50, hazard_ratio="hr_pfs", unit="week")
    c.curve("os", "lognormal", mu=4, sigma=1, hazard_ratio="hr_os", unit="week")
    c.partition({"free": "pfs", "progressed": "os"})
    c.criterion("cost", discount=g - 1, discount_per="cycle")
    c.criterion("harms", side="cost")
    c.criterion("effect", discount=g - 1, discount_per="cycle")
    c.reward("Care", "cost", per_cycle={"free": "early", "progressed": "late"})
    c.reward("Harms", "harms", per_cycle={"free": "harm"})
    c.reward("Life", "effect", per_cycle={"free": 0.8 * 7 / 365.25, "progressed": 0.6 * 7 / 365.25})
    model = c.build()  # the source counts harms, alone, by the plain trapezoid
    found = outcomes(model, exclude=["harms"])
    found[:, 0] += outcomes(model, exclude=["cost"], counting="half")[:, 0]
    assert found == approx(np.array([[77123.47, 1.154261], [194156.99, 2.079786]]), rel=5e-7)
    assert np.divide(*np.diff(found, axis=0)[0]) == approx(126_451, abs=0.5)
    by_half = [[77103.9704, 1.153937], [194107.8967, 2.079199]]
    assert outcomes(model, counting="half") == approx(np.array(by_half), rel=5e-7)
