"""Tornado, spider, grids and thresholds against closed forms, and against `cea` point by point."""

import json
from math import sqrt

import numpy as np
import pytest
from scipy import stats

import pondera
from pondera import Criterion, Distribution, PonderaError
from pondera.economics.comparison import Comparison
from pondera.economics.sensitivity import one_way, spider, threshold, tornado, two_way
from pondera.model.relations import binning

approx = pytest.approx


def priced(**options):
    """One decision, whose options each have a (cost, effect) in terms of `x` from 0 to 1."""
    model = pondera.Model()
    model.set_parameter("x", 0.25, range=(0, 1))
    model.add_decision("D", list(options))
    for at, side in enumerate(("cost", "effect")):
        model.set_criterion(Criterion(side, side=side))
        table = {option: pair[at] for option, pair in options.items()}
        model.add_utility(side.title(), parents="D", table=table, criterion=side)
    return model


def clinic(kind="influence-diagram"):
    """Waiting is worth 10 - 7p, and treating 9 - p - harm."""
    model = pondera.Model(kind=kind)
    model.set_parameter("p", 0.08, range=(0, 0.5))
    model.set_parameter("harm", 0.2, distribution=Distribution("gamma", shape=4, scale=0.05))
    model.set_parameter("healthy", 10)
    model.add_chance("Disease", {"absent": "rest", "present": "p"})
    model.add_decision("Therapy", ["wait", "treat"])
    table = {
        "absent": {"wait": "healthy", "treat": "9 - harm"},
        "present": {"wait": 3, "treat": "8 - harm"},
    }
    model.add_utility("Health", parents=["Disease", "Therapy"], table=table)
    return model


def lottery(cells, **parameters):
    """Playing is worth 1, 10 or 100 with the chances in `cells`. Passing is worth 20."""
    model = pondera.Model()
    for name, (value, distribution) in parameters.items():
        model.set_parameter(name, value, distribution=distribution)
    model.add_chance("Prize", dict(zip(("low", "middle", "high"), cells, strict=True)))
    model.add_decision("D", ["pass", "play"])
    table = {"pass": {"*": 20}, "play": {"low": 1, "middle": 10, "high": 100}}
    model.add_utility("Gain", parents=["D", "Prize"], table=table)
    return model


@pytest.fixture
def shares():
    dirichlet = Distribution("dirichlet", alpha=[50, 30, 20])
    return lottery(["s[0]", "s[1]", "s[2]"], s=([0.5, 0.3, 0.2], dirichlet))


@pytest.fixture
def survival():
    """A drug multiplies the yearly risk of death by `ratio`, and costs `price` a year."""
    model = pondera.Model(kind="mid")
    model.set_criterion(Criterion("cost", side="cost", unit="EUR"))
    model.set_criterion(Criterion("effect", unit="years"))
    model.set_timing(horizon=10)
    model.set_parameter("risk", 0.2, range=(0.1, 0.4))
    model.set_parameter("ratio", 0.5, range=(0.2, 0.9))
    model.set_parameter("price", 1000, range=(500, 9000))
    model.add_decision("Drug", ["no", "yes"])
    model.add_chance("State [0]", {"alive": 1, "dead": 0})
    alive = {"no": ["rest", "risk"], "yes": ["rest", "risk * ratio"]}
    table = {"alive": alive, "dead": {"*": [0, 1]}}
    model.add_chance("State [1]", ["alive", "dead"], parents=["State [0]", "Drug"], table=table)
    costs = {"alive": {"no": 0, "yes": "price"}, "dead": {"*": 0}}
    model.add_utility("Cost [0]", parents=["State [0]", "Drug"], table=costs, criterion="cost")
    years = {"alive": 1, "dead": 0}
    model.add_utility("Life [0]", parents="State [0]", table=years, criterion="effect")
    return model


def years(risk, horizon=10, discount=0.0):
    return sum(((1 - risk) / (1 + discount)) ** t for t in range(1, horizon + 1))


def gain(wtp, risk=0.2, ratio=0.5, price=1000, **timing):
    return (wtp - price) * years(risk * ratio, **timing) - wtp * years(risk, **timing)


def position(result, option):
    [at] = [at for at, s in enumerate(result.basis.strategies) if option in s.choices.values()]
    return at


def name(result, option):
    return result.basis.names[position(result, option)]


def bars(result):
    return {bar.input.name: bar for bar in result.bars}


