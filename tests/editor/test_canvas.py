"""Gestures, history and findings."""

import pytest
from browsing import centre
from playwright.sync_api import expect

import pondera


def test_every_gesture_can_be_undone_and_redone(user, serve, folder):
    user.visit(serve("disease-test"))
    nodes, keys = user.page.locator("#canvas .pd-node"), user.page.keyboard
    expect(nodes).to_have_count(2)
    home = user.node("Test").get_attribute("transform")
    x, y = centre(user.title("Test"))
    user.drag((x, y), (x + 150, y + 30))
    expect(user.page.get_by_label("Undo")).to_be_enabled()
    user.drag((100, 100), (1000, 700))
    expect(user.side).to_contain_text("2 nodes")
    keys.press("Control+c")
    keys.press("Control+v")
    expect(user.arrow("Disease 2", "Test 2")).to_have_count(1)
    keys.press("Control+a")
    expect(user.side).to_contain_text("4 nodes")
    keys.press("Delete")
    expect(nodes).to_have_count(0)
    for count in 4, 2, 2:
        keys.press("Control+z")
        expect(nodes).to_have_count(count)
    expect(user.node("Test")).to_have_attribute("transform", home)
    expect(user.page.locator(".tab.current a")).to_have_text("disease-test")
    keys.press("Control+Shift+z")
    keys.press("Control+y")
    expect(nodes).to_have_count(4)
    user.save("twice.toml")
    posterior = pondera.infer(pondera.load(folder / "twice.toml"), {"Test 2": "positive"})
    assert posterior["Disease 2"]["present"] == pytest.approx(0.06 / 0.0968)
    assert posterior["Disease"]["present"] == pytest.approx(0.08)


def test_a_refused_edit_says_why_and_changes_nothing(user, serve):
    user.visit(serve("disease-test"))
    user.link("Test", "Disease")
    expect(user.page.locator(".q-notification")).to_contain_text("cycle")
    user.select("Test")
    user.type("Name", "Disease")
    expect(user.page.get_by_text("already exists")).to_be_visible()
    expect(user.side.get_by_label("Name")).to_have_value("Test")
    user.open("Disease")
    user.paste("0.5\t0.7")
    user.press("Apply")
    expect(user.dialog).to_contain_text("sum to 1.2")
    expect(user.page.get_by_label("Undo")).to_be_disabled()


def test_what_is_still_being_typed_is_not_lost(user, serve):
    user.visit(serve("disease-test"))
    user.select("Test")
    user.side.get_by_label("Name").fill("Scan")
    user.select("Disease")
    user.open("Disease")
    user.cell(0, 0).dblclick()
    user.cell(0, 0).locator("input").fill("0.5")
    user.apply()
    user.press("Query")
    expect(user.state("Scan", "positive")).to_contain_text("0.395")


def test_an_impossible_finding_is_not_kept(user, serve, folder):
    model = pondera.Model()
    model.add_chance("A", {"yes": 0.3, "no": 0.7})
    model.add_chance("B", ["yes", "no"], parents=["A"], table={"yes": [1, 0], "no": [0, 1]})
    pondera.save(model, folder / "copy.toml")
    user.visit(serve("copy.toml"))
    user.press("Query")
    user.state("A", "yes").click()
    expect(user.node("A")).to_contain_text("observed: yes")
    user.state("B", "no").click()
    expect(user.page.locator(".q-notification")).to_contain_text("B=no")
    expect(user.state("B", "yes").locator(".pd-number")).to_have_text("1.0000")
    user.page.keyboard.press("Control+s")
    expect(user.page.locator(".tab.current a")).to_have_text("copy.toml")
    assert pondera.load(folder / "copy.toml").cases == {"case 1": {"A": "yes"}}


def test_a_deletion_makes_up_no_numbers(user, serve):
    user.visit(serve("disease-test"))
    user.select("Disease")
    user.page.keyboard.press("Delete")
    expect(user.page.locator(".q-notification")).to_contain_text("Test")
    expect(user.node("Test").locator(".pd-flag")).to_be_visible()


def test_a_problem_leads_to_its_node(user, serve):
    user.visit(serve("disease-test"))
    user.add("chance", "Fever", (850, 600))
    user.press("⚠ 1 to finish")
    user.side.locator(".tile").click()
    expect(user.dialog.locator(".title")).to_have_text("Fever")
    user.fill([["0.3"]])
    user.apply()
    expect(user.side).to_contain_text("Every node has its numbers")


