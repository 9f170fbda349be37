"""What an edit does beyond the node or the parameter that it names."""

from math import inf

import pytest

import pondera
from pondera.model.span import Span


@pytest.fixture
def model():
    model = pondera.Model()
    model.set_parameter("p", 0.2)
    model.add_chance("A", {"no": 0.5, "yes": 0.5, "never": 0})
    model.add_chance("B", {"no": 0.5, "yes": 0.5})
    rows = {("no", "*"): ["p", "rest"], ("yes", "no"): [0.1, 0.9], ("*", "*"): [0.3, 0.7]}
    model.add_chance("X", ["no", "yes"], parents=["B", "A"], table=rows)
    with model.without_guessing():
        yield model


def test_without_guesses_only_the_rows_that_rested_on_a_parent_go_blank(model):
    model.remove_node("A")
    assert [[*map(str, row)] for row in model["X"].relation.cells()] == [
        ["p", "rest"],
        ["None"] * 2,
    ]
    assert [*model.problems_by_node()] == ["X"]


def test_without_guesses_what_had_no_bearing_goes_freely(model):
    model.add_link("A", "B")
    model.remove_link("A", "B")
    model.set_states("A", ["no", "yes"])
    assert model.problems() == []


@pytest.mark.parametrize("name", ["B", "X"])
def test_without_guesses_a_lost_probability_is_not_shared_out(model, name):
    model.set_states(name, ["yes"])
    assert [*model.problems_by_node()] == [name]


def test_without_guesses_a_gate_that_loses_a_cause_needs_a_new_leak(model):
    model.add_chance("G", ["no", "yes"], relation=pondera.noisy_or({"B": 0.8}))
    model.add_link("X", "G")
    model.remove_link("X", "G")
    assert model.problems() == []
    model.remove_link("B", "G")
    assert [*model.problems_by_node()] == ["G"]


def test_guessing_resumes_after_the_block_in_copies_too():
    model = pondera.example("disease-test")
    with model.without_guessing():
        with model.without_guessing():
            later = model.copy()
        within = model.copy()
        within.remove_node("Disease")
    for one in model, later:
        one.remove_node("Disease")
    assert [[*one.problems_by_node()] for one in (within, model, later)] == [["Test"], [], []]


@pytest.mark.parametrize("example", ["hiv", "hip"])
def test_renamed_parameters_give_the_same_costs(example):
    model = pondera.example(example)
    for name in list(model.parameters):
        model.rename_parameter(name, f"{name}_x")
    assert all(name.endswith("_x") for name in model.parameters)
    costs = [[s.cost for s in pondera.cea(m).strategies] for m in (model, pondera.example(example))]
    assert costs[0] == pytest.approx(costs[1])


def test_a_new_name_reaches_gates_and_complements_and_must_be_free(model):
    model.set_parameter("q", 0.8, distribution=pondera.Distribution("complement", of=["p"]))
    model.add_chance("G", ["no", "yes"], relation=pondera.noisy_or({"B": "p"}))
    with pytest.raises(pondera.PonderaError, match="already exists"):
        model.rename_parameter("p", "q")
    model.rename_parameter("p", "risk")
    assert model["G"].relation.parameters == {"risk"}
    assert model.parameters["q"].distribution == pondera.Distribution("complement", of=["risk"])


def test_a_unit_reaches_every_slice_and_a_comment_does_not():
    model = pondera.Model(kind="mid")
    model.add_numeric("Age [0]", 40)
    model.add_numeric("Age [1]", relation=pondera.Shift())
    model.describe("Age [0]", unit="years", precision=0.5, comment="at entry")
    later = model["Age [1]"]
    assert (later.unit, later.precision, later.comment) == ("years", 0.5, "")


def test_a_range_may_be_typeset():
    assert Span.parse("(\N{MINUS SIGN}∞, ∞)") == Span(-inf, inf)


def test_an_expansion_runs_from_left_to_right_in_time():
    diagram = pondera.expand(pondera.example("hiv"), horizon=3)
    across, down = zip(*(diagram[f"State [{t}]"].position for t in range(4)), strict=True)
    assert (sorted(set(across)), len(set(down))) == (list(across), 1)
    assert len({node.position for node in diagram}) == len(diagram)
