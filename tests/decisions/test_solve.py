"""Criteria, policies, tests, large models and bad input."""

import json
from math import comb

import pytest

import pondera
from pondera import Criterion, Model, PonderaError
from pondera.model.relations import Function, Product

YES_NO = ["no", "yes"]


@pytest.fixture
def model():
    return pondera.example("decide-test")


@pytest.fixture
def priced():
    model = pondera.example("decide-therapy")
    model.set_criterion(Criterion("QALY"))
    model.set_criterion(Criterion("money", side="cost"))
    model.add_utility("Bill", parents="Therapy", table=[0, 20_000], criterion="money")
    return model


def test_a_policy_marks_ties_and_impossible_scenarios(model):
    model.set_column("Effectiveness", {"Disease": "absent", "Therapy": "yes"}, 10)
    model.set_column("Test", {"Dec:Test": "yes", "Disease": "present"}, "positive")
    rows = {
        tuple(row.given.values()): row.best
        for row in pondera.solve(model).policy("Therapy").scenarios()
    }
    assert rows["yes", "negative"] == ["no", "yes"]
    assert rows["yes", "positive"] == ["yes"]
    assert rows["no", "positive"] == []


def test_a_policy_leaves_out_what_cannot_matter(model):
    model.add_chance("Weather", {"dry": 0.5, "wet": 0.5})
    model.add_link("Weather", "Dec:Test")
    model.add_utility("Mood", parents="Weather", table=[1, -1])
    best = pondera.solve(model)
    assert [policy.given for policy in best.policies.values()] == [(), ("Dec:Test", "Test")]


def test_a_cost_is_never_added_to_an_effect_without_a_price(priced):
    with pytest.raises(PonderaError, match="the cost 'money' cannot be added to an effect"):
        pondera.solve(priced)
    best = pondera.solve(priced, wtp=30_000)
    assert (best.cost, best.effect) == pytest.approx((0.0968 * 20_000, 9.7032))
    assert best.utility == pytest.approx(30_000 * 9.7032 - 1936)
    priced.set_criterion(Criterion("money", side="cost", weight=-1 / 30_000))
    assert pondera.solve(priced).utility == pytest.approx(best.utility / 30_000)


def test_a_cost_alone_is_minimised(priced):
    priced.remove_node("Effectiveness")
    assert pondera.solve(priced).strategy.choices == {"Therapy": "no"}


def test_a_tie_in_net_benefit_goes_to_the_cheaper_option():
    model = Model(criteria=[Criterion("effect"), Criterion("cost", side="cost")])
    model.add_decision("D", ["dear", "cheap"])
    model.add_utility("E", parents="D", table=[0.3, 0.1])
    model.add_utility("C", parents="D", table=[20, 0], criterion="cost")
    assert pondera.solve(model, wtp=100).strategy.choices == {"D": "cheap"}
    assert pondera.cea(model).best(wtp=100).choices == {"D": "cheap"}


def test_stored_findings_are_used_said_and_replaced(model):
    model.set_case("pre-resolution", {"Disease": "present"})
    best = pondera.solve(model)
    assert (best.utility, best.strategy.choices) == (8, {"Dec:Test": "no", "Therapy": "yes"})
    assert "(stored in the model): Disease=present" in str(best)
    assert pondera.solve(model, evidence={}).utility == pytest.approx(9.5032)
    with pytest.raises(PonderaError, match="'Disease' had another finding"):
        best.infer({"Disease": "absent"})


def test_a_finding_may_lie_below_an_imposed_decision_but_not_a_free_one(model):
    with pytest.raises(PonderaError, match=r"finding on 'Test' .* depends on 'Dec:Test'"):
        pondera.solve(model, evidence={"Test": "positive"})
    best = pondera.solve(model, evidence={"Test": "positive"}, policies={"Dec:Test": "yes"})
    assert best.utility == pytest.approx(8.180165)


def test_a_policy_of_one_solution_can_be_imposed_on_another_model(model):
    policies = pondera.solve(model).policies
    model.set_table("Disease", [0.5, 0.5])
    expected = 0.5 * (0.96 * 10 + 0.04 * 9) + 0.5 * (0.25 * 3 + 0.75 * 8) - 0.2
    assert pondera.solve(model, policies=policies).utility == pytest.approx(expected)
    assert pondera.solve(model).utility == pytest.approx(8.5)


def two_players(shared):
    model = Model()
    for player in "AB":
        model.add_chance(f"Sign {player}", {"no": 0.5, "yes": 0.5})
        model.add_decision(player, YES_NO, parents=f"Sign {player}")
    for player in "AB":
        sign = "Sign A" if shared else f"Sign {player}"
        model.add_utility(f"Prize {player}", parents=[player, sign], table=[[1, 0], [0, 1]])
    return model