def test_a_result_says_when_it_is_out_of_date_and_its_line_reproduces_it(user, serve):
    user.visit(serve("hiv"))
    user.menu("Analyse", "Probabilistic sensitivity")
    user.type("Draws", "200")
    user.type("Horizon", "5")
    user.press("Run")
    expect(user.side.locator(".code")).to_have_text("pondera.psa(model, n=200, seed=1, horizon=5)")
    with user.page.expect_download() as download:
        user.press("Download the table")
    first = download.value.path().read_text("utf-8-sig").splitlines()[1]
    assert (
        repr(float(pondera.psa(pondera.example("hiv"), 200, seed=1, horizon=5).cost[0, 0])) in first
    )
    user.type("Horizon", "6")
    expect(user.side).to_contain_text("The options have changed")
    user.title("Medical [0]").click()
    user.page.keyboard.press("Delete")
    expect(user.side).to_contain_text("The model has changed since this result")


def test_cases_side_by_side_and_paused(user, serve):
    user.visit(serve("disease-test"))
    user.press("Query")
    user.state("Test", "positive").click()
    expect(user.node("Test")).to_contain_text("observed: positive")
    user.press("New case from this one")
    expect(user.page.locator(".cases")).to_contain_text("case 2")
    user.state("Test", "(b) negative").click()
    expect(user.node("Test")).to_contain_text("(b) observed: negative")
    with user.page.expect_download() as download:
        user.menu("File", "Export the picture as .svg")
    assert all(figure in download.value.path().read_text() for figure in ("0.6198", "0.9779"))
    user.press("Cases and how they are shown")
    user.choose("Decimals", "6", user.page)
    expect(user.state("Disease", "(a) present")).to_contain_text(f"{0.06 / 0.0968:.6f}")
    expect(user.state("Disease", "(b) present")).to_contain_text(f"{0.02 / 0.9032:.6f}")
    user.page.get_by_text("Pause updating").click()
    expect(user.node("Disease").locator(".pd-number")).to_have_text(["?", "?"])
    user.page.keyboard.press("Escape")
    expect(user.page.locator(".q-menu")).to_have_count(0)
    user.state("Disease", "present").click()
    expect(user.node("Disease")).to_contain_text("observed: present")


def test_the_decision_tree_unfolds_branch_by_branch(user, serve):
    user.visit(serve("decide-test"))
    user.run("Decision tree")
    expect(user.side).to_contain_text("Test = positive · 0.0968")
    expect(user.side).not_to_contain_text("8.92")
    user.side.get_by_text("Dec:Test = no · worth 9.44").click()
    user.side.get_by_text("Test = not done · 1").click()
    expect(user.side).to_contain_text("Therapy = yes · worth 8.92")


def test_a_cell_and_a_row_become_uncertain(user, serve, folder):
    user.visit(serve("decide-test"))
    user.open("Test")
    for row, column, before, typed in (
        (2, 2, {}, {"alpha": "5", "beta": "96"}),
        (2, 1, {"alpha": "5"}, {"alpha": "4"}),  # the rest leads to its parameter
        (3, 2, {}, {"not done": "-", "negative": "10", "positive": "31"}),
        (3, 2, {"not done": "0", "positive": "31"}, {"positive": "30"}),
    ):
        user.cell(row, column).click()
        user.press("Make the current cell or row uncertain")
        expect(user.dialog).to_have_count(2)
        if row == 3 and not before:
            user.choose("Uncertain", "The whole row, as a Dirichlet", user.dialog.last)
        for label, text in before.items():
            expect(user.dialog.last.get_by_label(label, exact=True)).to_have_value(text)
        for label, text in typed.items():
            user.dialog.last.get_by_label(label, exact=True).fill(text)
        user.page.keyboard.press("Enter")
        expect(user.dialog).to_have_count(1)
    expect(user.dialog.locator('[row-id="3"] [col-id="sum"]')).to_have_text("1")
    expect(user.cell(2, 1)).to_have_text("rest")
    user.apply()
    user.save("m.toml")
    saved = pondera.load(folder / "m.toml")
    assert saved.table("Test") == pytest.approx(pondera.example("decide-test").table("Test"))
    assert {name: one.distribution for name, one in saved.parameters.items()} == {
        "test_positive_yes_absent": pondera.Distribution("beta", alpha=4, beta=96),
        "test_yes_present": pondera.Distribution("dirichlet", alpha=[10, 30]),
    }


def test_a_base_value_that_leaves_its_distribution_is_pointed_out(user, serve):
    user.visit(serve("hiv"))
    user.menu("Model", "Parameters")
    cell = user.side.locator('[row-id="relative_risk"] [col-id="value"]')
    for typed, shown in ("high", "0.509"), ("0,9", "0.9"):
        cell.dblclick()
        cell.locator("input").fill(typed)
        user.page.keyboard.press("Enter")
        expect(cell).to_have_text(shown)
    expect(user.side.locator(".warning")).to_contain_text("relative_risk")
    name = user.side.locator('[row-id="relative_risk"] [col-id="name"]')
    name.dblclick()
    name.locator("input").fill("ratio")
    user.page.keyboard.press("Enter")
    expect(user.side.locator(".warning")).to_contain_text("'ratio'")


