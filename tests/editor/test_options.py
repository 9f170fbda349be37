"""Options and interventions on the canvas: the lecture's calf, and Elvira's therapy."""

from playwright.sync_api import expect

import pondera


def test_each_option_shows_its_worth_and_a_click_takes_it(user, serve):
    server = serve()
    user.visit(server)
    user.start("calf")
    user.press("Query")
    expect(user.state("Treat", "yes")).to_contain_text("EU 1343.6")
    expect(user.state("Treat", "no")).to_contain_text("EU 962")
    user.state("Treat", "no").click()
    expect(user.node("Treat")).to_contain_text("set to no")
    expect(user.state("Die", "yes")).to_contain_text("0.4000")
    user.state("Treat", "no").click()
    expect(user.state("Die", "yes")).to_contain_text("0.1200")

    user.visit(server)
    user.start("decide-therapy-100")
    user.press("Query")
    for result, treated, untreated in ("positive", 83.8, 56.61), ("negative", 89.77, 98.44):
        user.state("Test", result).click()
        expect(user.state("Therapy", "yes")).to_contain_text(f"EU {treated}")
        expect(user.state("Therapy", "no")).to_contain_text(f"EU {untreated}")


def test_an_intervention_is_undone_copied_and_saved_with_its_case(user, serve, folder):
    user.visit(serve("asia"))
    user.press("Query")
    user.state("bronc", "yes").click()
    expect(user.state("smoke", "yes")).to_contain_text("0.6667")
    user.choose("Intervention", "yes", user.side)
    expect(user.state("smoke", "yes")).to_contain_text("0.5000")
    user.press("Undo")
    expect(user.node("bronc")).to_contain_text("observed: yes")
    user.press("Redo")
    expect(user.node("bronc")).to_contain_text("set to yes")
    user.press("New case from this one")
    expect(user.node("bronc")).to_contain_text("(b) set to yes")
    user.save("mine.toml")
    saved = pondera.load(folder / "mine.toml")
    assert saved.interventions == {"case 1": {"bronc": "yes"}, "case 2": {"bronc": "yes"}}
    assert saved.cases == {"case 1": {}, "case 2": {}}


def test_only_a_panel_that_leaves_out_interventions_says_so(user, serve):
    user.visit(serve("asia"))
    user.press("Query")
    user.state("bronc", "yes").click()
    expect(user.state("smoke", "yes")).to_contain_text("0.6667")
    user.choose("Intervention", "yes", user.side)
    expect(user.node("bronc")).to_contain_text("set to yes")
    user.menu("Analyse", "Report")
    expect(user.side.locator(".caveat")).to_be_visible()
    user.menu("Analyse", "Explain an answer")
    expect(user.side.locator(".caveat")).to_be_hidden()
    user.press("Run")
    expect(user.side.locator(".code")).to_contain_text("do={'bronc': 'yes'}")