def test_unordered_decisions_are_refused_only_if_their_order_can_matter():
    assert pondera.solve(two_players(shared=False)).utility == 2
    model = two_players(shared=True)
    with pytest.raises(PonderaError, match=r"'A' and 'B'.*'Sign A'.*a link.*a LIMID.*a DAN"):
        pondera.solve(model)
    model.set_kind("limid")
    assert pondera.solve(model).utility == 1.5


def test_a_product_of_60_utilities_needs_no_table_of_all_their_parents():
    model = Model()
    model.add_decision("Care", YES_NO)
    for at in range(60):
        model.add_chance(f"Fails {at}", YES_NO, parents="Care", table=[[0.9, 0.1], [0.95, 0.05]])
        model.add_utility(f"Left {at}", parents=f"Fails {at}", table=[1, 0.5])
    model.add_utility("Quality", parents=[f"Left {at}" for at in range(60)], relation=Product())
    best = pondera.solve(model)
    assert best.policy("Care").expected_utilities() == pytest.approx(
        {"no": 0.95**60, "yes": 0.975**60}
    )
    assert best.infer().utilities["Quality"] == pytest.approx(0.975**60)


def test_a_function_that_only_adds_and_multiplies_needs_no_such_table_either():
    model = Model()
    model.set_parameter("scale", 3)
    model.add_chance("Storm", {"no": 0.75, "yes": 0.25})
    for at in range(42):
        model.add_chance(f"Fails {at}", YES_NO, parents="Storm", table=[[0.9, 0.1], [0.8, 0.2]])
        model.add_utility(f"U{at}", parents=f"Fails {at}", table=[1, 0.5])
    product = " * ".join(f"{{U{at}}}" for at in range(40))
    model.add_utility("Total", relation=Function(f"scale * {product} * -{{U40}} - {{U41}} + 2"))
    calm, stormy = (2 - mean - 3 * mean**41 for mean in (0.95, 0.9))
    assert pondera.solve(model).utility == pytest.approx(0.75 * calm + 0.25 * stormy, rel=1e-12)
    model.add_utility("Square", relation=Function("{U0} * {U0}"))
    squares = 0.75 * (0.9 + 0.1 / 4) + 0.25 * (0.8 + 0.2 / 4)
    assert pondera.solve(model).utility == pytest.approx(0.75 * calm + 0.25 * stormy + squares)


def test_super_values_nest_to_any_depth():
    model = Model()
    model.add_chance("Coin", {"no": 0.5, "yes": 0.5})
    model.add_utility("Rate", parents="Coin", table=[1, 1.001])
    model.add_utility("V0", table=1)
    for at in range(1, 1500):
        model.add_utility(f"V{at}", parents=[f"V{at - 1}", "Rate"], relation=Product())
    assert pondera.solve(model).utility == pytest.approx(0.5 + 0.5 * 1.001**1499)


def test_the_risk_profile_of_many_independent_payoffs_is_binomial():
    model = Model()
    for at in range(40):
        model.add_chance(f"Coin {at}", {"no": 0.7, "yes": 0.3})
        model.add_utility(f"Prize {at}", parents=f"Coin {at}", table=[0, 0.1])
    profile = pondera.solve(model).risk_profile()
    assert profile.values == pytest.approx([0.1 * wins for wins in range(41)])
    chances = [comb(40, wins) * 0.3**wins * 0.7 ** (40 - wins) for wins in range(41)]
    assert profile.probabilities == pytest.approx(chances, rel=1e-10)
    assert profile.at_most(0.3) == pytest.approx(sum(chances[:4]))


def test_a_vast_tree_is_expanded_only_where_it_is_looked_at(model):
    for at in range(60):
        model.add_chance(f"Noise {at}", {"no": 0.5, "yes": 0.5})
        model.add_link(f"Noise {at}", "Therapy")
    best = pondera.solve(model)
    assert best.tree().root["yes"]["positive"]["no"].value == pytest.approx(8.180165)
    assert str(best.tree()).endswith("Fold it, or give a depth.")
    assert str(best.strategy).splitlines()[-1] == "if Test is positive: Therapy = yes"


@pytest.mark.parametrize("kind", ["influence-diagram", "limid", "dan"])
def test_a_test_is_added_and_valued_in_every_kind_of_model(kind):
    model = pondera.example("decide-therapy")
    model.remove_node("Test")
    model.set_kind(kind)
    accuracy = {"sensitivity": 0.75, "specificity": 0.96}
    for before in (None, "Therapy"):
        perfect = pondera.value_of_information(model, "Disease", before=before)
        tested = pondera.value_of_information(model, "Disease", before=before, **accuracy)
        assert (perfect.value, tested.value) == pytest.approx((9.84 - 9.44, 9.7032 - 9.44))
        with_test = model.copy()
        pondera.add_test(with_test, "Disease", cost=0.2, before=before, **accuracy)
        best = pondera.solve(with_test)
        assert best.utility == pytest.approx(9.5032)
        assert best.policy("Therapy")[{"Test of Disease": "positive"}] == "yes"


