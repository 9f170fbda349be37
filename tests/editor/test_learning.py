"""Learning in the editor. The first test follows section 2.3 of OpenMarkov's tutorial."""

import re
from collections import Counter
from itertools import combinations
from math import log

import polars as pl
import pytest
from browsing import centre
from playwright.sync_api import expect
from scipy.stats import chi2
from structure_oracle import family_score, links_of

import pondera

IMPOSED = {("lung", "either"), ("tub", "either")}


@pytest.fixture
def cases(folder):
    drawn = pondera.sample(pondera.example("asia"), 5000, seed=1)
    drawn.write_csv(folder / "cases.csv")
    return drawn


def gain(cases, source, target, *others):
    scores = [family_score(cases, target, own, "k2") for own in ([*others, source], others)]
    return scores[0] - scores[1]


def p_value(cases, one, other, *given):
    """The G test of two binary variables, with nominal degrees of freedom."""

    def total(*names):
        counts = Counter(cases.select(names).rows()).values() if names else [len(cases)]
        return sum(n * log(n) for n in counts)

    g = total(one, other, *given) + total(*given) - total(one, *given) - total(other, *given)
    return chi2.sf(2 * g, 2 ** len(given))


def press_to_leave(user, label):
    before = user.page.url
    user.press(label)
    user.page.wait_for_url(lambda url: url != before)
    user.wait_until_ready()


def wizard_is_ready(user):
    user.page.wait_for_url("**/learn")
    user.page.wait_for_function("window.did_handshake")


def choose_file(user, name):
    user.choose("Data file", name, user.page)
    expect(user.page.get_by_text(re.compile("^Rows: "))).to_be_visible()


def step(user, title):
    user.page.get_by_role("tab", name=title).click()


def tick(user, label):
    user.page.get_by_role("checkbox", name=label, exact=True).click()


def begin(user, code, **choices):
    """Choose interactive learning from the cases, and wait until the Python line says so."""
    wizard_is_ready(user)
    choose_file(user, "cases.csv")
    step(user, "Method")
    user.press("Interactive")
    expect(user.page.locator(".code")).to_contain_text("method='hc'")
    for label, option in choices.items():
        user.choose(label, option, user.page)
    expect(user.page.locator(".code")).to_have_text(f"pondera.Learner('cases.csv', {code})")


def row(user, edit):
    return user.page.locator(".proposal", has=user.page.get_by_text(edit, exact=True))


def notice(user, text):
    expect(user.page.locator(".q-notification", has_text=text).first).to_be_visible()


def open_panel(user, menu, title):
    user.menu(menu, title)
    expect(user.side.locator(".side-tabs .current")).to_have_text(title)


def saved(user, folder, name):
    user.save(name)
    return pondera.load(folder / name)


def finish(user, folder, name):
    user.press("Finish")
    expect(user.side).to_contain_text("Learning has finished")
    return saved(user, folder, name)


def climb_by_hand(user, folder, cases):
    begin(user, "method='hc', score='k2'", Score="K2")
    press_to_leave(user, "Learn")
    edits, gains = user.page.locator(".edit"), user.page.locator(".motivation")
    for at, link in enumerate([("dysp", "bronc"), ("bronc", "dysp"), ("lung", "either")]):
        expect(edits.nth(at)).to_have_text(f"add {' → '.join(link)}")
        expect(gains.nth(at)).to_have_text(f"gain {gain(cases, *link):.2f}")
    edits.nth(1).dblclick()
    expect(user.arrow("bronc", "dysp")).to_have_count(1)
    user.press("Apply the first")
    expect(user.arrow("lung", "either")).to_have_count(1)
    second_cause = row(user, "add tub → either")
    expect(second_cause).to_contain_text(f"gain {gain(cases, 'tub', 'either', 'lung'):.2f}")
    user.links("either", "tub")
    expect(second_cause).to_have_count(0)
    user.press("Undo")
    expect(second_cause).to_have_count(1)
    user.press("Redo")
    expect(second_cause).to_have_count(0)

    best = row(user, "add either → xray")
    user.press("Block", best)
    expect(best).to_have_count(0)
    user.page.reload()
    user.wait_until_ready()
    tick(user, "Show blocked")
    user.press("Unblock")
    expect(best).to_have_count(1)

    user.title("smoke").click()
    user.page.keyboard.press("Delete")
    notice(user, "its variables and numbers come from the cases")
    x, y = centre(user.title("asia"))
    user.drag((x, y), (x - 150, y))
    user.press("Complete phase")
    expect(user.side).to_contain_text("Nothing to propose")
    user.press("Undo step")
    expect(user.side).to_contain_text("Links: 3.")
    model = finish(user, folder, "climbed.toml")
    assert links_of(model) >= IMPOSED | {("bronc", "dysp"), ("either", "xray")}
    # In the circle it was straight above the fifth of the eight.
    assert model["asia"].position[0] < model[cases.columns[4]].position[0] - 50
    given = dict.fromkeys(model["dysp"].parents, "no")
    alike = cases.filter(**given)
    share = (len(alike.filter(dysp="yes")) + 0.5) / (len(alike) + 1)
    assert model.column("dysp", given)["yes"] == pytest.approx(share)


