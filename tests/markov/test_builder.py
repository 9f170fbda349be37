"""The state-transition builder, against published figures, closed forms and SciPy."""

from math import exp

import numpy as np
import polars as pl
import pytest
from scipy import linalg, stats

import pondera
from pondera import Cohort, Distribution, PonderaError
from pondera.data.files import table_writer
from pondera.markov.crossings import crossings

approx = pytest.approx


def totals(model, **options):
    result = pondera.cea(model, **options)
    return np.array([(result[s].cost, result[s].effect) for s in model["Strategy"].states])


def trace(cohort):
    return pondera.evolution(cohort.build(), "State").values[0]


def small(states=("alive", "dead"), **options):
    c = Cohort(states, **{"start": states[0], "horizon": 3, **options})
    c.strategies(usual={})
    c.criterion("cost")
    c.criterion("effect", per_year={states[0]: 1})
    return c


def test_half_cycle_counting_leaves_a_one_off_cost_whole():
    c = small(counting="half")
    c.leave("alive", first={"dead": 0.1})
    c.absorbing("dead")
    c.once(cost=50)
    assert totals(c.build())[0, 0] == approx(50)


def crossing():
    c = small(("free", "progressed", "dead"), start=None, horizon=5)
    c.parameter("scale", 3, distribution=Distribution("uniform", low=2, high=8))
    c.curve("pfs", "exponential", rate=0.2)
    c.curve("os", "weibull", shape=2, scale="scale")
    c.partition({"free": "pfs", "progressed": "os"})
    return c


def test_crossing_curves_are_capped():
    with pytest.warns(pondera.PonderaWarning, match="cross, and are capped, in cycles 2 to 5"):
        assert trace(crossing())[3] == approx([0.367879, 0, 0.632121], abs=1e-6)


@pytest.mark.filterwarnings("ignore:Under 'usual'")
def test_crossings_are_counted_in_draws():
    draws = pondera.psa(model := crossing().build(), 200, seed=1).parameters
    crossed = crossings(
        model, draws
    )  # (t / scale) ** 2 > 0.2 * t by t = 5, if the scale is below 5
    assert crossed.draws == {"usual": (draws["scale"] < 5).sum()}
    assert crossed.cycles == {"usual": [1, 2, 3, 4, 5]}


@pytest.mark.parametrize("horizon", [3, 9])
def test_the_risk_in_a_cycle_is_conditional_on_reaching_it(horizon):
    c = small(horizon=horizon)
    c.curve("death", "weibull", shape=2, scale=4)
    c.leave("alive", rates={"dead": "death"})
    c.absorbing("dead")
    alive = trace(c)[:, 0]
    assert 1 - alive[3] / alive[2] == approx(0.268384, abs=1e-6)


def prentice(q):
    return stats.gengamma(1 / q**2, q / 0.8, scale=exp(1) * (q**2) ** (0.8 / q))


@pytest.mark.parametrize(
    ("family", "arguments", "law"),
    [
        ("exponential", {"rate": 0.3}, stats.expon(scale=1 / 0.3)),
        ("weibull", {"shape": 0.7, "scale": 3}, stats.weibull_min(0.7, scale=3)),
        ("gompertz", {"shape": 0.5, "rate": 0.1}, stats.gompertz(0.2, scale=2)),
        ("gompertz", {"shape": 0, "rate": 0.1}, stats.expon(scale=10)),
        ("lognormal", {"mu": -1, "sigma": 0.8}, stats.lognorm(0.8, scale=exp(-1))),
        ("loglogistic", {"shape": 2, "scale": 3}, stats.fisk(2, scale=3)),
        ("generalised_gamma", {"mu": 1, "sigma": 0.8, "q": 0.6}, prentice(0.6)),
        ("generalised_gamma", {"mu": 1, "sigma": 0.8, "q": -0.6}, prentice(-0.6)),
        ("generalised_gamma", {"mu": 1, "sigma": 0.8, "q": 0}, stats.lognorm(0.8, scale=exp(1))),
    ],
)
def test_curves_match_scipy(family, arguments, law):
    c = small(horizon=12, cycle="3 months")
    c.curve("death", family, hazard_ratio=0.7, **arguments)
    c.leave("alive", rates={"dead": "death"})
    c.absorbing("dead")
    assert trace(c)[:, 0] == approx(law.sf(np.arange(13) / 4) ** 0.7)