def test_a_test_s_cost_goes_to_the_cost_criterion(priced):
    pondera.add_test(priced, "Disease", cost=150, name="Biopsy")
    best = pondera.solve(priced, wtp=1e9)
    assert (best.cost, best.effect) == pytest.approx((150 + 0.08 * 20_000, 9.84))


def test_a_refused_test_leaves_the_model_as_it_was(model):
    before = model.copy()
    with pytest.raises(PonderaError, match="'Cost of test': it already exists"):
        pondera.add_test(model, "Disease", name="test")
    assert model == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: pondera.solve(m, policies={"Test": "positive"}), "only a decision has a policy"),
        (lambda m: pondera.solve(m, policies={"Therapy": "yess"}), "Did you mean 'yes'"),
        (lambda m: pondera.solve(m, evidence={"Therapy": "yes"}), "Impose a policy on 'Therapy'"),
        (lambda m: pondera.solve(m, wtp=1000), "no criteria"),
        (lambda m: pondera.cea(m), "no criteria"),
        (lambda m: pondera.solve(m, wtp=-1), "cannot be negative"),
        (lambda m: pondera.solve(m).cost, "only with a price"),
        (lambda m: pondera.solve(m).policy("Terapy"), "Did you mean 'Therapy'"),
        (lambda m: pondera.solve(m).policy("Therapy")[{}], "also depends on 'Dec:Test', 'Test'"),
        (lambda m: pondera.solve(m).infer({"Dec:Test": "no"}), "probability zero"),
        (lambda m: pondera.value_of_information(m, "Test", before="Dec:Test"), "a later decision"),
        (lambda m: pondera.value_of_information(m, "Therapy"), "only a chance node"),
        (lambda m: pondera.value_of_information(m, "Disease", sensitivity=0.9), "both a"),
        (lambda m: m.add_link("Effectiveness", "Test"), "cycle|only feed other utilities"),
        (lambda m: m.set_kind("bayesian-network"), "has no decisions"),
    ],
)
def test_bad_input_is_named(model, call, message):
    with pytest.raises(PonderaError, match=message):
        call(model)


def test_every_result_prints_and_converts(priced):
    best = pondera.solve(priced, wtp=30_000)
    worth = pondera.value_of_information(priced, "Disease", wtp=30_000)
    parts = best.strategy, best.policy("Therapy"), best.infer(), best.risk_profile(), best.tree()
    for result in (best, *parts, worth, pondera.cea(priced)):
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()
        assert len(result.to_polars()) == len(result.to_pandas()) > 0
        assert "nan" not in str(result)


def test_a_decision_that_could_wait_for_another_s_test_is_refused():
    model = Model()
    model.add_decision("Bet", YES_NO)
    model.add_decision("Toss", YES_NO)
    model.add_chance("Coin", YES_NO, parents="Toss", table=[[0.5, 0.5], [0.4, 0.6]])
    model.add_decision("Cheer", YES_NO, parents="Coin")
    model.add_utility("Prize", parents=["Bet", "Coin"], table=[[1, 0], [0, 1]])
    with pytest.raises(PonderaError, match=r"no path orders .* remember 'Coin'"):
        pondera.solve(model)  # 0.6 if Bet is first, and 1 if it is last


def test_a_product_of_costs_is_not_taken_for_an_effect(priced):
    priced.add_utility("Tax", table=1.2, criterion="money")
    priced.add_utility("Paid", parents=["Bill", "Tax"], relation=Product())
    with pytest.raises(PonderaError, match=r"'Paid': it has no criterion.*operands are 'money'"):
        pondera.cea(priced)
    priced.describe("Paid", criterion="money")
    assert pondera.solve(priced, wtp=30_000).cost == pytest.approx(1.2 * 1936)


def test_an_imposed_option_is_never_taken_where_it_is_forbidden():
    model = Model(kind="dan")
    model.add_decision("Test", YES_NO)
    model.add_decision("Treat", YES_NO)
    model.restrict("Test", "Treat", {"no": "no"})
    model.add_utility("Gain", parents=["Test", "Treat"], table=[[0, 10], [-1, 9]])
    best = pondera.solve(model, policies={"Treat": "yes"})
    assert (best.utility, best.strategy.choices) == (9, {"Test": "yes", "Treat": "yes"})
    model.add_chance("Allergy", {"no": 0.9, "yes": 0.1}, always_observed=True)
    model.restrict("Allergy", "Treat", {"yes": "no"})
    for policies in ({"Treat": "yes"}, {"Treat": "yes", "Test": "yes"}):
        with pytest.raises(PonderaError, match="imposed on 'Treat' can take an option that is not"):
            pondera.solve(model, policies=policies)
    careful = {"*": {"no": "yes", "yes": "no"}}
    assert pondera.solve(model, policies={"Treat": careful}).utility == pytest.approx(8.1)


