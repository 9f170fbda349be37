import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import pondera
from pondera.views.briefs import in_brief
from pondera.views.lettering import width

DOCS = Path(__file__).parents[2] / "docs"
NASTY = '<script>alert("x")</script> & \x00\x1b[31m \ufffe \ud800 ]]>'


def groups(drawing, key):
    root = ElementTree.fromstring(drawing.svg.encode())
    return [group for group in root if key in group.attrib]


def nodes(drawing):
    return {group.get("data-node"): group for group in groups(drawing, "data-node")}


def links(drawing):
    return {(g.get("data-source"), g.get("data-target")): g for g in groups(drawing, "data-source")}


def texts(group):
    return [text.text for text in group.iterfind(".//{*}text")]


def having(elements, kind):
    return {key for key, element in elements.items() if kind in element.get("class").split()}


def test_roles_differ_in_shape_and_information_links_in_dash():
    drawing = pondera.draw(pondera.example("decide-test"))
    shape = {name: group.find("*[@class='pd-shape']") for name, group in nodes(drawing).items()}
    assert float(shape["Disease"].get("rx")) > 15 > float(shape["Therapy"].get("rx"))
    assert shape["Effectiveness"].tag.endswith("path")
    assert having(links(drawing), "pd-informs") == {("Test", "Therapy"), ("Dec:Test", "Therapy")}


def test_a_posterior_has_its_numbers_and_bars_to_scale():
    post = pondera.infer(pondera.example("disease-test"), {"Test": "positive"})
    drawn = nodes(pondera.draw(post))
    assert texts(drawn["Disease"]) == ["Disease", "absent", "0.3802", "present", "0.6198"]
    track, bar = (
        float(drawn["Disease"].findall(f".//*[@class='{kind}']")[1].get("width"))
        for kind in ("pd-track", "pd-bar")
    )
    assert bar / track == pytest.approx(0.6198, abs=0.002)


def test_findings_and_interventions_are_marked_in_words():
    evidence = {"xray": "yes", "smoke": {"yes": 0.8, "no": 0.2}}
    post = pondera.infer(pondera.example("asia"), evidence, do={"bronc": "no"}, targets=["lung"])
    drawing = pondera.draw(post)
    drawn = nodes(drawing)
    assert texts(drawn["xray"]) == ["xray", "observed: yes"]
    assert texts(drawn["smoke"]) == ["smoke", "likelihood given"]
    assert texts(drawn["bronc"]) == ["bronc", "set to no"]
    assert having(links(drawing), "pd-cut") == {("smoke", "bronc")}


def test_a_solution_shows_its_policies_and_utility():
    drawing = pondera.draw(pondera.solve(pondera.example("decide-test")))
    drawn = nodes(drawing)
    assert texts(drawn["Dec:Test"]) == ["Dec:Test", "choose yes", "no", "0.0000", "yes", "1.0000"]
    rules = ["by Test:", "not done → no", "negative → no", "positive → yes"]
    assert texts(drawn["Therapy"]) == ["Therapy", *rules, "no", "0.9032", "yes", "0.0968"]
    assert texts(drawn["Cost of test"]) == ["Cost of test", "expected -0.2"]
    assert texts(drawn["Global utility"])[1:] == ["Σ sum", "expected 9.5032"]
    assert "Maximum expected utility: 9.5032" in drawing.svg


def test_an_imposed_policy_is_marked():
    best = pondera.solve(pondera.example("decide-test"), policies={"Dec:Test": "no"})
    drawn = nodes(pondera.draw(best))
    assert texts(drawn["Dec:Test"])[:2] == ["Dec:Test", "imposed: no"]
    assert texts(drawn["Therapy"])[:2] == ["Therapy", "choose no"]


def test_an_outcome_tells_findings_before_from_findings_after():
    best = pondera.solve(pondera.example("decide-therapy"), evidence={"Test": "positive"})
    drawing = pondera.draw(best.infer({"Disease": "present"}))
    drawn = nodes(drawing)
    assert texts(drawn["Test"])[1] == "known before: positive"
    assert texts(drawn["Disease"])[1] == "seen after: present"
    assert (having(drawn, "pd-observed"), having(drawn, "pd-later")) == ({"Test"}, {"Disease"})
    assert "Expected utility: 8<" in drawing.svg


def test_super_value_nodes_name_their_operation():
    model = pondera.Model()
    model.add_decision("d", ["1", "2"])
    model.add_utility("plain", relation=pondera.Function("3 * {d}"))
    model.add_utility("times", parents=["plain"], relation=pondera.Product())
    model.add_utility("square", relation=pondera.Function("{times} * {times}"))
    words = [texts(group)[1:] for group in nodes(pondera.draw(model)).values()]
    assert words == [[], [], ["Π product"], ["ƒ function"]]


def test_a_dans_links_carry_signs_and_inform_nothing(shop):
    drawing = pondera.draw(shop)
    drawn = links(drawing)
    assert having(drawn, "pd-reveals") == having(drawn, "pd-removes") == {("Inspect", "Report")}
    assert having(drawn, "pd-restricts") == {("Stock", "Buy")}
    assert not having(drawn, "pd-informs")
    strokes = [drawn[end].find("*[@class='pd-sign']") for end in sorted(drawn)]
    assert [sign.get("d").count("M") for sign in strokes if sign is not None] == [2, 1]
    assert drawn["Stock", "Buy"].find("{*}title").text == "Stock → Buy: out allows only no"
    assert texts(nodes(drawing)["Stock"]) == ["Stock", "always observed"]
    assert "can rule out" in drawing.svg