def test_competing_risks_match_the_matrix_exponential():
    c = small(("well", "a", "b"), cycle="2 months")
    c.leave("well", rates={"a": 0.9, "b": "rate(0.5, 2)"})
    c.absorbing("a", "b")
    b = np.log(2) / 2
    assert trace(c)[3] == approx(
        linalg.expm(np.array([[-0.9 - b, 0.9, b], [0] * 3, [0] * 3]) / 2)[0]
    )


def test_a_tree_in_front_and_an_odds_ratio():
    c = Cohort(["well", "ill"], start={"ill": 'Surgery == "fails"', "well": "rest"}, horizon=2)
    c.strategies(old={"odds": 1}, new={"odds": 0.5})
    c.chance("Surgery", {"fails": "with_odds(0.2, odds)", "works": "rest"})
    c.absorbing("well", "ill")
    c.criterion("cost")
    c.criterion("effect", per_year={"well": 1})
    c.once(cost='90 * (Surgery == "fails") + (strategy == "new")')
    assert totals(c.build()) == approx(np.array([[18, 1.6], [11, 16 / 9]]))


def test_a_stay_restarts_in_each_state_and_stops_at_the_longest():
    c = small(("a", "b"), horizon=6, longest_stay=3)
    c.leave("a", first={"b": "stay == 2"})
    c.absorbing("b")
    c.reward("Care", "cost", per_cycle={"b": "10 ** stay"})
    assert totals(c.build())[0, 0] == approx(10 + 100 + 3 * 1000)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_life_table_turns_on_the_birthday(tmp_path, suffix):
    table_writer(path := tmp_path / f"life.{suffix}")(
        pl.DataFrame({"age": [60, 61], "q": [0.1, 0.7]})
    )
    c = small(horizon=24, cycle="1 month", age=60)
    c.lookup("q", path)
    c.leave("alive", rates={"dead": "rate(q, 1)"})
    c.absorbing("dead")
    assert trace(c)[[12, 24], 0] == approx([0.9, 0.27])


def test_an_age_beyond_the_table_names_the_strategy_state_and_cycle():
    message = "strategy 'none', in cycle 76, state 'H': the look-up 'mortality' has no row for 100"
    with pytest.raises(PonderaError, match=message):
        pondera.cea(pondera.example("sick-sicker"), horizon=80, counting="end")


@pytest.mark.parametrize(
    "moves",
    [
        {"then": {"a": 0.5, "b": "0.3 * time", "well": "rest"}},
        {"first": {"a": 0.5, "b": "0.3 * time"}},
    ],
)
def test_exits_above_one_name_the_strategy_state_and_cycle(moves):
    c = small(("well", "a", "b"))
    c.leave("well", **moves)
    c.absorbing("a", "b")
    with pytest.raises(PonderaError, match=r"'usual', in cycle 3.*=well.*others sum to 1\.1\.$"):
        pondera.cea(c.build())


def test_two_complements_are_refused():
    with pytest.raises(PonderaError, match=r"every strategy, in every cycle, state 'alive'.*rest"):
        small().leave("alive", {"alive": "rest", "dead": "rest"})


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("rsk", "Did you mean 'risk'"),
        ("risk", "by itself"),
        ("age", "its age"),
        ("rate(1)", "years"),
    ],
)
def test_a_wrong_expression_names_its_state(cell, message):
    c = small()
    c.define(risk="risk")
    c.leave("alive", first={"dead": cell})
    c.absorbing("dead")
    with pytest.raises(PonderaError, match=f"state 'alive'.*{message}"):
        c.build()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"alive": 0.9, "dead": 0.095}, "every strategy, in every cycle, state 'alive'.*0.995"),
        ({"alive": 0.9, "dead": "risk"}, "every strategy, in every cycle, state 'alive'.*0.995"),
        ({"dead": "11 * risk", "alive": "rest"}, "every cycle, state 'alive'.*1.045"),
        ({"alive": 0.9, "dead": "0.1 - time / 999"}, "'usual', in cycle 2.*=alive"),
    ],
)
def test_a_row_that_nearly_sums_to_one_is_not_rescaled(row, message):
    c = small()
    c.parameter("risk", 0.095)
    c.leave("alive", row)
    c.absorbing("dead")
    with pytest.raises(PonderaError, match=message):
        pondera.cea(c.build())