@pytest.mark.parametrize("kind", ["influence-diagram", "limid", "dan"])
def test_a_vast_penalty_on_one_option_does_not_make_the_others_tie(kind):
    model = Model(kind=kind, criteria=[Criterion("effect"), Criterion("cost", side="cost")])
    model.add_decision("D", ["a", "b", "banned"])
    model.add_chance("X", {"no": 0.5, "yes": 0.5})
    model.add_utility("E", parents=["D", "X"], table=[[9.4, 9.4], [9.6, 9.8], [-1e15, -1e15]])
    best = pondera.solve(model)
    assert (best.utility, best.strategy.choices) == (pytest.approx(9.7), {"D": "b"})
    assert best.risk_profile().values.tolist() == [9.6, 9.8]
    model.add_utility("C", parents="D", table=[0, 30, 0], criterion="cost")
    assert pondera.cea(model).thresholds == pytest.approx([100])


@pytest.fixture
def optional_test():
    model = Model(kind="dan")
    model.add_decision("Test", YES_NO)
    model.add_chance("Result", {"a": 0.5, "b": 0.5})
    model.restrict("Test", "Result", {"no": []})
    model.reveal("Test", "Result", "yes")
    model.add_decision("Treat", YES_NO, parents=["Test", "Result"])
    model.add_utility("Loss", parents="Treat", table=[-5, -6])
    return model


def test_a_policy_goes_on_where_it_ignores_an_absent_parent(optional_test):
    follows = {"a": "no", "b": "yes"}
    careful = {"Treat": {"no": {"*": "no"}, "yes": follows}}
    assert pondera.solve(optional_test, policies=careful).utility == -5
    # With no result this policy has no answer, so the test must be done.
    assert pondera.solve(optional_test, policies={"Treat": {"*": follows}}).utility == -5.5
    with pytest.raises(PonderaError, match="depend on a node that does not exist"):
        pondera.solve(optional_test, policies={"Treat": {"*": follows}, "Test": "no"})


def test_what_a_dan_cannot_answer_plainly_is_refused(optional_test):
    with pytest.raises(PonderaError, match="even a poor test would show"):
        pondera.value_of_information(
            optional_test, "Result", table={"*": {"head": 0.5, "tail": 0.5}}
        )
    with pytest.raises(PonderaError, match="holds only along its own strategy"):
        pondera.solve(optional_test, policies=pondera.solve(optional_test).policies)
    optional_test.restrict("Test", "Treat", {"no": "no"})
    assert pondera.infer(optional_test, {"Test": "yes"}, targets="Result")["Result"]["a"] == 0.5
    with pytest.raises(PonderaError, match="'Treat', whose options depend on the scenario"):
        pondera.infer(optional_test, {"Test": "no", "Treat": "yes"})
    with pytest.raises(PonderaError, match="'Treat', whose options depend on the scenario"):
        pondera.sample(optional_test, 5, do={"Test": "no", "Treat": "yes"})


def test_in_a_limid_every_later_decision_sees_a_new_test():
    model = Model(kind="limid")
    model.add_chance("X", {"no": 0.5, "yes": 0.5})
    for name in "AB":
        model.add_decision(name, YES_NO)
    model.add_utility("U", parents=["X", "B"], table=[[1, 0], [0, 1]])
    pondera.add_test(model, "X", cost=0.1)
    assert pondera.solve(model).utility == pytest.approx(0.9)


def test_an_interval_node_is_its_position_only_in_probmodelxml(tmp_path):
    model = Model()
    model.add_chance("Age", ["young", "old", "older"], table=[0.5, 0.3, 0.2])
    model.add_utility("Fee", relation=pondera.Function("10 * {Age}"))
    pondera.save(model, tmp_path / "fee.pgmx")
    model.set_states("Age", pondera.Intervals([0, 65, 80, 120], model["Age"].states))
    assert model.table("Fee") == pytest.approx([325, 725, 1000])
    cuts = "".join(f'<Threshold value="{edge}" belongsTo="right"/>' for edge in (0, 65, 80, 120))
    text = (tmp_path / "fee.pgmx").read_text().replace("finiteStates", "discretized")
    (tmp_path / "fee.pgmx").write_text(
        text.replace("</States>", f"</States><Thresholds>{cuts}</Thresholds>")
    )
    assert pondera.load(tmp_path / "fee.pgmx").table("Fee").tolist() == [0, 10, 20]
