"""The influence overlay, stated signs, and a qualitative model's answers."""

import re

import pytest
from playwright.sync_api import expect

import pondera
from pondera.editor import chains, faults
from pondera.editor.calls import Call
from pondera.editor.query import Query
from pondera.model.rearranging import reverse_link


def set_sign(user, source, target, sign):
    user.select_link(source, target)
    user.press(sign, user.side.get_by_role("group", name=f"Sign of {source} on {target}"))
    expect(user.between(source, target).locator(".pd-stated").first).to_contain_text(sign)


def test_the_overlay_follows_edits_and_a_broken_sign_is_a_problem(user, serve):
    user.visit(serve("disease-test"))
    link, key = user.arrow("Disease", "Test"), user.page.locator(".key")
    user.press("Influences")
    expect(link).to_have_class(re.compile("pd-positive"))
    expect(link.locator(".pd-line")).to_have_css("stroke", "rgb(255, 102, 102)")
    expect(link.locator(".pd-line")).to_have_css("stroke-width", "3.55px")  # 5 * (0.75 - 0.04)
    expect(key).to_contain_text("positive")
    set_sign(user, "Disease", "Test", "+")
    user.table("Test", [["0.1"], ["0.9"]])
    expect(link).to_have_class(re.compile("pd-negative"))
    expect(key).not_to_contain_text("positive")
    user.press("⚠ 1 to put right")
    expect(user.side).to_contain_text("Broken: the sign +")
    user.press("Close the panel")
    user.press("Undo")
    expect(link).to_have_class(re.compile("pd-positive"))
    user.select("Test")
    user.choose("High end", "The first state", user.side)
    expect(link).to_have_class(re.compile("pd-negative"))
    user.side.get_by_text("In words").click()
    expect(user.side).to_contain_text("positive and negative, from low to high")
    user.type("Relevance", "2")
    user.press("Query")
    expect(user.state("Disease", "present")).to_be_visible()
    expect(user.state("Test", "positive")).to_have_count(0)
    user.press("Cases and how they are shown")
    user.type("Expansion threshold", "2", user.page)
    expect(user.state("Test", "positive")).to_be_visible()
    user.page.keyboard.press("Escape")
    user.press("Edit")
    user.select_link("Disease", "Test")
    user.press("Reverse")
    expect(key).to_contain_text("No link has numbers")
    expect(user.arrow("Test", "Disease").locator(".pd-stated")).to_contain_text("+")
    user.press("Remove", user.side)
    notice = user.page.locator(".q-notification", has_text="No longer stated")
    expect(notice).to_contain_text("the sign + of 'Test' on 'Disease'")


def test_only_statements_that_go_unasked_are_reported():
    def dropped(edit):
        edit(after := model.copy())
        return faults.dropped(model, after)

    model = pondera.Model()
    for name in "AB":
        model.add_chance(name, ["no", "yes"])
    model.add_chance("Y", ["no", "yes"], parents=["A", "B"])
    model.set_sign("A", "Y", "+")
    model.set_synergy(["A", "B"], "Y", "-")
    assert dropped(lambda m: m.set_sign("A", "Y", None)) == []
    assert dropped(lambda m: m.rename_node("A", "C")) == []
    assert dropped(lambda m: reverse_link(m, "A", "Y")) == [
        "the additive synergy - of 'A' and 'B' on 'Y'"
    ]