def impose_links(user, folder, cases):
    begin(user, "method='hc', score='k2'", Score="K2")
    step(user, "What you know")
    user.choose("Model network", "imposed.toml", user.page)
    for label in "Start from its links", "Allow removing", "Allow reversing":
        tick(user, label)
    expect(user.page.locator(".code")).to_contain_text("start=True, allow=['add']")
    press_to_leave(user, "Learn")
    expect(user.side).to_contain_text("Links: 2.")
    cycle = row(user, "add either → tub")
    expect(cycle).to_have_count(0)
    tick(user, "Only allowed")
    expect(cycle).to_contain_text("Not allowed")
    tick(user, "Only allowed")
    expect(cycle).to_have_count(0)

    user.page.mouse.click(*centre(user.arrow("tub", "either")))
    user.page.keyboard.press("Delete")
    notice(user, "the link is required")
    expect(user.arrow("tub", "either")).to_have_count(1)

    losses = user.page.locator(".motivation", has_text="gain -")
    expect(losses).to_have_count(0)
    tick(user, "Only positive")
    for _ in range(6):
        user.press("Apply the first")
    expect(user.side).to_contain_text("Links: 8.")
    expect(losses.first).to_be_attached()
    model = finish(user, folder, "constrained.toml")
    assert links_of(model) > IMPOSED
    assert [node.position for node in model] == [n.position for n in pondera.example("asia")]


def run_pc(user, folder, cases):
    begin(user, "method='pc'", Method="PC")
    press_to_leave(user, "Learn")
    loose = user.page.locator("#canvas .pd-undirected")
    expect(loose).to_have_count(28)
    expect(user.page.locator("#canvas .pd-head")).to_have_count(0)
    tests = [(p_value(cases, *pair), pair) for pair in combinations(sorted(cases.columns), 2)]
    apart = [(p, pair) for p, pair in sorted(tests, reverse=True) if p > 0.05]
    edits, motivations = user.page.locator(".edit"), user.page.locator(".motivation")
    expect(edits).to_have_text([f"remove {one} - {other}" for _, (one, other) in apart])
    expect(motivations).to_have_text([f"given {{}}, p = {p:.4f}" for p, _ in apart])
    for _ in apart:
        user.press("Apply the first")
    expect(loose).to_have_count(28 - len(apart))
    # Given a parent, one of two variables may be constant, and then p is too near 1 to be spelt.
    first = user.page.locator(".words", has_text=re.compile(r"given \{\w+\}, p = 0\.\d{4}")).first
    one, other, given, p = re.search(
        r"remove (\w+) - (\w+)\s+given \{(\w+)\}, p = (.+)", first.inner_text()
    ).groups()
    assert p == f"{p_value(cases, one, other, given):.4f}"
    user.press("Complete phase")
    expect(edits).to_have_text(["orient lung → either ← tub"])
    user.press("Complete phase")
    expect(user.side).to_contain_text("Phase 3 of 3")
    expect(user.arrow("tub", "either").locator("path.pd-head")).to_have_count(1)
    assert links_of(finish(user, folder, "pc.toml")) > IMPOSED
    expect(loose).to_have_count(0)


def test_interactive_learning_follows_the_tutorial(user, serve, folder, cases):
    imposed = pondera.example("asia")
    for link in links_of(imposed) - IMPOSED:
        imposed.remove_link(*link)
    pondera.save(imposed, folder / "imposed.toml")
    user.visit(serve())
    user.page.get_by_text("Learn from data").click()
    climb_by_hand(user, folder, cases)
    for section in impose_links, run_pc:
        user.press("File")
        user.page.locator(".q-menu").get_by_text("Learn from data…").click()
        section(user, folder, cases)


