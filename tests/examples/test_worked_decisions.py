"""Every figure that the tutorials and lectures give for the decision examples."""

from itertools import permutations

import pytest

import pondera
from pondera import example


def rounded(value, places=4):
    return pytest.approx(value, abs=0.5 * 10**-places)


def test_decide_therapy():
    best = pondera.solve(example("decide-therapy"))
    assert best.utility == pytest.approx(9.7032)
    assert best.policy("Therapy")[{"Test": "positive"}] == "yes"
    assert best.policy("Therapy")[{"Test": "negative"}] == "no"


@pytest.mark.parametrize(
    ("result", "treated", "untreated"), [("positive", 83.80, 56.61), ("negative", 89.78, 98.45)]
)
def test_decide_therapy_with_utilities_out_of_100(result, treated, untreated):
    policy = pondera.solve(example("decide-therapy-100")).policy("Therapy")
    expected = {"yes": treated, "no": untreated}
    assert policy.expected_utilities({"Test": result}) == rounded(expected, 2)


def test_decide_test():
    model = example("decide-test")
    best = pondera.solve(model)
    assert (best.utility, best.strategy.choices) == (pytest.approx(9.5032), {"Dec:Test": "yes"})
    assert best.policy("Therapy")[{"Dec:Test": "yes", "Test": "positive"}] == "yes"
    assert best.policy("Therapy")[{"Dec:Test": "yes", "Test": "negative"}] == "no"
    assert pondera.solve(model, policies={"Dec:Test": "no"}).utility == pytest.approx(9.44)


@pytest.mark.parametrize(
    ("finding", "effectiveness", "total"),
    [({"Disease": "present"}, 6.75, 6.55), ({"Test": "positive"}, 8.3802, 8.1802)],
)
def test_decide_test_with_a_finding_that_only_the_analyst_has(finding, effectiveness, total):
    after = pondera.solve(example("decide-test")).infer(finding)
    assert after.utilities["Effectiveness"] == rounded(effectiveness)
    assert [after.utilities["Global utility"], after.utility] == rounded([total, total])


def test_a_disease_known_beforehand_is_treated_without_testing():
    best = pondera.solve(example("decide-test"), evidence={"Disease": "present"})
    assert best.strategy.choices == {"Dec:Test": "no", "Therapy": "yes"}
    assert best.utility == pytest.approx(8)


def test_a_dearer_test_is_not_worth_doing():
    best = pondera.solve(example("decide-test-dear"))
    assert best.utility == pytest.approx(9.44)
    assert best.strategy.choices == {"Dec:Test": "no", "Therapy": "no"}
    with pytest.raises(pondera.ImpossibleEvidence):
        best.infer({"Test": "positive"})


def test_a_dearer_test_can_still_be_imposed():
    best = pondera.solve(example("decide-test-dear"), policies={"Dec:Test": "yes"})
    assert best.utility == pytest.approx(9.7032 - 0.4)
    assert best.infer({"Test": "positive"})["Disease"]["present"] == rounded(0.6198)


@pytest.mark.parametrize("name", ["calf", "calf-tree"])
def test_calf(name):
    best = pondera.solve(example(name))
    assert (best.utility, best.strategy.choices) == (pytest.approx(1343.60), {"Treat": "yes"})
    assert pondera.solve(example(name), policies={"Treat": "no"}).utility == pytest.approx(962)


@pytest.mark.parametrize(
    ("first", "opened", "other"), list(permutations(["left", "middle", "right"]))
)
def test_switching_doors_wins_two_times_in_three(first, opened, other):
    best = pondera.solve(example("tv-show"))
    policy, scenario = best.policy("Second choice"), {"First choice": first, "Opened": opened}
    assert (best.utility, policy[scenario]) == (pytest.approx(2 / 3), other)
    chances = {first: 1 / 3, opened: 0, other: 2 / 3}
    assert policy.expected_utilities(scenario) == pytest.approx(chances)


def test_fever():
    # Fever is normal, medium or high with probability 0.66, 0.19 and 0.15. The benefit is then
    # 90, 50 or 10 without aspirin, and 80, 72 or 52 with it, after its price.
    blind, informed = 0.66 * 80 + 0.19 * 72 + 0.15 * 52, 0.66 * 90 + 0.19 * 72 + 0.15 * 52
    model = example("fever")
    best = pondera.solve(model)
    assert (best.utility, best.strategy.choices) == (pytest.approx(informed - 2), {"Test": "yes"})
    for reading, option in {"normal": "no", "medium": "yes", "high": "yes"}.items():
        assert best.policy("Aspirin")[{"Test": "yes", "Reading": reading}] == option
    assert pondera.solve(model, policies={"Test": "no"}).utility == pytest.approx(blind)
    model.set_table("Test", {"no": 1})
    worth = pondera.value_of_information(model, "Fever", before="Aspirin")
    assert worth.value == pytest.approx(informed - blind)


def test_screening():
    # Of all who are screened, 0.09 are true positives and 0.045 false ones.
    result = pondera.cea(example("screening"))
    assert [s.cost for s in result.frontier] == pytest.approx([0, 640, 2800])
    assert [s.effect for s in result.frontier] == pytest.approx([11.3, 11.552, 11.705])
    assert list(result.thresholds) == pytest.approx([640 / 0.252, 2160 / 0.153])
    assert result.best(wtp=1000).choices == {"Screen": "no", "Therapy": "none"}
    assert result.best(wtp=30_000).choices == {"Screen": "yes"}