def test_those_who_move_neither_first_nor_then_stay():
    c = small(("well", "ill", "dead"))
    c.leave("well", first={"dead": 0.1}, then={"ill": 0.2})
    c.absorbing("ill", "dead")
    assert trace(c)[1] == approx([0.72, 0.18, 0.1])


def test_by_default_every_move_counts_once():
    c = small()
    c.leave("alive", first={"dead": 0.1})
    c.absorbing("dead")
    c.on_enter("dead", cost=1000)
    assert totals(c.build())[0, 0] == approx(1000 * (1 - 0.9**3))


@pytest.mark.parametrize(("built", "asked"), [("start", None), ("end", "start")])
def test_counting_from_the_start_cannot_drop_the_last_moves(built, asked):
    c = small(counting=built)
    c.leave("alive", first={"dead": 0.1})
    c.absorbing("dead")
    c.on_enter("dead", cost=1000)
    with pytest.raises(pondera.PonderaError, match="moves of the last cycle"):
        pondera.cea(c.build(), counting=asked)


def test_crossings_follow_forks_and_the_starting_age():
    c = small(("free", "progressed", "dead"), start=None, horizon=5, age=40)
    c.chance("Risk", {"low": 0.5, "high": 0.5})
    c.curve("pfs", "exponential", rate=0.2)
    c.curve("os", "weibull", shape=2, scale='starting_age / (10 if Risk == "high" else 1)')
    c.partition({"free": "pfs", "progressed": "os"})
    with pytest.warns(pondera.PonderaWarning, match="in cycles 4 to 5"):  # where t / 16 > 0.2
        c.build()


def test_a_week_has_seven_days():
    c = small(cycle="4 weeks")
    c.curve("death", "exponential", rate=0.01, unit="days")
    c.leave("alive", rates={"dead": "death"})
    c.absorbing("dead")
    assert trace(c)[3, 0] == approx(exp(-0.84), rel=1e-12)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scale": -3}, "scale cannot be -3"),
        ({"scale": 3, "hazard_ratio": "0.5 if time < 2 else 1"}, "ratio cannot change with time"),
        ({"scale": "age / 10"}, "starting_age"),
    ],
)
def test_a_partition_refuses_what_is_no_survival_curve(arguments, message):
    c = small(start=None, age=60)
    c.curve("os", "weibull", shape=2, **arguments)
    c.partition({"alive": "os"})
    with pytest.raises(PonderaError, match=f"curve 'os'.*{message}"):
        c.build()


def test_forks_settings_and_the_age_may_rest_on_each_other():
    c = Cohort(["well"], start="well", horizon=1, age='60 if Sex == "man" else 70')
    c.strategies(usual={"price": '100 * (Surgery == "fails")'})
    c.chance("Surgery", {"fails": "starting_age / 100", "works": "rest"})
    c.chance("Sex", {"man": 0.5, "woman": 0.5})
    c.absorbing("well")
    c.criterion("cost", per_year={"well": "price"})
    c.criterion("effect", per_year={"well": 1})
    assert totals(c.build())[0, 0] == approx(65)


def test_forks_in_a_circle_are_refused():
    c = small(("well",))
    c.chance("A", {"x": 'B == "x"', "y": "rest"})
    c.chance("B", {"x": 'A == "x"', "y": "rest"})
    c.absorbing("well")
    with pytest.raises(PonderaError, match="circle"):
        c.build()


