import pickle
from itertools import product
from random import Random

import pandas as pd
import pytest
from hypothesis import given
from oracle import random_case, seeds

import pondera
from pondera import Intervals, Model, PonderaError


@pytest.fixture
def garden():
    model = Model()
    model.add_chance("Rain", {"no": 0.7, "yes": 0.3})
    model.add_chance("Hose", {"off": 0.5, "on": 0.5})
    rows = {"no": {"off": [1, 0, 0], "on": [0.2, 0.6, 0.2]}, "yes": {"*": [0.1, 0.3, 0.6]}}
    model.add_chance("Lawn", ["dry", "damp", "wet"], parents=["Rain", "Hose"], table=rows)
    model.add_utility("Joy", parents="Lawn", table={"dry": 0, "damp": 5, "wet": 1})
    model.set_case("seen", {"Lawn": "damp", "Rain": {"no": 0.2, "yes": 0.8}})
    return model


@given(seeds)
def test_numbers_follow_labels_through_any_renaming_and_reordering(seed):
    rng = Random(seed)
    case = random_case(rng)
    model = case.to_model()
    for name, states in case.states.items():
        model.set_parents(name, rng.sample(case.parents[name], len(case.parents[name])))
        model.set_states(name, rng.sample(states, len(states)))
        model.rename_state(name, states[0], states[0].upper())
    for name in case.states:
        model.rename_node(name, name.upper())

    def relabelled(name, state):
        return state.upper() if state == case.states[name][0] else state

    for name, parents in case.parents.items():
        for scenario in product(*(case.states[parent] for parent in parents)):
            given = {p.upper(): relabelled(p, s) for p, s in zip(parents, scenario, strict=True)}
            expected = {relabelled(name, s): p for s, p in case.rows[name][scenario].items()}
            assert model.column(name.upper(), given) == pytest.approx(expected)


@given(seeds)
def test_a_link_that_comes_and_goes_changes_nothing(seed):
    model = random_case(Random(seed)).to_model()
    before, first = model.copy(), next(iter(model.nodes))
    model.add_chance("extra", {"a": 0.2, "b": 0.3, "c": 0.5})
    model.add_link("extra", first)
    assert pondera.infer(model)[first] == pytest.approx(pondera.infer(before)[first])
    model.remove_node("extra")
    assert model == before


def test_a_lost_parent_is_averaged(garden):
    garden.remove_link("Hose", "Lawn")
    assert garden.column("Lawn", {"Rain": "no"}) == pytest.approx(
        {"dry": 0.6, "damp": 0.3, "wet": 0.1}
    )
    assert garden.children("Hose") == ()


def test_a_lost_state_is_shared_out_and_a_column_with_nothing_left_is_blank(garden):
    garden.set_states("Lawn", ["wet", "damp"])
    assert garden.problems() == [
        "node 'Lawn', given Rain=no, Hose=off: the numbers are missing. Fill them in."
    ]
    garden.set_column("Lawn", {"Rain": "no", "Hose": "off"}, "damp")
    assert garden.column("Lawn", {"Rain": "no", "Hose": "on"}) == pytest.approx(
        {"wet": 0.25, "damp": 0.75}
    )
    assert garden.table("Joy").tolist() == [1, 5]


def test_a_new_state_is_impossible_and_its_children_must_be_filled_in(garden):
    garden.set_states("Rain", ["no", "drizzle", "yes"])
    assert garden.column("Rain") == {"no": 0.7, "drizzle": 0, "yes": 0.3}
    with pytest.raises(PonderaError, match="'Lawn', given Rain=drizzle, Hose=off: the numbers are"):
        pondera.infer(garden)


def test_stored_findings_follow_edits(garden):
    garden.rename_node("Lawn", "Grass")
    garden.rename_state("Grass", "damp", "moist")
    garden.rename_state("Rain", "yes", "some")
    assert garden.cases["seen"] == {"Grass": "moist", "Rain": {"no": 0.2, "some": 0.8}}
    garden.remove_node("Rain")
    garden.set_states("Grass", ["dry", "wet"])
    assert garden.cases["seen"] == {}


