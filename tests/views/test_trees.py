import re
from itertools import combinations
from xml.etree import ElementTree

import pytest

import pondera
from pondera.views.lettering import width


def branches(subject, kind="pd-branch"):
    root = ElementTree.fromstring(pondera.draw(subject).svg.encode())
    return [g for g in root if {"pd-branch", kind} <= set(g.get("class", "").split())]


def words(subject, kind="pd-branch"):
    return [[text.text for text in g.iterfind(".//{*}text")] for g in branches(subject, kind)]


def boxes(subject):
    """Yield the left, top, right and bottom of every text."""
    for group in branches(subject):
        x, y = map(float, re.findall(r"[-\d.]+", group.get("transform")))
        for text in group.iterfind(".//{*}text"):
            wide = width(text.text, 13 if text.get("class") == "pd-title" else 11.5)
            shift = {"end": 1, "middle": 0.5}.get(text.get("text-anchor"), 0) * wide
            left, base = x + float(text.get("x")) - shift, y + float(text.get("y"))
            yield left, base - 10, left + wide, base + 2


@pytest.fixture
def best():
    return pondera.solve(pondera.example("decide-test"))


def test_a_strategy_reads_as_steps_and_merges_equal_branches():
    strategy = pondera.solve(pondera.example("oil-wildcatter")).strategy
    assert words(strategy) == [
        ["Test = yes"],
        ["Result"],
        ["closed", "or open", "Drill = yes"],
        ["diffuse", "Drill = no"],
    ]
    assert "Maximum expected utility: 22.5" in pondera.draw(strategy).svg


def test_a_tree_has_probabilities_values_and_the_usual_shapes(best):
    assert words(best.tree(fold=True))[:6] == [
        ["9.5032"],
        ["Dec:Test = no", "9.44"],
        ["Dec:Test = yes", "best", "9.5032"],
        ["Test = negative", "0.9032", "9.644996"],
        ["Therapy = no", "best", "9.644996"],
        ["Disease = absent", "0.9779", "9.8"],
    ]
    shapes = [g.find("*[@class='pd-shape']").tag for g in branches(best.tree(fold=True))[:6]]
    expected = ["rect", "circle", "circle", "rect", "circle", "path"]
    assert [tag.split("}")[1] for tag in shapes] == expected


def test_folded_best_and_impossible_branches_are_marked(best):
    def labels(tree, kind):
        return [label for label, *_ in words(tree, kind)]

    assert labels(best.tree(fold=True), "pd-folded") == [
        "Dec:Test = no",
        "Therapy = yes",
        "Therapy = no",
    ]
    assert labels(best.tree(depth=1), "pd-folded") == ["Dec:Test = no", "Dec:Test = yes"]
    assert labels(best.tree(depth=1), "pd-best") == ["Dec:Test = yes"]
    assert words(best.tree(), "pd-impossible")[0] == ["Test = negative", "impossible"]
    assert not branches(best.tree(), "pd-folded") + branches(best.tree(fold=True), "pd-impossible")


def test_one_fork_of_a_dan_offers_several_decisions(shop):
    tree = pondera.solve(shop, evidence={"Stock": "out"}).tree(depth=1)
    assert sorted(words(tree)[1:]) == [
        ["Buy = no", "tie", "0"],
        ["Inspect = no", "best", "0"],
        ["Inspect = yes", "-1"],
    ]


@pytest.mark.parametrize("name", ["oil-wildcatter", "used-car-buyer", "pigs-limid"])
def test_no_text_overlaps_another_or_leaves_the_paper(name):
    best = pondera.solve(pondera.example(name))
    for subject in best.strategy, best.tree(depth=4), best.tree(fold=True, depth=6):
        drawing, found = pondera.draw(subject), list(boxes(subject))
        for left, top, right, bottom in found:
            assert 0 < left < right < drawing.width
            assert 0 < top < bottom < drawing.height
        for a, b in combinations(found, 2):
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_what_is_too_large_is_refused_with_a_remedy_that_works(parity):
    best = pondera.solve(parity(10))
    with pytest.raises(pondera.TooLarge, match="Fold it, or give a depth of at most 8"):
        pondera.draw(best.tree())
    assert len(branches(best.tree(depth=8))) == 511
    with pytest.raises(pondera.TooLarge, match="Read its policies"):
        pondera.draw(best.strategy)


def test_names_stay_text_and_long_ones_are_shortened():
    model, name = pondera.Model(), "<script>\x00" + "long " * 200
    model.add_chance(name, {f"{name}a": 0.5, f"{name}b": 0.5})
    model.add_decision("<b>", ["<i>", "&"], parents=[name])
    model.add_utility("u", parents=[name, "<b>"], table=[[1, 0], [0, 1]])
    best = pondera.solve(model)
    for subject in best.strategy, best.tree():
        assert any("<b> = <i>" in texts for texts in words(subject))
        assert "<script" not in pondera.draw(subject).svg
        assert pondera.draw(subject).width < 800


def test_a_model_without_decisions_has_a_strategy_and_a_tree():
    best = pondera.solve(pondera.example("asia"))
    assert (words(best.strategy), words(best.tree())) == ([["nothing to decide"]], [["0"]])
