"""Risk profiles that are estimated, against the exact ones."""

import pytest

import pondera
from pondera import ImpossibleEvidence, TooLarge


@pytest.mark.parametrize(
    ("name", "findings", "options"),
    [
        ("oil-wildcatter", None, {}),
        ("used-car-buyer", None, {}),
        ("pigs-limid", None, {}),
        ("decide-test", {"Therapy": "yes"}, {}),
        ("decide-test", {"Disease": {"absent": 1, "present": 9}}, {}),
        ("hiv", {"State [2]": "B"}, {"horizon": 4, "wtp": 9000}),
    ],
)
def test_simulated_cases_follow_the_exact_distribution(name, findings, options):
    best = pondera.solve(pondera.example(name), **options)
    exact, drawn = best.risk_profile(findings), best.risk_profile(findings, samples=4000, seed=1)
    gap = max(abs(exact.at_most(total) - drawn.at_most(total)) for total in exact.values)
    assert gap < 1.63 / drawn.simulation.effective_samples**0.5  # Kolmogorov's bound, at 1%
    assert exact.simulation is None
    assert "Approximate, from 4,000 simulated cases" in str(drawn)


def test_a_cohort_with_too_many_totals_is_refused_and_can_be_simulated():
    best = pondera.solve(pondera.example("hip"), wtp=30_000)
    with pytest.raises(TooLarge, match=r"too many different totals.*number of samples"):
        best.risk_profile()
    risk = best.risk_profile(samples=10_000, seed=1)
    assert risk.mean == pytest.approx(best.utility, abs=3 * risk.sd / 100)


def test_impossible_findings_are_refused_in_a_simulation_too():
    best = pondera.solve(pondera.example("decide-test"))
    with pytest.raises(ImpossibleEvidence):
        best.risk_profile({"Dec:Test": "no"}, samples=100)
