import pytest
from lxml import html

import pondera
from pondera.decisions.ranking import rank_information


def page(thing):
    return html.fromstring(thing._repr_html_())


def rows(thing):
    return [[cell.text_content() for cell in row] for row in page(thing).iter("tr")]


def coins(count):
    model = pondera.Model()
    for n in range(count):
        model.add_chance(f"coin {n}", {"heads": 0.5, "tails": 0.5})
    return model


def test_a_model_shows_its_picture():
    assert len(page(pondera.example("asia")).xpath("//svg/g[@data-node]")) == 8


def test_a_posterior_shows_bars_and_findings():
    post = pondera.infer(pondera.example("disease-test"), {"Test": "positive"})
    assert rows(post)[:2] == [["absent", "", "0.3802"], ["present", "", "0.6198"]]
    assert "width:62.0%" in post._repr_html_()
    assert "Test (observed: positive)" in page(post).text_content()


def test_a_solution_shows_its_utility_and_policy_tables():
    best = pondera.solve(pondera.example("decide-test"))
    assert "Maximum expected utility: 9.5032" in page(best).text_content()
    assert rows(best)[:2] == [["choose", "value of no", "value of yes"], ["yes", "9.44", "9.5032"]]
    assert rows(best.policy("Therapy"))[-1][:3] == ["yes", "positive", "yes"]


def test_any_other_result_shows_its_table():
    model = pondera.example("disease-test")
    assert ["present", "positive", "0.06"] in rows(pondera.joint(model, ["Disease", "Test"]))
    best = pondera.mpe(model, {"Test": "positive"})
    assert ["Disease", "present"] in rows(best)
    assert "probability 0.6198" in page(best).text_content()


def test_large_things_are_abridged_and_say_so():
    model = coins(300)
    assert len(rows(model)) == 51
    assert "first 50 of 300 nodes" in page(model).text_content()
    assert "first 80 of 300 nodes" in page(pondera.infer(model)).text_content()
    joint = pondera.joint(model, [f"coin {n}" for n in range(10)])
    assert "first 50 of 1,024 rows" in page(joint).text_content()


def test_names_stay_text():
    name, model = '"><img src=x>', pondera.Model("<img>")
    model.add_chance(name, {"<img>": 1.0})
    model.add_decision("<img>", ["<img>", "b"], parents=[name])
    model.add_utility("u", parents=[name, "<img>"], table=[[1, 0]])
    results = pondera.infer(model, {name: "<img>", "<img>": "b"}), pondera.joint(model, [name])
    best, worth = pondera.solve(model), pondera.value_of_information(model, name)
    results += best, best.strategy, best.tree(), best.infer(), worth, rank_information(model)
    for thing in model, *results:
        assert not page(thing).xpath("//img")
        assert "<img" in page(thing).text_content()


def test_a_strategy_shows_its_picture_and_a_dan_needs_no_tables(shop):
    best = pondera.solve(shop)
    for thing in best, best.strategy:
        assert "Inspect = yes" in page(thing).xpath("//svg//text/text()")
        assert rows(thing) == []


def test_a_policy_marks_ties_and_impossible_rows():
    model = pondera.Model()
    model.add_chance("sky", {"clear": 1.0, "green": 0.0})
    model.add_decision("go", ["left", "right"], parents=["sky"])
    model.add_utility("fun", parents=["sky", "go"], table=[[2, 2], [0, 1]])
    assert rows(pondera.solve(model).policy("go"))[1:] == [
        ["clear", "left or right (tie)", "2", "2"],
        ["green", "(impossible)", "", ""],
    ]


def test_an_outcome_shows_its_utilities():
    outcome = pondera.solve(pondera.example("decide-test")).infer({"Test": "positive"})
    assert ["Cost of test", "-0.2"] in rows(outcome)
    assert "Expected utility: 8.180165" in page(outcome).text_content()
    assert "Test (seen after: positive)" in page(outcome).text_content()


def test_a_risk_profile_shows_bars(shop):
    risk = pondera.solve(shop).risk_profile()
    assert [row[:3] for row in rows(risk)[1:]] == [
        ["-1", "0.2000", "0.2000"],
        ["0", "0.5000", "0.7000"],
        ["9", "0.3000", "1.0000"],
    ]
    assert "width:40.0%" in risk._repr_html_()


def test_a_long_risk_profile_is_grouped_and_loses_nothing():
    model = coins(8)
    for n in range(8):
        model.add_utility(f"prize {n}", parents=[f"coin {n}"], table=[0, 2**n])
    shown = rows(pondera.solve(model).risk_profile())[1:]
    assert (len(shown), shown[0][:2], shown[-1][0]) == (30, ["0 to 8", "0.0352"], "247 to 255")
    assert sum(float(row[1]) for row in shown) == pytest.approx(1, abs=2e-3)


def test_a_cost_effectiveness_analysis_shows_each_strategy_with_its_icer():
    model = pondera.Model(criteria=[pondera.Criterion("euros", "cost"), pondera.Criterion("years")])
    model.add_decision("treat", ["no", "<b>"])
    model.add_utility("bill", parents=["treat"], table=[0, 100], criterion="euros")
    model.add_utility("life", parents=["treat"], table=[1, 3], criterion="years")
    assert rows(pondera.cea(model))[1:] == [
        ["no", "0", "1", "", "", "", ""],
        ["<b>", "100", "3", "100", "2", "50", ""],
    ]


def test_the_value_of_information_shows_both_strategies():
    worth = pondera.value_of_information(pondera.example("decide-therapy"), "Disease")
    assert "Value of knowing Disease: 0.1368" in page(worth).text_content()
    [knowing], [without] = rows(worth)
    assert "Disease is present: Therapy = yes" in knowing
    assert "Test is positive: Therapy = yes" in without


def test_a_vast_tree_and_a_long_policy_are_abridged(parity):
    best = pondera.solve(parity(12))
    assert len(page(best.tree()).xpath("//g[contains(@class, 'pd-branch')]")) == 63
    assert "to depth 5" in page(best.tree()).text_content()
    assert len(rows(best)) == 51
    assert "50 possible scenarios, of 4,096" in page(best).text_content()


def test_a_simulation_shows_its_estimates_and_never_lists_its_draws(monkeypatch):
    draws = pondera.psa(pondera.example("hiv"), 100, seed=1)
    monkeypatch.setattr(type(draws), "to_columns", None)
    header, first, *_ = rows(draws)
    assert (header, first[0]) == (["cost (GBP)", "mean", "MC error", "95% interval"], "monotherapy")
    assert float(first[1]) == round(draws.cost[:, 0].mean())


def test_headings_are_in_words_but_a_parameter_keeps_its_name():
    header, *body = rows(pondera.one_way(pondera.example("hiv"), "medical_A", [0], wtp=0))
    assert (header[0], header[-2:]) == ("medical_A", ["net benefit", "best"])
    assert [row[-1] for row in body] == ["yes", ""]


def test_a_long_table_is_shown_as_it_prints_and_not_by_its_first_rows():
    curves = pondera.psa(pondera.example("hiv"), 100, seed=1).acceptability(range(0, 20_001, 200))
    assert rows(curves)[21][0] == "20000"


def test_a_strategy_says_what_it_does_in_its_own_row():
    named = [row[0] for row in rows(pondera.cea(pondera.example("screening"))) if "#" in row[0]]
    assert {"if " in cell for cell in named} == {True}


def test_conditional_strategies_are_spelt_out():
    parts = pondera.cea(pondera.example("screening")).breakdown()
    assert "if Result is positive: Therapy = surgery" in page(parts).text_content()