KINDS = ["influence-diagram", "limid", "dan"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_tornado_follows_the_lead_of_the_best_strategy(kind):
    result = tornado(clinic(kind))
    p, harm = result.bars
    assert result.base.value == approx(1.2 - 6 * 0.08)
    assert (p.at_low.value, p.at_high.value, p.swing) == approx((1.2, -1.8, 3))
    assert [change.value for change in p.changes] == approx([0.2], rel=1e-9)
    low, high = stats.gamma(4, scale=0.05).interval(0.95)
    assert (harm.input.low, harm.input.high, harm.swing) == approx((low, high, high - low))
    assert (harm.changes, harm.turns) == ([], [])
    assert list(result.skipped) == ["healthy"]
    assert "Incremental utility" in str(result)
    assert "Not varied (no range or distribution): healthy" in str(result)


def test_a_given_range_comes_first_and_a_spread_last():
    found = bars(tornado(clinic(), ranges={"p": (0.05, 0.1)}, spread=0.1))
    assert {n: bar.input.origin for n, bar in found.items()} == {
        "p": "given",
        "harm": "95% interval",
        "healthy": "spread",
    }
    assert (found["p"].swing, found["healthy"].swing) == approx((0.3, 2 * 0.92))


def test_a_markov_tornado_matches_the_geometric_series(survival):
    timing = {"horizon": 7, "discount": 0.03}
    result = tornado(survival, wtp=20_000, **timing)
    assert result.base.value == approx(gain(20_000, **timing))
    for bar in result.bars:
        values = np.linspace(bar.input.low, bar.input.high, 100_001)
        expected = gain(20_000, **{bar.input.name: values}, **timing)
        assert (bar.at_low.value, bar.at_high.value) == approx(expected[[0, -1]])
        assert (bar.lowest, bar.highest) == approx((expected.min(), expected.max()), rel=1e-9)
    assert [bar.swing for bar in result.bars] == sorted(b.swing for b in result.bars)[::-1]
    assert all(line in str(result) for line in result.basis.lines)


@pytest.mark.parametrize("peak", [0.004, 0.3, 0.515625, 0.999])  # the third lies midway in a cell
def test_a_turn_inside_the_range_counts_in_the_swing(peak):
    model = priced(old=(0, 0), new=(0, f"2 - (x - {peak}) ** 2"))
    [bar] = tornado(model, wtp=1).bars
    assert bar.highest == approx(2, abs=1e-10)
    assert bar.turns[0][0] == approx(peak, abs=1e-5)
    assert bar.swing == approx(max(peak, 1 - peak) ** 2)


@pytest.mark.parametrize(
    ("outcome", "ends"),
    [("net_benefit", (9, 17)), ("cost", (1, 3)), ("effect", (1, 2)), ("icer", (1, 1.5))],
)
def test_each_outcome(outcome, ends):
    model = priced(old=(5, 5), new=("6 + 2 * x", "6 + x"))
    [bar] = tornado(model, wtp=10, outcome=outcome).bars
    assert (bar.at_low.value, bar.at_high.value) == approx(ends)


def test_compared_strategies_go_by_name_or_position():
    model = priced(a=(0, 0), b=(1, "x"), c=(2, "4 * x"))
    default = tornado(model, wtp=10)
    assert default.bars[0].at_high.value == approx(38 - 9)
    for pick in (name, position):
        result = tornado(model, wtp=10, compare=(pick(default, "a"), pick(default, "b")))
        assert result.bars[0].at_high.value == approx(-9)
        assert [change.value for change in result.bars[0].changes] == approx([0.05])


def test_a_lone_strategy_shows_its_own_net_benefit(survival):
    result = tornado(survival, "price", wtp=20_000, policies={"Drug": "yes"})
    assert result.bars[0].at_low.value == approx(19_500 * years(0.1))
    assert result.title.startswith("Net monetary benefit")


def test_an_icer_is_of_the_more_effective_strategy_and_needs_no_price():
    model = priced(old=(0, 0), new=("100 + x", 1))
    for wtp in (None, 10):
        result = tornado(model, outcome="icer", wtp=wtp)
        assert result.measure.compared == (position(result, "new"), position(result, "old"))
        assert result.base.value == approx(100.25)


@pytest.mark.parametrize(
    ("new", "at_high", "lowest", "highest"),
    [
        (("1 - 2 * x", 1), "dominant", None, 1),
        ((1, "1 - 2 * x"), "dominated", 1, None),
        ((1, "1 - x"), "dominated", 1, None),
        (("1 - 2 * x", "1 - 1.5 * x"), "cheaper and less effective", None, None),
    ],
)
def test_an_icer_that_leaves_its_quadrant_is_a_label(new, at_high, lowest, highest):
    result = tornado(priced(old=(0, 0), new=new), outcome="icer")
    [bar] = result.bars
    assert bar.at_high == (None, at_high)
    assert (bar.lowest, bar.highest, bar.swing) == (lowest, highest, None)
    assert at_high in str(result)
    json.dumps(result.to_dict(), allow_nan=False)


def test_an_icer_that_is_lost_only_inside_the_range_says_so():
    model = priced(old=(0, 1), new=(1, "1 + (x - 0.61) ** 2 - 0.00001"))
    [bar] = tornado(model, outcome="icer").bars
    assert (bar.labels, bar.highest) == (["dominated"], None)
    assert bar.notes() == ["dominated within the range"]


def test_a_saving_per_effect_lost_is_titled_so():
    model = priced(old=(0, 0), new=("2 + x", 1))
    names = tornado(model, wtp=1)
    result = tornado(model, outcome="icer", compare=(name(names, "old"), name(names, "new")))
    assert result.bars[0].at_high.value == approx(3)
    assert "saved per unit of effect lost" in result.title


def test_a_dirichlet_component_takes_the_others_with_it(shares):
    result = one_way(shares, "s[2]", [0, 0.2, 0.6, 1])
    rest = (0.5 + 0.3 * 10) / 0.8
    expected = [100 * x + (1 - x) * rest for x in result.values]
    assert result.effect[:, position(result, "play")] == approx(expected)
    bar = bars(tornado(shares, "s"))["s[1]"]
    assert (bar.input.low, bar.input.high) == approx(stats.beta(30, 70).interval(0.95))


def test_two_components_of_a_dirichlet_leave_the_rest_to_the_third(shares):
    result = two_way(shares, "s[0]", "s[1]", values={"s[0]": [0.1, 0.6], "s[1]": [0.4]})
    assert result.effect[:, 0, position(result, "play")] == approx([54.1, 4.6])
    with pytest.raises(PonderaError, match=r"s\[0\] = 0.7 and s\[1\] = 0.4.*sum to 1"):
        two_way(shares, "s[0]", "s[1]", values={"s[0]": [0.7], "s[1]": [0.4]})


def test_complements_follow_and_keep_their_proportions():
    half = Distribution("complement", of="p", share=0.5)
    beta = Distribution("beta", alpha=2, beta=8)
    model = lottery(["a", "b", "p"], p=(0.2, beta), a=(0.6, half), b=(0.2, half))
    result = one_way(model, "p", [0.2, 0.6])
    assert result.effect[:, position(result, "play")] == approx([22.6, 0.3 + 1 + 60])
    assert tornado(model).skipped == {"a": "follows p", "b": "follows p"}
    with pytest.raises(PonderaError, match="'a' is a complement that follows p"):
        one_way(model, "a", [0.5])


def test_a_spider_is_the_outcome_against_relative_change(survival):
    result = spider(survival, wtp=20_000, points=4)
    for leg in result.legs:
        assert leg.values == approx(leg.input.base * (1 + leg.changes))
        assert 0 in leg.changes
        expected = gain(20_000, **{leg.input.name: leg.values})
        assert [outcome.value for outcome in leg.outcomes] == approx(expected)


def test_a_spider_skips_a_base_of_zero_and_keeps_the_sign_of_a_negative_one():
    result = spider(clinic(), ranges={"harm": (-2, 0)}, parameters={"p": 0, "harm": -1}, points=3)
    assert result.skipped["p"] == "base value of 0"
    assert result.legs[0].changes.tolist() == [-1, 0, 1]


def test_a_two_way_grid_matches_the_closed_form(survival):
    result = two_way(survival, "ratio", "price", wtp=20_000, values={"ratio": [0.3, 0.8]}, points=5)
    expected = gain(20_000, ratio=result.axes[0][:, None], price=result.axes[1])
    yes, no = position(result, "yes"), position(result, "no")
    assert result.net_benefit[..., yes] - result.net_benefit[..., no] == approx(expected)
    assert result.best.tolist() == np.where(expected > 0, yes, no).tolist()
    for row in result.to_polars().filter(strategy=name(result, "yes")).to_dicts():
        assert row["cost"] == approx(row["price"] * years(0.2 * row["ratio"]))
        assert row["best"] == (gain(20_000, ratio=row["ratio"], price=row["price"]) > 0)


@pytest.fixture
def screening():
    model = pondera.example("screening")
    model.set_parameter("p", 0.1, range=(0, 1))
    model.set_table("Disease", ["rest", "p"])
    return model


@pytest.mark.parametrize("most_strategies", [100, 2])
def test_the_best_along_a_parameter_is_that_of_cea(screening, most_strategies):
    values = [0.001, 0.05, 0.3, 0.9]
    result = one_way(screening, "p", values, wtp=20_000, most_strategies=most_strategies)
    for at, p in enumerate(values):
        best = pondera.cea(screening, parameters={"p": p}).best(20_000)
        found = (result.cost[at, result.best[at]], result.effect[at, result.best[at]])
        assert found == approx((best.cost, best.effect))
    assert result.basis.is_complete == (most_strategies == 100)
    assert ("Another may be better" in str(result)) != result.basis.is_complete


@pytest.mark.parametrize(
    ("example", "parameter"), [("hiv", "relative_risk"), ("hip", "rerevision_risk")]
)
def test_the_examples_agree_with_cea_at_the_ends_of_a_bar(example, parameter):
    model = pondera.example(example)
    bar = bars(tornado(model, outcome="icer"))[parameter]
    for value, reading in ((bar.input.low, bar.at_low), (bar.input.high, bar.at_high)):
        standings = pondera.cea(model, parameters={parameter: value}).standings
        assert [s.icer for s in standings if s.icer] == approx([reading.value])


def test_each_threshold_is_where_solving_afresh_changes_the_choices(screening):
    result = threshold(screening, "p", wtp=20_000)
    assert len(result.changes) >= 2
    for change in result.changes:
        for factor, expected in ((1 - 1e-8, change.below), (1 + 1e-8, change.above)):
            best = pondera.cea(screening, parameters={"p": change.value * factor}).best(20_000)
            at = one_way(screening, "p", [change.value * factor])
            column = at.basis.names.index(expected)
            assert (at.cost[0, column], at.effect[0, column]) == approx((best.cost, best.effect))


@pytest.mark.parametrize("most_strategies", [100, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_the_thresholds_of_testing_and_of_treating(kind, most_strategies):
    model = clinic(kind)
    pondera.add_test(model, "Disease", name="Scan", cost=0.2, sensitivity=0.75, specificity=0.96)
    benefit, harm = 4.8, 1.2  # of treating the ill and the healthy
    testing = (0.04 * harm + 0.2) / (0.04 * harm + 0.75 * benefit)
    treating = (0.96 * harm - 0.2) / (0.96 * harm + 0.25 * benefit)
    result = threshold(model, "p", (0, 1), most_strategies=most_strategies)
    assert result.values == approx([testing, treating], rel=1e-9)


def test_a_threshold_price(survival):
    expected = 20_000 * (1 - years(0.2) / years(0.1))
    assert threshold(survival, "price", wtp=20_000).values == approx([expected], rel=1e-10)


@pytest.mark.parametrize(
    ("effect", "expected"),
    [
        ("(x - 0.1) * (x - 0.45) * (x - 0.8)", [0.1, 0.45, 0.8]),
        ("1e-9 - (x - 0.377) ** 2", [0.377 - sqrt(1e-9), 0.377 + sqrt(1e-9)]),
        ("(x - 0.001) * (0.002 - x)", [0.001, 0.002]),
        ("x - 0.5", [0.5]),
        ("x ** 2 - 1e-14", [1e-7]),
        ("1 if x > 0.3 else -1", [0.3]),
        ("x", []),  # a tie at the end of the range
        ("-(x - 0.377) ** 2", []),
    ],
)
def test_every_crossing_is_found(effect, expected):
    result = threshold(priced(old=(0, 0), new=(0, effect)), "x", wtp=1)
    assert result.values == approx(expected, rel=1e-9, abs=0)
    assert ("is best over the whole range" in str(result)) == (not expected)


def test_a_small_difference_of_large_totals_still_gives_nine_digits():
    model = priced(old=(0, 10), new=(0, "10 + 1e-5 * (x - 0.3)"))
    assert threshold(model, "x", wtp=30_000).values == approx([0.3], rel=1e-9)


def test_a_strategy_that_leads_only_between_two_grid_points_is_found():
    model = priced(a=(0, "0.3001 - x"), b=(0, 1e-6), c=(0, "x - 0.3001"))
    result = threshold(model, "x", wtp=1)
    assert result.values == approx([0.3001 - 1e-6, 0.3001 + 1e-6], rel=1e-10)
    assert [best for *_, best in result.intervals] == [name(result, option) for option in "abc"]


def test_rounding_between_equal_strategies_is_no_threshold():
    model = priced(a=(0, "(x + 0.1) * 3"), b=(0, "3 * x + 0.3"))
    assert threshold(model, "x", wtp=7).changes == []


def test_every_result_is_plain_data_and_a_tidy_table(survival):
    for model, options in ((survival, {"wtp": 20_000}), (clinic(), {})):
        first, second, *_ = model.parameters
        for result in (
            tornado(model, **options),
            spider(model, **options),
            one_way(model, first),
            one_way(model, first, **options),
            two_way(model, first, second, **options),
            threshold(model, first, **options),
        ):
            data = result.to_dict()
            assert json.loads(json.dumps(data, allow_nan=False)).keys() == data.keys()
            assert result.to_polars().height > 0
            assert str(result).startswith("\n".join([result.title, *result.basis.lines]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: tornado(m, "harn"), "Did you mean 'harm'"),
        (lambda m: tornado(m, ranges={"harn": (0, 1)}), "Did you mean 'harm'"),
        (lambda m: tornado(m, "harm", ranges={"p": (0, 1)}), "Add it to 'vary'"),
        (lambda m: tornado(m, "healthy"), "'healthy' has no range or distribution"),
        (lambda m: tornado(m, ranges={"p": (0.5, 0.1)}), "lowest and its highest"),
        (lambda m: tornado(m, ranges={"p": 0.5}), "must be a list of numbers"),
        (lambda m: tornado(m, ranges={"p": (0, 1.5)}), r"p = 1\.0\d+ \(of 0 to 1.5\)"),
        (lambda m: tornado(m, spread=-1), "above 0"),
        (lambda m: tornado(m, outcome="icr"), "Did you mean 'icer'"),
        (lambda m: tornado(m, outcome="icer"), "no criteria"),
        (lambda m: tornado(m, wtp=5), "Leave wtp out"),
        (lambda m: tornado(m, compare=(0, 0)), "two different"),
        (lambda m: tornado(m, compare=(0, 2)), "no strategy 2"),
        (lambda m: tornado(m, compare=("a", "b")), "no strategy 'a'"),
        (lambda m: tornado(m, horizn=3), "Did you mean 'horizon'"),
        (lambda m: tornado(pondera.example("decide-test")), "no parameter to vary"),
        (lambda m: tornado(priced(a=(0, 0), b=(1, "x"))), "willingness to pay"),
        (lambda m: one_way(m, "p", [0.1, -0.2]), "p = -0.2"),
        (lambda m: one_way(m, "p", [float("nan")]), "finite number"),
        (lambda m: one_way(m, "p", []), "some values"),
        (lambda m: one_way(m, "p[0]"), "Use 'p'"),
        (lambda m: one_way(m, "p", points=1), "2 or more"),
        (lambda m: two_way(m, "p", "p"), "varies two parameters"),
        (lambda m: two_way(m, "p", "harm", points=10**7), "Ask for fewer"),
        (lambda m: threshold(m, "p", (0.1, 0.1)), "range of one value"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(PonderaError, match=message):
        call(clinic())


def test_a_vector_needs_a_component_within_bounds(shares):
    for wrong in ("s", "s[3]"):
        with pytest.raises(PonderaError, match=r"Use 's\[0\]', 's\[1\]', 's\[2\]'"):
            threshold(shares, wrong)
    with pytest.raises(PonderaError, match=r"s\[0\] = 1.2"):
        one_way(shares, "s[0]", [1.2])


def test_a_table_is_made_once_while_its_parameter_stands_still(monkeypatch):
    model, made = pondera.example("fish-stock"), []
    tabulated = binning.tabulated

    def counted(*arguments):
        made.append(len(table := tabulated(*arguments)))
        return table

    monkeypatch.setattr(binning, "tabulated", counted)
    draws = {"price": np.array([1.0, 2.0, 3.0]), "survival": np.full(3, 0.7)}
    _, effect = Comparison(model, draws, {}).evaluate(draws)
    assert max(made) == 1
    model.set_values({"price": 3.0, "survival": 0.7})
    assert effect[2].max() == approx(pondera.solve(model).utility)
    draws = {"price": np.array([1.0, 3.0, 3.0, 2.0]), "survival": np.array([0.6, 0.7, 0.7, 0.9])}
    _, again = Comparison(model, draws, {}).evaluate(draws)
    assert max(made) == 3
    assert again[1:3].max(axis=1) == approx([effect[2].max()] * 2)
