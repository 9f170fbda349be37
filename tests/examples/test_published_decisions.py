"""The oil wildcatter (Raiffa), the pigs (Lauritzen and Nilsson) and the used car (Howard)."""

from itertools import product

import pytest

import pondera
from pondera import example


@pytest.mark.parametrize(
    ("result", "chance", "drilling", "option"),
    [
        ("closed", 0.24, 87.5, "yes"),
        ("open", 0.35, 32.857, "yes"),
        ("diffuse", 0.41, -30.488, "no"),
    ],
)
def test_the_wildcatter_tests_and_drills_unless_the_pattern_is_diffuse(
    result, chance, drilling, option
):
    best = pondera.solve(example("oil-wildcatter"))
    assert (best.utility, best.strategy.choices) == (pytest.approx(22.5), {"Test": "yes"})
    policy, scenario = best.policy("Drill"), {"Test": "yes", "Result": result}
    assert policy[scenario] == option
    assert policy.expected_utilities(scenario)["yes"] == pytest.approx(drilling, abs=5e-4)
    assert best.infer({})["Result"][result] == pytest.approx(chance)


def test_the_wildcatter_with_no_information_and_with_all():
    model = example("oil-wildcatter")
    assert pondera.solve(model, policies={"Test": "no"}).utility == pytest.approx(20)
    assert pondera.value_of_information(model, "Oil", before="Drill").value == pytest.approx(32.5)
    model.add_link("Oil", "Drill")
    assert pondera.solve(model).utility == pytest.approx(55)


def pigs(name, months):
    """Return an example for another number of months, each like its first."""
    four = example(name)
    model = pondera.Model(nodes=[four["H1"]], kind=four.kind)
    for i in range(1, months):
        health, test, decision = f"H{i}", f"T{i}", f"D{i}"
        model.add_chance(test, four["T1"].states, parents=[health], table=four.table("T1"))
        model.add_decision(decision, four["D1"].states, parents=[test])
        model.add_utility(f"C{i}", parents=[decision], table=four.table("C1"))
        causes = [health, decision]
        model.add_chance(f"H{i + 1}", four["H2"].states, parents=causes, table=four.table("H2"))
    model.add_utility("Price", parents=[f"H{months}"], table=four.table("Price"))
    return model


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    ("months", "value"),
    list(enumerate([764.39, 726.8121, 702.563470, 685.589429, 673.707600, 665.390320], start=3)),
)
def test_without_records_only_late_positives_are_treated(months, value, exact):
    best = pondera.solve(pigs("pigs-limid", months), exact=exact)
    assert best.utility == pytest.approx(value, abs=5e-7)
    for i, result in product(range(1, months), ["negative", "positive"]):
        is_treated = result == "positive" and i >= max(2, months - 2)
        assert best.policy(f"D{i}")[{f"T{i}": result}] == ("treat" if is_treated else "leave")


@pytest.mark.parametrize(("months", "value"), [(13, 650.201775), (25, 647.373036)])
def test_long_lives_by_single_policy_updating(months, value):
    best = pondera.solve(pigs("pigs-limid", months), exact=False)
    assert (best.utility, best.is_optimal) == (pytest.approx(value, abs=5e-7), False)


def test_the_four_months_without_records():
    model = example("pigs-limid")
    best = pondera.solve(model)
    assert (best.utility, best.is_optimal) == (pytest.approx(726.8121), True)
    assert best.infer({})["H4"]["ill"] == pytest.approx(0.305167, abs=5e-7)
    never = dict.fromkeys(["D1", "D2", "D3"], "leave")
    assert pondera.solve(model, policies=never).utility == pytest.approx(669.39)


@pytest.mark.parametrize(
    ("months", "value"),
    list(enumerate([765.47, 729.225, 705.012460, 688.450448, 676.954114, 668.909200], start=3)),
)
def test_with_no_forgetting(months, value):
    assert pondera.solve(pigs("pigs", months)).utility == pytest.approx(value, abs=5e-7)


def test_a_year_with_no_forgetting():
    assert pondera.solve(pigs("pigs", 12)).utility == pytest.approx(654.64476, abs=5e-6)


@pytest.mark.parametrize("positives", list(product([False, True], repeat=3)))
def test_the_four_months_with_no_forgetting(positives):
    best, known = pondera.solve(example("pigs")), {}
    first, second, third = positives
    assert best.utility == pytest.approx(729.225)
    for i, is_treated in enumerate([False, first and second, second or third], start=1):
        known[f"T{i}"] = "positive" if positives[i - 1] else "negative"
        known[f"D{i}"] = best.policy(f"D{i}")[known]
        assert known[f"D{i}"] == ("treat" if is_treated else "leave")


@pytest.mark.parametrize(
    ("test", "value"),
    [("none", 28), ("steering", 32.6), ("fuel and electrical", 493 / 15), ("transmission", 98 / 3)],
)
def test_the_used_car_after_each_first_test(test, value):
    best = pondera.solve(example("used-car-buyer"), policies={"First test": test})
    assert best.utility == pytest.approx(value, rel=1e-12)


@pytest.mark.parametrize(
    ("result", "purchase"),
    [("no fault", "yes"), ("one fault", "with guarantee"), ("two faults", "with guarantee")],
)
def test_the_used_car_needs_a_guarantee_after_any_fault(result, purchase):
    best = pondera.solve(example("used-car-buyer"))
    assert best.utility == pytest.approx(32.866667, abs=5e-7)
    assert best.strategy.choices["First test"] == "fuel and electrical"
    assert best.infer({"First result": result})["Purchase"][purchase] == pytest.approx(1)


def test_the_used_car_with_its_fractions_rounded():
    model = example("used-car-buyer")
    given = {"First test": "fuel and electrical", "Car": "lemon"}
    model.set_column("First result", given, [0.13, 0.53, 0.34])
    assert pondera.solve(model).utility == pytest.approx(32.96)
