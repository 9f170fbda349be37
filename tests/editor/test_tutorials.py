"""The tutorial's models, from an empty canvas to their published numbers."""

import numpy as np
import pytest
from playwright.sync_api import expect

import pondera


def test_disease_test(user, serve, folder):
    user.visit(serve())
    user.start("Bayesian network")
    user.add("chance", "Disease", (400, 250))
    user.page.mouse.dblclick(400, 450)  # another of the same kind, with the cursor in its name
    user.page.keyboard.type("Test\n")
    expect(user.node("Test")).to_be_visible()
    user.menu("Standard…", "negative, positive")
    user.links("Test", "Disease")
    user.table("Disease", [["0.92"]])
    user.table("Test", [["0,96"], ["25%"]])
    user.press("Query")
    expect(user.state("Test", "positive")).to_contain_text("0.0968")
    user.state("Test", "positive").click()
    expect(user.state("Disease", "present")).to_contain_text("0.6198")
    user.save("mine.toml")

    saved = pondera.load(folder / "mine.toml")
    assert saved.table("Test").tolist() == [[0.96, 0.04], [0.25, 0.75]]
    posterior = pondera.infer(saved, saved.cases["case 1"])
    assert posterior["Disease"]["present"] == pytest.approx(0.06 / 0.0968)


def test_decide_test(user, serve, folder):
    user.visit(serve())
    user.start("Influence diagram")
    user.add("chance", "Disease", (200, 200))
    user.add("decision", "Dec:Test", (800, 200))
    user.add("chance", "Test", (500, 200), ["not done", "negative", "positive"])
    user.add("decision", "Therapy", (500, 400))
    user.add("utility", "Effectiveness", (200, 400))
    user.add("utility", "Cost of test", (800, 400))
    user.add("utility", "Global utility", (500, 600))
    user.links("Test", "Dec:Test", "Disease")
    user.links("Therapy", "Dec:Test", "Test")
    user.links("Effectiveness", "Disease", "Therapy")
    user.links("Cost of test", "Dec:Test")
    user.links("Global utility", "Effectiveness", "Cost of test")
    user.table("Disease", [["0.92"]])
    user.open("Test")
    user.paste("1\t0\t0\r\n1\t0\t0\r\n0\t0,96\t0,04\r\n0\t0,25\t0,75\r\n")
    user.apply()
    user.table("Effectiveness", [["10"], ["9"], ["3"], ["8"]])
    user.table("Cost of test", [["0"], ["-0.2"]])
    user.open("Global utility", "Sum")
    user.apply()
    user.run("Best strategy")
    expect(user.side).to_contain_text("9.5032")
    expect(user.side.locator(".code")).to_have_text("pondera.solve(model)")
    user.save("mine.pgmx")

    assert pondera.solve(pondera.load(folder / "mine.pgmx")).utility == pytest.approx(9.5032)


def test_hiv_tutorial(user, serve, folder):
    def by_therapy_and_time(name, time, alone, combined):
        user.open(name, "Tree")
        user.choose("Branch on", "Therapy", user.dialog)
        branches = user.dialog.locator(".branch")
        expect(branches).to_have_count(2)
        user.type("Label", "alone", branches.nth(0))
        if name == "Cost [0]":  # a change of mind loses nothing
            user.choose("Branch on", "State [0]", user.dialog)
            expect(branches).to_have_count(4)
            user.choose("Branch on", "Therapy", user.dialog)
            expect(branches.first.get_by_label("Label")).to_have_value("alone")
        user.choose("Form", "Tree", branches.nth(1))
        expect(user.dialog.get_by_text("Branch on")).to_have_count(2)
        user.choose("Branch on", time, branches.nth(1))
        user.type("Split at", "2", branches.nth(2))
        expect(branches).to_have_count(4)
        user.choose("Form", "Same as a label", branches.nth(3))
        user.type("Label of the other branch", "alone", branches.nth(3))
        for branch, rows in (branches.nth(0), alone), (branches.nth(2), combined):
            user.choose("Depends on", "State [0]", branch)
            expect(user.cell(3, 0, branch)).to_be_visible()
            user.paste(rows.replace(" ", "\t").replace("/", "\n"), branch)
        user.apply()

    def next_slice(name):
        user.select(name)
        user.context_menu(name, "Create in the next slice")
        expect(user.node(name.replace("[0]", "[1]"))).to_be_visible()

    user.visit(serve())
    user.start("Markov model")
    user.type("Horizon, in cycles", "20")
    user.choose("Counting", "Half-cycle correction", user.side)
    user.type("Discount, % a year", "6")
    user.type("Discount, % a year", "2", user.side.locator(".line").last)
    user.add("decision", "Therapy", (560, 330), ["monotherapy", "combined therapy"])
    user.add("numeric", "Time", (420, 180))
    user.type("Slice", "0")
    expect(user.side.get_by_label("Name")).to_have_value("Time [0]")
    user.add("chance", "State [0]", (420, 480), ["A", "B", "C", "death"])
    user.add("utility", "Cost [0]", (180, 330))
    user.add("utility", "Life years [0]", (420, 620))
    user.choose("Criterion", "effect", user.side)
    next_slice("Time [0]")
    next_slice("State [0]")
    user.links("Time [1]", "Time [0]")
    user.links("State [1]", "State [0]", "Therapy", "Time [1]")
    user.links("Cost [0]", "State [0]", "Therapy", "Time [0]")
    user.links("Life years [0]", "State [0]")
    for name, form in (
        ("Time [0]", "One value"),
        ("Time [1]", "Cycle length shift"),
        ("State [0]", "One value"),
    ):
        user.open(name, form)
        user.apply()
    user.table("Life years [0]", [["1"], ["1"], ["1"], ["0"]])
    by_therapy_and_time("Cost [0]", "Time [0]", "5034/5330/11285/0", "7119.5/7415.5/13370.5/0")
    by_therapy_and_time(
        "State [1]",
        "Time [1]",
        ".721 .202 .067 .01/0 .581 .407 .012/0 0 .75 .25/0 0 0 1",
        ".858 .103 .034 .005/0 .787 .207 .006/0 0 .873 .127/0 0 0 1",
    )
    user.run("Cost-effectiveness")
    for figure in "47078.6", "54054.3", "7.617", "8.412", "8767.3":
        expect(user.side).to_contain_text(figure)
    user.save("mine.toml")

    alone, combined = pondera.cea(pondera.load(folder / "mine.toml")).strategies
    icer = (combined.cost - alone.cost) / (combined.effect - alone.effect)
    assert icer == pytest.approx(8767.3, abs=0.05)