def test_a_gate_is_filled_in_cause_by_cause(user, serve):
    user.visit(serve("asia"))
    user.open("dysp", "Noisy OR or MAX")
    sheets = user.dialog.locator(".sheet")
    expect(sheets).to_have_count(3)
    for at, rows in enumerate(["0.2\t0.8", "0.5\t0.5"]):
        user.paste(rows, sheets.nth(at))
    user.press("Show the whole table")
    expect(user.dialog).to_have_count(2)
    expect(user.cell(0, 0, user.dialog.last)).to_have_text("0.9")
    user.press("Close")
    user.apply()
    user.press("Query")
    user.state("either", "yes").click()
    expect(user.node("either")).to_contain_text("observed")
    user.state("bronc", "yes").click()
    expect(user.state("dysp", "yes")).to_contain_text("0.9000")


def test_double_clicks_and_modifier_keys(user, serve):
    user.visit(serve("disease-test"))
    user.page.locator(".tool-chance").click()
    user.page.mouse.dblclick(850, 600)
    user.page.keyboard.type("Fever\n")  # before its box has come
    expect(user.node("Fever")).to_be_visible()
    user.title("Test").click(modifiers=["Control"])
    expect(user.side).to_contain_text("2 nodes")
    user.title("Fever").click(modifiers=["Alt"])
    user.fill([["2/3"]])
    expect(user.cell(0, 1)).to_have_text("rest")
    user.apply()
    user.press("Query")
    expect(user.state("Fever", "present")).to_contain_text("0.3333")
    user.state("Test", "positive").dblclick()
    user.select("Disease")
    user.choose("Finding", "present", user.side)
    expect(user.node("Disease")).to_contain_text("observed: present")
    expect(user.node("Test")).to_contain_text("observed: positive")
    user.select("Test")
    user.context_menu("Test", "Clear the finding")
    expect(user.state("Test", "positive")).to_contain_text("0.7500")


def test_a_measurement_is_a_finding_and_cases_travel_in_a_file(user, serve, tmp_path):
    user.visit(serve("disease-test"))
    user.select("Test")
    user.choose("Type", "Interval", user.side)
    user.type("Edges, as in 0; 38; inf", "0; 4,5; inf")
    expect(user.page.get_by_label("Undo")).to_be_enabled()
    user.press("Query")
    user.type("Measured value", "7,2")
    expect(user.state("Disease", "present")).to_contain_text("0.6198")
    user.page.mouse.click(200, 600)
    user.type("Case", "Monday")
    expect(user.page.locator(".cases")).to_contain_text("Monday")
    expect(user.side.locator(".code")).to_have_text("pondera.infer(model, {'Test': 7.2})")
    with user.page.expect_download() as download:
        user.menu("Cases and how they are shown", "Download the cases")
    download.value.save_as(tmp_path / "mine.toml")
    user.menu("Cases and how they are shown", "Clear all cases")
    expect(user.state("Disease", "present")).to_contain_text("0.0800")
    with user.page.expect_file_chooser() as chooser:
        user.menu("Cases and how they are shown", "Load cases from a file…")
    chooser.value.set_files(tmp_path / "mine.toml")
    expect(user.state("Disease", "present")).to_contain_text("0.6198")
    expect(user.side).to_contain_text("Test=7.2")


def test_the_keyboard_goes_where_the_user_means_to_type(user, serve, folder):
    user.visit(serve("disease-test"))
    keys = user.page.keyboard
    user.press("Find a node")
    expect(user.dialog.get_by_label("Name")).to_be_focused()
    keys.type("Test\n")
    expect(user.side.get_by_label("Name")).to_have_value("Test")
    expect(user.dialog).to_have_count(0)
    user.press("Add a state")
    expect(user.side.get_by_label("State 3")).to_be_focused()
    keys.type("not done\n")
    user.press("Close disease-test")
    user.press("Save", user.dialog)
    expect(user.dialog.get_by_label("File")).to_be_focused()
    keys.type("kept\n")
    expect(user.page.locator(".start")).to_be_visible()
    assert pondera.load(folder / "kept.toml")["Test"].states[-1] == "not done"


def test_the_ring_is_there_where_a_link_has_ended_and_outlasts_a_new_picture(user, serve):
    user.visit(serve())
    user.start("Bayesian network")
    for name, x in ("A", 250), ("B", 500), ("C", 750):
        user.add("chance", name, (x, 300))
    user.links("B", "A")
    user.links("C", "B")
    user.page.evaluate("document.activeElement.blur()")
    user.title("A").hover()
    user.page.keyboard.press("Control+z")
    expect(user.arrow("B", "C")).to_have_count(0)
    expect(user.page.locator(".handle")).to_be_visible()
