"""Distributions in Markov models: binned ones in a cohort, and continuous ones in `track`."""

import numpy as np
import pytest
from scipy import stats

import pondera
from pondera import Intervals, Numbered, by_states
from pondera.decisions.tracking import track
from pondera.model.relations.points import points_of

EDGES = np.array([-np.inf, 0, 2, 5, np.inf])


@pytest.fixture
def stock():
    """A stock that grows by an uncertain factor, and whose harvest takes more each year."""
    sides = [pondera.Criterion("cost", "cost"), pondera.Criterion("fish")]
    model = pondera.Model(kind="mid", criteria=sides)
    model.set_timing(horizon=3)
    model.set_parameter("growth", 1.1, distribution=pondera.Distribution("uniform", low=1, high=2))
    model.add_decision("Boats", Numbered([0, 0.5], ["none", "some"]))
    model.add_numeric("Year [0]", 0)
    model.add_numeric("Year [1]", relation=pondera.Shift())
    model.add_chance("Stock [0]", Intervals(EDGES), relation="Normal(3, sd=1)")
    grown = "Normal(growth * {Stock [0]} - {Boats} * {Year [1]}, sd=1)"
    model.add_chance("Stock [1]", Intervals(EDGES), relation=grown, points=2)
    model.add_utility("Fish [1]", relation="growth * {Stock [1]}", criterion="fish", points=2)
    model.add_utility("Fuel [1]", relation="10 * {Boats}", criterion="cost")
    return model


def fish(growth, boats):
    points = points_of(Intervals(EDGES), 2)
    shares, total = np.diff(stats.norm.cdf(EDGES, 3)), 0.0
    for year in (1, 2, 3):
        below = stats.norm.cdf(EDGES, (growth * points - boats * year)[..., None])
        shares = shares @ np.diff(below).mean(axis=1)
        total += growth * shares @ points.mean(axis=1)
    return total


@pytest.mark.parametrize("is_mixed", [False, True])
def test_an_unrolled_distribution_is_saved_with_its_parameter(stock, tmp_path, is_mixed):
    if is_mixed:  # no one gets to the plain rows
        late = {"[0, 3]": stock["Stock [1]"].relation, "(3, inf)": pondera.Uniform()}
        stock.set_relation("Stock [1]", pondera.Tree("Year [1]", late))
    pondera.save(pondera.expand(stock), tmp_path / "unrolled.toml")
    again = pondera.load(tmp_path / "unrolled.toml")
    for growth in (1.1, 1.7):
        found = [one.effect for one in pondera.cea(again, parameters={"growth": growth}).strategies]
        assert sorted(found) == pytest.approx([fish(growth, 0.5), fish(growth, 0)])


def test_a_cohort_follows_binned_distributions(stock):
    expected = np.array([[0, fish(1.1, 0)], [15, fish(1.1, 0.5)]])
    for model in (stock, pondera.expand(stock, parameters={"growth": 1.1})):
        found = [(one.cost, one.effect) for one in pondera.cea(model).strategies]
        assert np.array(sorted(found)) == pytest.approx(expected)
    means = track(stock, policies={"Boats": "some"}, targets="Fish").series("Fish")
    assert means.sum() == pytest.approx(fish(1.1, 0.5))


def test_each_draw_has_its_own_bins(stock):
    draws = pondera.psa(stock, 8, seed=1)
    expected = [
        [fish(growth, boats) for boats in (0, 0.5)] for growth in draws.parameters["growth"]
    ]
    assert draws.effect[:, draws.cost[0].argsort()] == pytest.approx(np.array(expected))


def test_mass_outside_the_states_is_named_with_its_cycle():
    model = pondera.Model(kind="mid")
    model.add_numeric("Age [0]", 1)
    model.add_numeric("Age [1]", relation=pondera.Shift())
    model.add_chance("Size [0]", Intervals([0, 1, 3]), relation="Uniform(0, {Age [0]})")
    with pytest.raises(pondera.PonderaError, match=r"in cycle 3.*Age \[3\]=4.*above 3"):
        track(model, horizon=5)