def test_hiv_transitions_become_dirichlets_that_the_shared_branch_follows(user, serve, folder):
    counts = [[1251, 350, 116, 17], [0, 731, 512, 15], [0, 0, 1312, 437]]
    user.visit(serve("hiv-tutorial"))
    user.open("State [1]")
    alone, asking = user.dialog.locator(".branch").first, user.dialog.nth(1)
    for row, own in enumerate(counts):
        user.cell(row, 3, alone).click(button="right")
        expect(asking).to_contain_text("Given Therapy=monotherapy, State [0]=state")
        if row == 2:  # of two possible states, one cell's distribution would do
            user.choose("Uncertain", "The whole row, as a Dirichlet", asking)
        for state, count in zip(["state A", "state B", "state C", "death"], own, strict=True):
            asking.get_by_label(state, exact=True).fill(str(count))
        user.press("Set")
        expect(user.dialog).to_have_count(1)
    user.apply()
    user.context_menu("State [1]", "Temporal evolution")
    expect(user.side.locator(".code")).to_have_text("pondera.evolution(model, 'State')")
    user.save("mine.pgmx")
    user.menu("Analyse", "Expansion")
    user.type("Horizon", "3")
    user.press("Run")
    user.side.get_by_text("Open its").click()
    expect(user.page.locator(".tab.current a")).to_have_text("mine-expanded")

    saved = pondera.load(folder / "mine.pgmx")
    moves = np.array([*counts, [0, 0, 0, 1]])
    shares = pondera.evolution(saved, "State", strategy="combined therapy").values[0]
    assert shares[3] == pytest.approx(shares[2] @ (moves / moves.sum(axis=1, keepdims=True)))
    assert len(saved.parameters) == 3


def test_a_network_becomes_a_diagram(user, serve):
    user.visit(serve("disease-test"))
    user.choose("Kind", "Influence diagram", user.side)
    user.add("decision", "Therapy", (850, 450))
    user.add("utility", "Effectiveness", (850, 250))
    user.links("Effectiveness", "Disease", "Therapy")
    user.links("Therapy", "Test")
    user.open("Effectiveness")
    user.paste("10\t9\t3\t8")
    user.apply()
    user.press("Query")
    expect(user.node("Effectiveness")).to_contain_text("9.7032")


def test_findings_before_and_after_resolution(user, serve):
    user.visit(serve("decide-test"))
    user.press("Query")
    user.state("Disease", "present").click()
    expect(user.node("Disease")).to_contain_text("seen after: present")
    expect(user.node("Global utility")).to_contain_text("6.55")
    user.page.keyboard.press("Escape")
    user.press("Clear Disease")
    user.press("Edit")
    user.select("Disease")
    user.choose("Known before deciding", "present", user.side)
    expect(user.node("Disease")).to_contain_text("known before: present")
    user.press("Query")
    expect(user.state("Dec:Test", "no")).to_contain_text("1.0000")
    expect(user.node("Global utility")).to_contain_text("expected 8")


def test_a_policy_is_imposed_to_ask_what_the_best_strategy_rules_out(user, serve):
    user.visit(serve("decide-test-dear"))
    user.press("Query")
    user.state("Test", "positive").click()
    expect(user.page.locator(".q-notification")).to_contain_text("another policy on 'Dec:Test'")
    user.open("Dec:Test", "One value")
    user.choose("State", "yes", user.dialog)
    user.apply()
    expect(user.state("Dec:Test", "yes")).to_contain_text("1.0000")
    user.state("Test", "positive").click()
    expect(user.state("Disease", "present")).to_contain_text("0.6198")