def test_a_solved_dan_shows_what_each_choice_turns_on(shop):
    drawn = nodes(pondera.draw(pondera.solve(shop)))
    assert texts(drawn["Inspect"])[1:4] == ["by Stock:", "in → yes", "out → no"]
    rules = ["by Report:", "(unknown) → no", "good → yes", "bad → no"]
    assert texts(drawn["Buy"])[1:] == [*rules, "no", "0.7000", "yes", "0.3000"]
    unused = pondera.solve(pondera.example("used-car-buyer")).policy("Second test")
    assert in_brief(unused) == ["never arises"]


def test_a_long_policy_says_how_much_is_left_out():
    model, numbers = pondera.Model(), [str(n) for n in range(20)]
    model.add_chance("n", numbers, relation=pondera.Uniform())
    model.add_decision("guess", ["even", "odd"], parents=["n"])
    payoff = [[1 - n % 2, n % 2] for n in range(20)]
    model.add_utility("prize", parents=["n", "guess"], table=payoff)
    lines = in_brief(pondera.solve(model).policy("guess"))
    assert lines[:3] == ["by n:", "0 → even", "1 → odd"]
    assert lines[-2:] == ["6 → even", "and 13 more scenarios"]


def test_a_hundred_long_states_become_eight_distinct_rows_that_add_up():
    model = pondera.Model()
    model.add_chance("n", {f"the state number {n} of a long list": n / 5050 for n in range(1, 101)})
    shown = texts(nodes(pondera.draw(pondera.infer(model)))["n"])[1:]
    assert len(set(shown[::2])) == 8
    assert shown[-2:] == ["93 others", f"{93 * 94 / 2 / 5050:.4f}"]
    assert sum(map(float, shown[1::2])) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("name", ["word " * 80, "W" * 5000, "危険度の評価" * 30, "e\u0301" * 300])
def test_a_long_name_stays_inside_a_small_box(name):
    model = pondera.Model()
    model.add_chance(name, ["a"])
    group = nodes(pondera.draw(model))[name]
    box = float(group.find("{*}rect").get("width"))
    assert box <= 200
    assert len(texts(group)) == 3
    assert all(width(line, 13, bold=True) < box for line in texts(group))


def test_any_name_stays_text_and_nothing_has_an_id():
    model = pondera.Model(NASTY)
    model.add_chance(NASTY, {NASTY: 0.5, "b": 0.5})
    model.add_chance("child", ["a"], parents=[NASTY], relation=pondera.Uniform())
    drawing = pondera.draw(pondera.infer(model, {NASTY: NASTY}))
    elements = list(ElementTree.fromstring(drawing.svg.encode()).iter())
    tags = {element.tag.split("}")[1] for element in elements}
    assert tags == {"svg", "style", "g", "title", "rect", "path", "circle", "text"}
    assert not any("id" in element.attrib for element in elements)
    assert next(iter(nodes(drawing))).startswith(r'<script>alert("x")</script> & \x00\x1b[31m')


@pytest.mark.parametrize("theme", ["auto", "light", "dark"])
def test_every_style_rule_is_scoped_to_its_theme(theme):
    root = ElementTree.fromstring(pondera.draw(pondera.example("asia"), theme=theme).svg)
    selectors = re.findall(r"([^{}\n]+)\{[^{}]*\}", root.find("{*}style").text)
    assert len(selectors) > 10
    assert all(f".pd-{theme}" in one for selector in selectors for one in selector.split(","))


def test_stored_positions_are_kept_unless_a_layout_is_asked_for():
    model = pondera.Model()
    model.add_chance("a", ["x"], position=(400, 300))
    model.add_chance("b", ["x"], parents=["a"], position=(0, 0))
    kept, fresh = (pondera.draw(model, layout=way).positions for way in ("stored", "auto"))
    assert (kept["a"][0] - kept["b"][0], kept["a"][1] - kept["b"][1]) == (400, 300)
    assert fresh["a"][1] < fresh["b"][1]


def test_an_arrow_ends_at_the_edge_of_its_target():
    drawing = pondera.draw(pondera.example("disease-test"), layout="down")
    head = links(drawing)["Disease", "Test"].findall("{*}path")[1].get("d")
    top = drawing.positions["Test"][1] + float(nodes(drawing)["Test"].find("{*}rect").get("y"))
    assert float(head[1:].split()[1]) == pytest.approx(top - 1, abs=0.2)


def test_an_empty_model_is_an_empty_picture():
    assert nodes(pondera.draw(pondera.Model())) == {}


def test_wrong_arguments_say_what_is_right(tmp_path):
    model = pondera.example("asia")
    with pytest.raises(pondera.PonderaError, match="Did you mean 'dark'"):
        pondera.draw(model, theme="drak")
    with pytest.raises(
        pondera.PonderaError, match="a decision tree or a comparison, and not a str"
    ):
        pondera.draw("asia")
    with pytest.raises(pondera.PonderaError, match=r"must end in '\.svg'"):
        pondera.draw(model).save(tmp_path / "asia.png")


def test_the_manuals_code_runs_and_its_pictures_are_current(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [code] = re.findall(r"```python\n(.*?)```", (DOCS / "drawing.md").read_text("utf-8"), re.DOTALL)
    exec(code, names := {})
    assert "9.5032" in Path("decide-test.svg").read_text("utf-8")
    remedy = "Run: pondera draw asia -e xray=yes -e dysp=yes -o docs/asia.svg"
    shown = ElementTree.parse(DOCS / "asia.svg").getroot()
    assert texts(shown) == texts(ElementTree.fromstring(pondera.draw(names["post"]).svg)), remedy
    remedy = "Run: pondera draw decide-test --fold -o docs/tree.svg"
    shown, fresh = (ElementTree.parse(path).getroot() for path in (DOCS / "tree.svg", "tree.svg"))
    assert texts(shown) == texts(fresh), remedy
