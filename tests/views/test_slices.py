import pytest
from lxml import etree

import pondera
from pondera.decisions.conditions import timing_lines


def texts(subject, node=None):
    root = etree.fromstring(pondera.draw(subject).svg.encode())
    scope = root if node is None else root.xpath("//*[@data-node=$name]", name=node)[0]
    return scope.xpath(".//*[local-name()='text']/text()")


@pytest.mark.parametrize(
    ("node", "said"),
    [
        ("Age at entry", "= 60 years"),
        ("Year [1]", "= previous + 1 year"),
        ("Age [1]", "= {Age at entry} + {Year [1]}"),
        ("Revision risk [1]", "a number, by a formula"),
        ("Mortality [1]", "a number, by a tree"),
    ],
)
def test_a_numeric_node_says_what_it_is(node, said):
    assert texts(pondera.example("hip"), node) == [node, said]


def test_a_finding_replaces_a_value():
    best = pondera.solve(pondera.example("hip"), wtp=2000, evidence={"Age at entry": 70})
    assert texts(best, "Age at entry") == ["Age at entry", "known before: 70"]


def test_every_picture_of_a_solution_carries_the_timing_of_its_run():
    best = pondera.solve(pondera.example("hiv"), wtp=20_000, horizon=3)
    assert "Horizon: 3 cycles" in timing_lines(best.model)[0]
    for subject in best, best.strategy, best.tree(), best.infer(), best.model:
        assert set(timing_lines(best.model)) <= set(texts(subject))


def test_a_utility_gives_its_total_over_all_slices():
    best = pondera.solve(pondera.example("hiv"), wtp=20_000)
    assert texts(best, "Life years [0]")[1:] == ["adds 8.937389 to effect", "over all slices"]
    costs = [float(text.split()[1]) for text in texts(best) if text.endswith("to cost")]
    assert sum(costs) == pytest.approx(best.cost)


def test_a_one_off_is_not_said_to_repeat():
    best = pondera.solve(pondera.example("hip"), wtp=20_000)
    assert texts(best, "Prosthesis cost")[1:] == ["adds 579 to cost"]


def test_a_slice_past_the_horizon_has_no_probabilities():
    best = pondera.solve(pondera.example("hiv"), wtp=20_000, horizon=0)
    assert texts(best, "State [1]") == ["State [1]"]


def test_an_unfinished_markov_model_is_drawn():
    model = pondera.Model(kind="mid")
    model.add_chance("State [0]", ["well", "ill"])
    assert texts(model) == ["State [0]"]
