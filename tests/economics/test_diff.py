import pytest

import pondera
from pondera import Criterion
from pondera.examples import names


def network(chance=0.2, parents=("A", "B")):
    model = pondera.Model("net")
    for name in "AB":
        model.add_chance(name, {"no": 0.5, "yes": 0.5})
    rows = {("yes", "no"): [1 - chance, chance], ("*", "*"): [0.5, 0.5]}
    model.add_chance("C", ["no", "yes"], parents=["A", "B"], table=rows)
    model.set_parents("C", parents)
    return model


@pytest.mark.parametrize("name", ["asia", "hiv", "decide-test", "obesity", "fish-stock"])
def test_a_copy_is_the_same(name):
    assert name in names()
    found = pondera.diff(pondera.example(name), pondera.example(name))
    assert not found.changes
    assert not found.effects


def test_cells_are_matched_by_label_whatever_the_order_of_parents():
    found = pondera.diff(network(0.25), network(0.75, ("B", "A")))
    assert found.changes == [
        ("cell", "C, no given A=yes, B=no", "0.75", "0.25"),
        ("cell", "C, yes given A=yes, B=no", "0.25", "0.75"),
    ]
    moved = {effect.result: effect.change for effect in found.effects}
    assert moved == pytest.approx({"P(C=no)": -0.125, "P(C=yes)": 0.125})
    assert found.to_polars()["part"].to_list() == ["cell", "cell", "result", "result"]


def test_nodes_links_and_states():
    new = network()
    new.add_chance("D", ["no", "yes"], parents="C", table=[[1, 0], [0, 1]])
    new.set_states("A", ["no", "yes", "maybe"])
    found = pondera.diff(network(), new).changes
    assert ("node", "D", None, "chance") in found
    assert ("link", "C -> D", None, "link") in found
    assert ("states", "A", "[no, yes]", "[no, yes, maybe]") in found
    assert ("node", "D", "chance", None) in pondera.diff(new, network()).changes


@pytest.mark.parametrize("name", ["asia", "hiv", "hip", "sick-sicker", "used-car-buyer", "fever"])
def test_a_model_with_every_name_changed_has_only_renames(name):
    old, new = pondera.example(name), pondera.example(name)
    for node in old:
        if node.name in new:
            new.rename_node(node.name, f"x{node.name}")
    for parameter in old.parameters:
        new.rename_parameter(parameter, f"x{parameter}")
    for criterion in old.criteria:
        new.rename_criterion(criterion, f"x{criterion}")
    found = pondera.diff(old, new)
    assert {(c.part, c.after == f"x{c.before}") for c in found.changes} == {("rename", True)}
    assert (found.effects, old) == ([], pondera.example(name))


def test_a_rename_hides_no_other_change():
    old, new = pondera.example("hiv"), pondera.example("hiv")
    new.rename_state("State [0]", "D", "dead")
    new.rename_state("Therapy", "combination", "both")
    new.rename_parameter("lamivudine", "price")
    new.set_parameter("price", 1000)
    found = pondera.diff(old, new)
    assert found.changes == [
        ("rename", "state of Therapy", "combination", "both"),
        ("rename", "state of State", "D", "dead"),
        ("rename", "parameter", "lamivudine", "price"),
        ("parameter", "price, value", "2086.5", "1000"),
    ]
    assert [e.result for e in found.effects] == ["cost of both", "ICER of both over monotherapy"]


def test_a_node_that_is_unlike_the_one_removed_is_no_rename():
    new = network()
    new.remove_node("C")
    new.add_chance("D", ["low", "high"], parents="A", table=[[1, 0], [0, 1]])
    assert {c.part for c in pondera.diff(network(), new).changes} == {"node", "link"}


def test_long_texts_are_shown_where_they_differ():
    old, new = network(), network()
    old.comment, new.comment = ("word " * 40 + end for end in ("first", "second"))
    assert "word first  ...word word word word second" in str(pondera.diff(old, new))


def test_parameters_timing_and_criteria_with_the_icer():
    old, new = pondera.example("hiv"), pondera.example("hiv")
    new.set_timing(horizon=10)
    new.set_parameter("medical_A", 1.5)
    new.set_criterion(Criterion("cost", "cost", old.criteria["cost"].unit))
    found = pondera.diff(old, new)
    assert [(c.part, c.place, c.after) for c in found.changes] == [
        ("parameter", "medical_A, value", "1.5"),
        ("criterion", "cost, discount", "0"),
        ("timing", "horizon", "10"),
    ]
    assert "(before) Horizon: 20 cycles" in str(found)
    assert "(after) Horizon: 10 cycles" in str(found)
    [icer] = [effect for effect in found.effects if effect.result.startswith("ICER")]
    assert icer[1:] == pytest.approx([pondera.cea(m).thresholds[0] for m in (old, new)])


def test_an_unfinished_model_still_shows_its_changes():
    new = pondera.example("hiv")
    new.add_chance("Draft", ["a", "b"])
    new.add_utility("Unknown", parents="Draft")
    found = pondera.diff(pondera.example("hiv"), new)
    assert found.changes
    assert "The second model gives no results" in str(found)