def test_wizard_prepares_an_upload_and_keeps_to_its_folder(user, serve, folder):
    outside = folder.parent / "ward.csv"
    rows = [f"P{n};{n},5;{['no', 'yes', 'NA'][n % 3]};{'ab'[n % 2]}" for n in range(30)]
    outside.write_text("\n".join(["patient;dose;smoker;<i>ward</i>", *rows, "P30;?;no;a"]))
    (folder / "link.csv").symlink_to(outside)
    page, server = user.page, serve()
    user.visit(server)
    page.goto(f"{server.origin}/learn")
    wizard_is_ready(user)
    user.type("Data file", "../ward.csv", page)
    expect(page.get_by_text("../ward.csv is outside the editor's folder")).to_be_visible()
    page.reload()
    wizard_is_ready(user)
    user.choose("Data file", "link.csv", page)
    expect(page.get_by_text("link.csv is outside the editor's folder")).to_be_visible()
    expect(page.locator(".preview")).to_have_count(0)

    with page.expect_file_chooser() as chooser:
        user.press("Upload…")
    chooser.value.set_files(outside)
    expect(page.locator(".preview th")).to_have_text(["patient", "dose", "smoker", "<i>ward</i>"])
    step(user, "Variables")
    expect(page.get_by_role("checkbox", name="patient")).not_to_be_checked()
    expect(page.locator(".foot")).to_contain_text("'NA' could be a state or a missing value")
    dose, smoker = (page.locator(".column-row", has_text=name) for name in ("dose", "smoker"))
    user.choose("NA is", "Missing", smoker)
    user.choose("Missing", "Make a state", smoker)
    user.choose("Missing values in all", "Erase the row", page)
    user.choose("Discretise", "Cut points", dose)
    user.type("Cuts, as 10; 20", "10", dose)
    expect(page.locator(".code")).to_contain_text("'dose': [10]")
    expect(page.locator(".notes")).to_contain_text("Erased 1 row with a missing value (row 32)")
    expect(page.locator(".notes")).to_contain_text("Took 10 cells with 'NA' as missing")
    code = page.locator(".code").inner_text()
    press_to_leave(user, "Learn")
    expect(page.locator(".tab.current a")).to_have_text("ward •")
    model = saved(user, folder, "ward.toml")
    assert [*model.nodes] == ["dose", "smoker", "<i>ward</i>"]
    assert model["smoker"].states == ("missing", "no", "yes")
    assert [*model.column("dose").values()] == pytest.approx([10.5 / 31, 20.5 / 31])
    with pytest.warns(pondera.PonderaWarning):
        again = eval(code.replace("'ward.csv'", repr(str(outside))))
    assert [node.relation for node in again] == [node.relation for node in model]


def test_panels_generate_fit_validate_and_compare(user, serve, folder):
    model, page = pondera.example("disease-test"), user.page
    (folder / "drawn.csv").write_text("precious")
    model.remove_link("Disease", "Test")
    pondera.save(model, folder / "apart.toml")
    user.visit(serve("apart.toml"))
    page.get_by_role("link", name="Pondera").click()
    expect(page.locator(".start")).to_be_visible()
    user.wait_until_ready()
    user.start("disease-test")
    user.wait_until_ready()

    open_panel(user, "Model", "Generate a database")
    user.press("Run")
    with page.expect_download() as download:
        user.press("Download as Parquet")
    drawn = pondera.sample(pondera.example("disease-test"), 1000, seed=1)
    assert pl.read_parquet(download.value.path()).equals(drawn)
    user.type("File in the folder", "../drawn.csv")
    user.press("Save the cases")
    notice(user, "outside the editor's folder")
    user.type("File in the folder", "drawn.csv")
    user.press("Save the cases")
    expect(user.dialog).to_contain_text("drawn.csv already exists")
    assert (folder / "drawn.csv").read_text() == "precious"
    user.press("Overwrite")
    notice(user, "Saved drawn.csv")
    assert not (folder.parent / "drawn.csv").exists()

    open_panel(user, "Analyse", "Validate")
    choose_file(user, "drawn.csv")
    user.press("Run")
    original = pondera.example("disease-test")
    total = sum(
        log(original.column("Disease")[ill] * original.column("Test", {"Disease": ill})[test])
        for ill, test in drawn.rows()
    )
    expect(user.side).to_contain_text(f"Log-likelihood{total:.7g}")

    open_panel(user, "Analyse", "Compare with")
    user.press("Run")
    expect(user.side).to_contain_text("Structural Hamming distance: 1.")

    open_panel(user, "Model", "Fit to data")
    choose_file(user, "drawn.csv")
    tick(user, "Make Dirichlet parameters, for PSA")
    user.press("Run")
    user.press("Use these numbers")
    notice(user, "has the fitted numbers")
    fitted = saved(user, folder, "fitted.toml")
    share = (len(drawn.filter(Disease="present")) + 0.5) / 1001
    assert fitted.column("Disease")["present"] == pytest.approx(share)
    assert len(fitted.parameters) == 3
    user.press("Undo")
    undone = saved(user, folder, "undone.toml")
    assert [node.relation for node in undone] == [node.relation for node in original]
