"""The forms and panels that the tutorials do not reach."""

from math import exp

import pytest
from browsing import centre
from playwright.sync_api import expect

import pondera


def test_a_hazard_and_an_expression(user, serve, folder):
    model = pondera.Model(kind="mid")
    model.set_timing(horizon=3)
    model.add_numeric("Age [0]", position=(0, 0))
    model.add_chance("Failure [1]", ["no", "yes"], position=(200, 0))
    pondera.save(model, folder / "m.toml")
    user.visit(serve("m.toml"))
    user.open("Failure [1]", "Hazard")
    user.type("Rate", "0,5", user.dialog)
    user.apply()
    user.open("Age [0]", "Expression")
    user.type("Expression", "60 + wrong", user.dialog)
    expect(user.dialog.locator(".q-field--error")).to_contain_text("wrong")
    user.type("Expression", "60 + 5", user.dialog)
    expect(user.dialog.locator(".q-field--error")).to_have_count(0)  # which moves the buttons
    user.apply()
    user.save("done.toml")
    saved = pondera.load(folder / "done.toml")
    assert saved.column("Failure [1]")["yes"] == pytest.approx(1 - exp(-0.5))
    assert saved.column("Age [0]") == 65


def test_a_link_of_a_dan_restricts_and_reveals(user, serve, folder):
    model = pondera.Model(kind="dan")
    model.add_decision("Test", ["no", "yes"], position=(0, 0))
    model.add_chance("Result", ["low", "high"], parents=["Test"], position=(300, 0))
    pondera.save(model, folder / "m.toml")
    user.visit(serve("m.toml"))
    expect(user.node("Result")).to_be_visible()
    user.page.mouse.click(*centre(user.arrow("Test", "Result")))
    user.choose("Revealing states", "yes", user.side)
    for state in "low", "high":
        user.choose("If Test is no", state, user.side)
    user.save("done.toml")
    link = pondera.load(folder / "done.toml")["Result"].link_from("Test")
    assert (link.reveals, dict(link.allows)) == ({"yes"}, {"no": frozenset()})


def test_a_long_analysis_leaves_the_page_alive_and_can_be_cancelled(user, serve):
    user.visit(serve("hip"))
    user.menu("Analyse", "Probabilistic sensitivity")
    user.type("Draws", "500000")
    user.type("Horizon", "3000")
    user.press("Run")
    user.press("Cancel")
    expect(user.side).to_contain_text("Cancelled.")
    user.type("Draws", "100")
    user.type("Horizon", "10")
    user.press("Run")
    expect(user.side.locator(".code")).to_contain_text("n=100")
