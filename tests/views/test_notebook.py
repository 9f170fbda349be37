from lxml import html

import pondera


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
    for thing in model, pondera.solve(model), *results:
        assert not page(thing).xpath("//img")
        assert "<img" in page(thing).text_content()