def test_a_built_model_refuses_another_cycle(tmp_path):
    c = small(("alive",), cycle="3 months")
    c.absorbing("alive")
    pondera.save(c.build(), path := tmp_path / "nodes.toml")
    model = pondera.load(path)
    with pytest.raises(PonderaError, match="built for cycles of 3 months"):
        model.set_timing(cycle="1 month")
    with pytest.raises(PonderaError, match="cycles"):
        model.set_kind("influence-diagram")
    with pytest.warns(pondera.PonderaWarning, match="only for cycles of '3 months'"):
        pondera.save(model, tmp_path / "nodes.pgmx")
    model.set_timing(cycle="0.25 years", horizon=8)
    assert totals(model)[0, 1] == approx(2)
    path.write_text(path.read_text().replace('cycle = "3 months"', 'cycle = "1 month"'))
    with pytest.raises(PonderaError, match=r"line \d+.*built for cycles of 3 months"):
        pondera.load(path)


def test_a_monthly_model_by_sex_with_a_tunnel_matches_a_plain_loop():
    c = Cohort(["well", "ill", "dead"], start="well", horizon=30, cycle="1 month", age=59.5)
    c.strategies(usual={"hr": 1}, new={"hr": 0.6})
    c.chance("Sex", {"man": 0.4, "woman": 0.6})
    table = pl.DataFrame({"Age": ["55-59", "60-60", "61+"], "m": [0.1, 0.2, 0.3]})
    c.life_table("men", table, holds="qx")
    c.define(death='men * (1 if Sex == "man" else 0.5)')
    c.curve("cure", "loglogistic", shape=2, scale=5, unit="months", clock="stay")
    c.leave("well", rates={"ill": "0.9 * (hr if time < 1 else 1)", "dead": "death"})
    c.leave("ill", first={"dead": "prob(3 * death)"}, then={"well": "prob(cure)"})
    c.absorbing("dead")
    c.criterion("cost", discount=0.05, per_year={"ill": "9000 if stay <= 3 else 1200"})
    c.criterion("effect", per_year={"well": 1})
    c.on_move("ill", "well", cost="10 * stay")

    def by_loop(hr, frailty):
        well, ill, cost, effect, stay = 1.0, np.zeros(31), 0.0, 0.0, np.arange(1, 32)
        cure = 1 - (1 + ((stay - 1) / 5) ** 2) / (1 + (stay / 5) ** 2)
        for t in range(30):
            death = -np.log(0.9 if t < 6 else 0.8 if t < 18 else 0.7) * frailty / 12
            onset = 0.9 * (hr if t < 12 else 1) / 12
            left, alive = well * (1 - exp(-onset - death)), ill * exp(-3 * death)
            well += alive @ cure - left
            ill = np.r_[left * onset / (onset + death), (alive * (1 - cure))[:-1]]
            spent = ill @ np.where(stay <= 3, 750, 100) + (alive * cure) @ (10 * stay)
            cost, effect = cost + spent / 1.05 ** ((t + 1) / 12), effect + well / 12
        return np.array([cost, effect])

    expected = [0.4 * by_loop(hr, 1) + 0.6 * by_loop(hr, 0.5) for hr in (1, 0.6)]
    assert totals(c.build()) == approx(np.array(expected), rel=1e-12)


def priced(**keys):
    """Three cycles alive from age 0, at a price that is 100 if its key is 10 or more, else 1."""
    c = small(age=0)
    c.absorbing("alive", "dead")
    for name, at in keys.items():
        c.table(name, [0, 10], [1, 100], at=at)
    c.reward("care", "cost", per_cycle={"alive": "price"})
    return c


def test_a_key_that_is_spelt_like_a_clock_may_have_no_other_meaning():
    c = priced(price="Age")
    assert totals(c.build())[0, 0] == approx(3)
    c.define(Age="age + 10")
    with pytest.raises(PonderaError, match="'Age' may be yours or the clock"):
        c.build()


@pytest.mark.parametrize("keys", [{"price": "price"}, {"price": "2 * band", "band": "age"}])
def test_a_key_uses_only_earlier_lookups(keys):
    with pytest.raises(PonderaError, match=r"look-up 'price': its key uses .* come before it"):
        priced(**keys).build()