def test_obesity_is_finished_by_hand_and_answers_as_published(user, serve, folder):
    whole, model = pondera.example("obesity"), pondera.example("obesity")
    model.set_synergy(("Ob", "Th"), "DM", None)
    model.set_sign("Th", "DM", None)
    with model.without_guessing():
        chains.part(model, "LD", "DM")
    pondera.save(model, folder / "mine.toml")
    user.visit(serve("mine.toml"))
    user.join("LD", "DM")
    expect(user.page.locator("#canvas .pd-neighbours")).to_have_count(1)
    set_sign(user, "LD", "DM", "+")
    set_sign(user, "Th", "DM", "\N{MINUS SIGN}")
    user.select("DM")
    user.press("Add a synergy…")
    user.press("Add", user.dialog)
    expect(user.page.locator("#canvas .pd-synergy")).to_have_count(1)
    user.select("Gl")
    user.press("Add a constraint…")
    user.type("Constraint", "P(Gl=yes | DM=yes) >= 0.6", user.dialog)
    user.press("Add", user.dialog)
    expect(user.dialog).to_have_count(0)
    expect(user.page.get_by_role("button", name="✓ Qualitative")).to_be_visible()
    expect(user.page.locator("#canvas .pd-flag")).to_have_count(0)
    user.save("again.toml")
    saved = pondera.load(folder / "again.toml")
    assert (saved.signs, saved.synergies) == (whole.signs, whole.synergies)
    assert saved.constraints == ("P(Gl=yes | DM=yes) >= 0.6",)
    assert {frozenset(p.nodes) for p in saved.potentials} == {
        frozenset(p.nodes) for p in whole.potentials
    }

    user.press("Query")
    user.state("Th", "yes").click()
    expect(user.node("Ch")).to_contain_text("away from yes")
    expect(user.node("Ob")).to_contain_text("unmoved")
    user.run("Qualitative answers")
    user.choose("Probability of the node", "Ch", user.side)
    row = user.side.locator("tr", has_text="P(Ch=yes | Th=yes)")
    expect(row).to_be_visible()
    assert float(row.locator("td").nth(-3).inner_text()) == pytest.approx(0.535, abs=0.005)
    expect(user.side.locator(".chart .barlayer").first).to_be_visible()
    user.side.get_by_role("tab", name="Two cases").click()
    expect(user.side.locator(".result")).to_contain_text("lower in 100.0%")
    user.side.get_by_role("tab", name="Mixing").click()
    expect(user.side.locator(".result")).to_contain_text("R-hat")


def test_the_best_option_heeds_only_what_is_known_before(user, serve, folder):
    model = pondera.Model()
    model.add_chance("Ill", ["no", "yes"])
    model.add_decision("Treat", ["no", "yes"])
    model.add_utility("Health", parents=["Ill", "Treat"], table=[[1, 0.5], [0, 0.5]])
    model.add_constraint("P(Ill=yes) <= 0.4")
    model.set_case("case 1", {"Ill": "yes"})
    pondera.save(model, folder / "mine.toml")
    user.visit(serve("mine.toml"))
    user.press("Draw the numbers…")
    user.side.get_by_role("tab", name="Best option").click()
    user.press("Run")
    shares = user.side.locator(".result tr:has(td)")
    expect(shares).to_have_text([re.compile(r"no\s*1\.0000"), re.compile(r"yes\s*0\.0000")])
    user.choose("Known before deciding", "case 1", user.side)
    expect(shares).to_have_text([re.compile(r"no\s*0\.0000"), re.compile(r"yes\s*1\.0000")])


def test_a_line_of_python_with_two_chains_draws_once():
    worlds = Call("qualitative", (50,))
    ask = [worlds.then("distribution", "Ch", "yes", found) for found in (None, {"Th": "yes"})]
    call, scope = ask[0].then("exceeds", ask[1]), {"pondera": pondera}
    scope["model"] = pondera.example("obesity")
    first, last = str(call).splitlines()
    exec(first, scope)
    assert eval(last, scope) == call.run(scope["model"]) == 1


def test_signs_from_an_earlier_case_show_explaining_away():
    model = pondera.Model()
    for cause in "AB":
        model.add_chance(cause, {"no": 0.8, "yes": 0.2})
    table = [[[0.99, 0.01], [0.2, 0.8]], [[0.2, 0.8], [0.04, 0.96]]]
    model.add_chance("E", ["no", "yes"], parents=["A", "B"], table=table)
    model.set_case("effect", {"E": "yes"})
    model.set_case("cause", {"E": "yes", "A": "yes"})
    scene = Query("cause", shows_signs=True, known_before="effect").scene(model)
    assert [card.tint and card.tint.verdict for card in scene.cards] == [None, "lower", None]


def test_blanks_are_faults_only_until_something_is_stated():
    model = pondera.Model()
    model.add_chance("A", ["no", "yes"])
    assert list(faults.by_node(model)) == ["A"]
    model.add_constraint("P(A=yes) <= 0.3")
    assert faults.by_node(model) == {}
    model.set_table("A", [0.5, 0.5])
    assert "P(A=yes) is 0.5" in faults.by_node(model)["A"]


def test_a_link_keeps_its_sign_when_it_is_turned():
    model = pondera.example("obesity")
    signs = dict(model.signs)
    for turn in chains.direct, chains.undirect:
        with model.without_guessing():
            turn(model, "LD", "DM")
        assert (model.signs, len(model.synergies)) == (signs, 1)
