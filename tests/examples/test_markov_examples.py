"""The Markov examples against the figures of their sources."""

import numpy as np
import pytest

import pondera
from pondera.examples import example

DRAWS = 40_000


def options_of(strategies):
    return [next(iter(strategy.choices.values())) for strategy in strategies]


def totals(model, **settings):
    """Return each option's cost and effect, dominated or not."""
    [decision] = (node for node in model if node.role == "decision")
    found = {}
    for option in decision.states:
        [only] = pondera.cea(model, policies={decision.name: option}, **settings).strategies
        found[option] = (only.cost, only.effect)
    return found


def icer(found):
    (cost, effect), (new_cost, new_effect) = found.values()
    return (new_cost - cost) / (new_effect - effect)


@pytest.mark.parametrize(
    ("name", "old", "new", "ratio"),
    [
        ("hiv", (44663.4535637, 7.9912066), (50601.6513312, 8.9373889), 6275.9556),
        ("hip", (512.434658, 14.6531896), (610.311818, 14.69770986), 2198.486665),
    ],
)
def test_the_textbook_figures(name, old, new, ratio):
    found = totals(example(name))
    assert list(found.values()) == [pytest.approx(old, rel=1e-8), pytest.approx(new, rel=1e-8)]
    result = pondera.cea(example(name))
    best = [result.best(wtp=ratio + step) for step in (-1e-3, 1e-3)]
    assert options_of(best) == list(found)


def test_the_tutorial():
    found = totals(example("hiv-tutorial"))
    assert found["monotherapy"] == pytest.approx((47078.62, 7.617015), rel=2e-7)
    assert found["combined therapy"] == pytest.approx((54054.38, 8.412672), rel=2e-7)
    assert icer(found) == pytest.approx(8767.30, abs=5e-3)


def test_hip_for_a_woman_of_80():
    found = totals(example("hip"), evidence={"Sex": "female", "Age at entry": 80})
    assert icer(found) == pytest.approx(35511.929, abs=5e-4)


def test_the_new_prosthesis_dominates_for_a_man_of_40():
    model, man = example("hip"), {"Sex": "male", "Age at entry": 40}
    found = totals(model, evidence=man)
    assert found["standard"] == pytest.approx((1122.0706, 21.555764), rel=1e-7)
    assert found["new"] == pytest.approx((786.3922, 21.962858), rel=1e-7)
    assert pondera.cea(model, evidence=man).best(wtp=0).choices == {"Prosthesis": "new"}


def drawn(name, options):
    """Return the costs and the effects, as (draw, option)."""
    draws = pondera.psa(example(name), DRAWS, seed=1)
    order = [options_of(draws.strategies).index(option) for option in options]
    return draws.cost[:, order], draws.effect[:, order]


def assert_mean(sample, expected, rounding):
    error = 4 * np.std(sample, axis=0) / np.sqrt(DRAWS)
    assert (abs(np.mean(sample, axis=0) - expected) <= error + rounding).all()


def assert_decision(cost, effect, price, chance, evpi, rounding):
    benefit = price * effect - cost
    assert_mean(benefit.argmax(axis=1), chance, 1e-3)
    assert_mean(benefit.max(axis=1) - benefit[:, benefit.mean(axis=0).argmax()], evpi, rounding)


def test_the_hiv_psa():
    cost, effect = drawn("hiv", ["monotherapy", "combination"])
    assert_mean(cost, [44_710, 50_610], 5)
    assert_mean(effect, [8.002, 8.934], 5e-4)
    assert cost.std(axis=0) == pytest.approx([18_100, 17_660], rel=0.03)
    assert effect.std(axis=0) == pytest.approx([0.209, 0.266], rel=0.02)
    for price, chance, evpi in [(5000, 0.216, 221), (7500, 0.732, 342), (10_000, 0.942, 64)]:
        assert_decision(cost, effect, price, chance, evpi, 0.5)


def test_the_hip_psa():
    cost, effect = drawn("hip", ["standard", "new"])
    assert_mean(cost, [515.0, 613.2], 0.05)
    assert_mean(effect, [14.651, 14.695], 5e-4)
    assert cost.std(axis=0) == pytest.approx([44.0, 18.5], rel=0.03)
    for price, chance, evpi in [(2200, 0.450, 24.2), (10_000, 0.987, 0.60)]:
        assert_decision(cost, effect, price, chance, evpi, 0.05)
