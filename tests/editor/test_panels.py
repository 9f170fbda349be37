"""The analysis panels. Figures are the tutorials', or follow from a closed form."""

import re
from xml.etree import ElementTree

import pytest
from browsing import centre
from playwright.sync_api import expect

import pondera


def analyse(user, title):
    user.menu("Analyse", title)
    expect(user.side).to_contain_text(title)  # or a click could reach the panel before it


def view(user, title):
    user.side.get_by_role("tab", name=title, exact=True).click()


def rerun(user, model, ending):
    """Wait for the line of Python that ends so, and return what it gives."""
    line = user.side.locator(".code")
    expect(line).to_have_text(re.compile(re.escape(ending) + "$"))
    return eval(line.inner_text(), {"pondera": pondera, "model": model})


def downloaded(user, label):
    with user.page.expect_download() as download:
        user.press(label)
    return download.value.path().read_text("utf-8-sig")


def opened(user, serve, folder, model):
    pondera.save(model, folder / "mine.toml")
    user.visit(serve("mine.toml"))


def bet():
    """A stake of 50 wins an effect that is uniform on (0, 1), and 0.6 at base."""
    model = pondera.Model()
    model.set_criterion(pondera.Criterion("cost", "cost"))
    model.set_criterion(pondera.Criterion("effect", "effect"))
    model.set_parameter("p", 0.6, distribution=pondera.Distribution("uniform", low=0, high=1))
    model.add_decision("Bet", ["no", "yes"])
    model.add_utility("Stake", parents="Bet", table=[0, 50], criterion="cost")
    model.add_utility("Prize", parents="Bet", table=[0, "p"], criterion="effect")
    return model


def test_an_initial_value_joins_the_stored_findings(user, serve, folder):
    model = pondera.Model(kind="mid")
    model.set_timing(horizon=3)
    model.add_chance("Sex", {"female": 0.5, "male": 0.5})
    model.add_decision("Plan", ["none", "full"])
    model.add_numeric("Age [0]", 40)
    model.add_numeric("Age [1]", relation=pondera.Shift())
    model.add_utility("Fee [1]", parents="Age [1]", relation=pondera.Function("{Age [1]}"))
    model.add_utility("Bonus", parents="Sex", table=[1000, 0])
    model.add_utility("Cover", parents="Plan", table=[0, 0.5])
    model.set_case("pre-resolution", {"Sex": "female"})
    model.set_case("a man", {"Sex": "male"})
    opened(user, serve, folder, model)
    analyse(user, "Best strategy")
    user.side.get_by_text("More options").click()
    expect(user.side.get_by_label("Horizon")).to_have_attribute("placeholder", "3")
    expect(user.side.get_by_label("Initial Age")).to_have_attribute("placeholder", "40")
    user.type("Initial Age", "60")
    user.press("Run")
    expect(user.side).to_contain_text("utility: 1186.5")  # 1000 + 61 + 62 + 63 + 0.5
    assert rerun(user, model, "'Age [0]': 60})").utility == 1186.5

    user.choose("Findings from the case", "a man", user.side)
    user.choose("Impose Plan", "none", user.side)
    user.type("Horizon", "2")
    expect(user.side).to_contain_text("The options have changed")
    user.press("Run")
    expect(user.side).to_contain_text("utility: 123")
    assert rerun(user, model, "policies={'Plan': 'none'})").utility == 123


def test_one_simulation_has_all_its_views(user, serve, folder):
    opened(user, serve, folder, bet())
    user.run("Probabilistic sensitivity")
    expect(user.side.get_by_role("columnheader", name="95% interval")).to_have_count(2)
    view(user, "EVPI")  # and Run is never pressed again
    user.type("Largest willingness to pay", "200")
    user.type("Patients a year", "100")
    user.type("Years in use", "2")
    user.type("Discount", "25")
    worth = rerun(user, bet(), "(wtp=range(0, 201, 2), patients=100, years=2, discount=0.25)")
    # At a price of 100, knowing p is worth E max(100 p - 50, 0) = 12.5, to 100 + 80 patients.
    assert worth.total[50] == pytest.approx(12.5 * 180, rel=0.05)
    expect(user.side).to_contain_text(f"{worth.total[50]:.5g}")
    assert repr(float(worth.total[50])) in downloaded(user, "Download the table")
    user.type("Largest willingness to pay", "30,000")
    expect(user.side).to_contain_text("two readings")
    expect(user.side.locator(".chart")).to_have_count(0)
    view(user, "EVPPI")
    user.type("Willingness to pay", "100")
    partial = rerun(user, bet(), ".evppi(wtp=100, patients=100, years=2, discount=0.25)")
    assert float(partial) == pytest.approx(12.5, rel=0.05)
    expect(user.side.get_by_role("columnheader", name="population EVPPI")).to_be_visible()

    analyse(user, "Threshold")
    expect(user.side.get_by_label("Willingness to pay")).to_have_value("100")
    user.side.get_by_label("Willingness to pay").clear()
    user.press("Run")
    expect(user.side).to_contain_text("Give a willingness to pay, to weigh effect against cost.")
    user.type("Willingness to pay", "200")
    user.press("Run")
    assert rerun(user, bet(), "'p', wtp=200)").values == pytest.approx([50 / 200])
    expect(user.side.get_by_role("cell", name="0.25", exact=True)).to_have_count(2)
    analyse(user, "One-way sensitivity")
    for label, text in ("From", "0"), ("To", "0.5"), ("Willingness to pay", "300"):
        user.type(label, text)
    user.press("Run")
    assert rerun(user, bet(), "between=(0, 0.5), wtp=300)").net_benefit[-1, 1] == 100
    expect(user.side.get_by_role("row").last).to_have_text(re.compile(r"0\.5yes500\.5100yes"))
    analyse(user, "Probabilistic sensitivity")  # as it was left, at the latest price
    rerun(user, bet(), ".evppi(wtp=300, patients=100, years=2, discount=0.25)")
    user.press("Query")
    expect(user.page.locator(".cases").get_by_label("Willingness to pay")).to_have_value("300")


def test_the_tree_opens_along_the_best_strategy_and_only_a_real_edit_outdates_it(user, serve):
    user.visit(serve("decide-test"))
    user.run("Decision tree")
    expect(user.side.get_by_text("Therapy = yes · best · worth 8.180165")).to_be_visible()
    expect(user.side.get_by_text("Disease = present")).to_have_count(2)  # after the best alone
    view(user, "Picture of the optimal paths")
    expect(user.side.locator(".code")).to_contain_text("fold=True")
    drawn = ElementTree.fromstring(downloaded(user, "Download the picture"))
    assert "9.5032" in drawn.itertext()

    analyse(user, "Best strategy")
    user.press("Run")
    policies = user.side.locator(".result table")
    expect(policies.first).to_contain_text("9.449.5032")  # without the test, and with it
    x, y = centre(user.title("Therapy"))
    user.drag((x, y), (x + 30, y + 30))
    expect(user.page.get_by_label("Undo")).to_be_enabled()
    # Only a result that is up to date follows the selection.
    expect(policies.first).to_contain_text("5.6611578.380165")
    user.title("Cost of test").click()
    user.page.keyboard.press("Delete")
    expect(user.side).to_contain_text("The model has changed")
    user.page.get_by_label("Undo").click()
    expect(user.side).not_to_contain_text("The model has changed")
