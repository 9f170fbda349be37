"""A model with undirected links, in the editor."""

import numpy as np
import pytest
from browsing import centre
from playwright.sync_api import expect

import pondera
from pondera.editor import chains
from pondera.editor.query import Query


def family(is_blank=False):
    """Ob -> LD -> DM, Ob -> DM and Th -> DM."""
    model, generator = pondera.Model(), np.random.default_rng(1)
    for name, parents in {"Ob": [], "Th": [], "LD": ["Ob"], "DM": ["Ob", "Th", "LD"]}.items():
        table = generator.dirichlet([1, 1], [2] * len(parents)).tolist()
        table = None if is_blank and parents else table
        model.add_chance(name, ["no", "yes"], parents=parents, table=table)
    return model


def test_an_arrow_that_loses_its_direction_keeps_the_joint_distribution():
    before, after = family(), family()
    with after.without_guessing():
        chains.undirect(after, "LD", "DM")
    assert after.neighbours("LD") == ("DM",)
    for evidence in {}, {"DM": "yes"}, {"LD": "no", "Th": "yes"}:
        old, new = pondera.infer(before, evidence), pondera.infer(after, evidence)
        for name in before.nodes:
            assert new[name]["yes"] == pytest.approx(old[name]["yes"])


def test_blank_nodes_stay_unfinished_through_every_turn():
    model = family(is_blank=True)
    with model.without_guessing():
        for _ in range(2):
            chains.undirect(model, "LD", "DM")
            assert sorted(sorted(one.nodes) for one in model.potentials) == [
                ["DM", "LD", "Ob"],
                ["DM", "Ob", "Th"],
            ]
            assert all(map(chains.is_blank, model.potentials))
            chains.direct(model, "LD", "DM")
            assert list(model.problems_by_node()) == ["LD", "DM"]
        chains.undirect(model, "LD", "DM")
        chains.part(model, "LD", "DM")
    assert (list(model.problems_by_node()), model.potentials) == (["LD", "DM"], ())


def test_the_threshold_and_the_purposes_choose_the_nodes_with_bars():
    def expanded(**options):
        return [card.node.name for card in Query(**options).scene(model).cards if card.bars]

    model = family()
    model.describe("Ob", relevance=9, purpose="Risk factor")
    model.describe("Th", relevance=2, purpose="Treatment")
    assert expanded() == ["Ob", "LD", "DM"]
    assert expanded(threshold=9) == ["Ob"]
    assert expanded(threshold=0, purposes=frozenset(["Treatment"])) == ["Th"]
    assert expanded(threshold=9, toggled=frozenset(["Ob", "DM"])) == ["DM"]


def test_a_chain_graph_is_drawn_from_nothing(user, serve):
    user.visit(serve())
    user.start("Chain graph")
    for name, at in {"S": (400, 220), "A": (300, 420), "B": (600, 420)}.items():
        user.add("chance", name, at)
    user.table("S", [["0.5"]])
    user.links("A", "S")
    user.join("A", "B")
    expect(user.page.locator("#canvas .pd-neighbours")).to_have_count(1)
    user.link("B", "S")
    expect(user.page.get_by_text("partly directed cycle")).to_be_visible()
    user.select_link("A", "B")
    user.press("Make it B → A")
    expect(user.page.locator("#canvas .pd-neighbours")).to_have_count(0)
    user.press("Undo")
    user.select("A")
    for title, cells in {"A given S": "1191", "A, B": "3113"}.items():
        user.press(f"{title} (blank)")
        user.fill(cells)
        user.apply()
    user.press("Query")
    expect(user.node("B")).to_contain_text("0.4000")
    user.choose("Intervention", "present", user.side)
    expect(user.node("B")).to_contain_text("0.7500")
    expect(user.node("S")).to_contain_text("0.5000")
    user.state("A", "present").click()
    expect(user.node("S")).to_contain_text("0.8333")


def test_a_chain_graph_is_moved_changed_queried_and_saved(user, serve, folder):
    model = pondera.Model()
    model.add_chance("Season", {"winter": 0.5, "summer": 0.5})
    for name in "Ann", "Bob":
        model.add_chance(name, ["well", "ill"])
    model.add_potential("Ann", [[1, 1], [9, 1]], given="Season")
    model.add_potential(["Ann", "Bob"], [[3, 1], [1, 3]])
    pondera.save(model, folder / "mine.toml")
    user.visit(serve("mine.toml"))
    expect(user.page.locator("#canvas .pd-neighbours")).to_have_count(1)
    x, y = centre(user.title("Bob"))
    user.drag((x, y), (x + 150, y - 40))
    user.select("Bob")
    expect(user.side).to_contain_text("potentials of its component")
    user.press("Potentials…")
    user.fill([["3"], ["1"], ["1"], ["9"]])
    user.apply()
    user.press("Query")
    expect(user.node("Bob")).to_contain_text(f"{(10 / 14 + 18 / 46) / 2:.4f}")
    user.state("Ann", "ill").click()
    expect(user.node("Bob")).to_contain_text("0.9000")
    user.save("again.toml")
    assert pondera.load(folder / "again.toml").potential(["Ann", "Bob"]).tolist() == [
        [3, 1],
        [1, 9],
    ]