def test_formulas_move_with_their_cells(garden):
    garden.set_parameter("p", 0.6)
    garden.set_column("Lawn", {"Rain": "yes"}, {"dry": 0.1, "damp": "rest", "wet": "p"})
    garden.set_states("Lawn", ["wet", "dry", "damp"])
    garden.remove_link("Hose", "Lawn")
    garden.set_parameter("p", 0.8)
    assert garden.column("Lawn", {"Rain": "yes"}) == pytest.approx(
        {"wet": 0.8, "dry": 0.1, "damp": 0.1}
    )
    with pytest.raises(PonderaError, match=r"given Rain=yes: the probability of 'damp' is -0\.05"):
        garden.set_parameter("p", 0.95)
    with pytest.raises(PonderaError, match="used by 'Lawn'"):
        garden.remove_parameter("p")
    assert garden.parameters["p"].value == 0.8


REFUSED = {
    "Lawn -> Rain -> Lawn|Rain -> Lawn -> Rain": lambda m: m.add_link("Lawn", "Rain"),
    "Rain -> Rain form a cycle": lambda m: m.add_link("Rain", "Rain"),
    "already has the parent": lambda m: m.add_link("Rain", "Lawn"),
    "Did you mean 'Rain'": lambda m: m.add_link("rain", "Lawn"),
    "not one of its parents": lambda m: m.remove_link("Rain", "Hose"),
    "'Joy' is a utility, which can only feed": lambda m: m.add_chance("X", ["a"], parents="Joy"),
    "already exists": lambda m: m.rename_node("Rain", "Hose"),
    "'dry' is listed twice": lambda m: m.rename_state("Lawn", "wet", "dry"),
    "no states": lambda m: m.set_states("Rain", []),
    "not as the one text": lambda m: m.add_chance("X", "ab"),
    "a set has no order": lambda m: m.add_chance("X", {"a", "b"}),
    r"'Rain': the probability of 'yes' is -0\.2": lambda m: m.set_table("Rain", [1.2, -0.2]),
    r"'Rain': the probability of 'no' is -0\.2": lambda m: m.set_table("Rain", [-0.2, "rest"]),
    r"sum to 1\.02": lambda m: m.set_table("Rain", [0.72, 0.3]),
    "nan is not a finite number": lambda m: m.set_table("Rain", [float("nan"), 1]),
    "given Rain=no, Hose=on: the probabilities sum to 0": lambda m: m.set_column(
        "Lawn", {"Rain": "no", "Hose": "on"}, [0, 0, 0]
    ),
    "given Rain=yes, Hose=off: the row is missing": lambda m: m.set_table(
        "Lawn", {"no": {"*": "dry"}}
    ),
    "given Rain=no, Hose=.*: give 3 probabilities": lambda m: m.set_table(
        "Lawn", {("no", "*"): [0.5, 0.5], ("yes", "*"): "wet"}
    ),
    "given Rain=no, Hose=on: two rows": lambda m: m.set_table(
        "Lawn", {("no", "*"): "dry", ("*", "on"): "wet", ("yes", "off"): "wet"}
    ),
    "give a row for each state of 'Rain'": lambda m: m.set_table("Lawn", [[1, 0, 0]] * 3),
    "there is no parameter 'p'": lambda m: m.set_table("Rain", ["p", "rest"]),
    "inf is not a finite number": lambda m: m.set_table("Joy", [0, 1, float("inf")]),
    "Did you mean 'comment'": lambda m: m.describe("Rain", coment="?"),
    "it is not clear which state of 'Lawn' acts": lambda m: m.add_chance(
        "X", ["no", "yes"], relation=pondera.noisy_or({"Lawn": 0.5})
    ),
    "say which of 'sick', 'well'": lambda m: m.add_chance(
        "X", ["sick", "well"], relation=pondera.noisy_or({"Rain": 0.5})
    ),
    "seem to run from high to low": lambda m: m.add_chance(
        "X", ["yes", "no"], relation=pondera.noisy_max({"Rain": {"yes": {"yes": 0.9, "no": 0.1}}})
    ),
    "given Rain=yes: the probabilities sum to 80": lambda m: m.add_chance(
        "X", ["no", "yes"], relation=pondera.noisy_or({"Rain": 80})
    ),
    "no state 'soaked'": lambda m: m.set_case("seen", {"Lawn": "soaked"}),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refused_edit_says_why_and_changes_nothing(garden, message):
    before = garden.copy()
    with pytest.raises(PonderaError, match=message):
        REFUSED[message](garden)
    assert garden == before
    assert [garden.children(name) for name in garden.nodes] == [*map(before.children, before.nodes)]


def test_rounded_columns_are_kept_as_written_and_normalised_for_use():
    model = Model()
    model.add_chance("Die", dict.fromkeys("abc", 0.33))
    assert model["Die"].relation.values.tolist() == [0.33] * 3
    assert pondera.infer(model, {"Die": "a"}).evidence_probability == pytest.approx(1 / 3)


def test_a_copy_and_a_result_do_not_see_later_edits(garden):
    twin, post = garden.copy(), pondera.infer(garden, targets="Rain")
    garden.set_table("Rain", [0.1, 0.9])
    garden.remove_node("Hose")
    assert twin.column("Rain")["yes"] == post.model.column("Rain")["yes"] == 0.3
    assert twin.children("Hose") == ("Lawn",)
    assert pondera.infer(garden)["Rain"]["yes"] == pytest.approx(0.9)


def test_models_and_results_can_be_pickled(garden):
    post = pondera.infer(garden, {"Lawn": "wet"})
    assert pickle.loads(pickle.dumps(garden)) == garden
    assert pickle.loads(pickle.dumps(post)).to_dict() == post.to_dict()


@pytest.mark.parametrize("states", [["no", "yes"], ["yes", "no"], ["TRUE", "FALSE"]])
def test_noisy_gates_find_the_present_state_in_any_order(states):
    yes, no = sorted(states, key=lambda state: state in ("no", "FALSE"))
    model = Model()
    for name in "AB":
        model.add_chance(name, states, relation=pondera.Uniform())
    model.add_chance("Or", states, relation=pondera.noisy_or({"A": 0.8, "B": 0.5}, leak=0.1))
    model.add_chance("And", states, relation=pondera.noisy_and({"A": 0.8, "B": 0.5}, leak=0.1))
    assert model.column("Or", {"A": yes, "B": no})[no] == pytest.approx(0.2 * 0.9)
    assert model.column("And", {"A": yes, "B": no})[yes] == pytest.approx(0.5 * 0.9)


def test_an_edge_lies_on_the_side_that_owns_it():
    domain = Intervals([float("-inf"), 0, 0, 5], belongs=["left", "right", "left", "right"])
    assert domain.states == ("(-inf, 0)", "[0, 0]", "(0, 5)")
    numbers = [-1e300, -1e-320, 0, 1e-320, 4.999, 5]
    assert [domain.find(number) for number in numbers] == [0, 0, 1, 2, 2, None]
    assert domain.find_all([*numbers, float("nan")]).tolist() == [0, 0, 1, 2, 2, -1, -1]


def test_computed_edges_agree_with_their_labels():
    domain = Intervals([0.1 * step for step in range(11)])
    assert [domain.states[domain.find(x)] for x in (0.3, 0.7)] == ["[0.3, 0.4)", "[0.7, 0.8)"]


def test_a_column_of_a_gate_can_be_read_but_not_changed():
    model = Model()
    for at in range(100):
        model.add_chance(f"c{at}", {"no": 0.9, "yes": 0.1})
    given = {name: "yes" if name in ("c3", "c70") else "no" for name in model.nodes}
    model.add_chance("e", ["no", "yes"], relation=pondera.noisy_or(dict.fromkeys(given, 0.3)))
    assert model.column("e", given)["no"] == pytest.approx(0.49)
    with pytest.raises(PonderaError, match="come from a rule"):
        model.set_column("e", given, "no")


def test_pandas_tables_are_read_by_label(garden):
    garden.set_table("Rain", pd.Series(["yes", "yes", "yes", "no"]).value_counts(normalize=True))
    assert garden.column("Rain") == {"no": 0.25, "yes": 0.75}
    garden.add_link("Rain", "Hose")
    seen = pd.DataFrame({"Rain": ["yes", "no", "no", "no"], "Hose": ["off", "on", "on", "off"]})
    for table in (
        pd.crosstab(seen["Rain"], seen["Hose"], normalize="index").iloc[::-1, ::-1],
        pd.crosstab(seen["Hose"], seen["Rain"], normalize="columns"),
    ):
        garden.set_table("Hose", table)
        assert garden.table("Hose").ravel() == pytest.approx([1 / 3, 2 / 3, 1, 0])
