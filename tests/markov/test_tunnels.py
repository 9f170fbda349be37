"""Long tunnels, whose columns are worked out in bulk or in the kernel, against a plain loop."""

import numpy as np
import pytest

import pondera
from pondera import Cohort, Distribution, PonderaError

HORIZON, LONGEST = 70, 50


def tunnel(dying="prob(decline + frailty * exp(0.08 * age))", recovery=(0.05, 0.2)):
    states = ["well", "ill", "dead"]
    c = Cohort(states, start="well", horizon=HORIZON, age=20, longest_stay=LONGEST)
    c.parameter("shape", 1.3, distribution=Distribution("uniform", low=0.8, high=1.5))
    c.parameter("frailty", 1e-4, distribution=Distribution("uniform", low=5e-5, high=2e-4))
    low, high = recovery
    c.parameter("recovery", 0.1, distribution=Distribution("uniform", low=low, high=high))
    c.strategies(usual={"ratio": 1}, new={"ratio": 0.7})
    c.curve("decline", "weibull", shape="shape", scale=30, hazard_ratio="ratio", clock="stay")
    c.leave("well", {"ill": 0.2, "well": "rest"})
    c.leave("ill", {"well": "recovery / stay", "ill": "rest"}, first={"dead": dying})
    c.absorbing("dead")
    c.criterion("cost", per_year={"ill": "10 * stay - age * recovery"})
    c.criterion("effect", per_year={"well": 1, "ill": 0.5})
    return c.build()


def looped(ratio, shape=1.3, frailty=1e-4, recovery=0.1):
    stay = np.arange(1, LONGEST + 1)
    hazard = ratio * ((stay / 30) ** shape - ((stay - 1) / 30) ** shape)
    well, ill, cost, effect = 1.0, np.zeros(LONGEST), 0.0, 0.0
    for age in range(20, 20 + HORIZON):
        alive = ill * np.exp(-hazard - frailty * np.exp(0.08 * age))
        staying = alive * (1 - recovery / stay)
        ill = np.array([0.2 * well, *staying[:-1]])
        ill[-1] += staying[-1]
        well = 0.8 * well + (alive - staying).sum()
        cost += ill @ (10 * stay - (age + 1) * recovery)
        effect += well + 0.5 * ill.sum()
    return cost, effect


def test_age_with_time_in_state_gives_the_totals_of_a_loop():
    result = pondera.cea(tunnel())
    for name, ratio in ("usual", 1), ("new", 0.7):
        assert (result[name].cost, result[name].effect) == pytest.approx(looped(ratio), rel=1e-11)


@pytest.mark.parametrize("is_lumped", [False, True])
def test_each_draw_gives_the_totals_of_a_loop(is_lumped, monkeypatch):
    monkeypatch.setattr("pondera.markov.lumping._WORTH_LUMPING", 0 if is_lumped else np.inf)
    result = pondera.psa(tunnel(), 300, seed=1)
    for at in 0, 255, 256, 299:
        values = {name: drawn[at] for name, drawn in result.parameters.items()}
        found = np.stack([result.cost[at], result.effect[at]], axis=1)
        expected = np.array([looped(1, **values), looped(0.7, **values)])
        assert found == pytest.approx(expected, rel=1e-11)


def test_a_wrong_column_among_many_is_named():
    with pytest.raises(PonderaError, match=r"in cycle 42, .*'dead' is 1\.0004"):
        pondera.cea(tunnel(dying="stay * age / 2500"))


def test_a_draw_that_makes_one_cycle_negative_is_named():
    model = tunnel(dying="0.01 + age * frailty - recovery * (age == 60)  / 10", recovery=(0.1, 0.3))
    with pytest.raises(PonderaError, match=r"in draw \d+, .*in cycle 41, .*'dead' is -"):
        pondera.psa(model, 50, seed=1)


def spelt_out(risk):
    """A tunnel whose every cycle is a state, which one leaves only by dying."""
    states = [f"month {n}" for n in range(40)]
    c = Cohort([*states, "dead"], start=states[0], horizon=30, age=20)
    c.parameter("risk", 1e-3, distribution=Distribution("uniform", low=1e-4, high=risk))
    c.strategies(usual={})
    for n, state in enumerate(states):
        c.leave(state, {"dead": f"risk * (age + {n})", states[min(n + 1, 39)]: "rest"})
    c.absorbing("dead")
    c.criterion("cost")
    c.criterion("effect", per_year=dict.fromkeys(states, 1))
    return c.build()


def test_many_states_give_the_sum_of_the_survival_curve():
    model = spelt_out(2e-3)
    result = pondera.psa(model, 5, seed=1)
    risks = np.outer([1e-3, *result.parameters["risk"]], 20 + 2 * np.arange(30))
    base, *drawn = np.cumprod(1 - risks, axis=1).sum(axis=1)
    assert result.effect[:, 0] == pytest.approx(drawn, rel=1e-12)
    assert pondera.cea(model)["usual"].effect == pytest.approx(base, rel=1e-12)
    short = pondera.cea(pondera.expand(model, horizon=3))["usual"].effect
    assert short == pytest.approx(np.cumprod(1 - risks[0, :3]).sum(), rel=1e-12)


def test_a_wrong_cell_among_many_states_is_named():
    with pytest.raises(PonderaError, match=r"in draw \d+, .* of 'dead' is 1\.\d+"):
        pondera.psa(spelt_out(0.05), 20, seed=1)