@pytest.fixture
def river():
    model = pondera.Model(kind="mid")
    model.set_timing(horizon=5)
    model.add_chance("Gauge type", {"true": 0.5, "high": 0.5})
    model.add_numeric("Day [0]", 0)
    model.add_numeric("Day [1]", relation=pondera.Shift())
    model.add_numeric("Level [0]", "Normal(10, sd=2)")
    model.add_numeric("Level [1]", "Normal(0.9 * {Level [0]} + {Day [1]} ** 2, sd=1)")
    readings = {"true": "Normal({Level [0]}, sd=3)", "high": "Normal({Level [0]} + 4, sd=3)"}
    model.add_numeric("Gauge [0]", relation=by_states("Gauge type", readings))
    return model


@pytest.mark.parametrize("kind", ["true", {"true": 1, "high": 0}])  # in one pass, or slice by slice
@pytest.mark.parametrize("smooth", [True, False])
def test_a_linear_gaussian_chain_matches_its_joint_covariance(river, smooth, kind):
    seen = np.array([12, np.nan, 9, 21, np.nan, np.nan])
    result = track(river, {"Gauge": seen, "Gauge type": kind}, smooth=smooth)
    spread = np.tril(0.9 ** np.subtract.outer(range(6), range(6)))
    means, covariance = spread @ [10, 1, 4, 9, 16, 25], spread * [4, 1, 1, 1, 1, 1] @ spread.T
    for time in range(6):
        known = [at for at in (0, 2, 3) if smooth or at <= time]
        noisy = covariance[np.ix_(known, known)] + 9 * np.eye(len(known))
        gain = np.linalg.solve(noisy, covariance[known, time])
        level = result[f"Level [{time}]"]
        assert level.mean == pytest.approx(means[time] + gain @ (seen - means)[known])
        assert level.sd**2 == pytest.approx(covariance[time, time] - gain @ covariance[known, time])
    density = stats.multivariate_normal(means[known], noisy).logpdf(seen[known])
    assert result.log_evidence == pytest.approx(density + np.log(0.5))
    assert pondera.plot(result).data


def test_a_long_filter_ends_where_the_smoother_does():
    model = pondera.Model(kind="mid")
    model.add_numeric("Bias", "Normal(0, sd=1)")
    model.add_numeric("Speed [0]", "Normal(1, sd=1000)")
    model.add_numeric("Speed [1]", "Normal({Speed [0]}, sd=0.1)")
    model.add_numeric("Place [0]", 0)
    model.add_numeric("Place [1]", "{Place [0]} + {Speed [0]}")
    model.add_numeric("Fix [1]", "Normal({Place [1]} - 0.5 * {Place [0]} + {Bias}, sd=2)")
    fixes = {"Fix [1]": np.random.default_rng(1).normal(size=500).cumsum()}
    ahead, whole = (track(model, fixes, smooth=smooth) for smooth in (False, True))
    for name in ("Speed [500]", "Place [500]"):
        assert (ahead[name].mean, ahead[name].sd) == pytest.approx(
            (whole[name].mean, whole[name].sd)
        )
    assert ahead["Speed [0]"].sd == pytest.approx(1000)


def test_a_continuous_node_follows_a_policy_and_a_clock(river):
    river.add_decision("Pump [0]", Numbered([0, 2], ["off", "on"]))
    early = pondera.Function("Normal({Level [0]} - {Pump [0]}, sd=1)")
    late = pondera.Function("Normal({Level [0]} + 1, sd=1)")
    river.set_relation("Level [1]", pondera.Tree("Day [1]", {"[0, 30]": early, "(30, inf)": late}))
    result = track(river, horizon=40, policies={"Pump": "on"}, targets="Level", smooth=False)
    last = result["Level [40]"]
    assert (last.mean, last.sd**2) == pytest.approx((10 - 2 * 30 + 10, 4 + 40))


def test_a_sampled_answer_is_marked(river):
    exact = track(river, {"Gauge": [12, 16]}, targets="Gauge type")
    rough = track(river, {"Gauge": [12, 16]}, targets="Gauge type", method="weighting", seed=1)
    assert (exact.is_exact, rough.is_exact, "effective samples" in str(rough)) == (
        True,
        False,
        True,
    )
    assert rough["Gauge type"]["high"] == pytest.approx(exact["Gauge type"]["high"], abs=0.02)


@pytest.mark.parametrize(
    "analyse", [pondera.solve, pondera.expand, lambda model: pondera.evolution(model, "Level")]
)
def test_a_cohort_refuses_a_continuous_node(river, analyse):
    river.add_utility("Flow [0]", relation="{Level [0]}")
    with pytest.raises(pondera.PonderaError, match=r"'Level \[0\]'.*drawn at random"):
        analyse(river)
