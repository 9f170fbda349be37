import re
from xml.etree import ElementTree

import pytest

import pondera
from pondera.views import notebook


def network(names, *links):
    model = pondera.Model()
    for name in names:
        model.add_chance(name, ["no", "yes"], parents=[a for a, b in links if b == name])
    return model


def links_of(drawing):
    root = ElementTree.fromstring(drawing.svg.encode())
    return {(g.get("data-source"), g.get("data-target")): g for g in root if g.get("data-source")}


def looks(drawing):
    """Each link's style, and whether it has a head."""
    return {
        ends: (group.get("class").split()[-1], group.find("{*}path[@class='pd-head']") is not None)
        for ends, group in links_of(drawing).items()
    }


@pytest.fixture
def comparison():
    first = network("ABCDEFG", "AC", "BC", "CD", "EF", "CG")
    return pondera.compare(first, network("ABFCDEG", "AC", "BC", "FC", "FE", "AG"))


def test_each_verdict_has_its_look_and_an_open_direction_has_no_head(comparison):
    assert looks(pondera.draw(comparison)) == {
        ("A", "C"): ("pd-same", True),
        ("B", "C"): ("pd-same", True),
        ("E", "F"): ("pd-same", False),
        ("C", "D"): ("pd-first", True),
        ("C", "G"): ("pd-first", True),
        ("F", "C"): ("pd-second", True),
        ("A", "G"): ("pd-second", False),
    }


def test_the_caption_has_the_distance_and_the_key_only_what_is_drawn(comparison):
    svg = pondera.draw(comparison).svg
    assert "distance: 4." in svg
    assert ">only in the second<" in svg
    assert ">direction not determined<" in svg
    assert "other direction" not in svg


def test_the_looks_differ_without_colour(comparison):
    svg = pondera.draw(comparison).svg
    rules = re.findall(r"\.pd-(?:first|second|turned) \.pd-line\{.*?(stroke-width.*)\}", svg)
    assert len(set(rules)) == 3


def test_another_direction_is_drawn_as_the_first_has_it():
    collider, chain = network("ABC", "AC", "BC"), network("ACB", "AC", "CB")
    drawing = pondera.draw(pondera.compare(collider, chain))
    assert looks(drawing)["B", "C"] == ("pd-turned", True)
    assert links_of(drawing)["B", "C"].find("{*}title").text == "First: B -> C. Second: B - C."
    assert looks(pondera.draw(pondera.compare(chain, collider)))["B", "C"] == ("pd-turned", False)


@pytest.mark.parametrize("layout", ["stored", "down", "right"])
def test_a_link_that_closes_a_cycle_still_ends_at_its_target(layout):
    first, second = network("ABCD", "AB", "BC"), network("BCDA", "CA", "DA")
    drawing = pondera.draw(pondera.compare(first, second), layout=layout)
    head = links_of(drawing)["C", "A"].find("{*}path[@class='pd-head']").get("d")
    tip = complex(*map(float, head[1:].split()[:2]))
    assert min("ABCD", key=lambda name: abs(complex(*drawing.positions[name]) - tip)) == "A"


def test_positions_come_from_the_network_that_has_them():
    asia = pondera.example("asia")
    at = pondera.draw(pondera.compare(network(list(asia.nodes)), asia)).positions
    assert at["dysp"][1] - at["asia"][1] == pytest.approx(
        asia["dysp"].position[1] - asia["asia"].position[1]
    )


def test_names_stay_text():
    name = '<script>"{0}"</script>&'
    comparison = pondera.compare(network([name, "B"], (name, "B")), network([name, "B"]))
    assert list(links_of(pondera.draw(comparison))) == [(name, "B")]
    assert "<script>" not in comparison._repr_html_()


def test_a_notebook_shows_the_differences_and_a_picture_that_is_not_huge(comparison, monkeypatch):
    assert "<svg" in comparison._repr_html_()
    monkeypatch.setattr(notebook, "MOST_NODES_DRAWN", 3)
    shown = comparison._repr_html_()
    assert "<svg" not in shown
    assert "distance: 4." in shown
    assert "C -&gt; D" in shown
